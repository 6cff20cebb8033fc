"""Runs plans on the workers of a Dask scheduler.

Each run is pinned to a worker that the roster chose, as Dask knows neither a worker's tools nor a tool's threads.
"""

import asyncio
import threading
import uuid
from collections.abc import Callable
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import replace

from distributed import Client, KilledWorker

from dse.engine.cache import Cache, Entry
from dse.engine.cluster.remote import ITSELF, Done, Faulted, Job, Refused, own_version
from dse.engine.cluster.roster import Roster, Worker
from dse.engine.plan import LOG, Blob, Failure, Plan
from dse.engine.tools import Toolbox
from dse.files import write_atomically
from dse.model.status import Status

ATTEMPTS = 4
"""A run that has lost this many workers is probably what kills them."""

_POLL_S = 0.5
_MOST_THREADS = 4096


class DaskExecutor:
    def __init__(
        self, client: Client, resources: ExitStack, slots: int | None, patience_s: float, notice: Callable[[str], None]
    ) -> None:
        """Without `slots`, every thread of every worker is one. `resources` are closed with the executor."""
        self._client, self._resources, self._slots, self._notice = client, resources, slots, notice
        self._roster = Roster(patience_s)
        self._roster.update(client.nthreads())
        self._threads = ThreadPoolExecutor(_MOST_THREADS)
        self._closing = threading.Event()
        self._monitor = threading.Thread(target=self._follow_workers, daemon=True)
        self._monitor.start()

    @property
    def slots(self) -> int:
        return self._slots or max(1, self._roster.most_cores)

    async def run(self, plan: Plan, key: str, toolbox: Toolbox, cache: Cache, timeout_s: float) -> Entry:
        versions = {ITSELF: own_version()} | {name: toolbox[name].version for name in plan.tools}
        job = Job(plan, key, toolbox.specs_of(plan.tools), versions, [], timeout_s)
        loop = asyncio.get_running_loop()
        return await loop.run_in_executor(self._threads, self._run, job, cache)

    def close(self) -> None:
        self._closing.set()
        self._roster.close("the sweep has ended")
        self._threads.shutdown(cancel_futures=True)
        self._resources.close()

    def _follow_workers(self) -> None:
        while not self._closing.wait(_POLL_S):
            try:
                cores = self._client.nthreads()
            except Exception as error:  # Dask reports a lost connection in many types, bare Exception among them
                self._roster.close(f"the connection to the scheduler is lost: {error}")
                return
            for address in self._roster.update(cores):
                self._notice(f"Lost the worker {address}. Its trials will run again.")

    def _run(self, job: Job, cache: Cache) -> Entry:
        """Run the job on some worker, and on another if that one is lost or lacks the tools."""
        plan = job.plan
        blobs = {content for content in plan.files.values() if isinstance(content, Blob)}
        losses = 0
        while losses < ATTEMPTS:
            with self._roster.reserve_worker(job.versions, min(plan.cores, self.slots)) as (worker, cores):
                packed = [cache.blob_path(blob).read_bytes() for blob in blobs]
                reply = self._submit(replace(job, plan=plan.limited_to(cores), packed=packed), worker)
                if isinstance(reply, Refused):
                    reasons = {name: f"{worker.address}: {reason}" for name, reason in reply.reasons.items()}
                    for reason in self._roster.refuse(worker, reasons):
                        self._notice(f"Refusing the worker {reason}")
            if isinstance(reply, Done):
                for content in reply.packed:
                    cache.store_packed(content)
                cache.put(job.key, reply.entry)
                return reply.entry
            if isinstance(reply, Faulted):
                log = cache.work_dir(job.key) / LOG
                write_atomically(log, reply.log)
                message = reply.failure.message.replace(reply.log_path, str(log))
                raise Failure(reply.failure.status, f"{message} on {worker.address}")
            if reply is None:
                losses += 1
        raise Failure(Status.ERROR, f"{plan.name} lost its worker {ATTEMPTS} times: it may need more memory")

    def _submit(self, job: Job, worker: Worker) -> Refused | Done | Faulted | None:
        """None where the worker is lost."""
        future = None
        try:
            task = f"dse-{uuid.uuid4().hex}"
            future = self._client.submit(job.run, task, key=task, workers=[worker.address])
            while not (worker.lost or self._roster.closed):
                with suppress(TimeoutError):
                    reply: Refused | Done | Faulted = future.result(timeout=_POLL_S)
                    return reply
        except (KilledWorker, CancelledError):
            pass
        except Exception as error:  # such as a worker without dse, or with a full disk
            if self._client.status != "running":
                raise Failure(Status.UNAVAILABLE, "the connection to the scheduler is lost") from error
            return Refused({ITSELF: f"{type(error).__name__}: {error}"})
        finally:
            if future is not None:
                future.release()
        return None
