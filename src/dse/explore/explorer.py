"""Drives a study: every design is proved, then every goal runs its trials, all side by side."""

import asyncio
from collections.abc import Coroutine, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from dse.backends import backend_for
from dse.backends.base import Backend
from dse.columns import Row, Status
from dse.digests import digest
from dse.errors import DseError
from dse.execute.engine import Account, Engine
from dse.execute.tools import ToolMissing
from dse.explore import rows
from dse.explore.availability import design_tools, why_unavailable
from dse.explore.goals import Goal, Report, goals_of
from dse.explore.rows import Attempt, Prepared
from dse.model import Design, Study, Target, Trial
from dse.plan import Failure
from dse.results.replay_data import target_digest
from dse.verify.elaboration import Circuit, elaborate
from dse.verify.simulation import prove

T = TypeVar("T")

_URGENT = 1e18
_TRIALS_AT_ONCE = 2000
"""Bounds the memory that waiting plans take."""


class Observer:
    """Told of progress. Work is in arbitrary units, of which only the ratio means something."""

    def notice(self, message: str) -> None: ...

    def planned(self, rows: int) -> None: ...

    def work(self, done: float, left: float) -> None: ...

    def row(self, row: Row) -> None: ...


@dataclass
class Task:
    """A goal for one design and target, and its results once it has them."""

    design: Design
    backend: Backend
    goal: Goal
    rows: list[Row] = field(default_factory=list)
    trials: list[Row] = field(default_factory=list)
    seconds: dict[str, float] = field(default_factory=dict)
    """Tool time of the trials, by plan."""
    weight: float = 0
    trials_left: int = 0


async def together(coroutines: Iterable[Coroutine[Any, Any, T]]) -> list[T]:
    """Results in order. The first exception cancels the others and is raised as it is."""
    try:
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(coroutine) for coroutine in coroutines]
    except BaseExceptionGroup as errors:
        raise errors.exceptions[0] from None
    return [task.result() for task in tasks]


class Explorer:
    def __init__(self, study: Study, engine: Engine, observer: Observer | None = None) -> None:
        self.study, self.engine, self.observer = study, engine, observer or Observer()
        self.tasks: list[Task] = []
        self.skipped: list[Target] = []
        self._unavailable: dict[str, str] = {}
        self._inputs: dict[str, dict[str, str]] = {}
        self._digests = {target.name: target_digest(target) for target in study.targets}
        self._proofs: dict[str, asyncio.Task[Prepared]] = {}
        self._room = asyncio.Semaphore(_TRIALS_AT_ONCE)
        self._done = self._left = 0.0

    def plan(self) -> None:
        """Lay out the tasks, and say what cannot run."""
        goals = []
        for target in self.study.targets:
            backend = backend_for(target)
            reason = why_unavailable(target, self.engine.toolbox)
            if reason and target.optional:
                self.observer.notice(f"Skipping {target.name}: {reason}")
                self.skipped.append(target)
                continue
            if reason:
                self.observer.notice(f"{target.name} cannot run: {reason}")
                self._unavailable[target.name] = reason
            else:
                self._inputs[target.name] = backend.inputs()
            goals += [(backend, goal) for goal in goals_of(target, backend)]
        if not goals:
            raise DseError("no target can run")
        for name in dict.fromkeys(name for design in self.study.designs for name in design_tools(design)):
            try:
                self.engine.toolbox[name]
            except ToolMissing as missing:
                self.observer.notice(str(missing))
        self.tasks = [Task(design, *goal) for design in self.study.designs for goal in goals]

    async def run(self) -> None:
        self.observer.planned(sum(len(task.goal.reports) for task in self.tasks))
        runnable = [task for task in self.tasks if task.backend.target.name not in self._unavailable]
        designs = {task.design.name: task.design for task in runnable}
        accounts = {name: Account() for name in designs}
        circuits = dict(
            zip(designs, await together(self._elaborate(d, accounts[d.name]) for d in designs.values()), strict=True)
        )
        sizes = {name: circuit.gates for name, circuit in circuits.items() if isinstance(circuit, Circuit)}
        for task in runnable:
            task.weight = task.backend.effort * (0.5 + sizes.get(task.design.name, 0) / 1000)
            task.trials_left = task.goal.trials_expected
            self._left += task.weight * task.trials_left

        # The smallest design goes first, for early rows. Then the longest runs do, so that none is left for the end.
        smallest = min(sizes, key=lambda name: sizes[name], default=None)

        def priority(task: Task) -> float:
            return _URGENT / 2 / max(task.weight, 1) if task.design.name == smallest else task.weight

        ordered = sorted(self.tasks, key=priority, reverse=True)
        for task in ordered:
            name = task.design.name
            if name in sizes and name not in self._proofs:
                circuit = circuits[name]
                assert isinstance(circuit, Circuit)
                self._proofs[name] = asyncio.create_task(
                    self.prepare(task.design, circuit, accounts[name], priority(task))
                )
        await together(self._run(task, circuits.get(task.design.name), priority(task)) for task in ordered)

    async def _elaborate(self, design: Design, account: Account) -> Circuit | Failure:
        try:
            async with self._room:
                return await self.engine.drive(elaborate(design), _URGENT, account)
        except Failure as failure:
            return failure

    async def prepare(self, design: Design, circuit: Circuit, account: Account, priority: float = 0) -> Prepared:
        return Prepared(circuit, await self.engine.drive(prove(design, circuit), priority, account), account)

    async def _run(self, task: Task, circuit: Circuit | Failure | None, priority: float) -> None:
        design, target = task.design, task.backend.target
        try:
            if target.name in self._unavailable:
                raise Failure(Status.UNAVAILABLE, self._unavailable[target.name])
            if isinstance(circuit, Failure):
                raise Failure(circuit.status, circuit.message)
            prepared = await self._proofs[design.name]
        except Failure as failure:
            results = [rows.failed(failure) for _ in task.goal.reports]
        else:
            attempts = await self._search(task, prepared, priority)
            results = await together(
                self._report(task, prepared, report, attempts, priority) for report in task.goal.reports
            )
        self._progress(task, task.trials_left, ran=False)
        for report, result in zip(task.goal.reports, results, strict=True):
            row = rows.heading(design, target, report.constraint) | result
            row["inputs"] = {
                "design": design.digest,
                "target": self._digests[target.name],
                **self._inputs.get(target.name, {}),
            }
            task.rows.append(row)
            self.observer.row(row)

    async def _search(self, task: Task, prepared: Prepared, priority: float) -> list[Attempt]:
        attempts: list[Attempt] = []
        batches, limit = task.goal.start(), task.goal.search and task.goal.search.tool_seconds
        batch: list[Trial] | None = next(batches, None)
        while batch is not None:
            ran = await together(self._attempt(task, prepared, trial, priority) for trial in batch)
            for attempt in ran:
                attempts.append(attempt)
                new = {key: seconds for key, seconds in attempt.account.seconds.items() if key not in task.seconds}
                task.seconds |= new
                row = rows.heading(task.design, task.backend.target, task.goal.label)
                row = rows.finished(row | rows.measured(task.design, task.backend.target, prepared, attempt))
                cost = {"tool_seconds": round(sum(new.values()), 3), "tool_runs": len(new)}
                task.trials.append(row | {"trial": len(attempts), **cost})
            # Cached runs count with the time that they once took, so a resumed search stops where it would have.
            if limit and sum(task.seconds.values()) >= limit:
                break
            try:
                batch = batches.send([attempt.observation for attempt in ran])
            except StopIteration:
                break
        return attempts

    async def _attempt(self, task: Task, prepared: Prepared, trial: Trial, priority: float) -> Attempt:
        target, account = task.backend.target, Account()
        started = len(self.engine.started)
        run_id = digest(
            task.design.digest, target.name, target.flow, self._inputs[target.name], _portable(target, trial)
        )[:12]
        try:
            async with self._room:
                result: Any = await self.engine.drive(
                    task.backend.implement(prepared.circuit, trial), priority, account
                )
        except Failure as failure:
            result = failure.with_traceback(None)
        self._progress(task, 1, ran=len(self.engine.started) > started)
        return Attempt(trial, run_id, result, account)

    async def _report(
        self, task: Task, prepared: Prepared, report: Report, attempts: Sequence[Attempt], priority: float
    ) -> Row:
        design, target, search = task.design, task.backend.target, task.goal.search
        history = [attempt.observation for attempt in attempts]
        if (picked := report.pick(history)) is None:
            return self._no_winner(task, prepared, attempts)
        winner = attempts[history.index(picked)]
        if isinstance(winner.result, Failure) or not task.goal.signed_off:
            return rows.finished(rows.measured(design, target, prepared, winner))
        mhz = report.clock(history) or rows.fmax_of(winner)
        row = rows.measured(design, target, prepared, winner, mhz)
        account = Account(tools=prepared.account.tools | winner.account.tools)
        try:
            steps = task.backend.sign_off(prepared.circuit, prepared.proof, winner.result)
            sign_off = await self.engine.drive(steps, priority, account)
        except Failure as failure:
            return rows.finished(rows.what_ran(winner) | rows.failed(failure)) | {"tools": account.tools}
        at_fmax = search is not None or row["status"] == Status.MISSED
        row = rows.signed_off(
            row, sign_off, target.constraints.power_clock_mhz or (rows.fmax_of(winner) if at_fmax else mhz)
        )
        if search or len(attempts) > 1:
            row |= rows.luck(winner, attempts, target.searched[0])
        if crashed := sum(seen.crashed for seen in history):
            row["note"] = "; ".join(
                filter(None, [f"{crashed} of {len(history)} trials crashed or timed out", row["note"]])
            )
        return rows.finished(row) | {"tools": account.tools}

    def _no_winner(self, task: Task, prepared: Prepared, attempts: Sequence[Attempt]) -> Row:
        first = attempts[0]
        row = rows.measured(task.design, task.backend.target, prepared, first)
        if any(attempt.observation.fmax_mhz for attempt in attempts):
            areas = [area for attempt in attempts if (area := attempt.observation.area)]
            if areas:
                failure = Failure(
                    Status.DOES_NOT_FIT, f"no trial is within the area limit: the smallest is {min(areas):.6g}"
                )
            else:
                failure = Failure(Status.ERROR, "no trial has an area to judge it by")
            row = rows.failed(failure) | {"verified": row["verified"]}
        if task.goal.search:
            row |= {"requested_mhz": None, "trials": len(attempts)}
        return rows.finished(row) | {"tools": prepared.account.tools | first.account.tools}

    def _progress(self, task: Task, trials: int, ran: bool) -> None:
        """Cached trials leave the estimate without counting as work done."""
        counted = min(trials, task.trials_left)
        task.trials_left -= counted
        self._left -= counted * task.weight
        self._done += trials * task.weight * ran
        self.observer.work(self._done, self._left)


def _portable(target: Target, trial: Trial) -> tuple[Any, ...]:
    """What decides a trial besides its files' contents. Paths are left out, so a run ID is the same anywhere."""
    options = {key: value for key, value in target.options.items() if "/" not in str(value)}
    repairs = [trial.repairs] if trial.repairs else []
    return options, target.strategy(trial.strategy).settings, float(trial.mhz), trial.strategy, trial.seed, *repairs
