"""What the plans tell the programs that find power, and what those answer."""

from dataclasses import dataclass


@dataclass(frozen=True)
class SaifJob:
    clock: str | None
    period_ps: int


@dataclass(frozen=True)
class PinActivity:
    toggles: float
    """In a cycle, on average."""
    duty: float
    """The share of the time for which the pin is high."""


@dataclass(frozen=True)
class InstanceActivity:
    cell: str
    pins: dict[str, PinActivity]


Activity = dict[str, InstanceActivity]
"""By instance name."""


@dataclass(frozen=True)
class Check:
    checked_bits: int
    """How many output bits were compared with the RTL's."""
    coverage: float
    """The share of pins that were never unknown."""


@dataclass(frozen=True)
class Energy:
    """For one clock cycle. A figure is None where the library gives no basis for it."""

    internal_joules: float | None
    switching_joules: float | None
    leakage_watts: float | None
