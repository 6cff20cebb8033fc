"""Looking values up in a library's tables."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


def lookup(table: dict[str, Any], slew: Floats, load: Floats) -> Floats:
    """Multilinear interpolation, extended in a straight line beyond the table's ends."""
    values = np.reshape(table["values"], [len(points) for _, points in table["axes"]])
    result = np.broadcast_to(values, (len(slew), *values.shape))
    rows = np.arange(len(slew))
    for kind, listed in table["axes"]:
        points, at = np.array(listed), slew if kind == "slew" else load
        if len(points) == 1:
            result = result[:, 0]
            continue
        low = np.clip(np.searchsorted(points, at) - 1, 0, len(points) - 2)
        share = ((at - points[low]) / (points[low + 1] - points[low])).reshape(-1, *[1] * (result.ndim - 2))
        result = result[rows, low] * (1 - share) + result[rows, low + 1] * share
    return np.asarray(result)
