"""The charts of one target's designs: bars, trade-offs, the 3D view and scaling."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations, cycle, pairwise

from dse.analysis.findings import Findings
from dse.analysis.metrics import ALL_COLUMNS, aligned, heading, noun, number, quantity
from dse.analysis.ranking import pareto_front
from dse.analysis.table_row import Rows, figure, having
from dse.report import charts
from dse.report.charts import Axis, Bar, Bars, Frame, Label, Plot, Series, Sheet, Space, axis
from dse.report.labels import place, short_names, text_width

MOST_BARS = 20
_LABEL_ALL_UP_TO = 24
_MOST_LABELS = 10


def bars(
    name: str, title: str, axis_title: str, items: Sequence[Bar], caption: str, mark: float | None = None
) -> Iterator[Bars]:
    if not items:
        return
    names = short_names(bar.label for bar in items[:MOST_BARS])
    shown = [replace(bar, label=names[bar.label]) for bar in items[:MOST_BARS]]
    if len(items) > len(shown):
        axis_title += f", {len(shown)} of {len(items):,} rows"
    frame = Frame(height=20 * len(shown) + 60, left=max(text_width(bar.label) for bar in shown) + 10, top=8)
    room = 1 - (max(text_width(bar.text) for bar in shown) + 6) / frame.inner[0]
    high = max(mark or 0, *(bar.value for bar in shown)) / max(room, 0.3) or 1
    yield Bars(name, title, caption, frame, axis_title, shown, high, mark)


def ranking_charts(found: Findings) -> Iterator[Bars]:
    colours = {found.recommendation.design: charts.VERMILLION} | dict.fromkeys(found.references, charts.GREY)
    for metric, ranking in found.rankings.items():
        column, title = ALL_COLUMNS[metric], heading(metric, found.group.area_unit)
        texts = aligned([entry.value for entry in ranking])
        items = [
            Bar(entry.design, entry.value, text, colours.get(entry.design, charts.BLUE))
            for entry, text in zip(ranking, texts, strict=True)
        ]
        yield from bars(f"bars-{metric}", column.label, title, items, f"{str(column.better).capitalize()} is better.")


def scaling_charts(found: Findings) -> Iterator[Bars]:
    for column in ("area", "period_ns"):
        items = [
            Bar(member.design, ratio.pct, f"{ratio.pct:.0f}%", charts.GREEN if member.pipelined else charts.BLUE)
            for member in found.scaling
            if (ratio := member.ratios.get(column))
        ]
        label = ALL_COLUMNS[column].label
        caption = "Under 100% is better than x1 predicts."
        yield from bars(
            f"scaling-{column}", f"{label} against expected", f"{label} (% of expected)", items, caption, 100
        )


def tradeoff_charts(found: Findings) -> Iterator[Plot]:
    """One plot for each pair of metrics that a front uses."""
    pairs: dict[frozenset[str], tuple[str, str]] = {}
    for wanted in found.fronts:
        for pair in combinations(wanted.metrics, 2):
            pairs.setdefault(frozenset(pair), pair)
    for pair in pairs.values():
        rows, frame = having(found.group.rows, *pair), Frame()
        front = pareto_front(found.candidates, pair).designs
        points = {label: (figure(row, pair[0]), figure(row, pair[1])) for label, row in rows.items()}
        x, y = (_axis(found, rows, metric) for metric in pair)
        width, height = frame.inner
        pixels = {label: (x.share(a) * width, y.share(b) * height) for label, (a, b) in points.items()}

        names = short_names(_worth_naming(found, rows, front))
        corners = [corner for a, b in pairwise(map(pixels.__getitem__, front)) for corner in (a, (b[0], a[1]), b)]
        spots = place([(names[label], pixels[label]) for label in names], list(pixels.values()), frame.inner, corners)
        labels = [Label(names[label], points[label], spot) for label, spot in zip(names, spots, strict=True) if spot]
        stairs = Series("", charts.SKY, [points[label] for label in front], marker=None, line="steps")
        corner = (
            f"{'top' if ALL_COLUMNS[pair[1]].better == 'higher' else 'bottom'} "
            f"{'right' if ALL_COLUMNS[pair[0]].better == 'higher' else 'left'}"
        )
        yield Plot(
            f"front-{pair[0]}-{pair[1]}",
            f"{ALL_COLUMNS[pair[1]].label} against {noun(pair[0])}",
            f"Best is {corner}.",
            frame,
            x,
            y,
            [stairs, *_roles(found, dict(points), front, pair)],
            labels,
        )


def space_charts(found: Findings) -> Iterator[Space]:
    """Area, power and throughput. Where there is no power, as on most FPGA flows, flip-flops take its axis."""
    group = found.group
    usual = ("area", group.first_of("power_mw", "ffs"), group.first_of("throughput_gbps", "fmax_mhz"))
    triples: list[tuple[str, ...]] = [front.metrics for front in found.fronts if len(front.metrics) == 3]
    for metrics in triples or [tuple(filter(None, usual))]:
        rows = having(found.candidates, *metrics)
        if len(metrics) < 3 or len(rows) < 2:
            continue
        front = pareto_front(found.candidates, metrics).designs
        axes = [_axis(found, rows, metric) for metric in metrics]
        points = {
            label: tuple(scale.share(figure(row, metric)) for scale, metric in zip(axes, metrics, strict=True))
            for label, row in rows.items()
        }
        planes = [
            Sheet(f"Plane at {number(plane.middle_gbps)} Gbps", colour, axes[2].share(plane.middle_gbps))
            for plane, colour in zip(found.planes, cycle((charts.GREEN, charts.ORANGE, charts.PURPLE, charts.SKY)))
            if metrics[2] == "throughput_gbps" and axes[2].low <= plane.middle_gbps <= axes[2].high
        ]
        yield Space(
            f"space-{'-'.join(metrics)}",
            f"{ALL_COLUMNS[metrics[0]].label}, {noun(metrics[1])} and {noun(metrics[2])}",
            "Drag to rotate. The faint dots are each design's projections on the walls.",
            Frame(width=760, height=560),
            [Axis(a.title, 0, 1, False, [(a.share(tick), text) for tick, text in a.ticks]) for a in axes],
            _roles(found, points, front, metrics),
            planes,
            [(text, points[label]) for label, text in short_names(_worth_naming(found, rows, front)).items()],
        )


def _axis(found: Findings, rows: Rows, metric: str) -> Axis:
    return axis(heading(metric, found.group.area_unit), [figure(row, metric) for row in rows.values()])


def _worth_naming(found: Findings, rows: Rows, front: list[str]) -> list[str]:
    """Every design of a small table. Of a large one, the pick, the reference and a sample of the front."""
    first = [label for label in (found.recommendation.design, *found.references[:1]) if label and label in rows]
    if len(rows) <= _LABEL_ALL_UP_TO:
        return list(dict.fromkeys([*first, *front, *rows]))
    return list(dict.fromkeys([*first, *front[-1:], *front[:: 1 + len(front) // _MOST_LABELS]]))


def _roles(
    found: Findings, points: dict[str, tuple[float, ...]], front: list[str], metrics: Sequence[str]
) -> list[Series]:
    """The points by the part that they play, most important last so that it is drawn on top."""
    pick, on_front, crowd = found.recommendation.design, set(front), len(points) > 100
    plain = [label for label in points if label != pick and label in found.candidates]
    roles = (
        ("Dominated", charts.GREY, "circle-open", 4 if crowd else 8, [k for k in plain if k not in on_front]),
        ("Pareto front", charts.BLUE, "circle", 6 if crowd else 9, [k for k in plain if k in on_front]),
        ("Reference", charts.BLACK, "diamond", 9, [k for k in points if k not in found.candidates]),
        ("Pick", charts.VERMILLION, "star", 14, [k for k in points if k == pick]),
    )

    def hover(label: str) -> str:
        row, area_unit = found.group.rows[label], found.group.area_unit
        return "\n".join(
            [label, *(f"{ALL_COLUMNS[m].label}: {quantity(m, figure(row, m), area_unit)}" for m in metrics)]
        )

    return [
        Series(name, colour, [points[label] for label in labels], marker, size, hover=list(map(hover, labels)))
        for name, colour, marker, size, labels in roles
        if labels
    ]
