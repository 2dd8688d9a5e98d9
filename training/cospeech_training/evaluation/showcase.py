"""One clip in a report: the motions as curves, and playing side by side."""

from collections.abc import Mapping

import numpy as np

from cospeech_host.preview.scene import MAX_FIGURES, Scene
from cospeech_training.evaluation.clips import Clip
from cospeech_training.evaluation.controls import PEOPLE, RETARGETED
from cospeech_training.evaluation.scores import RATE_HZ, loudness, wrist_paths
from cospeech_training.report import Report

SHOWN_FRAMES = 20 * RATE_HZ


def show_clip(report: Report, clip: Clip, poses: Mapping[str, np.ndarray]) -> None:
    """The first 20 s of the clip, with each of `poses` beside the person's own motion."""
    clip = clip.part(0, SHOWN_FRAMES)
    poses = {label: motion[: len(clip.truth)] for label, motion in poses.items()}
    paths = {label: wrist_paths(motion) for label, motion in poses.items()} | {PEOPLE: clip.wrists}
    title = f"{clip.subject}/{clip.name}"
    caption = f"{title}: height of each wrist from its shoulder, with the speech's loudness in grey."
    with report.plot(caption, size_in=(9, 0.6 + 1.1 * len(paths))) as figure:
        panels = figure.subplots(len(paths), sharex=True, sharey=True)
        level = loudness(clip.audio)
        for axes, (label, path) in zip(panels, paths.items(), strict=True):
            times_s = np.arange(len(level)) / RATE_HZ
            share = level / max(level.max(), 1)
            axes.fill_between(times_s, share, color="0.9", linewidth=0, transform=axes.get_xaxis_transform())
            axes.plot(times_s[: len(path)], 100 * path[:, :, 2], label=["left", "right"])
            axes.set_title(label, loc="left", fontsize=9)
            axes.set_ylabel("cm")
        panels[-1].set(xlabel="Time, s", xlim=(0, len(level) / RATE_HZ))
        figure.legend(*panels[0].get_legend_handles_labels(), loc="outside right upper")
    robots = dict(list(poses.items())[: MAX_FIGURES - 2]) | {RETARGETED: clip.playable()}
    report.preview(title, Scene(robots, {PEOPLE: clip.person.points_m} if clip.person else {}, clip.audio))
