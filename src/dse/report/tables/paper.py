"""The table of results as an author would submit it: few columns, workloads side by side, and prior work below."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from dse.analysis.findings import Findings
from dse.analysis.load.derive import power_is_at_fmax
from dse.analysis.load.table_row import TableRow
from dse.analysis.metrics import (
    ALL_COLUMNS,
    AT_POWER_CLOCK,
    OF_POWER,
    decimals_for,
    is_figure,
    listed,
    number,
    rests_on,
    unit,
)
from dse.analysis.parameters import as_number, name_without
from dse.model.qualifiers import Qualifier, meanings
from dse.model.row import PARAMETER_PREFIX, Cell
from dse.model.status import Status
from dse.report.tables.captions import conditions, power_cautions, power_method
from dse.report.tables.shown_rows import as_shown, leading, qualifiers_shown, sorted_labels
from dse.report.tables.tabular import NOTES, Field, Listing

_MOST_PARAMETERS = 4
_DIGITS = 5
_UNKNOWN = "\u2013"
_LABELS = {"throughput_per_area": "Thr./area", "energy_pj_per_bit": "Energy", "dsps": "DSPs", "brams": "BRAMs"}
_OF_THE_CIRCUIT = ("area", "area_um2", "luts", "ffs", "dsps", "brams", "fmax_mhz", "period_ns")
_THOUSANDTHS = {"Gbps": "Mbps", "Mbps": "kbps", "mW": "µW", "pJ": "fJ"}
_OF_THE_POWER_METHOD = ("estimated", "zero-delay", "modelled")
"""The qualifiers that the sentence on power makes needless."""
_CITATION_KEYS = re.compile(r"(?:\\cite\w*\{|\[)?((?:[A-Za-z][\w:./+-]*(?:, *(?=[A-Za-z]))?)+)[}\]]?", re.ASCII)

_Shown = tuple[Findings, str, TableRow]
"""A row as it is printed, with its group's findings and its label there."""


@dataclass(frozen=True)
class _Line:
    """One design under one constraint, with its row in each workload."""

    block: str
    by_workload: dict[str | None, _Shown]

    @property
    def row(self) -> TableRow:
        return next(iter(self.by_workload.values()))[2]

    def under(self, workload: str | None) -> _Shown | None:
        return self.by_workload.get(workload) or self.by_workload.get(None)


def paper_table(groups: Sequence[Findings], columns: Sequence[str] = (), marks_best: bool = True) -> Listing | None:
    """One table for these groups. Without `columns`, it has the few figures that papers report."""
    lines = _lines(groups, columns)
    if not lines:
        return None
    workloads = list(dict.fromkeys(workload for line in lines for workload in line.by_workload if workload))
    wanted = dict.fromkeys(columns, 0) or _usual_columns(groups, lines, len(workloads))
    if any(found.group.power_clock == "own clock" for found in groups) and not wanted.keys().isdisjoint(AT_POWER_CLOCK):
        wanted.setdefault("power_clock_mhz", wanted.get("power_mw", 0))
    wanted.pop("workload", None)
    names, subject = _names(groups, lines, wanted)
    figures = [
        replace(field, optional=optional)
        for name, optional in wanted.items()
        for field in _fields(name, lines, workloads, marks_best)
    ]
    qualified = [_qualifiers(line, list(wanted)) for line in lines]
    remarks = [[*map(_footnote, found), *_remarks(line, wanted)] for line, found in zip(lines, qualified, strict=True)]
    notes = Field(NOTES, list(map(", ".join, remarks)), numeric=False, remarks=remarks)
    leading_keys = [field for field in figures if field.is_key]
    subject *= bool(leading_keys)
    fields = [*([] if subject else [names]), *leading_keys, *_settings(lines, wanted)]
    fields += [*(field for field in figures if not field.is_key), notes]

    has_power = any(rests_on(name, OF_POWER) for name in wanted)
    measured = {
        found.group.target: f"{conditions(found)} {power_method(found) * has_power}".strip()
        for found in groups
        if _has_ours(found)
    }
    title = f"Results{f' of {subject}' * bool(subject)} on {listed(list(measured))}" if measured else "Prior work"
    if len(workloads) == 1:
        title += f", workload {workloads[0]}"
    legend = list(_legend(groups, lines, fields, qualified, has_power))
    legend += [
        f"On {target}: {words[0].lower()}{words[1:]}"
        for target, words in measured.items()
        if words and len(measured) > 1
    ]
    legend += dict.fromkeys(caution for found in groups if has_power for caution in power_cautions(found))
    setting = next(iter(measured.values())) if len(measured) == 1 else ""
    return Listing("figures", title, fields, setting=setting, legend=" ".join(legend), blocks=_blocks(lines))


def _lines(groups: Sequence[Findings], columns: Sequence[str]) -> list[_Line]:
    """Our own rows block by block, and then the quoted ones, each once."""
    is_one_target = len({found.group.target for found in groups if _has_ours(found)}) == 1
    is_one_unit = len({found.group.area_unit for found in groups if found.group.area_unit}) < 2
    ours: dict[tuple[str, ...], _Line] = {}
    quoted: dict[tuple[str, ...], _Line] = {}
    for found in groups:
        group = found.group
        in_unit = "" if is_one_unit or not group.area_unit else f"area in {group.area_unit}"
        block = ", ".join(filter(None, ["" if is_one_target else group.target, group.shared_values, in_unit]))
        labels = sorted_labels(found, columns) if columns or found.asked else [*found.references, *group.rows]
        for label in dict.fromkeys([*labels, *group.quoted_as_stated]):
            row = as_shown(found, label)
            if row.is_quoted:
                title = ", ".join(filter(None, ["Quoted from prior work", in_unit]))
                line = quoted.setdefault(row.key[:3], _Line(title, {}))
            else:
                line = ours.setdefault((block, *row.key[:3]), _Line(block, {}))
            line.by_workload.setdefault(row.workload, (found, label, row))
    by_block: dict[str, list[_Line]] = defaultdict(list)
    for line in [*ours.values(), *quoted.values()]:
        by_block[line.block].append(line)
    return [line for block in by_block.values() for line in block]


def _has_ours(found: Findings) -> bool:
    return not all(row.is_quoted for row in found.group.rows.values())


def _rows(lines: Iterable[_Line]) -> list[TableRow]:
    return [row for line in lines for _, _, row in line.by_workload.values()]


def _usual_columns(groups: Sequence[Findings], lines: Sequence[_Line], workloads: int) -> dict[str, int]:
    """The default columns. Those with a number above 0 are left out where room is short, the highest first."""
    rows = _rows(lines)

    def known(*names: str) -> list[str]:
        return [name for name in names if any(row.cell(name) is not None for row in rows)]

    grouped = {name for found in groups for name in found.group.shared}
    swept = dict.fromkeys(PARAMETER_PREFIX + name for row in rows for name in row.parameters)
    parameters = [name for name in swept if name not in grouped]
    columns = dict.fromkeys(parameters if len(parameters) <= _MOST_PARAMETERS else [], 0)
    if asked := known(*groups[0].asked):
        return columns | dict.fromkeys(asked, 0)
    blocks = [name for name in ("dsps", "brams") if any(row.number(name) for row in rows)]
    columns |= dict.fromkeys(
        [*known("area"), *blocks, *known("fmax_mhz"), *known("throughput_gbps", "latency_ns")[:1]], 0
    )
    powers = known("power_mw", "energy_pj_per_bit")
    if workloads > 1:
        columns |= dict.fromkeys(powers[-1:], 0)
    else:
        columns |= dict.fromkeys(known("throughput_per_area"), 2) | {name: n for n, name in enumerate(powers)}
    chosen_by = [found.recommendation.metric for found in groups if found.recommendation != found.balanced]
    return columns | dict.fromkeys(known("random_bits", *rows[0].own_metrics, *filter(None, chosen_by)), 0)


def _names(groups: Sequence[Findings], lines: Sequence[_Line], columns: Iterable[str]) -> tuple[Field, str]:
    """The designs' names without what has a column or a block of its own. Also the one name, if all rows share it."""
    elsewhere = (*columns, *(name for found in groups for name in found.group.shared))
    parameters = {name.removeprefix(PARAMETER_PREFIX) for name in elsewhere if name.startswith(PARAMETER_PREFIX)}
    names, citations = [], []
    for row in (line.row for line in lines):
        name = name_without(row.design.replace(f" [{row.citation}]", ""), parameters)
        keys = _CITATION_KEYS.fullmatch(row.citation or "")
        citations.append(keys[1].replace(" ", "") if keys and keys[1].lower() != "ours" else "")
        if row.citation and not citations[-1] and row.citation != name:
            name += f" {row.citation}" if row.citation.startswith("[") else f" ({row.citation})"
        names.append("" if citations[-1] and name == row.citation else name)
    repeats = {
        index
        for index in range(1, len(lines))
        if (names[index], lines[index].block) == (names[index - 1], lines[index - 1].block) and not citations[index]
    }
    field = Field("Design", names, numeric=False, citations=citations, repeats=repeats)
    return field, names[0] if len(set(names)) == 1 < len(names) and not any(citations) else ""


def _settings(lines: Sequence[_Line], columns: Iterable[str]) -> Iterator[Field]:
    """The column of the constraint, where a design has several, and of the technology of quoted rows."""
    ours = [line for line in lines if not line.row.is_quoted]
    goals = {
        block for (block, _), count in Counter((line.block, line.row.design) for line in ours).items() if count > 1
    }
    has_goals = bool(goals) and "constraint" not in columns
    has_technologies = len(ours) < len(lines) and "technology" not in columns
    cells = []
    for row, block in ((line.row, line.block) for line in lines):
        if row.is_quoted:
            cells.append((row.technology or (_UNKNOWN if row.citation else row.target)) * has_technologies)
        else:
            cells.append(
                row.constraint * (block in goals) if has_goals else row.target * (has_technologies and not block)
            )
    if any(cells):
        heading = "Technology" if not has_goals else "Goal or technology" if has_technologies else "Goal"
        yield Field(heading, cells, numeric=False, is_key=True)


def _fields(name: str, lines: Sequence[_Line], workloads: Sequence[str], marks_best: bool) -> Iterator[Field]:
    """The column's field, or one for each workload if its figures depend on that."""
    differs = any(len({row.cell(name) for row in _rows([line])}) > 1 for line in lines)
    views: dict[str | None, list[_Shown | None]] = {None: [next(iter(line.by_workload.values())) for line in lines]}
    # Only where every design ran every workload do equal figures show that the workload does not matter.
    has_all = all(line.under(workload) for line in lines for workload in workloads)
    may_differ = rests_on(name, ("throughput_gbps", *OF_POWER)) or (not has_all and name not in _OF_THE_CIRCUIT)
    if len(workloads) > 1 and (differs or (may_differ and is_figure(name))):
        views = {workload: [line.under(workload) for line in lines] for workload in workloads}
    rows = _rows(lines)
    is_number = is_figure(name)
    title, factor = _heading(name, rows) if is_number else (_label(name), 1)
    decimals = (
        decimals_for([factor * (row.number(name) or 0) for row in rows if not row.is_quoted]) if is_number else None
    )
    spanning = {index for index, line in enumerate(lines) if list(line.by_workload) == [None]}
    for workload, shown in views.items():
        values: list[Cell] = [each[2].cell(name) if each else None for each in shown]
        if is_number:
            cells = [
                _figure(factor * value, decimals, line.row.is_quoted) if isinstance(value, int | float) else _UNKNOWN
                for value, line in zip(values, lines, strict=True)
            ]
        else:
            cells = [_UNKNOWN if value is None else str(value) for value in values]
        yield Field(
            workload or title,
            cells,
            numeric=is_number or all(as_number(value) is not None for value in values if value is not None),
            over=title if workload else "",
            is_key=name.startswith(PARAMETER_PREFIX) or name == "constraint",
            bold=_best(name, shown) if is_number and marks_best and ALL_COLUMNS[name].better else (),
            spanning=spanning if workload else (),
        )


def _label(name: str) -> str:
    return ALL_COLUMNS[name].label if name in ALL_COLUMNS else name.removeprefix(PARAMETER_PREFIX)


def _heading(name: str, rows: Sequence[TableRow]) -> tuple[str, float]:
    """The heading with its unit, and the factor to that unit. Figures that are all below 1 get a smaller one."""
    area_units = {row.area_unit for row in rows if row.area is not None}
    symbol = unit(name, (area_units.pop() if len(area_units) == 1 else None) or "area")
    label, factor = _LABELS.get(name, ALL_COLUMNS[name].label), 1
    first, slash, rest = symbol.partition("/")
    if name in ALL_COLUMNS and first in _THOUSANDTHS and all((row.number(name) or 0) < 1 for row in rows):
        symbol, factor = _THOUSANDTHS[first] + slash + rest, 1000
    return label if symbol in ("", "area") else f"{label} ({symbol})", factor


def _figure(value: float, decimals: int | None, is_quoted: bool) -> str:
    """The value with its column's decimals, but no more digits than mean anything. A quoted one gains no zeros."""
    if decimals is None or is_quoted:
        return number(value)
    if value:
        decimals = min(decimals, max(0, _DIGITS - 1 - math.floor(math.log10(abs(value)))))
    return f"{value:z,.{decimals}f}"


def _best(metric: str, shown: Sequence[_Shown | None]) -> set[int]:
    """The lines that lead their group on the metric, with those that tie with them."""
    groups = {id(each[0]): each[0] for each in shown if each}
    best = {key: leading(found.fitting, metric) for key, found in groups.items() if _has_ours(found)}
    return {index for index, each in enumerate(shown) if each and each[1] in best.get(id(each[0]), ())}


def _qualifiers(line: _Line, columns: Sequence[str]) -> list[Qualifier]:
    needless = {"quoted", *_OF_THE_POWER_METHOD}
    row = line.row
    if all(name in columns or not row.number(name) for name in ("dsps", "brams", "urams", "large_rams")):
        needless.add("hard-blocks")
    found = (each for shown in line.by_workload.values() for each in qualifiers_shown(*shown, columns))
    return list({each.text: each for each in found if each.kind not in needless}.values())


def _footnote(qualifier: Qualifier) -> str:
    """The qualifier's meaning, unless its text has a count or a name that the meaning lacks."""
    return qualifier.text if qualifier.text[0].isdigit() or qualifier.kind == "restructured" else qualifier.meaning


def _remarks(line: _Line, columns: Iterable[str]) -> Iterator[str]:
    row = line.row
    if row.status == Status.MISSED:
        yield "missed its requested clock"
    if row.is_quoted and row.note:
        yield row.note
    if row.is_quoted and row.power_mw and row.power_clock_mhz and "power_mw" in columns:
        yield "power at its fmax" if power_is_at_fmax(row) else f"power at {number(row.power_clock_mhz)} MHz"


def _legend(
    groups: Sequence[Findings],
    lines: Sequence[_Line],
    fields: Sequence[Field],
    qualified: Sequence[Sequence[Qualifier]],
    has_power: bool,
) -> Iterator[str]:
    if any(field.bold for field in fields):
        references = list(
            dict.fromkeys(
                found.group.rows[label].design
                for found in groups
                for label in found.references
                if label not in found.fitting
            )
        )
        rest = f" apart from {listed(references)}" if references else ""
        yield f"Bold: the best{rest}, and any within noise of it."
    yield from meanings(each for found in qualified for each in found if _footnote(each) != each.meaning)
    if any(row.dsps or row.brams for row in _rows(lines)) and any(
        field.heading in ("DSPs", "BRAMs") for field in fields
    ):
        yield "Area does not count DSPs or block RAM."
    if has_power and any(row.is_quoted and row.power_mw for row in _rows(lines)):
        yield "Quoted power is at its source's own clock."
    failed = dict.fromkeys(f"{row.design} ({row.status})" for found in groups for row in found.group.failed.values())
    if failed:
        yield f"Not measured: {listed(list(failed))}."


def _blocks(lines: Sequence[_Line]) -> dict[int, str]:
    """The title of each block by its first line. An empty one is a gap between designs that have several lines."""
    has_ours = not lines[0].row.is_quoted
    titled = len({line.block for line in lines}) > 1 or (has_ours and bool(lines[0].block))
    blocks: dict[int, str] = {}
    designs = [(line.block, line.row.design) for line in lines]
    for index, line in enumerate(lines):
        if titled and (index == 0 or line.block != lines[index - 1].block):
            blocks[index] = line.block or "This work"
        elif (
            index and not line.row.is_quoted and designs[index - 1] != designs[index] in designs[index + 1 : index + 2]
        ):
            blocks[index] = ""
    return blocks
