"""The columns of the results table by name, as the fields of `Row` declare them."""

from dataclasses import dataclass, fields
from typing import Literal, get_args

from dse.model.row import Heading, Row

ROW_KEY = ("design", "target", "constraint", "workload")
TRIAL_COLUMNS = ("trial", "tool_seconds", "tool_runs")
"""What `trials.csv` has besides the columns of the results table."""


@dataclass(frozen=True)
class Column:
    name: str
    kind: type[str] | type[int] | type[float]
    label: str
    unit: str = ""
    """`{area_unit}` stands for the row's own unit of area."""
    better: Literal["higher", "lower"] | None = None


def columns_of(row_type: type[Row]) -> dict[str, Column]:
    """The fields that have a `Heading`, in order."""
    columns = {}
    for each in fields(row_type):
        arguments = get_args(each.type)
        if arguments and isinstance(heading := arguments[-1], Heading):
            kind = _kind(arguments[0])
            columns[each.name] = Column(each.name, kind, heading.label, heading.unit, heading.better)
    return columns


def _kind(annotation: object) -> type[str] | type[int] | type[float]:
    members = get_args(annotation)
    if float in members:
        return float
    return int if int in members else str


COLUMNS = columns_of(Row)
