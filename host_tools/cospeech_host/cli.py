"""The tasks behind both `invoke X` and `cospeech X`."""

import functools
import importlib
import importlib.metadata
import io
import pkgutil
import sys
from collections.abc import Callable
from typing import Any

from invoke import Argument, Collection, Exit, ParseError, Program, Task

from cospeech_host import commands

_EXTRA_OF_MODULE = {
    **dict.fromkeys(["flatbuffers", "jax", "joblib", "matplotlib", "optax", "scipy", "tflite"], "train"),
    **dict.fromkeys(["dask", "distributed"], "cluster"),
    **dict.fromkeys(["praatio", "pympi"], "train"),
    "mediapipe": "video",
}


def _with_one_line_errors(body: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(body)
    def run(*args: Any, **kwargs: Any) -> Any:
        from cospeech.errors import CospeechError  # Not at the top: listing tasks should not load numpy.

        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="replace")  # Tables hold signs that a Windows pipe cannot encode.
        try:
            return body(*args, **kwargs)
        except (CospeechError, OSError) as error:
            raise Exit(f"error: {error}") from error
        except ModuleNotFoundError as error:
            if error.name not in _EXTRA_OF_MODULE:
                raise
            remedy = f"pip install '.[{_EXTRA_OF_MODULE[error.name]}]'"
            raise Exit(f"error: this command needs {error.name}; in the checkout, run {remedy}") from error

    return run


class _CheckedArgument(Argument):
    def set_value(self, value: Any, cast: bool = True) -> None:
        try:
            super().set_value(value, cast)
        except ValueError:
            raise ParseError(
                f"error: --{self.names[0]} takes a number like {self.default}, not '{value}'"
            ) from None


def _with_mended_parsing(get_arguments: Callable[..., list[Argument]]) -> Callable[..., list[Argument]]:
    """Invoke would show a traceback for a mistyped number, and take --help for a required value."""

    def get(*args: Any, **kwargs: Any) -> list[Argument]:
        arguments = get_arguments(*args, **kwargs)
        for argument in arguments:
            argument.__class__ = _CheckedArgument
            argument.positional &= "--help" not in sys.argv
        return arguments

    return get


def _collect() -> Collection:
    collection = Collection()
    for topic in pkgutil.iter_modules(commands.__path__):
        for task in vars(importlib.import_module(f"{commands.__name__}.{topic.name}")).values():
            if isinstance(task, Task):
                task.body = _with_one_line_errors(task.body)
                task.get_arguments = _with_mended_parsing(task.get_arguments)  # type: ignore[method-assign]
                collection.add_task(task)
    return collection


namespace = _collect()


def main() -> None:
    Program(name="cospeech", namespace=namespace, version=importlib.metadata.version("cospeech")).run()
