"""The floor under the service: qi alone, taking audio and sending poses. Prints its percentage of a core."""

import os
import resource
import sys
import time

import qi


class Deaf(object):
    def processRemote(self, *_):
        # type: (*object) -> None
        pass


if __name__ == "__main__":
    session = qi.Session()
    session.connect(sys.argv[1])
    session.listen("tcp://127.0.0.1:0")
    session.registerService("Deaf", Deaf())
    audio = session.service("ALAudioDevice")
    audio.setClientPreferences("Deaf", 16000, 3, 0)
    audio.subscribe("Deaf")
    motion, seconds = session.service("ALMotion"), int(sys.argv[2])
    names = sys.argv[3:]
    angles = motion.getAngles(names, True)
    before, began_s = resource.getrusage(resource.RUSAGE_SELF), time.time()
    for _ in range(50 * seconds):
        motion.setAngles(names, angles, 0.1, _async=True)
        time.sleep(0.02)
    cpu_s = sum(resource.getrusage(resource.RUSAGE_SELF)[:2]) - sum(before[:2])
    percent = 100 * cpu_s / (time.time() - began_s)
    audio.unsubscribe("Deaf")
    os.write(2, ("\n%f\n" % percent).encode("ascii"))  # qi logs to standard output.
    os._exit(0)
