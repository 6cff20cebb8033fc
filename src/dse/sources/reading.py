"""The part of elaboration that reads a design's HDL, up to `named.il`: its modules, with `dse_dut` at the top."""

import re
from dataclasses import dataclass

from dse.engine.plan import INTO, Command, Files
from dse.model.design import Design, Sources, Value
from dse.sources import literals, parameters
from dse.sources.templating import script

VHDL_SUFFIXES = (".vhd", ".vhdl")
FROM_VHDL = "hdl/from_vhdl.v"
DEFINES = "hdl/dse_defines.v"

_SYSTEMVERILOG = re.compile(rb"\balways_(?:ff|comb)\b|\b(?:input|output)\s+logic\b|\btypedef\b")


@dataclass(frozen=True)
class Reading:
    """The beginning of the elaboration plan."""

    files: Files
    commands: tuple[Command, ...]
    outputs: tuple[str, ...]


def defines_file(defines: dict[str, Value]) -> str:
    """`true` defines a name and `false` leaves it undefined, as `ifdef expects."""
    texts = {name: value if isinstance(value, str) else literals.verilog(value) for name, value in defines.items()}
    return "".join(f"`define {name} {text}\n" for name, text in texts.items() if defines[name] is not False)


def read_hdl(design: Design) -> Reading:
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
    files: Files = {
        **design.sources.files,
        DEFINES: defines_file(design.defines),
        "hdl/dse_shim.v": script("sources/scripts/shim.v", top=design.top, constants=constants, checked=checked),
        "slang.f": "".join(f'-G "{name}={_escaped(constant)}"\n' for name, constant in constants.items()),
        "read.ys": script("sources/scripts/read.ys", top=design.top, units=[DEFINES, *units], slang=slang),
    }
    commands.append(("yosys", "-s", "read.ys"))
    return Reading(files, tuple(commands), (FROM_VHDL,) if vhdl else ())


def _escaped(text: str) -> str:
    return text.replace("\\", "\\\\").replace('"', '\\"')


def _misnamed(sources: Sources) -> bool:
    plain = all(unit.endswith(".v") for unit in sources.units)
    return plain and any(_SYSTEMVERILOG.search(sources.files[unit]) for unit in sources.units)


def explain(design: Design, message: str) -> str:
    """A reader's message, with the common mistake that it hides named."""
    sources = design.sources
    if cut := re.search(r"dse: (\w+) is cut short", message):
        message = parameters.does_not_hold(cut[1], design.parameters[cut[1]])
    elif re.search(r"defparam|localparam|does not exist in|does not have a parameter", message):
        message = " ".join(filter(None, [parameters.unknown(design.parameters, sources, design.top), message]))
    elif "syntax error" in message and _misnamed(sources):
        message += ". If this is SystemVerilog, name a source .sv"
    return message
