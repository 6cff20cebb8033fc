"""The program that finds a circuit's `ClockTree`: from a `ClockJob` and `clocked.json` to `clocks.json`."""

import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping

from dse.records import JOB, read_record, write_record
from dse.sources.clocks.dividers import FASTEST, waveform
from dse.sources.clocks.network import CannotTime, ClockNetwork
from dse.sources.clocks.reach import Label, Node, Paths
from dse.sources.clocks.storage import ClockPin, clock_pins
from dse.sources.clocks.tree import Clock, ClockJob, ClockTree, Edge, NetBit
from dse.sources.yosys_json import Bit, Module, read_top

_FIRST_EDGE = Edge(0, True)


class _Analysis:
    def __init__(self, module: Module, job: ClockJob) -> None:
        self.module = module
        self.pins = clock_pins(module)
        self.network = ClockNetwork(module, job.ports, self.pins)
        self.resets = {module.ports[name].bits[0]: level for name, level in job.resets.items()}
        self.clocks = [Clock(port, place) for place, port in enumerate(job.ports)]
        self.places = {net: place for place, net in enumerate(self.network.port_nets)}
        self.notes: list[str] = []
        self._unfinished: set[Bit] = set()
        data_ports = {name: port for name, port in module.ports.items() if name not in job.ports}
        self.inputs = {name: port.bits for name, port in data_ports.items() if port.direction == "input"}
        self.outputs = {name: port.bits for name, port in data_ports.items() if port.direction == "output"}

        self.launches: dict[Edge, list[Bit]] = defaultdict(list)
        self.ends: list[tuple[Edge, list[Bit]]] = []
        """Each stored bit and each clock gate: the edge at which it takes its inputs, and those."""
        for pin in self.pins:
            edge = self._edge_of(pin)
            self.launches[edge] += pin.outputs()
            closing = Edge(edge.clock, not edge.rising) if pin.is_latch else edge
            self.ends += [(closing, inputs) for inputs in pin.inputs_by_bit()]
        self.gates = [gate for gate in self.network.gates if gate.kind != "barrier"]
        self.ends += [(Edge(self.places[gate.source], True), list(gate.inputs[1:])) for gate in self.gates]
        self.paths = Paths(module)

    def tree(self) -> ClockTree:
        self._refuse_clocks_as_data()
        port_edges = self._port_edges()
        self.notes += self._crossing_notes(port_edges)
        latches = sorted({self.network.held_by(pin) for pin in self.pins if pin.is_latch})
        return ClockTree(tuple(self.clocks), port_edges, bool(self.gates), tuple(latches), tuple(self.notes))

    def _edge_of(self, pin: ClockPin) -> Edge:
        """The edge at which a register changes or a latch opens."""
        clock = self.network.clock_of(pin)
        if clock.source not in self.places:
            self._add_divided_clock(clock.source)
        return Edge(self.places[clock.source], pin.is_active_high != clock.inverted)

    def _add_divided_clock(self, net: Bit) -> None:
        name = self.network.names[net]
        if net in self._unfinished:
            raise CannotTime(f"{name} clocks itself, and comes from no clock port")
        self._unfinished.add(net)
        trigger = self._edge_of(self.network.registers[net])
        parent = self.clocks[trigger.clock]
        shape = waveform(self.network, net, self.resets)
        if shape is None:
            shape = FASTEST
            self.notes.append(f"{name} has no steady period that dse can find, and is timed as {parent.name} / 2")

        cycles = (shape.first_rise, shape.first_rise + shape.high, shape.first_rise + shape.high + shape.low)
        first_edge = 1 if trigger.rising else 2
        first_time = parent.rise if trigger.rising else parent.fall
        aliases = [
            NetBit(wire, named.bits.index(net)) for wire, named in self.module.netnames.items() if net in named.bits
        ]
        self.places[net] = len(self.clocks)
        self.clocks.append(
            Clock(
                name=name,
                port=parent.port,
                period=(shape.high + shape.low) * parent.period,
                rise=first_time + cycles[0] * parent.period,
                fall=first_time + cycles[1] * parent.period,
                parent=trigger.clock,
                parent_edges=(first_edge + 2 * cycles[0], first_edge + 2 * cycles[1], first_edge + 2 * cycles[2]),
                aliases=tuple(aliases),
            )
        )

    def _refuse_clocks_as_data(self) -> None:
        reached = self.paths.forward({self.network.names[net]: [net] for net in self.network.port_nets})
        data = [net for _, inputs in self.ends for net in inputs]
        data += [net for nets in self.outputs.values() for net in nets]
        for net in data:
            for clock in sorted(reached.get(net, ())):
                raise CannotTime(f"the clock {clock} also feeds logic or an output, which dse cannot time")

    def _port_edges(self) -> dict[str, Edge]:
        """Each port goes with the registers that it reaches. One that reaches none goes with the ports that it does."""
        captures: dict[Edge, list[Bit]] = defaultdict(list)
        for edge, inputs in self.ends:
            captures[edge] += inputs
        launched_by, captured_by = self.paths.forward(self.launches), self.paths.backward(captures)
        seen = {name: _labels(captured_by, nets) for name, nets in self.inputs.items()}
        seen |= {name: _labels(launched_by, nets) for name, nets in self.outputs.items()}
        edges = {name: self._common_edge(found) for name, found in seen.items() if found}

        for ports, others, spread in (
            (self.outputs, self.inputs, self.paths.forward),
            (self.inputs, self.outputs, self.paths.backward),
        ):
            joined = spread(_nets_by_edge(others, edges))
            for name, nets in ports.items():
                if name not in edges and (found := _labels(joined, nets)):
                    edges[name] = self._common_edge(found)
        return {name: edges.get(name, _FIRST_EDGE) for name in sorted(self.inputs | self.outputs)}

    def _common_edge(self, edges: set[Edge]) -> Edge:
        """Of the first clock port that the edges come from: their one edge, or else the port's rising one."""
        port = min(self.clocks[edge.clock].port for edge in edges)
        of_port = [edge for edge in edges if self.clocks[edge.clock].port == port]
        return of_port[0] if len(of_port) == 1 else Edge(port, True)

    def _crossing_notes(self, port_edges: dict[str, Edge]) -> Iterator[str]:
        ends = self.ends + [(port_edges[name], [net]) for name, nets in self.outputs.items() for net in nets]
        starts: dict[int, list[Bit]] = defaultdict(list)
        for edge, nets in self.launches.items():
            starts[self.clocks[edge.clock].port] += nets
        from_registers = self.paths.forward(starts)
        from_ports = self.paths.forward(self.inputs)

        crossings: Counter[tuple[int, int]] = Counter()
        shared_inputs: Counter[str] = Counter()
        for edge, inputs in ends:
            port = self.clocks[edge.clock].port
            crossings.update((launching, port) for launching in _labels(from_registers, inputs) - {port})
            named = _labels(from_ports, inputs)
            shared_inputs.update(name for name in named if self.clocks[port_edges[name].clock].port != port)

        if crossings:
            ways = [
                f"{count} from {self.clocks[start].name} to {self.clocks[end].name}"
                for (start, end), count in sorted(crossings.items())
            ]
            total = crossings.total()
            paths = (
                "1 path between unrelated clocks is" if total == 1 else f"{total} paths between unrelated clocks are"
            )
            yield f"{paths} not timed ({', '.join(ways)})"
        for name, count in sorted(shared_inputs.items()):
            clock = self.clocks[port_edges[name].clock].name
            bits = "1 bit" if count == 1 else f"{count} bits"
            yield f"{name} is timed against {clock} only, not to the {bits} of other clocks that it reaches"


def _labels(labels: Mapping[Node, set[Label]], nets: Iterable[Bit]) -> set[Label]:
    return {label for net in nets for label in labels.get(net, ())}


def _nets_by_edge(ports: dict[str, list[Bit]], edges: dict[str, Edge]) -> dict[Edge, list[Bit]]:
    nets: dict[Edge, list[Bit]] = defaultdict(list)
    for name in ports.keys() & edges.keys():
        nets[edges[name]] += ports[name]
    return nets


def main() -> None:
    sys.setrecursionlimit(100_000)  # an enable may lie behind a long chain of gates
    try:
        tree = _Analysis(read_top("clocked.json"), read_record(JOB, ClockJob)).tree()
    except CannotTime as reason:
        sys.exit(f"REFUSED: {reason}")
    write_record("clocks.json", tree)


if __name__ == "__main__":
    main()
