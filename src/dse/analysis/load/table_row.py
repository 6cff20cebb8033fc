"""A row as the analysis reads it: the results table's columns, with the figures of merit that follow from them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from operator import attrgetter, methodcaller
from typing import Annotated, TypeVar

from dse.model.own_metrics import OwnMetric
from dse.model.row import Cell, Heading, Row
from dse.model.status import MEASURED


@dataclass(frozen=True, slots=True)
class TableRow(Row):
    volume: Annotated[float | None, Heading("Volume", "{area_unit}·mW/Gbps", "lower")] = None
    area_latency: Annotated[float | None, Heading("Area-latency product", "{area_unit}·ns", "lower")] = None
    area_period: Annotated[float | None, Heading("Area-period product", "{area_unit}·ns", "lower")] = None
    useful_mw: Annotated[float | None, Heading("Useful switching", "mW", "lower")] = None
    """The dynamic power that is neither glitches nor the clock."""
    technology: Annotated[str | None, Heading("Technology")] = None
    """The process, library or device of a quoted row."""
    citation: Annotated[str | None, Heading("Citation")] = None
    """The work that the row is from, as a citation key or in words."""
    quoted_from: Annotated[str | None, Heading("Quoted from")] = None
    """The name of the table of prior work that holds the row."""
    texts: Mapping[str, str] = field(default_factory=dict)
    """The cells of a CSV's columns that are none of ours, by heading."""
    stands_apart: bool = False
    """Whether a quoted row is only shown beside others, as its own technology was not asked about."""
    joined_from: int | None = None
    """The index of the row's table, where several are joined. Each may have fixed other values for a core."""

    @property
    def is_measured(self) -> bool:
        """Whether the row has figures. Published tables have no status, so all their rows count."""
        return self.status is None or self.status in MEASURED

    @property
    def is_quoted(self) -> bool:
        return self.quoted_from is not None

    def cell(self, column: str) -> Cell:
        return self.texts[column] if column in self.texts else Row.cell(self, column)


@dataclass(frozen=True, slots=True)
class HistoryRow(TableRow):
    """A row of one nightly run."""

    date: Annotated[str, Heading("Date")] = ""
    revision: Annotated[str | None, Heading("Revision")] = None


AnyRow = TypeVar("AnyRow", bound=Row)

Rows = dict[str, TableRow]
"""Rows by label: the design's name, followed by the constraint where a design has several rows."""


def _reader(metric: str) -> Callable[[Row], float | None]:
    """The quickest way to a metric's value, as rankings and fronts read every row many times."""
    return methodcaller("number", metric) if isinstance(metric, OwnMetric) else attrgetter(metric)


def figure(row: Row, metric: str) -> float:
    """The row's value of a metric that it is known to have."""
    value = row.number(metric)
    assert value is not None, f"{row.design} has no {metric}"
    return value


def figures(rows: Mapping[str, Row], metric: str) -> dict[str, float]:
    """The values of a metric by label, for the rows that have it."""
    read = _reader(metric)
    return {label: value for label, row in rows.items() if (value := read(row)) is not None}


def having(rows: Mapping[str, AnyRow], *metrics: str) -> dict[str, AnyRow]:
    """The rows that have all of these metrics."""
    kept = dict(rows)
    for read in map(_reader, metrics):
        kept = {label: row for label, row in kept.items() if read(row) is not None}
    return kept
