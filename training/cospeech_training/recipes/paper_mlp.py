"""The MLP of Ondras et al.: each 10 ms frame on its own, through 7 ReLU layers of 8 units."""

from dataclasses import dataclass

import jax
import numpy as np

from cospeech_training.export import Graph, Node
from cospeech_training.layers import Weights, dense, dense_node, init_dense
from cospeech_training.recipes.job import Job, Trained
from cospeech_training.recipes.paper import PaperNetwork, PaperOptions, fit_network

ARCHITECTURE = ("features", "layers", "units")


@dataclass(frozen=True)
class Options(PaperOptions):
    layers: int = 7
    units: int = 8


class Mlp(PaperNetwork):
    description = "The MLP of Ondras et al. It predicts the average pose for each frame of speech."
    bits = (8, 16)

    def init_hidden(self, rng: np.random.Generator, name: str, inputs: int) -> dict[str, np.ndarray]:
        # A small positive bias keeps deep, narrow layers from starting with dead units.
        return init_dense(rng, name, inputs, self.units, gain=np.sqrt(2), bias=0.1)

    def hidden(self, params: Weights, name: str, x: jax.Array) -> jax.Array:
        return jax.nn.relu(dense(params, name, x))

    def hidden_node(self, graph: Graph, params: Weights, name: str, x: Node) -> Node:
        return dense_node(graph, params, name, x, relu=True)


def fit(job: Job) -> Trained:
    return fit_network(job, Mlp(job.options.layers, job.options.units, job.options.dropout))
