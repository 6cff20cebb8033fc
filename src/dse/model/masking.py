"""Which ports of a masked design carry shares and fresh randomness: as a config declares it, and bit by bit."""

from dataclasses import dataclass, field
from typing import NamedTuple


@dataclass(frozen=True)
class Slice:
    """Some bits of a port, or all of them."""

    port: str
    indices: tuple[int, int] | None = None
    """The index of the leftmost and of the rightmost bit, as the HDL numbers them. None stands for the whole port."""
    in_either_order: bool = False
    """Whether the indices follow the port's own direction, as those of `x[8 +: 4]` do."""

    def __str__(self) -> str:
        if not self.indices:
            return self.port
        left, right = self.indices
        return f"{self.port}[{left}]" if left == right else f"{self.port}[{left}:{right}]"


@dataclass(frozen=True)
class Shared:
    """A value that is the XOR of its shares."""

    slices: tuple[Slice, ...]
    parts: int = 1
    """The number of equally wide shares in each slice, the first in its least significant bits."""
    interleaved: bool = False
    """Whether a slice holds all shares of bit 0 first, then all of bit 1, and so on."""


@dataclass(frozen=True)
class Masking:
    """The key `masking` of one design, with every expression worked out."""

    secrets: dict[str, Shared]
    random: tuple[Slice, ...] = ()
    outputs: dict[str, Shared] = field(default_factory=dict)
    random_valid: str | None = None
    random_ready: str | None = None


class PortBit(NamedTuple):
    port: str
    position: int
    """The bit's place in the port, counted from 0 at the least significant."""


Word = tuple[PortBit, ...]
"""The bits of one share, the least significant first."""


@dataclass(frozen=True)
class MaskedPorts:
    """A design's masking, bit by bit. The shares of a value are equally wide, and no input bit is listed twice."""

    secrets: dict[str, tuple[Word, ...]]
    """The shares of each secret, which are inputs."""
    random: Word = ()
    """The input bits that are fresh in every cycle, or after each transfer if there is a `random_ready`."""
    outputs: dict[str, tuple[Word, ...]] = field(default_factory=dict)
    """The shares of each masked result."""
    random_valid: str | None = None
    """The input that offers the random bits. It is always high."""
    random_ready: str | None = None
    """The output that is high in each cycle in which the design takes the random bits."""

    @property
    def input_ports(self) -> list[str]:
        """The ports that hold shares or random bits."""
        words = [self.random, *(word for shares in self.secrets.values() for word in shares)]
        return sorted({bit.port for word in words for bit in word})

    def values_by_port(self) -> dict[str, str]:
        """The name of each secret or result that has all its shares in one port, by the name of that port."""
        values = self.secrets | self.outputs
        ports = {name: {bit.port for word in shares for bit in word} for name, shares in values.items()}
        names = [(min(each), name) for name, each in ports.items() if len(each) == 1]
        return {port: name for port, name in names if sum(port in each for each in ports.values()) == 1}
