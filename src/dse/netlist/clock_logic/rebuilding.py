"""What the programs of this folder share: tracing every clock pin, and putting new gates in the place of the old."""

import sys
from collections.abc import Callable

from dse.netlist.clock_logic.jobs import AFTER, BEFORE
from dse.records import read_record, write_record
from dse.sources.clocks.network import CannotTime, ClockNetwork
from dse.sources.clocks.tree import ClockTree
from dse.sources.yosys_json import BARRIER, TOP, Bit, Instance, Module, Netlist


def network_places(network: ClockNetwork, tree: ClockTree) -> dict[Bit, int]:
    """The place in the tree of each clock port's net and each divider's."""
    places: dict[Bit, int] = {net: place for place, net in enumerate(network.port_nets)}
    for place, clock in tree.divided.items():
        for wire, position in clock.aliases:
            named = network.module.netnames.get(wire)
            if named and named.bits[position] in network.registers:
                places[named.bits[position]] = place
    return places


def place_of(source: Bit, places: dict[Bit, int], network: ClockNetwork) -> int:
    if source not in places:
        raise CannotTime(f"{network.names[source]} is a copy of another divider, and dse cannot time the two apart")
    return places[source]


def barrier(inputs: list[Bit], output: Bit) -> Instance:
    return Instance(BARRIER, {"A": inputs, "Y": [output]}, attributes={"keep": "1"})


def let_go_of_old_gates(network: ClockNetwork) -> None:
    """Nothing reads them any more, and a `keep` would leave them in the netlist beside the new ones."""
    old = network.carries_a_clock()
    for net in old:
        network.logic[net].attributes.pop("keep", None)
    for named in network.module.netnames.values():
        if old.intersection(named.bits):
            named.attributes.pop("keep", None)


def run(rebuild: Callable[[Module], None]) -> None:
    sys.setrecursionlimit(100_000)  # an enable may lie behind a long chain of gates
    netlist = read_record(BEFORE, Netlist)
    try:
        rebuild(netlist.modules[TOP])
    except CannotTime as reason:
        sys.exit(f"REFUSED: {reason}")
    netlist.modules = {name: module for name, module in netlist.modules.items() if name != BARRIER}
    write_record(AFTER, netlist)
