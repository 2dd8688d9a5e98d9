"""`invoke X` in the checkout. The tasks are in host_tools/cospeech_host/commands/."""

import importlib.util
import sys

if importlib.util.find_spec("cospeech_host") is None:
    import run  # A fresh clone: set up .venv, and carry on in it.

    sys.exit(run.main(sys.argv[1:]))

from cospeech_host.cli import namespace

__all__ = ["namespace"]
