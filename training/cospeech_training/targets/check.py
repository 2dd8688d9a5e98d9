"""`targets`: every row of the table for one model, printed as it is measured."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from cospeech.errors import CospeechError
from cospeech.model import load_model
from cospeech_host.audio_file import read_audio
from cospeech_host.bench.result import Result
from cospeech_training.evaluation.clips import choose_takes
from cospeech_training.evaluation.evaluate import compare, label_models, report_subjects
from cospeech_training.parallel import workers
from cospeech_training.report import Column, Report
from cospeech_training.targets import rows, sounds

MAX_MINUTES = 240
MAX_SEEDS = 100

_COLUMNS = (
    Column("value", "Measured", ".3g"),
    Column("at_least", "At least", "g"),
    Column("at_most", "At most", "g"),
    Column("verdict", ""),
)


@dataclass(frozen=True)
class Inputs:
    """What the rows listen to. A row whose input is absent is reported as not measured."""

    corpus: Path | None = None
    subjects: Sequence[str] = ()
    speech: Path | None = None
    fan: Path | None = None
    motors: Sequence[Path] = ()
    tts: Sequence[Path] = ()
    minutes: float = 30
    seeds: int = 3


def check_targets(
    model: str, rivals: Sequence[str], inputs: Inputs, only: Sequence[str], out: Path, jobs: int = 0
) -> None:
    report = Report("Targets", out)
    if not (1 <= inputs.minutes <= MAX_MINUTES and 1 <= inputs.seeds <= MAX_SEEDS):
        raise CospeechError(f"--minutes goes from 1 to {MAX_MINUTES}, and --seeds from 1 to {MAX_SEEDS}")
    trial = _Trial(label_models([model, *rivals]), inputs, report)
    table = trial.rows()
    for name in only:
        if name not in table:
            raise CospeechError(f"no row {name!r}; the rows are {', '.join(table)}")
    results, skipped = [], []
    with workers(jobs):
        for name in only or table:
            needs, measure = table[name]
            if lacking := [need for need in needs if not trial.has[need]]:
                skipped.append(f"{name} (needs {' and '.join(lacking)})")
                continue
            for result in measure():
                print(result, flush=True)
                results.append(result)
    summary = f"Targets met: {sum(result.met for result in results)} of {len(results)}."
    summary += f" Not measured: {', '.join(skipped)}." if skipped else ""
    verdicts = {r.what: vars(r) | {"verdict": "met" if r.met else "MISSED"} for r in results}
    report.heading("Every target")
    report.table("targets", summary, _COLUMNS, verdicts)
    report.write()
    print(summary, report.written(), sep="\n")


class _Trial:
    """Finds its files at once, so that a wrong name is refused before the long work."""

    def __init__(self, models: dict[str, Path], inputs: Inputs, report: Report) -> None:
        self.models, self.inputs, self.report = models, inputs, report
        self.label, self.model = next(iter(models.items()))
        self.takes = choose_takes(inputs.corpus, inputs.subjects) if inputs.corpus else []
        self.speech_files = sounds.audio_files([inputs.speech] if inputs.speech else [])
        self.groups = sounds.speech_groups(inputs.speech) if inputs.speech else {}
        self.tts_files = sounds.audio_files(inputs.tts)
        self.fan = read_audio(inputs.fan) if inputs.fan else np.empty(0)
        self.motors = [read_audio(file) for file in sounds.audio_files(inputs.motors)]
        self.has = {
            "--corpus": inputs.corpus,
            "--fan": inputs.fan,
            "--motors": inputs.motors,
            "--speech": inputs.speech,
            "--speech with an index.csv": self.groups,
            "the dev extra": find_spec("python_speech_features"),
        }
        report.text(f"The model {self.label}, listening live. Motion is quantised, filtered and limited.")
        report.data("models", {label: load_model(folder).card for label, folder in models.items()})

    def rows(self) -> dict[str, tuple[tuple[str, ...], Callable[[], Iterable[Result]]]]:
        """By name: the inputs that the row needs, and how to measure it."""
        model, seeds = self.model, self.inputs.seeds
        return {
            "people": (("--corpus",), self._people),
            "quiet": (("--corpus",), lambda: rows.quieter(model, self.talks * seeds)),
            "noisy": (("--corpus", "--fan"), lambda: rows.over_fan(model, self.talks * seeds, self.fan)),
            "silence": (("--corpus",), lambda: rows.silence(model, self.talks)),
            "fan": (("--corpus", "--fan"), lambda: rows.fan_alone(model, self.talks, self.fan)),
            "motors": (("--motors",), lambda: rows.motor_noise(model, self.motors)),
            "long": (("--speech",), lambda: rows.long_speech(model, self.speech_files, self.inputs.minutes)),
            "voices": (("--speech with an index.csv",), self._voices),
            "tts": ((), self._synthetic_voices),
            "cpu": (("the dev extra",), lambda: rows.cpu(model)),
        }

    @cached_property
    def talks(self) -> list[np.ndarray]:
        return [take.audio() for take in self.takes]

    def _people(self) -> Iterator[Result]:
        comparison = compare(self.takes, self.models, live=True, seeds=range(self.inputs.seeds))
        comparison.report_motion(self.report, list(self.models))
        report_subjects(self.report, comparison, [self.label])
        print(self.report.tables["motion"], end="\n\n")
        return rows.like_people(comparison, self.label, list(self.models)[1:])

    def _voices(self) -> Iterator[Result]:
        for name, files in self.groups.items():
            yield from rows.group(self.model, name, sounds.read_up_to(files, rows.GROUP_S))

    def _synthetic_voices(self) -> Iterator[Result]:
        for name, clips in sounds.synthetic_groups(self.tts_files).items():
            yield from rows.group(self.model, name, clips)
