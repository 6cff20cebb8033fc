"""How a ranking changes from one target to another, or from ours to a published one."""

import statistics
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass

from dse.analysis.groups import ComparableRows
from dse.analysis.load.derive import power_is_at_fmax
from dse.analysis.load.table_row import TableRow, figure, having
from dse.analysis.metrics import AT_POWER_CLOCK, OF_POWER, bearing_on, cost, rests_on
from dse.analysis.ranking import best_first
from dse.model.qualifiers import meanings, qualifiers

FEWEST_DESIGNS = 3


@dataclass(frozen=True)
class Shift:
    """How the ranking on one metric differs between two targets or tables."""

    first: str
    second: str
    metric: str
    spearman: float | None
    """The rank correlation: 1 for the same order, -1 for its reverse, or None where one side is all ties."""
    ranks: dict[str, tuple[float, float]]
    """Each design's rank on both sides, among the designs in common. Ties share the mean of their ranks."""
    cautions: list[str]
    """What qualifies the figures that were ranked."""


def shifts(first: ComparableRows, second: ComparableRows, metrics: Sequence[str]) -> list[Shift]:
    """Compare two groups' rankings. Designs are matched by name in any letter case, and count with their best row."""
    found = []
    for metric in metrics:
        ours, theirs = _best_by_design(first, metric), _best_by_design(second, metric)
        common = [name for name in ours if name in theirs]
        if len(common) < FEWEST_DESIGNS or not _measured_alike(first, second, metric):
            continue
        left, right = (_mean_ranks([side[name][1] for name in common]) for side in (ours, theirs))
        ranks = {ours[name][0].design: pair for name, pair in zip(common, zip(left, right, strict=True), strict=True)}
        ranked = [side[name][0] for side in (ours, theirs) for name in common]
        cautions = meanings(bearing_on((each for row in ranked for each in qualifiers(row)), [metric]))
        found.append(Shift(first.name, second.name, metric, rank_correlation(left, right), ranks, cautions))
    return found


def rank_correlation(first: list[float], second: list[float]) -> float | None:
    """Spearman's rank correlation, or None for too few designs or where one side is all ties."""
    if len(first) < FEWEST_DESIGNS or len(set(first)) == 1 or len(set(second)) == 1:
        return None
    return statistics.correlation(_mean_ranks(first), _mean_ranks(second))


def _best_by_design(group: ComparableRows, metric: str) -> dict[str, tuple[TableRow, float]]:
    best: dict[str, tuple[TableRow, float]] = {}
    for label in best_first(group.rows, metric):
        row = group.rows[label]
        best.setdefault(row.design.casefold(), (row, cost(metric, figure(row, metric))))
    return best


def power_is_alike(first: ComparableRows, second: ComparableRows) -> bool:
    """Whether two groups' power was found in one way. A published table states no method, and passes for any."""
    if (first.power.activity == "estimated") != (second.power.activity == "estimated"):
        return False
    return len({first.power.method, second.power.method} - {None}) < 2


def _measured_alike(first: ComparableRows, second: ComparableRows, metric: str) -> bool:
    if rests_on(metric, OF_POWER) and not power_is_alike(first, second):
        return False
    if rests_on(metric, AT_POWER_CLOCK):
        # Power at each design's own fmax and power at one clock for all are different quantities.
        return len({all(map(power_is_at_fmax, having(group.rows, metric).values())) for group in (first, second)}) == 1
    return True


def _mean_ranks(costs: list[float]) -> list[float]:
    order = sorted(costs)
    return [(bisect_left(order, value) + bisect_right(order, value) + 1) / 2 for value in costs]
