"""Bar charts of one target's designs: rankings, scaling and the spread over seeds."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from dse.analysis.findings import Findings
from dse.analysis.metrics import ALL_COLUMNS, FOLLOW_FMAX, aligned
from dse.report import charts
from dse.report.charts import Bar, Bars, Part
from dse.report.names import short_names
from dse.report.style import Style

MOST_BARS = 20


def bars(
    name: str,
    title: str,
    axis_title: str,
    items: Sequence[Bar],
    caption: str,
    mark: float | None = None,
    parts: Sequence[Part] = (),
    total: int = 0,
) -> Iterator[Bars]:
    """A chart of the first items, if there are any. `total` counts the rows, if `items` are not all of them."""
    if not items:
        return
    names = short_names(bar.label for bar in items[:MOST_BARS])
    shown = [replace(bar, label=names[bar.label]) for bar in items[:MOST_BARS]]
    total = max(total, len(items))
    if total > len(shown):
        axis_title += f", {len(shown)} of {total:,} rows"
    yield Bars(name, title, caption, axis_title, shown, mark, parts)


def speed_caution(found: Findings, *metrics: str) -> str:
    """A sentence to end the caption of a chart whose speeds are of netlists relaxed for a fixed clock."""
    if found.group.relaxed and set(metrics) & set(FOLLOW_FMAX):
        return " Speed is that of netlists relaxed for a fixed clock."
    return ""


def ranking_charts(found: Findings, style: Style) -> Iterator[Bars]:
    colours = dict.fromkeys(found.references, charts.GREY)
    if style.star and found.recommendation.design:
        colours.setdefault(found.recommendation.design, charts.VERMILLION)
    for metric, ranking in found.rankings.items():
        column, best = ALL_COLUMNS[metric], ranking[:MOST_BARS]
        texts = aligned([entry.value for entry in best])
        items = [
            Bar(entry.design, entry.value, text, colours.get(entry.design, charts.BLUE))
            for entry, text in zip(best, texts, strict=True)
        ]
        axis_title = f"{found.group.heading(metric)} on {found.group.name}"
        caption = f"{str(column.better).capitalize()} is better.{speed_caution(found, metric)}"
        yield from bars(f"bars-{metric}", column.label, axis_title, items, caption, total=len(ranking))


def scaling_charts(found: Findings) -> Iterator[Bars]:
    for column in ("area", "period_ns"):
        items = [
            Bar(member.design, ratio.pct, f"{ratio.pct:.0f}%", charts.GREEN if member.pipelined else charts.BLUE)
            for member in found.scaling
            if (ratio := member.ratios.get(column))
        ]
        label = ALL_COLUMNS[column].label
        axis_title = f"{label} (% of expected) on {found.group.name}"
        caption = "Under 100% is better than x1 predicts."
        yield from bars(f"scaling-{column}", f"{label} against expected", axis_title, items, caption, mark=100)


def seed_charts(found: Findings) -> Iterator[Bars]:
    spreads = []
    for label, row in found.group.rows.items():
        if row.seed_spread_pct is not None:
            seeds = f" ({row.seeds} seeds)" if row.seeds else ""
            spreads.append(Bar(label, row.seed_spread_pct, f"{row.seed_spread_pct:.1f}%{seeds}", charts.BLUE))
    spreads.sort(key=lambda bar: -bar.value)
    caption = "Of the winning strategy. A smaller lead may be luck."
    yield from bars("seed-spread", "Spread over seeds", "Spread of fmax (% of the median)", spreads, caption)
