import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cospeech.joints import JOINTS, REST_RAD
from cospeech_host.decimals import parse_decimals
from cospeech_host.motion_file import Motion, read_motion, write_motion
from cospeech_host.tables import TableError, name_key, read_table

CLEAN = "time,HeadYaw,LHand\n0.0,-0.5,0.25\n0.04,0.5,0.75\n"


def read(tmp_path, text):
    (tmp_path / "m.csv").write_bytes(text.encode())
    return read_motion(tmp_path / "m.csv")


@pytest.mark.parametrize("gaps", [False, True])
def test_what_is_written_is_read_back(tmp_path, gaps):
    random = np.random.default_rng(0)
    poses = random.uniform(-2, 2, (5000, 15))
    poses[random.random(poses.shape) < 0.2 * gaps] = np.nan
    write_motion(tmp_path / "m.csv", Motion.from_poses(poses))
    by_numpy = np.genfromtxt(tmp_path / "m.csv", delimiter=",", skip_header=1)
    motion = read_motion(tmp_path / "m.csv")
    assert motion.joints == JOINTS
    np.testing.assert_array_equal(np.column_stack([motion.times_s, motion.angles]), by_numpy)
    np.testing.assert_allclose(motion.angles, poses, atol=5e-7)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", "\t").upper(),
        CLEAN.replace(",", " , ").replace("-", "\N{MINUS SIGN}").rstrip(),
        "Time trial, take 2\n\n" + CLEAN.replace("\n", "\n,,\n\n") + "# the end\n",
        'note,L Hand,Time,head_yaw,HipPitch\n"a, b","0,25",0,-.5,0\n,0.75,4e-2,+0.5,0\n',
        CLEAN.replace("\n", ",,\n"),
    ],
)
def test_spreadsheet_habits_change_nothing(tmp_path, text):
    motion = read(tmp_path, text)
    assert motion.joints == ("HeadYaw", "LHand")
    assert motion.times_s.tolist() == [0, 0.04]
    assert motion.angles.tolist() == [[-0.5, 0.25], [0.5, 0.75]]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("0.04", "0.0", "line 3: time 0 is not later"),
        ("0.04", "", "line 3: its time is empty"),
        ("0.04", "1.7e9", "line 3: time must be in seconds"),
        ("-0.5", "-45", "line 2: HeadYaw is -45; angles are radians"),
        ("-0.5", "inf", "line 2: HeadYaw is 'inf'"),
        (",0.75", "", "line 3: the header has 3 cells, this row 2"),
        ("0.25", "0,25", "line 2: the header has 3 cells, this row 4"),
        ("HeadYaw", "HeadYaw (deg)", "is it HeadYaw"),
        ("LHand", "headyaw", "2 columns are named HeadYaw"),
        ("time", "frame", "no column named time"),
    ],
)
def test_mistakes_are_named(tmp_path, old, new, message):
    with pytest.raises(TableError, match=f"m.csv.*{message}"):
        read(tmp_path, CLEAN.replace(old, new))


def test_playing_bridges_gaps_but_training_sees_them():
    motion = Motion(["HeadYaw"], np.array([0, 0.04, 0.08, 0.12]), np.array([[0], [0.2], [np.nan], [0.6]]))
    np.testing.assert_allclose(motion.poses()[:, 0], np.arange(7) / 10)
    assert (motion.poses()[:, 1:] == REST_RAD[1:]).all()
    seen = motion.at(np.arange(7) / 50)
    np.testing.assert_allclose(seen[:, 0], [0, 0.1, 0.2, np.nan, np.nan, np.nan, 0.6])
    assert np.isnan(seen[:, 1:]).all()


def test_text_columns_keep_quoted_separators_and_lines(tmp_path):
    (tmp_path / "t.csv").write_text('Scores\nSubject;Note\n"a;b";"one\ntwo"\n#7;x\n')
    table = read_table(tmp_path / "t.csv", ["subject"])
    assert (table.texts("subject"), table.texts("note")) == (["a;b", "#7"], ["one\ntwo", "x"])


@settings(max_examples=150, deadline=None, derandomize=True, database=None)
@given(
    st.lists(
        st.from_regex(r"-?[0-9]{0,9}\.-?[0-9]{0,9}|[-.,0-9e \n]{0,5}", fullmatch=True), min_size=2, max_size=2
    )
)
def test_the_quick_parser_agrees_with_float_or_declines(cells):
    text = ",".join(cells) + "\n"
    if (values := parse_decimals(text, 2)) is not None:
        assert values.tolist() == [[float(cell) for cell in line.split(",")] for line in text.splitlines()]


def test_names_match_however_their_letters_are_stored():
    assert name_key("Zoe\N{COMBINING DIAERESIS}") == name_key("ZOË") == name_key("ｚｏë") != name_key("Zoe")
