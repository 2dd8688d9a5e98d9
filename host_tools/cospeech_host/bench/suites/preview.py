"""Previews of 5 s and of an hour, beside what one would otherwise write: a Matplotlib 3D stick figure."""

import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from cospeech.joints import POSE_RATE_HZ
from cospeech.kinematics import SHOULDERS_M, arm_points
from cospeech_host.audio_file import SAMPLE_RATE_HZ, read_audio
from cospeech_host.bench.result import Result
from cospeech_host.motion_file import Motion
from cospeech_host.paths import SAMPLE_SPEECH, find_model
from cospeech_host.preview import write_clip, write_page, write_sheet
from cospeech_host.preview.browser import open_browser
from cospeech_host.preview.film import CLIP_FPS, encode_mp4
from cospeech_host.synth import synthesise

SHORT_S = 5


def measure(quick: bool) -> Iterator[Result]:
    speech = read_audio(SAMPLE_SPEECH)
    poses = synthesise(find_model("default"), speech)
    with tempfile.TemporaryDirectory() as scratch:
        folder, taken = Path(scratch), {}
        for seconds in (SHORT_S, 60 if quick else 3600):
            motions = {"robot": Motion.from_poses(np.resize(poses, (seconds * POSE_RATE_HZ, poses.shape[1])))}
            audio = np.resize(speech, seconds * SAMPLE_RATE_HZ)
            taken["page", seconds] = _seconds(write_page, folder / "page.html", motions, audio)
            yield Result(f"Page of {seconds} s, with sound: write", taken["page", seconds], "s")
            yield Result(f"Page of {seconds} s: size", (folder / "page.html").stat().st_size / 1e6, "MB")
            yield Result(f"Page of {seconds} s: open in Chromium", _opening_s(folder / "page.html"), "s")
            sheet_s = _seconds(write_sheet, folder / "sheet.png", motions, audio)
            yield Result(f"Contact sheet of {seconds} s", sheet_s, "s")
        for name in ("mp4", "gif"):
            taken[name, SHORT_S] = _seconds(write_clip, folder / f"a.{name}", motions, audio, seconds=SHORT_S)
            yield Result(f"{SHORT_S} s {name}, cut from the long motion", taken[name, SHORT_S], "s")
        if not quick:
            clip_s = _seconds(write_clip, folder / "a.mp4", motions, audio, seconds=30)
            yield Result("30 s mp4", clip_s, "s")

        short = poses[: SHORT_S * POSE_RATE_HZ : POSE_RATE_HZ // CLIP_FPS]
        rival_s = {"page": _seconds(_matplotlib_page, short), "mp4": _seconds(_matplotlib_mp4, folder, short)}
        for name, seconds_taken in rival_s.items():
            ratio = seconds_taken / taken[name, SHORT_S]
            yield Result(f"{SHORT_S} s {name}: faster than a Matplotlib stick figure", ratio, "x", at_least=2)


def _seconds(work: Callable[..., Any], *args: Any, **options: Any) -> float:
    start_s = time.perf_counter()
    work(*args, **options)
    return time.perf_counter() - start_s


def _opening_s(path: Path) -> float:
    with open_browser() as browser:
        return _seconds(browser.new_page().goto, path.as_uri(), timeout=120_000)


def _stick_figure(poses: np.ndarray) -> tuple[Any, Callable[[int], Any]]:
    """A figure of the size of our frames, and the function that poses it."""
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure

    figure = FigureCanvasAgg(Figure((4.32, 4.8), dpi=100)).figure
    axes: Any = figure.add_subplot(projection="3d", xlim=(-0.4, 0.4), ylim=(-0.4, 0.4), zlim=(-0.4, 0.4))
    arms = np.stack([np.broadcast_to(SHOULDERS_M, (len(poses), 2, 3)), *arm_points(poses)], axis=2)
    chain = np.concatenate([arms[:, 0, ::-1], arms[:, 1]], axis=1)
    (line,) = axes.plot(*chain[0].T, "o-")
    return figure, lambda frame: line.set_data_3d(*chain[frame].T)


def _matplotlib_page(poses: np.ndarray) -> None:
    from matplotlib.animation import FuncAnimation

    FuncAnimation(*_stick_figure(poses), frames=len(poses)).to_jshtml(fps=CLIP_FPS)


def _matplotlib_mp4(folder: Path, poses: np.ndarray) -> None:
    import av

    figure, pose = _stick_figure(poses)

    def drawn(frame: int) -> av.VideoFrame:
        pose(frame)
        figure.canvas.draw()
        return av.VideoFrame.from_ndarray(np.asarray(figure.canvas.buffer_rgba()), format="rgba")

    encode_mp4(folder / "rival.mp4", map(drawn, range(len(poses))), None)
