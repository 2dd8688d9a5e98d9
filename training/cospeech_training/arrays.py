"""The one reader for .npz files that come from outside."""

import math
import tokenize
import zipfile
import zlib
from collections.abc import Collection
from pathlib import Path

import numpy as np

from cospeech.errors import CospeechError

MAX_ARRAY_BYTES = 2 << 30

# numpy parses an array's header as Python, so a damaged one fails in as many ways as bad source does.
_BAD_HEADER = (tokenize.TokenError, SyntaxError, TypeError, ValueError, OverflowError)
_BAD_ARCHIVE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError)


def read_arrays(path: Path, keys: Collection[str] | None = None) -> dict[str, np.ndarray]:
    """Those of `keys` that the file holds, or else all its arrays. Never a pickle."""
    with open(path, "rb") as file:
        try:
            with zipfile.ZipFile(file) as archive:
                held = [name.removesuffix(".npy") for name in archive.namelist() if name.endswith(".npy")]
                return {key: _read_array(path, archive, key) for key in held if keys is None or key in keys}
        except (*_BAD_HEADER, *_BAD_ARCHIVE) as error:
            raise CospeechError(f"{path}: damaged, or not an .npz of plain arrays ({error})") from None


def _read_array(path: Path, archive: zipfile.ZipFile, key: str) -> np.ndarray:
    npy = np.lib.format
    with archive.open(f"{key}.npy") as file:
        # numpy allocates whatever a header claims, so look at the claim first.
        read_header = (
            npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
        )
        shape, _, dtype = read_header(file)
        if math.prod(shape) * max(dtype.itemsize, 4) > MAX_ARRAY_BYTES:
            raise CospeechError(f"{path}: `{key}` is larger than the limit of {MAX_ARRAY_BYTES >> 30} GB")
        file.seek(0)
        return npy.read_array(file, allow_pickle=False)
