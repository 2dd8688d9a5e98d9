"""Leave-one-out for the five gaze models, over 30 minutes of the simulated task, on two cores."""

import contextlib
import io
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from cospeech_host.bench.result import Result

LONG = True


def measure(quick: bool) -> Iterator[Result]:
    from cospeech_training.gaze.corpus import write_corpus
    from cospeech_training.gaze.folds import Design
    from cospeech_training.gaze.simulate import simulate
    from cospeech_training.gaze.study import run_study

    minutes, takes = (2, 2) if quick else (30, 10)
    with tempfile.TemporaryDirectory() as scratch, contextlib.redirect_stdout(io.StringIO()):
        write_corpus(corpus := Path(scratch, "task.npz"), simulate(minutes, takes))
        start_s = time.perf_counter()
        run_study(
            corpus, Path(scratch, "study.html"), Design.parse("speech,manipulator", "gaze", "", ""), jobs=2
        )
        spent_min = (time.perf_counter() - start_s) / 60
    yield Result(
        f"Five models, {takes} folds, {minutes} minutes of data, with the report",
        spent_min,
        "min",
        at_most=15,
    )
