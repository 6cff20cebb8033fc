"""Runs the plans of steps: each is found in the cache, shared with whoever else asks for it, or queued."""

import asyncio
import heapq
import itertools
import time
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TypeVar

from dse.digests import digest
from dse.engine.cache import Cache, Entry
from dse.engine.licences import LicencePools
from dse.engine.plan import LOG, Blob, Cause, Failure, Outcome, Plan, Steps, UnreadableReport
from dse.engine.probing import ToolMissing
from dse.engine.process_result import timeout_message
from dse.engine.programs import is_program
from dse.engine.runner import Executor
from dse.engine.tools import Toolbox
from dse.model.status import Status

T = TypeVar("T")

# Turns of the event loop that a freed core is held back, so that the next plan of an urgent row can claim it.
_TURNS_TO_FOLLOW_UP = 24


@dataclass
class Account:
    """The tool time and the tools that some steps used, whether they ran now or were found in the cache."""

    seconds: dict[str, float] = field(default_factory=dict)
    """Tool time by cache key."""
    tools: dict[str, str] = field(default_factory=dict)
    """The version of each tool, by its name."""


@dataclass(eq=False)
class Client:
    """Whoever asks for runs, such as one design on one target, with the cache keys of those runs."""

    name: str = ""
    setback: float = 0
    """How much priority it loses with each run that it has had, so that several clients take turns."""
    finished: set[str] = field(default_factory=set)
    awaited: list[str] = field(default_factory=list)
    """A key for each of its steps that waits for a run. Several may wait for the same."""


@dataclass(frozen=True)
class Run:
    """A plan that has a core."""

    client: str
    step: str
    since: float
    """When it got the core, by `time.monotonic`."""


class NotCached(Exception):
    """An engine without an executor met a plan that would have to run."""


class Engine:
    def __init__(
        self, cache: Cache, executor: Executor | None, timeout_s: float, toolbox: Toolbox, retry_timeouts: bool = False
    ) -> None:
        self.cache = cache
        self.toolbox = toolbox
        self.slots = executor.slots if executor else 0
        self.started: dict[str, float] = {}
        """The seconds of each plan that was not in the cache, by its key."""
        self.used: dict[str, float] = {}
        """Seconds, by key, of every plan that was asked for. A cached one counts with the time that it once took."""
        self.running: dict[str, Run] = {}
        """The plans that have a core, by key, with the oldest first."""
        self._executor = executor
        self._timeout_s = timeout_s
        self._retry_timeouts = retry_timeouts
        self._runs: dict[str, asyncio.Task[Entry]] = {}
        self._waiting: list[tuple[float, int, int, asyncio.Future[None]]] = []
        self._arrivals = itertools.count()
        self._busy = 0
        self._unfinished = 0
        self._licences = LicencePools(timeout_s)

    @property
    def has_queue(self) -> bool:
        """Whether a plan waits for a core or a licence."""
        return self._unfinished > len(self.running)

    async def drive(
        self, steps: Steps[T], priority: float = 0, account: Account | None = None, client: Client | None = None
    ) -> T:
        """Run the steps to their end. A higher priority gets a core first."""
        account = account or Account()
        client = client or Client()
        key = ""
        entry: Entry | None = None
        failure: Failure | None = None
        while True:
            try:
                if failure:
                    plan = steps.throw(failure)
                elif entry:
                    plan = steps.send(self._outcome(entry))
                else:
                    plan = next(steps)
            except StopIteration as finished:
                value: T = finished.value
                return value
            except UnreadableReport as error:
                if entry is None:
                    raise
                raise self._unreadable(key, entry, error) from error
            try:
                key = self._key(plan, account)
                entry = await self._entry(plan, key, priority - client.setback * len(client.finished), client)
                client.finished.add(key)
                account.seconds[key] = entry.seconds
                self.used[key] = entry.seconds
                failure = None
                if entry.verdict:
                    failure = Failure(Status(entry.verdict), entry.message, Cause.VERDICT, finding=entry.finding)
            except Failure as fault:
                failure = replace(fault)  # a copy: many trials may share the one that was raised

    def _outcome(self, entry: Entry) -> Outcome:
        files = {name: Blob(content_digest) for name, content_digest in entry.files.items()}
        return Outcome(files, self.cache.read)

    def _key(self, plan: Plan, account: Account) -> str:
        try:
            versions = {name: self.toolbox[name].version for name in plan.tools}
        except ToolMissing as missing:
            raise Failure(Status.UNAVAILABLE, str(missing)) from missing
        account.tools |= {name: version for name, version in versions.items() if not is_program(name)}
        return digest(plan, versions)

    def _unreadable(self, key: str, entry: Entry, error: UnreadableReport) -> Failure:
        """Take a run whose report makes no sense out of the cache, and lay its files out for the user."""
        self.cache.forget(key)
        folder = self.cache.work_dir(key)
        for name, blob in entry.files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(self.cache.read(Blob(blob)))
        return Failure(Status.ERROR, f"{entry.name} gave an unreadable report: {error}", log=str(folder / LOG))

    async def _entry(self, plan: Plan, key: str, priority: float, client: Client) -> Entry:
        if key not in self._runs:
            if entry := self.cache.get(key):
                return entry
            self._check_for_earlier_timeout(plan, key)
            if self._executor is None:
                raise NotCached
            attempt = partial(self._run, self._executor, plan, key, priority, client.name)
            self._runs[key] = asyncio.create_task(self._licences.run(plan.licence, attempt))
            self._unfinished += 1
            self._runs[key].add_done_callback(self._count_finished)
        client.awaited.append(key)
        try:
            return await self._runs[key]
        finally:
            client.awaited.remove(key)

    def _count_finished(self, _: object) -> None:
        self._unfinished -= 1

    def _check_for_earlier_timeout(self, plan: Plan, key: str) -> None:
        """Raise Failure for a plan that has already had as much time as it would get now."""
        earlier = None if self._retry_timeouts else self.cache.get(_timeout_key(key))
        if earlier and earlier.seconds >= plan.limit_s(self._timeout_s):
            advice = "A longer `timeout` or --retry-timeouts runs it again"
            raise Failure(Status.TIMEOUT, f"{earlier.message} when it was last tried. {advice}")

    def _remember_timeout(self, plan: Plan, key: str, failure: Failure) -> None:
        """Cache that the plan used up its time, unless a cluster's shorter walltime ended it."""
        limit_s = plan.limit_s(self._timeout_s)
        if failure.cause is Cause.TIME_LIMIT:
            entry = Entry(plan.name, {}, limit_s, Status.TIMEOUT, timeout_message(plan, limit_s))
            self.cache.put(_timeout_key(key), entry)

    async def _run(self, executor: Executor, plan: Plan, key: str, priority: float, client: str) -> Entry:
        cores = min(plan.cores, executor.slots)
        turn = asyncio.get_running_loop().create_future()
        heapq.heappush(self._waiting, (-priority, next(self._arrivals), cores, turn))
        self._admit(executor, _TURNS_TO_FOLLOW_UP)
        await turn
        self.running[key] = Run(client, plan.name, time.monotonic())
        try:
            entry = await executor.run(plan, key, self.toolbox, self.cache, self._timeout_s)
            self.started[key] = entry.seconds
            return entry
        except Failure as failure:
            self._remember_timeout(plan, key, failure)
            raise
        finally:
            del self.running[key]
            self._busy -= cores
            self._admit(executor, _TURNS_TO_FOLLOW_UP)

    def _admit(self, executor: Executor, turns: int) -> None:
        if self._busy >= executor.slots:
            return
        if turns:
            asyncio.get_running_loop().call_soon(self._admit, executor, turns - 1)
            return
        while self._waiting and self._busy + self._waiting[0][2] <= executor.slots:
            _, _, cores, turn = heapq.heappop(self._waiting)
            if not turn.cancelled():
                self._busy += cores
                turn.set_result(None)


def _timeout_key(key: str) -> str:
    return digest(key, "timeout")
