"""The quick ASIC flow: synthesis, timing repair, and the sign-off of the netlist that results."""

from dataclasses import replace
from functools import cached_property

from dse.engine.plan import Blob, Failure, Files, Steps
from dse.engine.tools import ToolSpec
from dse.flows import structure
from dse.flows.base import Flow, Implementation
from dse.flows.constraints.user_periods import check_on_library
from dse.flows.macros import library_with_macros, with_black_boxes
from dse.flows.netlist_analysis import CompletedTrial, Deliverables, NetlistAnalysis
from dse.flows.supplied import library_cells
from dse.flows.yosys_sta import explain
from dse.flows.yosys_sta.options import Options, Recipe
from dse.flows.yosys_sta.repair.plans import repair_timing
from dse.flows.yosys_sta.sdc import timing as sdc_timing
from dse.flows.yosys_sta.sdc.harness import Harness
from dse.flows.yosys_sta.synthesis import Mapped, Synthesis
from dse.flows.yosys_sta.timing import FOLDER, opensta, with_clock_gates
from dse.liberty.files import LibertyFiles, read_liberty_files
from dse.liberty.library import Library, read_library
from dse.liberty.summary import Summary
from dse.model.row import Row
from dse.model.status import Status
from dse.model.target import Target, Trial
from dse.netlist import saving
from dse.power.records import MACRO_MODELS
from dse.power.sign_off import STA_OUTPUTS, SignOff, simulate_netlist, with_library
from dse.sources.elaboration import Circuit
from dse.sources.refusals import format_names
from dse.sources.supplied.cells import Supply
from dse.verify.plans import RtlVerification

OPENSTA = ToolSpec("sta", "ASIC timing (OpenSTA)", "`sudo apt install opensta`", "-version")


class YosysSta(Flow[Options, Recipe]):
    name = "yosys-sta"
    folder = FOLDER
    options_type = Options
    settings_type = Recipe
    tool_specs = (OPENSTA,)
    position = 1
    effort = 1.0
    small_budget = 2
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
        if recipe.clock_gates and circuit.clock:
            circuit = with_clock_gates(circuit)
        synthesis = Synthesis(circuit, boxed, cells, library, recipe, trial, self.options.wire_ff)
        goal = self.target.strategy(trial.strategy).goal
        is_probe = not recipe.lean or trial.mhz >= self.probe_mhz
        mapped = result = yield from synthesis.for_speed() if is_probe else synthesis.for_clock(goal)
        for round_number in range(1, trial.repairs + 1):
            job = sdc_timing.repair_job(result.harness, result.period_ns) if result.harness else None
            repaired = yield from repair_timing(library, result.gates, round_number, result.period_ns, goal, job)
            measured = yield from synthesis.measure(repaired, result.harness)
            result = measured.relaxed_for(result.figures.relaxed_for_mhz)
        if circuit.masking:
            checked: Files = {saving.GATES: result.gates, "cells.json": library.cells, **mapped.with_barriers}
            yield from structure.check_masking(boxed.circuit, ("dse.flows.yosys_sta.check_masking",), checked)
        files = result.files | ({MACRO_MODELS: boxed.models} if boxed.models else {})
        merges = mapped.merges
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

    def _with_delays(self, library: Library, circuit: Circuit, mapped: Implementation) -> Steps[dict[str, Blob]]:
        netlist, wire_ff = mapped.files["netlist.v"], self.options.wire_ff
        if harness := _harness(mapped):
            pins = yield sdc_timing.pins_under_sdc(harness, library, netlist, wire_ff)
        else:
            pins = yield opensta("pins", library, circuit, netlist, wire_ff, STA_OUTPUTS)
        return mapped.files | {name: pins.files[name] for name in STA_OUTPUTS}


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


FLOW = YosysSta
