"""The gates of a Yosys module as a timing graph, and back. Its ports and its other cells stay as they are."""

import itertools
from graphlib import TopologicalSorter
from typing import Any

from dse.netlist.repair.signals import Bit, Signals
from dse.netlist.repair.timing_graph import Cell, Net, Pin, gate, in_order

Json = dict[str, Any]


def _gate_cell(name: str, about: Json) -> Cell:
    inputs, pins = about["inputs"], about["pins"]
    listed = pins[about["outputs"][0]]["arcs"]
    arcs = tuple((inputs.index(pin), cause, edge, xs, ys, grid) for pin, cause, edge, xs, ys, grid in listed)
    return Cell(name, arcs, tuple(pins[pin]["farads"] for pin in inputs), about["truth"], about["area"] or 0)


def _launcher(pin: Json) -> Cell:
    return Cell("source", tuple((0, cause, edge, xs, ys, grid) for _, cause, edge, xs, ys, grid in pin["arcs"]))


class Netlist:
    def __init__(self, module: Json, delays: Json, library: Json) -> None:
        """`delays` is what `dse.netlist.delays` writes, and `library` the summary of `dse.netlist.library`."""
        self._module, self._delays, self._register = module, delays, library["register"]
        self._cells = {name: _gate_cell(name, about) for name, about in delays.items() if about["truth"]}
        self.signals = Signals(c for name, c in self._cells.items() if c.area and name not in library["dont_use"])
        self._nets, self._places = self._read()
        self.ends = [
            Pin(self._nets[bits[index]], pin["farads"] * bool(pin["setups"]), None, pin["setups"])
            for bits, index, pin in self._places
        ]
        self._literals = [end.net.literal for end in self.ends]
        used = in_order(self.ends)
        for net in used:
            self.signals.nets[net.literal].append(net)
        for sink in [*self.ends, *(pin for net in used for pin in net.inputs)]:
            sink.net.sinks.append(sink)

    def _read(self) -> tuple[dict[Bit, Net], list[tuple[list[Bit], int, Json]]]:
        """The nets, and where paths end: a connection, an index in it, and the pin's timing."""
        drivers: list[tuple[Bit, Cell, list[Bit]]] = []
        sinks: list[tuple[list[Bit], Json]] = []
        wrapper = self._delays[self._register["cell"]]["pins"]  # the measuring wrapper's flip-flop on every port bit
        launcher = _launcher(wrapper[self._register["q"]])
        for port in self._module["ports"].values():
            if port["direction"] == "output":
                sinks.append((port["bits"], wrapper[self._register["d"]]))
            else:
                drivers += [(bit, launcher, []) for bit in port["bits"]]
        for instance in self._module["cells"].values():
            about, wires = self._delays[instance["type"]], instance["connections"]
            if cell := self._cells.get(instance["type"]):
                drivers.append((wires[about["outputs"][0]][0], cell, [wires[pin][0] for pin in about["inputs"]]))
                continue
            for pin, bits in wires.items():
                if pin in about["outputs"]:
                    drivers += [(bit, _launcher(about["pins"][pin]), []) for bit in bits]
                else:
                    sinks.append((bits, about["pins"][pin]))

        cells, operands = {bit: cell for bit, cell, _ in drivers}, {bit: inputs for bit, _, inputs in drivers}
        if len(cells) < len(drivers):
            raise ValueError("a net has two drivers")
        nets: dict[Bit, Net] = {}
        for bit in TopologicalSorter({bit: [] for bits, _ in sinks for bit in bits} | operands).static_order():
            cell, sources = cells.get(bit, Cell("constant")), [nets[each] for each in operands.get(bit, ())]
            literal = self.signals.output(cell, [s.literal for s in sources]) if sources else self.signals.source(bit)
            nets[bit] = gate(cell, literal, sources)
        return nets, [(bits, index, pin) for bits, pin in sinks for index in range(len(bits))]

    def store(self) -> None:
        """Put the gates back. Reading them again proves that each flip-flop and port gets the function that it had."""
        module = self._module
        module["cells"] = {name: cell for name, cell in module["cells"].items() if cell["type"] not in self._cells}
        bits = {net: bit for bit, net in self._nets.items() if not net.inputs}
        new = itertools.count(max(bit for bit in self._nets if isinstance(bit, int)) + 1)
        for net in in_order(self.ends):
            if net.inputs:
                bits[net] = next(new)
                about = self._delays[net.cell.name]
                wires = zip([*about["inputs"], *about["outputs"]], [*(pin.net for pin in net.inputs), net], strict=True)
                connections = {pin: [bits[wire]] for pin, wire in wires}
                module["cells"][f"$repaired{bits[net]}"] = {"type": net.cell.name, "connections": connections}
        for end, (connection, index, _) in zip(self.ends, self._places, strict=True):
            connection[index] = bits[end.net]
        names = module["netnames"]
        module["netnames"] = {name: names[name] | {"bits": port["bits"]} for name, port in module["ports"].items()}

        nets, places = self._read()
        if [nets[connection[index]].literal for connection, index, _ in places] != self._literals:
            raise ValueError("the repaired netlist computes something else")
