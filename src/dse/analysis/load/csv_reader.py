"""Reads a CSV as `dse` writes it, as a spreadsheet saves it, or as it is typed from papers."""

import csv
import io
import itertools
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

from dse.analysis.load.headings import FOOTNOTE_MARKS, CsvColumn, is_header, read_header
from dse.analysis.load.units import Conversion, plain_unit
from dse.analysis.metrics import METRICS, READABLE_COLUMNS, listed
from dse.errors import InputError, suggestion
from dse.results.csv_text import unguard

_HEADER_WITHIN = 20
_UNKNOWN = {"", "-", "--", "\u2013", "\u2014", "\u2212", "---", "?", "nan", "null", "none"}
_UNKNOWN |= {"na", "n/a", "#n/a", "n.a.", "n/r", "n.r."}
_FIGURE = re.compile(
    rf"([-+]?[\d.,'\u2019 ]*[\d.,](?:[eE][-+]?\d+)?) *((?:[A-Za-zµμ%][^{FOOTNOTE_MARKS}]*?)?) *([{FOOTNOTE_MARKS}]*)",
    re.ASCII,
)
_FOOTNOTE = re.compile(rf"([{FOOTNOTE_MARKS}]+)[:)]? *(.+)")
_UNIT_OR_NOTHING = re.compile(r"([(\[].*[)\]])?")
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
    """The name of each column. One that is not ours in name and unit has its heading."""
    notes: list[str]
    free_text: Sequence[str] = ()
    """The headings of the columns that are none of ours. Each row has their cells under `texts`."""


def read_csv(
    text: str, source: str, max_rows: int, wanted: Collection[str] = READABLE_COLUMNS, keeps_text: bool = True
) -> Sheet:
    """Read the parameters and the `wanted` columns in our units, and with `keeps_text` every other column as text."""
    delimiter = _delimiter(text, source)
    records = _records(text, delimiter, source)
    header_place, header = next(record for record in records if is_header(record[1]))
    headings = header
    first = list(itertools.islice(records, 1))
    if first and all(map(_UNIT_OR_NOTHING.fullmatch, first[0][1])):  # units on a line of their own
        headings = [" ".join(pair).strip() for pair in itertools.zip_longest(header, first.pop()[1], fillvalue="")]
    columns = read_header(headings, header_place, wanted)
    width = max(index for index, column in enumerate(columns, 1) if column.heading)
    # Words come first, then our own names before their synonyms, and area before what is divided by it.
    order = sorted(
        (item for item in enumerate(columns) if item[1].heading and (keeps_text or item[1].kind != "free text")),
        key=lambda item: (item[1].kind == "figure", item[1].name != "area", item[1].is_synonym),
    )

    lines: dict[str, list[str]] = {}
    footnotes: dict[str, str] = {}
    for place, cells in itertools.chain(first, records):
        if cells == header:
            continue
        if not any(cells[1:]) and (footnote := _FOOTNOTE.fullmatch(cells[0])):
            footnotes[footnote[1]] = footnote[2]
            continue
        if len(lines) == max_rows:
            raise InputError(f"{source} has more than {max_rows:,} rows, the most that can be read. Split it.")
        _check_width(cells, width, len(columns), place)
        lines[place] = cells

    reader = _CellReader(lines, order, footnotes, comma_separated=delimiter == ",")
    rows = {place: reader.row(place, cells) for place, cells in lines.items()}
    names = [column.heading if column.unit or column.is_synonym else column.name for column in columns]
    free_text = [column.heading for column in columns if column.kind == "free text" and column.heading]
    return Sheet(rows, names, [*reader.notes, *_kept_as_text(free_text, names, source)], free_text)


class _CellReader:
    """Reads the cells of a file's rows, once it has seen which decimal mark all their numbers have."""

    def __init__(
        self,
        lines: Mapping[str, list[str]],
        columns: Sequence[tuple[int, CsvColumn]],
        footnotes: Mapping[str, str],
        comma_separated: bool,
    ) -> None:
        self._columns = columns
        self._footnotes = footnotes
        self._parts: dict[str, tuple[str, str, str]] = {}
        """The number, the unit and the footnote marks of each cell that holds a figure."""
        self._conversions: dict[tuple[int, str], Conversion] = {}
        places: dict[str, str] = {}
        figures = [(index, column) for index, column in columns if column.kind == "figure"]
        for place, cells in lines.items():
            for index, column in figures:
                cell = cells[index]
                if cell and cell not in self._parts and not _is_unknown(cell):
                    match = _FIGURE.fullmatch(cell.translate(_PLAIN))
                    self._parts[cell] = (match[1], match[2], match[3]) if match else (cell, "", "")
                    places.setdefault(self._parts[cell][0], f"{place}, column {column.heading}")
        self._values, notes = read_numbers(places, comma_separated)
        self.notes = dict.fromkeys(notes)

    def row(self, place: str, cells: list[str]) -> dict[str, object]:
        row: dict[str, object] = {}
        texts: dict[str, str] = {}
        for index, column in self._columns:
            cell = cells[index]
            if not cell:
                continue
            if column.kind == "figure":
                if cell in self._parts and not self._take_figure(row, index, column, cell, place):
                    texts[column.heading] = cell
            elif column.name in ("technology", "citation", "note"):
                if not _is_unknown(cell):
                    word = f"{cell} {column.unit}" if column.unit and cell[-1].isdigit() else unguard(cell)
                    row[column.name] = f"{row[column.name]}, {word}" if column.name in row else word
            else:
                (row if column.kind == "word" else texts)[column.name] = unguard(cell)
        return row | {"texts": texts} if texts else row

    def _take_figure(self, row: dict[str, object], index: int, column: CsvColumn, cell: str, place: str) -> bool:
        """Put the figure into the row, unless another column has given that figure, or another unit or clock."""
        number, unit, marks = self._parts[cell]
        if (index, unit) not in self._conversions:
            self._conversions[index, unit] = self._conversion(column, cell, unit, place)
        found = self._conversions[index, unit]
        if found.column == "area" and found.area_unit and "area" not in row and "area_unit" in row:
            if plain_unit(unit or column.unit).lower().rstrip("s") != str(row["area_unit"]).lower().rstrip("s"):
                raise InputError(f"{place}: area is in {unit or column.unit}, but area_unit is {row['area_unit']}.")
            del row["area_unit"]
        if found.column in row:
            return False
        if found.area_unit or found.power_clock_mhz:
            setting = {"area_unit": found.area_unit} if found.area_unit else {"power_clock_mhz": found.power_clock_mhz}
            if any(row.setdefault(name, value) != value for name, value in setting.items()):
                return False
        row[found.column] = found.of(self._values[number])
        if marks:
            meaning = self._footnotes.get(marks, f"marked {marks} in the source")
            row["note"] = "; ".join(filter(None, [str(row.get("note", "")), f"{column.heading}: {meaning}"]))
            self.notes[f"{place}, column {column.heading}: '{cell}' is read as {number} ({meaning})."] = None
        return True

    def _conversion(self, column: CsvColumn, cell: str, unit: str, place: str) -> Conversion:
        try:
            found = column.conversion(unit)
        except ValueError as fault:
            raise InputError(f"{place}, column {column.heading}: cannot read '{cell[:40]}': {fault}") from None
        if found.remark:
            self.notes[found.remark] = None
        return found


def _is_unknown(cell: str) -> bool:
    return cell.lower().rstrip(FOOTNOTE_MARKS) in _UNKNOWN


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
        if any(is_header(cells) for _, cells in first):
            return delimiter
    raise InputError(
        f"{source}: no header in the first {_HEADER_WITHIN} lines. A table needs a column named 'design', or columns "
        "named param_*, and figures such as area, period_ns or power_mw, separated by commas, semicolons or tabs."
    )


def _check_width(cells: list[str], named: int, most: int, place: str) -> None:
    """Refuse a cell too many or too few, which puts every later figure under the wrong name."""
    count = f"{place}: {len(cells)} {'cell' if len(cells) == 1 else 'cells'}, but the header has {named}."
    if any(cells[named:]) or len(cells) > most:
        raise InputError(f"{count} Put quotation marks around any name or number that holds the separator.")
    if len(cells) < named:
        raise InputError(f"{count} Keep an empty cell for each unknown value, and remove lines that are not results.")


def _kept_as_text(headings: list[str], names: list[str], source: str) -> list[str]:
    if not headings:
        return []
    hints = (suggestion(heading, set(METRICS) - set(names)) for heading in headings)
    hint = next((hint for hint in hints if hint.startswith("Did")), "")
    return [f"Columns of {source} that are kept as text, and not ranked: {listed(headings)}. {hint}".rstrip()]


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
