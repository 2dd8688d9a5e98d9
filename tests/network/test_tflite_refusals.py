"""What the reader refuses, and what it says."""

import numpy as np
import pytest
from random_graphs import random_graph
from tflite_cases_py2 import count_refusals

from cospeech.errors import ModelError
from cospeech.tflite import MAX_FILE_BYTES, read_network
from cospeech_training.export import quantise
from cospeech_training.export.writer import FileWriter


def chain(operator="TANH", length=1, size=3, bits=8, names=("x", "y")):
    file = FileWriter()
    tensors = [file.activation(names[number > 0], size, bits, 1 / 128) for number in range(length + 1)]
    for source, target in zip(tensors, tensors[1:], strict=False):
        file.operator(operator, [source], [target])
    return file.finish(tensors[:1], tensors[-1:])


def dense(weights, output_scale=1.0):
    file = FileWriter()
    x, y = file.activation("x", 600, 16, 1.0), file.activation("y", 2, 16, output_scale)
    constants = [file.constant("w", weights, [1.0]), file.constant("b", np.zeros(2, np.int64), [1.0])]
    file.operator("FULLY_CONNECTED", [x, *constants], [y])
    return file.finish([x], [y])


REFUSALS = {
    "not a .tflite file": lambda: b"PK\3\4 some other file",
    "cut short": lambda: chain()[:-40],
    "limit of 4 MB": lambda: chain() + bytes(MAX_FILE_BYTES),
    "operator SOFTMAX is not supported": lambda: chain("SOFTMAX"),
    "operator GELU is not supported": lambda: chain("GELU"),
    "too many operators: 129": lambda: chain(length=129),
    "limit is two axes of 4096": lambda: chain(size=2**30),
    "limit of 16384 activations": lambda: chain(length=8, size=4096),
    "'x' is INT32": lambda: chain(bits=32),
    "needs an output scale of 1/256": lambda: chain("LOGISTIC"),
    "needs an output 'next_state_h'": lambda: chain(names=("state_h", "y")),
    "weights that do not fit": lambda: dense(np.ones((2, 599), np.int8)),
    "can overflow 32 bits": lambda: dense(np.full((2, 600), 127, np.int8)),
}


@pytest.mark.parametrize("message", REFUSALS)
def test_the_refusal_names_its_cause(message):
    with pytest.raises(ModelError, match=message):
        read_network(REFUSALS[message]())


def test_the_same_files_pass_without_their_faults():
    assert read_network(chain()).outputs["y"].size == 3
    assert read_network(dense(np.full((2, 600), 127, np.int8), 1000.0)).inputs["x"].size == 600


@pytest.mark.parametrize("seed", range(6))
def test_damage_is_refused_or_harmless(seed):
    graph, run = random_graph(seed)
    assert count_refusals(quantise(graph, [run], bits=16 if seed < 2 else 8), 100, seed) > 40
