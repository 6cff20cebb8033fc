"""Simulation before synthesis: against a Python model, or by the user's test bench, and a cross-check."""

from dataclasses import replace

from dse.engine.plan import Failure, Steps
from dse.errors import suggestion
from dse.hdl.file_set import VHDL_SUFFIXES
from dse.model.design import Design, Value
from dse.model.own_metrics import reported_names
from dse.model.row import Row
from dse.model.status import Status
from dse.sources.elaboration import Circuit
from dse.sources.generate.bambu import with_generated_hdl
from dse.sources.refusals import format_names
from dse.sources.supplied.modules import with_supplied
from dse.verify.cross_check.plans import cross_check
from dse.verify.cross_check.recording import Stimulus
from dse.verify.model.plans import verify_by_model
from dse.verify.multicycle.plan import check_multicycle_paths
from dse.verify.plans import RtlVerification
from dse.verify.testbench.plans import verify_by_testbench
from dse.verify.testbench.setup import simulates_translation


def verify_rtl(design: Design, circuit: Circuit, workload: str | None = None) -> Steps[RtlVerification]:
    """Simulate the design on its stimulus, or on the named workload, and cross-check the circuit against its sources.

    Raises Failure: `verify-failed` for a wrong design, and `error` for a circuit that is not the one in the sources.
    """
    values = _workload_values(design, workload)
    if circuit.without_model:
        note = f"not simulated, as there is no model of {format_names(circuit.without_model)}"
        return RtlVerification(figures=_counts(design, circuit, RtlVerification()), notes=(note,), is_partial=True)
    design = with_supplied((yield from with_generated_hdl(design)), circuit.supply)
    try:
        verification, stimulus = yield from _simulate(design, circuit, values)
    except Failure as failure:
        saw_only_the_circuit = design.model or simulates_translation(design, circuit)
        if failure.status == Status.VERIFY_FAILED and saw_only_the_circuit:
            yield from cross_check(design, circuit.with_pads_closed(), None)  # the sources may be right, and misread
        raise
    unwatched = yield from check_multicycle_paths(circuit, verification.trace)
    figures = verification.figures | _counts(design, circuit, verification)
    verification = replace(verification, figures=figures, notes=verification.notes + unwatched)
    if circuit.on_board:  # a pad's level does not show whether the design drove it
        circuit, stimulus = circuit.with_pads_closed(), None
    elif verification.figures.cross_checked:
        return verification
    checked = yield from cross_check(design, circuit, stimulus)
    notices = (checked.notice,) if checked.notice else ()
    return replace(verification, figures=verification.figures | Row(cross_checked=checked.simulator), notices=notices)


def _counts(design: Design, circuit: Circuit, verification: RtlVerification) -> Row:
    return Row(undriven_nets=len(circuit.undriven) or None, random_bits=_random_bits(design, circuit, verification))


def _random_bits(design: Design, circuit: Circuit, verification: RtlVerification) -> float | None:
    """The fresh bits of one operation of a masked design. Without any stimulus or `cycles`, that takes one cycle."""
    masking = circuit.masking
    if not masking:
        return None
    if not masking.random:
        return 0
    cycles = verification.figures.cycles or design.cycles or (None if design.model or design.testbench else 1)
    duty = verification.random_duty if masking.random_ready else 1
    return None if cycles is None or duty is None else len(masking.random) * duty * cycles


def _simulate(
    design: Design, circuit: Circuit, workload: dict[str, Value]
) -> Steps[tuple[RtlVerification, Stimulus | None]]:
    if design.model:
        return (yield from verify_by_model(design.model, circuit, workload, reported_names(design.metrics)))
    if design.testbench:
        return (yield from verify_by_testbench(design, design.testbench, circuit, workload))
    return RtlVerification(), None


def _workload_values(design: Design, workload: str | None) -> dict[str, Value]:
    if workload is None:
        return {}
    if workload not in design.workloads:
        raise Failure(Status.ERROR, f"there is no workload '{workload}'. {suggestion(workload, design.workloads)}")
    if not design.model and not design.testbench:
        raise Failure(Status.ERROR, f"the workload '{workload}' needs a model or a test bench to take its values")
    values = design.workloads[workload]
    for name in values:
        if name in design.parameters:
            message = f"the workload '{workload}' sets {name}, a parameter of the circuit, which all workloads share"
            raise Failure(Status.ERROR, message)
    return values


def tools_needed(design: Design) -> list[str]:
    """The names of the tools without which the design cannot be elaborated and verified."""
    names = ["yosys"]
    if design.hls:
        names += ["bambu", "cc"]
    if any(unit.endswith(VHDL_SUFFIXES) for unit in design.sources.units):
        names.append("ghdl")
    if design.testbench and design.testbench.simulator == "icarus":
        names += ["iverilog", "vvp"]
    elif design.testbench and design.testbench.simulator == "verilator":
        names.append("verilator")
    if design.testbench and design.testbench.cocotb:
        names.append("cocotb")
    return names
