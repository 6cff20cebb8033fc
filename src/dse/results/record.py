"""`results.json`, the record of a results folder."""

import importlib.metadata
import json
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

import msgspec

from dse.errors import InputError
from dse.model.columns import COLUMNS
from dse.model.own_metrics import MetricDefinition, OwnMetric, ValueLabels, own_metrics, united
from dse.model.row import CLOCK_PREFIX, PARAMETER_PREFIX, Row
from dse.results.migrations import with_power_method, with_qualifiers
from dse.results.partial import PARTIAL, UnfinishedSweep, rows_given

FORMAT = 2
"""The version of the file's format. A change that an older folder does not satisfy raises it, with a migration."""
REVISION = 1
"""The version of the figures. A correction that changes them raises it, which marks earlier rows as outdated."""
RECORD = "results.json"


@dataclass(frozen=True)
class ExplorationRecord:
    """What `dse explore` was asked, in a folder that it wrote."""

    objectives: tuple[str, ...]
    """The names of the columns that the front is on."""
    limits: tuple[str, ...]
    """The limits, as the user typed them."""
    seed: int
    space: int
    """How many designs there were to choose from."""
    workload: str | None = None


@dataclass(frozen=True)
class ResultsRecord:
    """All that results.json holds."""

    rows: list[Row] = field(default_factory=list)
    trials: list[Row] = field(default_factory=list)
    superseded: list[Row] = field(default_factory=list)
    """Measured rows that have left the table with no measured row in their place."""
    name: str = ""
    reference: str | None = None
    exploration: ExplorationRecord | None = None
    from_table: bool = False
    """Whether the rows were taken from a CSV. They then have no inputs, and cannot be replayed."""
    revision: int = REVISION
    unfinished: list[UnfinishedSweep] = field(default_factory=list)
    """The sweeps that have yet to give some of their rows. With any, the table is partial."""
    labels: ValueLabels = field(default_factory=dict)


def read_record(folder: Path) -> ResultsRecord:
    """The folder's record, which is empty for a new folder."""
    path = folder / RECORD
    if not path.exists():
        return ResultsRecord()
    try:
        written = json.loads(path.read_bytes())
        if written["format"] > FORMAT:
            raise InputError(f"{path} has format {written['format']}, but this dse knows only {FORMAT}. Upgrade dse.")
        metrics = stored_metrics(written)
        record = ResultsRecord(
            rows=_rows(written["rows"], metrics),
            trials=_rows(written["trials"], metrics, COLUMNS),
            superseded=_rows(written["superseded"], metrics),
            labels=stored_labels(written),
            name=written.get("name", ""),
            reference=written.get("reference"),
            exploration=msgspec.convert(written.get("exploration"), ExplorationRecord | None),
            from_table=written.get("from_table", False),
            revision=int(written.get("revision", 0)),
            unfinished=msgspec.convert(written.get("unfinished", []), list[UnfinishedSweep]),
        )
        if not record.from_table:
            _check(record)
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(
            f"{path} is damaged, or is not dse's ({error!r}). Move it away, or give another --out."
        ) from None
    return record


def stored_metrics(written: Mapping[str, object]) -> tuple[OwnMetric, ...]:
    """The own metrics that a results.json defines. Raises ValueError if they are damaged."""
    return own_metrics(msgspec.convert(written.get("metrics", []), tuple[MetricDefinition, ...]))


def stored_labels(written: Mapping[str, object]) -> ValueLabels:
    return msgspec.convert(written.get("labels", {}), dict[str, dict[str, str]])


def _rows(
    written: list[dict[str, object]], metrics: tuple[OwnMetric, ...], columns: Container[str] | None = None
) -> list[Row]:
    """Read and migrate stored rows. `columns` is given for rows that are stored without their empty cells."""
    return [with_qualifiers(with_power_method(Row.from_json(row, metrics)), columns or row) for row in written]


def _check(record: ResultsRecord) -> None:
    for row in [*record.rows, *record.trials, *record.superseded]:
        if not (row.design and row.target and row.constraint):
            raise ValueError("a row lacks its design, target or constraint")
    for row in [*record.rows, *record.superseded]:
        if row.status is None or not {"design", "target"} <= row.inputs.keys():
            raise ValueError(f"the row of {row.design} lacks its status or its inputs")


def columns_for(rows: Iterable[Row]) -> list[str]:
    """Every column of the results table, then one for each own metric, further clock and parameter of these rows."""
    rows = list(rows)
    clocks = dict.fromkeys(port for row in rows for port in row.clock_fmax_mhz)
    parameters = dict.fromkeys(name for row in rows for name in row.parameters)
    further = [*(CLOCK_PREFIX + port for port in clocks), *(PARAMETER_PREFIX + name for name in parameters)]
    return [*COLUMNS, *united(row.own_metrics for row in rows), *further]


def with_every_column(row: Row, columns: Iterable[str] = COLUMNS) -> dict[str, object]:
    """The row as JSON, with null for what is unknown."""
    return dict.fromkeys([*columns, *row.own_metrics]) | row.to_json()


def record_text(record: ResultsRecord) -> str:
    """The record as JSON with one row to a line, so that a diff shows which rows changed."""
    columns = columns_for(record.rows)
    about: dict[str, object] = {"format": FORMAT, "name": record.name, "dse": importlib.metadata.version("dse")}
    about["revision"] = record.revision
    if record.reference:
        about["reference"] = record.reference
    if record.exploration:
        about["exploration"] = asdict(record.exploration)
    if metrics := united(row.own_metrics for row in record.rows):
        about["metrics"] = [asdict(metric.definition) for metric in metrics]
    if record.labels:
        about["labels"] = record.labels
    if record.from_table:
        about["from_table"] = True
    if record.unfinished:
        about |= {PARTIAL: rows_given(record.unfinished), "unfinished": msgspec.to_builtins(record.unfinished)}
    head = json.dumps(about).removesuffix("}")
    sections = [
        _section("rows", [with_every_column(row, columns) for row in record.rows]),
        _section("trials", [trial.to_json() for trial in record.trials]),
        _section("superseded", [with_every_column(row) for row in record.superseded]),
    ]
    return ",\n".join([head, *sections]) + "}\n"


def _section(name: str, rows: Sequence[dict[str, object]]) -> str:
    lines = ",".join(f"\n{json.dumps(row)}" for row in rows)
    return f'"{name}": [{lines}\n]'
