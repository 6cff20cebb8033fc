"""The plans of the quick ASIC flow: lowering to gates, mapping, timing repair and timing."""

from dataclasses import dataclass, field, replace
from functools import cached_property

from dse.engine.plan import Blob, Failure, Files, Outcome, Plan, Steps
from dse.engine.tools import ToolSpec
from dse.flows import structure
from dse.flows.base import Flow, Implementation
from dse.flows.cell_counts import at_least_one_cell
from dse.flows.clock_logic import as_library_cells
from dse.flows.constraints.user_periods import WithRelatedClocks, check_on_library
from dse.flows.macros import Boxed, library_with_macros, with_black_boxes
from dse.flows.netlist_analysis import CompletedTrial, Deliverables, NetlistAnalysis
from dse.flows.supplied import library_cells
from dse.flows.yosys_sta import explain
from dse.flows.yosys_sta.options import Options, Recipe
from dse.flows.yosys_sta.repair.plans import GENLIB, mapper_delays, repair_timing
from dse.flows.yosys_sta.sdc import timing as sdc_timing
from dse.flows.yosys_sta.sdc.harness import Harness
from dse.flows.yosys_sta.sdc.place import PlacingJob
from dse.flows.yosys_sta.sdc.placed import PLACED, Placed, forbids_retiming, marked_nets
from dse.flows.yosys_sta.timing import FOLDER, opensta, time_netlist, with_clock_gates
from dse.liberty.files import LibertyFiles, read_liberty_files
from dse.liberty.library import Library, read_library
from dse.liberty.summary import Summary
from dse.model.row import Row
from dse.model.status import Status
from dse.model.target import Target, Trial
from dse.netlist import saving
from dse.power.records import MACRO_MODELS
from dse.power.sign_off import STA_OUTPUTS, SignOff, simulate_netlist, with_library
from dse.records import JOB, encode
from dse.sources.clocks.plan import REFUSAL
from dse.sources.elaboration import Circuit
from dse.sources.refusals import format_names
from dse.sources.sdc.model import Point
from dse.sources.supplied.cells import Supply
from dse.verify.plans import RtlVerification

RELAXATIONS_PCT = (5, 10, 20, 35, 50, 100, 300)
"""How much slower than its fastest the lean mapping may be made. Clocks between two steps share one run."""
ADDER_CELLS_PCT = 35
"""The spare time from which the library's adders are tried. They are smaller and slower than gates."""

_AS_MAPPED = ("mapped.json", structure.REGISTERS)

OPENSTA = ToolSpec("sta", "ASIC timing (OpenSTA)", "`sudo apt install opensta`", "-version")


@dataclass(frozen=True)
class Mapped(WithRelatedClocks):
    gates: Blob = field(kw_only=True)
    """The netlist as timing repair reads it."""
    harness: Harness | None = None
    """The wrapper and the constraints, if the circuit has an SDC."""
    with_barriers: Files = field(default_factory=dict)
    """ABC's netlist and the names of its registers, if the circuit is masked. Later netlists are checked against it."""


@dataclass(frozen=True)
class _Unmapped:
    """What every mapping of a trial starts from."""

    circuit: Circuit
    boxed: Boxed
    lowered: Outcome
    cells: Library
    """The standard cells, which synthesis chooses from."""
    library: Library
    """The standard cells and the circuit's macros."""
    has_clock_gates: bool
    mhz: float


class YosysSta(Flow[Options, Recipe]):
    name = "yosys-sta"
    folder = FOLDER
    options_type = Options
    settings_type = Recipe
    tool_specs = (OPENSTA,)
    position = 1
    effort = 1.0
    probe_mhz = 20_000
    gives_delays = True
    honours_sdc = True
    keeps_masking = True
    times_clock_multiplexers = True

    def __init__(self, target: Target) -> None:
        super().__init__(target)
        self.options = self.options.on_this_machine()

    def tools(self) -> list[str]:
        return ["yosys", "sta"]

    def missing(self) -> str | None:
        for path in self.options.liberty:
            if not path.is_file():
                return f"{path} is missing. {self.options.remedy}".strip()
        return next((f"{path} is missing." for path in self.options.power_liberty if not path.is_file()), None)

    @cached_property
    def _liberty(self) -> LibertyFiles:
        return read_liberty_files(self.options.liberty)

    @cached_property
    def _power_liberty(self) -> LibertyFiles:
        return read_liberty_files(self.options.power_liberty)

    def inputs(self) -> dict[str, str]:
        for_power = {f"{name}, for power": digest for name, digest in self._power_liberty.digests().items()}
        return self._liberty.digests() | for_power

    def relaxes(self, strategy: str) -> bool:
        return bool(self.settings(strategy).lean)

    def repairs(self) -> bool:
        return self.options.repair

    def library(self) -> Steps[Library]:
        return read_library(self._liberty, self.options.dont_use)

    def supply(self, modules: list[str], macros: dict[str, bytes]) -> Steps[Supply]:
        library = yield from library_with_macros(self._liberty, self.options.dont_use, macros)
        return (yield from library_cells(library, modules, macros))

    def _library_with_macros(self, circuit: Circuit) -> Steps[Library]:
        return library_with_macros(self._liberty, self.options.dont_use, circuit.macros)

    def _library_for_power(self, circuit: Circuit) -> Steps[Library]:
        liberty = self._power_liberty if self.options.power_liberty else self._liberty
        return library_with_macros(liberty, self.options.dont_use, circuit.macros)

    def implement(self, circuit: Circuit, trial: Trial) -> Steps[Implementation]:
        recipe = self.settings(trial.strategy)
        cells = yield from self.library()
        library = yield from self._library_with_macros(circuit)
        _check_cells(cells.summary, circuit, recipe)
        if self.options.power_liberty:
            _check_corners(library.summary, (yield from self._library_for_power(circuit)).summary)
        if circuit.sdc:
            check_on_library(circuit, library.summary)
        boxed = yield from with_black_boxes(circuit, library)
        lowered = yield from self._lower(boxed, library.summary, recipe, recipe.adder_cells == "always")
        if recipe.clock_gates and circuit.clock:
            circuit = with_clock_gates(circuit)
        unmapped = _Unmapped(circuit, boxed, lowered, cells, library, bool(recipe.clock_gates), trial.mhz)
        result = yield from self._synthesise(unmapped, trial)
        with_barriers = result.with_barriers
        for round_number in range(1, trial.repairs + 1):
            job = sdc_timing.repair_job(result.harness, result.period_ns) if result.harness else None
            goal = self.target.strategy(trial.strategy).goal
            repaired = yield from repair_timing(library, result.gates, round_number, result.period_ns, goal, job)
            measured = yield from self._measure(unmapped, repaired, result.harness)
            result = measured.relaxed_for(result.figures.relaxed_for_mhz)
        if circuit.masking:
            checked: Files = {saving.GATES: result.gates, "cells.json": library.cells, **with_barriers}
            yield from structure.check_masking(boxed.circuit, ("dse.flows.yosys_sta.check_masking",), checked)
        files = result.files | ({MACRO_MODELS: boxed.models} if boxed.models else {})
        merges = structure.merges_of(lowered)
        notes = merges.notes + structure.encoding_notes(circuit, recipe) + structure.ram_notes(circuit)
        if result.harness:
            notes += result.harness.placed.notes
        return replace(result, figures=result.figures | merges.figures, files=files, notes=notes)

    def quick_mapping(self, circuit: Circuit, trial: Trial) -> Steps[Row]:
        implementation = yield from self.implement(circuit, trial)
        return implementation.figures

    def sign_off(
        self, circuit: Circuit, verification: RtlVerification, implementation: Implementation
    ) -> Steps[SignOff]:
        library = yield from self._library_for_power(circuit)
        files = yield from self._with_delays(library, circuit, implementation)
        found = yield from simulate_netlist(library, circuit, verification, files, self.target, ideal_clocks=True)
        if circuit.clock_tree.choices:
            notes = (*found.notes, "no power: the simulation does not hold a clock multiplexer as the SDC does")
            return SignOff(found.netlist_verified, leakage_watts=found.leakage_watts, notes=notes)
        return found

    def netlist_with_delays(self, circuit: Circuit, implementation: Implementation) -> Steps[Files]:
        library = yield from self._library_with_macros(circuit)
        return with_library(library, (yield from self._with_delays(library, circuit, implementation)))

    def look_inside(self, completed: CompletedTrial, implementation: Implementation) -> Steps[NetlistAnalysis]:
        library = yield from self._library_for_power(completed.circuit)
        return (
            yield from explain.look_inside(
                completed, library, implementation.files["netlist.v"], _harness(implementation)
            )
        )

    def deliverables(self, completed: CompletedTrial, implementation: Implementation) -> Steps[Deliverables]:
        library = yield from self._library_with_macros(completed.circuit)
        return explain.deliverables(
            completed, library, implementation.files["netlist.v"], self.options.wire_ff, _harness(implementation)
        )

    def _synthesise(self, unmapped: _Unmapped, trial: Trial) -> Steps[Mapped]:
        """Take the lean mapping, relaxed as far as the clock allows. Where that misses the clock, map for speed."""
        recipe = self.settings(trial.strategy)

        def for_speed() -> Steps[Mapped]:
            script = _abc_script([*recipe.abc, *recipe.sizing], trial.seed)
            return self._map(unmapped, script, recipe.cell_delays)

        def lean_mapping(gates: _Unmapped, relax_pct: int = 0) -> Steps[Mapped]:
            return self._map(gates, _abc_script(recipe.lean, trial.seed, relax_pct))

        if not recipe.lean or trial.mhz >= self.probe_mhz:
            return (yield from for_speed())
        lean = yield from lean_mapping(unmapped)
        if not lean.meets(trial.mhz):
            fast = yield from for_speed()
            return min(fast, lean, key=lambda each: (not each.meets(trial.mhz), each.period_ns))

        relaxations = [pct for pct in RELAXATIONS_PCT if lean.period_ns * (1 + pct / 100) <= 1000 / trial.mhz]
        if recipe.adder_cells == "relaxed" and ADDER_CELLS_PCT in relaxations and unmapped.cells.summary.adders:
            lowered = yield from self._lower(unmapped.boxed, unmapped.library.summary, recipe, adder_cells=True)
            relaxed = yield from lean_mapping(replace(unmapped, lowered=lowered), relaxations[-1])
            if relaxed.meets(trial.mhz) and _size(relaxed) < _size(lean):
                return relaxed.relaxed_for(trial.mhz)
        while relaxations:
            relaxed = yield from lean_mapping(unmapped, relaxations[-1])
            if relaxed.meets(trial.mhz):
                return min(lean, relaxed, key=_size).relaxed_for(trial.mhz)
            relaxations = [pct for pct in relaxations if pct <= relaxations[-1] / 2]
        return lean.relaxed_for(trial.mhz)

    def _lower(self, boxed: Boxed, library: Summary, recipe: Recipe, adder_cells: bool) -> Steps[Outcome]:
        """The circuit as Yosys's own gates, which every mapping with the same adders shares."""
        circuit = boxed.circuit
        before = [*structure.tables_to_logic(circuit), *structure.hold_encodings(recipe)]
        isolated = yield from structure.with_barriers(circuit)
        if circuit.sdc:
            isolated = yield from self._with_marked_nets(isolated, marked_nets(circuit.sdc))
            if forbids_retiming(circuit.sdc):
                recipe = recipe.model_copy(update={"retime": False})
        adders = library.adders if adder_cells else {}
        files: Files = {
            "design.il": (yield from as_library_cells(isolated, circuit.clock_tree, library, boxed.clock_pins)),
            "flip_flops.json": circuit.registers,
            "lower.ys": self.script("lower.ys", before=before, adders=adders, **dict(recipe)),
        }
        if adders:
            files["adder_boxes.v"] = self.script("adder_boxes.v", adders=adders)
            files |= {f"{kind}_adder.v": self.script("adder_cell.v", adder=adder) for kind, adder in adders.items()}
        if recipe.adder == "ripple":
            files["ripple.v"] = self.script("ripple.v")
        commands = (("yosys", "-s", "lower.ys"), structure.FIND_REGISTERS)
        outputs = ("gates.il", structure.REGISTERS, *(("named.json",) if circuit.sdc else ()))
        return (yield Plan("synthesis", files, commands, outputs))

    def _with_marked_nets(self, rtlil: Blob, nets: list[Point]) -> Steps[Blob]:
        if not nets:
            return rtlil
        files: Files = {f"{step}.ys": self.script("mark_nets.ys", step=step) for step in ("before", "after")}
        files |= {"design.il": rtlil, JOB: encode(nets)}
        commands = (("yosys", "-s", "before.ys"), ("dse.flows.yosys_sta.sdc.mark_nets",), ("yosys", "-s", "after.ys"))
        marked = yield Plan("marked nets", files, commands, ("marked.il",))
        return marked.files["marked.il"]

    def _map(self, unmapped: _Unmapped, abc_script: str, cell_delays: bool = False) -> Steps[Mapped]:
        cells = unmapped.cells
        summary = cells.summary
        tree = unmapped.circuit.clock_tree
        has_latches = bool(tree.latches) or (unmapped.has_clock_gates and not summary.clock_gate)
        commands = self.script(
            "map.ys",
            libraries=list(cells.files),
            dont_use=summary.dont_use,
            merge_inverters=not tree.is_simple,
            latch_levels=list(summary.latches) if has_latches else [],
            has_clock_gates=unmapped.has_clock_gates,
        )
        files: Files = {
            **cells.files,
            "cells.json": cells.cells,
            "gates.il": unmapped.lowered.files["gates.il"],
            structure.REGISTERS: unmapped.lowered.files[structure.REGISTERS],
            "map.abc": abc_script,
            "map.constr": f"set_driving_cell {summary.buffer}\nset_load {summary.register_load_ff:.4g}\n",
            "map.ys": commands,
        }
        if cell_delays:
            files |= {"map.abc": f"read_genlib {GENLIB}\n{abc_script}", GENLIB: (yield from mapper_delays(cells))}
        if has_latches:
            files["latches.v"] = self.script("latches.v", library=summary)
        if unmapped.has_clock_gates:
            files["clock_gate.v"] = self.script("clock_gate.v", library=summary)
        circuit, mapping = unmapped.circuit, ("yosys", "-s", "map.ys")
        outputs = (*saving.OUTPUTS, *(_AS_MAPPED if circuit.masking else ()))
        if not circuit.sdc:
            mapped = yield Plan("mapping", files, (mapping, ("dse.flows.yosys_sta.finish", summary.buffer)), outputs)
            return (yield from self._measure(unmapped, mapped, None))
        files[JOB] = encode(PlacingJob(circuit.sdc, circuit.clocks, len(tree.clocks)))
        files |= {"named.json": unmapped.lowered.files["named.json"], "flip_flops.json": circuit.registers}
        tools = (mapping, ("dse.flows.yosys_sta.sdc.place", summary.buffer))
        mapped = yield Plan("mapping", files, tools, (*outputs, PLACED), REFUSAL)
        harness = Harness(circuit, mapped.record(PLACED, Placed), unmapped.library.summary)
        return (yield from self._measure(unmapped, mapped, harness))

    def _measure(self, unmapped: _Unmapped, saved: Outcome, harness: Harness | None) -> Steps[Mapped]:
        library, wire_ff, fails_at_mhz = unmapped.library, self.options.wire_ff, None
        counts = at_least_one_cell(saved.record(saving.COUNTS, dict[str, int]))
        area = _area(library, counts)
        netlist = saved.files[saving.VERILOG]
        if harness:
            timed = yield from sdc_timing.time_under_sdc(harness, library, netlist, wire_ff, unmapped.mhz)
            timing, fails_at_mhz = timed.figures, unmapped.mhz if timed.fails_as_asked else None
        else:
            timing = yield from time_netlist(library, unmapped.circuit, netlist, counts, wire_ff)
        figures = Row(stage="synthesis") | area | timing
        return Mapped(
            figures,
            {"netlist.v": netlist},
            gates=saved.files[saving.GATES],
            harness=harness,
            fails_at_mhz=fails_at_mhz,
            with_barriers={name: saved.files[name] for name in _AS_MAPPED if name in saved.files},
        )

    def _with_delays(self, library: Library, circuit: Circuit, mapped: Implementation) -> Steps[dict[str, Blob]]:
        netlist, wire_ff = mapped.files["netlist.v"], self.options.wire_ff
        if harness := _harness(mapped):
            pins = yield sdc_timing.pins_under_sdc(harness, library, netlist, wire_ff)
        else:
            pins = yield opensta("pins", library, circuit, netlist, wire_ff, STA_OUTPUTS)
        return mapped.files | {name: pins.files[name] for name in STA_OUTPUTS}


def _size(mapped: Mapped) -> float:
    return mapped.figures.area or 0


def _harness(implementation: Implementation) -> Harness | None:
    return implementation.harness if isinstance(implementation, Mapped) else None


def _check_cells(library: Summary, circuit: Circuit, recipe: Recipe) -> None:
    """Raise Failure where the library lacks a cell that the circuit or the strategy needs."""
    if circuit.clock_tree.latches and not library.latches:
        latches = format_names(circuit.clock_tree.latches)
        raise Failure(Status.ERROR, f"the library has no usable latch with an area, for {latches}")
    if recipe.clock_gates and not (library.clock_gate or (library.latches and "and" in library.gates)):
        raise Failure(Status.ERROR, "the library has no clock gate, and no latch and AND gate to make one of")


def _check_corners(for_timing: Summary, for_power: Summary) -> None:
    """Raise Failure unless the corner for power has every cell that synthesis may choose, and the same unit of time."""
    if lacking := sorted(for_timing.areas.keys() - for_power.areas.keys() - set(for_timing.dont_use)):
        remedy = "Add their files, or list them in `dont_use`"
        raise Failure(Status.ERROR, f"`power_liberty` lacks the cells {format_names(lacking)}. {remedy}")
    if for_timing.time_unit_ns != for_power.time_unit_ns:
        raise Failure(Status.ERROR, "`power_liberty` has another `time_unit` than the library that is timed")


def _abc_script(commands: list[str], seed: int, relax_pct: int = 0) -> str:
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
