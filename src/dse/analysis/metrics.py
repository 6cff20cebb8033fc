"""The metrics that designs are ranked on: their names, units and printed form, and what qualifies each."""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from dse.analysis.load.table_row import HistoryRow, TableRow
from dse.errors import InputError, suggestion
from dse.model.columns import SHORT_NAMES as SHORT_NAMES
from dse.model.columns import Column, Columns, columns_of
from dse.model.own_metrics import OwnMetric
from dse.model.qualifiers import Qualifier, Quantity, texts

ALL_COLUMNS = columns_of(TableRow)
TRIAL_COLUMNS = {
    "trial": Column("trial", int, "Trial"),
    "tool_seconds": Column("tool_seconds", float, "Tool time", "s"),
}
READABLE_COLUMNS = columns_of(HistoryRow) | TRIAL_COLUMNS
METRICS = Columns({name: column for name, column in ALL_COLUMNS.items() if column.better})

USUAL = (
    "fmax_mhz",
    "latency_ns",
    "throughput_gbps",
    "area",
    "power_mw",
    "throughput_per_area",
    "energy_pj_per_bit",
    "volume",
)
"""The metrics that are shown unless the user asks for others."""

AT_POWER_CLOCK = ("power_mw", "dynamic_mw", "useful_mw", "glitch_mw", "clock_mw")
OF_POWER = (*AT_POWER_CLOCK, "leakage_mw", "energy_pj_per_bit", "volume")
OF_AREA = ("area", "area_um2", "luts", "slices", "clbs", "throughput_per_area", "volume", "area_latency", "area_period")
OF_SPEED = ("fmax_mhz", "period_ns", "latency_ns", "throughput_gbps", "throughput_per_area")
FOLLOW_FMAX = (*OF_SPEED, "area_latency", "area_period")

_METRICS: dict[Quantity, frozenset[str]] = {
    "speed": frozenset(FOLLOW_FMAX),
    "area": frozenset((*OF_AREA, "ffs")),
    "power": frozenset(OF_POWER),
}


def is_figure(column: str) -> bool:
    """Whether the column holds numbers with a heading of ours, unlike a parameter's or one of text."""
    return isinstance(column, OwnMetric) or (column in ALL_COLUMNS and ALL_COLUMNS[column].kind is not str)


def rests_on(metric: str, columns: Collection[str]) -> bool:
    """Whether the metric is one of these columns, or an own metric whose formula uses one."""
    return metric in columns or (isinstance(metric, OwnMetric) and not metric.inputs.isdisjoint(columns))


def without(row: TableRow, columns: Collection[str]) -> TableRow:
    """The row without these figures, and without the own metrics that rest on them."""
    row = without_own_values(row, columns)
    return row.with_cells({name: None for name in columns if name in ALL_COLUMNS})


def without_own_values(row: TableRow, columns: Collection[str]) -> TableRow:
    """The row without the own metrics that rest on these columns, even where its table states them."""
    lost = {metric for metric in row.own_metrics if rests_on(metric, columns)}
    if not lost:
        return row
    values = {name: value for name, value in row.own_values.items() if name not in lost}
    return replace(row, own_values=values, constants={k: v for k, v in row.constants.items() if k not in lost})


def find_metric(word: str, among: Sequence[str] = tuple(METRICS), own: Sequence[str] = ()) -> str:
    """The column that a user means by `word`, such as `throughput` or `Throughput-per-area`, or one of their `own`."""
    name = word.strip().lower().replace("-", "_")
    name = SHORT_NAMES.get(name, name)
    if found := [metric for metric in (*own, *among) if metric.lower() == name]:
        return found[0]
    short = {full: brief for brief, full in SHORT_NAMES.items()}
    raise InputError(f"Unknown metric '{word}'. {suggestion(word, (short.get(name, name) for name in (*own, *among)))}")


def front_metrics(text: str, own: Sequence[str] = ()) -> list[str]:
    """The metrics of a Pareto front, from a text such as `area,throughput`."""
    metrics = list(dict.fromkeys(find_metric(word, own=own) for word in text.split(",")))
    if len(metrics) not in (2, 3):
        raise InputError(f"A Pareto front takes two or three different metrics, as in 'area,throughput', not '{text}'.")
    return metrics


def unit(metric: str, area_unit: str | None) -> str:
    return ALL_COLUMNS[metric].unit.replace("{area_unit}", area_unit or "area unit")


def heading(metric: str, area_unit: str | None, clock: str | None = None) -> str:
    """A label with its unit, and with any clock at which it holds, for an axis or a column."""
    label, symbol = ALL_COLUMNS[metric].label, unit(metric, area_unit)
    if clock:
        label += f" at {clock}"
    return f"{label} ({symbol})" if symbol else label


def noun(metric: str) -> str:
    """The metric's name in the middle of a sentence."""
    label = ALL_COLUMNS[metric].label
    return label if label[1:2].isupper() else label[0].lower() + label[1:]


def cost(metric: str, value: float) -> float:
    """The value, signed so that lower is better."""
    return -value if ALL_COLUMNS[metric].better == "higher" else value


def number(value: float) -> str:
    """Format a number with four significant digits, or with every digit before the point if there are more."""
    return f"{value:,.0f}" if 999.95 <= abs(value) < 1e15 else f"{value:.4g}"


def quantity(metric: str, value: float, area_unit: str | None) -> str:
    return f"{number(value)} {unit(metric, area_unit)}".rstrip()


def decimals_for(values: Sequence[float | None]) -> int | None:
    """The decimals that give the smallest of a column three significant digits. None if no fixed count serves."""
    known = [abs(value) for value in values if value]
    whole = all(value == round(value) for value in known)
    decimals = 0 if whole else max(0, 2 - math.floor(math.log10(min(known))))
    return None if decimals > 6 or max(known, default=0) >= 1e15 else decimals


def aligned(values: Sequence[float | None]) -> list[str]:
    """Format a column of numbers with the same decimals."""
    decimals = decimals_for(values)
    if decimals is None:
        return ["" if value is None else number(value) for value in values]
    return ["" if value is None else f"{value:,.{decimals}f}" for value in values]


def listed(words: Sequence[str], most: int = 5) -> str:
    """Join words as prose: `a, b and c`, or `a, b and 7 more`."""
    shown = list(words) if len(words) <= most else [*words[: most - 1], f"{len(words) - most + 1:,} more"]
    return " and ".join([", ".join(shown[:-1]), shown[-1]]) if len(shown) > 1 else "".join(shown)


def bearing_on(found: Iterable[Qualifier], metrics: Sequence[str]) -> list[Qualifier]:
    """The qualifiers that bear on any of the metrics. One that bears on every quantity is always among them."""
    return [
        each
        for each in found
        if len(each.quantities) == len(_METRICS)
        or any(rests_on(metric, _METRICS[quantity]) for quantity in each.quantities for metric in metrics)
    ]


@dataclass(frozen=True)
class RowQualifiers:
    """The qualifiers of a target's rows, from which a table or a chart takes those for the metrics that it shows."""

    by_label: Mapping[str, Sequence[Qualifier]]
    """The qualifiers of each row that has any."""

    def of(self, label: str, metrics: Sequence[str]) -> list[Qualifier]:
        return bearing_on(self.by_label.get(label, ()), metrics)

    def named(self, label: str, metrics: Sequence[str]) -> str:
        """The label with its qualifiers in brackets, as in `fifo [24 block RAMs]`."""
        found = self.of(label, metrics)
        return f"{label} [{texts(found)}]" if found else label
