"""Reading a tool's figures by the user's patterns. A figure that is in doubt fails the trial, and is never guessed."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from pydantic import ConfigDict, Field, field_validator

from dse.engine.plan import Failure, UnreadableReport
from dse.errors import suggestion
from dse.flows.external.licensing import Pattern
from dse.model.row import Row
from dse.model.status import Status
from dse.model.target import Settings

_NS = {"ns": "1", "ps": "1e-3", "fs": "1e-6", "us": "1e3", "s": "1e9"}
_MHZ = {"MHz": "1", "GHz": "1e3", "kHz": "1e-3", "Hz": "1e-6"}
_MW = {"mW": "1", "W": "1e3", "uW": "1e-3", "nW": "1e-6", "pW": "1e-9"}
_UM2 = {"um2": "1", "mm2": "1e6", "nm2": "1e-6"}
_AREAS = (_UM2, {"GE": "1", "kGE": "1e3"})

TIMING = ("slack_ns", "period_ns", "fmax_mhz")
POWER = ("power_mw", "dynamic_mw", "leakage_mw")
_COUNTS = ("luts", "ffs", "dsps", "urams", "slices", "clbs", "logic_levels")
_SIGNED = ("slack_ns", "hold_slack_ns")
_UNITS: dict[str, Mapping[str, str]] = {
    **dict.fromkeys((*_SIGNED, "period_ns"), _NS),
    "fmax_mhz": _MHZ,
    **dict.fromkeys(POWER, _MW),
    "area_um2": _UM2,
    **{column: {} for column in ("area", "brams", *_COUNTS)},
    **{column: {"%": "1"} for column in ("route_pct", "utilisation_pct")},
}
"""The columns that a pattern can fill, and what each unit is worth in the column's own."""

_QUANTITY = re.compile(r"(?P<number>[-+]?(?:\d{1,3}(?:,\d{3})+|\d*)(?:\.\d*)?(?:[eE][-+]?0*\d{1,2})?)\s*(?P<unit>\S*)")
_UNCONSTRAINED = re.compile(r"\+?inf(inity)?|unconstrained", re.IGNORECASE)
_HOLD_PATH = re.compile(r"Path Type: +(?:min|Hold)|\bHold Check\b")
_NARROW_MISS = "slack (VIOLATED: increase significant digits)"
"""What Synopsys's tools print before a slack of 0.00 that is negative."""
_LEAST_MISS_NS = 2e-4
"""A miss that still shows in a period of four decimals."""


class Figure(Settings):
    model_config = ConfigDict(defer_build=True)
    file: str = Field(description="A file that the run writes, or run.log for what it prints")
    match: Pattern = Field(description="A regular expression whose one group is the number, with or without its unit")
    unit: str | None = Field(default=None, description="The unit of the number, if that is not the column's")
    take: Literal["first", "last", "min", "max", "sum"] | None = Field(
        default=None, description="What to take where the pattern finds different numbers"
    )

    @field_validator("match")
    @classmethod
    def _has_one_group(cls, pattern: str) -> str:
        if (groups := re.compile(pattern).groups) != 1:
            raise ValueError(f"'{pattern}' has {groups} groups: put the number, and only that, in ( )")
        return pattern


def _plain_unit(unit: str) -> str:
    return re.sub("[µμ]", "u", unit).replace("²", "2").replace("^", "")


def area_unit_of(written: str) -> str:
    """Return the usual spelling of a unit of area, by which the analysis knows it."""
    usual = {name.lower(): name for name in ("um2", "GE", "kGE", "LUT", "ALM", "LE", "CLB", "slice")}
    return usual.get(_plain_unit(written).lower().removesuffix("s"), written)


def _scales(column: str, area_unit: str | None) -> dict[str, Decimal]:
    if column != "area" or not area_unit:
        return {unit: Decimal(worth) for unit, worth in _UNITS[column].items()}
    related = next((units for units in _AREAS if area_unit in units), {area_unit: "1"})
    return {unit: Decimal(worth) / Decimal(related[area_unit]) for unit, worth in related.items()}


def check_figures(figures: Mapping[str, Figure], area_unit: str | None) -> None:
    """Raise ValueError for a column or a unit that does not exist."""
    for column, figure in figures.items():
        if column not in _UNITS:
            raise ValueError(f"`figures` cannot give '{column}'. {suggestion(column, _UNITS)}")
        if column == "area" and not area_unit:
            raise ValueError("the figure `area` needs an `area_unit`, such as um2, GE or LUT")
        if figure.unit and _plain_unit(figure.unit) not in (scales := _scales(column, area_unit)):
            known = f"Choose from: {', '.join(scales)}" if scales else "It takes none"
            raise ValueError(f"the figure {column} cannot be in '{figure.unit}'. {known}")


@dataclass(frozen=True)
class FigureReader:
    figures: Mapping[str, Figure]
    area_unit: str | None
    time_unit: str = "ns"
    """The unit of a time for which neither the report nor the figure states one."""

    def read(self, reports: Mapping[str, str]) -> Row:
        """Return the figures in the columns' units. `reports` holds the text of each figure's `file`."""
        values = {column: self._value(column, each, reports[each.file]) for column, each in self.figures.items()}
        row = Row().with_cells({name: round(value) if name in _COUNTS else value for name, value in values.items()})
        if row.area is not None:
            is_um2 = self.area_unit == "um2"
            return row | Row(area_unit=self.area_unit, area_um2=row.area if is_um2 else None)
        return row

    def _value(self, column: str, figure: Figure, report: str) -> float:
        report = report.replace("\r\n", "\n")
        where = f"{column}: the pattern '{figure.match}'"
        matches = [match for match in re.finditer(figure.match, report, re.MULTILINE) if match[1] is not None]
        if not matches:
            raise UnreadableReport(f"{where} matches nothing in {figure.file}")
        values = [self._number(column, figure, match) for match in matches]
        is_setup_slack = column == "slack_ns" and not figure.take and not _HOLD_PATH.search(report)
        if is_setup_slack:  # a report has a path for each group, and the worst one counts
            return min(*values, -_LEAST_MISS_NS if _NARROW_MISS in report else math.inf)
        if not figure.take and len(set(values)) > 1:
            found = ", ".join(list(dict.fromkeys(match[1].strip() for match in matches))[:3])
            advice = "Narrow it, or say which to `take`"
            raise UnreadableReport(f"{where} finds different numbers in {figure.file} ({found}). {advice}")
        chosen = {"last": values[-1], "min": min(values), "max": max(values), "sum": sum(values)}
        return chosen.get(figure.take or "first", values[0])

    def _number(self, column: str, figure: Figure, match: re.Match[str]) -> float:
        text = match[1].strip()
        if column == "slack_ns" and _UNCONSTRAINED.fullmatch(text):
            return math.inf

        def unreadable(fault: str) -> UnreadableReport:
            return UnreadableReport(f"{column}: the pattern '{figure.match}' finds '{text}' in {figure.file}, {fault}")

        quantity = _QUANTITY.fullmatch(text)
        is_time = _UNITS[column] is _NS
        if not quantity or not re.match(r"[-+]?\.?\d", text) or (is_time and "," in text):
            raise unreadable("which is no number")
        scales = _scales(column, self.area_unit)
        unit = _plain_unit(quantity["unit"] or figure.unit or (self.time_unit if is_time else ""))
        if unit and unit not in scales:
            raise unreadable("which is no number in a unit of that column")
        before, after = match.string[: match.start(1)], match.string[match.end(1) :]
        if re.search(r"(?:\d|\d[.,]|(?<!-)-)$", before[-2:]) or re.match(r"\d|[.,]\d|[eE][-+]?\d", after):
            raise unreadable("which is only a part of the number there")
        beside = re.match(r" ?([a-zA-Zµμ]+2?)\b", after) if not quantity["unit"] else None
        if beside and (stated := _plain_unit(beside[1])) in scales and scales[stated] != scales.get(unit, 1):
            if figure.unit:
                raise unreadable(f"in {stated} and not in {figure.unit}")
            unit = stated
        number, scale = Decimal(quantity["number"].replace(",", "")), scales.get(unit, Decimal(1))
        if number < 0 and column not in _SIGNED:
            raise unreadable("which cannot be negative")
        if column in _COUNTS and number % 1:
            raise unreadable("which is no whole number")
        line = before.rpartition("\n")[2] + text + after.partition("\n")[0]
        if column == "slack_ns" and not number and ("VIOLATED" in line or (number.is_signed() and "MET" not in line)):
            return -_LEAST_MISS_NS  # a narrow miss is rounded to 0
        return float(number * scale)


def shortest_period_ns(figures: Row, given_ns: float) -> float:
    """Return the period that a tool states, or else the one that it was given less its slack. Raises Failure."""
    if figures.period_ns is not None or figures.fmax_mhz is not None:
        period_ns = figures.period_ns or (1000 / figures.fmax_mhz if figures.fmax_mhz else 0)
        if round(period_ns, 4) <= 0:
            raise Failure(Status.UNTIMED, "no path is timed: the tool reports no period")
        return period_ns
    assert figures.slack_ns is not None
    if round(given_ns - figures.slack_ns, 4) <= 0:
        cause = f"the slack of {figures.slack_ns:g} ns is no shorter than the period of {given_ns:g} ns"
        raise Failure(Status.UNTIMED, f"no path is timed: {cause}. Check the clock, and the slack's `unit`")
    return given_ns - figures.slack_ns
