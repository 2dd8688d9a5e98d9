"""The real service on a virtual Pepper, with two models whose motion is easy to tell apart.

Every test that uses `rig` or `make_rig` ends with the same checks: the commands were finite, in range and
smooth, and the robot is as it was found.
"""

import contextlib
import json
import shutil
import tempfile
import time
from pathlib import Path

import numpy as np
import pytest
import soundfile

from cospeech.joints import JOINTS, REST_RAD, TOP_SPEED_RAD_S, mirror, to_unit
from cospeech.safety import MAX_ACCELERATION_RAD_S2
from cospeech_host.virtual_pepper import VirtualPepper, wait_until

TICK_S = 0.02
LIFT_RAD = 0.4
ABILITY_KEYS = ("abilities", "awareness_paused")


def write_one_armed_model(folder, side):
    """During speech it lifts one arm, turns the head that way, and bends the elbow with the sound."""
    from cospeech_training.export import Graph, quantise, write_model

    pose = REST_RAD.copy()
    pose[JOINTS.index("LShoulderPitch")] -= LIFT_RAD
    pose[JOINTS.index("LShoulderRoll")] += 0.2
    pose[JOINTS.index("HeadYaw")] += 0.2
    unit = to_unit(pose if side == "L" else mirror(pose), JOINTS)
    weights = np.zeros((26, len(JOINTS)))
    weights[:, JOINTS.index(f"{side}ElbowRoll")] = 0.012
    graph = Graph()
    scores = graph.dense(graph.input("features", 26, limit=4), weights, np.log(unit / (1 - unit)))
    graph.output("pose", graph.logistic(scores))
    calibration = [{"features": np.linspace(-4, 4, 50)[:, None].repeat(26, axis=1)}]
    card = {"kind": "gesture", "joints": list(JOINTS), "features": "logfb26", "step_frames": 1}
    write_model(
        folder, quantise(graph, calibration), {**card, "lookahead_frames": 0, "kalman": {"q": 0.5, "r": 0.01}}
    )


class Rig:
    def __init__(self, pepper, scratch, speech):
        self.pepper, self.scratch, self.speech = pepper, scratch, speech
        self.data_folder = pepper.home / ".local/share/cospeech"
        self.found = self.abilities()
        self.since_s = 0.0

    def launch(self, **options):
        self.program = self.pepper.launch_service(**options)
        if options.get("wait", True):
            self.service = self.pepper.service("CoSpeech")

    def abilities(self):
        state = self.pepper.state()
        return {key: state[key] for key in ABILITY_KEYS}

    def wait_for(self, **wanted):
        try:
            return wait_until(lambda: wanted.items() <= (status := self.service.status()).items() and status)
        except TimeoutError:
            pytest.fail(f"wanted {wanted}, but the status is {self.service.status()}\n{self.program.log()}")

    def commanded(self, joint):
        """How far the latest command, if it is recent, puts a joint from rest."""
        commands = [each for each in self.pepper.commands(time.monotonic() - 0.2) if joint in each.names]
        if not commands:
            return 0.0
        return commands[-1].angles[commands[-1].names.index(joint)] - REST_RAD[JOINTS.index(joint)]

    def wait_for_lift(self, side="L", at_least_rad=LIFT_RAD / 2):
        joint = f"{side}ShoulderPitch"
        wait_until(lambda: -self.commanded(joint) > at_least_rad, what=f"{joint} to lift")

    def talk(self):
        self.pepper.play_audio(self.speech, loop=True)

    def gesture(self, *options):
        self.service.start(*options)
        self.talk()
        self.wait_for_lift()

    def wait_for_commands(self, count):
        since_s = time.monotonic()
        wait_until(lambda: len(self.pepper.commands(since_s)) >= count, what=f"{count} commands")

    def wav(self, seconds, name="speech.wav"):
        path = self.scratch / name
        soundfile.write(path, np.resize(self.speech, int(seconds * 16000)), 16000)
        return str(path)

    def sounds(self, state="started"):
        heard = self.pepper.sounds(self.since_s)
        return [sound for sound in heard if (sound.source, sound.state) == ("loudspeaker", state)]

    def calls(self, target):
        return self.pepper.calls(target, self.since_s)

    def finish(self):
        self.pepper.clear_faults()
        self.pepper.stop_audio()
        if self.program.is_running():
            self.service.stop()
            self.wait_for(state="stopped", queued=0, started=False)
        self.check_commands()
        assert "Traceback" not in self.program.log()
        wait_until(lambda: self.abilities() == self.found, what="the abilities to be put back")
        state = self.pepper.state()
        assert not state["audio_subscribers"] and not state["loudspeaker_playing"]
        wait_until(lambda: not list(self.scratch.glob("cospeech-say-*")), what="the speech files to go")

    def check_commands(self):
        assert self.pepper.violations(self.since_s) == []
        trace = self.pepper.command_trace(self.since_s)
        if len(trace.times_s) < 3:
            return
        angles, measured = trace.of(JOINTS), self.pepper.joint_trace(self.since_s - 1)
        assert np.isfinite(angles[:, 2:]).all()
        most_step = TOP_SPEED_RAD_S / 2 * TICK_S
        is_break = np.diff(trace.times_s) > 0.2
        for index in np.flatnonzero((np.abs(np.diff(angles, axis=0)) > most_step).any(axis=1)) + 1:
            # Only a fresh start may leave the last command, and then it starts from where the joints are.
            near = np.abs(measured.times_s - trace.times_s[index]) < 0.5
            is_far = (np.abs(measured.of(JOINTS)[near] - angles[index]) > most_step).any(axis=1)
            assert is_break[index - 1] and not is_far.all(), f"command {index} jumps"
        is_unbroken = np.convolve(is_break, np.ones(4))[2:-2] == 0
        changes = np.abs(np.diff(angles, 2, axis=0))[is_unbroken]
        assert not (changes > MAX_ACCELERATION_RAD_S2 * TICK_S**2 + 1e-6).any()


@pytest.fixture(scope="session")
def one_armed_models(need, tmp_path_factory):
    need.module("tflite")
    folder = tmp_path_factory.mktemp("models")
    write_one_armed_model(folder / "left", "L")
    write_one_armed_model(folder / "right", "R")
    return folder


@pytest.fixture(scope="session")
def open_rig(need, robot_python, one_armed_models, sample_speech):
    need.module("qi")

    @contextlib.contextmanager
    def opened(**options):
        # Not tmp_path: a socket's path must be short.
        with tempfile.TemporaryDirectory() as folder:
            scratch = Path(folder)
            env = {"TMPDIR": folder, "PULSE_SERVER": f"unix:{scratch / 'pulse'}"}
            with VirtualPepper(home=scratch / "nao", python=robot_python, env=env, **options) as pepper:
                rig = Rig(pepper, scratch, sample_speech[7000:])
                shutil.copytree(one_armed_models, rig.data_folder / "models")
                (rig.data_folder / "settings.json").write_text(json.dumps({"model": "left"}))
                yield rig

    return opened


@pytest.fixture
def make_rig(open_rig):
    """A robot of this test's own, on which the service is not yet launched."""
    with contextlib.ExitStack() as stack:

        def make(**options):
            rig = stack.enter_context(open_rig(**options))
            stack.callback(rig.finish)
            return rig

        yield make


@pytest.fixture(scope="module")
def shared_rig(open_rig):
    with open_rig() as rig:
        rig.launch()
        yield rig


@pytest.fixture
def rig(shared_rig):
    """A robot shared by the tests of one file, with the service running and stopped."""
    rig = shared_rig
    rig.since_s, settings = time.monotonic(), rig.service.getSettings()
    yield rig
    try:
        rig.finish()
    finally:
        for name in settings.keys() - {"style"}:
            rig.service.setSetting(name, settings[name])
