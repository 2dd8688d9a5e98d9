"""The everyday commands and the doctor, through the command line and a real sshd."""

import re

import invoke
import numpy as np
import pytest
from ship_support import crash, status, wait_for_status

from cospeech import __version__
from cospeech.errors import CospeechError
from cospeech_host.cli import namespace
from cospeech_host.robot import control, remote
from cospeech_host.robot.ssh import connect
from cospeech_host.virtual_pepper.waiting import wait_until


@pytest.fixture
def run(robot, capsys):
    """What a command prints, errors included."""

    def run(command, *arguments):
        program = invoke.Program(namespace=namespace)
        program.run(["cospeech", command, *arguments, "--robot", robot.server.address], exit=False)
        return "".join(capsys.readouterr())

    return run


def test_a_day_with_the_commands(robot, run, pkg):
    pepper, settings = robot.pepper, robot.pepper.home / ".local/share/cospeech/settings.json"
    assert (
        run("start")
        == f"error: {robot.server.address}: cospeech is not installed; run `invoke deploy` first\n"
    )
    pepper.install(pkg)
    pepper.service("CoSpeech").setSetting("size", 0.7)
    crash(pepper)
    assert "its service is down" in run("status")
    assert "must be one of calm, lively, natural\n" in run("start", "--style", "wild")
    assert "running (listen)" in run("start", "--style", "calm")
    assert re.search(
        rf"(?s)cospeech {__version__} .*NAOqi 2\.5.*running \(listen\).*size=0\.7", run("status")
    )
    assert "stopped" in run("stop") and status(pepper)["state"] == "stopped"

    text = "Café '$(touch marker)' `id`"
    assert run("say", text) == "Said.\n"
    assert [call.args[0] for call in pepper.calls("ALTextToSpeech.sayToFile")] == [text]
    assert not (pepper.home / "marker").exists()
    log = (pepper.service_log_folder / "cospeech.cospeech").read_text()
    assert run("logs", "--lines", "1").splitlines()[1:] == log.splitlines()[-1:]

    assert "is removed" in run("uninstall")
    assert not any(pepper.apps_folder.iterdir()) and not pepper.has_service("CoSpeech") and settings.exists()
    assert "was not installed" in run("uninstall", "--purge")
    assert not settings.parent.exists()


def test_speech_stops_when_the_laptop_goes_and_a_silent_robot_times_out(robot, pkg, monkeypatch):
    pepper = robot.pepper
    pepper.install(pkg)
    with (
        connect(robot.server.address) as connection,
        remote.converse(connection, "control_py2.say", 60, text="On and on. " * 200, options={}),
    ):
        wait_until(pepper.sounds)
    wait_for_status(pepper, queued=0, reason_code="requested")

    pepper.set_call_fault("ALSystem", delay_s=4)
    monkeypatch.setattr(remote, "SILENCE_TIMEOUT_S", 1)
    with pytest.raises(CospeechError, match="connection was lost"):
        control.status(robot.names)


def test_the_doctor_reports_what_the_robot_does_and_moves_only_when_allowed(robot, run, laptop, pkg):
    pepper = robot.pepper
    pepper.remove_service("ALTabletService")
    laptop.answers = ["n"]
    report = run("doctor")
    assert "may they run?" in laptop.questions[0] and not pepper.commands()
    assert re.search(r"ok +System +NAOqi 2\.5\.10\.7, Python 2\.7\.\d+ \(32-bit\), numpy 1\.8\.0", report)
    assert re.search(r"ok +Microphones +1365 samples every .*front -4[23]\.", report)
    assert re.search(r"ok +CPU +[\d.]+ ms for each", report) and re.search(r"ok +Voice +English", report)
    assert report.endswith("the report shows problems with cospeech, Tablet\n")
    assert not pepper.state()["audio_subscribers"] and not pepper.service("ALDialog").getAllLoadedTopics()

    pepper.restore_service("ALTabletService")
    pepper.install(pkg)
    pepper.service("CoSpeech")
    report = run("doctor", "--move")
    assert "PROBLEM" not in report and re.search("ok +Loudspeaker", report)
    assert re.search(r"ok +setAngles +delay \d+ ms", report)
    assert re.search(r"ok +HipRoll +positive leans to the robot's left", report)
    for joint, most_rad in (("RShoulderPitch", 0.151), ("HipRoll", 0.061)):
        sent = [command.angles[0] for command in pepper.commands() if command.names == [joint]]
        assert 0.9 * most_rad < np.ptp(sent) < most_rad and sent[0] == pytest.approx(sent[-1])
    assert not pepper.violations()
