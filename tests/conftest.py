"""Fixtures for what a machine may lack. Without it a test skips with the reason, but fails in CI."""

import importlib.util
import os
import shutil
from pathlib import Path

import pytest

from cospeech_host import paths

pytest_plugins = [path.stem for path in sorted(Path(__file__).parent.glob("*_fixtures.py"))]


class Needs:
    def missing(self, reason):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)

    def program(self, name):
        found = shutil.which(name) or shutil.which(name, path="/usr/sbin")
        return found or self.missing(f"needs the program {name}")

    def module(self, name):
        if importlib.util.find_spec(name) is None:
            self.missing(f"needs the Python module {name}")
        return importlib.import_module(name)


@pytest.fixture(scope="session")
def need():
    return Needs()


@pytest.fixture(scope="session")
def shared_data(need):
    if not paths.RECORDINGS.is_dir():
        need.missing("needs the recordings that COSPEECH_DATA names")
    return paths.RECORDINGS


@pytest.fixture(scope="session")
def robot_python(need):
    return paths.robot_python() or need.missing("needs the Python 2.7 that .ci/build-robot-python makes")
