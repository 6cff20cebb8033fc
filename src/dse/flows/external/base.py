"""What the flows `script` and `edalize` share: the user's files, the plan around a command, and judging the figures."""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from dse.digests import digest
from dse.engine.licences import is_licence_variable
from dse.engine.plan import LOG, Command, Failure, Files, Outcome, Plan, Steps, UnreadableReport
from dse.engine.probing import files_version
from dse.errors import InputError
from dse.flows.base import Flow, Implementation, SettingsT, period_in_ps
from dse.flows.external.figures import FigureReader, shortest_period_ns
from dse.flows.external.options import TEMPLATE, ExternalOptions, check_name, with_scripts_read
from dse.flows.external.own_hdl import Hdl
from dse.flows.external.programs import PROGRAM, known_programs_in, tool_for
from dse.flows.netlist_analysis import CompletedTrial, Deliverables, RunFile
from dse.model.row import Row
from dse.model.status import Status
from dse.model.target import Trial
from dse.power.sign_off import SignOff
from dse.sources.clocks.bus_bits import as_written
from dse.sources.elaboration import Circuit
from dse.templating.rendering import render_word, script
from dse.templating.user_scripts import UserScripts
from dse.verify.plans import RtlVerification

OptionsT = TypeVar("OptionsT", bound=ExternalOptions)

CONSTRAINTS = "constraints.sdc"
ERRORS = (
    r"^\s*(?:\*\* ?)?(?:ERROR|Error|FATAL|Fatal)\s*(?:\(\d+\)\s*)?:(?!\s*0\s*$)"
    r"|Unable to resolve reference|contains unmapped logic|[Cc]reating black box|could not open \$readmem"
    r"|^Warning.*(?:port .* not found|Can't find port)"
)
"""Many tools go on after an error or without a module, a memory file or the clock's port, and then exit with 0."""

_PICOSECOND_NS = 1e-3
_OUTSIDE = "dse_outside.txt"
"""The digests of what the scripts read outside the run's folder. No tool reads it: it is there for the cache key."""
_INPUT_PATH = re.compile(r"(?<![\w.}$)])/[\w./+-]+\.(?:tcl|sh|py|mk|ys|sdc|xdc|lib|lib\.gz|db|lef|v|sv)(?![\w.])")
_TCL_VARIABLE = re.compile(r"\$(?:::)?env\((\w+)\)")


@dataclass(frozen=True)
class Measured(Implementation):
    power: Row = field(kw_only=True)
    """The power that the tool reports, at the period that it was given."""
    given_ns: float = field(kw_only=True)
    top: str = ""
    """The module that the tool was given as its top."""


@dataclass(frozen=True)
class _TotalPower(SignOff):
    """A power that is not divided into its dynamic part and leakage, and so holds at one clock only."""

    milliwatts: float = field(kw_only=True)
    given_ns: float = field(kw_only=True)

    def with_power(self, row: Row, mhz: float) -> Row:
        if abs(1000 / mhz - self.given_ns) > _PICOSECOND_NS or row.status != Status.MET:
            return row.with_notes("no power: the total holds only at the tool's clock. Read `leakage_mw` too")
        return row | Row(power_mw=self.milliwatts, power_clock_mhz=mhz, power_method="tool", activity=self.activity)


class ExternalFlow(Flow[OptionsT, SettingsT]):
    tool_specs = (PROGRAM,)
    effort = 20.0
    probe_mhz = 200
    runs_users_commands = True

    @classmethod
    def merge_options(cls, inherited: dict[str, object], given: dict[str, object]) -> dict[str, object]:
        return with_scripts_read(inherited | given, cls.folder)

    def texts(self) -> list[str]:
        """Return all that the user wrote for the tools, which may name other programs and files."""
        return list(self.options.scripts.values())

    def programs(self, *started: str) -> list[str]:
        """Return the tools of these programs, of those that the target lists, and of the known ones in its scripts."""
        names = dict.fromkeys([*started, *self.options.tools, *self._named_programs])
        return [tool_for(name, self.options.tools) for name in names]

    @cached_property
    def _named_programs(self) -> list[str]:
        return known_programs_in(self.texts())

    def missing(self) -> str | None:
        return next((f"{path} is missing." for path in self.options.files if not path.is_file()), None)

    @cached_property
    def _copied(self) -> dict[str, bytes]:
        return {path.name: path.read_bytes() for path in self.options.files}

    @cached_property
    def _outside(self) -> dict[str, str]:
        """The digest of each script or library that is named by an absolute path, and of each Tcl `$env()`."""
        text = "\n".join(self.texts())
        paths = [path for path in map(Path, sorted(set(_INPUT_PATH.findall(text)))) if os.access(path, os.R_OK)]
        names = sorted(set(_TCL_VARIABLE.findall(text)) & os.environ.keys())
        names = [name for name in names if not is_licence_variable(name, self.options.licence_variables)]
        of_files = {str(path): files_version(path.parent, [path]) for path in paths}
        return of_files | {f"${name}": digest(os.environ[name])[:12] for name in names}

    def inputs(self) -> dict[str, str]:
        return {name: digest(content) for name, content in self._copied.items()} | self._outside

    def check_clocks(self, circuit: Circuit, states_period: bool) -> None:
        """Raise Failure for a circuit whose shortest period does not follow from the tool's figure."""
        tree = circuit.clock_tree
        if len(tree.clocks) > 1:
            raise Failure(Status.ERROR, f"the flow {self.name} times one clock, and the design has {len(tree.clocks)}")
        if not tree.is_simple and not states_period:
            cause = "with a falling edge, a latch, a clock gate or a macro, a path may have less than a whole period"
            raise Failure(Status.ERROR, f"{cause}, so the slack does not give fmax. Read `period_ns` or `fmax_mhz`")

    def variables(self, circuit: Circuit, hdl: Hdl, trial: Trial) -> dict[str, object]:
        """Return what the target's templates are rendered with."""
        return {
            "top": hdl.top,
            "top_library": hdl.top_library,
            "sources": hdl.sources,
            "source_groups": hdl.groups,
            "keep": list(hdl.kept),
            "clock": as_written(circuit.clock or ""),
            "period_ns": period_in_ps(trial.mhz) / 1000,
            "period_ps": period_in_ps(trial.mhz),
            "seed": trial.seed,
            "threads": self.options.threads,
        }

    def constraints(self, circuit: Circuit, trial: Trial, time_unit: str) -> str:
        """Write the SDC of a design without a wrapper. A path from or to a port has a whole period."""
        period = period_in_ps(trial.mhz) / (1000 if time_unit == "ns" else 1)
        clock = as_written(circuit.clock or "")
        return script("flows/external/scripts/constraints.sdc", time_unit=time_unit, period=period, clock=clock)

    def users_files(self, variables: Mapping[str, object], values: Iterable[object] = ()) -> Files:
        """Return the target's `files`, rendered. `values` are further texts among the variables. Raises Failure."""
        scripts = UserScripts(self.options.scripts, [variables["top"], variables["clock"], *values])
        files: Files = dict(self._copied)
        try:
            for name, text in self.options.scripts.items():
                is_template = name.endswith(TEMPLATE)
                files[name.removesuffix(TEMPLATE)] = scripts.render(name, variables) if is_template else text
        except InputError as error:
            raise Failure(Status.ERROR, str(error)) from None
        return files

    def file_name(self, template: str, variables: Mapping[str, object]) -> str:
        try:
            return check_name(render_word(template, variables))
        except (InputError, ValueError) as error:
            raise Failure(Status.ERROR, str(error)) from None

    def report_names(self, variables: Mapping[str, object]) -> dict[str, str]:
        """Return the name of each figure's file, by its `file` as the config writes it."""
        return {each.file: self.file_name(each.file, variables) for each in self.options.figures.values()}

    def plan(self, hdl: Hdl, files: Files, command: Command, outputs: Iterable[str], uses: list[str]) -> Plan:
        if shared := sorted(name for name in files.keys() & hdl.files.keys() if files[name] != hdl.files[name]):
            raise Failure(Status.ERROR, f"the design and the target each have a file {shared[0]}. Rename one")
        outside = "".join(f"{name} {value}\n" for name, value in self._outside.items())
        return Plan(
            self.name,
            {**hdl.files, **files, **({_OUTSIDE: outside} if outside else {})},
            (command,),
            tuple(sorted(set(outputs))),
            errors=self._errors,
            cores=self.options.threads,
            uses=tuple(uses),
            licence=self.options.licence(self.target.name),
        )

    @property
    def _errors(self) -> str:
        return ERRORS if self.options.errors is None else self.options.errors

    def read_figures(self, run: Outcome, names: Mapping[str, str], time_unit: str) -> Row:
        """Read the target's `figures`. `names` is what `report_names` gave."""
        reports = {written: run.text(name) for written, name in names.items()}
        for written, text in reports.items():
            if self._errors and (error := re.search(f"(?:{self._errors}).*", text, re.MULTILINE)):
                raise UnreadableReport(f"{names[written]} holds '{error[0].strip()[:200]}'")
        return FigureReader(self.options.figures, self.options.area_unit, time_unit).read(reports)

    def judged(self, figures: Row, trial: Trial, stage: str, notes: tuple[str, ...] = ()) -> Measured:
        """Turn what a tool reports into an implementation. Raises Failure where the figures are those of none."""
        given_ns = period_in_ps(trial.mhz) / 1000
        if figures.area is None and figures.area_um2 is not None:
            figures |= Row(area=figures.area_um2, area_unit="um2")
        elif figures.area is None and figures.luts is not None:
            figures |= Row(area=figures.luts, area_unit="LUT")
        is_asic = figures.area_um2 is not None or figures.area_unit in ("GE", "kGE", "mm2", "nm2")
        is_empty = is_asic or (figures.ffs == 0 and not (figures.dsps or figures.brams))
        if figures.area == 0 and is_empty:
            raise Failure(Status.UNTIMED, "the logic is optimised to nothing: the tool reports an area of 0")
        period_ns = shortest_period_ns(figures, given_ns)
        stage = self.options.stage or stage
        if stage == "routed" and (figures.hold_slack_ns or 0) < 0:
            cause = f"the routing violates hold time (slack {figures.hold_slack_ns:g} ns)"
            raise Failure(Status.UNROUTABLE, f"{cause}, so it works at no clock")
        power = Row(power_mw=figures.power_mw, dynamic_mw=figures.dynamic_mw, leakage_mw=figures.leakage_mw)
        figures = replace(figures, power_mw=None, dynamic_mw=None, leakage_mw=None, slack_ns=None, fmax_mhz=None)
        return Measured(figures | Row(period_ns=period_ns, stage=stage), notes=notes, power=power, given_ns=given_ns)

    def sign_off(
        self, circuit: Circuit, verification: RtlVerification, implementation: Implementation
    ) -> Steps[SignOff]:
        """Scale the tool's own power to the row's clock, for which its dynamic part must be known."""
        yield from ()
        assert isinstance(implementation, Measured)
        power = implementation.power
        total, dynamic, leakage = power.power_mw, power.dynamic_mw, power.leakage_mw
        if total is not None and dynamic is None and leakage is not None:
            dynamic = total - leakage
        elif total is not None and leakage is None and dynamic is not None:
            leakage = max(0, total - dynamic)
        if total is not None and dynamic is None:
            return _TotalPower(activity="estimated", milliwatts=total, given_ns=implementation.given_ns)
        if dynamic is not None and dynamic <= 0:
            return SignOff(notes=("no power: the tool reports no dynamic power",))
        return SignOff(
            joules_per_cycle=None if dynamic is None else 1e-12 * dynamic * implementation.given_ns,
            leakage_watts=None if leakage is None else 1e-3 * leakage,
            activity="estimated",
        )

    def deliverables(self, completed: CompletedTrial, implementation: Implementation) -> Steps[Deliverables]:
        yield from ()
        run = completed.recording.last(self.name)
        constraints = [name for name in run.plan.files if name.startswith("constraints.") or name == "wrapper.v"]
        reports = {f"reports/{name}": RunFile(run, name) for name in (*run.plan.outputs, LOG)}
        return {**reports, **{name: RunFile(run, name) for name in constraints}}
