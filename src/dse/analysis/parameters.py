"""Finds which rows are one core at different values of its parameters, and what each parameter does to each metric."""

import math
import re
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import geometric_mean

from dse.analysis.load.derive import power_is_at_fmax
from dse.analysis.load.table_row import TableRow
from dse.analysis.metrics import AT_POWER_CLOCK, bearing_on, listed, rests_on
from dse.model.design import Value
from dse.model.qualifiers import Qualifier, qualifiers
from dse.model.row import RowKey

_SWEPT = re.compile(r"([^(]+)\((\w+=.*)\)(.*?)(?: #\d+)?")
"""A name as a sweep gives it: the architecture, its values, and whatever a person or a join added."""
_NUMBER = re.compile(r"(\d+(?:\.\d+)?)")
_SERIAL = re.compile(r"(\D*)\d+")
_FEWEST_SERIALS = 4

_Pair = tuple[TableRow, TableRow]
_Setting = tuple[Hashable, ...]
"""All that a row was measured under, besides the values of its parameters."""


@dataclass(frozen=True)
class Factor:
    """By how much a step multiplies a metric."""

    mean: float
    """The geometric mean of the factors over the pairs of rows."""
    low: float
    """The lowest factor of any pair."""
    high: float
    """The highest factor of any pair."""
    qualifiers: list[str]
    """The kinds of qualifier that bear on this metric in any of the pairs."""


@dataclass(frozen=True)
class Step:
    """The change from one value of a parameter to the next that was measured with all else the same."""

    start: Value
    end: Value
    pairs: int
    """The number of pairs of rows that differ in nothing else."""
    factors: dict[str, Factor]


@dataclass(frozen=True)
class Effect:
    architecture: str
    parameter: str
    steps: list[Step]

    def longest_run(self) -> "Effect":
        """The effect with just the longest run of steps in which each starts where the one before it ended."""
        ending_at: dict[Value, list[Step]] = {}
        for step in self.steps:
            run = [*ending_at.get(step.start, []), step]
            ending_at[step.end] = max(ending_at.get(step.end, []), run, key=len)
        return replace(self, steps=max(ending_at.values(), key=len))


def as_number(value: Value) -> float | None:
    """The value as a number, if it is one. A CSV gives every parameter as text."""
    try:
        number = float(value)
    except (ValueError, OverflowError):
        return None
    return number if math.isfinite(number) else None


def in_order(values: Iterable[Value]) -> list[Value]:
    """The distinct values: numbers by size, then text by the alphabet."""

    def sort_key(value: Value) -> tuple[bool, float, str]:
        number = as_number(value)
        return number is None, number or 0, str(value)

    return sorted(set(values), key=sort_key)


def effects(cores: Mapping[str, Sequence[TableRow]], metrics: Sequence[str]) -> tuple[list[Effect], list[str]]:
    """The effect of each parameter, core by core, and notes on what the table cannot tell.

    An effect comes only from pairs of rows of one core that differ in that parameter and in nothing else.
    """
    found, notes = [], []
    unpaired: list[str] = []
    for core, members in cores.items():
        settings = _by_setting(members, metrics)
        if settings is None:
            notes.append(
                f"Rows of {core} with the same parameters have different figures, so no effect is given for it. "
                "If they are different cores, say so in a column named architecture."
            )
            continue
        qualified = {row.key: qualifiers(row) for row in members}
        for parameter in _varied(members):
            if steps := _steps(settings, parameter, metrics, qualified):
                found.append(Effect(core, parameter, steps))
            else:
                unpaired.append(f"{core} {parameter}" if len(cores) > 1 else parameter)
    if unpaired:
        notes.append(f"No effect is given where no two rows differ in that parameter alone: {listed(unpaired)}.")
    unstated = [row for members in cores.values() for row in members if not row.architecture]
    if len(cores) > 1 and not (found or notes) and _varied(unstated):
        notes.append(
            "No effect of a parameter is given, as the designs' names do not show which rows are one core. "
            "Say so in a column named architecture."
        )
    return found, notes


def _varied(rows: Sequence[TableRow]) -> list[str]:
    """The parameters that take several values in these rows."""
    values: dict[str, set[Value]] = defaultdict(set)
    for row in rows:
        for name, value in row.parameters.items():
            values[name].add(value)
    return [name for name, seen in values.items() if len(seen) > 1]


def _by_setting(rows: Sequence[TableRow], metrics: Sequence[str]) -> dict[_Setting, list[TableRow]] | None:
    """The rows by their setting. None if two rows that nothing tells apart have different figures.

    A search chooses its own strategy and seed, so those count only where a table repeats a design with others.
    """
    for by_run in (False, True):
        seen: dict[tuple[_Setting, frozenset[tuple[str, Value]]], TableRow] = {}
        for row in rows:
            clock = row.constraint or row.requested_mhz
            setting = (clock, row.workload, row.stage, row.joined_from, frozenset(values_in_name(row).items()))
            run = (row.strategy, row.seed) if by_run else ()
            first = seen.setdefault(((*setting, *run), frozenset(row.parameters.items())), row)
            if first is not row and any(first.number(metric) != row.number(metric) for metric in metrics):
                break
        else:
            settings: dict[_Setting, list[TableRow]] = defaultdict(list)
            for (key, _), row in seen.items():
                settings[key].append(row)
            return settings
    return None


def _steps(
    settings: dict[_Setting, list[TableRow]],
    parameter: str,
    metrics: Sequence[str],
    qualified: Mapping[RowKey, list[Qualifier]],
) -> list[Step]:
    """The steps between neighbouring values, and longer ones where those leave a gap."""
    lines: dict[Hashable, dict[Value, TableRow]] = defaultdict(dict)
    for setting, rows in settings.items():
        for row in rows:
            if parameter in row.parameters:
                others = frozenset(item for item in row.parameters.items() if item[0] != parameter)
                lines[setting, others][row.parameters[parameter]] = row
    values = in_order(value for line in lines.values() for value in line)
    index_of = {value: index for index, value in enumerate(values)}
    pairs: dict[tuple[int, int], list[_Pair]] = defaultdict(list)
    for line in lines.values():
        for start, end in pairwise(sorted(line, key=index_of.__getitem__)):
            pairs[index_of[start], index_of[end]].append((line[start], line[end]))

    steps = []
    for first, last in sorted(pairs):
        if last == first + 1 or not all(short in pairs for short in pairwise(range(first, last + 1))):
            paired = pairs[first, last]
            found = {each.kind: each for pair in paired for row in pair for each in qualified[row.key]}.values()
            factors = {metric: factor for metric in metrics if (factor := _factor(paired, metric, found))}
            steps.append(Step(values[first], values[last], len(paired), factors))
    return steps


def _factor(pairs: Sequence[_Pair], metric: str, found: Iterable[Qualifier]) -> Factor | None:
    """The factor on a metric, or None where no pair has the metric or where it goes from or to 0."""
    ratios = []
    is_power = rests_on(metric, AT_POWER_CLOCK)
    for before, after in pairs:
        old, new = before.number(metric), after.number(metric)
        if old is None or new is None or old == new == 0:
            continue
        if is_power and not _at_like_clocks(before, after):
            continue
        if old * new <= 0:
            return None
        ratios.append(new / old)
    kinds = sorted(each.kind for each in bearing_on(found, [metric]))
    return Factor(geometric_mean(ratios), min(ratios), max(ratios), kinds) if ratios else None


def _at_like_clocks(first: TableRow, second: TableRow) -> bool:
    """Whether both rows' power holds at one clock, or each at its own fmax."""
    return first.power_clock_mhz == second.power_clock_mhz or (power_is_at_fmax(first) and power_is_at_fmax(second))


def families(rows: Iterable[TableRow]) -> dict[str, list[TableRow]]:
    """The rows that have parameters, by the name of their core. The order of the table does not matter.

    A row's core is its architecture. In a table that states none, it is what remains of the design's name without
    the values of its parameters, so `small_w8` goes with `small_w16` but not with `big_w16`.
    """
    found: dict[tuple[str, str], list[TableRow]] = defaultdict(list)
    freely_named = []
    for row in sorted((row for row in rows if row.parameters), key=lambda row: row.key):
        if swept := _SWEPT.fullmatch(row.design):
            found[row.architecture or swept[1], swept[3]].append(row)
        elif row.architecture and row.architecture != row.design:
            found[row.architecture, ""].append(row)
        else:
            freely_named.append(row)
    for stem, row in _stems(freely_named):
        found[stem, ""].append(row)

    named: dict[str, list[TableRow]] = {}
    for (architecture, suffix), members in sorted(found.items()):
        # A renamed architecture goes by its new name, which only the designs' names hold.
        name = min((swept[1] for row in members if (swept := _SWEPT.fullmatch(row.design))), default=architecture)
        name = f"{name}{suffix}"
        named[f"{name} ({architecture})" if name in named else name] = members
    return named


def name_without(design: str, parameters: Collection[str]) -> str:
    """A name such as `fir(TAPS=4, WIDTH=8)` without the values of these parameters."""
    swept = _SWEPT.fullmatch(design)
    if not swept:
        return design
    kept = [each for each in re.split(r", (?=\w+=)", swept[2]) if each.partition("=")[0] not in parameters]
    return swept[1] + (f"({', '.join(kept)})" if kept else "") + design[swept.end(2) + 1 :]


def values_in_name(row: TableRow) -> dict[str, str]:
    """The values that a name such as `fir(TAPS=4, WIDTH=8)` gives, and that the row has no column for."""
    swept = _SWEPT.fullmatch(row.design)
    columns = {name.casefold() for name in row.parameters}
    values = re.findall(r"(\w+)=([^,]*)", swept[2]) if swept else []
    return {name: value for name, value in values if name.casefold() not in columns}


def _stems(rows: Sequence[TableRow]) -> Iterator[tuple[str, TableRow]]:
    """Each row with its design's name, in which `*` stands for each value of a parameter."""
    by_shape: dict[tuple[str, ...], list[tuple[TableRow, list[str]]]] = defaultdict(list)
    for row in rows:
        parts = _NUMBER.split(_without_text_values(row))
        by_shape[tuple(parts[::2])].append((row, parts))
    for alike in by_shape.values():
        members = [row for row, _ in alike]
        # A number is a parameter's only if it is that parameter's in every name, so `v2_w2` keeps its version.
        spelled = [
            index
            for index in range(1, len(alike[0][1]), 2)
            if any(
                all(str(row.parameters.get(name)) == parts[index] for row, parts in alike)
                for name in members[0].parameters
            )
        ]
        if len(by_shape) == 1 and _are_serial_numbers(members):
            spelled = [1]
        for row, parts in alike:
            yield "".join("*" if index in spelled else part for index, part in enumerate(parts)), row


def _without_text_values(row: TableRow) -> str:
    name = row.design
    for value in sorted(map(str, row.parameters.values()), key=len, reverse=True):
        if not _NUMBER.fullmatch(value):
            name = re.sub(rf"(?<![^\W_]){re.escape(value)}(?![^\W_])", "*", name, flags=re.IGNORECASE)
    return name


def _are_serial_numbers(rows: Sequence[TableRow]) -> bool:
    """Whether the names only count the designs, as `run1`, `run2` and so on do."""
    return len({row.design for row in rows}) >= _FEWEST_SERIALS and all(_SERIAL.fullmatch(row.design) for row in rows)
