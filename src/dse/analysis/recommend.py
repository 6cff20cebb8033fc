"""Which design to pick: the balanced choice, or the best that keeps the user's limits."""

import math
from collections.abc import Container, Sequence
from dataclasses import dataclass, field
from typing import Literal

from dse.analysis import noise
from dse.analysis.groups import ComparableRows
from dse.analysis.limits import Limit, Miss, TypedLimit, misses
from dse.analysis.load.derive import power_is_at_fmax
from dse.analysis.load.table_row import Rows, figure, having
from dse.analysis.metrics import FOLLOW_FMAX, OF_POWER, OF_SPEED, cost, listed, noun, number, rests_on
from dse.analysis.power_kinds import power_kind
from dse.analysis.ranking import pareto_front
from dse.model.qualifiers import meanings, qualifiers, texts
from dse.model.row import Row
from dse.model.status import Status

_BALANCES = (
    *("volume", "throughput_per_area", "area_latency", "area_period"),
    *("throughput_gbps", "latency_ns", "fmax_mhz", "area", "power_mw"),
)
"""The metrics for a balanced choice, from the one that combines most figures to those that need fewest."""


@dataclass(frozen=True)
class Recommendation:
    verdict: Literal["pick", "none fits", "nothing to rank"]
    design: str | None = None
    metric: str | None = None
    """The metric on which the design is best."""
    runner_up: str | None = None
    fitting: int = 0
    limits: list[Limit] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)
    """Limits that this target has no figure for, or that are in another target's unit."""
    nearest_miss: str | None = None
    misses: list[Miss] = field(default_factory=list)
    cautions: list[str] = field(default_factory=list)
    front: list[str] = field(default_factory=list)
    """The metrics of the Pareto front that the design was chosen from, if it was."""
    passed_over: list[str] = field(default_factory=list)
    """Designs that would have won, but missed a clock that others met."""
    tied_with: list[str] = field(default_factory=list)
    """The designs that noise does not let it be told from, best first."""


def balance_metric(rows: Rows, activity: str | None) -> str | None:
    """The first of the metrics for a balanced choice that most rows have, or failing that any row."""
    usable = [metric for metric in _BALANCES if not (activity == "estimated" and metric in OF_POWER)]
    counts = {metric: len(having(rows, metric)) for metric in usable}
    common = [metric for metric in usable if 2 * counts[metric] > len(rows)]
    return next(iter(common or [metric for metric in usable if counts[metric]]), None)


def within(rows: Rows, limits: Sequence[Limit]) -> Rows:
    """The rows that are known to keep every limit."""
    known = having(rows, *(limit.metric for limit in limits))
    return {label: row for label, row in known.items() if not misses(row, limits)}


def recommend(
    group: ComparableRows,
    candidates: Rows,
    typed: Sequence[TypedLimit],
    goal: str | None,
    objectives: Sequence[str] = (),
) -> Recommendation:
    """Pick the best on `goal` within the limits, or with no goal the most balanced on the front of `objectives`."""
    limits: list[Limit] = []
    unchecked: list[str] = []
    for wish in typed:
        if (limit := wish.on(group.area_unit)) and having(candidates, wish.metric):
            limits.append(limit)
        else:
            unchecked.append(wish.text)

    fitting = within(candidates, limits)
    if limits and not fitting:
        known = having(candidates, *(limit.metric for limit in limits))
        missed = {label: misses(row, limits) for label, row in known.items()}
        nearest = min(sorted(known), key=lambda label: _distance(missed[label]), default=None)
        return Recommendation(
            "none fits", limits=limits, unchecked=unchecked, nearest_miss=nearest, misses=missed.get(nearest or "", [])
        )

    front = set(pareto_front(fitting, objectives).designs) if objectives else set()
    has_goal = bool(goal and having(fitting, goal))
    from_front = bool(front) and not has_goal
    rivals = {label: row for label, row in fitting.items() if label in front} if from_front else fitting
    metric = goal if has_goal else balance_metric(rivals, group.power.activity)
    if metric is None:
        return Recommendation("nothing to rank", unchecked=unchecked)
    order = _best_first(rivals, metric, front)
    too_slow = set() if has_goal else _missing_their_clock({label: rivals[label] for label in order})
    pick, *others = (label for label in order if label not in too_slow)
    runner_up = next(iter(others), None)

    cautions = _cautions(fitting[pick], metric, limits)
    if rests_on(metric, FOLLOW_FMAX) and runner_up and any(row.relaxed_for_mhz for row in rivals.values()):
        cautions.append("This rests on the fmax of netlists that were relaxed for a fixed clock, so it may mislead.")
    if goal and not has_goal:
        cautions.insert(0, f"There is no {noun(goal)} figure to choose by.")
    if front and pick not in front:
        cautions.append(f"It is not on the front of {listed(list(map(noun, objectives)))}.")
    tied_with = [label for label in others if noise.tied(rivals[pick], rivals[label], metric)]
    if any(noise.uncertainty(rivals[label], metric) for label in (pick, *tied_with)) and tied_with:
        cautions.insert(0, f"It cannot be told from {listed(tied_with)}: its lead is within the spread over seeds.")
    return Recommendation(
        "pick",
        pick,
        metric,
        runner_up,
        len(fitting),
        limits,
        unchecked,
        cautions=cautions,
        front=list(objectives) if from_front else [],
        passed_over=order[: order.index(pick)],
        tied_with=tied_with,
    )


def _best_first(rows: Rows, metric: str, front: Container[str]) -> list[str]:
    """The labels, best median first. Of rows that are equal, one on the front goes first, then the smaller."""
    medians = noise.by_median(rows, metric)

    def standing(label: str) -> tuple[float, bool, float]:
        return cost(metric, medians[label]), label not in front, rows[label].area or math.inf

    return sorted(medians, key=standing)


def _missing_their_clock(rows: Rows) -> set[str]:
    """The rows that missed a fixed clock which another of them met."""
    met = {row.constraint for row in rows.values() if row.status == Status.MET}
    return {label for label, row in rows.items() if row.status == Status.MISSED and row.constraint in met}


def _distance(missed: Sequence[Miss]) -> list[float]:
    """How far a row is from its limits: each miss as a share of its limit, or of 1 for a limit of 0, worst first."""
    return sorted((abs(miss.value - miss.limit.value) / abs(miss.limit.value or 1) for miss in missed), reverse=True)


def _cautions(row: Row, metric: str, limits: Sequence[Limit]) -> list[str]:
    found = qualifiers(row)
    cautions = [" ".join([f"Mind: {texts(found)}.", *meanings(found)])] if found else []
    if row.status == Status.MISSED:
        cautions.append("It missed its requested clock. Its figures hold at the fmax that it reached.")
    if row.verified == "no":
        cautions.append("It was not verified by simulation.")
    if metric == "area_period":
        cautions.append("With no cycle counts this compares clocks, not work done.")
    asked = {metric, *(limit.metric for limit in limits)}
    if any(rests_on(name, OF_POWER) for name in asked) and power_kind(row).lacks_glitches:
        cautions.append("This rests on zero-delay power, so it may be the wrong choice.")
    if asked & {"power_mw", "dynamic_mw"} and asked & {*OF_SPEED} and not power_is_at_fmax(row):
        clock = number(figure(row, "power_clock_mhz"))
        cautions.append(f"Its power is at {clock} MHz and its speed at fmax, so the two do not hold at the same time.")
    return cautions
