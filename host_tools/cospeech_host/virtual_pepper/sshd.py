"""A real OpenSSH server on loopback in front of a virtual Pepper, held to what the robot's 6.6 offers.

nss_wrapper gives it an account table of its own, in which `nao` is the current user with the virtual
robot's home. No account, key or setting of this machine is used or changed.
"""

import os
import secrets
import shlex
import shutil
import socket
import subprocess
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path

import bcrypt

from cospeech.errors import CospeechError
from cospeech_host.virtual_pepper.handle import VirtualPepper
from cospeech_host.virtual_pepper.processes import with_virtual_sound

# OpenSSH 6.6's defaults (its myproposal.h), less those that today's sshd or paramiko no longer has.
_SIGNATURES = "ecdsa-sha2-nistp256,ssh-ed25519,ssh-rsa"
OPENSSH_6_6 = {
    "KexAlgorithms": "curve25519-sha256@libssh.org,ecdh-sha2-nistp256,ecdh-sha2-nistp384,ecdh-sha2-nistp521,"
    "diffie-hellman-group-exchange-sha256,diffie-hellman-group-exchange-sha1,diffie-hellman-group14-sha1,"
    "diffie-hellman-group1-sha1",
    "Ciphers": "aes128-ctr,aes192-ctr,aes256-ctr,aes128-gcm@openssh.com,aes256-gcm@openssh.com,"
    "chacha20-poly1305@openssh.com,aes128-cbc,3des-cbc,aes192-cbc,aes256-cbc",
    "MACs": "hmac-md5-etm@openssh.com,hmac-sha1-etm@openssh.com,hmac-sha2-256-etm@openssh.com,"
    "hmac-sha2-512-etm@openssh.com,hmac-md5,hmac-sha1,hmac-sha2-256,hmac-sha2-512,hmac-sha1-96,hmac-md5-96",
    "HostKeyAlgorithms": _SIGNATURES,
    "PubkeyAcceptedAlgorithms": _SIGNATURES,
}
_START_TIMEOUT_S = 30
_REMEDY = "on Debian or Ubuntu, install openssh-server and libnss-wrapper"


@dataclass(frozen=True)
class SshServer:
    port: int
    password: str
    log: Path

    @property
    def address(self) -> str:
        return f"127.0.0.1:{self.port}"


def find_programs() -> tuple[str, Path]:
    sshd = shutil.which("sshd", path="/usr/sbin")
    wrapper = next(Path("/usr/lib").glob("*/libnss_wrapper.so"), None)
    if not (sshd and wrapper):
        raise CospeechError(f"ssh to the virtual Pepper needs sshd and nss_wrapper: {_REMEDY}")
    return sshd, wrapper


def make_key(path: Path, kind: str) -> Path:
    if not path.exists():
        size = ["-b", "2048"] if kind == "rsa" else []
        subprocess.run(["ssh-keygen", "-q", "-t", kind, *size, "-N", "", "-f", path], check=True)
    return path


def _accounts(folder: Path, home: Path, password: str) -> dict[str, str]:
    hashed = bcrypt.hashpw(password.encode(), bcrypt.gensalt(4)).decode()
    (folder / "passwd").write_text(
        f"nao:{hashed}:{os.getuid()}:{os.getgid()}::{home}:/bin/sh\nsshd:*:65534:65534::/:/bin/false\n"
    )
    (folder / "group").write_text(f"nao:x:{os.getgid()}:\n")
    return {"NSS_WRAPPER_PASSWD": str(folder / "passwd"), "NSS_WRAPPER_GROUP": str(folder / "group")}


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def serve_ssh(
    folder: Path,
    home: Path,
    environment: Mapping[str, str],
    key_kinds: Sequence[str] = ("rsa", "ecdsa", "ed25519"),
    **settings: str,
) -> Iterator[SshServer]:
    """Host keys are kept in `folder`. Commands run in `home`, with `environment`."""
    sshd, wrapper = find_programs()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    server = SshServer(_free_port(), secrets.token_urlsafe(12), folder / "sshd.log")
    settings = {
        **OPENSSH_6_6,
        **dict.fromkeys(["UsePAM", "UseDNS", "StrictModes", "PrintLastLog", "AllowTcpForwarding"], "no"),
        "ListenAddress": server.address,
        "PidFile": "none",
        "PermitRootLogin": "yes",  # In a container, the current user is often root.
        "SetEnv": " ".join(f'"{name}={value}"' for name, value in environment.items()),
        **settings,
    }
    lines = [f'HostKey "{make_key(folder / f"host_{kind}", kind)}"' for kind in key_kinds]
    lines += [f"{name} {value}" for name, value in settings.items() if value]
    (folder / "sshd_config").write_text("\n".join(lines) + "\n")
    if os.getuid() == 0:
        Path("/run/sshd").mkdir(exist_ok=True)  # As root, sshd confines its handshakes there.
    accounts = {"LD_PRELOAD": str(wrapper), **_accounts(folder, home, server.password)}
    command = [sshd, "-D", "-e", "-f", str(folder / "sshd_config")]
    with server.log.open("w") as log, subprocess.Popen(command, env=accounts, stderr=log) as process:
        try:
            deadline_s = time.monotonic() + _START_TIMEOUT_S
            while "Server listening" not in server.log.read_text():
                if process.poll() is not None or time.monotonic() > deadline_s:
                    raise CospeechError(f"sshd did not start: {server.log.read_text().strip()}")
                time.sleep(0.01)
            yield server
        finally:
            process.terminate()


def serve_pepper(pepper: VirtualPepper) -> AbstractContextManager[SshServer]:
    folder = pepper.home / "sshd"
    (folder / "bin").mkdir(parents=True, exist_ok=True)
    (folder / "bin" / "python2").write_text(f'#!/bin/sh\nexec {shlex.quote(pepper.python)} "$@"\n')
    (folder / "bin" / "python2").chmod(0o755)
    environment = {
        "PATH": f"{folder / 'bin'}:{with_virtual_sound({}, pepper.home)['PATH']}",
        "QI_URL": pepper.url,
        "NAOQI_SERVICE_LOGS": str(pepper.service_log_folder),
    }
    return serve_ssh(folder, pepper.home, environment)
