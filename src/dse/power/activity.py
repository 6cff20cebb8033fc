"""Replay a port trace on a mapped netlist, compare its outputs, and count how often each pin switches.

Without a trace the stimulus is random, and nothing is compared.
"""

import json
import sys
from pathlib import Path
from typing import Any

import numpy as np

from dse.netlist.logic import X
from dse.sim.simulator import CannotSimulate, Simulator, read_module
from dse.sim.trace import FILE, RESET_CYCLES, Trace, first_difference

SEED = 2011
ESTIMATE_CYCLES = 1000
ESTIMATE_TOGGLE_RATE = 0.1


def _random_trace(simulator: Simulator, job: dict[str, Any], rng: np.random.Generator) -> Trace:
    width, output_width = (
        max((p.stop for p in ports.values()), default=0) for ports in (simulator.inputs, simulator.outputs)
    )
    flips = rng.random((ESTIMATE_CYCLES, width)) < ESTIMATE_TOGGLE_RATE
    flips[0] = rng.random(width) < 0.5
    inputs = np.logical_xor.accumulate(flips).astype(np.uint8)
    resets = {job["reset"]: job["reset_level"], **job.get("other_resets", {})} if job["reset"] else {}
    for name, level in resets.items():
        inputs[:, simulator.inputs[name]] = 1 - level
        inputs[:RESET_CYCLES, simulator.inputs[name]] = level
    return Trace(inputs, np.full((ESTIMATE_CYCLES, output_width), X, np.uint8), RESET_CYCLES, 2 * RESET_CYCLES)


def main() -> None:
    job = json.loads(Path("job.json").read_bytes())
    module = read_module("gates.json")
    try:
        simulator = Simulator(module, json.loads(Path("cells.json").read_bytes()), job["clock"])
    except CannotSimulate as error:
        sys.exit(f"ERROR: {error}")
    rng = np.random.default_rng(SEED)
    trace = Trace.load() if Path(FILE).exists() else _random_trace(simulator, job, rng)
    simulator.state[:] = rng.integers(0, 2, len(simulator.state))  # silicon wakes up in any state

    toggles, highs = np.zeros((2, len(simulator.values)))
    known = np.ones(len(simulator.values), bool)
    measured_from = max(1, trace.measured_from)
    before = simulator.values.copy()
    for cycle, (inputs, expected) in enumerate(zip(trace.inputs, trace.outputs, strict=True)):
        outputs = simulator.settle(inputs)
        if cycle >= trace.checked_from:
            if difference := first_difference(simulator.outputs, outputs, expected):
                sys.exit(f"MISMATCH: the netlist differs from the RTL in cycle {cycle}: {difference}")
            if ((outputs == X) & (expected != X)).any():
                sys.exit(f"MISMATCH: the netlist leaves an output unknown in cycle {cycle}, which the RTL does not")
        if cycle >= measured_from:
            toggles += (simulator.values ^ before) == 1
            highs += simulator.values == 1
            known &= simulator.values != X
        before[:] = simulator.values
        simulator.tick()

    cycles = max(1, len(trace.inputs) - measured_from)
    rates = np.where(simulator.clock_tree, 2, toggles / cycles).tolist()
    duties = np.where(simulator.clock_tree, 0.5, highs / cycles).tolist()
    activity, covered = {}, []
    for name, instance in module["cells"].items():
        nets = {pin: simulator.index.get(bits[0], 2) for pin, bits in instance["connections"].items() if bits}
        activity[name] = [instance["type"], {pin: [rates[net], duties[net]] for pin, net in nets.items()}]
        covered += [known[net] for net in nets.values()]
    Path("activity.json").write_text(json.dumps(activity))
    checked_bits = int((trace.outputs[trace.checked_from :] != X).sum())
    Path("check.json").write_text(json.dumps({"checked_bits": checked_bits, "coverage": float(np.mean(covered))}))


if __name__ == "__main__":
    main()
