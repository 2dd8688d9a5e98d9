"""Tests and benchmarks."""

from invoke import Context, task


@task(help={"match": "Run only the tests whose names match this pytest expression"})
def test(context: Context, match: str = "") -> None:
    """Run the tests, and the robot-side ones again under the robot-like Python 2.7 if it is built."""
    from cospeech_host.selftest import run_tests

    run_tests(match)


@task(
    iterable=["only"],
    help={
        "only": "A suite to run; may be repeated (default: all but the long ones)",
        "quick": "Use small inputs",
    },
)
def bench(context: Context, only: list[str], quick: bool = False) -> None:
    """Measure speed and memory beside the baselines and targets."""
    from cospeech_host.bench.runner import run_benchmarks

    run_benchmarks(only, quick)
