import re
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import soundfile

from cospeech.errors import CospeechError
from cospeech.joints import JOINTS
from cospeech_host import demo
from cospeech_host.virtual_pepper import wait_until

ARMS = [column for column, name in enumerate(JOINTS) if "Shoulder" in name or "Elbow" in name]
MOVED_RAD = 0.1  # well above the robot's breathing


@pytest.mark.parametrize("with_qi", [True, False])
def test_the_demo_previews_gestures_that_follow_the_speech(
    need, monkeypatch, capsys, tmp_path, sample_speech, with_qi
):
    if with_qi:
        need.module("qi")
    shown, write_page = [], demo._WRITERS[".html"]
    monkeypatch.setattr(demo, "has_qi", lambda: with_qi)
    monkeypatch.setitem(demo._WRITERS, ".html", lambda *args: (shown.append(args), write_page(*args)))
    soundfile.write(tmp_path / "short talk.wav", sample_speech[:64000], 16000)
    demo.run_demo(str(tmp_path / "short talk.wav"), "default", str(tmp_path / "demo.html"))

    ((_, motions, audio),) = shown
    (poses,) = (motion.poses()[:, ARMS] for motion in motions.values())
    assert len(poses) / 50 == pytest.approx(len(audio) / 16000, abs=0.05)
    assert np.ptp(poses[:20], axis=0).max() < MOVED_RAD < np.ptp(poses, axis=0).max()
    assert (tmp_path / "demo.html").stat().st_size > 100_000
    assert (" 0 angles out of range" if with_qi else "without the virtual Pepper") in capsys.readouterr().out


@pytest.mark.parametrize(
    ("audio", "model", "out", "cause"),
    [
        ("", "default", "demo.txt", "must end in"),
        ("", "nonesuch", "demo.html", "no model"),
        ("absent.wav", "default", "demo.html", "absent.wav"),
        ("talk.mp4", "default", "talk.mp4", "its own input"),
    ],
)
def test_the_demo_refuses_bad_arguments_before_it_starts(monkeypatch, tmp_path, audio, model, out, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "talk.mp4").write_text("a recording")
    with pytest.raises(CospeechError, match=cause):
        demo.run_demo(audio, model, out)


@pytest.fixture
def sim(need):
    need.module("qi")
    script = "from cospeech_host.cli import main; main()"
    command = [sys.executable, "-c", script, "sim", "--port", "0", "--web-port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        process.addresses = [re.split(r":\s+", process.stdout.readline())[1].strip() for _ in range(3)]
        yield process
        process.terminate()


def test_the_whole_product_can_be_tried_in_the_sim(sim, page, need):
    web_url, qi_url, logs = sim.addresses
    script = need.module("qi").Session()
    script.connect(qi_url)
    service, motion = script.service("CoSpeech"), script.service("ALMotion")
    tablet = page.frame_locator("iframe")
    page.set_viewport_size({"width": 1040, "height": 720})
    page.goto(web_url)

    tablet.locator("#start").click()
    wait_until(lambda: service.status()["state"] == "running")
    standing = np.array(motion.getAngles(["LArm", "RArm"], True))
    page.click("#sample")
    wait_until(lambda: np.abs(motion.getAngles(["LArm", "RArm"], True) - standing).max() > 2 * MOVED_RAD)
    drawn = "stage.panels[0].angles"
    page.wait_for_function(f"first => {drawn}.RElbowRoll != first.RElbowRoll", arg=page.evaluate(drawn))

    page.click("#touch")
    wait_until(lambda: service.status()["reason_code"] == "head_touched")
    page.fill("#phrase", "<b>dance</b>")
    page.press("#phrase", "Enter")
    page.get_by_text("Not understood: “<b>dance</b>”").wait_for()
    page.fill("#phrase", "Start gesturing")
    page.press("#phrase", "Enter")
    wait_until(lambda: service.status()["state"] == "running")

    script.close()
    sim.send_signal(signal.SIGINT)
    assert sim.wait(60) == 0
    assert not Path(logs).exists()
    page.get_by_text("The virtual Pepper has stopped.").wait_for()
