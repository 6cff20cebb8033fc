"""Which worker of a cluster takes which run. Runs are served in the order in which they ask."""

import threading
import time
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field

from dse.engine.plan import Failure
from dse.model.status import Status


@dataclass(eq=False)
class Worker:
    address: str
    cores: int
    busy: int = 0
    lost: bool = False
    refusals: dict[str, str] = field(default_factory=dict)
    """Why it may not run a tool, by the tool's name."""

    def refusal(self, tools: Collection[str]) -> str | None:
        return next((self.refusals[name] for name in tools if name in self.refusals), None)


@dataclass(eq=False)
class Claim:
    """A claim to cores. Once it has a worker, `cores` is how many it holds there."""

    tools: Collection[str]
    cores: int
    worker: Worker | None = None
    refusal: str | None = None


class Roster:
    def __init__(self, patience_s: float) -> None:
        self.most_cores = 0
        """The most that the workers have had together."""
        self.closed: str | None = None
        """Why nothing more can run."""
        self._patience_s = patience_s
        self._workers: dict[str, Worker] = {}
        self._waiting: list[Claim] = []
        self._last_had_workers = time.monotonic()
        self._changed = threading.Condition()

    def update(self, cores: Mapping[str, int]) -> list[str]:
        """Take the cores of every present worker by address, and return the addresses that have gone."""
        with self._changed:
            gone = [address for address in self._workers if address not in cores]
            for address in gone:
                self._workers.pop(address).lost = True
            for address, count in cores.items():
                self._workers.setdefault(address, Worker(address, count))
            self.most_cores = max(self.most_cores, sum(cores.values()))
            if cores:
                self._last_had_workers = time.monotonic()
            elif time.monotonic() - self._last_had_workers > self._patience_s:
                self.close(f"the cluster has had no worker for {self._patience_s / 60:g} minutes")
            self._assign()
            return gone

    def refuse(self, worker: Worker, reasons: Mapping[str, str]) -> list[str]:
        """Keep these tools from the worker, and return the reasons that are new."""
        with self._changed:
            new = [reason for name, reason in reasons.items() if name not in worker.refusals]
            worker.refusals |= reasons
            return new

    def close(self, reason: str) -> None:
        with self._changed:
            self.closed = self.closed or reason
            self._changed.notify_all()

    @contextmanager
    def reserve_worker(self, tools: Collection[str], cores: int) -> Iterator[tuple[Worker, int]]:
        """Wait for a worker with enough free cores, or with all of its own free. Raises Failure if none can come."""
        claim = Claim(tools, cores)
        with self._changed:
            self._waiting.append(claim)
            self._assign()
            self._changed.wait_for(lambda: claim.worker or claim.refusal or self.closed)
            if not claim.worker or self.closed:
                raise Failure(Status.UNAVAILABLE, self.closed or f"no worker has the same tools: {claim.refusal}")
        try:
            yield claim.worker, claim.cores
        finally:
            with self._changed:
                claim.worker.busy -= claim.cores
                self._assign()

    def _assign(self) -> None:
        held: set[Worker] = set()  # for an earlier run that needs several cores, which later ones must not starve
        for claim in self._waiting:
            able = [worker for worker in self._workers.values() if not worker.refusal(claim.tools)]
            if self._workers and not able:
                claim.refusal = next(iter(self._workers.values())).refusal(claim.tools)
            elif open_ones := [worker for worker in able if worker not in held]:
                worker = max(open_ones, key=lambda one: (one.cores - one.busy, not one.busy))
                if worker.cores - worker.busy < (cores := min(claim.cores, worker.cores)):
                    held.add(worker)
                else:
                    worker.busy += cores
                    claim.worker, claim.cores = worker, cores
        waiting = [claim for claim in self._waiting if not (claim.worker or claim.refusal)]
        if len(waiting) < len(self._waiting):
            self._changed.notify_all()
        self._waiting = waiting
