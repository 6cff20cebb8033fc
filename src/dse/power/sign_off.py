"""The plans that simulate a finished netlist, for proof and for power."""

from dataclasses import dataclass

from dse.engine.plan import Blob, Failure, Files, Plan, Steps
from dse.model.row import Row
from dse.model.status import Status
from dse.model.target import Target
from dse.netlist.cell_library import Library
from dse.power.records import Check, Energy, SaifJob
from dse.records import JOB, encode
from dse.sim.plans import MISMATCH, clocking_of
from dse.sim.proof import Proof
from dse.sim.trace import FILE as TRACE
from dse.sources.elaboration import Circuit
from dse.sources.templating import script

STA_OUTPUTS = ("pins.txt",)
"""What `scripts/pins.tcl.j2` writes."""


@dataclass(frozen=True)
class SignOff:
    """Dynamic power is given as energy per cycle, so that one run serves every clock."""

    netlist_verified: bool = False
    joules_per_cycle: float | None = None
    leakage_watts: float | None = None
    activity: str | None = None
    activity_coverage: float | None = None
    notes: tuple[str, ...] = ()

    def power_at(self, mhz: float) -> Row:
        """The columns that state power, at that clock."""
        leakage_mw = None if self.leakage_watts is None else 1e3 * self.leakage_watts
        if self.joules_per_cycle is None:
            return Row(leakage_mw=leakage_mw)
        dynamic_mw = 1e9 * self.joules_per_cycle * mhz
        return Row(
            power_mw=None if leakage_mw is None else dynamic_mw + leakage_mw,
            dynamic_mw=dynamic_mw,
            leakage_mw=leakage_mw,
            power_clock_mhz=mhz,
            activity=self.activity,
            activity_coverage=self.activity_coverage,
        )


def simulate_netlist(
    library: Library, circuit: Circuit, proof: Proof, files: dict[str, Blob], target: Target
) -> Steps[SignOff]:
    """`files` holds STA_OUTPUTS and `netlist.v`, which is Verilog with the flat module `dse_dut`."""
    inputs: Files = {
        **library.files,
        **({TRACE: proof.trace} if proof.trace else {}),
        **files,
        "cells.json": library.cells,
        JOB: encode(clocking_of(circuit)),
        "gates.ys": script("netlist/scripts/netlist.ys", libraries=list(library.files)),
    }
    commands = (("yosys", "-s", "gates.ys"), ("dse.power.activity",), ("dse.power.energy",))
    try:
        outcome = yield Plan("netlist simulation", inputs, commands, ("check.json", "power.json"), MISMATCH)
    except Failure as failure:
        if failure.status == Status.VERIFY_FAILED and circuit.initial_values:
            raise Failure(
                failure.status, f"{failure}. Initial values do not exist in an ASIC: use a reset"
            ) from failure
        raise
    check = outcome.record("check.json", Check)
    energy = outcome.record("power.json", Energy)

    notes = []
    if proof.trace and not check.checked_bits:
        notes.append("the netlist is unchecked: the outputs depend on registers that are never reset")
    if circuit.initial_values and not proof.trace:
        notes.append("the design has initial values, which an ASIC does not keep")
    joules_per_cycle = None
    if energy.internal_joules is None or energy.switching_joules is None:
        notes.append("no power: the library has no power tables or voltage")
    else:
        joules_per_cycle = energy.internal_joules + energy.switching_joules
        if energy.leakage_watts is None:
            notes.append("no power: the library has no leakage")
    return SignOff(
        netlist_verified=check.checked_bits > 0,
        joules_per_cycle=joules_per_cycle,
        leakage_watts=energy.leakage_watts,
        activity="simulated" if proof.trace else "estimated",
        activity_coverage=check.coverage if proof.trace else None,
        notes=tuple(notes),
    )


def activity_as_saif(circuit: Circuit, trace: Blob, period_ns: float) -> Steps[Blob]:
    """How often each named net of the RTL switches, for a tool that finds power itself."""
    files: Files = {
        "design.il": circuit.rtlil,
        TRACE: trace,
        "gates.ys": script("power/scripts/named_gates.ys"),
        JOB: encode(SaifJob(circuit.clock, period_ps=round(1000 * period_ns))),
    }
    commands = (("yosys", "-s", "gates.ys"), ("dse.power.saif",))
    outcome = yield Plan("activity", files, commands, ("activity.saif",))
    return outcome.files["activity.saif"]
