"""Save the netlist that a script left as the flat module `dse_dut`, once it is seen to be the design's.

As a program, it reads `flat.json`, in which every module is flat.
"""

import sys
from collections.abc import Iterable
from dataclasses import dataclass

from dse.netlist.saving import save_netlist
from dse.records import JOB, read_record
from dse.sources.circuit_summary import Port
from dse.sources.yosys_json import Module, Netlist


@dataclass(frozen=True)
class NetlistJob:
    top: str
    ports: tuple[Port, ...]


def checked_top(netlist: Netlist, job: NetlistJob) -> Module:
    """Return the top with the circuit's spelling of each port, as tools differ in the case of VHDL's names."""
    name = _spelling(job.top, netlist.modules)
    if name is None:
        sys.exit(f"ERROR: the netlist has no module {job.top}")
    module = netlist.modules[name]
    ports = {}
    for port in job.ports:
        written = _spelling(port.name, module.ports)
        found = module.ports.pop(written) if written else None
        if not found or (found.direction, len(found.bits)) != (port.direction, port.width):
            sys.exit(f"ERROR: the netlist's {name} has no {port.direction} {port.name} of {port.width} bits")
        ports[port.name] = found
    if module.ports:
        sys.exit(f"ERROR: the netlist's {name} has the port {next(iter(module.ports))}, which the design lacks")
    module.ports = ports
    if not module.cells:
        sys.exit(f"ERROR: the netlist's {name} has no cells")
    if unmapped := sorted({cell.type for cell in module.cells.values() if cell.is_built_in}):
        sys.exit(f"ERROR: the netlist holds logic that is no cell of the library: {', '.join(unmapped[:3])}")
    module.netnames = {name: net for name, net in module.netnames.items() if len(net.bits) == 1}
    return module


def _spelling(name: str, names: Iterable[str]) -> str | None:
    return min((each for each in names if each.lower() == name.lower()), key=lambda each: each != name, default=None)


if __name__ == "__main__":
    save_netlist(checked_top(read_record("flat.json", Netlist), read_record(JOB, NetlistJob)))
