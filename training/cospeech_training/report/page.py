"""Builds the report top to bottom. Whatever text it is given stays text."""

import base64
import dataclasses
import io
import json
import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from cospeech import __version__
from cospeech.errors import CospeechError
from cospeech_host.atomic import replacing
from cospeech_training.report.table import Cell, Column, Table

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from cospeech_host.preview import Scene

FORMAT_VERSION = 1

_JSON_OPENING = '{\n "kind": "cospeech report"'
_PLOT_STYLE: dict[Any, Any] = {
    "text.parse_math": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "cospeech",
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
}


class Report:
    """Make it before the long work: a bad `out` is refused here, and nothing is written until `write`."""

    def __init__(self, title: str, out: Path) -> None:
        self.title = title
        self.html_path, self.json_path = _destinations(Path(out))
        self.tables: dict[str, Table] = {}
        self._data: dict[str, Any] = {}
        self._blocks: list[str] = []
        self._viewer = ""

    def heading(self, text: str) -> None:
        self._blocks.append(f"<h2>{escape(text)}</h2>")

    def text(self, text: str) -> None:
        self._blocks.append(f"<p>{escape(text)}</p>")

    def table(
        self, key: str, caption: str, columns: Sequence[Column], rows: Mapping[str, Mapping[str, Cell]]
    ) -> Table:
        """Show `columns` of `rows`. The JSON keeps every entry of every row, under `key`."""
        self.tables[key] = table = Table(caption, columns, rows)
        self._blocks.append(table.html())
        return table

    def data(self, key: str, value: Any) -> None:
        """Put settings, or the numbers behind a plot, in the JSON."""
        self._data[key] = value

    @contextmanager
    def plot(self, caption: str, size_in: tuple[float, float] = (9, 3.2)) -> Iterator["Figure"]:
        """Yield an empty matplotlib figure, and embed whatever is drawn on it."""
        import matplotlib
        from matplotlib.figure import Figure

        drawn = io.BytesIO()
        with matplotlib.rc_context(_PLOT_STYLE):
            figure = Figure(figsize=size_in, layout="constrained")
            yield figure
            figure.savefig(drawn, format="svg", metadata={"Date": None})
        source = "data:image/svg+xml;base64," + base64.b64encode(drawn.getvalue()).decode()
        self._figure(f'<img src="{source}" alt="{escape(caption)}">', caption)

    def preview(self, caption: str, scene: "Scene") -> None:
        """Embed a player, which shows the scene's figures side by side with its sound."""
        from cospeech_host.preview import player_html, viewer_html

        self._viewer = viewer_html()
        self._figure(player_html(scene), caption)

    def write(self) -> None:
        """Write the page, and the JSON beside it."""
        style = (Path(__file__).parent / "style.css").read_text(encoding="utf-8")
        title, body = escape(self.title), "\n".join(self._blocks)
        page = (
            '<!doctype html>\n<html lang="en"><meta charset="utf-8">\n'
            '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
            f"<title>{title}</title><style>{style}</style>{self._viewer}\n"
            f"<main><h1>{title}</h1>\n{body}\n<footer>Made by cospeech {__version__}</footer></main></html>\n"
        )
        figures = {
            "kind": "cospeech report",
            "format_version": FORMAT_VERSION,
            "title": self.title,
            "tables": {key: table.rows for key, table in self.tables.items()},
            "data": self._data,
        }
        with replacing(self.html_path) as html_path, replacing(self.json_path) as json_path:
            html_path.write_text(page, encoding="utf-8")
            json_path.write_text(json.dumps(_plain(figures), indent=1) + "\n", encoding="utf-8")

    def written(self) -> str:
        return f"Wrote {self.html_path} and {self.json_path}"

    def _figure(self, html: str, caption: str) -> None:
        self._blocks.append(f"<figure>{html}<figcaption>{escape(caption)}</figcaption></figure>")


def _destinations(html_path: Path) -> tuple[Path, Path]:
    if html_path.suffix.lower() not in (".html", ".htm") or html_path.is_dir():
        raise CospeechError(f"{html_path}: a report is a file whose name ends in .html")
    json_path = html_path.with_suffix(".json")
    if json_path.exists():  # The user did not name this file, and it could be a model's or a corpus's.
        with open(json_path, encoding="utf-8", errors="replace") as file:
            if file.read(len(_JSON_OPENING)) != _JSON_OPENING:
                raise CospeechError(f"{json_path} is not a report and would be lost; choose another name")
    return html_path, json_path


def _plain(value: Any) -> Any:
    """The value in JSON's own types, with null for NaN."""
    if dataclasses.is_dataclass(value):
        value = {name: entry for name, entry in vars(value).items() if (name, entry) != ("mark", "")}
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): _plain(entry) for key, entry in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(entry) for entry in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return str(value) if isinstance(value, Path) else value
