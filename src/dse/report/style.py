"""The user's choices about how a report looks."""

from collections.abc import Sequence
from dataclasses import dataclass

from dse.analysis.load.table_row import TableRow
from dse.analysis.metrics import ALL_COLUMNS, SHORT_NAMES
from dse.errors import InputError, suggestion
from dse.model.own_metrics import united
from dse.model.row import PARAMETER_PREFIX


@dataclass(frozen=True)
class Style:
    columns: Sequence[str] = ()
    """The columns of the table of figures. By default they are the ranked metrics."""
    star: bool = True
    """Whether figures and tables mark the pick."""
    floats: bool = False
    """Whether a LaTeX table is a whole float with its caption, rather than a bare tabular."""


def find_columns(texts: Sequence[str], rows: Sequence[TableRow]) -> list[str]:
    """The columns that texts such as `cycles` or `WIDTH,area` mean. The design's name always comes first, unasked."""
    parameters = dict.fromkeys(name for row in rows for name in row.parameters)
    by_parameter = {name: PARAMETER_PREFIX + name for name in parameters}
    further = [
        *dict.fromkeys(heading for row in rows for heading in row.texts),
        *united(row.own_metrics for row in rows),
    ]
    exact = by_parameter | {name: name for name in (*further, *ALL_COLUMNS, *by_parameter.values())} | SHORT_NAMES
    loose = {word.lower(): column for word, column in exact.items()}
    columns = []
    for word in (word.strip() for text in texts for word in text.split(",")):
        column = exact.get(word) or loose.get(word.lower().replace("-", "_"))
        if column is None:
            raise InputError(f"Unknown column '{word}'. {suggestion(word, exact)}")
        if all(row.cell(column) is None for row in rows):
            raise InputError(f"No row has a value in the column '{word}'.")
        columns.append(column)
    return [column for column in dict.fromkeys(columns) if column != "design"]
