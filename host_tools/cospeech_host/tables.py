"""The one reader for CSV files that people edit, however their spreadsheet saved them."""

from __future__ import annotations

import csv
import io
import math
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from cospeech.errors import CospeechError
from cospeech_host.decimals import parse_decimals

MAX_FILE_BYTES = 512 << 20

_SEPARATORS = ",;\t|"
_MAX_LINES_ABOVE_HEADER, _MAX_CHARACTERS_ABOVE_HEADER = 50, 1 << 18
_UNKNOWN = {"", "nan", "na", "n/a", "#n/a", "null", "none", "-"}
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
_LETTERS = re.compile(r"[^\W\d]")
_NUMBER = re.compile(r"[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?")


class TableError(CospeechError):
    """A text file cannot be read as the table or listing that it should be."""


def name_key(name: str) -> str:
    """A name without its letter case, spaces or punctuation, however its accents are stored."""
    return _NOT_ALPHANUMERIC.sub("", unicodedata.normalize("NFKC", name).casefold())


def read_text(path: Path) -> str:
    """A UTF-8 file of at most MAX_FILE_BYTES, with plain newlines."""
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise TableError(f"{path}: larger than the limit of {MAX_FILE_BYTES >> 20} MB")
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise TableError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise TableError(f"{path}: not UTF-8 text; save it again as UTF-8") from None


def read_table(path: str | Path, required: Sequence[str], *, has_header: bool = True) -> Table:
    """Read a table whose header names every `required` column, in any order or letter case.

    The separator may be a comma, semicolon, tab or bar. Titles above the header, empty rows,
    `#` comments and repeats of the header are passed over. Without a header, `required` names
    the columns in their order.
    """
    path = Path(path)
    text = read_text(path)
    lines = text[:_MAX_CHARACTERS_ABOVE_HEADER].split("\n", _MAX_LINES_ABOVE_HEADER)
    wanted = {name_key(name) for name in required}
    candidates = [
        (len(wanted & {name_key(cell) for cell in cells}), sum(map(bool, cells)), -index, separator)
        for index, line in enumerate(lines[:_MAX_LINES_ABOVE_HEADER])
        if index == 0 or not has_header or _LETTERS.search(line)
        for separator in _SEPARATORS
        if any(cells := _split(line, separator))
    ]
    if not candidates:
        raise TableError(f"{path}: empty; expected a header with {', '.join(required)}")
    _, _, negated_index, separator = max(candidates, key=lambda candidate: candidate[:3])
    index = -negated_index
    skipped = index + has_header
    body = text[sum(len(line) + 1 for line in lines[:skipped]) :]
    header = _split(lines[index], separator) if has_header else list(required)
    table = Table(path, header, separator, body, skipped + 1)
    if missing := [name for name in required if name not in table]:
        raise TableError(
            f"{path}: no column named {', '.join(missing)}; "
            f"line {index + 1} has: {', '.join(table.header)[:200]}"
        )
    return table


@dataclass(frozen=True)
class Table:
    """Columns by name. `"age" in table` tells whether an optional column is there."""

    path: Path
    header: list[str]
    separator: str
    body: str
    first_line: int

    def __contains__(self, name: str) -> bool:
        return name_key(name) in self._keys

    def texts(self, name: str) -> list[str]:
        """One column's cells, trimmed."""
        column = self._column(name)
        return [cells[column] for _, cells in self._rows]

    def numbers(self, names: Sequence[str]) -> np.ndarray:
        """Floats shaped (rows, names), NaN where a cell is empty. Decimal commas are read."""
        columns = [self._column(name) for name in names]
        plain = self._plain_numbers()
        if plain is not None:
            return plain if columns == list(range(len(self.header))) else plain[:, columns]
        values = [
            [self._number(cells[column], line, column) for column in columns] for line, cells in self._rows
        ]
        return np.array(values, dtype=float).reshape(-1, len(columns))

    def error(self, row: int, problem: str) -> TableError:
        """An error that names the file and the line of a data row, counted from 0."""
        return TableError(f"{self.path}, line {self._rows[row][0]}: {problem}")

    @cached_property
    def _keys(self) -> list[str]:
        return [name_key(cell) for cell in self.header]

    def _column(self, name: str) -> int:
        key = name_key(name)
        found = [at for at, own in enumerate(self._keys) if own == key]
        if len(found) != 1:
            raise TableError(f"{self.path}: {len(found)} columns are named {name}; expected one")
        return found[0]

    def _plain_numbers(self) -> np.ndarray | None:
        """Every cell through numpy's C parser, or None if the rows need closer reading."""
        if self.separator == "," and (values := parse_decimals(self.body, len(self.header))) is not None:
            return values
        if not self.body.strip():
            return None
        for lines in (self.body.split("\n"), self._with_gaps_spelled_out()):
            try:
                values = np.loadtxt(lines, delimiter=self.separator, comments=None, ndmin=2)
            except ValueError:
                continue
            has_empty_row = np.isnan(values[np.isnan(values[:, 0])]).all(axis=1).any()
            if values.shape[1] == len(self.header) and not has_empty_row:
                return None if np.isinf(values).any() else values
        return None

    def _with_gaps_spelled_out(self) -> Iterator[str]:
        gap, filled = self.separator * 2, f"{self.separator}nan{self.separator}"
        for line in self.body.split("\n"):
            if self.separator != ",":
                line = line.replace(",", ".")
            line = line.replace(gap, filled).replace(gap, filled)
            yield line + "nan" if line.endswith(self.separator) else line

    @cached_property
    def _rows(self) -> list[tuple[int, list[str]]]:
        width = len(self.header)
        named = max(at for at, name in enumerate(self.header) if name) + 1
        reader = csv.reader(io.StringIO(self.body), delimiter=self.separator, skipinitialspace=True)
        rows = []
        try:
            for raw in reader:
                line = self.first_line + reader.line_num - 1
                cells = [cell.strip() for cell in raw]
                if not any(cells) or cells == self.header or _is_comment(cells):
                    continue
                if len(cells) < named or any(cells[width:]):
                    raise TableError(
                        f"{self.path}, line {line}: the header has {named} cells, this row {len(cells)}"
                    )
                rows.append((line, cells))
        except csv.Error as error:
            line = self.first_line + reader.line_num - 1
            raise TableError(f"{self.path}, line {line}: {error}") from None
        return rows

    def _number(self, cell: str, line: int, column: int) -> float:
        text = cell.lower().replace(",", ".").replace("\N{MINUS SIGN}", "-")
        if text in _UNKNOWN:
            return math.nan
        if _NUMBER.fullmatch(text) and math.isfinite(value := float(text)):
            return value
        raise TableError(
            f"{self.path}, line {line}: {self.header[column]} is {cell[:40]!r}, not a plain number"
        )


def _is_comment(cells: list[str]) -> bool:
    return cells[0].startswith(("#", "```")) and (cells[0].startswith("# ") or not any(cells[1:]))


def _split(line: str, separator: str) -> list[str]:
    try:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    except csv.Error:
        return []
    return [cell.strip() for cell in cells]
