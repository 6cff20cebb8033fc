"""Finish ABC's netlist: take the barriers out, buffer the loads that ABC did not see, and name the flip-flops.

`finish BUFFER` reads `mapped.json`, `registers.json` and `cells.json`, and saves the netlist.
"""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator

from dse.flows.yosys_sta.fanout import Load, add_buffers
from dse.liberty.cells import Cell, Cells
from dse.liberty.functions import parse as parse_function
from dse.netlist.registers import Registers
from dse.netlist.saving import AT_BOUNDARY, ON_CLOCK, save_netlist
from dse.records import read_record
from dse.sources.supplied.cells import AS_WRITTEN
from dse.sources.yosys_json import BARRIER, Bit, Instance, Module, NetName, read_top


def finish(module: Module, library: Cells, buffer: str, registers: Registers) -> None:
    barriers = module.barriers()
    module.cells = {name: cell for name, cell in module.cells.items() if cell.type != BARRIER}
    for cell in module.cells.values():
        cell.attributes = {mark: "1" for mark in (ON_CLOCK, AS_WRITTEN) if mark in cell.attributes}
        cell.port_directions = {}
    module.netnames = {name: NetName([bit]) for bit, name in module.public_bit_names().items()}
    _mark_boundary_gates(module, library, set(barriers))
    unseen = list(_unseen_loads(module, library, set(barriers)))
    join_across(module, barriers)
    if module.cells:
        add_buffers(module, unseen, library, buffer)
    name_flip_flops(module, registers)


def join_across(module: Module, barriers: dict[Bit, Bit]) -> None:
    connections = [port.bits for port in module.ports.values()]
    connections += [net.bits for net in module.netnames.values()]
    connections += [bits for cell in module.cells.values() for bits in cell.connections.values()]
    for bits in connections:
        for position in range(len(bits)):
            while bits[position] in barriers:
                bits[position] = barriers[bits[position]]


def _is_buffer(cell: Cell) -> bool:
    outputs = cell.pins_named("output")
    if cell.ff or len(outputs) != 1 or len(cell.pins_named("input")) != 1:
        return False
    return bool(parse_function(cell.pins[outputs[0]].function or "0").table.tolist() == [False, True])


def _mark_boundary_gates(module: Module, library: Cells, behind_barriers: set[Bit]) -> None:
    """Number each gate that reads a barrier, directly or through buffers, so that timing repair leaves it apart."""
    if not behind_barriers:
        return
    readers: dict[Bit, list[Instance]] = defaultdict(list)
    for cell in module.cells.values():
        if cell.type in library and not library[cell.type].ff and ON_CLOCK not in cell.attributes:
            for pin in library[cell.type].pins_named("input"):
                readers[cell.connections[pin][0]].append(cell)
    buffers = {name for name in library.keys() & {c.type for c in module.cells.values()} if _is_buffer(library[name])}
    waiting = sorted(behind_barriers)
    while waiting:
        for cell in readers[waiting.pop()]:
            output = next(
                bits[0] for pin in library[cell.type].pins_named("output") if (bits := cell.connections.get(pin))
            )
            if cell.type in buffers:
                waiting.append(output)
            else:
                cell.attributes[AT_BOUNDARY] = str(output)


def _unseen_loads(module: Module, library: Cells, behind_barriers: set[Bit]) -> Iterator[Load]:
    """The inputs of adders and of flip-flops, but no clock; the gates that read a barrier; and the output ports."""
    flip_flop_inputs = {}
    adder_inputs = {name: kind.pins_named("input") for name, kind in library.items() if kind.pins_named("output")[1:]}
    for name, kind in library.items():
        if kind.ff:
            clocks = parse_function(kind.ff.clocked_on).inputs
            flip_flop_inputs[name] = [pin for pin in kind.pins_named("input") if pin not in clocks]
    for cell in module.cells.values():
        for pin, bits in cell.connections.items():
            if cell.type in flip_flop_inputs:
                if bits and pin in flip_flop_inputs[cell.type]:
                    yield Load(bits, 0)
            elif cell.type not in library:  # a macro
                yield from (Load(bits, position) for position, bit in enumerate(bits) if bit in behind_barriers)
            elif AS_WRITTEN in cell.attributes:
                continue
            elif cell.type in adder_inputs:
                if pin in adder_inputs[cell.type]:
                    yield Load(bits, 0)
            elif behind_barriers.intersection(bits) and ON_CLOCK not in cell.attributes:
                yield Load(bits, 0)
    for port in module.ports.values():
        if port.direction == "output":
            for position in range(len(port.bits)):
                yield Load(port.bits, position)


def name_flip_flops(module: Module, registers: Registers) -> None:
    """Call the flip-flop that holds `core.state[3]` `core.state_reg[3]`, as other synthesis tools do."""
    cells = {}
    for name, cell in module.cells.items():
        if name in registers.names:
            named = re.sub(r"(\[\d+\])?$", r"_reg\1", registers.names[name], count=1)
            cells[name if named in cells else named] = cell
        else:
            cells[name] = cell
    module.cells = cells


if __name__ == "__main__":
    mapped = read_top("mapped.json")
    finish(mapped, read_record("cells.json", Cells), sys.argv[1], read_record("registers.json", Registers))
    save_netlist(mapped)
