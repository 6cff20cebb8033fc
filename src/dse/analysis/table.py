"""A results folder, a results.json or any CSV in our columns, checked and completed."""

import json
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from dse.analysis.csv_reader import KNOWN, Sheet, read_csv
from dse.analysis.derive import clock_disagrees, complete, throughput_disagrees
from dse.analysis.dict_rows import Row
from dse.analysis.metrics import METRICS, listed
from dse.errors import InputError, suggestion
from dse.model.columns import ROW_KEY
from dse.model.status import MEASURED, Status
from dse.results.record import FORMAT

MAX_ROWS = 20_000
MAX_TRIALS = 200_000
MAX_BYTES = 100_000_000

TRIAL_DETAILS = ("trial", "strategy", "seed", "repairs", "status", "tool_mhz", "fmax_mhz", "area", "tool_seconds")

Key = tuple[str, ...]

_WORDS = {"status": tuple(map(str, Status)), "activity": ("simulated", "estimated")}
_AREA_UNITS = {
    spelling.lower(): name for name in ("GE", "kGE", "LUT", "CLB", "ALM", "slice") for spelling in (name, f"{name}s")
}
_NEVER_ZERO = (
    *("fmax_mhz", "period_ns", "latency_ns", "throughput_gbps", "throughput_per_area"),
    *("power_mw", "power_clock_mhz", "energy_pj_per_bit", "volume"),
)


@dataclass(frozen=True)
class Table:
    name: str
    path: Path
    rows: list[Row]
    """Unknown values are absent. Rows from results.json also hold `tools` and `inputs`."""
    notes: list[str] = field(default_factory=list)
    """What was assumed or ignored in reading."""
    version: str | None = None
    """Of the `dse` that measured it."""
    reference: str | None = None
    """The design that the study names as its yardstick."""


def key(row: Row) -> Key:
    return tuple(row.get(name) or "" for name in ROW_KEY)


def is_measured(row: Row) -> bool:
    """Published tables have no status: all their rows count."""
    return row.get("status", Status.MET) in MEASURED


def load_table(path: Path) -> Table:
    file = path
    if path.is_dir():
        file = next((path / name for name in ("results.json", "results.csv") if (path / name).exists()), path)
        if file == path:
            raise InputError(f"{path} holds no results.json or results.csv. Name a sweep's output folder, or a CSV.")
    about: dict[str, Any] = {}
    if file.suffix.lower() == ".json":
        about, sheet = _read_json(file)
    else:
        sheet = read_csv(_text(file), str(file), MAX_ROWS)
    if not sheet.rows:
        raise InputError(f"{file} has no rows.")

    stated = [_checked(row, place) for row, place in zip(sheet.rows, sheet.places, strict=True)]
    _check_keys(stated, sheet.places)
    rows = [complete({name: value for name, value in row.items() if not _is_void(name, value)}) for row in stated]
    if not any("status" in row or METRICS.keys() & row.keys() for row in rows):
        raise InputError(f"{file} has no figures such as area, period_ns or power_mw. {' '.join(sheet.notes)}".rstrip())
    name, version, reference = (str(about[item]) if about.get(item) else None for item in ("name", "dse", "reference"))
    name = name or (file.resolve().parent.name if file.stem == "results" else file.stem)
    return Table(name, path, rows, sheet.notes + _assumptions(stated, rows), version, reference)


def load_trials(folder: Path) -> list[Row]:
    """What a report shows of a results folder's trials; none for a bare table."""
    file = folder / "trials.csv"
    return load_series(file, {*ROW_KEY, *TRIAL_DETAILS}) if file.is_file() else []


def load_series(file: Path, wanted: Collection[str] | None = None) -> list[Row]:
    """A CSV that holds many rows for each design, target and constraint: trials, or a history."""
    sheet = read_csv(_text(file), str(file), MAX_TRIALS, wanted)
    return [_checked(row, place) for row, place in zip(sheet.rows, sheet.places, strict=True)]


def _text(file: Path) -> str:
    try:
        if file.stat().st_size > MAX_BYTES:
            raise InputError(f"{file} is larger than {MAX_BYTES // 10**6} MB, the most that can be read.")
        return file.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"{file}, line {line}: not UTF-8 text. In a spreadsheet, save as 'CSV UTF-8'.") from error


def _read_json(file: Path) -> tuple[dict[str, Any], Sheet]:
    try:
        about = json.loads(_text(file))
    except json.JSONDecodeError as error:
        raise InputError(f"{file}, line {error.lineno}: not valid JSON ({error.msg}).") from error
    if not isinstance(about, dict) or not isinstance(about.get("format"), int):
        raise InputError(f"{file} is not a results file of dse: it has no 'format' number.")
    if about["format"] > FORMAT:
        raise InputError(f"{file} has format {about['format']}, but this dse reads up to {FORMAT}. Upgrade dse.")
    rows = about.get("rows")
    if not isinstance(rows, list) or not all(isinstance(row, dict) for row in rows):
        raise InputError(f"{file}: 'rows' must be a list of objects.")
    if len(rows) > MAX_ROWS:
        raise InputError(f"{file} has more than {MAX_ROWS:,} rows, the most that can be read. Split the study.")
    return about, Sheet(rows, [f"{file}, row {index}" for index in range(1, len(rows) + 1)], [])


def _checked(row: Row, place: str) -> Row:
    if not row.get("design"):
        raise InputError(f"{place}: the design's name is empty.")
    return {name: _value(name, value, f"{place}, column {name}") for name, value in row.items() if value is not None}


def _value(name: str, value: Any, place: str) -> Any:
    if name in ("tools", "inputs") and not isinstance(value, dict):
        raise InputError(f"{place}: expected an object, not {value!r}.")
    if name not in KNOWN:
        return value
    if KNOWN[name].kind is str:
        text = str(value)
        if name in _WORDS and text.lower() not in _WORDS[name]:
            raise InputError(f"{place}: unknown {name} '{text}'. {suggestion(text, _WORDS[name])}")
        if name == "area_unit":
            return _AREA_UNITS.get(text.lower(), text)
        return text.lower() if name in (*_WORDS, "verified", "stage") else text
    if not isinstance(value, int | float) or not (value == 0 or 1e-30 < abs(value) < 1e30):
        raise InputError(f"{place}: {value!r} is not a usable number.")
    if value < 0 and name != "slack_ns":
        raise InputError(f"{place}: {value:g} is negative. Leave the cell empty if it is unknown.")
    if KNOWN[name].kind is int and value != int(value):
        raise InputError(f"{place}: {value:g} is not a whole number.")
    return KNOWN[name].kind(value)


def _is_void(name: str, value: Any) -> bool:
    return name in _NEVER_ZERO and value == 0


def _check_keys(rows: list[Row], places: list[str]) -> None:
    has_targets = any("target" in row for row in rows)
    seen: dict[Key, str] = {}
    for row, place in zip(rows, places, strict=True):
        if has_targets and "target" not in row:
            raise InputError(f"{place}: '{row['design']}' has no target, but other rows do. Fill it in on every row.")
        if (first := seen.setdefault(key(row), place)) != place:
            raise InputError(
                f"{place}: '{row['design']}' repeats {first}. Rows must differ in design, target or constraint."
            )


def _assumptions(stated: list[Row], rows: list[Row]) -> list[str]:
    def designs(chosen: list[Row]) -> str:
        return listed(list(dict.fromkeys(row["design"] for row in chosen)))

    notes = []
    if zero := [row for row in stated if any(_is_void(*item) for item in row.items())]:
        notes.append(f"A speed or power of 0 is taken as unknown: {designs(zero)}.")
    if any(row.get("power_mw") and not row.get("power_clock_mhz") for row in stated):
        clock = "its requested clock where it meets that, else " * any("requested_mhz" in row for row in stated)
        notes.append(f"With no power_clock_mhz given, each design's power is taken to be at {clock}its own fmax.")
    if odd := list(filter(throughput_disagrees, rows)):
        notes.append(f"The stated throughput is used, though it is not bits / (cycles x period): {designs(odd)}.")
    if odd := list(filter(clock_disagrees, rows)):
        notes.append(f"fmax_mhz is not 1000 / period_ns, so one of them is wrong: {designs(odd)}.")
    return notes
