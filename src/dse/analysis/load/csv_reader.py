"""Reads a CSV in our columns, as `dse` writes it or as a spreadsheet saves it, with a decimal point or comma."""

import csv
import io
import itertools
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

from dse.analysis.metrics import READABLE_COLUMNS, listed
from dse.errors import InputError, suggestion
from dse.model.row import CLOCK_PREFIX, PARAMETER_PREFIX
from dse.results.csv_text import unguard
from dse.results.partial import PARTIAL

_HEADER_WITHIN = 20
_UNKNOWN = {"", "-", "--", "\u2013", "\u2014", "na", "n/a", "#n/a", "nan", "null", "none"}
_FORM = r"[+-]?((\d+|[1-9]\d{0,2}([GROUP'\u2019\s]\d{3})+)([MARK]\d*)?|[MARK]\d+)([eE][+-]?\d+)?"
_FORMS = {
    "point": re.compile(_FORM.replace("MARK", ".").replace("GROUP", ","), re.ASCII),
    "comma": re.compile(_FORM.replace("MARK", ",").replace("GROUP", "."), re.ASCII),
}
_SEPARATORS = {"point": re.compile(r"[,'\u2019\s]"), "comma": re.compile(r"[.'\u2019\s]")}
_PLAIN = str.maketrans("\u2212\u00a0\u202f\u2009", "-   ")


@dataclass(frozen=True)
class Sheet:
    rows: dict[str, dict[str, object]]
    """The known cells of each row, not yet checked, by the row's file and line."""
    columns: list[str]
    notes: list[str]


def read_csv(text: str, source: str, max_rows: int, wanted: Collection[str] = READABLE_COLUMNS) -> Sheet:
    """Read the parameters and the `wanted` columns."""
    delimiter = _delimiter(text, source)
    records = _records(text, delimiter, source)
    header_place, header = next(record for record in records if _is_header(record[1]))
    names = [_column_name(cell) for cell in header]
    if twice := [name for name in names if name and names.count(name) > 1]:
        raise InputError(f"{header_place}: the column '{twice[0]}' appears twice.")
    texts = [name for name in names if name in wanted or name.startswith(PARAMETER_PREFIX)]
    units = {name: READABLE_COLUMNS[name].unit for name in texts if name in wanted and _is_numeric(name)}
    units |= {name: "MHz" for name in names if name.startswith(CLOCK_PREFIX) and "fmax_mhz" in wanted}
    width = max(index for index, name in enumerate(names, 1) if name)

    rows: dict[str, dict[str, object]] = {}
    figures: dict[str, str] = {}
    for place, cells in records:
        if cells == header:
            continue
        if len(rows) == max_rows:
            raise InputError(f"{source} has more than {max_rows:,} rows, the most that can be read. Split it.")
        _check_width(cells, width, len(names), place)
        row = rows.setdefault(place, {})
        for name, cell in zip(names, cells, strict=False):
            if name in units and cell.lower() not in _UNKNOWN:
                row[name] = figure = cell.removesuffix(units[name]).strip()
                figures.setdefault(figure, f"{place}, column {name}")
            elif cell and name not in units and name in texts:
                row[name] = unguard(cell)

    values, notes = read_numbers(figures, comma_separated=delimiter == ",")
    for row in rows.values():
        row.update({name: values[str(row[name])] for name in units if name in row})
    return Sheet(rows, names, notes + _ignored([name for name in names if name != PARTIAL], source))


def _is_numeric(name: str) -> bool:
    return name != PARTIAL and READABLE_COLUMNS[name].kind is not str


def _records(text: str, delimiter: str, source: str, strict: bool = True) -> Iterator[tuple[str, list[str]]]:
    """Yield each record that is not blank, with the file and line at which it starts."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=strict)
    place = f"{source}, line 1"
    try:
        for record in reader:
            cells = [cell.strip() for cell in record]
            if any(cells):
                yield place, cells
            place = f"{source}, line {reader.line_num + 1}"
    except csv.Error as error:
        raise InputError(f"{place}: not valid CSV ({error}). Look for a stray quotation mark.") from error


def _delimiter(text: str, source: str) -> str:
    """The separator that makes a header of one of the first lines. Titles may stand above it."""
    for delimiter in ",;\t|":
        first = itertools.islice(_records(text[:65536], delimiter, source, strict=False), _HEADER_WITHIN)
        if any(_is_header(cells) for _, cells in first):
            return delimiter
    raise InputError(
        f"{source}: no header in the first {_HEADER_WITHIN} lines. A table needs a column named 'design', or columns "
        "named param_*, and figures such as area, period_ns or power_mw, separated by commas, semicolons or tabs."
    )


def _is_header(cells: list[str]) -> bool:
    return sum(map(bool, cells)) > 1 and any(re.fullmatch(r"design|param_\w+", cell.lower()) for cell in cells)


def _column_name(cell: str) -> str:
    """The column that a heading means: `Fmax (MHz)` is `fmax_mhz`. Parameters and clocks keep their case."""
    if cell.lower().startswith(PARAMETER_PREFIX):
        return PARAMETER_PREFIX + cell[len(PARAMETER_PREFIX) :]
    if cell.startswith(CLOCK_PREFIX):
        return cell
    return re.sub(r"[\s\-_()\[\]]+", "_", cell.lower()).strip("_")


def _check_width(cells: list[str], named: int, most: int, place: str) -> None:
    """Refuse a cell too many or too few, which puts every later figure under the wrong name."""
    count = f"{place}: {len(cells)} {'cell' if len(cells) == 1 else 'cells'}, but the header has {named}."
    if any(cells[named:]) or len(cells) > most:
        raise InputError(f"{count} Put quotation marks around any name or number that holds the separator.")
    if len(cells) < named:
        raise InputError(f"{count} Keep an empty cell for each unknown value, and remove lines that are not results.")


def _ignored(names: list[str], source: str) -> list[str]:
    prefixes = (PARAMETER_PREFIX, CLOCK_PREFIX)
    unknown = [name for name in names if name and name not in READABLE_COLUMNS and not name.startswith(prefixes)]
    if not unknown:
        return []
    hints = (suggestion(name, set(READABLE_COLUMNS) - set(names)) for name in unknown)
    hint = next((hint for hint in hints if hint.startswith("Did")), "")
    return [f"Unknown columns of {source} are ignored: {listed(unknown)}. {hint}".rstrip()]


def read_numbers(places: Mapping[str, str], comma_separated: bool) -> tuple[dict[str, float], list[str]]:
    """The value of each numeric text of a file, given where each first stands, and notes on how they were read.

    A file has one decimal mark. Texts such as `0,38` show which; they settle texts such as `1,559` that cannot.
    """
    readings = {text: _readings(text, place) for text, place in places.items()}
    point, comma = (next((text for text in readings if list(readings[text]) == [mark]), None) for mark in _FORMS)
    if point and comma:
        raise InputError(
            f"{places[comma]}: '{comma}' has a decimal comma, but '{point}' ({places[point]}) has a decimal "
            "point. Use one decimal mark in the whole file."
        )
    mark = "comma" if comma else "point"
    values = {text: reading[mark] for text, reading in readings.items()}
    # The texts that read differently by the other mark.
    doubtful = [text for text, reading in readings.items() if len(set(reading.values())) == 2]
    grouped = [text for text in doubtful if ("." if comma else ",") in text]
    unsettled = grouped if comma_separated else doubtful
    if unsettled and not (point or comma):
        text = unsettled[0]
        low, high = sorted(readings[text].values(), key=abs)
        raise InputError(
            f"{places[text]}: '{text}' may mean {low:g} or {high:g}, and no other number shows whether the "
            f"file has decimal points or commas. Write {high:g}, or add a 0 after the decimals."
        )
    return values, [
        f"{places[text]}: '{text}' is read as {values[text]:g}, and others alike, since the file has decimal {mark}s."
        for text in grouped[:1]
    ]


def _readings(text: str, place: str) -> dict[str, float]:
    """The text's value under each decimal mark that makes sense of it."""
    plain = text.translate(_PLAIN)
    marks = [mark for mark, form in _FORMS.items() if form.fullmatch(plain)]
    if not marks:
        raise InputError(
            f"{place}: '{text[:40]}' is not a number. Write a plain number in the column's unit, or leave "
            "the cell empty if it is unknown."
        )
    return {mark: float(_SEPARATORS[mark].sub("", plain).replace(",", ".")) for mark in marks}
