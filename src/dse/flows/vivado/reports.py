"""Reading Vivado's text reports. A report that lacks what every such report has raises UnreadableReport."""

import math
import re
from dataclasses import dataclass

from dse.engine.plan import Failure, UnreadableReport
from dse.model.row import Row
from dse.model.status import Status

VERDICTS = {
    Status.DOES_NOT_FIT: r"^ERROR: \[(DRC UTLZ-1|Place 30-(4|484|487|640))\]",
    Status.UNROUTABLE: r"^(ERROR|CRITICAL WARNING|WARNING): \[(Route 35-[23]|Constraints 18-1000)\]",
}
"""What Vivado's log says of a design that it cannot place or route."""

_RESOLUTION_NS = 0.001
_WATTS = {"W": 1.0, "mW": 1e-3, "uW": 1e-6}


def _find(pattern: str, text: str, what: str) -> re.Match[str]:
    if not (match := re.search(pattern, text, re.MULTILINE)):
        raise UnreadableReport(f"the report has no {what}")
    return match


def _number(text: str) -> float | None:
    """Read a number of a report. Return None for NA, inf and a bound such as <0.001."""
    return float(text) if re.fullmatch(r"-?\d+(\.\d+)?", text) else None


def _required_number(text: str) -> float:
    number = _number(text)
    if number is None:
        raise UnreadableReport(f"'{text}' is no number")
    return number


def _cell(label: str, report: str) -> str | None:
    """Return the first cell after the first row of that name."""
    match = re.search(rf"^\| +{label} +\| *(\S+)", report, re.MULTILINE)
    return match[1] if match else None


@dataclass(frozen=True)
class CriticalPath:
    delay_ns: float
    route_pct: float
    logic_levels: int


@dataclass(frozen=True)
class Timing:
    """The timing summary. A figure is None where nothing is constrained."""

    period_ns: float | None
    setup_slack_ns: float | None
    total_negative_slack_ns: float | None
    failing_endpoints: int
    endpoints: int
    hold_slack_ns: float | None
    pulse_width_slack_ns: float | None
    met: bool | None
    path: CriticalPath | None
    shortest_pulse_period_ns: float
    """The shortest period that the primitives' own limits on period and pulse width allow."""


def parse_timing(report: str) -> Timing:
    fields = _find(r"Design Timing Summary[\s\S]*?WNS\(ns\).*\n[\s-]+\n(.*)", report, "timing summary")[1].split()
    if len(fields) != 12:
        raise UnreadableReport(f"the timing summary has {len(fields)} fields, not 12")
    verdict = _find(r"constraints are met|constraints are not met|no user specified timing", report, "verdict")[0]
    clock = re.search(r"^\S+ +\{[\d. ]+\} +([\d.]+) ", report, re.MULTILINE)
    return Timing(
        period_ns=_required_number(clock[1]) if clock else None,
        setup_slack_ns=_number(fields[0]),
        total_negative_slack_ns=_number(fields[1]),
        failing_endpoints=int(_required_number(fields[2])),
        endpoints=int(_required_number(fields[3])),
        hold_slack_ns=_number(fields[4]),
        pulse_width_slack_ns=_number(fields[8]),
        met={"constraints are met": True, "constraints are not met": False}.get(verdict),
        path=_critical_path(report, fields[0]),
        shortest_pulse_period_ns=shortest_pulse_period_ns(report),
    )


def shortest_pulse_period_ns(report: str) -> float:
    limits = re.findall(r"^(Min Period|Low Pulse Width|High Pulse Width)(?: +\S+){3} +([\d.]+) ", report, re.MULTILINE)
    periods = []
    for kind, required in limits:
        required_ns = _required_number(required)
        periods.append(required_ns if kind == "Min Period" else 2 * required_ns)
    return max(periods, default=0)


def _critical_path(report: str, worst_slack: str) -> CriticalPath | None:
    """Find the path with the worst slack. Paths are listed by group, so it need not be the first."""
    for path in re.split(r"^Slack(?: \(\w+\) )?: +", report, flags=re.MULTILINE)[1:]:
        if re.match(rf"{re.escape(worst_slack)}(ns)?\s", path) and not re.search(r"Path Type: +(Hold|Removal)", path):
            delay = _find(r"Data Path Delay: +([\d.]+)ns .* route [\d.]+ns \(([\d.]+)%\)", path, "path delay")
            levels = _find(r"Logic Levels: +(\d+)", path, "levels")
            return CriticalPath(_required_number(delay[1]), _required_number(delay[2]), int(levels[1]))
    return None


def judge(timing: Timing) -> Row:
    """The timing of an implementation that works at some clock. Vivado exits with 0 whatever the slack."""
    period, slack = timing.period_ns, timing.setup_slack_ns
    if timing.met is None or period is None or slack is None or slack >= period:
        raise Failure(Status.UNTIMED, "no path is timed")
    if timing.hold_slack_ns is None or timing.pulse_width_slack_ns is None:
        raise UnreadableReport("the timing summary has no hold or pulse-width slack")
    if timing.hold_slack_ns < 0:
        raise Failure(
            Status.UNROUTABLE,
            f"the routing violates hold time (slack {timing.hold_slack_ns} ns), so it works at no clock",
        )
    if timing.failing_endpoints:
        slack = min(slack, -_RESOLUTION_NS)  # a narrow miss is printed as -0.000
    shortest = max(period - slack, timing.shortest_pulse_period_ns)
    if not timing.met and (shortest < period or math.isclose(shortest, period)):
        raise Failure(Status.UNROUTABLE, "Vivado reports a timing violation that no slower clock is known to mend")
    figures = Row(
        period_ns=shortest, hold_slack_ns=timing.hold_slack_ns, pulse_width_slack_ns=timing.pulse_width_slack_ns
    )
    if timing.path:
        figures |= Row(logic_levels=timing.path.logic_levels, route_pct=timing.path.route_pct)
    return figures


@dataclass(frozen=True)
class Utilization:
    """The resources that the design uses. One that the report has no row for is None."""

    luts: int | None = None
    logic_luts: int | None = None
    memory_luts: int | None = None
    ffs: int | None = None
    slices: int | None = None
    clbs: int | None = None
    brams: float | None = None
    urams: int | None = None
    dsps: int | None = None


def parse_utilization(report: str) -> Utilization:
    def used(label: str) -> float | None:
        cell = _cell(label, report)
        return None if cell is None else _required_number(cell)

    def count(label: str) -> int | None:
        amount = used(label)
        return None if amount is None else round(amount)

    return Utilization(
        luts=count(r"(?:Slice|CLB) LUTs\*?"),
        logic_luts=count("LUT as Logic"),
        memory_luts=count("LUT as Memory"),
        ffs=count("(?:Slice|CLB) Registers"),
        slices=count("Slice"),
        clbs=count("CLB"),
        brams=used("Block RAM Tile"),
        urams=count("URAM"),
        dsps=count("DSPs"),
    )


@dataclass(frozen=True)
class Routing:
    nets: int
    routable: int
    routed: int
    errors: int


def parse_route_status(report: str) -> Routing:
    labels = ("logical nets", "routable nets", "fully routed nets", "nets with routing errors")
    return Routing(*(int(_find(rf"# of {label}\.* *: +(\d+)", report, f"count of {label}")[1]) for label in labels))


@dataclass(frozen=True)
class Power:
    """The power report. A figure that is absent, or below the report's resolution, is None."""

    total_watts: float | None
    dynamic_watts: float | None
    static_watts: float | None
    design_watts: float | None
    """The dynamic power of the instance `dut`."""
    confidence: str | None
    nets_matched: float | None
    """The share of nets whose activity a file gave."""


def parse_power(report: str) -> Power:
    def watts(heading: str, text: str, row: str | None = None) -> float | None:
        """Read a power in watts, whatever unit its table states."""
        if not (unit := re.search(rf"\| +{heading} \((\w+)\)", text)):
            return None
        if unit[1] not in _WATTS:
            raise UnreadableReport(f"the power report has the unknown unit {unit[1]}")
        value = _number(_cell(row or rf"{heading} \(\w+\)", text) or "")
        return value * _WATTS[unit[1]] if value else None

    _find(r"Total On-Chip Power", report, "power summary")
    matched = re.search(r"Design Nets Matched +\| .*\((\d+)/([1-9]\d*)\)", report)
    return Power(
        total_watts=watts("Total On-Chip Power", report),
        dynamic_watts=watts("Dynamic", report),
        static_watts=watts("Device Static", report),
        design_watts=watts("Power", report.rpartition("By Hierarchy")[2], "dut"),
        confidence=_cell("Confidence Level", report),
        nets_matched=int(matched[1]) / int(matched[2]) if matched else None,
    )
