"""Charts of how figures came about: a search trial by trial, its area-delay curve, and the trend over runs."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate, groupby

from dse.analysis.findings import Findings
from dse.analysis.load.table_row import HistoryRow, TableRow, figure, having
from dse.analysis.metrics import ALL_COLUMNS, heading, number, quantity
from dse.analysis.ranking import best_first, pareto_front
from dse.model.row import Row, RowKey
from dse.model.status import MEASURED
from dse.report.charts import chart
from dse.report.charts.chart import Plot, Series, axis
from dse.report.charts.overlap import with_lines_apart
from dse.report.names import short_names
from dse.report.tables.captions import footnote

_MARKERS = ("circle", "square", "diamond", "triangle-up")
_DESIGN_POINTS = "design points"
_REPORTED = "Reported row"
MOST_LINES = 12
_MOST_CURVES = 3 * len(chart.PALETTE)

Searches = Mapping[tuple[str, str, str], list[Row]]
"""Trials by design, target and constraint. The workloads of a design share them."""


def by_search(trials: Iterable[Row]) -> Searches:
    grouped = defaultdict(list)
    for trial in trials:
        grouped[trial.design, trial.target, trial.constraint].append(trial)
    return dict(grouped)


def trials_of(row: Row, searches: Searches) -> list[Row]:
    """The trials behind a row. A design's four design points come from one set, which has a constraint of its own."""
    own = searches.get((row.design, row.target, row.constraint))
    return own or searches.get((row.design, row.target, _DESIGN_POINTS), [])


def _best_first(found: Findings) -> dict[str, TableRow]:
    rows = found.group.rows
    order = best_first(rows, found.balanced.metric) if found.balanced.metric else []
    return {label: rows[label] for label in (*order, *rows)}


def search_charts(found: Findings, searches: Searches) -> Iterator[Plot]:
    timed = {}
    for label, row in _best_first(found).items():
        steps = [trial for trial in trials_of(row, searches) if trial.trial is not None and trial.fmax_mhz]
        if len(steps) > 1:
            shared = steps[0].constraint == _DESIGN_POINTS
            name = f"{row.design} @ {_DESIGN_POINTS}" if shared else label
            timed[name] = sorted(steps, key=lambda trial: figure(trial, "trial"))
    if not timed:
        return
    series = []
    for index, (label, steps) in enumerate(list(timed.items())[:MOST_LINES]):
        points = [(figure(trial, "trial"), figure(trial, "fmax_mhz")) for trial in steps]
        record = list(accumulate(points, lambda best, point: (point[0], max(best[1], point[1]))))
        hover = [f"{label}\n{_settings(trial)}: {number(figure(trial, 'fmax_mhz'))} MHz" for trial in steps]
        dots = _line(index, label, points, hover)
        series += [Series("", dots.colour, record, marker=None, line="steps", under=[label]), replace(dots, line=None)]
    caption = "Each dot is a trial; the line is the best so far."
    if len(timed) > MOST_LINES:
        caption += f" The best {MOST_LINES} of {len(timed):,} rows."
    yield _lines("search", "Search traces", caption, f"Trial on {found.group.name}", heading("fmax_mhz", None), series)


def area_delay_charts(found: Findings, searches: Searches) -> Iterator[Plot]:
    """Each design's area against its clock period, over the trials of all its rows. A chart has a colour for each."""
    rows: dict[str, dict[str, TableRow]] = defaultdict(dict)
    for label, row in having(_best_first(found), "area", "fmax_mhz").items():
        rows[row.design][label] = row
    tried = {design: _distinct_trials(own.values(), searches) for design, own in rows.items()}
    designs = [design for design, trials in tried.items() if len(trials) > 1]
    caption = "A line joins the trials that no other of the design beats on both. Hollow marks are its other trials."
    if len(designs) > _MOST_CURVES:
        caption += f" The best {_MOST_CURVES} of {len(designs):,} designs."
    starts = range(0, min(len(designs), _MOST_CURVES), len(chart.PALETTE))
    for count, start in enumerate(starts, 1):
        names = short_names(designs[start : start + len(chart.PALETTE)])
        series = [
            each
            for index, (design, name) in enumerate(names.items())
            for each in _curve(index, name, tried[design], found.group.area_unit)
        ]
        series.append(Series(_REPORTED, chart.BLACK, [], "circle-open", 17))
        for design, name in names.items():
            points = list(map(_area_delay, rows[design].values()))
            series.append(Series("", chart.BLACK, points, "circle-open", 17, under=[name, _REPORTED]))
        xs, ys = zip(*(point for each in series for point in each.points), strict=True)
        yield Plot(
            "area-delay" if count == 1 else f"area-delay-{count}",
            f"Area against delay on {found.group.name}" + (f", {count} of {len(starts)}" if len(starts) > 1 else ""),
            caption,
            axis(f"{heading('period_ns', None)} on {found.group.name}", xs),
            axis(found.group.heading("area"), ys),
            series,
            footnote=footnote(found, [label for design in names for label in rows[design]], ("area", "period_ns")),
        )


def _area_delay(trial: Row) -> tuple[float, float]:
    return 1000 / figure(trial, "fmax_mhz"), figure(trial, "area")


def _distinct_trials(rows: Iterable[Row], searches: Searches) -> list[Row]:
    """The first measured trial at each area and delay.

    Area does not count hard blocks, so a trial that uses other numbers of them than its row is left out.
    """
    distinct: dict[tuple[float, float], Row] = {}
    for row in rows:
        for trial in trials_of(row, searches):
            alike = trial.dsps in (None, row.dsps) and trial.brams in (None, row.brams)
            if trial.status in MEASURED and trial.fmax_mhz and trial.area and alike:
                distinct.setdefault(_area_delay(trial), trial)
    return list(distinct.values())


def _curve(index: int, name: str, trials: Sequence[Row], area_unit: str | None) -> list[Series]:
    """One design's trials: first those that another beats, then the line through the rest."""

    def series(chosen: Sequence[Row]) -> Series:
        hover = [
            f"{trial.design}\n{_settings(trial)}\n{number(_area_delay(trial)[0])} ns, "
            f"{number(figure(trial, 'fmax_mhz'))} MHz, {quantity('area', figure(trial, 'area'), area_unit)}"
            for trial in chosen
        ]
        return _line(index, name, list(map(_area_delay, chosen)), hover)

    by_index = {str(position): trial for position, trial in enumerate(trials)}
    front = pareto_front(by_index, ("fmax_mhz", "area")).designs
    curve = series([by_index.pop(position) for position in front])
    beaten = series(list(by_index.values()))
    return [replace(beaten, name="", marker=f"{beaten.marker}-open", line=None, under=[name]), curve]


def trend_charts(history: Sequence[HistoryRow]) -> Iterator[Plot]:
    """Plot each row as a percentage of its first run, which lets targets with different units share a plot.

    Where the unit of area or the method of power changes, a new line starts from 100%, and both lines say which.
    """
    runs = {date: index for index, date in enumerate(sorted({row.date for row in history}), 1)}
    rows: dict[RowKey, list[HistoryRow]] = defaultdict(list)
    for row in history:
        rows[row.key].append(row)
    with_constraints = len({key[:3] for key in rows}) > len({key[:2] for key in rows})
    for metric in ("fmax_mhz", "area", "energy_pj_per_bit"):
        series = []
        for index, past in enumerate(rows.values()):
            known = [row for row in past if row.is_measured and row.number(metric)]
            spans = [(basis, list(span)) for basis, span in groupby(known, lambda row: _basis(row, metric))]  # noqa: B023
            for span_index, (basis, span) in enumerate(spans):
                first = span[0]
                parts = (first.design, first.target, first.constraint if with_constraints else None, first.workload)
                name = ", ".join(filter(None, parts)) + (f" @ {basis}" if len(spans) > 1 else "")
                points = [(runs[row.date], 100 * figure(row, metric) / figure(first, metric)) for row in span]
                line = _line(index, name, points)
                series.append(
                    line if span_index == len(spans) - 1 else replace(line, marker="circle-open", line="dotted")
                )
        if series:
            label, dates = ALL_COLUMNS[metric].label, f"{min(runs)[:10]} to {max(runs)[:10]}"
            plot = _lines(f"trend-{metric}", label, "", f"Run ({dates})", f"{label} (% of first run)", series)
            yield with_lines_apart(plot)


def _basis(row: Row, metric: str) -> str:
    """What must stay the same for two runs' figures to be compared."""
    if metric == "area":
        return row.area_unit or "no unit"
    if metric == "energy_pj_per_bit":
        return "estimated" if row.activity == "estimated" else row.power_method or "method unstated"
    return ""


def _line(index: int, name: str, points: Sequence[tuple[float, float]], hover: Sequence[str] = ()) -> Series:
    colour, marker = chart.PALETTE[index % len(chart.PALETTE)], _MARKERS[index % len(_MARKERS)]
    return Series(name, colour, points, marker, 7, "straight", hover)


def _lines(name: str, title: str, caption: str, x_title: str, y_title: str, series: list[Series]) -> Plot:
    names = short_names(line.name for line in series if line.name)
    series = [
        replace(line, name=names.get(line.name, ""), under=[names[name] for name in line.under]) for line in series
    ]
    xs, ys = zip(*(point for line in series for point in line.points), strict=True)
    return Plot(name, title, caption, axis(x_title, xs, padding=0.04, whole=True), axis(y_title, ys, 0.06), series)


def _settings(trial: Row) -> str:
    details = (f"{name} {trial.cell(name)}" for name in ("seed", "repairs") if trial.cell(name) is not None)
    return ", ".join([trial.strategy or "trial", *details])
