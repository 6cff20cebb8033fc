"""The data behind the page's table, its filter and the views linked to it. It goes column by column."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from dse.analysis.findings import Analysis, Findings
from dse.analysis.limits import unit_scales
from dse.analysis.load.table import TRIAL_DETAILS
from dse.analysis.load.table_row import TableRow
from dse.analysis.metrics import (
    ALL_COLUMNS,
    AT_POWER_CLOCK,
    METRICS,
    OF_AREA,
    OF_POWER,
    SHORT_NAMES,
    TRIAL_COLUMNS,
    USUAL,
    decimals_for,
    heading,
    number,
    rests_on,
    unit,
)
from dse.analysis.parameters import as_number
from dse.analysis.power_kinds import power_kind
from dse.analysis.ranking import best_first
from dse.model.qualifiers import Qualifier, meanings, qualifiers, texts
from dse.model.row import PARAMETER_PREFIX, Cell, RowKey
from dse.report.charts.progress import Searches, trials_of
from dse.report.page.fronts import FrontName, FrontNames, letters_by_label
from dse.report.style import Style
from dse.report.tables.tabular import NOTES

_FRONT = "pareto_front"
_LEADING = ("design", _FRONT, "target", "workload", "constraint", "status", "verified", "cross_checked", "explored")
_OF_THE_RUN = (
    *("strategy", "seed", "run_id", "stage", "architecture", "requested_mhz", "tool_mhz", "power_method"),
    *("activity", "activity_coverage", "trials", "seeds", "note", "repairs", "restructured_by", "held_back_by"),
)
_MOST_TRIALS = 200
_MOST_FOREIGN = 3
"""The table shows this many of a CSV's own columns. A row's details have the others."""
_EXACT_IN_JAVASCRIPT = 2**53


@dataclass(frozen=True)
class GridColumn:
    name: str
    alias: str
    """The name by which the page's filter knows the column."""
    label: str
    numeric: bool
    values: Sequence[Cell]
    """The value of each row. It is empty if no row has any."""
    unit: str = ""
    decimals: int | None = None
    descending: bool = False
    apart_by: Sequence[str] = ()
    """Columns by which sorting keeps figures apart that must not be compared."""
    scales: Mapping[str, Mapping[str, int]] = field(default_factory=dict)
    """By a row's area unit: the units that the filter takes, as powers of ten of the column's own."""
    detail: str = "Parameters"
    """The heading under which the column stands in a row's details."""


@dataclass(frozen=True)
class View:
    """Rows with swept parameters that may be drawn together."""

    name: str
    rows: list[int]
    other_power: list[int]
    """The rows whose power is of another kind, and is not drawn."""
    cores: list[str]
    """The core of each of `rows`. Only rows of one core are joined by a parameter."""
    headings: dict[str, str]
    """The heading of each metric that the rows have."""
    axes: list[str]
    """The metrics to draw at first."""


@dataclass(frozen=True)
class ResultsGrid:
    columns: list[GridColumn]
    shown: list[str]
    picks: list[int]
    references: list[int]
    failed: list[int]
    fronts: list[FrontName]
    tools: list[Mapping[str, str]]
    inputs: list[Mapping[str, str]]
    trials: list[list[list[str]]]
    trial_headings: list[str]
    views: list[View]
    meanings: list[str]
    """What each kind of qualifier in the table means."""


def results_grid(analysis: Analysis, searches: Searches, fronts: FrontNames, style: Style) -> ResultsGrid:
    rows = _best_first(analysis)
    indices = {row.key: index for index, row in enumerate(rows)}
    units = sorted({row.area_unit or "" for row in rows if row.area is not None})
    parameters = dict.fromkeys(name for row in rows for name in row.parameters)
    own = analysis.table.metrics
    columns = [_column(name, rows, units) for name in (*ALL_COLUMNS, *own)]
    columns += [_parameter(name, rows) for name in parameters]
    foreign = _foreign_columns(rows)
    columns += foreign.values()
    qualified = _qualifiers(analysis, rows)
    notes = [texts(found) or None for found in qualified]
    columns.append(GridColumn("qualifiers", "qualifiers", NOTES, False, notes if any(notes) else [], detail="Figures"))
    columns.append(_front_column(analysis, rows, fronts))

    wanted = [*_LEADING, *(PARAMETER_PREFIX + name for name in parameters)]
    if any(row.technology not in (None, row.target) for row in rows):
        wanted.insert(wanted.index("target") + 1, "technology")
    for name in dict.fromkeys([*own, *USUAL, "citation", *list(foreign)[:_MOST_FOREIGN], *style.columns]):
        wanted.append(foreign[name].name if name in foreign else name)
        if name == "area" and len(units) > 1:
            wanted.append("area_unit")
        if name == "area":
            wanted.append("qualifiers")
        if name == "power_mw":
            wanted.append("power_clock_mhz")
        if name == "power_mw" and len({row.power_method for row in rows if row.power_mw}) > 1:
            wanted.append("power_method")
    known = {column.name for column in columns if column.values}

    picks = [found.group.rows[found.recommendation.design] for found in analysis.targets if found.recommendation.design]
    area_unit = units[0] if len(units) == 1 else "unit"
    return ResultsGrid(
        columns,
        shown=[name for name in dict.fromkeys(wanted) if name in known],
        picks=[indices[row.key] for row in picks if style.star],
        references=[indices[found.group.rows[label].key] for found in analysis.targets for label in found.references],
        fronts=list(fronts.values()),
        failed=[index for index, row in enumerate(rows) if not row.is_measured],
        tools=[row.tools for row in rows],
        inputs=[row.inputs for row in rows],
        trials=[
            [[_text(trial.cell(name)) for name in TRIAL_DETAILS] for trial in trials_of(row, searches)[:_MOST_TRIALS]]
            for row in rows
        ],
        trial_headings=[_trial_heading(name, area_unit) for name in TRIAL_DETAILS],
        views=[_view(found, indices) for found in analysis.targets if _has_swept_values(found)],
        meanings=meanings(each for found in qualified for each in found),
    )


def _qualifiers(analysis: Analysis, rows: Sequence[TableRow]) -> list[Sequence[Qualifier]]:
    by_key = {
        found.group.stated[label].key: of_row
        for found in analysis.targets
        for label, of_row in found.qualified.by_label.items()
        if label in found.group.stated
    }
    return [by_key.get(row.key) or qualifiers(row) for row in rows]


def _front_column(analysis: Analysis, rows: Sequence[TableRow], fronts: FrontNames) -> GridColumn:
    """The letters of the Pareto fronts that each row is on."""
    letters: dict[RowKey, set[str]] = {row.key: set() for row in rows}
    for found in analysis.targets:
        for label, own in letters_by_label(found, fronts).items():
            letters[found.group.rows[label].key] |= own
    values = [" ".join(sorted(letters[row.key])) or None for row in rows]
    return GridColumn(_FRONT, "front", "Front", False, values if any(values) else [], detail="Figures")


def _has_swept_values(found: Findings) -> bool:
    return len({frozenset(row.parameters.items()) for rows in found.cores.values() for row in rows}) > 1


def _best_first(analysis: Analysis) -> list[TableRow]:
    """The table's rows target by target: the pick, its rivals, the other ranked rows, and those without a rank.

    Prior work that is ranked nowhere comes last.
    """
    order: dict[RowKey, TableRow] = {}
    for found in analysis.targets:
        group, metric = found.group, found.recommendation.metric or found.balanced.metric
        ranked = best_first(group.rows, metric or "area")
        classes = ([found.recommendation.design], found.fitting, found.candidates, group.rows)
        labels = [label for members in classes for label in ranked if label in members]
        for row in [*(group.stated[label] for label in labels), *group.stated.values(), *group.failed.values()]:
            order.setdefault(row.key, row)
    for row in analysis.table.rows:
        order.setdefault(row.key, row)
    return list(order.values())


def _column(name: str, rows: Sequence[TableRow], area_units: Sequence[str]) -> GridColumn:
    column = ALL_COLUMNS[name]
    values = [getattr(row, name) if name in ALL_COLUMNS else row.number(name) for row in rows]
    if all(value in (None, "") for value in values):
        values = []
    numeric = column.kind is not str
    apart_by = []
    if "{area_unit}" in column.unit or (name not in ALL_COLUMNS and rests_on(name, OF_AREA)):
        apart_by.append("area_unit")
    if rests_on(name, OF_POWER):
        apart_by += ["activity", "power_method"]
    return GridColumn(
        name,
        alias=next((brief for brief, full in SHORT_NAMES.items() if full == name), name),
        label="Unit" if name == "area_unit" else column.label,
        numeric=numeric,
        values=values,
        unit=unit(name, area_units[0] if len(area_units) == 1 else "unit"),
        decimals=decimals_for(values) if numeric else None,
        descending=column.better == "higher",
        apart_by=apart_by,
        scales={area_unit: unit_scales(name, area_unit) for area_unit in ("", *area_units)} if numeric else {},
        detail="Run" if name in _OF_THE_RUN else "Figures",
    )


def _parameter(name: str, rows: Sequence[TableRow]) -> GridColumn:
    values = [str(row.parameters[name]) if name in row.parameters else None for row in rows]
    return GridColumn(PARAMETER_PREFIX + name, alias=name, label=name, numeric=_are_numbers(values), values=values)


def _foreign_columns(rows: Sequence[TableRow]) -> dict[str, GridColumn]:
    """The columns of a CSV that are none of ours, by their headings."""
    columns = {}
    for index, title in enumerate(dict.fromkeys(title for row in rows for title in row.texts), 1):
        values = [row.texts.get(title) for row in rows]
        alias = re.sub(r"\W+", "_", title.lower(), flags=re.ASCII).strip("_") or f"column_{index}"
        columns[title] = GridColumn(f"column_{index}", alias, title, _are_numbers(values), values, detail="Figures")
    return columns


def _are_numbers(values: Sequence[str | None]) -> bool:
    """Whether a column that holds text as it was written can be sorted and filtered as numbers."""
    numbers = [as_number(value) for value in set(values) if value is not None]
    return all(each is not None and abs(each) < _EXACT_IN_JAVASCRIPT for each in numbers)


def _view(found: Findings, indices: Mapping[RowKey, int]) -> View:
    group = found.group
    first = found.fronts[0].metrics if found.fronts else ()
    speed = group.first_of("throughput_gbps", "latency_ns", "fmax_mhz")
    axes = [metric for metric in dict.fromkeys([*first, "area", speed, "fmax_mhz", "power_mw"]) if metric]
    others = (*found.rankings, "cycles", "ffs", "logic_levels", *AT_POWER_CLOCK)
    headings = {metric: group.heading(metric) for metric in (*axes, *others) if group.has(metric)}
    rows = [
        row
        for row in group.rows.values()
        if any(row.number(metric) is not None for metric in (*METRICS, *row.own_metrics))
    ]
    cores = {row.key: f"{core} {row.joined_from}" for core, members in found.cores.items() for row in members}
    return View(
        group.name,
        rows=[indices[row.key] for row in rows],
        cores=[cores.get(row.key, "") for row in rows],
        other_power=[indices[row.key] for row in group.rows.values() if power_kind(row) != group.power],
        headings=headings,
        axes=[metric for metric in axes if metric in headings] or list(headings),
    )


def _trial_heading(name: str, area_unit: str) -> str:
    if name not in TRIAL_COLUMNS:
        return heading(name, area_unit)
    column = TRIAL_COLUMNS[name]
    return f"{column.label} ({column.unit})" if column.unit else column.label


def _text(value: Cell) -> str:
    if value is None:
        return ""
    return number(value) if isinstance(value, float) else str(value)
