"""Replay a port trace on a mapped netlist, compare its outputs, and count how often each pin switches.

Without a trace the stimulus is random, and nothing is compared.
"""

import sys
from pathlib import Path

import numpy as np

from dse.netlist.cells import Cells
from dse.netlist.logic import X
from dse.power.records import Activity, Check, InstanceActivity, PinActivity
from dse.records import JOB, read_record, write_record
from dse.sim.clocking import Clocking
from dse.sim.simulator import Bits, CannotSimulate, Simulator
from dse.sim.trace import FILE, RESET_CYCLES, Trace, first_difference
from dse.sources.yosys_json import read_top

SEED = 2011
ESTIMATE_CYCLES = 1000
ESTIMATE_TOGGLE_RATE = 0.1


def _random_trace(simulator: Simulator, clocking: Clocking, rng: np.random.Generator) -> Trace:
    flips = rng.random((ESTIMATE_CYCLES, simulator.input_width)) < ESTIMATE_TOGGLE_RATE
    flips[0] = rng.random(simulator.input_width) < 0.5
    inputs = np.logical_xor.accumulate(flips).astype(np.uint8)
    for name, level in clocking.resets.items():
        inputs[:, simulator.inputs[name]] = 1 - level
        inputs[:RESET_CYCLES, simulator.inputs[name]] = level
    outputs = np.full((ESTIMATE_CYCLES, simulator.output_width), X, np.uint8)
    return Trace(inputs, outputs, checked_from=RESET_CYCLES, measured_from=2 * RESET_CYCLES)


def _compare(simulator: Simulator, cycle: int, outputs: Bits, expected: Bits) -> None:
    if difference := first_difference(simulator.outputs, outputs, expected):
        sys.exit(f"MISMATCH: the netlist differs from the RTL in cycle {cycle}: {difference}")
    if ((outputs == X) & (expected != X)).any():
        sys.exit(f"MISMATCH: the netlist leaves an output unknown in cycle {cycle}, which the RTL does not")


def main() -> None:
    clocking = read_record(JOB, Clocking)
    module = read_top("gates.json")
    try:
        simulator = Simulator(module, read_record("cells.json", Cells), clocking.clock)
    except CannotSimulate as error:
        sys.exit(f"ERROR: {error}")
    rng = np.random.default_rng(SEED)
    trace = Trace.load() if Path(FILE).exists() else _random_trace(simulator, clocking, rng)
    simulator.state[:] = rng.integers(0, 2, len(simulator.state))  # silicon wakes up in any state

    toggles, highs = np.zeros((2, len(simulator.values)))
    known = np.ones(len(simulator.values), bool)
    before = simulator.values.copy()
    for cycle, counted in enumerate(trace.counted):
        outputs = simulator.settle(trace.inputs[cycle])
        if cycle >= trace.checked_from:
            _compare(simulator, cycle, outputs, trace.outputs[cycle])
        if counted:
            toggles += (simulator.values ^ before) == 1
            highs += simulator.values == 1
            known &= simulator.values != X
        before[:] = simulator.values
        simulator.tick()

    cycles = max(1, int(trace.counted.sum()))
    rates = np.where(simulator.clock_tree, 2, toggles / cycles).tolist()
    duties = np.where(simulator.clock_tree, 0.5, highs / cycles).tolist()
    activity: Activity = {}
    covered = []
    undriven = simulator.index["x"]
    for name, instance in module.cells.items():
        nets = {pin: simulator.index.get(bits[0], undriven) for pin, bits in instance.connections.items() if bits}
        pins = {pin: PinActivity(rates[net], duties[net]) for pin, net in nets.items()}
        activity[name] = InstanceActivity(instance.type, pins)
        covered += [known[net] for net in nets.values()]
    write_record("activity.json", activity)
    checked_bits = int((trace.outputs[trace.checked_from :] != X).sum())
    write_record("check.json", Check(checked_bits, coverage=float(np.mean(covered)) if covered else 1.0))


if __name__ == "__main__":
    main()
