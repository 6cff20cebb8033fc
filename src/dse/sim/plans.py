"""What the plans of all simulations share."""

from dse.model.status import Status
from dse.sim.clocking import Clocking
from dse.sources.elaboration import Circuit

MISMATCH = {Status.VERIFY_FAILED: r"^MISMATCH:"}
"""How a simulation program says that the design is wrong."""


def clocking_of(circuit: Circuit) -> Clocking:
    return Clocking(circuit.clock, circuit.reset, circuit.reset_level, circuit.other_resets)
