import numpy as np
import pytest
import python_speech_features as reference

from cospeech.features import FEATURE_SIZES, HOP_SAMPLES, WINDOW_SAMPLES, extract
from cospeech_host.audio_file import read_audio
from cospeech_host.paths import SAMPLE_SPEECH


@pytest.fixture(scope="module", params=["speech", "full-scale noise", "silence"])
def samples(request):
    if request.param == "speech":
        return read_audio(SAMPLE_SPEECH)[:48000]
    noise = np.random.default_rng(0).integers(-32768, 32768, 16000).astype(np.int16)
    return noise * (request.param != "silence")


@pytest.mark.parametrize("name", FEATURE_SIZES)
def test_features_equal_python_speech_features(samples, name):
    led_in = np.concatenate((np.zeros(WINDOW_SAMPLES - HOP_SAMPLES), samples))
    bands = reference.logfbank(led_in)
    slopes = reference.delta(bands, 2)
    expected, lag, settled = {
        "mfcc13": (reference.mfcc(led_in), 0, 0),
        "logfb26": (bands, 0, 0),
        "logfb52": (np.hstack((bands, slopes)), 2, 0),
        "logfb78": (np.hstack((bands, slopes, reference.delta(slopes, 2))), 4, 2),
    }[name]
    ours = extract(samples, name)
    assert ours.shape == (len(samples) // HOP_SAMPLES, FEATURE_SIZES[name])
    np.testing.assert_allclose(ours[lag + settled :], expected[settled : len(ours) - lag], atol=1e-8)
