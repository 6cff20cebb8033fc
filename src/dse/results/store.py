"""A results folder. `results.json` is the record; the two CSV files are written from it."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import get_args

from dse.errors import InputError
from dse.files import locked, write_atomically
from dse.model.columns import TRIAL_COLUMNS
from dse.model.row import Row, RowKey
from dse.model.status import FAULTS, Status
from dse.model.study import Study
from dse.model.target import DesignPoint
from dse.results import replay_data
from dse.results.csv_text import to_csv
from dse.results.record import RECORD, Exploration, Record, columns_for, read_record, record_text

Table = dict[RowKey, Row]

_PAGE = "report.html"


def check_writable(folder: Path, from_table: bool = False) -> None:
    """Refuse, before any tool runs, a folder that results could not be stored in without loss."""
    existing = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not existing.is_dir() or not os.access(existing, os.W_OK):
        raise InputError(f"{existing} is not a folder that can be written. Give another --out.")
    if read_record(folder).from_table and not from_table:
        raise InputError(f"{folder} holds rows that were taken from a table, and would be lost. Give another --out.")
    if (folder / "results.csv").exists() and not (folder / RECORD).exists():
        raise InputError(f"{folder / 'results.csv'} has no {RECORD} beside it and would be lost. Give another --out.")


def update(
    folder: Path,
    study: Study,
    designs: Iterable[replay_data.Storable],
    rows: list[Row],
    trials: list[Row],
    whole: bool,
    exploration: Exploration | None = None,
    in_order: Callable[[Sequence[Row]], list[Row]] = list,
) -> None:
    """Merge a run's rows into the folder. After a `whole` study, the table holds that study's rows and no others."""
    with locked(folder):
        before = read_record(folder)
        table, renewed = _merge_rows(before.rows, rows, whole)
        table = {row.key: row for row in in_order(list(table.values()))}
        record = Record(
            rows=list(table.values()),
            trials=_merge_trials(before.trials, trials, table, renewed),
            superseded=_keep_superseded(before, table),
            name=study.name,
            reference=study.reference,
            exploration=exploration if exploration or whole else before.exploration,
        )
        replay_data.save(folder, designs, study.targets)
        _write(folder, record)


def retire(folder: Path, is_stale: Callable[[Row, str], bool]) -> int:
    """Move stale rows from the table to `superseded`, and count them. The test also gets the stored study's name."""
    if not (folder / RECORD).exists():
        return 0
    with locked(folder):
        before = read_record(folder)
        table = {row.key: row for row in before.rows if not is_stale(row, before.name)}
        if len(table) == len(before.rows):
            return 0
        record = replace(
            before,
            rows=list(table.values()),
            trials=_merge_trials(before.trials, [], table, []),
            superseded=_keep_superseded(before, table),
        )
        _write(folder, record)
    return sum(row.is_measured for row in before.rows if row.key not in table)


def write_table(folder: Path, name: str, rows: list[Row], exploration: Exploration) -> None:
    """Store rows that were taken from a table, in place of whatever the folder holds."""
    with locked(folder):
        _write(folder, Record(rows, name=name, exploration=exploration, from_table=True))


def _merge_rows(stored: list[Row], measured: list[Row], whole: bool) -> tuple[Table, list[Row]]:
    """The new table, and those of the measured rows that have entered it."""
    old = {row.key: row for row in stored}
    table = {} if whole else dict(old)
    renewed = []
    for row in measured:
        if row.key in old and _still_holds(old[row.key], row):
            table[row.key] = old[row.key]
        else:
            table[row.key] = row
            renewed.append(row)
    return table, renewed


def _still_holds(old: Row, new: Row) -> bool:
    """Whether the new row is only a fault of the tools, which says nothing against a measurement of the same inputs.

    An error before any trial may be a refusal of the design, and that does speak against it.
    """
    same_inputs = all(old.inputs.get(name) == value for name, value in new.inputs.items() if name != "target")
    may_be_refusal = new.status == Status.ERROR and new.run_id is None
    return old.is_measured and new.status in FAULTS and same_inputs and not may_be_refusal


def _keep_superseded(before: Record, table: Table) -> list[Row]:
    """The latest measured row for each key that has no measured row in the table."""
    earlier = {row.key: row for row in [*before.superseded, *before.rows] if row.is_measured}
    return [row for key, row in earlier.items() if key not in table or not table[key].is_measured]


def _merge_trials(stored: list[Row], ran: list[Row], table: Table, renewed: list[Row]) -> list[Row]:
    """The trials behind the table's rows, in its order: this run's for the renewed rows, else the stored ones."""
    rerun = set(map(_goal, renewed))
    kept = [trial for trial in stored if trial.key not in rerun]
    added = [trial for trial in ran if trial.key in rerun]
    by_goal: dict[RowKey, list[Row]] = {_goal(row): [] for row in table.values()}
    for trial in [*kept, *added]:
        if trial.key in by_goal:
            by_goal[trial.key].append(trial)
    return [trial for group in by_goal.values() for trial in group]


def _goal(row: Row) -> RowKey:
    """The key of the row's trials. The four design points share theirs, and so do a design's workloads."""
    constraint = "design points" if row.constraint in get_args(DesignPoint) else row.constraint
    return (row.design, row.target, constraint, "")


def _write(folder: Path, record: Record) -> None:
    columns = columns_for(record.rows)
    write_atomically(folder / RECORD, record_text(record))
    (folder / _PAGE).unlink(missing_ok=True)  # it shows the rows that were there before
    write_atomically(folder / "results.csv", to_csv(map(Row.cells, record.rows), columns))
    write_atomically(folder / "trials.csv", to_csv(map(Row.cells, record.trials), [*columns, *TRIAL_COLUMNS]))
    if not record.from_table:
        replay_data.drop_unused(folder, [*record.rows, *record.superseded])


def find_run(folder: Path, run_id: str) -> Row | None:
    """The row or trial whose run ID begins so, with the `inputs` that a replay needs."""
    record = read_record(folder)
    if record.from_table:
        return None
    inputs = {_goal(row): row.inputs for row in record.rows}
    found = [row for row in [*record.rows, *record.superseded, *record.trials] if (row.run_id or "").startswith(run_id)]
    if len({row.run_id for row in found}) > 1:
        raise InputError(f"several run IDs in {folder} begin with '{run_id}'")
    if not found:
        return None
    return replace(found[0], inputs=found[0].inputs or inputs[found[0].key])
