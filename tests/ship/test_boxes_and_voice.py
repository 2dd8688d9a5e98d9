"""The boxes' real scripts, the activity and the topics, under the robot's Python with the real service."""

import re
import shutil
import time

import pytest
import soundfile
from ship_support import crash, speak, status, wait_for_gesture, wait_for_status

from cospeech.style import PRESETS
from cospeech_host.paths import PROJECT_ROOT
from cospeech_host.virtual_pepper.waiting import wait_until

BOXES = PROJECT_ROOT / "behavior/boxes/behavior.xar"
ACTIVITY = PROJECT_ROOT / "behavior/main/behavior.xar"
LISTEN, SAY, PLAY = "Gesture While Listening", "Say With Gestures", "Play With Gestures"
LAST_UPLOADED = ".lastUploadedChoregrapheBehavior"
STOPPED = [("onStopped", None)]


def spoken(pepper):
    return " ".join(call.args[0] for call in pepper.calls("ALTextToSpeech.sayToFile"))


def focused(pepper):
    return pepper.service("ALAutonomousLife").focusedActivity()


def test_a_box_in_someone_elses_project_revives_the_service_and_saves_no_style(installed, sample_speech):
    crash(installed)
    box = installed.run_box(BOXES, LISTEN, {"Style": "lively"})
    wait_for_status(installed, source="listen")
    wait_for_gesture(installed, installed.play_audio(sample_speech, loop=True))
    service = installed.service("CoSpeech")
    assert service.getSettings()["style"] == "natural"
    assert service.smaller() == pytest.approx(
        PRESETS["lively"].size - 0.2
    )  # So the box's style was in force.
    box.stimulate("onStop")
    assert box.wait() == STOPPED
    assert not status(installed)["started"]


def test_the_listening_box_ends_when_the_head_is_touched(installed):
    box = installed.run_box(BOXES, LISTEN)
    wait_for_status(installed, started=True)
    installed.touch()
    assert box.wait() == STOPPED


def test_the_say_box_speaks_its_parameter_or_its_input(installed):
    assert installed.run_box(BOXES, SAY, {"Text": "Déjà vu.", "Style": "calm"}).wait() == STOPPED
    assert installed.run_box(BOXES, SAY, input_name="text", value="^run(wave) Yes.").wait() == STOPPED
    assert spoken(installed) == "Déjà vu. Yes."
    assert installed.commands()


def test_unloading_the_say_box_silences_it_and_leaves_listening_on(installed):
    installed.service("CoSpeech").start()
    box = installed.run_box(BOXES, SAY, {"Text": "This sentence goes on and on. " * 50})
    wait_until(installed.sounds)
    box.stop()
    assert (status(installed)["queued"], status(installed)["started"]) == (0, True)


def test_the_play_box_finds_a_file_attached_to_the_project(installed, sample_speech, tmp_path):
    (tmp_path / "behavior_1").mkdir()
    xar = shutil.copy(BOXES, tmp_path / "behavior_1")
    soundfile.write(tmp_path / "bonjour à tous.wav", sample_speech[8000:24000], 16000)
    assert installed.run_box(xar, PLAY, {"File": "/../bonjour à tous.wav"}).wait() == STOPPED
    assert [sound.state for sound in installed.sounds() if "bonjour" in sound.what] == ["started", "finished"]
    assert installed.commands()
    for file, complaint in (("", "Choose a WAV file"), ("/gone.wav", "gone.wav")):
        ((output, message),) = installed.run_box(xar, PLAY, {"File": file}).wait()
        assert output == "onError" and complaint in message


def test_a_box_says_so_when_cospeech_is_not_installed(pepper):
    assert pepper.run_box(BOXES, SAY).wait() == [
        ("onError", "The cospeech package is not installed on this robot.")
    ]


@pytest.mark.parametrize(
    ("language", "start", "bigger", "smaller", "stop"),
    [
        ("English", "start gesturing", "bigger gestures", "gesture less", "stop gesturing"),
        (
            "French",
            "fais des gestes",
            "des gestes plus grands",
            "des gestes plus petits",
            "arrête les gestes",
        ),
        ("Japanese", "ジェスチャーして", "もっと大きく動いて", "もっと小さく動いて", "ジェスチャーをやめて"),
    ],
    ids=["enu", "frf", "jpj"],
)
def test_spoken_commands(installed, language, start, bigger, smaller, stop):
    installed.service("ALDialog").setLanguage(language)
    service = installed.service("CoSpeech")
    speak(installed, start)
    wait_for_status(installed, started=True)
    for phrase, size in ((bigger, 1.2), (smaller, 1.0)):
        speak(installed, phrase)
        wait_until(lambda size=size: service.getSettings()["size"] == size)
    speak(installed, stop)
    wait_for_status(installed, started=False)


def test_a_spoken_stop_after_a_crash_restores_what_was_paused(installed):
    wait_for_status(installed, state="stopped")
    before = installed.state()["abilities"]
    installed.service("CoSpeech").start()
    wait_until(lambda: installed.state()["abilities"] != before)
    crash(installed)
    speak(installed, "stop gesturing")
    wait_for_status(installed, state="stopped")
    assert installed.state()["abilities"] == before


@pytest.mark.parametrize("way_out", ["voice", "touch"])
def test_the_trigger_sentence_opens_the_activity_and_there_is_a_way_out(installed, way_out):
    dialog = installed.service("ALDialog")
    since_s = time.monotonic()
    speak(installed, "gesture with me")
    assert focused(installed) == "cospeech/behavior/main"
    wait_until(lambda: installed.calls("ALDialog.subscribe", since_s) and installed.state()["tablet_url"])
    wait_for_status(installed, started=True)
    speak(installed, "stop gesturing") if way_out == "voice" else installed.touch()
    wait_until(lambda: not focused(installed))
    assert not status(installed)["started"]
    assert not dialog.getAllLoadedTopics()


def test_without_voice_the_activity_still_gestures_and_ends_when_left_idle(installed):
    installed.set_call_fault("ALDialog", error="modifiable_grammar already exists")
    activity = installed.run_box(ACTIVITY, "CoSpeech Activity", {"Idle time (s)": 0.5}, uuid="cospeech")
    wait_for_status(installed, started=True)
    installed.service("CoSpeech").stop()
    assert activity.wait() == STOPPED
    assert re.search("without voice commands.*grammar", (installed.home / "log/behaviors.log").read_text())


def test_a_slow_tablet_does_not_keep_the_gestures_on_after_the_activity(installed):
    installed.set_call_fault("ALTabletService.showWebview", delay_s=4.0)
    since_s = time.monotonic()
    activity = installed.run_box(ACTIVITY, "CoSpeech Activity", uuid="cospeech")
    asked_at_s = wait_until(lambda: installed.calls("ALTabletService.showWebview", since_s))[0].time_s
    activity.stimulate("onStop")
    wait_for_status(installed, started=False)
    assert time.monotonic() - asked_at_s < 3.5
    assert activity.wait() == STOPPED and not installed.state()["tablet_url"]


def test_it_all_works_from_choregraphes_play_button(make_pepper, robot_python, pkg):
    pepper = make_pepper(python=robot_python)
    pepper.install(pkg, LAST_UPLOADED)
    crash(pepper)
    pepper.service("ALBehaviorManager").startBehavior(f"{LAST_UPLOADED}/behavior/main")
    wait_for_status(pepper, package=LAST_UPLOADED, started=True)
    wait_until(lambda: f"/apps/{LAST_UPLOADED}/" in pepper.state()["tablet_url"])
    speak(pepper, "stop gesturing")
    wait_until(lambda: not pepper.service("ALBehaviorManager").getRunningBehaviors())
    assert not status(pepper)["started"]
    assert not pepper.failures()
