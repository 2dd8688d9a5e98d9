"""The tablet runs Chrome 44, and the tests a current Chromium, so the source itself is checked."""

import re
from html.parser import HTMLParser

import pytest

from cospeech.style import ENERGY_RANGE, PRESETS, SIZE_RANGE
from cospeech_host.paths import PROJECT_ROOT

HTML = PROJECT_ROOT / "html"
# Add to these only what Chrome 44 has.
CSS_PROPERTY = re.compile(
    r"(min-|max-)?(width|height)|(margin|padding)(-(top|right|bottom|left))?|overflow(-[xy])?|flex(-direction)?"
    r"|font(-(family|size|weight))?|align-self|justify-content|background|border(-radius)?|box-sizing|color"
    r"|content|display|line-height|opacity|outline|text-align|transition|white-space|word-wrap"
    r"|-webkit-(user-select|tap-highlight-color)"
)
CSS_VALUE = re.compile(
    r'#[0-9a-f]{6}|-?[\d.]+(rem|vw|px|s|%)?|"\w*"|,|(?!.*(grid|sticky|evenly|content))[\w-]+'
)
CSS_PSEUDO = {"active", "disabled", "after"}
NEWER_THAN_CHROME_44 = {
    *(
        "assign",
        "entries",
        "values",
        "from",
        "includes",
        "find",
        "findIndex",
        "flat",
        "flatMap",
        "fill",
        "at",
    ),
    *("padStart", "replaceAll", "finally", "append", "prepend", "replaceChildren", "toggleAttribute"),
    *("URLSearchParams", "Proxy", "globalThis", "ResizeObserver", "AbortController"),
}


def elements():
    found, parser = [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.append({"tag": tag, **dict(attributes)})
    parser.feed((HTML / "index.html").read_text())
    return found


@pytest.mark.parametrize("path", sorted(HTML.glob("*.js")), ids=lambda path: path.name)
def test_scripts_are_es5(need, path):
    es5, walkers = need.module("calmjs.parse").es5, need.module("calmjs.parse.walkers")
    with pytest.raises(SyntaxError):
        es5("var twice = (x) => 2 * x;")
    nodes = walkers.Walker().walk(es5(path.read_text()))
    names = {node.value for node in nodes if type(node).__name__.endswith("Identifier")}
    assert "document" in names and not names & NEWER_THAN_CHROME_44


def test_the_style_uses_only_old_css(need):
    css = need.module("tinycss2")
    rules = css.parse_stylesheet((HTML / "style.css").read_text(), skip_comments=True, skip_whitespace=True)
    assert {rule.type for rule in rules} == {"qualified-rule"}
    for rule in rules:
        assert set(re.findall(r":([\w-]+)", css.serialize(rule.prelude))) <= CSS_PSEUDO
        for declaration in css.parse_blocks_contents(rule.content, skip_whitespace=True):
            assert CSS_PROPERTY.fullmatch(declaration.name)
            for token in declaration.value:
                assert token.type == "whitespace" or CSS_VALUE.fullmatch(token.serialize())


def test_the_page_names_only_its_own_files():
    named = {each.get("src") or each.get("href") for each in elements() if each["tag"] in ("script", "link")}
    assert named - {"data:,"} == {path.name for path in HTML.iterdir()} - {"index.html"}


def test_ranges_and_presets_are_the_cores():
    ranges = {e["id"]: (float(e["data-min"]), float(e["data-max"])) for e in elements() if "data-min" in e}
    assert ranges == {"size": SIZE_RANGE, "energy": ENERGY_RANGE}
    assert {each["value"] for each in elements() if each.get("data-setting") == "style"} == set(PRESETS)
