"""Runs tests/robot_side again, under the robot-like interpreter."""

import os
import subprocess

from cospeech_host.paths import PROJECT_ROOT


def test_robot_side_tests_pass_under_python_2(robot_python):
    folder = PROJECT_ROOT / "tests" / "robot_side"
    search_path = os.pathsep.join(str(PROJECT_ROOT / name) for name in ("lib", "app"))
    result = subprocess.run(
        [
            robot_python,
            "-B",
            "-m",
            "pytest",
            "-q",
            "-p",
            "no:cacheprovider",
            f"--confcutdir={folder}",
            folder,
        ],
        env={**os.environ, "PYTHONPATH": search_path},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stdout + result.stderr


def test_it_is_32_bit_with_numpy_1_8(robot_python):
    script = "import sys, numpy; print(sys.version[:3], sys.maxsize, numpy.__version__)"
    assert (
        subprocess.check_output([robot_python, "-c", script], text=True) == "('2.7', 2147483647, '1.8.0')\n"
    )
