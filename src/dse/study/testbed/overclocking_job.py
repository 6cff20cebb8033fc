"""What the program that overclocks a core is told."""

from dataclasses import dataclass

from dse.sim.clocking import Clocking

RESULT = "fmax.json"


@dataclass(frozen=True)
class OverclockingJob:
    clocking: Clocking
    stream: bytes
    """All that the core is loaded with."""
    digest: bytes
    static_mhz: float
