"""The one move of timing repair: some sinks of a net go to another net with the same signal, old or new.

With all the sinks and a new gate, that resizes a gate or swaps its pins. With some of them it clones a gate or adds a
buffer. With an old net it moves sinks within a tree of buffers, or removes one. Moves are ranked by an estimate, which
overlooks that one slow input spoils a gate's slew for all its paths. So a move is kept only if timing its
neighbourhood again confirms a gain.
"""

from collections.abc import Iterable, Iterator, Sequence
from heapq import nsmallest
from math import fsum
from typing import NamedTuple

from dse.netlist.repair.signals import Maker, Signals
from dse.netlist.repair.timing_graph import Cell, Literal, Net, Pair, Pin, Timer, gate, lineage, total_late

CHOICES = 3
"""How many of the nets with one literal are considered besides those in use, the earliest first."""
ATTEMPTS = 3
MIN_GAIN = 0.02
"""As a share of the cost of the net's paths."""


class Move(NamedTuple):
    gain: float
    sinks: Sequence[Pin]
    cell: Cell | None
    sources: Sequence[Net]
    """The nets at the inputs of the new cell, or without one the net that takes the sinks."""


class Feed(NamedTuple):
    """A net after it has taken more load."""

    net: Net
    early: Pair
    cost: float
    """To its other paths."""


class Rewiring:
    def __init__(self, signals: Signals, timer: Timer, area_cost: float) -> None:
        self.signals, self.timer, self.area_cost = signals, timer, area_cost

    def improve(self, net: Net) -> bool:
        """Make one move for this net's sinks, if any gains. A pin that ends no timed path, such as a clock, stays."""
        self.timer.forward(net)
        self.timer.backward(net)
        sinks = sorted((pin for pin in net.sinks if pin.gate or pin.setups), key=lambda pin: -net.cost(pin.late))
        if not sinks:
            return False
        makers = list(self.signals.makers(net.literal))
        repeaters = [maker for maker in makers if len(maker[1]) == 1]
        clone = [(net.cell, [pin.net.literal for pin in net.inputs])] if len(net.inputs) > 1 else []
        literals = {net.literal, *(literal for _, operands in [*makers, *clone] for literal in operands)}
        choices = {literal: self._choices(net, literal) for literal in literals}
        moves = [*self._moves(net, sinks, makers, choices)]
        for cut in sorted({1, len(sinks) // 2, len(sinks) - 1} - {0, len(sinks)}):
            moves += self._moves(net, sinks[:cut], clone, choices)
            moves += self._moves(net, sinks[cut:], repeaters, choices)
        least = self.area_cost + MIN_GAIN * net.cost()
        ranked = sorted((move for move in moves if move.gain > least), key=lambda move: -move.gain)
        return any(self._try(net, move) for move in ranked[:ATTEMPTS])

    def _choices(self, net: Net, literal: Literal) -> list[Net]:
        nets = self.signals.nets[literal]
        if len(nets) <= CHOICES:
            return nets
        in_use = [each for each in (net, *(pin.net for pin in net.inputs)) if each.literal == literal]
        return list(dict.fromkeys([*in_use, *nsmallest(CHOICES, nets, key=lambda n: n.early[0] + n.early[1])]))

    def _moves(
        self, net: Net, sinks: list[Pin], makers: Sequence[Maker], choices: dict[Literal, list[Net]]
    ) -> Iterator[Move]:
        load, late = fsum([pin.farads for pin in sinks]), total_late(sinks)
        moved = net.cost(late)
        part = moved / (net.cost() or 1)
        # On the nets that the moved paths leave: the cost of those that stay, and the change of load.
        staying = {pin.net: max(0, pin.net.cost() - part * pin.net.cost(pin.late)) for pin in net.inputs}
        staying[net] = max(0, net.cost() - moved)
        gone = len(sinks) == len(net.sinks) and net.inputs
        relief = {pin.net: -pin.farads for pin in net.inputs} if gone else {net: -load}
        saved = moved - fsum([staying[each] * (each.slowing(farads) - 1) for each, farads in relief.items()])
        saved += self.area_cost * net.cell.area if gone else 0
        barred = {net} if gone else {pin.gate for pin in sinks}

        def feeds(literal: Literal, farads: float) -> Iterator[Feed]:
            nets = choices[literal]
            if literal >> 1 == net.literal >> 1:  # what the moved sinks drive cannot drive them
                nets = [other for other in nets if barred.isdisjoint(lineage(other))]
            for other in nets:
                less = relief.get(other, 0)
                factor = other.slowing(less + farads)
                cost = (staying[other] if other in staying else other.cost()) * (factor - other.slowing(less))
                if len(other.inputs) == 1 and (parent := other.inputs[0].net) in relief:
                    factor *= parent.slowing(relief[parent])
                yield Feed(other, (other.early[0] * factor, other.early[1] * factor), cost)

        for other, (rise, fall), cost in feeds(net.literal, load):
            if other is not net:
                yield Move(saved - cost - rise * late[0] - fall * late[1], sinks, None, (other,))

        known: dict[tuple[Literal, float], Feed | None] = {}
        weights = {pin.net.literal >> 1: part * fsum(pin.late) / 2 for pin in net.inputs}

        def best_feed(literal: Literal, farads: float) -> Feed | None:
            if (literal, farads) not in known:
                weight = weights.get(literal >> 1) or moved / (fsum(choices[literal][0].early) or 1) / 2
                options = feeds(literal, farads)
                known[literal, farads] = min(options, key=lambda f: f.cost + weight * fsum(f.early), default=None)
            return known[literal, farads]

        for cell, operands in makers:
            chosen = [feed for feed in map(best_feed, operands, cell.farads) if feed]
            if len(chosen) == len(operands):
                sources, early, costs = zip(*chosen, strict=True)
                if (gain := saved - self.area_cost * cell.area - fsum(costs)) > 0:
                    (rise, fall), _ = self.timer.drive(cell, early, [source.slew for source in sources], load)
                    yield Move(gain - rise * late[0] - fall * late[1], sinks, cell, sources)

    def _try(self, net: Net, move: Move) -> bool:
        dropped, relieved = _left_behind(move)
        loaded = dict.fromkeys([*relieved, *move.sources])
        near = [*loaded, *dropped]
        near = list(dict.fromkeys([*near, *(pin.gate for each in near for pin in each.sinks if pin.gate)]))
        before = self._cost(near)
        timings = [(each, each.early, each.slew, each.load) for each in near]

        added = [gate(move.cell, net.literal, move.sources)] if move.cell else []
        _rewire(move.sinks, (added or move.sources)[0], added, dropped)
        if not self._cost([each for each in [*near, *added] if each not in dropped]) < before:
            _rewire(move.sinks, net, dropped, added)
            for each, early, slew, load in timings:
                each.early, each.slew, each.load = early, slew, load
            return False
        for each in dropped:
            self.signals.nets[each.literal].remove(each)
        self.signals.nets[net.literal] += added
        for each in sorted([*loaded, *added], key=_rank, reverse=True):
            self.timer.backward(each)
        return True

    def _cost(self, nets: list[Net]) -> float:
        """Of these gates' area, and of the paths that leave them."""
        within, cost = set(nets), 0.0
        for net in sorted(nets, key=_rank):
            self.timer.forward(net)
            cost += net.cost(total_late([pin for pin in net.sinks if pin.gate not in within]))
            cost += self.area_cost * net.cell.area
        return cost


def _rank(net: Net) -> tuple[int, int]:
    """A topological order."""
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
