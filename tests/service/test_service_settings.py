"""Settings, the owner's models, and the checks on every remote argument."""

import json
import resource
import shutil

import pytest

from cospeech import __version__
from cospeech.style import PRESETS, SIZE_RANGE
from cospeech_host.paths import PROJECT_ROOT

NONSENSE = [None, 7, -1.5, float("nan"), float("inf"), 2**40, [], ["x"], {"x": {}}, "", "../left", "é" * 70]


def test_only_the_documented_methods_can_be_called(rig):
    methods = {each["name"] for each in rig.service.metaObject()["methods"].values() if each["uid"] >= 100}
    documented = (PROJECT_ROOT / "docs" / "api.md").read_text()
    assert "say" in methods and all(f"`{name}(" in documented for name in methods)
    assert all(f"`{key}`" in documented for key in [*rig.service.status(), *rig.service.getSettings()])


def test_bad_arguments_are_refused_in_one_sentence_and_change_nothing(rig):
    service, before = rig.service, rig.service.getSettings()
    calls = [(service.setSetting, name, value) for name in before for value in NONSENSE]
    calls += [(service.setSetting, name, 1.0) for name in NONSENSE]
    calls += [(service.start, {"model": name}) for name in ("absent", "/etc", "left/../right", ".", "left\n")]
    calls += [(method, value) for method in (service.say, service.play) for value in NONSENSE[:9]]
    calls += [(service.start, value) for value in (None, 7, "calm", ["x"], {"x": 1}, {"seed": 1})]
    calls += [(service.say, "Hi", {"seed": value}) for value in (-1, 2**31, 0.5, "1", True)]
    calls += [(service.say,), (service.say, "Hi", {}, {}), (service.say, "a" * 20001), (service.say, b"\xff")]
    for method, *arguments in calls:
        with pytest.raises(RuntimeError) as refusal:
            method(*arguments)
            pytest.fail(f"{arguments} was accepted")
        assert 0 < len(str(refusal.value)) < 200 and "\n" not in str(refusal.value), arguments
    assert service.getSettings() == before and rig.pepper.commands(rig.since_s) == []


def test_presets_and_steps_of_size(rig):
    for name, preset in PRESETS.items():
        rig.service.setSetting("style", name)
        assert rig.service.getSettings().items() >= {"style": name, "size": preset.size}.items()
    assert [rig.service.bigger() for _ in range(9)][-1] == SIZE_RANGE[1]
    assert rig.service.smaller() == pytest.approx(SIZE_RANGE[1] - 0.2)
    assert [rig.service.smaller() for _ in range(9)][-1] == SIZE_RANGE[0]
    assert rig.service.getSettings()["style"] == "custom"


def test_options_are_not_saved_and_a_later_setting_wins(rig):
    rig.service.start({"model": "right", "size": 0.5})
    assert rig.service.status()["model"] == "right" and rig.service.getSettings()["model"] == "left"
    assert rig.service.bigger() == pytest.approx(0.7)
    rig.service.setSetting("model", "left")
    assert rig.service.status()["model"] == "left"


def test_new_models_appear_and_bad_ones_are_refused_by_name(rig):
    models = rig.data_folder / "models"
    for name in ("cut", "huge", "gazing", ".partial"):
        shutil.copytree(models / "left", models / name)
    (models / "cut/model.tflite").write_bytes((models / "left/model.tflite").read_bytes()[:300])
    (models / "huge/model.tflite").write_bytes(bytes(5 << 20))
    (models / "gazing/model.json").write_text('{"kind": "gaze"}')
    listed = set(rig.service.listModels())
    assert {"cut", "default", "huge", "left", "right"} <= listed and not {"gazing", ".partial"} & listed
    for name, complaint in [("cut", "cannot use the model in .*cut"), ("huge", "limit of 4 MB")]:
        with pytest.raises(RuntimeError, match=complaint):
            rig.service.setSetting("model", name)
    assert rig.service.getSettings()["model"] == "left"


def test_settings_and_models_survive_an_upgrade_to_choregraphes_uuid(make_rig):
    rig = make_rig()
    rig.launch()
    rig.service.setSetting("style", "lively")
    rig.service.setSetting("model", "right")
    chosen = rig.service.getSettings()
    rig.program.kill()

    root = rig.pepper.apps_folder / ".lastUploadedChoregrapheBehavior"
    for folder in ("app", "lib"):
        shutil.copytree(PROJECT_ROOT / folder, root / folder)
    rig.launch(root=root)
    assert rig.service.getSettings() == chosen
    assert rig.service.status().items() >= {"package": root.name, "version": __version__}.items()
    assert rig.service.showTablet() and rig.pepper.state()["tablet_url"].endswith(f"/apps/{root.name}/")
    rig.service.start()
    rig.talk()
    rig.wait_for_lift("R")


def test_damaged_settings_and_a_damaged_model_give_way_to_the_defaults(make_rig):
    rig = make_rig()
    settings = rig.data_folder / "settings.json"
    settings.write_text('{"model": "left", "size": 99, "from_a_later_release": 1}')
    (rig.data_folder / "models/left/model.json").write_text("{")
    rig.launch()
    rig.service.start()
    status = rig.service.status()
    assert (status["state"], status["model"], rig.service.getSettings()["size"]) == (
        "running",
        "default",
        1.0,
    )
    assert "size must be" in status["warnings"][0] and "'left' cannot be used" in status["warnings"][1]

    rig.service.setSetting("model", "right")
    rig.wait_for(warnings=[], model="right")
    assert json.loads(settings.read_text())["from_a_later_release"] == 1
    assert "99" in settings.with_suffix(".json.damaged").read_text()


def test_with_a_full_disk_it_starts_gestures_and_keeps_the_old_settings_file(make_rig):
    rig = make_rig()
    saved = (rig.data_folder / "settings.json").read_text()
    rig.launch(wait=False)
    resource.prlimit(rig.program.pid, resource.RLIMIT_FSIZE, (0, resource.RLIM_INFINITY))
    rig.service = rig.pepper.service("CoSpeech")
    rig.gesture()
    rig.service.setSetting("model", "right")
    assert "could not be saved" in rig.service.status()["warnings"][0]
    rig.wait_for_lift("R")
    assert (rig.data_folder / "settings.json").read_text() == saved

    resource.prlimit(rig.program.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    rig.service.setSetting("model", "right")
    assert (
        rig.service.status()["warnings"] == [] and "right" in (rig.data_folder / "settings.json").read_text()
    )
