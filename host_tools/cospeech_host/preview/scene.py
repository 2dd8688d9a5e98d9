"""What a preview shows, and its packed form, which web/recording.js reads."""

from __future__ import annotations

import base64
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from cospeech.errors import CospeechError
from cospeech.joints import JOINTS, POSE_RATE_HZ
from cospeech_host.audio_file import SAMPLE_RATE_HZ
from cospeech_host.motion_file import Motion
from cospeech_host.person import PERSON_JOINTS, Person
from cospeech_host.preview.sound import encode_mp3, loudness

MAX_FIGURES = 8
_STEP = 1e-4  # radians or metres per unit of the stored int16
_UNKNOWN = -32768


@dataclass(frozen=True, eq=False)
class Scene:
    """Figures side by side at 50 Hz, by label: robots as (frames, 15), people as (frames, joints, 3)."""

    robots: Mapping[str, np.ndarray]
    people: Mapping[str, np.ndarray]
    audio: np.ndarray | None

    @classmethod
    def of(
        cls,
        motions: Mapping[str, Motion],
        audio: np.ndarray | None = None,
        people: Mapping[str, Person] | None = None,
    ) -> Scene:
        people = people or {}
        if not 1 <= (count := len(motions) + len(people)) <= MAX_FIGURES:
            raise CospeechError(f"a preview shows 1 to {MAX_FIGURES} figures, not {count}")
        return cls(
            {label: motion.poses() for label, motion in motions.items()},
            {label: person.points_m for label, person in people.items()},
            audio if audio is not None and len(audio) else None,
        )

    @property
    def figures(self) -> int:
        return len(self.robots) + len(self.people)

    @property
    def duration_s(self) -> float:
        """Of the longest part. A motion that ends sooner holds its last pose."""
        frames = max(len(rows) for rows in [*self.robots.values(), *self.people.values()])
        return max(frames / POSE_RATE_HZ, 0 if self.audio is None else len(self.audio) / SAMPLE_RATE_HZ)

    def excerpt(self, start_s: float = 0.0, seconds: float | None = None) -> Scene:
        """The part from `start_s`, rounded to a frame, that lasts at most `seconds`."""
        if not 0 <= start_s < self.duration_s:
            raise CospeechError(f"the start must be from 0 to {self.duration_s:g} s, not {start_s:g}")
        if seconds is not None and not seconds > 0:
            raise CospeechError(f"the length must be above 0 s, not {seconds:g}")
        first = int(start_s * POSE_RATE_HZ + 1e-6)
        end = first + max(1, round(min(seconds or np.inf, self.duration_s + 1) * POSE_RATE_HZ))

        def cut(figures: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
            return {label: rows[min(first, len(rows) - 1) : end] for label, rows in figures.items()}

        per_frame = SAMPLE_RATE_HZ // POSE_RATE_HZ
        audio = None if self.audio is None else self.audio[first * per_frame : end * per_frame]
        return Scene(cut(self.robots), cut(self.people), audio if audio is not None and len(audio) else None)

    def pack(self, sound: bool = True) -> dict[str, Any]:
        """JSON for the viewer. Without `sound` it holds only the audio's loudness."""
        tracks = [
            {"label": label, "kind": kind, "joints": list(joints), "series": _series(rows)}
            for kind, joints, figures in [
                ("person", PERSON_JOINTS, self.people),
                ("robot", JOINTS, self.robots),
            ]
            for label, rows in figures.items()
        ]
        packed = {"duration_s": self.duration_s, "tracks": tracks}
        if self.audio is not None:
            packed["loudness"] = _series(loudness(self.audio, POSE_RATE_HZ))
            if sound:
                packed["mp3"] = base64.b64encode(encode_mp3(self.audio)).decode()
        return packed


def _series(rows: np.ndarray) -> dict[str, Any]:
    stored = np.where(np.isfinite(rows), np.rint(rows / _STEP).clip(-32767, 32767), _UNKNOWN).astype("<i2")
    values = base64.b64encode(stored.tobytes()).decode()
    return {"values": values, "width": stored[0].size, "rate_hz": POSE_RATE_HZ, "step": _STEP}
