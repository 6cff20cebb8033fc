"""Charts as data. Plotly draws them in the page and matplotlib in files, so both show the same thing."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass, field

from dse.analysis.metrics import number

# The palette of Okabe and Ito, which colour-blind readers can tell apart. Shapes repeat what colours say.
BLUE, VERMILLION, GREEN, ORANGE, PURPLE, SKY, BLACK = PALETTE = (
    *("#0072B2", "#D55E00", "#009E73", "#E69F00"),
    *("#CC79A7", "#56B4E9", "#000000"),
)
GREY = "#8C939D"
OUTLINES = ("circle-open", "square-open", "triangle-up-open", "triangle-down-open", "diamond-open", "x-open")
_LOG_STEPS = {10: (1, 2, 3, 5, 7), 30: (1, 2, 3, 5), 300: (1, 2, 5)}
"""The ticks in each decade of a log axis whose ends are less than this factor apart."""


@dataclass(frozen=True)
class Axis:
    title: str
    low: float
    high: float
    log: bool
    ticks: list[tuple[float, str]]
    fixed: bool = False
    """Whether only the ticks have names, so that zooming in adds no others."""

    def share(self, value: float) -> float:
        """How far along the axis the value lies, from 0 to 1."""
        scale = math.log if self.log else float
        return (scale(value) - scale(self.low)) / (scale(self.high) - scale(self.low))


def axis(title: str, values: Sequence[float], padding: float = 0.1, whole: bool = False) -> Axis:
    """An axis, logarithmic where the values span a factor of 20 or mostly lie low. A `whole` one shows counts."""
    low, high = min(values), max(values)
    huddled = statistics.median(values) - low < (high - low) / 5
    if low > 0 and high / low > (4 if huddled else 20) and not whole:
        low, high = low / (high / low) ** padding, high * (high / low) ** padding
        decades = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
        steps = next((steps for span, steps in _LOG_STEPS.items() if high / low < span), (1,))
        ticks = [step * 10.0**decade for decade in decades[:: 1 + len(decades) // 9] for step in steps]
        return Axis(f"{title}, log scale", low, high, True, [(t, number(t)) for t in ticks if low <= t <= high])
    span = max(high - low, 0.02 * abs(high)) or 1
    middle, signed = (low + high) / 2, low < 0
    low, high = middle - (0.5 + padding) * span, middle + (0.5 + padding) * span
    magnitude = 10.0 ** math.floor(math.log10(span / 6))
    step = max(whole, next(factor * magnitude for factor in (1, 2, 5, 10) if span / (factor * magnitude) <= 6))
    first = math.ceil(low / step)
    ticks = [index * step for index in range(first if signed else max(0, first), math.floor(high / step) + 1)]
    return Axis(title, low, high, False, [(tick, number(tick)) for tick in ticks], fixed=whole)


Whisker = tuple[tuple[float, float], tuple[float, float]]
"""The two ends of a line that shows a spread."""


@dataclass(frozen=True)
class Series:
    name: str
    """The name in the legend. A series with an empty name is not listed there."""
    colour: str
    points: Sequence[tuple[float, ...]]
    marker: str | None = "circle"
    """The shape: circle, diamond, square, triangle-up, triangle-down, x or star, each also with `-open`."""
    size: float = 9
    line: str | None = None
    """How the points are joined: `steps`, `straight`, `dotted`, or None for not at all."""
    hover: Sequence[str] = ()
    under: Sequence[str] = ()
    """The names of other series in the legend. A click on any of them hides this one too."""
    whiskers: Sequence[Whisker] = ()
    """The spread of noise around the points."""
    wider: float = 0
    """The pixels that the line is wider than usual, so that it shows beneath others that run the same way."""


@dataclass(frozen=True)
class Label:
    text: str
    at: tuple[float, ...]


@dataclass(frozen=True)
class Chart:
    name: str
    """The name for the chart's files."""
    title: str
    caption: str
    footnote: str = field(default="", kw_only=True)
    """What qualifies the figures. An exported figure has no caption, so this is drawn below it."""


@dataclass(frozen=True)
class Bar:
    label: str
    value: float
    text: str
    colour: str
    amounts: tuple[float, ...] = ()
    """The length of each of the bar's segments."""
    spread: tuple[float, float] | None = None
    """The ends of a whisker that shows the spread of noise."""


@dataclass(frozen=True)
class BarSegment:
    """A segment that every bar of a chart has."""

    name: str
    colour: str


@dataclass(frozen=True)
class Bars(Chart):
    axis_title: str
    bars: list[Bar]
    mark: float | None = None
    """A value to draw a line at."""
    parts: Sequence[BarSegment] = ()
    kind: str = "bars"


@dataclass(frozen=True)
class Plot(Chart):
    x: Axis
    y: Axis
    series: list[Series]
    labels: list[Label] = field(default_factory=list)
    kind: str = "plot"


@dataclass(frozen=True)
class Plane3D:
    """A horizontal plane in a 3D plot."""

    name: str
    colour: str
    height: float


@dataclass(frozen=True)
class Plot3D(Chart):
    """A 3D scatter plot. Points, ticks and planes are shares of each axis, as it has no reliable log scale."""

    axes: list[Axis]
    series: list[Series]
    planes: list[Plane3D]
    labels: list[Label]
    kind: str = "space"
