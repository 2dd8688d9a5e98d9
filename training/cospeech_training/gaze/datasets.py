"""Two published data sets, read as they are distributed."""

from pathlib import Path
from xml.etree import ElementTree

import numpy as np
from tqdm import tqdm

from cospeech.errors import CospeechError
from cospeech.gaze.model import AWAY, NO_LABEL, PARTNER, TOPIC
from cospeech_host.motion_file import interpolate
from cospeech_host.tables import read_table
from cospeech_training.gaze.corpus import GAZE, RATE_HZ, SPEECH, Corpus, Stream, Take
from cospeech_training.gaze.tiers import PRESENT, Annotation, Tier, frame_at

_AMI_REGIONS = {
    "person": PARTNER,
    "slide-screen": TOPIC,
    "whiteboard": TOPIC,
    "table": AWAY,
    "unspecified": AWAY,
}
_HEAD_EYE_RATE_HZ = 60
_ASIDE_DEG = 10.0
_EYES_ASIDE_DEG = 3.0
_MOST_EYE_DEG = 60.0  # Beyond it, the tracker has lost the eye.


def read_if_known(source: Path) -> Corpus | None:
    if focus_files := sorted(source.glob("focus/*.foa.xml")):
        return Corpus(
            [_ami_take(path) for path in tqdm(focus_files, "Reading", unit="take", delay=1, disable=None)],
            "Real gaze labels and timed words from the AMI meetings, one take a participant. A person is "
            "'partner'; the slides and whiteboard are 'topic'; the table and anything else are 'away'.",
            "AMI Meeting Corpus, labelled by the AMI Consortium's annotators, CC BY 4.0",
        )
    if angle_files := sorted(source.glob("head_eye_angle*.txt")):
        return Corpus(
            [_head_eye_take(path) for path in angle_files],
            "Real head and eye angles of people in one conversation. The columns are undocumented, and are "
            "read as head pitch, roll and yaw, then eye pitch and yaw, at 60 frames a second. There are no "
            "labels: 'gaze' is cut from head and eye angles together, so it already tells something of the "
            "head; 'eyes' is cut from the eye angles alone.",
            "Lee and Deng",
        )
    return None


def _elements(path: Path, tag: str) -> list[tuple[float, float, ElementTree.Element]]:
    try:
        return [
            (float(each.attrib["starttime"]), float(each.attrib["endtime"]), each)
            for each in ElementTree.parse(path).iter(tag)
            if "starttime" in each.attrib and "endtime" in each.attrib
        ]
    except (ElementTree.ParseError, ValueError) as error:
        raise CospeechError(f"{path}: not an AMI annotation file ({error})") from None


def _ami_take(focus_file: Path) -> Take:
    name, root = focus_file.name.removesuffix(".foa.xml"), focus_file.parents[1]
    looks = [
        Annotation(a, b, e.get("place") or e.get("type", "")) for a, b, e in _elements(focus_file, "foa")
    ]
    # Some files close with a label that runs backwards, to the meeting's official end.
    focus = Tier(focus_file, "foa", [look for look in looks if look.start_s < look.end_s])
    frames = frame_at(focus.end_s())
    targets = focus.stream(frames, _AMI_REGIONS)
    speaking = np.zeros(frames, np.int8)
    for start_s, end_s, _ in _elements(root / "words" / f"{name}.words.xml", "w"):
        speaking[frame_at(start_s) : frame_at(end_s)] = 1
    streams = {
        SPEECH: Stream((NO_LABEL, PRESENT), speaking),
        GAZE: Stream(tuple(_AMI_REGIONS.get(label, label) for label in targets.labels), targets.codes),
        "target": targets,
    }
    # The meetings of a series, such as IS1008a to IS1008d, have the same four people.
    return Take(name, name.split(".")[0].rstrip("abcde"), streams)


def _head_eye_take(path: Path) -> Take:
    columns = ["pitch", "roll", "yaw", "eye pitch", "eye yaw"]
    rows = read_table(path, columns, has_header=False).numbers(columns)
    rows[(np.abs(rows[:, 3:]) > _MOST_EYE_DEG).any(axis=1), 3:] = np.nan
    times_s = np.arange(len(rows)) / _HEAD_EYE_RATE_HZ
    rows = interpolate(times_s, rows, np.arange(frame_at(times_s[-1])) / RATE_HZ)
    head_deg, eyes_deg = rows[:, :3], rows[:, 3:]
    streams = {
        # Subtracting the eyes, not adding them, is what gathers the gaze on the two other people.
        GAZE: _directions(head_deg[:, [0, 2]] - eyes_deg, _ASIDE_DEG),
        "eyes": _directions(eyes_deg, _EYES_ASIDE_DEG),
    }
    return Take(path.stem, path.stem, streams, np.radians(head_deg))


def _directions(pitch_yaw_deg: np.ndarray, aside_deg: float) -> Stream:
    """A grid of three by three. Which sign is up or left is not known."""
    cells = np.digitize(pitch_yaw_deg, (-aside_deg, aside_deg)) @ (3, 1)
    labels = (NO_LABEL, *(f"pitch{pitch} yaw{yaw}" for pitch in "-0+" for yaw in "-0+"))
    return Stream(labels, np.where(np.isnan(pitch_yaw_deg).any(axis=1), 0, cells + 1).astype(np.int8))
