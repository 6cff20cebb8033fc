"""Give a tree of buffers to each net that drives many flip-flops: an asynchronous reset, or an enable.

ABC buffers only the logic between flip-flops, and takes each of its outputs for a single load. Left alone, such a net
is the critical path of any sizeable design. Reads `gates.json` and `cells.json`, and writes `buffered.json`.
"""

import itertools
import json
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

from dse.netlist.logic import parse as parse_function

FANOUT = 10

Load = tuple[dict[str, Any], str]
"""An instance, and one of its input pins."""


def _loads(module: dict[str, Any], library: dict[str, Any]) -> dict[int, list[Load]]:
    loads = defaultdict(list)
    for cell in module["cells"].values():
        if flip_flop := library[cell["type"]]["ff"]:
            clocks = parse_function(flip_flop["clocked_on"]).inputs
            for pin, bits in cell["connections"].items():
                if cell["port_directions"][pin] == "input" and pin not in clocks and bits and isinstance(bits[0], int):
                    loads[bits[0]].append((cell, pin))
    return loads


def buffer_controls(module: dict[str, Any], library: dict[str, Any], buffer: str) -> None:
    pins = {pin["direction"]: name for name, pin in library[buffer]["pins"].items()}
    used = (bit for net in module["netnames"].values() for bit in net["bits"] if isinstance(bit, int))
    new_nets = itertools.count(max(used) + 1)
    for net, loads in _loads(module, library).items():
        while len(loads) > FANOUT:
            count = -(-len(loads) // FANOUT)
            groups, loads = [loads[first::count] for first in range(count)], []
            for group, branch in zip(groups, new_nets, strict=False):
                for cell, pin in group:
                    cell["connections"][pin] = [branch]
                driver = {"type": buffer, "connections": {pins["input"]: [net], pins["output"]: [branch]}}
                module["cells"][f"$buffer{branch}"] = driver
                loads.append((driver, pins["input"]))


if __name__ == "__main__":
    design = json.loads(Path("gates.json").read_bytes())
    buffer_controls(design["modules"]["dse_dut"], json.loads(Path("cells.json").read_bytes()), sys.argv[1])
    Path("buffered.json").write_text(json.dumps(design))
