"""Rows that may be compared with each other: one target, one unit of area, one kind of power."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from dse.analysis.derive import power_is_at_fmax
from dse.analysis.dict_rows import Row
from dse.analysis.metrics import OF_POWER, listed, number
from dse.analysis.table import is_measured

Rows = dict[str, Row]
"""Rows by label: the design's name, followed by the constraint where a design has several rows."""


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
        return bool(having(self.rows, *metrics))

    def first_of(self, *metrics: str) -> str | None:
        return next(filter(self.has, metrics), None)


def having(rows: Rows, *metrics: str) -> Rows:
    return {label: row for label, row in rows.items() if all(metric in row for metric in metrics)}


def split(rows: Iterable[Row], unnamed: str) -> list[Group]:
    """One group per target and area unit, in the table's order. Rows with no target go by the name `unnamed`."""
    targets: dict[str, list[Row]] = defaultdict(list)
    for row in rows:
        targets[row.get("target", unnamed)].append(row)
    groups = []
    for target, members in targets.items():
        units = list(dict.fromkeys(row.get("area_unit") for row in members if "area" in row)) or [None]
        by_unit: dict[str | None, list[Row]] = {unit: [] for unit in units}
        for row in members:
            by_unit[row.get("area_unit") if row.get("area_unit") in units or "area" in row else units[0]].append(row)
        for unit, alike in by_unit.items():
            groups.append(_group(f"{target} ({unit or 'no unit'})" if len(units) > 1 else target, unit, alike))
    return groups


def _group(name: str, area_unit: str | None, members: list[Row]) -> Group:
    count = Counter(row["design"] for row in members)
    rows: Rows = {}
    failed: Rows = {}
    for row in members:
        suffix = f" @ {row['constraint']}" if count[row["design"]] > 1 and row.get("constraint") else ""
        (rows if is_measured(row) else failed)[row["design"] + suffix] = row

    notes = []
    if failed:
        causes = [f"{label} ({row['status']})" for label, row in failed.items()]
        notes.append(f"Not measured, so left out: {listed(causes)}.")
    powered = {label: row for label, row in rows.items() if row.keys() & OF_POWER}
    kinds = {row.get("activity") for row in powered.values()}
    activity = next((kind for kind in ("simulated", None, "estimated") if kind in kinds), None)
    if others := [label for label, row in powered.items() if row.get("activity") != activity]:
        notes.append(
            f"Power that is {'not simulated' if activity else 'estimated'} is not ranked against the rest. "
            f"Left out on power, energy and volume: {listed(others)}."
        )
        for label in others:
            rows[label] = {column: value for column, value in rows[label].items() if column not in OF_POWER}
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
        lacking = [k for k, row in rows.items() if metric not in row and not (name == "power" and k in explained)]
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
        clocks = sorted({row["power_clock_mhz"] for row in powered if "power_clock_mhz" in row})
        at = f"{number(clocks[0])} MHz" if len(clocks) == 1 else "different clocks, so rank on energy rather than power"
        notes.append(
            f"Throughput is at fmax, but power is at {at}. Energy and volume use the throughput at the power's clock."
        )
    if len({(row.get("dsps", 0), row.get("brams", 0)) for row in rows.values()}) > 1:
        notes.append("The designs differ in DSP blocks or block RAM, which area does not count.")
    return notes
