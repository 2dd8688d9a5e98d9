"""Gesturing along with other apps' sound, through a real PulseAudio server on a private socket."""

import contextlib
import os
import subprocess
from pathlib import Path

from cospeech_host.virtual_pepper import wait_until


def private_environment(rig):
    folder = str(rig.scratch)
    no_bus = f"unix:path={folder}/no-bus"
    return {
        "PATH": os.environ["PATH"],
        "PULSE_SERVER": f"unix:{folder}/pulse",
        **dict.fromkeys(["HOME", "PULSE_RUNTIME_PATH", "PULSE_STATE_PATH"], folder),
        **dict.fromkeys(["DBUS_SESSION_BUS_ADDRESS", "DBUS_SYSTEM_BUS_ADDRESS"], no_bus),
    }


@contextlib.contextmanager
def running(rig, *command):
    with subprocess.Popen(command, env=private_environment(rig), stderr=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextlib.contextmanager
def pulseaudio(rig):
    socket = rig.scratch / "pulse"
    modules = [
        "module-null-sink sink_name=alsa_output.PCH.output-speakers rate=48000 norewinds=1",
        "module-null-source source_name=alsa_input.PCH.input-microphones",
        f"module-native-protocol-unix socket={socket} auth-anonymous=1",
    ]
    options = ["-n", "--daemonize=no", "--exit-idle-time=-1", "--use-pid-file=no", "--realtime=no"]
    with running(rig, "pulseaudio", *options, "--high-priority=no", *(f"--load={each}" for each in modules)):
        wait_until(socket.exists, what="PulseAudio")
        yield


def children(pid):
    return [
        child for path in Path(f"/proc/{pid}/task").glob("*/children") for child in path.read_text().split()
    ]


def test_it_gestures_to_another_apps_sound_and_survives_pulseaudio_going_away(need, rig):
    need.program("pulseaudio")
    need.program("parec")
    with pulseaudio(rig):
        rig.service.start({"source": "loudspeaker"})
        buffers = rig.service.status()["diagnostics"]["buffers"]
        wait_until(lambda: rig.service.status()["diagnostics"]["buffers"] > buffers + 5, what="audio")
        assert rig.service.status().items() >= {"source": "loudspeaker", "reason_code": "silence"}.items()
        with running(rig, "paplay", rig.wav(60)):
            rig.wait_for_lift()
            rig.wait_for(speaking=True, reason="")
    assert "PulseAudio" in rig.wait_for(state="running", reason_code="no_audio")["reason"]

    with pulseaudio(rig), running(rig, "paplay", rig.wav(60)):
        rig.wait_for(speaking=True, reason="")
        assert len(children(rig.program.pid)) == 1
        rig.service.stop()
        rig.wait_for(state="stopped")
        assert children(rig.program.pid) == []
    assert rig.calls("ALAudioDevice.subscribe") == []


def test_a_missing_parec_is_reported(make_rig):
    rig = make_rig()
    rig.launch(env={"PATH": str(rig.scratch)})
    rig.service.start({"source": "loudspeaker"})
    assert "parec cannot be run" in rig.wait_for(state="running", reason_code="no_audio")["reason"]
