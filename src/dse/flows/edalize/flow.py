"""The plans of the flow `edalize`: a project that edalize configures and runs, then the reading of its reports."""

import importlib.metadata
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from typing import Any

from dse.engine.plan import Failure, Files, Outcome, Plan, Steps
from dse.flows.base import Implementation, period_in_ps
from dse.flows.cell_counts import at_least_one_cell
from dse.flows.constraints.model import timed_ports
from dse.flows.edalize.backends import FOLDER, backend_of, is_flow
from dse.flows.edalize.build import BuildJob
from dse.flows.edalize.options import Options, StrategySettings, ToolOptions, checked_options
from dse.flows.edalize.reported import FIGURES, WRAPPER, Reported
from dse.flows.external.base import ExternalFlow
from dse.flows.external.figures import TIMING
from dse.flows.external.own_hdl import NO_PLAIN_PORTS, Hdl, own_hdl, rewriting_note, rewritten_hdl
from dse.flows.macros import macros_from_models
from dse.flows.nextpnr.families import area_of, families, sizes_of
from dse.flows.nextpnr.report import parse_report
from dse.flows.vivado import reports as vivado
from dse.model.row import Row
from dse.model.status import Status
from dse.model.target import Target, Trial
from dse.records import JOB, encode
from dse.sources.elaboration import Circuit

_NAME = "dse"
"""The project's name, with which edalize begins the names of its files."""
_NETLIST = f"{_NAME}.json"
_NEXTPNR_REPORT = "report.json"

_FILE_TYPES = {
    **{"verilog": "verilogSource", "systemverilog": "systemVerilogSource", "vhdl": "vhdlSource-2008"},
    **{".tcl": "tclSource", ".xdc": "xdc"},
    **{f".{ending}": ending.upper() for ending in ("sdc", "ucf", "lpf", "pcf", "cst", "pdc", "qip")},
}
_UNREAD = "unread"
_VERDICTS = {
    Status.DOES_NOT_FIT: vivado.VERDICTS[Status.DOES_NOT_FIT]
    + r"|^ERROR: .*(Unable to (place|find legal)|no BELs remaining|Failed to expand region)"  # nextpnr
    + r"|^Error \((170011|170012|170048)\)|^ERROR:Pack:2310",  # Quartus, ISE
    Status.UNROUTABLE: vivado.VERDICTS[Status.UNROUTABLE]
    + r"|^ERROR: .*(Failed to (find a )?route|Routing design failed)",
    Status.ERROR: rf"(?P<{_UNREAD}>^hdl/\S+:\d+: ERROR: )",  # Yosys's own reader
}


@dataclass(frozen=True)
class _Cell:
    type: str


@dataclass(frozen=True)
class _Module:
    cells: dict[str, _Cell]
    attributes: dict[str, Any]


@dataclass(frozen=True)
class _Netlist:
    modules: dict[str, _Module]

    def cells_below(self, cell: _Cell) -> Counter[str]:
        """Count the FPGA's cells in an instance, through all of its hierarchy."""
        module = self.modules.get(cell.type)
        if not module or module.attributes.keys() & {"blackbox", "whitebox"}:
            return Counter() if cell.type == "$scopeinfo" else Counter([cell.type])
        counts: Counter[str] = Counter()
        for inner in module.cells.values():
            counts.update(self.cells_below(inner))
        return counts


class Edalize(ExternalFlow[Options, StrategySettings]):
    name = "edalize"
    folder = FOLDER
    options_type = Options
    settings_type = StrategySettings
    position = 5

    def __init__(self, target: Target) -> None:
        super().__init__(target)
        self.backend = backend_of(self.options.tool)
        by_nextpnr = self.backend.constraints == "nextpnr"
        self.timing_driven = not by_nextpnr  # nextpnr gives the same result whatever it is asked for
        self.seeded = self.backend.seeded or (by_nextpnr and "--seed" not in str(self.options.tool_options))

    def texts(self) -> list[str]:
        return [*super().texts(), self._option_words()]

    def _option_words(self) -> str:
        given = [self.options.tool_options, *(self.settings(each.name).tool_options for each in self.target.strategies)]
        return " ".join(f" {value}" for options in given for value in options.values())

    def tools(self) -> list[str]:
        return ["yosys", *self.programs(*self.backend.programs)]

    def implement(self, circuit: Circuit, trial: Trial) -> Steps[Implementation]:
        self.check_clocks(circuit, states_period=False)
        hdl = yield from own_hdl(circuit)
        unread = sorted({group.language for group in hdl.groups} - {*self.backend.languages})
        if unread:
            reason = f"it reads no {'VHDL' if unread == ['vhdl'] else 'SystemVerilog'}"
        elif self.backend.has_pins and not hdl.has_plain_ports:
            reason = NO_PLAIN_PORTS
        else:
            try:
                return (yield from self._measure(circuit, hdl, trial))
            except Failure as failure:
                if failure.finding != _UNREAD:
                    raise
                reason = f"it stops at {failure.reason}"
        measured = yield from self._measure(circuit, (yield from rewritten_hdl(circuit.rtlil)), trial)
        return replace(measured, notes=(rewriting_note(self.options.tool, reason), *measured.notes))

    def _measure(self, circuit: Circuit, hdl: Hdl, trial: Trial) -> Steps[Implementation]:
        options, backend = self.options, self.backend
        top = WRAPPER if backend.has_pins else hdl.top
        variables = self.variables(circuit, hdl, trial)
        files = self._own_files(circuit, hdl, trial, variables) | self.users_files(variables)
        tool_options = self._tool_options(trial)
        edam: dict[str, object] = {"name": _NAME, "toplevel": top, "files": self._listed(hdl, files)}
        edam |= (
            {"flow_options": tool_options} if is_flow(options.tool) else {"tool_options": {options.tool: tool_options}}
        )
        programs = [*backend.programs, *options.tools]
        version = importlib.metadata.version("edalize")
        goal = None if options.figures else backend.goal
        files[JOB] = encode(BuildJob(options.tool, is_flow(options.tool), edam, programs, goal, version))
        names = self.report_names(variables)
        reports = [_NETLIST, _NEXTPNR_REPORT] if backend.family else [each.format(top=top) for each in backend.reports]
        uses = self.programs(*backend.programs)
        plan = self.plan(hdl, files, ("dse.flows.edalize.build",), [*reports, *names.values()], uses)
        run = yield replace(plan, verdicts=_VERDICTS)

        by_patterns = self.read_figures(run, names, options.time_unit or "ns")
        figures, notes = Row(), macros_from_models(circuit)
        if backend.family:
            figures, area_notes = self._by_nextpnr(run, backend.family)
            notes += area_notes
        elif reports:
            figures = yield from self._by_edalize(run, reports)
        if options.figures.keys() & set(TIMING):
            figures = replace(figures, period_ns=None)
        if by_patterns.luts is not None and figures.area_unit == "LUT":
            figures = replace(figures, area=None)
        if backend.has_pins and options.figures.keys() & {"area", "luts", "ffs", "slices", "clbs"}:
            notes += ("the patterns count the measuring wrapper too, unless they read the instance dut",)
        return self.judged(figures | by_patterns, trial, "routed" if backend.has_pins else "synthesis", notes)

    def _own_files(self, circuit: Circuit, hdl: Hdl, trial: Trial, variables: dict[str, object]) -> Files:
        """Write the wrapper, the clock constraint and the tool's settings."""
        backend = self.backend
        if not backend.has_pins:
            return {"constraints.sdc": self.constraints(circuit, trial, self.options.time_unit or "ns")}
        files: Files = {
            "wrapper.v": self.script("wrapper.v", top=hdl.top, clock=circuit.clock, ports=timed_ports(circuit))
        }
        if (kind := backend.constraints) != "nextpnr":
            files[f"constraints.{kind}"] = self.script(f"constraints.{'sdc' if kind == 'xdc' else kind}", **variables)
        if backend.hook:
            files["dse_settings.tcl"] = self.script(backend.hook, **variables)
        return files

    def _tool_options(self, trial: Trial) -> ToolOptions:
        try:
            given: ToolOptions = {**self.backend.defaults, **self.options.tool_options}
            given |= self.settings(trial.strategy).tool_options
            options = checked_options(self.options.tool, given)
        except ValueError as error:
            raise Failure(Status.ERROR, f"the strategy {trial.strategy}: {error}") from None
        if self.backend.constraints != "nextpnr":
            return options
        words = options.get("nextpnr_options", [])
        assert isinstance(words, list)
        ours = {
            "--freq": [f"{1e6 / period_in_ps(trial.mhz):.6g}"],
            "--seed": [str(trial.seed)],
            "--report": [_NEXTPNR_REPORT],
            "--timing-allow-fail": [],
        }
        named = {word.partition("=")[0] for word in words}
        added = [word for option, values in ours.items() if option not in named for word in (option, *values)]
        return options | {"nextpnr_options": [*words, *added]}

    def _listed(self, hdl: Hdl, files: Files) -> list[dict[str, object]]:
        """Return the EDAM's list of files, with the sources in their order."""
        listed: list[dict[str, object]] = [
            {"name": name, "file_type": "verilogSource", "is_include_file": True} for name in hdl.headers
        ]
        for group in hdl.groups:
            library = {"logical_name": group.library} if group.library != "work" else {}
            listed += [{"name": name, "file_type": _FILE_TYPES[group.language], **library} for name in group.files]
        listed += [{"name": name, "file_type": "mem" if self.options.tool == "vivado" else "user"} for name in hdl.data]
        option_words = self._option_words()  # a file that an option names is read through that alone
        for name in files:
            file_type = "verilogSource" if name == "wrapper.v" else _FILE_TYPES.get(PurePosixPath(name).suffix, "user")
            # The ASIC tools would read the SDC before the design is elaborated, so the user's script must read it.
            is_left_to_user = name in option_words or (file_type == "SDC" and not self.backend.has_pins)
            listed.append({"name": name, "file_type": "user" if is_left_to_user else file_type})
        return listed

    def _by_nextpnr(self, run: Outcome, family: str) -> tuple[Row, tuple[str, ...]]:
        netlist, sizes = run.record(_NETLIST, _Netlist), families()[family].cells
        design = netlist.modules[WRAPPER].cells.get("dut") if WRAPPER in netlist.modules else None
        if not design:
            raise Failure(Status.ERROR, "Yosys has flattened the design into the wrapper, so its area is unknown")
        counts = at_least_one_cell(dict(netlist.cells_below(design)))
        if untimed := sorted(cell for cell, size in sizes_of(counts, sizes).items() if size.untimed):
            raise Failure(Status.UNTIMED, f"nextpnr leaves out paths of {', '.join(untimed)}")
        area, notes = area_of(counts, sizes)
        return area | parse_report(run.text(_NEXTPNR_REPORT)), notes

    def _by_edalize(self, run: Outcome, reports: list[str]) -> Steps[Row]:
        tool = self.options.tool
        timing = vivado.judge(vivado.parse_timing(run.text(reports[1]))) if tool == "vivado" else Row()
        files: Files = {name: run.files[name] for name in reports}
        read = yield Plan("edalize's reports", files, (("dse.flows.edalize.reports", tool, *reports),), (FIGURES,))
        found = read.record(FIGURES, Reported)
        if found.violates_hold:
            raise Failure(Status.UNROUTABLE, "the routing violates hold time, so it works at no clock")
        figures = Row(luts=found.luts, ffs=found.ffs, dsps=found.dsps, brams=found.brams, period_ns=found.period_ns)
        figures |= Row(hold_slack_ns=found.hold_slack_ns) | timing
        if figures.period_ns is None:
            raise Failure(Status.UNTIMED, "no path of the design is timed")
        if found.logic_elements is not None:
            return figures | Row(area=found.logic_elements, area_unit="LE")
        return figures | Row(area=found.luts, area_unit="LUT")


FLOW = Edalize
