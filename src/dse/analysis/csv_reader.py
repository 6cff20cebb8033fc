"""Rows from a CSV in our columns, as `dse` writes it or as a spreadsheet saves it."""

import csv
import io
import itertools
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from dse.analysis.csv_numbers import Cell, read_numbers
from dse.analysis.dict_rows import Row
from dse.analysis.metrics import ALL_COLUMNS, listed
from dse.errors import InputError, suggestion
from dse.model.columns import Column
from dse.model.row import PARAMETER_PREFIX
from dse.results.csv_text import unguard

TRIAL_COLUMNS = (Column("trial", int, "Trial"), Column("tool_seconds", float, "Tool time", "s"))
_HISTORY_COLUMNS = (Column("date", str, "Date"), Column("revision", str, "Revision"))
KNOWN = ALL_COLUMNS | {column.name: column for column in (*TRIAL_COLUMNS, *_HISTORY_COLUMNS)}

_HEADER_WITHIN = 20
_UNKNOWN = {"", "-", "--", "\u2013", "\u2014", "na", "n/a", "#n/a", "nan", "null", "none"}


@dataclass(frozen=True)
class Sheet:
    rows: list[Row]
    places: list[str]
    """Where each row stands, for messages."""
    notes: list[str]


def read_csv(text: str, source: str, max_rows: int, wanted: Collection[str] | None = None) -> Sheet:
    """The `wanted` columns, or all that are known."""
    delimiter = _delimiter(text, source)
    records = _records(text, delimiter, source)
    header_line, header = next(record for record in records if _is_header(record[1]))
    names = [_column_name(cell) for cell in header]
    for name in filter(None, names):
        if names.count(name) > 1:
            raise InputError(f"{source}, line {header_line}: the column '{name}' appears twice.")

    rows: list[Row] = []
    places: list[str] = []
    numeric: list[tuple[Row, str, Cell]] = []
    for line, cells in records:
        if cells == header:
            continue
        place = f"{source}, line {line}"
        if len(rows) == max_rows:
            raise InputError(f"{source} has more than {max_rows:,} rows, the most that can be read. Split it.")
        _check_width(cells, names, place)
        row: Row = {}
        for name, cell in zip(names, cells, strict=False):
            if wanted is not None and name not in wanted:
                continue
            if name in KNOWN and KNOWN[name].kind is not str:
                if cell.lower() not in _UNKNOWN:
                    figure = cell.removesuffix(KNOWN[name].unit).strip()
                    numeric.append((row, name, Cell(figure, f"{place}, column {name}")))
            elif name in KNOWN or name.startswith(PARAMETER_PREFIX):
                row[name] = unguard(cell) or None
        rows.append(row)
        places.append(place)

    values, notes = read_numbers([cell for _, _, cell in numeric], comma_separated=delimiter == ",")
    for (row, name, _), value in zip(numeric, values, strict=True):
        row[name] = value
    return Sheet(rows, places, notes + _ignored(names, source))


def _records(text: str, delimiter: str, source: str, strict: bool = True) -> Iterator[tuple[int, list[str]]]:
    """Each record that is not blank, with the line on which it starts."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=strict)
    line = 1
    try:
        for record in reader:
            cells = [cell.strip() for cell in record]
            if any(cells):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{source}, line {line}: not valid CSV ({error}). Look for a stray quotation mark.") from error


def _delimiter(text: str, source: str) -> str:
    """The separator that makes a header of one of the first lines. Titles may stand above it."""
    for delimiter in ",;\t|":
        first = itertools.islice(_records(text[:65536], delimiter, source, strict=False), _HEADER_WITHIN)
        if any(_is_header(cells) for _, cells in first):
            return delimiter
    raise InputError(
        f"{source}: no header in the first {_HEADER_WITHIN} lines. A table needs a column named 'design' and figures "
        "such as area, period_ns or power_mw, separated by commas, semicolons or tabs."
    )


def _is_header(cells: list[str]) -> bool:
    return sum(map(bool, cells)) > 1 and "design" in map(str.lower, cells)


def _column_name(cell: str) -> str:
    """`Fmax (MHz)` is `fmax_mhz`. Parameters keep their case, as they do in HDL."""
    if cell.lower().startswith(PARAMETER_PREFIX):
        return PARAMETER_PREFIX + cell[len(PARAMETER_PREFIX) :]
    return re.sub(r"[\s\-_()\[\]]+", "_", cell.lower()).strip("_")


def _check_width(cells: list[str], names: list[str], place: str) -> None:
    """A cell too many or too few puts every later figure under the wrong name."""
    named = max(index for index, name in enumerate(names) if name) + 1
    if any(cells[named:]) or len(cells) > len(names):
        hint = "Put quotation marks around any name or number that holds the separator."
    elif len(cells) < named:
        hint = "Keep an empty cell for each unknown value, and remove lines that are not results."
    else:
        return
    raise InputError(f"{place}: {len(cells)} cell{'s' * (len(cells) > 1)}, but the header has {named}. {hint}")


def _ignored(names: list[str], source: str) -> list[str]:
    unknown = [name for name in names if name and name not in KNOWN and not name.startswith(PARAMETER_PREFIX)]
    if not unknown:
        return []
    hints = (suggestion(name, set(KNOWN) - set(names)) for name in unknown)
    hint = next((hint for hint in hints if hint.startswith("Did")), "")
    return [f"Unknown columns of {source} are ignored: {listed(unknown)}. {hint}".rstrip()]
