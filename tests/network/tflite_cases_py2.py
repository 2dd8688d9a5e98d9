"""Checks of the interpreter that run under either Python: `python tflite_cases_py2.py FOLDER`."""

import glob
import random
import sys
import warnings

import numpy as np

from cospeech.errors import ModelError
from cospeech.tflite import Runner, read_network


def read(path):
    with open(path, "rb") as file:
        return file.read()


def assert_exact(data, inputs, expected, word=np.intp):
    outputs = Runner(read_network(data), word).run(inputs)
    assert outputs
    for name, rows in outputs.items():
        assert np.array_equal(rows, expected[name]), name


def damage(data, rng):
    if rng.random() < 0.1:
        return data[: rng.randrange(len(data))]
    damaged = bytearray(data)
    for _ in range(rng.choice([1, 1, 2, 8])):
        at = rng.randrange(len(data) - 4)
        patch = rng.choice([[rng.randrange(256)], [damaged[at] ^ 1 << rng.randrange(8)], [0], [255] * 4])
        damaged[at : at + len(patch)] = bytearray(patch)
    return bytes(damaged)


def count_refusals(data, trials, seed):
    """A damaged file is either refused, or runs to finite results with no warning."""
    rng, refusals = random.Random(seed), 0
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        for _ in range(trials):
            try:
                network = read_network(damage(data, rng))
            except ModelError:
                refusals += 1
                continue
            outputs = Runner(network).run({tensor.name: np.ones((2, tensor.size)) for tensor in network.fed})
            assert all(np.isfinite(rows).all() for rows in outputs.values())
    return refusals


if __name__ == "__main__":
    paths = sorted(glob.glob(sys.argv[1] + "/*.tflite"))
    for number, path in enumerate(paths):
        assert_exact(read(path), dict(np.load(path + ".in.npz").items()), np.load(path + ".out.npz"))
        count_refusals(read(path), 5, number)
    print(len(paths))
