"""A target's findings, and the shifts between targets, as tables."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from dse.analysis.findings import Findings
from dse.analysis.load.table_row import TableRow
from dse.analysis.metrics import (
    ALL_COLUMNS,
    AT_POWER_CLOCK,
    OF_POWER,
    USUAL,
    aligned,
    heading,
    is_figure,
    listed,
    noun,
    number,
    rests_on,
    unit,
)
from dse.analysis.parameters import as_number
from dse.analysis.power_kinds import power_clock
from dse.analysis.shifts import Shift
from dse.model.row import PARAMETER_PREFIX
from dse.report.charts.bars import power_listings
from dse.report.charts.parameters import effect_listings
from dse.report.style import Style
from dse.report.tables.captions import conditions, footnote, power_setting
from dse.report.tables.paper import paper_table
from dse.report.tables.shown_rows import (
    as_shown,
    in_order,
    leading,
    leading_metric,
    qualifiers_shown,
    sorted_labels,
    visible_metric,
)
from dse.report.tables.tabular import Field, Listing, legend, listing, notes_field, words

_TRADED = ("throughput_gbps", "area", "power_mw")


def target_figures(found: Findings, style: Style, order_by: str | None, for_paper: bool = True) -> Iterator[Listing]:
    columns = style.columns or _usual_columns([found])
    order_by = visible_metric(found, columns, order_by)
    labels = [*in_order(found, order_by), *found.group.quoted_as_stated]
    rows = [as_shown(found, label) for label in labels]
    names = [row.design for row in rows] if "constraint" in columns else labels
    qualified = [qualifiers_shown(found, label, row, columns) for label, row in zip(labels, rows, strict=True)]
    fields = [words("Design", names), *_fields(rows, columns, found.group.area_unit), notes_field(qualified)]
    caption = f"Best {noun(order_by)} first." if order_by else ""
    for table in listing("figures", "Figures", fields, caption, legend(qualified)):
        paper = paper_table([found], style.columns, style.star) if for_paper else None
        yield replace(table, setting=_setting(found, columns), for_paper=paper)


def _usual_columns(targets: Sequence[Findings]) -> list[str]:
    """The ranked metrics. Quoted rows bring their own figures, their technology, their citation and their text."""
    columns = [metric for found in targets for metric in found.rankings]
    groups = [found.group for found in targets]
    quoted = [row for group in groups for row in (group.stated | group.quoted_as_stated).values() if row.is_quoted]
    if not any(found.asked for found in targets):
        columns += [name for row in quoted for name in (*USUAL, *row.own_metrics) if row.number(name) is not None]
    texts = [name for row in quoted for name in ("technology", "citation", *row.texts) if row.cell(name)]
    return list(dict.fromkeys([*columns, *texts]))


def joint_figures(targets: Sequence[Findings], style: Style) -> Iterator[Listing]:
    """One table for all groups, and one for each target that has several: its workloads, or those of `--group-by`."""
    by_target: dict[str, list[Findings]] = defaultdict(list)
    for found in targets:
        by_target[found.group.target].append(found)
    for target, groups in by_target.items():
        yield from _joint_figures(f"{target}-figures", groups, style)
    yield from _joint_figures("all-figures", targets, style)


def _joint_figures(name: str, targets: Sequence[Findings], style: Style) -> Iterator[Listing]:
    targets = [found for found in targets if found.group.rows or found.group.quoted_as_stated]
    if len(targets) < 2:
        return
    columns = list(style.columns or _usual_columns(targets))
    ranked = [(found, label) for found in targets for label in sorted_labels(found, columns)]
    keys = {as_shown(found, label).key for found, label in ranked}
    beside = {row.key: (found, label) for found in targets for label, row in found.group.quoted_as_stated.items()}
    entries = [*ranked, *(entry for key, entry in beside.items() if key not in keys)]
    rows = [as_shown(found, label) for found, label in entries]
    fields = [
        words("Design", [row.design for row in rows] if "constraint" in columns else [label for _, label in entries]),
        words("Target", [found.group.target for found, _ in ranked] + [row.target for row in rows[len(ranked) :]]),
        words(
            "Workload", [found.group.workload for found, _ in ranked] + [row.workload for row in rows[len(ranked) :]]
        ),
        words("Group", [found.group.shared_values for found, _ in ranked] + [""] * (len(rows) - len(ranked))),
    ]
    units = {row.area_unit for row in rows if row.area is not None}
    of_area = [name for name in columns if is_figure(name) and "{area_unit}" in ALL_COLUMNS[name].unit]
    if len(units) > 1 and of_area and "area_unit" not in columns:
        columns.insert(columns.index(of_area[0]) + 1, "area_unit")
    further = [name for name in columns if name not in ("target", "workload")]
    fields += _fields(rows, further, units.pop() if len(units) == 1 else None)
    qualified = [qualifiers_shown(*entry, row, columns) for entry, row in zip(entries, rows, strict=True)]
    measured = {found.group.target: found for found in targets if found.group.rows}
    measured_on = " ".join(f"On {target}. {_conditions(found, columns)}".strip() for target, found in measured.items())
    for table in listing(name, "Figures", [*fields, notes_field(qualified)], "", legend(qualified)):
        yield replace(table, setting=measured_on, for_paper=paper_table(targets, style.columns, style.star))


def _conditions(found: Findings, columns: Sequence[str]) -> str:
    has_power = any(rests_on(name, OF_POWER) for name in columns)
    return f"{conditions(found)} {power_setting(found) * has_power}".strip()


def _setting(found: Findings, columns: Sequence[str]) -> str:
    return f"On {found.group.name}. {_conditions(found, columns)}".rstrip()


def _fields(rows: Sequence[TableRow], columns: Sequence[str], area_unit: str | None) -> list[Field]:
    """The columns as text. Where power holds at a different clock in each row, that clock is added."""
    clock = power_clock(row for row in rows if row.power_mw)
    if clock and any(row.power_mw and not row.power_clock_mhz for row in rows):
        clock = "own clock"
    columns = list(columns)
    powers = [name for name in columns if name in AT_POWER_CLOCK]
    if powers and clock == "own clock" and "power_clock_mhz" not in columns:
        columns.insert(columns.index(powers[-1]) + 1, "power_clock_mhz")

    fields = []
    for name in columns:
        if is_figure(name):
            title = heading(name, area_unit, clock if name in powers else None).removesuffix(" (area unit)")
            fields.append(Field(title, aligned([row.number(name) for row in rows])))
            continue
        texts = ["" if (cell := row.cell(name)) is None else str(cell) for row in rows]
        if name in ALL_COLUMNS:
            fields.append(words(ALL_COLUMNS[name].label, texts))
        else:
            numeric = all(as_number(text) is not None for text in texts if text)
            fields.append(Field(name.removeprefix(PARAMETER_PREFIX), texts, numeric))
    return fields


def target_listings(
    found: Findings, order_by: str | None = None, longest_list: int = 40, style: Style | None = None
) -> list[Listing]:
    """Every table of a target. The first is the table of figures, which has a form for a paper if `style` is given."""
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
    measured_on = _setting(found, ["power_mw"])
    figures = target_figures(found, style or Style(), order_by, for_paper=style is not None)
    return [*figures, *(replace(each, setting=measured_on) for each in others)]


def _rankings(found: Findings, order_by: str | None) -> Iterator[Listing]:
    if not found.rankings:
        return
    rows, order = found.group.rows, in_order(found, order_by)
    ranked = {metric: {entry.design: entry for entry in ranking} for metric, ranking in found.rankings.items()}
    columns = {metric: [by_label.get(label) for label in order] for metric, by_label in ranked.items()}
    designs = words("Design", order)
    qualified = [found.qualified.of(label, [name for name in ranked if label in ranked[name]]) for label in order]
    notes = notes_field(qualified)

    tied = {metric: best if len(best := leading(rows, metric)) > 1 else [] for metric in columns}
    ranks = [
        Field(ALL_COLUMNS[metric].label, [f"{'=' * (e.design in tied[metric])}{e.rank}" if e else "" for e in column])
        for metric, column in columns.items()
    ]
    caption = "1 is best." + " = marks those that cannot be told from the best." * any(tied.values())
    yield from listing("ranks", "Rank on each metric", [designs, *ranks, notes], caption, legend(qualified))
    if found.references:
        ratios = [
            Field(ALL_COLUMNS[metric].label, aligned([entry.normalised if entry else None for entry in column]))
            for metric, column in columns.items()
        ]
        title = f"Normalised to {rows[found.references[0]].design}"
        yield from listing("normalised", title, [designs, *ratios, notes], "", legend(qualified))


def _fronts(found: Findings, longest_list: int) -> Iterator[Listing]:
    members = [[found.qualified.named(label, front.metrics) for label in front.designs] for front in found.fronts]
    fields = [
        words("Metrics", [", ".join(map(noun, front.metrics)) for front in found.fronts]),
        words("Designs on the front", [listed(names, longest_list) or "none" for names in members]),
    ]
    caption = "No design beats one on the front without being worse on another of these metrics."
    if found.recommendation.limits:
        caption += " Only designs that keep the limits count."
    qualified = (found.qualified.of(label, front.metrics) for front in found.fronts for label in front.designs)
    yield from listing("fronts", "Pareto fronts", fields, caption, legend(qualified))


def _planes(found: Findings, longest_list: int) -> Iterator[Listing]:
    def named(label: str | None, metric: str) -> str | None:
        return label and found.qualified.named(label, [metric])

    planes = found.planes
    fields = [
        Field("From (Gbps)", aligned([plane.low_gbps for plane in planes])),
        Field("To (Gbps)", aligned([plane.high_gbps for plane in planes])),
        words("Smallest", [named(plane.smallest, "area") for plane in planes]),
        words("Lowest power", [named(plane.lowest_power, "power_mw") for plane in planes]),
        words("Designs", [listed(plane.designs, max(2, longest_list // 4)) for plane in planes]),
    ]
    labels = [label for plane in planes for label in plane.designs]
    caption = "Designs of similar throughput, and the cheapest of them."
    yield from listing("planes", "Throughput planes", fields, caption, footnote(found, labels, _TRADED))


def _exchanges(found: Findings) -> Iterator[Listing]:
    def rates(values: list[float | None]) -> list[str]:
        return ["" if value is None else number(value) for value in values]

    steps = found.exchanges
    fields = [
        words("From", [found.qualified.named(step.start, ["area"]) for step in steps]),
        words("To", [found.qualified.named(step.end, ["area"]) for step in steps]),
        Field("Gain (Gbps)", aligned([step.extra_gbps for step in steps])),
        Field("Gain (%)", [f"{step.extra_pct:+,.1f}" for step in steps]),
        Field(f"Area ({unit('area', found.group.area_unit)}/Gbps)", rates([step.area_per_gbps for step in steps])),
        Field("Power (mW/Gbps)", rates([step.mw_per_gbps for step in steps])),
    ]
    caption = "What each extra Gbps costs."
    if found.group.has("power_mw") and any(step.mw_per_gbps is None for step in steps):
        caption += " Power has a rate only where both designs have it measured at fmax."
    labels = [label for step in steps for label in (step.start, step.end)]
    yield from listing("exchange-rates", "Exchange rates", fields, caption, footnote(found, labels, _TRADED))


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
    labels = [label for member in found.scaling for label in (member.design, member.base)]
    note = footnote(found, labels, ("area", "period_ns"))
    yield from listing("scaling", "Unrolling and pipelining: actual against expected", fields, caption, note)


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
        note = " ".join(dict.fromkeys(caution for shift in alike for caution in shift.cautions))
        found += listing(f"ranks-{first}-{second}", f"Rankings from {first} to {second}", fields, caption, note)
    return found


def _moves(shift: Shift) -> str:
    moved = [(name, old, new) for name, (old, new) in shift.ranks.items() if old != new]
    moved.sort(key=lambda move: -abs(move[1] - move[2]))
    return "; ".join(f"{name} {old:g} to {new:g}" for name, old, new in moved[:2]) or "none"
