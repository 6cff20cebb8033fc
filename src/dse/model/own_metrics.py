"""The metrics that a user defines, by a formula or as a figure that the bench or the driver reports."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Literal

from dse.model.formula import Formula

ValueLabels = Mapping[str, Mapping[str, str]]
"""The word that stands for a value in an analysis, by the parameter's name and the value's text."""


@dataclass(frozen=True)
class MetricDefinition:
    """One entry of `metrics`, as a config gives it and a results folder stores it."""

    name: str
    better: Literal["higher", "lower"]
    formula: str | None = None
    unit: str = ""
    label: str = ""


class OwnMetric(str):
    """The name of a user's metric. It carries the definition, so that it serves wherever a built-in name does."""

    definition: MetricDefinition
    formula: Formula | None
    inputs: frozenset[str]
    """The columns and parameters that the formula rests on, also through other own metrics."""

    def __deepcopy__(self, memo: object) -> "OwnMetric":
        return self


@cache
def own_metrics(definitions: tuple[MetricDefinition, ...]) -> tuple[OwnMetric, ...]:
    """The metrics in order. A formula may use those before it. Raises ValueError for one that cannot be read."""
    made: dict[str, OwnMetric] = {}
    for definition in definitions:
        metric = OwnMetric(definition.name)
        metric.definition = definition
        metric.formula = None if definition.formula is None else Formula(definition.formula)
        names = metric.formula.names if metric.formula else ()
        metric.inputs = frozenset(each for name in names for each in (made[name].inputs if name in made else [name]))
        made[metric] = metric
    return tuple(made.values())


def united(groups: Iterable[tuple[OwnMetric, ...]]) -> tuple[OwnMetric, ...]:
    """The metrics of several rows or tables. Where they define a name differently, the first of them holds."""
    first: dict[str, MetricDefinition] = {}
    for group in {id(group): group for group in groups}.values():
        for metric in group:
            first.setdefault(metric, metric.definition)
    return own_metrics(tuple(first.values()))


def reported_names(definitions: Iterable[MetricDefinition]) -> tuple[str, ...]:
    """The names of the metrics that a bench or a driver is to report."""
    return tuple(each.name for each in definitions if each.formula is None)
