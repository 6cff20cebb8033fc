"""A target's findings, and the shifts between targets, as tables."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from dse.analysis.findings import Findings
from dse.analysis.metrics import ALL_COLUMNS, aligned, heading, listed, noun, number, unit
from dse.analysis.shifts import Shift
from dse.report.captions import power_setting, setting
from dse.report.figure_tables import in_order, leading_metric, target_figures
from dse.report.parameter_charts import effect_listings
from dse.report.power_split import power_listings
from dse.report.tabular import Field, Listing, listing, words


def target_listings(
    found: Findings, order_by: str | None = None, longest_list: int = 40, columns: Sequence[str] = ()
) -> list[Listing]:
    """Every table of a target. `columns` are those of the first, its figures."""
    order_by = leading_metric(found, order_by)
    others = list(power_listings(found))
    if len(found.group.rows) > 1:
        others = [
            *_rankings(found, order_by),
            *effect_listings(found),
            *others,
            *_fronts(found, longest_list),
            *_planes(found, longest_list),
            *_exchanges(found),
            *_scaling(found),
        ]
    measured_on = f"{setting(found)} {power_setting(found)}".rstrip()
    return [*target_figures(found, columns, order_by), *(replace(each, setting=measured_on) for each in others)]


def _rankings(found: Findings, order_by: str | None) -> Iterator[Listing]:
    if not found.rankings:
        return
    rows, order = found.group.rows, in_order(found, order_by)
    places = {metric: {place.design: place for place in ranking} for metric, ranking in found.rankings.items()}
    columns = {metric: [by_label.get(label) for label in order] for metric, by_label in places.items()}
    designs = words("Design", order)

    ranks = [
        Field(ALL_COLUMNS[metric].label, [str(place.rank) if place else "" for place in column])
        for metric, column in columns.items()
    ]
    yield from listing("ranks", "Rank on each metric", [designs, *ranks], "1 is best.")
    if found.references:
        ratios = [
            Field(ALL_COLUMNS[metric].label, aligned([place.normalised if place else None for place in column]))
            for metric, column in columns.items()
        ]
        yield from listing("normalised", f"Normalised to {rows[found.references[0]].design}", [designs, *ratios])


def _fronts(found: Findings, longest_list: int) -> Iterator[Listing]:
    fields = [
        words("Metrics", [", ".join(map(noun, front.metrics)) for front in found.fronts]),
        words("Designs on the front", [listed(front.designs, longest_list) for front in found.fronts]),
    ]
    caption = "No design beats one on the front without being worse on another of these metrics."
    yield from listing("fronts", "Pareto fronts", fields, caption)


def _planes(found: Findings, longest_list: int) -> Iterator[Listing]:
    planes = found.planes
    fields = [
        Field("From (Gbps)", aligned([plane.low_gbps for plane in planes])),
        Field("To (Gbps)", aligned([plane.high_gbps for plane in planes])),
        words("Smallest", [plane.smallest for plane in planes]),
        words("Lowest power", [plane.lowest_power for plane in planes]),
        words("Designs", [listed(plane.designs, max(2, longest_list // 4)) for plane in planes]),
    ]
    yield from listing(
        "planes", "Throughput planes", fields, "Designs of similar throughput, and the cheapest of them."
    )


def _exchanges(found: Findings) -> Iterator[Listing]:
    def rates(values: list[float | None]) -> list[str]:
        return ["" if value is None else number(value) for value in values]

    steps = found.exchanges
    fields = [
        words("From", [step.start for step in steps]),
        words("To", [step.end for step in steps]),
        Field("Gain (Gbps)", aligned([step.extra_gbps for step in steps])),
        Field("Gain (%)", [f"{step.extra_pct:+,.1f}" for step in steps]),
        Field(f"Area ({unit('area', found.group.area_unit)}/Gbps)", rates([step.area_per_gbps for step in steps])),
        Field("Power (mW/Gbps)", rates([step.mw_per_gbps for step in steps])),
    ]
    caption = "What each extra Gbps costs."
    if found.group.has("power_mw") and any(step.mw_per_gbps is None for step in steps):
        caption += " Power has a rate only where both designs have it measured at fmax."
    yield from listing("exchange-rates", "Exchange rates", fields, caption)


def _scaling(found: Findings) -> Iterator[Listing]:
    fields = [words("Design", [member.design for member in found.scaling])]
    for column in ("area", "period_ns", "logic_levels"):
        ratios = [member.ratios.get(column) for member in found.scaling]
        actual = aligned([ratio.actual if ratio else None for ratio in ratios])
        fields += [
            Field(heading(column, found.group.area_unit), actual),
            Field("Expected", aligned([ratio.expected if ratio else None for ratio in ratios])),
            Field("Ratio (%)", [f"{ratio.pct:.0f}" if ratio else "" for ratio in ratios]),
        ]
    caption = "Expected from x1: k times the area; k times the period and levels if unrolled, the same if pipelined."
    yield from listing("scaling", "Unrolling and pipelining: actual against expected", fields, caption)


def shift_listings(shifts: Sequence[Shift]) -> list[Listing]:
    pairs: dict[tuple[str, str], list[Shift]] = {}
    for shift in shifts:
        pairs.setdefault((shift.first, shift.second), []).append(shift)
    found: list[Listing] = []
    for (first, second), alike in pairs.items():
        fields = [
            words("Metric", [ALL_COLUMNS[shift.metric].label for shift in alike]),
            Field("Designs", [f"{len(shift.ranks):,}" for shift in alike]),
            Field("Spearman", ["tied" if shift.spearman is None else f"{shift.spearman:.2f}" for shift in alike]),
            words("Largest moves in rank", [_moves(shift) for shift in alike]),
        ]
        caption = "Spearman's rank correlation is 1 for the same order and -1 for its reverse."
        found += listing(f"ranks-{first}-{second}", f"Rankings from {first} to {second}", fields, caption)
    return found


def _moves(shift: Shift) -> str:
    moved = [(name, old, new) for name, (old, new) in shift.ranks.items() if old != new]
    moved.sort(key=lambda move: -abs(move[1] - move[2]))
    return "; ".join(f"{name} {old:g} to {new:g}" for name, old, new in moved[:2]) or "none"
