"""The columns of the results table, each declared once with its type, unit and better direction."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Literal

Row = dict[str, Any]
"""One row by column name. An unknown value is None or absent, never 0."""

PARAMETER_PREFIX = "param_"
ROW_KEY = ("design", "target", "constraint")


class Status(StrEnum):
    MET = "met"
    MISSED = "missed"
    UNTIMED = "untimed"
    DOES_NOT_FIT = "does-not-fit"
    UNROUTABLE = "unroutable"
    VERIFY_FAILED = "verify-failed"
    ERROR = "error"
    TIMEOUT = "timeout"
    UNAVAILABLE = "unavailable"


MEASURED = (Status.MET, Status.MISSED)
FAULTS = (Status.ERROR, Status.TIMEOUT, Status.UNAVAILABLE)
"""These say nothing about a design's figures."""


@dataclass(frozen=True)
class Column:
    name: str
    kind: type[str] | type[int] | type[float]
    label: str
    unit: str = ""
    """`{area_unit}` stands for the row's own unit of area."""
    better: Literal["higher", "lower"] | None = None


COLUMNS = {
    column.name: column
    for column in (
        Column("design", str, "Design"),
        Column("target", str, "Target"),
        Column("constraint", str, "Constraint"),
        Column("strategy", str, "Strategy"),
        Column("seed", int, "Seed"),
        Column("run_id", str, "Run ID"),
        Column("status", str, "Status"),
        Column("verified", str, "Verified"),
        Column("stage", str, "Stage"),
        Column("requested_mhz", float, "Requested clock", "MHz"),
        Column("fmax_mhz", float, "Fmax", "MHz", "higher"),
        Column("period_ns", float, "Period", "ns", "lower"),
        Column("slack_ns", float, "Slack", "ns"),
        Column("logic_levels", int, "Logic levels"),
        Column("route_pct", float, "Routing share", "%"),
        Column("cycles", float, "Cycles"),
        Column("bits", float, "Bits"),
        Column("latency_ns", float, "Latency", "ns", "lower"),
        Column("throughput_gbps", float, "Throughput", "Gbps", "higher"),
        Column("area", float, "Area", "{area_unit}", "lower"),
        Column("area_unit", str, "Area unit"),
        Column("area_um2", float, "Cell area", "µm²", "lower"),
        Column("luts", int, "LUTs", "", "lower"),
        Column("ffs", int, "Flip-flops", "", "lower"),
        Column("dsps", int, "DSP blocks", "", "lower"),
        Column("brams", float, "Block RAMs", "", "lower"),
        Column("power_mw", float, "Power", "mW", "lower"),
        Column("dynamic_mw", float, "Dynamic power", "mW", "lower"),
        Column("leakage_mw", float, "Leakage", "mW", "lower"),
        Column("power_clock_mhz", float, "Power clock", "MHz"),
        Column("activity", str, "Activity"),
        Column("activity_coverage", float, "Activity coverage"),
        Column("throughput_per_area", float, "Throughput per area", "Mbps/{area_unit}", "higher"),
        Column("energy_pj_per_bit", float, "Energy per bit", "pJ/bit", "lower"),
        Column("architecture", str, "Architecture"),
        Column("latency_cycles", float, "Latency in cycles"),
        Column("core_cycles", float, "Core cycles"),
        Column("interface_cycles", float, "Interface cycles"),
        Column("slices", int, "Slices", "", "lower"),
        Column("clbs", int, "CLBs", "", "lower"),
        Column("hold_slack_ns", float, "Hold slack", "ns"),
        Column("pulse_width_slack_ns", float, "Pulse-width slack", "ns"),
        Column("tool_mhz", float, "Clock given to the tools", "MHz"),
        Column("trials", int, "Trials"),
        Column("default_fmax_mhz", float, "Fmax of the default strategy", "MHz"),
        Column("seeds", int, "Seeds tried"),
        Column("seed_median_mhz", float, "Median over seeds", "MHz"),
        Column("seed_spread_pct", float, "Spread over seeds", "%"),
        Column("note", str, "Note"),
        Column("repairs", int, "Rounds of timing repair"),
    )
}


def derived(row: Row) -> Row:
    """The figures that follow from a row's period, cycles, bits, area and power, where those are known."""
    period, cycles, bits = row.get("period_ns"), row.get("cycles"), row.get("bits")
    figures: Row = {}
    if period:
        figures["fmax_mhz"] = 1000 / period
    if period and cycles:
        figures["latency_ns"] = (row.get("latency_cycles") or cycles) * period
    if period and cycles and bits:
        figures["throughput_gbps"] = bits / (cycles * period)
        if row.get("area"):
            figures["throughput_per_area"] = 1000 * figures["throughput_gbps"] / row["area"]
    if cycles and bits and row.get("power_mw") and row.get("power_clock_mhz"):
        figures["energy_pj_per_bit"] = 1000 * row["power_mw"] * cycles / (bits * row["power_clock_mhz"])
    return figures
