"""Scatter plots of one target's designs, on two metrics and on three."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations, cycle

from dse.analysis.findings import Findings
from dse.analysis.load.table_row import Rows, figure, having
from dse.analysis.metrics import ALL_COLUMNS, AT_POWER_CLOCK, noun, number, quantity
from dse.analysis.ranking import pareto_front
from dse.report.charts import chart
from dse.report.charts.bars import marked
from dse.report.charts.chart import Axis, Label, Plane3D, Plot, Plot3D, Series, axis
from dse.report.charts.whiskers import with_meaning, with_whiskers
from dse.report.names import joint_name, short_names
from dse.report.style import Style
from dse.report.tables.captions import footnote

_LABEL_ALL_UP_TO = 30
_MOST_LABELS = 10
_MOST_IN_HOVER = 6
_CROWD = 100
"""Among more rows than this, marks are small, and only those of the front and the pick have whiskers."""
_FRONT = "Pareto front"

Position = tuple[float, ...]


def tradeoff_charts(found: Findings, style: Style) -> Iterator[Plot]:
    """One plot for each pair of metrics that a front uses."""
    pairs: dict[frozenset[str], tuple[str, str]] = {}
    for wanted in found.fronts:
        for pair in combinations(wanted.metrics, 2):
            pairs.setdefault(frozenset(pair), pair)
    named = {*found.candidates, *found.references}
    shown = {label: row for label, row in found.group.rows.items() if label in named}
    quoted = found.group.quoted
    within = " within the limits" if found.recommendation.limits else ""
    for x, y in pairs.values():
        rows = having(shown | quoted, x, y)
        front = pareto_front(found.fitting, (x, y)).designs
        points: dict[str, Position] = {label: (figure(row, x), figure(row, y)) for label, row in rows.items()}
        hover = _hover(found, points, (x, y))
        own = {label: point for label, point in points.items() if label not in quoted}
        by_design = _by_design(found, own, hover, style)
        marks = by_design or _by_role(found, own, hover, front, style)
        leading = {*front, found.recommendation.design}
        noisy = [rows[label] for label in own if len(own) <= _CROWD or label in leading]
        marks = with_whiskers(marks, noisy, x, y)
        if others := [label for label in points if label in quoted]:
            places, texts = [points[label] for label in others], [hover[label] for label in others]
            marks.append(Series("Quoted", chart.BLACK if by_design else chart.PURPLE, places, "square", hover=texts))
        ends = [end for series in marks for whisker in series.whiskers for end in whisker]
        colour = chart.GREY if by_design else chart.SKY
        stairs = Series("", colour, [points[label] for label in front], marker=None, line="steps", under=[_FRONT])
        corner = (
            f"{'top' if ALL_COLUMNS[y].better == 'higher' else 'bottom'} "
            f"{'right' if ALL_COLUMNS[x].better == 'higher' else 'left'}"
        )
        yield Plot(
            f"front-{x}-{y}",
            f"{ALL_COLUMNS[y].label} against {noun(x)} on {found.group.name}",
            f"Best is {corner}." + (f" The steps are the Pareto front{within}." if front else ""),
            _axis(f"{found.group.heading(x)} on {found.group.name}", rows, x, [end[0] for end in ends]),
            _axis(found.group.heading(y), rows, y, [end[1] for end in ends]),
            [stairs, *marks],
            _labels(found, points, front, (x, y)),
            footnote=with_meaning(footnote(found, rows, (x, y)), noisy, (x, y)),
        )


def space_charts(found: Findings, style: Style) -> Iterator[Plot3D]:
    """3D plots of area, power and throughput. Without power, as on most FPGA flows, flip-flops take its axis."""
    group = found.group
    usual = ("area", group.first_of("power_mw", "ffs"), group.first_of("throughput_gbps", "fmax_mhz"))
    triples: list[tuple[str, ...]] = [front.metrics for front in found.fronts if len(front.metrics) == 3]
    for metrics in triples or [tuple(filter(None, usual))]:
        rows = having(found.candidates, *metrics)
        if len(metrics) < 3 or len(rows) < 2:
            continue
        front = pareto_front(found.fitting, metrics).designs
        axes = [_axis(group.heading(metric), rows, metric) for metric in metrics]
        points = {
            label: tuple(scale.share(figure(row, metric)) for scale, metric in zip(axes, metrics, strict=True))
            for label, row in rows.items()
        }
        planes = [
            Plane3D(f"Plane at {number(plane.middle_gbps)} Gbps", colour, axes[2].share(plane.middle_gbps))
            for plane, colour in zip(found.planes, cycle((chart.GREEN, chart.ORANGE, chart.PURPLE, chart.SKY)))
            if metrics[2] == "throughput_gbps" and axes[2].low <= plane.middle_gbps <= axes[2].high
        ]
        yield Plot3D(
            f"space-{'-'.join(metrics)}",
            f"{ALL_COLUMNS[metrics[0]].label}, {noun(metrics[1])} and {noun(metrics[2])} on {group.name}",
            "Drag to rotate. The faint dots are each design's projections on the walls.",
            [Axis(a.title, 0, 1, False, [(a.share(tick), text) for tick, text in a.ticks]) for a in axes],
            _by_role(found, points, _hover(found, points, metrics), front, style),
            planes,
            _labels(found, points, front, metrics),
            footnote=footnote(found, rows, metrics),
        )


def _axis(title: str, rows: Rows, metric: str, others: Sequence[float] = ()) -> Axis:
    values = [figure(row, metric) for row in rows.values()]
    return axis(title, [*values, min(others), max(others)] if others else values)


def _stacks(points: Mapping[str, Position]) -> dict[Position, list[str]]:
    """The rows at each point."""
    stacks = defaultdict(list)
    for label, point in points.items():
        stacks[point].append(label)
    return stacks


def _labels(found: Findings, points: Mapping[str, Position], front: list[str], metrics: Sequence[str]) -> list[Label]:
    """Name every point of a small table. Of a large one, the pick, the reference, prior work and some of the front."""
    wanted = [label for label in (found.recommendation.design, *found.references[:1]) if label and label in points]
    if len(points) <= _LABEL_ALL_UP_TO:
        wanted += [*front, *points]
    else:
        wanted += [*front[-1:], *front[:: 1 + len(front) // _MOST_LABELS]]
        wanted += [label for label in found.group.quoted if label in points][:_LABEL_ALL_UP_TO]
    stacks = _stacks(points)
    named = {points[label]: stacks[points[label]] for label in wanted}
    names = short_names(label for stack in named.values() for label in stack[:_MOST_IN_HOVER])
    for label, row in found.group.quoted.items():
        if label in names and row.technology and row.technology not in names[label]:
            names[label] += f" ({row.technology})"
    labels = []
    for point, stack in named.items():
        name = joint_name([names.get(label, label) for label in stack])
        # Rows at one point share a mark only if it is true of them all. The footnote tells the others apart.
        marks = {marked(name, found, label, metrics) for label in stack}
        labels.append(Label(marks.pop() if len(marks) == 1 else name, point))
    return labels


def _hover(found: Findings, points: Mapping[str, Position], metrics: Sequence[str]) -> dict[str, str]:
    """The hover text of each row: the names of all rows at its point, and their figures."""
    rows = found.group.rows | found.group.quoted
    texts: dict[str, str] = {}
    for stack in _stacks(points).values():
        lines = [found.qualified.named(label, metrics) for label in stack[:_MOST_IN_HOVER]]
        if len(stack) > len(lines):
            lines.append(f"and {len(stack) - len(lines):,} more")
        row = rows[stack[0]]
        if len(stack) == 1 and (source := ", ".join(filter(None, (row.technology, row.citation)))):
            lines.append(source)
        for metric in metrics:
            amount = quantity(metric, figure(row, metric), found.group.area_unit)
            if metric in AT_POWER_CLOCK and row.power_clock_mhz:
                amount += f" at {number(row.power_clock_mhz)} MHz"
            lines.append(f"{ALL_COLUMNS[metric].label}: {amount}")
        texts |= dict.fromkeys(stack, "\n".join(lines))
    return texts


def _by_role(
    found: Findings, points: Mapping[str, Position], hover: Mapping[str, str], front: list[str], style: Style
) -> list[Series]:
    """The points by the part that they play, most important last so that it is drawn on top."""
    pick = found.recommendation.design if style.star else None
    on_front, crowd = set(front), len(points) > _CROWD
    plain = [label for label in points if label != pick and label in found.fitting]
    outside = [label for label in points if label in found.candidates and label not in found.fitting]
    roles = (
        ("Outside the limits", chart.GREY, "x", 4 if crowd else 7, outside),
        ("Dominated", chart.GREY, "circle-open", 4 if crowd else 8, [k for k in plain if k not in on_front]),
        (_FRONT, chart.BLUE, "circle", 6 if crowd else 9, [k for k in plain if k in on_front]),
        ("Reference", chart.BLACK, "diamond", 9, [k for k in points if k not in found.candidates]),
        ("Pick", chart.VERMILLION, "star", 14, [k for k in points if k == pick]),
    )
    return [
        Series(name, colour, [points[label] for label in labels], marker, size, hover=[hover[k] for k in labels])
        for name, colour, marker, size, labels in roles
        if labels
    ]


def _by_design(found: Findings, points: Mapping[str, Position], hover: Mapping[str, str], style: Style) -> list[Series]:
    """A colour for each design and a shape for each constraint, where a few designs have a few rows each.

    The shapes are outlines, so that those at one point all show.
    """
    rows = {label: found.group.rows[label] for label in points}
    designs = list(dict.fromkeys(row.design for row in rows.values()))
    constraints = list(dict.fromkeys(row.constraint for row in rows.values()))
    if len(designs) == len(rows) or len(designs) > len(chart.PALETTE) or len(constraints) > len(chart.OUTLINES):
        return []
    colours = dict(zip(designs, chart.PALETTE, strict=False))
    shapes = dict(zip(constraints, chart.OUTLINES, strict=False))
    names = short_names(designs)
    for label in found.references[:1]:
        if label in rows:
            names[rows[label].design] += " (reference)"

    series = []
    for design, colour in colours.items():
        own = sorted(points[label] for label, row in rows.items() if row.design == design)
        series.append(Series(names[design], colour, own, marker=None, line="dotted"))
    series += [Series(constraint, chart.BLACK, [], shape) for constraint, shape in shapes.items()]
    for label, row in rows.items():
        mark = Series("", colours[row.design], [points[label]], shapes[row.constraint], 10, hover=[hover[label]])
        series.append(replace(mark, under=[names[row.design], row.constraint]))
    pick = found.recommendation.design
    if style.star and pick and pick in points:
        series.append(Series("Pick", chart.VERMILLION, [points[pick]], "star-open", 22, hover=[hover[pick]]))
    return series
