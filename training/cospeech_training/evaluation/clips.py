"""Speech with the real motion that went with it, and what any motion scores against the two."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from cospeech.errors import CospeechError
from cospeech.joints import JOINTS, REST_RAD
from cospeech_host.motion_file import Motion
from cospeech_host.person import Person
from cospeech_training.corpus import SPLITS, Take, open_corpus
from cospeech_training.evaluation import scores
from cospeech_training.evaluation.paper import paper_scores
from cospeech_training.evaluation.scores import RATE_HZ, SAMPLES_PER_FRAME, Scores, Tally

MAX_LENGTH_GAP_S = 2.0


@dataclass(frozen=True)
class Measured:
    """One motion's scores on one clip."""

    subject: str
    take: str
    tally: Tally
    paper: Scores


@dataclass(frozen=True, eq=False)
class Clip:
    """A take, or part of one, at 50 Hz. NaN marks what was not tracked."""

    subject: str
    name: str
    audio: np.ndarray
    truth: np.ndarray  # (frames, 15): the person's motion on Pepper's joints
    person: Person | None

    @property
    def wrists(self) -> np.ndarray:
        """The person's own wrist paths, or those of `truth` where the corpus keeps no person."""
        return self.person.wrist_paths_m() if self.person else _wrists_of(self.truth)

    def part(self, start: int, stop: int | None = None) -> "Clip":
        frames = slice(start, stop)
        audio = self.audio.reshape(-1, SAMPLES_PER_FRAME)[frames].ravel()
        person = Person(self.person.points_m[frames]) if self.person else None
        return Clip(self.subject, self.name, audio, self.truth[frames], person)

    def measure(self, poses: np.ndarray) -> Measured:
        tally = scores.tally(scores.wrist_paths(poses[: len(self.truth)]), self.audio)
        return Measured(self.subject, self.name, tally, paper_scores(self.truth, poses))

    def measure_person(self) -> Measured:
        return Measured(self.subject, self.name, scores.tally(self.wrists, self.audio), {})

    def seed(self, run_seed: int) -> int:
        """A seed of this clip's own: with one for all, every clip would get the same random gestures."""
        return zlib.crc32(f"{run_seed}/{self.subject}/{self.name}".encode()) >> 1

    def playable(self) -> np.ndarray:
        """`truth` with its gaps bridged."""
        return Motion.from_poses(self.truth).poses()

    def mean_pose(self) -> np.ndarray:
        """NaN for a joint that was never seen."""
        return np.ma.masked_invalid(self.truth).mean(axis=0).filled(np.nan)


def load_clip(take: Take) -> Clip:
    audio, motion, person = take.audio(), take.motion(), take.person()
    audio_s, motion_s = len(audio) / SAMPLES_PER_FRAME / RATE_HZ, motion.times_s[-1]
    if abs(audio_s - motion_s) > MAX_LENGTH_GAP_S:
        raise CospeechError(f"{take.motion_path}: {motion_s:.1f} s of motion for {audio_s:.1f} s of audio")
    frames = min(len(audio) // SAMPLES_PER_FRAME, round(motion_s * RATE_HZ) + 1)
    truth = motion.at(np.arange(frames) / RATE_HZ)
    clip = Clip(take.subject, take.name, audio[: frames * SAMPLES_PER_FRAME], truth, person).part(0, frames)
    if not scores.tracked_runs(clip.wrists):
        raise CospeechError(f"{take.motion_path}: scoring needs a second or more with both arms tracked")
    return clip


def choose_takes(corpus: Path, subjects: Sequence[str] = (), split: str = "all") -> list[Take]:
    """The takes of these subjects (default: all) in a split; "" is the test split if there is one."""
    takes = open_corpus(corpus)
    known = sorted({take.subject for take in takes})
    for subject in subjects:
        if subject not in known:
            raise CospeechError(f"{corpus}: no subject {subject!r}; it has {', '.join(known)}")
    takes = [take for take in takes if not subjects or take.subject in subjects]
    split = split or ("test" if any(take.split == "test" for take in takes) else "all")
    takes = [take for take in takes if split in ("all", take.split)]
    if not takes:
        raise CospeechError(f"{corpus}: no takes in the split {split!r}; splits are all, {', '.join(SPLITS)}")
    return takes


def average_pose(poses: Sequence[np.ndarray], weights: Sequence[float] | None = None) -> np.ndarray:
    """The mean of each joint's known values; at rest where there are none."""
    mean = np.ma.average(np.ma.masked_invalid(poses), axis=0, weights=weights).filled(np.nan)
    return np.where(np.isfinite(mean), mean, REST_RAD)


def _wrists_of(truth: np.ndarray) -> np.ndarray:
    arms = [at for at, name in enumerate(JOINTS) if "Shoulder" in name or "Elbow" in name]
    paths = scores.wrist_paths(np.where(np.isfinite(truth), truth, REST_RAD))
    paths[np.isnan(truth[:, arms]).any(axis=1)] = np.nan
    return paths
