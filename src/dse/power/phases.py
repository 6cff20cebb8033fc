"""The timed netlists of a design that is simulated by steps.

An open latch passes glitches on, as a gate does. Latches that are never open together may form loops, which the event
loop cannot follow. So there is a timed netlist for each combination of the clock ports' levels.
"""

from collections.abc import Collection

import numpy as np

from dse.power.instances import CellGroup
from dse.power.replay import Replay
from dse.power.sta_files import Delays
from dse.power.timed_netlist import Steps, TimedNetlist, timed_netlist
from dse.sim.stepping import StepSimulator


def timed_netlists(
    simulator: StepSimulator,
    groups: list[CellGroup],
    delays: Delays,
    replay: Replay,
    ideal_clocks: bool,
    macros: Collection[str],
) -> list[TimedNetlist]:
    """One for each of the replay's phases."""

    def with_open(latches: frozenset[int]) -> TimedNetlist:
        steps = Steps(latches, ideal_clocks, macros)
        return timed_netlist(simulator, groups, delays, replay.sources, None, steps)

    built: dict[frozenset[int], TimedNetlist] = {}
    netlists = []
    for is_open in replay.open_latches:
        latches = frozenset(simulator.stored_nets[np.flatnonzero(is_open)].tolist())
        if latches not in built:
            built[latches] = with_open(latches)
        if built[latches].has_a_loop:  # the latches then only launch their final values, as flip-flops do
            built[latches] = with_open(frozenset())
        netlists.append(built[latches])
    return netlists
