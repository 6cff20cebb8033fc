"""Runs tasks side by side: every design is verified, and then every goal runs its trials."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from dse.digests import digest
from dse.engine.engine import Account, Client, Engine
from dse.engine.event_loop import together
from dse.engine.plan import Failure, Steps
from dse.flows.base import AnyFlow, Implementation
from dse.flows.supplied import with_cells_of
from dse.model.design import Design
from dse.model.row import Row
from dse.model.status import Status
from dse.model.target import Trial
from dse.power.sign_off import SignOff
from dse.sources.elaboration import Circuit, elaborate
from dse.study import rows
from dse.study.design_store import StoredDesign
from dse.study.goals import Goal, RowRule, goal_for
from dse.study.observer import Observer
from dse.study.rows import Attempt, VerifiedDesign
from dse.study.schedule.forecast import Forecast, Job
from dse.study.schedule.order import order_of_work
from dse.study.schedule.run_times import RunTimes, Work
from dse.study.targets import LocalTarget, run_id_for_workload
from dse.verify.rtl import verify_rtl

_URGENT = 1e18
_TRIALS_AT_ONCE = 2000
"""The most trials that may be under way, which bounds the memory that waiting plans take."""
_SPARE_DESIGNS = 32
"""How many designs may hold their files in memory, besides one for each core."""
_VERIFICATION_EFFORT = 0.3
"""Rough tool seconds per thousand gates, as a flow's `effort` is."""
_TICK_S = 0.5
_FORECAST_SHARE = 0.005
"""The share of the time that may go into estimating what is left."""


@dataclass
class Task:
    """A goal for one design and target, and its results once it has them."""

    design: StoredDesign
    on: LocalTarget
    goal: Goal
    only_workload: str | None = None
    """The one workload that gets a row. By default, each of the design's workloads gets one."""
    takes_sdc_clock: bool = False
    """Whether the period of the design's SDC replaces a search that the config did not ask for."""
    rows: list[Row] = field(default_factory=list)
    trials: list[Row] = field(default_factory=list)
    seconds: dict[str, float] = field(default_factory=dict)
    """The tool time of the trials, by the cache key of each run."""
    priority: float = 0
    client: Client = field(default_factory=Client)

    @property
    def wanted_rows(self) -> list[tuple[RowRule, str | None]]:
        """The report and the workload of each row."""
        workloads = (self.only_workload,) if self.only_workload else self.design.workloads
        return [(report, workload) for report in self.goal.reports for workload in workloads]

    def heading(self, constraint: str) -> Row:
        design = self.design
        return rows.heading(design.name, design.architecture, design.swept, self.on.target.name, constraint)


@dataclass(frozen=True)
class _Elaborated:
    circuit: Circuit
    account: Account


_Key = tuple[str, str | None]


def _key(task: Task, alone: _Elaborated | Failure) -> _Key:
    """What tells circuits apart: the design, and the target too if the design is no circuit without one."""
    return task.design.name, task.on.target.name if isinstance(alone, Failure) else None


class Scheduler:
    def __init__(self, engine: Engine, observer: Observer) -> None:
        self.engine = engine
        self.observer = observer
        self._room_for_trials = asyncio.Semaphore(_TRIALS_AT_ONCE)
        self._room_for_designs = asyncio.Semaphore(engine.slots + _SPARE_DESIGNS)
        self._noticed: set[str] = set()
        self._times = RunTimes(engine.cache.root)
        self._forecast: Forecast | None = None
        self._next_forecast = 0.0

    async def run(self, tasks: Sequence[Task]) -> None:
        """Fill in each task's rows and trials."""
        self.observer.planned(sum(len(task.wanted_rows) for task in tasks))
        ticker = asyncio.create_task(self._tick())
        try:
            await self._run(tasks)
        finally:
            ticker.cancel()
            if self._forecast:
                self._forecast.save()
                self._forecast = None

    async def _run(self, tasks: Sequence[Task]) -> None:
        runnable = [task for task in tasks if not task.on.unavailable]
        designs = {task.design.name: task.design for task in runnable}
        elaborated = dict(zip(designs, await together(map(self._elaborate, designs.values())), strict=True))
        # A design that cannot be elaborated alone may be, with the cells of a target.
        keys = {id(task): _key(task, elaborated[task.design.name]) for task in runnable}
        first_tasks = {keys[id(task)]: task for task in runnable}
        circuits = await together(
            self._with_cells(task.design, [task.on.flow], elaborated[task.design.name]) for task in first_tasks.values()
        )
        by_key = dict(zip(first_tasks, circuits, strict=True))
        gates = {key: each.circuit.gates for key, each in by_key.items() if isinstance(each, _Elaborated)}
        verification_jobs = {key: _verification_job(first_tasks[key].design, size) for key, size in gates.items()}
        on_one_target: dict[tuple[_Key, str], list[Task]] = defaultdict(list)
        for task in runnable:
            if keys[id(task)] in gates:
                on_one_target[keys[id(task)], task.on.target.name].append(task)
        jobs = {_job(group, gates[key]): group for (key, _), group in on_one_target.items()}
        job_of = {id(task): job for job, group in jobs.items() for task in group}
        self._set_priorities(jobs)
        self._forecast = Forecast(self.engine, self._times, [*verification_jobs.values(), *jobs])

        ordered = sorted(tasks, key=lambda task: task.priority, reverse=True)
        verifications: dict[_Key | None, asyncio.Task[VerifiedDesign | Failure]] = {}
        for task in ordered:
            if (key := keys.get(id(task))) and key not in verifications:
                verifying = self._verify(task, by_key[key], verification_jobs.get(key))
                verifications[key] = asyncio.create_task(verifying)
        await together(
            self._run_task(task, verifications.get(keys.get(id(task))), job_of.get(id(task))) for task in ordered
        )

    def _set_priorities(self, jobs: dict[Job, list[Task]]) -> None:
        """Order the tasks by the times that the cache holds, or else by the size of their designs."""
        tasks = [task for group in jobs.values() for task in group]
        seconds = []
        for job, group in jobs.items():
            expected = self._times.expected(job.work)
            job_s = expected.seconds if expected and expected.is_known else job.guess_s
            trials = sum(task.goal.trials_expected for task in group)
            seconds += [job_s * task.goal.trials_expected / max(trials, 1) for task in group]
        order = order_of_work(seconds, self.engine.slots)
        for priority, index in enumerate(reversed(order.indices), 1):
            tasks[index].priority = priority
            tasks[index].client.setback = order.in_turns if priority <= order.in_turns else 0

    async def _tick(self) -> None:
        while True:
            await asyncio.sleep(_TICK_S)
            self._estimate()
            self.observer.running(list(self.engine.running.values()))

    def _estimate(self) -> None:
        """Tell the observer how long is left, as often as that is cheap. A study from the cache has no estimate."""
        now = time.monotonic()
        if self._forecast and now >= self._next_forecast and (self.engine.started or self.engine.running):
            cpu_before = time.thread_time()
            self.observer.time_left(self._forecast.time_left(now))
            self._next_forecast = now + (time.thread_time() - cpu_before) / _FORECAST_SHARE

    def _ended(self, job: Job | None, has_failed: bool) -> None:
        if job and self._forecast:
            self._forecast.client_ended(job, has_failed)

    async def _verify(self, task: Task, elaborated: _Elaborated | Failure, job: Job | None) -> VerifiedDesign | Failure:
        verified = await self._verify_rtl(task.design, elaborated, task.priority, job.clients[0] if job else Client())
        self._ended(job, isinstance(verified, Failure))
        return verified

    async def prepare(self, design: StoredDesign, flows: Sequence[AnyFlow] = ()) -> VerifiedDesign | Failure:
        """Elaborate one design and verify it by simulation. Modules that it lacks come from one of these targets."""
        elaborated = await self._with_cells(design, flows, await self._elaborate(design))
        return await self._verify_rtl(design, elaborated, 0, Client(design.name))

    async def _elaborate(self, design: StoredDesign) -> _Elaborated | Failure:
        return await self._drive_elaboration(design, elaborate)

    async def _drive_elaboration(
        self, design: StoredDesign, steps: Callable[[Design], Steps[Circuit]]
    ) -> _Elaborated | Failure:
        account = Account()
        try:
            async with self._room_for_designs:
                circuit = await self.engine.drive(steps(design.load()), _URGENT, account, Client(design.name))
                return _Elaborated(replace(circuit, load_design=design.load), account)
        except Failure as failure:
            return _without_traceback(failure)

    async def _with_cells(
        self, design: StoredDesign, flows: Sequence[AnyFlow], alone: _Elaborated | Failure
    ) -> _Elaborated | Failure:
        if isinstance(alone, _Elaborated):
            return alone
        return await self._drive_elaboration(design, partial(with_cells_of, flows=flows, failure=alone))

    async def _verify_rtl(
        self, design: StoredDesign, elaborated: _Elaborated | Failure, priority: float, client: Client
    ) -> VerifiedDesign | Failure:
        if isinstance(elaborated, Failure):
            return elaborated
        circuit = elaborated.circuit
        verifications = {}
        for workload in design.workloads:
            try:
                async with self._room_for_designs:
                    steps = verify_rtl(design.load(), circuit, workload)
                    verifications[workload] = await self.engine.drive(steps, priority, elaborated.account, client)
            except Failure as failure:
                where = f"in the workload {workload}: " if len(design.workloads) > 1 else ""
                return Failure(failure.status, where + failure.message)
            self._say_once(verifications[workload].notices)
        return VerifiedDesign(design, circuit, verifications, elaborated.account)

    def _say_once(self, notices: Sequence[str]) -> None:
        for notice in notices:
            if notice not in self._noticed:
                self._noticed.add(notice)
                self.observer.notice(notice)

    async def _run_task(
        self, task: Task, verification: asyncio.Task[VerifiedDesign | Failure] | None, job: Job | None
    ) -> None:
        prepared: VerifiedDesign | Failure
        if task.on.unavailable:
            prepared = Failure(Status.UNAVAILABLE, task.on.unavailable)
        else:
            assert verification
            prepared = await verification
        if task.takes_sdc_clock and isinstance(prepared, VerifiedDesign):
            task.goal = goal_for(prepared.circuit, task.on.flow, task.goal)
        task.client.name = f"{task.design.name} on {task.on.target.name}, {task.goal.label}"
        wanted = task.wanted_rows
        if isinstance(prepared, Failure):
            results = [rows.failed(prepared) for _ in wanted]
        else:
            attempts = await self._search(task, prepared)
            results = await together(
                self._report(task, prepared.under(workload), report, attempts) for report, workload in wanted
            )

        self._ended(job, has_failed=not all(result.is_measured for result in results))
        self._estimate()
        rows_of_task = []
        for (report, workload), result in zip(wanted, results, strict=True):
            row = task.heading(report.constraint) | result | Row(inputs=task.on.inputs(task.design.digest))
            row = task.design.with_own_metrics(row, workload)
            rows_of_task.append(_with_workload(row, workload, task.design.workloads))
        task.rows = rows_of_task  # all at once, as another thread stores the rows that have arrived
        for row in task.rows:
            self.observer.row(row)

    async def _search(self, task: Task, prepared: VerifiedDesign) -> list[Attempt]:
        """Run the trials that the goal asks for, batch by batch."""
        attempts: list[Attempt] = []
        limit_s = task.goal.search.tool_seconds if task.goal.search else None
        batches = task.goal.start()
        batch: list[Trial] | None = next(batches, None)
        while batch is not None:
            ran = await together(self._attempt(task, prepared, trial) for trial in batch)
            for attempt in ran:
                attempts.append(attempt)
                _record_trial(task, prepared, attempt)
            # Cached runs count with the time that they once took, so a resumed search stops where it would have.
            if limit_s and sum(task.seconds.values()) >= limit_s:
                break
            try:
                batch = batches.send([attempt.observation for attempt in ran])
            except StopIteration:
                break
        return attempts

    async def _attempt(self, task: Task, prepared: VerifiedDesign, trial: Trial) -> Attempt:
        account = Account()
        result: Implementation | Failure
        try:
            async with self._room_for_trials:
                task.on.flow.check_sdc(prepared.circuit)
                steps = task.on.flow.implement(prepared.circuit, trial)
                result = await self.engine.drive(steps, task.priority, account, task.client)
        except Failure as failure:
            result = _without_traceback(failure)
        return Attempt(trial, task.on.run_id(task.design.digest, trial), result, account)

    async def _report(self, task: Task, prepared: VerifiedDesign, report: RowRule, attempts: Sequence[Attempt]) -> Row:
        """The row for the trial that the report picks, with netlist simulation and power."""
        target = task.on.target
        history = [attempt.observation for attempt in attempts]
        picked = report.pick(history)
        if picked is None:
            row = rows.without_winner(target, prepared, attempts)
            if task.goal.search:
                row = replace(row, requested_mhz=None, trials=len(attempts))
            return rows.finished(row) | Row(tools=prepared.account.tools | attempts[0].account.tools)
        winner = attempts[history.index(picked)]
        if isinstance(winner.result, Failure) or not task.goal.signed_off:
            return rows.finished(rows.measured(target, prepared, winner))

        account = Account(tools=prepared.account.tools | winner.account.tools)
        try:
            sign_off = SignOff()
            if not prepared.verification.is_partial:
                steps = task.on.flow.sign_off(prepared.circuit, prepared.verification, winner.result)
                sign_off = await self.engine.drive(steps, task.priority, account, task.client)
        except Failure as failure:
            return rows.what_ran(winner) | rows.failed(failure) | Row(tools=account.tools)

        mhz = report.clock(history) or winner.fmax_mhz
        row = rows.measured(target, prepared, winner, mhz)
        if task.goal.search or row.status == Status.MISSED:
            mhz = winner.fmax_mhz
        row = rows.signed_off(row, sign_off, target.constraints.power_clock_mhz or mhz)
        if task.goal.search or len(attempts) > 1:
            row |= rows.search_spread(winner, attempts, target.searched[0])
        if crashed := [seen for seen in history if seen.crashed]:
            warning = f"{len(crashed)} of {len(history)} trials crashed or timed out"
            row = replace(row, note=warning, held_back_by="failed-trials").with_notes(row.note or "")
        return rows.finished(row) | Row(tools=account.tools)


def _job(tasks: Sequence[Task], gates: int) -> Job:
    """The tasks of one design on one target. Fixed clocks take about the same time, whatever their frequency."""
    design, on = tasks[0].design, tasks[0].on
    goals = [task.goal for task in tasks]
    asked = [(goal.label if goal.search else "", goal.trials_expected, goal.signed_off) for goal in goals]
    work = _work(design, gates, on.digest, asked, on.target.constraints.zero_delay_power)
    guess_s = _guess_s(on.flow.effort, gates) * sum(goal.trials_expected for goal in goals)
    return Job(work, [task.client for task in tasks], guess_s, len(tasks))


def _verification_job(design: StoredDesign, gates: int) -> Job:
    work = _work(design, gates, "verification", design.tools)
    return Job(work, [Client(design.name)], _guess_s(_VERIFICATION_EFFORT, gates), 1)


def _work(design: StoredDesign, gates: int, *asked: object) -> Work:
    kind = digest(asked, design.has_stimulus, len(design.workloads))
    return Work(kind[:12], digest(design.architecture)[:12], digest(design.name)[:12], gates)


def _guess_s(effort: float, gates: int) -> float:
    return effort * (0.5 + gates / 1000)


def _with_workload(row: Row, workload: str | None, workloads: Sequence[str | None]) -> Row:
    """The row with its workload named, if the design has several, and with a run ID that no other workload has."""
    if len(workloads) == 1:
        return row
    if row.run_id and workload != workloads[0]:
        row = replace(row, run_id=run_id_for_workload(row.run_id, workload))
    return replace(row, workload=workload)


def _record_trial(task: Task, prepared: VerifiedDesign, attempt: Attempt) -> None:
    """Add the attempt to the task's trials, with the cost of the runs that no earlier one needed."""
    new_runs = {key: seconds for key, seconds in attempt.account.seconds.items() if key not in task.seconds}
    task.seconds |= new_runs
    row = rows.finished(task.heading(task.goal.label) | rows.measured(task.on.target, prepared, attempt))
    row = replace(task.design.with_own_metrics(row, task.design.workloads[0]), constants={})
    seconds = round(sum(new_runs.values()), 3)
    task.trials.append(replace(row, trial=len(task.trials) + 1, tool_seconds=seconds, tool_runs=len(new_runs)))


def _without_traceback(failure: Failure) -> Failure:
    """A copy of the failure without its traceback, which would keep the plan's files in memory."""
    return replace(failure)
