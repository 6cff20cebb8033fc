"""The plans of the flow `script`: the user's command, then the check and the power of the netlist that it leaves."""

import re
from dataclasses import replace
from functools import cached_property

from dse.engine.plan import Blob, Command, Failure, Files, Plan, Steps
from dse.errors import InputError
from dse.files import data_dir
from dse.flows.base import Implementation
from dse.flows.external.base import CONSTRAINTS, ExternalFlow, Measured
from dse.flows.external.own_hdl import own_hdl
from dse.flows.external.programs import tool_for
from dse.flows.library_netlist import power_deliverables
from dse.flows.macros import macros_from_models
from dse.flows.netlist_analysis import CompletedTrial, Deliverables, RunFile
from dse.flows.script.netlist import NetlistJob
from dse.flows.script.options import Options, StrategySettings
from dse.flows.supplied import library_cells
from dse.flows.yosys_sta.timing import opensta
from dse.liberty.files import LibertyFiles, read_liberty_files
from dse.liberty.library import Library, read_library
from dse.model.status import Status
from dse.model.target import Target, Trial
from dse.netlist import saving
from dse.power.sign_off import STA_OUTPUTS, SignOff, simulate_netlist
from dse.records import JOB, encode
from dse.sources.elaboration import Circuit
from dse.sources.supplied.cells import Supply
from dse.templating.user_scripts import UserScripts
from dse.verify.plans import RtlVerification

_NETLIST = "netlist.v"
_AS_LEFT = "as_left.v"
_READING = "netlist reading"
_BEFORE_CODE = ("-c", "-ec", "-lc", "-x", "-p", "-execute")
"""The options after which a shell, Python, Design Compiler, Yosys or Genus takes code."""
_AREA_TOLERANCE = 0.02


class _Settings(dict[str, object]):
    """In a template, `settings.copy` or `settings.values` is the user's value of that name, and no method."""

    def __getattribute__(self, name: str) -> object:
        return self[name] if name in self and not name.startswith("_") else super().__getattribute__(name)


class Script(ExternalFlow[Options, StrategySettings]):
    name = "script"
    folder = data_dir("flows") / "script"
    options_type = Options
    settings_type = StrategySettings
    position = 4
    timing_driven = True

    def __init__(self, target: Target) -> None:
        super().__init__(target)
        templates = "\n".join([*self.options.scripts.values(), *self.options.command])
        self.seeded = bool(re.search(r"\{[{%][^}]*\bseed\b", templates))
        self._program = self.options.command[0]
        self._is_own_file = self._program.removeprefix("./") in self.options.given_names

    def texts(self) -> list[str]:
        values = (value for each in self.target.strategies for value in self._values(each.name))
        return [*super().texts(), " " + " ".join([*self.options.command[1:], *map(str, values)])]

    def tools(self) -> list[str]:
        return ["yosys", *self._started(), *(["sta"] if self.options.liberty_paths() else [])]

    def _started(self) -> list[str]:
        return self.programs() if self._is_own_file else self.programs(self._program)

    def missing(self) -> str | None:
        remedy = "" if self.options.liberty else f" Get it with `dse fetch {self.options.library}`."
        absent = (f"{path} is missing.{remedy}" for path in self.options.liberty_paths() if not path.is_file())
        return next(absent, None) or super().missing()

    @cached_property
    def _liberty(self) -> LibertyFiles:
        return read_liberty_files(self.options.liberty_paths())

    def inputs(self) -> dict[str, str]:
        return super().inputs() | self._liberty.digests()

    def _library(self) -> Steps[Library | None]:
        return (yield from read_library(self._liberty, [])) if self._liberty.libraries else None

    def supply(self, modules: list[str], macros: dict[str, bytes]) -> Steps[Supply]:
        library = yield from self._library()
        return (yield from library_cells(library, modules)) if library else {}

    def _settings(self, strategy: str) -> dict[str, object]:
        return {**self.options.settings, **(self.settings(strategy).model_extra or {})}

    def _values(self, strategy: str) -> list[object]:
        return [
            item for each in self._settings(strategy).values() for item in (each if isinstance(each, list) else [each])
        ]

    def implement(self, circuit: Circuit, trial: Trial) -> Steps[Implementation]:
        options = self.options
        self.check_clocks(circuit, states_period=bool(options.figures.keys() & {"period_ns", "fmax_mhz"}))
        library = yield from self._library()
        time_unit = self._time_unit(library)
        hdl = yield from own_hdl(circuit)
        libraries = library.files if library else {}
        variables = self.variables(circuit, hdl, trial)
        variables |= {"settings": _Settings(self._settings(trial.strategy)), "liberty": list(libraries)}
        files: Files = {CONSTRAINTS: self.constraints(circuit, trial, time_unit), **libraries}
        files |= self.users_files(variables, self._values(trial.strategy))
        reports = self.report_names(variables)
        netlist = self.file_name(options.netlist, variables) if options.netlist else None
        if library and not netlist:
            netlist = _NETLIST
            files[netlist] = ""  # which it stays, if the script leaves none
        outputs = [*reports.values(), *([netlist] if netlist else [])]
        run = yield self.plan(hdl, files, self._command(variables, trial), outputs, self._started())

        figures = self.read_figures(run, reports, time_unit)
        if library and figures.area is None and figures.area_um2 is not None:
            figures |= library.area(figures.area_um2)
        measured = self.judged(figures, trial, "synthesis", macros_from_models(circuit))
        if netlist and run.read(run.files[netlist]).strip():
            return replace(measured, files={_AS_LEFT: run.files[netlist]}, top=hdl.top)
        if options.netlist:
            raise Failure(Status.ERROR, f"the netlist {netlist} is empty")
        return measured

    def _time_unit(self, library: Library | None) -> str:
        """Return the tool's unit of time, which is the library's unless the target states one."""
        of_library = library.summary.time_unit_ns if library else 1
        unit = self.options.time_unit or {1: "ns", 0.001: "ps"}.get(round(of_library, 9))
        if not unit:
            raise Failure(Status.ERROR, f"the library counts time in {of_library:g} ns: give the tool's `time_unit`")
        return unit

    def _command(self, variables: dict[str, object], trial: Trial) -> Command:
        """Render the command. A value needs no filter in a word, unless that word is code, as it is after `-c`."""
        command = self.options.command
        words = {f"word {number}": word for number, word in enumerate(command[1:], 2)}
        as_text, as_code = UserScripts(words), UserScripts(words, self._values(trial.strategy))
        try:
            arguments = [
                (as_code if before in _BEFORE_CODE else as_text).render(name, variables)
                for before, name in zip(command, words, strict=False)
            ]
        except InputError as error:
            raise Failure(Status.ERROR, f"`command`: {error}") from None
        if any("\n" in word for word in arguments):
            raise Failure(Status.ERROR, "`command`: a value holds a line break")
        if self._is_own_file:
            return (f"./{self._program.removeprefix('./')}", *arguments)
        return (tool_for(self._program, self.options.tools), *arguments)

    def sign_off(
        self, circuit: Circuit, verification: RtlVerification, implementation: Implementation
    ) -> Steps[SignOff]:
        by_tool = yield from super().sign_off(circuit, verification, implementation)
        library = yield from self._library()
        if not library:
            return by_tool
        if _AS_LEFT not in implementation.files:
            return replace(by_tool, notes=(*by_tool.notes, f"the netlist is unchecked: the run left no {_NETLIST}"))
        if circuit.on_board or circuit.clock_bits:
            cause = "a port is three-state, or holds a clock among its bits"
            return replace(by_tool, notes=(*by_tool.notes, f"the netlist is unchecked: {cause}"))
        netlist, area_um2 = yield from self._flat_netlist(library, circuit, implementation)
        pins = yield opensta("pins", library, circuit, netlist, 0, STA_OUTPUTS)
        files = {_NETLIST: netlist} | {name: pins.files[name] for name in STA_OUTPUTS}
        found = yield from simulate_netlist(library, circuit, verification, files, self.target, ideal_clocks=True)
        stated = implementation.figures.area_um2
        if stated and abs(area_um2 / stated - 1) > _AREA_TOLERANCE:
            return replace(found, notes=(*found.notes, f"the cells of the netlist add up to {area_um2:.6g} um2"))
        return found

    def _flat_netlist(
        self, library: Library, circuit: Circuit, implementation: Implementation
    ) -> Steps[tuple[Blob, float]]:
        """Return the script's netlist as the flat module `dse_dut`, and the area of its cells."""
        assert isinstance(implementation, Measured)
        files: Files = {
            **library.files,
            **implementation.files,
            "flatten.ys": self.script("flatten.ys", libraries=list(library.files), netlist=_AS_LEFT),
            JOB: encode(NetlistJob(implementation.top, circuit.ports)),
        }
        commands = (("yosys", "-s", "flatten.ys"), ("dse.flows.script.netlist",))
        saved = yield Plan(_READING, files, commands, (saving.VERILOG, saving.COUNTS))
        counts = saved.record(saving.COUNTS, dict[str, int])
        area_um2 = sum((library.summary.areas.get(cell) or 0) * count for cell, count in counts.items())
        return saved.files[saving.VERILOG], area_um2

    def deliverables(self, completed: CompletedTrial, implementation: Implementation) -> Steps[Deliverables]:
        delivered = yield from super().deliverables(completed, implementation)
        recording = completed.recording
        if any(run.plan.name == _READING for run in recording.runs):
            return {**delivered, _NETLIST: RunFile(recording.last(_READING), _NETLIST), **power_deliverables(recording)}
        return delivered


FLOW = Script
