"""Whole commands: sweep, dry run, verify and replay."""

import asyncio
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from dse.columns import MEASURED, Row
from dse.execute.cache import Cache
from dse.execute.cluster import ClusterSettings, open_cluster
from dse.execute.engine import Account, Engine, NotCached
from dse.execute.executors import Executor, LocalExecutor
from dse.explore import rows
from dse.explore.explorer import Explorer, Observer, Task, together
from dse.explore.goals import fixed
from dse.model import Design, Study, Trial
from dse.plan import Failure
from dse.results import replay_data, store
from dse.verify.elaboration import elaborate


@dataclass(frozen=True)
class Exploration:
    rows: list[Row]
    """This run's rows. The folder may hold more, from earlier runs."""
    trials: list[Row]
    tasks: list[Task]
    jobs: int
    wall_seconds: float
    tool_runs: int
    """Runs that were not in the cache, and their time."""
    tool_seconds: float

    @property
    def complete(self) -> bool:
        return all(row["status"] in MEASURED for row in self.rows)


@contextmanager
def open_engine(timeout_s: float, jobs: int | Executor | None, cache: Cache | None = None) -> Iterator[Engine]:
    cache = cache or Cache()
    with cache.in_use(), closing(LocalExecutor(jobs) if jobs is None or isinstance(jobs, int) else jobs) as executor:
        yield Engine(cache, executor, timeout_s)


def _explore(explorer: Explorer) -> Exploration:
    started = time.monotonic()
    asyncio.run(explorer.run())
    engine, tasks = explorer.engine, explorer.tasks
    return Exploration(
        rows=[row for task in tasks for row in task.rows],
        trials=[trial for task in tasks for trial in task.trials],
        tasks=tasks,
        jobs=engine.slots,
        wall_seconds=time.monotonic() - started,
        tool_runs=len(engine.started),
        tool_seconds=sum(engine.started.values()),
    )


def sweep(
    study: Study,
    out: Path | None,
    jobs: int | None = None,
    observer: Observer | None = None,
    cache: Cache | None = None,
    cluster: ClusterSettings | None = None,
) -> Exploration:
    """Measure every row, and merge them into the tables in `out`. An interrupted sweep stores the rows it has."""
    if out:
        store.check_writable(out)
    cache, observer = cache or Cache(), observer or Observer()
    executor = open_cluster(cluster, jobs, observer.notice) if cluster else LocalExecutor(jobs)
    with open_engine(study.timeout_s, executor, cache) as engine:
        explorer = Explorer(study, engine, observer)
        explorer.plan()
        try:
            return _explore(explorer)
        finally:
            done = [task for task in explorer.tasks if task.rows]
            if out and done:
                whole = len(done) == len(explorer.tasks) and not study.partial and not explorer.skipped
                trials = [trial for task in done for trial in task.trials]
                store.update(out, study, [row for task in done for row in task.rows], trials, whole)


def dry_run(study: Study, observer: Observer | None = None) -> list[Row]:
    """For each design, target and constraint: how many trials, and how many of them are cached. Nothing is run."""
    explorer = Explorer(study, Engine(Cache(), None, study.timeout_s), observer)
    explorer.plan()

    async def count(task: Task) -> Row:
        row = rows.heading(task.design, task.backend.target, task.goal.label)
        cached = asked = 0
        try:
            account = Account()
            circuit = await explorer.engine.drive(elaborate(task.design))
            await explorer.prepare(task.design, circuit, account)
            batches = task.goal.start()
            batch = next(batches)
            while True:
                seen = []
                for trial in batch:
                    try:
                        result = await explorer.engine.drive(task.backend.implement(circuit, trial))
                    except Failure as failure:
                        result = failure  # type: ignore[assignment]
                    except NotCached:
                        continue
                    seen.append(rows.Attempt(trial, "", result, account).observation)
                asked, cached = asked + len(batch), cached + len(seen)
                if len(seen) < len(batch):
                    raise NotCached
                batch = batches.send(seen)
        except (StopIteration, Failure):  # the search has ended, or the design is known to be wrong
            return row | {"trials": asked, "cached": cached, "exact": True}
        except NotCached:
            return row | {
                "trials": max(asked, task.goal.trials_expected),
                "cached": cached,
                "exact": not task.goal.search,
            }

    async def count_all() -> list[Row]:
        return [await count(task) for task in explorer.tasks]

    return asyncio.run(count_all())


def verify(study: Study, jobs: int | None = None) -> list[Row]:
    """For each design: `verified`, the counted cycles, or the `status` of its failure."""

    async def one(explorer: Explorer, design: Design) -> Row:
        try:
            circuit = await explorer.engine.drive(elaborate(design))
            proof = (await explorer.prepare(design, circuit, Account())).proof
        except Failure as failure:
            return {"design": design.name} | rows.failed(failure)
        notes = (*circuit.notes, *proof.notes) if proof.trace else ("it has no model or test bench", *circuit.notes)
        note = "; ".join(notes)
        return rows.finished(
            {"design": design.name, "verified": "rtl" if proof.trace else "no", "note": note or None} | proof.figures
        )

    with open_engine(study.timeout_s, jobs) as engine:
        explorer = Explorer(study, engine)
        return asyncio.run(together(one(explorer, design) for design in study.designs))


def replay(folder: Path, stored: Row, cache: Cache, jobs: int | None, observer: Observer | None = None) -> Row:
    """Run a stored row or trial again from the inputs kept in its folder, and judge it at the same clocks."""
    study = replay_data.load(folder, stored)
    wanted = replace(study.targets[0].constraints, frequencies_mhz=(1,), power_clock_mhz=stored.get("power_clock_mhz"))
    study = replace(study, targets=(replace(study.targets[0], constraints=wanted, optional=False),))
    with open_engine(study.timeout_s, jobs, cache) as engine:
        explorer = Explorer(study, engine, observer)
        explorer.plan()
        trial = Trial(stored["tool_mhz"], stored["strategy"], stored["seed"], stored.get("repairs") or 0)
        explorer.tasks = [
            replace(explorer.tasks[0], goal=fixed(stored["constraint"], [trial], stored["requested_mhz"]))
        ]
        return _explore(explorer).rows[0]
