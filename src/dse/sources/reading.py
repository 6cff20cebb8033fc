"""The part of elaboration that reads a design's HDL, up to `named.il`: its modules, with `dse_dut` at the top."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from dse.engine.plan import INTO, Command, Failure, Files, Outcome, Plan, Steps
from dse.model.design import Design, Sources
from dse.sources import literals, parameters, vhdl_text
from dse.sources.file_set import VHDL_SUFFIXES
from dse.sources.literals import defines_file
from dse.sources.templating import script

__all__ = ["DEFINES", "FROM_VHDL", "VHDL_SUFFIXES", "Reading", "defines_file", "explain", "read_hdl"]

GHDL_OPTIONS = ("--std=08", "-fsynopsys", "-frelaxed")
FROM_VHDL = "hdl/from_vhdl.v"
DEFINES = "hdl/dse_defines.v"

_SYSTEMVERILOG = re.compile(rb"\balways_(?:ff|comb)\b|\b(?:input|output)\s+logic\b|\btypedef\b")


@dataclass(frozen=True)
class Reading:
    """The beginning of the elaboration plan."""

    files: Files
    commands: tuple[Command, ...]
    outputs: tuple[str, ...]


def top_library(design: Design) -> str:
    """The VHDL library that holds the top entity."""
    sources = design.sources
    if not sources.libraries:
        return "work"
    homes = []
    for unit in sources.units:
        if design.top.lower() in vhdl_text.scan(sources.files[unit].decode("latin-1")).provides:
            homes.append(sources.libraries.get(unit, "work"))
    return "work" if "work" in homes or not homes else homes[-1]


def ghdl_files(sources: Sources) -> list[str]:
    """The VHDL units in order, with `--work=` wherever the library changes."""
    words = []
    library = "work"
    for unit in sources.units:
        if unit.endswith(VHDL_SUFFIXES):
            if sources.libraries.get(unit, "work") != library:
                library = sources.libraries.get(unit, "work")
                words.append(f"--work={library}")
            words.append(unit)
    return words


def read_hdl(design: Design) -> Reading:
    vhdl = [unit for unit in design.sources.units if unit.endswith(VHDL_SUFFIXES)]
    units = [unit for unit in design.sources.units if unit not in vhdl]
    commands: list[tuple[str, ...]] = []
    values = design.parameters
    if vhdl:
        generics = [f"-g{name}={literals.vhdl(value)}" for name, value in values.items()]
        options = ("--synth", *GHDL_OPTIONS, "--no-formal", *generics)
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
        message = " ".join(filter(None, [parameters.unknown(design), message]))
    elif "syntax error" in message and _misnamed(sources):
        message += ". If this is SystemVerilog, name a source .sv"
    return message


def read_design(design: Design, complete: Callable[[Reading], Plan]) -> Steps[Outcome]:
    """Run the plan that `complete` makes of the design's reading. Raises Failure, with the cause explained."""
    try:
        return (yield complete(read_hdl(design)))
    except Failure as failure:
        raise Failure(failure.status, explain(design, failure.message)) from failure
