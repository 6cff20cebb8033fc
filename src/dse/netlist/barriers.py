"""Put barriers around what the designer keeps. A barrier is a wire in a cell that synthesis cannot see into.

Logic on its two sides is mapped apart, and no constant or common term crosses it. The flows take the barriers out of
the mapped netlist, so they have no area or delay. Reads `written.json`, and `merged.json`, which is the same design
once equal cells are merged. Writes `isolated.json`. With `--flat`, the ports of kept modules get barriers too.
"""

import itertools
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator

from msgspec.structs import replace

from dse.records import read_record, write_record
from dse.sources.yosys_json import BARRIER, Bit, Instance, Module, Netlist

_KEPT = {"keep": "1"}
_PINS_PER_BIT = ("D", "Q", "SET", "CLR", "AD")
_PARAMETERS_PER_BIT = ("ARST_VALUE", "SRST_VALUE")


def is_register(cell: Instance) -> bool:
    return cell.is_built_in and {"CLK", "D", "Q"} <= cell.connections.keys()


def _single_bits(register: Instance) -> Iterator[Instance]:
    """A flip-flop for each bit of a register."""
    for position in range(register.number("WIDTH")):
        flip_flop = replace(
            register,
            connections=dict(register.connections),
            parameters=dict(register.parameters),
            attributes=dict(register.attributes),
        )
        flip_flop.parameters["WIDTH"] = f"{1:032b}"
        for pin in register.connections.keys() & _PINS_PER_BIT:
            flip_flop.connections[pin] = [register.connections[pin][position]]
        for parameter in register.parameters.keys() & _PARAMETERS_PER_BIT:
            flip_flop.parameters[parameter] = register.parameters[parameter][-1 - position]
        yield flip_flop


def split_registers(module: Module, is_chosen: Callable[[Instance], bool]) -> None:
    """Replace each chosen register or latch by one for each of its bits."""
    for name, cell in list(module.cells.items()):
        if is_chosen(cell):
            del module.cells[name]
            module.cells |= {f"{name}${position}": bit for position, bit in enumerate(_single_bits(cell))}


class Isolator:
    def __init__(self, module: Module, flat: bool) -> None:
        self.module = module
        self.flat = flat
        marked = [net for net in module.netnames.values() if "keep" in net.attributes]
        self.kept = {bit for net in marked if "dse_unmerged" not in net.attributes for bit in net.bits}
        split_registers(module, lambda cell: is_register(cell) and bool(self._kept_outputs(cell)))
        self.cells = list(module.cells.values())
        """The cells of the module other than the barriers."""
        self.new_bits = itertools.count(module.highest_bit() + 1)

    def keep_signals(self, duplicated: set[Bit]) -> None:
        """Isolate each kept net from its loads, and its driver from any cell that does the same."""
        behind: dict[Bit, Bit] = {}
        for cell in self.cells:
            outputs = self._kept_outputs(cell)
            if not outputs or not cell.is_built_in:
                continue
            if is_register(cell):
                self.keep_register(cell)
                continue
            if cell.type == "$mem_v2":
                self._isolate_input(cell, "WR_DATA")
            elif duplicated.intersection(outputs):
                for pin in cell.pins("input"):
                    self._isolate_input(cell, pin)
            cell.attributes.pop("keep", None)
            behind |= {bit: self._barrier_from(bit) for bit in outputs}
        for cell in self.cells:
            for pin in cell.pins("input"):
                cell.connections[pin] = [behind.get(bit, bit) for bit in cell.connections[pin]]

    def keep_instances(self, modules: dict[str, Module]) -> None:
        """Hold each instance apart from its twins and, if it is to be flattened, from the logic around it."""
        for cell in self.cells:
            if cell.type not in modules:
                continue
            cell.attributes |= _KEPT
            if not self.flat:
                continue
            for pin in cell.pins("input"):
                self._isolate_input(cell, pin, constants_too=True)
            for pin, port in modules[cell.type].ports.items():
                if port.direction == "output":
                    self._isolate_output(cell, pin, len(port.bits))

    def _kept_outputs(self, cell: Instance) -> list[Bit]:
        return [bit for bit in cell.bits("output") if bit in self.kept or "keep" in cell.attributes]

    def keep_register(self, cell: Instance) -> None:
        """A clock of its own sets a flip-flop apart, and leaves its enable and reset to be inferred."""
        cell.attributes |= _KEPT
        self._isolate_input(cell, "CLK")
        if not isinstance(cell.connections["D"][0], int):
            self._isolate_input(cell, "D", constants_too=True)

    def _isolate_input(self, cell: Instance, pin: str, constants_too: bool = False) -> None:
        bits = cell.connections[pin]
        cell.connections[pin] = [self._barrier_from(b) if constants_too or isinstance(b, int) else b for b in bits]

    def _isolate_output(self, cell: Instance, pin: str, width: int) -> None:
        outside = cell.connections.get(pin) or [next(self.new_bits) for _ in range(width)]
        cell.connections[pin] = [next(self.new_bits) for _ in outside]
        for inner, outer in zip(cell.connections[pin], outside, strict=True):
            self.add_barrier(inner, outer)

    def _barrier_from(self, source: Bit) -> Bit:
        behind = next(self.new_bits)
        self.add_barrier(source, behind)
        return behind

    def add_barrier(self, source: Bit, behind: Bit, name: str = "") -> None:
        barrier = Instance(BARRIER, {"A": [source], "Y": [behind]}, attributes=_KEPT)
        self.module.cells[name or f"$barrier{behind}"] = barrier


def _duplicated(written: Module, merged: Module) -> set[Bit]:
    """The nets that merging equal cells would join to another."""
    joined: dict[Bit, set[Bit]] = defaultdict(set)
    for name, net in written.netnames.items():
        for before, after in zip(net.bits, merged.netnames[name].bits, strict=True):
            joined[after].add(before)
    return {bit for bits in joined.values() if len(bits) > 1 for bit in bits}


def main() -> None:
    written, merged = read_record("written.json", Netlist), read_record("merged.json", Netlist)
    for name, module in written.modules.items():
        duplicated = _duplicated(module, merged.modules[name])
        isolator = Isolator(module, flat="--flat" in sys.argv)
        isolator.keep_signals(duplicated)
        isolator.keep_instances(written.modules)
    write_record("isolated.json", written)


if __name__ == "__main__":
    main()
