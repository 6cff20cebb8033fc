"""Building a user's test bench around a design."""

import re
from dataclasses import dataclass

from dse.engine.plan import LOG, Blob, Command, Failure, Files, Plan, Steps
from dse.errors import suggestion
from dse.model.design import Design, Testbench, Value
from dse.model.status import Status
from dse.sim.simulators import PROGRAM, VERILATOR_FOR_A_SHORT_RUN, simulation, with_finish_for_stop
from dse.sources import structure
from dse.sources.elaboration import Circuit
from dse.sources.file_set import VHDL_SUFFIXES
from dse.sources.literals import defines_file
from dse.sources.reading import DEFINES, FROM_VHDL
from dse.sources.templating import script

MEASURE_SIGNAL = "dse_measure"
"""Where a bench's top has a signal of this name, only the cycles in which it is 1 count."""

_GATE_CYCLES_BEFORE_A_HANG = 1_000_000_000
_FEWEST_TIMEOUT_CYCLES = 100_000
_MOST_TIMEOUT_CYCLES = 5_000_000
_VERILATOR_SPEED = 20


@dataclass(frozen=True)
class Setup:
    """How a bench holds a design."""

    design: Design
    bench: Testbench
    circuit: Circuit
    instance: str
    overrides: dict[str, Value]
    """The parameters of the bench's top."""
    defparams: dict[str, Value]
    """Those of the design's parameters that the bench does not declare."""
    marks_cycles: bool
    cycle_limit: int
    hang_message: str


@dataclass(frozen=True)
class Built:
    files: Files
    run: Command


def set_up(design: Design, bench: Testbench, circuit: Circuit, workload: dict[str, Value]) -> Setup:
    top = structure.modules(design.sources, bench.sources, defines=design.defines).get(bench.top)
    instances = top.instances_of(design.top) if top else []
    if not bench.instance and len(instances) != 1:
        raise Failure(
            Status.ERROR,
            f"found {len(instances)} instances of {design.top} in the module {bench.top}: "
            "give the path of the one to measure as `testbench.instance`",
        )
    declared = list(top.parameters) if top else []
    for name in workload:
        if name not in declared:
            message = f"the workload sets {name}, which is no parameter of {bench.top}. {suggestion(name, declared)}"
            raise Failure(Status.ERROR, message)
    overrides = {name: value for name, value in design.parameters.items() if name in declared}
    defparams = {}
    if bench.simulator == "icarus" and not circuit.from_vhdl:
        defparams = {name: value for name, value in design.parameters.items() if name not in declared}

    system_calls = structure.words(design.sources).system_calls | structure.words(bench.sources).system_calls
    if system_calls & {"$finish", "$stop", "$finish_and_return"}:
        cycle_limit = bench.timeout_cycles or _default_timeout_cycles(bench, circuit)
        hang_message = f"the test bench still runs after {cycle_limit} cycles (`testbench.timeout_cycles`)"
    else:
        cycle_limit = bench.timeout_cycles or bench.max_cycles
        hang_message = f"the test bench has no $finish, and still runs after {cycle_limit} cycles"
    return Setup(
        design=design,
        bench=bench,
        circuit=circuit,
        instance=bench.instance or instances[0].name,
        overrides=overrides | workload,
        defparams=defparams,
        marks_cycles=top is not None and MEASURE_SIGNAL in top.signals,
        cycle_limit=cycle_limit,
        hang_message=hang_message,
    )


def _default_timeout_cycles(bench: Testbench, circuit: Circuit) -> int:
    """About what the simulator can run in a few minutes."""
    cycles = _GATE_CYCLES_BEFORE_A_HANG // max(1, circuit.gates)
    cycles = min(_MOST_TIMEOUT_CYCLES, max(_FEWEST_TIMEOUT_CYCLES, int(round(cycles, -5))))
    if bench.simulator == "verilator":
        cycles *= _VERILATOR_SPEED
    return max(cycles, 2 * bench.max_cycles)


def build(setup: Setup, corrupted: bool = False) -> Steps[Built]:
    """Compile the bench with a monitor that records the design's ports, or else corrupts its outputs."""
    design = setup.design
    bench = setup.bench
    staged = _staged(design, bench)
    monitor = script("sim/scripts/monitor.v", **vars(setup), corrupted=corrupted)
    files: Files = {**staged, DEFINES: "`timescale 1ns / 1ps\n" + defines_file(design.defines), "monitor.v": monitor}
    units = [DEFINES, *(unit for unit in design.sources.units if not unit.endswith(VHDL_SUFFIXES))]
    units += bench.sources.units
    if setup.circuit.from_vhdl:
        files[FROM_VHDL] = setup.circuit.from_vhdl
        units.append(FROM_VHDL)
    options: list[str] = []
    if bench.simulator == "verilator":
        options.append("--assert")
        if setup.cycle_limit < _FEWEST_TIMEOUT_CYCLES:
            options += VERILATOR_FOR_A_SHORT_RUN
    commands = simulation(bench.simulator, [*units, "monitor.v"], "dse_monitor", options)
    errors = r"warning: parameter \w+ not found"
    built = yield Plan("test bench build", files | commands.files, (commands.build,), (PROGRAM,), errors=errors)
    _check_port_widths(setup, built.text(LOG))
    program: Blob = built.files[PROGRAM]
    return Built({**staged, PROGRAM: program}, commands.run)


def _staged(design: Design, bench: Testbench) -> dict[str, bytes]:
    """The files of both. Under Icarus every failure becomes a `$fatal`, so that any other bad ending is a signal."""
    if bench.simulator != "icarus":
        return design.sources.files | bench.sources.files
    files = with_finish_for_stop(design.sources) | with_finish_for_stop(bench.sources)
    for name in [*structure.verilog_files(design.sources), *structure.verilog_files(bench.sources)]:
        files[name] = files[name].replace(b"$finish_and_return", b"dse_monitor.finish_and_return")
    return files


def _check_port_widths(setup: Setup, build_log: str) -> None:
    """Idle bits of a port that a parameter has widened would be neither checked nor counted for power."""
    if not setup.defparams:
        return
    for port, has, given in re.findall(rf"\((\w+)\) of {setup.design.top} expects (\d+) bits, got (\d+)", build_log):
        if int(given) < int(has):
            raise Failure(
                Status.VERIFY_FAILED,
                f"the test bench connects {given} bits to the {has} of {port}: declare {', '.join(setup.defparams)} "
                f"in {setup.bench.top} with `parameter`, and use that for its widths",
            )
