"""The quick ASIC flow's part of `dse explain` and `dse export`."""

import re
from collections.abc import Iterator

from dse.engine.plan import LOG, Blob, Steps, UnreadableReport
from dse.flows.inside import Deliverables, Finished, Inside, RunFile
from dse.flows.library_netlist import library_netlist, power_deliverables, read_module
from dse.flows.wrapper_ports import port_bit
from dse.model.explanation import StageKind
from dse.netlist.cell_library import Library
from dse.netlist.origins.mapped import MappedPath, PathStep, PortBit
from dse.sources.elaboration import Circuit
from dse.sources.yosys_json import Module

_DESIGN = "dut/"
_SLACK = re.compile(r"^ *(-?[\d.]+) +slack \(", re.MULTILINE)
_END = re.compile(r"Endpoint: (\S+)")
_PIN = re.compile(r"^ *(-?[\d.]+) +-?[\d.]+ [v^] (\S+)/(\S+) \((\S+)\)$", re.MULTILINE)
_CHECK = re.compile(r"^ *(-?[\d.]+) +-?[\d.]+ +(?:library|clock gating) (?:setup|recovery) time", re.MULTILINE)


def look_inside(finished: Finished, library: Library, netlist: Blob) -> Steps[Inside]:
    module = yield from read_module(library, netlist)
    report = finished.recording.last("timing", netlist).outcome.text(LOG)
    time_unit_ns = library.summary.time_unit_ns
    path = _path(_worst_path(report).replace("\\", ""), module, finished.circuit, time_unit_ns)
    return Inside(library_netlist(module, library, finished.recording), path)


def _worst_path(report: str) -> str:
    slacks = {path: float(slack[1]) for path in report.split("Startpoint:")[1:] if (slack := _SLACK.search(path))}
    return min(slacks, key=slacks.__getitem__)


def _path(text: str, module: Module, circuit: Circuit, time_unit_ns: float) -> MappedPath:
    """`text` begins after the word `Startpoint:`."""
    end = _END.search(text)
    if not end:
        raise UnreadableReport("the critical path has no end")
    steps = list(_steps(text, module, time_unit_ns))
    return MappedPath(_register(text.split()[0], circuit), _register(end[1], circuit), steps)


def _register(instance: str, circuit: Circuit) -> str | PortBit:
    if instance.startswith(_DESIGN):
        return instance.removeprefix(_DESIGN)
    return port_bit(instance, circuit) or instance


def _steps(text: str, module: Module, time_unit_ns: float) -> Iterator[PathStep]:
    """The report lists the launching register's clock pin and output, each gate's output, and the capturing pin."""
    arrival, _, required = text.partition("data arrival time")
    _, *outputs, capturing = _PIN.findall(arrival)
    kind: StageKind = "clock-to-q"
    for delay, instance, pin, cell_type in outputs:
        cell = module.cells.get(instance.removeprefix(_DESIGN)) if instance.startswith(_DESIGN) else None
        yield PathStep(kind, float(delay) * time_unit_ns, cell.connections[pin][0] if cell else None, cell_type)
        kind = "logic"
    if check := _CHECK.search(required):
        yield PathStep("setup", -float(check[1]) * time_unit_ns, cell_type=capturing[-1])


def deliverables(finished: Finished, library: Library, netlist: Blob) -> Deliverables:
    recording = finished.recording
    timing = recording.last("timing", netlist)
    made = recording.maker(netlist)
    assert made
    period = 1000 / finished.mhz / library.summary.time_unit_ns
    return {
        "netlist.v": RunFile(*made),
        "wrapper.v": RunFile(timing, "wrapper.v"),
        "constraints.sdc": f"# For dse_wrapper.\ncreate_clock -name clk -period {period:.9g} [get_ports clk]\n",
        "reports/timing.rpt": RunFile(timing, LOG),
        "reports/cells.json": RunFile(made[0], "counts.json"),
        "reports/synthesis.log": RunFile(recording.last("synthesis"), LOG),
        **power_deliverables(recording),
    }
