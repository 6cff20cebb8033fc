"""Gets an exploration's figures from the tools: first a cheap screening, then the measurement of a sweep."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from dse.analysis.load.derive import complete
from dse.analysis.metrics import listed, noun
from dse.engine.engine import Engine
from dse.engine.event_loop import together
from dse.engine.plan import Failure
from dse.errors import DseError
from dse.model.design import Design, Variant
from dse.model.row import Row
from dse.model.status import Status
from dse.model.target import Trial
from dse.results.store import without_local_paths
from dse.search.clock.base import Batches, Observation
from dse.search.space.base import Costs, Point
from dse.search.space.screening import MOST_SCREENINGS, FullSearch, Outlook
from dse.study.design_store import DesignStore, StoredDesign
from dse.study.explore.grid import Grid
from dse.study.explore.loop import Candidate, Measured
from dse.study.explore.request import Judge
from dse.study.goals import Goal, goals_of
from dse.study.observer import Observer
from dse.study.scheduler import Scheduler, Task
from dse.study.targets import LocalTarget

CUT_SHORT = "the clock search was cut short, as the design could not reach the front or keep the limits"

_WORK_PER_SCREENING = 8
"""A measurement must be this much work, as a flow's effort times its trials, to be worth one more screening."""
_OF_A_TRIAL = (
    *("area", "fmax_mhz", "period_ns", "latency_ns", "throughput_gbps"),
    *("throughput_per_area", "area_latency", "area_period"),
)
"""The metrics that follow from a trial's area and clock."""


class SearchCutoff:
    """Ends the clock search of a design that cannot reach the front, after its first trial or after a batch."""

    def __init__(self, goal: Goal, outlook: Outlook, rough_costs: Callable[[Observation], Costs]) -> None:
        self.goal = replace(goal, start=self._start)
        """The same goal, with a search that ends once it is hopeless."""
        self.steps: list[Costs | None] = []
        self.expected: Costs | None = None
        """The costs that the search would probably have reached, if it was ended early."""
        self._whole = goal
        self._outlook = outlook
        self._rough_costs = rough_costs

    def _start(self) -> Batches:
        history: list[Observation] = []
        batches = self._whole.start()
        batch = next(batches, None)
        while batch is not None:
            earlier = len(history)
            for step in filter(None, [batch] if history else [batch[:1], batch[1:]]):
                if history and self._is_hopeless(history):
                    return
                history += yield step
            try:
                batch = batches.send(history[earlier:])
            except StopIteration:
                return

    def _is_hopeless(self, history: list[Observation]) -> bool:
        best = self._whole.reports[0].pick(history)
        rough = self._rough_costs(best) if best else None
        if rough:
            self.expected = self._outlook.hopeless(len(self.steps), rough)
        self.steps.append(rough)
        return self.expected is not None


@dataclass(frozen=True)
class Setting:
    """The target, the engine and the other things with which an exploration measures its designs."""

    on: LocalTarget
    engine: Engine
    design_store: DesignStore
    jobs: int
    workload: str | None
    reference: Point | None
    render: Callable[[Sequence[Variant]], Iterable[Design]]


class _Notices(Observer):
    """Passes on a scheduler's notices, but not its count of rows, which knows only one batch."""

    def __init__(self, observer: Observer) -> None:
        self._observer = observer

    def notice(self, message: str) -> None:
        self._observer.notice(message)


class ToolSource:
    def __init__(
        self, grid: Grid, setting: Setting, judge: Judge, observer: Observer, store: Callable[[list[Row]], None]
    ) -> None:
        self.space = grid.space
        self.size = grid.size
        self.jobs = setting.jobs
        self.tasks: list[Task] = []
        self._grid = grid
        self._setting = setting
        self._judge = judge
        self._store = store
        self._scheduler = Scheduler(setting.engine, _Notices(observer))
        self._goals = list(goals_of(setting.on.flow))
        self._designs: dict[Candidate, StoredDesign] = {}
        self._screened: dict[Candidate, Row] = {}
        self._full_searches: dict[str, list[FullSearch]] = {goal.label: [] for goal in self._goals}
        self._runs_stored = 0

        work = setting.on.flow.effort * sum(goal.trials_expected for goal in self._goals)
        self.screenings = min(MOST_SCREENINGS, int(work // _WORK_PER_SCREENING))
        self.reference = None if setting.reference is None else self.candidate(setting.reference)

    @property
    def tool_seconds(self) -> float:
        return sum(self._setting.engine.used.values())

    def candidate(self, point: Point) -> Candidate:
        return tuple(self._grid.rows_of(point).values())

    def store(self, rows: list[Row]) -> None:
        """Store the rows, unless no tool has run since last time, as when an exploration is repeated from the cache."""
        runs = len(self._setting.engine.started)
        if runs > self._runs_stored:
            self._runs_stored = runs
            self._store(rows)
        self._check_metrics(rows)

    def _check_metrics(self, rows: list[Row]) -> None:
        """Stop at once where the target or the designs do not give a metric at all."""
        measured = [row for row in rows if row.is_measured and row.area != 0]
        for metric in self._judge.metrics if measured else ():
            if all(complete(row).number(metric) is None for row in measured):
                names = listed(list(dict.fromkeys(row.design for row in measured)), 2)
                raise DseError(f"There is no {noun(metric)} to explore: {measured[0].target} gives none for {names}.")

    async def screen(self, designs: Sequence[Candidate]) -> list[Costs | None]:
        rendered = self._setting.render([self._grid.variant(design[0]) for design in designs])
        self._designs.update(zip(designs, map(self._setting.design_store.put, rendered), strict=True))
        return await together(map(self._screen, designs))

    async def _screen(self, candidate: Candidate) -> Costs | None:
        """Elaborate, simulate and map the design. A measurement would do the same, and finds it in the cache."""
        design = self._designs[candidate]
        prepared = await self._scheduler.prepare(design, [self._setting.on.flow])
        if isinstance(prepared, Failure):
            return None
        verification = prepared.verifications.get(self._setting.workload, prepared.verification)
        counted = Row(bits=design.bits, cycles=design.cycles) | verification.figures
        workload = self._setting.workload if self._setting.workload in design.workloads else design.workloads[0]
        counted = design.with_own_metrics(counted, workload)
        self._screened[candidate] = Row(area=max(1, prepared.circuit.gates), period_ns=1) | counted
        try:
            steps = self._setting.on.flow.quick_mapping(prepared.circuit, self._first_trial())
            self._screened[candidate] |= await self._setting.engine.drive(steps)
        except Failure:
            return None
        return self._rough_costs(self._screened[candidate])

    def _first_trial(self) -> Trial:
        return next(self._goals[0].start())[0]

    def _rough_costs(self, row: Row) -> Costs:
        """The costs of a row whose power is not yet known, and is taken to go with area times clock."""
        area = row.area or 1
        mhz = self._setting.on.target.constraints.power_clock_mhz or 1000 / (row.period_ns or 1)
        power = Row(power_mw=area * mhz, dynamic_mw=area * mhz, leakage_mw=area, power_clock_mhz=mhz)
        return self._judge.costs(row | power)

    def _costs_of_trial(self, design: Candidate, seen: Observation) -> Costs:
        period_ns = 1000 / seen.fmax_mhz if seen.fmax_mhz else None
        return self._rough_costs(self._screened[design] | Row(area=seen.area, period_ns=period_ns))

    async def measure(self, designs: Sequence[Candidate], front: Sequence[Costs]) -> list[Measured]:
        watched = [[self._task(design, goal, front) for goal in self._goals] for design in designs]
        tasks = [task for pairs in watched for task, _ in pairs]
        await self._scheduler.run(tasks)
        for row in (row for task in tasks for row in task.rows):
            if row.status == Status.UNAVAILABLE:
                raise DseError(f"{row.design} cannot be measured: {row.note}")
        self.tasks += tasks
        return [self._measured(design, pairs) for design, pairs in zip(designs, watched, strict=True)]

    def _task(self, design: Candidate, goal: Goal, front: Sequence[Costs]) -> tuple[Task, SearchCutoff | None]:
        watch = None
        if goal.search and len(goal.reports) == 1 and design in self._screened:
            exact = tuple(metric in _OF_A_TRIAL for metric in self._judge.metrics)
            outlook = Outlook(self._judge.aim, front, tuple(self._full_searches[goal.label]), exact)
            watch = SearchCutoff(goal, outlook, partial(self._costs_of_trial, design))
        return Task(self._designs[design], self._setting.on, watch.goal if watch else goal), watch

    def _measured(self, design: Candidate, pairs: Sequence[tuple[Task, SearchCutoff | None]]) -> Measured:
        points = self._grid.rows_of(design[0])
        rows = []
        judged = {}
        cut_short = {}
        for task, watch in pairs:
            for row in task.rows:
                if watch and watch.expected:
                    row = replace(row, note=CUT_SHORT, held_back_by="short-search").with_notes(row.note or "")
                    cut_short[points[row.constraint]] = watch.expected
                rows.append(without_local_paths(row, self._setting.engine.cache.root))
                if row.workload in (None, self._setting.workload):
                    judged[points[row.constraint]] = rows[-1]
            if watch and not watch.expected:
                point = points[task.goal.reports[0].constraint]
                if final := self._judge.finding(point, complete(judged[point])).costs:
                    self._full_searches[task.goal.label].append(FullSearch(tuple(watch.steps), final))
        return Measured(rows, judged, cut_short)
