"""The program that checks a mapped netlist against a port trace, and finds its energy per cycle and its leakage.

Without a trace the stimulus is random, and nothing is compared.
"""

import gc
import math
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np

from dse.liberty.cells import Cells
from dse.liberty.tables import Floats
from dse.power.energy import Activity, EnergyModel, power_by_cell
from dse.power.glitches import AIM, GlitchSimulator
from dse.power.instances import UNCONNECTED, group_by_cell
from dse.power.macro_models import with_models, with_single_pins
from dse.power.records import (
    BY_CELL_FILE,
    MACRO_MODELS,
    RESULT_FILE,
    Check,
    DynamicEnergy,
    PowerByCell,
    PowerJob,
    PowerResult,
)
from dse.power.replay import SEED, Mismatch, checked_bits, output_left_unknown, replay, stimulus
from dse.power.sta_files import Delays, read_delays, read_pins
from dse.power.timed_netlist import TimedNetlist, timed_netlist
from dse.records import JOB, read_record, write_record
from dse.sim.clocking import TRACE, Clocking
from dse.sim.simulator import CannotSimulate, Nets
from dse.sim.stepping import simulator_for
from dse.sources.yosys_json import Module, Netlist, read_top


class Measurement:
    """A netlist after its replay without delays. The trace and OpenSTA's files are in the working folder."""

    def __init__(self, module: Module, cells: Cells, clocking: Clocking, ideal_clocks: bool = False) -> None:
        self._clocking = clocking
        self._ideal_clocks = ideal_clocks
        self._macros = read_record(MACRO_MODELS, Netlist).modules if Path(MACRO_MODELS).exists() else {}
        self.simulator = simulator_for(with_models(module, self._macros), clocking, cells)
        self.groups = group_by_cell(with_single_pins(module, cells), cells, self.simulator, self._macros)
        self.model = EnergyModel(self.groups, read_pins(), self.simulator.traced_clock_tree & ideal_clocks)
        stored = (group.stored for group in self.groups)
        sources = np.concatenate([self.simulator.input_nets, *stored, *self._further_sources()])

        rng = np.random.default_rng(SEED)
        self._has_trace = Path(TRACE).exists()
        self.trace = stimulus(self.simulator, clocking, rng)
        self.replay = replay(self.simulator, self.trace, sources, rng)
        self.activity = self.replay.activity
        """The activity of each net. `dynamic_energy` adds the glitches to it."""

    def _further_sources(self) -> Iterator[Nets]:
        """The outputs of macros, and the clocks that cells drive where the replay shows their edges."""
        for group in self.groups:
            for pin in group.cell.pins_named("output"):
                nets = group.nets[pin][group.nets[pin] != UNCONNECTED]
                yield nets if group.cell_name in self._macros else nets[self.simulator.traced_clock_tree[nets]]

    def check(self) -> Check:
        expected = checked_bits(self.trace)
        checked = int(expected.sum())
        if self._clocking.reset and not self._has_trace:
            expected[-1] = True  # no RTL says what is known, so only what is still unknown at the end counts
        unknown_output = output_left_unknown(self.simulator, self.trace.inputs, expected) if expected.any() else None

        known = self.replay.known[self.nets_of_pins()]
        return Check(checked, float(known.mean()) if len(known) else 1.0, unknown_output)

    def nets_of_pins(self) -> Nets:
        pins = np.concatenate([np.zeros(0, np.intp), *(nets for group in self.groups for nets in group.nets.values())])
        connected: Nets = pins[pins != UNCONNECTED]
        return connected

    def toggles_per_cycle(self, is_priced: bool) -> float:
        """The toggles of the nets at the cells' pins. Glitches that were not priced are found here."""
        counts = np.zeros(len(self.simulator.values))
        counts[self.nets_of_pins()] = 1
        glitches = 0 if is_priced else self.glitch_simulator(read_delays()).estimate(counts).toggles
        return float(counts @ (self.activity.toggles + glitches))

    def glitch_simulator(self, delays: Delays) -> GlitchSimulator:
        """The simulator with delays, which has a timed netlist for each combination of the clock ports' levels.

        An open latch passes glitches on, as a gate does. Latches that are never open together may form loops, which
        the event loop could not follow in a single netlist.
        """

        @cache
        def with_open(latches: frozenset[int]) -> TimedNetlist:
            netlist = timed_netlist(
                self.simulator, self.groups, delays, self.replay.sources, latches, self._ideal_clocks, self._macros
            )
            # Where they still form a loop, the latches only launch their final values, as flip-flops do.
            return with_open(frozenset()) if latches and netlist.has_a_loop else netlist

        phases = [frozenset(self.simulator.stored_nets[is_open].tolist()) for is_open in self.replay.open_latches]
        return GlitchSimulator([with_open(latches) for latches in phases], self.replay)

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
            self.activity = Activity(activity.toggles + glitches.toggles, activity.duty)
            glitch_joules = max(0.0, self.model.joules(self.activity) - zero_delay_joules)
        uncertainty = glitches.uncertainty if glitches.uncertainty > AIM else None
        return DynamicEnergy(zero_delay_joules + glitch_joules, clock_joules, glitch_joules, uncertainty)

    def energy_by_clock(self, whole: DynamicEnergy) -> list[DynamicEnergy]:
        """The parts of the energy that the nets of each clock port draw."""
        steady = self.replay.activity
        prices = self.model.joules_per_toggle(steady)

        def summed(toggles: Floats) -> Floats:
            return (prices * toggles) @ self.replay.clock_parts

        glitches = summed(self.activity.toggles - steady.toggles)
        if glitches.any():
            glitches *= (whole.glitch_joules or 0) / glitches.sum()
        parts = zip(summed(steady.toggles), summed(steady.toggles * self.simulator.clock_tree), glitches, strict=True)
        return [
            DynamicEnergy(float(joules + glitch), float(clock), None if whole.glitch_joules is None else float(glitch))
            for joules, clock, glitch in parts
        ]

    def power_by_cell(self, has_dynamic: bool) -> PowerByCell:
        parts = list(self.replay.clock_parts.T) if has_dynamic else []
        return power_by_cell(self.model, self.activity, parts)


def main() -> None:
    gc.disable()  # it would search the netlist's many small objects again and again, and find no cycle
    job = read_record(JOB, PowerJob)
    try:
        measurement = Measurement(
            read_top("gates.json"), read_record("cells.json", Cells), job.clocking, job.ideal_clocks
        )
        dynamic = measurement.dynamic_energy(job.timed)
        toggles = measurement.toggles_per_cycle(is_priced=dynamic is not None) if job.timed else None
    except CannotSimulate as error:
        sys.exit(f"ERROR: {error}")
    except Mismatch as error:
        sys.exit(f"MISMATCH: {error}")
    leakage_watts = measurement.model.leakage_watts(measurement.replay.activity)
    by_clock = measurement.energy_by_clock(dynamic) if dynamic and job.clocking.further_clocks else []
    lacking = measurement.model.without_tables, measurement.model.without_leakage
    write_record(RESULT_FILE, PowerResult(measurement.check(), dynamic, leakage_watts, by_clock, *lacking, toggles))
    write_record(BY_CELL_FILE, measurement.power_by_cell(has_dynamic=dynamic is not None))


if __name__ == "__main__":
    main()
