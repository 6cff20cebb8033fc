"""The Vivado flow's part of `dse explain` and `dse export`."""

import re
from collections.abc import Iterator

from dse.engine.plan import LOG, Plan, Steps
from dse.flows.constraints.model import TimedPort, timed_ports
from dse.flows.constraints.wrapper import port_bit
from dse.flows.netlist_analysis import CompletedTrial, Deliverables, NetlistAnalysis, RunFile
from dse.flows.vivado.reports import parse_timing
from dse.netlist.origins.mapped import MappedPath, PathStep, PortBit

_DESIGN = "dut/"
_NO_INSTANCES = "Vivado optimises across the design's modules, and its reports do not divide it among the instances."
_OTHER_EDGES = (
    "With several clocks or edges, the path of least slack need not be the one that sets the period, so none is shown. "
    "`dse export` gives Vivado's timing report."
)
_NO_PATH = "Vivado's timing report does not list the stages of the critical path."

_ENDS = re.compile(r"Source: +(\S+).*?Destination: +(\S+)", re.DOTALL)
_RULE = re.compile(r"^ +-{20,}.*$", re.MULTILINE)
_DELAY = re.compile(r"(?:(\w+) \(Prop_\w+\)|net \(fo=[^)]*\))\s+(-?[\d.]+) ")
_SETUP = re.compile(r"(\w+) \((?:Setup|Recov)_\w+\)\s+(-?[\d.]+) ")


def look_inside(completed: CompletedTrial) -> NetlistAnalysis:
    if not completed.circuit.clock_tree.is_simple:
        return NetlistAnalysis(notes=(_NO_INSTANCES, _OTHER_EDGES))
    path = critical_path(completed.recording.last("Vivado").outcome.text("timing.rpt"), timed_ports(completed.circuit))
    return NetlistAnalysis(path=path, notes=(_NO_INSTANCES,) if path else (_NO_INSTANCES, _NO_PATH))


def critical_path(report: str, ports: list[TimedPort]) -> MappedPath | None:
    """Read the path with the worst slack. The time that its stages and slack do not account for is clock skew."""
    slack_ns = parse_timing(report).setup_slack_ns
    for text in re.split(r"^Slack(?: \(\w+\) )?: +", report, flags=re.MULTILINE)[1:]:
        ends = _ENDS.search(text)
        allowed = re.search(r"Requirement: +([\d.]+)ns", text)
        is_setup = not re.search(r"Path Type: +(Hold|Removal)", text)
        if slack_ns is not None and ends and allowed and is_setup and text.startswith(f"{slack_ns:.3f}ns"):
            steps = list(_steps(text))
            clock_ns = float(allowed[1]) - slack_ns - sum(step.delay_ns for step in steps)
            steps.append(PathStep("clock", round(clock_ns, 3)))
            return MappedPath(_register(ends[1], ports), _register(ends[2], ports), steps)
    return None


def _steps(text: str) -> Iterator[PathStep]:
    """Rules divide a path into the way of the launching clock, that of the data, and that of the capturing clock."""
    before_capture, _, capture = text.rpartition("(clock ")
    is_clocked = "edge-triggered cell" in text.partition("Destination:")[0]
    for index, (cell_type, delay) in enumerate(_DELAY.findall(_RULE.split(before_capture)[-2])):
        if not cell_type:
            yield PathStep("routing", float(delay))
        else:
            yield PathStep("clock-to-q" if is_clocked and not index else "logic", float(delay), cell_type=cell_type)
    if setup := _SETUP.search(capture):
        yield PathStep("setup", -float(setup[2]), cell_type=setup[1])


def _register(pin: str, ports: list[TimedPort]) -> str | PortBit:
    """Return the port or register that a flip-flop stands for. Vivado calls that of `state[3]` `state_reg[3]`."""
    cell = pin.rpartition("/")[0] or pin
    if not cell.startswith(_DESIGN) and (port := port_bit(cell, ports)):
        return port
    return re.sub(r"_reg((?:\[\d+\])*)$", r"\1", cell.removeprefix(_DESIGN).replace("\\", "").replace("/", "."))


def deliverables(completed: CompletedTrial, write_netlist: Plan) -> Steps[Deliverables]:
    yield write_netlist
    recording = completed.recording
    run = recording.last("Vivado")
    return {
        "netlist.v": RunFile(recording.last(write_netlist.name), "netlist.v"),
        "wrapper.v": RunFile(run, "wrapper.v"),
        "constraints.xdc": RunFile(run, "clock.xdc"),
        "routed.dcp": RunFile(run, "routed.dcp"),
        "reports/vivado.log": RunFile(run, LOG),
        "reports/power.rpt": RunFile(recording.last("Vivado power"), "power.rpt"),
        **{f"reports/{name}": RunFile(run, name) for name in ("route.rpt", "timing.rpt", "utilization.rpt")},
    }
