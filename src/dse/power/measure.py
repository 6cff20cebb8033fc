"""The program that checks a mapped netlist against a port trace, and finds its energy per cycle and its leakage.

Without a trace the stimulus is random, and nothing is compared.
"""

import gc
import math
import sys
from pathlib import Path

import numpy as np

from dse.netlist.cells import Cells
from dse.netlist.logic import X
from dse.power.energy import Activity, EnergyModel
from dse.power.glitches import AIM, GlitchSimulator
from dse.power.instances import UNCONNECTED, group_by_cell
from dse.power.records import RESULT_FILE, Check, DynamicEnergy, PowerJob, PowerResult
from dse.power.replay import Mismatch, output_left_unknown, random_trace, replay
from dse.power.sta_files import Delays, read_delays, read_pins
from dse.power.timed_netlist import timed_netlist
from dse.records import JOB, read_record, write_record
from dse.sim.clocking import Clocking
from dse.sim.simulator import CannotSimulate, Simulator, lay_out
from dse.sim.trace import FILE, Trace
from dse.sources.yosys_json import Module, read_top

SEED = 2011


class Measurement:
    """A netlist after its replay without delays. The trace and OpenSTA's files are in the working folder."""

    def __init__(self, module: Module, cells: Cells, clocking: Clocking) -> None:
        self._clocking = clocking
        self.simulator = Simulator(module, cells, clocking.clock)
        self.groups = group_by_cell(module, cells, self.simulator)
        self.model = EnergyModel(self.groups, read_pins())

        index = self.simulator.index
        self._clock = index[module.ports[clocking.clock].bits[0]] if clocking.clock else None
        _, input_bits = lay_out(module, "input", clocking.clock)
        inputs = np.array([index[bit] for bit in input_bits], np.intp)
        sources = np.concatenate([inputs, *(group.stored for group in self.groups)])

        rng = np.random.default_rng(SEED)
        self._has_trace = Path(FILE).exists()
        self.trace = Trace.load() if self._has_trace else random_trace(self.simulator, clocking, rng)
        self.replay = replay(self.simulator, self.trace, sources, rng)

    def check(self) -> Check:
        expected = self.trace.outputs != X
        expected[: self.trace.checked_from] = False
        checked_bits = int(expected.sum())
        if self._clocking.reset and not self._has_trace:
            expected[-1] = True  # no RTL says what is known, so only what is still unknown at the end counts
        unknown_output = output_left_unknown(self.simulator, self.trace.inputs, expected) if expected.any() else None

        pins = np.concatenate([np.zeros(0, np.intp), *(nets for group in self.groups for nets in group.nets.values())])
        known = self.replay.known[pins[pins != UNCONNECTED]]
        return Check(checked_bits, float(known.mean()) if len(known) else 1.0, unknown_output)

    def glitch_simulator(self, delays: Delays) -> GlitchSimulator:
        netlist = timed_netlist(self.simulator, self.groups, delays, self.replay.sources, self._clock)
        return GlitchSimulator(netlist, self.replay)

    def dynamic_energy(self, timed: bool) -> DynamicEnergy | None:
        activity = self.replay.activity
        prices = self.model.joules_per_toggle(activity)
        zero_delay_joules = float(prices @ activity.toggles)
        if not self.model.has_tables or math.isnan(zero_delay_joules):
            return None
        on_tree = self.simulator.clock_tree
        clock_joules = float(prices[on_tree] @ activity.toggles[on_tree])
        if not timed:
            return DynamicEnergy(zero_delay_joules, clock_joules)

        glitches = self.glitch_simulator(read_delays()).estimate(prices)
        glitch_joules = 0.0
        if glitches.toggles.any():
            with_glitches = Activity(activity.toggles + glitches.toggles, activity.duty)
            glitch_joules = max(0.0, self.model.joules(with_glitches) - zero_delay_joules)
        uncertainty = glitches.uncertainty if glitches.uncertainty > AIM else None
        return DynamicEnergy(zero_delay_joules + glitch_joules, clock_joules, glitch_joules, uncertainty)


def main() -> None:
    gc.disable()  # it would search the netlist's many small objects again and again, and find no cycle
    job = read_record(JOB, PowerJob)
    try:
        measurement = Measurement(read_top("gates.json"), read_record("cells.json", Cells), job.clocking)
        dynamic = measurement.dynamic_energy(job.timed)
    except CannotSimulate as error:
        sys.exit(f"ERROR: {error}")
    except Mismatch as error:
        sys.exit(f"MISMATCH: {error}")
    leakage_watts = measurement.model.leakage_watts(measurement.replay.activity)
    write_record(RESULT_FILE, PowerResult(measurement.check(), dynamic, leakage_watts))


if __name__ == "__main__":
    main()
