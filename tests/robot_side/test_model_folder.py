import json
import os
import shutil

import pytest

from cospeech.errors import ModelError
from cospeech.model import load_model

DEFAULT = os.path.join(os.path.dirname(__file__), "..", "..", "app", "models", "default")


@pytest.fixture
def folder(tmpdir):
    shutil.copytree(DEFAULT, str(tmpdir / "model"))
    return tmpdir / "model"


@pytest.mark.parametrize(
    "field, value, cause",
    [
        ("format_version", 2, "format is 2"),
        ("kind", "gaze", "not a gesture model"),
        ("joints", ["HeadYaw", "Tail"], "joints"),
        ("joints", ["HeadYaw"], "pose output"),
        ("joints", [["HeadYaw"]], "joints"),
        ("features", {}, "features"),
        ("step_frames", 1, "step_frames"),
        ("lookahead_frames", 10**400, "model"),
        ("kalman", None, '"q"'),
        ("kalman", {"q": float("nan"), "r": 0.01}, '"q"'),
        ("kalman", {"q": 0.5, "r": 0}, '"r"'),
    ],
)
def test_a_wrong_card_is_refused_with_its_cause(folder, field, value, cause):
    card = json.loads((folder / "model.json").read())
    card[field] = value
    (folder / "model.json").write(json.dumps(card))
    with pytest.raises(ModelError, match=cause):
        load_model(str(folder))


@pytest.mark.parametrize("name", ["model.json", "model.tflite"])
@pytest.mark.parametrize(
    "content", [b"", b"[]", b"\xff" * 64, b"[" * 100000], ids=["empty", "list", "binary", "nested"]
)
def test_a_damaged_file_is_refused(folder, name, content):
    (folder / name).write_binary(content)
    with pytest.raises(ModelError, match="cannot use the model"):
        load_model(str(folder))


def test_a_card_saved_by_notepad_opens(folder):
    card = folder / "model.json"
    card.write_binary(b"\xef\xbb\xbf" + card.read_binary().replace(b"\n", b"\r\n"))
    assert load_model(str(folder)).card == load_model(DEFAULT).card
