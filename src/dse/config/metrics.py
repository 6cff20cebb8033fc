"""Checks a config's `metrics` and `labels` against the columns of the results table and the designs' parameters."""

from collections.abc import Collection, Sequence

from dse.config import schema
from dse.config.declared import Declared
from dse.config.document import Document
from dse.errors import suggestion
from dse.model.columns import COLUMNS, is_reserved
from dse.model.formula import Formula
from dse.model.own_metrics import MetricDefinition, ValueLabels
from dse.model.row import PARAMETER_PREFIX


def metric_definitions(
    source: Document, config: schema.Config, architectures: Sequence[Declared]
) -> tuple[MetricDefinition, ...]:
    if not config.metrics:
        return ()
    parameters = _parameters(architectures)
    parameters |= {name for each in architectures for values in each.keys.workloads.values() for name in values}
    clocks = {f"fmax_mhz_{clock.port}" for each in architectures for clock in each.keys.clocks[1:]}
    usable = {name for name, column in COLUMNS.items() if column.kind is not str} | clocks
    usable |= parameters | {PARAMETER_PREFIX + name for name in parameters}
    definitions: dict[str, MetricDefinition] = {}
    for name, keys in config.metrics.items():
        if is_reserved(name) or name in parameters:
            taken = "a parameter's name" if name in parameters else "a name that dse uses itself"
            raise source.error(("metrics", name), f"'{name}' is {taken}. Give the metric another")
        if name.lower() in definitions:
            raise source.error(("metrics", name), "two metrics differ only in the case of their letters")
        if keys.formula is not None:
            try:
                _check_formula(keys.formula, usable, config.metrics)
            except ValueError as error:
                raise source.error(("metrics", name, "formula"), str(error)) from None
        definitions[name.lower()] = MetricDefinition(name, keys.better, keys.formula, keys.unit or "", keys.label or "")
        usable.add(name)
    return tuple(definitions.values())


def _check_formula(text: str, usable: Collection[str], metrics: Collection[str]) -> None:
    for name in Formula(text).names:
        if name not in usable and name in metrics:
            raise ValueError(f"a formula can use only the metrics above it, and '{name}' is not")
        if name not in usable:
            longer = [each for each in COLUMNS if each.startswith(f"{name}_") and each in usable]
            hint = f"Did you mean '{longer[0]}'?" if longer else suggestion(name, usable)
            raise ValueError(f"'{name}' is no numeric column, parameter or metric. {hint}")


def value_labels(source: Document, config: schema.Config, architectures: Sequence[Declared]) -> ValueLabels:
    for name, labels in config.labels.items():
        if name not in (parameters := _parameters(architectures)):
            raise source.error(("labels", name), f"no design has a parameter '{name}'. {suggestion(name, parameters)}")
        if len(set(labels.values())) < len(labels):
            raise source.error(("labels", name), "two values have the same label")
    return config.labels


def _parameters(architectures: Sequence[Declared]) -> set[str]:
    return {name for each in architectures for axis in each.axes() for name in axis[0]}
