"""The periods of a circuit's clocks, from the worst path that Vivado finds between any two of their edges."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator

from dse.engine.plan import UnreadableReport
from dse.flows.clock_logic import enable_notes
from dse.flows.constraints.wrapper import clock_input
from dse.flows.vivado.reports import shortest_pulse_period_ns
from dse.netlist.clock_logic.jobs import Taps
from dse.sources.clocks.tree import Clock, ClockTree

PATHS = "paths.txt"
"""A line for each path: the index of its clock port, the time that it has, and its slack."""


def net_names(clock: Clock, path_of: Callable[[str], str]) -> list[str]:
    """Return the names that Vivado may give the output of a divider."""
    public = [alias for alias in clock.aliases if not alias.wire.startswith("$")]
    of_buses = [f"{path_of(wire)}[{position}]" for wire, position in public]
    return [path_of(clock.name), *of_buses, *(path_of(wire) for wire, position in public if not position)]


def shortest_periods_ns(paths: str, given_ns: list[float]) -> dict[int, float]:
    """Read each clock port's period from PATHS. Slack counts in proportion to the time that its path has."""
    needed = defaultdict(list)
    for line in paths.splitlines():
        try:
            port, available_ns, slack_ns = map(float, line.split())
            period_ns = given_ns[int(port)]
        except (ValueError, IndexError) as error:
            raise UnreadableReport(f"{PATHS} holds '{line}'") from error
        available_ns = available_ns or period_ns / 2  # to a latch that opens as the path begins
        needed[int(port)].append(period_ns * (1 - slack_ns / available_ns))
    return {port: max(periods) for port, periods in needed.items()}


def pulse_periods_ns(report: str, tree: ClockTree) -> Iterator[tuple[int, float]]:
    """Yield for each clock the index of its port, and the shortest period there that its primitives allow."""
    sections = dict(re.findall(r"^Clock Name: +(\S+)(.*?)(?=^Clock Name:|\Z)", report, re.MULTILINE | re.DOTALL))
    for index, clock in enumerate(tree.clocks):
        high = clock.fall - clock.rise
        if least_ns := shortest_pulse_period_ns(sections.get(clock_input(index), "")):
            yield clock.port, least_ns / min(high, clock.period - high)


def clock_notes(tree: ClockTree, taps: Taps) -> tuple[str, ...]:
    if tree.latches and not taps.as_enables:
        return ("where a latch borrows time, Vivado shows no slack, so a shorter period may be met too",)
    return enable_notes(taps)
