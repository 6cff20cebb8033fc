"""How often each net switches more than a simulation without delays shows, from all cycles or a sample of them."""

from dataclasses import dataclass

import numpy as np

from dse.liberty.tables import Floats
from dse.power.events import EventLoop
from dse.power.replay import Replay
from dse.power.timed_netlist import TimedNetlist
from dse.sim.jit import Integers

SEED = 2013
AIM = 0.02
"""Sampling ends when two standard errors are this share of the dynamic energy."""
MAX_EVENTS = 200_000_000
CYCLES_PER_ROUND = 64
SHORT_CHANGES = 1_000_000
"""A stimulus that changes no more nets than this, in all its cycles together, is simulated whole."""


@dataclass(frozen=True)
class Glitches:
    toggles: Floats
    """How many toggles the delays add to each net in the mean cycle."""
    uncertainty: float = 0
    """Two standard errors, as a share of the dynamic energy."""


class GlitchSimulator:
    def __init__(self, netlists: list[TimedNetlist], replay: Replay) -> None:
        """There is a netlist for each of the replay's phases."""
        self.netlists = netlists
        self._replay = replay
        self._nets = len(replay.activity.toggles)
        self._active_cycles = np.flatnonzero(replay.changes).tolist()
        """Nothing glitches in a cycle in which nothing changes."""
        self._loops = [EventLoop(netlist.gates, netlist.clock) for netlist in netlists]

    @property
    def events(self) -> int:
        """How many events have been simulated so far."""
        return sum(loop.events for loop in self._loops)

    def in_cycle(self, cycle: int) -> Integers:
        """Each net's toggles, without the one that leaves it changed."""
        before, after = self._replay.source_values(cycle - 1), self._replay.source_values(cycle)
        phase = self._replay.phases[cycle]
        toggles = self._loops[phase].raise_clock(self.netlists[phase].table_starts_for(before, after))[: self._nets]
        return toggles & ~1

    def in_all_cycles(self) -> Glitches:
        toggles = np.zeros(self._nets, np.int64)
        for cycle in self._active_cycles:
            toggles += self.in_cycle(cycle)
        return Glitches(toggles / self._replay.counted_cycles)

    def estimate(self, joules_per_toggle: Floats) -> Glitches:
        """Simulate ever more cycles until the mean energy is known to AIM, or MAX_EVENTS have run.

        Cycles are drawn from the whole stimulus, each with a chance in proportion to the nets that it changes, and
        weighted by the inverse of that chance. So a few busy cycles among many idle ones are not missed.
        """
        changes, active = self._replay.changes, len(self._active_cycles)
        if changes.sum() <= SHORT_CHANGES:
            return self.in_all_cycles()
        chances = changes / changes.sum()
        zero_delay_joules = float(joules_per_toggle @ self._replay.activity.toggles)
        rng = np.random.default_rng(SEED)
        toggles = np.zeros(self._nets)
        joules: list[float] = []
        events_per_draw = 0.0
        while True:
            if len(joules) >= active and self.events + active * events_per_draw <= MAX_EVENTS:
                return self.in_all_cycles()
            for cycle in rng.choice(len(chances), CYCLES_PER_ROUND, p=chances):
                weighted = self.in_cycle(cycle) / (chances[cycle] * self._replay.counted_cycles)
                toggles += weighted
                joules.append(float(joules_per_toggle @ weighted))
                if self.events > MAX_EVENTS and len(joules) > 1:
                    break
            events_per_draw = self.events / len(joules)
            error_joules = 2 * float(np.std(joules, ddof=1)) / len(joules) ** 0.5
            uncertainty = error_joules / abs(zero_delay_joules + float(np.mean(joules))) if error_joules else 0
            if uncertainty <= AIM or self.events > MAX_EVENTS:
                return Glitches(toggles / len(joules), uncertainty)
