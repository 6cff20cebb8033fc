"""Tells timing repair how much more, or less, than one period the SDC gives to each path.

Repair weighs all paths at once, so it cannot treat a pair of registers apart. The spare time is therefore taken off
the delay at the first place from which every way onward has it. That is a path's start, or else a stand-in gate with a
negative delay. No path is ever credited with more time than it has.
"""

import itertools
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cache
from graphlib import TopologicalSorter
from math import inf
from typing import NamedTuple

from dse.flows.yosys_sta.repair.cell_timing import CellTiming, Delays, passing
from dse.flows.yosys_sta.sdc.placed import Placed
from dse.netlist.saving import ON_CLOCK, cell_name
from dse.sources.sdc.model import Point
from dse.sources.sdc.priority import governing
from dse.sources.supplied.cells import AS_WRITTEN
from dse.sources.yosys_json import Bit, Instance, Module

_NO_LIMIT = 20
"""A path with this many periods to spare counts as not timed."""


@dataclass(frozen=True)
class RepairClock:
    declared: str | None
    family: int
    period_ns: float


@dataclass(frozen=True)
class SdcJob:
    placed: Placed
    clocks: list[RepairClock]
    port_clocks: dict[str, int]
    """The clock of each data port's flip-flops in the wrapper."""


class _Terminal(NamedTuple):
    """All the starts, or all the ends, that the SDC treats alike."""

    clock: int
    outside_ns: float
    points: frozenset[Point]


class _Sink(NamedTuple):
    connection: list[Bit]
    position: int
    farads: float
    output: Bit | None = None
    """The output of its gate, unless paths end here."""


class SpareTime:
    """Adds the stand-in gates to a module and to `delays`. `restore` takes them out again."""

    def __init__(self, module: Module, delays: Delays, job: SdcJob, period_ns: float, port_farads: float) -> None:
        self._module, self._delays, self._job, self._period_ns = module, delays, job, period_ns
        self._sdc = job.placed.sdc
        self._spare_ns = cache(self._find_spare_ns)
        self._alike: dict[object, _Terminal] = {}
        self._groups = [set(group) for e in self._sdc.exceptions for group in (e.starts, e.ends, *e.throughs)]
        self._new_bits = itertools.count(module.highest_bit() + 1)
        self._markers: dict[str, tuple[str, Instance]] = {}
        self.at_starts_s: dict[Bit, float] = {}
        """The spare time of every path that begins at a net."""
        self.pinned: set[str] = set()
        """The types of the gates that repair must leave as they are, each of which has one instance."""
        self.longest_s = 0.0
        """The most spare time of a path that is timed."""

        self._starts: dict[Bit, _Terminal] = {}
        self._ends: list[tuple[_Sink, _Terminal]] = []
        self._gates: dict[Bit, tuple[Instance, CellTiming]] = {}
        self._passed: dict[Bit, Point] = {}
        self._levels: dict[Bit, int] = {"0": 0, "1": 1}
        self._read(port_farads)
        self._credit()

    def _terminal(self, clock: int, outside_ns: float, *points: Point) -> _Terminal:
        named = frozenset([*points, Point("clock", self._job.clocks[clock].declared or "")])
        key = clock, outside_ns, tuple(group.isdisjoint(named) for group in self._groups)
        return self._alike.setdefault(key, _Terminal(clock, outside_ns, named))

    def _read(self, port_farads: float) -> None:
        held = {case.point.name: case.level for case in self._sdc.cases}
        indices = {clock.declared: index for index, clock in enumerate(self._job.clocks)}
        by_delay = sorted((each for each in self._sdc.port_delays if each.check == "setup"), key=lambda e: e.delay_ns)
        outside = {each.port: (indices[each.clock], each.delay_ns) for each in by_delay}
        for wire, port in self._module.ports.items():
            for position, bit in enumerate(port.bits):
                is_input = port.direction == "input"
                point = Point("input" if is_input else "output", port.bit_name(wire, position), wire, position)
                terminal = self._terminal(*outside.get(point, (self._job.port_clocks.get(wire, 0), 0)), point)
                if not is_input:
                    self._ends.append((_Sink(port.bits, position, port_farads), terminal))
                elif point.name in held:
                    self._levels[bit] = held[point.name]
                else:
                    self._starts[bit] = terminal
        markers = {point.name for each in self._sdc.exceptions for point in each.points if point.kind == "net"}
        for name, instance in self._module.cells.items():
            timing = self._delays[instance.type]
            if name in markers:
                self._passed[instance.connections[timing.outputs[0]][0]] = Point("net", name)
                self._pin_down(name, instance)
            if timing.truth and not instance.attributes.keys() & {ON_CLOCK, AS_WRITTEN}:
                self._gates[instance.connections[timing.outputs[0]][0]] = instance, timing
            else:
                self._read_register(cell_name(name), instance, timing, held)

    def _read_register(self, name: str, instance: Instance, timing: CellTiming, held: dict[str, int]) -> None:
        pins = self._job.placed.registers.get(name)
        clock, whole = pins.clocked_by if pins else 0, Point("register", name)
        for pin, bits in instance.connections.items():
            for position, bit in enumerate(bits):
                if pin in timing.outputs and pins and name in held:
                    self._levels[bit] = held[name] ^ pins.outputs[pin]
                elif pin in timing.outputs:
                    self._starts[bit] = self._terminal(clock, 0, whole, replace(whole, pin="output"))
                elif timing.pins[pin].setups:
                    narrowed = replace(whole, pin="reset" if pins and pin in pins.reset else "data")
                    sink = _Sink(bits, position, timing.pins[pin].farads)
                    self._ends.append((sink, self._terminal(clock, 0, whole, narrowed)))

    def _find_spare_ns(self, start: _Terminal, end: _Terminal) -> float:
        launch, capture = self._job.clocks[start.clock], self._job.clocks[end.clock]
        if launch.declared and capture.declared:
            if self._sdc.are_apart(launch.declared, capture.declared):
                return inf
        elif launch.family != capture.family:
            return inf
        passed = start.points | end.points
        possible = [each for each in self._sdc.exceptions if all(map(passed.intersection, each.throughs))]
        exception = governing(possible, set(start.points), set(end.points))
        window_ns = min(launch.period_ns, capture.period_ns)
        if exception and exception.kind == "false_path":
            return inf
        if exception and exception.kind == "max_delay":
            window_ns = exception.delay_ns
        elif exception:
            window_ns += (exception.cycles - 1) * (launch if exception.counts_launch_clock else capture).period_ns
        spare_ns = window_ns - start.outside_ns - end.outside_ns - self._period_ns
        if spare_ns > _NO_LIMIT * self._period_ns:
            return inf
        self.longest_s = max(self.longest_s, 1e-9 * spare_ns)
        return max(spare_ns, -self._period_ns)

    def _live_sinks(self, order: list[Bit]) -> tuple[dict[Bit, list[_Sink]], list[_Sink]]:
        """The gates' inputs by net, and those that a held level has cut off from their gate's output."""
        live: dict[Bit, list[_Sink]] = defaultdict(list)
        cut_off = []
        for output in filter(self._gates.__contains__, order):
            instance, timing = self._gates[output]
            inputs, truth = [instance.connections[pin] for pin in timing.inputs], timing.truth or 0
            known = [(at, self._levels[bits[0]]) for at, bits in enumerate(inputs) if bits[0] in self._levels]
            rows = [row for row in range(1 << len(inputs)) if all(row >> at & 1 == level for at, level in known)]
            if len({truth >> row & 1 for row in rows}) == 1:
                self._levels[output] = truth >> rows[0] & 1
            for at, (pin, bits) in enumerate(zip(timing.inputs, inputs, strict=True)):
                sink = _Sink(bits, 0, timing.pins[pin].farads, output)
                if bits[0] not in self._levels and any((truth >> row ^ truth >> (row ^ 1 << at)) & 1 for row in rows):
                    live[bits[0]].append(sink)
                else:
                    cut_off.append(sink)
        return live, cut_off

    def _credit(self) -> None:
        operands = {bit: [cell.connections[pin][0] for pin in of.inputs] for bit, (cell, of) in self._gates.items()}
        order = list(TopologicalSorter(dict.fromkeys(self._starts, ()) | operands).static_order())
        sinks, cut_off = self._live_sinks(order)
        ends_at: dict[Bit, list[tuple[_Sink, _Terminal]]] = defaultdict(list)
        for sink, end in self._ends:
            ends_at[sink.connection[sink.position]].append((sink, end))

        onward: dict[Bit | None, set[_Terminal]] = {}
        """The ends that lie beyond each gate's inputs. They take along the marked nets on the way to them."""
        for bit in reversed(order):
            ends = {end for _, end in ends_at[bit]}.union(*(onward[sink.output] for sink in sinks[bit]))
            onward[bit] = {self._via(bit, end) for end in ends}

        credited: dict[Bit | None, dict[_Terminal, float]] = defaultdict(dict)
        """For each net, the most that the paths from each kind of start have been given so far."""
        stand_ins = [(sink, inf) for sink in cut_off if sink.connection[0] not in self._levels]
        for bit in order:
            if start := self._starts.get(bit):
                credited[bit][start] = min((self._spare_ns(start, end) for end in onward[bit]), default=inf)
                self.at_starts_s[bit] = 1e-9 * credited[bit][start]
            elif bit not in self._gates:
                self.at_starts_s[bit] = inf
            timed = {self._via(bit, start): given for start, given in credited.pop(bit, {}).items() if given < inf}
            ways = [(sink, {end}) for sink, end in ends_at[bit]] + [(sink, onward[sink.output]) for sink in sinks[bit]]
            for sink, ends in ways if timed else ():
                left = [self._spare_ns(start, end) - given for start, given in timed.items() for end in ends]
                more_ns = min(left, default=inf)
                if more_ns > 0.01 * self._period_ns:
                    stand_ins.append((sink, more_ns))
                else:
                    more_ns = 0
                for start, given in timed.items() if more_ns < inf else ():
                    credited[sink.output][start] = max(given + more_ns, credited[sink.output].get(start, -inf))
        for sink, spare_ns in stand_ins:
            self._add_stand_in(sink, 1e-9 * spare_ns)

    def _via(self, bit: Bit, terminal: _Terminal) -> _Terminal:
        if bit not in self._passed:
            return terminal
        return self._terminal(terminal.clock, terminal.outside_ns, *terminal.points, self._passed[bit])

    def _pin_down(self, name: str, marker: Instance) -> None:
        """Let paths run through the buffer that marks a net, under a type of its own."""
        kind = f"$marker{name}"
        self._markers[kind] = name, Instance(marker.type, {}, attributes=marker.attributes)
        self._delays[kind] = replace(self._delays[marker.type], area=0)
        self.pinned.add(kind)
        marker.type, marker.attributes = kind, {}

    def _add_stand_in(self, sink: _Sink, spare_s: float) -> None:
        output = next(self._new_bits)
        kind = f"$spare{output}"
        self._delays[kind] = passing(sink.farads, -spare_s)
        self.pinned.add(kind)
        self._module.cells[kind] = Instance(kind, {"A": [sink.connection[sink.position]], "Y": [output]})
        sink.connection[sink.position] = output

    def restore(self) -> dict[Bit, Bit]:
        """Take the stand-ins out. Returns the net before each, by the net behind it, for the caller to join."""
        cells, joins = {}, {}
        for name, cell in self._module.cells.items():
            if cell.type in self._markers:
                own_name, marker = self._markers[cell.type]
                cells[own_name] = Instance(marker.type, cell.connections, attributes=marker.attributes)
            elif cell.type in self.pinned:
                joins[cell.connections["Y"][0]] = cell.connections["A"][0]
            else:
                cells[name] = cell
        self._module.cells = cells
        return joins
