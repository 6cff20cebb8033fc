"""Find the designer's registers in a synthesised netlist: which flip-flop is which, and which were merged.

Reads `registers.il`, the flip-flops of the circuit as written, and `named.json`, a netlist whose nets still have all
their names. Writes `registers.json`.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from dse.records import write_record
from dse.sources.yosys_json import Bit, Module, read_top

_OUTPUT = re.compile(r"^ *connect \\Q (.*)$", re.MULTILINE)
_SLICE = re.compile(r"(?<!\S)\\(?P<wire>\S+)(?: \[(?P<high>\d+)(?::(?P<low>\d+))?\])?")


@dataclass(frozen=True)
class Registers:
    names: dict[str, str]
    """What each flip-flop holds, such as `core.state[3]`, by the name of its cell."""
    merged: list[str]
    """The registers that share a flip-flop, with each other or between their own bits."""
    flip_flops_lost: int


def _written_bits(rtlil: str, module: Module) -> Iterator[tuple[str, int]]:
    """Each bit that was written as a flip-flop and still has its name: the wire, and the position in it."""
    for output in _OUTPUT.findall(rtlil):
        for part in _SLICE.finditer(output):
            if part["wire"] not in module.netnames:
                continue
            positions = range(len(module.netnames[part["wire"]].bits))
            if part["high"]:
                positions = positions[int(part["low"] or part["high"]) : int(part["high"]) + 1]
            for position in positions:
                yield part["wire"], position


def find_registers(rtlil: str, module: Module) -> Registers:
    connected = {bit for cell in module.cells.values() for bits in cell.connections.values() for bit in bits}
    holders: dict[Bit, list[tuple[str, int]]] = defaultdict(list)
    for wire, position in sorted(_written_bits(rtlil, module)):
        bit = module.netnames[wire].bits[position]
        if isinstance(bit, int) and bit in connected:
            holders[bit].append((wire, position))

    bit_names = module.public_bit_names()  # for a memory's words, and for what synthesis has recoded or moved
    for bit, ((wire, position), *_) in holders.items():
        bit_names[bit] = module.netnames[wire].bit_name(wire, position)
    outputs = {name: cell.connections["Q"][0] for name, cell in module.cells.items() if "Q" in cell.connections}
    shared = [written for written in holders.values() if len(written) > 1]
    return Registers(
        names={cell: bit_names[bit] for cell, bit in outputs.items() if bit in bit_names},
        merged=sorted({wire for written in shared for wire, _ in written}),
        flip_flops_lost=sum(len(written) - 1 for written in shared),
    )


if __name__ == "__main__":
    written = Path("registers.il").read_text("utf-8", "replace")
    write_record("registers.json", find_registers(written, read_top("named.json")))
