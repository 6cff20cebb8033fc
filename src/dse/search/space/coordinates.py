"""Points as vectors of numbers, for regression."""

import math
from collections.abc import Sequence

import numpy as np

from dse.search.space.base import Axis, Floats, Point


class Coordinates:
    """A number is one column from 0 to 1. A choice has a column for each value, so that no two are nearer."""

    def __init__(self, axes: Sequence[Axis]) -> None:
        self._tables = [_choice_columns(axis) if axis.is_choice else _number_column(axis) for axis in axes]
        widths = np.array([table.shape[1] for table in self._tables], dtype=int)
        self.axis_of_column = np.repeat(np.arange(len(axes)), widths)

    def of(self, points: Sequence[Point]) -> Floats:
        """A row for each point."""
        indices = np.array(points)
        columns = [table[indices[:, place]] for place, table in enumerate(self._tables)]
        return np.hstack(columns) if columns else np.empty((len(points), 0))


def _choice_columns(axis: Axis) -> Floats:
    count = len(axis.numbers)
    if count <= 2:
        return np.arange(count, dtype=float).reshape(-1, 1)
    return np.eye(count) / math.sqrt(2)


def _number_column(axis: Axis) -> Floats:
    """On a logarithmic scale, on which the products that make up area and time become sums."""
    numbers = np.array(axis.numbers, dtype=float)
    lowest = np.nanmin(numbers)
    logarithms = np.log(numbers) if lowest > 0 else np.log1p(numbers - lowest)
    logarithms -= np.nanmin(logarithms)
    scaled: Floats = np.nan_to_num(logarithms / (np.nanmax(logarithms) or 1), nan=0.5)
    return scaled.reshape(-1, 1)
