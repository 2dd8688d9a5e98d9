"""Tiers of timed annotations, from ELAN, Praat and CSV files, and their labels frame by frame."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from cospeech.errors import CospeechError
from cospeech.gaze.model import MOST_LABELS, NO_LABEL, label_key
from cospeech_host.audio_file import MAX_HOURS
from cospeech_host.tables import Table, name_key
from cospeech_training.gaze.corpus import RATE_HZ, Stream

PRESENT = "yes"
MAX_ANNOTATION_BYTES = 64 << 20
# After a tier's name, start and end, in the long form or the short. praatio does not check it.
_DECLARED_INTERVALS = re.compile(r'"IntervalTier"[^"]*".*"(?:\D*\d\S*){2}\D*(\d+)')
_ROUNDING_S = 0.0011  # ELAN keeps whole milliseconds.


class Annotation(NamedTuple):
    start_s: float
    end_s: float
    label: str


@dataclass(frozen=True)
class Tier:
    path: Path
    name: str
    annotations: Sequence[Annotation]
    vocabulary: Collection[str] = field(default=())  # The labels that the file itself allows, if it says.

    def error(self, time_s: float, problem: str) -> CospeechError:
        return CospeechError(f"{self.path}, tier '{self.name}', at {time_s:.3f} s: {problem}")

    def end_s(self) -> float:
        for start_s, end_s, _ in self.annotations:
            if not 0 <= start_s <= end_s <= MAX_HOURS * 3600:
                problem = f"times are seconds that run forward, from 0 to {MAX_HOURS} hours"
                raise self.error(start_s, f"an annotation ends at {end_s:.3f} s; {problem}")
        return max((each.end_s for each in self.annotations), default=0.0)

    def stream(self, frames: int, allowed: Collection[str] = (), presence: bool = False) -> Stream:
        """Each frame takes the label at its middle. With `presence`, any text becomes the one label."""
        allowed = () if presence else sorted(map(plain_label, allowed or self.vocabulary))
        labels, codes = [NO_LABEL], np.zeros(frames, np.int8)
        earlier = Annotation(0.0, 0.0, "")
        for each in sorted(self.annotations):
            label = plain_label(each.label)
            if label in ("", NO_LABEL):
                continue
            if each.start_s < earlier.end_s - _ROUNDING_S:
                other = f"'{earlier.label[:40]}', which lasts until {earlier.end_s:.3f} s"
                raise self.error(each.start_s, f"'{each.label[:40]}' overlaps {other}")
            if allowed and label not in allowed:
                known = ", ".join(allowed)
                raise self.error(each.start_s, f"unknown label '{each.label[:40]}'; the labels are {known}")
            earlier, label = each, PRESENT if presence else label
            if label not in labels:
                labels.append(label)
            if len(labels) > MOST_LABELS:
                raise self.error(each.start_s, f"over {MOST_LABELS} labels; for a transcript, use --presence")
            codes[frame_at(each.start_s) : frame_at(each.end_s)] = labels.index(label)
        return Stream(tuple(labels), codes)


def plain_label(text: str) -> str:
    return label_key(unicodedata.normalize("NFKC", text))


def frame_at(time_s: float) -> int:
    return int(time_s * RATE_HZ + 0.5)


def read_elan(path: Path) -> list[Tier]:
    from pympi import Eaf

    _check_size(path)
    try:
        elan = Eaf(str(path), suppress_version_warning=True)
        return [_elan_tier(path, elan, name) for name in elan.get_tier_names()]
    except Exception as error:  # pympi raises plain Exception, among others.
        raise CospeechError(f"{path}: not a readable ELAN file ({error})") from None


def _elan_tier(path: Path, elan: Any, name: str) -> Tier:
    kind = elan.linguistic_types.get(elan.get_parameters_for_tier(name).get("LINGUISTIC_TYPE_REF"), {})
    listed = kind.get("CONTROLLED_VOCABULARY_REF")
    entries = elan.get_cv_entries(listed).values() if listed in elan.controlled_vocabularies else ()
    annotations = [
        Annotation(_seconds(start), _seconds(end), label or "")
        for start, end, label, *_ in elan.get_annotation_data_for_tier(name)
    ]
    return Tier(path, name, annotations, [value for values, _ in entries for value, *_ in values if value])


def _seconds(time_ms: int | None) -> float:
    """A subdivision may have no time of its own. It is refused only if its tier is used."""
    return np.nan if time_ms is None else time_ms / 1000


def read_textgrid(path: Path) -> list[Tier]:
    # openTextgrid would refuse an overlap itself, without naming the tier.
    from praatio.utilities.textgrid_io import parseTextgridStr

    _check_size(path)
    data = path.read_bytes()
    try:
        # Praat saves UTF-16 as soon as a label is not ASCII.
        text = data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")
        # Without a last line end, praatio silently drops the short form's last interval.
        text = "\n".join([*text.splitlines(), ""])
        tiers = [
            Tier(
                path, tier["name"], [Annotation(float(a), float(b), label) for a, b, label in tier["entries"]]
            )
            for tier in parseTextgridStr(text, includeEmptyIntervals=True)["tiers"]
            if tier["class"] == "IntervalTier"
        ]
    except Exception as error:  # praatio's parser fails in many ways.
        raise CospeechError(f"{path}: not a readable TextGrid ({error})") from None
    for tier, count in zip(tiers, map(int, _DECLARED_INTERVALS.findall(text)), strict=False):
        if len(tier.annotations) < count:
            raise tier.error(tier.end_s(), f"cut short, after {len(tier.annotations)} of {count} intervals")
    return tiers


def listed_tiers(table: Table) -> list[Tier]:
    """From a table with one annotation a row: tier, start, end, label."""
    tiers: dict[str, tuple[str, list[Annotation]]] = {}
    rows = zip(
        table.texts("tier"), table.numbers(["start", "end"]).tolist(), table.texts("label"), strict=True
    )
    for row, (name, times_s, label) in enumerate(rows):
        if not name or np.isnan(times_s).any():
            raise table.error(row, "an annotation needs a tier, a start and an end")
        if label:
            _, annotations = tiers.setdefault(name_key(plain_label(name)), (plain_label(name), []))
            annotations.append(Annotation(times_s[0], times_s[1], label))
    return [Tier(table.path, name, annotations) for name, annotations in tiers.values()]


def column_tier(table: Table, name: str, edges_s: np.ndarray) -> Tier:
    """From a column with a label in each row, which holds from that row's edge to the next."""
    annotations, row = [], 0
    for label, same in groupby(table.texts(name)):
        first, row = row, row + len(list(same))
        annotations.append(Annotation(edges_s[first], edges_s[row], label))
    return Tier(table.path, name, annotations)


def _check_size(path: Path) -> None:
    if path.stat().st_size > MAX_ANNOTATION_BYTES:
        raise CospeechError(f"{path}: larger than the limit of {MAX_ANNOTATION_BYTES >> 20} MB")
