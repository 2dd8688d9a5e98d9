"""Models and controls on the same clips: their scores with intervals, as tables and plots."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import cached_property

import numpy as np

from cospeech.joints import PAPER_JOINTS
from cospeech_training.evaluation import scores
from cospeech_training.evaluation.clips import Measured
from cospeech_training.evaluation.controls import MEAN_POSE, OSCILLATOR, OWN_MEAN_POSE, PEOPLE
from cospeech_training.evaluation.paper import JOINT_MEASURES, MEASURES
from cospeech_training.evaluation.scores import Scores, Tally, pool
from cospeech_training.evaluation.statistics import (
    MIN_GROUP_SIZE,
    Difference,
    bootstrap,
    difference,
    known_mean,
    mean_estimate,
)
from cospeech_training.report import Column, Estimate, Report

MOTION_COLUMNS = (
    Column("spread_cm", "Spread, cm", ".1f"),
    Column("reach_cm", "Reach, cm", ".1f"),
    Column("holds", "Holds"),
    Column("tremor_per_s", "Tremor, /s", ".1f"),
    Column("hellinger", "Hellinger"),
    Column("frechet", "Fréchet"),
    Column("coupling", "Coupling", "+.2f"),
)
SPEED_COLUMNS = (
    Column("speed_mean_cm_s", "Mean", ".1f"),
    *(Column(f"speed_p{percent}_cm_s", f"{percent}th", ".1f") for percent in scores.PERCENTILES),
)
PAPER_COLUMNS = (
    Column("rmse_deg", "RMSE, °"),
    Column("local_cca", "Local CCA", ".4f"),
    Column("jerk_gap", "ΔJ", ".1f"),
)
TEST_COLUMNS = tuple(
    column
    for key, title in zip(MEASURES, ("RMSE", "Local CCA", "ΔJ"), strict=True)
    for column in (Column(f"{key}_p", f"{title}: p", ".2g"), Column(f"{key}_test", "Test"))
)
_GREYS = {MEAN_POSE: "0.75", OWN_MEAN_POSE: "0.5"}

Rows = dict[str, dict[str, Estimate]]


class Comparison:
    """Made from each clip's {label: Measured}. Every clip has the same labels, PEOPLE among them.

    Intervals and tests treat subjects as the independent units, or takes where there are under three.
    """

    def __init__(self, clips: Sequence[Mapping[str, Measured]]) -> None:
        self.clips = clips
        self.labels = list(clips[0])
        self.subjects = list(dict.fromkeys(clip[PEOPLE].subject for clip in clips))
        self.unit = "subjects" if len(self.subjects) >= MIN_GROUP_SIZE else "takes"
        self._by_subject = _grouped(clips, lambda measured: measured.subject)
        self._by_take = _grouped(clips, lambda measured: (measured.subject, measured.take))
        self._units = self._by_subject if self.unit == "subjects" else self._by_take

    @cached_property
    def motion_rows(self) -> Rows:
        rows = {label: self._motion_row(label) for label in self.labels}
        rows[PEOPLE] |= self._people_against_people()
        return rows

    @cached_property
    def paper_rows(self) -> Rows:
        return {
            label: {key: mean_estimate(self.unit_values(label, key)) for key in MEASURES + JOINT_MEASURES}
            for label in self.labels
            if label != PEOPLE
        }

    def unit_values(self, label: str, measure: str) -> list[float]:
        """One of the paper's measures for each unit."""
        return [_mean(unit, label, measure) for unit in self._units]

    def subject_values(self, label: str, measure: str) -> dict[str, float]:
        means = (_mean(clips, label, measure) for clips in self._by_subject)
        return dict(zip(self.subjects, means, strict=True))

    def subject_scores(self, label: str) -> dict[str, Scores]:
        """Each subject's motion scores; Hellinger and Fréchet are to that subject's own motion."""
        found = (scores.scores(_pooled(clips, label), _pooled(clips, PEOPLE)) for clips in self._by_subject)
        return dict(zip(self.subjects, found, strict=True))

    def difference(self, one: str, other: str, measure: str) -> Difference:
        return difference(self.unit_values(one, measure), self.unit_values(other, measure))

    def report_motion(self, report: Report, models: Sequence[str]) -> None:
        report.heading("Does it move like a person, and with the speech?")
        report.table(
            "motion",
            f"Wrist scores, with 95% intervals from resampling {len(self._units)} {self.unit}. Hellinger and "
            "Fréchet are distances to people; in the people's own row, between alternate takes. These are "
            "proxies, so watch the motion too.",
            MOTION_COLUMNS,
            self.motion_rows,
        )
        report.table("speed", "Wrist speed in cm/s: mean and percentiles.", SPEED_COLUMNS, self.motion_rows)
        shares = {
            label: scores.speed_histogram(_pooled(self.clips, label))
            for label in (*models, OSCILLATOR, PEOPLE)
        }
        report.data("speed_histograms", shares)
        with report.plot("Share of frames at each wrist speed. The last bin holds all over 1 m/s.") as figure:
            axes = figure.subplots()
            for label, share in shares.items():
                look = {"color": "0.85", "fill": True, "zorder": 0} if label == PEOPLE else {"linewidth": 1.5}
                axes.stairs(share, 4 * np.arange(len(share) + 1), label=label, **look)
            axes.set(xlabel="Wrist speed, cm/s", ylabel="Share of frames")
            axes.legend()

    @property
    def paper_caption(self) -> str:
        return (
            f"The paper's measures: means over {len(self._units)} {self.unit}, with 95% intervals. RMSE "
            "rewards standing still and local CCA rewards smoothness, so read each beside the controls."
        )

    def report_joints(self, report: Report, shown: Sequence[str]) -> None:
        with report.plot("RMSE of each joint.") as figure:
            axes = figure.subplots()
            for at, label in enumerate(shown):
                places = np.arange(len(PAPER_JOINTS)) + 0.8 * ((at + 0.5) / len(shown) - 0.5)
                errors = [self.paper_rows[label][key].value for key in JOINT_MEASURES]
                axes.bar(places, errors, 0.8 / len(shown), label=label, color=_GREYS.get(label))
            axes.set_xticks(range(len(PAPER_JOINTS)), PAPER_JOINTS, rotation=25, ha="right")
            axes.set_ylabel("RMSE, °")
            figure.legend(loc="outside right upper")

    def report_tests(self, report: Report, pairs: Iterable[tuple[str, str]]) -> None:
        rows = {
            f"{one} against {other}": {
                f"{measure}_{name}": value
                for measure in MEASURES
                for name, value in vars(self.difference(one, other, measure)).items()
            }
            for one, other in pairs
        }
        caption = (
            f"Two-sided tests over {self.unit}: Welch's if both groups pass Anderson-Darling, or else "
            "Kolmogorov-Smirnov. As in the paper, p is not corrected for the number of tests."
        )
        report.table("significance", caption, TEST_COLUMNS, rows)

    def _motion_row(self, label: str) -> dict[str, Estimate]:
        ours, people = ([_pooled(unit, name) for unit in self._units] for name in (label, PEOPLE))

        def measure(picked: tuple[int, ...]) -> Scores:
            reference = None if label == PEOPLE else pool([people[at] for at in picked])
            return scores.scores(pool([ours[at] for at in picked]), reference)

        return bootstrap(len(ours), measure)

    def _people_against_people(self) -> dict[str, Estimate]:
        takes = [_pooled(clips, PEOPLE) for clips in self._by_take]
        if len(takes) < 2:
            return {}
        found = scores.scores(pool(takes[::2]), pool(takes[1::2]))
        return {name: Estimate(found[name]) for name in ("hellinger", "frechet")}


def _grouped(
    clips: Sequence[Mapping[str, Measured]], key: Callable[[Measured], Hashable]
) -> list[list[Mapping[str, Measured]]]:
    groups = defaultdict(list)
    for clip in clips:
        groups[key(clip[PEOPLE])].append(clip)
    return list(groups.values())


def _pooled(clips: Sequence[Mapping[str, Measured]], label: str) -> Tally:
    return pool([clip[label].tally for clip in clips])


def _mean(clips: Sequence[Mapping[str, Measured]], label: str, measure: str) -> float:
    return known_mean([clip[label].paper[measure] for clip in clips])
