import inspect
import runpy
from pathlib import Path

from cospeech_host.cli import namespace

EXTRAS = runpy.run_path(str(Path(__file__).parents[2] / "run.py"))["EXTRAS_OF_COMMAND"]


def test_every_training_command_gets_an_extra():
    sources = {name: inspect.getsource(task.body) for name, task in namespace.tasks.items()}
    assert {name for name, source in sources.items() if "cospeech_training" in source} <= EXTRAS.keys()
    assert EXTRAS.keys() <= sources.keys()
