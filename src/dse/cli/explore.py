from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import click

from dse.analysis.limits import parse_limit
from dse.analysis.load.table import load_table
from dse.analysis.load.table_row import TableRow, figure
from dse.analysis.metrics import front_metrics, heading, number, quantity, unit
from dse.cli import options, running
from dse.cli.rows import print_json, print_notes, print_rows
from dse.config.study import load_space
from dse.errors import InputError
from dse.model.own_metrics import own_metrics
from dse.model.qualifiers import qualifiers, texts
from dse.model.status import MEASURED
from dse.model.study import Study
from dse.results.record import with_every_column
from dse.study.explore.config import explore_config
from dse.study.explore.loop import ExplorationObserver, Progress
from dse.study.explore.request import ExplorationRequest, parse_budget
from dse.study.explore.table import explore_table, selected
from dse.study.session import Measurements, Resources

_TABLE_SUFFIXES = (".csv", ".tsv", ".txt")


@click.command("explore")
@click.argument("source", metavar="[CONFIG|TABLE]", type=click.Path(path_type=Path), default="dse.yaml")
@click.option("--pareto", required=True, metavar="A,B[,C]", help="The two or three metrics of the front.")
@click.option("--budget", "budgets", multiple=True, metavar="40|10%|2h", help="Designs, a share or a time. Repeatable.")
@click.option("--tool-time", metavar="TIME", help="Stop after this much tool time, cached runs included.")
@click.option("--limit", "limits", multiple=True, metavar="LIMIT", help="Such as 'area < 20 kGE'. Repeatable.")
@click.option("--seed", type=click.IntRange(0), default=1, show_default=True, help="Of the search, not of the tools.")
@click.option("--workload", metavar="NAME", help="The workload that the front is for, where there are several.")
@click.option("--design", "designs", multiple=True, help="Only these architectures (repeatable, globs).")
@click.option("--target", "targets", multiple=True, help="The target, where there are several.")
@options.local_or_cluster_run
def command(
    source: Path,
    pareto: str,
    budgets: tuple[str, ...],
    tool_time: str | None,
    limits: tuple[str, ...],
    seed: int,
    workload: str | None,
    designs: tuple[str, ...],
    targets: tuple[str, ...],
    out: Path | None,
    force: bool,
    jobs: int | None,
    scheduler: str | None,
    retry_timeouts: bool,
    as_json: bool,
) -> None:
    """Find the Pareto front of CONFIG's designs (default: dse.yaml) by measuring only some of them.

    Given a measured TABLE, which is a CSV or a results folder, take the figures from it and start no tool.
    """
    budget = parse_budget(budgets, tool_time)

    def asked(own: Sequence[str]) -> tuple[ExplorationRequest, ExplorationProgress]:
        objectives = tuple(front_metrics(pareto, own))
        typed = tuple(parse_limit(text, own) for text in limits)
        return ExplorationRequest(objectives, budget, typed, seed, workload), ExplorationProgress(objectives)

    spent = None
    if source.is_dir() or source.suffix.lower() in _TABLE_SUFFIXES or source.name == "results.json":
        if tool_time:
            raise InputError("A table takes no tool time. Give a --budget in place of --tool-time.")
        table = load_table(source)
        request, observer = asked(table.metrics)
        for note in table.notes:
            observer.notice(note)
        chosen = replace(table, rows=selected(table.rows, designs, targets))
        out = options.out_folder(out, Study(f"{table.name}-explored", (), ()))
        progress = explore_table(chosen, request, out, jobs or 1, observer, force, table)
    else:
        study, makers = load_space(source, designs, targets)
        request, observer = asked(own_metrics(study.metrics))
        out = options.out_folder(out, study)
        resources = Resources(jobs, cluster=options.cluster(source, scheduler), retry_timeouts=retry_timeouts)
        progress, spent = explore_config(study, makers, request, out, resources, observer, force)

    if as_json:
        _print_json(progress, spent, out)
    else:
        _print_front(progress, request.objectives)
        print_notes(progress.rows)
        click.echo(f"\n{_summary(progress, spent)}")

    running.write_page(out, as_json)
    is_complete = all(row.status in (None, *MEASURED) for row in progress.rows)
    click.get_current_context().exit(0 if is_complete else 1)


def _print_json(progress: Progress, spent: Measurements | None, out: Path) -> None:
    summary = {
        "out": str(out),
        "space": progress.space,
        "designs": progress.designs,
        "passed_over": progress.passed_over,
        "cut_short": progress.cut_short,
        "trials": len(spent.trials) if spent else 0,
        "tool_runs": spent.tool_runs if spent else 0,
        "tool_seconds": round(spent.tool_seconds, 2) if spent else 0,
        "front": [{"design": row.design, "constraint": row.constraint} for row in progress.front],
        "rows": [with_every_column(row) for row in progress.rows],
    }
    print_json(summary)


def _print_front(progress: Progress, objectives: Sequence[str]) -> None:
    front = progress.front
    if not front:
        click.echo("\nThere is no front: every design that was tried failed, lost logic or broke a limit.")
        return
    columns = ["explored", "design"]
    if len({row.constraint for row in progress.rows}) > 1:
        columns.append("constraint")
    header = [*columns, *(heading(metric, front[0].area_unit) for metric in objectives)]
    click.echo("\nThe front")
    print_rows(front, dict(zip((*columns, *objectives), header, strict=True)))


def _summary(progress: Progress, spent: Measurements | None) -> str:
    parts = [f"{progress.designs:,} of {progress.space:,} designs measured"]
    if progress.passed_over:
        parts.append(f"{progress.passed_over:,} more screened and passed over")
    if progress.cut_short:
        parts.append(f"{progress.cut_short:,} searches cut short")
    if spent:
        parts += [f"{len(spent.trials):,} trials", f"{spent.tool_runs:,} new tool runs", f"{spent.wall_seconds:.0f} s"]
    return ", ".join(parts)


class ExplorationProgress(ExplorationObserver):
    def __init__(self, objectives: Sequence[str]) -> None:
        self._objectives = objectives

    def notice(self, message: str) -> None:
        click.echo(message, err=True)

    def started(self, progress: Progress, is_size_exact: bool) -> None:
        about = "" if is_size_exact else "about "
        click.echo(f"Exploring up to {progress.budget:,} of {about}{progress.space:,} designs", err=True)

    def explored(self, progress: Progress, rows: Sequence[TableRow], growth: float | None) -> None:
        for row in rows:
            name = f"{row.design}, {row.constraint}" if len(rows) > 1 else row.design
            click.echo(f"[{progress.designs}/{progress.budget}] {name}: {self._figures(row)}", err=True)
        if growth is not None:
            spans = ", ".join(_span(progress.front, metric) for metric in self._objectives)
            click.echo(f"    front of {len(progress.front)}, {growth:.1%} of it new: {spans}", err=True)

    def _figures(self, row: TableRow) -> str:
        known = [metric for metric in self._objectives if row.number(metric) is not None]
        if not row.is_measured or not known:
            return str(row.status or "no figures")
        figures = ", ".join(quantity(metric, figure(row, metric), row.area_unit) for metric in known)
        qualified = texts(qualifiers(row))
        return f"{figures} ({qualified})" if qualified else figures


def _span(front: Sequence[TableRow], metric: str) -> str:
    values = [figure(row, metric) for row in front]
    ends = dict.fromkeys([number(min(values)), number(max(values))])
    return f"{' to '.join(ends)} {unit(metric, front[0].area_unit) or metric}"
