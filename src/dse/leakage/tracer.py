"""Power traces: the energy of the nets' toggles over time, for many traces side by side."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from dse.leakage.jobs import TracesJob
from dse.leakage.stimulus import Flags, SeededLanes, Stimulus
from dse.liberty.tables import Floats
from dse.power.events import EventLoop
from dse.power.timed_netlist import TimedNetlist
from dse.sim.jit import Integers
from dse.sim.simulator import Nets, Simulator
from dse.sim.trace import Bits

_NETS_AT_ONCE = 300_000
_MOST_NETS_AT_ONCE = 2_000_000
_EFFICIENT_LANES = 25
"""With fewer traces side by side, numpy spends its time on finding each net. Only memory makes them fewer."""


@dataclass(frozen=True)
class Setup:
    """All that is needed to simulate any trace of a netlist."""

    simulator: Simulator
    """In the state in which every trace begins."""
    stimulus: Stimulus
    end: int
    """The row after a trace's last."""
    prices: Integers
    """The energy of a toggle of each net, in units of `unit_joules`. Whole numbers keep a constant sample constant."""
    unit_joules: float
    netlists: list[TimedNetlist]
    """The netlist of each phase of the clocks. There is none for traces without delays."""
    phases: list[int]
    """The phase of each row."""
    sources: Nets
    samples: int
    ticks_per_sample: int


@dataclass(frozen=True)
class Scale:
    """Fits each column of the traces into the 16 bits that SCALib takes."""

    offsets: NDArray[np.int64]
    steps: NDArray[np.int64]

    @staticmethod
    def of(pilot: Integers) -> "Scale":
        """The scale with room for eight times the pilot's range either way."""
        low, high = pilot.min(axis=0).astype(np.int64), pilot.max(axis=0).astype(np.int64)
        return Scale((low + high) // 2, 1 + 8 * (high - low) // np.iinfo(np.int16).max)

    def applied(self, traces: Integers) -> NDArray[np.int16]:
        limits = np.iinfo(np.int16)
        return np.asarray(((traces - self.offsets) // self.steps).clip(limits.min, limits.max), np.int16)


class Tracer:
    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        self._nets = len(setup.netlists[0].table_starts) if setup.netlists else len(setup.prices)
        self._loops: dict[tuple[int, int], EventLoop] = {}
        self.work = 0
        """The nets and events that it has gone through so far."""

    def traces(self, job: TracesJob) -> Iterator[tuple[Flags, Integers]]:
        """Yield the job's traces in groups: whether each is of the random class, and a row of energies for each."""
        for lanes in self._groups(job):
            steps = np.stack([self._energy(*change, by_net=False) for change in self._changes(lanes)], axis=1)
            samples = steps.reshape(len(steps), -1)
            sums = [steps.sum(axis=2, dtype=np.int32)] if self._setup.samples > 1 else []
            yield lanes.is_random, np.hstack([samples, *sums])

    def shares_of_nets(self, job: TracesJob, step: int, samples: slice, order: int) -> Floats:
        """Each net's part of the difference between the classes' means, or variances, in some samples of a step.

        A net's part of a variance is its covariance with the sum of all nets, so the parts add up to 1.
        """
        row, nets = self._setup.stimulus.first_measured + step, len(self._setup.prices)
        counts, sums, products = np.zeros((2, 1)), np.zeros((2, nets)), np.zeros((2, nets))
        for lanes in self._groups(job):
            change = next(change for change in self._changes(lanes) if change[0] == row)
            energies = self._energy(*change, by_net=True)[:, :nets, samples].sum(axis=2, dtype=float)
            classes = np.array([~lanes.is_random, lanes.is_random], float)
            counts += classes.sum(axis=1, keepdims=True)
            sums += classes @ energies
            products += (classes * energies.sum(axis=1)) @ energies
        means = sums / counts
        fixed, at_random = means if order == 1 else products / counts - means * means.sum(axis=1, keepdims=True)
        return np.asarray((fixed - at_random) / ((fixed - at_random).sum() or 1))

    def _groups(self, job: TracesJob) -> Iterator[SeededLanes]:
        most = max(1, _NETS_AT_ONCE // self._nets, min(_EFFICIENT_LANES, _MOST_NETS_AT_ONCE // self._nets))
        for done in range(0, job.count, most):
            yield SeededLanes(replace(job, first=job.first + done, count=min(most, job.count - done)))

    def _changes(self, lanes: SeededLanes) -> Iterator[tuple[int, Bits, Bits]]:
        """Yield each measured row, with the nets before it and at its end."""
        setup, first = self._setup, self._setup.stimulus.first_measured
        before = np.zeros(0, np.uint8)
        for row, values in zip(range(setup.end), setup.stimulus.run(setup.simulator, lanes), strict=False):
            if row >= first - 1:
                after = values[setup.sources] if setup.netlists else values.copy()
                if row >= first:
                    yield row, before, after
                before = after

    def _energy(self, row: int, before: Bits, after: Bits, by_net: bool) -> Integers:
        """The energy in one row, with an axis for the traces, then one for the nets if asked, and one for time."""
        setup, lanes = self._setup, before.shape[1]
        self.work += lanes * self._nets
        if not setup.netlists:
            energies = ((before ^ after) == 1).T * setup.prices
            return np.asarray(energies if by_net else energies.sum(axis=1), np.int32)[..., None]
        phase = setup.phases[row]
        netlist = setup.netlists[phase]
        nets = len(netlist.table_starts)
        if (phase, lanes) not in self._loops:
            self._loops[phase, lanes] = EventLoop(netlist.gates.side_by_side(lanes, netlist.clock), netlist.clock)
        loop = self._loops[phase, lanes]
        starts = np.tile(netlist.table_starts, (lanes, 1))
        starts[:, netlist.before], starts[:, netlist.after] = before.T, after.T
        self.work -= loop.events
        loop.raise_clock(starts.ravel())
        self.work += loop.events
        prices = np.tile(np.pad(setup.prices, (0, nets - len(setup.prices))), lanes)
        rows = np.arange(lanes * nets, dtype=np.int32) if by_net else np.arange(lanes, dtype=np.int32).repeat(nets)
        sums = loop.energy_by_time(prices, rows, setup.samples, setup.ticks_per_sample)
        return sums.reshape(lanes, nets, -1) if by_net else sums
