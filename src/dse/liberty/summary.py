"""What a flow says of a cell library, and what it needs to know of it."""

from dataclasses import dataclass, field
from typing import NamedTuple

from dse.liberty.cells import ClockGate


class LibertyFile(NamedTuple):
    staged: str
    """Its name in the run's folder."""
    shown: str
    """Its name in messages."""


@dataclass(frozen=True)
class LibraryJob:
    files: list[LibertyFile]
    dont_use: list[str]
    includes: dict[str, dict[str, str]] = field(default_factory=dict)
    """For each staged file, the staged file that each of its `include_file` statements names."""


@dataclass(frozen=True)
class Register:
    """A cell used as a plain rising-edge flip-flop or as a plain latch, with the names of its pins."""

    cell: str
    clock: str
    d: str
    q: str
    tied: dict[str, int]
    """The level that keeps each set or reset pin inactive."""


@dataclass(frozen=True)
class LibraryGate:
    """A combinational cell of the library with one output, and the names of its pins."""

    cell: str
    inputs: list[str]
    output: str


@dataclass(frozen=True)
class AdderCell:
    """A full or half adder of the library, and the names of its pins."""

    cell: str
    inputs: list[str]
    sum: str
    carry: str


@dataclass(frozen=True)
class ClockLimit:
    """The shortest period and pulses that a cell takes at one of its pins."""

    period_ns: float
    high_ns: float
    low_ns: float


@dataclass(frozen=True)
class Summary:
    nand2: str
    """The smallest two-input NAND, whose area is one gate equivalent."""
    buffer: str
    register: Register
    register_load_ff: float
    dont_use: list[str]
    areas: dict[str, float | None]
    flip_flops: list[str]
    with_controls: list[str]
    """The flip-flops that have an input besides clock and data."""
    time_unit_ns: float
    gates: dict[str, LibraryGate] = field(default_factory=dict)
    """The smallest `and`, `or` and `buffer`, as far as the library has them, for the logic that makes clocks."""
    latches: dict[str, Register] = field(default_factory=dict)
    """The smallest that is open while its clock is `high`, and while it is `low`."""
    clock_gate: tuple[str, ClockGate] | None = None
    """The smallest integrated one."""
    clock_limits: dict[str, dict[str, ClockLimit]] = field(default_factory=dict)
    """The shortest period and pulses, by cell and pin."""
    adders: dict[str, AdderCell] = field(default_factory=dict)
    """The smallest `full` and `half` adder, where it is smaller than the gates that it replaces."""
