"""Joins several tables into one, and renames designs."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from dse.analysis.load.table import Table, TargetPlatform, design_names, load_table, with_trials
from dse.analysis.load.table_row import AnyRow, TableRow
from dse.analysis.metrics import listed
from dse.errors import InputError, suggestion
from dse.model.own_metrics import OwnMetric, united
from dse.model.row import Row, RowKey


def load_joined(paths: Sequence[Path], trials: bool = False) -> Table:
    """Load tables as one. A CSV among them may have columns for the own metrics that a results folder defines."""
    folders = {path: load_table(path) for path in paths if path.is_dir() or path.suffix.lower() == ".json"}
    metrics = united(table.metrics for table in folders.values())
    tables = [folders.get(path) or load_table(path, metrics) for path in paths]
    return join(list(map(with_trials, tables)) if trials else tables)


def join(tables: Sequence[Table]) -> Table:
    """One table with the rows of all.

    A row that several hold alike stands once. Where they differ on a row, or on what a target is, each table's
    name is added to that design or target.
    """
    if len(tables) == 1:
        return tables[0]
    names = [table.name for table in tables]
    tags = names if len(set(names)) == len(names) else [str(table.path) for table in tables]
    tables = _part_targets(tables, tags)
    notes = [f"{tag}: {note}" for table, tag in zip(tables, tags, strict=True) for note in table.notes]

    first: dict[RowKey, TableRow] = {}
    clashing = [row for table in tables for row in table.rows if not _same(first.setdefault(row.key, row), row)]
    if clashing:
        notes.append(f"Measured differently in several tables, so named after each: {design_names(clashing)}.")
    designs = {row.design for row in clashing}
    tables = [
        _relabelled(table, {design: f"{design} [{tag}]" for design in designs}, {})
        for table, tag in zip(tables, tags, strict=True)
    ]

    metrics = _shared_metrics(tables)
    has_our_rows = any(row.run_id for table in tables for row in table.rows)
    rows: dict[RowKey, TableRow] = {}
    trials: list[Row] = []
    for index, table in enumerate(tables):
        searched = {(trial.design, trial.target, trial.constraint) for trial in trials}
        trials += [trial for trial in table.trials if (trial.design, trial.target, trial.constraint) not in searched]
        for row in table.rows:
            if has_our_rows and not (row.run_id or row.status or row.is_quoted):
                row = replace(row, quoted_from=table.name)
            # An order of exploration means nothing beside the rows of another study.
            rows.setdefault(row.key, replace(row.with_metrics(metrics), explored=None, joined_from=index))
    references = {table.reference for table in tables if table.reference}
    if len(references) > 1:
        notes.append("The tables name different references, so none is used. Choose one with --reference.")
    if limits := [limit for table in tables if table.exploration for limit in table.exploration.limits]:
        notes.append(
            f"An exploration's limits do not apply to joined tables. Give them with --limit: {listed(limits)}."
        )
    return Table(
        name=" + ".join(dict.fromkeys(names)),
        path=Path(" + ".join(str(table.path) for table in tables)),
        rows=list(rows.values()),
        notes=notes,
        version=", ".join(dict.fromkeys(table.version for table in tables if table.version)) or None,
        reference=references.pop() if len(references) == 1 else None,
        platforms={target: platform for table in tables for target, platform in table.platforms.items()},
        trials=trials,
        partial=" ".join(table.partial for table in tables if table.partial) or None,
        labels={name: words for table in reversed(tables) for name, words in table.labels.items()},
    )


def _shared_metrics(tables: Sequence[Table]) -> tuple[OwnMetric, ...]:
    """The own metrics of all tables. Figures that only share a name must not share a column."""
    metrics = united(table.metrics for table in tables)
    meanings = {metric: replace(metric.definition, label="") for metric in metrics}
    for table in tables:
        for metric in table.metrics:
            if replace(metric.definition, label="") != meanings[metric]:
                raise InputError(
                    f"{table.path} defines the metric '{metric}' with another formula, unit or direction than an "
                    "earlier table. Give the configs one definition, and sweep again."
                )
    return metrics


def new_names(table: Table, renamings: Sequence[tuple[str, str]]) -> dict[str, str]:
    """The new name of each design that gets one. Renaming `cpu` also renames `cpu(WIDTH=8)`."""
    designs = list(dict.fromkeys(row.design for row in table.rows))
    names: dict[str, str] = {}
    for old, new in renamings:
        if not new.strip():
            raise InputError(f"The new name of '{old}' is empty.")
        if old in designs:
            names[old] = new
        elif members := [design for design in designs if design.startswith(f"{old}(")]:
            names = {design: new + design.removeprefix(old) for design in members} | names
        else:
            raise InputError(f"{table.path} has no design '{old}' to rename. {suggestion(old, designs)}")
    for name, uses in Counter(names.get(design, design) for design in designs).items():
        if uses > 1:
            raise InputError(f"Renaming would leave {uses} designs called '{name}'. Give each a name of its own.")
    return names


def renamed(table: Table, names: Mapping[str, str]) -> Table:
    return _relabelled(table, names, {}) if names else table


def _same(first: Row, second: Row) -> bool:
    """Whether two rows agree wherever both have a figure."""
    ours, theirs = first.cells(), second.cells()
    return all(ours[name] == theirs[name] for name in ours.keys() & theirs.keys() - {"explored", "trials", "note"})


def _part_targets(tables: Sequence[Table], tags: Sequence[str]) -> list[Table]:
    """Add the table's name to each target that has no name, or whose name means another device elsewhere."""
    meanings: dict[str, set[TargetPlatform]] = defaultdict(set)
    for table in tables:
        for target, platform in table.platforms.items():
            meanings[target].add(platform)
    unclear = [target for target, platforms in meanings.items() if len(platforms) > 1]
    return [
        _relabelled(table, {}, {"": tag} | {target: f"{target} [{tag}]" for target in unclear})
        for table, tag in zip(tables, tags, strict=True)
    ]


def _relabelled(table: Table, designs: Mapping[str, str], targets: Mapping[str, str]) -> Table:
    def relabel(row: AnyRow) -> AnyRow:
        if row.design not in designs and row.target not in targets:
            return row
        return replace(
            row,
            design=designs.get(row.design, row.design),
            target=targets.get(row.target, row.target),
            architecture=row.architecture or row.design.partition("(")[0],
        )

    return replace(
        table,
        rows=list(map(relabel, table.rows)),
        trials=list(map(relabel, table.trials)),
        reference=table.reference and designs.get(table.reference, table.reference),
        platforms={targets.get(target, target): platform for target, platform in table.platforms.items()},
    )
