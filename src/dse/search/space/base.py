"""What a search over designs sees: a space of points, and what is known of some of them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

Point = tuple[int, ...]
"""For each axis, the index of one of its values."""

Costs = tuple[float, ...]
"""The logarithm of each metric, signed so that lower is better. The objectives come first."""

_FEW_VALUES = 12


@dataclass(frozen=True)
class Axis:
    """One parameter. A choice has no order."""

    numbers: tuple[float | None, ...]
    """Its values, rising. None stands for a choice, or for a design that lacks the parameter."""

    @property
    def is_choice(self) -> bool:
        return all(number is None for number in self.numbers)

    def steps_from(self, index: int) -> Iterator[int]:
        """The other values. Of a long list of numbers, only the ends and those 1, 2, 4 ... places away."""
        count = len(self.numbers)
        others = set(range(count))
        if count > _FEW_VALUES and not self.is_choice:
            strides = [2**power for power in range(count.bit_length())]
            others &= {0, count - 1, *(index + sign * stride for stride in strides for sign in (-1, 1))}
        yield from sorted(others - {index})


@dataclass(frozen=True)
class Space:
    axes: tuple[Axis, ...]
    sample: Sequence[Point]
    """Every point, or of a large space some thousands at random."""
    contains: Callable[[Point], bool]

    def neighbours(self, point: Point) -> Iterator[Point]:
        """The points that differ from this one on one axis."""
        for place, axis in enumerate(self.axes):
            for index in axis.steps_from(point[place]):
                other = (*point[:place], index, *point[place + 1 :])
                if self.contains(other):
                    yield other


@dataclass(frozen=True)
class Aim:
    objectives: int
    """How many of the costs are objectives: two or three. The others only have limits."""
    ceilings: Costs
    """The highest of each cost that the limits allow, which may be infinite."""
    floors: Costs
    """The lowest, likewise."""


@dataclass(frozen=True)
class Finding:
    """What is known of one point."""

    point: Point
    costs: Costs | None
    """None for a design that failed."""
    competes: bool = False
    """Whether it may stand on the front: it was measured in full, and keeps the limits."""
    doubt: Costs | None = None
    """The standard deviations of an estimate. A point that has only an estimate can still be chosen."""
