"""Check that the final netlist of a masked circuit, `gates.json`, keeps its shares apart."""

from dse.flows.yosys_sta.finish import name_flip_flops
from dse.liberty.cells import Cells
from dse.netlist.masking.kept import KEPT, KeptShares
from dse.netlist.masking.library_netlist import check_library_netlist
from dse.netlist.registers import Registers
from dse.netlist.saving import GATES
from dse.records import read_record
from dse.sources.yosys_json import read_top

if __name__ == "__main__":
    mapped = read_top("mapped.json")
    name_flip_flops(mapped, read_record("registers.json", Registers))
    check_library_netlist(read_top(GATES), mapped, read_record("cells.json", Cells), read_record(KEPT, KeptShares))
