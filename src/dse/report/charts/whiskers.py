"""The spread of noise, as whiskers on a chart's marks and bars."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from dse.analysis.load.table_row import figure
from dse.analysis.noise import sources, spread
from dse.model.row import Row
from dse.report.charts.chart import Series, Whisker


def ends(row: Row, metric: str) -> tuple[float, float] | None:
    """The ends of a figure's whisker. None where no noise is known, as for a count or a published row."""
    found = spread(row, metric)
    return (found.low, found.high) if found else None


def with_whiskers(marks: Sequence[Series], rows: Iterable[Row], x: str, y: str) -> list[Series]:
    """The series with a cross of whiskers for each of the rows, in the first series that marks the row's point."""
    crosses: dict[tuple[float, ...], list[Whisker]] = {}
    for row in rows:
        across, up = figure(row, x), figure(row, y)
        cross = crosses.setdefault((across, up), [])
        if span := ends(row, x):
            cross.append(((span[0], up), (span[1], up)))
        if span := ends(row, y):
            cross.append(((across, span[0]), (across, span[1])))
    return [
        replace(series, whiskers=[each for point in series.points for each in dict.fromkeys(crosses.pop(point, ()))])
        if series.marker
        else series
        for series in marks
    ]


def with_meaning(footnote: str, rows: Iterable[Row], metrics: Sequence[str]) -> str:
    """The footnote, followed by what the whiskers of these rows mean if they have any."""
    noisy = [row for row in rows if any(ends(row, metric) for metric in metrics)]
    if not noisy:
        return footnote
    return " ".join([footnote, "A whisker holds 19 of 20 runs with another seed or wording.", *sources(noisy)]).strip()
