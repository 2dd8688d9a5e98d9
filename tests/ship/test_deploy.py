"""Deploying through a real sshd to a virtual Pepper that runs the package under the 32-bit Python 2.7."""

import fcntl
import shutil
from pathlib import Path

import pytest
from ship_support import Cable, copy_project, crash, edit, speak, status, wait_for_gesture, wait_for_status

from cospeech import __version__
from cospeech.errors import CospeechError
from cospeech_host.paths import find_model
from cospeech_host.robot import deploy as deploying
from cospeech_host.robot.deploy import deploy
from cospeech_host.virtual_pepper.waiting import wait_until
from cospeech_host.virtual_pepper.web import RobotWebServer

NEWER = "9.9.9"
USER_DATA, WORK = ".local/share/cospeech", ".cache/cospeech-deploy"


@pytest.fixture
def newer(tmp_path):
    return copy_project(tmp_path / "newer", NEWER)


@pytest.fixture
def own_model(tmp_path):
    (tmp_path / "lobby").mkdir()
    for name in ("model.json", "model.tflite"):
        shutil.copy(find_model("default") / name, tmp_path / "lobby")
    return str(tmp_path / "lobby")


@pytest.fixture
def in_use(robot, pkg):
    """A robot with the current version, installed from Choregraphe, and a setting changed."""
    robot.pepper.install(pkg)
    robot.pepper.service("CoSpeech").setSetting("size", 0.7)
    return robot


def files_under(folder):
    found = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".pyc")
    return {path.relative_to(folder): path.read_bytes() for path in found}


def what_matters(pepper):
    return files_under(pepper.apps_folder), (pepper.home / USER_DATA / "settings.json").read_bytes()


def wait_for_tidy_robot(pepper):
    wait_until(lambda: [path.name for path in (pepper.home / WORK).iterdir()] == ["lock"], 90, "the clean-up")


def test_after_a_deploy_the_tablet_a_phrase_and_a_box_each_start_it(robot, page, sample_speech, capsys):
    pepper = robot.pepper
    deploy(robot.names)
    assert f"cospeech {__version__} is installed and answers" in capsys.readouterr().out
    assert Path(f"/proc/{status(pepper)['pid']}/exe").read_bytes()[:5] == b"\x7fELF\x01"  # 32-bit

    def tablet():
        page.goto(f"{web.url}/apps/cospeech/")
        page.click("#start")

    def box():
        pepper.run_box(pepper.apps_folder / "cospeech/behavior/boxes/behavior.xar", "Gesture While Listening")

    with RobotWebServer(pepper.url, pepper.apps_folder) as web:
        for trigger in (tablet, lambda: speak(pepper, "start gesturing"), box):
            crash(pepper)  # So that each has to bring the service back, too.
            trigger()
            wait_for_status(pepper, started=True)
            page.goto("about:blank")
            wait_for_gesture(pepper, pepper.play_audio(sample_speech, loop=True))
            pepper.stop_audio()
            pepper.service("CoSpeech").stop()
            wait_for_status(pepper, state="stopped")
    assert not pepper.violations() and not pepper.failures()


def test_settings_models_and_gesturing_survive_an_upgrade(in_use, newer, own_model):
    pepper = in_use.pepper
    deploy(in_use.names, own_model)
    pepper.service("CoSpeech").start()
    deploy(in_use.names, root=newer)
    assert {"version": NEWER, "model": "lobby", "started": True}.items() <= status(pepper).items()
    assert pepper.service("CoSpeech").getSettings()["size"] == 0.7
    assert files_under(pepper.home / USER_DATA / "models/lobby") == files_under(Path(own_model))
    wait_for_tidy_robot(pepper)


def test_a_gaze_model_takes_the_shipped_ones_place_and_turns_the_gaze_on(in_use, own_model, tmp_path):
    deploy(in_use.names, str(shutil.copytree(find_model("gaze"), tmp_path / "my task")))
    assert {"gaze": True, "model": "default"}.items() <= in_use.pepper.service(
        "CoSpeech"
    ).getSettings().items()
    assert (in_use.pepper.home / USER_DATA / "models/gaze/model.tflite").is_file()
    with pytest.raises(CospeechError, match="and not 'gaze'"):
        deploy(in_use.names, str(Path(own_model).rename(tmp_path / "gaze")))


def test_an_upgrade_cut_off_in_the_upload_or_the_install_leaves_the_old_version(
    in_use, newer, own_model, laptop, monkeypatch
):
    pepper = in_use.pepper
    before, pid = what_matters(pepper), status(pepper)["pid"]
    cable = Cable(in_use.server.port, cut_after=100_000)
    laptop.trust(in_use.server, cable.port)
    with pytest.raises(CospeechError, match="connection was lost; nothing has changed"):
        deploy(cable.names, root=newer)
    assert status(pepper)["pid"] == pid

    def cut_once_the_old_version_is_gone(text):
        if text.startswith("Checksum correct"):
            wait_until(lambda: pepper.calls("PackageManager.removePkg"))
            cable.cut()

    cable = Cable(in_use.server.port)
    laptop.trust(in_use.server, cable.port)
    monkeypatch.setattr("builtins.print", lambda text, **_: cut_once_the_old_version_is_gone(text))
    with pytest.raises(CospeechError, match="connection was lost"):
        deploy(cable.names, own_model, newer)
    wait_for_tidy_robot(pepper)
    assert f"CoSpeech {NEWER} is ready" in (pepper.service_log_folder / "cospeech.cospeech").read_text()
    assert status(pepper)["version"] == __version__
    assert what_matters(pepper) == before
    assert "lobby" not in pepper.service("CoSpeech").listModels()


def test_a_broken_version_is_replaced_by_the_old_one(in_use, newer):
    before = what_matters(in_use.pepper)
    for file, old, new, complaint in (  # Each fault shows at an earlier step than the last.
        ("app/models/default/model.json", '"joints"', '"limbs"', '"joints" must list'),
        ("app/main.py", "main(package_root)", "sys.exit(1)", "service does not start"),
        ("manifest.xml", "JULIETTE", "NAO_H25", "package manager refused"),
    ):
        edit(newer / file, old, new)
        with pytest.raises(CospeechError, match=f"{complaint}.*; version {__version__} is running again$"):
            deploy(in_use.names, root=newer)
        assert status(in_use.pepper)["version"] == __version__
        assert what_matters(in_use.pepper) == before


def test_a_full_disk_a_bad_checksum_and_a_second_deploy_touch_nothing(in_use, monkeypatch):
    pepper, pid = in_use.pepper, status(in_use.pepper)["pid"]
    with (
        monkeypatch.context() as patch,
        pytest.raises(CospeechError, match="its disk is full; free at least"),
    ):
        patch.setattr(deploying, "NEEDED_BYTES", 10**18)
        deploy(in_use.names)
    with (
        monkeypatch.context() as patch,
        pytest.raises(CospeechError, match="checksum of cospeech.pkg is wrong"),
    ):
        upload = deploying._upload
        patch.setattr(deploying, "_upload", lambda content: upload(content) | {"base64": "AAAA"})
        deploy(in_use.names)
    (pepper.home / WORK / "previous.pkg.partial").symlink_to("/dev/full")  # The disk fills meanwhile.
    with pytest.raises(CospeechError, match="its disk is full; remove"):
        deploy(in_use.names)
    with (pepper.home / WORK / "lock").open() as lock, pytest.raises(CospeechError, match="another deploy"):
        fcntl.flock(lock, fcntl.LOCK_EX)
        deploy(in_use.names)
    assert status(pepper)["pid"] == pid


def test_a_failed_first_install_leaves_nothing_or_what_a_power_cut_had_left_saved(robot, pkg, newer):
    edit(newer / "app/main.py", "main(package_root)", "sys.exit(1)")
    with pytest.raises(CospeechError, match="nothing is installed, as before"):
        deploy(robot.names, root=newer)
    assert not files_under(robot.pepper.apps_folder)
    shutil.copy(pkg, robot.pepper.home / WORK / "previous.pkg")
    with pytest.raises(CospeechError, match=f"version {__version__} is running again"):
        deploy(robot.names, root=newer)


def test_several_robots_at_once_and_one_with_naoqi_2_9(make_robot, pkg, capsys):
    android, playing = make_robot(naoqi_version="2.9.5.172"), make_robot()
    playing.pepper.install(pkg, ".lastUploadedChoregrapheBehavior")
    playing.pepper.service("CoSpeech")
    with pytest.raises(CospeechError) as failure:
        deploy([f"{android.names[0]},{playing.names[0]}"])
    assert (
        str(failure.value)
        == f"{android.names[0]}: it runs NAOqi 2.9.5.172, and cospeech needs NAOqi 2.5 to 2.8"
    )
    assert f"{playing.names[0]}: cospeech {__version__} is installed" in capsys.readouterr().out
    assert status(playing.pepper)["package"] == "cospeech"
    assert not android.pepper.calls("PackageManager")


def test_a_bad_model_is_refused_before_any_connection(own_model, monkeypatch):
    monkeypatch.delattr(deploying, "for_each_robot")
    spaced = Path(own_model).rename(own_model + " 2")
    with pytest.raises(CospeechError, match="'lobby 2', becomes the model's"):
        deploy(["127.0.0.1"], str(spaced))
    (spaced / "model.tflite").write_bytes(b"")
    with pytest.raises(CospeechError, match="cannot use the model"):
        deploy(["127.0.0.1"], str(spaced))
