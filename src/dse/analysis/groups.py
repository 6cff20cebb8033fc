"""Splits a table into rows that may be compared: one target, one workload, one unit of area, one kind of power."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from dse.analysis.load.derive import power_is_at_fmax
from dse.analysis.load.naming import NO_TECHNOLOGY
from dse.analysis.load.table_row import Rows, TableRow, figures, having
from dse.analysis.metrics import AT_POWER_CLOCK, METRICS, OF_AREA, OF_POWER, heading, listed, without
from dse.analysis.power_kinds import PowerKind, has_power, most_trusted, power_clock, power_kind
from dse.model.row import PARAMETER_PREFIX

PRIOR_WORK = "prior work"

_Values = tuple[tuple[str, str | None], ...]


@dataclass(frozen=True)
class ComparableRows:
    target: str
    workload: str | None
    area_unit: str | None
    stated: Rows
    """The measured rows, as the table has them."""
    rows: Rows
    """The measured rows as they are ranked: without power of another kind than `power`, or an area of 0.

    A row with undriven nets has no figures here, unless every row has such nets.
    """
    failed: Rows
    power: PowerKind
    shared: Mapping[str, str | None] = field(default_factory=dict)
    """The value that the rows have in each column of `--group-by`."""
    quoted_as_stated: Rows = field(default_factory=dict)
    """Prior work in other technologies. It is shown beside the rows, and is in no ranking, front or pick."""

    @property
    def name(self) -> str:
        return ", ".join(filter(None, [self.target, self.workload, self.shared_values]))

    @property
    def shared_values(self) -> str:
        """The values of `--group-by` in words, such as `Q=3329`."""
        named = ((name.removeprefix(PARAMETER_PREFIX), value) for name, value in self.shared.items())
        return ", ".join(f"no {name}" if value is None else f"{name}={value}" for name, value in named)

    @cached_property
    def quoted(self) -> Rows:
        """The prior work as it may be drawn on this group's axes: without power that holds at another clock."""

        def fits(row: TableRow) -> bool:
            if not row.power_clock_mhz:
                return False
            return power_is_at_fmax(row) if self.power_clock == "own fmax" else power_clock([row]) == self.power_clock

        return {k: row if fits(row) else without(row, AT_POWER_CLOCK) for k, row in self.quoted_as_stated.items()}

    @cached_property
    def power_clock(self) -> str | None:
        return power_clock(having(self.rows, "power_mw").values())

    @cached_property
    def without_area(self) -> list[str]:
        """The labels of the rows whose area is 0. They would win any ranking on area, and are kept out."""
        return [label for label, row in self.stated.items() if row.area == 0]

    @cached_property
    def undriven(self) -> list[str]:
        """The labels of the rows with undriven nets. They lack the logic behind those, and are kept out."""
        return [label for label, row in self.stated.items() if row.undriven_nets]

    @cached_property
    def relaxed(self) -> list[str]:
        return [label for label, row in self.rows.items() if row.relaxed_for_mhz]

    def has(self, metric: str) -> bool:
        return any(row.number(metric) is not None for row in self.rows.values())

    def first_of(self, *metrics: str) -> str | None:
        return next(filter(self.has, metrics), None)

    def heading(self, column: str) -> str:
        """A column's label with its unit. That of a power also gives the clock."""
        return heading(column, self.area_unit, self.power_clock if column in AT_POWER_CLOCK else None)

    def notes(self) -> list[str]:
        """Sentences that say which rows are left out and why, and what could mislead."""
        notes = []
        if self.failed:
            causes = [f"{label} ({row.status})" for label, row in self.failed.items()]
            notes.append(f"Not measured, so left out: {listed(causes)}.")
        if self.rows:
            notes += [*_omissions(self), *_power_cautions(self), *_cautions(self)]
        if self.quoted_as_stated:
            notes.append(
                f"Quoted from other technologies, so in no ranking, front or pick: {listed(list(self.quoted))}."
            )
        return notes


def split(
    rows: Sequence[TableRow], unnamed: str, by: Sequence[str] = (), reference: str | None = None
) -> list[ComparableRows]:
    """One group per target, area unit, workload and value in the columns `by`, in the table's order.

    Rows with no target go by the name `unnamed`. A design with no workloads is in the group of each workload.
    """
    targets: dict[str, list[TableRow]] = defaultdict(list)
    for row in rows:
        if not (row.is_quoted and (row.stands_apart or row.target == NO_TECHNOLOGY)):
            targets[row.target or unnamed].append(row)
    groups = []
    for target, members in targets.items():
        by_unit = _by_area_unit(members)
        for unit, alike in by_unit.items():
            name = f"{target} ({unit or 'no unit'})" if len(by_unit) > 1 else target
            for workload, of_workload in _by_workload(alike).items():
                for shared, sharing in _by_values(of_workload, by, reference).items():
                    if len(sharing) > 1 or not sharing[0].is_quoted:
                        groups.append(replace(_group(name, workload, unit, sharing), shared=dict(shared)))
    quoted = [row for row in rows if row.is_quoted and row.is_measured]
    return _with_quoted(groups, quoted) if quoted else groups


def _text(row: TableRow, column: str) -> str | None:
    return None if (cell := row.cell(column)) is None else str(cell)


def _by_values(rows: list[TableRow], by: Sequence[str], reference: str | None) -> dict[_Values, list[TableRow]]:
    """The rows by their values in these columns. A reference that has none of them is in each group."""
    if not by:
        return {(): rows}
    everywhere = [row for row in rows if row.design == reference and all(row.cell(name) is None for name in by)]
    groups: dict[_Values, list[TableRow]] = defaultdict(lambda: list(everywhere))
    for row in rows:
        if row not in everywhere:
            groups[tuple((name, _text(row, name)) for name in by)].append(row)
    return groups or {tuple((name, None) for name in by): rows}


def _with_quoted(groups: list[ComparableRows], quoted: list[TableRow]) -> list[ComparableRows]:
    """Set quoted rows beside each group of ours with their unit of area. The rest get a group that ranks nothing."""
    found, shown = [], set()
    for group in groups:
        if not all(row.is_quoted for row in group.stated.values()):
            own = {row.key for row in group.stated.values()}
            beside = [row for row in quoted if row.key not in own and _belongs_beside(row, group)]
            group = replace(group, quoted_as_stated=_labelled_apart(beside, group.stated))
            shown |= own | {row.key for row in beside}
        found.append(group)
    ranked_together = [{row.key for row in group.stated.values()} for group in groups]
    rest = [row for row in quoted if row.key not in shown]
    by_unit = _by_area_unit(rest)
    overviews = [
        ComparableRows(
            f"{PRIOR_WORK} ({unit or 'no unit'})" if len(by_unit) > 1 else PRIOR_WORK,
            *(None, unit, {}, {}, {}, PowerKind()),
            quoted_as_stated=_labelled_apart(alike, ()),
        )
        for unit, alike in by_unit.items()
        if alike and not any(keys.issuperset(row.key for row in alike) for keys in ranked_together)
    ]
    ours = [group for group in found if not all(row.is_quoted for row in group.stated.values()) or group.failed]
    return [*ours, *overviews, *(group for group in found if not any(group is each for each in ours))]


def _belongs_beside(row: TableRow, group: ComparableRows) -> bool:
    return (
        (row.area is None or row.area_unit == group.area_unit)
        and (row.workload is None or group.workload in (None, row.workload))
        and all(_text(row, name) in (None, value) for name, value in group.shared.items())
    )


def _labelled_apart(rows: Sequence[TableRow], taken: Iterable[str]) -> Rows:
    """Quoted rows by label. A name that several rows have gets what tells them apart."""
    uses = Counter([*taken, *(row.design for row in rows)])
    return {
        row.design if uses[row.design] == 1 else f"{row.design} [{', '.join(filter(None, row.key[1:]))}]": row
        for row in rows
    }


def _by_area_unit(rows: list[TableRow]) -> dict[str | None, list[TableRow]]:
    """The rows by their unit of area. A row with no area goes with the first unit."""
    units = list(dict.fromkeys(row.area_unit for row in rows if row.area is not None)) or [None]
    by_unit: dict[str | None, list[TableRow]] = {unit: [] for unit in units}
    for row in rows:
        by_unit[row.area_unit if row.area_unit in by_unit else units[0]].append(row)
    return by_unit


def _by_workload(rows: list[TableRow]) -> dict[str | None, list[TableRow]]:
    workloads = dict.fromkeys(row.workload for row in rows if row.workload)
    if not workloads:
        return {None: rows}
    with_workloads = {(row.design, row.constraint) for row in rows if row.workload}
    by_workload: dict[str | None, list[TableRow]] = {workload: [] for workload in workloads}
    for row in rows:
        if (row.design, row.constraint) in with_workloads:
            # Joined tables may also hold the design as it was before it had workloads.
            by_workload.setdefault(row.workload, []).append(row)
        else:
            for workload in workloads:
                by_workload[workload].append(row)
    return by_workload


def _group(target: str, workload: str | None, area_unit: str | None, members: list[TableRow]) -> ComparableRows:
    count = Counter(row.design for row in members)
    stated: Rows = {}
    failed: Rows = {}
    for row in members:
        label = f"{row.design} @ {row.constraint}" if count[row.design] > 1 and row.constraint else row.design
        (stated if row.is_measured else failed)[label] = row

    sound = {label: row for label, row in stated.items() if not row.undriven_nets} or stated
    power = most_trusted({power_kind(row) for row in sound.values() if has_power(row)})
    ranked: Rows = {}
    for label, row in stated.items():
        if power_kind(row) != power and has_power(row):
            row = without(row, OF_POWER)
        if row.area == 0:
            row = without(row, OF_AREA)
        if label not in sound:
            row = without(row, [*METRICS, *row.own_metrics, "logic_levels"])
        ranked[label] = row
    return ComparableRows(target, workload, area_unit, stated, ranked, failed, power)


def _omissions(group: ComparableRows) -> Iterator[str]:
    other_power: dict[PowerKind, list[str]] = defaultdict(list)
    for label, row in group.stated.items():
        if power_kind(row) != group.power and has_power(row):
            other_power[power_kind(row)].append(label)
    for kind, labels in other_power.items():
        yield (
            f"Power that is {kind} is not ranked against power that is {group.power}. "
            f"Left out on power, energy and volume: {listed(labels)}."
        )
    if group.without_area:
        yield (
            "An area of 0 means that the logic was optimised away, or is all in blocks that area does not count. "
            f"In no pick, front or ranking on area: {listed(group.without_area)}."
        )
    if group.undriven:
        where = "pick, front or plane" if len(group.undriven) == len(group.rows) else "pick, front, ranking or effect"
        yield (
            "Synthesis removes the logic that depends on a net that nothing drives. The row's note names such nets. "
            f"In no {where}: {listed(group.undriven)}."
        )
    for own in next(iter(group.stated.values())).own_metrics:
        if lacking := [label for label, row in group.stated.items() if own not in row.own_values]:
            cause = "its formula lacks a figure or divides by 0" if own.formula else "no bench or driver reported it"
            yield f"No {own} figure, as {cause}: {listed(lacking)}."
    for metric, name, lost in (
        ("area", "area", "throughput per area, volume and the fronts on area"),
        ("throughput_gbps", "throughput", "throughput per area, energy, volume, planes and exchange rates"),
        ("power_mw", "power", "energy, volume and the fronts on power"),
    ):
        known = figures(group.stated, metric)
        lacking = [label for label in group.stated if label not in known]
        if not known:
            yield f"No {name} figures, so {lost} are left out."
        elif lacking:
            yield f"No {name} figure, so left out wherever {name} counts: {listed(lacking)}."


def _power_cautions(group: ComparableRows) -> Iterator[str]:
    if group.power.activity == "estimated":
        yield "Power is estimated, not simulated, and may be several times off. The balanced choice does not use it."
    if group.power.lacks_glitches:
        yield (
            "Power is zero-delay: it lacks glitches, so it is too low, and most so for deep logic. The order on power, "
            "energy and volume may be wrong. Sweep with 'power: timed', the default, to count them."
        )
    if not all(map(power_is_at_fmax, having(group.rows, "power_mw").values())):
        at = group.power_clock
        if at == "own clock":
            at = "different clocks, so the default fronts take energy in its place"
        yield f"Throughput is at fmax, but power is at {at}. Energy and volume use the throughput at the power's clock."


def _cautions(group: ComparableRows) -> Iterator[str]:
    rows = group.rows
    if group.relaxed:
        which = "these rows" if len(group.relaxed) == len(rows) else listed(group.relaxed)
        yield (
            f"The netlists of {which} were relaxed for a fixed clock, so their fmax, latency and throughput are not "
            "the most that the designs can do, and a rank on speed may mislead. Rank them with --at-requested-clock, "
            "or sweep with 'search: adaptive'."
        )
    if group.workload and (single := [label for label, row in rows.items() if not row.workload]):
        yield f"Measured on their one stimulus, which may be unlike the workload {group.workload}: {listed(single)}."
    if len({(row.dsps or 0, row.brams or 0, row.urams or 0, row.large_rams or 0) for row in rows.values()}) > 1:
        yield "The designs differ in DSP blocks or block RAM, which area does not count. --limit can bound them."
    if len({row.tvla_traces for row in rows.values() if row.max_t is not None}) > 1:
        yield "The rows' max_t rests on different numbers of traces, and grows with those, so its order may mislead."
    unchecked = [label for label, row in rows.items() if not row.cross_checked]
    if 0 < len(unchecked) < len(rows):
        yield f"Not cross-checked against an independent simulator: {listed(unchecked)}."
