"""Random networks that use every operator, in shapes that no recipe would think of."""

import numpy as np

from cospeech_training.export import Graph

LIMITS = [None, None, None, 1.0, 4.0, 0.7, 5.3]


def random_dense(graph, rng, x, size, **options):
    weights = rng.normal(size=(x.size, size)) * rng.uniform(0.1, 2, size) / np.sqrt(x.size)
    return graph.dense(x, weights, rng.normal(size=size) / 2, **options)


def random_graph(seed):
    """A graph, and a run of inputs for it."""
    rng = np.random.default_rng(seed)
    graph = Graph()

    def pick(items):
        return items[rng.integers(len(items))]

    def sized(size):
        alike = [node for node in graph.nodes if node.size == size]
        return pick(alike) if alike and rng.random() < 0.8 else dense(size)

    def dense(size):
        return random_dense(graph, rng, pick(graph.nodes), size, relu=rng.random() < 0.5, limit=pick(LIMITS))

    run = {name: rng.normal(size=(100, pick([1, 3, 6]))) for name in "ab"[: rng.integers(1, 3)]}
    for name, rows in run.items():
        graph.input(name, rows.shape[1], pick(LIMITS))
    states = [graph.state(name, pick([3, 6]), pick(LIMITS[3:])) for name in "xyz"[: rng.integers(4)]]
    for _ in range(rng.integers(2, 14)):
        x, kind = pick(graph.nodes), pick(["dense", "dense", "add", "mul", "curve", "concat", "split"])
        if kind == "dense":
            dense(pick([1, 3, 6, 9]))
        elif kind in ("add", "mul"):
            getattr(graph, kind)(x, sized(x.size), pick(LIMITS))
        elif kind == "curve":
            pick([graph.tanh, graph.logistic])(x)
        elif kind == "concat":
            graph.concat([x] + [pick(graph.nodes) for _ in range(rng.integers(1, 3))])
        elif x.size > 3:
            graph.split(x, [3, x.size - 3])
    for state in states:
        graph.carry(state, sized(state.size))
    for number, node in enumerate(list(graph.nodes)):
        graph.output(f"out{number}", node)
    return graph, run
