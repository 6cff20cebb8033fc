"""A netlist with a smooth stand-in for its period, to guide timing repair. No reported figure comes from here.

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

SLEW_COST = 0.25
"""The share of a slew that comes back as delay in the next gate. `early` includes it, and `late` takes it out again."""

Pair = tuple[float, float]
Literal = int
"""Twice the number of a logical signal, plus 1 for its complement."""
Patches = list[list[list[float]]]
Arc = tuple[int, int, int, list[float], list[float], Patches]
"""An input, its edge, the output's edge, and a grid of delays and slews as `dse.netlist.delays` gives it."""
Setup = tuple[int, list[float], list[float], Patches]


@dataclass(frozen=True, eq=False, slots=True)
class Cell:
    """A gate, or without inputs what launches paths: a flip-flop, a port or a constant."""

    name: str
    arcs: tuple[Arc, ...] = ()
    farads: tuple[float, ...] = ()
    truth: int = 0
    area: float = 0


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
        """Of the paths through this net, or of those among them that go on with the weight `late`."""
        rise, fall = late or self.late
        return self.early[0] * rise + self.early[1] * fall

    def slowing(self, farads: float) -> float:
        """About how many times heavier its paths get with that much more load."""
        return _weight(self.drag * farads)


def gate(cell: Cell, literal: Literal, sources: Sequence[Net]) -> Net:
    """Its pins are not yet among the sinks of its sources."""
    net = Net(cell, literal)
    net.inputs = [Pin(source, farads, net) for source, farads in zip(sources, cell.farads, strict=True)]
    return net


_CLOCK = Net(Cell("clock"), -2)


def _weight(exponent: float) -> float:
    """An absurd load gives a weight that no move can gain from, and no overflow."""
    return exp(exponent if exponent < 300 else 300)


class Timer:
    def __init__(self, softness: float) -> None:
        self.rate = 1 / softness

    def drive(self, cell: Cell, early: Sequence[Pair], slews: Sequence[Pair], load: float) -> tuple[Pair, Pair]:
        """`early` and `slew` at the output of a cell. As in OpenSTA, the slew is the worst of any arc."""
        total, slew, rate = [0.0, 0.0], [0.0, 0.0], self.rate
        for pin, cause, edge, xs, ys, patches in cell.arcs:
            x = slews[pin][cause]
            a, b, c, d, e, f, g, h = patches[bisect(xs, x)][bisect(ys, load)]
            total[edge] += early[pin][cause] * _weight(rate * (a + (b - SLEW_COST) * x + (c + d * x) * load))
            if (out := e + f * x + (g + h * x) * load) > slew[edge]:
                slew[edge] = out
        rate *= SLEW_COST
        return (total[0] * _weight(rate * slew[0]), total[1] * _weight(rate * slew[1])), (slew[0], slew[1])

    def forward(self, net: Net) -> None:
        sources = [pin.net for pin in net.inputs] or [_CLOCK]
        net.load = fsum([pin.farads for pin in net.sinks])
        net.early, net.slew = self.drive(net.cell, [s.early for s in sources], [s.slew for s in sources], net.load)

    def backward(self, net: Net) -> None:
        net.late = total_late(net.sinks)
        sources = [pin.net for pin in net.inputs] or [_CLOCK]
        late, rate, load = [[0.0, 0.0] for _ in sources], self.rate, net.load
        total = drag = 0.0
        for pin, cause, edge, xs, ys, patches in net.cell.arcs:
            x = sources[pin].slew[cause]
            a, b, c, d, _, _, g, h = patches[bisect(xs, x)][bisect(ys, load)]
            delay = a + (b - SLEW_COST) * x + (c + d * x) * load + SLEW_COST * net.slew[edge]
            weight = net.late[edge] * _weight(rate * delay)
            late[pin][cause] += weight
            weight *= sources[pin].early[cause]
            total += weight
            drag += weight * (c + d * x + SLEW_COST * (g + h * x))
        net.drag = rate * drag / total if total else 0
        for sink, (rise, fall) in zip(net.inputs, late, strict=False):
            sink.late = (rise, fall)

    def time(self, nets: Sequence[Net], ends: Sequence[Pin]) -> float:
        """Scales `late` to a total cost of 1, and returns the smooth period. The nets are in topological order."""
        for net in nets:
            self.forward(net)
        for end in ends:
            late = [0.0, 0.0]
            for edge, xs, ys, patches in end.setups:
                x = end.net.slew[edge]
                a, b, _, _ = patches[bisect(xs, x)][bisect(ys, 0)]
                late[edge] = max(late[edge], _weight(self.rate * (a + (b - SLEW_COST) * x)))
            end.late = (late[0], late[1])
        cost = fsum(end.net.cost(end.late) for end in ends) or 1
        for end in ends:
            end.late = (end.late[0] / cost, end.late[1] / cost)
        for net in reversed(nets):
            self.backward(net)
        return log(cost) / self.rate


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
    done: dict[Net, None] = {}
    stack = [(end.net, False) for end in ends]
    while stack:
        net, ready = stack.pop()
        if ready:
            done[net] = None
        elif net not in done:
            stack.append((net, True))
            stack += [(pin.net, False) for pin in net.inputs]
    return list(done)
