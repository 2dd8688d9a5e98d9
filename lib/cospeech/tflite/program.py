"""A straight list of numpy calls on preallocated arrays, which is all that runs per step."""

import numpy as np

MYPY = False
if MYPY:
    from typing import Any, Callable, Dict, List, Tuple

    Call = Tuple[Callable[..., Any], Tuple[Any, ...]]


class Program(object):
    """Kernels append calls; ``finish`` hands them over, and the arrays serve the next list too.

    ``word`` is the integer type of every activation.
    """

    def __init__(self, word):
        # type: (Any) -> None
        self.word = np.dtype(word)
        self._calls = []  # type: List[Call]
        self._kept = {}  # type: Dict[Any, np.ndarray]

    def call(self, function, *arguments):
        # type: (Callable[..., Any], *Any) -> None
        self._calls.append((function, arguments))

    def finish(self):
        # type: () -> List[Call]
        calls, self._calls = self._calls, []
        return calls

    def keep(self, key, make):
        # type: (Any, Callable[[], np.ndarray]) -> np.ndarray
        if key not in self._kept:
            self._kept[key] = make()
        return self._kept[key]

    def scratch(self, purpose, shape, dtype):
        # type: (str, Tuple[int, ...], Any) -> np.ndarray
        """An array of ones at first, shared by every kernel that names the same purpose."""
        return self.keep((purpose, shape, np.dtype(dtype)), lambda: np.ones(shape, dtype))

    def apply(self, ufunc, source, constant, target):
        # type: (np.ufunc, np.ndarray, Any, np.ndarray) -> None
        """``target = ufunc(source, constant)``, for one constant or one per column.

        It is spread to the full shape: numpy takes twice as long over a call that broadcasts.
        """
        row = np.array(constant, target.dtype, ndmin=1)
        key = (tuple(row.tolist()), target.shape, target.dtype)
        spread = self.keep(key, lambda: np.zeros(target.shape, target.dtype) + row)
        self.call(ufunc, source, spread, target)

    def copy(self, source, target):
        # type: (np.ndarray, np.ndarray) -> None
        self.call(target.__setitem__, Ellipsis, source)

    def cast(self, source, purpose, dtype):
        # type: (np.ndarray, str, Any) -> np.ndarray
        """``source`` in another type. A copy is quicker than a ufunc that casts as it goes."""
        if source.dtype == dtype:
            return source
        target = self.scratch(purpose, source.shape, dtype)
        self.copy(source, target)
        return target
