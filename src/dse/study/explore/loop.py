"""Runs the rounds of an exploration (choose a batch, screen it, measure it, learn), and records its progress."""

import asyncio
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol

import moocore
import numpy as np

from dse.analysis.load.derive import complete
from dse.analysis.load.table_row import TableRow
from dse.analysis.metrics import OF_POWER, rests_on
from dse.analysis.power_kinds import PowerKind, most_trusted, power_kind
from dse.model.row import Row
from dse.search.space.base import Costs, DesignSpace, Finding, Point
from dse.search.space.explorer import Explorer
from dse.search.space.screening import FEWEST_TO_CALIBRATE, MOST_SCREENINGS, calibrated, looks_hopeless
from dse.study.explore.request import ExplorationRequest, Judge
from dse.study.observer import Observer

_MARGIN = 0.1
"""How far the reference point of the hypervolume lies beyond the worst costs, in their range."""
_FIRST_WIDTH = 8
"""A batch is no wider than this, or than half of what is measured, so that most choices can learn from others."""


@dataclass
class Progress:
    space: int
    """The number of designs that there are to choose from."""
    budget: int
    """The number of designs that may be measured."""
    designs: int = 0
    rows: list[Row] = field(default_factory=list)
    front: list[TableRow] = field(default_factory=list)
    """The rows of the Pareto front, in order of the first objective."""
    passed_over: int = 0
    """The number of designs that were screened and then not measured."""
    cut_short: int = 0
    """The number of clock searches that were ended early."""
    tool_seconds: float = 0
    """The tool time so far. Cached runs count with the time that they once took."""


class ExplorationObserver(Observer):
    def started(self, progress: Progress, is_size_exact: bool) -> None: ...

    def explored(self, progress: Progress, rows: Sequence[TableRow], growth: float | None) -> None:
        """Take a design's rows, and the share of the front's hypervolume that they add, if any."""


def renumbered(rows: Sequence[Row]) -> list[Row]:
    """The rows of one or more explorations, with each target's designs numbered in the order of their first rows."""
    numbers: dict[str, dict[str, int]] = {}
    numbered = []
    for row in rows:
        designs = numbers.setdefault(row.target, {})
        numbered.append(replace(row, explored=designs.setdefault(row.design, len(designs) + 1)))
    return sorted(numbered, key=lambda row: row.explored or 0)


def new_share(before: Sequence[Costs], after: Sequence[Costs], seen: Sequence[Costs]) -> float:
    """The share of the hypervolume of `after` that `before` lacks."""
    if not before:
        return 1
    every = np.array(seen)
    reference = every.max(axis=0) + _MARGIN * np.ptp(every, axis=0) + 1e-6
    return 1 - float(moocore.hypervolume(before, ref=reference) / moocore.hypervolume(after, ref=reference))


Candidate = tuple[Point, ...]
"""A design that may be measured, given as the points of its rows."""


@dataclass(frozen=True)
class Measured:
    """One design's results."""

    rows: list[Row]
    judged: Mapping[Point, Row]
    """The rows of the workload that the front is for, by their points."""
    cut_short: Mapping[Point, Costs] = field(default_factory=dict)
    """For each clock search that was ended early, the costs that it would probably have reached."""


class FigureSource(Protocol):
    """Where an exploration gets its figures: from the tools, or from a table."""

    space: DesignSpace
    size: int
    """The number of designs in the space."""
    jobs: int
    screenings: int
    """How many batches may be screened and passed over for each that is measured, however good they look."""
    reference: Candidate | None
    """The study's reference design, which is measured first and does not compete."""

    @property
    def tool_seconds(self) -> float: ...

    def candidate(self, point: Point) -> Candidate: ...

    async def screen(self, designs: Sequence[Candidate]) -> list[Costs | None]:
        """Return the rough costs of each design, or None for one that is already seen to fail."""

    async def measure(self, designs: Sequence[Candidate], front: Sequence[Costs]) -> list[Measured]: ...

    def store(self, rows: list[Row]) -> None:
        """Keep the rows so far, if they cost tool time."""


class Exploration:
    """Measures designs batch by batch until the budget is spent.

    No choice depends on the budget, so a larger one repeats a smaller one from the cache, and goes on.
    """

    def __init__(
        self, source: FigureSource, request: ExplorationRequest, judge: Judge, observer: ExplorationObserver
    ) -> None:
        self.progress = Progress(source.size, request.budget.designs_of(source.size))
        self._source = source
        self._request = request
        self._judge = judge
        self._observer = observer
        self._explorer = Explorer(source.space, request.seed)
        self._findings: dict[Point, Finding] = {}
        self._rows: dict[Point, TableRow] = {}
        self._front: dict[Point, Costs] = {}
        """The points of the front, each with its costs on the objectives."""
        self._rough: dict[Point, Costs] = {}
        self._screened: set[Candidate] = set()
        self._kinds_set_aside: set[PowerKind] = set()

    async def run(self) -> None:
        """Fill in `progress`. A limit on time lets the batch under way finish."""
        progress, budget = self.progress, self._request.budget
        deadline = time.monotonic() + budget.wall_seconds
        while batch := await self._next_batch():
            batch = batch[: progress.budget - progress.designs]
            await self._screen(batch)
            front = list(self._front.values())
            for design, measured in zip(batch, await self._source.measure(batch, front), strict=True):
                self._learn(design, measured)
            progress.passed_over = len(self._screened) - progress.designs
            progress.tool_seconds = self._source.tool_seconds
            self._source.store(progress.rows)

            is_out_of_time = time.monotonic() >= deadline or progress.tool_seconds >= budget.tool_seconds
            if progress.designs == progress.budget or is_out_of_time:
                return
            await asyncio.sleep(0)  # where an interrupt takes effect, if no tool has to be waited for

    async def _next_batch(self) -> list[Candidate]:
        """Screen the best designs and choose again, until the best are all screened or the allowance is spent.

        Where a measurement costs little more than a screening, only those that look hopeless are chosen again.
        Designs that fail their screening come first, as each is owed a row.
        """
        if self._source.reference and not self.progress.designs:
            return [self._source.reference]
        failed: list[Candidate] = []
        batch = self._choose([])
        for screening in range(MOST_SCREENINGS if self.progress.designs >= FEWEST_TO_CALIBRATE else 0):
            if self._screened.issuperset(batch):
                break
            failed += await self._screen(batch)
            kept = [] if screening < self._source.screenings else self._promising(batch)
            if kept == batch:
                break
            batch = self._choose(kept)
        return [*failed, *batch]

    def _estimates(self) -> list[Finding]:
        return calibrated(self._explorer.coordinates, list(self._findings.values()), self._rough)

    def _promising(self, screened: list[Candidate]) -> list[Candidate]:
        front = list(self._front.values())
        hopeless = {each.point for each in self._estimates() if looks_hopeless(each, self._judge.aim, front)}
        return [design for design in screened if design[0] not in self._findings and not hopeless.issuperset(design)]

    def _choose(self, kept: list[Candidate]) -> list[Candidate]:
        """Fill up a batch that begins with the designs in `kept`."""
        findings = [*self._findings.values(), *self._estimates()]
        width = min(self._source.jobs, max(_FIRST_WIDTH, self.progress.designs // 2))
        batch = list(kept)
        while len(batch) < width:
            pending = [point for design in batch for point in design]
            chosen = self._explorer.choose(self._judge.aim, findings, pending)
            if chosen is None:
                break
            batch.append(self._source.candidate(chosen))
        return batch

    async def _screen(self, designs: Sequence[Candidate]) -> list[Candidate]:
        """Screen those that have not been, and return the ones that fail."""
        new = [design for design in designs if design not in self._screened]
        self._screened.update(new)
        failed = []
        for design, costs in zip(new, await self._source.screen(new), strict=True):
            if costs is None:
                failed.append(design)
                self._findings |= {point: Finding(point, None) for point in design}
            elif costs:
                self._rough |= dict.fromkeys(design, costs)
        return failed

    def _learn(self, design: Candidate, measured: Measured) -> None:
        progress = self.progress
        progress.designs += 1
        progress.rows += [replace(row, explored=progress.designs) for row in measured.rows]
        progress.cut_short += len(measured.cut_short)
        for point, row in measured.judged.items():
            self._rows[point] = complete(replace(row, explored=progress.designs))
            finding = self._judge.finding(point, self._rows[point])
            if design == self._source.reference:
                finding = replace(finding, competes=False)
            self._findings[point] = finding

        self._set_aside_other_power(design)
        growth = self._update_front(design)
        for point, expected in measured.cut_short.items():
            if self._findings[point].costs is not None and point not in self._front:
                self._findings[point] = Finding(point, expected)
        self._observer.explored(progress, [self._rows[point] for point in design], growth)

    def _set_aside_other_power(self, design: Candidate) -> None:
        """Take the costs from rows whose power is of a less trusted kind than the best so far, as an analysis does."""
        if not any(rests_on(metric, OF_POWER) for metric in self._judge.metrics):
            return
        kinds = {point: power_kind(row) for point, row in self._rows.items() if self._findings[point].costs}
        trusted = most_trusted(kinds.values())
        others = {point: kind for point, kind in kinds.items() if kind != trusted}
        self._findings |= {point: Finding(point, None) for point in others}
        for kind in dict.fromkeys(others.values()):
            if kind not in self._kinds_set_aside:
                self._kinds_set_aside.add(kind)
                self._observer.notice(f"Power that is {kind} is left off a front of power that is {trusted}.")
        if not self._front.keys().isdisjoint(others):
            self._keep_front(self._competing(point for point in self._findings if point not in design))

    def _competing(self, points: Iterable[Point]) -> dict[Point, Costs]:
        """The costs of the objectives, for those of the points that may stand on the front."""
        findings = (self._findings[point] for point in points)
        count = len(self._request.objectives)
        return {finding.point: finding.costs[:count] for finding in findings if finding.costs and finding.competes}

    def _keep_front(self, rivals: dict[Point, Costs]) -> None:
        kept = moocore.is_nondominated(list(rivals.values()), keep_weakly=True) if rivals else []
        points = sorted((point for point, keep in zip(rivals, kept, strict=True) if keep), key=rivals.__getitem__)
        self._front = {point: rivals[point] for point in points}
        self.progress.front = [self._rows[point] for point in points]

    def _update_front(self, design: Candidate) -> float | None:
        """Add a design to the front, and return its share of the hypervolume, or None if it does not join."""
        count = len(self._request.objectives)
        costs = {point: finding.costs[:count] for point, finding in self._findings.items() if finding.costs}
        before = self._front
        rivals = before | self._competing(design)
        if len(rivals) == len(before):
            return None
        self._keep_front(rivals)
        if self._front.keys().isdisjoint(design):
            return None
        return new_share(list(before.values()), list(self._front.values()), [*costs.values(), *rivals.values()])
