"""Rows as a pandas DataFrame whose columns have the same types whatever the table holds."""

from collections.abc import Iterable, Sequence

import pandas as pd

from dse.analysis.load.table_row import TableRow
from dse.model.columns import Column
from dse.model.own_metrics import united
from dse.model.row import CLOCK_PREFIX, PARAMETER_PREFIX, Row

_TYPES = {str: "string", int: "Int64", float: "float64"}


def to_frame(rows: Sequence[Row], columns: Iterable[Column]) -> pd.DataFrame:
    """The given columns, then own metrics, free text, further clocks and parameters. Unknown is missing, never 0."""
    data = {
        column.name: pd.Series([row.cell(column.name) for row in rows], dtype=_TYPES[column.kind]) for column in columns
    }
    for metric in united(row.own_metrics for row in rows):
        data[str(metric)] = pd.Series([row.number(metric) for row in rows], dtype="float64")
    for heading in dict.fromkeys(heading for row in rows if isinstance(row, TableRow) for heading in row.texts):
        data[heading] = pd.Series([row.cell(heading) for row in rows], dtype="string")
    for port in dict.fromkeys(port for row in rows for port in row.clock_fmax_mhz):
        data[CLOCK_PREFIX + port] = pd.Series([row.clock_fmax_mhz.get(port) for row in rows], dtype="float64")
    for name in dict.fromkeys(name for row in rows for name in row.parameters):
        data[PARAMETER_PREFIX + name] = _parameter([row.parameters.get(name) for row in rows])
    return pd.DataFrame(data)


def _parameter(values: Sequence[object]) -> "pd.Series[str] | pd.Series[int]":
    """A column of whole numbers, or of text if any value would not survive that, like `007` or a 128-bit constant."""
    texts = pd.Series([None if value is None else str(value) for value in values], dtype="string")
    return texts.astype("Int64") if texts.dropna().str.fullmatch(r"0|-?[1-9][0-9]{0,17}").all() else texts
