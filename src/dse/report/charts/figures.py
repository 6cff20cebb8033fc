"""Charts as SVG, PNG and PDF, drawn by matplotlib. The same chart always gives the same bytes."""

import io
import math
import multiprocessing
import os
import signal
import sys
import textwrap
import threading
import zlib
from collections.abc import Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from itertools import pairwise, repeat
from typing import Any

import matplotlib
import matplotlib.style
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import get_registered_canvas_class
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.transforms import Bbox, offset_copy
from mpl_toolkits.mplot3d import art3d, proj3d  # type: ignore[import-untyped]

from dse.analysis.metrics import number
from dse.engine.runner import usable_cores
from dse.model.row import Row
from dse.report.charts import labels
from dse.report.charts.chart import Bars, Chart, Label, Plot, Plot3D, Series
from dse.report.charts.font import font_families
from dse.report.tables.tabular import printable

_DPI = 96
_POINTS = 72 / _DPI
"""The typographic points in one pixel."""

_LABEL_LINE = 34

_WIDTH = 560
_LEGEND_LINE = 18
"""The height of a legend's line in pixels. All sizes are fixed, so labels can be placed ahead of drawing."""

_MARKERS = {
    "circle": "o",
    "diamond": "D",
    "square": "s",
    "triangle-up": "^",
    "triangle-down": "v",
    "x": "X",
    "star": "*",
}
_STYLE: dict[Any, Any] = {
    "font.size": labels.FONT_PX * _POINTS,
    "axes.labelsize": 12 * _POINTS,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.titley": 1.0,
    "grid.color": "#E4E7EB",
    "legend.frameon": False,
    "text.parse_math": False,
    "text.usetex": False,
    "text.hinting": "no_hinting",  # it takes time, and shows only at a screen's resolution
    "pdf.fonttype": 42,  # publishers refuse the default, Type 3
    "svg.hashsalt": "dse",
}
_BACKING = {"facecolor": "white", "edgecolor": "none", "alpha": 0.85, "pad": 0.2}
_WHOLE = (0, 0, 1, 1)
"""Anchors a legend to the figure itself, and not to a frame that also holds a footnote."""
_SAVING: dict[str, dict[str, Any]] = {
    "svg": {"metadata": {"Date": None}},
    "pdf": {"metadata": {"CreationDate": None}},
    "png": {"pil_kwargs": {"compress_type": zlib.Z_RLE}},  # two thirds of the time, on flat colours
}
_CHARTS_WORTH_A_PROCESS = 3


def draw_all(charts: Sequence[Chart], formats: Sequence[str]) -> list[dict[str, bytes]]:
    """Draw the charts on all cores. Only on Linux is it safe to fork, which spares each process matplotlib's import."""
    processes = min(usable_cores(), len(charts) // _CHARTS_WORTH_A_PROCESS)
    if processes < 2 or sys.platform != "linux":
        return [draw(chart, formats) for chart in charts]
    # What all processes need is made once, and the font's file is then this process's to remove.
    font_families()
    for suffix in formats:
        get_registered_canvas_class(suffix)
    with ProcessPoolExecutor(processes, multiprocessing.get_context("fork"), _follow_parent) as pool:
        return list(pool.map(draw, charts, repeat(formats)))


def _follow_parent() -> None:
    """Leave Ctrl-C to the parent process, and end when that does."""

    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    for ending in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, signal.SIG_DFL)
    threading.Thread(target=end_with_parent, daemon=True).start()


def draw(chart: Chart, formats: Sequence[str]) -> dict[str, bytes]:
    with matplotlib.rc_context(_STYLE | {"font.family": font_families()}):
        figure = Figure(dpi=_DPI)
        if isinstance(chart, Bars):
            _bars(figure, chart)
        elif isinstance(chart, Plot):
            _plot(figure, chart)
        elif isinstance(chart, Plot3D):
            _space(figure, chart)
        frame = _footnote(figure, chart.footnote) if chart.footnote else None
        drawn = {}
        for suffix in formats:
            buffer = io.BytesIO()
            figure.savefig(buffer, format=suffix, dpi=300, bbox_inches=frame, **_SAVING[suffix])
            drawn[suffix] = buffer.getvalue()
    return drawn


def _footnote(figure: Figure, text: str) -> Bbox:
    """Write the text below the figure. Returns the frame, in inches, that holds both."""
    width, height = figure.get_size_inches()
    lines = textwrap.wrap(printable(text), int(len(text) * width * _DPI / labels.text_width(text)))
    figure.text(0.015, -0.01, "\n".join(lines), va="top", color="#444B55")
    return Bbox.from_extents(0, -(labels.LINE_PX * len(lines) + 8) / _DPI, width, height)


def _framed(figure: Figure, left: float, height: float, legend: Sequence[str]) -> tuple[Axes, labels.Pixel, int]:
    """Size the figure for a plot of this height above a legend. Return axes, their size and the legend's columns."""
    entry = max((labels.text_width(name) + 34 for name in legend), default=_WIDTH)
    columns = max(1, int(_WIDTH // entry))
    bottom = 52 + _LEGEND_LINE * math.ceil(len(legend) / columns)
    width, whole = _WIDTH - left - 22, bottom + height + 10
    figure.set_size_inches(_WIDTH / _DPI, whole / _DPI)
    axes = figure.add_axes((left / _WIDTH, bottom / whole, width / _WIDTH, height / whole))
    # Where the titles' places are given, matplotlib need not measure every tick for them in every format.
    axes.xaxis.set_label_coords(0.5, -27 / height)
    axes.yaxis.set_label_coords((22 - left) / width, 0.5)
    return axes, (width, height), columns


def _legend(figure: Figure, handles: Mapping[str, Artist], columns: int) -> None:
    if handles:
        figure.legend(
            list(handles.values()),
            list(handles),
            loc="lower center",
            ncols=columns,
            columnspacing=1,
            bbox_to_anchor=_WHOLE,
        )


def _bars(figure: Figure, chart: Bars) -> None:
    left = min(_WIDTH * 0.6, max(labels.text_width(bar.label) for bar in chart.bars) + 10)
    axes, (width, _), columns = _framed(figure, left, 20 * len(chart.bars), [part.name for part in chart.parts])
    positions = range(len(chart.bars))
    colours = ["none" if chart.parts else bar.colour for bar in chart.bars]
    axes.barh(positions, [bar.value for bar in chart.bars], 0.7, color=colours)
    ends = [max(0, bar.value, *(bar.spread or ())) for bar in chart.bars]
    beside = offset_copy(axes.transData, figure, x=3, units="points")
    for position, (bar, end) in enumerate(zip(chart.bars, ends, strict=True)):
        axes.text(end, position, bar.text, transform=beside, va="center", bbox=_BACKING)
    whiskers = [[(end, y) for end in bar.spread] for y, bar in enumerate(chart.bars) if bar.spread]
    axes.add_collection(LineCollection(whiskers, colors="black", linewidths=0.9), autolim=False)
    for index, part in enumerate(chart.parts):
        starts = [sum(bar.amounts[:index]) for bar in chart.bars]
        axes.barh(positions, [bar.amounts[index] for bar in chart.bars], 0.7, starts, color=part.colour)
    _legend(figure, {part.name: Patch(color=part.colour) for part in chart.parts}, columns)

    room = 1 - (max(labels.text_width(bar.text) for bar in chart.bars) + 6) / width
    low = min(min(0, bar.value, *(bar.spread or ())) for bar in chart.bars)
    high = low + ((max(chart.mark or 0, *ends) - low) / max(room, 0.3) or 1)
    # The names are plain texts, as each tick is five objects that take far longer to make and to draw.
    axes.set_yticks([])
    for position, bar in enumerate(chart.bars):
        axes.text(-5 / width, position, bar.label, transform=axes.get_yaxis_transform(), ha="right", va="center")
    axes.set(
        xlim=(low, high),
        ylim=(len(positions) - 0.5, -0.5),
    )
    axes.set_xlabel(chart.axis_title, loc="center" if labels.text_width(chart.axis_title) < width else "right")
    axes.locator_params(axis="x", nbins=4)
    axes.xaxis.set_major_formatter(lambda value, _: number(value))
    axes.grid(axis="x")
    if chart.mark is not None:
        axes.axvline(chart.mark, color="black", linewidth=0.8, linestyle="--")


def _plot(figure: Figure, chart: Plot) -> None:
    left = 34 + max((labels.text_width(text) for _, text in chart.y.ticks), default=0)
    chart = replace(chart, labels=[replace(label, text=_wrapped(label.text)) for label in chart.labels])
    axes, size, columns = _framed(figure, left, 330, [series.name for series in chart.series if series.name])
    axes.set(xscale="log" if chart.x.log else "linear", yscale="log" if chart.y.log else "linear")
    handles = [_series(axes, series) for series in chart.series]
    for series in chart.series:
        if series.whiskers:
            axes.add_collection(LineCollection(series.whiskers, colors=series.colour, linewidths=2.6, alpha=0.3))
    for drawn, scale in ((axes.xaxis, chart.x), (axes.yaxis, chart.y)):
        drawn.set_ticks([tick for tick, _ in scale.ticks], [text for _, text in scale.ticks])
        drawn.set_label_text(scale.title)
    axes.set(xlim=(chart.x.low, chart.x.high), ylim=(chart.y.low, chart.y.high))
    axes.minorticks_off()
    axes.grid()
    for label, placement in zip(chart.labels, _placements(chart, size), strict=True):
        if placement:
            _label(axes, label, placement, "data", backed=True)
    named = {series.name: handle for series, handle in zip(chart.series, handles, strict=True) if series.name}
    _legend(figure, named, columns)


def _wrapped(text: str) -> str:
    return textwrap.fill(text, _LABEL_LINE, break_long_words=False, break_on_hyphens=False)


def _placements(chart: Plot, size: labels.Pixel) -> list[labels.Placement | None]:
    def pixels(point: Sequence[float]) -> labels.Pixel:
        return chart.x.share(point[0]) * size[0], chart.y.share(point[1]) * size[1]

    marks = {pixels(point) for series in chart.series if series.marker for point in series.points}
    stairs = [pixels(point) for series in chart.series if series.line == "steps" for point in series.points]
    corners = [corner for a, b in pairwise(stairs) for corner in (a, (b[0], a[1]), b)]
    return labels.place([(label.text, pixels(label.at)) for label in chart.labels], sorted(marks), size, corners)


def _series(axes: Any, series: Series, **extra: Any) -> Line2D:
    shape = (series.marker or "").removesuffix("-open")
    coordinates = list(zip(*series.points, strict=True)) or [(), ()]
    line: Line2D = axes.plot(
        *coordinates,
        color=series.colour,
        marker=_MARKERS.get(shape),
        markersize=series.size * _POINTS * {"star": 1.2, "diamond": 0.85}.get(shape, 1),
        markerfacecolor=series.colour if shape == series.marker else "none",
        linestyle={None: "none", "dotted": ":"}.get(series.line, "-"),
        linewidth=1.2 + series.wider * _POINTS,
        drawstyle="steps-post" if series.line == "steps" else "default",
        **extra,
    )[0]
    return line


def _label(axes: Axes, label: Label, placement: labels.Placement, coordinates: str, backed: bool = False) -> None:
    def annotate(text: str, offset: labels.Pixel, **style: Any) -> None:
        points = (offset[0] * _POINTS, offset[1] * _POINTS)
        axes.annotate(
            text, (label.at[0], label.at[1]), points, coordinates, "offset points", annotation_clip=False, **style
        )

    annotate(
        label.text, placement.anchor, ha=placement.align, va="center", ma="left", bbox=_BACKING if backed else None
    )
    if placement.leader:
        line = {"arrowstyle": "-", "color": "#444B55", "linewidth": 0.6, "shrinkA": 0, "shrinkB": 3}
        annotate("", placement.leader, arrowprops=line)


def _space(figure: Figure, chart: Plot3D) -> None:
    figure.set_size_inches(760 / _DPI, 560 / _DPI)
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
    figure.legend(list(legend.values()), list(legend), loc="upper right", bbox_to_anchor=_WHOLE)

    # Labels go on a flat layer above the box, away from its ticks, once the projection is known.
    figure.draw_without_rendering()
    layer = figure.add_axes((0.17, 0.22, 0.47, 0.66))
    layer.set_axis_off()
    bounds = layer.get_window_extent()

    def on_layer(point: Sequence[float]) -> labels.Pixel:
        x, y = axes.transData.transform(proj3d.proj_transform(*point, axes.get_proj())[:2])
        return x - bounds.x0, y - bounds.y0

    named = [(label.text, on_layer(label.at)) for label in chart.labels]
    points = [on_layer(point) for series in chart.series for point in series.points]
    for (text, (x, y)), spot in zip(named, labels.place(named, points, (bounds.width, bounds.height)), strict=True):
        if spot:
            _label(layer, Label(text, (x / bounds.width, y / bounds.height)), spot, "axes fraction")


def slack_plot(curves: Mapping[str, Sequence[Row]]) -> dict[str, bytes]:
    """Plot slack against requested frequency, after figures 3.2 to 3.5 of Farahmand (2016).

    Returns the image by its file suffix. A hollow point missed its clock.
    """
    with matplotlib.style.context(["tableau-colorblind10", {"text.parse_math": False}]):
        figure = Figure(figsize=(7, 4), layout="constrained")
        axes = figure.subplots()
        axes.axhline(0, color="black", linewidth=0.8)
        lines = []
        for rows in curves.values():
            points = [
                (row.requested_mhz, row.slack_ns) for row in rows if row.requested_mhz and row.slack_ns is not None
            ]
            lines += axes.plot([mhz for mhz, _ in points], [slack for _, slack in points], marker="o")
            if missed := [point for point in points if point[1] < 0]:
                axes.plot(*zip(*missed, strict=True), "o", color=lines[-1].get_color(), markerfacecolor="white")
        axes.set(xlabel="Requested frequency (MHz)", ylabel="Slack (ns)")
        axes.grid(alpha=0.3)
        axes.legend(lines, list(curves), frameon=False)
        images = {suffix: io.BytesIO() for suffix in ("svg", "png")}
        for suffix, image in images.items():
            figure.savefig(image, format=suffix, dpi=150)
    return {suffix: image.getvalue() for suffix, image in images.items()}
