"""Judge a run of the user's test bench, and replay the ports that it recorded on the elaborated design.

The replay shows that what will be synthesised behaves as what was simulated: the same parameters, the same defines.
"""

import sys
from pathlib import Path

import numpy as np

from dse.netlist.logic import X
from dse.records import JOB, read_record, write_record
from dse.sim.clocking import Clocking
from dse.sim.cross_check.excerpt import write_excerpt
from dse.sim.jobs import BENCH_OUTPUT, BENCH_PORTS, GATES, RESULT, BenchJob, BenchResult
from dse.sim.simulator import YOSYS_GATES, Bits, CannotSimulate, Simulator
from dse.sim.stepping import simulator_for
from dse.sim.testbench_figures import reported_figures
from dse.sim.testbench_output import messages, why_failed
from dse.sim.testbench_ports import Recorded, read_ports
from dse.sim.trace import Trace, first_difference
from dse.sources.yosys_json import read_top


def _end_of_reset(inputs: Bits, simulator: Simulator, clocking: Clocking) -> int:
    """The first cycle after the first reset, or 0."""
    if not clocking.reset:
        return 0
    asserted = inputs[:, simulator.inputs[clocking.reset].start] == clocking.reset_level
    last_asserted = np.flatnonzero(asserted[:-1] & ~asserted[1:])
    return int(last_asserted[0]) + 1 if len(last_asserted) else 0


def _replay(simulator: Simulator, recorded: Recorded, checked_from: int) -> Bits:
    try:
        outputs = simulator.run(recorded.inputs)
    except CannotSimulate as error:
        sys.exit(f"ERROR: {error}")
    for cycle in range(checked_from, len(outputs)):
        if difference := first_difference(simulator.outputs, outputs[cycle], recorded.outputs[cycle]):
            sys.exit(
                f"MISMATCH: the design to be synthesised differs from the simulated one in {recorded.place(cycle)}: "
                f"{difference}. Does the test bench set other parameters, or change inputs at the clock edge with '='? "
                "Is a sensitivity list incomplete, or code hidden from synthesis?"
            )
    return outputs


def main() -> None:
    job = read_record(JOB, BenchJob)
    output = Path(BENCH_OUTPUT).read_text("utf-8", errors="replace")
    if reason := why_failed(output, job):
        sys.exit(f"MISMATCH: {reason}")
    try:
        simulator = simulator_for(read_top(GATES), YOSYS_GATES, job.clocking)
    except CannotSimulate as error:
        sys.exit(f"ERROR: {error}")
    recorded = read_ports(Path(BENCH_PORTS).read_bytes(), simulator, job)
    released = _end_of_reset(recorded.inputs, simulator, job.clocking)
    outputs = _replay(simulator, recorded, released)
    seen = recorded.outputs[released:] != X
    if not seen.any():
        sys.exit("MISMATCH: every output is unknown (x) throughout the test bench, which `!=` does not notice")
    unknown_share = float(np.mean(outputs[released:][seen] == X))

    known_inputs = np.where(recorded.inputs == X, 0, recorded.inputs).astype(np.uint8)
    trace = Trace(known_inputs, outputs, released, released, left_out=~recorded.is_marked)
    marked_cycles = int((trace.counted & recorded.begins_cycle).sum()) if job.marks_cycles else None
    if marked_cycles == 0:
        sys.exit(f"ERROR: dse_measure is never 1 after the reset, within the first {job.max_cycles:,} cycles")
    figures, notes = reported_figures(messages(output, job), marked_cycles, recorded.is_cut_short)
    trace.save()
    write_excerpt(trace, simulator)
    write_record(RESULT, BenchResult(figures, recorded.cycles, recorded.is_cut_short, unknown_share, notes))


if __name__ == "__main__":
    main()
