"""The wrist scores, against motions whose scores are known in closed form, and against slow direct sums."""

import numpy as np
import pytest
from scipy.linalg import sqrtm
from scipy.ndimage import gaussian_filter1d
from scipy.signal import butter, sosfiltfilt

from cospeech.errors import CospeechError
from cospeech.joints import REST_RAD
from cospeech_training.evaluation import scores


def circles(radius_m, rate_hz, seconds=60, forward_m=0.2):
    angle = 2 * np.pi * rate_hz * np.arange(seconds * 50) / 50
    path = np.column_stack(
        [np.full_like(angle, forward_m), radius_m * np.cos(angle), radius_m * np.sin(angle)]
    )
    return np.stack([path, path], axis=1)


def wandering(seed, cutoff_hz, seconds=60):
    noise = np.random.default_rng(seed).normal(0, 0.2, (seconds * 50, 2, 3))
    return sosfiltfilt(butter(4, cutoff_hz, fs=50, output="sos"), noise, axis=0)


def score(paths, audio=None, people=None):
    return scores.scores(scores.tally(paths, audio), None if people is None else scores.tally(people))


def test_circling_wrists_score_as_geometry_says():
    found = score(circles(0.05, 1.0))
    assert found["spread_cm"] == pytest.approx(5, rel=0.01)
    assert found["reach_cm"] == pytest.approx(20)
    for name in ("mean", "p10", "p50", "p90"):
        assert found[f"speed_{name}_cm_s"] == pytest.approx(2 * np.pi * 5, rel=0.01)
    assert found["tremor_per_s"] == pytest.approx(2 * np.pi, rel=0.02)
    assert found["holds"] == 0


def test_shaking_faster_than_4_hz_is_filtered_out():
    assert score(circles(0.01, 10.0))["holds"] > 0.98


def test_spread_forgets_where_the_wrists_were_over_6_s_ago():
    creeping = np.zeros((3000, 2, 3)) + 0.01 * np.arange(3000)[:, None, None] / 50 * [1, 0, 0]
    assert score(creeping)["spread_cm"] == pytest.approx(6 / np.sqrt(12), rel=0.01)


def test_speeds_pool_by_frame_and_spread_by_clip():
    pooled = scores.pool([scores.tally(circles(0.1, 0.5, 90)), scores.tally(circles(0.02, 1 / 6, 30))])
    found = scores.scores(pooled)
    assert found["holds"] == pytest.approx(0.25, abs=0.005)
    assert found["spread_cm"] == pytest.approx(6, rel=0.01)


def test_hellinger_runs_from_0_to_1_and_counts_speeds_past_the_last_bin():
    slow, fast, faster = circles(0.05, 0.2), circles(0.2, 1.5), circles(0.4, 2.0)
    assert score(slow, people=slow)["hellinger"] == pytest.approx(0, abs=1e-6)
    assert score(slow, people=fast)["hellinger"] > 0.98
    assert score(fast, people=faster)["hellinger"] < 0.03
    half = scores.tally(slow) + scores.tally(fast)
    assert scores.hellinger(half, scores.tally(slow)) == pytest.approx(np.sqrt(1 - np.sqrt(0.5)), abs=0.01)


def test_frechet_equals_the_textbook_formula():
    def gaussian(paths):
        coarse = scores.smooth_cm(paths)[::5]
        windows = np.array(
            [coarse[at : at + 10] - coarse[at : at + 10].mean(0) for at in range(len(coarse) - 9)]
        )
        rows = np.concatenate([windows, windows[:, :, ::-1] * [1, -1, 1]]).reshape(-1, 60)
        rows /= np.sqrt(rows.var(axis=0).sum())
        return rows.mean(axis=0), np.cov(rows.T, bias=True) + 1e-12 * np.eye(60)

    one, other = wandering(0, 1.0) * [1, 2, 3], wandering(1, 3.0)
    (mean_a, a), (mean_b, b) = gaussian(one), gaussian(other)
    expected = np.sum((mean_a - mean_b) ** 2) + np.trace(a + b - 2 * sqrtm(a @ b).real)
    assert score(one, people=other)["frechet"] == pytest.approx(expected, abs=1e-4)


def test_frechet_ignores_size_place_and_handedness():
    paths = wandering(0, 1.0) * np.array([[1], [0.2]])
    assert score(3 * paths[:, ::-1] * [1, -1, 1] + 0.1, people=paths)["frechet"] < 1e-5


def test_coupling_equals_a_loop_over_every_roll():
    rng = np.random.default_rng(0)
    level = rng.random(400)
    speed = level + 2 * rng.random(400)
    smooth_speed, smooth_level = gaussian_filter1d(speed, 5), gaussian_filter1d(level, 5)
    by_roll = [np.corrcoef(smooth_speed, np.roll(smooth_level, roll))[0, 1] for roll in range(301)]
    assert scores.coupling(speed, level) == pytest.approx(by_roll[0] - np.mean(by_roll[100:]))


def test_coupling_is_positive_for_moving_while_loud_and_negative_for_moving_in_pauses():
    rng = np.random.default_rng(0)
    loud = np.repeat(rng.random(60) < 0.5, 50)
    audio = (rng.normal(0, 3000, 3000 * 320) * np.repeat(loud, 320)).astype(np.int16)

    def moving_while(active):
        return circles(0.05, 1.0)[np.cumsum(active) % 3000]

    assert score(moving_while(loud), audio)["coupling"] > 0.9
    assert score(moving_while(~loud), audio)["coupling"] < -0.9
    assert abs(score(wandering(0, 1.0), audio)["coupling"]) < 0.25
    assert np.isnan(score(moving_while(loud)[:150], audio)["coupling"])


def test_a_still_robot_has_no_tremor_or_coupling_and_is_far_from_people():
    audio = np.random.default_rng(0).integers(-999, 999, 160000).astype(np.int16)
    found = scores.score_poses([(np.tile(REST_RAD, (500, 1)), audio)], [wandering(0, 1.0)])
    assert found["spread_cm"] < 1e-4 and found["holds"] == 1 and found["coupling"] == 0
    assert np.isnan(found["tremor_per_s"])
    assert found["frechet"] == pytest.approx(1, abs=0.01)


def test_a_jump_across_lost_tracking_is_not_motion():
    paths = np.zeros((1000, 2, 3))
    paths[500:] = 0.3
    paths[495:505, 0] = np.nan
    found = score(paths)
    assert found["speed_mean_cm_s"] < 1e-6 and found["spread_cm"] < 1e-4
    with pytest.raises(CospeechError, match="one second"):
        score(paths[460:540])


def test_real_speakers_score_as_they_did_under_an_independent_implementation(shared_data):
    from cospeech_host.audio_file import read_audio
    from cospeech_training.ingest.take import retarget_file

    tallies = []
    for path in sorted((shared_data / "research" / "paired").rglob("*.npz")):
        (audio,) = set(path.parent.glob(path.stem + ".*")) - {path}
        tallies.append(scores.tally(retarget_file(path)[1].wrist_paths_m(), read_audio(audio)))
    found = scores.scores(scores.pool(tallies))
    known = {"spread_cm": 5.3, "speed_p50_cm_s": 10, "speed_p90_cm_s": 46, "speed_p99_cm_s": 92}
    known |= {"holds": 0.24, "tremor_per_s": 9.4, "coupling": 0.12}
    assert {name: found[name] for name in known} == pytest.approx(known, rel=0.15)
