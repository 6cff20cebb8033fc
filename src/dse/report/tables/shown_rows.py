"""Which rows a table of figures shows, in what order, and which of them it marks."""

from collections.abc import Sequence
from dataclasses import replace

from dse.analysis import noise
from dse.analysis.findings import Findings
from dse.analysis.load.table_row import Rows, TableRow, figures
from dse.analysis.metrics import METRICS, OF_POWER, without
from dse.analysis.power_kinds import power_kind
from dse.analysis.ranking import best_first
from dse.model.own_metrics import OwnMetric
from dse.model.qualifiers import Qualifier

_MOST_TIED = 40


def leading_metric(found: Findings, wanted: str | None = None) -> str | None:
    """The ranked metric that a target's tables are sorted by."""
    metric = wanted or found.recommendation.metric or found.balanced.metric
    return metric if metric in found.rankings else next(iter(found.rankings), None)


def in_order(found: Findings, metric: str | None) -> list[str]:
    """Every measured row's label, the best on this metric first."""
    ranked = best_first(found.group.rows, metric) if metric else []
    return list(dict.fromkeys([*ranked, *found.group.rows]))


def visible_metric(found: Findings, columns: Sequence[str], metric: str | None) -> str | None:
    """The metric to sort by, which the reader must be able to see: this one, or else the table's first."""
    if metric in columns:
        return metric
    return found.group.first_of(*(name for name in columns if name in METRICS or isinstance(name, OwnMetric)))


def sorted_labels(found: Findings, columns: Sequence[str]) -> list[str]:
    return in_order(found, visible_metric(found, columns or found.asked, leading_metric(found)))


def as_shown(found: Findings, label: str) -> TableRow:
    """The row without power of another kind than the caption states, but with figures that are not ranked."""
    group = found.group
    if label not in group.rows:
        return group.quoted_as_stated[label]
    row, stated = group.rows[label], group.stated[label]
    if stated.is_quoted:
        return stated
    if stated.undriven_nets:
        return stated if power_kind(stated) == group.power else without(stated, OF_POWER)
    return replace(row, area=0.0) if stated.area == 0 else row


def qualifiers_shown(found: Findings, label: str, shown: TableRow, columns: Sequence[str]) -> list[Qualifier]:
    """The qualifiers that bear on the figures which the table shows for this row."""
    return found.qualified.of(label, [name for name in columns if shown.cell(name) is not None])


def leading(rows: Rows, metric: str) -> list[str]:
    """The best row on the metric, and those that tie with it. There are none where all rows have one figure."""
    if len(set(figures(rows, metric).values())) < 2:
        return []
    return noise.leaders({label: rows[label] for label in best_first(rows, metric)[:_MOST_TIED]}, metric)
