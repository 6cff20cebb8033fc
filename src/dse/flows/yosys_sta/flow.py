"""The plans of the quick ASIC flow: lowering to gates, mapping, timing repair and timing."""

from dataclasses import dataclass, field, replace
from functools import cached_property

from dse.engine.plan import LOG, Blob, Failure, Files, Outcome, Plan, Steps
from dse.engine.tools import ToolSpec
from dse.files import data_dir
from dse.flows import structure
from dse.flows.base import Flow, Implementation
from dse.flows.cell_counts import at_least_one_cell
from dse.flows.roms import tables_to_logic
from dse.flows.yosys_sta.options import Options, Recipe
from dse.flows.yosys_sta.timing_report import TIMING_PERIOD_NS, parse_timing
from dse.model.row import Row
from dse.model.status import Status
from dse.model.target import Target, Trial
from dse.netlist import saving
from dse.netlist.cell_library import Library, read_library
from dse.netlist.edits import repair_timing
from dse.netlist.liberty_files import LibertyFiles, read_liberty_files
from dse.power.sign_off import STA_OUTPUTS, SignOff, simulate_netlist
from dse.sim.proof import Proof
from dse.sources.elaboration import Circuit

RELAXATIONS_PCT = (5, 10, 20, 35, 50, 100, 300)
"""How much slower than its fastest the lean mapping may be made. Clocks between two steps share one run."""

OPENSTA = ToolSpec("sta", "ASIC timing (OpenSTA)", "`sudo apt install opensta qflow-tech-osu018`", "-version")

_OPENSTA_ERRORS = r"^(ERROR|Error)\b|[Cc]reating black box|^Warning.*port .* not found"
"""OpenSTA goes on after an error, and makes a black box of a cell that it does not know."""


@dataclass(frozen=True)
class Mapped(Implementation):
    gates: Blob = field(kw_only=True)
    """The netlist as timing repair reads it."""


class YosysSta(Flow[Options, Recipe]):
    name = "yosys-sta"
    folder = data_dir("flows") / "yosys-sta"
    options_type = Options
    settings_type = Recipe
    tool_specs = (OPENSTA,)
    position = 1
    effort = 1.0
    probe_mhz = 20_000

    def __init__(self, target: Target) -> None:
        super().__init__(target)
        self.options = self.options.on_this_machine()

    def tools(self) -> list[str]:
        return ["yosys", "sta"]

    def missing(self) -> str | None:
        for path in self.options.liberty:
            if not path.is_file():
                return f"{path} is missing. {self.options.remedy}".strip()
        return None

    @cached_property
    def _liberty(self) -> LibertyFiles:
        return read_liberty_files(self.options.liberty)

    def inputs(self) -> dict[str, str]:
        return self._liberty.digests()

    def relaxes(self, strategy: str) -> bool:
        return bool(self.settings(strategy).lean)

    def repairs(self) -> bool:
        return self.options.repair

    def library(self) -> Steps[Library]:
        return read_library(self._liberty, self.options.dont_use)

    def implement(self, circuit: Circuit, trial: Trial) -> Steps[Implementation]:
        library = yield from self.library()
        recipe = self.settings(trial.strategy)
        lowered = yield from self._lower(circuit, recipe)
        result = yield from self._synthesise(library, circuit, lowered, trial)
        for round_number in range(1, trial.repairs + 1):
            repaired = yield from repair_timing(library, result.gates, round_number, result.period_ns)
            result = yield from self._measure(library, circuit, repaired)
        return replace(result, notes=structure.merged_notes(lowered) + structure.encoding_notes(circuit, recipe))

    def quick_mapping(self, circuit: Circuit, trial: Trial) -> Steps[Row]:
        implementation = yield from self.implement(circuit, trial)
        return implementation.figures

    def sign_off(self, circuit: Circuit, proof: Proof, implementation: Implementation) -> Steps[SignOff]:
        library = yield from self.library()
        netlist = implementation.files["netlist.v"]
        pins = yield self._opensta("pins", library, circuit, netlist, STA_OUTPUTS)
        files = implementation.files | {name: pins.files[name] for name in STA_OUTPUTS}
        return (yield from simulate_netlist(library, circuit, proof, files, self.target))

    def _synthesise(self, library: Library, circuit: Circuit, lowered: Outcome, trial: Trial) -> Steps[Mapped]:
        """Take the lean mapping, relaxed as far as the clock allows. Where that misses the clock, map for speed."""
        recipe = self.settings(trial.strategy)

        def mapped(commands: list[str], relax_pct: int = 0) -> Steps[Mapped]:
            return self._map(library, circuit, lowered, _abc_script(commands, trial.seed, relax_pct))

        requested_ns = 1000 / trial.mhz
        for_speed = [*recipe.abc, *recipe.sizing]
        if not recipe.lean or trial.mhz >= self.probe_mhz:
            return (yield from mapped(for_speed))
        lean = yield from mapped(recipe.lean)
        if lean.period_ns > requested_ns:
            fast = yield from mapped(for_speed)
            return min(fast, lean, key=lambda each: each.period_ns)

        relaxations = [pct for pct in RELAXATIONS_PCT if lean.period_ns * (1 + pct / 100) <= requested_ns]
        while relaxations:
            relaxed = yield from mapped(recipe.lean, relaxations[-1])
            if relaxed.period_ns <= requested_ns:
                return min(lean, relaxed, key=lambda each: each.figures.area or 0)
            relaxations = [pct for pct in relaxations if pct <= relaxations[-1] / 2]
        return lean

    def _lower(self, circuit: Circuit, recipe: Recipe) -> Steps[Outcome]:
        """The circuit as Yosys's own gates, which every mapping with the same adders shares."""
        before = [*tables_to_logic(circuit), *structure.hold_encodings(recipe)]
        files: Files = {
            "design.il": (yield from structure.with_barriers(circuit)),
            "registers.il": circuit.registers,
            "lower.ys": self.script("lower.ys", before=before, **dict(recipe)),
        }
        if recipe.adder == "ripple":
            files["ripple.v"] = self.script("ripple.v")
        commands = (("yosys", "-s", "lower.ys"), structure.FIND_REGISTERS)
        return (yield Plan("synthesis", files, commands, ("gates.il", structure.REGISTERS)))

    def _map(self, library: Library, circuit: Circuit, lowered: Outcome, abc_script: str) -> Steps[Mapped]:
        summary = library.summary
        files: Files = {
            **library.files,
            "cells.json": library.cells,
            "gates.il": lowered.files["gates.il"],
            structure.REGISTERS: lowered.files[structure.REGISTERS],
            "map.abc": abc_script,
            "map.constr": f"set_driving_cell {summary.buffer}\nset_load {summary.register_load_ff:.4g}\n",
            "map.ys": self.script("map.ys", libraries=list(library.files), dont_use=summary.dont_use),
        }
        commands = (("yosys", "-s", "map.ys"), ("dse.netlist.finish", summary.buffer))
        mapped = yield Plan("mapping", files, commands, saving.OUTPUTS)
        return (yield from self._measure(library, circuit, mapped))

    def _measure(self, library: Library, circuit: Circuit, saved: Outcome) -> Steps[Mapped]:
        area = _area(library, at_least_one_cell(saved.record(saving.COUNTS, dict[str, int])))
        netlist = saved.files[saving.VERILOG]
        timed = yield self._opensta("timing", library, circuit, netlist, ())
        timing = parse_timing(timed.text(LOG), library.summary.time_unit_ns)
        return Mapped(Row(stage="synthesis") | area | timing, {"netlist.v": netlist}, gates=saved.files[saving.GATES])

    def _opensta(
        self, report: str, library: Library, circuit: Circuit, netlist: Blob, outputs: tuple[str, ...]
    ) -> Plan:
        period = f"{TIMING_PERIOD_NS / library.summary.time_unit_ns:g}"
        files: Files = {
            **library.files,
            "netlist.v": netlist,
            "wrapper.v": self.script("wrapper.v", circuit=circuit, register=library.summary.register),
            "sta.tcl": self.script("sta.tcl", libraries=list(library.files), period=period, report=report),
        }
        command = ("sta", "-no_init", "-no_splash", "-exit", "sta.tcl")
        return Plan(report, files, (command,), outputs, errors=_OPENSTA_ERRORS)


def _abc_script(commands: list[str], seed: int, relax_pct: int) -> str:
    lines = ["strash"]
    if seed != 1:
        # ABC has no seed, but its heuristics depend on the order of the logic's inputs and outputs.
        lines.append(f"permute -S {seed}")
    lines += [command.replace("{relax}", str(relax_pct)) for command in commands]
    return "\n".join(lines) + "\n"


def _area(library: Library, counts: dict[str, int]) -> Row:
    """The area and the flip-flops of a netlist with these cells."""
    areas = library.summary.areas
    if unknown := [cell for cell in counts if areas.get(cell) is None]:
        raise Failure(Status.ERROR, f"the library has no cell with an area for {', '.join(unknown)}")
    area_um2 = sum((areas[cell] or 0) * count for cell, count in counts.items())
    flip_flops = sum(count for cell, count in counts.items() if cell in library.summary.flip_flops)
    return library.area(area_um2) | Row(ffs=flip_flops)


FLOW = YosysSta
