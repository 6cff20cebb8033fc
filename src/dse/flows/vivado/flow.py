"""The plans of the Vivado flow: the implementation, then power from its checkpoint."""

import re
from dataclasses import dataclass, field, replace
from functools import partial

from dse.engine.plan import CORES, LOG, Failure, Files, Outcome, Plan, Steps
from dse.flows import structure
from dse.flows.base import Flow, Implementation, period_in_ps
from dse.flows.constraints.model import Constraints, fixed_periods_ns
from dse.flows.constraints.named_registers import lost_register_notes
from dse.flows.constraints.periods import timing_of
from dse.flows.constraints.wrapper import clock_input
from dse.flows.macros import macros_from_models
from dse.flows.netlist_analysis import CompletedTrial, Deliverables, NetlistAnalysis
from dse.flows.vivado import explain
from dse.flows.vivado.clocks import PATHS, clock_notes, net_names, pulse_periods_ns, shortest_periods_ns
from dse.flows.vivado.lookup import FOLDER, VIVADO
from dse.flows.vivado.options import Directives, Options
from dse.flows.vivado.reports import (
    VERDICTS,
    Power,
    judge,
    parse_power,
    parse_route_status,
    parse_timing,
    parse_utilization,
)
from dse.flows.vivado.sources import sources_for
from dse.flows.vivado.user_xdc import PERIOD, VivadoSdc, read_period_ns
from dse.model.row import Row
from dse.model.status import Status
from dse.model.target import Target, Trial
from dse.netlist.clock_logic.jobs import Taps
from dse.power.sign_off import SignOff, activity_as_saif
from dse.sources.clocks.tree import Edge
from dse.sources.elaboration import Circuit
from dse.verify.plans import RtlVerification

_ERRORS = r"^ERROR:|could not open \$readmem"
"""Vivado only warns of a missing memory file."""
_ULTRASCALE_ROUTING = "AlternateCLBRouting"
_SEVEN_SERIES = re.compile(r"x[acq]7", re.IGNORECASE)

MIN_MATCHED_SHARE = 0.1
"""Of the nets, for power to count as simulated. The RTL names only ports and registers, so few designs reach half."""


@dataclass(frozen=True)
class Checkpoint(Implementation):
    constrained_ns: float = field(kw_only=True)
    """The period that Vivado was given, at which it reports power."""


class Vivado(Flow[Options, Directives]):
    name = "vivado"
    folder = FOLDER
    options_type = Options
    settings_type = Directives
    tool_specs = (VIVADO,)
    position = 6
    effort = 30.0
    seeded = False
    timing_driven = True
    probe_mhz = 200
    honours_sdc = True

    def __init__(self, target: Target) -> None:
        super().__init__(target)
        self.tool = f"vivado:{self.options.part}"

    def tools(self) -> list[str]:
        return ["yosys", self.tool]

    def can_win(self, strategy: str) -> bool:
        return not (self.settings(strategy).route == _ULTRASCALE_ROUTING and _SEVEN_SERIES.match(self.options.part))

    def implement(self, circuit: Circuit, trial: Trial) -> Steps[Implementation]:
        if not self.can_win(trial.strategy):
            reason = f"the directive {_ULTRASCALE_ROUTING} is for UltraScale, and {self.options.part} is 7-series"
            raise Failure(Status.UNAVAILABLE, reason)
        period_ns = period_in_ps(trial.mhz) / 1000  # Vivado counts in picoseconds
        steps = self.settings(trial.strategy)
        given = yield from sources_for(circuit, steps)
        hdl, taps = given.hdl, given.taps
        merges = yield from structure.expected_merges(circuit, steps)
        extract_fsms = steps.recode_fsms or bool(circuit.synthesis_attributes.encodings)
        constraints = Constraints.of(circuit, period_ns)
        given_ns = [round(each, 3) for each in constraints.periods_ns]
        by_clock = {clock_input(index): each for index, each in enumerate(given_ns)}
        tree = circuit.clock_tree
        names = partial(net_names, path_of=given.path_of)
        clocks = {"tree": tree, "groups": constraints.groups, "clock_input": clock_input, "net_names": names}
        user = VivadoSdc(circuit, merges, given.path_of) if circuit.sdc else None
        clocks |= {"user_sdc": user.procedures() if user else None, "period_ns": period_ns}
        synthesis = {"hdl": hdl, "steps": steps, "extract_fsms": extract_fsms}
        commands = self.script("implement.tcl", **synthesis, **clocks, **dict(self.options))
        files: Files = {
            **hdl.files,
            "wrapper.v": self._wrapper(circuit, hdl.top, constraints, taps, user.bare_ports if user else set()),
            "clock.xdc": self.script("clock.xdc", periods_ns=by_clock, clock_buffer=self.options.clock_buffer),
            "implement.tcl": commands,
        }
        outputs = ("route.rpt", "timing.rpt", "utilization.rpt", "routed.dcp", *([] if tree.is_simple else [PATHS]))
        outputs += (LOG, PERIOD) if user else ()
        plan = self._plan("Vivado", files, "implement.tcl", outputs)
        run = yield replace(plan, verdicts=VERDICTS, cores=self.options.threads)
        checkpoint = self._read_checkpoint(run, period_ns if user else None)
        checkpoint = replace(checkpoint, figures=checkpoint.figures | merges.figures)
        notes = checkpoint.notes + given.notes + merges.notes + macros_from_models(circuit)
        if tree.is_simple:
            return replace(checkpoint, notes=notes)
        periods = shortest_periods_ns(run.text(PATHS), given_ns)
        for port, least_ns in pulse_periods_ns(run.text("timing.rpt"), tree):
            periods[port] = max(periods.get(port, 0), least_ns)
        figures = checkpoint.figures | timing_of(circuit, periods)
        return replace(checkpoint, figures=figures, notes=notes + clock_notes(tree, taps), constrained_ns=period_ns)

    def _wrapper(self, circuit: Circuit, top: str, constraints: Constraints, taps: Taps, bare_ports: set[str]) -> str:
        """Write the measuring wrapper as RTL with real ports, as Vivado synthesises it together with the design.

        A port of a divided clock gets a flip-flop on the clock port, so its paths have one period of that.
        """
        tree = circuit.clock_tree

        def event(edge: Edge) -> str:
            return f"{'negedge' if tree.time_of(edge) % 2 else 'posedge'} {clock_input(tree.clocks[edge.clock].port)}"

        return self.script(
            "wrapper.v",
            circuit=circuit,
            top=top,
            ports=constraints.ports,
            bare_ports=bare_ports,
            clocks=[clock_input(index) for index in range(len(tree.ports))],
            events={port.name: list(map(event, port.edges)) for port in constraints.ports},
            probes={name: event(edge) for name, edge in taps.enables.items()},
        )

    def sign_off(
        self, circuit: Circuit, verification: RtlVerification, implementation: Implementation
    ) -> Steps[SignOff]:
        assert isinstance(implementation, Checkpoint)
        if fixed_periods_ns(circuit):
            return SignOff(notes=("no power: Vivado's one figure cannot be scaled to clocks of different frequencies",))
        period_ns = implementation.constrained_ns
        files: Files = {**implementation.files, "power.tcl": self.script("power.tcl", saif=verification.trace)}
        if verification.trace:
            files["activity.saif"] = yield from activity_as_saif(circuit, verification.trace, period_ns)
        run = yield self._plan("Vivado power", files, "power.tcl", ("power.rpt",))
        return _signed_off(parse_power(run.text("power.rpt")), period_ns, has_activity=bool(verification.trace))

    def look_inside(self, completed: CompletedTrial, implementation: Implementation) -> Steps[NetlistAnalysis]:
        yield from ()
        return explain.look_inside(completed)

    def deliverables(self, completed: CompletedTrial, implementation: Implementation) -> Steps[Deliverables]:
        files: Files = {**implementation.files, "netlist.tcl": self.script("netlist.tcl")}
        write_netlist = self._plan("Vivado netlist", files, "netlist.tcl", ("netlist.v",))
        return explain.deliverables(completed, write_netlist)

    def _plan(self, name: str, files: Files, tcl_file: str, outputs: tuple[str, ...]) -> Plan:
        command = (self.tool, "-source", tcl_file, "-tclargs", CORES)
        return Plan(name, files, (command,), outputs, errors=_ERRORS, licence=self.options.licence(self.target.name))

    def _read_checkpoint(self, run: Outcome, with_sdc_ns: float | None) -> Checkpoint:
        """`with_sdc_ns` is the period that Vivado was given together with the user's SDC, if the circuit has one."""
        routing = parse_route_status(run.text("route.rpt"))
        if routing.errors or routing.routed != routing.routable:
            raise Failure(
                Status.UNROUTABLE,
                f"{routing.routed} of {routing.routable} nets are routed, {routing.errors} with errors",
            )
        timing = parse_timing(run.text("timing.rpt"))
        if with_sdc_ns:  # the summary's slack does not tell how many periods its path has
            timing = replace(
                timing, period_ns=with_sdc_ns, setup_slack_ns=with_sdc_ns - read_period_ns(run.text(PERIOD))
            )
        used = parse_utilization(run.text("utilization.rpt"))
        figures = judge(timing) | Row(
            stage="routed",
            luts=used.luts,
            ffs=used.ffs,
            slices=used.slices,
            clbs=used.clbs,
            dsps=used.dsps,
            brams=used.brams,
            urams=used.urams or None,
        )
        notes = list(lost_register_notes(run.text(LOG))) if with_sdc_ns else []
        if used.luts is None:
            notes.append("no area: Vivado did not report LUTs")
        else:
            figures |= Row(area=used.luts, area_unit="LUT")
        if used.urams:
            notes.append(f"uses {used.urams} UltraRAMs")
        if not self.options.hard_blocks and (used.dsps or used.brams or used.urams):
            notes.append("Vivado used hard blocks although they are off, and the area leaves them out")
        if timing.shortest_pulse_period_ns == figures.period_ns:
            notes.append("the clock is limited by a primitive's shortest pulse, not by a path")
        assert timing.period_ns is not None
        files = {"routed.dcp": run.files["routed.dcp"]}
        return Checkpoint(figures, files, tuple(notes), constrained_ns=timing.period_ns)


def _signed_off(power: Power, period_ns: float, has_activity: bool) -> SignOff:
    watts = power.design_watts or power.dynamic_watts
    notes = []
    if not watts:
        notes.append("no power: Vivado reports none, or less than it can resolve")
    elif not power.design_watts:
        notes.append("the power includes the measuring wrapper")
    matched = power.nets_matched or 0
    simulated = has_activity and matched >= MIN_MATCHED_SHARE
    if has_activity and not simulated:
        notes.append(f"the simulation matched {100 * matched:.2g}% of Vivado's nets, so the activity is its estimate")
    return SignOff(
        joules_per_cycle=watts * period_ns * 1e-9 if watts else None,
        leakage_watts=power.static_watts,
        activity="simulated" if simulated else "estimated",
        activity_coverage=power.nets_matched if has_activity else None,
        notes=tuple(notes),
    )


FLOW = Vivado
