"""Replay a port trace on the RTL, and write how often each named net switches as SAIF."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from dse.sim.simulator import YOSYS_GATES, Net, Simulator, read_module
from dse.sim.trace import Trace


def _named_bits(module: dict[str, Any]) -> Iterator[tuple[str, Net]]:
    for name, net in module["netnames"].items():
        if net["hide_name"]:
            continue
        indices = range(net.get("offset", 0), net.get("offset", 0) + len(net["bits"]))
        for index, bit in zip(indices[::-1] if net.get("upto") else indices, net["bits"], strict=True):
            yield name if len(indices) == 1 else f"{name}[{index}]", bit


def main() -> None:
    job = json.loads(Path("job.json").read_bytes())
    module, trace = read_module("gates.json"), Trace.load()
    simulator = Simulator(module, YOSYS_GATES, job["clock"])
    toggles, lows, highs = np.zeros((3, len(simulator.values)))
    first = max(1, trace.measured_from)
    before = simulator.values.copy()
    for cycle, inputs in enumerate(trace.inputs):
        simulator.settle(inputs)
        if cycle >= first:
            toggles += (simulator.values ^ before) == 1
            lows += simulator.values == 0
            highs += simulator.values == 1
        before[:] = simulator.values
        simulator.tick()

    cycles, period = max(1, len(trace.inputs) - first), job["period_ps"]
    toggles[simulator.clock_tree] = 2 * cycles
    lows[simulator.clock_tree] = highs[simulator.clock_tree] = cycles / 2
    nets = []
    for name, bit in _named_bits(module):
        # A net that is ever unknown is left to the tool's estimate.
        if (at := simulator.index.get(bit)) is not None and lows[at] + highs[at] == cycles:
            escaped, high = re.sub(r"(\W)", r"\\\1", name), round(highs[at] * period)
            nets.append(f"({escaped} (T0 {cycles * period - high}) (T1 {high}) (TX 0) (TC {toggles[at]:.0f}))")
    lines = [
        '(SAIFILE (SAIFVERSION "2.0") (DIRECTION "backward") (DESIGN ) (DIVIDER / ) (TIMESCALE 1 ps)',
        f"(DURATION {cycles * period})",
        "(INSTANCE bench (INSTANCE top (INSTANCE dut (NET",
        *nets,
        ")))))",
    ]
    Path("activity.saif").write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
