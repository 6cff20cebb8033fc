"""The one move of timing repair: some sinks of a net go to another net with the same signal, old or new.

With all the sinks and a new gate, that resizes a gate or swaps its pins. With some of them it clones a gate or adds a
buffer. With an old net it moves sinks within a tree of buffers, or removes one. A new gate may read earlier signals,
and so stand for several. Moves are ranked by an estimate, which overlooks that one slow input spoils a gate's slew for
all its paths. So a move is kept only if timing its neighbourhood again confirms a gain.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from heapq import nsmallest
from math import fsum
from typing import NamedTuple

from dse.flows.yosys_sta.repair.signals import Maker, Signals
from dse.flows.yosys_sta.repair.timing_graph import Cell, Literal, Net, Pair, Pin, Timer, gate, lineage, total_late

CHOICES = 3
"""How many of the nets with one literal are considered besides those in use, the earliest first."""
SHORTLIST = 32
"""Of a signal on many more nets than this, such as a reset's tree, only the earliest are watched."""
ATTEMPTS = 3
EFFORT = 3
"""An inverter is chosen to drive about this many times its own capacitance."""
MIN_GAIN = 0.02
"""The least that a move must gain, as a share of the cost of the net's paths."""


class Move(NamedTuple):
    gain: float
    sinks: Sequence[Pin]
    cell: Cell | None
    sources: Sequence[Net]
    """The nets at the inputs of the new cell, or without one the net that takes the sinks."""
    inverter: Cell | None = None
    """Comes between the new cell, which then gives the complement, and the sinks."""


class Feed(NamedTuple):
    """A net after it has taken more load."""

    net: Net
    early: Pair
    cost: float
    """To its other paths."""


class Departure:
    """Some sinks leave a net. Estimates what that saves, and what each other source for them would cost."""

    def __init__(self, rewiring: "Rewiring", net: Net, sinks: list[Pin], choices: dict[Literal, list[Net]]) -> None:
        self.timer, self.area_cost = rewiring.timer, rewiring.area_cost
        self.net, self.sinks, self.choices = net, sinks, choices
        self.load = fsum([pin.farads for pin in sinks])
        self.late = total_late(sinks)
        self.moved = net.cost(self.late)
        share = self.moved / (net.cost() or 1)
        self.weights = {pin.net.literal >> 1: share * fsum(pin.late) / 2 for pin in net.inputs}
        """How much of the moved paths' weight comes through each signal at the old gate's inputs."""
        self.staying = {pin.net: max(0, pin.net.cost() - share * pin.net.cost(pin.late)) for pin in net.inputs}
        """On each net that the moved paths leave, the cost of the paths that stay."""
        self.staying[net] = max(0, net.cost() - self.moved)

        gate_goes = len(sinks) == len(net.sinks) and bool(net.inputs)
        self.relief = {pin.net: -pin.farads for pin in net.inputs} if gate_goes else {net: -self.load}
        """The change of load on those nets."""
        self.barred = {net} if gate_goes else {pin.gate for pin in sinks}
        """What the moved sinks drive cannot drive them."""
        slowed = [self.staying[each] * (each.slowing(farads) - 1) for each, farads in self.relief.items()]
        self.saved = self.moved - fsum(slowed)
        if gate_goes:
            self.saved += self.area_cost * net.cell.area
        self._best_feeds: dict[tuple[Literal, float], Feed | None] = {}

    def moves(self, makers: Sequence[Maker]) -> Iterator[Move]:
        """The moves to each old net with the same signal, and to a new gate of each of these kinds."""
        late_rise, late_fall = self.late
        for other, (rise, fall), cost in self._feeds(self.net.literal, self.load):
            if other is not self.net:
                yield Move(self.saved - cost - rise * late_rise - fall * late_fall, self.sinks, None, (other,))
        yield from self._to_new_gates(makers, None)

    def inverted_moves(self, makers: Sequence[Maker], inverters: Sequence[Cell]) -> Iterator[Move]:
        """The moves to a new inverter behind a new gate of each of these kinds, which give the signal's complement."""
        return self._to_new_gates(makers, min(inverters, key=lambda cell: abs(EFFORT * cell.farads[0] - self.load)))

    def _to_new_gates(self, makers: Sequence[Maker], inverter: Cell | None) -> Iterator[Move]:
        late_rise, late_fall = self.late
        load, saved = self.load, self.saved
        if inverter:
            load, saved = inverter.farads[0], saved - self.area_cost * inverter.area
        for cell, operands in makers:
            feeds = [feed for feed in map(self._best_feed, operands, cell.farads) if feed]
            if len(feeds) < len(operands):
                continue
            sources, early, costs = zip(*feeds, strict=True)
            gain = saved - self.area_cost * cell.area - fsum(costs)
            if gain > 0:
                made, slew = self.timer.drive(cell, early, [source.slew for source in sources], load)
                if inverter:
                    made, _ = self.timer.drive(inverter, [made], [slew], self.load)
                yield Move(gain - made[0] * late_rise - made[1] * late_fall, self.sinks, cell, sources, inverter)

    def _feeds(self, literal: Literal, farads: float) -> Iterator[Feed]:
        """Each net that could supply the literal to that much more load."""
        nets, relief = self.choices[literal], self.relief
        if literal >> 1 == self.net.literal >> 1:
            nets = [other for other in nets if self.barred.isdisjoint(lineage(other))]
        for other in nets:
            less = relief.get(other, 0)
            factor = other.slowing(less + farads)
            other_paths = self.staying[other] if other in self.staying else other.cost()
            cost = other_paths * (factor - other.slowing(less))
            if len(other.inputs) == 1 and (parent := other.inputs[0].net) in relief:
                factor *= parent.slowing(relief[parent])
            yield Feed(other, (other.early[0] * factor, other.early[1] * factor), cost)

    def _best_feed(self, literal: Literal, farads: float) -> Feed | None:
        if (literal, farads) not in self._best_feeds:
            weight = self.weights.get(literal >> 1) or self.moved / (fsum(self.choices[literal][0].early) or 1) / 2
            feeds = self._feeds(literal, farads)
            best = min(feeds, key=lambda feed: feed.cost + weight * fsum(feed.early), default=None)
            self._best_feeds[literal, farads] = best
        return self._best_feeds[literal, farads]


class Rewiring:
    def __init__(self, signals: Signals, timer: Timer, area_cost: float) -> None:
        self.signals, self.timer, self.area_cost = signals, timer, area_cost
        self._shortlists: dict[Literal, list[Net]] = {}
        self._lookups: Counter[Literal] = Counter()

    def improve(self, net: Net) -> bool:
        """Make one move for this net's sinks, if any gains. A pin that ends no timed path, such as a clock, stays."""
        self.timer.forward(net)
        self.timer.backward(net)
        sinks = sorted((pin for pin in net.sinks if pin.gate or pin.setups), key=lambda pin: -net.cost(pin.late))
        if not sinks:
            return False
        makers = list(self.signals.makers(net.literal))
        repeaters = [maker for maker in makers if len(maker[1]) == 1]
        can_clone = len(net.inputs) > 1 and not net.cell.is_pinned
        clone = [(net.cell, [pin.net.literal for pin in net.inputs])] if can_clone else []
        inverters = self.signals.inverters
        opposites = list(self.signals.makers(net.literal ^ 1)) if inverters and len(sinks) > 1 else []
        literals = {net.literal, *(literal for _, operands in [*makers, *opposites, *clone] for literal in operands)}
        choices = {literal: self._choices(net, literal) for literal in literals}
        whole = Departure(self, net, sinks, choices)
        moves = list(whole.moves(makers))
        if opposites:
            moves += whole.inverted_moves(opposites, inverters)
        pairs = [maker for maker in opposites if maker[0] is inverters[0]]
        for cut in sorted({1, len(sinks) // 2, len(sinks) - 1} - {0, len(sinks)}):
            moves += Departure(self, net, sinks[:cut], choices).moves(clone)
            patient = Departure(self, net, sinks[cut:], choices)
            moves += patient.moves(repeaters)
            if pairs:
                moves += patient.inverted_moves(pairs, inverters)
        least = self.area_cost + MIN_GAIN * net.cost()
        ranked = sorted((move for move in moves if move.gain > least), key=lambda move: -move.gain)
        return any(self._try(net, move) for move in ranked[:ATTEMPTS])

    def shrink(self, net: Net) -> bool:
        """Give the net's sinks their signal from less area, if the time that this costs is worth less."""
        if not all(pin.gate or pin.setups for pin in net.sinks):
            return False
        self.timer.backward(net)
        moves = nsmallest(ATTEMPTS, self._smaller(net), key=lambda move: -move.gain)
        return any(self._try(net, move) for move in moves if move.gain > 0)

    def _smaller(self, net: Net) -> Iterator[Move]:
        """The moves of all the net's sinks that leave more gates without a use than they add."""
        sinks, own = list(net.sinks), {pin.net.literal: pin.net for pin in net.inputs}

        def others(literal: Literal) -> list[Net]:
            return [other for other in self._choices(net, literal) if net not in lineage(other)]

        def worth(saved: float, early: Pair) -> float:
            return self.area_cost * saved + net.cost() - early[0] * net.late[0] - early[1] * net.late[1]

        for other in others(net.literal):
            factor = other.slowing(net.load)
            gain = worth(_area_freed(net, [other]), (factor * other.early[0], factor * other.early[1]))
            yield Move(gain - (factor - 1) * other.cost(), sinks, None, [other])
        at_most = _area_freed(net, ())
        for cell, operands in self.signals.makers(net.literal):
            if cell.area >= at_most:
                continue
            found = (own.get(literal) or min(others(literal), key=Net.cost, default=None) for literal in operands)
            sources = [source for source in found if source]
            if len(sources) == len(operands) and (saved := _area_freed(net, sources) - cell.area) > 0:
                early, _ = self.timer.drive(cell, [s.early for s in sources], [s.slew for s in sources], net.load)
                yield Move(worth(saved, early), sinks, cell, sources)

    def _choices(self, net: Net, literal: Literal) -> list[Net]:
        nets = self.signals.nets[literal]
        if len(nets) <= CHOICES:
            return nets
        in_use = [each for each in (net, *(pin.net for pin in net.inputs)) if each.literal == literal]
        return list(dict.fromkeys([*in_use, *nsmallest(CHOICES, self._candidates(literal), key=_lateness)]))

    def _candidates(self, literal: Literal) -> list[Net]:
        """The nets among which the earliest are sought. A large tree is searched so rarely that its size is no cost."""
        nets = self.signals.nets[literal]
        if len(nets) <= 8 * SHORTLIST:
            return nets
        self._lookups[literal] += 1
        if not self._shortlists.get(literal) or self._lookups[literal] * SHORTLIST >= len(nets):
            self._shortlists[literal] = nsmallest(SHORTLIST, nets, key=_lateness)
            self._lookups[literal] = 0
        return self._shortlists[literal]

    def _try(self, net: Net, move: Move) -> bool:
        """Make the move, and take it back unless timing its neighbourhood shows a gain."""
        dropped, relieved = _left_behind(move)
        loaded = dict.fromkeys([*relieved, *move.sources])
        near = [*loaded, *dropped]
        near = list(dict.fromkeys([*near, *(pin.gate for each in near for pin in each.sinks if pin.gate)]))
        before = self._cost(near)
        timings = [(each, each.early, each.slew, each.load) for each in near]

        added = [gate(move.cell, net.literal ^ bool(move.inverter), move.sources)] if move.cell else []
        if move.inverter:
            added.append(gate(move.inverter, net.literal, added))
        _rewire(move.sinks, added[-1] if added else move.sources[0], added, dropped)
        if not self._cost([each for each in [*near, *added] if each not in dropped]) < before:
            _rewire(move.sinks, net, dropped, added)
            for each, early, slew, load in timings:
                each.early, each.slew, each.load = early, slew, load
            return False
        for each in dropped:
            self.signals.nets[each.literal].remove(each)
            if each in self._shortlists.get(each.literal, ()):
                self._shortlists[each.literal].remove(each)
        for each in added:
            self.signals.nets[each.literal].append(each)
        for each in sorted([*loaded, *added], key=_rank, reverse=True):
            self.timer.backward(each)
        return True

    def _cost(self, nets: list[Net]) -> float:
        """The cost of these gates' area, and of the paths that leave them."""
        within, cost = set(nets), 0.0
        for net in sorted(nets, key=_rank):
            self.timer.forward(net)
            cost += net.cost(total_late([pin for pin in net.sinks if pin.gate not in within]))
            cost += self.area_cost * net.cell.area
        return cost


def _lateness(net: Net) -> float:
    return net.early[0] + net.early[1]


def _rank(net: Net) -> tuple[int, int]:
    """A key that sorts nets in topological order."""
    return net.literal >> 1, len(list(lineage(net))) if len(net.inputs) == 1 else 0


def _rewire(sinks: Iterable[Pin], target: Net, added: Iterable[Net], dropped: Iterable[Net]) -> None:
    for pin in sinks:
        pin.net.sinks.remove(pin)
        pin.net = target
        target.sinks.append(pin)
    for pin in (pin for net in added for pin in net.inputs):
        pin.net.sinks.append(pin)
    for pin in (pin for net in dropped for pin in net.inputs):
        pin.net.sinks.remove(pin)


def _area_freed(net: Net, kept: Sequence[Net]) -> float:
    return fsum(each.cell.area for each in _left_behind(Move(0, net.sinks, None, kept))[0])


def _left_behind(move: Move) -> tuple[list[Net], list[Net]]:
    """The gates that the move leaves without a use, and the nets that it leaves with fewer sinks."""
    remaining: dict[Net, int] = {}
    dropped, waiting = [], list(move.sinks)
    while waiting:
        net = waiting.pop().net
        remaining[net] = remaining.get(net, len(net.sinks) + (net in move.sources)) - 1
        if not remaining[net] and net.inputs:
            dropped.append(net)
            waiting += net.inputs
    return dropped, [net for net in remaining if net not in dropped]
