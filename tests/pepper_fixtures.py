"""Fixtures for tests that need a virtual Pepper. docs/virtual-pepper.md lists what it can do."""

import contextlib
import itertools

import pytest
import soundfile

from cospeech_host.paths import SAMPLE_SPEECH
from cospeech_host.virtual_pepper import VirtualPepper


@pytest.fixture
def make_pepper(need, tmp_path):
    """Starts virtual Peppers with any options, and ends them after the test."""
    need.module("qi")
    homes = (tmp_path / f"nao{number}" for number in itertools.count())
    with contextlib.ExitStack() as peppers:
        yield lambda **options: peppers.enter_context(VirtualPepper(**{"home": next(homes), **options}))


@pytest.fixture
def pepper(make_pepper):
    return make_pepper()


@pytest.fixture
def cospeech(pepper):
    """The real CoSpeech service, running on `pepper`."""
    pepper.launch_service()
    return pepper.service("CoSpeech")


@pytest.fixture(scope="session")
def sample_speech():
    """The shipped speech as 16 kHz int16: 25 s, with the first words at 0.5 s."""
    return soundfile.read(SAMPLE_SPEECH, dtype="int16")[0]
