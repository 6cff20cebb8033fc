"""The two searches that the adaptive one is held against: bisection, and Minerva.

Minerva follows F. Farahmand, "Tools and Experimental Setup for Efficient Hardware Benchmarking of Candidates in
Cryptographic Contests" (2016), section 3.3.
"""

import math
from collections.abc import Generator

from dse.model.target import Search, Trial
from dse.search.clock.base import Batches, Observation, TrialSpace

RANGE_STEP_MHZ = 100
MAX_MHZ = 100_000
MAX_CRASHES = 3


def minerva(space: TrialSpace, search: Search) -> Batches:
    n, r = search.parallel_runs, search.precision_range
    strategies = [strategy.name for strategy in space.strategies]
    low, high = search.range_mhz
    highest = 0.0

    # The default strategy on n even points. The range moves up while its top passes, and down while nothing does.
    while True:
        points = list(dict.fromkeys(round(low + (high - low) * i / (n - 1), 1) for i in range(n)))
        seen = yield [Trial(mhz, space.default) for mhz in points]
        highest = max([highest, *(one.trial.mhz for one in seen if one.met)])
        if seen[-1].met and high < MAX_MHZ:
            low, high = high + 1, high + RANGE_STEP_MHZ
        elif highest or low <= 1 or not any(one.fmax_mhz for one in seen):
            break
        else:
            # Equation 3.4 starts from the old upper bound, which would leave no range.
            low, high = max(1, low - RANGE_STEP_MHZ), max(1, low - 1)

    def try_above(waiting: list[Trial]) -> Generator[list[Trial], list[Observation], list[Observation]]:
        """The next n runs. A pass drops whatever is still to run at its own and lower frequencies."""
        nonlocal highest
        seen = yield waiting[:n]
        highest = max([highest, *(one.trial.mhz for one in seen if one.met)])
        waiting[:] = [trial for trial in waiting[n:] if trial.mhz > highest]
        return seen

    # The other strategies, on the points of that range which the default missed.
    waiting = [Trial(mhz, name) for mhz in points if mhz > highest for name in strategies[1:]]
    while waiting:
        yield from try_above(waiting)
    if not highest:
        return

    # Every strategy in steps of 1 MHz, until r frequencies in a row fail with all of them.
    results: dict[Trial, Observation] = {}
    while highest < MAX_MHZ:
        columns = [[Trial(math.floor(highest) + step, name) for name in strategies] for step in range(1, 2 * r + 1)]
        # A frequency at which every run crashed has not failed, so one more takes its place.
        columns = [c for c in columns if not all(trial in results and results[trial].crashed for trial in c)][:r]
        if not (waiting := [trial for column in columns for trial in column if trial not in results]):
            return
        results |= {one.trial: one for one in (yield from try_above(waiting))}


def binary(space: TrialSpace, search: Search) -> Batches:
    """Bisect to 1 MHz with one strategy. The range is left only when every trial has pointed that way."""
    low, high = int(search.range_mhz[0]) - 1, int(search.range_mhz[1]) + 1
    passed = failed = False
    crashed: list[int] = []
    while True:
        if high - low <= 1 and not failed and high < MAX_MHZ:
            high = min(2 * high, MAX_MHZ)
        elif high - low <= 1 and not passed:
            low = 0
        middle = (low + high) // 2
        nearby = sorted(range(middle - MAX_CRASHES, middle + MAX_CRASHES), key=lambda mhz: abs(mhz - middle))
        mhz = next((mhz for mhz in nearby if low < mhz < high and mhz not in crashed), None)
        if mhz is None:
            return
        (seen,) = yield [Trial(mhz, space.without_repair)]
        if seen.crashed:  # no evidence either way, so try next door
            crashed.append(mhz)
            if sum(low < mhz < high for mhz in crashed) >= MAX_CRASHES:
                return
        elif seen.met:
            low, passed = mhz, True
        else:
            high, failed = mhz, True
