"""Finds the cells that a flow needs in a library: its smallest NAND2, buffer and flip-flop."""

from fnmatch import fnmatchcase

import numpy as np

from dse.liberty.cells import Cell, Cells
from dse.liberty.functions import parse
from dse.liberty.summary import AdderCell, LibraryGate, Register, Summary

_NAND2 = "!(A & B)"
_BUFFER = "A"
_MULTIPLEXERS = ("A & !S | B & S", "!(A & !S | B & S)")
_ADDERS = {"full": ("A ^ B ^ C", "A & B | A & C | B & C", 7.0), "half": ("A ^ B", "A & B", 3.5)}
"""The sum, the carry, and about the gate equivalents that both take in cells with one output."""


def summarise(cells: Cells, dont_use: list[str], time_unit_ns: float) -> Summary:
    """Raises ValueError where the library lacks a cell that every flow needs."""
    with_area = [name for name, cell in cells.items() if cell.area]
    by_area = sorted(with_area, key=lambda name: (cells[name].area, name))
    banned = [name for name, cell in cells.items() if _is_banned(name, cell, dont_use)]
    usable = [name for name in by_area if name not in banned]

    nand2 = [name for name in by_area if _computes(cells[name], _NAND2)]
    buffers = [name for name in usable if _computes(cells[name], _BUFFER)]
    registers = _plain_storage(cells, usable, is_latch=False, active_high=True)
    for kind, found in (("two-input NAND", nand2), ("buffer", buffers), ("rising-edge flip-flop", registers)):
        if not found:
            raise ValueError(f"the library has no usable {kind} with an area")

    register = min(registers, key=lambda register: len(register.tied))
    banned += _dear_enables(cells, usable)
    flip_flops = [name for name, cell in cells.items() if cell.ff and not cell.ff.is_latch]
    latches = {level: _plain_storage(cells, usable, True, level == "high") for level in ("high", "low")}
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
        gates=_clock_logic(cells, usable),
        latches={level: min(found, key=lambda latch: len(latch.tied)) for level, found in latches.items() if found},
        clock_gate=next(((name, gate) for name in usable if (gate := cells[name].clock_gate)), None),
        adders=_adders(cells, usable, cells[nand2[0]].area or 0),
    )


def _adders(cells: Cells, usable: list[str], nand2_um2: float) -> dict[str, AdderCell]:
    found: dict[str, AdderCell] = {}
    for name in usable:
        cell = cells[name]
        inputs, outputs = cell.pins_named("input"), cell.pins_named("output")
        if cell.ff or cell.buses or len(outputs) != 2 or any(cell.pins[pin].three_state for pin in outputs):
            continue
        functions = {pin: parse(cell.pins[pin].function or "0") for pin in outputs}
        by_truth = {each.truth: pin for pin, each in functions.items() if set(each.inputs) == set(inputs)}
        for kind, (total, carry, in_gates) in _ADDERS.items():
            pins = [by_truth.get(parse(each).truth, "") for each in (total, carry)]
            if all(pins) and len(inputs) == len(parse(total).inputs) and (cell.area or 0) < in_gates * nand2_um2:
                found.setdefault(kind, AdderCell(name, inputs, *pins))
    return found


def _dear_enables(cells: Cells, usable: list[str]) -> list[str]:
    """The flip-flops with an enable that are larger than one without it and a multiplexer. Yosys takes any it finds."""
    multiplexers = [cells[name].area or 0 for name in usable if any(_computes(cells[name], m) for m in _MULTIPLEXERS)]
    plain: dict[object, float] = {}
    dear = []
    for name in usable:
        area, ff = cells[name].area or 0, cells[name].ff
        if not ff or ff.is_latch or not multiplexers:
            continue
        kind = parse(ff.clocked_on).truth, bool(ff.clear), bool(ff.preset)
        reads = parse(ff.next_state).inputs
        if len(reads) == 1:
            plain.setdefault(kind, area)
        elif set(reads) & set(ff.state) and kind in plain and area > plain[kind] + multiplexers[0]:
            dear.append(name)
    return dear


def _clock_logic(cells: Cells, usable: list[str]) -> dict[str, LibraryGate]:
    gates = {}
    for kind, expression in (("and", "A & B"), ("or", "A | B"), ("buffer", _BUFFER)):
        if name := next((name for name in usable if _computes(cells[name], expression)), None):
            gates[kind] = LibraryGate(name, cells[name].pins_named("input"), cells[name].pins_named("output")[0])
    return gates


def _plain_storage(cells: Cells, usable: list[str], is_latch: bool, active_high: bool) -> list[Register]:
    found = [_as_register(name, cells[name], is_latch, active_high) for name in usable]
    return [register for register in found if register]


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


def _as_register(name: str, cell: Cell, is_latch: bool, active_high: bool) -> Register | None:
    """The cell as a plain register or latch, with any set or reset pin tied off."""
    if not cell.ff or cell.ff.is_latch != is_latch:
        return None
    clock, data = parse(cell.ff.clocked_on), parse(cell.ff.next_state)
    controls = [parse(control) for control in (cell.ff.clear, cell.ff.preset) if control]
    if any(len(function.inputs) != 1 for function in (clock, data, *controls)):
        return None
    outputs = [
        pin for pin in cell.pins_named("output") if (cell.pins[pin].function or "").strip("() ") in cell.ff.state
    ]
    if is_latch:  # the wrapper's flip-flop may invert, but a latch replaces one of the design's
        outputs = [pin for pin in outputs if (cell.pins[pin].function or "").strip("() ") == cell.ff.state[0]]
        outputs = outputs if data.table[1] else []
    if not outputs or clock.table[1] != active_high:
        return None
    tied = {control.inputs[0]: int(control.table[0]) for control in controls}
    return Register(cell=name, clock=clock.inputs[0], d=data.inputs[0], q=outputs[0], tied=tied)
