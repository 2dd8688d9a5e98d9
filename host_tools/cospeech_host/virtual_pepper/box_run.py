"""A running Choregraphe behaviour or box, seen from outside its process."""

import contextlib
import json
import subprocess
import threading
from pathlib import Path
from typing import Any

_RUNNER = Path(__file__).with_name("boxes_py2.py")
STOP_WITHIN_S = 15.0


class BoxRun:
    def __init__(
        self,
        xar: Path,
        *,
        python: str,
        home: Path,
        environment: dict[str, str],
        uuid: str,
        box: str = "",
        parameters: dict[str, Any] | None = None,
    ) -> None:
        """Load the named box of `xar`, or else its root box. Nothing runs until an input is stimulated."""
        self.outputs: list[tuple[str, str, Any]] = []  # box, output, value
        self.failure: tuple[str, str] | None = None  # box, traceback
        self.finished = threading.Event()
        self._loaded = threading.Event()
        job = {
            "xar": str(xar),
            "folder": str(xar.parent),
            "uuid": uuid,
            "box": box,
            "parameters": parameters or {},
        }
        with (home / "log" / "behaviors.log").open("ab") as log:
            self._process: Any = subprocess.Popen(
                # Not as a script: that would put this folder's modules on the boxes' path.
                [
                    python,
                    "-c",
                    f"import runpy; runpy.run_path({str(_RUNNER)!r}, run_name='__main__')",
                    json.dumps(job),
                ],
                cwd=home,
                env=environment,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
                start_new_session=True,
            )
        threading.Thread(target=self._follow, daemon=True).start()
        self._loaded.wait()

    def _follow(self) -> None:
        with self._process.stdout as reports:
            for kind, *fields in map(json.loads, reports):
                if kind == "output":
                    self.outputs.append(tuple(fields))
                elif kind == "failed":
                    self.failure = self.failure or tuple(fields)
                self._loaded.set()
        if self._process.wait() and not self.failure:
            self.failure = ("", f"the behaviour's process ended with code {self._process.returncode}")
        self._close_input()
        self._loaded.set()
        self.finished.set()

    def stimulate(self, input_name: str, value: Any = None) -> None:
        with contextlib.suppress(BrokenPipeError, ValueError):  # it has already ended
            print(json.dumps([input_name, value]), file=self._process.stdin, flush=True)

    def wait(self, timeout_s: float = 60.0) -> list[tuple[str, Any]]:
        """Wait for its end, and return the outputs that fired, as (name, value). Raises if it failed."""
        if not self.finished.wait(timeout_s):
            raise TimeoutError(f"the box did not stop within {timeout_s:g} s")
        if self.failure:
            raise RuntimeError("the box '{}' failed: {}".format(*self.failure))
        return [(output, value) for _, output, value in self.outputs]

    def stop(self) -> None:
        """Stop it from outside, which unloads every box."""
        self._close_input()
        if not self.finished.wait(STOP_WITHIN_S):
            self._process.kill()
            self.finished.wait()

    def _close_input(self) -> None:
        with contextlib.suppress(BrokenPipeError):
            self._process.stdin.close()
