"""Runs a module of onboard/ under the robot's own Python and qi, and exchanges lines of JSON with it.

The code travels with each request, so nothing has to be installed or even writable on the robot.
"""

import json
import shlex
import time
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files
from typing import Any

import fabric
import paramiko

from cospeech.errors import CospeechError
from cospeech_host.robot import onboard
from cospeech_host.robot.onboard import REPLY_MARK

SILENCE_TIMEOUT_S = 30.0  # The robot's side sends a heartbeat while it works.
_BOOTSTRAP = """
import json, sys, types
for name, source in json.loads(sys.stdin.readline()):
    module = sys.modules[name] = types.ModuleType(str(name))
    exec(compile(source.encode("utf-8"), name, "exec"), module.__dict__)
"""
_NAOQI_PYTHON_PATH = "/opt/aldebaran/lib/python2.7/site-packages"
_COMMAND = (
    f'PYTHONPATH="{_NAOQI_PYTHON_PATH}${{PYTHONPATH:+:$PYTHONPATH}}" python2 -B -c {shlex.quote(_BOOTSTRAP)}'
)
_NOT_FOUND = 127
_ALSO_IMPORTS = {"doctor_py2": ["trial_py2"]}


class ConnectionLost(CospeechError):
    pass


def _program(module: str, function: str) -> list[tuple[str, str]]:
    package = onboard.__name__

    def source(name: str) -> str:
        return files(onboard).joinpath(f"{name}.py").read_text("utf-8")

    call = (
        f"from {package}.link_py2 import serve; from {package}.{module} import {function}; serve({function})"
    )
    return [
        ("cospeech_host", ""),
        ("cospeech_host.robot", ""),
        (package, source("__init__")),
        *(
            (f"{package}.{name}", source(name))
            for name in ("link_py2", "head_py2", *_ALSO_IMPORTS.get(module, ()), module)
        ),
        ("request", call),
    ]


class Conversation:
    def __init__(self, channel: paramiko.Channel, timeout_s: float) -> None:
        self._channel, self._lines = channel, channel.makefile("rb")
        self._timeout_s, self._deadline_s = timeout_s, time.monotonic() + timeout_s

    def send(self, message: Any) -> None:
        try:
            self._channel.sendall(json.dumps(message).encode() + b"\n")
        except (OSError, EOFError) as error:
            raise self._ended() from error

    def receive(self) -> Any:
        while time.monotonic() < self._deadline_s:
            try:
                line = self._lines.readline()
            except OSError as error:
                raise self._ended() from error
            if not line.endswith(b"\n"):
                raise self._ended()
            _, is_reply, text = line.partition(REPLY_MARK)  # A login script may print too.
            reply = json.loads(text) if is_reply else {}
            if "error" in reply:
                raise CospeechError(reply["error"])
            if "value" in reply:
                return reply["value"]
        raise ConnectionLost(f"the robot did not finish within {self._timeout_s:g} s")

    def _ended(self) -> CospeechError:
        self._channel.status_event.wait(2)
        status = self._channel.exit_status
        if status == -1:
            return ConnectionLost("the connection was lost")
        if status == _NOT_FOUND:
            return CospeechError("it has no python2, so it is not a Pepper with NAOqi 2.5")
        complaint = self._channel.makefile_stderr().read().decode(errors="replace").strip().splitlines()
        return CospeechError(f"the robot's Python ended with status {status}: {''.join(complaint[-1:])}")


@contextmanager
def converse(
    connection: fabric.Connection, function: str, timeout_s: float, **arguments: Any
) -> Iterator[Conversation]:
    """Start `function`, given as module.name. Leaving the block tells it that the host has gone."""
    try:
        channel = connection.transport.open_session()
        channel.settimeout(SILENCE_TIMEOUT_S)
        channel.exec_command(_COMMAND)
    except (paramiko.SSHException, OSError, EOFError) as error:
        raise ConnectionLost("the connection was lost") from error
    with channel:
        conversation = Conversation(channel, timeout_s)
        conversation.send(_program(*function.split(".")))
        conversation.send(arguments)
        yield conversation


def call(connection: fabric.Connection, function: str, timeout_s: float = 90, **arguments: Any) -> Any:
    with converse(connection, function, timeout_s, **arguments) as conversation:
        return conversation.receive()
