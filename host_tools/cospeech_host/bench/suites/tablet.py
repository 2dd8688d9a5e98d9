"""The tablet page in headless Chromium, through the stand-in bridge."""

import time
from collections.abc import Iterator

import numpy as np

from cospeech_host.bench.result import Result
from cospeech_host.bench.suites._service_rig import Rig, open_rig
from cospeech_host.paths import PROJECT_ROOT
from cospeech_host.preview.browser import open_browser
from cospeech_host.virtual_pepper import wait_until
from cospeech_host.virtual_pepper.web import RobotWebServer


def measure(quick: bool) -> Iterator[Result]:
    trials, apps = 2 if quick else 7, {"cospeech": PROJECT_ROOT / "html"}
    with (
        open_rig() as rig,
        RobotWebServer(rig.pepper.url, rig.pepper.apps_folder, extra_apps=apps) as web,
        open_browser() as browser,
    ):
        page, began_s = browser.new_page(), time.monotonic()
        page.goto(f"{web.url}/apps/cospeech/")
        page.wait_for_selector("body[data-link=ready]")
        yield Result("opening the page, until its controls work", 1000 * (time.monotonic() - began_s), "ms")
        rig.talk()
        starts_s = []
        for _ in range(trials):
            rig.service.stop()
            page.locator("#state", has_text="Stopped").wait_for()
            began_s = time.monotonic()
            page.evaluate("document.querySelector('#start').click()")
            starts_s.append(_first_command_s(rig, began_s) - began_s)
            page.locator("#state", has_text="Listening").wait_for()
        yield Result("Start to the first command, median", 1000 * float(np.median(starts_s)), "ms")
        yield Result(
            "the service's CPU while listening, with the level meter", rig.cpu_percent(2 * trials), "%"
        )


def _first_command_s(rig: Rig, since_s: float) -> float:
    return wait_until(lambda: rig.pepper.commands(since_s), what="a command")[0].time_s
