"""The periods of a circuit's clocks, from the worst path that Vivado finds between any two of their edges."""

from collections import defaultdict

from dse.engine.plan import UnreadableReport
from dse.sources.clocks.tree import Clock, ClockTree
from dse.sources.elaboration import Circuit

PATHS = "paths.txt"
"""A line for each path: the place of its clock port, the time that it has, and its slack."""


def net_names(clock: Clock) -> list[str]:
    """What Vivado may call the output of a divider."""
    public = [alias for alias in clock.aliases if not alias.wire.startswith("$")]
    of_buses = [f"dut/{wire}[{position}]" for wire, position in public]
    return [f"dut/{clock.name}", *of_buses, *(f"dut/{wire}" for wire, position in public if not position)]


def shortest_periods_ns(paths: str, given_ns: list[float]) -> dict[int, float]:
    """A path that has half a period, or several, scales the period by that share of its slack."""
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


def clock_notes(circuit: Circuit, tree: ClockTree) -> tuple[str, ...]:
    notes = []
    if tree.is_gated:
        notes.append("Vivado does not time the paths to the enables of clock gates")
    if tree.latches:
        notes.append("where a latch borrows time, Vivado shows no slack, so a shorter period may be met too")
    if len(circuit.clocks) > 1:
        notes.append("the power is scaled by the first clock alone")
    return tuple(notes)
