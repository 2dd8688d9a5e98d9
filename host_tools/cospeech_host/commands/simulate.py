"""Trying the product with no robot."""

from invoke import Context, task

_MODEL_HELP = "A shipped model's name, or a model folder."


@task(
    help={
        "audio": "Speech to play, in any audio format. Default: the shipped sample.",
        "model": _MODEL_HELP,
        "out": "The preview to write: .html, .mp4 or .gif.",
    }
)
def demo(_: Context, audio: str = "", model: str = "default", out: str = "out/demo.html") -> None:
    """Play speech to a virtual Pepper running the real app, and write a preview of what it did."""
    from cospeech_host.demo import run_demo

    run_demo(audio, model, out)


@task(
    iterable=["pkg"],
    help={
        "port": "The port for qi scripts, on loopback. 0 takes any free one.",
        "web-port": "The port for the browser, on loopback. 0 takes any free one.",
        "model": _MODEL_HELP,
        "pkg": "A package of your own to install as well. May be repeated.",
        "home": "A folder to keep the robot's settings, packages and logs in. Default: a temporary one.",
        "ssh": "Also run an sshd on loopback, to try deploy and the other robot commands.",
    },
)
def sim(
    _: Context,
    pkg: list[str],
    port: int = 9559,
    web_port: int = 8559,
    model: str = "",
    home: str = "",
    ssh: bool = False,
) -> None:
    """Keep a virtual Pepper running with the app installed, for a browser and for your own scripts."""
    from cospeech_host.sim import run_sim

    run_sim(port, web_port, model, pkg, home, ssh)
