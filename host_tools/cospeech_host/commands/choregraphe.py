"""The Choregraphe project and its package."""

from pathlib import Path

from invoke import Context, task


@task(help={"out": "The folder to write cospeech-<version>.pkg in"})
def package(context: Context, out: str = "dist") -> None:
    """Build the package that Choregraphe or `deploy` installs on a robot."""
    from cospeech_host.robot.package import write_package

    print(write_package(Path(out)))


@task(help={"check": "Change nothing; fail if anything is out of step"})
def project(context: Context, check: bool = False) -> None:
    """Bring the .pml's file list, the manifest's version and the boxes' scripts in step with the sources."""
    from cospeech_host.choregraphe.project import check_project, update_project
    from cospeech_host.paths import PROJECT_ROOT

    if not check:
        update_project(PROJECT_ROOT)
    check_project(PROJECT_ROOT)


@task(
    help={
        "motion": "A motion CSV, such as `synth` writes",
        "out": "NAME.qianim, NAME.xar (a behaviour), or a folder (a Choregraphe project)",
        "tame": "Export the nearest safe motion, even where that is over 1 degree from the original",
    }
)
def export(context: Context, motion: str, out: str, tame: bool = False) -> None:
    """Turn a motion into editable keyframes for Choregraphe or the Animation Editor."""
    from cospeech_host.choregraphe.export import export

    print(export(Path(motion), Path(out), tame))
