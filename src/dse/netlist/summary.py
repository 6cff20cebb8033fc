"""What a flow needs to know of a cell library."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Register:
    """A cell used as a plain rising-edge flip-flop, with the names of its pins."""

    cell: str
    clock: str
    d: str
    q: str
    tied: dict[str, int]
    """The level that keeps each set or reset pin inactive."""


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
