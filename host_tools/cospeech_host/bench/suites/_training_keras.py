"""The paper's two networks as Keras models."""

import os
import time
from typing import Any

import numpy as np

Examples = tuple[np.ndarray, ...]


def time_keras(
    backend: str, options: dict[str, Any], epochs: int, training: Examples, held_out: Examples
) -> float:
    """Seconds in ``fit``: an MLP for rows of features, an LSTM for sequences of them."""
    os.environ.update(KERAS_BACKEND=backend, TF_CPP_MIN_LOG_LEVEL="3")
    import keras

    features, poses = training
    model = keras.Sequential([keras.Input(features.shape[1:])])
    for _ in range(options["layers"]):
        if features.ndim == 2:
            model.add(keras.layers.Dense(options["units"], "relu"))
        else:
            model.add(keras.layers.LSTM(options["units"], return_sequences=True))
        model.add(keras.layers.Dropout(options["dropout"]))
    model.add(keras.layers.Dense(poses.shape[-1], "sigmoid"))
    model.compile(keras.optimizers.Adam(options["learning_rate"]), "mse")
    began = time.perf_counter()
    model.fit(features, poses, options["batch_size"], epochs, verbose=0, validation_data=held_out)
    return time.perf_counter() - began
