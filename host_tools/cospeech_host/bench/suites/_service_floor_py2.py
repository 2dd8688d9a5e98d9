"""The floor under the service: qi alone, sending a pose every 20 ms. Prints its percentage of a core."""

import os
import resource
import sys
import time

import qi

if __name__ == "__main__":
    session = qi.Session()
    session.connect(sys.argv[1])
    motion, seconds = session.service("ALMotion"), int(sys.argv[2])
    names = sys.argv[3:]
    angles = motion.getAngles(names, True)
    before, began_s = resource.getrusage(resource.RUSAGE_SELF), time.time()
    for _ in range(50 * seconds):
        motion.setAngles(names, angles, 0.1, _async=True)
        time.sleep(0.02)
    cpu_s = sum(resource.getrusage(resource.RUSAGE_SELF)[:2]) - sum(before[:2])
    os.write(1, ("\n%f\n" % (100 * cpu_s / (time.time() - began_s))).encode("ascii"))
    os._exit(0)
