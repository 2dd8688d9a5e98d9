"""Runs benchmark suites and prints each figure as it comes."""

import importlib
import os
import pkgutil
import platform

from cospeech.errors import CospeechError
from cospeech_host.bench import suites


def run_benchmarks(only: list[str], quick: bool) -> None:
    names = [
        module.name for module in pkgutil.iter_modules(suites.__path__) if not module.name.startswith("_")
    ]
    for name in only:
        if name not in names:
            raise CospeechError(f"no benchmark suite '{name}'; the suites are {', '.join(names)}")
    print(f"Python {platform.python_version()}, {platform.machine()}, {os.cpu_count()} cores")
    missed = 0
    for name in only or names:
        try:
            suite = importlib.import_module(f"{suites.__name__}.{name}")
            if getattr(suite, "LONG", False) and not only:
                print(f"{name}: long, so it runs only with --only {name}")
                continue
            print(name, flush=True)
            for result in suite.measure(quick):
                print(result, flush=True)
                missed += not result.met
        except ModuleNotFoundError as error:
            print(f"{name}: skipped from here on, because {error.name} is not installed")
    print(f"Targets missed: {missed}")
