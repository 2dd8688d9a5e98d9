"""The virtual Pepper's process. It prints its address, and lives until its standard input closes."""

import json
import os
import sys
import time

import qi

from cospeech_host.virtual_pepper.config import Config
from cospeech_host.virtual_pepper.naoqi import Naoqi
from cospeech_host.virtual_pepper.robot import Robot, in_background


def main(config: Config) -> None:
    to_parent = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # qi logs to standard output
    qi.logging.setLevel(qi.logging.ERROR)
    robot = Robot(config)
    naoqi = Naoqi(robot, f"tcp://127.0.0.1:{config.port}")
    print(naoqi.url, file=to_parent, flush=True)
    parent = in_background(sys.stdin.read)
    while parent.is_alive():
        if robot.restart_requested.wait(0.05):
            robot.restart_requested.clear()
            naoqi.crash()
            time.sleep(robot.restart_takes_s)
            naoqi = Naoqi(robot, naoqi.url)
    naoqi.shut_down()
    os._exit(0)  # qi crashes in a normal exit if one of its threads is still in Python.


if __name__ == "__main__":
    main(Config(**json.loads(sys.argv[1])))
