"""The quick ASIC flow from a circuit to a timed netlist: lowering to gates, and the choice among mappings."""

from dataclasses import dataclass, field, replace
from functools import partial

from dse.engine.plan import Blob, Failure, Files, Outcome, Plan, Steps
from dse.flows import structure
from dse.flows.cell_counts import at_least_one_cell
from dse.flows.clock_logic import as_library_cells
from dse.flows.constraints.user_periods import WithRelatedClocks
from dse.flows.macros import Boxed
from dse.flows.yosys_sta.options import Recipe
from dse.flows.yosys_sta.repair.plans import GENLIB, mapper_delays
from dse.flows.yosys_sta.sdc import timing as sdc_timing
from dse.flows.yosys_sta.sdc.harness import Harness
from dse.flows.yosys_sta.sdc.place import PlacingJob
from dse.flows.yosys_sta.sdc.placed import PLACED, Placed, forbids_retiming, marked_nets
from dse.flows.yosys_sta.timing import FOLDER, time_netlist
from dse.liberty.library import Library
from dse.model.row import Row
from dse.model.status import Status
from dse.model.target import Trial
from dse.netlist import saving
from dse.records import JOB, encode
from dse.sources.clocks.plan import REFUSAL
from dse.sources.elaboration import Circuit
from dse.sources.sdc.model import Point
from dse.templating.rendering import script_in

RELAXATIONS_PCT = (5, 10, 20, 35, 50, 100, 300)
"""How much slower than its fastest the lean mapping may be made. Clocks between two steps share one run."""
ADDER_CELLS_PCT = 35
"""The spare time from which the library's adders are tried. They are smaller and slower than gates."""

_AS_MAPPED = ("mapped.json", structure.REGISTERS)
_script = partial(script_in, FOLDER)


@dataclass(frozen=True)
class Mapped(WithRelatedClocks):
    gates: Blob = field(kw_only=True)
    """The netlist as timing repair reads it."""
    harness: Harness | None = None
    """The wrapper and the constraints, if the circuit has an SDC."""
    with_barriers: Files = field(default_factory=dict)
    """ABC's netlist and the names of its registers, if the circuit is masked. Later netlists are checked against it."""
    merges: structure.Merges = field(default_factory=structure.Merges)


@dataclass(frozen=True)
class Synthesis:
    """The mappings that one trial may take."""

    circuit: Circuit
    boxed: Boxed
    cells: Library
    """The standard cells, which synthesis chooses from."""
    library: Library
    """The standard cells and the circuit's macros."""
    recipe: Recipe
    trial: Trial
    wire_ff: float

    def for_speed(self) -> Steps[Mapped]:
        recipe = self.recipe
        script = _abc_script([*recipe.abc, *recipe.sizing], self.trial.seed)
        return self._map(script, recipe.adder_cells == "always", recipe.cell_delays)

    def for_clock(self, goal: str) -> Steps[Mapped]:
        """Take the lean mapping, relaxed as far as the clock allows. Where that misses the clock, map for speed.

        A strategy that aims at area begins with the most relaxed mapping, which is the only one for an easy clock.
        """
        mhz, may_take_cells = self.trial.mhz, self.recipe.adder_cells == "relaxed" and bool(self.cells.summary.adders)
        if goal == "area":
            smallest = yield from self._lean(RELAXATIONS_PCT[-1], may_take_cells)
            if smallest.meets(mhz):
                return smallest.relaxed_for(mhz)
        lean = yield from self._lean(0)
        if not lean.meets(mhz):
            fast = yield from self.for_speed()
            return min(fast, lean, key=lambda each: (not each.meets(mhz), each.period_ns))

        relaxations = [pct for pct in RELAXATIONS_PCT if lean.period_ns * (1 + pct / 100) <= 1000 / mhz]
        if may_take_cells and ADDER_CELLS_PCT in relaxations:
            relaxed = yield from self._lean(relaxations[-1], with_cells=True)
            if relaxed.meets(mhz) and _size(relaxed) < _size(lean):
                return relaxed.relaxed_for(mhz)
        while relaxations:
            relaxed = yield from self._lean(relaxations[-1])
            if relaxed.meets(mhz):
                return min(lean, relaxed, key=_size).relaxed_for(mhz)
            relaxations = [pct for pct in relaxations if pct <= relaxations[-1] / 2]
        return lean.relaxed_for(mhz)

    def _lean(self, relax_pct: int, with_cells: bool = False) -> Steps[Mapped]:
        script = _abc_script(self.recipe.lean, self.trial.seed, relax_pct)
        return self._map(script, with_cells or self.recipe.adder_cells == "always")

    def _lower(self, adder_cells: bool) -> Steps[Outcome]:
        """The circuit as Yosys's own gates, which every mapping with the same adders shares."""
        boxed, library, recipe = self.boxed, self.library.summary, self.recipe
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
            "lower.ys": _script("lower.ys", before=before, adders=adders, **dict(recipe)),
        }
        if adders:
            files["adder_boxes.v"] = _script("adder_boxes.v", adders=adders)
            files |= {f"{kind}_adder.v": _script("adder_cell.v", adder=adder) for kind, adder in adders.items()}
        if recipe.adder == "ripple":
            files["ripple.v"] = _script("ripple.v")
        commands = (("yosys", "-s", "lower.ys"), structure.FIND_REGISTERS)
        outputs = ("gates.il", structure.REGISTERS, *(("named.json",) if circuit.sdc else ()))
        return (yield Plan("synthesis", files, commands, outputs))

    def _with_marked_nets(self, rtlil: Blob, nets: list[Point]) -> Steps[Blob]:
        if not nets:
            return rtlil
        files: Files = {f"{step}.ys": _script("mark_nets.ys", step=step) for step in ("before", "after")}
        files |= {"design.il": rtlil, JOB: encode(nets)}
        commands = (("yosys", "-s", "before.ys"), ("dse.flows.yosys_sta.sdc.mark_nets",), ("yosys", "-s", "after.ys"))
        marked = yield Plan("marked nets", files, commands, ("marked.il",))
        return marked.files["marked.il"]

    def _map(self, abc_script: str, adder_cells: bool, cell_delays: bool = False) -> Steps[Mapped]:
        lowered = yield from self._lower(adder_cells)
        has_clock_gates = bool(self.recipe.clock_gates)
        cells = self.cells
        summary = cells.summary
        tree = self.circuit.clock_tree
        has_latches = bool(tree.latches) or (has_clock_gates and not summary.clock_gate)
        commands = _script(
            "map.ys",
            libraries=list(cells.files),
            dont_use=summary.dont_use,
            merge_inverters=not tree.is_simple,
            latch_levels=list(summary.latches) if has_latches else [],
            has_clock_gates=has_clock_gates,
        )
        files: Files = {
            **cells.files,
            "cells.json": cells.cells,
            "gates.il": lowered.files["gates.il"],
            structure.REGISTERS: lowered.files[structure.REGISTERS],
            "map.abc": abc_script,
            "map.constr": f"set_driving_cell {summary.buffer}\nset_load {summary.register_load_ff:.4g}\n",
            "map.ys": commands,
        }
        if cell_delays:
            files |= {"map.abc": f"read_genlib {GENLIB}\n{abc_script}", GENLIB: (yield from mapper_delays(cells))}
        if has_latches:
            files["latches.v"] = _script("latches.v", library=summary)
        if has_clock_gates:
            files["clock_gate.v"] = _script("clock_gate.v", library=summary)
        circuit, mapping = self.circuit, ("yosys", "-s", "map.ys")
        outputs = (*saving.OUTPUTS, *(_AS_MAPPED if circuit.masking else ()))
        if not circuit.sdc:
            mapped = yield Plan("mapping", files, (mapping, ("dse.flows.yosys_sta.finish", summary.buffer)), outputs)
            return replace((yield from self.measure(mapped, None)), merges=structure.merges_of(lowered))
        files[JOB] = encode(PlacingJob(circuit.sdc, circuit.clocks, len(tree.clocks)))
        files |= {"named.json": lowered.files["named.json"], "flip_flops.json": circuit.registers}
        tools = (mapping, ("dse.flows.yosys_sta.sdc.place", summary.buffer))
        mapped = yield Plan("mapping", files, tools, (*outputs, PLACED), REFUSAL)
        harness = Harness(circuit, mapped.record(PLACED, Placed), self.library.summary)
        return replace((yield from self.measure(mapped, harness)), merges=structure.merges_of(lowered))

    def measure(self, saved: Outcome, harness: Harness | None) -> Steps[Mapped]:
        library, wire_ff, fails_at_mhz = self.library, self.wire_ff, None
        counts = at_least_one_cell(saved.record(saving.COUNTS, dict[str, int]))
        area = _area(library, counts)
        netlist = saved.files[saving.VERILOG]
        if harness:
            timed = yield from sdc_timing.time_under_sdc(harness, library, netlist, wire_ff, self.trial.mhz)
            timing, fails_at_mhz = timed.figures, self.trial.mhz if timed.fails_as_asked else None
        else:
            timing = yield from time_netlist(library, self.circuit, netlist, counts, wire_ff)
        figures = Row(stage="synthesis") | area | timing
        return Mapped(
            figures,
            {"netlist.v": netlist},
            gates=saved.files[saving.GATES],
            harness=harness,
            fails_at_mhz=fails_at_mhz,
            with_barriers={name: saved.files[name] for name in _AS_MAPPED if name in saved.files},
        )


def _size(mapped: Mapped) -> float:
    return mapped.figures.area or 0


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
