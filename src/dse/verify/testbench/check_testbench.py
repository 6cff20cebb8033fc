"""Judge a run of the user's test bench, and replay the ports that it recorded on the elaborated design.

The replay shows that what will be synthesised behaves as what was simulated: the same parameters, the same defines.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from dse.liberty.functions import X
from dse.records import JOB, read_record, write_record
from dse.sim.clocking import Clocking
from dse.sim.simulator import CannotSimulate, Simulator
from dse.sim.stepping import simulator_for
from dse.sim.trace import Bits, Trace, first_difference
from dse.sources.yosys_json import Module, read_top
from dse.verify.cross_check.excerpt import write_excerpt
from dse.verify.jobs import BENCH_OUTPUT, BENCH_PORTS, GATES, RESULT, BenchJob, BenchResult
from dse.verify.pads import keep_driven_levels
from dse.verify.testbench.alignment import aligned
from dse.verify.testbench.output import messages, own_values, reported_figures, why_failed
from dse.verify.testbench.ports import Recorded, read_ports


def _end_of_reset(inputs: Bits, simulator: Simulator, clocking: Clocking) -> int:
    """The first cycle after the first reset, or 0."""
    if not clocking.reset:
        return 0
    asserted = inputs[:, simulator.inputs[clocking.reset].start] == clocking.reset_level
    last_asserted = np.flatnonzero(asserted[:-1] & ~asserted[1:])
    return int(last_asserted[0]) + 1 if len(last_asserted) else 0


def _replay(module: Module, clocking: Clocking, recorded: Recorded, checked_from: int) -> tuple[Bits, bool]:
    """The circuit's outputs, and whether its divided clocks had to overtake their data to give the bench's."""
    complaints = []
    for early_dividers in (False, True) if clocking.traced_clocks else (False,):
        simulator = simulator_for(module, clocking)
        simulator.early_dividers = early_dividers
        outputs = simulator.run(recorded.inputs)
        keep_driven_levels(recorded.outputs, outputs, simulator.outputs)
        differing = np.flatnonzero(((outputs ^ recorded.outputs) == 1)[checked_from:].any(axis=1))
        if not len(differing):
            return outputs, early_dividers
        row = checked_from + int(differing[0])
        difference = first_difference(simulator.outputs, outputs[row], recorded.outputs[row])
        complaints.append(
            f"MISMATCH: the design to be synthesised differs from the simulated one in {recorded.cycle_of(row)}: "
            f"{difference}. Does the test bench set other parameters, or change inputs at the clock edge with '='? "
            "Is a sensitivity list incomplete, or code hidden from synthesis?"
        )
    sys.exit(complaints[0])


def main() -> None:
    job = read_record(JOB, BenchJob)
    output = Path(BENCH_OUTPUT).read_text("utf-8", errors="replace")
    if reason := why_failed(output, job):
        sys.exit(f"MISMATCH: {reason}")
    module = read_top(GATES)
    simulator = simulator_for(module, job.clocking)
    with Path(BENCH_PORTS).open("rb") as log:
        recorded = read_ports(log, simulator, job)
    released = _end_of_reset(recorded.inputs, simulator, job.clocking)
    outputs, early_dividers = _replay(module, job.clocking, recorded, released)
    seen = recorded.outputs[released:] != X
    if not seen.any() and not recorded.is_cut_short:
        sys.exit("MISMATCH: every output is unknown (x) throughout the test bench, which `!=` does not notice")
    unknown_share = float(np.mean(outputs[released:][seen] == X)) if seen.any() else 1.0

    simulator.early_dividers = early_dividers
    inputs, outputs = aligned(simulator, recorded.inputs, outputs, job.clocking)
    known_inputs = inputs & np.uint8(1)  # x becomes 0
    trace = Trace(known_inputs, outputs, released, released, ~recorded.is_marked, early_dividers, recorded.times)
    marked_cycles = int((trace.counted & recorded.begins_cycle).sum()) if job.marks_cycles else None
    if marked_cycles is not None and job.clocking.further_clocks:
        marked_cycles = round(simulator.cycles_of_clocks(trace)[0])  # time passes while the first clock pauses
    if marked_cycles == 0 and not recorded.is_cut_short:
        sys.exit("ERROR: dse_measure is never 1 after the reset")
    said = messages(output, job)
    figures, notes = reported_figures(said, marked_cycles, recorded.is_cut_short)
    figures = replace(figures, own_values=own_values(said, job.own_metrics))
    trace.save()
    write_excerpt(trace, simulator)
    write_record(RESULT, BenchResult(figures, recorded.cycles, recorded.is_cut_short, unknown_share, notes))


if __name__ == "__main__":
    try:
        main()
    except CannotSimulate as error:
        sys.exit(f"ERROR: {error}")
