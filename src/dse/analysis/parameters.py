"""The values of swept parameters, which are numbers or text in results.json and always text in a CSV."""

import math

from dse.model.design import Value


def as_number(value: Value) -> float | None:
    """The value as a number, if it is one."""
    try:
        number = float(value)
    except (ValueError, OverflowError):
        return None
    return number if math.isfinite(number) else None
