"""An upgrade as one transaction, run by the robot itself so that it needs no connection to undo it.

The new version is kept only if it answers and the host then confirms. Anything else puts the old one back.
"""

from __future__ import absolute_import

import base64
import fcntl
import hashlib
import os
import shutil
import zipfile

from cospeech_host.robot.onboard.head_py2 import CHOREGRAPHE_UUID, SLOW_CALL_TIMEOUT_S, USER_DATA, UUID, Head
from cospeech_host.robot.onboard.link_py2 import Refusal, describe

MYPY = False
if MYPY:
    from typing import Any, Dict, List, Optional

    from cospeech_host.robot.onboard.link_py2 import Host

_WORK = os.path.expanduser("~/.cache/cospeech-deploy")
_UPLOAD, _SPARE = os.path.join(_WORK, "upload"), os.path.join(_WORK, "previous")
_PREVIOUS_PACKAGE = os.path.join(_WORK, "previous.pkg")
_SETTINGS = os.path.join(USER_DATA, "settings.json")
_CONFIRM_TIMEOUT_S = 20
_LIVE_SOURCES = ("listen", "loudspeaker")


def _numbers(version):
    # type: (str) -> List[int]
    return [int(part) for part in version.split(".") if part.isdigit()]


def _check_robot(head, naoqi_range, needed_bytes):
    # type: (Head, List[str], int) -> None
    if not _numbers(naoqi_range[0]) <= _numbers(head.naoqi_version) <= _numbers(naoqi_range[1]):
        supported = " to ".join(".".join(limit.split(".")[:2]) for limit in naoqi_range)
        raise Refusal("it runs NAOqi %s, and cospeech needs NAOqi %s" % (head.naoqi_version, supported))
    disk = os.statvfs(os.path.expanduser("~"))
    if disk.f_bavail * disk.f_frsize < needed_bytes:
        raise Refusal("its disk is full; free at least %d MB" % -(-needed_bytes // 10**6))


def _make_folder(path):
    # type: (str) -> None
    if not os.path.isdir(path):
        os.makedirs(path)


def _store(files):
    # type: (Dict[str, Dict[str, str]]) -> None
    for name, upload in files.items():
        path = os.path.join(_UPLOAD, name)
        _make_folder(os.path.dirname(path))
        with open(path, "wb") as stream:
            stream.write(base64.b64decode(upload["base64"]))
            stream.flush()
            os.fsync(stream.fileno())
        with open(path, "rb") as stored:
            if hashlib.sha256(stored.read()).hexdigest() != upload["sha256"]:
                raise Refusal("the checksum of %s is wrong after the upload; nothing was installed" % name)


def _repack(folder, path):
    # type: (str, str) -> None
    """The installed files are the only copy of a version that came from Choregraphe."""
    with open(path + ".partial", "wb") as stream:
        with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
            for parent, _, names in os.walk(folder):
                for file in (os.path.join(parent, name) for name in names if not name.endswith(".pyc")):
                    with open(file, "rb") as source:  # By content: a zip refuses a file dated before 1980.
                        entry = zipfile.ZipInfo(os.path.relpath(file, folder))
                        entry.external_attr = (os.stat(file).st_mode & 0xFFFF) << 16
                        archive.writestr(entry, source.read())
        stream.flush()
        os.fsync(stream.fileno())
    os.rename(path + ".partial", path)


class Upgrade(object):
    def __init__(self, head, model):
        # type: (Head, Optional[str]) -> None
        """Takes note of the robot as it is."""
        self.head, self.model = head, model
        self.status = head.status() or {}
        self.package = head.package()
        self.moved = []  # type: List[List[str]]
        # A copy is still here if the power failed in the last upgrade; what is installed may then be broken.
        if self.package and (self.status or not os.path.exists(_PREVIOUS_PACKAGE)):
            _repack(self.package["path"], _PREVIOUS_PACKAGE)
        _make_folder(_SPARE)
        if os.path.exists(_SETTINGS):
            shutil.copy(_SETTINGS, _SPARE)

    def apply(self, version):
        # type: (str) -> Dict[str, Any]
        if self.status.get("package") == CHOREGRAPHE_UUID:
            self.head.halt(CHOREGRAPHE_UUID)  # It holds the service's name.
        self._install(os.path.join(_UPLOAD, "cospeech.pkg"))
        status = self.head.launch()
        if (status["package"], status["version"]) != (UUID, version):
            raise Refusal("version %(version)s from %(package)s answers in place of the new service" % status)
        if self.model:
            self._add_model(self.model)
            setting = ("gaze", True) if self.model == "gaze" else ("model", self.model)
            self.head.call("CoSpeech", "setSetting", *setting)
        status = self.head.call("CoSpeech", "status")
        self.head.call("CoSpeech", "say", "", {"model": status["model"]})  # Silent, but it loads the model.
        if status["reason_code"] == "error":
            raise Refusal(status["reason"])
        return status

    def _install(self, path):
        # type: (str) -> None
        # Installing over a copy is undocumented, and might keep its .pyc files.
        self.head.remove()
        if not self.head.call("PackageManager", "install", path, timeout_s=SLOW_CALL_TIMEOUT_S):
            raise Refusal("its package manager refused the package")

    def _add_model(self, name):
        # type: (str) -> None
        uploaded, target = os.path.join(_UPLOAD, "model"), os.path.join(USER_DATA, "models", name)
        if os.path.isdir(uploaded):
            _make_folder(os.path.dirname(target))
            for move in ([target, os.path.join(_SPARE, "model")], [uploaded, target]):
                if os.path.lexists(move[0]):
                    shutil.move(move[0], move[1])
                    self.moved.append(move)

    def undo(self):
        # type: () -> str
        """Says what the robot is left with."""
        self.head.remove()
        for source, target in reversed(self.moved):
            shutil.move(target, source)
        if os.path.exists(os.path.join(_SPARE, "settings.json")):
            shutil.move(os.path.join(_SPARE, "settings.json"), _SETTINGS)
        elif os.path.exists(_SETTINGS):
            os.remove(_SETTINGS)
        if self.status.get("package") == CHOREGRAPHE_UUID:
            self.head.launch(CHOREGRAPHE_UUID)
        if not os.path.exists(_PREVIOUS_PACKAGE):
            return "nothing is installed, as before"
        self._install(_PREVIOUS_PACKAGE)
        return "version %s is running again" % self.head.revive()["version"]

    def finish(self):
        # type: () -> None
        if os.path.exists(_PREVIOUS_PACKAGE):
            os.remove(_PREVIOUS_PACKAGE)
        if self.status.get("started"):
            source = self.status["source"]
            try:
                self.head.call("CoSpeech", "start", {"source": source} if source in _LIVE_SOURCES else {})
            except RuntimeError:
                pass  # The robot has been put to rest meanwhile; its status says so.


def _transact(host, upgrade, version):
    # type: (Host, Upgrade, str) -> None
    try:
        host.send(upgrade.apply(version))
        if not (host.has_spoken(_CONFIRM_TIMEOUT_S) and host.receive() == "keep"):
            raise Refusal("the connection was lost")
    except Exception as error:
        try:
            outcome = upgrade.undo()
            upgrade.finish()
        except Exception as second:
            outcome = "going back failed too, as %s; deploy again" % describe(second)
        raise Refusal("%s; %s" % (describe(error).rstrip("."), outcome))
    upgrade.finish()


def _tidy():
    # type: () -> None
    for folder in (_UPLOAD, _SPARE):
        shutil.rmtree(folder, ignore_errors=True)


def install(host, version, naoqi_range, needed_bytes, model):
    # type: (Host, str, List[str], int, Optional[str]) -> None
    head = Head()
    _check_robot(head, naoqi_range, needed_bytes)
    _make_folder(_WORK)
    with open(os.path.join(_WORK, "lock"), "w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except EnvironmentError:
            raise Refusal("another deploy to it is still under way; try again in a few minutes")
        try:
            _tidy()
            host.send("ready")
            _store(host.receive())
            host.send({"previous": (head.package() or {}).get("version")})
            host.receive()  # Nothing is touched for a host that has already gone.
            _transact(host, Upgrade(head, model), version)
        finally:
            _tidy()
