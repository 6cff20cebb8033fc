"""A flow for an FPGA that does not exist: map to LUTs of any size, and price each level of them alike."""

import re
from pathlib import Path

from pydantic import Field

from dse.engine.plan import Files, Plan, Steps, UnreadableReport
from dse.flows.base import Flow, Implementation
from dse.flows.cell_counts import cell_counts
from dse.model.row import Row
from dse.model.target import Settings, Trial
from dse.sources.elaboration import Circuit


class Options(Settings):
    lut_inputs: int = Field(ge=2, le=8)
    level_ns: float = Field(default=1.0, gt=0, description="One LUT with its wiring")
    register_ns: float = Field(default=0.5, gt=0, description="Clock to output, plus set-up")


class StrategySettings(Settings):
    fast: bool = Field(default=False, description="Map without restructuring the logic first")


class LutEstimate(Flow[Options, StrategySettings]):
    name = "lut-estimate"
    folder = Path(__file__).parent
    options_type = Options
    settings_type = StrategySettings
    seeded = False

    def tools(self) -> list[str]:
        return ["yosys"]

    def implement(self, circuit: Circuit, trial: Trial) -> Steps[Implementation]:
        script = self.script("map.ys", lut_inputs=self.options.lut_inputs, fast=self.settings(trial.strategy).fast)
        files: Files = {"design.il": circuit.rtlil, "map.ys": script}
        mapped = yield Plan("LUT mapping", files, (("yosys", "-s", "map.ys"),), ("counts.json", "depth.txt"))

        depth = re.search(r"\(length=(\d+)\)", mapped.text("depth.txt"))
        if not depth:
            raise UnreadableReport("Yosys names no longest path")
        levels = int(depth[1])
        luts = cell_counts(mapped, "counts.json").get("$lut", 0)
        figures = Row(
            stage="synthesis",
            period_ns=self.options.register_ns + levels * self.options.level_ns,
            logic_levels=levels,
            area=luts,
            area_unit="LUT",
            luts=luts,
        )
        return Implementation(figures, notes=("the period is an estimate from the number of LUT levels",))
