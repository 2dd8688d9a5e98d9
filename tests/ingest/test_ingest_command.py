import json
import shutil

import made_people as made
import numpy as np
import pytest
from invoke import MockContext

from cospeech.errors import CospeechError
from cospeech_host.commands import ingest as commands
from cospeech_host.motion_file import Motion, read_motion, write_motion
from cospeech_training import corpus as corpora
from cospeech_training.corpus import open_corpus, read_info
from cospeech_training.ingest.run import ingest
from cospeech_training.ingest.take import Options


@pytest.fixture
def source(tmp_path):
    return tmp_path / "source"


@pytest.fixture
def corpus(tmp_path):
    return tmp_path / "corpus"


def listing(corpus):
    return [(take.subject, take.name, take.split) for take in open_corpus(corpus)]


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_command_makes_aligned_takes_and_previews(source, corpus, tmp_path):
    made.save_take(source / "Zoë/take 1.2.npz", 3)
    samples = made.save_sound(source / "Zoë/take 1.2.wav", 3.6)
    commands.ingest(MockContext(), str(source), str(corpus), preview=str(tmp_path / "pages"))
    (take,) = open_corpus(corpus)
    assert (take.subject, take.name) == ("Zoë", "take 1.2")
    assert np.array_equal(take.audio(), samples[:48000])
    assert len(take.motion().times_s) == len(take.person().points_m) == 150
    assert '"kind":"person"' in (tmp_path / "pages/Zoë/take 1.2.html").read_text("utf-8")


def test_retarget_needs_no_audio(tmp_path):
    path = made.save_positions(tmp_path / "a.npz", made.talker(2))
    commands.retarget(MockContext(), str(path), str(tmp_path / "a.csv"))
    assert np.ptp(read_motion(tmp_path / "a.csv").poses(), axis=0).max() > 0.3


def test_bad_takes_are_skipped_and_a_rerun_resumes(source, corpus):
    for name in ("good", "short", "mute", "broken"):
        made.save_take(source / f"ann/{name}.npz", 3)
    made.save_sound(source / "ann/short.wav", 1)
    (source / "ann/mute.wav").unlink()
    (source / "ann/broken.npz").write_bytes(b"PK")
    (source / "ann/notes.csv").write_text("name,mood\n")
    first = ingest(source, corpus)
    assert first.added == ["ann/good"]
    causes = ["broken.npz: damaged", "mute.npz: no audio named mute.wav", "short.npz: mismatched lengths"]
    assert all(cause in message for cause, message in zip(causes, first.skipped, strict=True))
    made.save_sound(source / "ann/mute.wav", 3)
    second = ingest(source, corpus)
    assert (second.added, second.kept) == (["ann/mute"], ["ann/good"])
    made.save_sound(source / "ann/good.wav", 3, seed=1)
    assert ingest(source, corpus).added == ["ann/good"]
    assert "ann/short" in ingest(source, corpus, options=Options(max_mismatch_s=3)).added


def test_workers_make_the_same_takes(source, corpus, tmp_path):
    for name in "ab":
        made.save_take(source / f"{name}.npz", 1)
    (source / "c.npz").write_bytes(b"PK")
    assert len(ingest(source, corpus, jobs=2).skipped) == 1
    ingest(source, tmp_path / "serial")
    assert list(contents(corpus / "source").keys()) and all(
        (tmp_path / "serial/source" / path.name).read_bytes() == path.read_bytes()
        for path in corpus.rglob("*.csv")
    )


def test_nothing_usable_is_an_error_that_leaves_no_corpus(source, corpus):
    made.save_positions(source / "a.npz", made.talker(1))
    with pytest.raises(CospeechError, match="a.npz: no audio"):
        ingest(source, corpus)
    assert not corpus.exists()


def test_another_recording_of_the_same_name_needs_force(source, corpus):
    ingest(made.save_take(source / "monday/talk.npz", 1), corpus, "me")
    before = contents(corpus)
    tuesday = made.save_take(source / "tuesday/talk.npz", 2)
    with pytest.raises(CospeechError, match="comes from another recording"):
        ingest(tuesday, corpus, "me")
    assert contents(corpus) == before
    assert ingest(shutil.move(source / "monday", source / "moved"), corpus, "me").kept == ["me/talk"]
    ingest(tuesday, corpus, "me", Options(force=True))
    assert len(open_corpus(corpus)[0].audio()) == 32000


def test_an_interrupted_take_keeps_the_old_one_and_is_made_again(source, corpus, monkeypatch):
    ingest(made.save_take(source / "a.npz", 1), corpus)
    made.save_take(source / "a.npz", 2)

    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(corpora, "write_audio", interrupt)
        ingest(source, corpus)
    (take,) = open_corpus(corpus)
    assert (len(take.motion().times_s), len(take.audio())) == (50, 16000)
    assert ingest(source, corpus).added == ["source/a"]


def test_names_cannot_leave_the_corpus_or_overwrite_the_source(source, corpus):
    path = made.save_take(source / "ann/a.npz", 1)
    with pytest.raises(CospeechError, match="cannot name a subject"):
        ingest(path, corpus, "../out")
    with pytest.raises(CospeechError, match="would overwrite"):
        ingest(path, source, options=Options(force=True))


def test_audio_is_found_in_other_folders_but_never_another_speakers(source, corpus):
    for subject in ("ann", "bob"):
        made.save_positions(source / f"motion/{subject}/1.npz", made.talker(1))
    made.save_positions(source / "cy/captured/only.npz", made.talker(1))
    made.save_sound(source / "cy/recorded/ONLY.wav", 1)
    samples = made.save_sound(source / "audio/bob/1.wav", 1, seed=5)
    assert "ann/1.npz: no audio" in ingest(source, corpus).skipped[0].replace("\\", "/")
    assert listing(corpus) == [("bob", "1", None), ("cy", "only", None)]
    assert np.array_equal(open_corpus(corpus)[0].audio(), samples)


def test_a_motion_csv_is_resampled_smoothed_and_limited(source, corpus):
    times_s = np.arange(300) / 100
    slow = 0.3 * np.sin(np.pi * times_s)
    angles = np.column_stack([slow + 0.05 * np.sin(2 * np.pi * 12 * times_s), 0 * slow + 3])
    write_motion(source / "a.csv", Motion(["HeadYaw", "LShoulderRoll"], times_s, angles))
    made.save_sound(source / "a.wav", 3)
    ingest(source, corpus)
    (take,) = open_corpus(corpus)
    yaw, roll, pitch = take.motion().at(times_s[::2], ["HeadYaw", "LShoulderRoll", "HeadPitch"]).T
    assert np.abs(yaw - slow[::2])[15:-15].max() < 0.003
    assert (roll == 1.562).all() and np.isnan(pitch).all() and take.person() is None


def test_beat2_layout_gives_speakers_splits_and_licence(source, corpus):
    english = source / "beat_english_v2.0.0"
    splits = {"1_wayne_0_1_1": "test", "1_wayne_0_2_2": "additional", "2_scott_0_1_1": "val"}
    for name in splits:
        made.save_positions(english / f"smplxflame_30/{name}.npz", made.talker(1))
        made.save_sound(english / f"wave16k/{name}.wav", 1)
    (english / "train_test_split.csv").write_text(
        "id,type\n" + "".join(f"{n},{s}\n" for n, s in splits.items())
    )
    ingest(english / "smplxflame_30/1_wayne_0_1_1.npz", corpus)
    assert len(ingest(source, corpus).added) == 2
    assert listing(corpus) == [
        ("scott", "2_scott_0_1_1", "val"),
        ("wayne", "1_wayne_0_1_1", "test"),
        ("wayne", "1_wayne_0_2_2", "train"),
    ]
    assert (read_info(corpus).credits, read_info(corpus).licence) == (["BEAT2 (Liu et al.)"], "CC BY-NC 4.0")


def test_genea_layouts_give_speakers_and_splits_without_repeats(source, corpus):
    def add(folder, name):
        made.save_sound(folder / f"wav/{name}.wav", 1)
        (folder / "bvh").mkdir(exist_ok=True)
        (folder / f"bvh/{name}.bvh").write_text(made.bvh(1)[0])

    header = "prefix,main-agent_id,main-agent_has_fingers,interloctr_id,interloctr_has_fingers\n"
    for split in ("trn", "val"):
        row = f"{split}_2023_v0_000,1,finger_incl,12,finger_excl\n"
        for role in ("main-agent", "interloctr"):
            add(source / "2023" / split / role, f"{split}_2023_v0_000_{role}")
        (source / f"2023/{split}/metadata.csv").write_text(header + row)
    add(source / "2022/tst", "tst_2022_v1_000")
    (source / "2022/tst/tst_2022_v1_metadata.csv").write_text("tst_2022_v1_000,finger_incl,07\n")
    assert not ingest(source, corpus).skipped
    assert listing(corpus) == [
        ("genea01", "trn_2023_v0_000_main-agent", "train"),
        ("genea01", "val_2023_v0_000_main-agent", "val"),
        ("genea07", "tst_2022_v1_000", "test"),
        ("genea12", "val_2023_v0_000_interloctr", "val"),
    ]


@pytest.mark.parametrize(
    ("stored", "message"),
    [
        ({"format_version": 2}, "format_version 1"),
        ({"split": {}}, "unknown key"),
        ({"splits": {"a/b": "x"}}, "split 'x'"),
    ],
)
def test_a_bad_corpus_json_is_refused(corpus, stored, message):
    corpus.mkdir()
    (corpus / "corpus.json").write_text(json.dumps(stored))
    with pytest.raises(CospeechError, match=message):
        open_corpus(corpus)


def test_a_misspelt_split_cannot_leak_a_test_take(source, corpus):
    ingest(made.save_take(source / "a.npz", 1), corpus, "ann")
    (corpus / "corpus.json").write_text('{"splits": {"ann/a": "Test "}}')
    assert listing(corpus) == [("ann", "a", "test")]
    (corpus / "corpus.json").write_text('{"splits": {"anne/a": "test"}}')
    with pytest.raises(CospeechError, match="no take anne/a"):
        open_corpus(corpus)
