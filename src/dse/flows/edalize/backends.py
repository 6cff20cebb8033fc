"""What dse knows of edalize's flows and tools, and what edalize says of their options."""

import importlib.util
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from pkgutil import iter_modules
from typing import Any, Literal

import msgspec

from dse.errors import suggestion
from dse.files import data_dir

FOLDER = data_dir("flows") / "edalize"


@dataclass(frozen=True)
class Backend:
    programs: list[str]
    """The programs whose versions decide its results."""
    required: list[str] = field(default_factory=list)
    """The options that edalize would leave blank without a word."""
    defaults: dict[str, str | list[str]] = field(default_factory=dict)
    """The options that it gets unless the target gives them."""
    constraints: Literal["sdc", "xdc", "ucf", "lpf", "nextpnr"] = "sdc"
    """How it takes the clock: in a file with this ending, or as an option of nextpnr."""
    languages: list[str] = field(default_factory=lambda: ["verilog", "systemverilog", "vhdl"])
    has_pins: bool = True
    """Whether it builds for an FPGA, and so needs the wrapper."""
    reports: list[str] = field(default_factory=list)
    """The reports of resources and of timing, if edalize has a class that reads them."""
    family: str | None = None
    """For Yosys and nextpnr, the FPGA family whose cells the netlist holds."""
    goal: str | None = None
    """The target of edalize's Makefile that ends before the bitstream."""
    hook: str | None = None
    """A Tcl template that the tool reads into its project."""
    seeded: bool = False

    @property
    def gives_figures(self) -> bool:
        return bool(self.reports or self.family)


@cache
def _known() -> dict[str, Backend]:
    return msgspec.yaml.decode((FOLDER / "backends.yaml").read_bytes(), type=dict[str, Backend])


def backend_of(tool: str) -> Backend:
    return _known().get(tool) or Backend([])


def is_flow(tool: str) -> bool:
    """Whether edalize has a flow of that name. Its flows take the place of its older tools."""
    return tool != "edaflow" and importlib.util.find_spec(f"edalize.flows.{tool}") is not None


def options_of(tool: str, given: dict[str, Any]) -> dict[str, bool]:
    """Return whether each of the tool's options takes a list. Raises ValueError for a tool that edalize lacks."""
    if is_flow(tool):
        flow = getattr(import_module(f"edalize.flows.{tool}"), tool.capitalize())
        try:
            declared = flow.get_tool_options(given) | flow.get_flow_options()
        except (RuntimeError, AttributeError, TypeError) as error:
            raise ValueError(f"edalize: {error}") from None
        return {name: bool(about.get("list")) for name, about in declared.items()}
    from edalize.edatool import get_edatool_map

    tools = get_edatool_map()
    if tool not in tools:
        flows = [module.name for module in iter_modules(import_module("edalize.flows").__path__)]
        raise ValueError(f"edalize has no flow or tool '{tool}'. {suggestion(tool, {*tools, *flows} - {'edaflow'})}")
    doc = tools[tool].tool_class.get_doc(0)
    return {option["name"]: kind == "lists" for kind in ("members", "lists") for option in doc.get(kind, ())}
