"""The user's own HDL, for a tool that reads it itself. The tool needs no option to get the design's very circuit.

Parameters and generics become the top's defaults, each Verilog file begins with the defines, and included files lie in
the run's folder, where every tool looks for them.
"""

import re
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Literal

from dse.engine.plan import Blob, Failure, Files, Steps
from dse.flows import structure
from dse.hdl import languages, literals
from dse.hdl.edits import Edit, edited, insertion
from dse.hdl.file_set import VHDL_SUFFIXES
from dse.hdl.scanning import scan_verilog
from dse.hdl.structure import parse_verilog, verilog_files
from dse.model.design import Design, Sources, Value
from dse.model.status import Status
from dse.sources.attributes import KeptModules
from dse.sources.elaboration import Circuit
from dse.sources.generate.bambu import with_generated_hdl
from dse.sources.verilog.interface_ports import with_flat_ports
from dse.sources.vhdl.generics import Kind, Types, default_edits, top_entity
from dse.sources.vhdl.ghdl import top_library
from dse.sources.yosys_json import TOP
from dse.templating.rendering import script

Language = Literal["verilog", "systemverilog", "vhdl"]

NO_PLAIN_PORTS = "a port is three-state, holds a clock among its bits, or is no plain vector"

_OUTER_TOP = "dse_top"
"""The top of a design that needs a module around it, to set its parameters or to hold its interfaces."""
_BOUND = "bound"
_INCLUDES = "include/"
_CONDITION = re.compile(rb"`(?:if|els|endif)")


@dataclass(frozen=True)
class SourceGroup:
    """Files that follow each other in the order of compilation, and that one command of a tool can read."""

    language: Language
    library: str
    files: tuple[str, ...]


@dataclass(frozen=True)
class Hdl:
    top: str
    groups: tuple[SourceGroup, ...]
    files: Files
    """The sources, and every file that they include or read."""
    headers: tuple[str, ...] = ()
    top_library: str = "work"
    has_plain_ports: bool = True
    """Whether the top has just the circuit's ports, as vectors that a wrapper in Verilog can be connected to."""
    kept: tuple[str, ...] = ()
    """The modules that the config's `keep` names. Those in Verilog carry an attribute that says so."""
    holder: str = ""
    """The instance of the user's top, where a module has been put around it."""

    @property
    def sources(self) -> list[str]:
        return [name for group in self.groups for name in group.files]

    @property
    def data(self) -> list[str]:
        """The other files, such as the contents of memories."""
        return sorted(self.files.keys() - {*self.sources, *self.headers})


def own_hdl(circuit: Circuit, keep_mark: str = 'keep_hierarchy = "yes"') -> Steps[Hdl]:
    """Return the sources that the circuit was elaborated from. Raises Failure where a value cannot be bound."""
    written = yield from with_generated_hdl(circuit.load_design())
    kept = _kept_modules(written, circuit)
    design = _with_plain_interfaces(_with_marks(written, kept, keep_mark))
    inner_top = design.top
    is_vhdl = languages.top_is_vhdl(design)
    has_plain_ports = not (circuit.on_board or circuit.clock_bits) and (
        _has_plain_vhdl_ports(design, circuit) if is_vhdl else _has_plain_verilog_ports(design)
    )
    design = _with_generics_bound(design) if is_vhdl else _with_parameters_bound(design, circuit, has_plain_ports)
    sources = _with_defines(design)
    headers = {name.removeprefix(_INCLUDES): text for name, text in sources.files.items() if name.startswith(_INCLUDES)}
    others = {name: text for name, text in sources.files.items() if not name.startswith(_INCLUDES)}
    library = top_library(design) if is_vhdl else "work"
    holder = _BOUND if design.top != inner_top else ""
    files: Files = {**others, **headers}
    return Hdl(design.top, _groups(design), files, tuple(sorted(headers)), library, has_plain_ports, kept, holder)


def rewritten_hdl(rtlil: Blob, *before: str) -> Steps[Hdl]:
    """Return the Verilog that Yosys writes after the commands `before`, for where the user's own cannot serve."""
    verilog = yield from structure.as_verilog(rtlil, *before)
    return Hdl(TOP, (SourceGroup("verilog", "work", ("design.v",)),), {"design.v": verilog})


def rewriting_note(tool: str, reason: str) -> str:
    return f"{tool} read Verilog that Yosys wrote, and not the sources, as {reason}"


def _defines(design: Design) -> dict[str, Value]:
    return {"SYNTHESIS": 1, **design.defines}


def _kept_modules(design: Design, circuit: Circuit) -> tuple[str, ...]:
    kept = KeptModules(design.top, design.keep, ignore_case=bool(languages.vhdl_units(design.sources)))
    modules = {instance.module for instance in circuit.synthesis_attributes.instances if instance.path}
    return tuple(sorted(name for name in modules if any(kept.matches(pattern, name) for pattern in design.keep)))


def _with_marks(design: Design, modules: tuple[str, ...], mark: str) -> Design:
    if not modules or not languages.verilog_units(design.sources):
        return design
    from pyslang.syntax import SyntaxKind

    parsed = parse_verilog(design.sources, defines=_defines(design))
    headers = (node.header for node in parsed.find(SyntaxKind.ModuleDeclaration))
    places = {parsed.place_of(header.moduleKeyword) for header in headers if header.name.valueText in modules}
    edits = [insertion(place.file, place.start, f"(* {mark} *) ".encode()) for place in places]
    return replace(design, sources=edited(design.sources, edits))


def _with_plain_interfaces(design: Design) -> Design:
    wrapped = with_flat_ports(design)
    if wrapped.top == design.top:
        return design
    sources, added = wrapped.sources, wrapped.sources.units[-1]
    text = sources.files[added].replace(f"module {wrapped.top} ".encode(), f"module {_OUTER_TOP} ".encode(), 1)
    return replace(wrapped, top=_OUTER_TOP, sources=replace(sources, files=sources.files | {added: text}))


def _has_plain_verilog_ports(design: Design) -> bool:
    compilation = parse_verilog(design.sources, defines=_defines(design)).elaborated(design.top, design.parameters)
    ports = (port for top in compilation.getRoot().topInstances for port in top.body.portList)
    return not any(port.type.isUnpackedArray or port.type.isUnpackedStruct for port in ports if hasattr(port, "type"))


def _has_plain_vhdl_ports(design: Design, circuit: Circuit) -> bool:
    top = top_entity(design)
    if not top or top[1].name.lower() != design.top.lower():  # Verilog cannot instantiate a configuration
        return False
    types, ports = Types(design.sources), top[1].ports
    are_vectors = all(types.kind(port.type) in (Kind.BIT, Kind.VECTOR) for port in ports)
    return are_vectors and {port.name.lower() for port in ports} == {port.name.lower() for port in circuit.ports}


def _with_generics_bound(design: Design) -> Design:
    given = {name.lower(): value for name, value in design.parameters.items()}
    if not given:
        return design
    file, entity = top_entity(design) or ("", None)
    if not entity or not given.keys() <= {generic.name.lower() for generic in entity.generics}:
        raise Failure(Status.ERROR, f"dse cannot parse the generics of {design.top}, and so cannot set them")
    names = [generic.name.lower() for generic in entity.generics]
    for home, unit in languages.design_units(design.sources):
        for instance in unit.instances:
            is_own = unit.primary == entity.primary == instance.unit.lower() and instance.entity_span
            mapped = {formal.lower() or name for name, (formal, _) in zip(names, instance.generic_map, strict=False)}
            if is_own and (left := sorted(given.keys() - mapped)):
                place = f"{home}: the instance {instance.label} of {entity.name}"
                raise Failure(Status.ERROR, f"{place} would take the top's {left[0]} as its default. Map it there")
    types = Types(design.sources)
    defaults = {
        name: types.expression(generic, given[name])
        for name, generic in zip(names, entity.generics, strict=True)
        if name in given
    }
    sources = edited(design.sources, default_edits(file, entity.generics, defaults))
    return replace(design, sources=sources, parameters={})


def _with_parameters_bound(design: Design, circuit: Circuit, has_plain_ports: bool) -> Design:
    """Write each value in place of its default. Where another instance shares that text, a module sets the values."""
    if not design.parameters:
        return design
    sources = design.sources
    constants = {name: literals.verilog(value) for name, value in design.parameters.items()}
    modules = parse_verilog(sources, defines=_defines(design)).modules()
    top = next((module for module in modules if module.name == design.top), None)
    if not top or not constants.keys() <= top.parameters.keys():
        raise Failure(Status.ERROR, f"only with `YOSYS` defined has {design.top} the parameters that the config sets")
    edits = [
        Edit(place, f" = {constant}".encode())
        for name, constant in constants.items()
        if (place := top.parameters[name].place)
        and place.file == top.file
        and not _CONDITION.search(sources.files[place.file], place.start, place.end)
    ]
    is_recursive = any(each.path and each.module == top.name for each in circuit.synthesis_attributes.instances)
    if len(edits) == len(constants) and not is_recursive:
        return replace(design, sources=edited(sources, edits), parameters={})
    if not has_plain_ports:
        cause = "it instantiates itself" if is_recursive else "a macro or an included file declares them"
        raise Failure(Status.ERROR, f"the parameters of {top.name} cannot be set, as {cause}. Write a top around it")
    file = f"hdl/{_OUTER_TOP}.v"
    names = {"name": _OUTER_TOP, "top": top.name, "instance": _BOUND}
    text = script("flows/external/scripts/top.v", constants=constants, ports=circuit.ports, **names)
    sources = replace(sources, units=(*sources.units, file), files=sources.files | {file: text.encode()})
    return replace(design, top=_OUTER_TOP, sources=sources, parameters={})


def _with_defines(design: Design) -> Sources:
    """Begin each Verilog file with the defines and the earlier files of macros, under a guard.

    A tool that compiles all files as one unit reads them once. One that compiles each by itself reads them each time.
    """
    sources = design.sources
    defines = _defines(design)
    synthesis = literals.defines_file({"SYNTHESIS": defines.pop("SYNTHESIS")})
    is_tested = any(b"SYNTHESIS" in sources.files[name] for name in verilog_files(sources))
    text = f"`ifndef SYNTHESIS\n{synthesis}`endif\n" if is_tested else ""  # some tools define it themselves
    text += literals.defines_file(defines)
    files = dict(sources.files)
    units = languages.verilog_units(sources)
    sets_macros = [unit for unit in units[:-1] if _only_sets_macros(sources.files[unit])]
    for unit in units:
        if text or sets_macros:
            files[unit] = f"`ifndef DSE_DEFINES\n`define DSE_DEFINES\n{text}`endif\n".encode() + files[unit]
        if unit in sets_macros:
            text += sources.files[unit].decode(errors="replace").rstrip() + "\n"
    return replace(sources, files=files)


def _only_sets_macros(content: bytes) -> bool:
    without_undefs = re.sub(r"`undef\b", "`define", content.decode("latin-1"))
    scan = scan_verilog(without_undefs)
    return scan.only_macros and bool(scan.macros_defined) and "`include" not in without_undefs


def _groups(design: Design) -> tuple[SourceGroup, ...]:
    sources = design.sources
    of_v_files = _language_of_v_files(design)

    def kind(unit: str) -> tuple[Language, str]:
        if unit.endswith(VHDL_SUFFIXES):
            return "vhdl", sources.libraries.get(unit, "work")
        return "systemverilog" if unit.endswith((".sv", ".svh")) else of_v_files, "work"

    return tuple(SourceGroup(*shared, tuple(units)) for shared, units in groupby(sources.units, kind))


def _language_of_v_files(design: Design) -> Language:
    """A file's ending does not tell its language. Verilog-2005 may use the keywords of SystemVerilog as names."""
    if all(unit.endswith(".sv") for unit in languages.verilog_units(design.sources)):
        return "systemverilog"
    from dse.sources.verilog.used_text import UsedText

    parsed = parse_verilog(design.sources, defines=_defines(design))
    is_newer = not parsed.is_verilog_2005 and any(
        UsedText(parsed, module.name).is_systemverilog() for module in parsed.modules()
    )
    return "systemverilog" if is_newer else "verilog"
