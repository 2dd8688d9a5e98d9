"""`python run.py X` sets up .venv with what command X needs, then runs `invoke X` in it."""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
EXTRAS_OF_COMMAND = {
    "test": "[dev]",
    "bench": "[bench]",
    **dict.fromkeys(["ingest", "retarget"], "[video]"),
    **dict.fromkeys(["compose", "train", "rebuild-default"], "[train]"),
    **dict.fromkeys(["evaluate", "targets", "study", "survey"], "[train]"),
    **dict.fromkeys(["gaze-ingest", "gaze-simulate", "gaze-study", "gaze-head", "gaze-train"], "[train]"),
}


def install(extras: str) -> None:
    stamp = ENVIRONMENT / f"installed{extras}.toml"
    project = (ROOT / "pyproject.toml").read_bytes()
    if stamp.exists() and stamp.read_bytes() == project:
        return
    print(
        f"Installing cospeech{extras} into {ENVIRONMENT}; this can take a minute", file=sys.stderr, flush=True
    )
    if not PYTHON.exists():
        venv.create(ENVIRONMENT, with_pip=True)
    pip = [str(PYTHON), "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--no-compile"]
    if subprocess.run([*pip, "--editable", f".{extras}"], cwd=ROOT, stdout=sys.stderr).returncode:
        sys.exit(f"error: pip could not install cospeech{extras}; its reason is above")
    stamp.write_bytes(project)


def main(arguments: list[str]) -> int:
    install(EXTRAS_OF_COMMAND.get(arguments[0], "") if arguments else "")
    command = [str(PYTHON), "-m", "invoke", "--search-root", str(ROOT), *arguments]
    if os.name != "nt":
        os.execv(PYTHON, command)  # As its parent, we would kill it on Ctrl-C before it had tidied up.
    return subprocess.run(command).returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
