"""RMSE, local CCA, jerkiness and the significance procedure, against closed forms, scikit-learn and scipy."""

import numpy as np
import pytest
from scipy import stats
from scipy.linalg import subspace_angles

from cospeech.filters import lowpass
from cospeech.joints import JOINTS, REST_RAD
from cospeech_training.evaluation.paper import jerkiness, local_cca, paper_scores
from cospeech_training.evaluation.statistics import bootstrap, difference, looks_normal, mean_estimate


def smooth_noise(seed, frames, columns=11, rate_hz=100):
    return lowpass(np.random.default_rng(seed).normal(size=(frames, columns)), rate_hz)


def exact_cca(one, other):
    return np.cos(subspace_angles(one - one.mean(axis=0), other - other.mean(axis=0)).min())


@pytest.mark.parametrize("seed", range(3))
def test_local_cca_is_exact_in_every_block_whatever_the_scale_and_offset(seed):
    one, other = 1000 + smooth_noise(seed, 2500), 1e-3 * smooth_noise(seed + 9, 2500, columns=3 + 4 * seed)
    found = local_cca(one, other)
    assert len(found) == 2201
    for start in (0, 1, 1023, 1024, 1025, 2047, 2200):
        assert found[start] == pytest.approx(exact_cca(one[start:][:300], other[start:][:300]), abs=1e-8)


def test_local_cca_equals_scikit_learn(need):
    need.module("sklearn")
    from sklearn.cross_decomposition import CCA

    one, other = smooth_noise(0, 300), smooth_noise(1, 300)
    first, second = CCA(1, tol=1e-13, max_iter=20000).fit_transform(one, other)
    assert local_cca(one, other)[0] == pytest.approx(np.corrcoef(first[:, 0], second[:, 0])[0, 1], abs=1e-7)


def test_local_cca_is_high_for_unrelated_smooth_noise_though_global_cca_is_not():
    one, other = smooth_noise(0, 20000), smooth_noise(1, 20000)
    assert 0.95 < local_cca(one[:3000], other[:3000]).mean() < 0.98
    assert local_cca(one, other, window=20000)[0] < 0.25


def test_local_cca_copes_with_still_and_duplicate_joints():
    one, other = smooth_noise(0, 900, 4), smooth_noise(1, 900, 4)
    awkward = np.column_stack([other, other[:, 0], np.ones(900), np.arange(900) > 800])
    assert local_cca(one, awkward)[0] == pytest.approx(exact_cca(one[:300], other[:300]), abs=1e-6)
    assert local_cca(one, one) == pytest.approx(1)
    other[400:] = other[400]
    assert np.array_equal(np.isnan(local_cca(one, other)), np.arange(601) >= 400)
    assert len(local_cca(one[:299], other[:299])) == 0


def test_jerkiness_of_a_cubic():
    time_s = np.arange(200)[:, None] / 100
    assert jerkiness(np.hstack([time_s**3, 2 * time_s**3])) == pytest.approx((6**2 + 12**2) / (2 * 100))


def test_paper_scores_of_an_offset_and_of_a_sine():
    truth = REST_RAD + smooth_noise(0, 1000, 15, rate_hz=50)
    offset = paper_scores(truth, truth + np.radians(11) * (np.array(JOINTS) == "HipRoll"))
    assert offset["rmse_HipRoll_deg"] == pytest.approx(11) and offset["rmse_deg"] == pytest.approx(1)
    assert offset["local_cca"] == pytest.approx(1) and offset["jerk_gap"] == pytest.approx(0, abs=1e-6)
    still = np.tile(REST_RAD, (1001, 1))
    nodding = still.copy()
    nodding[:, 1] += 0.1 * np.cos(2 * np.pi * np.arange(1001) / 50)
    found = paper_scores(nodding, still)
    assert found["jerk_gap"] == pytest.approx((0.1 * (2 * np.pi) ** 3) ** 2 / 2 / 200, rel=0.03)
    assert np.isnan(found["local_cca"])


def test_paper_scores_leave_out_what_was_not_tracked():
    poses = REST_RAD + smooth_noise(0, 1000, 15, rate_hz=50)
    truth = poses.copy()
    truth[:, :2] = truth[400:450, 3] = np.nan
    poses[:, :2] = poses[400:450] = 9
    found = paper_scores(truth, poses)
    assert found["rmse_deg"] == 0 and np.isnan(found["rmse_HeadYaw_deg"])


@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_normality_agrees_with_scipy_and_rejects_one_normal_sample_in_twenty():
    rng = np.random.default_rng(0)
    for sample in rng.gamma(4, size=(60, 40)):
        statistic = stats.anderson(sample).statistic
        assert 0.72 < statistic < 0.75 or looks_normal(sample) == (statistic < 0.735)
    assert np.mean([not looks_normal(sample) for sample in rng.normal(size=(2000, 19))]) == pytest.approx(
        0.05, abs=0.015
    )


def test_welch_is_used_only_if_both_groups_look_normal():
    normal = stats.norm.ppf(np.linspace(0.02, 0.98, 30))
    wider, skewed = 3 * normal[::2] + 1, np.exp(2 * normal)
    welch, other = difference(normal, [*wider, np.nan]), difference(normal, skewed)
    assert (welch.test, welch.p) == ("Welch", stats.ttest_ind(normal, wider, equal_var=False).pvalue)
    assert (other.test, other.p) == ("Kolmogorov-Smirnov", stats.ks_2samp(normal, skewed).pvalue)
    assert np.isnan(difference(normal, [1, 2, np.nan]).p)
    assert difference([1, 1, 1], [1, 1, 1]).p == 1


def test_bootstrap_intervals_match_the_standard_error():
    values = np.random.default_rng(0).normal(5, 2, 100)
    margin = 1.96 * values.std() / 10
    for found in mean_estimate(values), bootstrap(100, lambda at: {"mean": values[list(at)].mean()})["mean"]:
        assert found.value == pytest.approx(values.mean())
        assert (found.value - found.low, found.high - found.value) == pytest.approx(
            (margin, margin), rel=0.15
        )
    assert np.isnan(mean_estimate([3.0, np.nan]).low) and mean_estimate([3.0, np.nan]).value == 3
