"""Reading what OpenSTA's `report_checks` prints."""

import math
import re

from dse.engine.plan import Failure, UnreadableReport
from dse.model.row import Row
from dse.model.status import Status

TIMING_PERIOD_NS = 10
"""The clock of the timing run. With one clock edge, slack at any other period follows by subtraction."""

_SLACK = re.compile(r"^\s*(-?\d+\.?\d*)\s+slack \(", re.MULTILINE)
_STAGE = re.compile(r"^\s*-?[\d.]+\s+(-?[\d.]+) [v^] ", re.MULTILINE)
_FLIP_FLOP_STAGES = 3
"""A path lists the launching flip-flop's clock and output pins, a line for each gate, then the capturing pin."""


def parse_timing(report: str, time_unit_ns: float) -> Row:
    """The period and the logic levels, from the worst path of any path group."""
    if "dse: timing done" not in report:
        raise UnreadableReport("the timing report is incomplete")
    slack_ns = worst_path(report)[0] * time_unit_ns
    if slack_ns >= TIMING_PERIOD_NS:
        raise Failure(Status.UNTIMED, "no path is timed")
    return Row(period_ns=TIMING_PERIOD_NS - slack_ns, logic_levels=logic_levels(report))


def report_of_clock(log: str, place: int) -> str:
    """The part of the log that holds the paths of the clock port at that place."""
    return log.partition(f"dse: period {place} ")[2].partition("dse: period")[0]


def logic_levels(report: str) -> int:
    """Those of the worst path."""
    stages = _STAGE.findall(worst_path(report)[1].partition("data arrival time")[0])
    return max(0, len(stages) - _FLIP_FLOP_STAGES)


def worst_path(report: str) -> tuple[float, str]:
    """The least slack, and the text of its path."""
    paths = [(float(slack[1]), path) for path in report.split("Startpoint:")[1:] if (slack := _SLACK.search(path))]
    return min(paths, default=(math.inf, ""))
