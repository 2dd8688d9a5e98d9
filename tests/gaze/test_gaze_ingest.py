import numpy as np
import pytest
import soundfile

from cospeech.errors import CospeechError
from cospeech_training.gaze.corpus import read_corpus
from cospeech_training.gaze.ingest import Choices, ingest

LOOKS = [(0.0, 0.4, "face"), (0.4, 1.0, "Table"), (1.2, 2.0, "face")]
EXPECTED = ["face"] * 10 + ["table"] * 15 + ["none"] * 5 + ["face"] * 20


def write_eaf(path, looks, vocabulary=()):
    from pympi import Eaf

    elan = Eaf()
    elan.remove_tier("default")
    elan.add_controlled_vocabulary("regions")
    elan.add_language("en")
    for word in vocabulary:
        elan.add_cv_entry("regions", word, [(word, "en", "")])
    elan.add_linguistic_type(
        "looks",
        param_dict={
            "LINGUISTIC_TYPE_ID": "looks",
            "TIME_ALIGNABLE": "true",
            "CONTROLLED_VOCABULARY_REF": "regions",
        },
    )
    elan.add_tier("Eyes", "looks")
    for start_s, end_s, label in looks:
        elan.add_annotation("Eyes", round(1000 * start_s), round(1000 * end_s), label)
    elan.to_file(str(path))


def write_textgrid(path, looks):
    rows = "".join(f'{start_s}\n{end_s}\n"{label}"\n' for start_s, end_s, label in looks)
    opening = 'File type = "ooTextFile"\nObject class = "TextGrid"\n\n0\n2\n<exists>\n1\n'
    path.write_text(f'{opening}"IntervalTier"\n"Eyes"\n0\n2\n{len(looks)}\n{rows}', "utf-16")


def write_listing(path, looks):
    rows = "".join(f"{label};Eyes;{start_s};{end_s}\n\n" for start_s, end_s, label in looks)
    path.write_text("Game one\nLabel;Tier;Start;End\n" + rows.replace(".", ","))


WRITERS = {"a.eaf": write_eaf, "a.TextGrid": write_textgrid, "a.csv": write_listing}


@pytest.fixture
def read(tmp_path, need):
    need.module("pympi"), need.module("praatio")

    def read(source=tmp_path, streams=("gaze=eyes",), labels=(), presence=(), degrees=False):
        ingest(source, tmp_path / "corpus.npz", Choices.parse(streams, labels, presence, degrees))
        return read_corpus(tmp_path / "corpus.npz")

    return read


def frame_labels(stream):
    return [stream.labels[code] for code in stream.codes]


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_gives_the_same_frames(read, tmp_path, name):
    WRITERS[name](tmp_path / name, LOOKS)
    corpus = read(tmp_path / name)
    assert frame_labels(corpus.takes[0].streams["gaze"]) == EXPECTED
    assert corpus.streams == {"gaze": ["face", "table"]}


@pytest.mark.parametrize("name", WRITERS)
def test_faults_name_the_file_tier_and_time_and_spare_the_old_corpus(read, tmp_path, name):
    WRITERS[name](tmp_path / name, LOOKS)
    read()
    before = (tmp_path / "corpus.npz").read_bytes()
    with pytest.raises(CospeechError, match=rf"(?i){name}, tier 'eyes', at 0.400 s: unknown label 'Table'"):
        read(labels=["gaze=face,door"])
    with pytest.raises(CospeechError, match=rf"(?i){name}: no tier 'hands' .* 'eyes'"):
        read(streams=["hands"])
    (tmp_path / name).unlink()
    WRITERS[name](tmp_path / name, [*LOOKS, (1.5, 1.8, "table")])
    with pytest.raises(CospeechError, match=rf"(?i){name}, tier 'eyes', at 1.500 s: 'table' overlaps 'face'"):
        read()
    (tmp_path / name).write_text("not annotations")
    with pytest.raises(CospeechError, match=name):
        read()
    assert (tmp_path / "corpus.npz").read_bytes() == before


def test_an_elan_vocabulary_is_enforced(read, tmp_path):
    write_eaf(tmp_path / "a.eaf", LOOKS, vocabulary=["face", "door"])
    with pytest.raises(CospeechError, match="at 0.400 s: unknown label 'Table'; the labels are door, face"):
        read()


def test_angles_and_sound_join_the_annotations_of_the_same_name(read, tmp_path):
    write_listing(tmp_path / "a.csv", LOOKS)
    times_s = np.array([time_s for time_s in np.arange(120) / 60 if not 0.9 < time_s < 1.5])
    rows = "".join(f"{time_s},{10 * time_s},-20,{'up' if time_s < 0.4 else ''}\n" for time_s in times_s)
    (tmp_path / "a.head.csv").write_text("time,HeadPitch,yaw,hand\n" + rows)
    phase = 2 * np.pi * 150 * np.arange(32000) / 16000
    soundfile.write(
        tmp_path / "a.wav", (phase > 900) * sum(np.sin(n * phase) / n for n in range(1, 9)) / 8, 16000
    )
    with pytest.raises(CospeechError, match="a.head.csv, line 21: HeadPitch is 3.16667: use --degrees"):
        read(streams=[])
    (take,) = read(streams=[], presence=["eyes"], degrees=True).takes
    assert np.allclose(np.degrees(take.head[:22, 0]), 10 * np.arange(22) / 25)
    assert np.isnan(take.head[24:37]).all() and np.isnan(take.head[:, 1]).all()
    assert frame_labels(take.streams["hand"]) == ["up"] * 10 + ["none"] * 40
    assert set(frame_labels(take.streams["eyes"])) == {"yes", "none"}
    assert np.isnan(take.f0_hz[:20]).all() and np.nanmedian(take.f0_hz) == pytest.approx(150, rel=0.03)


def test_another_kind_of_npz_is_never_overwritten(read, tmp_path):
    write_listing(tmp_path / "a.csv", LOOKS)
    np.savez(tmp_path / "corpus.npz", pos=np.zeros(3))
    with pytest.raises(CospeechError, match="would be lost"):
        read()


def test_a_real_elan_file(read, shared_data):
    source = shared_data / "research/gaze/DVA13U.eaf"
    streams = ["speech=spreker1 [v] (TIE0)", "gaze=kijkrichting spreker1 [v] (TIE1)"]
    with pytest.raises(CospeechError, match="for a transcript, use --presence"):
        read(source, streams)
    corpus = read(source, streams, presence=["speech"])
    assert {"g", "x"} <= set(corpus.streams["gaze"]) and corpus.minutes == pytest.approx(15, abs=0.1)


def test_ami_meetings_of_one_series_form_one_group(read, shared_data, tmp_path):
    for folder, ending in (("focus", "foa"), ("words", "words")):
        (tmp_path / folder).mkdir()
        for name in ("IS1008a.A", "IS1008b.A", "IS1000a.A"):
            file = f"{folder}/{name}.{ending}.xml"
            (tmp_path / file).symlink_to(shared_data / "open/ami" / file)
    corpus = read(streams=[])
    assert corpus.groups == ["IS1000", "IS1008"]
    gaze, speech = (frame_labels(corpus.takes[1].streams[name]) for name in ("gaze", "speech"))
    assert (gaze[32 * 25], gaze[34 * 25], speech[49 * 25], speech[50 * 25]) == (
        "away",
        "partner",
        "none",
        "yes",
    )


def test_a_short_textgrid_keeps_its_last_interval_without_a_last_line_end(read, tmp_path):
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', "", 0, 2, "<exists>", 1]
    lines += ['"IntervalTier"', '"eyes"', 0, 2, 2, 0, 1, '"face"', 1, 2, '"table"']
    (tmp_path / "a.TextGrid").write_text("\n".join(map(str, lines)))
    assert frame_labels(read().takes[0].streams["gaze"]) == ["face"] * 25 + ["table"] * 25


@pytest.mark.parametrize("form", ["long_textgrid", "short_textgrid"])
def test_a_textgrid_that_is_cut_short_is_refused(read, tmp_path, form):
    from praatio import textgrid

    grid, path = textgrid.Textgrid(), tmp_path / "a.TextGrid"
    grid.addTier(textgrid.IntervalTier("words 2", [(0.5, 1, "hi")], 0, 3))
    grid.addTier(textgrid.IntervalTier("eyes", [(0, 1, "face"), (1, 2, "table"), (2, 3, "door")]))
    grid.save(str(path), form, includeBlankSpaces=True)
    assert read().streams["gaze"] == ["door", "face", "table"]
    path.write_text(path.read_text().partition('"table"')[0] + '"table"\n')
    with pytest.raises(CospeechError, match="tier 'eyes', at 2.000 s: cut short, after 2 of 3"):
        read()


def test_a_damaged_corpus_is_refused_by_name(read, tmp_path):
    write_eaf(tmp_path / "a.eaf", LOOKS)
    read()
    path, random = tmp_path / "corpus.npz", np.random.default_rng(0)
    data, arrays = path.read_bytes(), dict(np.load(path))
    for at in random.integers(len(data), size=200):
        path.write_bytes(data[:at] + random.bytes(1) + data[at + 1 :])
        try:
            read_corpus(path).summary()
        except CospeechError as error:
            assert path.name in str(error)
    np.savez(path, **{**arrays, "codes.0": arrays["codes.0"] + 9})
    with pytest.raises(CospeechError, match="corpus.npz is damaged"):
        read_corpus(path)
