"""Every output of LOGISTIC and TANH, worked out once so that a step is one look-up."""

import math

import numpy as np

MYPY = False
if MYPY:
    from cospeech.tflite.network import Tensor


def _sigmoid_knots():
    # type: () -> np.ndarray
    """TFLite's 256 samples, each raised by half the sag of the chord to the next."""
    curve = 65536.0 / (1.0 + np.exp(-np.arange(511) / 48.0))
    left, middle, right = curve[:-2:2], curve[1::2], curve[2::2]
    knots = np.round(left + (middle - (left + right) / 2.0) / 2.0)
    return np.append(knots, 65535).astype(np.int64)


_SIGMOID_KNOTS = _sigmoid_knots()


def activation_table(name, source, target):
    # type: (str, Tensor, Tensor) -> np.ndarray
    """Indexed by the input; negative inputs count from the end."""
    half = 1 << (source.bits - 1)
    inputs = np.arange(-half, half, dtype=np.int64) - source.zero_point
    if source.bits == 8:
        outputs = _from_float32(name, inputs, source, target)
    else:
        outputs = _interpolated(name, _in_knot_units(name, inputs, source.scale))
    return np.roll(outputs, int(inputs[0]))


def _from_float32(name, inputs, source, target):
    # type: (str, np.ndarray, Tensor, Tensor) -> np.ndarray
    # Each step is rounded to float32 as TFLite's is, but computed in float64: numpy's own
    # float32 functions differ between versions and processors.
    def single(values):
        # type: (np.ndarray) -> np.ndarray
        return values.astype(np.float32).astype(np.float64)

    real = np.clip(single(inputs * source.scale), -80.0, 80.0)
    curve = np.tanh(real) if name == "TANH" else 1.0 / single(1.0 + single(np.exp(-real)))
    steps = single(single(curve) * float(np.float32(1.0 / target.scale)))
    rounded = np.sign(steps) * np.floor(np.abs(steps) + 0.5)
    return np.clip(rounded, target.low, target.high).astype(np.int64)


def _in_knot_units(name, inputs, scale):
    # type: (str, np.ndarray, float) -> np.ndarray
    """The inputs in steps of 1/12288, rounded as TFLite does."""
    log2 = math.log(scale, 2)
    doublings = int(round(log2)) + 12
    if abs(log2 - round(log2)) < 1e-3 and doublings in ((0, 1) if name == "TANH" else (0,)):
        return inputs * (3 << doublings)
    multiplier, shift = scale * 12288.0, 0
    while multiplier <= 32767 / 2.0 and shift <= 30:
        multiplier, shift = multiplier * 2.0, shift + 1
    return (inputs * int(multiplier) + ((1 << shift) >> 1)) >> shift


def _interpolated(name, inputs):
    # type: (str, np.ndarray) -> np.ndarray
    """Both curves come from the same knots, as tanh(x) = 2 sigmoid(2x) - 1."""
    bits, ceiling = (8, 0xFFFF << 8) if name == "TANH" else (9, 0x7FFF << 10)
    knot, fraction = np.abs(inputs) >> bits, np.abs(inputs) & ((1 << bits) - 1)
    index = np.minimum(knot, 254).astype(np.intp)
    left, right = _SIGMOID_KNOTS[index], _SIGMOID_KNOTS[index + 1]
    height = np.where(knot < 255, (left << bits) + fraction * (right - left), ceiling)
    if name == "TANH":
        height -= 1 << 23
        return np.where(inputs >= 0, height + 128, 127 - height) >> 8
    return np.where(inputs >= 0, height + 512, (1 << 25) + 511 - height) >> 10
