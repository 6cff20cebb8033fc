"""Write a library in the genlib format of ABC's mapper: `genlib FILE`.

Left alone, `&nf` takes every cell to be equally slow. Here a pin's delay is that of its cell at a light load, and what
the pin's own capacitance costs the gate before it, beyond that of a NAND2.
"""

import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean

from dse.flows.yosys_sta.repair.cell_timing import Arc, Delays
from dse.flows.yosys_sta.repair.timing_graph import SLEW_COST
from dse.liberty.cells import Cells
from dse.liberty.summary import Summary
from dse.records import read_record

LOAD = 1.2
"""In inputs of a NAND2. Timing repair later takes the other loads off a critical net."""
LOAD_OF_ONE_SIZE = 3.0
"""The same where the NAND2 comes in one size only, so that repair cannot make such gates stronger."""
_SLEW = 1
"""The place of the output's slew among the tables of an arc."""


def genlib(cells: Cells, delays: Delays, library: Summary) -> Iterator[str]:
    """The lines of the file. It holds every size of each gate, as ABC's sizing looks them up there."""
    nand2 = delays[library.nand2]
    unit, nand2_arcs = nand2.pins[nand2.inputs[0]].farads, nand2.pins[nand2.outputs[0]].arcs
    sizes = [name for name, each in delays.items() if (each.truth, len(each.inputs)) == (nand2.truth, 2)]
    farads = unit * (LOAD if sizes[1:] else LOAD_OF_ONE_SIZE)
    slew = 0.0
    for _ in range(3):  # the slew in a chain of NAND2
        slew = fmean([arc.grid.at(slew, farads, _SLEW) for arc in nand2_arcs] or [0])

    def seconds(arcs: list[Arc], load: float) -> float:
        each = [arc.grid.at(slew, load) + SLEW_COST * (arc.grid.at(slew, load, _SLEW) - slew) for arc in arcs]
        return fmean(each or [0])

    for_a_unit = seconds(nand2_arcs, farads + unit) - seconds(nand2_arcs, farads)
    yield from ("GATE _const0_ 0 z=CONST0;", "GATE _const1_ 0 z=CONST1;")
    for name, timing in sorted(delays.items(), key=lambda item: item[1].area or 0):
        if not timing.truth or name in library.dont_use:
            continue
        (output,) = timing.outputs
        yield f"GATE {name} {timing.area or 0} {output}={cells[name].pins[output].function};"
        for pin in cells[name].pins_named("input"):  # in the library's order, by which ABC's sizing knows them
            own = seconds([arc for arc in timing.pins[output].arcs if arc.source == pin], farads)
            before = for_a_unit * (timing.pins[pin].farads / unit - 1) if unit else 0
            picoseconds = max(1e12 * (own + before), 0.01)
            yield f"  PIN {pin} UNKNOWN 1 999 {picoseconds:.2f} 0 {picoseconds:.2f} 0"


if __name__ == "__main__":
    lines = genlib(
        read_record("cells.json", Cells), read_record("delays.json", Delays), read_record("library.json", Summary)
    )
    Path(sys.argv[1]).write_text("\n".join(lines) + "\n", "utf-8")
