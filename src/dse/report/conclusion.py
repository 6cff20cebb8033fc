"""A target's findings in a few sentences."""

from dataclasses import dataclass

from dse.analysis import noise
from dse.analysis.findings import Findings
from dse.analysis.limits import Limit, Miss
from dse.analysis.load.table_row import TableRow, figure
from dse.analysis.metrics import METRICS, listed, noun, number, quantity
from dse.analysis.power_kinds import power_kind
from dse.analysis.ranking import best_first
from dse.model.qualifiers import texts

_VERIFIED = {"netlist": "Verified as a netlist.", "rtl": "Verified as RTL."}


@dataclass(frozen=True)
class Conclusion:
    lead: str
    """The opening words: `Pick`, `None fits` or `Nothing to rank`."""
    design: str | None
    reasons: list[str]
    figures: list[tuple[str, str]]
    """The name and the quantity of each figure of the pick, or of the nearest miss."""
    extremes: list[tuple[str, str, str]]
    """Title, design and quantity of the fastest, the smallest and so on."""
    checks: str
    """How the pick was verified, and how its power was found."""


def conclude(found: Findings) -> Conclusion:
    advice, group = found.recommendation, found.group
    if advice.verdict == "pick":
        lead, reasons = "Pick", _why(found)
    elif advice.verdict == "none fits":
        lead, reasons = "None fits", _why_not(found)
    else:
        lead, reasons = "Nothing to rank", [_why_none(found)]
    if advice.unchecked:
        reasons.append(f"Not checked, as this target has no such figure: {listed(advice.unchecked)}.")

    chosen = advice.design or advice.nearest_miss or ""
    row = group.rows.get(chosen, TableRow())
    shown = ("fmax_mhz", group.first_of("throughput_gbps", "latency_ns"), "area", "power_mw")
    figures = [
        (_label(name, row), _amount(found, chosen, name)) for name in shown if name and row.number(name) is not None
    ]
    extremes = [
        (
            title,
            found.qualified.named(label, [metric]),
            quantity(metric, figure(group.rows[label], metric), group.area_unit),
        )
        for title, metric in (
            (
                "Fastest as relaxed" if group.relaxed else "Fastest",
                group.first_of("throughput_gbps", "latency_ns", "fmax_mhz"),
            ),
            ("Smallest", "area"),
            ("Least energy", "energy_pj_per_bit"),
        )
        if metric and len(found.fitting) > 1
        for label in best_first(found.fitting, metric)[:1]
    ]
    return Conclusion(lead, advice.design, reasons + advice.cautions, figures, extremes, _checks(row))


def _amount(found: Findings, label: str, metric: str, value: float | None = None) -> str:
    """A row's figure, or this value in its place, with its unit and its qualifiers."""
    amount = quantity(metric, value or figure(found.group.rows[label], metric), found.group.area_unit)
    qualified = texts(each for each in found.qualified.of(label, [metric]) if each.kind != "breaks-limit")
    return f"{amount} [{qualified}]" if qualified else amount


def _why_none(found: Findings) -> str:
    if found.group.quoted and not found.group.stated:
        return "These rows are of different or unstated technologies, so none is picked over another."
    if found.group.undriven:
        return "No design is free of undriven nets and has an area."
    return "Every area is 0." if found.group.without_area else "No design has figures on this target."


def _label(metric: str, row: TableRow) -> str:
    if metric == "power_mw" and row.power_clock_mhz:
        return f"Power at {number(row.power_clock_mhz)} MHz"
    return METRICS[metric].label


def _checks(row: TableRow) -> str:
    sentences = []
    if row.verified in _VERIFIED:
        sentences.append(_VERIFIED[row.verified])
    if row.cross_checked:
        sentences.append(f"Cross-checked by {row.cross_checked}.")
    if row.power_mw and (row.power_method or row.activity):
        sentences.append(f"Power is {power_kind(row)}.")
    return " ".join(sentences)


def _why(found: Findings) -> list[str]:
    advice, group = found.recommendation, found.group
    assert advice.design and advice.metric
    metric, picked = advice.metric, group.rows[advice.design]
    value = _median(picked, metric)
    name = "volume (area \u00d7 power / throughput)" if metric == "volume" else noun(metric)
    amount = _amount(found, advice.design, metric, value) + _over_seeds(picked, metric)
    reasons = []
    if advice.limits:
        fit = "fits" if advice.fitting == 1 else "fit"
        reasons.append(f"{advice.fitting:,} of {len(found.candidates):,} {fit} {_limits(found)}.")
    if advice.front:
        reasons.append(f"The choice is among those on the front of {listed(list(map(noun, advice.front)))}.")
    if advice.passed_over:
        reasons.append(f"Passed over for missing a clock that others met: {listed(advice.passed_over)}.")
    if not advice.runner_up:
        return [*reasons, f"Its {name} is {amount}, with no other design to set against it."]
    best = "highest" if METRICS[metric].better == "higher" else "lowest"
    subject = "Of the rest, it" if advice.passed_over else "Of those, it" if reasons else "It"
    reasons.append(f"{subject} has the {best} {name}: {amount}.")
    other = _median(group.rows[advice.runner_up], metric)
    runner_up = found.qualified.named(advice.runner_up, [metric])
    if other == value:
        return [*reasons, f"{runner_up} ties with it."]
    behind = f" ({_percent(100 * (other / value - 1))})" if value else ""
    seeds = _over_seeds(group.rows[advice.runner_up], metric)
    return [*reasons, f"Next is {runner_up}, at {number(other)}{behind}{seeds}."]


def _median(row: TableRow, metric: str) -> float:
    return figure(row, metric) * noise.to_median(row, metric)


def _over_seeds(row: TableRow, metric: str) -> str:
    """The words that mark a figure as a median, where the row itself shows another."""
    return "" if noise.to_median(row, metric) == 1 else f", as the median of {row.seeds} seeds"


def _why_not(found: Findings) -> list[str]:
    advice = found.recommendation
    if not advice.nearest_miss:
        return [f"No design has figures for all of {_limits(found)}."]
    row = found.group.rows[advice.nearest_miss]
    misses = listed([_miss(miss, row, found.group.area_unit) for miss in advice.misses])
    return [f"No design keeps {_limits(found)}.", f"The nearest miss is {advice.nearest_miss}: {misses}."]


def _miss(miss: Miss, row: TableRow, area_unit: str | None) -> str:
    limit = miss.limit
    words = f"its {noun(limit.metric)} is {quantity(limit.metric, miss.value, area_unit)}"
    if miss.value != figure(row, limit.metric):
        words += " at the clock that the limit on speed needs"
    if miss.value == limit.value:
        return f"{words}, exactly the limit"
    return f"{words} ({_percent(100 * (miss.value / limit.value - 1))})" if limit.value else words


def _percent(change: float) -> str:
    return f"{change:+,.1f}%" if abs(change) >= 0.1 else f"{change:+.1g}%"


def _limits(found: Findings) -> str:
    def words(limit: Limit) -> str:
        return f"{noun(limit.metric)} {limit.relation} {quantity(limit.metric, limit.value, found.group.area_unit)}"

    return listed([words(limit) for limit in found.recommendation.limits], most=20)
