"""The viewer as HTML: a whole page, or pieces to put in another."""

from __future__ import annotations

import html
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from cospeech.errors import CospeechError
from cospeech_host.atomic import replacing
from cospeech_host.motion_file import Motion
from cospeech_host.person import Person
from cospeech_host.preview.scene import Scene

WEB = Path(__file__).parent / "web"
VIEWS = ("angled", "front", "side", "whole")
_SCRIPTS = (
    "vendor/three.min",
    "shapes",
    "pepper",
    "person",
    "stage",
    "recording",
    "curves",
    "player",
    "camera",
)
_PAGE = """<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>body {{ margin: 0; background: #1d2836; --stage-height: max(300px, 100vh - 350px); }}</style>
{viewer}
</head>
<body>
{player}
</body>
</html>
"""


def viewer_html() -> str:
    """The style and script that define `CoSpeechViewer`; a page needs them once, before any player."""
    script = "\n".join((WEB / f"{name}.js").read_text("utf-8") for name in _SCRIPTS)
    licence = (WEB / "vendor/three.LICENSE").read_text("utf-8")
    style = (WEB / "player.css").read_text("utf-8")
    return f"<style>{style}</style>\n<script>/* three.js: {licence} */\n{script}</script>"


def checked_view(view: str) -> str:
    if view not in VIEWS:
        raise CospeechError(f"no view is named {view!r}; choose from {', '.join(VIEWS)}")
    return view


def script_json(value: Any) -> str:
    """JSON that cannot end the script element that holds it."""
    return json.dumps(value, separators=(",", ":")).replace("<", "\\u003c")


def player_html(scene: Scene, **options: Any) -> str:
    """One player. `options` are those of `Player` in web/player.js."""
    data = script_json({"scene": scene.pack(), "options": options})
    return (
        f'<div><script type="application/json">{data}</script></div>'
        "<script>CoSpeechViewer.mount(document.currentScript.previousElementSibling)</script>"
    )


def write_page(
    out: str | Path,
    motions: Mapping[str, Motion],
    audio: np.ndarray | None = None,
    people: Mapping[str, Person] | None = None,
    *,
    start_s: float = 0.0,
    seconds: float | None = None,
    view: str = "angled",
) -> None:
    """Write one HTML file that needs no other file and no network."""
    scene = Scene.of(motions, audio, people).excerpt(start_s, seconds)
    title = html.escape(", ".join([*scene.people, *scene.robots]) + " - cospeech")
    player = player_html(scene, zoom=True, view=checked_view(view))
    with replacing(out) as temporary:
        temporary.write_text(_PAGE.format(title=title, viewer=viewer_html(), player=player), "utf-8")
