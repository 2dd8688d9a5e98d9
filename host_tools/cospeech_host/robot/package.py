"""The .pkg file: a zip of the robot's files, the same bytes from the same sources."""

import io
import zipfile
from pathlib import Path

from cospeech.errors import CospeechError
from cospeech_host.atomic import replacing
from cospeech_host.choregraphe.project import check_project, read_manifest, robot_files
from cospeech_host.paths import PROJECT_ROOT

MAX_PACKAGE_BYTES = 2_000_000
_UNIX = 3
_READABLE_FILE = 0o100644


def build_package(root: Path = PROJECT_ROOT) -> bytes:
    check_project(root, for_choregraphe=False)
    package = io.BytesIO()
    with zipfile.ZipFile(package, "w") as archive:
        for file in robot_files(root):
            entry = zipfile.ZipInfo(file, date_time=(2000, 1, 1, 0, 0, 0))
            entry.create_system, entry.external_attr = _UNIX, _READABLE_FILE << 16
            archive.writestr(entry, (root / file).read_bytes(), zipfile.ZIP_DEFLATED, compresslevel=9)
    if package.tell() >= MAX_PACKAGE_BYTES:
        raise CospeechError(
            f"the package would be {package.tell() / 1e6:.1f} MB, over its {MAX_PACKAGE_BYTES / 1e6:g} MB: "
            "keep your own models out of app/models and send them with `deploy --model`"
        )
    return package.getvalue()


def write_package(folder: Path, root: Path = PROJECT_ROOT) -> Path:
    package, manifest = build_package(root), read_manifest(root)
    path = folder / f"{manifest.uuid}-{manifest.version}.pkg"
    with replacing(path) as temporary:
        temporary.write_bytes(package)
    return path
