"""Cycle-accurate, three-valued simulation of a netlist with one clock.

Each gate is evaluated once a cycle, level by level. An event-driven simulator spends its time on the glitches of deep
adder trees, and without delays those glitches mean nothing.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dse.netlist.logic import Function, X, parse

Bits = NDArray[np.uint8]
Net = int | str


def _gate(function: str) -> dict[str, Any]:
    return {"pins": {"Y": {"direction": "output", "function": function}}, "ff": None}


YOSYS_GATES = {
    "$_BUF_": _gate("A"),
    "$_NOT_": _gate("!A"),
    "$_AND_": _gate("A & B"),
    "$_OR_": _gate("A | B"),
    "$_XOR_": _gate("A ^ B"),
    "$_XNOR_": _gate("!(A ^ B)"),
    "$_MUX_": _gate("A & !S | B & S"),
    "$_DFF_P_": {
        "pins": {"Q": {"direction": "output", "function": "IQ"}},
        "ff": {"state": ["IQ", "IQN"], "clocked_on": "C", "next_state": "D"},
    },
}


class CannotSimulate(Exception):
    pass


def read_module(path: str) -> dict[str, Any]:
    module: dict[str, Any] = json.loads(Path(path).read_bytes())["modules"]["dse_dut"]
    return module


@dataclass(frozen=True)
class _Level:
    inputs: NDArray[np.intp]
    """Row k holds input k of every gate."""
    tables: NDArray[np.int32]
    outputs: slice


class Simulator:
    """Ports are laid end to end in order of name, least significant bit first. The clock has no place there."""

    def __init__(self, module: dict[str, Any], cells: Mapping[str, Any], clock: str | None) -> None:
        self._gates: dict[Net, tuple[Function, list[Net]]] = {}
        self._registers: dict[Net, Net] = {}
        self._clock_pins: list[tuple[Function, list[Net]]] = []
        for name, instance in module["cells"].items():
            if instance["type"] not in cells:
                raise CannotSimulate(f"no model for the cell type {instance['type']}")
            self._add(name, instance, cells[instance["type"]])

        self.inputs, input_nets = _lay_out(module, "input", clock)
        self.outputs, output_nets = _lay_out(module, "output", clock)
        clock_nets = module["ports"][clock]["bits"] if clock else []
        sources = ["0", "1", "x", *clock_nets, *input_nets, *self._registers]
        self.index: dict[Net, int] = {net: position for position, net in enumerate(sources)}
        """Where `values` holds each net that has a driver."""
        self._input_slice = slice(3 + len(clock_nets), 3 + len(clock_nets) + len(input_nets))
        self._state_slice = slice(self._input_slice.stop, len(sources))
        self._levels = self._levelise()
        self._output_index = self._positions(output_nets)
        self._next_index = self._positions(list(self._registers.values()))

        self.values: Bits = np.full(len(self.index), X, np.uint8)
        self.values[:2] = 0, 1
        self.clock_tree = self._find_clock_tree(clock_nets)
        """True for the nets that carry the clock."""
        for net in module["netnames"].values():
            for bit, value in zip(net["bits"], reversed(net["attributes"].get("init", "")), strict=False):
                if value in "01" and bit in self._registers:
                    self.values[self.index[bit]] = int(value)

    @property
    def state(self) -> Bits:
        """The registers, as a view that can be written."""
        return self.values[self._state_slice]

    def settle(self, inputs: Bits) -> Bits:
        """The outputs that these inputs give before the next clock edge."""
        values = self.values
        values[self._input_slice] = inputs
        for level in self._levels:
            rows = values.take(level.inputs)
            address = rows[0].astype(np.int32)
            for row in rows[1:]:
                address *= 3
                address += row
            address += level.tables
            values[level.outputs] = self._tables.take(address)
        return values.take(self._output_index)

    def tick(self) -> None:
        self.values[self._state_slice] = self.values.take(self._next_index)

    def _add(self, name: str, instance: dict[str, Any], cell: Mapping[str, Any]) -> None:
        nets: dict[str, Net] = {pin: bits[0] for pin, bits in instance["connections"].items() if bits}

        def bind(expression: str) -> tuple[Function, list[Net]]:
            function = parse(expression)
            if missing := [pin for pin in function.inputs if pin not in nets]:
                raise CannotSimulate(f"cannot simulate {name} ({instance['type']}): nothing drives {missing[0]}")
            return function, [nets[pin] for pin in function.inputs]

        if (ff := cell["ff"]) and instance["type"] == "$_DFF_P_":
            self._registers[nets["Q"]] = nets["D"]
            return
        if ff:

            def overridden(value: str) -> str:
                """An asynchronous set or clear shows at once, and outlasts the clock edge."""
                return f"!({ff.get('clear', '0')}) & (({ff.get('preset', '0')}) | ({value}))"

            true, inverse = ff["state"]
            nets |= {variable: f"{name} {variable}" for variable in (true, inverse, "_stored")}
            self._gates[nets[true]] = bind(overridden("_stored"))
            self._gates[nets[inverse]] = bind(f"!{true}")
            self._gates[f"{name} _next"] = bind(overridden(ff["next_state"]))
            self._registers[nets["_stored"]] = f"{name} _next"
            self._clock_pins.append(bind(ff["clocked_on"]))
        for pin, about in cell["pins"].items():
            if about["direction"] == "output" and pin in nets:
                if not about["function"] or nets[pin] in self._gates:
                    raise CannotSimulate(
                        f"{name} ({instance['type']}) has no function, or shares the net that it drives"
                    )
                self._gates[nets[pin]] = bind(about["function"])

    def _positions(self, nets: list[Net]) -> NDArray[np.intp]:
        return np.array([self.index.get(net, 2) for net in nets], np.intp)

    def _levelise(self) -> list[_Level]:
        readers: dict[Net, list[Net]] = {}
        waiting = dict.fromkeys(self._gates, 0)
        for output, (_, inputs) in self._gates.items():
            for net in inputs:
                if net in self._gates:
                    readers.setdefault(net, []).append(output)
                    waiting[output] += 1
        offsets: dict[Function, int] = {}
        tables = [np.zeros(0, np.uint8)]
        levels = []
        ready = [net for net, count in waiting.items() if not count]
        while ready:
            gates = [self._gates[net] for net in ready]
            for function, _ in gates:
                if function not in offsets:
                    offsets[function] = sum(map(len, tables))
                    tables.append(function.three_valued().ravel())
            width = max(1, *(len(inputs) for _, inputs in gates))
            # A narrower gate is padded in front with the constant 0, which leaves its address as it is.
            padded = [net for _, inputs in gates for net in ["0"] * (width - len(inputs)) + inputs]
            first = len(self.index)
            levels.append(
                _Level(
                    self._positions(padded).reshape(-1, width).T.copy(),
                    np.array([offsets[function] for function, _ in gates], np.int32),
                    slice(first, first + len(ready)),
                )
            )
            self.index.update(zip(ready, range(first, first + len(ready)), strict=True))
            done, ready = ready, []
            for reader in (reader for net in done for reader in readers.get(net, ())):
                waiting[reader] -= 1
                if not waiting[reader]:
                    ready.append(reader)
        if any(waiting.values()):
            raise CannotSimulate("the design has a combinational loop")
        self._tables = np.concatenate(tables)
        return levels

    def _find_clock_tree(self, clock_nets: list[Net]) -> NDArray[np.bool_]:
        """With all else unknown, raise the clock and lower it: every library flip-flop must see exactly that."""
        phases = []
        for phase in (1, 0):
            self.values[self._positions(clock_nets)] = phase
            self.settle(self.values[self._input_slice])
            phases.append(self.values.copy())
            for function, inputs in self._clock_pins:
                seen = self.values[self._positions(inputs)]
                if X in seen or function.table[tuple(seen)] != phase:
                    raise CannotSimulate("a flip-flop is not driven by the rising edge of the clock")
        tree: NDArray[np.bool_] = (phases[0] ^ phases[1]) == 1
        return tree


def _lay_out(module: dict[str, Any], direction: str, clock: str | None) -> tuple[dict[str, slice], list[Net]]:
    places: dict[str, slice] = {}
    nets: list[Net] = []
    for name, port in sorted(module["ports"].items()):
        if port["direction"] == direction and name != clock:
            places[name] = slice(len(nets), len(nets) + len(port["bits"]))
            nets += port["bits"]
    return places, nets
