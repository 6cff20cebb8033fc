"""Rows as CSV that a spreadsheet cannot mistake for formulas."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence

# A leading apostrophe makes a spreadsheet show the rest as text. Text that already looks guarded
# gets one more, so that `unguard` is an exact inverse.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")


def guard(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) else text


def unguard(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def to_csv(rows: Iterable[Mapping[str, object]], columns: Sequence[str]) -> str:
    buffer = io.StringIO()
    writer = csv.writer(buffer, lineterminator="\n")
    writer.writerow(map(guard, columns))
    for row in rows:
        writer.writerow(guard(value) if isinstance(value, str) else value for value in map(row.get, columns))
    return buffer.getvalue()
