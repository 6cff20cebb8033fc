"""A CSV of every nightly run's rows, from which trends are drawn."""

from datetime import datetime
from pathlib import Path

from dse.analysis.table import Table, load_series
from dse.analysis.table_row import HistoryRow
from dse.errors import InputError
from dse.files import locked, write_atomically
from dse.results.csv_text import to_csv

_COLUMNS = (
    *(
        "date",
        "revision",
        "design",
        "target",
        "constraint",
        "status",
        "fmax_mhz",
        "seed_spread_pct",
        "throughput_gbps",
        "area",
        "area_unit",
    ),
    *("power_mw", "power_clock_mhz", "energy_pj_per_bit", "activity", "run_id", "power_method", "workload"),
)


def append_history(file: Path, table: Table, when: datetime, revision: str | None) -> list[HistoryRow]:
    """Add the table's rows as one run, and return the whole history."""
    with locked(file.parent):
        rows = load_series(file, HistoryRow) if file.exists() else []
        if not all(row.date for row in rows):
            raise InputError(f"{file} is not a history: it has rows with no date. Name another file.")
        run = HistoryRow(date=when.isoformat(timespec="milliseconds"), revision=revision)
        rows += [run | row for row in table.rows]
        write_atomically(file, to_csv((row.cells() for row in rows), _COLUMNS))
    return rows
