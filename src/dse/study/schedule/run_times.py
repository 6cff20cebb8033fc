"""The tool time that earlier work took, which is kept in the cache folder."""

import math
from bisect import bisect_left, insort
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import msgspec

from dse.files import write_atomically

FILE = "run-times.json"

_KEPT = 5000
_FIXED_GATES = 1000
"""Starting the tools takes about as long as this many gates do."""
_NEAR = 2.0
"""A time says little about a design that is larger or smaller by more than this factor."""
_NEIGHBOURS = 2
"""How many smaller designs, and how many larger ones, an expected time is taken from."""


@dataclass(frozen=True)
class Work:
    """Something that is asked of one design: its verification, or all its rows on one target."""

    kind: str
    """A digest of the target and of the trials that are asked for, which is the same for every design."""
    architecture: str
    design: str
    gates: int


@dataclass(frozen=True)
class Expected:
    seconds: float
    is_known: bool
    """Whether a design of about this size has been timed. If not, the time is a lower bound."""
    is_own: bool = False
    """Whether the time is this very design's."""


@dataclass(frozen=True)
class _Timed:
    work: Work
    seconds: float


class RunTimes:
    """Remembers how long work took, and expects new work to take as long as the most similar."""

    def __init__(self, cache_root: Path) -> None:
        self._path = cache_root / FILE
        self._timed = self._read()
        self._unsaved: dict[tuple[str, str], _Timed] = {}
        self._by_size: dict[tuple[str, ...], list[tuple[int, float]]] = defaultdict(list)
        for timed in self._timed.values():
            self._index(timed)

    def add(self, work: Work, seconds: float) -> None:
        key, timed = (work.kind, work.design), _Timed(work, round(seconds, 2))
        if self._timed.get(key) != timed:
            self._timed[key] = self._unsaved[key] = timed
            self._index(timed)

    def expected(self, work: Work) -> Expected | None:
        """The time of the same design, or else of those nearest in size: of its architecture, or else of any."""
        own = self._timed.get((work.kind, work.design))
        if own and _is_near(growth := _growth(own.work.gates, work.gates)):
            return Expected(own.seconds * growth, is_known=True, is_own=True)
        neighbours: list[tuple[float, float]] = []
        for family in ((work.kind, work.architecture), (work.kind,)):
            by_size = self._by_size.get(family, [])
            index = bisect_left(by_size, (work.gates,))
            around = by_size[max(0, index - _NEIGHBOURS) : index + _NEIGHBOURS]
            neighbours = [(_growth(gates, work.gates), seconds) for gates, seconds in around]
            if near := [(growth, seconds) for growth, seconds in neighbours if _is_near(growth)]:
                weights = [(0.1 + abs(math.log(growth))) ** -2 for growth, _ in near]
                total = sum(weight * growth * seconds for weight, (growth, seconds) in zip(weights, near, strict=True))
                return Expected(total / sum(weights), is_known=True)
        if not neighbours:
            return None
        growth, seconds = min(neighbours, key=lambda neighbour: abs(math.log(neighbour[0])))
        return Expected(seconds * min(growth, math.sqrt(growth)), is_known=False)

    def save(self) -> None:
        """Add the new times to the file, which another sweep may have added to. A failure costs only an estimate."""
        if self._unsaved:
            earlier = [timed for key, timed in self._read().items() if key not in self._unsaved]
            with suppress(OSError):
                write_atomically(self._path, msgspec.json.encode([*earlier, *self._unsaved.values()][-_KEPT:]))
            self._unsaved = {}

    def _read(self) -> dict[tuple[str, str], _Timed]:
        try:
            stored = msgspec.json.decode(self._path.read_bytes(), type=list[_Timed])
        except (OSError, ValueError):
            return {}
        return {(each.work.kind, each.work.design): each for each in stored if min(each.seconds, each.work.gates) >= 0}

    def _index(self, timed: _Timed) -> None:
        for family in ((timed.work.kind, timed.work.architecture), (timed.work.kind,)):
            insort(self._by_size[family], (timed.work.gates, timed.seconds))


def _growth(from_gates: int, to_gates: int) -> float:
    return (_FIXED_GATES + to_gates) / (_FIXED_GATES + from_gates)


def _is_near(growth: float) -> bool:
    return 1 / _NEAR <= growth <= _NEAR
