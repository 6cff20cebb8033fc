"""The default search. Its opening tries what gains most for its time, and then strategies and seeds compete."""

import itertools
from collections.abc import Iterator
from dataclasses import replace
from statistics import fmean

from dse.model.target import Search, Strategy, Trial
from dse.search.clock.base import Batches, Observation, TrialSpace, best, score

DEFAULT_BUDGET = 8
OPENING_TRIALS = 4
"""The fewest trials of the opening, on a flow without timing repair."""
OPENING_CLOCKS = 3
"""On a timing-driven flow, the opening ends by asking the best strategy for this many more clocks."""
MAPPINGS_PER_AREA = 5
"""The mappings with which a search for throughput per area opens, on a flow with timing repair."""
TIMING_DRIVEN_BATCH = 4
"""The size of a batch where each result corrects the next clock. It must not depend on --jobs."""
BATCH = 8
STALE_TRIALS = 8
"""Without a budget of trials, the search ends after this many in a row that gain nothing."""
CONTENDER_MARGIN = 0.04
"""A strategy this close to the best is refined and given seeds. Seeds alone move a result about as far."""
MIN_GAIN = 0.002
CLOCK_FACTORS = (1.05, 1.12, 1.02, 1.25, 1.08, 0.99)
"""Multiples of the best fmax to ask a timing-driven flow for."""
RELAXED_FACTORS = (0.8, 0.6, 0.3, 0.9, 0.7, 0.45)
"""Multiples of a strategy's fmax at which to look for a smaller area."""


def adaptive(space: TrialSpace, search: Search) -> Batches:
    """Propose trials. A batch depends only on earlier results, so a larger budget repeats a smaller one and goes on."""
    race = _Race(space, search)
    if space.timing_driven:  # the first slack says what to ask for
        race.history += yield [Trial(space.probe_mhz, space.default)]
    if not race.area_matters:
        yield from race.timing_driven_opening() if space.timing_driven else race.opening()
        if race.record() and not search.budget and not search.tool_seconds:
            return
    elif space.repairs and not search.max_area:
        yield from race.opening_per_area()
    if space.repairs and not race.untried():
        yield from race.finish_repair_of_leader()
    stale = 0
    while batch := race.next_batch():
        before = race.record()
        race.history += yield batch
        if space.repairs:
            yield from race.finish_repair_of_leader()
        stale = stale + len(batch) if race.record() <= before * (1 + MIN_GAIN) and not race.untried() else 0
        if search.budget is None and stale >= STALE_TRIALS:
            return


class _Race:
    def __init__(self, space: TrialSpace, search: Search) -> None:
        self.space, self.search = space, search
        self.history: list[Observation] = []
        self.repaired: list[Observation] = []
        """The repaired trials. They are not in the history, so that strategies and seeds compete like with like."""
        self.closed: set[tuple[float | None, float | None]] = set()
        """The fmax and area of each netlist whose repair has ended for good."""
        self.area_matters = search.objective == "throughput-per-area" or search.max_area is not None

    def top(self) -> float:
        return max((score(seen, self.search) for seen in self.history), default=0)

    def record(self) -> float:
        return max([self.top(), *(score(seen, self.search) for seen in self.repaired)])

    def opening(self) -> Batches:
        """Run the first trials. For the same time, repair gains more than a new mapping, and that more than a seed."""
        if self.space.repairs:
            self.history += yield [Trial(self.clock(), self.space.default)]
            if leader := self.leader():
                self.repaired += yield [replace(leader.trial, repairs=1)]
            return
        quick = [strategy for strategy in self.untried() if self.is_quick(strategy)]
        self.history += yield [Trial(self.clock(), strategy.name) for strategy in quick]
        if self.top() and (seeds := list(itertools.islice(self.variations(), max(0, OPENING_TRIALS - len(quick))))):
            self.history += yield seeds

    def opening_per_area(self) -> Batches:
        """Map with the first strategies, repair the two best, as repair reorders them, and the winner again."""
        quick = [each for each in self.space.strategies if self.is_quick(each)]
        self.history += yield [Trial(self.clock(), each.name) for each in quick[:MAPPINGS_PER_AREA]]
        distinct = {(seen.fmax_mhz, seen.area): seen for seen in reversed(self.history) if score(seen, self.search)}
        leaders = sorted(distinct.values(), key=lambda seen: -score(seen, self.search))[:2]
        if leaders:
            self.repaired += yield [replace(seen.trial, repairs=1) for seen in leaders]
        if winner := best(self.repaired, self.search):
            self.repaired += yield [replace(winner.trial, repairs=2)]

    def timing_driven_opening(self) -> Batches:
        """Try the quick strategies at a hard clock, the default among them, as its probe was an easy one."""
        if not self.top():
            return
        others = [strategy.name for strategy in self.untried() if not strategy.slow and not self.refines(strategy)]
        names = [self.space.default, *others]
        for start in range(0, len(names), TIMING_DRIVEN_BATCH):
            self.history += yield [Trial(self.clock(), name) for name in names[start : start + TIMING_DRIVEN_BATCH]]
        if leader := self.leader():
            self.history += yield list(itertools.islice(self.variations_of(leader.trial.strategy), OPENING_CLOCKS))

    def leader(self) -> Observation | None:
        """The best netlist whose repair has not ended."""
        return best((seen for seen in self.history if (seen.fmax_mhz, seen.area) not in self.closed), self.search)

    def finish_repair_of_leader(self) -> Batches:
        if leader := self.leader():
            # A second seed runs beside the first of these, so that even a small budget shows the spread.
            beside = [] if self.closed else list(itertools.islice(self.variations_of(leader.trial.strategy), 1))
            self.closed.add((leader.fmax_mhz, leader.area))
            yield from self.repair(leader, beside)

    def repair(self, leader: Observation, beside: list[Trial]) -> Batches:
        """Rounds of timing repair, after any that the netlist has had, for as long as they gain."""
        earlier = [seen for seen in self.repaired if replace(seen.trial, repairs=0) == leader.trial]
        if not all(score(seen, self.search) for seen in earlier):
            return
        reached = max(score(seen, self.search) for seen in [leader, *earlier])
        for rounds in itertools.count(len(earlier) + 1):
            seen, *others = yield [replace(leader.trial, repairs=rounds), *beside]
            self.repaired.append(seen)
            self.history += others
            beside, value = [], score(seen, self.search)
            if value <= reached * (1 + MIN_GAIN):
                return
            reached = value

    def results(self, name: str) -> list[Observation]:
        return [seen for seen in self.history if seen.trial.strategy == name]

    def clock(self) -> float:
        fastest = max((seen.fmax_mhz or 0 for seen in self.history), default=0)
        return round(fastest * CLOCK_FACTORS[0], 2) if fastest and self.space.timing_driven else self.space.probe_mhz

    def contends(self, name: str) -> bool:
        return any(score(seen, self.search) >= self.top() * (1 - CONTENDER_MARGIN) for seen in self.results(name))

    def is_quick(self, strategy: Strategy) -> bool:
        """Whether a strategy may run early. The default may, even if it is slow."""
        return not strategy.slow or strategy.name == self.space.default

    def refines(self, strategy: Strategy) -> bool:
        return any(other.name == strategy.after for other in self.space.strategies)

    def untried(self) -> list[Strategy]:
        """Strategies that are still worth a first run."""
        found = []
        for strategy in self.space.strategies:
            if self.results(strategy.name):
                continue
            if strategy.goal == "area" and not self.area_matters and strategy.name != self.space.default:
                continue
            if not self.refines(strategy) or self.contends(strategy.after or ""):
                found.append(strategy)
        if self.search.max_area and self.history and not self.top():
            found.sort(key=lambda strategy: strategy.goal != "area")
        return found

    def next_batch(self) -> list[Trial]:
        width = max(TIMING_DRIVEN_BATCH if self.space.timing_driven else BATCH, len(self.history) // 3)
        untried = self.untried()
        quick = [Trial(self.clock(), s.name) for s in untried if self.is_quick(s)]
        slow = [Trial(self.clock(), s.name) for s in untried if not self.is_quick(s)]
        if not any(seen.fmax_mhz for seen in self.history):
            return (quick or slow)[:width]
        # The turns of the slow strategies, and of the dropped ones, go to the leaders first: those runs are cheaper.
        variations = self.variations()
        turns = max(0, len(self.space.strategies) - len(self.history) - len(quick))
        if self.space.repairs and quick and not self.closed:  # the leader's repair comes before any seed
            return quick[:width]
        batch: dict[Trial, None] = {}
        for trial in itertools.chain(quick, itertools.islice(variations, turns), slow, variations):
            batch[trial] = None
            if len(batch) == width:
                break
        return list(batch)

    def variations(self) -> Iterator[Trial]:
        """Other clocks and seeds for the leaders, the best of them most often."""
        measured = [s for s in self.space.strategies if any(seen.fmax_mhz for seen in self.results(s.name))]
        leaders = sorted(measured, key=self.promise, reverse=True)
        leaders = [s for s in leaders if self.contends(s.name)][:3] or leaders[:1]
        streams = [self.variations_of(strategy.name) for strategy in leaders]
        turns = [streams[n] for n in (0, 1, 0, 2) if n < len(streams)]
        while trials := [trial for stream in turns if (trial := next(stream, None))]:
            yield from trials

    def promise(self, strategy: Strategy) -> float:
        """Rate a strategy between its mean and its best, as one lucky seed says little, or else by its area."""
        results = self.results(strategy.name)
        if scores := [value for seen in results if (value := score(seen, self.search))]:
            return (fmean(scores) + max(scores)) / 2 * (0.98 if strategy.slow else 1)
        return -min(seen.area or float("inf") for seen in results)

    def variations_of(self, name: str) -> Iterator[Trial]:
        results = self.results(name)
        asked = {seen.trial for seen in results}
        fmax = max(seen.fmax_mhz or 0 for seen in results)
        clocks = []
        if self.area_matters and name in self.space.relaxing:
            first = next(seen.fmax_mhz for seen in results if seen.fmax_mhz)
            clocks += [first * factor for factor in RELAXED_FACTORS]
        if self.space.timing_driven:
            clocks += [fmax * factor for factor in CLOCK_FACTORS]
        winner = best(results, self.search) or results[0]
        seeds = itertools.count(2) if self.space.seeded else ()
        by_clock = (Trial(round(mhz, 2), name) for mhz in clocks if mhz >= 0.01)
        by_seed = (Trial(winner.trial.mhz, name, seed) for seed in seeds)
        return (trial for trial in itertools.chain(by_clock, by_seed) if trial not in asked)
