"""The four ASIC design points of S. Huang, "Hardware Evaluation of SHA-3 Candidates" (2011), section 3.2.2."""

from collections.abc import Sequence
from dataclasses import replace

from dse.model.target import DesignPoint, Search, Trial
from dse.search.clock.adaptive import adaptive
from dse.search.clock.base import Batches, Observation, Space, best, within_budget

SPEED_BUDGET = 6
SLOWEST_MHZ = 0.001
TRADE_OFFS: dict[DesignPoint, float] = {"TradeOff0": 2 / 3, "TradeOff1": 5 / 6}
"""The way from MinArea to MaxSpeed. The thesis does not say in what: here it is frequency."""


def design_points(space: Space, search: Search, points: Sequence[DesignPoint]) -> Batches:
    """`search.budget` is that of MaxSpeed. The others take a few trials more."""
    history: list[Observation] = []

    def recorded(batches: Batches) -> Batches:
        try:
            batch = next(batches)
            while True:
                seen = yield batch
                history.extend(seen)
                batch = batches.send(seen)
        except StopIteration:
            return

    if set(points) != {"MinArea"}:
        speed = replace(search, objective="throughput", max_area=None)
        yield from recorded(within_budget(adaptive(space, speed), search.budget or SPEED_BUDGET))
    if set(points) == {"MaxSpeed"}:
        return
    small = [strategy.name for strategy in space.strategies if strategy.goal == "area"] or [space.default]
    history += yield [Trial(1 if space.timing_driven else SLOWEST_MHZ, name) for name in small]

    batch = []
    for point in points:
        if point in TRADE_OFFS and (mhz := clock_of(point, history)):
            able = sorted((seen for seen in history if (seen.fmax_mhz or 0) >= mhz), key=lambda seen: seen.area or 0)
            names = [
                seen.trial.strategy for seen in able if space.timing_driven or seen.trial.strategy in space.relaxing
            ]
            batch += [Trial(mhz, name) for name in list(dict.fromkeys(names))[:2]]
    yield batch


def _smallest(history: Sequence[Observation], mhz: float = 0) -> Observation | None:
    able = [seen for seen in history if seen.fmax_mhz and seen.fmax_mhz >= mhz and seen.area is not None]
    return min(able, key=lambda seen: (seen.area or 0, -(seen.fmax_mhz or 0)), default=None)


def clock_of(point: DesignPoint, history: Sequence[Observation]) -> float | None:
    """The clock that a trade-off point must meet."""
    slowest, fastest = _smallest(history), best(history, Search())
    if point not in TRADE_OFFS or not (slowest and slowest.fmax_mhz and fastest and fastest.fmax_mhz):
        return None
    return int(1000 * (slowest.fmax_mhz + TRADE_OFFS[point] * (fastest.fmax_mhz - slowest.fmax_mhz))) / 1000


def pick(point: DesignPoint, history: Sequence[Observation]) -> Observation | None:
    """Any trial may serve any point."""
    return best(history, Search()) if point == "MaxSpeed" else _smallest(history, clock_of(point, history) or 0)
