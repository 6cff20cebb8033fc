"""Replays a port trace on a mapped netlist without delays: compares its outputs, and counts each net's toggles."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from dse.netlist.logic import X
from dse.power.energy import Activity
from dse.power.instances import Nets
from dse.sim.clocking import Clocking
from dse.sim.simulator import Bits, Simulator
from dse.sim.trace import RESET_CYCLES, Trace, first_difference

ESTIMATE_CYCLES = 1000
ESTIMATE_TOGGLE_RATE = 0.1


class Mismatch(Exception):
    """The netlist does not do what the RTL did."""


@dataclass(frozen=True)
class Replay:
    activity: Activity
    known: NDArray[np.bool_]
    """True for the nets that were unknown in no counted cycle."""
    counted_cycles: int
    changes: NDArray[np.int64]
    """How many nets each cycle changes. 0 for a cycle that does not count."""
    sources: Nets
    """The nets that all others follow from: input ports, and what the flip-flops store."""
    packed_sources: list[Bits]

    def source_values(self, cycle: int) -> Bits:
        """At the end of that cycle."""
        ones, unknowns = np.unpackbits(self.packed_sources[cycle], axis=1, count=len(self.sources))
        values: Bits = ones + X * unknowns
        return values


def random_trace(simulator: Simulator, clocking: Clocking, rng: np.random.Generator) -> Trace:
    """The stimulus for a design that has none of its own. It expects nothing of the outputs."""
    flips = rng.random((ESTIMATE_CYCLES, simulator.input_width)) < ESTIMATE_TOGGLE_RATE
    flips[0] = rng.random(simulator.input_width) < 0.5
    inputs = np.logical_xor.accumulate(flips).astype(np.uint8)
    for name, level in clocking.resets.items():
        inputs[:, simulator.inputs[name]] = 1 - level
        inputs[:RESET_CYCLES, simulator.inputs[name]] = level
    outputs = np.full((ESTIMATE_CYCLES, simulator.output_width), X, np.uint8)
    return Trace(inputs, outputs, checked_from=RESET_CYCLES, measured_from=2 * RESET_CYCLES)


def replay(simulator: Simulator, trace: Trace, sources: Nets, rng: np.random.Generator) -> Replay:
    """Raises Mismatch for a wrong output."""
    simulator.state[:] = rng.integers(0, 2, len(simulator.state))  # silicon wakes up in any state
    values = simulator.values
    toggles, highs = np.zeros((2, len(values)), np.int32)
    unknown = np.zeros(len(values), bool)
    changes = np.zeros(len(trace.inputs), np.int64)
    packed_sources = []
    before = values.copy()
    for cycle, counted in enumerate(trace.counted):
        outputs = simulator.settle(trace.inputs[cycle])
        if cycle >= trace.checked_from:
            _compare(simulator, cycle, outputs, trace.outputs[cycle])
        if counted:
            toggled = (values ^ before) == 1
            toggles += toggled
            changes[cycle] = np.count_nonzero(toggled)
            highs += values == 1
            unknown |= values == X
        source_values = values.take(sources)
        packed_sources.append(np.packbits([source_values == 1, source_values == X], axis=1))
        before[:] = values
        simulator.tick()

    cycles = max(1, int(trace.counted.sum()))
    activity = Activity(
        toggles=np.where(simulator.clock_tree, 2, toggles / cycles),
        duty=np.where(simulator.clock_tree, 0.5, highs / cycles),
    )
    return Replay(activity, ~unknown, cycles, changes, sources, packed_sources)


def _compare(simulator: Simulator, cycle: int, outputs: Bits, expected: Bits) -> None:
    if difference := first_difference(simulator.outputs, outputs, expected):
        raise Mismatch(f"the netlist differs from the RTL in cycle {cycle}: {difference}")
    if ((outputs == X) & (expected != X)).any():
        raise Mismatch(f"the netlist leaves an output unknown in cycle {cycle}, which the RTL does not")


def output_left_unknown(simulator: Simulator, inputs: Bits, must_be_known: NDArray[np.bool_]) -> str | None:
    """The first port with a bit that is unknown when it must not be, if every flip-flop starts unknown."""
    simulator.state[:] = X
    for cycle_inputs, wanted in zip(inputs, must_be_known, strict=True):
        if X not in simulator.state:
            break
        unknown = (simulator.settle(cycle_inputs) == X) & wanted
        if unknown.any():
            return next(port for port, place in simulator.outputs.items() if unknown[place].any())
        simulator.tick()
    return None
