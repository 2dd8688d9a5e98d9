import subprocess
import sys

import numpy as np
import pytest
import soundfile
import soxr

from cospeech import Pipeline
from cospeech.joints import PAPER_JOINTS
from cospeech_host.audio_file import read_audio
from cospeech_host.paths import PROJECT_ROOT, SAMPLE_SPEECH, find_model
from cospeech_host.synth import synthesise, synthesise_blocks

DEFAULT = find_model("default")


@pytest.fixture(scope="module")
def speech():
    return read_audio(SAMPLE_SPEECH)[:96000]


def synth(*arguments):
    command = [sys.executable, "-m", "invoke", "synth", *map(str, arguments)]
    return subprocess.run(command, cwd=PROJECT_ROOT, capture_output=True, text=True)


@pytest.mark.parametrize("flags", [[], ["--live"]])
def test_synth_writes_50_rows_a_second_and_repeats_by_seed(tmp_path, speech, flags):
    audio = tmp_path / "café $talk.flac"
    soundfile.write(audio, soxr.resample(np.c_[speech, speech], 16000, 44100), 44100)
    outs = [tmp_path / f"{name}.csv" for name in ("first", "again", "other")]
    for out, seed in zip(outs, (0, 0, 1), strict=True):
        assert synth("--audio", audio, "--out", out, "--seed", seed, *flags).returncode == 0
    table = np.genfromtxt(outs[0], delimiter=",", names=True)
    assert table.dtype.names[0] == "time" and set(PAPER_JOINTS) <= set(table.dtype.names)
    np.testing.assert_allclose(table["time"], np.arange(300) / 50)
    assert np.ptp(table["RElbowRoll"]) > 0.2
    assert outs[0].read_text() == outs[1].read_text() != outs[2].read_text()


@pytest.mark.parametrize(
    "arguments, cause",
    [
        (["--audio", "missing.wav"], "missing.wav"),
        (["--audio", "README.md"], "README.md"),
        (["--audio", SAMPLE_SPEECH, "--model", "nameless"], "default"),
        (["--audio", SAMPLE_SPEECH, "--model", "docs"], "model.json"),
        (["--audio", SAMPLE_SPEECH, "--seed", "one"], "--seed"),
        (["--audio", SAMPLE_SPEECH, "--seed=-1"], "seed"),
        (["--audio", SAMPLE_SPEECH, "--style", "wild"], "lively"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_the_old_output(tmp_path, arguments, cause):
    out = tmp_path / "motion.csv"
    out.write_text("earlier")
    result = synth(*arguments, "--out", out)
    assert result.returncode == 1 and cause in result.stderr and len(result.stderr.splitlines()) == 1
    assert out.read_text() == "earlier" and list(tmp_path.iterdir()) == [out]


def test_live_synthesis_is_the_pipeline_one_buffer_late(speech):
    sent, computed = synthesise(DEFAULT, speech, live=True), Pipeline(DEFAULT).feed(speech)
    errors = [np.abs(sent[delay:] - computed[: len(sent) - delay]).mean() for delay in range(10)]
    assert np.argmin(errors) in (4, 5) and min(errors) < 0.005


def test_live_synthesis_never_uses_later_audio(speech):
    cut_short = np.r_[speech[:48000], np.zeros(48000, np.int16)]
    whole, short = synthesise(DEFAULT, speech, live=True), synthesise(DEFAULT, cut_short, live=True)
    assert np.array_equal(whole[:151], short[:151]) and not np.array_equal(whole, short)


def test_live_synthesis_is_the_same_however_the_file_is_read(speech):
    blocks = np.split(speech, [1, 700, 1365, 1400, 50000])
    assert np.array_equal(
        synthesise_blocks(DEFAULT, blocks, live=True), synthesise(DEFAULT, speech, live=True)
    )


def test_help_is_shown_although_required_options_are_missing():
    shown = synth("--help")
    assert shown.returncode == 0 and "--audio=STRING" in shown.stdout
