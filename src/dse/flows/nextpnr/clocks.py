"""The clocks of a circuit on an FPGA: their nets in the measuring wrapper, and their periods in nextpnr's report."""

import re
from collections import defaultdict

from dse.engine.plan import Failure
from dse.flows.clock_periods import limiting_clock, tree_of
from dse.flows.nextpnr.report import ClockedPath
from dse.flows.wrapper_clocks import clock_input
from dse.model.status import Status
from dse.netlist.clock_logic.jobs import Taps, divided_clock
from dse.sources.clocks.tree import ClockTree, Edge
from dse.sources.elaboration import Circuit
from dse.sources.refusals import format_names

_OWN_NAME = re.compile(r"(?<![A-Za-z0-9])(?:dse_(?:divided|gated)_\d+|clk\d*)(?![A-Za-z0-9])")


def clock_net(tree: ClockTree, edge: Edge) -> str:
    return divided_clock(edge.clock) if edge.clock in tree.divided else clock_input(edge.clock)


def _edge(event: str, tree: ClockTree, taps: Taps) -> Edge:
    """`event` is like `posedge $glbnet$clk$TRELLIS_IO_IN`."""
    places = {clock_input(place): place for place in range(len(tree.ports))} | taps.clocks
    kind, _, net = event.partition(" ")
    name = _OWN_NAME.search(net)
    if not name and net.startswith("_") and len(places) == 1:  # the net behind the clock buffer of a Xilinx wrapper
        return Edge(0, rising=kind == "posedge")
    if not name or name[0] not in places:
        raise Failure(Status.ERROR, f"nextpnr has timed a clock that dse does not know ({net}), so a period is unsure")
    return Edge(places[name[0]], rising=kind == "posedge")


def _periods_needed(paths: list[ClockedPath], tree: ClockTree, taps: Taps) -> dict[int, tuple[float, ClockedPath]]:
    """For each clock port, the period that its worst path needs, and that path.

    nextpnr takes a divided or gated clock for an unrelated one, but lists the longest path between any two edges.
    """
    by_port = defaultdict(list)
    for path in paths:
        launch, capture = _edge(path.launch, tree, taps), _edge(path.capture, tree, taps)
        port = tree.clocks[launch.clock].port
        if port == tree.clocks[capture.clock].port:
            by_port[port].append((path.delay_ns / tree.periods_between(launch, capture), path))
    return {port: max(needed, key=lambda each: each[0]) for port, needed in by_port.items()}


def periods_and_critical_path(
    paths: list[ClockedPath], circuit: Circuit, taps: Taps
) -> tuple[dict[int, float], ClockedPath]:
    """The period of each clock port, and the path that sets the row's."""
    needed = _periods_needed(paths, tree_of(circuit), taps)
    periods_ns = {place: period_ns for place, (period_ns, _) in needed.items()}
    _, critical = needed[limiting_clock(circuit, periods_ns)]
    return periods_ns, critical


def clock_notes(tree: ClockTree, taps: Taps) -> tuple[str, ...]:
    notes = []
    if taps.as_enables:
        notes.append(f"an FPGA has no latch, so the gated clock of {format_names(taps.as_enables)} became an enable")
    if taps.is_gated:
        notes.append("nextpnr does not time the paths to the enables of clock gates")
    if tree.divided:
        names = format_names([clock.name for clock in tree.divided.values()])
        notes.append(f"nextpnr leaves out how much later than its source the divided clock {names} arrives")
    return tuple(notes)
