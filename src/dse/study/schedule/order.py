"""The order of work: quick tasks first, for early rows, and then the longest, so that no core idles at the end."""

import heapq
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

_LONGER_AT_MOST = 1.025
"""How much longer than longest-first the whole may be expected to take, for the sake of early rows."""
_ALIKE = 1.5
"""Expected times within this factor do not tell which task is really the longer."""


@dataclass(frozen=True)
class Order:
    indices: list[int]
    """The tasks, with the one that gets a core first in front."""
    in_turns: int
    """This many of the last tasks take turns, run by run, so that they end together whichever is the longest."""


def order_of_work(seconds: Sequence[float], cores: int) -> Order:
    """Order tasks by their expected times. A task is quick if it takes under half as long as the typical one.

    The typical task is the one in which the middle of all the work falls. Quick tasks go first, shortest first, but
    only as many as leave the others room to end evenly. A task that would then end last by itself starts at once.
    """
    rising = sorted(range(len(seconds)), key=seconds.__getitem__)
    if not rising:
        return Order([], 0)
    times = [seconds[index] for index in rising]
    work_before = [0.0, *accumulate(times)]
    typical_s = times[max(0, bisect_left(work_before, work_before[-1] / 2) - 1)]
    allowed_s = _LONGER_AT_MOST * _end_s(times, cores, 0, 0)

    def pressing(quick: int) -> int:
        """How many of the longest tasks cannot wait for this many quick ones."""
        too_long = len(times) - bisect_left(times, allowed_s - work_before[quick] / cores)
        return min(too_long, cores - 1, len(times) - quick)

    quick = bisect_left(times, typical_s / 2)
    while quick and _end_s(times, cores, quick, pressing(quick)) > allowed_s:
        quick = quick * 7 // 8
    quick = max(quick, len(times) > cores)  # one early row shows a faulty set-up early
    others_end = len(times) - pressing(quick)
    others = rising[quick:others_end]
    alike = sum(seconds[index] <= _ALIKE * seconds[others[0]] for index in others[: 2 * cores])
    # Of equal tasks, the one that the config lists first goes first.
    longest, others = (sorted(part, key=lambda index: -seconds[index]) for part in (rising[others_end:], others))
    return Order([*longest, *rising[:quick], *others], alike if cores > 1 else 0)


def _end_s(rising: Sequence[float], cores: int, quick: int, pressing: int) -> float:
    """When the work ends if the `pressing` longest tasks start at once, while the other cores share the quick ones."""
    others_end = len(rising) - pressing
    sharing = cores - pressing
    free_at = sorted([*rising[others_end:], *[sum(rising[:quick]) / sharing] * sharing])
    for seconds in reversed(rising[quick:others_end]):
        heapq.heapreplace(free_at, free_at[0] + seconds)
    return max(free_at)
