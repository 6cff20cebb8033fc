"""Spends further seeds on the rows whose verdict noise leaves open: a sweep's pick, or a comparison's regression.

A row keeps the trial that it reports, so that more seeds make it no luckier. It gains their medians and spreads.
"""

import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from dse.analysis import noise
from dse.analysis.compare import matched, open_metrics
from dse.analysis.findings import Findings, analyze
from dse.analysis.load.derive import complete
from dse.analysis.load.table import Table
from dse.analysis.metrics import find_metric, listed, noun
from dse.analysis.question import Question
from dse.model.row import Row, RowKey
from dse.model.study import Study
from dse.study import rows
from dse.study.goals import fixed
from dse.study.observer import Observer
from dse.study.scheduler import Task
from dse.study.session import Measurements, Session

PICK_SEEDS = 10
COMPARISON_SEEDS = 20
"""The most seeds of a row, unless the user sets another budget. A comparison must also allow for rewording."""


@dataclass(frozen=True)
class Settling:
    """What `dse sweep --settle` is asked."""

    most_seeds: int = PICK_SEEDS
    best: str | None = None
    """The metric to pick by. By default the pick is the balanced choice."""


def settling_of(study: Study, settle: bool, most_seeds: int | None, best: str | None) -> Settling | None:
    """What the options of a sweep ask for. A budget or a metric implies settling. Raises InputError."""
    if best:
        find_metric(best, own=[metric.name for metric in study.metrics])
    return Settling(most_seeds or PICK_SEEDS, best) if settle or most_seeds or best else None


def table_of(study: Study, measured: Iterable[Row], name: str) -> Table:
    """The rows of a study as a table, as they would be read from its results folder."""
    return Table(study.name, Path(name), [complete(row) for row in measured], reference=study.reference)


class SeedRunner:
    """Runs further seeds of the trials that finished tasks report, and writes what they show into the tasks' rows."""

    def __init__(self, session: Session, tasks: Sequence[Task], most_seeds: int, revision: str = "") -> None:
        self._where = f" in {revision}" if revision else ""
        self._session = replace(session, observer=Observer())  # a seed is no row of the study
        self._notice = session.observer.notice
        self._most_seeds = most_seeds
        self._places = {row.key: (task, index) for task in tasks for index, row in enumerate(task.rows)}
        self._asked: dict[RowKey, int] = {}
        self._with_power: set[RowKey] = set()

    @property
    def rows(self) -> list[Row]:
        return [task.rows[index] for task, index in self._places.values()]

    def _seeds_next(self, row: Row, needs_power: bool) -> int | None:
        """How many seeds the row has after another round, or None if no round would add anything."""
        task, _ = self._places[row.key]
        if not (task.on.flow.seeded and row.is_measured):
            return None
        has = self._asked.get(row.key) or (1 if row.repairs else row.seeds or 1)
        if needs_power and row.key not in self._with_power and has > 1:
            return min(has, self._most_seeds)  # the seeds that it has lack only their power
        return has + 1 if has < self._most_seeds else None

    def run_round(self, wanted: Iterable[tuple[Row, str]]) -> bool:
        """Give each row another seed for the sake of a metric. Returns whether any row could take more."""
        counts: dict[RowKey, int] = {}
        for_power = set()
        for row, metric in wanted:
            needs_power = "power" in noise.exponents(row, metric)
            if noise.deviation(row, metric, lambda each: each.of_seed) and (n := self._seeds_next(row, needs_power)):
                counts[row.key] = max(n, counts.get(row.key, 0))
                for_power |= {row.key} if needs_power else set()
        if not counts:
            return False
        self._asked |= counts
        self._with_power |= for_power
        self._notice(
            f"Settling {listed([f'{key[0]} on {key[1]} ({n} seeds)' for key, n in counts.items()])}{self._where}"
        )
        seeds = {key: [self._task(key, seed) for seed in range(1, n + 1)] for key, n in counts.items()}
        self._session.measure([task for tasks in seeds.values() for task in tasks])
        for key, tasks in seeds.items():
            self._record(key, tasks)
        return True

    def _task(self, key: RowKey, seed: int) -> Task:
        task, index = self._places[key]
        row = task.rows[index]
        trial = rows.trial_behind(row)
        assert trial
        goal = fixed(task.goal.label, [replace(trial, seed=seed)], row.requested_mhz)
        workload = row.workload or task.design.workloads[0]
        return Task(task.design, task.on, replace(goal, signed_off=key in self._with_power), only_workload=workload)

    def _record(self, key: RowKey, seeds: Sequence[Task]) -> None:
        task, index = self._places[key]
        for seed in seeds:
            trial = next(iter(seed.trials), None)
            if trial and trial.run_id not in {each.run_id for each in task.trials}:
                new_runs = {run: seconds for run, seconds in seed.seconds.items() if run not in task.seconds}
                task.seconds |= new_runs
                cost = Row(tool_seconds=round(sum(new_runs.values()), 3), tool_runs=len(new_runs))
                task.trials.append(trial | cost | Row(trial=len(task.trials) + 1))
        row, results = task.rows[index], [seed.rows[0] for seed in seeds]
        measured = [result for result in results if result.is_measured]
        if failed := next((result for result in results if not result.is_measured), None):
            lost = f"{len(results) - len(measured)} of {len(results)} seeds of {row.design} on {row.target}"
            self._notice(f"{lost} gave no figures, and are left out of its median ({failed.status}: {failed.note})")
        if len(measured) > 1:
            task.rows[index] = replace(rows.with_seeds(row, measured), seed_repairs=row.repairs)


def settle_pick(session: Session, measured: Measurements, settling: Settling) -> Measurements:
    """Give seeds to each target's pick and to the designs that tie with it, while they could change the verdict."""
    started = time.monotonic()
    runner = SeedRunner(session, measured.tasks, settling.most_seeds)
    while True:
        table = table_of(session.study, runner.rows, session.study.name)
        if table.reference not in {row.design for row in table.rows}:
            table = replace(table, reference=None)
        found = analyze(table, Question(best=settling.best)).targets
        if not runner.run_round(pair for each in found for pair in _contenders(each, settling.most_seeds)):
            break
    for each in found:
        if (advice := each.recommendation).design and advice.metric:
            outcome = f"cannot be told from {listed(advice.tied_with)}" if advice.tied_with else "is settled"
            session.observer.notice(
                f"On {each.group.name}, the pick {advice.design} {outcome} on {noun(advice.metric)}"
            )
    runs = session.engine.started
    wall_seconds = measured.wall_seconds + time.monotonic() - started
    return replace(measured, wall_seconds=wall_seconds, tool_runs=len(runs), tool_seconds=sum(runs.values()))


def _contenders(found: Findings, most_seeds: int) -> Iterator[tuple[Row, str]]:
    advice = found.recommendation
    if advice.design and advice.metric:
        pick = found.group.rows[advice.design]
        for rival in (found.group.rows[label] for label in advice.tied_with):
            if noise.is_open(pick, rival, advice.metric, most_seeds):
                yield from ((pick, advice.metric), (rival, advice.metric))


def settle_comparison(old: SeedRunner, new: SeedRunner, stated: Mapping[str, float], most_seeds: int) -> None:
    """Give seeds to both versions of each row that may or may not have regressed, until none is left or budgets end."""
    while True:
        pairs = matched(*([complete(row) for row in side.rows] for side in (old, new)))
        unsettled = [
            (was, now, metric)
            for _, was, now in pairs
            if was and now and was.is_measured and now.is_measured
            for metric in open_metrics(was, now, stated, most_seeds)
        ]
        old_ran = old.run_round((was, metric) for was, _, metric in unsettled)
        new_ran = new.run_round((now, metric) for _, now, metric in unsettled)
        if not (old_ran or new_ran):
            return
