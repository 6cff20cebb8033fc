"""Makes a typed row from the cells of a CSV or of results.json, or an error that names the bad cell."""

from collections.abc import Mapping
from typing import get_args

from dse.analysis.load.table_row import AnyRow, TableRow
from dse.analysis.metrics import READABLE_COLUMNS
from dse.errors import InputError, suggestion
from dse.model.columns import Column
from dse.model.own_metrics import OwnMetric
from dse.model.row import CLOCK_PREFIX, HeldBack
from dse.model.status import Status

_WORDS = {
    "status": tuple(map(str, Status)),
    "activity": ("simulated", "estimated"),
    "power_method": ("timed", "zero-delay", "tool", "modelled"),
    "held_back_by": get_args(HeldBack),
}
_LOWER_CASE = (*_WORDS, "verified", "stage")
_AREA_UNITS = {
    spelling.lower(): name for name in ("GE", "kGE", "LUT", "CLB", "ALM", "slice") for spelling in (name, f"{name}s")
}
_SIGNED = ("slack_ns", "hold_slack_ns", "pulse_width_slack_ns", "glitch_mw")
"""The columns that may be negative. Gate delays can swallow a pulse that a zero-delay simulation counts."""


def typed_row(
    cells: Mapping[str, object], place: str, row_type: type[AnyRow], metrics: tuple[OwnMetric, ...] = ()
) -> AnyRow:
    """Check each cell against its column, and make a row of them."""
    if not cells.get("design"):
        raise InputError(f"{place}: the design's name is empty.")
    checked = {}
    for name, value in cells.items():
        if value is None:
            continue
        try:
            checked[name] = _usable(value) if name in metrics else _checked(name, value)
        except ValueError as fault:
            raise InputError(f"{place}, column {name}: {fault}") from None
    return row_type.from_json(checked, metrics)


def _checked(name: str, value: object) -> object:
    if name in READABLE_COLUMNS:
        column = READABLE_COLUMNS[name]
        return _text(name, str(value)) if column.kind is str else _number(column, value)
    if name.startswith(CLOCK_PREFIX):
        return _number(READABLE_COLUMNS["fmax_mhz"], value)
    if name in ("tools", "inputs", "constants", "texts"):
        if not isinstance(value, dict):
            raise ValueError(f"expected an object, not {value!r}.")
        if name == "texts":  # a heading such as `tools` must not hide the row's own field
            return {f"{key} (text)" if key in TableRow.__dataclass_fields__ else key: str(value[key]) for key in value}
        return value if name == "constants" else {key: str(entry) for key, entry in value.items()}
    return value


def _text(name: str, text: str) -> str:
    if name in _WORDS and text.lower() not in _WORDS[name]:
        raise ValueError(f"unknown {name} '{text}'. {suggestion(text, _WORDS[name])}")
    if name == "area_unit":
        return _AREA_UNITS.get(text.lower(), text)
    return text.lower() if name in _LOWER_CASE else text


def _usable(value: object) -> float:
    if not isinstance(value, int | float) or not (value == 0 or 1e-30 < abs(value) < 1e30):
        raise ValueError(f"{value!r} is not a usable number.")
    return value


def _number(column: Column, cell: object) -> float:
    value = _usable(cell)
    if value < 0 and column.name not in _SIGNED:
        raise ValueError(f"{value:g} is negative. Leave the cell empty if it is unknown.")
    if column.kind is float:
        return float(value)
    if value != int(value):
        raise ValueError(f"{value:g} is not a whole number.")
    return int(value)
