"""A simulated "put that there" task, with the paper's five streams, F0 and head angles.

The instructor reads a move from a tablet, finds the cube, names it, names a reference cube and a place
beside it, watches the move, and confirms it. Gaze leads speech, and the head follows gaze, by construction.
"""

from dataclasses import dataclass, field

import numpy as np
from scipy import ndimage, signal

from cospeech.errors import CospeechError
from cospeech.gaze.model import NO_LABEL, PARTNER
from cospeech_training.gaze.corpus import GAZE, RATE_HZ, SPEECH, Corpus, Stream, Take

MOST_MINUTES = 600

# Where the head turns for each region: pitch (down is positive) and yaw, and the spread of yaw over moves.
_REGIONS_RAD = {
    PARTNER: (-0.05, 0.0, 0.01),
    "reservoir": (0.12, 0.0, 0.09),
    "board": (0.24, 0.0, 0.06),
    "reference": (0.22, 0.0, 0.06),
    "tablet": (0.36, -0.15, 0.01),
}
_HEAD_LAG = signal.butter(2, 1.2, fs=RATE_HZ)


@dataclass
class _Script:
    """Each stream's changes of label. A label lasts until the stream's next change."""

    rng: np.random.Generator
    now_s: float = 0.0
    changes: dict[str, list[tuple[float, str]]] = field(default_factory=dict)

    def about(self, usual_s: float) -> float:
        return usual_s * self.rng.lognormal(0, 0.25)

    def wait(self, usual_s: float) -> None:
        self.now_s += self.about(usual_s)

    def begin(self, lead_s: float = 0.0, **labels: str) -> None:
        for stream, label in labels.items():
            self.changes.setdefault(stream, []).append((self.now_s - self.about(lead_s), label))

    def say(self, words: str, usual_s: float) -> None:
        self.begin(speech=words)
        self.wait(usual_s)
        self.begin(speech=NO_LABEL)

    def glance_at_partner(self, chance: float, then: str) -> None:
        if self.rng.random() < chance:
            self.begin(gaze=PARTNER)
            self.wait(0.5)
            self.begin(gaze=then)

    def stream(self, name: str, frames: int) -> Stream:
        times_s, labels = zip((-np.inf, NO_LABEL), *sorted(self.changes[name]), strict=True)
        return Stream.of(np.array(labels)[np.searchsorted(times_s, np.arange(frames) / RATE_HZ, "right") - 1])


def _play_move(script: _Script) -> None:
    script.begin(unit="get", gaze="tablet", gesture="rest")
    script.wait(1.1)
    script.begin(unit="find", gaze="reservoir")
    script.wait(0.8)
    script.begin(0.2, unit="point", gesture="cube")
    script.say("cube", 0.9)
    script.begin(0.1, manipulator="grasp")
    script.glance_at_partner(0.3, then="reservoir")
    script.wait(0.4)
    script.begin(unit="indicate", gaze="reference", gesture="reference")
    script.wait(0.35)
    script.say("position", 0.6)
    script.begin(manipulator="move")
    script.say("reference", 0.7)
    script.begin(0.2, gaze="board", gesture="target")
    script.wait(0.3)
    script.begin(unit="check", manipulator="put", gesture="rest")
    script.wait(0.7)
    script.begin(unit="validate", manipulator="rest")
    script.glance_at_partner(0.4, then="board")
    if script.rng.random() < 0.6:
        script.say("else", 0.35)
    script.wait(0.2)


def _wander(rng: np.random.Generator, shape: tuple[int, ...], smoothing_s: float) -> np.ndarray:
    noise = ndimage.gaussian_filter1d(rng.normal(size=shape), smoothing_s * RATE_HZ, axis=0)
    return noise / noise.std()


def _head_rad(rng: np.random.Generator, gaze: Stream, stress: np.ndarray) -> np.ndarray:
    pitch, yaw, spread = np.array([_REGIONS_RAD[label] for label in gaze.labels])[gaze.codes].T
    fixation = np.cumsum(np.diff(gaze.codes, prepend=gaze.codes[0]) != 0)
    yaw = yaw + spread * rng.normal(size=fixation[-1] + 1)[fixation]  # Which cube, the labels do not say.
    aims = np.column_stack([pitch + 0.02 * stress, 0.25 * yaw + 0.1 * pitch, yaw])
    return signal.lfilter(*_HEAD_LAG, aims - aims[0], axis=0) + aims[0] + 0.02 * _wander(rng, aims.shape, 0.8)


def _game(name: str, rng: np.random.Generator, frames: int) -> Take:
    script = _Script(rng)
    while script.now_s < frames / RATE_HZ:
        _play_move(script)
    streams = {stream: script.stream(stream, frames) for stream in sorted(script.changes)}
    is_silent = streams[SPEECH].coded([NO_LABEL]) == 0
    stress = _wander(rng, (frames,), 0.12)
    f0_hz = np.where(is_silent, np.nan, 120 * 2 ** (0.15 * stress))
    return Take(name, name, streams, _head_rad(rng, streams[GAZE], stress * ~is_silent), f0_hz)


def simulate(minutes: float = 30.0, takes: int = 10, seed: int = 0) -> Corpus:
    if takes < 2 or seed < 0 or not takes / 6 <= minutes <= MOST_MINUTES:
        raise CospeechError(
            f"give two or more takes of at least 10 s each, {MOST_MINUTES} minutes at most, and a seed from 0"
        )
    rng, frames = np.random.default_rng(seed), round(minutes * 60 * RATE_HZ / takes)
    games = [_game(f"game{index + 1:02}", rng, frames) for index in range(takes)]
    return Corpus(games, f"A simulated 'put that there' task (seed {seed}). No person was recorded.")
