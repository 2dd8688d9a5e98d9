"""A report on a robot, to paste into a bug. The checks are in onboard/doctor_py2.py."""

import base64
import platform
from pathlib import Path

import fabric

from cospeech import __version__
from cospeech.errors import CospeechError
from cospeech_host.paths import PROJECT_ROOT
from cospeech_host.robot.fleet import Report, addresses, for_each_robot
from cospeech_host.robot.host_keys import confirmed
from cospeech_host.robot.package import build_package
from cospeech_host.robot.remote import converse

DOCTOR_TIMEOUT_S = 600
_QUESTION = (
    "Three checks move the robot: its right arm rises 9 degrees, it leans 3 degrees, and it may gesture for "
    "3 s. Is there room around it, and may they run?"
)
_BY_HAND = (
    "the project opens in Choregraphe, and installs from there over an older copy",
    "the robot understands a trigger sentence and 'stop gesturing' while it gestures",
    "the gestures stay smooth with a person standing close",
)


def _line(verdict: str, name: str, finding: str) -> str:
    return f"{verdict:<8}{name:<13}{finding}".rstrip()


def _ssh(connection: fabric.Connection) -> str:
    link = connection.transport
    return f"{link.remote_version}; {link.host_key_type}, {link.remote_cipher}, {link.remote_mac}"


def doctor(robots: list[str], move: bool = False, still: bool = False, root: Path = PROJECT_ROOT) -> None:
    if move and still:
        raise CospeechError("give --move or --still, not both")
    robots, package = addresses(robots), base64.b64encode(build_package(root)).decode()
    may_move = move or (not still and confirmed(_QUESTION))

    def examine(connection: fabric.Connection, report: Report) -> None:
        report(
            f"cospeech {__version__} doctor, from Python {platform.python_version()} on {platform.system()}"
        )
        report(_line("ok", "ssh", _ssh(connection)))
        problems = []
        with converse(
            connection, "doctor_py2.examine", DOCTOR_TIMEOUT_S, package=package, may_move=may_move
        ) as robot:
            for name, passed, finding in iter(robot.receive, None):
                report(_line("ok" if passed else "PROBLEM", name, finding))
                problems += [] if passed else [name]
        if not may_move:
            report(_line("skipped", "Motion", "setAngles, HipRoll and Loudspeaker need --move"))
        for check in _BY_HAND:
            report(_line("by hand", "Check that", check))
        if problems:
            raise CospeechError(f"the report shows problems with {', '.join(problems)}")

    for_each_robot(robots, examine)
