"""Running a design's VHDL sources in GHDL's simulator, which shares no back end with GHDL's synthesis."""

import re
from itertools import groupby

from dse.engine.plan import Command, Files, Plan, Steps
from dse.model.design import Design, Value
from dse.model.status import Status
from dse.sim.cross_check.recording import TIMEOUT_S, Recording, Stimulus, giving_no_opinion, lines_of, pins
from dse.sim.jobs import RECORDING, STIMULUS
from dse.sources import literals, pragmas, structure
from dse.sources.elaboration import Circuit
from dse.sources.reading import GHDL_OPTIONS, top_library
from dse.sources.templating import script

_HARNESS = "dse_harness"
_REFUSAL = r"^\S+\.vhdl?:\d+:\d+:(?!warning|note|@)|GHDL Bug occurred"
_ENDED_BY_THE_SOURCES = r"ghdl\S*:error: "
_CONTEXT_CLAUSE = re.compile(r"^[ \t]*(?:library|use)\s+(?!ieee\b|entity\b)[\w., \t]+;", re.MULTILINE | re.IGNORECASE)


def record_in_ghdl(design: Design, circuit: Circuit, stimulus: Stimulus) -> Steps[Recording]:
    sources = pragmas.for_synthesis(design.sources)
    commands: list[Command] = []
    for library, units in groupby(sources.units, lambda unit: sources.libraries.get(unit, "work")):
        commands.append(("ghdl", "-a", *GHDL_OPTIONS, f"--work={library}", *units))
    options = (*GHDL_OPTIONS, f"--work={top_library(design)}")
    commands.append(("ghdl", "-a", *options, f"{_HARNESS}.vhd"))
    commands.append(("ghdl", "--elab-run", *options, _HARNESS, "--assert-level=none", "--ieee-asserts=disable"))
    files: Files = {
        **sources.files,
        f"{_HARNESS}.vhd": _harness(design, circuit),
        STIMULUS: stimulus.inputs,
        RECORDING: "",
    }
    plan = Plan(
        "cross-check",
        files,
        tuple(commands),
        (RECORDING,),
        verdicts={Status.UNTIMED: _REFUSAL},  # any status but `error`: a verdict is cached
        errors="",
        tolerated=_ENDED_BY_THE_SOURCES,
        timeout_s=TIMEOUT_S,
    )
    with giving_no_opinion(is_build=True):
        outcome = yield plan
    return Recording(lines_of(outcome.text(RECORDING)))


def _harness(design: Design, circuit: Circuit) -> str:
    entities = {name.lower(): entity for name, entity in structure.modules(design.sources).items()}
    top = entities.get(design.top.lower())
    text = design.sources.files[top.file].decode("latin-1") if top else ""
    generics = {}
    for name, value in design.parameters.items():
        is_string = re.search(rf"\b{name}\b[\w\s,]*:\s*string\b", text, re.IGNORECASE)
        generics[name] = _literal(value, bool(is_string))
    return script(
        "sim/scripts/harness.vhd",
        top=design.top,
        context=_CONTEXT_CLAUSE.findall(text),
        uses_synopsys=any(b"std_logic_arith" in content.lower() for content in design.sources.files.values()),
        generics=generics,
        clock=None if circuit.by_steps else circuit.clock,
        clocks=circuit.clocks if circuit.by_steps else [],
        inputs=pins(circuit, "input"),
        outputs=pins(circuit, "output"),
    )


def _literal(value: Value, is_string: bool) -> str:
    """A generic's value in a generic map. A name is an enumeration's literal, and other text is a string or vector."""
    text = literals.vhdl(value)
    is_literal = not isinstance(value, str) or re.fullmatch(r"[A-Za-z]\w*|'.'", text)
    if is_literal and not is_string:
        return text
    return '"' + text.replace('"', '""') + '"'
