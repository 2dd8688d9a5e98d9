"""What a virtual Pepper's journal holds. Every time is `time.monotonic()`."""

from typing import Any, NamedTuple

import numpy as np


class Call(NamedTuple):
    """A call that reached a NAOqi service, whether or not it succeeded."""

    time_s: float
    service: str
    method: str
    args: list[Any]


class Command(NamedTuple):
    """An accepted `setAngles` or `changeAngles`: absolute angles as sent, before any clamping."""

    time_s: float
    names: list[str]
    angles: list[float]
    fractions: list[float]


class Event(NamedTuple):
    time_s: float
    name: str
    value: Any


class Buffer(NamedTuple):
    """A microphone buffer, stamped just before `processRemote` was called with it."""

    time_s: float
    subscriber: str
    samples: int
    rms: float


class Sound(NamedTuple):
    """A sound starting or ending. `source` is "room" or "loudspeaker"; `what` is a text or a path."""

    time_s: float
    state: str  # "started", "finished" or "stopped"
    source: str
    what: str
    duration_s: float
    number: int


class Trace(NamedTuple):
    """Joint angles over time."""

    names: list[str]
    times_s: np.ndarray  # (frames,)
    angles: np.ndarray  # (frames, joints); NaN where a command left a joint out

    def of(self, names: Any) -> np.ndarray:
        """The angles of one joint, or the columns of several."""
        if isinstance(names, str):
            return self.angles[:, self.names.index(names)]
        return self.angles[:, [self.names.index(name) for name in names]]
