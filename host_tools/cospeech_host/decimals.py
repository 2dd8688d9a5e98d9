"""Reads rows of plain decimals, such as "0.02,-1.5800", several times faster than numpy's own reader.

Integers parse far faster than floats, so the points are dropped and put back by one exact division.
"""

import numpy as np

_BLOCK_CHARACTERS = 1 << 17  # Small enough that every pass stays in the processor's cache.
_MAX_DIGITS = 15  # A float holds any integer of this length exactly.
_POWERS = 10.0 ** np.arange(_MAX_DIGITS + 1)
_ONE_LINE = bytes.maketrans(b"\n", b",")


def parse_decimals(text: str, columns: int) -> np.ndarray | None:
    """(rows, columns), or None unless each line is that many numbers with points, commas and nothing else."""
    blocks, start = [], 0
    while start < len(text):
        end = text.find("\n", start + _BLOCK_CHARACTERS) + 1 or len(text)
        block = _parse_block(text[start:end].encode(), columns)
        if block is None:
            return None
        blocks.append(block)
        start = end
    return np.concatenate(blocks).reshape(-1, columns) if blocks else None


def _parse_block(data: bytes, columns: int) -> np.ndarray | None:
    codes = np.frombuffer(data, np.uint8)
    minus = codes == ord("-")
    marks = np.flatnonzero((codes < ord("0")) ^ minus)
    row = b".," * (columns - 1) + b".\n"
    if (
        codes.max() > ord("9")
        or codes[-1] != ord("\n")
        or codes[marks].tobytes() != row * (len(marks) // len(row))
    ):
        return None
    places = marks[1::2] - marks[::2] - 1
    minus_inside_cell = minus[1:] & (codes[:-1] > ord(","))
    if places.min() < 1 or np.diff(marks[1::2], prepend=0).max() > _MAX_DIGITS or minus_inside_cell.any():
        return None
    return np.fromstring(data.translate(_ONE_LINE, b"."), np.int64, len(places), sep=",") / _POWERS[places]
