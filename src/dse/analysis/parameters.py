"""What each swept parameter does to each metric."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import geometric_mean

from dse.model.design import Value
from dse.model.row import Row

_Setting = tuple[str, frozenset[tuple[str, Value]]]
"""A row's constraint, and the values of its other parameters."""


@dataclass(frozen=True)
class Factor:
    """By how much a step multiplies a metric."""

    mean: float
    """The geometric mean."""
    low: float | None = None
    high: float | None = None
    """The range over the pairs, if there are any."""


@dataclass(frozen=True)
class Step:
    """From one value of a parameter to the next."""

    start: Value
    end: Value
    pairs: int
    """Pairs of rows that differ in nothing else. With none, all rows at one value are set against all at the other."""
    factors: dict[str, Factor]


@dataclass(frozen=True)
class Effect:
    architecture: str
    parameter: str
    steps: list[Step]


def as_number(value: Value) -> float | None:
    """The value as a number, if it is one. A CSV gives every parameter as text."""
    try:
        number = float(value)
    except (ValueError, OverflowError):
        return None
    return number if math.isfinite(number) else None


def in_order(values: Iterable[Value]) -> list[Value]:
    """The distinct values: numbers by size, then text by the alphabet."""

    def place(value: Value) -> tuple[bool, float, str]:
        number = as_number(value)
        return number is None, number or 0, str(value)

    return sorted(set(values), key=place)


def effects(rows: Iterable[Row], metrics: Sequence[str]) -> list[Effect]:
    """The effect of each parameter that takes several values, architecture by architecture."""
    architectures: dict[str, list[Row]] = defaultdict(list)
    for row in rows:
        if row.parameters:
            architectures[_architecture(row)].append(row)
    found = []
    for architecture, members in architectures.items():
        for parameter in dict.fromkeys(name for row in members for name in row.parameters):
            if steps := _steps(members, parameter, metrics):
                found.append(Effect(architecture, parameter, steps))
    return found


def _architecture(row: Row) -> str:
    swept = re.match(r"([^(]+)\(\w+=", row.design)
    return swept[1] if swept else row.architecture or ""


def _steps(rows: Sequence[Row], parameter: str, metrics: Sequence[str]) -> list[Step]:
    by_value: dict[Value, dict[_Setting, Row]] = defaultdict(dict)
    for row in rows:
        if parameter in row.parameters:
            others = frozenset(item for item in row.parameters.items() if item[0] != parameter)
            by_value[row.parameters[parameter]][row.constraint, others] = row
    steps = []
    for start, end in pairwise(in_order(by_value)):
        before, after = by_value[start], by_value[end]
        pairs = [(row, after[setting]) for setting, row in before.items() if setting in after]
        factors = {}
        for metric in metrics:
            factor = _paired(pairs, metric) if pairs else _unpaired(before.values(), after.values(), metric)
            if factor:
                factors[metric] = factor
        steps.append(Step(start, end, len(pairs), factors))
    return steps


def _paired(pairs: Sequence[tuple[Row, Row]], metric: str) -> Factor | None:
    values = [(before.number(metric), after.number(metric)) for before, after in pairs]
    ratios = [new / old for old, new in values if old and new]
    return Factor(geometric_mean(ratios), min(ratios), max(ratios)) if ratios else None


def _unpaired(before: Iterable[Row], after: Iterable[Row], metric: str) -> Factor | None:
    old = [value for row in before if (value := row.number(metric))]
    new = [value for row in after if (value := row.number(metric))]
    return Factor(geometric_mean(new) / geometric_mean(old)) if old and new else None
