"""Which nets carry the same logical signal, and which cells could make it from other signals."""

import itertools
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import cache

from dse.flows.yosys_sta.repair.timing_graph import Cell, Literal, Net
from dse.sim.logic import evaluate

MAX_INPUTS = 4
"""A wider gate can be cloned but not replaced: the ways to connect one are too many to try."""
MOST_CUTS = 8
"""How many sets of earlier signals are looked at for one signal."""

Definition = tuple[int, tuple[int, ...]]
"""A truth table, and the signals that it is over."""
Wiring = tuple[tuple[int, int], ...]
"""For each input of a cell: a variable, and 1 if it is inverted."""
Maker = tuple[Cell, list[Literal]]
"""A cell, and the literals at its inputs."""

_BUFFER = 0b10


def _complement(truth: int, width: int, inverted: int) -> int:
    """The truth table over `width` variables, with every row flipped if `inverted`."""
    every_row = (1 << (1 << width)) - 1
    return truth ^ every_row if inverted else truth


@cache
def _variables(width: int) -> list[int]:
    """The truth table of each of `width` variables by itself."""
    return [sum((row >> variable & 1) << row for row in range(1 << width)) for variable in range(width)]


@cache
def _wired(truth: int, wiring: Wiring, width: int) -> int:
    """The function of `width` variables that a cell computes when it is connected that way."""
    every_row = _complement(0, width, 1)
    columns = _variables(width)
    return evaluate(truth, [columns[variable] ^ every_row * inverted for variable, inverted in wiring], every_row)


@cache
def _composed(outer: int, inner: int, places: tuple[int | tuple[int, ...], ...], width: int) -> int:
    """`outer` over `width` variables. Each of its inputs is one of them, or `inner` of several."""
    every_row = _complement(0, width, 1)
    columns = _variables(width)
    inputs = [
        columns[place] if isinstance(place, int) else evaluate(inner, [columns[each] for each in place], every_row)
        for place in places
    ]
    return evaluate(outer, inputs, every_row)


@cache
def _wirings(truth: int, width: int) -> dict[int, list[Wiring]]:
    """Every way to connect a cell, by the function that results."""
    found = defaultdict(list)
    for order in itertools.permutations(range(width)):
        for inverted in itertools.product((0, 1), repeat=width):
            wiring = tuple(zip(order, inverted, strict=True))
            found[_wired(truth, wiring, width)].append(wiring)
    return found


class Signals:
    """The logical signals of a netlist. Each is numbered after those that it is made of."""

    def __init__(self, usable: Iterable[Cell]) -> None:
        self.nets: defaultdict[Literal, list[Net]] = defaultdict(list)
        self._definitions: dict[int, Definition] = {}
        self._numbers: defaultdict[Hashable, int] = defaultdict(itertools.count().__next__)
        self._at_boundary: dict[int, tuple[str, int, tuple[Literal, ...]]] = {}
        """By signal: the mark of its gate, and its truth table over the literals that the gate reads."""
        self._usable = [cell for cell in usable if len(cell.farads) <= MAX_INPUTS]
        inverters = (cell for cell in self._usable if len(cell.farads) == 1 and cell.truth != _BUFFER)
        self.inverters = sorted(inverters, key=lambda cell: cell.farads)
        self._matches = cache(self._match)
        self._cuts: dict[int, list[Definition]] = {}

    def source(self, name: Hashable) -> Literal:
        """What a port, a flip-flop or a constant drives, or a gate that stays as it is."""
        return 2 * self._numbers[name]

    def output(self, cell: Cell, operands: Sequence[Literal]) -> Literal:
        """What a gate drives. Gates of one function of the same signals, or of its complement, share a signal."""
        if len(operands) == 1:
            return operands[0] if cell.truth == _BUFFER else operands[0] ^ 1
        leaves = tuple(sorted({literal >> 1 for literal in operands}))
        wiring = tuple((leaves.index(literal >> 1), literal & 1) for literal in operands)
        truth = _wired(cell.truth, wiring, len(leaves))
        inverted = truth & 1  # a signal is the form that gives 0 where all its leaves are 0
        definition = (_complement(truth, len(leaves), inverted), leaves)
        if len(leaves) > 1:
            self._definitions[self._numbers[definition]] = definition
        return 2 * self._numbers[definition] + inverted

    def boundary_output(self, mark: str, cell: Cell, operands: Sequence[Literal]) -> Literal:
        """What a gate at a kept boundary drives. No other gate shares the signal, and its inputs keep their sense."""
        leaves = tuple(sorted(set(operands)))
        truth = _wired(cell.truth, tuple((leaves.index(literal), 0) for literal in operands), len(leaves))
        signal = self._numbers[mark, truth, leaves]
        self._at_boundary[signal] = (mark, truth, leaves)
        return 2 * signal

    def boundary_mark(self, net: Net) -> str | None:
        """The mark of a gate at a kept boundary. The buffers and inverters that repeat its signal have none."""
        signal = net.literal >> 1
        if signal in self._at_boundary and net.inputs[0].net.literal >> 1 != signal:
            return self._at_boundary[signal][0]
        return None

    def cuts(self, signal: int) -> list[Definition]:
        """The signal over the inputs of its gate, and over earlier signals, so that one cell may replace several."""
        if signal not in self._cuts:
            narrow = (each for each in self._widened(signal) if 1 < len(each[1]) <= MAX_INPUTS)
            # A cut that is another signal's definition would give that signal when the netlist is read again.
            self._cuts[signal] = [each for each in narrow if self._numbers.setdefault(each, signal) == signal]
        return self._cuts[signal]

    def _widened(self, signal: int) -> list[Definition]:
        """The signal's definition, and what results as its leaves are replaced by their own, nearest first."""
        found = [self._definitions[signal]] if signal in self._definitions else []
        seen = {leaves for _, leaves in found}
        for truth, leaves in found:
            for leaf in filter(self._definitions.__contains__, leaves):
                inner, under = self._definitions[leaf]
                wider = tuple(sorted({*leaves, *under} - {leaf}))
                if len(found) < MOST_CUTS and len(wider) <= MAX_INPUTS + 1 and wider not in seen:
                    seen.add(wider)
                    places = tuple(tuple(map(wider.index, under)) if x == leaf else wider.index(x) for x in leaves)
                    found.append((_composed(truth, inner, places, len(wider)), wider))
        return found

    def makers(self, literal: Literal) -> Iterator[Maker]:
        """The buffers, inverters and gates that give the literal from others that some net carries."""
        signal = literal >> 1
        for truth, leaves in [(_BUFFER, (signal,)), *self.cuts(signal)]:
            for cell, wiring in self._matches(_complement(truth, len(leaves), literal & 1), len(leaves)):
                operands = [2 * leaves[k] + inverted for k, inverted in wiring]
                if all(map(self.nets.get, operands)):
                    yield cell, operands
        if signal in self._at_boundary and not literal & 1:
            _, truth, inputs = self._at_boundary[signal]
            for cell, wiring in self._matches(truth, len(inputs)):
                if not any(inverted for _, inverted in wiring) and all(map(self.nets.get, inputs)):
                    yield cell, [inputs[k] for k, _ in wiring]

    def _match(self, truth: int, width: int) -> list[tuple[Cell, Wiring]]:
        return [
            (cell, wiring)
            for cell in self._usable
            if len(cell.farads) == width and cell.truth.bit_count() == truth.bit_count()
            for wiring in _wirings(cell.truth, width).get(truth, ())
        ]
