"""What the plans of all simulations share."""

from dse.engine.plan import Files, Plan
from dse.model.status import Status
from dse.records import JOB, encode
from dse.sim.clocking import Clocking
from dse.sources.elaboration import Circuit
from dse.sources.templating import script

MISMATCH = {Status.VERIFY_FAILED: r"^MISMATCH:"}
"""How a simulation program says that the design is wrong."""


def clocking_of(circuit: Circuit) -> Clocking:
    return Clocking(circuit.clock, circuit.reset, circuit.reset_level, circuit.other_resets)


def circuit_simulation(
    program: str, job: object, circuit: Circuit, files: Files, outputs: tuple[str, ...], lowering: str = "gates.ys"
) -> Plan:
    """The plan that lowers the circuit to gates, and runs one of our programs on them."""
    files = {**files, JOB: encode(job), "design.il": circuit.rtlil, "gates.ys": script(f"sim/scripts/{lowering}")}
    return Plan("simulation", files, (("yosys", "-s", "gates.ys"), (program,)), outputs, MISMATCH)
