"""What the plans tell the programs that find power, and what those answer."""

from dataclasses import dataclass

from dse.sim.clocking import Clocking

PINS_FILE = "pins.txt"
ARCS_FILE = "arcs.txt"
SDF_FILE = "delays.sdf.gz"
RESULT_FILE = "power.json"


@dataclass(frozen=True)
class PowerJob:
    clocking: Clocking
    timed: bool
    """Whether to simulate with delays too."""


@dataclass(frozen=True)
class SaifJob:
    clock: str | None
    period_ps: int


@dataclass(frozen=True)
class Check:
    checked_bits: int
    """How many output bits were compared with the RTL's."""
    coverage: float
    """The share of pins that were never unknown."""
    unknown_output: str | None
    """A port that stays unknown after reset, where the flip-flops start unknown."""


@dataclass(frozen=True)
class DynamicEnergy:
    """In the mean cycle."""

    joules: float
    clock_joules: float
    """The part that clock pins and the clock tree draw."""
    glitch_joules: float | None = None
    """The part that a simulation without delays lacks."""
    uncertainty: float | None = None
    """As a share of `joules`, where the timed simulation had to stop short of its aim."""


@dataclass(frozen=True)
class PowerResult:
    """A figure is None where the library gives no basis for it."""

    check: Check
    dynamic: DynamicEnergy | None
    leakage_watts: float | None
