"""Audio to the motion that the robot would make."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from tqdm import tqdm

from cospeech.errors import CospeechError
from cospeech.features import SAMPLE_RATE_HZ
from cospeech.gaze.gazer import Gaze
from cospeech.gaze.model import load_gaze_model
from cospeech.joints import POSE_RATE_HZ, REST_RAD
from cospeech.live import LiveMotion
from cospeech.model import load_model
from cospeech.offline import OfflineMotion
from cospeech.safety import SafetyStage
from cospeech.style import PRESETS, Style
from cospeech_host.audio_file import stream_audio
from cospeech_host.motion_file import Motion, write_motion
from cospeech_host.paths import find_model

MICROPHONE_BUFFER_SAMPLES = 1365
_SAMPLES_PER_TICK = SAMPLE_RATE_HZ // POSE_RATE_HZ


def live_targets(motion: LiveMotion, blocks: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
    """Each tick's target while the audio lasts. A buffer is heard once its last sample is spoken."""
    pending = np.zeros(0, np.int16)
    heard_samples = tick_sample = 0
    for block in blocks:
        pending = np.concatenate((pending, block))
        end_sample = heard_samples + len(pending)
        targets = []
        while tick_sample < end_sample:
            if tick_sample >= heard_samples + MICROPHONE_BUFFER_SAMPLES:
                motion.hear(pending[:MICROPHONE_BUFFER_SAMPLES])
                pending = pending[MICROPHONE_BUFFER_SAMPLES:]
                heard_samples += MICROPHONE_BUFFER_SAMPLES
            targets.append(motion.tick())
            tick_sample += _SAMPLES_PER_TICK
        yield np.array(targets).reshape(-1, len(REST_RAD))


def offline_targets(motion: OfflineMotion, blocks: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
    yield from map(motion.feed, blocks)
    yield motion.finish()


def synthesise_blocks(
    model_dir: str | Path,
    blocks: Iterable[np.ndarray],
    live: bool = False,
    seed: int = 0,
    style: Style | None = None,
    safety: SafetyStage | None = None,
    gaze: Gaze | None = None,
) -> np.ndarray:
    model = load_model(model_dir)
    motion = LiveMotion(model, seed, gaze) if live else OfflineMotion(model, seed, gaze)
    motion.style = style or Style()
    safety = safety or SafetyStage()
    targets = (
        live_targets(motion, blocks) if isinstance(motion, LiveMotion) else offline_targets(motion, blocks)
    )
    return np.concatenate([safety.limit(rows) for rows in targets])


def synthesise(
    model_dir: str | Path,
    samples: np.ndarray,
    live: bool = False,
    seed: int = 0,
    style: Style | None = None,
    safety: SafetyStage | None = None,
    gaze: Gaze | None = None,
) -> np.ndarray:
    """50 Hz poses: quantised, filtered and limited. Pass `safety` to read its counts afterwards."""
    return synthesise_blocks(model_dir, [samples], live, seed, style, safety, gaze)


def synthesise_file(
    audio: str, out: str, model: str, seed: int, live: bool, style: str, gaze_model: str = ""
) -> None:
    if style.lower() not in PRESETS:
        raise CospeechError(f"no style '{style}'; the styles are {', '.join(PRESETS)}")
    if Path(out).suffix.lower() != ".csv":
        raise CospeechError(f"--out must name a .csv file, not {out}")
    gaze = Gaze(load_gaze_model(find_model(gaze_model, "gaze")), seed) if gaze_model else None
    blocks = _with_progress(stream_audio(audio))
    poses = synthesise_blocks(find_model(model), blocks, live, seed, PRESETS[style.lower()], gaze=gaze)
    write_motion(out, Motion.from_poses(poses))
    print(f"Wrote {len(poses) / POSE_RATE_HZ:.1f} s of motion to {out}")
    if np.allclose(poses, REST_RAD):
        print(f"No speech was heard in {audio}, so the robot stays at rest")


def _with_progress(blocks: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
    with tqdm(desc="Audio heard", unit=" s", unit_scale=True, delay=1, leave=False, disable=None) as progress:
        for block in blocks:
            yield block
            progress.update(len(block) / SAMPLE_RATE_HZ)
