import base64
import json
import re
from html.parser import HTMLParser

import numpy as np
import pytest

from cospeech.errors import CospeechError
from cospeech_training.report import Column, Estimate, Report

AWKWARD = '<img src=x> & "$\\nonsense$"'


class Parsed(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.texts, self.sources = [], []
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        self.sources += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, text):
        self.texts.append(text)


def test_the_page_and_the_json_hold_the_same_figures(tmp_path):
    report = Report("Title", tmp_path / "new" / "report.html")
    rows = {
        "MLP": {"rmse": Estimate(9.174, 8.0, 10.5, "†")},
        "Still": {"rmse": np.nan},
        "Bare": {"rmse": np.float32(2)},
    }
    table = report.table("scores", "Caption", [Column("rmse", "RMSE")], rows)
    report.data("curve", np.array([1.0, np.inf]))
    report.write()
    assert {"9.17†", "8.00 to 10.50", "–", "2.00"} <= set(Parsed(report.html_path.read_text("utf-8")).texts)
    assert str(table).split() == ["RMSE", "MLP", "9.17†", "Still", "–", "Bare", "2.00"]
    figures = json.loads((tmp_path / "new" / "report.json").read_text(), parse_constant=pytest.fail)
    assert figures["tables"]["scores"] == {
        "MLP": {"rmse": {"value": 9.174, "low": 8.0, "high": 10.5, "mark": "†"}},
        "Still": {"rmse": None},
        "Bare": {"rmse": 2},
    }
    assert figures["data"] == {"curve": [1.0, None]}


def test_names_stay_text_and_nothing_is_fetched(tmp_path):
    report = Report(AWKWARD, tmp_path / "report.html")
    report.heading(AWKWARD)
    report.text(AWKWARD)
    report.table("key", AWKWARD, [Column("a", AWKWARD)], {AWKWARD: {"a": AWKWARD}})
    with report.plot(AWKWARD) as figure:
        figure.subplots().set_title(AWKWARD)
    report.write()
    page = Parsed(report.html_path.read_text("utf-8"))
    assert page.texts.count(AWKWARD) == 9
    (source,) = page.sources
    assert b"$\\nonsense$" in base64.b64decode(re.fullmatch("data:image/svg.xml;base64,(.*)", source)[1])


def test_only_an_earlier_report_is_replaced(tmp_path):
    Report("First", tmp_path / "report.html").write()
    Report("Second", tmp_path / "report.html").write()
    assert json.loads((tmp_path / "report.json").read_text())["title"] == "Second"
    (tmp_path / "model.json").write_text('{"kind": "gesture"}')
    with pytest.raises(CospeechError, match="model.json is not a report"):
        Report("Title", tmp_path / "model.html")
    with pytest.raises(CospeechError, match="ends in .html"):
        Report("Title", tmp_path / "report.json")
