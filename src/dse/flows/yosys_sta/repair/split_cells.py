"""Lets timing repair follow paths through cells with several outputs, such as full adders.

Repair knows only gates with one output. So each input of such a cell becomes a stand-in gate that carries the pin's
load, and each output a gate that reads the stand-ins and loads nothing.
"""

import itertools
from dataclasses import replace

from dse.flows.yosys_sta.repair.cell_timing import CellTiming, Delays, passing
from dse.netlist.saving import ON_CLOCK
from dse.sources.yosys_json import Bit, Instance, Module


class SplitCells:
    """Splits the cells of a module, and adds the parts to `delays`. `restore` joins them again."""

    def __init__(self, module: Module, delays: Delays) -> None:
        self._module, self._delays = module, delays
        self._new_bits = itertools.count(module.highest_bit() + 1)
        self._whole = {
            name: cell
            for name, cell in module.cells.items()
            if delays[cell.type].truths and ON_CLOCK not in cell.attributes
        }
        self.pins: set[str] = set()
        """The types of the stand-ins for inputs. Nothing may come between them and the gates for the outputs."""
        self.parts: set[str] = set()
        """The types of all the parts, each of which has one instance."""
        self.outputs: list[Bit] = []
        """The cells' outputs, whose parts must stay even if nothing reads them."""
        for name, cell in self._whole.items():
            self._split(name, cell)

    def _split(self, name: str, cell: Instance) -> None:
        del self._module.cells[name]
        timing = self._delays[cell.type]
        inner = {pin: next(self._new_bits) for pin in timing.inputs}
        for pin, bit in inner.items():
            self._add(name, pin, passing(timing.pins[pin].farads), {"A": cell.connections[pin][0], "Y": bit})
            self.pins.add(_part(name, pin))
        unloaded = {pin: replace(timing.pins[pin], farads=0) for pin in timing.inputs}
        for pin, truth in timing.truths.items():
            gate = CellTiming(
                (timing.area or 0) / len(timing.truths), unloaded | {pin: timing.pins[pin]}, timing.inputs, [pin], truth
            )
            self.outputs += cell.connections.get(pin) or [next(self._new_bits)]
            self._add(name, pin, gate, {**inner, pin: self.outputs[-1]})

    def _add(self, name: str, pin: str, timing: CellTiming, bits: dict[str, Bit]) -> None:
        kind = _part(name, pin)
        self._delays[kind] = timing
        self._module.cells[kind] = Instance(kind, {each: [bit] for each, bit in bits.items()})
        self.parts.add(kind)

    def restore(self) -> None:
        cells = self._module.cells
        parts = {cell.type: cell.connections for cell in cells.values() if cell.type in self.parts}
        self._module.cells = {name: cell for name, cell in cells.items() if cell.type not in self.parts}
        assert len(cells) - len(self._module.cells) == len(parts) == len(self.parts), "a part was cloned or lost"
        for name, cell in self._whole.items():
            timing = self._delays[cell.type]
            cell.connections = {pin: parts[_part(name, pin)]["A"] for pin in timing.inputs}
            cell.connections |= {pin: parts[_part(name, pin)][pin] for pin in timing.truths}
            self._module.cells[name] = cell


def _part(name: str, pin: str) -> str:
    return f"$part {name} {pin}"
