"""Host keys, shared with ssh's own known_hosts: a new one is confirmed, and a changed one is refused."""

import contextlib
from pathlib import Path

import fabric
import paramiko
from paramiko.hostkeys import HostKeyEntry, InvalidHostKey

from cospeech.errors import CospeechError


def confirmed(question: str) -> bool:
    try:
        return input(f"{question} [y/N] ").strip().lower() in ("y", "yes")
    except EOFError:
        print()
        return False


def _known_hosts(connection: fabric.Connection) -> Path:
    return Path(connection.ssh_config.get("userknownhostsfile", "~/.ssh/known_hosts").split()[0]).expanduser()


class _AskFirst(paramiko.MissingHostKeyPolicy):
    def __init__(self, known_hosts: Path) -> None:
        self._known_hosts = known_hosts

    def missing_host_key(self, client: paramiko.SSHClient, hostname: str, key: paramiko.PKey) -> None:
        if not confirmed(f"{hostname} is new. Its {key.algorithm_name} key is {key.fingerprint}. Trust it?"):
            raise CospeechError("its host key was not confirmed, so nothing was sent")
        self._known_hosts.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        # Appended, because paramiko would rewrite the file without the lines that it cannot read.
        earlier = self._known_hosts.read_bytes() if self._known_hosts.exists() else b""
        with self._known_hosts.open("a", newline="\n") as file:
            file.write(
                "\n" * (earlier[-1:] not in b"\n") + f"{hostname} {key.get_name()} {key.get_base64()}\n"
            )


def check_host_keys(connection: fabric.Connection) -> None:
    """Replace fabric's trust in any host, for jump hosts too."""
    path = _known_hosts(connection)
    connection.client.set_missing_host_key_policy(_AskFirst(path))
    for line in path.read_text("utf-8", "replace").splitlines() if path.exists() else ():
        with contextlib.suppress(InvalidHostKey, paramiko.SSHException, ValueError):  # Comments and markers.
            if entry := HostKeyEntry.from_line(line):
                for name in entry.hostnames:
                    connection.client.get_host_keys().add(name, entry.key.get_name(), entry.key)
    if isinstance(connection.gateway, fabric.Connection):
        check_host_keys(connection.gateway)


def changed_key_message(connection: fabric.Connection, key: paramiko.PKey) -> str:
    name = connection.host if connection.port == 22 else f"[{connection.host}]:{connection.port}"
    return (
        f"its host key has changed, to {key.fingerprint}, so nothing was sent. If the robot was reflashed or "
        f'replaced, run: ssh-keygen -R "{name}" -f "{_known_hosts(connection)}"'
    )
