"""The LSTM of Ondras et al.: 12 units, trained on 300 frames at a time, run one step a frame."""

from dataclasses import dataclass

import jax
import numpy as np

from cospeech_training.export import Graph, Node
from cospeech_training.layers import Weights, init_lstm, lstm, lstm_node
from cospeech_training.recipes import check_ranges
from cospeech_training.recipes.job import Job, Trained
from cospeech_training.recipes.paper import PaperNetwork, PaperOptions, fit_network

ARCHITECTURE = ("features", "layers", "units")
MOST_FRAMES_A_BATCH = 1_000_000


@dataclass(frozen=True)
class Options(PaperOptions):
    units: int = 12
    batch_size: int = 32
    learning_rate: float = 3e-3
    sequence_frames: int = 300
    # The paper's is 1. Neighbouring sequences are all but equal, so an epoch draws one in 30.
    stride: int = 30

    def __post_init__(self) -> None:
        super().__post_init__()
        check_ranges(self, sequence_frames=(2, 3000), stride=(1, 3000))
        check_ranges(self, batch_size=(1, MOST_FRAMES_A_BATCH // self.sequence_frames))


class Lstm(PaperNetwork):
    description = "The LSTM of Ondras et al. It predicts the average pose for the speech so far."
    bits = (16,)

    def init_hidden(self, rng: np.random.Generator, name: str, inputs: int) -> dict[str, np.ndarray]:
        return init_lstm(rng, name, inputs, self.units)

    def hidden(self, params: Weights, name: str, x: jax.Array) -> jax.Array:
        return lstm(params, name, x)

    def hidden_node(self, graph: Graph, params: Weights, name: str, x: Node) -> Node:
        return lstm_node(graph, params, name, x)


def fit(job: Job) -> Trained:
    options: Options = job.options
    network = Lstm(options.layers, options.units, options.dropout)
    return fit_network(job, network, options.sequence_frames, options.stride)
