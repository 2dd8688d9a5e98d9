"""Logging in to a real sshd that offers only what OpenSSH 6.6 does."""

import contextlib
import logging
import shlex
import socket
import subprocess
import threading

import paramiko
import pytest

from cospeech.errors import CospeechError
from cospeech_host.robot import control, ssh
from cospeech_host.virtual_pepper.sshd import OPENSSH_6_6, make_key, serve_ssh


@pytest.fixture
def robot_home(tmp_path):
    (tmp_path / "nao").mkdir()
    return tmp_path / "nao"


@pytest.fixture
def make_server(laptop, robot_home, tmp_path):
    """Its PATH is empty, so nothing that looks for NAOqi can run on it."""
    with contextlib.ExitStack() as servers:
        yield lambda kind="ed25519", **settings: servers.enter_context(
            serve_ssh(tmp_path / "sshd", robot_home, {"PATH": str(robot_home)}, [kind], **settings)
        )


def user_after_login(address):
    with ssh.connect(address) as connection:
        return connection.client.exec_command("echo $USER")[1].read().decode().strip()


@pytest.mark.parametrize(
    ("host_key", "user_key"), [("rsa", "rsa"), ("ecdsa", "ed25519"), ("ed25519", "ecdsa")]
)
def test_every_kind_of_key_works_with_openssh_6_6(laptop, robot_home, make_server, host_key, user_key):
    server = make_server(host_key)
    laptop.trust(server)
    laptop.authorize(robot_home, user_key)
    with ssh.connect(server.address) as connection:
        assert connection.transport.host_key_type in OPENSSH_6_6["HostKeyAlgorithms"].split(",")
    assert f"ssh2: {user_key.upper()} " in server.log.read_text().partition("Accepted publickey for nao")[2]
    assert laptop.questions == []


def test_an_rsa_key_also_works_with_a_current_sshd(laptop, robot_home, make_server):
    server = make_server("rsa", **dict.fromkeys(OPENSSH_6_6, ""))
    laptop.trust(server)
    laptop.authorize(robot_home, "rsa")
    assert user_after_login(server.address) == "nao"


@pytest.mark.parametrize("has_other_key", [False, True])
def test_the_password_is_asked_for_and_shown_nowhere(laptop, make_server, has_other_key, caplog, capfd):
    caplog.set_level(logging.DEBUG)
    server = make_server("rsa")
    if has_other_key:
        make_key(laptop.ssh / "id_ed25519", "ed25519")
    laptop.answers = ["y", server.password]
    assert user_after_login(server.address) == "nao"
    assert "userauth" in caplog.text
    assert server.password not in caplog.text + "".join(capfd.readouterr()) + laptop.known_hosts.read_text()


@pytest.mark.parametrize(("typed", "complaint"), [(["nao"], "wrong password"), ([], "no password was typed")])
def test_a_wrong_or_missing_password(laptop, make_server, typed, complaint):
    server = make_server()
    laptop.trust(server)
    laptop.answers = list(typed)
    with pytest.raises(CospeechError, match=complaint):
        ssh.connect(server.address)


class PamOnly(paramiko.ServerInterface):
    """Asks for the password as PAM does, which the test sshd cannot."""

    def get_allowed_auths(self, username):
        return "publickey,keyboard-interactive"

    def check_auth_interactive(self, username, submethods):
        return paramiko.InteractiveQuery("", "", ("Password: ", False))

    def check_auth_interactive_response(self, responses):
        return paramiko.AUTH_SUCCESSFUL if responses == ["pâté"] else paramiko.AUTH_FAILED


def test_a_password_asked_for_by_keyboard_interactive_login(laptop):
    def serve(listener, host_key):
        for _ in range(3):
            server = paramiko.Transport(listener.accept()[0])
            server.add_server_key(host_key)
            server.start_server(threading.Event(), PamOnly())

    laptop.answers = ["y", "pâté"]
    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, args=(listener, paramiko.ECDSAKey.generate()), daemon=True).start()
        with ssh.connect(f"127.0.0.1:{listener.getsockname()[1]}") as connection:
            assert connection.transport.is_authenticated()


def test_a_new_host_key_is_confirmed_once_and_other_entries_are_kept(laptop, robot_home, make_server):
    server = make_server()
    laptop.authorize(robot_home)
    public_key = server.log.with_name("host_ed25519.pub")
    earlier = f"# my notes\n@cert-authority *.invalid {public_key.read_text().strip()}"
    laptop.known_hosts.write_text(earlier)
    laptop.answers = ["n"]
    with pytest.raises(CospeechError, match="not confirmed"):
        ssh.connect(server.address)
    assert laptop.known_hosts.read_text() == earlier
    assert "nao" not in server.log.read_text()

    laptop.answers = ["yes"]
    assert user_after_login(server.address) == user_after_login(server.address) == "nao"
    fingerprint = subprocess.check_output(["ssh-keygen", "-lf", public_key], text=True).split()[1]
    assert len(laptop.questions) == 2 and fingerprint in laptop.questions[1]
    assert laptop.known_hosts.read_text().startswith(earlier + "\n[127.0.0.1]")


@pytest.mark.parametrize("old_kind", ["ed25519", "ecdsa"])
def test_a_changed_host_key_is_refused_with_a_remedy_that_works(laptop, robot_home, make_server, old_kind):
    server = make_server()
    laptop.authorize(robot_home)
    old_key = make_key(laptop.ssh / "before_reflashing", old_kind).with_suffix(".pub").read_text()
    laptop.known_hosts.write_text(f"[127.0.0.1]:{server.port} {old_key}")
    subprocess.run(["ssh-keygen", "-H", "-f", laptop.known_hosts], check=True, capture_output=True)
    with pytest.raises(CospeechError, match="host key has changed") as refusal:
        ssh.connect(server.address)
    assert laptop.questions == [] and "nao" not in server.log.read_text()

    subprocess.run(shlex.split(str(refusal.value).partition("run: ")[2]), check=True, capture_output=True)
    laptop.answers = ["y"]
    assert user_after_login(server.address) == "nao"


def test_an_alias_in_ssh_config_applies(laptop, robot_home, make_server):
    server = make_server()
    laptop.befriend(server, robot_home)
    key = (laptop.ssh / "id_ed25519").rename(laptop.ssh / "lobby_key")
    (laptop.ssh / "config").write_text(f"Host 127.0.0.1\n  Port {server.port}\n  IdentityFile {key}\n")
    assert user_after_login("127.0.0.1") == "nao"


def test_an_unknown_host(laptop, monkeypatch):
    def no_such_name(*_, **__):
        raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")

    monkeypatch.setattr(socket, "getaddrinfo", no_such_name)
    with pytest.raises(CospeechError, match=r"^lobby\.invalid: unknown host; [^\n]*$"):
        control.status(["lobby.invalid"])


def test_a_closed_port_and_a_silent_one(laptop, monkeypatch, capfd):
    monkeypatch.setattr(ssh, "LOGIN_TIMEOUT_S", 1)
    with socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{port.getsockname()[1]}"
        with pytest.raises(CospeechError, match="nothing accepts ssh"):
            ssh.connect(address)
        port.listen()
        with pytest.raises(CospeechError, match="no ssh answer within 1 s"):
            ssh.connect(address)
    assert capfd.readouterr() == ("", "")


def test_a_machine_that_is_no_pepper(laptop, robot_home, make_server):
    server = make_server()
    laptop.befriend(server, robot_home)
    with pytest.raises(CospeechError, match="it has no python2"):
        control.status([server.address])


@pytest.mark.parametrize(
    "address", ["127.0.0.1:ssh", "127.0.0.1:99999", "tcp://127.0.0.1:9559", "-v", "a;b", "a..b"]
)
def test_a_malformed_address(laptop, monkeypatch, address):
    monkeypatch.delattr(socket, "getaddrinfo")
    with pytest.raises(CospeechError, match=r"\[USER@\]HOST\[:PORT\]"):
        ssh.connect(address)
