"""Logging in to a robot: by key, or else by a password that is asked for and never kept."""

import getpass
import logging
import re
import socket
from typing import Any

import fabric
import paramiko

from cospeech.errors import CospeechError
from cospeech_host.robot.host_keys import changed_key_message, check_host_keys

LOGIN_TIMEOUT_S = 15
_ADDRESS = re.compile(
    r"([\w.-]+@)?(\w[\w-]{0,62}(\.[\w-]{1,63})*\.?(:(?P<port>\d{1,5}))?|[\da-fA-F]*:[\da-fA-F]*:[\w:%.]+)",
    re.ASCII,
)
# OpenSSH 6.6 checks RSA signatures with SHA-1 only, and is too old to say so.
_OLD_RSA_SIGNATURES = {"disabled_algorithms": {"pubkeys": ["rsa-sha2-512", "rsa-sha2-256"]}}

logging.getLogger("paramiko").addHandler(
    logging.NullHandler()
)  # It would print tracebacks of what it raises.


def connect(address: str) -> fabric.Connection:
    """An open connection to [USER@]HOST[:PORT]. ~/.ssh/config applies, and the user defaults to nao."""
    parts = _ADDRESS.fullmatch(address)
    if not parts or not 0 < int(parts["port"] or 22) < 65536:
        raise CospeechError("a robot's address is [USER@]HOST[:PORT], such as pepper.local")
    connection = (
        _log_in(address)
        or _log_in(address, **_OLD_RSA_SIGNATURES)
        or _log_in(address, password=_ask_password(address), allow_agent=False, look_for_keys=False)
    )
    if not connection:
        raise CospeechError("wrong password; it is the one that opens the robot's web page")
    return connection


def _ask_password(address: str) -> str:
    try:
        return getpass.getpass(f"Password for {address}: ")
    except EOFError:
        raise CospeechError("it accepts none of your ssh keys, and no password was typed") from None


def _log_in(address: str, **options: Any) -> fabric.Connection | None:
    """None if the robot refuses these credentials."""
    timeouts = dict.fromkeys(["banner_timeout", "auth_timeout", "channel_timeout"], LOGIN_TIMEOUT_S)
    config = fabric.Config(overrides={"user": "nao"})
    connection = fabric.Connection(
        address, config=config, connect_timeout=LOGIN_TIMEOUT_S, connect_kwargs=timeouts | options
    )
    check_host_keys(connection)
    if "password" in options:
        connection.connect_kwargs.pop("key_filename", None)
    try:
        connection.open()
        return connection
    except (paramiko.SSHException, OSError, EOFError) as error:
        if not _is_refusal(connection, error):
            raise CospeechError(_explain(connection, error)) from error
        return None
    finally:
        if not connection.is_connected:
            connection.client.close()


def _is_refusal(connection: fabric.Connection, error: Exception) -> bool:
    """paramiko raises whatever the last key that it tried gave, so go by how far the handshake came."""
    transport = connection.client.get_transport()
    keys_exchanged = transport is not None and transport.initial_kex_done
    timed_out = "Authentication timeout" in str(error)
    return keys_exchanged and not timed_out and not isinstance(error, paramiko.BadHostKeyException)


def _explain(connection: fabric.Connection, error: Exception) -> str:
    if isinstance(error, paramiko.BadHostKeyException):
        return changed_key_message(connection, error.key)
    if isinstance(error, socket.gaierror):
        return "unknown host; press the robot's chest button once to hear its IP address, and use that"
    if isinstance(error, paramiko.ssh_exception.NoValidConnectionsError):
        return f"nothing accepts ssh on port {connection.port}; is the robot on, and on this network?"
    transport = connection.client.get_transport()
    if isinstance(error, TimeoutError) or (transport and not transport.remote_version):
        return f"no ssh answer within {LOGIN_TIMEOUT_S} s; is the robot on, and on this network?"
    return f"ssh failed: {error}"
