"""The facts of a row that change what its figures mean. Every table, chart and pick takes them from here."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from dse.model.row import Row

Quantity = Literal["speed", "area", "power"]
EVERY_QUANTITY: tuple[Quantity, ...] = ("speed", "area", "power")


@dataclass(frozen=True)
class Qualifier:
    kind: str
    """The name by which a program knows it, such as `relaxed`."""
    text: str
    """A few words to stand beside the figure, such as `24 block RAMs`."""
    meaning: str
    """A sentence that explains the words. It is the same for all qualifiers of a kind."""
    quantities: tuple[Quantity, ...]
    """The figures that it bears on."""


_HELD_BACK = {
    "congestion": ("congested", "A congested design was routed for short wires and not for speed, so fmax is low."),
    "short-search": ("search cut short", "A search that was cut short may not have found the highest clock."),
    "failed-trials": ("trials failed", "Where trials failed, the search may have missed a higher clock."),
}


def qualifiers(row: Row) -> list[Qualifier]:
    """What a reader must know beside the row's figures, most important first."""
    found = []
    if row.undriven_nets:
        meaning = (
            "Undriven nets are read but never driven, so synthesis removed the logic that depends on them, "
            "and the figures are not those of the intended circuit."
        )
        found.append(Qualifier("undriven", _counted(row.undriven_nets, "undriven net"), meaning, EVERY_QUANTITY))
    if row.is_quoted:
        meaning = "Quoted figures come from other work, with its own technology and tools, and were not measured here."
        found.append(Qualifier("quoted", "quoted", meaning, EVERY_QUANTITY))
    return [*found, *_of_netlist(row), *_of_power(row)]


def _of_netlist(row: Row) -> Iterator[Qualifier]:
    blocks = ((row.dsps, "DSP block"), (row.brams, "block RAM"), (row.urams, "UltraRAM"), (row.large_rams, "large RAM"))
    if used := [_counted(count, name) for count, name in blocks if count]:
        yield Qualifier("hard-blocks", " + ".join(used), "Area does not count DSP blocks or block RAM.", ("area",))
    if row.merged_ffs:
        meaning = "Merged flip-flops are copies in the RTL that synthesis made one, so the netlist lacks them."
        yield Qualifier("merged", f"{_counted(row.merged_ffs, 'FF')} merged", meaning, ("area",))
    if row.relaxed_for_mhz:
        meaning = (
            "A netlist that was relaxed for a fixed clock gave up speed for area, so its fmax, latency and throughput "
            "are not the most that the design can do."
        )
        yield Qualifier("relaxed", "relaxed", meaning, ("speed",))
    if row.repairs:
        meaning = "Timing repair resized and buffered the mapped netlist, so it is not plain Yosys and ABC."
        yield Qualifier("repaired", "timing repair", meaning, ("speed", "area"))
    if row.restructured_by:
        meaning = "A restructured netlist comes from a strategy that changes the architecture, as retiming does."
        yield Qualifier("restructured", f"restructured by {row.restructured_by}", meaning, EVERY_QUANTITY)
    if row.held_back_by:
        yield Qualifier(row.held_back_by, *_HELD_BACK[row.held_back_by], ("speed",))


def _of_power(row: Row) -> Iterator[Qualifier]:
    if row.power_mw is None and row.dynamic_mw is None and row.energy_pj_per_bit is None:
        return
    if row.activity == "estimated":
        meaning = "Estimated power was found without stimulus, and may be several times off."
        yield Qualifier("estimated", "estimated power", meaning, ("power",))
    elif row.power_method == "zero-delay":
        yield Qualifier(
            "zero-delay", "zero-delay power", "Zero-delay power lacks glitches, and is too low.", ("power",)
        )
    if row.power_method == "modelled":
        meaning = (
            "Modelled power is dynamic power only, good for ranking within one FPGA family. "
            "Its factor is the largest error against boards that ran only registers or counters, "
            "so other logic may be further off."
        )
        error = f" tested to {row.power_error_factor:g}x" if row.power_error_factor else ""
        yield Qualifier("modelled", f"modelled power{error}", meaning, ("power",))


def _counted(count: float, thing: str) -> str:
    return f"{count:,g} {thing}{'' if count == 1 else 's'}"


def texts(found: Iterable[Qualifier]) -> str:
    """The qualifiers as one cell of a table."""
    return ", ".join(each.text for each in found)


def meanings(found: Iterable[Qualifier]) -> list[str]:
    """The sentence that explains each kind among these qualifiers, once."""
    return list(dict.fromkeys(each.meaning for each in found))
