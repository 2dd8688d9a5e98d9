"""Turns one recording into one take of a corpus."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np

from cospeech.errors import CospeechError
from cospeech.joints import POSE_RATE_HZ
from cospeech_host.atomic import replacing
from cospeech_host.audio_file import SAMPLE_RATE_HZ, open_media, read_audio
from cospeech_host.motion_file import Motion, read_motion
from cospeech_host.person import Person
from cospeech_training.corpus import FORMAT_VERSION, check_name, write_take
from cospeech_training.ingest.body import SourceError, check_duration
from cospeech_training.ingest.bvh import read_bvh
from cospeech_training.ingest.fidelity import Fidelity, measure_fidelity
from cospeech_training.ingest.retarget import condition, retarget
from cospeech_training.ingest.sources import Recording, is_video
from cospeech_training.ingest.video import read_video


@dataclass(frozen=True)
class Options:
    joints: Mapping[str, str] = field(default_factory=dict)  # role -> the skeleton's name for it
    hands: bool = False
    max_mismatch_s: float = 1.0
    force: bool = False


@dataclass(frozen=True)
class Summary:
    text: str
    fidelity: Fidelity | None


def retarget_file(path: str | Path, options: Options | None = None) -> tuple[Motion, Person | None]:
    """Pepper's motion for any source file; it needs no audio. A motion CSV has no person."""
    path, options = Path(path), options or Options()
    with naming(path):
        if not path.is_file():
            raise SourceError("no such file")
        if is_video(path):
            return retarget(read_video(path, options.hands))
        if path.suffix.lower() == ".csv":
            return condition(read_motion(path)), None
        if path.suffix.lower() == ".bvh":
            return retarget(read_bvh(path, options.joints))
        if path.suffix.lower() == ".npz":
            from cospeech_training.ingest.npz import read_npz  # scipy.spatial is slow to load.

            return retarget(read_npz(path, options.joints))
        raise SourceError("expected a video, .bvh, .npz or .csv")


def ingest_take(recording: Recording, corpus: Path, subject: str, options: Options) -> Summary | None:
    """Write the take and describe it; None if the corpus already has it."""
    path = recording.path
    with naming(path):
        sound = _sound_of(recording)
        receipt = _Receipt(corpus / check_name(subject), path, sound, options)
        if not options.force and receipt.is_current():
            return None
        samples = read_audio(sound)
        motion, person = retarget_file(path, options)
        # A video's two tracks share a clock, however their lengths differ.
        frames = _shared_frames(samples, motion, sound, np.inf if sound == path else options.max_mismatch_s)
        motion = Motion(motion.joints, motion.times_s[:frames], motion.angles[:frames])
        person = person and Person(person.points_m[:frames])
        receipt.write(complete=False)
        write_take(
            corpus, subject, path.stem, samples[: frames * SAMPLE_RATE_HZ // POSE_RATE_HZ], motion, person
        )
        receipt.write(complete=True)
    return summarise(motion, person)


def summarise(motion: Motion, person: Person | None) -> Summary:
    unknown = np.isnan(motion.angles)
    never = unknown.all(axis=0)
    fidelity = measure_fidelity(motion, person) if person else None
    parts = [f"{len(unknown) / POSE_RATE_HZ:.1f} s, {(~never).sum()} joints"]
    if unknown[:, ~never].any():
        parts.append(f"{unknown[:, ~never].mean():.1%} of their angles masked")
    if never.any():
        parts.append("never seen: " + ", ".join(np.array(motion.joints)[never]))
    if fidelity:
        parts.append(str(fidelity))
    return Summary("; ".join(parts), fidelity)


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Errors leave with the file's name in front."""
    try:
        yield
    except CospeechError as error:
        if str(error).startswith(str(path)):
            raise
        raise SourceError(f"{path}: {error}") from None


def _sound_of(recording: Recording) -> Path:
    if is_video(recording.path):
        with open_media(recording.path) as container:
            if container.streams.audio:
                return recording.path
        if not recording.sounds:
            raise SourceError(f"no sound track, and no {recording.path.stem}.wav beside it")
    return recording.sound()


def _shared_frames(samples: np.ndarray, motion: Motion, sound: Path, max_mismatch_s: float) -> int:
    audio_s, motion_s = len(samples) / SAMPLE_RATE_HZ, len(motion.times_s) / POSE_RATE_HZ
    if abs(audio_s - motion_s) > max_mismatch_s:
        raise SourceError(
            f"mismatched lengths: the motion lasts {motion_s:.1f} s and {sound.name} {audio_s:.1f} s; "
            "if they do start together, raise --max-mismatch"
        )
    if not samples.any():
        raise SourceError(f"the sound in {sound.name} is silent throughout")
    check_duration(audio_s)
    return min(len(motion.times_s), len(samples) * POSE_RATE_HZ // SAMPLE_RATE_HZ)


class _Receipt:
    """A hidden file beside a take that says what it was made from, so that a rerun can pass over it."""

    def __init__(self, folder: Path, source: Path, sound: Path, options: Options) -> None:
        self._take_files = [folder / f"{source.stem}{suffix}" for suffix in (".csv", ".wav")]
        if {source.resolve(), sound.resolve()} & {path.resolve() for path in self._take_files}:
            raise SourceError("the take would overwrite it; choose another --corpus")
        self._path = folder / f".{source.stem}.json"
        self._fields = {
            "format_version": FORMAT_VERSION,
            "source": str(source.resolve()),
            "sha256": _digest([source] if sound == source else [source, sound]),
            "options": {**asdict(options), "force": False},
        }

    def is_current(self) -> bool:
        """Raises if the take's name is in use by another recording."""
        try:
            stored = json.loads(self._path.read_bytes())
        except (FileNotFoundError, ValueError):
            stored = {}
        ours = any(stored.get(key) == self._fields[key] for key in ("source", "sha256"))
        if not ours and any(path.exists() for path in self._take_files):
            raise SourceError(
                f"{self._take_files[0]} comes from another recording; "
                "rename this one, choose another --subject, or replace that take with --force"
            )
        expected = {**self._fields, "source": stored.get("source"), "complete": True}
        return stored == expected and all(path.exists() for path in self._take_files)

    def write(self, complete: bool) -> None:
        with replacing(self._path) as temporary:
            temporary.write_text(json.dumps({**self._fields, "complete": complete}))


def _digest(paths: list[Path]) -> str:
    digest = hashlib.sha256()
    for path in paths:
        with path.open("rb") as file:
            while block := file.read(1 << 20):
                digest.update(block)
    return digest.hexdigest()
