"""What the tests of packaging and deploying share."""

import contextlib
import os
import shutil
import signal
import socket
import threading

import numpy as np

from cospeech import __version__
from cospeech_host.choregraphe.box_scripts import SCRIPTS
from cospeech_host.choregraphe.project import robot_files, update_project
from cospeech_host.paths import PROJECT_ROOT
from cospeech_host.virtual_pepper.sshd import make_key
from cospeech_host.virtual_pepper.waiting import wait_until

ARM_JOINTS = [side + joint for side in "LR" for joint in ("ShoulderPitch", "ElbowYaw", "ElbowRoll")]


def copy_project(root, version=__version__):
    for file in robot_files(PROJECT_ROOT):
        (root / file).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(PROJECT_ROOT / file, root / file)
    shutil.copytree(PROJECT_ROOT / SCRIPTS, root / SCRIPTS)
    edit(root / "lib/cospeech/__init__.py", __version__, version)
    update_project(root)
    return root


def edit(path, old, new):
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new), "utf-8")


def status(pepper):
    """Empty while the service is down."""
    try:
        return pepper.session.service("CoSpeech").status()
    except RuntimeError:
        return {}


def wait_for_status(pepper, **expected):
    wait_until(lambda: expected.items() <= status(pepper).items(), 60, f"the status {expected}")


def crash(pepper):
    os.kill(pepper.service("CoSpeech").status()["pid"], signal.SIGKILL)
    wait_until(lambda: not pepper.has_service("CoSpeech"))


def wait_for_gesture(pepper, since_s):
    """An arm joint really travels 0.2 rad, which is far more than breathing or easing to rest."""

    def travelled():
        angles = pepper.joint_trace(since_s).of(ARM_JOINTS)
        return len(angles) and np.ptp(angles, axis=0).max() > 0.2

    wait_until(travelled, 60, "a gesture")


def speak(pepper, phrase):
    """The robot does not listen while it is still answering the last phrase."""
    wait_until(lambda: pepper.speak(phrase), what=f"the robot to understand {phrase!r}")


class Laptop:
    """A home folder with no ssh agent, and a user who gives the queued answers and no others."""

    def __init__(self, home, monkeypatch):
        self.ssh = home / ".ssh"
        self.ssh.mkdir(parents=True)
        self.known_hosts = self.ssh / "known_hosts"
        self.answers, self.questions = [], []
        monkeypatch.setenv("HOME", str(home))
        monkeypatch.delenv("SSH_AUTH_SOCK", raising=False)
        monkeypatch.setattr("builtins.input", self._answer)
        monkeypatch.setattr("getpass.getpass", self._answer)

    def _answer(self, question):
        self.questions.append(question)
        if not self.answers:
            raise EOFError
        return self.answers.pop(0)

    def authorize(self, robot_home, kind="ed25519"):
        key = make_key(self.ssh / f"id_{kind}", kind)
        (robot_home / ".ssh").mkdir(parents=True, exist_ok=True)
        shutil.copy(key.with_suffix(".pub"), robot_home / ".ssh" / "authorized_keys")

    def trust(self, server, port=None):
        with self.known_hosts.open("a") as file:
            for key in server.log.parent.glob("host_*.pub"):
                file.write(f"[127.0.0.1]:{port or server.port} {key.read_text()}")

    def befriend(self, server, robot_home):
        self.authorize(robot_home)
        self.trust(server)


class Cable:
    """Carries connections to a loopback port until it is cut: by hand, or after `cut_after` bytes."""

    def __init__(self, port, cut_after=float("inf")):
        self._target_port, self._bytes_left = port, cut_after
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._sockets = [self._listener]
        self.port = self._listener.getsockname()[1]
        self.names = [f"127.0.0.1:{self.port}"]
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self):
        with contextlib.suppress(OSError):
            while True:
                ends = self._listener.accept()[0], socket.create_connection(("127.0.0.1", self._target_port))
                self._sockets += ends
                for direction in (ends, ends[::-1]):
                    threading.Thread(target=self._carry, args=direction, daemon=True).start()

    def _carry(self, source, target):
        with contextlib.suppress(OSError):
            while data := source.recv(4096):
                self._bytes_left -= len(data)
                if self._bytes_left < 0:
                    return self.cut()
                target.sendall(data)
            target.shutdown(socket.SHUT_WR)

    def cut(self):
        for each in self._sockets:
            with contextlib.suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)
            each.close()
