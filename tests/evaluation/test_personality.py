"""The personality analysis, on generated subjects with a planted effect."""

import numpy as np
import pytest

from cospeech.errors import CospeechError
from cospeech_training.study.personality import TRAITS, compare_groups, holm, read_big_five, read_ratings

HEADER = "subject,Extroversion,Agreeableness,Conscientiousness,Neuroticism,Openness\n"


def table(tmp_path, text):
    (tmp_path / "table.csv").write_text(text)
    return tmp_path / "table.csv"


def test_a_planted_effect_is_found_in_its_trait_and_measure_only():
    rng = np.random.default_rng(0)
    names = [f"s{number}" for number in range(19)]
    traits = {trait: dict(zip(names, rng.integers(1, 11, 19), strict=True)) for trait in TRAITS}
    careful = np.array(list(traits["Conscientiousness"].values()))
    high = careful > careful.mean()
    planted, unrelated = rng.normal(size=19) + 4 * high, rng.normal(size=19)
    measures = {
        "planted": dict(zip(names, planted, strict=True)),
        "unrelated": dict(zip(names, unrelated, strict=True)),
    }
    rows = compare_groups(traits, measures)
    assert [label for label, row in rows.items() if row["holm_p"] < 0.05] == ["Conscientiousness: planted"]
    row = rows["Conscientiousness: planted"]
    assert (row["low_subjects"], row["high_subjects"]) == ((~high).sum(), high.sum())
    assert row["high_mean"] == pytest.approx(planted[high].mean())


def test_holm_on_a_worked_example():
    assert holm([0.01, 0.04, np.nan, 0.03, 0.005]) == pytest.approx(
        [0.03, 0.06, np.nan, 0.06, 0.02], nan_ok=True
    )


def test_a_table_saved_by_a_spreadsheet_reads_as_a_clean_one(tmp_path):
    clean = read_big_five(table(tmp_path, HEADER + "01,1.5,2,3,4,5\nAnn,6,,8,9,10\n"), ["01", "Ann"])
    saved = "BFI-10\n\nOPENNESS;Subject;extraversion;A;C;N\n"
    saved += "10;ANN;6;;8;9\n;;;;;\n5;1;1,5;2;3;4\n7,5;Mean;3,75;2;5,5;6,5\n"
    assert read_big_five(table(tmp_path, saved), ["01", "Ann"]) == clean
    assert clean["Extroversion"] == {"01": 1.5, "Ann": 6} and clean["Agreeableness"] == {"01": 2}


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        (HEADER + "a,1,2,3,4,5\n", "no row for b"),
        (HEADER + "a,1,2,3,4,5\nb,1,2,3,4,5\nA,1,2,3,4,5\n", "line 4: a second row for a"),
        (HEADER + "a,1,2,high,4,5\nb,1,2,3,4,5\n", "line 2: Conscientiousness is 'high'"),
        ("subject,E,A,C,N\na,1,2,3,4\n", "no column named Openness"),
    ],
)
def test_a_bad_table_is_refused_with_the_cause(tmp_path, text, complaint):
    with pytest.raises(CospeechError, match=complaint):
        read_big_five(table(tmp_path, text), ["a", "b"])


def test_ratings_are_averaged_by_subject_and_model(tmp_path):
    path = table(tmp_path, "subject,model,rating\na,MLP-SI,2\na,mlp si,5\nb,MLP-SD,1\n")
    assert read_ratings(path, ["a", "b"], ["MLP-SI", "MLP-SD"]) == {"MLP-SI": {"a": 3.5}, "MLP-SD": {"b": 1}}
    with pytest.raises(CospeechError, match="line 4"):
        read_ratings(path, ["a", "b"], ["MLP-SI"])
