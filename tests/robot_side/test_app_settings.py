import pytest

from cospeech_app.settings import DEFAULTS, Settings


def loaded(tmp_path, content):
    (tmp_path / "settings.json").write_bytes(content)
    return Settings(str(tmp_path))


def test_a_file_saved_by_notepad_reads_like_a_clean_one(tmp_path):
    settings = loaded(
        tmp_path, b'\xef\xbb\xbf{\r\n"Source": " Loudspeaker",\r\n"size": 1.2, "style": "calm"}\r\n'
    )
    assert settings.warning == ""
    assert settings.values == dict(DEFAULTS, source="loudspeaker", size=1.2, energy=0.6)


@pytest.mark.parametrize(
    "content",
    [b"", b'{"size": 1.', b"[]", b"\xff\xfe{\0", b"[" * 60000, b'{"size": NaN}', b'{"format_version": 2}'],
    ids=lambda content: repr(content[:12]),
)
def test_a_damaged_file_gives_the_defaults_and_is_kept_aside(tmp_path, content):
    settings = loaded(tmp_path, content)
    assert settings.values == DEFAULTS and "settings.json" in settings.warning
    settings.update({"size": 0.5})
    assert (tmp_path / "settings.json.damaged").read_bytes() == content
    assert Settings(str(tmp_path)).values["size"] == 0.5
