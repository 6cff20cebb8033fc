"""One known answer, as the bytes that go into a design and must come out."""

from dataclasses import dataclass, field


class BadVectors(Exception):
    """The known answers cannot be read, or do not fit the design. The message names the place."""


@dataclass(frozen=True)
class Packet:
    """Bytes that begin in a new word, and end with `last`."""

    data: bytes
    ignored: bytes = b""
    """Bits that may have any value. Empty where there are none."""
    in_the_clear: frozenset[int] = frozenset()
    """The places of the bytes that a masked stream carries unshared, such as a header."""


@dataclass(frozen=True)
class Operation:
    place: str
    """The file and line, for messages."""
    sent: dict[str, list[Packet]]
    """The packets for each input stream."""
    expected: dict[str, list[Packet]]
    message_bytes: int
    ad_bytes: int = 0
    kind: str | None = None
    """`encrypt`, `decrypt` or `hash`, where the protocol tells them apart."""
    held: dict[str, int] = field(default_factory=dict)
    """The values of plain inputs, held from the operation's first cycle to its last."""
    shown: dict[str, int] = field(default_factory=dict)
    """The values that plain outputs must have in the operation's last cycle."""

    @property
    def bits(self) -> int:
        return 8 * (self.message_bytes + self.ad_bytes)
