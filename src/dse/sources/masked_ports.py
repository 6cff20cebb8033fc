"""Finds the bits that the key `masking` names among the ports of an elaborated design."""

from collections.abc import Iterable

from dse.engine.plan import Failure
from dse.errors import suggestion
from dse.model.masking import MaskedPorts, Masking, PortBit, Shared, Slice, Word
from dse.model.status import Status
from dse.sources.circuit_summary import Port


def masked_ports(masking: Masking, ports: Iterable[Port], controls: Iterable[str | None]) -> MaskedPorts:
    """Raises Failure for a name or a slice that the ports do not have. `controls` are the clocks and the resets."""
    left_out = set(controls)
    finder = _Finder([port for port in ports if port.name not in left_out])
    valid, ready = masking.random_valid, masking.random_ready
    for stream in (each.port.removesuffix("data") for each in masking.random if each.port.endswith("_data")):
        valid, ready = valid or finder.if_any(f"{stream}valid"), ready or finder.if_any(f"{stream}ready")
    found = MaskedPorts(
        secrets={name: finder.shares(name, shared, "input") for name, shared in masking.secrets.items()},
        random=tuple(bit for each in masking.random for bit in finder.bits(each, "input")),
        outputs={name: finder.shares(name, shared, "output") for name, shared in masking.outputs.items()},
        random_valid=valid,
        random_ready=ready,
    )
    for port, direction in ((valid, "input"), (ready, "output")):
        if port and len(finder.bits(Slice(port), direction)) > 1:
            raise _fault(f"{port} has more than one bit")
    for name in (*found.secrets, *found.outputs):
        finder.check_plain_name(name)
    return found


def _fault(message: str) -> Failure:
    return Failure(Status.ERROR, f"`masking`: {message}")


class _Finder:
    def __init__(self, ports: list[Port]) -> None:
        self._ports = {port.name: port for port in ports}
        self._taken: set[PortBit] = set()

    def if_any(self, port: str) -> str | None:
        return port if port in self._ports else None

    def shares(self, name: str, shared: Shared, direction: str) -> tuple[Word, ...]:
        words: list[Word] = []
        for each in shared.slices:
            bits = self.bits(each, direction)
            width, rest = divmod(len(bits), shared.parts)
            if rest:
                raise _fault(f"the {len(bits)} bits of {each} do not divide into {shared.parts} shares of {name}")
            for part in range(shared.parts):
                words.append(bits[part :: shared.parts] if shared.interleaved else bits[part * width :][:width])
        if len({len(word) for word in words}) > 1:
            raise _fault(f"the shares of {name} differ in width: {', '.join(str(len(word)) for word in words)} bits")
        return tuple(words)

    def bits(self, wanted: Slice, direction: str) -> Word:
        """The bits of a slice, which no other slice may have."""
        names = [port.name for port in self._ports.values() if port.direction == direction]
        if wanted.port not in names:
            raise _fault(f"'{wanted.port}' is no data {direction}. {suggestion(wanted.port, names)}")
        port = self._ports[wanted.port]
        indices = port.indices
        positions = range(port.width)
        if wanted.indices:
            declared = f"{port.name}[{indices[-1]}:{indices[0]}]"
            if not all(index in indices for index in wanted.indices):
                raise _fault(f"{wanted} lies outside {declared}")
            high, low = map(indices.index, wanted.indices)
            if high < low and not wanted.in_either_order:
                raise _fault(f"{wanted} runs against the direction of {declared}")
            positions = range(min(low, high), max(low, high) + 1)
        bits = tuple(PortBit(port.name, position) for position in positions)
        if twice := self._taken.intersection(bits):
            name = port.name if port.width == 1 else f"{port.name}[{indices[min(twice).position]}]"
            raise _fault(f"{name} is listed twice")
        self._taken.update(bits)
        return bits

    def check_plain_name(self, name: str) -> None:
        """A model knows a value by its name, which therefore must not hide a port that it still has to reach."""
        port = self._ports.get(name)
        if port and not self._taken.issuperset(PortBit(name, position) for position in range(port.width)):
            raise _fault(f"'{name}' is also a port that holds other bits: give the value another name")
