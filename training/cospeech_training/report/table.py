"""A table of figures, as HTML and as terminal text."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape
from numbers import Real

UNDEFINED = "–"


@dataclass(frozen=True)
class Estimate:
    """A figure and its 95% interval, which is NaN where there is none."""

    value: float
    low: float = math.nan
    high: float = math.nan
    mark: str = ""  # Footnote signs, such as those for significance.


Cell = Estimate | float | str | None


@dataclass(frozen=True)
class Column:
    key: str
    title: str
    number_format: str = ".2f"

    def texts(self, cell: Cell) -> tuple[str, str]:
        """The cell's value, and its interval or ""."""
        if not isinstance(cell, Estimate):
            return self._text(cell), ""
        has_interval = math.isfinite(cell.value + cell.low + cell.high)
        interval = f"{self._text(cell.low)} to {self._text(cell.high)}" if has_interval else ""
        return self._text(cell.value) + cell.mark, interval

    def _text(self, cell: float | str | None) -> str:
        if isinstance(cell, Real) and math.isfinite(cell):
            return format(cell, self.number_format)
        return cell if isinstance(cell, str) else UNDEFINED


@dataclass(frozen=True)
class Table:
    caption: str
    columns: Sequence[Column]
    rows: Mapping[str, Mapping[str, Cell]]  # By row label, then by column key.

    def html(self) -> str:
        head = "".join(f'<th scope="col">{escape(column.title)}</th>' for column in self.columns)
        body = "".join(
            f'<tr><th scope="row">{escape(label)}</th>{"".join(map(_html_cell, self._texts(row)))}</tr>\n'
            for label, row in self.rows.items()
        )
        return (
            f'<figure><div class="wide"><table><thead><tr><td></td>{head}</tr></thead>\n'
            f"<tbody>{body}</tbody></table></div><figcaption>{escape(self.caption)}</figcaption></figure>"
        )

    def __str__(self) -> str:
        """Aligned text, without the intervals."""
        lines = [["", *(column.title for column in self.columns)]]
        lines += [[label, *(value for value, _ in self._texts(row))] for label, row in self.rows.items()]
        widths = [max(map(len, cells)) for cells in zip(*lines, strict=True)]
        return "\n".join(
            "  ".join([label.ljust(widths[0]), *map(str.rjust, cells, widths[1:])]) for label, *cells in lines
        )

    def _texts(self, row: Mapping[str, Cell]) -> list[tuple[str, str]]:
        return [column.texts(row.get(column.key)) for column in self.columns]


def _html_cell(texts: tuple[str, str]) -> str:
    value, interval = map(escape, texts)
    return f"<td>{value}<small>{interval}</small></td>" if interval else f"<td>{value}</td>"
