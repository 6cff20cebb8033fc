"""Judge a run of the user's test bench, and replay the ports that it recorded on the elaborated design.

The replay shows that what will be synthesised behaves as what was simulated: the same parameters, the same defines.
"""

import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from dse.netlist.logic import X
from dse.records import JOB, read_record, write_record
from dse.sim.clocking import Clocking
from dse.sim.cross_check.excerpt import write_excerpt
from dse.sim.jobs import BENCH_OUTPUT, BENCH_PORTS, GATES, RESULT, BenchJob, BenchResult
from dse.sim.simulator import YOSYS_GATES, Bits, CannotSimulate, Simulator
from dse.sim.testbench_figures import reported_figures
from dse.sim.testbench_output import failure
from dse.sim.trace import Trace, first_difference
from dse.sources.yosys_json import read_top


@dataclass(frozen=True)
class _Recorded:
    """What the monitor saw in each cycle."""

    inputs: Bits
    outputs: Bits
    is_marked: NDArray[np.bool_]


def _read_ports(lines: list[bytes], simulator: Simulator, clocking: Clocking) -> _Recorded:
    """Each line is `c` at a clock edge or `r` at a reset's edge, then the bench's mark, then the ports, last first."""
    if clocking.clock is None:  # several changes may be recorded in one time step
        lines = [line for line, following in zip(lines, [*lines[1:], b""], strict=False) if line != following]
    if len(lines) < 2:
        sys.exit("MISMATCH: the test bench ended without exercising the design")
    characters = np.array([np.frombuffer(line, np.uint8) for line in lines])
    bits = np.minimum(characters[:, :1:-1] - ord("0"), X).astype(np.uint8)
    width = simulator.input_width
    if bits.shape[1] != width + simulator.output_width:
        sys.exit("MISMATCH: the test bench builds the design with other port widths: give it the design's parameters")
    is_pulse = characters[:, 0] == ord("r")
    bits[is_pulse, width:] = X
    kept = ~is_pulse
    if clocking.reset:  # an asynchronous reset needs a cycle of its own only if no clock edge saw it
        asserted = bits[:, simulator.inputs[clocking.reset].start] == clocking.reset_level
        kept |= asserted & ~np.append(asserted[1:], False)
    return _Recorded(bits[kept, :width], bits[kept, width:], characters[kept, 1] == ord("1"))


def _end_of_reset(inputs: Bits, simulator: Simulator, clocking: Clocking) -> int:
    """The first cycle after the first reset, or 0."""
    if not clocking.reset:
        return 0
    asserted = inputs[:, simulator.inputs[clocking.reset].start] == clocking.reset_level
    last_asserted = np.flatnonzero(asserted[:-1] & ~asserted[1:])
    return int(last_asserted[0]) + 1 if len(last_asserted) else 0


def _replay(simulator: Simulator, recorded: _Recorded, checked_from: int) -> Bits:
    outputs = simulator.run(recorded.inputs)
    for cycle in range(checked_from, len(outputs)):
        if difference := first_difference(simulator.outputs, outputs[cycle], recorded.outputs[cycle]):
            sys.exit(
                f"MISMATCH: the design to be synthesised differs from the simulated one in cycle {cycle}: "
                f"{difference}. Does the test bench set other parameters, or change inputs at the clock edge with '='? "
                "Is a sensitivity list incomplete, or code hidden from synthesis?"
            )
    return outputs


def main() -> None:
    job = read_record(JOB, BenchJob)
    output = Path(BENCH_OUTPUT).read_text("utf-8", errors="replace")
    if reason := failure(output, job.passed, job.failed):
        sys.exit(f"MISMATCH: {reason}")
    try:
        simulator = Simulator(read_top(GATES), YOSYS_GATES, job.clocking.clock)
    except CannotSimulate as error:
        sys.exit(f"ERROR: {error}")
    lines = Path(BENCH_PORTS).read_bytes().split(b"\n")[:-1]
    recorded = _read_ports(lines, simulator, job.clocking)
    released = _end_of_reset(recorded.inputs, simulator, job.clocking)
    outputs = _replay(simulator, recorded, released)
    seen = recorded.outputs[released:] != X
    if not seen.any():
        sys.exit("MISMATCH: every output is unknown (x) throughout the test bench, which `!=` does not notice")
    unknown_share = float(np.mean(outputs[released:][seen] == X))

    known_inputs = np.where(recorded.inputs == X, 0, recorded.inputs).astype(np.uint8)
    trace = Trace(known_inputs, outputs, released, released, left_out=~recorded.is_marked)
    marked_cycles = int(trace.counted.sum()) if job.marks_cycles else None
    if marked_cycles == 0:
        sys.exit(f"ERROR: dse_measure is never 1 after the reset, within the first {job.max_cycles:,} cycles")
    figures, notes = reported_figures(output, marked_cycles, is_cut_short=len(lines) >= job.max_cycles)
    trace.save()
    write_excerpt(trace, simulator)
    write_record(RESULT, BenchResult(figures, len(lines), unknown_share, notes))


if __name__ == "__main__":
    main()
