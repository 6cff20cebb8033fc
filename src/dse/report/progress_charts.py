"""Charts of how figures came about: a search trial by trial, the spread over seeds, and the trend over runs."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate

from dse.analysis.findings import Findings
from dse.analysis.metrics import ALL_COLUMNS, heading, number
from dse.analysis.ranking import best_first
from dse.analysis.table_row import AnyRow, HistoryRow, figure
from dse.model.row import Row, RowKey
from dse.report import charts
from dse.report.charts import Bar, Bars, Frame, Plot, Series, axis
from dse.report.labels import short_names
from dse.report.target_charts import bars

_MARKERS = ("circle", "square", "diamond", "triangle-up")
_DESIGN_POINTS = "design points"
MOST_LINES = 12


def by_row(rows: Iterable[AnyRow]) -> dict[RowKey, list[AnyRow]]:
    grouped = defaultdict(list)
    for row in rows:
        grouped[row.key].append(row)
    return dict(grouped)


def trials_of(row: Row, trials: Mapping[RowKey, list[Row]]) -> list[Row]:
    """A design's four design points come from one set of trials, which has a constraint of its own."""
    return trials.get(row.key) or trials.get((row.design, row.target, _DESIGN_POINTS), [])


def search_charts(found: Findings, trials: Mapping[RowKey, list[Row]]) -> Iterator[Plot]:
    rows = found.group.rows
    order = best_first(rows, found.balanced.metric) if found.balanced.metric else []
    timed = {}
    for label in dict.fromkeys([*order, *rows]):
        steps = [
            trial for trial in trials_of(rows[label], trials) if trial.trial is not None and trial.fmax_mhz is not None
        ]
        if len(steps) > 1:
            shared = steps[0].constraint == _DESIGN_POINTS
            name = f"{rows[label].design} @ {_DESIGN_POINTS}" if shared else label
            timed[name] = sorted(steps, key=lambda trial: figure(trial, "trial"))
    searches = list(timed.items())
    if not searches:
        return
    series = []
    for index, (label, steps) in enumerate(searches[:MOST_LINES]):
        points = [(figure(trial, "trial"), figure(trial, "fmax_mhz")) for trial in steps]
        record = list(accumulate(points, lambda best, point: (point[0], max(best[1], point[1]))))
        hover = [f"{label}\n{_settings(trial)}: {number(figure(trial, 'fmax_mhz'))} MHz" for trial in steps]
        dots = _line(index, label, points, hover)
        series += [Series("", dots.colour, record, marker=None, line="steps"), replace(dots, line=None)]
    caption = "Each dot is a trial; the line is the best so far."
    if len(searches) > MOST_LINES:
        caption += f" The best {MOST_LINES} of {len(searches):,} rows."
    yield _lines("search", "Search traces", caption, "Trial", heading("fmax_mhz", None), series)


def seed_charts(found: Findings) -> Iterator[Bars]:
    spreads = [
        Bar(label, row.seed_spread_pct, f"{row.seed_spread_pct:.1f}%{_seeds(row)}", charts.BLUE)
        for label, row in found.group.rows.items()
        if row.seed_spread_pct is not None
    ]
    spreads.sort(key=lambda bar: -bar.value)
    caption = "Of the winning strategy. A smaller lead may be luck."
    yield from bars("seed-spread", "Spread over seeds", "Spread of fmax (% of the median)", spreads, caption)


def trend_charts(history: Sequence[HistoryRow]) -> Iterator[Plot]:
    """Each row as a percentage of its first run, which lets targets with different units share a plot."""
    runs = {date: index for index, date in enumerate(sorted({row.date for row in history}), 1)}
    rows = by_row(history)
    several_constraints = len({row_key[:2] for row_key in rows}) < len(rows)
    for metric in ("fmax_mhz", "area", "energy_pj_per_bit"):
        series = []
        for index, (row_key, past) in enumerate(rows.items()):
            known = [row for row in past if row.is_measured and row.number(metric)]
            basis = "area_unit" if metric == "area" else "activity" if metric == "energy_pj_per_bit" else "design"
            known = [row for row in known if row.cell(basis) == known[-1].cell(basis)]
            if known:
                points = [(runs[row.date], 100 * figure(row, metric) / figure(known[0], metric)) for row in known]
                series.append(_line(index, ", ".join(filter(None, row_key[: 2 + several_constraints])), points))
        if series:
            label, dates = ALL_COLUMNS[metric].label, f"{min(runs)[:10]} to {max(runs)[:10]}"
            yield _lines(f"trend-{metric}", label, "", f"Run ({dates})", f"{label} (% of first run)", series)


def _line(index: int, name: str, points: Sequence[tuple[float, float]], hover: Sequence[str] = ()) -> Series:
    colour, marker = charts.PALETTE[index % len(charts.PALETTE)], _MARKERS[index % len(_MARKERS)]
    return Series(name, colour, points, marker, 7, "straight", hover)


def _lines(name: str, title: str, caption: str, x_title: str, y_title: str, series: list[Series]) -> Plot:
    names = short_names(line.name for line in series if line.name)
    series = [replace(line, name=names.get(line.name, "")) for line in series]
    xs, ys = zip(*(point for line in series for point in line.points), strict=True)
    legend = 20 * math.ceil(sum(bool(line.name) for line in series) / 2) + 8
    frame = Frame(height=370 + legend, top=12, bottom=48 + legend)
    x, y = axis(x_title, xs, padding=0.04, whole=True), axis(y_title, ys, padding=0.06)
    return Plot(name, title, caption, frame, x, y, series, legend_below=True)


def _settings(trial: Row) -> str:
    details = (f"{name} {trial.cell(name)}" for name in ("seed", "repairs") if trial.cell(name) is not None)
    return ", ".join([trial.strategy or "trial", *details])


def _seeds(row: Row) -> str:
    return f" ({row.seeds} seeds)" if row.seeds is not None else ""
