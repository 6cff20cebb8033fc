"""What a user asks of a table, and the rows and names that it means."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from pathlib import Path

from dse.analysis.load.derive import complete, throughput_disagrees
from dse.analysis.load.joining import new_names, renamed
from dse.analysis.load.table import Table
from dse.analysis.load.table_row import TableRow
from dse.analysis.metrics import FOLLOW_FMAX, without_own_values
from dse.errors import InputError, suggestion
from dse.model.design import Value, value_text
from dse.model.own_metrics import ValueLabels
from dse.model.row import PARAMETER_PREFIX, derived

_GROUPABLE = ("architecture", "constraint", "citation", "technology")


@dataclass(frozen=True)
class Question:
    """What to ask of a table, in the user's words. Each field is an option of `dse analyze`."""

    designs: Sequence[str] = ()
    exclude: Sequence[str] = ()
    targets: Sequence[str] = ()
    reference: str | None = None
    reference_competes: bool = False
    metrics: Sequence[str] = ()
    pareto: Sequence[str] = ()
    limits: Sequence[str] = ()
    best: str | None = None
    exchange: Sequence[tuple[str, str]] = ()
    planes: int = 3
    against: str | Path | None = None
    workloads: Sequence[str] = ()
    at_requested_clock: bool = False
    rename: Sequence[tuple[str, str]] = ()
    group_by: Sequence[str] = ()


def narrowed(table: Table, question: Question) -> Table:
    """The table with just the rows asked about, under their new names, and with the reference that holds for them."""
    labelled = {row.design: name for row in table.rows if (name := _labelled_name(row, table.labels)) != row.design}
    unlabelled = {name: design for design, name in labelled.items()}
    names = new_names(table, [(unlabelled.get(old, old), new) for old, new in question.rename])
    names |= {
        row.design: _labelled_name(replace(row, design=names.get(row.design, row.design)), table.labels)
        for row in table.rows
        if row.design in labelled
    }
    notes = list(table.notes)
    designs = {row.design for row in table.rows}
    reference = table.reference
    if question.reference:
        old_names = unlabelled | {new: old for old, new in names.items()}
        reference = named(old_names.get(question.reference, question.reference), designs, table)
    elif reference and reference not in designs:
        notes.append(f"The study's reference {reference} is not in this table, so nothing is normalised.")
        reference = None

    rows = _chosen(table, question, reference, unlabelled)
    if question.at_requested_clock and any(row.has_spare_speed for row in rows):
        rows = list(map(at_requested_clock, rows))
        notes.append("Rows that met a fixed clock are shown running at it: their fmax here is that clock.")
    grouped = list(filter(None, (_parameter_named(word, table.rows) for word in question.group_by)))
    if table.labels or grouped:
        rows = [_with_shown_values(row, table.labels, grouped) for row in rows]
    return renamed(replace(table, rows=rows, notes=notes, reference=reference), names)


def _label(name: str, value: Value, labels: ValueLabels) -> Value:
    return labels.get(name, {}).get(value_text(value), value)


def _labelled_name(row: TableRow, labels: ValueLabels) -> str:
    """The design's name with the label of each value, as in `mul(RED=Montgomery)`."""
    design = row.design
    for name in labels.keys() & row.parameters.keys():
        value = row.parameters[name]
        setting = rf"(?<=[( ]){re.escape(name)}={re.escape(value_text(value))}(?=[,)])"
        design = f"{name}={value_text(_label(name, value, labels))}".join(re.split(setting, design))
    return design


def _with_shown_values(row: TableRow, labels: ValueLabels, grouped: Sequence[str]) -> TableRow:
    """The row with labels for its values, and with a column for each parameter of `--group-by`, swept or not."""
    fixed = {name: row.constants[name] for name in grouped if name in row.constants}
    values = {name: value_text(value) if isinstance(value, bool) else value for name, value in fixed.items()}
    values |= row.parameters
    shown = {name: _label(name, value, labels) for name, value in values.items()}
    return replace(row, parameters=shown, constants={**row.constants, **values})


def _parameter_named(word: str, rows: Sequence[TableRow]) -> str | None:
    names = {name for row in rows for name in (*row.parameters, *row.constants) if name not in row.own_metrics}
    word = word.removeprefix(PARAMETER_PREFIX)
    return word if word in names else next((name for name in sorted(names) if name.lower() == word.lower()), None)


def grouping_column(word: str, table: Table) -> str:
    """The column that `--group-by` means: a parameter's, or one of text."""
    if name := _parameter_named(word, table.rows):
        return PARAMETER_PREFIX + name
    texts = {heading for row in table.rows for heading in row.texts}
    texts |= {name for name in _GROUPABLE if any(row.cell(name) for row in table.rows)}
    if alike := [name for name in sorted(texts) if name.casefold() == word.casefold()]:
        return alike[0]
    texts |= {name for row in table.rows for name in (*row.parameters, *row.constants)}
    raise InputError(f"{table.path} has no parameter '{word}' to group by. {suggestion(word, texts)}")


def named(word: str, names: Collection[str], table: Table) -> str:
    """The name that the word means, in any letter case."""
    alike = [word] if word in names else [name for name in names if name.casefold() == word.casefold()]
    if len(alike) != 1:
        raise InputError(f"{table.path} has no figures for a design '{word}'. {suggestion(word, names)}")
    return alike[0]


def _chosen(table: Table, question: Question, reference: str | None, unlabelled: Mapping[str, str]) -> list[TableRow]:
    def matching(column: str, names: set[str], patterns: Sequence[str]) -> set[str]:
        found: set[str] = set()
        for pattern in patterns:
            hits = {name for name in names if name == pattern or fnmatchcase(name.casefold(), pattern.casefold())}
            if not hits:
                raise InputError(f"No {column} in {table.path} matches '{pattern}'. {suggestion(pattern, names)}")
            found |= hits
        return {unlabelled.get(name, name) for name in found} if column == "design" else found

    rows = table.rows
    designs = {row.design for row in rows} | unlabelled.keys()
    if question.targets:
        targets = matching("target", {row.target or table.name for row in rows}, question.targets)
        asked = [row for row in rows if (row.target or table.name) in targets]
        units = {row.area_unit for row in asked if not row.is_quoted}
        beside = (row for row in rows if row.is_quoted and row.target not in targets and row.area_unit in units)
        rows = [*asked, *(replace(row, stands_apart=True) for row in beside)]
    if question.workloads:
        workloads = matching("workload", {row.workload for row in table.rows if row.workload}, question.workloads)
        rows = [row for row in rows if not row.workload or row.workload in workloads]
    if question.designs:
        wanted = matching("design", designs, question.designs)
        rows = [row for row in rows if row.design in wanted or row.design == reference]
    excluded = matching("design", designs, question.exclude)
    rows = [row for row in rows if row.design not in excluded]
    if not rows:
        raise InputError(f"No row of {table.path} is left by these choices of design and target.")
    return rows


def at_requested_clock(row: TableRow) -> TableRow:
    """The row with the speed that it has when it runs at the fixed clock that it met."""
    if not (row.has_spare_speed and row.requested_mhz and row.fmax_mhz):
        return row
    period_ns = 1000 / row.requested_mhz
    share = row.requested_mhz / row.fmax_mhz
    # Figures are stored rounded. Those that follow from cycles are found again, so that equal rows stay equal.
    exact = derived(replace(row, period_ns=period_ns))
    latency_ns = exact.latency_ns or (row.latency_ns and row.latency_ns / share)
    throughput_gbps = exact.throughput_gbps
    if row.throughput_gbps and (not throughput_gbps or throughput_disagrees(row)):
        throughput_gbps = row.throughput_gbps * share
    slowed = replace(
        row,
        fmax_mhz=row.requested_mhz,
        period_ns=period_ns,
        latency_ns=latency_ns,
        throughput_gbps=throughput_gbps,
        throughput_per_area=None,
        relaxed_for_mhz=None,
    )
    return complete(without_own_values(slowed, FOLLOW_FMAX))
