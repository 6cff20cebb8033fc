"""The delays of a library's cells as timing repair reads them, in seconds and farads."""

from bisect import bisect
from dataclasses import dataclass, field

RISE, FALL = 0, 1

Patches = list[list[list[float]]]


@dataclass(frozen=True)
class Grid:
    """One or more tables over slew and load, as bilinear patches. A lookup is one formula."""

    slews: list[float]
    """Where one patch ends and the next begins."""
    loads: list[float]
    patches: Patches
    """By slew and load: a, b, c and d of `a + b slew + c load + d slew load`, for each table in turn."""

    def at(self, slew: float, load: float, table: int = 0) -> float:
        a, b, c, d = self.patches[bisect(self.slews, slew)][bisect(self.loads, load)][4 * table : 4 * table + 4]
        return a + b * slew + (c + d * slew) * load

    def earlier_by(self, seconds: float) -> "Grid":
        """Return the grid with that much taken off its first table."""
        return Grid(self.slews, self.loads, [[[a - seconds, *rest] for a, *rest in row] for row in self.patches])


@dataclass(frozen=True)
class Arc:
    """The way from an edge at an input to an edge at an output."""

    source: str
    source_edge: int
    edge: int
    grid: Grid
    """The delay, then the output's slew."""


@dataclass(frozen=True)
class Setup:
    """The setup or recovery time for one edge of a flip-flop's input."""

    edge: int
    grid: Grid


@dataclass(frozen=True)
class PinTiming:
    farads: float
    arcs: list[Arc]
    setups: list[Setup]


@dataclass(frozen=True)
class CellTiming:
    area: float | None
    pins: dict[str, PinTiming]
    inputs: list[str]
    outputs: list[str]
    truth: int | None
    """The truth table of a gate with one output, in the form of `dse.sim.logic`."""
    truths: dict[str, int] = field(default_factory=dict)
    """The truth table of each output of a gate that has several, such as a full adder."""


def passing(farads: float, seconds: float = 0) -> CellTiming:
    """A stand-in gate from A to Y with that load and delay. It has no area, and hands its input's slew on."""
    grid = Grid([], [], [[[seconds, 0, 0, 0, 0, 1, 0, 0]]])
    arcs = [Arc("A", edge, edge, grid) for edge in (RISE, FALL)]
    return CellTiming(0, {"A": PinTiming(farads, [], []), "Y": PinTiming(0, arcs, [])}, ["A"], ["Y"], 0b10)


Delays = dict[str, CellTiming]
"""Each cell's timing by its name. This is what `delays.json` holds."""
