"""Runs a Choregraphe behaviour, or one box, in a process of its own under the robot's Python.

The one argument is a JSON job. Reports go to standard output as JSON lines. A line on standard input names
an input to stimulate, and the end of the input stops the behaviour.
"""

import json
import logging
import os
import sys
import threading
import traceback
from xml.etree import ElementTree

import qi

MYPY = False
if MYPY:
    from typing import Any, Callable, Dict, List, Optional, Tuple

ON_LOAD, START, STOP, FROM_MEMORY = "0", "2", "3", "4"  # input natures
STOPPED = "1"  # output nature
BANG = "1"  # port type
BOOL, INT, FLOAT = "0", "1", "2"  # parameter types
RADIANS_PER_DEGREE = 0.017453292519943295


def native(value):
    # type: (Any) -> Any
    """Boxes get byte strings under Python 2."""
    return value.encode("utf-8") if str is bytes and isinstance(value, type(b"".decode())) else value


def in_background(work, *args):
    # type: (Callable[..., Any], *Any) -> None
    thread = threading.Thread(target=work, args=args)
    thread.daemon = True
    thread.start()


class Run(object):
    def __init__(self, job):
        # type: (Dict[str, Any]) -> None
        self.job = job
        self.ended = threading.Event()
        self._reports = os.fdopen(os.dup(1), "w")
        self._lock = threading.Lock()
        os.dup2(2, 1)  # what boxes and qi print goes to the log
        self.session = qi.Session()
        self.session.connect(os.environ["QI_URL"])

    def report(self, *fields):
        # type: (*Any) -> None
        with self._lock:
            self._reports.write(json.dumps(fields, default=repr) + "\n")
            self._reports.flush()

    def fail(self, box_name):
        # type: (str) -> None
        self.report("failed", box_name, traceback.format_exc())
        self.ended.set()


class Box(object):
    def __init__(self, element, parent, run):
        # type: (Any, Optional[Box], Run) -> None
        self.element, self.parent, self.run = element, parent, run
        self.name = native(element.get("name"))
        self.ports = {port.get("id"): port for port in element if port.tag in ("Input", "Output")}
        self.parameters = {each.get("name"): parameter_value(each) for each in element.findall("Parameter")}
        diagram = "Timeline/BehaviorLayer/BehaviorKeyframe/Diagram/"
        self.links = element.findall(diagram + "Link")
        self.children = {each.get("id"): Box(each, self, run) for each in element.findall(diagram + "Box")}
        self.subscribers = []  # type: List[Any]
        self.entered = False
        self.topic = ""
        self.script = None  # type: Any

    def port(self, name):
        # type: (str) -> Any
        return next((port for port in self.ports.values() if port.get("name") == name), None)

    def load(self):
        # type: () -> None
        source = (self.element.findtext("script/content") or "").strip()
        if source and self.script is None:
            scope = {"GeneratedClass": generated_class(self), "ALProxy": self.run.session.service}
            exec(compile(source, self.name, "exec", 0, True), scope)
            self.script = scope["MyClass"]()
        self.call("onLoad")

    def unload(self):
        # type: () -> None
        self.leave()
        self.call("onUnload")

    def call(self, hook, *args):
        # type: (str, *Any) -> None
        try:
            getattr(self.script, hook, lambda *args: None)(*args)
        except Exception as error:
            if self.port("onError") is None:
                self.run.fail(self.name)
            else:
                self.fire(self.port("onError"), str(error))

    def stimulate(self, port, value):
        # type: (Any, Any) -> None
        if port.get("nature") == START:
            self.enter()
        self.pass_on("0", port, value)
        self.call("onInput_" + port.get("name"), *([] if port.get("type") == BANG else [native(value)]))
        if port.get("nature") == STOP and self.script is None:
            self.finish()

    def stimulate_named(self, name, value):
        # type: (str, Any) -> None
        if self.port(name) is None:
            raise LookupError("the box has no input %s" % name)
        self.stimulate(self.port(name), value)

    def fire(self, port, value=None):
        # type: (Any, Any) -> None
        self.run.report("output", self.name, port.get("name"), value)
        if port.get("nature") == STOPPED:
            self.leave()
        if self.parent is not None:
            self.parent.pass_on(self.element.get("id"), port, value)
        elif port.get("nature") == STOPPED:
            self.run.ended.set()

    def finish(self):
        # type: () -> None
        for port in self.element.findall("Output[@nature='%s']" % STOPPED)[:1]:
            self.fire(port)

    def pass_on(self, owner, port, value):
        # type: (str, Any, Any) -> None
        """Follow the links of this box's diagram that leave a port. Owner 0 is this box."""
        for link in self.links:
            if self.entered and (link.get("outputowner"), link.get("indexofoutput")) == (
                owner,
                port.get("id"),
            ):
                box = self if link.get("inputowner") == "0" else self.children[link.get("inputowner")]
                act = box.fire if box is self else box.stimulate
                in_background(box.guarded, act, box.ports[link.get("indexofinput")], value)

    def guarded(self, work, *args):
        # type: (Callable[..., Any], *Any) -> None
        try:
            work(*args)
        except Exception:
            self.run.fail(self.name)

    def enter(self):
        # type: () -> None
        """Start whatever the box holds: a diagram, a dialog or an animation."""
        if self.entered:
            return
        self.entered = True
        for child in self.children.values():
            child.guarded(child.load)
        for port in self.element.findall("Input[@nature='%s']" % FROM_MEMORY):
            self.watch(port.get("stm_value_name"), lambda value, port=port: self.pass_on("0", port, value))
        for port in self.element.findall("Input[@nature='%s']" % ON_LOAD):
            self.pass_on("0", port, None)
        if self.element.findtext("dialogFile"):
            self.start_dialog()
        if self.element.findall("Timeline/ActuatorList/ActuatorCurve"):
            in_background(self.guarded, self.animate)

    def leave(self):
        # type: () -> None
        if not self.entered:
            return
        self.entered = False
        while self.subscribers:
            subscriber, link = self.subscribers.pop()
            subscriber.signal.disconnect(link)
        for child in self.children.values():
            child.unload()
        if self.topic:
            dialog = self.run.session.service("ALDialog")
            dialog.unsubscribe(self.topic)
            dialog.unloadTopic(self.topic)

    def watch(self, event, callback):
        # type: (str, Callable[..., None]) -> None
        subscriber = self.run.session.service("ALMemory").subscriber(event)
        self.subscribers.append((subscriber, subscriber.signal.connect(callback)))

    def start_dialog(self):
        # type: () -> None
        """A dialog box's outputs fire when its topic sets the variables of the same names."""
        dialog = self.run.session.service("ALDialog")
        path = os.path.join(self.run.job["folder"], self.element.findtext("dialogFile").lstrip("/"))
        with open(path) as lines:
            for line in list(lines)[1:]:
                if line.strip():
                    self.topic = dialog.loadTopic(
                        os.path.join(os.path.dirname(path), line.split(":")[1].strip())
                    )
        for port in self.element.findall("Output"):
            self.watch(port.get("name"), lambda value, port=port: in_background(self.fire, port, value))
        dialog.activateTopic(self.topic)
        dialog.subscribe(self.topic)

    def animate(self):
        # type: () -> None
        timeline = self.element.find("Timeline")
        curves = [each for each in timeline.findall("ActuatorList/ActuatorCurve") if each.get("mute") != "1"]
        fps = float(timeline.get("fps"))
        self.run.session.service("ALMotion").angleInterpolationBezier(
            [curve.get("actuator") for curve in curves],
            [[int(key.get("frame")) / fps for key in curve] for curve in curves],
            [[bezier_point(key, curve.get("actuator"), fps) for key in curve] for curve in curves],
        )
        self.finish()


def bezier_point(key, joint, fps):
    # type: (Any, str, float) -> Any
    scale = 1.0 if joint.endswith("Hand") else RADIANS_PER_DEGREE
    handles = {
        each.get("side"): [
            3,
            float(each.get("abscissaParam")) / fps,
            float(each.get("ordinateParam")) * scale,
        ]
        for each in key
    }
    angle = float(key.get("value")) * scale
    return [angle] + [handles.get(side, [3, 0.0, 0.0]) for side in ("left", "right")] if handles else angle


def parameter_value(parameter):
    # type: (Any) -> Any
    converters = {BOOL: lambda text: text == "1", INT: int, FLOAT: float}  # type: Dict[str, Any]
    return converters.get(parameter.get("content_type"), native)(parameter.get("value"))


def generated_class(box):
    # type: (Box) -> Any
    def output(port):
        # type: (Any) -> Any
        return lambda self, *value: box.fire(port, *value)

    members = {
        "__init__": lambda self, *args: None,
        "logger": logging.getLogger(box.name),
        "session": lambda self: box.run.session,
        "getName": lambda self: box.name,
        "getParameter": lambda self, name: native(box.parameters[name]),
        "packageUid": lambda self: native(box.run.job["uuid"]),
        "behaviorAbsolutePath": lambda self: native(box.run.job["folder"]),
    }
    members.update((port.get("name"), output(port)) for port in box.element.findall("Output"))
    return type("GeneratedClass", (object,), members)


def top_box(run):
    # type: (Run) -> Box
    project = ElementTree.parse(run.job["xar"]).getroot()
    for element in project.iter():
        element.tag = element.tag.rpartition("}")[2]
    found = [each for each in project.iter("Box") if run.job["box"] in ("", each.get("name"))]
    if not found:
        raise LookupError("no such box")
    box = Box(found[0], None, run)
    for name, value in run.job["parameters"].items():
        if name not in box.parameters:
            raise LookupError("the box has no parameter %r" % name)
        box.parameters[name] = value
    box.load()
    return box


def obey(run, box):
    # type: (Run, Box) -> None
    for line in iter(sys.stdin.readline, ""):
        name, value = json.loads(line)
        in_background(box.guarded, box.stimulate_named, name, value)
    run.ended.set()


def main():
    # type: () -> None
    logging.basicConfig(level=logging.INFO)
    run = Run(json.loads(sys.argv[1]))
    try:
        box = top_box(run)
        run.report("loaded")
        in_background(obey, run, box)
        run.ended.wait()
        box.unload()
    except Exception:
        run.fail(run.job["box"])
    os._exit(0)  # a box's thread may still be inside a call


if __name__ == "__main__":
    main()
