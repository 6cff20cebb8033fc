"""The plans of the nextpnr flow: one synthesis, which many runs of place and route can share."""

import math
import re
from dataclasses import dataclass, field, replace
from pathlib import Path

from dse.engine.plan import Blob, Failure, Files, Outcome, Plan, Steps
from dse.engine.stalling import Pace, Stall
from dse.flows import structure
from dse.flows.base import Flow, Implementation
from dse.flows.cell_counts import cell_counts
from dse.flows.clock_logic import enable_notes, for_fpga
from dse.flows.constraints.model import timed_ports
from dse.flows.constraints.user_periods import WithRelatedClocks
from dse.flows.macros import macros_from_models
from dse.flows.netlist_analysis import CompletedTrial, Deliverables, NetlistAnalysis
from dse.flows.nextpnr import catalogue, explain, unsupported_registers
from dse.flows.nextpnr.check_masking import WITH_BARRIERS
from dse.flows.nextpnr.clocks import DELAYS, clock_inputs, routed_timing, wrapper_verilog
from dse.flows.nextpnr.families import FOLDER, area_of, check_fit, choices_for, families, sizes_of
from dse.flows.nextpnr.lookup import TOOLS
from dse.flows.nextpnr.options import Options, StrategySettings
from dse.flows.nextpnr.own_build import own_build
from dse.flows.nextpnr.report import used_sites
from dse.flows.nextpnr.routed import ROUTED
from dse.flows.nextpnr.sdc.periods import Requirement
from dse.flows.nextpnr.sdc.timing import check_on_fpga, find_paths, sdc_timing
from dse.flows.nextpnr.sign_off import simulate_fpga
from dse.flows.parts import Candidate
from dse.model.row import Row
from dse.model.status import Status
from dse.model.target import Target, Trial
from dse.netlist.clock_logic.jobs import Taps
from dse.power.sign_off import SignOff
from dse.sources.elaboration import Circuit
from dse.sources.supplied.cells import Supply
from dse.sources.supplied.primitives import primitives
from dse.verify.plans import RtlVerification

GOAL_MHZ = 100
"""nextpnr 0.11 gives the same result whatever it is asked for, so every requested clock shares the run at this one."""

_VERDICTS = {
    Status.DOES_NOT_FIT: r"^ERROR: .*(Unable to (place|find legal)|no BELs remaining|Failed to expand region)",
    Status.UNROUTABLE: r"^ERROR: .*(Failed to (find a )?route|Routing design failed)",
}
_DELAY_STEP = 1.05
"""ABC9's delay targets are this far apart, so that clocks between two steps share one run."""
_LONGEST_DELAY_PS = 10**6

# When the router is given up on. A large design that is congested has slow steps, so it is judged early.
_CRAWL = Pace(window=40_000, least_gain=0.1, least_share=0.5)
"""Deep logic that does route can clear as few as 0.11 connections a step for 10,000 steps, and 0.125 for 40,000."""

_TIMING_DRIVEN_START = Pace(window=10_000, least_gain=0.07, until_share_left=0.8, until_left=40_000)

_FALLBACK_START = replace(_TIMING_DRIVEN_START, window=5_000, least_gain=0.5)
"""Without timing, the router rips a connection up only for lack of wires. Four library designs that route fall
to this pace with at most 74% of their connections left, and two that do not with 86% or more."""

TIMING_DRIVEN_STALL = Stall(
    progress=r"^Info: +(\d+) \|[ \d]+\|[ \d]+\| +(\d+)\|",
    paces=(_CRAWL, _TIMING_DRIVEN_START),
    status=Status.UNROUTABLE,
    message="routing stopped converging, with {left} connections left",
)
FALLBACK_STALL = replace(TIMING_DRIVEN_STALL, paces=(_CRAWL, _FALLBACK_START))


@dataclass(frozen=True)
class _UnderSdc(WithRelatedClocks):
    critical: Requirement = field(kw_only=True)


class Nextpnr(Flow[Options, StrategySettings]):
    name = "nextpnr"
    folder = FOLDER
    options_type = Options
    settings_type = StrategySettings
    tool_specs = TOOLS
    swept_options = ("device", "package", "speed")
    position = 2
    effort = 5.0
    honours_sdc = True
    keeps_masking = True

    def __init__(self, target: Target) -> None:
        super().__init__(target)
        self.family = families()[self.options.family]
        self.part = self.family.parts[self.options.device]
        self.tool = self._filled_in(self.family.tool)

    @classmethod
    def strategies_file(cls, options: Options) -> Path:
        of_family = cls.folder / options.family / "strategies.yaml"
        return of_family if of_family.is_file() else super().strategies_file(options)

    @classmethod
    def merge_options(cls, inherited: dict[str, object], given: dict[str, object]) -> dict[str, object]:
        """Another device inherits only a package and a speed grade that it comes in."""
        unsold = {key for key, sold in choices_for(inherited | given).items() if str(inherited.get(key)) not in sold}
        if "package" in unsold - given.keys():
            unsold.add("clock_pin")
        return {key: value for key, value in inherited.items() if key not in unsold} | given

    def tools(self) -> list[str]:
        return ["yosys", self.tool]

    def relaxes(self, strategy: str) -> bool:
        return bool(self.settings(strategy).logic_share)

    def can_win(self, strategy: str) -> bool:
        """Rule out Booth encoding with hard blocks, as it turns each multiplier into logic and not a DSP block."""
        return not (self.options.hard_blocks and "booth" in self.settings(strategy).before)

    def supply(self, modules: list[str], macros: dict[str, bytes]) -> Steps[Supply]:
        family = self.family
        return primitives(modules, [*family.models, *family.black_boxes], family.outside, family.pads)

    def implement(self, circuit: Circuit, trial: Trial) -> Steps[Implementation]:
        settings = self.settings(trial.strategy)
        if circuit.sdc:
            check_on_fpga(circuit, self.family)
        synthesised, taps, synthesis_notes = yield from self._timeable_netlist(circuit, trial)
        counts = cell_counts(synthesised, "cells.json")
        area, notes = area_of(counts, self.family.cells)
        check_fit(area, self.options.family, self.options.device)
        merges = structure.merges_of(synthesised)
        notes += synthesis_notes + merges.notes + structure.encoding_notes(circuit, settings)
        inputs: Files = {"netlist.json": (yield from self._prepared(synthesised)), **self._pin_file(circuit)}
        routed, route_notes = yield from self._route(inputs, settings, trial.seed)
        if self.family.untimed_wire and re.search(self.family.untimed_wire, routed.text(DELAYS)):
            raise Failure(Status.UNTIMED, "nextpnr has added a cell that it does not time, so some paths are left out")
        packed = self._packed(routed, circuit)
        check_fit(packed, self.options.family, self.options.device)
        if area.luts is not None:
            area |= Row(utilisation_pct=max(map(self.part.utilisation_pct, (area, packed))))
        notes += route_notes + enable_notes(taps) + macros_from_models(circuit)
        stage = Row(stage="routed", held_back_by="congestion" if route_notes else None)
        files, limits = {**synthesised.files, **routed.files}, self._clock_limits(counts)
        made: Implementation
        if circuit.sdc:
            paths = yield from find_paths(circuit, self.options.family, taps, synthesised, routed)
            timed = sdc_timing(circuit, paths, routed, limits, trial.mhz)
            figures = stage | area | timed.figures | merges.figures
            fails_at_mhz = trial.mhz if timed.fails_as_asked else None
            made = _UnderSdc(figures, files, notes, fails_at_mhz=fails_at_mhz, critical=timed.critical)
        else:
            timing = routed_timing(routed, circuit, taps, limits)
            made = Implementation(stage | area | timing | merges.figures, files, notes)
        return made.relaxed_for(trial.mhz) if settings.logic_share and made.meets(trial.mhz) else made

    def quick_mapping(self, circuit: Circuit, trial: Trial) -> Steps[Row]:
        synthesised, _, _ = yield from self._timeable_netlist(circuit, trial)
        area, _ = area_of(cell_counts(synthesised, "cells.json"), self.family.cells)
        return area

    def sign_off(
        self, circuit: Circuit, verification: RtlVerification, implementation: Implementation
    ) -> Steps[SignOff]:
        _, taps = yield from for_fpga((yield from structure.with_barriers(circuit)), circuit.clock_tree)
        wrapper = wrapper_verilog(circuit, self.options.family, taps)
        return (yield from simulate_fpga(self.options, circuit, verification, implementation.files, wrapper))

    def look_inside(self, completed: CompletedTrial, implementation: Implementation) -> Steps[NetlistAnalysis]:
        under_sdc = implementation.critical if isinstance(implementation, _UnderSdc) else None
        return explain.look_inside(completed, self.options.family, under_sdc)

    def deliverables(self, completed: CompletedTrial, implementation: Implementation) -> Steps[Deliverables]:
        measured = yield from explain.deliverables(completed, self.family)
        return measured | own_build(completed, self.family, self._filled_in(self.family.build.pack))

    @property
    def family_name(self) -> str:
        return self.options.family

    def candidates(self, pins: int | None) -> list[Candidate]:
        return list(catalogue.candidates(self.options, pins))

    def _packed(self, routed: Outcome, circuit: Circuit) -> Row:
        """The LUTs that the design takes once it is packed, with those that only feed a carry or a flip-flop."""
        sites = used_sites(routed.text("report.json"), self.family.lut_site)
        return Row(luts=sites - sum(port.width for port in timed_ports(circuit)) if self.family.ff_takes_lut else sites)

    def _filled_in(self, text: str) -> str:
        """Fill the {fields} of a family's text with the target's options and its device's values."""
        of_part = {"delays": self.part.delays, "grade": self.family.grades.get(self.options.speed)}
        return text.format_map(dict(self.options) | of_part | self.part.fields)

    def _clock_limits(self, counts: dict[str, int]) -> dict[str, float]:
        """The data sheet's highest clocks for the clock network and for the cells that the design uses."""
        limits = {cell: size.top_mhz for cell, size in sizes_of(counts, self.family.cells).items()}
        limits["the clock network"] = self.part.highest_clock_mhz(self.options.speed)
        return {cause: mhz for cause, mhz in limits.items() if mhz}

    def _prepared(self, synthesised: Outcome) -> Steps[Blob]:
        """The netlist for nextpnr."""
        netlist = synthesised.files["netlist.json"]
        if not self.family.prepare:
            return netlist
        plan = Plan("preparation", {"synthesised.json": netlist}, ((self.family.prepare,),), ("netlist.json",))
        return (yield plan).files["netlist.json"]

    def _pin_file(self, circuit: Circuit) -> Files:
        """The file that puts each clock on a pin, for a nextpnr that places none by itself."""
        if not self.family.pins:
            return {}
        own = [self.options.clock_pin] if self.options.clock_pin else []
        pins = list(dict.fromkeys([*own, *self.part.clock_pins.get(self.options.package, "").split()]))
        clocks = clock_inputs(circuit)
        if len(clocks) > len(pins):
            raise Failure(Status.ERROR, f"{len(clocks)} clocks, but dse knows {len(pins)} clock pins of this package")
        placed = dict(zip(clocks, pins, strict=False))
        return {self.family.pins: self.script(f"{self.options.family}/{self.family.pins}", pins=placed)}

    def _timeable_netlist(self, circuit: Circuit, trial: Trial) -> Steps[tuple[Outcome, Taps, tuple[str, ...]]]:
        """Synthesise the design into cells that nextpnr times in full, and note what that took."""
        hard_blocks = self.options.hard_blocks
        notes: tuple[str, ...] = ()
        while True:
            synthesised, taps, register_notes = yield from self._synthesise(circuit, trial, hard_blocks)
            sizes = sizes_of(cell_counts(synthesised, "cells.json"), self.family.cells)
            untimed = ", ".join(sorted(cell for cell, size in sizes.items() if size.untimed))
            if not untimed:
                if circuit.masking:
                    check = ("dse.flows.nextpnr.check_masking", self.options.family)
                    yield from structure.check_masking(
                        circuit, check, {WITH_BARRIERS: synthesised.files[WITH_BARRIERS]}
                    )
                return synthesised, taps, notes + register_notes
            if not hard_blocks:
                raise Failure(Status.UNTIMED, f"nextpnr leaves out paths of {untimed}. Write its function as RTL")
            hard_blocks = False
            notes = (f"built without hard blocks, as it would take {untimed}, and nextpnr leaves out paths of that",)

    def _synth_command(self, hard_blocks: bool, settings: StrategySettings) -> str:
        base = [self._filled_in(self.family.synth), self.family.unbuffered]
        large = self.family.large_rams if self.part.large_rams else ""
        return f"{' '.join(filter(None, base))} {large if hard_blocks else self.family.soft} {settings.synth}"

    def _synthesise(
        self, circuit: Circuit, trial: Trial, hard_blocks: bool
    ) -> Steps[tuple[Outcome, Taps, tuple[str, ...]]]:
        settings = self.settings(trial.strategy)
        if self.family.wrapper and circuit.further_clocks:
            raise Failure(Status.ERROR, f"several clocks, but a target of the family {self.options.family} has one pin")
        rtlil, taps = yield from for_fpga((yield from structure.with_barriers(circuit)), circuit.clock_tree)
        roms = structure.ROMS_MARKED_AS_LOGIC if hard_blocks else structure.ROMS_NOT_IN_BLOCK_RAM
        tables = structure.tables_to_logic(circuit, roms)
        before = [*tables, *settings.before, *_delay_target(settings, trial), *structure.hold_encodings(settings)]
        before += self._filled_in(self.family.before_blocks).splitlines() if hard_blocks else []
        synth = self._synth_command(hard_blocks, settings)
        try:
            return (yield self._synthesis(circuit, rtlil, before, synth, taps)), taps, ()
        except Failure as failure:
            first, note = yield from unsupported_registers.remedy(failure, rtlil)
        return (yield self._synthesis(circuit, rtlil, [*first, *before], synth, taps)), taps, (note,)

    def _synthesis(self, circuit: Circuit, rtlil: Blob, before: list[str], synth: str, taps: Taps) -> Plan:
        barriers, buffers = circuit.synthesis_attributes.keeps, self.family.clock_buffers
        masked = bool(circuit.masking)
        files: Files = {
            "design.il": rtlil,
            "flip_flops.json": circuit.registers,
            "wrapper.v": wrapper_verilog(circuit, self.options.family, taps),
            "synth.ys": self.script(
                "synth.ys",
                before=before,
                synth=synth,
                barriers=barriers,
                masked=masked,
                taps=taps,
                clock_buffers=buffers,
            ),
        }
        commands = (("yosys", "-s", "synth.ys"), structure.FIND_REGISTERS, ("dse.flows.nextpnr.label_registers",))
        outputs = (
            "netlist.json",
            "cells.json",
            "cell_names.txt",
            structure.REGISTERS,
            *(["named.json"] if circuit.sdc else []),
            *([WITH_BARRIERS] if masked else []),
        )
        return Plan("synthesis", files, commands, outputs)

    def _route(self, inputs: Files, settings: StrategySettings, seed: int) -> Steps[tuple[Outcome, tuple[str, ...]]]:
        """The routed design, with a note if it took the family's options against congestion."""
        congested = self.family.congested
        watched = bool(congested) and self.options.stop_stalled_routes
        stall = TIMING_DRIVEN_STALL if watched else None
        fallback_stall = FALLBACK_STALL if watched else None
        try:
            return (yield self._place_and_route(inputs, settings.nextpnr, seed, stall)), ()
        except Failure as failure:
            if failure.status != Status.UNROUTABLE or not congested:
                raise
        try:
            routed = yield self._place_and_route(inputs, congested, seed, fallback_stall)
        except Failure as failure:
            raise Failure(failure.status, f"{failure}, even with {congested}") from None
        note = f"congested, so placed and routed for short wires and not for speed ({congested})"
        if watched:
            note += ". A target with `stop_stalled_routes: false` may reach a higher clock"
        return routed, (note,)

    def _place_and_route(self, files: Files, options: str, seed: int, stall: Stall | None) -> Plan:
        command = [self.tool, *map(self._filled_in, self.family.arguments)]
        command += ["--json", "netlist.json", "--report", "report.json", "--seed", str(seed)]
        if "--freq" not in options:
            command += ["--freq", str(GOAL_MHZ)]
        command += ["--timing-allow-fail", *options.split()]
        command += ["--sdf", DELAYS, "--write", ROUTED]
        outputs = ["report.json", DELAYS, ROUTED]
        return Plan("place and route", files, (tuple(command),), tuple(outputs), _VERDICTS, stall=stall)


def _delay_target(settings: StrategySettings, trial: Trial) -> list[str]:
    if not settings.logic_share:
        return []
    logic_ps = settings.logic_share * 1e6 / trial.mhz
    step_below = _DELAY_STEP ** math.floor(math.log(logic_ps, _DELAY_STEP))
    return [f"scratchpad -set abc9.D {min(_LONGEST_DELAY_PS, math.ceil(step_below))}"]


FLOW = Nextpnr
