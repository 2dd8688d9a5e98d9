"""Clips and contact sheets: the page's own viewer draws the frames, and FFmpeg encodes them."""

from __future__ import annotations

import base64
import math
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from tqdm import tqdm

from cospeech.errors import CospeechError
from cospeech_host.atomic import replacing
from cospeech_host.audio_file import SAMPLE_RATE_HZ
from cospeech_host.motion_file import Motion
from cospeech_host.person import Person
from cospeech_host.preview.browser import open_browser
from cospeech_host.preview.page import checked_view, script_json, viewer_html
from cospeech_host.preview.scene import Scene
from cospeech_host.preview.sound import mux_samples

if TYPE_CHECKING:
    from av import VideoFrame
    from playwright.sync_api import Page

CLIP_FPS = 25
MAX_GIF_S = 60  # its palette is made from all frames, which wait in memory
HEIGHT_RANGE_PX = (96, 1080)
_PANEL_ASPECT = 0.9
_SHEET_COLUMNS, _SHEET_CELLS = 8, 48


def write_clip(
    out: str | Path,
    motions: Mapping[str, Motion],
    audio: np.ndarray | None = None,
    people: Mapping[str, Person] | None = None,
    *,
    start_s: float = 0.0,
    seconds: float | None = None,
    view: str = "angled",
    height: int | None = None,
) -> None:
    """Write an .mp4 with sound (480 pixels high unless told) or a .gif (320), at 25 frames a second."""
    scene = Scene.of(motions, audio, people).excerpt(start_s, seconds)
    suffix = Path(out).suffix.lower()
    if suffix not in (".mp4", ".gif"):
        raise CospeechError(f"{out}: a clip's name ends in .mp4 or .gif")
    if suffix == ".gif" and scene.duration_s > MAX_GIF_S:
        raise CospeechError(f"a gif lasts at most {MAX_GIF_S} s; choose a part with --seconds, or an .mp4")
    height = height or (320 if suffix == ".gif" else 480)
    with replacing(out) as temporary, _camera(scene, view, height) as page:
        if suffix == ".gif":
            _encode_gif(temporary, _frames(page, scene.duration_s, "png"))
        else:
            encode_mp4(temporary, _frames(page, scene.duration_s, "jpeg"), scene.audio)


def write_sheet(
    out: str | Path,
    motions: Mapping[str, Motion],
    audio: np.ndarray | None = None,
    people: Mapping[str, Person] | None = None,
    *,
    start_s: float = 0.0,
    seconds: float | None = None,
    view: str = "angled",
    height: int | None = None,
) -> None:
    """Write a PNG of about 48 evenly spaced frames, each 220 pixels high unless told."""
    scene = Scene.of(motions, audio, people).excerpt(start_s, seconds)
    count = _SHEET_COLUMNS * max(1, _SHEET_CELLS // _SHEET_COLUMNS // scene.figures)
    times_s = (np.arange(count) * scene.duration_s / count).tolist()
    with replacing(out) as temporary, _camera(scene, view, height or 220) as page:
        png = page.evaluate("args => camera.sheet(...args)", [times_s, _SHEET_COLUMNS, start_s])
        temporary.write_bytes(base64.b64decode(png))


@contextmanager
def _camera(scene: Scene, view: str, height: int) -> Iterator[Page]:
    low, high = HEIGHT_RANGE_PX
    if not low <= height <= high:
        raise CospeechError(f"the height must be from {low} to {high} pixels, not {height}")
    even_size = [2 * round(pixels / 2) for pixels in (_PANEL_ASPECT * height, height)]  # as H.264 needs
    arguments = script_json([scene.pack(sound=False), checked_view(view), *even_size])
    with open_browser() as browser:
        page = browser.new_page()
        page.set_content(viewer_html(), timeout=120_000)
        page.evaluate("json => { window.camera = new CoSpeechViewer.Camera(...JSON.parse(json)) }", arguments)
        yield page


def _frames(page: Page, duration_s: float, image_type: str) -> Iterator[VideoFrame]:
    import av

    decoder = av.CodecContext.create("mjpeg" if image_type == "jpeg" else "png", "r")
    count = math.ceil(duration_s * CLIP_FPS - 1e-6)
    with tqdm(total=count, desc="Drawing", unit="frame", disable=None, leave=False) as progress:
        for first in range(0, count, CLIP_FPS):
            numbers = range(first, min(first + CLIP_FPS, count))
            times_s = [number / CLIP_FPS for number in numbers]
            images = page.evaluate("args => camera.frames(...args)", [times_s, f"image/{image_type}"])
            for number, image in zip(numbers, images, strict=True):
                packet = av.Packet(base64.b64decode(image))
                packet.is_keyframe = True  # or FFmpeg adds each PNG to the one before
                (frame,) = decoder.decode(packet)
                frame.pts, frame.time_base = number, Fraction(1, CLIP_FPS)
                frame.pict_type = av.video.frame.PictureType.NONE  # or every frame would be a key frame
                yield frame
            progress.update(len(numbers))


def encode_mp4(path: Path, frames: Iterable[VideoFrame], audio: np.ndarray | None) -> None:
    import av

    per_frame = SAMPLE_RATE_HZ // CLIP_FPS
    with av.open(str(path), "w", format="mp4", options={"movflags": "+faststart"}) as container:
        video = container.add_stream("libx264", CLIP_FPS, {"preset": "veryfast", "crf": "21"})
        sound = None if audio is None else container.add_stream("aac", SAMPLE_RATE_HZ, layout="mono")
        for number, frame in enumerate(frames):
            if not number:
                video.width, video.height = frame.width, frame.height
            # Players expect video's narrower range of levels, not JPEG's.
            narrowed = frame.reformat(format="yuv420p", src_color_range="JPEG", dst_color_range="MPEG")
            container.mux(video.encode(narrowed))
            if audio is not None:
                mux_samples(container, sound, audio, number * per_frame, (number + 1) * per_frame)
        for stream in filter(None, [video, sound]):
            container.mux(stream.encode())


def _encode_gif(path: Path, frames: Iterable[VideoFrame]) -> None:
    import av

    graph = av.filter.Graph()
    for number, frame in enumerate(frames):
        if not number:
            size: dict[str, Any] = {"width": frame.width, "height": frame.height}
            source = graph.add_buffer(format=frame.format, time_base=frame.time_base, **size)
            split, palette = graph.add("split"), graph.add("palettegen", "max_colors=96")
            paint = graph.add("paletteuse", "dither=none:diff_mode=rectangle")
            graph.link_nodes(source, split, paint, graph.add("buffersink"))
            split.link_to(palette, 1)
            palette.link_to(paint, 0, 1)
            graph.configure()
        graph.vpush(frame)
    graph.vpush(None)
    with av.open(str(path), "w", format="gif") as container:
        video = container.add_stream("gif", CLIP_FPS, pix_fmt="pal8", **size)
        for _ in range(number + 1):
            container.mux(video.encode(graph.vpull()))
        container.mux(video.encode())
