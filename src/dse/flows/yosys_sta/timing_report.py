"""Reading what OpenSTA's `report_checks` prints."""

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
    paths = []
    for path in report.split("Startpoint:")[1:]:
        if slack := _SLACK.search(path):
            paths.append((float(slack[1]) * time_unit_ns, path))
    slack_ns, worst_path = min(paths, default=(TIMING_PERIOD_NS, ""))
    if slack_ns >= TIMING_PERIOD_NS:
        raise Failure(Status.UNTIMED, "no path is timed")
    stages = _STAGE.findall(worst_path.partition("data arrival time")[0])
    return Row(period_ns=TIMING_PERIOD_NS - slack_ns, logic_levels=len(stages) - _FLIP_FLOP_STAGES)
