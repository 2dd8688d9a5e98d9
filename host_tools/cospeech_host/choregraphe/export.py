"""Writes an animation as .qianim, or as a timeline box in a Choregraphe behaviour or project."""

import re
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement

import numpy as np

from cospeech.errors import CospeechError
from cospeech_host.atomic import replacing, replacing_folder
from cospeech_host.choregraphe.animation import FIRST_FRAME, Animation, animate
from cospeech_host.choregraphe.keyframes import FPS, Curve
from cospeech_host.choregraphe.pml import pml_text, xml_text
from cospeech_host.motion_file import read_motion

_START_LABEL = "motion starts"
_XAR_NAMESPACE = "http://www.aldebaran-robotics.com/schema/choregraphe/project.xsd"
_PORTS = (("Input", "onLoad", 0), ("Input", "onStart", 2), ("Input", "onStop", 3), ("Output", "onStopped", 1))


def _add(parent: Element, tag: str, **attributes: object) -> Element:
    return SubElement(parent, tag, {name: str(value) for name, value in attributes.items()})


def _handles(curve: Curve, index: int) -> Iterator[tuple[str, float]]:
    """Each side's reach in frames. At a third of the span, a Bezier is the cubic that was fitted."""
    for side, neighbour in (("left", index - 1), ("right", index + 1)):
        if 0 <= neighbour < len(curve.positions):
            yield side, (curve.positions[neighbour] - curve.positions[index]) / 3


def _add_keys(parent: Element, joint: str, curve: Curve, for_timeline: bool) -> None:
    scale = 1.0 if joint.endswith("Hand") else np.degrees(1.0)
    key_style = {"smooth": 1, "symmetrical": 0} if for_timeline else {}
    handle_style = {"interpType": "bezier"} if for_timeline else {}
    for index, (position, value) in enumerate(zip(curve.positions, curve.values, strict=True)):
        key = _add(parent, "Key", frame=FIRST_FRAME + position, value=f"{value * scale:.5f}", **key_style)
        for side, reach in _handles(curve, index):
            rise = reach * curve.slopes[index] * scale
            _add(
                key,
                "Tangent",
                side=side,
                **handle_style,
                abscissaParam=f"{reach:.5f}",
                ordinateParam=f"{rise:.5f}",
            )


def qianim_text(animation: Animation) -> str:
    root = Element("Animation", typeVersion="2.0")
    _add(_add(root, "Labels", fps=FPS), "Label", frame=animation.start_frame).text = _START_LABEL
    for joint, curve in animation.curves.items():
        unit = "dimensionless" if joint.endswith("Hand") else "degree"
        parent = _add(root, "ActuatorCurve", fps=FPS, actuator=joint, mute="false", unit=unit)
        _add_keys(parent, joint, curve, for_timeline=False)
    return xml_text(root)


def _add_box(parent: Element, name: str, number: int, picture: str) -> Element:
    box = _add(parent, "Box", name=name, id=number, localization=8, tooltip="", x=200, y=60)
    _add(box, "bitmap").text = f"media/images/box/{picture}.png"
    _add(_add(box, "script", language=4), "content")
    for port, (tag, port_name, nature) in enumerate(_PORTS, 1):
        _add(
            box,
            tag,
            name=port_name,
            type=1,
            type_size=1,
            nature=nature,
            inner=int(port == 1),
            tooltip="",
            id=port,
        )
    return box


def _add_diagrams(timeline: Element, frames: dict[str, int]) -> list[Element]:
    layer = _add(timeline, "BehaviorLayer", name="behavior_layer1")
    return [
        _add(_add(layer, "BehaviorKeyframe", name=name, index=at), "Diagram") for name, at in frames.items()
    ]


def xar_text(animation: Animation, name: str) -> str:
    project = Element("ChoregrapheProject", xmlns=_XAR_NAMESPACE, xar_version="3")
    root = _add_box(project, "root", -1, "root")
    (diagram,) = _add_diagrams(_add(root, "Timeline", enable=0), {"keyframe1": 1})
    box = _add_box(diagram, name, 1, "box-timeLine")
    _add(diagram, "Link", inputowner=1, indexofinput=2, outputowner=0, indexofoutput=2)
    _add(diagram, "Link", inputowner=0, indexofinput=4, outputowner=1, indexofoutput=4)
    timeline = _add(
        box, "Timeline", enable=1, fps=FPS, start_frame=1, end_frame=-1, size=animation.last_frame
    )
    _add_diagrams(timeline, {"to rest": 1, _START_LABEL: animation.start_frame})
    actuators = _add(timeline, "ActuatorList", model="juliette")
    for joint, curve in animation.curves.items():
        parent = _add(
            actuators, "ActuatorCurve", name="value", actuator=joint, mute=0, unit=int("Hand" in joint)
        )
        _add_keys(parent, joint, curve, for_timeline=True)
    return xml_text(project)


def _manifest_text(name: str) -> str:
    package = Element(
        "package", uuid=re.sub(r"[^a-z0-9_-]", "-", f"motion-{name}".lower())[:50], version="0.0.1"
    )
    _add(_add(package, "names"), "name", lang="en_US").text = name
    _add(_add(package, "supportedLanguages"), "language").text = "en_US"
    _add(_add(package, "contents"), "behaviorContent", path=".")
    requirements = _add(package, "requirements")
    _add(requirements, "naoqiRequirement", minVersion="2.5")
    _add(requirements, "robotRequirement", model="JULIETTE")
    return xml_text(package)


def _write_project(folder: Path, animation: Animation, name: str) -> None:
    texts = {
        "behavior.xar": xar_text(animation, name),
        "manifest.xml": _manifest_text(name),
        "motion.pml": pml_text(name, ["behavior.xar"]),
    }
    if folder.is_dir() and {path.name for path in folder.iterdir()} not in (set(), set(texts)):
        raise CospeechError(f"{folder} holds other files than an earlier export; choose another folder")
    with replacing_folder(folder) as temporary:
        for file, text in texts.items():
            (temporary / file).write_text(text, "utf-8")


def export(source: Path, out: Path, tame: bool = False) -> str:
    """Returns a summary. `out` ends in .qianim or .xar, or has no suffix and becomes a project folder."""
    kind = out.suffix.lower()
    if kind not in (".qianim", ".xar", ""):
        raise CospeechError(f"cannot write {out}: give a name ending in .qianim or .xar, or a folder")
    motion = read_motion(source)
    animation = animate(motion, tame)
    name = "".join(filter(str.isprintable, out.stem)) or "motion"
    if kind:
        with replacing(out) as temporary:
            temporary.write_text(
                xar_text(animation, name) if kind == ".xar" else qianim_text(animation), "utf-8"
            )
    else:
        _write_project(out, animation, name)
    keys = sum(len(curve.positions) for curve in animation.curves.values())
    error_deg = np.degrees(animation.errors_rad(motion).max())
    return (
        f"{out}: {keys} keys for {motion.angles.size} angles, at most {error_deg:.2f} degrees off. "
        f"The motion starts at frame {animation.start_frame} ({animation.start_frame / FPS:.2f} s)."
    )
