"""The quick ASIC flow: Yosys and ABC map, buffer and size; OpenSTA times. There is no placement."""

import json
import re
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from dse.backends.base import Backend, Implementation, Settings, SignOff, Word, Words
from dse.backends.cell_library import Library, read_library, simulate_netlist
from dse.backends.netlist_edits import buffer_controls, repair_timing
from dse.backends.tables import tables_to_logic
from dse.columns import Status
from dse.digests import digest
from dse.hdl.templating import script
from dse.model import Strategy, Target, Trial
from dse.plan import LOG, Blob, Failure, Outcome, Plan, Steps
from dse.verify.elaboration import Circuit
from dse.verify.simulation import Proof

RELAXATIONS_PCT = (5, 10, 20, 35, 50, 100, 300)
"""How much slower than its fastest the lean mapping may be made. Clocks between two steps share one run."""

TIMING_PERIOD_NS = 10
"""The clock of the timing run. With one clock edge, slack at any other period follows by subtraction."""


class Options(Settings):
    liberty: Annotated[list[Path], Field(min_length=1)]
    dont_use: list[Word] = Field(default=[], description="Cells to avoid, by name or glob")
    remedy: str = Field(default="", description="How to get the library where it is missing")
    # Left out of a stored target unless it is off, so that it does not enter run IDs.
    repair: bool = Field(default=True, exclude_if=bool, description="Whether a search may repair timing after ABC")


class Recipe(Settings):
    synth: Words = Field(default="", description="Options for Yosys's `synth`")
    adder: Literal["brent-kung", "kogge-stone", "han-carlson", "sklansky", "ripple"] = "brent-kung"
    retime: bool = False
    abc: list[Words] = Field(description="ABC commands that map for speed")
    sizing: list[Words] = Field(description="ABC commands that buffer and size that mapping")
    lean: list[Words] = Field(description="ABC commands for a clock with time to spare, which is {relax} percent")


def _period(implementation: Implementation) -> float:
    return round(float(implementation.figures["period_ns"]), 4)


class YosysSta(Backend):
    Options = Options
    StrategySettings = Recipe
    effort = 1.0
    probe_mhz = 20_000

    def __init__(self, target: Target) -> None:
        super().__init__(target)
        self.options = Options(**target.options)

    def tools(self) -> list[str]:
        return ["yosys", "sta"]

    def missing(self) -> str | None:
        absent = [path for path in self.options.liberty if not path.is_file()]
        return f"{absent[0]} is missing. {self.options.remedy}".strip() if absent else None

    @cached_property
    def _liberty(self) -> dict[Path, bytes]:
        return {path: path.read_bytes() for path in self.options.liberty}

    def inputs(self) -> dict[str, str]:
        return {path.name: digest(content) for path, content in self._liberty.items()}

    def relaxes(self, strategy: Strategy) -> bool:
        return bool(strategy.settings["lean"])

    def repairs(self) -> bool:
        return self.options.repair

    def library(self) -> Steps[Library]:
        return read_library(self._liberty, self.options.dont_use)

    def implement(self, circuit: Circuit, trial: Trial) -> Steps[Implementation]:
        library = yield from self.library()
        result = yield from self._synthesise(library, circuit, trial)
        netlist: Blob | Outcome = result.files["netlist.v"]
        for round_number in range(1, trial.repairs + 1):
            netlist = yield from repair_timing(library, netlist, round_number, _period(result))
            result = yield from self._measure(library, circuit, netlist)
        return result

    def _synthesise(self, library: Library, circuit: Circuit, trial: Trial) -> Steps[Implementation]:
        """Take the lean mapping, relaxed as far as the clock allows. Where that misses the clock, map for speed."""
        strategy = self.target.strategy(trial.strategy)
        settings = Recipe(**strategy.settings)
        recipe = {"synth": settings.synth, "adder": settings.adder, "retime": settings.retime}
        lower = script("yosys-sta/lower.ys", before=tables_to_logic(circuit), **recipe)
        files: dict[str, str | Blob] = {"design.il": circuit.rtlil, "lower.ys": lower}
        if settings.adder == "ripple":
            files["ripple.v"] = script("yosys-sta/ripple.v")
        gates = (yield Plan("synthesis", files, (("yosys", "-s", "lower.ys"),), ("gates.il",))).files["gates.il"]

        def mapped(commands: list[str], relax_pct: int = 0) -> Steps[Implementation]:
            # ABC has no seed, but its heuristics depend on the order of the logic's inputs and outputs.
            shuffle = [f"permute -S {trial.seed}"] * (trial.seed != 1)
            abc = "\n".join(["strash", *shuffle, *commands, ""]).replace("{relax}", str(relax_pct))
            return self._map(library, circuit, gates, abc)

        requested = 1000 / trial.mhz
        fast = [*settings.abc, *settings.sizing]
        if not settings.lean or trial.mhz >= self.probe_mhz:
            return (yield from mapped(fast))
        lean = yield from mapped(settings.lean)
        if _period(lean) > requested:
            return min((yield from mapped(fast)), lean, key=_period)
        steps = [pct for pct in RELAXATIONS_PCT if _period(lean) * (1 + pct / 100) <= requested]
        while steps:
            relaxed = yield from mapped(settings.lean, steps[-1])
            if _period(relaxed) <= requested:
                return min(lean, relaxed, key=lambda implementation: implementation.figures["area"])
            steps = [pct for pct in steps if pct <= steps[-1] / 2]
        return lean

    def _map(self, library: Library, circuit: Circuit, gates: Blob, abc: str) -> Steps[Implementation]:
        about = library.about
        files: dict[str, str | Blob] = {
            **library.files,
            "gates.il": gates,
            "map.abc": abc,
            "map.constr": f"set_driving_cell {about['buffer']}\nset_load {about['register_load_ff']:.4g}\n",
            "map.ys": script("yosys-sta/map.ys", libraries=list(library.files), dont_use=about["dont_use"]),
        }
        mapped = yield Plan("mapping", files, (("yosys", "-s", "map.ys"),), ("netlist.v", "counts.json"))
        if _counts(mapped).keys() & about["with_controls"]:
            mapped = yield buffer_controls(library, mapped.files["netlist.v"])
        return (yield from self._measure(library, circuit, mapped))

    def _measure(self, library: Library, circuit: Circuit, mapped: Outcome) -> Steps[Implementation]:
        about, counts = library.about, _counts(mapped)
        if not counts:
            raise Failure(Status.UNTIMED, "the logic is optimised to nothing: synthesis left only wires")
        if unknown := [cell for cell in counts if about["areas"].get(cell) is None]:
            raise Failure(Status.ERROR, f"the library has no cell with an area for {', '.join(unknown)}")
        figures = {
            "stage": "synthesis",
            **library.area(sum(about["areas"][cell] * count for cell, count in counts.items())),
            "ffs": sum(count for cell, count in counts.items() if cell in about["flip_flops"]),
        }
        implementation = Implementation(figures, {"netlist.v": mapped.files["netlist.v"]})
        timed = yield self._sta("timing", library, circuit, implementation, ())
        return replace(implementation, figures=figures | parse_timing(timed.text(LOG), about["time_unit_ns"]))

    def _sta(
        self, name: str, library: Library, circuit: Circuit, mapped: Implementation, outputs: tuple[str, ...]
    ) -> Plan:
        files: dict[str, str | Blob] = {
            **library.files,
            **mapped.files,
            "wrapper.v": script("yosys-sta/wrapper.v", circuit=circuit, register=library.about["register"]),
            "sta.tcl": script(
                "yosys-sta/sta.tcl",
                libraries=list(library.files),
                period=f"{TIMING_PERIOD_NS / library.about['time_unit_ns']:g}",
                report=name,
            ),
        }
        # OpenSTA goes on after an error, and makes a black box of a cell that it does not know.
        errors = r"^(ERROR|Error)\b|[Cc]reating black box|^Warning.*port .* not found"
        return Plan(name, files, (("sta", "-no_init", "-no_splash", "-exit", "sta.tcl"),), outputs, errors=errors)

    def sign_off(self, circuit: Circuit, proof: Proof, implementation: Implementation) -> Steps[SignOff]:
        library = yield from self.library()
        pins = (yield self._sta("pins", library, circuit, implementation, ("pins.txt",))).files["pins.txt"]
        return (yield from simulate_netlist(library, circuit, proof, implementation.files["netlist.v"], pins))


def _counts(mapped: Outcome) -> dict[str, int]:
    counts: dict[str, int] = json.loads(mapped.text("counts.json"))["design"].get("num_cells_by_type", {})
    return counts


def parse_timing(report: str, time_unit_ns: float) -> dict[str, float]:
    """From the worst path of each path group, as `report_checks` prints them."""
    if "dse: timing done" not in report:
        raise ValueError("the timing report is incomplete")
    paths = [
        (float(slack[1]) * time_unit_ns, path)
        for path in report.split("Startpoint:")[1:]
        if (slack := re.search(r"^\s*(-?[\d.]+)\s+slack \(", path, re.MULTILINE))
    ]
    slack_ns, path = min(paths, default=(TIMING_PERIOD_NS, ""))
    if slack_ns >= TIMING_PERIOD_NS:
        raise Failure(Status.UNTIMED, "no path is timed")
    # The launching flip-flop's clock and output pins, a line for each gate, then the capturing pin.
    stages = re.findall(r"^\s*-?[\d.]+\s+(-?[\d.]+) [v^] ", path.partition("data arrival time")[0], re.MULTILINE)
    return {
        "period_ns": TIMING_PERIOD_NS - slack_ns,
        "logic_levels": len(stages) - 3,
    }
