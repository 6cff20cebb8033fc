"""Finds the cells that a flow needs in a library: its smallest NAND2, buffer and flip-flop."""

from fnmatch import fnmatchcase

import numpy as np

from dse.netlist.cells import Cell, Cells
from dse.netlist.logic import parse
from dse.netlist.summary import Register, Summary

_NAND2 = "!(A & B)"
_BUFFER = "A"


def summarise(cells: Cells, dont_use: list[str], time_unit_ns: float) -> Summary:
    """Raises ValueError where the library lacks a cell that every flow needs."""
    with_area = [name for name, cell in cells.items() if cell.area]
    by_area = sorted(with_area, key=lambda name: (cells[name].area, name))
    banned = [name for name, cell in cells.items() if _is_banned(name, cell, dont_use)]
    usable = [name for name in by_area if name not in banned]

    nand2 = [name for name in by_area if _computes(cells[name], _NAND2)]
    buffers = [name for name in usable if _computes(cells[name], _BUFFER)]
    registers = [register for name in usable if (register := _as_register(name, cells[name]))]
    for kind, found in (("two-input NAND", nand2), ("buffer", buffers), ("rising-edge flip-flop", registers)):
        if not found:
            raise ValueError(f"the library has no usable {kind} with an area")

    register = min(registers, key=lambda register: len(register.tied))
    flip_flops = [name for name, cell in cells.items() if cell.ff]
    return Summary(
        nand2=nand2[0],
        buffer=buffers[0],
        register=register,
        register_load_ff=cells[register.cell].pins[register.d].farads * 1e15,
        dont_use=banned,
        areas={name: cell.area for name, cell in cells.items()},
        flip_flops=flip_flops,
        with_controls=[name for name in flip_flops if len(cells[name].pins_named("input")) > 2],
        time_unit_ns=time_unit_ns,
    )


def can_start_abc(cells: Cells, dont_use: list[str]) -> bool:
    """Whether ABC takes these cells as its first library. It drops one with under three functions, and then crashes."""
    functions = set()
    for name, cell in cells.items():
        outputs = [cell.pins[pin] for pin in cell.pins_named("output")]
        if cell.ff or len(outputs) != 1 or outputs[0].three_state or _is_banned(name, cell, dont_use):
            continue
        function = parse(outputs[0].function or "unknown")
        if set(function.inputs) <= cell.pins.keys():
            functions.add(function.table.tobytes())
    return len(functions) >= 3


def _is_banned(name: str, cell: Cell, dont_use: list[str]) -> bool:
    return cell.dont_use or any(fnmatchcase(name, pattern) for pattern in dont_use)


def _computes(cell: Cell, expression: str) -> bool:
    """Whether the cell is just this gate, whatever its pins are called."""
    outputs = cell.pins_named("output")
    if cell.ff or len(outputs) != 1:
        return False
    output = cell.pins[outputs[0]]
    if not output.function or output.three_state:
        return False
    function = parse(output.function)
    uses_every_input = set(function.inputs) == set(cell.pins_named("input"))
    return uses_every_input and np.array_equal(function.table, parse(expression).table)


def _as_register(name: str, cell: Cell) -> Register | None:
    """The cell as a plain rising-edge register, with any set or reset pin tied off."""
    if not cell.ff:
        return None
    clock, data = parse(cell.ff.clocked_on), parse(cell.ff.next_state)
    controls = [parse(control) for control in (cell.ff.clear, cell.ff.preset) if control]
    if any(len(function.inputs) != 1 for function in (clock, data, *controls)):
        return None
    on_rising_edge = clock.table[1]
    outputs = [
        pin for pin in cell.pins_named("output") if (cell.pins[pin].function or "").strip("() ") in cell.ff.state
    ]
    if not outputs or not on_rising_edge:
        return None
    tied = {control.inputs[0]: int(control.table[0]) for control in controls}
    return Register(cell=name, clock=clock.inputs[0], d=data.inputs[0], q=outputs[0], tied=tied)
