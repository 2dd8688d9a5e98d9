import numpy as np
import pytest
from made_speech import RATE_HZ, phrase, sing, syllable

from cospeech_training.compose import room
from cospeech_training.compose.prosody import find_phrases
from cospeech_training.compose.script import join_into_takes, utterances


@pytest.mark.parametrize("gain", [1, 0.02])
def test_phrases_and_syllables_are_found_where_they_were_sung(gain):
    sung = phrase(1.0, 8) | phrase(3.6, 6)
    found = find_phrases(sing(sung, 6) * gain)
    assert np.allclose(
        [(each.start_s, each.end_s) for each in found], [(0.93, 2.82), (3.53, 4.92)], atol=0.05
    )
    assert np.allclose([each.time_s for part in found for each in part.syllables], list(sung), atol=0.02)


@pytest.mark.parametrize("cue", [{"gain": 1.6}, {"pitch_hz": 180}, {"length_s": 0.25}])
def test_each_cue_alone_makes_a_syllable_prominent(cue):
    rng = np.random.default_rng(1)
    sung = {0.5 + 0.25 * index: syllable(rng.uniform(0.8, 1.2)) for index in range(16)}
    prominences = []
    for middle in (syllable(), syllable(**cue)):
        (found,) = find_phrases(sing(sung | {2.5: middle}, 5))
        prominences.append(found.syllables[8].prominence)
    assert prominences[1] > prominences[0] + 0.8


def test_silence_hiss_and_scraps_hold_no_phrases():
    hiss = np.random.default_rng(0).normal(0, 500, 5 * RATE_HZ)
    for samples in (np.zeros(RATE_HZ), hiss, hiss[:100], hiss[:0]):
        assert find_phrases(samples) == []


def test_a_long_recording_becomes_takes_whose_phrases_still_match_the_sound():
    sung = {time_s: sound for start_s in range(1, 200, 4) for time_s, sound in phrase(start_s, 12).items()}
    rng = np.random.default_rng(0)
    takes = list(join_into_takes(utterances(sing(sung, 202), rng), rng))
    assert all(30 <= take.length_s <= 60 for take in takes[:-1])
    assert sum(len(each.syllables) for take in takes for each in take.phrases) == len(sung)
    for take in takes:
        assert take.length_s - take.phrases[-1].end_s > 3
        for each in take.phrases:
            centres = [round(part.time_s * RATE_HZ) for part in each.syllables]
            assert min(take.samples[centre - 160 : centre + 160].std() for centre in centres) > 0.7


def test_rooms_vary_the_level_and_never_shift_the_speech():
    dry = sing(phrase(0.5, 12), 4).astype(np.float32)
    dry /= dry.std()
    levels_db = []
    for seed in range(12):
        heard = room.in_a_room(dry, np.random.default_rng(seed)).astype(float)
        levels_db.append(20 * np.log10(heard.std() / 32768))
        power = [np.square(samples).reshape(-1, 160).mean(axis=1) for samples in (dry, heard)]
        assert max(range(-10, 11), key=lambda lag: np.roll(power[0], lag) @ power[1]) in (0, 1, 2)
    assert min(levels_db) > -56 and max(levels_db) < -10 and np.ptp(levels_db) > 20
