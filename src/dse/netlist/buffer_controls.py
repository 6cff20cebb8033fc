"""Give a tree of buffers to each net that drives many flip-flops: an asynchronous reset, or an enable.

ABC buffers only the logic between flip-flops, and takes each of its outputs for a single load. Left alone, such a net
is the critical path of any sizeable design. Reads `gates.json` and `cells.json`, and writes `buffered.json`.
"""

import itertools
import sys
from collections import defaultdict
from math import ceil
from typing import NamedTuple

from dse.netlist.cells import Cells
from dse.netlist.logic import parse as parse_function
from dse.records import read_record, write_record
from dse.sources.yosys_json import TOP, Instance, Module, Netlist

FANOUT = 10


class Load(NamedTuple):
    instance: Instance
    pin: str


def _flip_flop_loads(module: Module, library: Cells) -> dict[int, list[Load]]:
    """The inputs of flip-flops that each net drives, apart from clocks."""
    loads = defaultdict(list)
    for instance in module.cells.values():
        flip_flop = library[instance.type].ff
        if not flip_flop:
            continue
        clocks = parse_function(flip_flop.clocked_on).inputs
        for pin, bits in instance.connections.items():
            if instance.port_directions[pin] == "input" and pin not in clocks and bits and isinstance(bits[0], int):
                loads[bits[0]].append(Load(instance, pin))
    return loads


def buffer_controls(module: Module, library: Cells, buffer: str) -> None:
    (buffer_input,) = library[buffer].pins_named("input")
    (buffer_output,) = library[buffer].pins_named("output")
    used = (bit for net in module.netnames.values() for bit in net.bits if isinstance(bit, int))
    new_nets = itertools.count(max(used) + 1)
    for net, loads in _flip_flop_loads(module, library).items():
        while len(loads) > FANOUT:
            count = ceil(len(loads) / FANOUT)
            groups = [loads[first::count] for first in range(count)]
            loads = []
            for group in groups:
                branch = next(new_nets)
                for load in group:
                    load.instance.connections[load.pin] = [branch]
                driver = Instance(buffer, {buffer_input: [net], buffer_output: [branch]})
                module.cells[f"$buffer{branch}"] = driver
                loads.append(Load(driver, buffer_input))


if __name__ == "__main__":
    netlist = read_record("gates.json", Netlist)
    buffer_controls(netlist.modules[TOP], read_record("cells.json", Cells), sys.argv[1])
    write_record("buffered.json", netlist)
