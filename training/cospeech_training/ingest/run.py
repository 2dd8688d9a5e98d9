"""`ingest` and `retarget`: whole folders, with bad takes reported and skipped."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import starmap
from pathlib import Path

from tqdm import tqdm

from cospeech.errors import CospeechError
from cospeech_host.motion_file import write_motion
from cospeech_training.corpus import check_name, open_corpus, read_info, update_info
from cospeech_training.ingest.body import SourceError
from cospeech_training.ingest.datasets import Catalogue, Label
from cospeech_training.ingest.fidelity import Fidelity
from cospeech_training.ingest.sources import Recording, find_recordings
from cospeech_training.ingest.take import Options, Summary, ingest_take, naming, retarget_file, summarise

_FEWEST_FOR_WORKERS = 24  # Starting them costs as much as a dozen takes.
_PREVIEW_SECONDS = 120


@dataclass
class Outcome:
    """Takes by "subject/take", and a message for each recording that was skipped."""

    found: int
    added: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    fidelity: Fidelity | None = None  # pooled over the added takes

    def __str__(self) -> str:
        counts = f"{len(self.added)} added, {len(self.kept)} already there, {len(self.skipped)} skipped"
        return f"{counts}; {self.fidelity}" if self.fidelity and len(self.added) > 1 else counts

    def accept(self, key: str, summary: Summary | None) -> None:
        (self.added if summary else self.kept).append(key)
        if summary:
            tqdm.write(f"{key}: {summary.text}")
            if summary.fidelity:
                self.fidelity = summary.fidelity + self.fidelity if self.fidelity else summary.fidelity

    def skip(self, error: Exception) -> None:
        if self.found == 1:
            raise error
        self.skipped.append(str(error))
        tqdm.write(f"skipped {error}", file=sys.stderr)


def ingest(
    source: str | Path, corpus: str | Path, subject: str = "", options: Options | None = None, jobs: int = 0
) -> Outcome:
    """Add every recording under `source` to `corpus`. Raises only if none can be used."""
    source, corpus, options = Path(source), Path(corpus), options or Options()
    if corpus.is_file() or corpus.resolve() == source.resolve():
        raise SourceError(f"{corpus}: the corpus must be a folder of its own")
    if not options.max_mismatch_s >= 0 or jobs < 0:
        raise SourceError("--max-mismatch and --jobs cannot be negative")
    read_info(corpus)  # A damaged corpus.json should stop us now, not hours from now.
    recordings = find_recordings(source, corpus)
    outcome = Outcome(len(recordings))
    plan = dict(_labelled(recordings, subject and check_name(subject), outcome))
    results = _attempt_all([(found, corpus, label.subject, options) for found, label in plan.values()], jobs)
    for key, result in zip(
        plan, tqdm(results, "Ingesting", len(plan), unit="take", disable=None), strict=True
    ):
        if isinstance(result, Exception):
            outcome.skip(result)
        else:
            _record(corpus, key, plan[key][1])
            outcome.accept(key, result)
    if not outcome.added + outcome.kept:
        raise SourceError(f"no take could be made from {source}; the corpus is unchanged")
    print(f"{corpus}: {outcome}")
    return outcome


def write_previews(corpus: str | Path, keys: list[str], folder: str | Path) -> None:
    """A page for each take: the person beside Pepper, with the sound."""
    from cospeech_host.preview import write_page

    takes = [take for take in open_corpus(corpus) if f"{take.subject}/{take.name}" in keys]
    for take in tqdm(takes, "Previews", disable=None):
        people = {take.subject: person} if (person := take.person()) else {}
        out = Path(folder, take.subject, f"{take.name}.html")
        write_page(out, {"Pepper": take.motion()}, take.audio(), people, seconds=_PREVIEW_SECONDS)
    print(f"{folder}: {len(takes)} previews")


def retarget_to_file(source: str | Path, out: str | Path, options: Options, preview: str = "") -> None:
    if Path(source).resolve() == Path(out).resolve():
        raise SourceError(f"{out} is the source itself; choose another --out")
    motion, person = retarget_file(source, options)
    write_motion(out, motion)
    print(f"{out}: {summarise(motion, person).text}")
    if preview:
        from cospeech_host.preview import write_page

        write_page(preview, {"Pepper": motion}, None, {Path(source).stem: person} if person else {})


def _labelled(
    recordings: list[Recording], subject: str, outcome: Outcome
) -> Iterator[tuple[str, tuple[Recording, Label]]]:
    catalogue = Catalogue()
    first_with_key: dict[str, Path] = {}
    for recording in recordings:
        try:
            with naming(recording.path):
                label = catalogue.label(recording.path) or Label(recording.folder_subject)
                label = replace(label, subject=subject or label.subject)
                key = f"{label.subject}/{recording.path.stem}"
                if (first := first_with_key.setdefault(key.casefold(), recording.path)) != recording.path:
                    raise SourceError(f"{first} is also the take {key}; rename one of them")
        except CospeechError as error:
            outcome.skip(error)
        else:
            yield key, (recording, label)


def _attempt_all(tasks: list[tuple], jobs: int) -> Iterator[Summary | Exception | None]:
    if jobs == 1 or (jobs == 0 and len(tasks) < _FEWEST_FOR_WORKERS):
        return starmap(_attempt, tasks)
    from joblib import Parallel, delayed

    return Parallel(jobs or -1, return_as="generator")(starmap(delayed(_attempt), tasks))


def _attempt(
    recording: Recording, corpus: Path, subject: str, options: Options
) -> Summary | Exception | None:
    try:
        return ingest_take(recording, corpus, subject, options)
    except CospeechError as error:
        return error
    except OSError as error:
        return SourceError(f"{recording.path}: {error}")


def _record(corpus: Path, key: str, label: Label) -> None:
    """After each take, so that an interrupted run has its splits and credits too."""
    if label.credit:
        update_info(corpus, [label.credit], label.licence, {key: label.split} if label.split else None)
