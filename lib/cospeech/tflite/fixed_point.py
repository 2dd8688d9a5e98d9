"""TFLite's ways to multiply integers by a real number, each folded into multiply, add, shift."""

import math

import numpy as np

MYPY = False
if MYPY:
    from typing import Any, List, Optional, Sequence, Tuple

    from cospeech.tflite.network import Operator
    from cospeech.tflite.program import Program

INT32_MAX = (1 << 31) - 1


def split_multiplier(ratio):
    # type: (float) -> Tuple[int, int]
    """A 31-bit mantissa and an exponent: ``ratio`` is about ``mantissa * 2 ** (exponent - 31)``."""
    fraction, exponent = math.frexp(ratio)
    mantissa = int(math.floor(fraction * 2.0**31 + 0.5))
    if mantissa > INT32_MAX:
        mantissa, exponent = mantissa >> 1, exponent + 1
    return (mantissa, exponent) if exponent >= -31 else (0, 0)


def round_twice(ratio, left_shift=0):
    # type: (float, int) -> Tuple[int, int, int, int]
    """Rescale terms for 32-bit sums: to 31 bits with ties up, then with ties away from zero."""
    mantissa, exponent = split_multiplier(ratio)
    if exponent >= 0:
        return mantissa << (exponent + left_shift), 1 << 30, 0, 31
    return mantissa << left_shift, (1 << 30) + (1 << (30 - exponent)), 1 << 31, 31 - exponent


def round_once(ratio):
    # type: (float) -> Tuple[int, int, int, int]
    """Rescale terms for 64-bit sums: a 15-bit mantissa, with ties up."""
    mantissa, exponent = split_multiplier(ratio)
    shift = max(15 - exponent, 1)
    return min((mantissa + (1 << 15)) >> 16, 0x7FFF), 1 << (shift - 1), 0, shift


class Rescale(object):
    """``(x * multiplier + offset - (step if x <= 0 else 0)) >> shift``, with terms per column.

    ``low`` and ``high`` bound the result, for ``x`` between the bounds given.
    """

    def __init__(self, terms, low, high):
        # type: (Sequence[Tuple[int, int, int, int]], int, int) -> None
        if len(terms) == 1:
            terms = [_without_common_twos(*terms[0])]
        self.multipliers, self.offsets, self.steps, self.shifts = zip(*terms)
        self.low = min((low * m + offset - step) >> shift for m, offset, step, shift in terms)
        self.high = max((high * m + offset) >> shift for m, offset, _, shift in terms)
        self.peak = max(max(-low, high) * m + abs(offset) + step for m, offset, step, _ in terms)
        if low >= 0:
            self.ignore_negatives()

    def ignore_negatives(self):
        # type: () -> None
        """For results that a ReLU follows, where it does not matter how those round."""
        self.steps = (0,) * len(self.steps)

    def emit(self, program, source, target):
        # type: (Program, np.ndarray, np.ndarray) -> np.ndarray
        """Returns the array that holds the result: ``target``, or ``source`` if nothing changes."""
        dtype = program.word if self.peak <= INT32_MAX else np.dtype(np.int64)
        work = target if dtype == target.dtype else program.scratch("wide", source.shape, dtype)
        by_sign, offsets = self._offsets_by_sign(program, source, dtype)
        value = program.cast(source, "wide", dtype)
        if set(self.multipliers) != {1}:
            program.apply(np.multiply, value, self.multipliers, work)
            value = work
        if by_sign is not None:
            program.call(np.add, value, by_sign, work)
            value = work
        for ufunc, constants in ((np.add, offsets), (np.right_shift, self.shifts)):
            if any(constants):
                program.apply(ufunc, value, constants, work)
                value = work
        if value.dtype != target.dtype:
            program.copy(value, target)
            return target
        return value

    def _offsets_by_sign(self, program, source, dtype):
        # type: (Program, np.ndarray, Any) -> Tuple[Optional[np.ndarray], Sequence[int]]
        """What to add according to each element's sign, and what is left to add after that."""
        if not any(self.steps):
            return None, self.offsets
        shared = self.offsets[0] if len(self.offsets) == 1 else 0
        chosen = program.scratch("by sign", source.shape, dtype)
        # Clipped to a table of two, any integer picks by its sign in a single call.
        choices = np.array([shared - max(self.steps), shared], dtype)
        program.call(choices.take, source, None, chosen, "clip")
        if len(set(self.steps)) > 1:
            program.apply(np.multiply, chosen, [step > 0 for step in self.steps], chosen)
        return chosen, [offset - shared for offset in self.offsets]


def _without_common_twos(multiplier, offset, step, shift):
    # type: (int, int, int, int) -> Tuple[int, int, int, int]
    """The same function in smaller terms; a power-of-two ratio then needs no multiplication."""
    below = offset - step
    while shift and multiplier % 2 == 0:
        multiplier, offset, below, shift = multiplier >> 1, offset >> 1, below >> 1, shift - 1
    return multiplier, offset, offset - below, shift


class Saturate(object):
    """Clips to the operator's output, on the sides where values in [low, high] can pass it."""

    def __init__(self, operator, low, high):
        # type: (Operator, int, int) -> None
        operator.require(max(-low, high) <= INT32_MAX, "can overflow 32 bits")
        output = operator.outputs[0]
        floor, ceiling = 0 if operator.relu else output.low, output.high
        self._sides = []  # type: List[Tuple[np.ufunc, int]]
        if low < floor:
            self._sides.append((np.fmax, floor))
        if high > ceiling:
            self._sides.append((np.fmin, ceiling))
        output.low, output.high = (int(min(max(end, floor), ceiling)) for end in (low, high))

    def emit(self, program, source, target):
        # type: (Program, np.ndarray, np.ndarray) -> None
        for ufunc, bound in self._sides:
            program.apply(ufunc, source, bound, target)
            source = target
        if source is not target:
            program.copy(source, target)
