"""Runs the checkout's tests."""

import subprocess
import sys

from cospeech.errors import CospeechError
from cospeech_host.paths import PROJECT_ROOT


def run_tests(match: str) -> None:
    if not (PROJECT_ROOT / "tests").is_dir():
        raise CospeechError("the tests are not installed: run this in a checkout")
    command = [sys.executable, "-m", "pytest", "-q", "-n", "3", "--dist", "loadfile", "-k", match]
    if subprocess.run(command, cwd=PROJECT_ROOT).returncode:
        raise CospeechError("tests failed")
