"""Keeps every line of a plot in sight where several run the same way, as throughput and fmax often do."""

from bisect import bisect_right
from dataclasses import replace
from itertools import pairwise

from dse.report.charts.chart import Plot, Series

_SAMPLES = 40
_TOUCHING = 0.005
"""Lines that are closer than this share of the plot's height cover each other."""
_RIM_PX = 3.5
_WIDEST_PX = 14


def with_lines_apart(plot: Plot) -> Plot:
    """The plot with each line wider than the later ones that cover a stretch of it, so that its rims show."""
    heights = {index: _heights(plot, each) for index, each in enumerate(plot.series) if _is_a_line(each)}
    depths: dict[int, int] = {}
    for index in reversed(heights):
        above = [depth for other, depth in depths.items() if _run_together(heights[index], heights[other])]
        depths[index] = max(above, default=-1) + 1
    deepest = max(depths.values(), default=0)
    if not deepest:
        return plot
    step = min(_RIM_PX, _WIDEST_PX / deepest)
    series = [replace(each, wider=step * depths.get(index, 0)) for index, each in enumerate(plot.series)]
    return replace(plot, series=series)


def _is_a_line(series: Series) -> bool:
    return series.line in ("straight", "steps") and len(series.points) > 1


def _heights(plot: Plot, line: Series) -> list[float | None]:
    """The line's share of the plot's height at even steps across the plot, and None beyond its ends."""
    corners = [(plot.x.share(x), plot.y.share(y)) for x, y in line.points]
    corners.sort(key=lambda corner: corner[0])
    across = [x for x, _ in corners]

    def height(x: float) -> float | None:
        after = bisect_right(across, x)
        if not 0 < after < len(corners):
            return None
        (left, start), (right, end) = corners[after - 1], corners[after]
        return start if line.line == "steps" else start + (end - start) * (x - left) / (right - left)

    return [height(sample / _SAMPLES) for sample in range(_SAMPLES + 1)]


def _run_together(first: list[float | None], second: list[float | None]) -> bool:
    touching = (a is not None and b is not None and abs(a - b) < _TOUCHING for a, b in zip(first, second, strict=True))
    return any(map(all, pairwise(touching)))
