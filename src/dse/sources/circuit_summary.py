"""Summarise an elaborated design: its ports, clocks, resets, latches and black boxes, from Yosys's JSON."""

import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from dse.records import write_record
from dse.sources.clocks.storage import LATCHES
from dse.sources.yosys_json import Bit, Instance, Module, read_top

Level = Literal["high", "low"]

TRI_STATE_BUFFERS = ("$tribuf", "$_TBUF_")

_CLOCK_NAME = re.compile(r"(?:cl?k|clock)(?!_?(?:en|gate|sel))", re.IGNORECASE)
_RESET_NAME = re.compile(r"(?:^|_)(?:[ans]{0,2}|[hi]|sys|p(?=resetn))(?:rst|reset)[nb]?(?:_|$)", re.IGNORECASE)
_LOW_NAME = re.compile(r"(?:^|_)n_?a?(?:rst|reset)|(?:rst|reset)(?:_?[nb]|_l|_ni|_\w+_ni?)(?:_i|_in)?$", re.IGNORECASE)
_Z = re.compile(rb"'[01x]*z[01xz]*\s")
"""A constant with a `z` in RTLIL, before any optimisation has taken it for a value that does not matter."""
_DERIVED = re.compile(r"^\$paramod[^\\]*\\(\w+).*")
_MEMORY = "$mem_v2"
_CLOCK_PINS = ("CLK", "WR_CLK", "RD_CLK")


@dataclass(frozen=True)
class Port:
    name: str
    direction: str
    width: int
    offset: int = 0
    """The lowest index that the HDL gives to a bit."""
    ascending: bool = False
    """Whether it is declared like `[0:7]`."""

    @property
    def indices(self) -> range:
        """The HDL's index of each bit, the least significant bit first."""
        return range(self.offset, self.offset + self.width)[:: -1 if self.ascending else 1]


@dataclass(frozen=True)
class Ram:
    """A memory that is written."""

    name: str
    """Its path from the top, such as `core.words`."""
    words: int
    width: int


@dataclass(frozen=True)
class CircuitSummary:
    """What a design holds once dead and constant logic is gone. Signals go by the names that the user wrote."""

    ports: tuple[Port, ...]
    rising_clocks: list[str]
    falling_clocks: list[str]
    clock_ports: list[str]
    """The inputs that seem to be clocks."""
    used_as_data: list[str]
    """The ports that reach anything but a clock pin."""
    asynchronous_resets: dict[str, Level]
    synchronous_resets: dict[str, Level]
    """The active level of each synchronous reset, unless its registers differ in that level."""
    asynchronous_loads: list[str]
    parameters: dict[str, str]
    """The bits that each parameter of the top ended up with."""
    empty_memories: list[str]
    rams: list[Ram]
    latches: list[str]
    set_reset_latches: list[str]
    black_boxes: list[str]
    tristates: bool
    """Whether anything is assigned `z`."""
    constant_outputs: list[str]
    initial_values: bool
    gates: int
    """A rough count, by which long runs are started first."""

    @property
    def clocks(self) -> list[str]:
        return sorted({*self.rising_clocks, *self.falling_clocks})

    @property
    def ram_bits(self) -> list[int]:
        return [ram.words * ram.width for ram in self.rams]

    @property
    def one_bit_inputs(self) -> list[str]:
        return [port.name for port in self.ports if port.direction == "input" and port.width == 1]

    def has_only_rising_edge_of(self, clock: str | None) -> bool:
        return not self.latches and not self.falling_clocks and set(self.rising_clocks) <= {clock}

    def port_names(self, direction: str) -> list[str]:
        return [port.name for port in self.ports if port.direction == direction]

    def reset_ports(self) -> list[str]:
        """The inputs that reset a register asynchronously, and then those that have a reset's name."""
        asynchronous = [name for name in self.one_bit_inputs if name in self.asynchronous_resets]
        return asynchronous + [name for name in self.one_bit_inputs if _RESET_NAME.search(name)]

    def active_level(self, reset: str) -> Level:
        """The level at which a port resets. The registers show it, or else the port's name does."""
        shown = self.synchronous_resets | self.asynchronous_resets
        return shown.get(reset, "low" if _LOW_NAME.search(reset) else "high")

    def main_reset(self, named: str | None = None) -> tuple[str | None, Level]:
        """The reset port that the config names, or else the likeliest one, and the level at which it resets."""
        reset = named or next(iter(self.reset_ports()), None)
        return reset, self.active_level(reset) if reset else "high"


def summary(module: Module, has_z: bool = False) -> CircuitSummary:
    names = module.best_bit_names()
    cells = [cell for cell in module.cells.values() if cell.is_built_in]
    memories = [cell for cell in cells if cell.type == _MEMORY]
    edges = list(_clock_edges(cells))
    return CircuitSummary(
        ports=tuple(
            Port(name, port.direction, len(port.bits), port.offset, bool(port.upto))
            for name, port in module.ports.items()
        ),
        rising_clocks=sorted({names[bit] for bit, rising in edges if rising}),
        falling_clocks=sorted({names[bit] for bit, rising in edges if not rising}),
        clock_ports=_clock_ports(module, cells),
        used_as_data=_used_as_data(module, cells),
        asynchronous_resets={names[bit]: level for bit, level in _resets(cells, "ARST")},
        synchronous_resets=_synchronous_resets(cells, names),
        asynchronous_loads=_stored_in((cell for cell in cells if "ALOAD" in cell.connections), names),
        parameters=module.parameter_default_values,
        empty_memories=_empty(memories),
        rams=[
            Ram(each.parameters["MEMID"].lstrip("\\"), each.number("SIZE"), each.number("WIDTH"))
            for each in memories
            if each.number("WR_PORTS")
        ],
        latches=_stored_in((cell for cell in cells if cell.type in LATCHES), names),
        set_reset_latches=_stored_in((cell for cell in cells if cell.type == "$sr"), names),
        black_boxes=sorted({_DERIVED.sub(r"\1", cell.type) for cell in module.cells.values() if not cell.is_built_in}),
        tristates=has_z or any(cell.type in TRI_STATE_BUFFERS for cell in cells),
        constant_outputs=_constant_outputs(module),
        initial_values=_has_initial_values(module, memories),
        gates=sum(map(_gates, module.cells.values())),
    )


def _clock_ports(module: Module, cells: list[Instance]) -> list[str]:
    """The inputs that clock a register directly, or that have a clock's name and reach one through logic."""
    direct = {bit for bit, _ in _clock_edges(cells)}
    drivers = {bit: cell for cell in cells for bit in cell.connections.get("Y", [])}
    waiting = [*direct, *(cell.connections["EN"][0] for cell in cells if cell.type in LATCHES)]
    reached = set()
    while waiting:
        bit = waiting.pop()
        if bit not in reached:
            reached.add(bit)
            waiting += drivers[bit].bits("input") if bit in drivers else []
    inputs = {
        name: port.bits[0] for name, port in module.ports.items() if port.direction == "input" and len(port.bits) == 1
    }
    return [name for name, bit in inputs.items() if bit in direct or (bit in reached and _CLOCK_NAME.search(name))]


def _clock_edges(cells: list[Instance]) -> Iterator[tuple[Bit, bool]]:
    """The net at each clock pin, and whether its rising edge counts."""
    for cell in cells:
        for pin in _CLOCK_PINS:
            polarities = cell.number(f"{pin}_POLARITY")
            for port, bit in enumerate(cell.connections.get(pin, [])):
                if isinstance(bit, int):
                    yield bit, bool(polarities >> port & 1)


def _used_as_data(module: Module, cells: list[Instance]) -> list[str]:
    data = {bit for port in module.ports.values() if port.direction == "output" for bit in port.bits}
    for cell in cells:
        for pin, bits in cell.connections.items():
            if pin not in _CLOCK_PINS:
                data.update(bits)
    return [name for name, port in module.ports.items() if data.intersection(port.bits)]


def _resets(cells: list[Instance], pin: str) -> Iterator[tuple[Bit, Level]]:
    """The net at each reset pin of that name, and the level at which it resets."""
    for cell in cells:
        for bit in cell.connections.get(pin, []):
            if isinstance(bit, int):
                yield bit, "high" if cell.number(f"{pin}_POLARITY") else "low"


def _synchronous_resets(cells: list[Instance], names: dict[Bit, str]) -> dict[str, Level]:
    levels: dict[str, set[Level]] = defaultdict(set)
    for bit, level in _resets(cells, "SRST"):
        levels[names[bit]].add(level)
    return {name: seen.pop() for name, seen in levels.items() if len(seen) == 1}


def _stored_in(registers: Iterable[Instance], names: dict[Bit, str]) -> list[str]:
    """The signals that these flip-flops or latches hold."""
    return sorted({names[cell.connections["Q"][0]].split("[")[0] for cell in registers})


def _has_known_bit(constant: str) -> bool:
    return "0" in constant or "1" in constant


def _empty(memories: list[Instance]) -> list[str]:
    unwritten = [memory for memory in memories if not memory.number("WR_PORTS")]
    empty = [memory for memory in unwritten if not _has_known_bit(memory.parameters["INIT"])]
    return sorted({memory.parameters["MEMID"].lstrip("\\") for memory in empty})


def _has_initial_values(module: Module, memories: list[Instance]) -> bool:
    of_registers = [net.attributes.get("init", "") for net in module.netnames.values()]
    of_rams = [memory.parameters["INIT"] for memory in memories if memory.number("WR_PORTS")]
    return any(map(_has_known_bit, of_registers + of_rams))


def _constant_outputs(module: Module) -> list[str]:
    outputs = {name: port.bits for name, port in module.ports.items() if port.direction == "output"}
    return [name for name, bits in outputs.items() if all(isinstance(bit, str) for bit in bits)]


def _gates(cell: Instance) -> int:
    if cell.type == "$mul":
        return 5 * cell.number("A_WIDTH") * cell.number("B_WIDTH")
    if cell.type == _MEMORY:
        bits = cell.number("SIZE") * cell.number("WIDTH")
        return 3 * bits // 2 if cell.number("WR_PORTS") else bits // 2
    width = max(map(len, cell.connections.values()), default=0)
    return 5 * width if cell.type in ("$add", "$sub") else width


if __name__ == "__main__":
    write_record(sys.argv[2], summary(read_top(sys.argv[1]), has_z=bool(_Z.search(Path(sys.argv[3]).read_bytes()))))
