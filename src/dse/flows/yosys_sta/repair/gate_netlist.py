"""The gates of a Yosys module as a timing graph, and back. Its ports and its other cells stay as they are."""

import itertools
from dataclasses import replace
from graphlib import TopologicalSorter
from typing import NamedTuple

from dse.flows.yosys_sta.repair.cell_timing import Arc, CellTiming, Delays, PinTiming
from dse.flows.yosys_sta.repair.signals import Signals
from dse.flows.yosys_sta.repair.spare_time import SpareTime
from dse.flows.yosys_sta.repair.split_cells import SplitCells
from dse.flows.yosys_sta.repair.timing_graph import Cell, FlatArc, Net, Pin, gate, in_order
from dse.liberty.summary import Summary
from dse.netlist.saving import AT_BOUNDARY, ON_CLOCK
from dse.sources.supplied.cells import AS_WRITTEN
from dse.sources.yosys_json import Bit, Instance, Module, NetName


class BrokenNetlist(ValueError):
    """The netlist cannot be repaired, or repair has changed its function."""


class _Driver(NamedTuple):
    cell: Cell
    inputs: list[Bit]
    boundary_mark: str | None = None


class _End(NamedTuple):
    """Where a path ends: one bit of a port, or of a connection to a cell that is no gate."""

    connection: list[Bit]
    position: int
    timing: PinTiming

    @property
    def bit(self) -> Bit:
        return self.connection[self.position]


_CONSTANT = _Driver(Cell("constant"), [])
_UNTIMED = PinTiming(0, [], [])


def _flat_arc(pin: int, arc: Arc) -> FlatArc:
    return pin, arc.source_edge, arc.edge, arc.grid.slews, arc.grid.loads, arc.grid.patches


def _gate_cell(name: str, timing: CellTiming, is_pinned: bool) -> Cell:
    arcs = tuple(_flat_arc(timing.inputs.index(arc.source), arc) for arc in timing.pins[timing.outputs[0]].arcs)
    farads = tuple(timing.pins[pin].farads for pin in timing.inputs)
    return Cell(name, arcs, farads, timing.truth or 0, timing.area or 0, is_pinned)


def _launcher(output: PinTiming, spare_s: float = 0) -> _Driver:
    """A flip-flop's output, where paths begin. They begin early by the time that they have to spare."""
    arcs = output.arcs
    if spare_s:
        arcs = [replace(arc, grid=arc.grid.earlier_by(spare_s)) for arc in arcs]
    return _Driver(Cell("source", tuple(_flat_arc(0, arc) for arc in arcs)), [])


def _ends(connection: list[Bit], timing: PinTiming) -> list[_End]:
    return [_End(connection, position, timing) for position in range(len(connection))]


class GateNetlist:
    def __init__(
        self,
        module: Module,
        delays: Delays,
        library: Summary,
        spare: SpareTime | None = None,
        split: SplitCells | None = None,
    ) -> None:
        self._spare_s = spare.at_starts_s if spare else {}
        pinned = (spare.pinned if spare else set()) | (split.parts if split else set())
        self.inner = split.pins if split else set()
        """The types of the gates whose nets lie inside a cell."""
        self._module = module
        self._delays = delays
        self._register = library.register
        self._gates = {name: _gate_cell(name, each, name in pinned) for name, each in delays.items() if each.truth}
        barred = pinned.union(library.dont_use)
        self.signals = Signals(cell for cell in self._gates.values() if cell.area and cell.name not in barred)
        self._unused = self._unused_outputs() + (split.outputs if split else [])
        self._nets, self._endpoints = self._read()
        self.ends = [self._end_pin(endpoint) for endpoint in self._endpoints]
        self._literals = [end.net.literal for end in self.ends]
        used = in_order(self.ends)
        for end in self.ends:
            end.net.sinks.append(end)
        for net in used:
            self.signals.nets[net.literal].append(net)
            for pin in net.inputs:
                pin.net.sinks.append(pin)

    def store(self) -> None:
        """Put the gates back. Reading them again checks that each flip-flop and port gets the function that it had."""
        module = self._module
        module.cells = {name: cell for name, cell in module.cells.items() if not self._gate_of(cell)}
        bits = {net: bit for bit, net in self._nets.items() if not net.inputs}
        new_bits = itertools.count(max(bit for bit in self._nets if isinstance(bit, int)) + 1)
        for net in in_order(self.ends):
            if net.inputs:
                bits[net] = next(new_bits)
                module.cells[f"$repaired{bits[net]}"] = self._instance(net, bits)
        for end, endpoint in zip(self.ends, self._endpoints, strict=True):
            endpoint.connection[endpoint.position] = bits[end.net]
        self._move_names(bits)

        nets, endpoints = self._read()
        if [nets[endpoint.bit].literal for endpoint in endpoints] != self._literals:
            raise BrokenNetlist("the repaired netlist computes something else")

    def _gate_of(self, instance: Instance) -> Cell | None:
        """The gate that an instance is. None for a cell that repair leaves as it is."""
        return None if instance.attributes.keys() & {ON_CLOCK, AS_WRITTEN} else self._gates.get(instance.type)

    def _move_names(self, bits: dict[Net, Bit]) -> None:
        """Leave each name on its net or, where that is gone, on the first that carries the same value."""
        successors = {net.literal: bit for net, bit in reversed(bits.items())}
        names = {}
        for name, named in self._module.netnames.items():
            net = self._nets.get(named.bits[0])
            if net and net.literal in successors:
                names[name] = NetName([bits.get(net, successors[net.literal])])
        self._module.netnames = names

    def _end_pin(self, endpoint: _End) -> Pin:
        """The pin for an end. One that is not timed, such as a clock, is no load."""
        farads = endpoint.timing.farads if endpoint.timing.setups else 0.0
        return Pin(self._nets[endpoint.bit], farads, None, endpoint.timing.setups)

    def _instance(self, net: Net, bits: dict[Net, Bit]) -> Instance:
        timing = self._delays[net.cell.name]
        connections = {name: [bits[pin.net]] for name, pin in zip(timing.inputs, net.inputs, strict=True)}
        connections[timing.outputs[0]] = [bits[net]]
        mark = self.signals.boundary_mark(net)
        return Instance(net.cell.name, connections, attributes={AT_BOUNDARY: mark} if mark else {})

    def _read(self) -> tuple[dict[Bit, Net], list[_End]]:
        """The module's nets, and the endpoints of its paths."""
        drivers, ends = self._drivers_and_ends()
        operands: dict[Bit, list[Bit]] = {end.bit: [] for end in ends}
        operands |= {bit: driver.inputs for bit, driver in drivers.items()}
        nets: dict[Bit, Net] = {}
        for bit in TopologicalSorter(operands).static_order():
            driver = drivers.get(bit, _CONSTANT)
            sources = [nets[each] for each in driver.inputs]
            literals = [source.literal for source in sources]
            if driver.cell.is_pinned:
                literal = self.signals.source((driver.cell.name, *literals))
            elif driver.boundary_mark:
                literal = self.signals.boundary_output(driver.boundary_mark, driver.cell, literals)
            elif sources:
                literal = self.signals.output(driver.cell, literals)
            else:
                literal = self.signals.source(bit)
            nets[bit] = gate(driver.cell, literal, sources)
        return nets, ends

    def _drivers_and_ends(self) -> tuple[dict[Bit, _Driver], list[_End]]:
        drivers: dict[Bit, _Driver] = {}
        ends: list[_End] = []

        def drive(bits: list[Bit], driver: _Driver) -> None:
            for bit in bits:
                if bit in drivers:
                    raise BrokenNetlist("a net has two drivers")
                drivers[bit] = driver

        def launch(bits: list[Bit], output: PinTiming) -> None:
            if not self._spare_s:
                return drive(bits, _launcher(output))
            for bit in bits:
                drive([bit], _launcher(output, self._spare_s.get(bit, 0)))

        wrapper = self._delays[self._register.cell].pins  # the measuring wrapper's flip-flop on every port bit
        for port in self._module.ports.values():
            if port.direction == "output":
                ends += _ends(port.bits, wrapper[self._register.d])
            else:
                launch(port.bits, wrapper[self._register.q])
        for instance in self._module.cells.values():
            timing, wires = self._delays[instance.type], instance.connections
            if cell := self._gate_of(instance):
                inputs = [wires[pin][0] for pin in timing.inputs]
                drive(wires[timing.outputs[0]], _Driver(cell, inputs, instance.attributes.get(AT_BOUNDARY)))
                continue
            for pin, bits in wires.items():
                if pin in timing.outputs:
                    launch(bits, timing.pins[pin])
                else:
                    ends += _ends(bits, timing.pins[pin])
        return drivers, ends + _ends(self._unused, _UNTIMED)

    def _unused_outputs(self) -> list[Bit]:
        """The outputs of gates that nothing reads. Synthesis has left them because the designer keeps them."""
        read = {bit for port in self._module.ports.values() for bit in port.bits}
        outputs = []
        for instance in self._module.cells.values():
            for pin, bits in instance.connections.items():
                if pin not in self._delays[instance.type].outputs:
                    read.update(bits)
                elif self._gate_of(instance):
                    outputs += bits
        return [bit for bit in outputs if bit not in read]
