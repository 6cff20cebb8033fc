"""Simulation before synthesis: against a Python model, or by the user's test bench."""

from dse.engine.plan import Steps
from dse.model.design import Design
from dse.sim.evidence import Proof
from dse.sim.model_proof import prove_by_model
from dse.sim.testbench_proof import prove_by_testbench
from dse.sources.elaboration import Circuit
from dse.sources.reading import VHDL_SUFFIXES

__all__ = ["Proof", "prove", "tools_needed"]


def prove(design: Design, circuit: Circuit, workload: str | None = None) -> Steps[Proof]:
    """Simulate the design on its stimulus. Raises Failure with the status `verify-failed` for a wrong design."""
    if design.model:
        return (yield from prove_by_model(design.model, circuit))
    if design.testbench:
        return (yield from prove_by_testbench(design, design.testbench, circuit))
    return Proof()


def tools_needed(design: Design) -> list[str]:
    """The names of the tools without which the design cannot be elaborated and proved."""
    names = ["yosys"]
    if any(unit.endswith(VHDL_SUFFIXES) for unit in design.sources.units):
        names.append("ghdl")
    if design.testbench and design.testbench.simulator == "icarus":
        names += ["iverilog", "vvp"]
    elif design.testbench:
        names.append("verilator")
    return names
