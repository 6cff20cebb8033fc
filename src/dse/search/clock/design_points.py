"""The four ASIC design points of S. Huang, "Hardware Evaluation of SHA-3 Candidates" (2011), section 3.2.2."""

from collections.abc import Sequence
from dataclasses import replace

from dse.model.target import DesignPoint, Search, Trial
from dse.search.clock.adaptive import CONTENDER_MARGIN, adaptive
from dse.search.clock.base import Batches, Observation, TrialSpace, best, within_budget

SPEED_BUDGET = 6
MOST_REPAIRS = 3
"""Rounds that a smaller netlist gets in which to reach a trade-off point's clock."""
REPAIR_REACH = 0.7
"""Repair cannot bring a netlist to a clock from less than this share of it."""
SLOWEST_MHZ = 0.001
TRADE_OFFS: dict[DesignPoint, float] = {"TradeOff0": 2 / 3, "TradeOff1": 5 / 6}
"""Each point's share of the way from MinArea to MaxSpeed. The thesis names no measure, so it is frequency."""
LEAN_WAY = 1 / 3


def design_points(space: TrialSpace, search: Search, points: Sequence[DesignPoint]) -> Batches:
    """Propose the trials for these points. `search.budget` is for MaxSpeed, and the others take a few more."""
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
        speed = replace(search, objective="throughput", max_area=None, budget=search.budget or SPEED_BUDGET)
        yield from recorded(within_budget(adaptive(space, speed), speed.budget))
    if set(points) == {"MaxSpeed"}:
        return
    yield from recorded(_least_area(space))

    trade_offs = [point for point in points if point in TRADE_OFFS]
    if not trade_offs:
        return
    if not space.timing_driven and (others := _other_mappings(space, history)):
        history += yield others
    history += yield [trial for point in trade_offs for trial in _relaxed(space, history, clock_of(point, history))]
    if not space.repairs:
        return
    # A clock that the lean mapping misses gives the fast one, so a slower clock is needed to see the lean one.
    history += yield _relaxed(space, history, _on_the_way(LEAN_WAY, history))
    for point in trade_offs:
        yield from recorded(_repair_up_to(point, history))


def _least_area(space: TrialSpace) -> Batches:
    """The strategies that aim at area. One that refines another of them runs only if that one is near the smallest."""
    small = [each for each in space.strategies if each.goal == "area"]
    names = {each.name for each in small}
    batch = [each.name for each in small if each.after not in names] or [space.default]
    history: list[Observation] = []
    while batch:
        seen = yield [Trial(1 if space.timing_driven else SLOWEST_MHZ, name) for name in batch]
        history += seen
        least = min((each.area for each in history if each.area), default=0)
        near = {each.trial.strategy for each in seen if each.area and each.area <= least * (1 + CONTENDER_MARGIN)}
        batch = [each.name for each in small if each.after in near]


def _other_mappings(space: TrialSpace, history: Sequence[Observation]) -> list[Trial]:
    """The strategies that MaxSpeed had no need of. They may be a little slower and much smaller."""
    tried = {seen.trial.strategy for seen in history}
    others = [each for each in space.strategies if each.name not in tried and not each.after and not each.slow]
    return [Trial(space.probe_mhz, each.name) for each in others]


def _relaxed(space: TrialSpace, history: Sequence[Observation], mhz: float | None) -> list[Trial]:
    """Trials at that clock, with the two smallest strategies that can reach it."""
    if not mhz:
        return []
    able = sorted((seen for seen in history if (seen.fmax_mhz or 0) >= mhz), key=lambda seen: seen.area or 0)
    names = [seen.trial.strategy for seen in able if space.timing_driven or seen.trial.strategy in space.relaxing]
    names += [each.name for each in space.strategies if each.name in space.relaxing and not names]
    return [Trial(mhz, name) for name in list(dict.fromkeys(names))[:2]]


def _repair_up_to(point: DesignPoint, history: Sequence[Observation]) -> Batches:
    """Repair the fastest netlist that is smaller than the point's own, until it meets the clock or is as large."""
    for _ in range(MOST_REPAIRS):
        chosen = pick(point, history)
        asked = {seen.trial for seen in history}
        smaller = [seen for seen in history if chosen and seen.area and seen.area < (chosen.area or 0)]
        nearest = best(smaller, Search())
        if not nearest or not nearest.fmax_mhz or nearest.fmax_mhz < REPAIR_REACH * (clock_of(point, history) or 0):
            return
        following = replace(nearest.trial, repairs=nearest.trial.repairs + 1)
        if following in asked:
            return
        (seen,) = yield [following]
        if seen is pick(point, history):
            return


def _smallest(history: Sequence[Observation], mhz: float = 0) -> Observation | None:
    able = [seen for seen in history if seen.fmax_mhz and seen.fmax_mhz >= mhz and seen.area is not None]
    return min(able, key=lambda seen: (seen.area or 0, -(seen.fmax_mhz or 0)), default=None)


def _on_the_way(share: float, history: Sequence[Observation]) -> float | None:
    slowest, fastest = _smallest(history), best(history, Search())
    if not (slowest and slowest.fmax_mhz and fastest and fastest.fmax_mhz):
        return None
    return int(1000 * (slowest.fmax_mhz + share * (fastest.fmax_mhz - slowest.fmax_mhz))) / 1000


def clock_of(point: DesignPoint, history: Sequence[Observation]) -> float | None:
    """The clock that a trade-off point must meet."""
    return _on_the_way(TRADE_OFFS[point], history) if point in TRADE_OFFS else None


def pick(point: DesignPoint, history: Sequence[Observation]) -> Observation | None:
    """The trial that best answers a design point, whichever point it was run for."""
    return best(history, Search()) if point == "MaxSpeed" else _smallest(history, clock_of(point, history) or 0)
