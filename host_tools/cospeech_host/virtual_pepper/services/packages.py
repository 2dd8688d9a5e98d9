"""PackageManager: unpacks .pkg files into the scratch home."""

import hashlib
import re
import shutil
import sys
import tempfile
import threading
import zipfile
from pathlib import Path
from typing import TYPE_CHECKING, Any
from xml.etree.ElementTree import ParseError

from cospeech_host.virtual_pepper.config import APPS_FOLDER
from cospeech_host.virtual_pepper.manifest import Package
from cospeech_host.virtual_pepper.service import Service, api

if TYPE_CHECKING:
    from cospeech_host.virtual_pepper.naoqi import Naoqi

LAST_UPLOADED = ".lastUploadedChoregrapheBehavior"


class PackageManager(Service):
    SIGNALS = {"onPackageInstalled": "(s)", "onPackageRemoved": "(s)"}

    def __init__(self, naoqi: "Naoqi") -> None:
        super().__init__(naoqi)
        self.folder = self.robot.home / APPS_FOLDER
        self.folder.mkdir(parents=True, exist_ok=True)
        self._lock = threading.RLock()
        self._packages = {
            path.parent.name: Package(path.parent) for path in self.folder.glob("*/manifest.xml")
        }

    def installed(self) -> list[Package]:
        return list(self._packages.values())

    @api
    def install(self, path: str) -> bool:
        return self.install_as(path, "")

    @api
    def installCheckMd5(self, path: str, md5: str) -> bool:
        intact = Path(path).is_file() and hashlib.md5(Path(path).read_bytes()).hexdigest() == md5
        return intact and self.install(path)

    def install_as(self, path: str, uuid: str) -> bool:
        """Like the real one, this reports failure by returning false, with the cause only in NAOqi's log."""
        with self._lock, tempfile.TemporaryDirectory(dir=self.folder.parent) as staging:
            try:
                unpacked = self._unpack(path, Path(staging) / "package")
            except (OSError, ValueError, KeyError, ParseError, zipfile.BadZipFile) as error:
                print(f"PackageManager: cannot install {path}: {error}", file=sys.stderr, flush=True)
                return False
            uuid = uuid or unpacked.manifest.attrib["uuid"]
            if self.hasPackage(uuid):
                self._remove(uuid)
            self._packages[uuid] = Package(unpacked.folder.rename(self.folder / uuid))
            self.naoqi.service_manager.autorun(self._packages[uuid])
        self.signals["onPackageInstalled"](uuid)
        return True

    def _unpack(self, path: str, folder: Path) -> Package:
        with zipfile.ZipFile(path) as archive:
            archive.extractall(folder)
        package = Package(folder)
        if not re.fullmatch(r"[a-z0-9_-]{1,50}", package.manifest.get("uuid", "")):
            raise ValueError("the manifest has no valid uuid")
        package.check_requirements(self.robot.config.naoqi_version)
        for executable in package.manifest.findall(".//executableFiles/file"):
            (folder / executable.attrib["path"]).chmod(0o755)
        return package

    @api
    def hasPackage(self, uuid: str) -> bool:
        return uuid in self._packages

    @api
    def package2(self, uuid: str) -> dict[str, Any]:
        package = self._package(uuid)
        return {"uuid": uuid, "version": package.version, "path": str(package.folder)}

    @api
    def packages2(self) -> list[dict[str, Any]]:
        return [self.package2(package.uuid) for package in self.installed()]

    @api
    def removePkg(self, uuid: str) -> None:
        with self._lock:
            self._remove(uuid)
        self.signals["onPackageRemoved"](uuid)

    def _remove(self, uuid: str) -> None:
        package = self._package(uuid)
        for behavior in package.behaviors():
            self.naoqi.behaviors.stopBehavior(behavior.name)
        for name in package.services():
            self.naoqi.service_manager.stopService(name)
        del self._packages[uuid]
        shutil.rmtree(package.folder)

    def _package(self, uuid: str) -> Package:
        if uuid not in self._packages:
            raise LookupError(f"no package '{uuid}'")
        return self._packages[uuid]
