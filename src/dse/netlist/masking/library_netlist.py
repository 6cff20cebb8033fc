"""The check of a netlist of library cells, from which the barriers are gone and which later steps have rewired.

The netlist as it was mapped still has its barriers. Both are simulated on the same random values of their inputs and
registers, which shows the nets of the final one that are those of the barriers.
"""

import random
from collections import defaultdict

from dse.liberty.cells import Cell, Cells
from dse.liberty.functions import parse
from dse.netlist.masking.check import ShareCheck
from dse.netlist.masking.kept import KeptShares, net_of_barrier
from dse.netlist.masking.mixing import in_order
from dse.sources.yosys_json import BARRIER, Bit, Instance, Module

_PATTERNS = 4096
_ONES = (1 << _PATTERNS) - 1
_TELLING = 64
"""A function must be 1 in this many patterns before a net that equals it in all is taken for it."""


def check_library_netlist(final: Module, mapped: Module, library: Cells, kept: KeptShares) -> None:
    """Exit if `final` does not keep the masking. The registers and macros of both netlists have the same names."""
    for name, cell in final.cells.items():
        if kind := library.get(cell.type):
            outputs = [*kind.pins_named("output"), *(b for b, pins in kind.buses.items() if _drives(kind, pins[0]))]
            cell.port_directions = {pin: "output" if pin in outputs else "input" for pin in cell.connections}
        if name in mapped.cells and mapped.cells[name].type == cell.type:
            cell.attributes = mapped.cells[name].attributes

    before, after = _simulated(mapped, library), _simulated(final, library)
    barriers = ((net_of_barrier(name), cell) for name, cell in mapped.cells.items())
    values = {net: before[cell.connections["Y"][0]] for net, cell in barriers if net}
    by_value: dict[int, list[int]] = defaultdict(list)
    for net, value in values.items():
        by_value[_either_polarity(value)].append(net)
    # A multiplexer passes one input or the other. A function of the two alone is no part of it.
    blends = {blend for a, b in kept.choices.values() for blend in _blends(values[a], values[b])}
    joined = (gate for index, gate in enumerate(kept.gates) if len(gate) == 2 and index not in kept.choices)
    blends -= {blend for a, b in joined for blend in _blends(values[a], values[b])}

    def is_register(cell: Instance) -> bool:
        return not _is_gate(cell, library) and not (cell.type in library and library[cell.type].clock_gate)

    same_as = {net: by_value.get(_either_polarity(value), []) for net, value in after.items()}
    forbidden = {net for net, value in after.items() if _either_polarity(value) in blends and not same_as[net]}
    ShareCheck(final, kept, is_register).run(same_as, forbidden)


def _drives(kind: Cell, pin: str) -> bool:
    return kind.pins[pin].direction == "output"


def _is_gate(cell: Instance, library: Cells) -> bool:
    """Whether the cell's outputs are known functions of its inputs."""
    kind = library.get(cell.type)
    if not kind or kind.ff or kind.buses:
        return cell.type == BARRIER
    functions = [kind.pins[pin].function for pin in kind.pins_named("output")]
    return all(function and kind.pins.keys() >= set(parse(function).inputs) for function in functions)


def _either_polarity(value: int) -> int:
    return min(value, value ^ _ONES)


def _blends(a: int, b: int) -> set[int]:
    """The functions that depend on both of two nets, if the patterns tell them from others."""
    products = [a & b, a & ~b, ~a & b, ~a & ~b & _ONES]
    return set(map(_either_polarity, [*products, a ^ b])) if min(map(int.bit_count, products)) >= _TELLING else set()


def _simulated(module: Module, library: Cells) -> dict[Bit, int]:
    """The value of each net in all patterns, as the bits of a number."""
    values: dict[Bit, int] = defaultdict(int, {"1": _ONES})
    gates = {name: cell for name, cell in module.cells.items() if _is_gate(cell, library)}
    sources = {name: port.bits for name, port in module.ports.items() if port.direction == "input"}
    for name in module.cells.keys() - gates.keys():
        sources |= {f"{name} {pin}": module.cells[name].connections[pin] for pin in module.cells[name].pins("output")}
    for name, nets in sources.items():
        rng = random.Random(name)
        values |= {net: rng.getrandbits(_PATTERNS) for net in nets}
    for name in in_order(gates):
        gate = gates[name]
        for pin in gate.pins("output"):
            function = parse("A" if gate.type == BARRIER else library[gate.type].pins[pin].function or "0")
            inputs = [values[gate.connections[each][0]] for each in function.inputs]
            values |= dict.fromkeys(gate.connections[pin], _looked_up(function.truth, inputs))
    return values


def _looked_up(truth: int, inputs: list[int]) -> int:
    """The output of a truth table, whose first input is the lowest bit of a row's number."""
    half = 1 << len(inputs) >> 1
    if not truth or not half:
        return _ONES * truth
    low, high = _looked_up(truth & (1 << half) - 1, inputs[:-1]), _looked_up(truth >> half, inputs[:-1])
    return low ^ (low ^ high) & inputs[-1]
