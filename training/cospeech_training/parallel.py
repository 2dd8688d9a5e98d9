"""Independent jobs through joblib: on this machine's cores, or on a Dask cluster."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from joblib import Parallel, delayed, parallel_config
from tqdm import tqdm

from cospeech.errors import CospeechError

CONNECT_TIMEOUT_S = 10

Result = TypeVar("Result")


@contextmanager
def workers(jobs: int = 0, cluster: str = "", shared: Sequence[Path] = ()) -> Iterator[None]:
    """Within the block, `run_all` uses `jobs` processes (0: one a core), or the cluster at that address.

    A cluster's workers must see the `shared` folders under the same absolute names.
    """
    if jobs < 0:
        raise CospeechError(f"--jobs is {jobs}; give a number of processes, or 0 for one a core")
    if not cluster:
        with parallel_config(n_jobs=jobs or -1):
            yield
        return
    with _connect(cluster) as client:
        threads = sum(client.nthreads().values())
        if threads < 2:  # With one, joblib would quietly do the work here instead.
            raise CospeechError(f"the Dask cluster at {cluster} needs two worker threads, and has {threads}")
        for folder in shared:
            blind = [name for name, sees in client.run(os.path.isdir, str(folder)).items() if not sees]
            if blind:
                raise CospeechError(f"the Dask worker {blind[0]} cannot see {folder}; use a shared disk")
        with parallel_config(backend="dask", n_jobs=-1):
            yield


def run_all(what: str, function: Callable[..., Result], calls: Sequence[tuple[Any, ...]]) -> list[Result]:
    """`function(*call)` for each call, in order, with a progress bar."""
    results = Parallel(return_as="generator", batch_size=1)(delayed(function)(*call) for call in calls)
    return list(tqdm(results, desc=what, total=len(calls), disable=None))


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ModuleNotFoundError:
        raise CospeechError("--cluster needs Dask; in the checkout, run pip install '.[cluster]'") from None
    try:
        return Client(address, timeout=CONNECT_TIMEOUT_S)
    except (OSError, ValueError) as error:
        raise CospeechError(f"no Dask scheduler answers at {address} ({error})") from None
