"""From sources to one flat circuit with its parameters bound. Simulation and every flow start from that circuit."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

from dse.engine.plan import INTO, LOG, Blob, Failure, Outcome, Plan, Steps
from dse.errors import suggestion
from dse.model.design import Design, Sources, Value
from dse.model.status import Status
from dse.sources import literals, parameters
from dse.sources.templating import script

VHDL_SUFFIXES = (".vhd", ".vhdl")
FROM_VHDL = "hdl/from_vhdl.v"
DEFINES = "hdl/dse_defines.v"

_RESET_NAME = re.compile(r"(?:^|_)(?:[ans]{0,2}|[hi]|sys|p(?=resetn))(?:rst|reset)[nb]?(?:_|$)", re.IGNORECASE)
_LOW_NAME = re.compile(r"(?:^|_)n_?a?(?:rst|reset)|(?:rst|reset)(?:_?[nb]|_l|_ni|_\w+_ni?)(?:_i|_in)?$", re.IGNORECASE)
_SYSTEMVERILOG = re.compile(rb"\balways_(?:ff|comb)\b|\b(?:input|output)\s+logic\b|\btypedef\b")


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


def defines_file(defines: dict[str, Value]) -> str:
    """`true` defines a name and `false` leaves it undefined, as `ifdef expects."""
    texts = {name: value if isinstance(value, str) else literals.verilog(value) for name, value in defines.items()}
    return "".join(f"`define {name} {text}\n" for name, text in texts.items() if defines[name] is not False)


def _plan(design: Design) -> Plan:
    vhdl = [unit for unit in design.sources.units if unit.endswith(VHDL_SUFFIXES)]
    units = [unit for unit in design.sources.units if unit not in vhdl]
    commands: list[tuple[str, ...]] = []
    values = design.parameters
    if vhdl:
        generics = [f"-g{name}={literals.vhdl(value)}" for name, value in values.items()]
        options = ("--synth", "--std=08", "-fsynopsys", "-frelaxed", "--no-formal", *generics)
        for form in ("verilog", "raw-vhdl", "raw"):
            commands.append(("ghdl", *options, f"--out={form}", *vhdl, "-e", design.top, INTO, f"ghdl.{form}"))
        commands.append(("dse.sources.patch_ghdl_output", design.top, FROM_VHDL, literals.KEYWORDS))
        units, values = [FROM_VHDL, *units], {}
    constants = {name: literals.verilog(value) for name, value in values.items()}
    slang = any(unit.endswith(".sv") for unit in units)
    # slang does not report what a parameter became, so the shim asks. Yosys's own reader tells the survey.
    checked = [name for name, value in values.items() if slang and literals.number(value) is not None]
    files: dict[str, str | bytes] = {
        **design.sources.files,
        DEFINES: defines_file(design.defines),
        "hdl/dse_shim.v": script("sources/scripts/shim.v", top=design.top, constants=constants, checked=checked),
        "slang.f": "".join(f'-G "{name}={_escaped(constant)}"\n' for name, constant in constants.items()),
        "read.ys": script("sources/scripts/read.ys", top=design.top, units=[DEFINES, *units], slang=slang),
        "elaborate.ys": script("sources/scripts/elaborate.ys"),
    }
    commands += [
        ("yosys", "-s", "read.ys"),
        ("dse.sources.anonymise", "named.il", "anonymous.il"),
        ("yosys", "-s", "elaborate.ys"),
        ("dse.sources.survey", "survey_input.json", "survey.json"),
    ]
    outputs = ("design.il", "survey.json", "check.txt", "tables.txt", *([FROM_VHDL] if vhdl else []))
    return Plan("elaboration", files, tuple(commands), outputs)


def _escaped(text: str) -> str:
    return text.replace("\\", "\\\\").replace('"', '\\"')


def _misnamed(sources: Sources) -> bool:
    plain = all(unit.endswith(".v") for unit in sources.units)
    return plain and any(_SYSTEMVERILOG.search(sources.files[unit]) for unit in sources.units)


def _read(design: Design) -> Steps[Outcome]:
    """Where a tool's message hides a common mistake, the mistake is named."""
    try:
        return (yield _plan(design))
    except Failure as failure:
        message, sources = failure.message, design.sources
        if cut := re.search(r"dse: (\w+) is cut short", message):
            message = parameters.does_not_hold(cut[1], design.parameters[cut[1]])
        elif re.search(r"defparam|localparam|does not exist in|does not have a parameter", message):
            message = " ".join(filter(None, [parameters.unknown(design.parameters, sources, design.top), message]))
        elif "syntax error" in message and _misnamed(sources):
            message += ". If this is SystemVerilog, name a source .sv"
        raise Failure(failure.status, message) from failure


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
