"""What published corpora say about their takes: speaker, split, credit and licence."""

import re
from dataclasses import dataclass
from pathlib import Path

from cospeech_host.tables import name_key, read_table
from cospeech_training.ingest.body import SourceError

_BEAT_NAME = re.compile(r"\d+_(?P<speaker>[A-Za-z]+)_\d+_\d+_\d+(_[a-z])?")
_SHOW_NAME = re.compile(r"(?P<speaker>[a-z]+)_\d+-\d\d_\d\d_\d\d-\d\d_\d\d_\d\d")
_GENEA_NAME = re.compile(
    r"(?P<prefix>(?P<split>trn|val|tst)_202[23]_v\d+)(?P<number>_\d+)(_(?P<role>main-agent|interloctr))?"
)
_BEAT2_SPLITS = {"train": "train", "additional": "train", "val": "val", "test": "test"}
_GENEA_SPLITS = {"trn": "train", "val": "val", "tst": "test"}
_NON_COMMERCIAL = "CC BY-NC 4.0"


@dataclass(frozen=True)
class Label:
    subject: str
    split: str | None = None
    credit: str = ""
    licence: str = ""


class Catalogue:
    """Labels the takes of published corpora. Each metadata file is read once."""

    def __init__(self) -> None:
        self._columns: dict[tuple[Path, str], dict[str, str]] = {}

    def label(self, path: Path) -> Label | None:
        if match := _BEAT_NAME.fullmatch(path.stem):
            credit = "BEAT (Liu et al.)" if path.suffix.lower() == ".bvh" else "BEAT2 (Liu et al.)"
            return Label(match["speaker"], self._beat2_split(path), credit, _NON_COMMERCIAL)
        if match := _GENEA_NAME.fullmatch(path.stem):
            credit = "GENEA Challenge data, from Talking With Hands 16.2M (Lee et al.)"
            return Label(
                self._genea_speaker(path, match), _GENEA_SPLITS[match["split"]], credit, _NON_COMMERCIAL
            )
        if match := _SHOW_NAME.fullmatch(path.stem):
            return Label(match["speaker"], None, "SHOW (Yi et al.)", "SHOW's own terms")
        return None

    def _beat2_split(self, path: Path) -> str | None:
        listing = _find_above(path, "train_test_split.csv")
        if listing is None:
            return None
        split = self._column(listing, "id", "type").get(name_key(path.stem))
        if split is not None and split.lower() not in _BEAT2_SPLITS:
            raise SourceError(f"{listing} gives it the split {split!r}; expected {', '.join(_BEAT2_SPLITS)}")
        return split and _BEAT2_SPLITS[split.lower()]

    def _genea_speaker(self, path: Path, match: re.Match[str]) -> str:
        name = "metadata.csv" if match["role"] else f"{match['prefix']}_metadata.csv"
        listing = _find_above(path, name)
        if listing is None:
            raise SourceError(f"no {name} above it says who is speaking")
        speakers = (
            self._column(listing, "prefix", f"{match['role']}_id")
            if match["role"]
            else self._column(listing, "prefix", "speaker", unnamed=("prefix", "fingers", "speaker"))
        )
        speaker = speakers.get(name_key(match["prefix"] + match["number"]), "")
        try:
            return f"genea{int(float(speaker)):02}"
        except (ValueError, OverflowError):
            raise SourceError(f"{listing} gives it no speaker number (found {speaker[:20]!r})") from None

    def _column(self, listing: Path, key: str, value: str, unnamed: tuple[str, ...] = ()) -> dict[str, str]:
        if (listing, value) not in self._columns:
            table = read_table(listing, unnamed or (key, value), has_header=not unnamed)
            keys = map(name_key, table.texts(key))
            self._columns[listing, value] = dict(zip(keys, table.texts(value), strict=True))
        return self._columns[listing, value]


def is_repeat(path: Path) -> bool:
    """GENEA 2023 holds each training dialogue twice, sides swapped, so its interlocutors are repeats."""
    match = _GENEA_NAME.fullmatch(path.stem)
    return match is not None and (match["split"], match["role"]) == ("trn", "interloctr")


def _find_above(path: Path, name: str) -> Path | None:
    return next((folder / name for folder in path.parents[:3] if (folder / name).is_file()), None)
