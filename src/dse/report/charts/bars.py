"""Bar charts of one target's designs: rankings, scaling, the spread over seeds, and power by its cause."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from dse.analysis.findings import Findings
from dse.analysis.load.table_row import TableRow, figure, having
from dse.analysis.metrics import ALL_COLUMNS, aligned, number
from dse.analysis.ranking import best_first
from dse.model.qualifiers import texts
from dse.report.charts import chart
from dse.report.charts.chart import Bar, Bars, BarSegment
from dse.report.charts.whiskers import ends, with_meaning
from dse.report.names import short_names
from dse.report.style import Style
from dse.report.tables.captions import footnote, power_setting
from dse.report.tables.tabular import Field, Listing, legend, listing, notes_field, words

MOST_BARS = 20
_MARKED = ("undriven", "hard-blocks", "breaks-limit", "quoted")
PARTS = (
    BarSegment("Useful switching", chart.BLUE),
    BarSegment("Glitches", chart.VERMILLION),
    BarSegment("Clock", chart.GREEN),
    BarSegment("Dynamic, not split", chart.SKY),
    BarSegment("Leakage", chart.ORANGE),
)


def bars(
    name: str,
    title: str,
    axis_title: str,
    items: Sequence[Bar],
    caption: str,
    mark: float | None = None,
    parts: Sequence[BarSegment] = (),
    total: int = 0,
    footnote: str = "",
) -> Iterator[Bars]:
    """A chart of the first items, if there are any. `total` counts the rows, if `items` are not all of them."""
    if not items:
        return
    names = short_names(bar.label for bar in items[:MOST_BARS])
    shown = [replace(bar, label=names[bar.label]) for bar in items[:MOST_BARS]]
    total = max(total, len(items))
    if total > len(shown):
        axis_title += f", {len(shown)} of {total:,} rows"
    yield Bars(name, title, caption, axis_title, shown, mark, parts, footnote=footnote)


def marked(text: str, found: Findings, label: str, metrics: Sequence[str]) -> str:
    """A bar's or a point's text, with the qualifiers without which it would mislead at a glance."""
    marks = texts(each for each in found.qualified.of(label, metrics) if each.kind in _MARKED)
    return f"{text} [{marks}]" if marks else text


def ranking_charts(found: Findings, style: Style) -> Iterator[Bars]:
    colours = dict.fromkeys(found.references, chart.GREY)
    if style.star and found.recommendation.design:
        colours.setdefault(found.recommendation.design, chart.VERMILLION)
    for metric, ranking in found.rankings.items():
        column, best = ALL_COLUMNS[metric], ranking[:MOST_BARS]
        amounts = aligned([entry.value for entry in best])
        items = [
            Bar(
                entry.design,
                entry.value,
                marked(text, found, entry.design, [metric]),
                colours.get(entry.design, chart.BLUE),
                spread=ends(found.group.rows[entry.design], metric),
            )
            for entry, text in zip(best, amounts, strict=True)
        ]
        axis_title = f"{found.group.heading(metric)} on {found.group.name}"
        caption = f"{str(column.better).capitalize()} is better."
        note = footnote(found, (entry.design for entry in best), [metric])
        note = with_meaning(note, (found.group.rows[entry.design] for entry in best), [metric])
        yield from bars(f"bars-{metric}", column.label, axis_title, items, caption, total=len(ranking), footnote=note)


def scaling_charts(found: Findings) -> Iterator[Bars]:
    for column in ("area", "period_ns"):
        items = [
            Bar(member.design, ratio.pct, f"{ratio.pct:.0f}%", chart.GREEN if member.pipelined else chart.BLUE)
            for member in found.scaling
            if (ratio := member.ratios.get(column))
        ]
        label = ALL_COLUMNS[column].label
        axis_title = f"{label} (% of expected) on {found.group.name}"
        caption = "Under 100% is better than x1 predicts."
        note = footnote(found, (name for member in found.scaling for name in (member.design, member.base)), [column])
        title = f"{label} against expected"
        yield from bars(f"scaling-{column}", title, axis_title, items, caption, mark=100, footnote=note)


def seed_charts(found: Findings) -> Iterator[Bars]:
    spreads = []
    for label, row in found.group.rows.items():
        if row.seed_spread_pct is not None:
            seeds = f" ({row.seeds} seeds)" if row.seeds else ""
            spreads.append(Bar(label, row.seed_spread_pct, f"{row.seed_spread_pct:.1f}%{seeds}", chart.BLUE))
    spreads.sort(key=lambda bar: -bar.value)
    caption = "Of the winning strategy. A smaller lead may be luck."
    yield from bars("seed-spread", "Spread over seeds", "Spread of fmax (% of the median)", spreads, caption)


def _amounts(row: TableRow) -> tuple[float | None, ...]:
    """The row's power in each of `PARTS`."""
    unsplit = None
    if row.useful_mw is None and row.dynamic_mw is not None:
        unsplit = row.dynamic_mw - (row.glitch_mw or 0)
    return row.useful_mw, row.glitch_mw, row.clock_mw, unsplit, row.leakage_mw


def power_charts(found: Findings) -> Iterator[Bars]:
    rows = having(found.group.rows, "power_mw", "dynamic_mw")
    amounts = {label: _amounts(row) for label, row in rows.items()}
    shown = [index for index in range(len(PARTS)) if any(each[index] is not None for each in amounts.values())]
    items = []
    for label in best_first(rows, "power_mw"):
        total, clock = figure(rows[label], "power_mw"), rows[label].power_clock_mhz
        text = f"{number(total)} at {number(clock)} MHz" if clock else number(total)
        items.append(Bar(label, total, text, chart.BLUE, tuple(amounts[label][index] or 0 for index in shown)))
    axis_title = f"Power (mW) on {found.group.name}"
    parts = [PARTS[index] for index in shown]
    note = footnote(found, rows, ["power_mw"])
    yield from bars(
        "power-split", "Power by cause", axis_title, items, power_setting(found), parts=parts, footnote=note
    )


def power_listings(found: Findings) -> Iterator[Listing]:
    """Every row that states its dynamic power, whether or not that is of the kind that is ranked."""
    rows = having(found.group.stated, "dynamic_mw")
    ranked = best_first(found.group.rows, "power_mw")
    labels = [label for label in dict.fromkeys([*ranked, *rows]) if label in rows]
    if not labels:
        return
    ordered = [rows[label] for label in labels]
    columns = zip(*map(_amounts, ordered), strict=True)
    fields = [
        words("Design", labels),
        *(Field(f"{part.name} (mW)", aligned(column)) for part, column in zip(PARTS, columns, strict=True)),
        Field("Total (mW)", aligned([row.power_mw for row in ordered])),
        Field("At clock (MHz)", aligned([row.power_clock_mhz for row in ordered])),
        words("Method", ["estimated" if row.activity == "estimated" else row.power_method for row in ordered]),
    ]
    qualified = [found.qualified.of(label, ["power_mw"]) for label in labels]
    beyond_method = [[each for each in of_row if each.quantities != ("power",)] for of_row in qualified]
    yield from listing("power", "Power by cause", [*fields, notes_field(beyond_method)], "", legend(qualified))
