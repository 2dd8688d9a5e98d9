"""A headless browser, which draws clips and contact sheets."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from cospeech.errors import CospeechError

if TYPE_CHECKING:
    from playwright.sync_api import Browser

_PROGRAMS = ("chromium", "chromium-browser", "google-chrome", "microsoft-edge")
_USUAL_PLACES = (
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    r"C:\Program Files\Google\Chrome\Application\chrome.exe",
    r"C:\Program Files (x86)\Microsoft\Edge\Application\msedge.exe",
)
_FLAGS = ["--disable-quic", "--enable-unsafe-swiftshader", "--disable-gpu-compositing", "--mute-audio"]


def find_browser() -> str | None:
    """The browser that COSPEECH_BROWSER names, or an installed one; None leaves the choice to Playwright."""
    found = (shutil.which(name) for name in _PROGRAMS + _USUAL_PLACES)
    return os.environ.get("COSPEECH_BROWSER") or next(filter(None, found), None)


@contextmanager
def open_browser() -> Iterator[Browser]:
    from playwright.sync_api import Error, sync_playwright

    with sync_playwright() as playwright:
        try:
            browser = playwright.chromium.launch(executable_path=find_browser(), args=_FLAGS)
        except Error as error:
            raise CospeechError(
                f"cannot start a browser ({error.message.splitlines()[0]}); install Chromium or Chrome, "
                "or name one in COSPEECH_BROWSER. An .html preview needs none"
            ) from error
        try:
            yield browser
        except Error as error:
            raise CospeechError(f"the browser failed: {error.message.splitlines()[0]}") from error
        finally:
            browser.close()
