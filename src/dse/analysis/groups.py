"""Rows that may be compared with each other: one target, one unit of area, one kind of power."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from dse.analysis.derive import power_is_at_fmax
from dse.analysis.metrics import OF_POWER, listed, number
from dse.analysis.table_row import Rows, TableRow, figures, having


@dataclass(frozen=True)
class Group:
    name: str
    area_unit: str | None
    rows: Rows
    """The measured rows. Power of another kind than `activity` is removed from them."""
    failed: Rows
    activity: str | None
    notes: list[str]
    """What is left out, and why."""

    def has(self, *metrics: str) -> bool:
        return any(all(row.number(metric) is not None for metric in metrics) for row in self.rows.values())

    def first_of(self, *metrics: str) -> str | None:
        return next(filter(self.has, metrics), None)


def split(rows: Iterable[TableRow], unnamed: str) -> list[Group]:
    """One group per target and area unit, in the table's order. Rows with no target go by the name `unnamed`."""
    targets: dict[str, list[TableRow]] = defaultdict(list)
    for row in rows:
        targets[row.target or unnamed].append(row)
    groups = []
    for target, members in targets.items():
        units = list(dict.fromkeys(row.area_unit for row in members if row.area is not None)) or [None]
        by_unit: dict[str | None, list[TableRow]] = {unit: [] for unit in units}
        for row in members:
            by_unit[row.area_unit if row.area_unit in units else units[0]].append(row)
        for unit, alike in by_unit.items():
            groups.append(_group(f"{target} ({unit or 'no unit'})" if len(units) > 1 else target, unit, alike))
    return groups


def _group(name: str, area_unit: str | None, members: list[TableRow]) -> Group:
    count = Counter(row.design for row in members)
    rows: Rows = {}
    failed: Rows = {}
    for row in members:
        suffix = f" @ {row.constraint}" if count[row.design] > 1 and row.constraint else ""
        (rows if row.is_measured else failed)[row.design + suffix] = row

    notes = []
    if failed:
        causes = [f"{label} ({row.status})" for label, row in failed.items()]
        notes.append(f"Not measured, so left out: {listed(causes)}.")
    powered = {label: row for label, row in rows.items() if any(row.number(name) is not None for name in OF_POWER)}
    kinds = {row.activity for row in powered.values()}
    activity = next((kind for kind in ("simulated", None, "estimated") if kind in kinds), None)
    if others := [label for label, row in powered.items() if row.activity != activity]:
        notes.append(
            f"Power that is {'not simulated' if activity else 'estimated'} is not ranked against the rest. "
            f"Left out on power, energy and volume: {listed(others)}."
        )
        for label in others:
            rows[label] = rows[label].with_cells(dict.fromkeys(OF_POWER))
    if rows:
        notes += _gaps(rows, others) + _cautions(rows, activity)
    return Group(name, area_unit, rows, failed, activity, notes)


def _gaps(rows: Rows, power_removed: list[str]) -> list[str]:
    notes = []
    explained = set(power_removed)
    for metric, name, lost in (
        ("area", "area", "throughput per area, volume and the fronts on area"),
        ("throughput_gbps", "throughput", "throughput per area, energy, volume, planes and exchange rates"),
        ("power_mw", "power", "energy, volume and the fronts on power"),
    ):
        known = figures(rows, metric)
        lacking = [label for label in rows if label not in known and not (name == "power" and label in explained)]
        if len(lacking) == len(rows):
            notes.append(f"No {name} figures, so {lost} are left out.")
        elif lacking:
            notes.append(f"No {name} figure, so left out wherever {name} counts: {listed(lacking)}.")
    return notes


def _cautions(rows: Rows, activity: str | None) -> list[str]:
    notes = []
    if activity == "estimated":
        notes.append(
            "Power is estimated, not simulated, and may be several times off. The balanced choice does not use it."
        )
    powered = having(rows, "power_mw").values()
    if not all(map(power_is_at_fmax, powered)):
        clocks = sorted({row.power_clock_mhz for row in powered if row.power_clock_mhz})
        at = f"{number(clocks[0])} MHz" if len(clocks) == 1 else "different clocks, so rank on energy rather than power"
        notes.append(
            f"Throughput is at fmax, but power is at {at}. Energy and volume use the throughput at the power's clock."
        )
    if len({(row.dsps or 0, row.brams or 0) for row in rows.values()}) > 1:
        notes.append("The designs differ in DSP blocks or block RAM, which area does not count.")
    return notes
