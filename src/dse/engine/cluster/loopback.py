"""Dask workers on this machine, for measuring how busy a sweep keeps them."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def loopback_cluster(workers: int, threads: int, folder: Path, env: Mapping[str, str]) -> Iterator[str]:
    """Start a scheduler and its workers, and give the scheduler's address."""
    from distributed import LocalCluster

    with LocalCluster(
        n_workers=workers,
        threads_per_worker=threads,
        host="127.0.0.1",
        dashboard_address=None,
        local_directory=str(folder),
        env=dict(env),
    ) as cluster:
        yield cluster.scheduler_address
