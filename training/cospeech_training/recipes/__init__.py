"""A recipe is a module here, named as on the command line with ``_`` for ``-``. It has:

- ``Options``: a frozen dataclass of numbers and strings, each with a default;
- ``ARCHITECTURE``: the names of the options that a fine-tuned model must share with its parent;
- ``fit(job: Job) -> Trained``.
"""

import dataclasses
import importlib
from collections.abc import Mapping
from types import ModuleType
from typing import Any

from cospeech.errors import CospeechError

DEFAULT_RECIPE = "lifelike"
RECIPES = ("lifelike", "paper-mlp", "paper-lstm")


def load_recipe(name: str) -> ModuleType:
    if name not in RECIPES:
        raise CospeechError(f"no recipe {name!r}; the recipes are {', '.join(RECIPES)}")
    return importlib.import_module(f"{__name__}.{name.replace('-', '_')}")


def make_options(recipe: str, given: Mapping[str, Any]) -> Any:
    """The recipe's ``Options``, with values or their text in place of the defaults."""
    defaults = load_recipe(recipe).Options()
    names, chosen = [field.name for field in dataclasses.fields(defaults)], {}
    for key, value in given.items():
        name = key.replace("-", "_")
        if name not in names:
            raise CospeechError(f"{recipe} has no option {key!r}; it has {', '.join(names)}")
        kind = type(getattr(defaults, name))
        try:
            chosen[name] = kind(value)
        except (TypeError, ValueError, OverflowError):
            raise CospeechError(f"{name} must be like {getattr(defaults, name)!r}, not {value!r}") from None
    return dataclasses.replace(defaults, **chosen)


def check_ranges(options: Any, **ranges: tuple[float, float]) -> None:
    """For an ``Options.__post_init__``."""
    for name, (low, high) in ranges.items():
        if not low <= getattr(options, name) <= high:
            raise CospeechError(f"{name} must be from {low:g} to {high:g}, not {getattr(options, name)}")
