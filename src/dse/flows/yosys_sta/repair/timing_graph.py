"""A netlist with a smooth surrogate for its period, to guide timing repair. No reported figure comes from here.

The period is the longest path, which says nothing of the next longest. So each path gets the weight
exp(delay / softness), and the cost is the sum over all paths. That sum factors at every net into the weight of the
paths that lead to it (`early`) and of those that go on from it (`late`), so the worth of a local change is a local
calculation. Both are pairs, for a rising and a falling edge.

Sums use `fsum`, because `sum` rounds differently from one Python version to the next.
"""

from bisect import bisect
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from math import exp, fsum, log

from dse.flows.yosys_sta.repair.cell_timing import Patches, Setup
from dse.sim.logic import depth_first

SLEW_COST = 0.25
"""The share of a slew that comes back as delay in the next gate. `early` includes it, and `late` takes it out again."""

Pair = tuple[float, float]
Literal = int
"""Twice the number of a logical signal, plus 1 for its complement."""
FlatArc = tuple[int, int, int, list[float], list[float], Patches]
"""An input's number, its edge, the output's edge, and the fields of a `Grid`. The inner loops need a plain tuple."""


@dataclass(frozen=True, eq=False, slots=True)
class Cell:
    """A gate, or without inputs what launches paths: a flip-flop, a port or a constant."""

    name: str
    arcs: tuple[FlatArc, ...] = ()
    farads: tuple[float, ...] = ()
    truth: int = 0
    area: float = 0
    is_pinned: bool = False
    """Whether it has one instance, which is neither replaced nor cloned."""


@dataclass(eq=False, slots=True)
class Pin:
    net: "Net"
    farads: float
    gate: "Net | None" = None
    """The net that this pin's gate drives. None where paths end."""
    setups: Sequence[Setup] = ()
    late: Pair = (0.0, 0.0)


@dataclass(eq=False, slots=True)
class Net:
    """A net with the cell that drives it."""

    cell: Cell
    literal: Literal
    inputs: list[Pin] = field(default_factory=list)
    sinks: list[Pin] = field(default_factory=list)
    early: Pair = (1.0, 1.0)
    late: Pair = (0.0, 0.0)
    slew: Pair = (0.0, 0.0)
    load: float = 0.0
    drag: float = 0.0
    """How much the logarithm of `early` grows for each farad of load."""

    def cost(self, late: Pair | None = None) -> float:
        """The cost of the paths through this net, or of those among them that go on with the weight `late`."""
        rise, fall = late or self.late
        return self.early[0] * rise + self.early[1] * fall

    def slowing(self, farads: float) -> float:
        """About how many times heavier its paths get with that much more load."""
        return _weight(self.drag * farads)


def gate(cell: Cell, literal: Literal, sources: Sequence[Net]) -> Net:
    """The net that a new gate drives. The gate's pins are not yet among the sinks of its sources."""
    net = Net(cell, literal)
    net.inputs = [Pin(source, farads, net) for source, farads in zip(sources, cell.farads, strict=True)]
    return net


_CLOCK = Net(Cell("clock"), -2)


def _weight(exponent: float) -> float:
    """`exp` without overflow. An absurd load gives a weight that no move can gain from."""
    return exp(exponent if exponent < 300 else 300)


class Timer:
    def __init__(self, softness: float) -> None:
        self.rate = 1 / softness

    def drive(self, cell: Cell, early: Sequence[Pair], slews: Sequence[Pair], load: float) -> tuple[Pair, Pair]:
        """`early` and `slew` at the output of a cell. As in OpenSTA, the slew is the worst of any arc."""
        total, slew, rate = [0.0, 0.0], [0.0, 0.0], self.rate
        for pin, source_edge, edge, slew_steps, load_steps, patches in cell.arcs:
            slew_in = slews[pin][source_edge]
            a, b, c, d, e, f, g, h = patches[bisect(slew_steps, slew_in)][bisect(load_steps, load)]
            delay = a + (b - SLEW_COST) * slew_in + (c + d * slew_in) * load
            total[edge] += early[pin][source_edge] * _weight(rate * delay)
            slew_out = e + f * slew_in + (g + h * slew_in) * load
            if slew_out > slew[edge]:
                slew[edge] = slew_out
        rate *= SLEW_COST
        return (total[0] * _weight(rate * slew[0]), total[1] * _weight(rate * slew[1])), (slew[0], slew[1])

    def forward(self, net: Net) -> None:
        """Update a net's load, `early` and slew from the inputs of its gate."""
        sources = [pin.net for pin in net.inputs] or [_CLOCK]
        net.load = fsum([pin.farads for pin in net.sinks])
        net.early, net.slew = self.drive(net.cell, [s.early for s in sources], [s.slew for s in sources], net.load)

    def backward(self, net: Net) -> None:
        """Update `late` and `drag` of a net from its sinks, and `late` of its gate's inputs."""
        net.late = total_late(net.sinks)
        sources = [pin.net for pin in net.inputs] or [_CLOCK]
        late = [[0.0, 0.0] for _ in sources]
        rate, load = self.rate, net.load
        total = drag = 0.0
        for pin, source_edge, edge, slew_steps, load_steps, patches in net.cell.arcs:
            slew_in = sources[pin].slew[source_edge]
            a, b, c, d, _, _, g, h = patches[bisect(slew_steps, slew_in)][bisect(load_steps, load)]
            delay = a + (b - SLEW_COST) * slew_in + (c + d * slew_in) * load + SLEW_COST * net.slew[edge]
            weight = net.late[edge] * _weight(rate * delay)
            late[pin][source_edge] += weight
            weight *= sources[pin].early[source_edge]
            total += weight
            drag += weight * (c + d * slew_in + SLEW_COST * (g + h * slew_in))
        net.drag = rate * drag / total if total else 0
        for sink, (rise, fall) in zip(net.inputs, late, strict=False):
            sink.late = (rise, fall)

    def time(self, nets: Sequence[Net], ends: Sequence[Pin]) -> float:
        """Scales `late` to a total cost of 1, and returns the smooth period. The nets are in topological order."""
        for net in nets:
            self.forward(net)
        for end in ends:
            end.late = self._setup_weights(end)
        cost = fsum(end.net.cost(end.late) for end in ends) or 1
        for end in ends:
            end.late = (end.late[0] / cost, end.late[1] / cost)
        for net in reversed(nets):
            self.backward(net)
        return log(cost) / self.rate

    def _setup_weights(self, end: Pin) -> Pair:
        late = [0.0, 0.0]
        for setup in end.setups:
            grid, slew = setup.grid, end.net.slew[setup.edge]
            a, b, _, _ = grid.patches[bisect(grid.slews, slew)][bisect(grid.loads, 0)]
            late[setup.edge] = max(late[setup.edge], _weight(self.rate * (a + (b - SLEW_COST) * slew)))
        return late[0], late[1]


def total_late(pins: Iterable[Pin]) -> Pair:
    rise = fall = 0.0
    for pin in pins:
        rise += pin.late[0]
        fall += pin.late[1]
    return rise, fall


def lineage(net: Net) -> Iterator[Net]:
    """The net, and those that it repeats through buffers and inverters."""
    yield net
    while len(net.inputs) == 1:
        net = net.inputs[0].net
        yield net


def in_order(ends: Sequence[Pin]) -> list[Net]:
    """Every net that leads to an end, after those that it depends on."""
    return depth_first([end.net for end in ends], lambda net: [pin.net for pin in net.inputs])
