"""The HDL that Vivado reads: the user's own, with each mark in Vivado's spelling, wherever that can be measured."""

import re
from dataclasses import dataclass, field, replace

from dse.engine.plan import Files, Steps
from dse.flows import structure
from dse.flows.clock_logic import for_fpga
from dse.flows.external.own_hdl import NO_PLAIN_PORTS, Hdl, own_hdl, rewriting_note, rewritten_hdl
from dse.flows.vivado.lookup import FOLDER
from dse.hdl import languages
from dse.hdl.file_set import VHDL_SUFFIXES
from dse.model.design import Sources
from dse.netlist.clock_logic.jobs import Taps
from dse.sources.attributes import MARKS
from dse.sources.elaboration import Circuit
from dse.sources.verilog.comment_marks import as_attributes
from dse.templating.rendering import script_in

_DONT_TOUCH = 'dont_touch = "true"'
"""Unlike KEEP, it also holds through place and route."""
_ATTRIBUTE = re.compile(r"\(\*(?!\s*\))([^;]*?)\*\)")
_SETTING = re.compile(r'(\w+)(?:\s*=\s*("[^"]*"|[\w\']+))?')
_OWN_MARKS = ("keep", "keep_hierarchy", "dont_touch", "fsm_encoding")
_OFF = re.compile(r"(\d*'[bdh])?0+|false|no|off|soft")
_ON_BY_VALUE = {"equivalent_register_removal": ("no", "false"), "syn_hier": ("hard", "fixed")}
_ENCODINGS = {"one-hot": "one_hot", "onehot": "one_hot", "binary": "sequential", "original": "none", "safe": "none"}
_FOREIGN_IN_VHDL = re.compile(
    rf"attribute\s+(?:{'|'.join(mark for mark in MARKS if mark not in _OWN_MARKS)})\s+of\b|\"(?:one-hot|binary)\"",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class VivadoSources:
    hdl: Hdl
    taps: Taps = field(default_factory=lambda: Taps({}, [], {}))
    notes: tuple[str, ...] = ()
    instances: frozenset[str] = frozenset()
    """The paths of the design's instances, where Vivado sees them as such."""

    def path_of(self, signal: str) -> str:
        """Return Vivado's name of a signal, such as `dut/core/state` for `core.state`."""
        steps = signal.split(".")
        name = "dut/" + (f"{self.hdl.holder}/" if self.hdl.holder else "")
        for count, step in enumerate(steps[:-1], 1):
            name += step + ("/" if ".".join(steps[:count]) in self.instances else ".")
        return name + steps[-1]


def sources_for(circuit: Circuit, settings: structure.SynthesisSettings) -> Steps[VivadoSources]:
    hdl = yield from own_hdl(circuit, f'keep_hierarchy = "yes", {_DONT_TOUCH}')
    reason = _why_rewritten(circuit, hdl)
    if not reason:
        instances = frozenset(instance.path for instance in circuit.synthesis_attributes.instances)
        return VivadoSources(replace(hdl, files=_with_own_spelling(circuit, hdl)), instances=instances)
    rtlil, taps = circuit.rtlil, Taps({}, [], {})
    if circuit.clock_tree.is_gated:
        rtlil, taps = yield from for_fpga(
            (yield from structure.with_barriers(circuit)), circuit.clock_tree, "keep_hierarchy"
        )
    hdl = yield from rewritten_hdl(rtlil, script_in(FOLDER, "attributes.ys", recode_fsms=settings.recode_fsms))
    return VivadoSources(hdl, taps, (rewriting_note("Vivado", reason),))


def _why_rewritten(circuit: Circuit, hdl: Hdl) -> str | None:
    if not hdl.has_plain_ports:
        return NO_PLAIN_PORTS
    if circuit.clock_tree.is_gated:
        return "it would time no path to the enable of a clock gate"
    sources = circuit.load_design().sources
    if texts := languages.vhdl_texts(sources).values():
        ends = [point for each in circuit.sdc.exceptions for point in (*each.starts, *each.ends)] if circuit.sdc else []
        if circuit.clock_tree.divided or any(point.kind == "register" for point in ends):
            return "the constraints name registers, which it names otherwise in VHDL"
        entities = languages.entities(sources) if hdl.kept else {}
        if any(name.lower() in entities for name in hdl.kept) or any(map(_FOREIGN_IN_VHDL.search, texts)):
            return "it would not see the marks that keep the structure of the VHDL"
    return None


def _with_own_spelling(circuit: Circuit, hdl: Hdl) -> Files:
    attributes = circuit.synthesis_attributes
    if not attributes.keeps and not attributes.encodings:
        return hdl.files
    names = [name for name in (*hdl.sources, *hdl.headers) if not name.endswith(VHDL_SUFFIXES)]
    verilog = {name: content for name in names if isinstance(content := hdl.files[name], bytes)}
    marked = as_attributes(Sources(tuple(verilog), verilog)).files
    return hdl.files | {
        name: _ATTRIBUTE.sub(_with_own_marks, content.decode("latin-1")).encode("latin-1")
        for name, content in marked.items()
    }


def _with_own_marks(attribute: re.Match[str]) -> str:
    """Add to an attribute what it means to Vivado. One that is written as Vivado's manual has it stays as it is."""
    settings = {name.lower(): value.lower() for name, value in _SETTING.findall(attribute[1])}
    text = attribute[1].rstrip()
    for name, written in settings.items():
        value = written.strip('"')
        if name.endswith("_encoding") and name in MARKS:
            asked = next((word for word in re.findall(r"[\w-]+", value) if word != "safe"), "safe")
            own = f'fsm_encoding = "{_ENCODINGS.get(asked, asked)}"'
            text = re.sub(rf'(?i)\b{name}\s*=\s*"[^"]*"', own, text) if own != f"{name} = {written}" else text
        elif name in MARKS and not (name in _OWN_MARKS and written != value) and "dont_touch" not in text.lower():
            is_on = value in _ON_BY_VALUE[name] if name in _ON_BY_VALUE else not _OFF.fullmatch(value)
            text += f", {_DONT_TOUCH}" if is_on else ""
    return attribute[0] if text == attribute[1].rstrip() else f"(*{text} *)"
