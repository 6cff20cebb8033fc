"""Judge a run of the user's test bench, and replay the ports that it recorded on the elaborated design.

The replay shows that what will be synthesised behaves as what was simulated: the same parameters, the same defines.
"""

import re
import sys
from pathlib import Path
from statistics import fmean

import numpy as np

from dse.netlist.logic import X
from dse.records import JOB, read_record, write_record
from dse.sim.clocking import Clocking
from dse.sim.jobs import BENCH_OUTPUT, BENCH_PORTS, GATES, RESULT, BenchJob, BenchResult, Figures
from dse.sim.simulator import YOSYS_GATES, Bits, CannotSimulate, Simulator
from dse.sim.testbench_output import failure
from dse.sim.trace import Trace, first_difference
from dse.sources.yosys_json import read_top

_CYCLES = re.compile(r"^dse: cycles\s*=\s*(.*)", re.MULTILINE)


def _recorded(simulator: Simulator, clocking: Clocking, lines: list[bytes]) -> tuple[Bits, Bits]:
    """Each line is a mark, then the ports, most significant bit first: `c` at a clock edge, `r` at a reset's edge."""
    width = simulator.input_width
    if clocking.clock is None:  # several changes may be recorded in one time step
        lines = [line for line, following in zip(lines, [*lines[1:], b""], strict=True) if line != following]
    if len(lines) < 2:
        sys.exit("MISMATCH: the test bench ended without exercising the design")
    characters = np.array([np.frombuffer(line, np.uint8) for line in lines])
    bits = np.minimum(characters[:, :0:-1] - ord("0"), X).astype(np.uint8)
    if bits.shape[1] != width + simulator.output_width:
        sys.exit("MISMATCH: the test bench builds the design with other port widths: give it the design's parameters")
    pulse = characters[:, 0] == ord("r")
    bits[pulse, width:] = X
    if clocking.reset and pulse.any():  # an asynchronous reset needs a cycle of its own only if no clock edge saw it
        asserted = bits[:, simulator.inputs[clocking.reset].start] == clocking.reset_level
        bits = bits[~pulse | (asserted & ~np.append(asserted[1:], False))]
    return bits[:, :width], bits[:, width:]


def _figures(output: str) -> Figures:
    """The mean of the cycle counts that the test bench printed."""
    counts = [count.strip() for count in _CYCLES.findall(output)]
    for count in counts:
        if not re.fullmatch(r"\d+\.?\d*", count) or not float(count):
            sys.exit(f"ERROR: the test bench printed 'dse: cycles = {count}', which is no number above 0")
    return Figures(cycles=fmean(map(float, counts)) if counts else None)


def main() -> None:
    job = read_record(JOB, BenchJob)
    clocking = job.clocking
    output = Path(BENCH_OUTPUT).read_text("utf-8", errors="replace")
    if reason := failure(output, job.passed, job.failed):
        sys.exit(f"MISMATCH: {reason}")
    try:
        simulator = Simulator(read_top(GATES), YOSYS_GATES, clocking.clock)
    except CannotSimulate as error:
        sys.exit(f"ERROR: {error}")
    lines = Path(BENCH_PORTS).read_bytes().split(b"\n")[:-1]
    inputs, recorded = _recorded(simulator, clocking, lines)

    released = 0
    if clocking.reset:
        asserted = inputs[:, simulator.inputs[clocking.reset].start] == clocking.reset_level
        released = next((int(cycle) + 1 for cycle in np.flatnonzero(asserted[:-1] & ~asserted[1:])), 0)
    outputs = np.empty_like(recorded)
    for cycle, applied in enumerate(inputs):
        outputs[cycle] = simulator.settle(applied)
        if cycle >= released and (difference := first_difference(simulator.outputs, outputs[cycle], recorded[cycle])):
            sys.exit(
                f"MISMATCH: the design to be synthesised differs from the simulated one in cycle {cycle}: "
                f"{difference}. "
                "Does the test bench set other parameters, or change inputs at the clock edge with '='?"
            )
        simulator.tick()
    seen = recorded[released:] != X
    if not seen.any():
        sys.exit("MISMATCH: every output is unknown (x) throughout the test bench, which `!=` does not notice")
    unknown_share = float(np.mean(outputs[released:][seen] == X))
    Trace(np.where(inputs == X, 0, inputs).astype(np.uint8), outputs, released, released).save()
    write_record(RESULT, BenchResult(_figures(output), len(lines), unknown_share))


if __name__ == "__main__":
    main()
