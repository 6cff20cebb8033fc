"""The data behind the page's sortable table: a line for each row, and the provenance that opens under it."""

from collections.abc import Mapping

from dse.analysis.findings import Analysis
from dse.analysis.metrics import ALL_COLUMNS, OF_POWER, SHORT_NAMES, USUAL, aligned, heading, number, unit
from dse.analysis.ranking import best_first
from dse.analysis.table import TRIAL_DETAILS
from dse.analysis.table_row import TableRow
from dse.model.columns import COLUMNS
from dse.model.row import Cell, Row, RowKey
from dse.report.progress_charts import trials_of

_TEXT = ("design", "target", "constraint", "status", "verified")
_OF_THE_RUN = (
    *("strategy", "seed", "run_id", "stage", "architecture", "requested_mhz", "tool_mhz", "power_clock_mhz"),
    *("activity", "activity_coverage", "trials", "seeds", "note", "repairs"),
)
_MOST_TRIALS = 200


def results_grid(analysis: Analysis, trials: Mapping[RowKey, list[Row]]) -> dict[str, object]:
    rows = _best_first(analysis)
    units = {row.area_unit for row in rows if row.area is not None}
    area_unit = next(iter(units)) if len(units) == 1 else "unit"
    names = [name for name in (*_TEXT, *USUAL) if any(row.cell(name) is not None for row in rows)]
    if len(units) > 1:
        names.insert(names.index("area") + 1, "area_unit")
    short = {full: brief for brief, full in SHORT_NAMES.items()}
    columns = [
        {
            "name": name,
            "alias": short.get(name, name),
            "label": "Unit" if name == "area_unit" else ALL_COLUMNS[name].label,
            "unit": unit(name, area_unit),
            "numeric": name in USUAL,
            "descending": ALL_COLUMNS[name].better == "higher",
            # Sorting keeps figures apart that must not be compared.
            "apartBy": ["area_unit"] * ("{" in ALL_COLUMNS[name].unit) + ["activity"] * (name in OF_POWER),
        }
        for name in names
    ]
    cells = [
        aligned([row.number(name) for row in rows]) if name in USUAL else [_text(row.cell(name)) for row in rows]
        for name in names
    ]
    picks = {found.group.rows[label].key for found in analysis.targets if (label := found.recommendation.design)}
    lines = [
        {
            "cells": texts,
            "values": {
                name: row.cell(name) for name in (*names, "area_unit", "activity") if row.cell(name) is not None
            },
            "pick": row.key in picks,
            "failed": not row.is_measured,
            "provenance": _provenance(row),
            "trials": [_trial(trial) for trial in trials_of(row, trials)[:_MOST_TRIALS]],
        }
        for row, texts in zip(rows, zip(*cells, strict=True), strict=True)
    ]
    trial_headings = ["Trial", *(heading(name, area_unit) for name in TRIAL_DETAILS[1:-1]), "Tool time (s)"]
    return {"columns": columns, "rows": lines, "trialHeadings": trial_headings}


def _best_first(analysis: Analysis) -> list[TableRow]:
    """Target by target, with rows that could not be ranked last."""
    order: list[TableRow] = []
    for found in analysis.targets:
        group, metric = found.group, found.recommendation.metric or found.balanced.metric
        order += [group.rows[label] for label in best_first(group.rows, metric or "area")]
        order += [*group.rows.values(), *group.failed.values()]
    stated = {row.key: row for row in analysis.table.rows}  # with any power that the ranking left out
    return [stated[row_key] for row_key in dict.fromkeys(row.key for row in order)]


def _provenance(row: Row) -> dict[str, list[tuple[str, str]]]:
    def entries(names: list[str]) -> list[tuple[str, str]]:
        return [(heading(name, row.area_unit), _text(row.cell(name))) for name in names]

    hidden = [name for name in COLUMNS if row.cell(name) is not None and name not in (*_TEXT, *USUAL, "area_unit")]
    return {
        "Run": entries([name for name in hidden if name in _OF_THE_RUN]),
        "Figures": entries([name for name in hidden if name not in _OF_THE_RUN]),
        "Parameters": [(name, str(value)) for name, value in row.parameters.items()],
        "Tools": list(row.tools.items()),
        "Inputs": list(row.inputs.items()),
    }


def _trial(trial: Row) -> list[str]:
    return [_text(trial.cell(name)) for name in TRIAL_DETAILS]


def _text(value: Cell) -> str:
    if value is None:
        return ""
    return number(value) if isinstance(value, float) else str(value)
