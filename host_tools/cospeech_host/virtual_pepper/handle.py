"""Starting a virtual Pepper from Python, and running programs on it."""

import contextlib
import dataclasses
import importlib.util
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from cospeech.errors import CospeechError
from cospeech_host import paths
from cospeech_host.virtual_pepper.box_run import BoxRun
from cospeech_host.virtual_pepper.config import APPS_FOLDER, SERVICE_LOG_FOLDER, Config
from cospeech_host.virtual_pepper.controls import Controls
from cospeech_host.virtual_pepper.processes import Program, robot_environment, with_virtual_sound
from cospeech_host.virtual_pepper.waiting import wait_until

# Each blocking call holds one of qi's threads, and its pool grows too slowly to keep 50 Hz.
SERVER_THREADS = 32
SHUT_DOWN_WITHIN_S = 45.0


def has_qi() -> bool:
    return importlib.util.find_spec("qi") is not None


class VirtualPepper(Controls):
    """A virtual Pepper in a process of its own, for the length of a `with` block.

    `python` runs the robot's programs: by default the 32-bit Python 2.7 if there is one, or else this Python.
    `home` is the robot's /home/nao, by default a temporary folder. `absent` names services that are missing
    until `restore_service`. `env` is added to the environment of everything that runs on the robot.
    """

    def __init__(
        self,
        *,
        home: Path | None = None,
        python: str | Path | None = None,
        port: int = 0,
        buffer_ms: int = 85,
        noise_rms: float = 228.0,
        life_state: str = "solitary",
        absent: Iterable[str] = (),
        naoqi_version: str = "2.5.10.7",
        kill_after_s: float = 15.0,
        env: Mapping[str, str] | None = None,
    ) -> None:
        if not has_qi():
            raise CospeechError(
                "the virtual Pepper needs the qi library, which its makers publish only for "
                "Linux x86-64 with Python up to 3.12, and for Apple silicon with Python 3.12"
            )
        if buffer_ms not in (85, 170):
            raise CospeechError(f"Pepper's audio buffers last 85 or 170 ms, not {buffer_ms}")
        self._cleanup = contextlib.ExitStack()
        self._env = dict(env or {})
        scratch = home or self._cleanup.enter_context(tempfile.TemporaryDirectory(prefix="virtual-pepper-"))
        self.home = Path(scratch).resolve()
        self.apps_folder = self.home / APPS_FOLDER
        self.service_log_folder = self.home / SERVICE_LOG_FOLDER
        self.python = str(python or paths.robot_python() or sys.executable)
        self._config = Config(
            str(self.home),
            self.python,
            port,
            buffer_ms,
            noise_rms,
            life_state,
            list(absent),
            naoqi_version,
            kill_after_s,
        )

    def __enter__(self) -> "VirtualPepper":
        with contextlib.ExitStack() as on_failure:
            on_failure.callback(self._cleanup.close)
            _share_machine_id(self.home)
            self._start_server()
            self._connect()
            self._cleanup.callback(lambda: self.session.close())
            on_failure.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def _start_server(self) -> None:
        self.service_log_folder.mkdir(parents=True, exist_ok=True)
        log_path = self.home / "log" / "naoqi.log"
        own = {
            "QI_EVENTLOOP_THREAD_COUNT": str(SERVER_THREADS),
            "XDG_CONFIG_HOME": str(self.home / ".config"),
        }
        with log_path.open("wb") as log:
            server: Any = subprocess.Popen(
                [sys.executable, "-m", __package__, json.dumps(dataclasses.asdict(self._config))],
                env={**os.environ, **with_virtual_sound(self._env, self.home), **own},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
                start_new_session=True,
            )
        self._cleanup.callback(_end, server)
        self._server = server
        self.pid = server.pid
        self.url = server.stdout.readline().strip()
        if not self.url:
            cause = log_path.read_text(errors="replace").strip().rpartition("\n")[2]
            raise CospeechError(f"the virtual Pepper did not start: {cause.partition(' [system:')[0]}")
        self.port = int(self.url.rpartition(":")[2])

    def _connect(self) -> bool:
        import qi

        session = qi.Session()
        session.connect(self.url)
        self._control = session.service("VirtualPepper")
        self.session = session
        return True

    def is_running(self) -> bool:
        return self._server.poll() is None

    def service(self, name: str, timeout_s: float = 30.0) -> Any:
        """A proxy to a service, once it is there."""
        return wait_until(lambda: _or_none(self.session.service, name), timeout_s, f"the service {name}")

    def has_service(self, name: str) -> bool:
        return any(info["name"] == name for info in self.session.services())

    def restart_naoqi(self, takes_s: float = 0.0) -> None:
        """Drop every session, end the packages' programs, and boot on the same port. `session` is new."""
        _or_none(self._control.restartNaoqi, takes_s)
        wait_until(lambda: not self.session.isConnected(), what="NAOqi to go down")
        wait_until(lambda: _or_none(self._connect), takes_s + SHUT_DOWN_WITHIN_S, "NAOqi to come back")

    def launch_service(
        self,
        python: str | Path | None = None,
        *,
        root: Path = paths.PROJECT_ROOT,
        env: Mapping[str, str] | None = None,
        wait: bool = True,
    ) -> Program:
        """Run app/main.py straight from a project folder. It is ended with the `with` block."""
        environment = self._environment({"PYTHONDONTWRITEBYTECODE": "1", **(env or {})})
        command = [str(python or self.python), "app/main.py", "--qi-url", self.url]
        program = Program(command, root, environment, self.home / "log" / "cospeech.log")
        self._cleanup.callback(program.terminate)
        if wait:
            wait_until(lambda: self.has_service("CoSpeech") or not program.is_running(), 60, "CoSpeech")
            if not program.is_running():
                raise CospeechError(f"the service ended as it started:\n{program.log()}")
        return program

    def _environment(self, extra: Mapping[str, str]) -> dict[str, str]:
        extra = with_virtual_sound({**self._env, **extra}, self.home)
        return {**robot_environment(self.home, self.url), **extra}

    def install(self, pkg: Path, uuid: str = "") -> None:
        """Install a .pkg, under another uuid if given, as Choregraphe's Play button does."""
        if not self._control.installAs(str(Path(pkg).resolve()), uuid):
            raise CospeechError((self.home / "log" / "naoqi.log").read_text().strip().rpartition("\n")[2])

    def run_box(
        self,
        xar: Path,
        box: str = "",
        parameters: dict[str, Any] | None = None,
        *,
        input_name: str = "onStart",
        value: Any = None,
        uuid: str = "a-users-package",
    ) -> BoxRun:
        """Start the named box of a .xar file, or else its root box. Returns at once: see `BoxRun.wait`."""
        run = BoxRun(
            Path(xar).resolve(),
            python=self.python,
            home=self.home,
            environment=self._environment({}),
            uuid=uuid,
            box=box,
            parameters=parameters,
        )
        self._cleanup.callback(run.stop)
        run.stimulate(input_name, value)
        return run


def _share_machine_id(home: Path) -> None:
    """qi uses loopback addresses only between programs with one machine id, which it keeps under HOME."""
    import qi

    qi.logging.setLevel(qi.logging.FATAL)
    with contextlib.closing(qi.Session()) as session:
        session.listenStandalone("tcp://127.0.0.1:0")
        path = home / ".config" / "qimessaging" / "machine_id"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(session.services()[0]["machineId"])


def _or_none(call: Any, *args: Any) -> Any:
    with contextlib.suppress(RuntimeError):
        return call(*args)


def _end(server: subprocess.Popen[str]) -> None:
    try:
        server.communicate(timeout=SHUT_DOWN_WITHIN_S)  # closing its input tells it to go
    except subprocess.TimeoutExpired:
        server.kill()
        server.communicate()
