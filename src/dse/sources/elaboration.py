"""From sources to one flat circuit with its parameters bound. Simulation and every flow start from that circuit."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

from dse.engine.plan import LOG, Blob, Failure, Outcome, Plan, Steps
from dse.errors import suggestion
from dse.model.design import Design
from dse.model.status import Status
from dse.sources import parameters
from dse.sources.reading import FROM_VHDL, explain, read_hdl
from dse.sources.templating import script

_RESET_NAME = re.compile(r"(?:^|_)(?:[ans]{0,2}|[hi]|sys|p(?=resetn))(?:rst|reset)[nb]?(?:_|$)", re.IGNORECASE)
_LOW_NAME = re.compile(r"(?:^|_)n_?a?(?:rst|reset)|(?:rst|reset)(?:_?[nb]|_l|_ni|_\w+_ni?)(?:_i|_in)?$", re.IGNORECASE)


@dataclass(frozen=True)
class Port:
    name: str
    direction: str
    width: int


@dataclass(frozen=True)
class Circuit:
    rtlil: Blob
    """One module, `dse_dut`."""
    ports: tuple[Port, ...]
    clock: str | None
    reset: str | None
    reset_level: int
    asynchronous_reset: bool
    initial_values: bool
    gates: int
    """A rough size, for scheduling."""
    notes: tuple[str, ...]
    from_vhdl: Blob | None
    other_resets: dict[str, int] = field(default_factory=dict)
    """The active level of each further reset port."""
    registered_tables: bool = False
    """Whether a ROM takes its address straight from a register that Yosys would absorb."""

    def data_ports(self, direction: str) -> list[Port]:
        """In order of name, without the clock."""
        ports = (port for port in self.ports if port.direction == direction and port.name != self.clock)
        return sorted(ports, key=lambda port: port.name)

    def job(self, **settings: Any) -> str:
        """The `job.json` of a simulation step."""
        resets = {"reset": self.reset, "reset_level": self.reset_level, "other_resets": self.other_resets}
        return json.dumps({"clock": self.clock, **resets, **settings})


def _plan(design: Design) -> Plan:
    reading = read_hdl(design)
    files = reading.files | {"elaborate.ys": script("sources/scripts/elaborate.ys")}
    commands = (
        *reading.commands,
        ("dse.sources.anonymise", "named.il", "anonymous.il"),
        ("yosys", "-s", "elaborate.ys"),
        ("dse.sources.survey", "survey_input.json", "survey.json"),
    )
    outputs = ("design.il", "survey.json", "check.txt", "tables.txt", *reading.outputs)
    return Plan("elaboration", files, commands, outputs)


def _read(design: Design) -> Steps[Outcome]:
    try:
        return (yield _plan(design))
    except Failure as failure:
        raise Failure(failure.status, explain(design, failure.message)) from failure


def _loop(outcome: Outcome) -> Steps[str | None]:
    """Synthesis would cut a loop at some place, and time what is left."""
    if "found logic loop" not in outcome.text("check.txt"):
        return None
    files: dict[str, str | Blob] = {
        "design.il": outcome.files["design.il"],
        "loops.ys": script("sources/scripts/loops.ys"),
    }
    checks = (yield Plan("loop check", files, (("yosys", "-s", "loops.ys"),), ("check.txt",))).text("check.txt")
    if "found logic loop" not in checks:
        return None
    wires = sorted(set(re.findall(r"(?m)^ +wire \\(\S+)", checks)))
    return f"a combinational loop, which dse cannot time: {_some(wires) or 'its wires have no names'}"


def survey(design: Design) -> Steps[dict[str, Any]]:
    """What `dse.sources.survey` found, with nothing refused."""
    found: dict[str, Any] = json.loads((yield from _read(design)).text("survey.json"))
    return found


def elaborate(design: Design) -> Steps[Circuit]:
    """Raises Failure for a design that could only be measured wrongly."""
    outcome = yield from _read(design)
    found, checks = json.loads(outcome.text("survey.json")), outcome.text("check.txt")
    ports = tuple(Port(**port) for port in found["ports"])
    if refusal := _refusal(design, ports, found, checks) or (yield from _loop(outcome)):
        raise Failure(Status.ERROR, refusal)
    outputs = [port.name for port in ports if port.direction == "output"]
    if len(found["constant_outputs"]) == len(outputs):
        cause = f"every output is constant ({_some(outputs)})" if outputs else f"{design.top} has no outputs"
        raise Failure(Status.UNTIMED, f"the logic is optimised to nothing: {cause}")

    notes = []
    if found["constant_outputs"]:
        notes.append(f"constant outputs: {_some(found['constant_outputs'])}")
    undriven = re.findall(r"Wire dse_dut\.\\?(\S+).* is used but has no driver", checks)
    if FROM_VHDL in outcome.files:  # GHDL ties them to x, so Yosys sees a driver
        undriven += re.findall(r'warning: signal "(\w+)" is never assigned and has no default', outcome.text(LOG))
    if undriven:
        notes.append(f"used but never driven: {_some(sorted(set(undriven)))}")
    reset, active = find_reset(found, design.reset)
    others = [name for name in _resets(found) if name != reset] if design.clock else []
    return Circuit(
        rtlil=outcome.files["design.il"],
        ports=ports,
        clock=design.clock,
        reset=reset if design.clock else None,
        reset_level=int((design.reset_active or active) == "high"),
        asynchronous_reset=reset in found["asynchronous_resets"],
        initial_values=found["initial_values"],
        gates=found["gates"],
        notes=tuple(notes),
        from_vhdl=outcome.files.get(FROM_VHDL),
        other_resets={name: int(find_reset(found, name)[1] == "high") for name in others},
        registered_tables="merged address FF" in outcome.text("tables.txt"),
    )


def _resets(found: dict[str, Any]) -> list[str]:
    inputs = [port["name"] for port in found["ports"] if port["direction"] == "input" and port["width"] == 1]
    asynchronous = [name for name in inputs if name in found["asynchronous_resets"]]
    return asynchronous + [name for name in inputs if _RESET_NAME.search(name)]


def find_reset(found: dict[str, Any], named: str | None = None) -> tuple[str | None, str]:
    """The reset port and whether it is active `high` or `low`: from the circuit where it shows, else from names."""
    reset = named or next(iter(_resets(found)), None)
    shown = found["synchronous_resets"] | found["asynchronous_resets"]
    return reset, shown.get(reset) or ("low" if _LOW_NAME.search(reset or "") else "high")


def _refusal(design: Design, ports: tuple[Port, ...], found: dict[str, Any], checks: str) -> str | None:
    inputs = [port.name for port in ports if port.direction == "input" and port.width == 1]
    for role, name in (("clock", design.clock), ("reset", design.reset)):
        if name and name not in inputs:
            return (
                f"the {role} '{name}' is not a one-bit input of {design.top}. {suggestion(name, inputs)} "
                f"Its ports are: {_some([port.name for port in ports], 40)}"
            )
    clocks = sorted({*found["rising_clocks"], *found["falling_clocks"]})
    inouts = [port.name for port in ports if port.direction == "inout"]
    conflict = re.search(r"multiple conflicting drivers for dse_dut\.\\?(.*):", checks)
    if cut := parameters.cut_short(design.parameters, found["parameters"]):
        return cut
    if boxes := sorted({re.sub(r"^\$paramod[^\\]*\\(\w+).*", r"\1", name) for name in found["black_boxes"]}):
        return f"black boxes have no area or delay to measure: {_some(boxes)}. Add their sources"
    if found["empty_memories"]:
        return f"memories that nothing writes or fills, which synthesis would remove: {_some(found['empty_memories'])}"
    if len(clocks) > 1:
        return f"several clocks, of which dse can time only one: {_some(clocks)}. Gated and divided clocks count"
    if found["latches"]:
        return f"latches, which dse cannot time: {_some(found['latches'])}. Assign them on every path"
    if found["asynchronous_loads"]:
        return f"asynchronous loads, which dse cannot time: {_some(found['asynchronous_loads'])}. Reset to a constant"
    if clocks and clocks[0] not in inputs:
        return f"the registers are clocked by {clocks[0]}, which is not an input port. Use a clock enable instead"
    if clocks and clocks[0] != design.clock:
        return f"the registers are clocked by '{clocks[0]}': set `clock: {clocks[0]}`"
    if found["falling_clocks"]:
        return f"registers on the falling edge of {clocks[0]}, which dse cannot time"
    if design.clock in found["used_as_data"]:
        return f"the clock {design.clock} also feeds logic or an output, which dse cannot time"
    if inouts or found["tristates"]:
        return f"three-state logic, which dse cannot measure: {_some(inouts) or 'a net is assigned z'}"
    if conflict:
        return f"{conflict[1]} has several drivers"
    if design.reset_active not in (None, found["asynchronous_resets"].get(design.reset, design.reset_active)):
        return f"`reset_active` is {design.reset_active}, but the registers take {design.reset} the other way"
    return None


def _some(names: list[str], most: int = 6) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")
