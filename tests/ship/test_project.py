"""The Choregraphe project and its package, against the maker's own tool."""

import io
import os
import subprocess
import sys
import zipfile

import pytest
from ship_support import copy_project, edit

from cospeech import __version__
from cospeech.errors import CospeechError
from cospeech_host.choregraphe.project import check_project, read_manifest, update_project
from cospeech_host.paths import PROJECT_ROOT
from cospeech_host.robot.package import build_package, write_package


def contents(package):
    with zipfile.ZipFile(package) as archive:
        return {name: archive.read(name) for name in archive.namelist() if not name.endswith("/")}


def test_the_repository_is_in_step():
    check_project(PROJECT_ROOT)
    assert read_manifest(PROJECT_ROOT).version == __version__


def test_qipkg_accepts_the_package_and_packs_the_same_files(qipkg, project, tmp_path):
    ours = write_package(tmp_path / "dist", project)
    verdict = qipkg("validate-package", ours)
    qipkg("make-package", project / "cospeech.pml", "-o", tmp_path / "theirs.pkg")
    assert "satisfies" in verdict and "warnings" not in verdict
    assert ours.name == f"cospeech-{__version__}.pkg"
    assert ours.stat().st_size < 2_000_000
    assert contents(ours) == contents(tmp_path / "theirs.pkg")


def test_times_modes_and_stray_files_do_not_change_the_package(project, tmp_path):
    other = copy_project(tmp_path / "elsewhere")
    for stray in ("app/main.pyc", "app/talk.wav", "html/.draft.js", "app/models/default/notes.txt"):
        (other / stray).write_text("private")
    os.utime(other / "app/main.py", (1e9, 1e9))
    (other / "icon.png").chmod(0o700)
    assert build_package(other) == build_package(project)


def test_the_package_holds_the_robots_files_only(pkg):
    names = set(contents(pkg))
    assert {name.split("/")[0] for name in names} == {
        *("manifest.xml", "icon.png", "LICENSE", "app", "behavior", "html", "lib")
    }
    assert {"app/main.py", "app/models/default/model.tflite", "html/index.html"} <= names


@pytest.mark.parametrize(
    ("file", "old", "new", "complaint"),
    [
        (
            "manifest.xml",
            '"behavior/bigger"',
            '"behavior/larger"',
            "behavior/bigger is missing from manifest",
        ),
        ("manifest.xml", 'service name="cospeech"', 'service name="main"', "boxes launch the service"),
        ("manifest.xml", "app/main.py", "app/start.py", "runs app/start.py, which is missing"),
        ("manifest.xml", "cospeech_frf.top", "cospeech_fr.top", "cospeech_fr.top is missing from the disk"),
        ("manifest.xml", "</package>", "", "manifest.xml is damaged"),
        ("behavior/voice/cospeech_jpj.top", "language: jpj", "language: enu", "the ja_JP topic"),
        ("behavior/voice/cospeech_enu.top", "behavior/stop", "behavior/halt", "runs cospeech/behavior/halt"),
        ("behavior/voice/cospeech.dlg", "frf:cospeech_frf.top", "", "cospeech.dlg does not list"),
        ("behavior/main/behavior.xar", "</Timeline>", "", "not well-formed"),
        ("behavior/scripts/say.py", '"Text"', '"Words"', "Say With Gestures in behavior/boxes"),
        ("cospeech.pml", "icon.png", "behavior/scripts/say.py", "would be left out"),
    ],
)
def test_a_project_that_is_out_of_step_is_not_packaged(project, tmp_path, file, old, new, complaint):
    earlier = write_package(tmp_path, project)
    earlier_bytes = earlier.read_bytes()
    edit(project / file, old, new)
    with pytest.raises(CospeechError, match=complaint):
        write_package(tmp_path, project)
    assert earlier.read_bytes() == earlier_bytes


def test_one_command_brings_it_back_in_step_and_keeps_edits_made_in_choregraphe(project):
    (project / "app/extra.py").touch()
    with pytest.raises(CospeechError, match="does not list app/extra.py"):
        check_project(project)
    edit(project / "lib/cospeech/__init__.py", __version__, "7.0.1")
    edit(project / "behavior/scripts/link.py", "START_TIMEOUT_S = 30", "START_TIMEOUT_S = 31")
    edit(project / "behavior/main/behavior.xar", ' value="60"', ' value="90"')
    update_project(project)
    check_project(project)
    files = contents(io.BytesIO(build_package(project)))
    assert b'version="7.0.1"' in files["manifest.xml"]
    assert b"START_TIMEOUT_S = 31" in files["behavior/main/behavior.xar"]
    assert b' value="90"' in files["behavior/main/behavior.xar"]


def test_a_package_of_2_mb_is_refused(project):
    (project / "html/photo.png").write_bytes(os.urandom(2_000_000))
    with pytest.raises(CospeechError, match="over its 2 MB"):
        build_package(project)


def test_packaging_and_deploying_need_neither_qi_nor_tflite_runtime(tmp_path):
    script = (
        "import sys; sys.modules.update(qi=None, tflite_runtime=None, scipy=None)\n"
        "from cospeech_host.robot import control, deploy, doctor\n"
        "import cospeech_app.settings, cospeech_host.choregraphe.export\n"
        "from cospeech_host.cli import main; sys.argv = ['cospeech', 'package']; main()"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    assert (tmp_path / f"dist/cospeech-{__version__}.pkg").read_bytes() == build_package()
