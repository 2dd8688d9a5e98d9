"""Robots, over ssh."""

from invoke import Context, task

_ROBOT = {"robot": "[USER@]HOST[:PORT]; repeat it, or use commas, for several robots"}
_STYLE = {"style": "calm, natural or lively, for this once (default: the robot's setting)"}


@task(iterable=["robot"], help={**_ROBOT, "model": "A model folder to copy and select, or a shipped name"})
def deploy(context: Context, robot: list[str], model: str = "") -> None:
    """Build, upload, install and verify the package. If a step fails, the earlier version stays."""
    from cospeech_host.robot.deploy import deploy

    deploy(robot, model)


@task(iterable=["robot"], help={**_ROBOT})
def status(context: Context, robot: list[str]) -> None:
    """Show a robot's version, state and settings, and why it is not gesturing."""
    from cospeech_host.robot import control

    control.status(robot)


@task(iterable=["robot"], help={**_ROBOT, "lines": "How many of the last lines to show"})
def logs(context: Context, robot: list[str], lines: int = 100) -> None:
    """Show the end of the service's log on a robot."""
    from cospeech_host.robot import control

    control.logs(robot, lines)


@task(iterable=["robot"], help={**_ROBOT, **_STYLE, "source": "listen or loudspeaker (default: its setting)"})
def start(context: Context, robot: list[str], source: str = "", style: str = "") -> None:
    """Make a robot gesture along with live speech."""
    from cospeech_host.robot import control

    control.start(robot, source, style)


@task(iterable=["robot"], help={**_ROBOT})
def stop(context: Context, robot: list[str]) -> None:
    """Stop a robot's gestures, and any speech that cospeech started."""
    from cospeech_host.robot import control

    control.stop(robot)


@task(iterable=["robot"], positional=["text"], help={**_ROBOT, **_STYLE, "text": "What to say"})
def say(context: Context, text: str, robot: list[str], style: str = "") -> None:
    """Make a robot say a text, with gestures."""
    from cospeech_host.robot import control

    control.say(robot, text, style)


@task(iterable=["robot"], help={**_ROBOT, "purge": "Also delete the settings and your own models"})
def uninstall(context: Context, robot: list[str], purge: bool = False) -> None:
    """Remove the package from a robot."""
    from cospeech_host.robot import control

    control.uninstall(robot, purge)


@task(
    iterable=["robot"],
    help={**_ROBOT, "move": "Run the checks that move the robot without asking", "still": "Skip them"},
)
def doctor(context: Context, robot: list[str], move: bool = False, still: bool = False) -> None:
    """Check a robot, and print a report to paste into a bug. It asks before it moves anything."""
    from cospeech_host.robot.doctor import doctor

    doctor(robot, move, still)
