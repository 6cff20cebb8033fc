"""`check_masking FAMILY` checks that the LUTs of a masked circuit keep its shares apart.

It reads the mapped netlist before the barriers become wires. No later step joins or splits a LUT's function.
"""

import sys

from dse.flows.nextpnr.families import families, sizes_of
from dse.netlist.masking.check import ShareCheck
from dse.netlist.masking.kept import KEPT, KeptShares, net_of_barrier
from dse.records import read_record
from dse.sources.yosys_json import read_top

WITH_BARRIERS = "with_barriers.json"


def main() -> None:
    module = read_top(WITH_BARRIERS)
    sizes = sizes_of({cell.type for cell in module.cells.values()}, families()[sys.argv[1]].cells)
    registers = {cell for cell, size in sizes.items() if size.ffs or size.brams}
    held = {cell.connections["Y"][0]: [net] for name, cell in module.cells.items() if (net := net_of_barrier(name))}
    ShareCheck(module, read_record(KEPT, KeptShares), lambda cell: cell.type in registers).run(held)


if __name__ == "__main__":
    main()
