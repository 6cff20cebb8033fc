"""Charts as SVG, PNG and PDF, drawn by matplotlib. The same chart always gives the same bytes."""

import io
from collections.abc import Sequence
from typing import Any

import matplotlib
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from mpl_toolkits.mplot3d import art3d, proj3d  # type: ignore[import-untyped]

from dse.analysis.metrics import number
from dse.report import labels
from dse.report.charts import Bars, Chart, Label, Plot, Series, Space

_DPI = 96
_POINTS = 72 / _DPI
"""Per pixel."""

_MARKERS = {"circle": "o", "circle-open": "o", "diamond": "D", "square": "s", "triangle-up": "^", "star": "*"}
_STYLE: dict[Any, Any] = {
    "font.family": "DejaVu Sans",
    "font.size": labels.FONT_PX * _POINTS,
    "axes.labelsize": 12 * _POINTS,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#E4E7EB",
    "legend.frameon": False,
    "text.parse_math": False,
    "text.usetex": False,
    "pdf.fonttype": 42,  # publishers refuse the default, Type 3
    "svg.hashsalt": "dse",
}
_BACKING = {"facecolor": "white", "edgecolor": "none", "alpha": 0.85, "pad": 0.2}
_UNDATED = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}


def draw(chart: Chart, formats: Sequence[str]) -> dict[str, bytes]:
    with matplotlib.rc_context(_STYLE):
        frame = chart.frame
        figure = Figure(figsize=(frame.width / _DPI, frame.height / _DPI), dpi=_DPI)
        width, height = frame.inner
        box = (frame.left / frame.width, frame.bottom / frame.height, width / frame.width, height / frame.height)
        if isinstance(chart, Bars):
            _bars(figure.add_axes(box), chart)
        elif isinstance(chart, Plot):
            _plot(figure.add_axes(box), chart)
        elif isinstance(chart, Space):
            _space(figure, chart)
        drawn = {}
        for suffix in formats:
            buffer = io.BytesIO()
            figure.savefig(buffer, format=suffix, dpi=300, metadata=_UNDATED.get(suffix))
            drawn[suffix] = buffer.getvalue()
    return drawn


def _bars(axes: Axes, chart: Bars) -> None:
    places = range(len(chart.bars))
    drawn = axes.barh(places, [bar.value for bar in chart.bars], 0.7, color=[bar.colour for bar in chart.bars])
    axes.bar_label(drawn, [bar.text for bar in chart.bars], padding=3, bbox=_BACKING)
    axes.set_yticks(places, [bar.label for bar in chart.bars])
    axes.tick_params(axis="y", length=0)
    axes.set(xlim=(0, chart.high), ylim=(len(places) - 0.5, -0.5), xlabel=chart.axis_title)
    axes.locator_params(axis="x", nbins=4)
    axes.xaxis.set_major_formatter(lambda value, _: number(value))
    axes.grid(axis="x")
    if chart.mark is not None:
        axes.axvline(chart.mark, color="black", linewidth=0.8, linestyle="--")


def _plot(axes: Axes, chart: Plot) -> None:
    axes.set(xscale="log" if chart.x.log else "linear", yscale="log" if chart.y.log else "linear")
    handles = [_series(axes, series) for series in chart.series]
    for drawn, scale in ((axes.xaxis, chart.x), (axes.yaxis, chart.y)):
        drawn.set_ticks([tick for tick, _ in scale.ticks], [text for _, text in scale.ticks])
        drawn.set_label_text(scale.title)
    axes.set(xlim=(chart.x.low, chart.x.high), ylim=(chart.y.low, chart.y.high))
    axes.minorticks_off()
    axes.grid()
    for label in chart.labels:
        _label(axes, label, "data", backed=True)
    named = {series.name: handle for series, handle in zip(chart.series, handles, strict=True) if series.name}
    if chart.legend_below:
        axes.figure.legend(list(named.values()), list(named), loc="lower center", ncols=2, columnspacing=1)
    else:
        axes.legend(list(named.values()), list(named), loc="lower left", bbox_to_anchor=(0, 1), ncols=4, borderpad=0)


def _series(axes: Any, series: Series, **extra: Any) -> Line2D:
    line: Line2D = axes.plot(
        *zip(*series.points, strict=True),
        color=series.colour,
        marker=_MARKERS.get(series.marker or ""),
        markersize=series.size * _POINTS * {"star": 1.2, "diamond": 0.85}.get(series.marker or "", 1),
        markerfacecolor="none" if series.marker == "circle-open" else series.colour,
        linestyle="-" if series.line else "none",
        linewidth=1.2,
        drawstyle="steps-post" if series.line == "steps" else "default",
        **extra,
    )[0]
    return line


def _label(axes: Axes, label: Label, coordinates: str, backed: bool = False) -> None:
    def annotate(text: str, offset: labels.Point, **style: Any) -> None:
        points = (offset[0] * _POINTS, offset[1] * _POINTS)
        axes.annotate(text, label.at, points, coordinates, "offset points", annotation_clip=False, **style)

    annotate(
        label.text, label.placement.anchor, ha=label.placement.align, va="center", bbox=_BACKING if backed else None
    )
    if label.placement.leader:
        line = {"arrowstyle": "-", "color": "#444B55", "linewidth": 0.6, "shrinkA": 0, "shrinkB": 3}
        annotate("", label.placement.leader, arrowprops=line)


def _space(figure: Figure, chart: Space) -> None:
    axes: Any = figure.add_axes((0, 0.04, 0.8, 0.96), projection="3d", computed_zorder=False)
    axes.view_init(elev=18, azim=-58)
    for drawn, scale in zip((axes.xaxis, axes.yaxis, axes.zaxis), chart.axes, strict=True):
        drawn.set_ticks([tick for tick, _ in scale.ticks], [text for _, text in scale.ticks])
        drawn.set_label_text(scale.title)
        drawn.labelpad = 8
    axes.set(xlim=(0, 1), ylim=(0, 1), zlim=(0, 1))
    legend: dict[str, Artist] = {}
    for series in chart.series:
        legend[series.name] = _series(axes, series, zorder=5)
        xs, ys, zs = zip(*series.points, strict=True)
        near, far = [0] * len(xs), [1] * len(xs)
        for wall in ((near, ys, zs), (xs, far, zs), (xs, ys, near)):
            axes.plot(*wall, ".", color=series.colour, alpha=0.3, markersize=4)
    for plane in chart.planes:
        corners = [(x, y, plane.height) for x, y in ((0, 0), (1, 0), (1, 1), (0, 1))]
        axes.add_collection3d(art3d.Poly3DCollection([corners], facecolor=plane.colour, alpha=0.14), autolim=False)
        legend[plane.name] = Patch(color=plane.colour, alpha=0.3)
    figure.legend(list(legend.values()), list(legend), loc="upper right")

    # Labels go on a flat layer above the box, away from its ticks, once the projection is known.
    figure.draw_without_rendering()
    layer = figure.add_axes((0.17, 0.22, 0.47, 0.66))
    layer.set_axis_off()
    bounds = layer.get_window_extent()

    def on_layer(point: Sequence[float]) -> labels.Point:
        x, y = axes.transData.transform(proj3d.proj_transform(*point, axes.get_proj())[:2])
        return x - bounds.x0, y - bounds.y0

    named = [(text, on_layer(point)) for text, point in chart.labels]
    points = [on_layer(point) for series in chart.series for point in series.points]
    for (text, (x, y)), spot in zip(named, labels.place(named, points, (bounds.width, bounds.height)), strict=True):
        if spot:
            _label(layer, Label(text, (x / bounds.width, y / bounds.height), spot), "axes fraction")
