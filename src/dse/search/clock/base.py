"""The types that a clock search works with. It knows no tool, thread or file, nor the order in which trials end."""

from collections.abc import Generator, Iterable
from dataclasses import dataclass

from dse.model.status import FAULTS, MEASURED, Status
from dse.model.target import DEFAULT_STRATEGY, FASTEST, Search, Strategy, Trial

AS_FAST = 0.02
"""Trials within this share of the best fmax count as equally fast."""


@dataclass(frozen=True)
class TrialSpace:
    """What a search can vary on a target: strategies, seeds, the clock and timing repair."""

    strategies: tuple[Strategy, ...]
    """The strategies that may be used. The first is the default."""
    seeded: bool = True
    timing_driven: bool = False
    probe_mhz: float = 100
    relaxing: frozenset[str] = frozenset()
    """Strategies that turn spare time into a smaller area."""
    repairs: bool = False

    @property
    def default(self) -> str:
        return self.strategies[0].name

    @property
    def without_repair(self) -> str:
        """The strategy for a search that has only one, and no timing repair to win back what `default` gives up."""
        has_fastest = any(strategy.name == FASTEST for strategy in self.strategies)
        return FASTEST if has_fastest and self.default == DEFAULT_STRATEGY else self.default


@dataclass(frozen=True)
class Observation:
    """What a search is told of one finished trial."""

    trial: Trial
    status: Status
    fmax_mhz: float | None = None
    area: float | None = None

    @property
    def met(self) -> bool:
        return self.status == Status.MET

    @property
    def crashed(self) -> bool:
        return self.status in FAULTS


Batches = Generator[list[Trial], list[Observation], None]
"""A search, as a generator that yields trials to run side by side, and is sent their results in that order."""


def score(observation: Observation, search: Search) -> float:
    """How good a trial is: higher is better, and 0 is no answer. Fmax stands for throughput, as cycles are fixed."""
    fmax, area = observation.fmax_mhz, observation.area
    if observation.status not in MEASURED or not fmax:
        return 0
    if search.max_area and (area is None or area > search.max_area):
        return 0
    if search.objective == "throughput-per-area":
        return fmax / area if area else 0
    return fmax


def best(history: Iterable[Observation], search: Search) -> Observation | None:
    """The trial that scores highest. Of equals, the smaller wins, then one that met its clock, then the earlier."""
    scored = [seen for seen in history if score(seen, search)]
    return max(scored, key=lambda seen: (score(seen, search), -(seen.area or 0), seen.met), default=None)


def reported(history: Iterable[Observation], search: Search) -> Observation | None:
    """The answer of a search. One for speed gives the smallest trial that is about as fast as the fastest."""
    scored = [seen for seen in history if score(seen, search)]
    fastest = best(scored, search)
    if not fastest or not fastest.area or search.objective != "throughput":
        return fastest
    near = [seen for seen in scored if seen.area and score(seen, search) >= (1 - AS_FAST) * score(fastest, search)]
    smallest = min(seen.area or 0 for seen in near)
    return best((seen for seen in near if seen.area == smallest), search)


def within_budget(batches: Batches, budget: int | None) -> Batches:
    """End a search at its budget, or when the design turns out to have no timing. No trial is run twice."""
    seen: dict[Trial, Observation] = {}
    try:
        batch = next(batches)
        while True:
            new = [trial for trial in dict.fromkeys(batch) if trial not in seen]
            if allowed := new if budget is None else new[: budget - len(seen)]:
                seen.update(zip(allowed, (yield allowed), strict=True))
            if len(allowed) < len(new) or any(seen[trial].status == Status.UNTIMED for trial in allowed):
                return
            batch = batches.send([seen[trial] for trial in batch])
    except StopIteration:
        return
