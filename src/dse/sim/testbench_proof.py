"""Proving a design by the user's test bench: run it, record the design's ports, and replay them on the circuit."""

import re

from dse.engine.plan import LOG, Failure, Files, Outcome, Plan, Steps
from dse.model.design import Design, Testbench
from dse.model.status import Status
from dse.sim.evidence import Proof, as_row
from dse.sim.jobs import BENCH_OUTPUT, BENCH_PORTS, RESULT, TRACE, BenchJob, BenchResult
from dse.sim.plans import circuit_simulation, clocking_of
from dse.sim.simulators import PROGRAM, simulation
from dse.sources.elaboration import Circuit
from dse.sources.reading import DEFINES, FROM_VHDL, VHDL_SUFFIXES, defines_file
from dse.sources.scanning import without_comments
from dse.sources.templating import script

_CHECK = re.compile(r'\$error|\$fatal|\bassert\b|".*(?i:err|fa[it]|mismatch|wrong|incorrect|time.* ?out|not )')
MAX_UNKNOWN = 0.1
"""The share of a test bench's outputs that the replay may leave unknown without a note."""


def prove_by_testbench(design: Design, bench: Testbench, circuit: Circuit) -> Steps[Proof]:
    recorded = yield from _run_testbench(design, bench, circuit)
    job = BenchJob(clocking_of(circuit), bench.passed, bench.failed)
    files: Files = {BENCH_PORTS: recorded.files[BENCH_PORTS], BENCH_OUTPUT: recorded.files[LOG]}
    outcome = yield circuit_simulation("dse.sim.check_testbench", job, circuit, files, (TRACE, RESULT))
    result = outcome.record(RESULT, BenchResult)
    notes = []
    if result.unknown_share > MAX_UNKNOWN:
        notes.append(
            f"{result.unknown_share:.0%} of the outputs that the test bench saw are unchecked: they come from state "
            "that is neither reset nor loaded through the ports"
        )
    if not _can_fail(bench):
        notes.append("the test bench has no check that dse can see: set `pass` or `fail`")
    if result.cycles_recorded >= bench.max_cycles:
        notes.append(f"only the test bench's first {bench.max_cycles:,} cycles are replayed (`max_cycles`)")
    return Proof(outcome.files[TRACE], as_row(result.figures), tuple(notes), checked=True)


def _can_fail(bench: Testbench) -> bool:
    texts = (without_comments(content.decode("latin-1")) for content in bench.sources.files.values())
    return bool(bench.passed or bench.failed) or any(map(_CHECK.search, texts))


def _run_testbench(design: Design, bench: Testbench, circuit: Circuit) -> Steps[Outcome]:
    text = "\n".join(
        without_comments(bench.sources.files[unit].decode(errors="replace")) for unit in bench.sources.units
    )
    top = next(iter(re.findall(rf"\bmodule\s+{bench.top}\b(.*?)\bendmodule\b", text, re.DOTALL)), "")
    instances = re.findall(rf"\b{design.top}\b\s*(?:#\s*\([^;]*?\)\s*)?(\w+)\s*\([^;]*;", top)
    if not bench.instance and len(instances) != 1:
        raise Failure(
            Status.ERROR,
            f"found {len(instances)} instances of {design.top} in the module {bench.top}: "
            "give the path of the one to measure as `testbench.instance`",
        )
    # The test bench gets the parameters that it declares. The others are set on the instance.
    declared = " ".join(re.findall(r"\bparameter\b[^;]*;", top))
    overrides = {name: value for name, value in design.parameters.items() if re.search(rf"\b{name}\s*=", declared)}
    icarus = bench.simulator == "icarus"
    defparams = {name: value for name, value in design.parameters.items() if name not in overrides}
    staged = {**design.sources.files, **bench.sources.files}
    files: Files = {
        **staged,
        DEFINES: "`timescale 1ns / 1ps\n" + defines_file(design.defines),
        "monitor.v": script(
            "sim/scripts/monitor.v",
            circuit=circuit,
            top=bench.top,
            instance=bench.instance or instances[0],
            max_cycles=bench.max_cycles,
            endless=not any(re.search(rb"\$(finish|stop)\b", content) for content in staged.values()),
            overrides=overrides,
            defparams=defparams if icarus and not circuit.from_vhdl else {},
        ),
    }
    units = [DEFINES, *(u for u in design.sources.units if not u.endswith(VHDL_SUFFIXES)), *bench.sources.units]
    if circuit.from_vhdl:
        files[FROM_VHDL] = circuit.from_vhdl
        units.append(FROM_VHDL)
    units.append("monitor.v")
    commands = simulation(bench.simulator, units, "dse_monitor", [] if icarus else ["--assert"])
    files |= commands.files
    built = yield Plan(
        "test bench build", files, (commands.build,), (PROGRAM,), errors=r"warning: parameter \w+ not found"
    )
    for port, has, given in re.findall(rf"\((\w+)\) of {design.top} expects (\d+) bits, got (\d+)", built.text(LOG)):
        if defparams and int(given) < int(has):  # the idle bits would be neither checked nor counted for power
            raise Failure(
                Status.VERIFY_FAILED,
                f"the test bench connects {given} bits to the {has} of {port}: "
                f"declare {', '.join(defparams)} in {bench.top} with `parameter`, and use that for its widths",
            )
    # Whatever makes the exit status other than 0 is the test's failure. make's own line is the last resort.
    verdicts = {Status.VERIFY_FAILED: r"^FATAL: |%(Error|Fatal)|^make.*Error \d+$"}
    files = {**staged, "obj_sim": built.files["obj_sim"]}
    return (yield Plan("test bench", files, (commands.run,), ("ports.txt", LOG), verdicts, errors=""))
