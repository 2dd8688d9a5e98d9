"""Corpora and weights as each format version stored them. The samples never change."""

import numpy as np

from cospeech_host.paths import PROJECT_ROOT
from cospeech_training.corpus import open_corpus, read_info
from cospeech_training.gaze.corpus import read_corpus
from cospeech_training.recipes.job import Parent

V1 = PROJECT_ROOT / "tests" / "stored" / "v1"


def test_a_version_1_corpus_opens_whole():
    (take,), info = open_corpus(V1 / "corpus"), read_info(V1 / "corpus")
    assert (take.subject, take.name, take.split, len(take.audio())) == ("ann", "hello", "test", 8000)
    assert (list(info.credits), info.licence) == (["Generated for this test"], "MIT")
    np.testing.assert_allclose(take.motion().at(np.array([0, 0.2]))[:, [0, 7]], [[0, np.nan], [0.1, 0.5]])


def test_a_version_1_interaction_corpus_opens_whole():
    corpus = read_corpus(V1 / "interactions.npz")
    assert list(corpus.streams) == ["gaze", "gesture", "manipulator", "speech", "unit"]
    assert [(take.head.shape, take.f0_hz.shape) for take in corpus.takes] == [((250, 3), (250,))] * 2


def test_a_version_1_model_can_be_fine_tuned_from():
    parent = Parent.read(V1 / "mlp")
    assert sum(weights.size for weights in parent.weights.values()) == 27 * 8 + 6 * 9 * 8 + 9 * 11
