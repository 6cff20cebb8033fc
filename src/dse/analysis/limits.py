"""Limits that a design must keep, as a user types them: `area < 20 kGE`, `throughput >= 1.5`."""

import operator
import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from dse.analysis.load.derive import power_is_at_fmax
from dse.analysis.load.table_row import figure
from dse.analysis.metrics import AT_POWER_CLOCK, METRICS, OF_SPEED, find_metric, noun, unit
from dse.errors import InputError
from dse.model.row import Row

_RELATIONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_FORM = re.compile(
    r"\s*([\w-]+)\s*([<>]=?)\s*(-?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d{1,2})?)\s*((?:[^\W\d]|%)[^<>=]*?)?\s*"
)
_SCALES = {
    "MHz": {"khz": -3, "ghz": 3},
    "ns": {"ps": -3, "us": 3, "µs": 3, "ms": 6},
    "Gbps": {"kbps": -6, "mbps": -3},
    "mW": {"uw": -3, "µw": -3, "w": 3},
    "pJ/bit": {"fj/bit": -3, "nj/bit": 3},
}
"""Other units for a column, as powers of ten of its own."""


@dataclass(frozen=True)
class Limit:
    metric: str
    relation: str
    value: float
    """The bound, in the metric's own unit."""

    @property
    def wants_better(self) -> bool:
        """Whether the limit rules out the worse values of its metric, as `area < 5` does and `area > 5` does not."""
        return self.relation.startswith("<") == (METRICS[self.metric].better == "lower")

    def allows(self, value: float) -> bool:
        return bool(_RELATIONS[self.relation](value, self.value))


@dataclass(frozen=True)
class TypedLimit:
    """A limit as the user typed it. What its unit means depends on the target."""

    text: str
    metric: str
    relation: str
    amount: Decimal
    unit: str

    @property
    def depends_on_area_unit(self) -> bool:
        return "{area_unit}" in METRICS[self.metric].unit

    def on(self, area_unit: str | None) -> Limit | None:
        """The limit on a target with that unit of area, or None where the limit is in another unit."""
        power = unit_scales(self.metric, area_unit).get(self.unit.lower())
        return None if power is None else Limit(self.metric, self.relation, float(self.amount.scaleb(power)))


@dataclass(frozen=True)
class Miss:
    limit: Limit
    value: float


def misses(row: Row, limits: Sequence[Limit]) -> list[Miss]:
    """The limits that a row with all their metrics breaks.

    All must hold at one clock. Where a limit on speed needs a faster clock than that of the row's power, the power
    is taken at the slowest clock that is fast enough.
    """
    values = [_at_needed_clock(row, limit.metric, limits) for limit in limits]
    return [Miss(limit, value) for limit, value in zip(limits, values, strict=True) if not limit.allows(value)]


def _at_needed_clock(row: Row, metric: str, limits: Sequence[Limit]) -> float:
    value = figure(row, metric)
    if metric not in AT_POWER_CLOCK or not (row.fmax_mhz and row.power_clock_mhz) or power_is_at_fmax(row):
        return value
    share_of_fmax = 0.0
    for limit in limits:
        if limit.metric in OF_SPEED and limit.value and limit.wants_better:
            ratio = limit.value / figure(row, limit.metric)
            share_of_fmax = max(share_of_fmax, ratio if METRICS[limit.metric].better == "higher" else 1 / ratio)
    speed_up = min(share_of_fmax, 1) * row.fmax_mhz / row.power_clock_mhz
    leakage = (row.leakage_mw or 0) if metric == "power_mw" else 0
    return leakage + (value - leakage) * speed_up if speed_up > 1 else value


def unit_scales(column: str, area_unit: str | None) -> dict[str, int]:
    """The units in which a column's values may be typed, in lower case, as powers of ten of its own."""
    own = unit(column, area_unit)
    scales = {"": 0, own.lower(): 0, **_SCALES.get(own, {})}
    if column == "area":
        scales |= {"k": 3, f"k{own.lower()}": 3, **({"ge": -3} if own == "kGE" else {})}
        scales |= {f"{name}s": power for name, power in scales.items() if len(name) > 1}
    return scales


def parse_limit(text: str, own: Sequence[str] = ()) -> TypedLimit:
    match = _FORM.fullmatch(text)
    if not match:
        raise InputError(
            f"Cannot read the limit '{text}'. Write a metric, one of < <= > >=, and a number with no commas, in "
            "quotation marks: 'area < 20 kGE' or 'throughput >= 1.5'."
        )
    limit = TypedLimit(text.strip(), find_metric(match[1], own=own), match[2], Decimal(match[3]), match[4] or "")
    if limit.amount < 0 and limit.metric not in own:
        raise InputError(f"Cannot read the limit '{text}': {noun(limit.metric)} is never negative.")
    if limit.unit.endswith("Bps") and limit.unit != METRICS[limit.metric].unit:
        raise InputError(f"The limit '{limit.text}' may mean bits or bytes. Write it in kbps, Mbps or Gbps.")
    if not limit.depends_on_area_unit and limit.on(None) is None:
        its_unit = METRICS[limit.metric].unit or "plain numbers"
        raise InputError(f"The limit '{limit.text}' is in '{limit.unit}', but {noun(limit.metric)} is in {its_unit}.")
    return limit
