"""Judge a run of the user's test bench, and replay the ports that it recorded on the elaborated design.

The replay shows that what will be synthesised behaves as what was simulated: the same parameters, the same defines.
"""

import json
import re
import sys
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from dse.netlist.logic import X
from dse.sim.simulator import YOSYS_GATES, Bits, CannotSimulate, Simulator, read_module
from dse.sim.trace import Trace, first_difference

_WORDS = r"(?:err(?:ors?)?|fatals?|fail(?:s|ed|ures?|ing)?|mismatch(?:es|ed)?|timeouts?)(?:[_ ](?:count|cnt))?"
_FAILURE = re.compile(rf"(?<![a-z]){_WORDS}(?![a-z_])|\b(?:incorrect|wrong|timed out|not ok|not pass)", re.IGNORECASE)
# A zero is a count in "12 passed, 0 failed" and "errors: 0". It is not in "vector 0 failed" or "ERROR: 0".
_BEFORE_A_COUNT = r"(?:^|[,;:(|=*-]|[.!]\s|\b(?:with|and|found|had|has|pass|passed|ok|done|finished|completed?))"
_NO_FAILURES = re.compile(
    rf"(?:{_BEFORE_A_COUNT}\s*0+|\b(?:no|zero|without))\s+(?:(?:test|check|vector|case)s?\s+)?{_WORDS}\b(?!\s*[:=])"
    rf"|(?!^(?:err|error|fatal|fail|mismatch)\s*:){_WORDS}\s*[:=]\s*0+\s*(?:$|[,;)]|\.(?!\d)|\s\w+\s*[:=])",
    re.IGNORECASE,
)
_SYSTEM_ERROR = re.compile(r"^(?:ERROR|FATAL): \S+:\d+:")
_ENDING = re.compile(r"\S+:\d+: (?:Verilog \$finish|\$(?:finish|stop) called)")
_CYCLES = re.compile(r"^dse: cycles\s*=\s*(.*)", re.MULTILINE)


def failure(output: str, passed: str | None, failed: str | None) -> str | None:
    """Why the output is not that of a pass."""
    for line in output.splitlines():
        if _SYSTEM_ERROR.match(line) or (failed and re.search(failed, line)):
            return f"the test bench printed: {line.strip()}"
        if failed or not _FAILURE.search(line) or _ENDING.search(line):
            continue
        if _FAILURE.search(_NO_FAILURES.sub(" ", line.strip())):
            return f"the test bench printed: {line.strip()[:300]} (if that is no failure, set `testbench.fail`)"
    if passed and not re.search(passed, output, re.MULTILINE):
        return f"the test bench never printed '{passed}'"
    return None


def _recorded(simulator: Simulator, job: dict[str, Any]) -> tuple[Bits, Bits]:
    """Each line is a mark, then the ports, most significant bit first: `c` at a clock edge, `r` at a reset's edge."""
    lines = Path("ports.txt").read_bytes().split(b"\n")[:-1]
    width = max((place.stop for place in simulator.inputs.values()), default=0)
    if job["clock"] is None:  # several changes may be recorded in one time step
        lines = [line for line, following in zip(lines, [*lines[1:], b""], strict=True) if line != following]
    if len(lines) < 2:
        sys.exit("MISMATCH: the test bench ended without exercising the design")
    characters = np.array([np.frombuffer(line, np.uint8) for line in lines])
    bits = np.minimum(characters[:, :0:-1] - ord("0"), X).astype(np.uint8)
    if bits.shape[1] != width + max(place.stop for place in simulator.outputs.values()):
        sys.exit("MISMATCH: the test bench builds the design with other port widths: give it the design's parameters")
    pulse = characters[:, 0] == ord("r")
    bits[pulse, width:] = X
    if pulse.any():  # an asynchronous reset needs a cycle of its own only if no clock edge saw it
        asserted = bits[:, simulator.inputs[job["reset"]].start] == job["reset_level"]
        bits = bits[~pulse | (asserted & ~np.append(asserted[1:], False))]
    return bits[:, :width], bits[:, width:]


def _figures(output: str) -> dict[str, float]:
    """The mean of the cycle counts that the test bench printed."""
    counts = [count.strip() for count in _CYCLES.findall(output)]
    for count in counts:
        if not re.fullmatch(r"\d+\.?\d*", count) or not float(count):
            sys.exit(f"ERROR: the test bench printed 'dse: cycles = {count}', which is no number above 0")
    return {"cycles": fmean(map(float, counts))} if counts else {}


def main() -> None:
    job = json.loads(Path("job.json").read_bytes())
    output = Path("output.txt").read_text("utf-8", errors="replace")
    if reason := failure(output, job["passed"], job["failed"]):
        sys.exit(f"MISMATCH: {reason}")
    try:
        simulator = Simulator(read_module("gates.json"), YOSYS_GATES, job["clock"])
    except CannotSimulate as error:
        sys.exit(f"ERROR: {error}")
    inputs, recorded = _recorded(simulator, job)

    released = 0
    if job["reset"]:
        asserted = inputs[:, simulator.inputs[job["reset"]].start] == job["reset_level"]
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
    Path("unknown.json").write_text(json.dumps(float(np.mean(outputs[released:][seen] == X))))
    Trace(np.where(inputs == X, 0, inputs).astype(np.uint8), outputs, released, released).save()
    Path("figures.json").write_text(json.dumps(_figures(output)))


if __name__ == "__main__":
    main()
