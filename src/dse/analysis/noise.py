"""How far a figure moves with the seed and with the wording of the HDL, and so which rows cannot be told apart.

Noise is the standard deviation of a figure's logarithm. It is known for three quantities: fmax, area, and power per
MHz. Every other metric is a product of their powers, and its noise follows from theirs.
"""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from statistics import NormalDist
from typing import Literal

import msgspec

from dse.analysis.load.derive import power_is_at_fmax
from dse.analysis.metrics import AT_POWER_CLOCK, cost
from dse.files import data_dir
from dse.model.own_metrics import OwnMetric
from dse.model.row import Row
from dse.model.target import FOR_CLOCK

Quantity = Literal["fmax", "area", "power"]

TIE_DEVIATIONS = 2.0
"""A lead of fewer standard deviations is a tie. Chance gives a larger one about once in twenty times."""
OWN_SEEDS = 5
"""With this many seeds, a row's own spread has wholly replaced its flow's. With fewer, the two are blended."""
_LEAST_SHARE = 1 / 3
"""What is left of the noise in the largest designs, in which one part may be instantiated many times."""
_NUDGE = 1.001
_STEEPEST = 20
"""The largest exponent of a formula. One whose value is near 0, such as a difference, has no other bound."""

_EXPONENTS: dict[str, dict[Quantity, float]] = {
    **{name: {"fmax": 1} for name in ("fmax_mhz", "throughput_gbps")},
    **{name: {"fmax": -1} for name in ("period_ns", "latency_ns")},
    **{name: {"area": 1} for name in ("area", "area_um2", "luts", "slices", "clbs", "leakage_mw")},
    **{name: {"power": 1} for name in (*AT_POWER_CLOCK, "energy_pj_per_bit", "toggles_per_cycle")},
    **{name: {"area": 1, "fmax": -1} for name in ("area_latency", "area_period")},
    "throughput_per_area": {"fmax": 1, "area": -1},
    "volume": {"area": 1, "power": 1},
}


@dataclass(frozen=True)
class Deviation:
    """The noise of one quantity, in percent."""

    seeds: float
    rewording: float
    up_to_area: float | None = None
    """The area above which the noise falls with the root of the area, as the luck of many parts averages out."""

    def share_at(self, area: float | None) -> float:
        """The share of these deviations that a design of this area has."""
        return min(1, max(_LEAST_SHARE, math.sqrt(self.up_to_area / area))) if area and self.up_to_area else 1


@dataclass(frozen=True)
class FlowNoise:
    """One entry of `flows/noise.toml`."""

    source: str
    fmax: Deviation
    area: Deviation
    power: Deviation
    tool: str = ""
    """The tool by which the flow's rows are known."""
    target: str = ""
    """The built-in target that was measured. It identifies the rows of a CSV, which name no tools."""
    only_relaxed: bool = False
    """Whether it holds only for netlists that gave up speed for area at a fixed clock."""

    def fits(self, row: Row) -> bool:
        if any(name.startswith("program:") for name in row.tools):  # the user's script, whatever then timed it
            return False
        if self.only_relaxed and not (row.relaxed_for_mhz or row.strategy == FOR_CLOCK):
            return False
        return (
            self.tool in row.tools if row.tools else bool(self.target) and row.target.partition("(")[0] == self.target
        )


_UNKNOWN = FlowNoise("", Deviation(0, 0), Deviation(0, 0), Deviation(0, 0))


@dataclass(frozen=True)
class Spread:
    """Where a row's figure would fall in another run."""

    median: float
    low: float
    high: float
    """About 19 of 20 runs fall between `low` and `high`."""
    seeds: int
    """The number of the row's own seeds behind the median. With 1, the spread is the flow's."""


@dataclass(frozen=True)
class Scatter:
    """The noise of one row in one quantity, as standard deviations of the logarithm."""

    shift: float
    """The logarithm of the median over the figure that the row reports."""
    seeds: int
    of_seed: float
    """The deviation of one seed."""
    of_rewording: float
    unseen: float
    """The part of `of_rewording` that the row's own seeds have not replaced."""

    def of_median(self, seeds: int = 1) -> float:
        """The deviation of the median of the row's seeds, if it had at least so many."""
        count = max(seeds, self.seeds)
        return self.of_seed / math.sqrt(count) * (1 if count < 3 else math.sqrt(math.pi / 2 * count / (count + 1)))


@cache
def flow_noises() -> dict[str, FlowNoise]:
    return msgspec.toml.decode((data_dir("flows") / "noise.toml").read_bytes(), type=dict[str, FlowNoise])


def flow_noise(row: Row) -> FlowNoise | None:
    """The noise of the flow that measured the row. None for a row from elsewhere, such as a published one."""
    if row.is_quoted:
        return None
    for noise in flow_noises().values():
        if noise.fits(row):
            return noise
    return flow_noises()["unmeasured"] if row.run_id else None


def exponents(row: Row, metric: str) -> Mapping[Quantity, float]:
    """The power to which each quantity enters the metric. A count, such as of cycles, has none."""
    if isinstance(metric, OwnMetric):
        return _formula_exponents(row, metric)
    found = dict(_EXPONENTS.get(metric, {}))
    if metric in AT_POWER_CLOCK and row.power_clock_mhz and power_is_at_fmax(row):
        found["fmax"] = 1
    if row.fmax_mhz == row.requested_mhz and row.constraint.endswith("MHz"):
        found.pop("fmax", None)  # the row is shown running at its fixed clock, which no seed moves
    return found


def _formula_exponents(row: Row, metric: OwnMetric) -> dict[Quantity, float]:
    """The exponents of a user's formula near the row's figures, found by moving each quantity a little."""
    value = row.number(metric)
    of_inputs = {name: exponents(row, name) for name in metric.inputs & _EXPONENTS.keys() if hasattr(row, name)}
    found = {}
    for quantity in {quantity for each in of_inputs.values() for quantity in each}:
        cells = {name: (row.number(name) or 0) * _NUDGE ** each.get(quantity, 0) for name, each in of_inputs.items()}
        moved = row.with_cells(cells).with_formulas().number(metric)
        if value and moved and moved / value > 0 and (power := round(math.log(moved / value, _NUDGE), 3)):
            found[quantity] = max(-_STEEPEST, min(_STEEPEST, power))
    return found


def _own(row: Row, quantity: Quantity) -> tuple[float | None, float | None, float | None]:
    """The row's figure, its median over seeds, and the range of those as a percentage."""
    if quantity == "fmax":
        return row.fmax_mhz, row.seed_median_mhz, row.seed_spread_pct
    if quantity == "area":
        return row.area, row.seed_median_area, row.seed_area_spread_pct
    return row.power_mw, row.seed_median_mw, row.seed_power_spread_pct


def scatter(row: Row, quantity: Quantity) -> Scatter:
    """The row's noise in one quantity: its flow's, replaced by that of its own seeds as far as it has them."""
    flow = flow_noise(row)
    usual: Deviation = getattr(flow or _UNKNOWN, quantity)
    of_seed, of_rewording = (pct / 100 * usual.share_at(row.area) for pct in (usual.seeds, usual.rewording))
    value, median, range_pct = _own(row, quantity)
    if range_pct is None:
        return Scatter(0, 1, of_seed, of_rewording, of_rewording)
    if quantity == "area" and not range_pct:  # seeds that come after synthesis say nothing of its noise
        return Scatter(0, 1, 0, of_rewording, of_rewording)

    ran = max(row.seeds or 2, 2)
    expected_range = 2 * NormalDist().inv_cdf((ran - 0.375) / (ran + 0.25))  # Blom's estimate, in deviations
    share = min(1, (ran - 1) / (OWN_SEEDS - 1)) if flow else 1
    of_seed = math.sqrt(share * (range_pct / 100 / expected_range) ** 2 + (1 - share) * of_seed**2)
    unseen = of_rewording * math.sqrt(1 - share)
    if not (value and median) or row.seed_repairs != row.repairs:  # a median before repair is another circuit's
        return Scatter(0, 1, of_seed, of_rewording, unseen)
    return Scatter(math.log(median / value), ran, of_seed, of_rewording, unseen)


def deviation(row: Row, metric: str, part: Callable[[Scatter], float]) -> float:
    """One part of a metric's noise. Area and power are taken to move together, and fmax by itself."""
    of = {quantity: power * part(scatter(row, quantity)) for quantity, power in exponents(row, metric).items()}
    return math.hypot(of.get("fmax", 0), abs(of.get("area", 0)) + abs(of.get("power", 0)))


def to_median(row: Row, metric: str) -> float:
    """The factor from the row's figure, which may be its luckiest seed's, to the median over its seeds."""
    if (row.seeds or 1) < 2:
        return 1
    return math.exp(sum(power * scatter(row, quantity).shift for quantity, power in exponents(row, metric).items()))


def median(row: Row, metric: str) -> float | None:
    """The metric at the median over the row's seeds. A row with one seed has its own figure."""
    value = row.number(metric)
    return value and value * to_median(row, metric)


def seeds_behind(row: Row, metric: str) -> int:
    """The number of seeds behind the metric's median: the fewest of any quantity in it that seeds move."""
    found = (scatter(row, quantity) for quantity in exponents(row, metric))
    return min((each.seeds for each in found if each.of_seed or each.seeds > 1), default=1)


def spread(row: Row, metric: str) -> Spread | None:
    """The spread of a row's figure. None if the row lacks the figure, or if no noise is known for it."""
    middle = median(row, metric)
    if not middle or not (of_run := deviation(row, metric, lambda each: math.hypot(each.of_seed, each.unseen))):
        return None
    factor = math.exp(TIE_DEVIATIONS * of_run)
    low, high = sorted((middle / factor, middle * factor))
    return Spread(middle, low, high, seeds_behind(row, metric))


def uncertainty(row: Row, metric: str) -> float:
    """The standard deviation of the logarithm of the metric's median, for the design as it is written."""
    return deviation(row, metric, lambda each: math.hypot(each.of_median(), each.unseen))


def tied(first: Row, second: Row, metric: str) -> bool:
    """Whether noise does not let the two rows be told apart on the metric. Equal figures tie."""
    one, other = median(first, metric), median(second, metric)
    if one is None or other is None:
        return False
    if one * other <= 0:
        return one == other
    doubt = math.hypot(uncertainty(first, metric), uncertainty(second, metric))
    return abs(math.log(one / other)) <= TIE_DEVIATIONS * doubt


def of_medians(first: Row, second: Row, metric: str, seeds: int = 1) -> float:
    """The standard deviation that seeds give the difference of two medians, if each row had at least so many."""
    return math.hypot(*(deviation(row, metric, lambda each: each.of_median(seeds)) for row in (first, second)))


def may_move(first: Row, second: Row, metric: str, seeds: int) -> float:
    """How far the difference of two rows' logarithms may yet move, if they go on to so many seeds."""
    return TIE_DEVIATIONS * math.sqrt(
        of_medians(first, second, metric) ** 2 - of_medians(first, second, metric, seeds) ** 2
    )


def is_open(first: Row, second: Row, metric: str, seeds: int) -> bool:
    """Whether so many seeds might reverse two tied rows or tell them apart. Noise of rewording may forbid both."""

    def left(each: Scatter) -> float:
        return math.hypot(each.of_median(seeds), 0 if each.of_seed else each.unseen)

    one, other = median(first, metric) or 0, median(second, metric) or 0
    if one * other <= 0:
        return False
    lead, reach = abs(math.log(one / other)), may_move(first, second, metric, seeds)
    needed = TIE_DEVIATIONS * math.hypot(deviation(first, metric, left), deviation(second, metric, left))
    return reach > 0 and (lead < reach or lead + reach > needed)


def by_median(rows: Mapping[str, Row], metric: str) -> dict[str, float]:
    """The medians of the rows that have the metric, by label and best first."""
    medians = {label: value for label, row in rows.items() if (value := median(row, metric)) is not None}
    return dict(sorted(medians.items(), key=lambda item: (cost(metric, item[1]), item[0])))


def leaders(rows: Mapping[str, Row], metric: str) -> list[str]:
    """The label of the row with the best median, and then those of the rows that tie with it."""
    order = list(by_median(rows, metric))
    return [label for label in order if tied(rows[order[0]], rows[label], metric)]


def sources(rows: Iterable[Row]) -> list[str]:
    """A sentence for each flow of these rows, which says where the figures for its noise come from."""
    targets: dict[str, dict[str, None]] = {}
    for row in rows:
        if noise := flow_noise(row):
            targets.setdefault(noise.source, {})[row.target] = None
    return [f"The noise on {', '.join(names)} is {source}." for source, names in targets.items()]
