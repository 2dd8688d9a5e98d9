"""Bounds-checked access to a FlatBuffer, which the robot has no library for."""

import struct

import numpy as np

from cospeech.errors import ModelError

MYPY = False
if MYPY:
    from typing import Any, List, Optional, Tuple

MAX_TEXT_BYTES = 512


def _unpack(data, code, position):
    # type: (bytes, str, int) -> Any
    if not 0 <= position <= len(data) - struct.calcsize("<" + code):
        raise ModelError("the file is damaged or cut short: an offset points outside it")
    return struct.unpack_from("<" + code, data, position)[0]


class Table(object):
    """One table. Fields are numbered in the order that the schema declares them."""

    def __init__(self, data, pointer=0):
        # type: (bytes, int) -> None
        self._data = data
        self._start = pointer + _unpack(data, "I", pointer)
        self._vtable = self._start - _unpack(data, "i", self._start)
        self._vtable_bytes = _unpack(data, "H", self._vtable)

    def _position(self, field):
        # type: (int) -> int
        """Where the field is stored, or 0 if it is absent."""
        slot = 4 + 2 * field
        offset = _unpack(self._data, "H", self._vtable + slot) if slot < self._vtable_bytes else 0
        return self._start + offset if offset else 0

    def _vector(self, field, item_bytes, limit, what):
        # type: (int, int, int, str) -> Tuple[int, int]
        pointer = self._position(field)
        if not pointer:
            return 0, 0
        start = pointer + _unpack(self._data, "I", pointer)
        count = _unpack(self._data, "I", start)
        if start + 4 + count * item_bytes > len(self._data):
            raise ModelError("the file is damaged or cut short: its %s run past the end" % what)
        if count > limit:
            raise ModelError("too many %s: %d, and the limit is %d" % (what, count, limit))
        return int(start + 4), int(count)

    def scalar(self, field, code, default=0):
        # type: (int, str, int) -> int
        """An integer field, with ``code`` as in the struct module."""
        position = self._position(field)
        return int(_unpack(self._data, code, position)) if position else default

    def table(self, field):
        # type: (int) -> Optional[Table]
        position = self._position(field)
        return Table(self._data, position) if position else None

    def tables(self, field, limit, what):
        # type: (int, int, str) -> List[Table]
        start, count = self._vector(field, 4, limit, what)
        return [Table(self._data, start + 4 * index) for index in range(count)]

    def array(self, field, dtype, limit, what):
        # type: (int, str, int, str) -> np.ndarray
        """A read-only view of a vector of numbers."""
        start, count = self._vector(field, np.dtype(dtype).itemsize, limit, what)
        return np.frombuffer(self._data, dtype, count, start if count else 0)

    def text(self, field):
        # type: (int) -> str
        """A string, with anything but printable ASCII replaced so that any log can show it."""
        codes = self.array(field, "u1", MAX_TEXT_BYTES, "letters in a name").tolist()
        return "".join(chr(code) if 32 <= code < 127 else "?" for code in codes)
