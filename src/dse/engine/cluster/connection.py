"""The config's `cluster` key, and connecting to what it describes. Dask is imported only then."""

import importlib.util
import logging
import shutil
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, JsonValue, model_validator

from dse.engine.executors import Executor
from dse.errors import DseError, InputError

QUEUES = {"slurm": ("SLURMCluster", "sbatch"), "lsf": ("LSFCluster", "bsub"), "sge": ("SGECluster", "qsub")}
"""dask-jobqueue's class and the program that submits a job."""

CONNECT_TIMEOUT_S = 10


class ClusterSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True)

    scheduler: str | None = None
    """The address of a running Dask scheduler. It is used in place of `kind`."""
    kind: Literal["slurm", "lsf", "sge"] | None = None
    """The batch system on which to start workers."""
    workers: int = Field(default=1, ge=1, le=4096)
    """Batch jobs."""
    cores: int = Field(default=1, ge=1, le=4096)
    """For each batch job."""
    memory: str | None = None
    """For each batch job, such as `16 GB`."""
    options: dict[str, JsonValue] = {}
    """Further arguments of dask-jobqueue, such as `queue`, `walltime` and `job_script_prologue`."""
    wait_minutes: float = Field(default=60, gt=0)
    """How long to go on without any worker."""

    @model_validator(mode="after")
    def _complete(self) -> "ClusterSettings":
        if not (self.scheduler or self.kind):
            raise ValueError("give a `scheduler` address, or the `kind` of batch system: slurm, lsf or sge")
        if self.kind and not self.memory:
            raise ValueError("give the `memory` of each batch job, such as 16 GB")
        return self


def why_no_dask() -> str | None:
    if importlib.util.find_spec("distributed") and importlib.util.find_spec("dask_jobqueue"):
        return None
    return "Dask is not installed. Get it with `pip install distributed dask-jobqueue`, dse's extra `cluster`."


def open_cluster(
    settings: ClusterSettings, jobs: int | None, notice: Callable[[str], None] = lambda message: None
) -> Executor:
    """`jobs` limits the cores in use. `notice` is told of refused and lost workers, from any thread."""
    if reason := why_no_dask():
        raise InputError(reason)
    import dask.config
    from distributed import Client

    from dse.engine.cluster.executor import DaskExecutor

    with ExitStack() as resources:
        # A run carries its input files, which Dask takes for a mistake.
        resources.enter_context(dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 TB"}))
        logging.getLogger("distributed").setLevel(logging.ERROR)
        address = settings.scheduler or _submit_workers(settings, resources)
        try:
            client = Client(address, timeout=CONNECT_TIMEOUT_S, set_as_default=False)
        except (OSError, ValueError) as error:
            raise DseError(f"cannot reach the Dask scheduler at {address}: {error}") from error
        resources.callback(client.close)
        if not client.nthreads():
            notice(f"Waiting up to {settings.wait_minutes:g} minutes for workers.")
        slots = jobs or (None if settings.scheduler else settings.workers * settings.cores)
        return DaskExecutor(client, resources.pop_all(), slots, 60 * settings.wait_minutes, notice)


def _submit_workers(settings: ClusterSettings, resources: ExitStack) -> Any:
    import dask_jobqueue
    from distributed.core import Status

    assert settings.kind
    name, program = QUEUES[settings.kind]
    if not shutil.which(program):
        raise InputError(
            f"cluster: {program} is not on PATH. Run dse on a machine that can submit {settings.kind} jobs."
        )
    scheduler_options = settings.options.get("scheduler_options", {})
    if not isinstance(scheduler_options, dict):
        raise InputError("cluster: `scheduler_options` takes keys with values")
    # One process for each job, so that a tool with several threads can have all its cores.
    try:
        scheduler = {"dashboard_address": None, **scheduler_options}
        arguments = settings.options | {"scheduler_options": scheduler}
        cluster = getattr(dask_jobqueue, name)(cores=settings.cores, memory=settings.memory, processes=1, **arguments)
    except (TypeError, ValueError) as error:
        raise InputError(f"cluster: {error}") from error
    resources.callback(cluster.close)
    # Not `scale`: it submits in the background, where a rejection goes unseen.
    for _ in range(settings.workers):
        cluster.worker_spec.update(cluster.new_worker_spec())
    try:
        cluster.sync(cluster._correct_state)
    except (RuntimeError, ValueError) as error:
        for job in cluster.workers.values():
            job.status = Status.failed  # or closing the cluster trips over it
        raise DseError(f"{program} did not take the job: {' '.join(str(error).split())}") from error
    return cluster
