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
    "ingest": "[video]",
    **dict.fromkeys(["compose", "train", "evaluate", "study", "survey"], "[train]"),
}


def install(extras: str) -> None:
    stamp = ENVIRONMENT / f"installed{extras}.toml"
    project = (ROOT / "pyproject.toml").read_bytes()
    if stamp.exists() and stamp.read_bytes() == project:
        return
    print(f"Installing cospeech{extras} into {ENVIRONMENT}", file=sys.stderr, flush=True)
    if not PYTHON.exists():
        venv.create(ENVIRONMENT, with_pip=True)
    pip = [str(PYTHON), "-m", "pip", "install", "--no-compile", "--editable", f".{extras}"]
    subprocess.run(pip, cwd=ROOT, stdout=sys.stderr, check=True)
    stamp.write_bytes(project)


def main(arguments: list[str]) -> int:
    install(EXTRAS_OF_COMMAND.get(arguments[0], "") if arguments else "")
    return subprocess.run([str(PYTHON), "-m", "invoke", "--search-root", str(ROOT), *arguments]).returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
