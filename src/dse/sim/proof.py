"""Simulation before synthesis: against a Python model, or by the user's test bench."""

import json
import re
from dataclasses import asdict, dataclass, field

from dse.engine.plan import LOG, Blob, Failure, Outcome, Plan, Steps
from dse.errors import suggestion
from dse.model.design import Design, Model, Testbench
from dse.model.row import Row
from dse.model.status import Status
from dse.sources.elaboration import Circuit
from dse.sources.reading import DEFINES, FROM_VHDL, VHDL_SUFFIXES, defines_file
from dse.sources.scanning import without_comments
from dse.sources.templating import script

TRACE = "trace.npz"
MISMATCH = {Status.VERIFY_FAILED: r"^MISMATCH:"}
_CHECK = re.compile(r'\$error|\$fatal|\bassert\b|".*(?i:err|fa[it]|mismatch|wrong|incorrect|time.* ?out|not )')
MAX_UNKNOWN = 0.1
"""The share of a test bench's outputs that the replay may leave unknown without a note."""


@dataclass(frozen=True)
class Proof:
    trace: Blob | None = None
    """The ports, cycle by cycle. None where the design has neither a model nor a test bench."""
    figures: Row = field(default_factory=Row)
    """Counted in simulation."""
    notes: tuple[str, ...] = ()
    checked: bool = False
    """Whether the design passed a check of its results."""
    notices: tuple[str, ...] = ()
    """What a sweep says once, however many designs it holds for."""


def prove(design: Design, circuit: Circuit, workload: str | None = None) -> Steps[Proof]:
    """Raises Failure with the status `verify-failed` for a wrong design."""
    notes = []
    if design.model:
        outcome = yield _model_plan(design.model, circuit)
    elif design.testbench:
        recorded = yield from _run_testbench(design, design.testbench, circuit)
        job = circuit.job(passed=design.testbench.passed, failed=design.testbench.failed)
        files = {"ports.txt": recorded.files["ports.txt"], "output.txt": recorded.files[LOG]}
        outcome = yield _simulation("dse.sim.check_testbench", circuit, {**files, "job.json": job}, "unknown.json")
        if (unknown := json.loads(outcome.text("unknown.json"))) > MAX_UNKNOWN:
            notes.append(
                f"{unknown:.0%} of the outputs that the test bench saw are unchecked: they come from state that "
                "is neither reset nor loaded through the ports"
            )
        if not _can_fail(design.testbench):
            notes.append("the test bench has no check that dse can see: set `pass` or `fail`")
        if recorded.text("ports.txt").count("\n") >= (limit := design.testbench.max_cycles):
            notes.append(f"only the test bench's first {limit:,} cycles are replayed (`max_cycles`)")
    else:
        return Proof()
    return Proof(
        outcome.files[TRACE], Row.from_json(json.loads(outcome.text("figures.json"))), tuple(notes), checked=True
    )


def _can_fail(bench: Testbench) -> bool:
    texts = (without_comments(content.decode("latin-1")) for content in bench.sources.files.values())
    return bool(bench.passed or bench.failed) or any(map(_CHECK.search, texts))


def _simulation(step: str, circuit: Circuit, files: dict[str, str | bytes | Blob], *outputs: str) -> Plan:
    files = {**files, "design.il": circuit.rtlil, "gates.ys": script("sim/scripts/gates.ys")}
    commands = (("yosys", "-s", "gates.ys"), (step,))
    return Plan("simulation", files, commands, (TRACE, "figures.json", *outputs), MISMATCH)


def _model_plan(model: Model, circuit: Circuit) -> Plan:
    settings = model.settings
    for direction, names in (
        ("input", [*settings.inputs, settings.start]),
        ("output", [*settings.outputs, settings.done, settings.ready]),
    ):
        ports = [port.name for port in circuit.data_ports(direction)]
        for name in filter(None, names):
            if name not in ports:
                raise Failure(
                    Status.ERROR, f"the model names '{name}', which is no {direction}. {suggestion(name, ports)}"
                )
    files: dict[str, str | bytes | Blob] = {f"model/{name}": content for name, content in model.files.items()}
    return _simulation("dse.sim.check_model", circuit, {**files, "job.json": circuit.job(model=asdict(settings))})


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
    files: dict[str, str | bytes | Blob] = {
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
    build: tuple[str, ...]
    run: tuple[str, ...]
    if icarus:
        build = ("iverilog", "-g2012", "-Iinclude", "-s", "dse_monitor", "-o", "obj_sim", *units)
        run = ("vvp", "-n", "obj_sim", "-none")
    else:
        options = ("--binary", "--timing", "--assert", "-Wno-fatal", "-Wno-lint", "-Wno-style", "-Iinclude")
        build = ("verilator", *options, "--top-module", "dse_monitor", "-o", "../obj_sim", *units)
        run = ("./obj_sim",)
    built = yield Plan("test bench build", files, (build,), ("obj_sim",), errors=r"warning: parameter \w+ not found")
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
    return (yield Plan("test bench", files, (run,), ("ports.txt", LOG), verdicts, errors=""))


def tools_needed(design: Design) -> list[str]:
    """The names of the tools that elaborate and prove the design."""
    names = ["yosys"]
    if any(unit.endswith(VHDL_SUFFIXES) for unit in design.sources.units):
        names.append("ghdl")
    if design.testbench and design.testbench.simulator == "icarus":
        names += ["iverilog", "vvp"]
    elif design.testbench:
        names.append("verilator")
    return names
