"""The tablet page in headless Chromium, against the real service on a virtual Pepper."""

import os
import shutil
import signal
import time

import pytest

from cospeech_host.paths import PROJECT_ROOT
from cospeech_host.robot.package import build_package
from cospeech_host.virtual_pepper import wait_until

READY = "body[data-link=ready]"


def serve(pepper, **options):
    from cospeech_host.virtual_pepper.web import RobotWebServer

    return RobotWebServer(pepper.url, pepper.apps_folder, **options)


@pytest.fixture
def web(rig):
    with serve(rig.pepper, extra_apps={"cospeech": PROJECT_ROOT / "html"}) as web:
        yield web


@pytest.fixture
def tablet(web, page):
    page.goto(web.url + "/apps/cospeech/")
    page.wait_for_selector(READY)
    return page


def wait_for_text(page, selector, text):
    page.locator(selector, has_text=text).wait_for()


def test_start_moves_the_arms_and_the_meter_and_stop_rests_them(rig, tablet):
    assert tablet.inner_text("#state") == "Stopped"
    assert tablet.inner_text("#reason") == rig.service.status()["reason"] != ""
    tablet.click("#start")
    wait_for_text(tablet, "#reason", rig.wait_for(reason_code="silence")["reason"])
    rig.talk()
    rig.wait_for_lift()
    tablet.wait_for_function(
        "document.querySelector('#level.speaking')?.offsetWidth > 0.6 * meter.offsetWidth"
    )
    tablet.click("#stop")
    wait_for_text(tablet, "#state", "Stopped")
    assert rig.service.status()["reason_code"] == "requested"


def test_settings_go_both_ways(rig, tablet):
    def press(selector, **wanted):
        tablet.click(selector)
        wait_until(lambda: wanted.items() <= rig.service.getSettings().items())

    press("[value=lively]", style="lively")
    tablet.wait_for_selector("[value=lively][aria-pressed=true]")
    press("[value=natural]", size=1.0, energy=1.0)
    tablet.locator("[aria-label=Smaller]").evaluate("button => [1, 2, 3].forEach(() => button.click())")
    press("[aria-label='More energy']", size=0.7, energy=1.1)
    wait_for_text(tablet, "#size output", "70%")
    press("[value=loudspeaker]", source="loudspeaker")
    press("#models [value=right]", model="right")
    settings = rig.service.getSettings()
    for name in ("leave_head", "gaze"):
        assert tablet.is_visible(f"[data-toggle={name}]") == (name in settings)
        if name in settings:
            press(f"[data-toggle={name}]", **{name: not settings[name]})

    rig.service.setSetting("size", 1.5)
    wait_for_text(tablet, "#size output", "150%")
    assert tablet.is_disabled("[aria-label=Bigger]") and tablet.is_enabled("[aria-label=Smaller]")


def test_typed_text_is_spoken_and_stop_cuts_it_short(rig, tablet):
    text = "Voilà, <b>quite</b> a long sentence that nobody has the time to hear to its very end today."
    tablet.fill("#text", text)
    tablet.press("#text", "Enter")
    wait_for_text(tablet, "#state", "Speaking")
    assert tablet.is_disabled("#say")
    assert "Voilà" in str(rig.calls("ALTextToSpeech.sayToFile"))
    tablet.click("#stop")
    tablet.wait_for_selector("#say:enabled")
    rig.wait_for(reason_code="requested")


def test_a_refusal_is_shown_and_the_choice_does_not_move(rig, tablet):
    broken = rig.data_folder / "models" / "broken"
    shutil.copytree(rig.data_folder / "models" / "left", broken)
    (broken / "model.tflite").write_text("not a model")
    try:
        tablet.click("#models [value=broken]")
        with pytest.raises(RuntimeError) as refusal:
            rig.service.setSetting("model", "broken")
        wait_for_text(tablet, "#notice", str(refusal.value))
        assert tablet.inner_text("#models [aria-pressed=true]") == "left"
    finally:
        shutil.rmtree(broken)


def test_every_control_is_on_screen_and_large_at_both_densities(tablet):
    for width, height in [(1280, 800), (1707, 1067)]:
        tablet.set_viewport_size({"width": width, "height": height})
        controls = tablet.locator("button:visible:not([data-setting=model]), input, #models")
        boxes = controls.evaluate_all("all => all.map(each => each.getBoundingClientRect().toJSON())")
        least = 14 / 217 * width  # 14 mm of the 217 mm wide screen
        assert len(boxes) >= 15
        for box in boxes:
            assert min(box["width"], box["height"]) >= least
            assert box["right"] <= width and box["bottom"] <= height


def test_it_reconnects_and_shows_what_happened_meanwhile(rig, web, tablet):
    rig.gesture()
    wait_for_text(tablet, "#state", "Listening")
    tablet.route("**/socket.io/**", lambda route: route.abort())
    web.drop_connections()
    wait_for_text(tablet, "#state", "Connecting")
    assert tablet.is_disabled("#start")
    rig.pepper.touch("head")
    reason = rig.wait_for(reason_code="head_touched", state="stopped")["reason"]
    tablet.unroute("**/socket.io/**")
    wait_for_text(tablet, "#reason", reason)
    assert tablet.is_enabled("#start")


def test_gestures_outlive_the_tablet(rig, web, tablet):
    tablet.click("#start")
    rig.talk()
    rig.wait_for_lift()
    tablet.goto("about:blank")
    rig.pepper.remove_service("ALTabletService")
    try:
        rig.wait_for_commands(25)
        assert rig.service.showTablet() is False
    finally:
        rig.pepper.restore_service("ALTabletService")
    # The tablet boots before the robot's web server can give it the bridge.
    tablet.route("**/qimessaging.js", lambda route: route.abort(), times=1)
    tablet.goto(web.url + "/apps/cospeech/")
    wait_for_text(tablet, "#state", "Listening")


def test_it_brings_back_a_crashed_service_under_choregraphes_uuid(open_rig, page, tmp_path):
    uuid = ".lastUploadedChoregrapheBehavior"
    (tmp_path / "app.pkg").write_bytes(build_package())
    with open_rig() as rig, serve(rig.pepper) as web:
        rig.pepper.install(tmp_path / "app.pkg", uuid)
        crashed_pid = rig.pepper.service("CoSpeech").status()["pid"]
        page.goto(f"{web.url}/apps/{uuid}/index.html")
        page.wait_for_selector(READY)
        rig.since_s = time.monotonic()
        os.kill(crashed_pid, signal.SIGKILL)
        wait_for_text(page, "#state", "Restarting")
        page.click("#start")
        rig.talk()
        rig.wait_for_lift()
        assert rig.pepper.service("CoSpeech").status()["pid"] != crashed_pid
        assert f"{uuid}.cospeech" in str(rig.calls("ALServiceManager.start"))


def test_the_gaze_toggle_shows_only_for_a_service_that_has_the_setting(page):
    fake_link = """function keepLinked(listener) {
        window.offer = function (settings) {
            listener.up({
                getSettings: function () { return Promise.resolve(settings); },
                setSetting: function (name, value) { window.changed = [name, value]; },
            }, {status: {state: "stopped", warnings: []}, settings: settings, models: []});
        };
        return {};
    }"""
    page.route("**/link.js", lambda route: route.fulfill(body=fake_link, content_type="text/javascript"))
    page.goto((PROJECT_ROOT / "html/index.html").as_uri())
    page.evaluate("offer({})")
    assert page.is_hidden("[data-toggle=gaze]")
    page.evaluate("offer({gaze: true})")
    page.click("[data-toggle=gaze][aria-pressed=true]")
    assert page.wait_for_function("window.changed").json_value() == ["gaze", False]
