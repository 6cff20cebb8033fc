"""Describe an elaborated design: its ports, clocks, latches and black boxes. Reads Yosys JSON, writes JSON."""

import json
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

Cell = dict[str, Any]

_LATCHES = ("$dlatch", "$adlatch", "$dlatchsr", "$sr")
_CLOCK_PINS = ("CLK", "WR_CLK", "RD_CLK")


def _number(cell: Cell, parameter: str, default: int = 0) -> int:
    return int(cell["parameters"].get(parameter, f"{default:b}") or "0", 2)


def _gates(cell: Cell) -> int:
    """A rough gate count, by which long runs are started first."""
    if cell["type"] == "$mul":
        return 5 * _number(cell, "A_WIDTH") * _number(cell, "B_WIDTH")
    if cell["type"] == "$mem_v2":
        return _number(cell, "SIZE") * _number(cell, "WIDTH") * (3 if _number(cell, "WR_PORTS") else 1) // 2
    return (5 if cell["type"] in ("$add", "$sub") else 1) * max(map(len, cell["connections"].values()), default=0)


def survey(module: dict[str, Any]) -> dict[str, Any]:
    names: dict[int | str, str] = {}
    nets = sorted(module["netnames"].items(), key=lambda net: (net[0] not in module["ports"], net[1]["hide_name"]))
    for name, net in reversed(nets):  # so that a port's name wins, then any name that the user wrote
        for index, bit in enumerate(net["bits"]):
            names[bit] = name if len(net["bits"]) == 1 else f"{name}[{index + net.get('offset', 0)}]"

    outputs = {name: port["bits"] for name, port in module["ports"].items() if port["direction"] == "output"}
    as_data = {bit for bits in outputs.values() for bit in bits}
    edges: set[tuple[int, bool]] = set()
    resets: dict[str, str] = {}
    synchronous: dict[str, set[str]] = defaultdict(set)
    latches, loads, empty, black_boxes = set(), set(), set(), set()
    initialised = any(set(net["attributes"].get("init", "")) & {"0", "1"} for net in module["netnames"].values())
    for cell in module["cells"].values():
        pins = cell["connections"]
        if not cell["type"].startswith("$") or cell["type"].startswith("$paramod"):
            black_boxes.add(cell["type"])
            continue
        if cell["type"] in _LATCHES:
            latches.add(names[pins["Q"][0]].split("[")[0])
        if "ALOAD" in pins:
            loads.add(names[pins["Q"][0]].split("[")[0])
        if cell["type"] == "$mem_v2":
            filled = bool(set(cell["parameters"]["INIT"]) & {"0", "1"})
            if _number(cell, "WR_PORTS"):
                initialised |= filled
            elif not filled:
                empty.add(cell["parameters"]["MEMID"].lstrip("\\"))
        for pin, bits in pins.items():
            if pin in _CLOCK_PINS:
                polarity = _number(cell, f"{pin}_POLARITY")
                edges |= {(bit, bool(polarity >> i & 1)) for i, bit in enumerate(bits) if isinstance(bit, int)}
                continue
            as_data.update(bits)
            if pin in ("ARST", "SRST") and isinstance(bits[0], int):
                level = "high" if _number(cell, f"{pin}_POLARITY") else "low"
                if pin == "ARST":
                    resets[names[bits[0]]] = level
                else:
                    synchronous[names[bits[0]]].add(level)

    return {
        "ports": [
            {"name": name, "direction": port["direction"], "width": len(port["bits"])}
            for name, port in module["ports"].items()
        ],
        "rising_clocks": sorted({names[bit] for bit, rising in edges if rising}),
        "falling_clocks": sorted({names[bit] for bit, rising in edges if not rising}),
        "used_as_data": [name for name, port in module["ports"].items() if as_data.intersection(port["bits"])],
        "asynchronous_resets": resets,
        "synchronous_resets": {name: min(levels) for name, levels in synchronous.items() if len(levels) == 1},
        "asynchronous_loads": sorted(loads),
        "parameters": module.get("parameter_default_values", {}),
        "empty_memories": sorted(empty),
        "latches": sorted(latches),
        "black_boxes": sorted(black_boxes),
        "tristates": any(cell["type"] == "$tribuf" for cell in module["cells"].values()),
        "constant_outputs": [name for name, bits in outputs.items() if all(isinstance(bit, str) for bit in bits)],
        "initial_values": initialised,
        "gates": sum(map(_gates, module["cells"].values())),
    }


if __name__ == "__main__":
    design = json.loads(Path(sys.argv[1]).read_bytes())["modules"]["dse_dut"]
    Path(sys.argv[2]).write_text(json.dumps(survey(design)))
