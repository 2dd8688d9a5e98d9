"""`sim`: a virtual Pepper left running, with a page that shows it beside its tablet."""

import contextlib
import signal
import time
from pathlib import Path
from typing import Any

from cospeech.errors import CospeechError
from cospeech.model import load_model
from cospeech_host.paths import SAMPLE_SPEECH, find_model
from cospeech_host.preview import viewer_html
from cospeech_host.virtual_pepper import VirtualPepper
from cospeech_host.virtual_pepper.app import install_app
from cospeech_host.virtual_pepper.web import RobotWebServer

_HERE = Path(__file__).parent


def sim_server(pepper: VirtualPepper, port: int = 0) -> RobotWebServer:
    page = (_HERE / "index.html").read_text("utf-8").replace("<!-- viewer -->", viewer_html())
    pages = {f"/{name}": (_HERE / name).read_bytes() for name in ("sim.js", "sound.js", "sim.css")}
    pages.update({"/": page.encode(), "/sample.ogg": SAMPLE_SPEECH.read_bytes()})
    return RobotWebServer(pepper.url, pepper.apps_folder, pages=pages, port=port)


def run_sim(port: int, web_port: int, model: str, packages: list[str], home: str, ssh: bool) -> None:
    if not (0 <= port <= 65535 and 0 <= web_port <= 65535):
        raise CospeechError("a port runs from 0 to 65535")
    model_dir = find_model(model) if model else None
    if model_dir:
        load_model(model_dir)
    for stop in (signal.SIGINT, signal.SIGTERM):  # A script's background job starts with SIGINT ignored.
        signal.signal(stop, signal.default_int_handler)
    with (
        contextlib.suppress(KeyboardInterrupt),
        VirtualPepper(port=port, home=Path(home).expanduser() if home else None) as pepper,
        sim_server(pepper, web_port) as server,
        _ssh_server(pepper) if ssh else contextlib.nullcontext() as sshd,
    ):
        install_app(pepper, model_dir)
        for pkg in packages:
            pepper.install(Path(pkg))
        print(f"Open in a browser:   {server.url}/")
        print(f"Connect scripts to:  {pepper.url}")
        print(f"Logs are in:         {pepper.home / 'log'}")
        if sshd:
            print(f"Deploy to it with:   invoke deploy --robot {sshd.address}")
            print(f"Its password is:     {sshd.password}")
        print("Press Ctrl-C to stop.", flush=True)
        while pepper.is_running():
            time.sleep(0.5)
        raise CospeechError("the virtual Pepper's process has ended")


def _ssh_server(pepper: VirtualPepper) -> contextlib.AbstractContextManager[Any]:
    from cospeech_host.virtual_pepper.sshd import serve_pepper

    return serve_pepper(pepper)
