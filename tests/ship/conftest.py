"""A laptop with keys of its own, and virtual Peppers behind real sshd servers on loopback."""

import contextlib
import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from ship_support import Laptop, copy_project

from cospeech.errors import CospeechError
from cospeech_host.robot.package import write_package
from cospeech_host.virtual_pepper import VirtualPepper
from cospeech_host.virtual_pepper.sshd import find_programs, serve_pepper


@pytest.fixture
def project(tmp_path):
    return copy_project(tmp_path / "project")


@pytest.fixture(scope="session")
def pkg(tmp_path_factory):
    return write_package(tmp_path_factory.mktemp("dist"))


@pytest.fixture
def qipkg(need, tmp_path):
    need.module("qipkg")
    program = Path(sys.executable).with_name("qipkg")
    options = {"cwd": tmp_path, "env": {**os.environ, "HOME": str(tmp_path)}, "check": True, "text": True}
    return lambda *arguments: subprocess.run([program, *arguments], capture_output=True, **options).stdout


@pytest.fixture(scope="session")
def sshd(need):
    try:
        find_programs()
    except CospeechError as error:
        need.missing(str(error))


@pytest.fixture
def laptop(sshd, tmp_path, monkeypatch):
    return Laptop(tmp_path / "laptop", monkeypatch)


@pytest.fixture
def make_robot(make_pepper, robot_python, laptop):
    """Robots that the laptop knows, and that accept its key."""
    with contextlib.ExitStack() as servers:

        def make(**options):
            pepper = make_pepper(python=robot_python, **options)
            server = servers.enter_context(serve_pepper(pepper))
            laptop.befriend(server, pepper.home)
            return SimpleNamespace(pepper=pepper, server=server, names=[server.address])

        yield make


@pytest.fixture
def robot(make_robot):
    return make_robot()


@pytest.fixture(scope="module")
def _shared_pepper(need, robot_python, pkg):
    need.module("qi")
    with VirtualPepper(python=robot_python) as pepper:
        pepper.install(pkg)
        yield pepper


@pytest.fixture
def installed(_shared_pepper):
    """A Pepper with the package, shared within a module and put back to rest after each test."""
    pepper = _shared_pepper
    pepper.service("CoSpeech")
    pepper.clear_records()
    yield pepper
    pepper.clear_faults()
    pepper.stop_audio()
    pepper.service("ALBehaviorManager").stopAllBehaviors()
    pepper.service("ALDialog").setLanguage("English")
    pepper.service("ALServiceManager").startService("cospeech.cospeech")
    service = pepper.service("CoSpeech")
    service.stop()
    service.setSetting("style", "natural")
    assert not pepper.violations()
    assert not pepper.failures()
