"""Starting and ending programs the way the robot would run them."""

import os
import shlex
import site
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

_HOST_ONLY_VARIABLES = ("PYTHONPATH", "XDG_DATA_HOME", "XDG_CONFIG_HOME", "QI_EVENTLOOP_THREAD_COUNT")


def robot_environment(home: Path, url: str) -> dict[str, str]:
    inherited = {name: value for name, value in os.environ.items() if name not in _HOST_ONLY_VARIABLES}
    # PYTHONUSERBASE: with another HOME, the host's Python would lose what `pip install --user` gave it.
    return {**inherited, "HOME": str(home), "QI_URL": url, "PYTHONUSERBASE": site.getuserbase()}


def with_virtual_sound(extra: Mapping[str, str], home: Path) -> dict[str, str]:
    """`extra` with a PATH whose `parec` taps the virtual loudspeakers, unless it names a sound server."""
    if "PULSE_SERVER" in extra:
        return dict(extra)
    parec = home / "virtual-bin" / "parec"
    parec.parent.mkdir(exist_ok=True)
    command = shlex.join([sys.executable, str(Path(__file__).with_name("parec.py"))])
    parec.write_text(f'#!/bin/sh\nexec {command} "$@"\n')
    parec.chmod(0o755)
    return {"PATH": os.pathsep.join([str(parec.parent), *os.get_exec_path()]), **extra}


class Program:
    """A child process whose output goes to a log. Ctrl-C reaches only its owner, which ends it in order."""

    def __init__(self, command: list[str], folder: Path, environment: dict[str, str], log_path: Path) -> None:
        self.log_path = log_path
        log_path.parent.mkdir(parents=True, exist_ok=True)
        with log_path.open("ab") as log:
            self.process = subprocess.Popen(
                command,
                cwd=folder,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        self.pid = self.process.pid

    def is_running(self) -> bool:
        return self.process.poll() is None

    def log(self) -> str:
        return self.log_path.read_text(errors="replace")

    def terminate(self, kill_after_s: float = 15.0) -> int:
        """SIGTERM, then SIGKILL if it lingers. Returns the exit code."""
        self.process.terminate()
        try:
            return self.process.wait(kill_after_s)
        except subprocess.TimeoutExpired:
            return self.kill()

    def kill(self) -> int:
        self.process.kill()
        return self.process.wait()
