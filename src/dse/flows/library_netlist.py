"""A netlist of Liberty cells as `dse explain` reads it, with each cell's area and power."""

import gzip
import re
from collections import defaultdict

from dse.engine.plan import Blob, Files, Plan, Steps, decode_report
from dse.engine.recording import Recording
from dse.flows.netlist_analysis import CompletedTrial, Deliverables, RunFile
from dse.liberty.cells import Cell, Cells
from dse.liberty.functions import parse
from dse.liberty.library import Library
from dse.netlist.origins.gates import LogicGate, gate_of
from dse.netlist.origins.mapped import MappedCell, MappedNetlist
from dse.power.macro_models import with_single_pins
from dse.power.records import BY_CELL_FILE, RESULT_FILE, SDF_FILE, PowerByCell
from dse.sources.yosys_json import TOP, Bit, Module, Netlist
from dse.templating.rendering import script

_REGISTER = re.compile(r"(?P<wire>.*?)(?:_reg(?P<index>\[\d+\])?|\$_\w+_)")
"""The quick flow calls a flip-flop `state_reg[3]`, and ORFS `state[3]$_DFF_P_`."""


def read_module(library: Library, netlist: Blob) -> Steps[Module]:
    files: Files = {
        **library.files,
        "netlist.v": netlist,
        "gates.ys": script("netlist/scripts/netlist.ys", libraries=list(library.files)),
    }
    outcome = yield Plan("netlist reading", files, (("yosys", "-s", "gates.ys"),), ("gates.json",))
    module = outcome.record("gates.json", Netlist).modules[TOP]
    module.cells = {name.replace("\\", ""): cell for name, cell in module.cells.items()}
    return module


def library_netlist(module: Module, library: Library, completed: CompletedTrial) -> MappedNetlist:
    simulation = completed.recording.last("netlist simulation").outcome
    cell_types = decode_report(simulation.read(library.cells), Cells)
    power = simulation.record(BY_CELL_FILE, PowerByCell)
    fixed_mhz = [None, *(clock.mhz for clock in completed.circuit.further_clocks)]
    by_clock = list(zip(fixed_mhz, power.joules, strict=False))
    cells = {}
    macros = {name.lower() for name in completed.circuit.macros}
    names = defaultdict(list)
    for name, instance in with_single_pins(module, cell_types).cells.items():
        kind = cell_types[instance.type]
        nets = {pin: bits[0] for pin, bits in instance.connections.items() if bits}
        outputs = [pin for pin in kind.pins_named("output") if pin in nets]
        at_fixed_clocks = sum(1e6 * mhz * joules[name] for mhz, joules in by_clock if mhz)
        cells[name] = MappedCell(
            instance.type,
            inputs=[net for pin, net in nets.items() if pin not in outputs],
            outputs=[nets[pin] for pin in outputs],
            gates=_gates(kind, outputs, nets),
            area=library.area(kind.area or 0).area or 0,
            ffs=int(instance.type in library.summary.flip_flops),
            joules_per_cycle=sum(joules[name] for mhz, joules in by_clock if not mhz),
            steady_watts=power.leakage_watts.get(name, 0) + at_fixed_clocks,
            memory=name if instance.type.lower() in macros else None,
        )
        if outputs and not cells[name].gates and (register := _REGISTER.fullmatch(name)):
            names[nets[_true_output(kind, outputs)]].append(register["wire"] + (register["index"] or ""))
    for wire, bus in module.netnames.items():
        for position, net in enumerate(bus.bits):
            names[net].append(bus.bit_name(wire, position))
    return MappedNetlist(cells, {name: port.bits for name, port in module.ports.items()}, names, maps_memories=True)


def _gates(kind: Cell, outputs: list[str], nets: dict[str, Bit]) -> list[LogicGate]:
    """Return the logic of a cell. It is empty where the outputs follow from a state, and not from the pins."""
    gates = []
    for pin in outputs:
        function = kind.pins[pin].function
        if not function or not nets.keys() >= set(parse(function).inputs):
            return []
        gates.append(gate_of(function, nets[pin], nets))
    return gates


def _true_output(kind: Cell, outputs: list[str]) -> str:
    """Return the pin that is a register's Q, and not its inverse."""
    stored = kind.ff.state[0] if kind.ff else None
    return next((pin for pin in outputs if (kind.pins[pin].function or "").strip("() ") == stored), outputs[0])


def power_deliverables(recording: Recording) -> Deliverables:
    simulation = recording.last("netlist simulation")
    reports: Deliverables = {f"reports/{name}": RunFile(simulation, name) for name in (RESULT_FILE, BY_CELL_FILE)}
    return reports | {"delays.sdf": gzip.decompress(simulation.content(SDF_FILE)).decode()}
