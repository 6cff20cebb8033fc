"""Finds the nets of a masked circuit at which shares meet, glitches included.

Each share of each secret bit has a mark, and two shares of one bit are rivals. A net carries the marks of all that
reaches it within a cycle, and it mixes if two of them are rivals. A register stops glitches, so it carries only the
marks of the value that it stores. An XOR with a fresh random bit hides a value: the result has a mark of its own in
place of the value's, whose rivals are that random bit and all else that the bit hides.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import reduce
from graphlib import TopologicalSorter
from operator import or_

from dse.model.masking import MaskedPorts, PortBit
from dse.netlist.barriers import is_register
from dse.sources.yosys_json import BARRIER, Bit, Instance, Module

Marks = int
"""A set of marks in the lower `count` bits, and the set of their rivals in the bits above."""

_XORS = ("$_XOR_", "$_XNOR_")
_WIRES = ("$_NOT_", "$_BUF_", BARRIER)
_OLDEST_MASK = 8
"""A random bit still counts as fresh behind this many registers."""


def rivals_among(marks: Marks, count: int) -> int:
    """The marks of a set that have a rival in it. A net mixes shares unless this is 0."""
    return marks & marks >> count & (1 << count) - 1


def is_logic(cell: Instance) -> bool:
    """Whether synthesis maps the cell to gates. The others are registers, latches and instantiated cells."""
    return cell.type == BARRIER or (cell.is_built_in and "Q" not in cell.connections)


def reached(starts: Iterable[Bit], onward: Mapping[Bit, list[Bit]]) -> set[Bit]:
    """These nets, and all that `onward` leads to from them."""
    found = set(starts)
    waiting = list(found)
    while waiting:
        new = {net for net in onward.get(waiting.pop(), ()) if isinstance(net, int)} - found
        found |= new
        waiting += new
    return found


def links(cells: Iterable[Instance], backwards: bool = False) -> dict[Bit, list[Bit]]:
    """The outputs of the cells that read each net or, backwards, the inputs of the cell that drives it."""
    onward: dict[Bit, list[Bit]] = defaultdict(list)
    for cell in cells:
        ends = cell.bits("input" if backwards else "output")
        for net in set(cell.bits("output" if backwards else "input")):
            onward[net] += ends
    return onward


def in_order(gates: Mapping[str, Instance]) -> list[str]:
    """The names of the gates, each after those that it reads. Raises graphlib.CycleError for a loop."""
    drivers = {net: name for name, gate in gates.items() for net in gate.bits("output")}
    before = {name: [drivers[net] for net in gate.bits("input") if net in drivers] for name, gate in gates.items()}
    return list(TopologicalSorter(before).static_order())


@dataclass(frozen=True)
class _Wiring:
    inputs: list[Bit]
    outputs: list[Bit]
    cell: Instance


def _union(sets: Mapping[Bit, int], nets: Iterable[Bit]) -> int:
    return reduce(or_, (sets.get(net, 0) for net in nets), 0)


class Mixing:
    """The marks of a flat module whose bitwise logic and registers are one bit wide."""

    def __init__(self, module: Module, masking: MaskedPorts) -> None:
        def net_of(bit: PortBit) -> Bit:
            return module.ports[bit.port].bits[bit.position]

        onward = links(module.cells.values())
        shares = {name: [[*map(net_of, word)] for word in words] for name, words in masking.secrets.items()}
        behind = {name: reached((net for word in words for net in word), onward) for name, words in shares.items()}
        self._random = [net_of(bit) for bit in masking.random]
        masked = reached(self._random, onward).union(*behind.values())
        self.cells = {name: cell for name, cell in module.cells.items() if not masked.isdisjoint(cell.bits("input"))}
        """The cells that shares or random bits reach."""
        gates = {name: cell for name, cell in self.cells.items() if is_logic(cell)}
        self._gates = [self._wiring(gates[name]) for name in in_order(gates)]
        self._registers = [self._wiring(cell) for cell in self.cells.values() if is_register(cell)]
        self._others = [self._wiring(c) for c in self.cells.values() if not is_logic(c) and not is_register(c)]

        hidden_by = self._hidden_nets()
        rivals = [list(nets) for words in shares.values() for nets in zip(*words, strict=True)]
        rivals += [[net, *hidden_by[index]] for index, net in enumerate(self._random)]
        marked = [net for nets in rivals for net in nets]
        self.count = len(marked)
        self.secrets = [[name for name, nets in behind.items() if net in nets] for net in marked]
        """The secrets behind each mark."""
        self._own: dict[Bit, Marks] = defaultdict(int)
        first = 0
        for nets in rivals:
            group = (1 << len(nets)) - 1 << first
            for index, net in enumerate(nets, first):
                self._own[net] |= 1 << index | (group ^ 1 << index) << self.count
            first += len(nets)
        self.marks = self._settled({net for nets in hidden_by.values() for net in nets})
        """The marks of each net that shares or random bits reach."""

    def mixes(self, net: Bit) -> bool:
        return bool(rivals_among(self.marks.get(net, 0), self.count))

    @staticmethod
    def _wiring(cell: Instance) -> _Wiring:
        return _Wiring(cell.bits("input"), cell.bits("output"), cell)

    def _through_gates(self, sets: Mapping[Bit, int], instead: Callable[[Bit], int] = lambda _: 0) -> dict[Bit, int]:
        """Give each gate's outputs the union of its inputs' sets, unless `instead` has a set for them."""
        spread = dict(sets)
        for gate in self._gates:
            union = _union(spread, gate.inputs)
            for net in gate.outputs:
                spread[net] = instead(net) or union
        return spread

    def _hidden_nets(self) -> dict[int, list[Bit]]:
        """The outputs of the XORs that each random bit hides, by the index of that bit."""
        hidden: dict[int, list[Bit]] = defaultdict(list)
        fresh: dict[Bit, int] = {net: 1 << index for index, net in enumerate(self._random)}
        arrived = dict(fresh)
        unknown = {net: -1 for cell in self._others for net in cell.outputs}
        for _ in range(_OLDEST_MASK + 1):  # each round follows the random bits of one age
            if not fresh:
                break
            arrived = self._through_gates(arrived | unknown)
            hides = dict(fresh)
            for gate in self._gates:
                output = gate.outputs[0]
                if gate.cell.type in _WIRES and gate.inputs[0] in hides:
                    hides[output] = hides[gate.inputs[0]]
                    if gate.inputs[0] in fresh:
                        fresh[output] = hides[output]
                elif gate.cell.type in _XORS:
                    a, b = gate.inputs
                    if masks := hides.get(a, 0) & ~arrived.get(b, 0) | hides.get(b, 0) & ~arrived.get(a, 0):
                        hides[output] = masks
                        for index in members(masks):
                            hidden[index].append(output)
            stored = [(each.cell.connections["D"][0], each) for each in self._registers]
            fresh = {each.outputs[0]: fresh[data] for data, each in stored if data in fresh}
            arrived = {each.outputs[0]: _union(arrived, each.inputs) for each in self._registers}
        return hidden

    def _settled(self, hidden: set[Bit]) -> dict[Bit, Marks]:
        """Pass the marks through the registers until none changes."""
        sources = {net: marks for net, marks in self._own.items() if net not in hidden}
        while True:
            with_glitches = self._through_gates(sources)
            values = self._through_gates(sources, lambda net: self._own.get(net, 0))
            grown = dict(sources)
            for cells, marks in ((self._registers, values), (self._others, with_glitches)):
                for cell in cells:
                    grown |= dict.fromkeys(cell.outputs, _union(marks, cell.inputs))
            if grown == sources:
                return with_glitches
            sources = grown


def members(bits: int) -> list[int]:
    """The index of each bit that is set."""
    return [index for index, digit in enumerate(reversed(f"{bits:b}")) if digit == "1"]
