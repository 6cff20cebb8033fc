"""Checks that a mapped netlist mixes no shares which its RTL keeps apart, and that no register has moved.

The check follows the wires, so it holds for glitches too, and a LUT mixes all that it reads. A gate that shares meet
at must lie within one gate of the RTL: every masked path to it passes through an input of that gate.
"""

import sys
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from graphlib import CycleError
from typing import NoReturn

from dse.netlist.masking.kept import KeptShares, tagged_net
from dse.netlist.masking.mixing import Marks, in_order, links, members, reached, rivals_among
from dse.sources.refusals import format_names
from dse.sources.yosys_json import Bit, Instance, Module


class ShareCheck:
    """The check of one flat netlist whose cells have their port directions. It exits at the first fault."""

    def __init__(self, module: Module, kept: KeptShares, is_register: Callable[[Instance], bool]) -> None:
        self._module = module
        self._kept = kept
        mark_sets = [int(text, 16) for text in kept.mark_sets]
        self._rtl_marks = {net: mark_sets[index] for net, index in kept.marks.items()}
        self._rtl_readers: dict[int, set[int]] = defaultdict(set)
        for index, inputs in enumerate(kept.gates):
            for net in inputs:
                self._rtl_readers[net].add(index)

        sources: dict[Bit, int] = {}
        for port, nets in kept.inputs.items():
            sources |= zip(module.ports[port].bits, nets, strict=True)
        self._gates: dict[str, Instance] = {}
        self._other_registers: dict[str, Instance] = {}
        for name, cell in module.cells.items():
            if source := tagged_net(cell, is_register(cell)):
                sources |= dict.fromkeys(cell.bits("output"), source)
            else:
                (self._other_registers if is_register(cell) else self._gates)[name] = cell
        self._sources = {net: source for net, source in sources.items() if source in self._rtl_marks}
        self._marks: dict[Bit, Marks] = {net: self._rtl_marks[source] for net, source in self._sources.items()}

    def run(self, same_as: Mapping[Bit, list[int]], forbidden: Collection[Bit] = ()) -> None:
        """`same_as` has the RTL's nets that each net is or inverts. A net in `forbidden` must not mix at all."""
        marks = self._marks
        # For each net, the RTL's gates that it lies within. A function of one source alone has the negative of that.
        within = {net: {-source} | self._readers_of(net, same_as) for net, source in self._sources.items()}
        for name in self._masked_gates():
            gate = self._gates[name]
            inputs = [net for net in gate.bits("input") if net in marks]
            union = self._union(inputs)
            common = set.intersection(*(within[net] for net in inputs))
            rivals = rivals_among(union, len(self._kept.secrets))
            if rivals and (not common or any(net in forbidden for net in gate.bits("output"))):
                self._refuse(name, rivals, "joins shares of {} that the RTL keeps apart")
            for net in gate.bits("output"):
                marks[net] = union
                within[net] = common | self._readers_of(net, same_as)
        for name, register in self._other_registers.items():
            if union := self._union(register.bits("input")):
                self._refuse(name, union, "holds shares or masks of {}, and is no register of the RTL")

    def _union(self, nets: list[Bit]) -> Marks:
        union = 0
        for net in nets:
            union |= self._marks.get(net, 0)
        return union

    def _masked_gates(self) -> list[str]:
        """The gates that shares or random bits reach, each after those that it reads."""
        masked = reached(self._sources, links(self._gates.values()))
        try:
            return in_order({name: g for name, g in self._gates.items() if not masked.isdisjoint(g.bits("input"))})
        except CycleError as loop:
            self._refuse(loop.args[1][0], 0, "holds shares or masks of {} in a loop that the RTL lacks")

    def _readers_of(self, net: Bit, same_as: Mapping[Bit, list[int]]) -> set[int]:
        """The RTL's gates that read this net. It must not carry more than it does there, even in a glitch."""
        equal = (each for each in same_as.get(net, ()) if not self._marks[net] & ~self._rtl_marks[each])
        return set().union(*(self._rtl_readers[each] for each in equal))

    def _refuse(self, cell: str, marks: Marks, words: str) -> NoReturn:
        behind = self._kept.secrets
        secrets = {name for index in members(marks) if index < len(behind) for name in behind[index]}
        named = format_names(sorted(secrets or {name for names in behind for name in names}))
        sys.exit(f"REFUSED: the masking is not kept: {self._described(self._module.cells[cell])} {words.format(named)}")

    def _described(self, cell: Instance) -> str:
        """A cell in the designer's words: its type, the named nets that it reads, and the nearest that it feeds."""
        names, onward = self._module.public_bit_names(), links(self._module.cells.values())
        fed = cell.bits("output")
        for net in fed:
            if net in names:
                break
            fed += [each for each in onward.get(net, ()) if each not in fed]
        read = [names[net] for net in cell.bits("input") if net in names and net in self._marks]
        places = [f"from {format_names(read)}"] if read else []
        places += [f"towards {names[net]}" for net in fed if net in names][:1]
        return " ".join([f"the {cell.type}", *places])
