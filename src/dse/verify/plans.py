"""What the plans of all simulations of the RTL share, and the result that they give."""

from dataclasses import dataclass, field

from dse.engine.plan import Blob, Files, Plan
from dse.model.row import Row
from dse.model.status import Status
from dse.records import JOB, encode
from dse.sim.clocking import Clocking
from dse.sources.elaboration import Circuit
from dse.templating.rendering import script
from dse.verify.jobs import Figures

MISMATCH = {Status.VERIFY_FAILED: r"^MISMATCH:"}
"""How a simulation program says that the design is wrong."""


def clocking_of(circuit: Circuit) -> Clocking:
    port_edges = {}
    tree = circuit.clock_tree
    if not tree.is_simple:
        for port, edge in tree.port_edges.items():
            port_edges[port] = circuit.clocks[tree.clocks[edge.clock].port], 1 - tree.time_of(edge) % 2
    return Clocking(
        clock=circuit.clock,
        reset=circuit.reset,
        reset_level=circuit.reset_level,
        other_resets=circuit.other_resets,
        further_clocks=circuit.clocks[1:],
        by_steps=circuit.by_steps,
        port_edges=port_edges,
    )


def circuit_simulation(
    program: str, job: object, circuit: Circuit, files: Files, outputs: tuple[str, ...], lowering: str = "gates.ys"
) -> Plan:
    """The plan that lowers the circuit to gates, and runs one of our programs on them."""
    lowering_script = script(f"verify/scripts/{lowering}", by_steps=circuit.by_steps)
    files = {**files, JOB: encode(job), "design.il": circuit.rtlil, "gates.ys": lowering_script}
    return Plan("simulation", files, (("yosys", "-s", "gates.ys"), (program,)), outputs, MISMATCH)


@dataclass(frozen=True)
class RtlVerification:
    """The result of simulating the RTL against its model or test bench."""

    trace: Blob | None = None
    """The ports, cycle by cycle. None where the design has neither a model nor a test bench, or `is_partial`."""
    figures: Row = field(default_factory=Row)
    """The columns that the simulation counted, such as `cycles`."""
    notes: tuple[str, ...] = ()
    checked: bool = False
    """Whether the design passed a check of its results that could have failed."""
    notices: tuple[str, ...] = ()
    """Messages that a sweep prints once, however many designs they apply to."""
    is_partial: bool = False
    """Whether a replay would not show the design's work, as with a bench that is too long. No power is given then."""
    random_duty: float | None = None
    """The share of the measured cycles in which a masked design took its random bits, if a model drove it."""


def as_row(figures: Figures) -> Row:
    return Row(
        cycles=figures.cycles,
        latency_cycles=figures.latency_cycles,
        core_cycles=figures.core_cycles,
        interface_cycles=figures.interface_cycles,
        bits=figures.bits,
        own_values=figures.own_values,
    )
