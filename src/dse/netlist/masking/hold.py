"""Hold the shares of a masked circuit apart, whatever synthesis does afterwards.

Each gate at which shares meet gets barriers at its inputs, so that it is mapped by itself. All other logic stays free.
Each register that shares or random bits reach is kept. Reads the job and `written.json`, and writes `isolated.json`
and KEPT.
"""

from collections import defaultdict

from dse.model.masking import MaskedPorts
from dse.netlist.barriers import Isolator, is_register, split_registers
from dse.netlist.masking.kept import KEPT, KeptShares, barrier_name, tag
from dse.netlist.masking.mixing import Mixing, in_order, is_logic, links, reached
from dse.records import JOB, read_record, write_record
from dse.sources.yosys_json import TOP, Bit, Instance, Module, Netlist


def hold_shares(module: Module, masking: MaskedPorts) -> KeptShares:
    split_registers(module, lambda cell: cell.attributes.pop("dse_masked", None) is not None)
    isolator = Isolator(module, flat=True)
    _remove_unread(module)
    mixing = Mixing(module, masking)
    sources = [net for port in module.ports.values() if port.direction == "input" for net in port.bits]
    readers: dict[Bit, list[Instance]] = defaultdict(list)
    gates: list[list[int]] = []
    choices = {}
    for cell in mixing.cells.values():
        inputs, outputs = _masked(cell.bits("input"), mixing), cell.bits("output")
        if outputs and not is_logic(cell):
            sources.append(outputs[0])
            tag(cell)
        elif len(inputs) > 1 and any(map(mixing.mixes, outputs)):
            gates.append(inputs)
            for net in inputs:
                readers[net].append(cell)
            if (
                cell.type == "$_MUX_"
                and len(data := _masked(cell.connections["A"] + cell.connections["B"], mixing)) > 1
            ):
                choices[len(gates) - 1] = data[0], data[1]

    inverted = _cheaper_inverted(mixing, readers)
    for held, cells in readers.items():
        behind = _behind_barrier(isolator, held, held in inverted)
        for cell in cells:
            for pin in cell.pins("input"):
                cell.connections[pin] = [behind if each == held else each for each in cell.connections[pin]]
    for cell in filter(is_register, mixing.cells.values()):
        isolator.keep_register(cell)

    marks = {net: mixing.marks[net] for net in _masked([*sources, *readers], mixing)}
    indices = {each: index for index, each in enumerate(dict.fromkeys(marks.values()))}
    return KeptShares(
        secrets=mixing.secrets,
        mark_sets=[f"{each:x}" for each in indices],
        marks={net: indices[each] for net, each in marks.items()},
        inputs={name: [*map(int, port.bits)] for name, port in module.ports.items() if port.direction == "input"},
        gates=gates,
        choices=choices,
    )


def _masked(nets: list[Bit], mixing: Mixing) -> list[int]:
    """Those of the nets that shares or random bits reach, each once."""
    return [int(net) for net in dict.fromkeys(nets) if net in mixing.marks]


def _cheaper_inverted(mixing: Mixing, readers: dict[Bit, list[Instance]]) -> set[Bit]:
    """The nets whose barrier should hold their inverse. A library's smallest AND, OR and multiplexer all invert."""
    gates = {name: cell for name, cell in mixing.cells.items() if cell.type in ("$_AND_", "$_OR_", "$_MUX_")}
    inverted: set[Bit] = set()
    for name in in_order(gates):
        wires = gates[name].connections
        if wires["Y"][0] in readers and inverted.isdisjoint(wires["A"] + wires["B"]):
            inverted.add(wires["Y"][0])
    return inverted


def _remove_unread(module: Module) -> None:
    """Remove the cells that no output depends on, as a barrier would make them stay."""
    ends = [net for port in module.ports.values() if port.direction != "input" for net in port.bits]
    staying = {name for name, cell in module.cells.items() if "keep" in cell.attributes or not cell.is_built_in}
    ends += [net for name in staying for net in module.cells[name].bits("input")]
    read = reached(ends, links(module.cells.values(), backwards=True))
    module.cells = {
        name: cell for name, cell in module.cells.items() if name in staying or not read.isdisjoint(cell.bits("output"))
    }


def _behind_barrier(isolator: Isolator, net: Bit, inverted: bool) -> Bit:
    def inverse(of: Bit) -> Bit:
        output = next(isolator.new_bits)
        isolator.module.cells[f"$inverter{output}"] = Instance("$_NOT_", {"A": [of], "Y": [output]})
        return output

    behind = next(isolator.new_bits)
    isolator.add_barrier(inverse(net) if inverted else net, behind, barrier_name(net))
    return inverse(behind) if inverted else behind


if __name__ == "__main__":
    netlist = read_record("written.json", Netlist)
    write_record(KEPT, hold_shares(netlist.modules[TOP], read_record(JOB, MaskedPorts)))
    write_record("isolated.json", netlist)
