"""Bisection to 1 MHz with the default strategy."""

from dse.model.target import Search, Trial
from dse.search.clock.base import Batches, Space
from dse.search.clock.minerva import MAX_MHZ

MAX_CRASHES = 3


def binary(space: Space, search: Search) -> Batches:
    """Starts within the range, and goes beyond an end only when every trial has pointed that way."""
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
        (seen,) = yield [Trial(mhz, space.default)]
        if seen.crashed:  # no evidence either way, so try next door
            crashed.append(mhz)
            if sum(low < mhz < high for mhz in crashed) >= MAX_CRASHES:
                return
        elif seen.met:
            low, passed = mhz, True
        else:
            high, failed = mhz, True
