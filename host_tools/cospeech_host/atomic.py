"""Outputs appear whole or not at all, so a failed command never damages an earlier result."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from cospeech.errors import CospeechError


@contextmanager
def _beside(path: Path) -> Iterator[Path]:
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=path.parent) as scratch:
        yield Path(scratch)


@contextmanager
def replacing(path: str | Path) -> Iterator[Path]:
    """Yield a path of the same name to write, which replaces `path` once the block succeeds."""
    path = Path(path).resolve()
    if path.exists() and not path.is_file():
        raise CospeechError(f"cannot write {path}: it is not an ordinary file")
    with _beside(path) as scratch:
        yield scratch / path.name
        (scratch / path.name).replace(path)


@contextmanager
def replacing_folder(path: str | Path) -> Iterator[Path]:
    """Yield an empty folder, which replaces `path` and ALL it holds: callers check that it is theirs."""
    path = Path(path).resolve()
    if path.exists() and not path.is_dir():
        raise CospeechError(f"cannot write the folder {path}: a file has that name")
    with _beside(path) as scratch:
        new, old = scratch / "new", scratch / "old"
        new.mkdir()
        yield new
        try:
            if path.exists():
                path.rename(old)
            new.rename(path)
        finally:
            if old.exists() and not path.exists():
                old.rename(path)
