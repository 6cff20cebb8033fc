"""A program that takes a design's figures from vendors' reports, with edalize's classes for them.

Those classes sum up the whole project, and of Quartus's corners they take the hottest. So they are shown only the
design's own row of the hierarchy, and the slowest corner sets the period.
"""

import re
import sys
from dataclasses import replace
from typing import Any

import pandas as pd

from dse.flows.edalize.reported import FIGURES, WRAPPER, Reported
from dse.records import write_record

_DESIGN = re.compile(r"[|+]*(?:[^|:]*:)?dut\|?")
"""The design's row is `|crc32:dut|` or `|dut|` to Quartus, and `+dut` to ISE."""


def _design_row(table: pd.DataFrame) -> pd.DataFrame:
    """Return the row of the design below the wrapper. It is empty where the tool has left nothing of it."""
    if not any(WRAPPER in str(cell) for cell in table.iloc[0]):
        return table.iloc[:1]
    return table[[bool(_DESIGN.fullmatch(str(name))) for name in table.iloc[:, 0]]].iloc[:1]


def _total(row: pd.DataFrame, *columns: str) -> int | None:
    """Add up those of the columns that the family has. A cell such as `12 (3)` begins with the total."""
    cells = [str(row.iloc[0][column]).split()[0].replace(",", "") for column in columns if column in row]
    return sum(map(int, cells)) if cells else None


def _slack(table: pd.DataFrame | None, check: str) -> float | None:
    """Return the worst slack of a check over Quartus's corners."""
    cell = str(table.iloc[0][check]) if table is not None and check in table else ""
    return float(cell) if re.fullmatch(r"-?[\d.]+", cell) else None


def quartus(fitter_report: str, timing_report: str) -> Reported:
    from edalize.quartus_reporting import QuartusReporting

    row = _design_row(QuartusReporting.report_resources(fitter_report)["Fitter Resource Utilization by Entity"])
    timing = QuartusReporting.report_timing(timing_report)
    corners = [table for title, table in timing.items() if title.endswith("Fmax Summary")]
    mhz = [float(cell.split()[0]) for table in corners for cell in table.get("Restricted Fmax", ())]
    if row.empty or not mhz:
        return Reported()
    period_ns = 1000 / min(mhz)
    slacks = timing.get("Multicorner Timing Analysis Summary")
    if (recovery_ns := _slack(slacks, "Recovery")) is not None:  # Fmax leaves out asynchronous resets
        period_ns = max(period_ns, float(timing["Clocks"].iloc[0]["Period"]) - recovery_ns)
    hold_ns = _slack(slacks, "Hold")
    return Reported(
        luts=_total(row, "Combinational ALUTs", "LUT-Only LCs", "LUT/Register LCs"),
        logic_elements=_total(row, "Logic Cells"),
        ffs=_total(row, "Dedicated Logic Registers", "I/O Registers"),
        dsps=_total(row, "DSP Elements", "DSP Blocks", "DSP Blocks needed [=A-B]"),
        brams=_total(row, "M4Ks", "M9Ks", "M10Ks", "M20Ks", "M144Ks"),
        period_ns=period_ns,
        hold_slack_ns=hold_ns,
        violates_hold=min(hold_ns or 0, _slack(slacks, "Removal") or 0) < 0,
    )


def _resources(summary: dict[str, Any]) -> Reported:
    return Reported(luts=summary["lut"], ffs=summary["reg"], dsps=summary["dsp"], brams=summary["blkmem"])


def ise(map_report: str, timing_report: str) -> Reported:
    from edalize.ise_reporting import IseReporting

    title = "Utilization by Hierarchy"
    row = _design_row(IseReporting.report_resources(map_report)[title])
    timing = IseReporting.report_timing(timing_report)
    clocks = [clock for clock in timing["constraint"].values() if clock["paths"] and "min period" in clock]
    if row.empty or not clocks:
        return Reported()
    return replace(
        _resources(IseReporting.report_summary({title: row}, timing)),
        period_ns=max(clock["min period"] for clock in clocks),
        violates_hold=any(clock.get("hold errors") for clock in clocks),
    )


def vivado(utilization_report: str, timing_report: str) -> Reported:
    from edalize.vivado_reporting import VivadoReporting

    resources = VivadoReporting.report_resources(utilization_report)
    return _resources(VivadoReporting.report_summary(resources, VivadoReporting.report_timing(timing_report)))


READERS = {"quartus": quartus, "ise": ise, "vivado": vivado}

if __name__ == "__main__":
    tool, *names = sys.argv[1:]
    try:
        write_record(FIGURES, READERS[tool](*names))
    except Exception as error:  # edalize's readers raise whatever pandas and pyparsing do
        sys.exit(f"ERROR: edalize cannot read {' and '.join(names)}: {type(error).__name__}: {error}")
