import subprocess
import sys

import numpy as np
import pytest
from made_speech import phrase, sing

from cospeech.errors import CospeechError
from cospeech.joints import REST_RAD
from cospeech_host.audio_file import write_audio
from cospeech_training.compose.build import COMPOSED_CREDIT, compose_corpus
from cospeech_training.corpus import open_corpus, read_info


@pytest.fixture
def speech(tmp_path):
    for index in range(12):
        write_audio(
            tmp_path / "speech" / f"reader{index % 2}" / f"{index}.WAV", sing(phrase(0.5, 4 + index), 5)
        )
    return tmp_path / "speech"


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_command_writes_a_corpus_with_credits_splits_and_noise_at_rest(speech, tmp_path):
    corpus = tmp_path / "corpus"
    command = [sys.executable, "-c", "from cospeech_host.cli import main; main()", "compose"]
    options = ["--speech", speech, "--corpus", corpus, "--variations", "2", "--credit", "A", "--credit", "B"]
    subprocess.run([*command, *options, "--licence", "CC0"], check=True)
    assert (read_info(corpus).credits, read_info(corpus).licence) == ([COMPOSED_CREDIT, "A", "B"], "CC0")
    takes = open_corpus(corpus)
    assert {take.split for take in takes} == {"train", "val", "test"}
    assert {take.name.split("-")[0] for take in takes} == {"speech", "noise"}
    for take in takes:
        poses, audio = take.motion().poses(), take.audio()
        assert len(audio) == 320 * len(poses) and audio.std() > 10
        assert np.allclose(poses[[0, -1]], REST_RAD)
        assert np.allclose(poses, REST_RAD) == take.name.startswith("noise")
    assert len({take.audio_path.read_bytes() for take in takes}) == len(takes)


def test_the_seed_decides_the_corpus_and_a_rerun_replaces_it(speech, tmp_path):
    runs = []
    for seed in (0, 1, 0):
        compose_corpus(speech, tmp_path / "corpus", seed=seed)
        runs.append(contents(tmp_path / "corpus"))
    assert runs[0] == runs[2] != runs[1]


def test_a_failed_run_keeps_the_earlier_corpus(speech, tmp_path):
    compose_corpus(speech, tmp_path / "corpus")
    before = contents(tmp_path / "corpus")
    (speech / "broken.wav").write_text("not sound")
    with pytest.raises(CospeechError, match="broken.wav"):
        compose_corpus(speech, tmp_path / "corpus", seed=1)
    assert contents(tmp_path / "corpus") == before


@pytest.mark.parametrize("is_composed", [False, True])
def test_a_users_files_are_never_replaced(speech, tmp_path, is_composed):
    (tmp_path / "corpus").mkdir()
    if is_composed:
        compose_corpus(speech, tmp_path / "corpus")
    (tmp_path / "corpus" / "notes.txt").write_text("mine")
    with pytest.raises(CospeechError, match="notes.txt"):
        compose_corpus(speech, tmp_path / "corpus")
    assert (tmp_path / "corpus" / "notes.txt").read_text() == "mine"


def test_bad_input_gets_a_clear_error_and_writes_nothing(speech, tmp_path):
    (tmp_path / "empty").mkdir()
    write_audio(tmp_path / "quiet" / "a.wav", np.zeros(48000, np.int16))
    for options, message in [
        ({"speech": tmp_path / "absent"}, "no such folder"),
        ({"speech": tmp_path / "empty"}, "no recordings"),
        ({"speech": tmp_path / "quiet"}, "too little speech"),
        ({"motion": tmp_path / "absent"}, "no such folder"),
        ({"motion": tmp_path / "empty"}, "no strokes"),
        ({"corpus": speech / "corpus"}, "overlaps"),
        ({"corpus": tmp_path}, "overlaps"),
        ({"variations": 0}, "--variations"),
        ({"seed": -1}, "--seed"),
    ]:
        with pytest.raises(CospeechError, match=message):
            compose_corpus(**{"speech": speech, "corpus": tmp_path / "corpus", **options})
    assert not (tmp_path / "corpus").exists()
