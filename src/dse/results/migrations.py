"""Bringing rows of older formats up to date.

Format 1 had no `power_method` and no workloads. Every other column is as it was.
"""

from dataclasses import replace
from typing import TypeVar

from dse.model.row import Row

RowT = TypeVar("RowT", bound=Row)


def with_power_method(row: RowT) -> RowT:
    """The row with the method of any power figure that it states without one.

    The quick ASIC flow, the only one whose rows have power at the stage `synthesis`, simulated without delays.
    """
    has_power = row.power_mw is not None or row.dynamic_mw is not None
    if row.power_method or not has_power:
        return row
    return replace(row, power_method="zero-delay" if row.stage == "synthesis" else "tool")
