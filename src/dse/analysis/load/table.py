"""Loads a results folder, a results.json or any CSV in our columns, checks it and completes its figures."""

import gzip
import json
import zlib
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePath

import msgspec

from dse.analysis.load.cells import typed_row
from dse.analysis.load.csv_reader import Sheet, read_csv
from dse.analysis.load.derive import clock_disagrees, complete, lacks_power_clock, throughput_disagrees
from dse.analysis.load.naming import name_rows
from dse.analysis.load.table_row import AnyRow, TableRow
from dse.analysis.load.units import conversion
from dse.analysis.metrics import METRICS, READABLE_COLUMNS, listed
from dse.errors import InputError
from dse.model.columns import ROW_KEY
from dse.model.own_metrics import OwnMetric, ValueLabels, united
from dse.model.row import Row, RowKey
from dse.results.migrations import with_power_method, with_qualifiers
from dse.results.partial import PARTIAL, partial_warning
from dse.results.record import FORMAT, RECORD, ExplorationRecord, stored_labels, stored_metrics

_NAMING_OPTIONS = ("library", "platform", "corner", "family", "device", "part", "package", "speed")
MAX_ROWS = 20_000
MAX_TRIALS = 200_000
MAX_BYTES = 100_000_000

TRIAL_DETAILS = ("trial", "strategy", "seed", "repairs", "status", "tool_mhz", "fmax_mhz", "area", "tool_seconds")

_NEVER_ZERO = (
    *("fmax_mhz", "period_ns", "latency_ns", "throughput_gbps", "throughput_per_area"),
    *("power_mw", "power_clock_mhz", "energy_pj_per_bit", "volume"),
)


@dataclass(frozen=True)
class TargetPlatform:
    """What a target of a results folder stood for: its flow, and its library or device."""

    flow: str
    device: str
    """The library or device in words, such as `family ecp5, device 45k`."""


def stored_platforms(folder: Path, rows: Iterable[Row]) -> dict[str, TargetPlatform]:
    """The platform of each target, from the folder's replay data. One with missing or damaged data is left out."""
    digests = {row.target: row.inputs["target"] for row in rows if "target" in row.inputs}
    platforms = {}
    for target, digest in digests.items():
        try:
            platforms[target] = _read_platform(folder / "replay" / f"{digest[:24]}.json.gz")
        except (OSError, EOFError, ValueError, LookupError, TypeError, AttributeError, zlib.error):
            continue
    return platforms


def _read_platform(path: Path) -> TargetPlatform:
    (stored,) = json.loads(gzip.decompress(path.read_bytes()))
    options = stored["options"]
    parts = [f"library {PurePath(file).name}" for file in options.get("liberty", ())]
    parts += [f"{name} {options[name]}" for name in _NAMING_OPTIONS if options.get(name)]
    return TargetPlatform(str(stored["flow"]), ", ".join(parts))


@dataclass(frozen=True)
class Table:
    name: str
    path: Path
    rows: list[TableRow]
    notes: list[str] = field(default_factory=list)
    """What was assumed or ignored in reading."""
    version: str | None = None
    """The version of `dse` that measured the table."""
    reference: str | None = None
    """The design that the study names as the one to compare the others with."""
    exploration: ExplorationRecord | None = None
    platforms: Mapping[str, TargetPlatform] = field(default_factory=dict)
    """The platform of each target, where the folder records it."""
    trials: Sequence[Row] = ()
    """The trials behind the rows. They are loaded only by `with_trials`."""
    partial: str | None = None
    """The warning that the table's sweep is still running or was stopped. It is also the first of the notes."""
    labels: ValueLabels = field(default_factory=dict)

    @property
    def metrics(self) -> tuple[OwnMetric, ...]:
        """The user's own metrics."""
        return united(row.own_metrics for row in self.rows)


def load_table(path: Path, metrics: tuple[OwnMetric, ...] = ()) -> Table:
    """Load one table. A CSV may have columns for these own metrics, which another table defines."""
    file = _table_file(path)
    about: Mapping[str, object] = {}
    if file.suffix.lower() == ".json":
        about, sheet = _read_json(file)
        metrics, labels = _definitions(about, file)
    else:
        beside, labels = _definitions_beside(file)
        metrics = beside or metrics
        sheet = read_csv(_text(file), str(file), MAX_ROWS, {*READABLE_COLUMNS, PARTIAL, *metrics})
    marks = [about.get(PARTIAL), *(cells.pop(PARTIAL, None) for cells in sheet.rows.values())]
    partial = next((partial_warning(str(path), str(mark)) for mark in marks if mark), None)
    if not sheet.rows:
        raise InputError(f"{file} has no rows. {partial or ''}".rstrip())
    name, version, reference = (str(about[item]) if about.get(item) else None for item in ("name", "dse", "reference"))
    name = name or (file.resolve().parent.name if file.stem == "results" else file.stem)
    if not about:
        name_rows(sheet, name)

    stated = {place: typed_row(cells, place, TableRow, metrics) for place, cells in sheet.rows.items()}
    if not about:
        stated = {place: _as_stated(row) for place, row in stated.items()}
    _check_keys(stated)
    rows = [complete(_without_zeros(_labelled(row, about))) for row in stated.values()]
    rows = [with_qualifiers(row, sheet.columns) for row in rows]
    if not any(row.cell(column) is not None for row in rows for column in ("status", *METRICS, *metrics)):
        raise InputError(f"{file} has no figures such as area, period_ns or power_mw. {' '.join(sheet.notes)}".rstrip())
    notes = ([partial] if partial else []) + sheet.notes + _assumptions(stated.values(), rows)
    platforms = stored_platforms(file.parent, rows)
    return Table(
        name,
        path,
        rows,
        notes,
        version,
        reference,
        _exploration(about, file),
        platforms,
        partial=partial,
        labels=labels,
    )


def _definitions(about: Mapping[str, object], file: Path) -> tuple[tuple[OwnMetric, ...], ValueLabels]:
    try:
        return stored_metrics(about), stored_labels(about)
    except ValueError as error:
        raise InputError(f"{file}: 'metrics' or 'labels' is damaged ({error}).") from error


def _definitions_beside(file: Path) -> tuple[tuple[OwnMetric, ...], ValueLabels]:
    """The own metrics and labels of a results folder's CSV, which only the folder's record defines."""
    record = file.with_name(RECORD)
    if file.name == "results.csv":
        with suppress(InputError):  # the CSV may be all that is left of the folder
            return _definitions(_read_json(record)[0], record)
    return (), {}


def with_trials(table: Table) -> Table:
    """The table with what a report shows of its folder's trials. A bare table has none."""
    file = table.path / "trials.csv"
    if not file.is_file():
        return table
    return replace(table, trials=load_series(file, Row, {*ROW_KEY, *TRIAL_DETAILS, "dsps", "brams"}))


def load_series(file: Path, row_type: type[AnyRow], wanted: Collection[str] = READABLE_COLUMNS) -> list[AnyRow]:
    """Read a CSV that holds many rows for each design, target and constraint: trials, or a history."""
    sheet = read_csv(_text(file), str(file), MAX_TRIALS, wanted, keeps_text=False)
    return [typed_row(cells, place, row_type) for place, cells in sheet.rows.items()]


def _table_file(path: Path) -> Path:
    if not path.is_dir():
        return path
    for name in (RECORD, "results.csv"):
        if (path / name).exists():
            return path / name
    raise InputError(f"{path} holds no results.json or results.csv. Name a sweep's output folder, or a CSV.")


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


def _read_json(file: Path) -> tuple[Mapping[str, object], Sheet]:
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
    by_place = {f"{file}, row {index}": row for index, row in enumerate(rows, 1)}
    return about, Sheet(by_place, ["design", *{name for row in rows for name in row}], [])


def _exploration(about: Mapping[str, object], file: Path) -> ExplorationRecord | None:
    if not about.get("exploration"):
        return None
    try:
        return msgspec.convert(about["exploration"], ExplorationRecord)
    except msgspec.ValidationError as error:
        raise InputError(f"{file}: 'exploration' is damaged ({error}).") from error


def _labelled(row: TableRow, about: Mapping[str, object]) -> TableRow:
    """The row with the method of its power, if an older `dse` measured it. A published row keeps none."""
    if about.get("format") == 1 or (row.run_id and row.stage):
        return with_power_method(row)
    return row


def _as_stated(row: TableRow) -> TableRow:
    """A CSV's row, whose own metrics no formula replaces. Quoted area gets a unit that ours can be set against."""
    if row.own_values:
        row = replace(row, constants=row.own_values)
    if row.is_quoted and row.area is not None and row.area_unit == "kGE":
        return replace(row, area=conversion("area", "kGE").of(row.area), area_unit="GE")
    if row.is_quoted and row.area is None and row.luts:
        return replace(row, area=float(row.luts), area_unit="LUT")
    return row


def _zeros(row: Row) -> list[str]:
    """The columns in which the row has a 0 that can only mean "unknown"."""
    return [name for name in _NEVER_ZERO if row.number(name) == 0]


def _without_zeros(row: TableRow) -> TableRow:
    zeros = _zeros(row)
    return row.with_cells(dict.fromkeys(zeros)) if zeros else row


def _check_keys(rows: Mapping[str, Row]) -> None:
    has_targets = any(row.target for row in rows.values())
    seen: dict[RowKey, str] = {}
    for place, row in rows.items():
        if has_targets and not row.target:
            raise InputError(f"{place}: '{row.design}' has no target, but other rows do. Fill it in on every row.")
        if (first := seen.setdefault(row.key, place)) != place:
            raise InputError(
                f"{place}: '{row.design}' repeats {first}. Rows must differ in design, parameters, target, "
                "constraint, workload or citation."
            )


def design_names(rows: Iterable[Row]) -> str:
    """The rows' designs as prose, each once."""
    return listed(list(dict.fromkeys(row.design for row in rows)))


def _assumptions(stated: Collection[TableRow], rows: Collection[Row]) -> list[str]:
    notes = []
    if zero := design_names(filter(_zeros, stated)):
        notes.append(f"A speed or power of 0 is taken as unknown: {zero}.")
    if unclocked := design_names(row for row in stated if row.power_mw and lacks_power_clock(row)):
        notes.append(
            f"No clock is given for the power of {unclocked}, so no energy follows from it. "
            "Give one in the heading, as in 'Power (uW) @ 100 kHz', or in a column power_clock_mhz."
        )
    if any(row.power_mw and not row.power_clock_mhz and not lacks_power_clock(row) for row in stated):
        clock = "its own fmax"
        if any(row.requested_mhz is not None for row in stated):
            clock = "its requested clock where it meets that, else its own fmax"
        notes.append(f"With no power_clock_mhz given, each design's power is taken to be at {clock}.")
    if odd := design_names(filter(throughput_disagrees, rows)):
        notes.append(f"The stated throughput is used, though it is not bits / (cycles x period): {odd}.")
    if odd := design_names(filter(clock_disagrees, rows)):
        notes.append(f"fmax_mhz is not 1000 / period_ns, so one of them is wrong: {odd}.")
    return notes
