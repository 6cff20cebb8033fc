"""What a user asks of an exploration (objectives, limits and a budget), and how rows are judged against that."""

import math
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction

from dse.analysis.limits import Limit, TypedLimit, misses
from dse.analysis.load.derive import complete
from dse.analysis.load.table_row import TableRow
from dse.analysis.metrics import METRICS, cost, listed, noun, unit
from dse.config.units import seconds
from dse.errors import InputError, suggestion
from dse.model.own_metrics import OwnMetric
from dse.model.row import Row
from dse.results.record import ExplorationRecord
from dse.search.space.base import Aim, Costs, Finding, Point

_SHARE = re.compile(r"(\d+\.?\d*|\.\d+) ?%")
_TIME = re.compile(r".*\d ?(s|min|h)", re.IGNORECASE)
_NEXT_TO_NOTHING = 1e-9


@dataclass(frozen=True)
class Budget:
    """The limits on designs and on time. An exploration ends at the first of them that is reached."""

    designs: float = math.inf
    percent: Decimal = Decimal(100)
    wall_seconds: float = math.inf
    tool_seconds: float = math.inf
    """The limit on tool time. Cached runs count with the time that they once took."""

    def designs_of(self, space: int) -> int:
        """How many designs may be measured in a space of that size. A share is rounded down, but not to none."""
        share = max(1, math.floor(space * Fraction(self.percent) / 100))
        return int(min(self.designs, share))


def parse_budget(texts: Sequence[str], tool_time: str | None = None) -> Budget:
    """The budget from texts such as `40`, `10%` and `2 h`."""
    if not texts and tool_time is None:
        raise InputError("Give a --budget: a count of designs such as 40, a share such as 10%, or a time such as 2h.")
    designs = wall_seconds = math.inf
    percent = Decimal(100)
    for text in map(str.strip, texts):
        if re.fullmatch(r"0*[1-9][0-9]{0,17}", text):
            designs = min(designs, int(text))
        elif (share := _SHARE.fullmatch(text)) and 0 < Decimal(share[1]) <= 100:
            percent = min(percent, Decimal(share[1]))
        elif _TIME.fullmatch(text):
            wall_seconds = min(wall_seconds, _seconds("--budget", text))
        else:
            raise InputError(
                f"Cannot read the budget '{text}'. Write a whole number of designs such as 40, a share of the space "
                "up to 100%, or a time such as 30min or 2h. It must be more than 0."
            )
    tool_seconds = math.inf if tool_time is None else _seconds("--tool-time", tool_time)
    return Budget(designs, percent, wall_seconds, tool_seconds)


def _seconds(option: str, text: str) -> float:
    try:
        return seconds(text)
    except ValueError as error:
        raise InputError(f"{option}: {error}") from None


@dataclass(frozen=True)
class ExplorationRequest:
    objectives: tuple[str, ...]
    """The names of the columns that the front is on."""
    budget: Budget
    limits: tuple[TypedLimit, ...] = ()
    seed: int = 1
    workload: str | None = None

    @property
    def metrics(self) -> tuple[str, ...]:
        """The objectives, and then the other metrics that have a limit."""
        return tuple(dict.fromkeys([*self.objectives, *(limit.metric for limit in self.limits)]))

    def record(self, space: int) -> ExplorationRecord:
        limits = tuple(limit.text for limit in self.limits)
        return ExplorationRecord(self.objectives, limits, self.seed, space, self.workload)

    def check_workloads(self, whose: str, workloads: Collection[str]) -> None:
        """Refuse to guess which of several workloads the front is meant for."""
        if len(workloads) < 2 or self.workload in workloads:
            return
        if self.workload:
            raise InputError(f"{whose} has no workload '{self.workload}'. {suggestion(self.workload, workloads)}")
        raise InputError(
            f"{whose} has the workloads {listed(list(workloads))}. Say with --workload which one the front is for."
        )


def check_one_target(targets: Sequence[str]) -> None:
    if len(targets) > 1:
        raise InputError(
            f"Figures on {listed(targets)} do not share a front. Choose one with --target, and explore each in turn."
        )


class Judge:
    """Turns rows into what the search sees: their costs, and whether they keep the limits."""

    def __init__(self, request: ExplorationRequest) -> None:
        self._request = request
        self.metrics = request.metrics
        self._limits: list[Limit] | None = None

    def learn_unit(self, area_unit: str | None) -> None:
        """Convert the limits to the target's unit of area, which is known once it has a first row."""
        self._limits = []
        for typed in self._request.limits:
            limit = typed.on(area_unit)
            if limit is None:
                own = unit(typed.metric, area_unit) if area_unit else "no stated unit"
                raise InputError(
                    f"The limit '{typed.text}' is in '{typed.unit}', but {noun(typed.metric)} is in {own}."
                )
            self._limits.append(limit)

    @property
    def aim(self) -> Aim:
        ceilings = dict.fromkeys(self.metrics, math.inf)
        floors = dict.fromkeys(self.metrics, -math.inf)
        for limit in self._limits or ():
            bound = _cost(limit.metric, _boundary(limit))
            if limit.wants_better:
                ceilings[limit.metric] = min(ceilings[limit.metric], bound)
            else:
                floors[limit.metric] = max(floors[limit.metric], bound)
        return Aim(len(self._request.objectives), tuple(ceilings.values()), tuple(floors.values()))

    def lacking(self, row: TableRow) -> list[str]:
        """The metrics that the row has no figure for."""
        return [metric for metric in self.metrics if row.number(metric) is None]

    def finding(self, point: Point, row: TableRow) -> Finding:
        """What the search learns from a row. A design with no area or with undriven nets counts as failed."""
        if not row.is_measured or row.area == 0 or row.undriven_nets or self.lacking(row):
            return Finding(point, None)
        if self._limits is None:
            self.learn_unit(row.area_unit)
        return Finding(point, self.costs(row), competes=not misses(row, self._limits or ()))

    def costs(self, row: Row) -> Costs:
        """The row's cost on each metric. A figure that the row lacks counts as 1."""
        figures = complete(row)
        values = {metric: figures.number(metric) for metric in self.metrics}
        return tuple(_cost(metric, 1 if value is None else value) for metric, value in values.items())


def _is_count(metric: str) -> bool:
    return METRICS[metric].kind is int or metric == "brams"


def _cost(metric: str, value: float) -> float:
    """The signed logarithm of a figure. A count may be 0, and so has 1 added first."""
    if isinstance(metric, OwnMetric):  # it may have any size and sign: this is a logarithm that passes through 0
        return cost(metric, math.asinh(value / _NEXT_TO_NOTHING if metric.inputs & METRICS.keys() else value))
    return cost(metric, math.log(max(value + 1 if _is_count(metric) else value, _NEXT_TO_NOTHING)))


def _boundary(limit: Limit) -> float:
    """For a count, the value that lies between those which the limit allows and those which it does not."""
    if not _is_count(limit.metric):
        return limit.value
    return limit.value + (0.25 if limit.relation in ("<=", ">") else -0.25)
