"""The data behind the page's sortable table: a line for each row, and the provenance that opens under it."""

from collections.abc import Mapping
from typing import Any

from dse.analysis.dict_rows import Row
from dse.analysis.findings import Analysis
from dse.analysis.metrics import ALL_COLUMNS, OF_POWER, SHORT_NAMES, USUAL, aligned, heading, number, unit
from dse.analysis.ranking import best_first
from dse.analysis.table import TRIAL_DETAILS, Key, is_measured, key
from dse.model.columns import COLUMNS
from dse.model.row import PARAMETER_PREFIX
from dse.report.progress_charts import trials_of

_TEXT = ("design", "target", "constraint", "status", "verified")
_OF_THE_RUN = (
    *("strategy", "seed", "run_id", "stage", "architecture", "requested_mhz", "tool_mhz", "power_clock_mhz"),
    *("activity", "activity_coverage", "trials", "seeds", "note", "repairs"),
)
_MOST_TRIALS = 200


def results_grid(analysis: Analysis, trials: Mapping[Key, list[Row]]) -> dict[str, Any]:
    rows = _best_first(analysis)
    units = {row.get("area_unit") for row in rows if "area" in row}
    area_unit = next(iter(units)) if len(units) == 1 else "unit"
    names = [name for name in (*_TEXT, *USUAL) if any(name in row for row in rows)]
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
        aligned([row.get(name) for row in rows]) if name in USUAL else [row.get(name, "") for row in rows]
        for name in names
    ]
    picks = {key(found.group.rows[label]) for found in analysis.targets if (label := found.recommendation.design)}
    lines = [
        {
            "cells": texts,
            "values": {name: row[name] for name in (*names, "area_unit", "activity") if name in row},
            "pick": key(row) in picks,
            "failed": not is_measured(row),
            "provenance": _provenance(row),
            "trials": [_trial(trial) for trial in trials_of(row, trials)[:_MOST_TRIALS]],
        }
        for row, texts in zip(rows, zip(*cells, strict=True), strict=True)
    ]
    trial_headings = ["Trial", *(heading(name, area_unit) for name in TRIAL_DETAILS[1:-1]), "Tool time (s)"]
    return {"columns": columns, "rows": lines, "trialHeadings": trial_headings}


def _best_first(analysis: Analysis) -> list[Row]:
    """Target by target, with rows that could not be ranked last."""
    order: list[Row] = []
    for found in analysis.targets:
        group, metric = found.group, found.recommendation.metric or found.balanced.metric
        order += [group.rows[label] for label in best_first(group.rows, metric or "area")]
        order += [*group.rows.values(), *group.failed.values()]
    stated = {key(row): row for row in analysis.table.rows}  # with any power that the ranking left out
    return [stated[row_key] for row_key in dict.fromkeys(map(key, order))]


def _provenance(row: Row) -> dict[str, list[tuple[str, str]]]:
    def entries(names: list[str]) -> list[tuple[str, str]]:
        return [(heading(name, row.get("area_unit")), _text(row[name])) for name in names]

    hidden = [name for name in COLUMNS if name in row and name not in (*_TEXT, *USUAL, "area_unit")]
    return {
        "Run": entries([name for name in hidden if name in _OF_THE_RUN]),
        "Figures": entries([name for name in hidden if name not in _OF_THE_RUN]),
        "Parameters": [
            (name.removeprefix(PARAMETER_PREFIX), str(value))
            for name, value in row.items()
            if name.startswith(PARAMETER_PREFIX)
        ],
        "Tools": [(tool, str(version)) for tool, version in row.get("tools", {}).items()],
        "Inputs": list(_flattened(row.get("inputs", {})).items()),
    }


def _flattened(tree: Mapping[str, Any], prefix: str = "") -> dict[str, str]:
    flat: dict[str, str] = {}
    for name, value in tree.items():
        flat |= _flattened(value, f"{prefix}{name} / ") if isinstance(value, dict) else {prefix + name: str(value)}
    return flat


def _trial(trial: Row) -> list[str]:
    return [_text(trial.get(name, "")) for name in TRIAL_DETAILS]


def _text(value: Any) -> str:
    return number(value) if isinstance(value, float) else str(value)
