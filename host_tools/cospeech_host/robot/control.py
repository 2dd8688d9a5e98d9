"""status, logs, start, stop, say and uninstall. The robot's half is onboard/control_py2.py."""

from collections.abc import Callable, Sequence
from typing import Any

from cospeech.errors import CospeechError
from cospeech_host.robot.fleet import for_each_robot
from cospeech_host.robot.remote import call

MAX_LOG_LINES = 100_000
SAY_TIMEOUT_S = 3600
_ALL_IS_WELL = ("", "finished", "silence")


def _run(robots: Sequence[str], function: str, show: Callable[[Any], str], **arguments: Any) -> None:
    for_each_robot(
        robots, lambda robot, report: report(show(call(robot, f"control_py2.{function}", **arguments)))
    )


def _given(**options: str) -> dict[str, str]:
    return {name: value for name, value in options.items() if value}


def _state(service: dict[str, Any]) -> str:
    source = f" ({service['source']})" if service["source"] else ""
    return f"Gestures: {service['state']}{source}. {service['reason']}".rstrip()


def _pairs(values: dict[str, Any]) -> str:
    texts = {name: f"{value:.4g}" if isinstance(value, float) else value for name, value in values.items()}
    return ", ".join(f"{name}={texts[name]}" for name in sorted(texts))


def describe_status(found: dict[str, Any]) -> str:
    service = found["status"]
    if not service and not found["installed"]:
        raise CospeechError("cospeech is not installed; run `invoke deploy` first")
    if not service:
        raise CospeechError(
            f"cospeech {found['installed']} is installed, but its service is down; "
            "`invoke logs` shows why, and `invoke start` brings it back"
        )
    lines = [
        f"cospeech {service['version']} (package {service['package']}) on NAOqi {found['naoqi']}",
        _state(service),
        f"Audio: {service['level_dbfs']:.0f} dBFS, {'speech' if service['speaking'] else 'no speech'}",
        f"Settings: {_pairs(found['settings'])}",
        f"Models: {', '.join(found['models'])}",
        f"Diagnostics: {_pairs(service['diagnostics'])}",
        *(f"Warning: {warning}" for warning in service["warnings"]),
    ]
    return "\n".join(lines)


def status(robots: Sequence[str]) -> None:
    _run(robots, "status", describe_status)


def logs(robots: Sequence[str], lines: int) -> None:
    def show(tails: dict[str, str]) -> str:
        return "\n".join(f"==> {path} <==\n{tails[path].rstrip()}" for path in sorted(tails))

    if not 0 < lines <= MAX_LOG_LINES:
        raise CospeechError(f"--lines must be from 1 to {MAX_LOG_LINES}")
    _run(robots, "logs", show, lines=lines)


def start(robots: Sequence[str], source: str = "", style: str = "") -> None:
    _run(robots, "start", _state, options=_given(source=source, style=style))


def stop(robots: Sequence[str]) -> None:
    _run(robots, "stop", _state)


def say(robots: Sequence[str], text: str, style: str = "") -> None:
    def show(service: dict[str, Any]) -> str:
        if not service["spoken"]:
            raise CospeechError(f"the speech was cut short. {service['reason']}")
        return "Said." if service["reason_code"] in _ALL_IS_WELL else f"Said. {service['reason']}"

    _run(robots, "say", show, timeout_s=SAY_TIMEOUT_S, text=text, options=_given(style=style))


def uninstall(robots: Sequence[str], purge: bool = False) -> None:
    def show(was_installed: bool) -> str:
        data = "are deleted" if purge else "are kept (--purge deletes them)"
        return (
            f"cospeech {'is removed' if was_installed else 'was not installed'}; settings and models {data}"
        )

    _run(robots, "uninstall", show, purge=purge)
