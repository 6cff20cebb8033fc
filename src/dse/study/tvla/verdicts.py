"""Runs a netlist's traces batch by batch, tests them, and confirms a leak on a second set."""

import asyncio
import time
from collections import deque
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from dse.engine.engine import Engine
from dse.engine.plan import Blob
from dse.leakage.jobs import SourcesJob, TraceSet, TracesJob
from dse.leakage.plans import Prepared
from dse.leakage.statistics import Batch, TTest, confirming_threshold, threshold
from dse.liberty.tables import Floats
from dse.model.leakage import TvlaSettings, Verdict
from dse.study.tvla.naming import Netlist

_FEWEST_TO_CONFIRM = 1000
_MOST_BATCHES_TO_NAME = 8
_SECONDS_BETWEEN_LINES = 10

OnBatch = Callable[[int, Batch], None]
"""Takes the number of a batch's first trace, and the batch."""


class Tester:
    def __init__(
        self, engine: Engine, prepared: Prepared, settings: TvlaSettings, say: Callable[[str], None], priority: int
    ) -> None:
        """`say` is told of the progress. A test with a higher priority gets the cores first."""
        self._engine = engine
        self._prepared = prepared
        self._settings = settings
        self._say = say
        self._priority = priority
        self._last_line = time.monotonic()
        self.threshold = threshold(prepared.layout.columns, settings.traces)

    async def verdicts(self, netlist: Netlist, save: OnBatch | None) -> list[Verdict]:
        """The verdict at each order. A design that leaks at one order is not secure at a higher one."""
        test = await self._run("first", self._settings.traces, save)
        first, *higher = [await self._verdict(test, order, netlist) for order in range(1, self._settings.order + 1)]
        for index, verdict in enumerate(higher):
            if first.traces_to_leak and not verdict.leaks:
                note = "it leaks at order 1 already"
                higher[index] = replace(verdict, leaks=True, traces_to_leak=first.traces_to_leak, note=note)
        return [first, *higher]

    async def _verdict(self, test: TTest, order: int, netlist: Netlist) -> Verdict:
        layout, t, progress = self._prepared.layout, test.t()[order - 1], test.progress(order)
        shown, in_samples = t.round(2).tolist(), layout.steps * layout.samples
        rounded = [(count, round(highest, 2)) for count, highest in progress]
        verdict = Verdict(order, shown[:in_samples], shown[in_samples:], rounded, leaks=False)
        if abs(t).max() <= self.threshold:
            return verdict
        below = [count for count, highest in progress if highest <= threshold(layout.columns, count)]
        needed = next(count for count, _ in progress if count > max(below, default=0))
        enough = min(test.count, max(_FEWEST_TO_CONFIRM, 4 * needed))
        for count in dict.fromkeys([enough, test.count]):
            if (column := await self._confirmed(t, order, count)) is not None:
                traces = TracesJob(self._settings.seed, "second", 0, min(count, _MOST_BATCHES_TO_NAME * layout.batch))
                shares = await self._engine.drive(self._prepared.sources(SourcesJob(traces, column, order)))
                nets, instances = await self._engine.drive(netlist.name(shares))
                cycle = layout.cycle_of_step[layout.step_of(column)]
                return replace(
                    verdict, leaks=True, traces_to_leak=needed, worst_cycle=cycle, nets=nets, instances=instances
                )
        return replace(verdict, note="a second set does not confirm the samples above the threshold. Run more traces")

    async def _confirmed(self, t: Floats, order: int, count: int) -> int | None:
        """The worst column that a second set of that many traces also finds to leak, in the same direction."""
        again = (await self._run("second", count)).t()[order - 1]
        is_suspect = abs(t) > self.threshold
        is_confirmed = is_suspect & (np.sign(t) * again > confirming_threshold(int(is_suspect.sum()), count))
        return int((abs(t) * is_confirmed).argmax()) if is_confirmed.any() else None

    async def _run(self, trace_set: TraceSet, count: int, save: OnBatch | None = None) -> TTest:
        """Test the set's first traces. Batches run side by side, and are taken in order."""
        size, test = self._prepared.layout.batch, TTest(self._settings.order)
        firsts = deque(range(0, count, size))
        running: deque[asyncio.Task[Blob]] = deque()
        try:
            while firsts or running:
                while firsts and len(running) < 2 * self._engine.slots:
                    first = firsts.popleft()
                    job = TracesJob(self._settings.seed, trace_set, first, min(size, count - first))
                    running.append(asyncio.create_task(self._engine.drive(self._prepared.traces(job), self._priority)))
                batch = Batch.read(self._engine.cache.read(await running.popleft()))
                if save:
                    save(test.count, batch)
                await asyncio.to_thread(test.add, batch)  # in the main thread, SCALib would take over Ctrl-C
                self._show_progress(trace_set, test.count, count)
        finally:
            for task in running:
                task.cancel()
        return test

    def _show_progress(self, trace_set: TraceSet, done: int, count: int) -> None:
        is_first = trace_set == "first"
        if (is_first and done == count) or time.monotonic() > self._last_line + _SECONDS_BETWEEN_LINES:
            self._last_line = time.monotonic()
            self._say(f"{done:,} of {count:,} traces{'' if is_first else ', to confirm a leak'}")
