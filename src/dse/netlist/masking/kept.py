"""What synthesis was told to keep of a masked circuit, against which a netlist is checked."""

import re
from dataclasses import dataclass

from dse.sources.yosys_json import Bit, Instance

KEPT = "kept_shares.json"

_TAG = re.compile(r"dse_masked_(register|cell)_(\d+)")
_BARRIER = re.compile(r"dse_masked_net_(\d+)")


@dataclass(frozen=True)
class KeptShares:
    """Nets go by their numbers in the RTL."""

    secrets: list[list[str]]
    """The secrets behind each mark, as `dse.netlist.masking.mixing` describes them."""
    mark_sets: list[str]
    """Each set of marks that occurs, in hexadecimal."""
    marks: dict[int, int]
    """The index of its set of marks, for each input, each output of a register or cell, and each barrier."""
    inputs: dict[str, list[int]]
    """The nets of each input port."""
    gates: list[list[int]]
    """The masked inputs of each gate at which shares meet. Each has a barrier."""
    choices: dict[int, tuple[int, int]]
    """The two nets between which each multiplexer chooses, by its index in `gates`."""


def barrier_name(net: Bit) -> str:
    """The name of the barrier in a net. It is a public one, which synthesis leaves alone."""
    return f"dse_masked_net_{net}"


def net_of_barrier(name: str) -> int | None:
    """The RTL's net that a barrier of this name holds, or None for another cell."""
    found = _BARRIER.fullmatch(name)
    return int(found[1]) if found else None


def tag(cell: Instance) -> None:
    """Note a cell's first output in the attribute `src`, which alone passes to whatever Yosys maps the cell to."""
    cell.attributes["src"] = f"dse_masked_{'register' if cell.is_built_in else 'cell'}_{cell.bits('output')[0]}"


def tagged_net(cell: Instance, is_register: bool) -> int | None:
    """The RTL's net that a mapped cell drives, if it has a tag. A gate that came with a register does not count."""
    found = _TAG.search(cell.attributes.get("src", ""))
    return int(found[2]) if found and (is_register or found[1] == "cell") else None
