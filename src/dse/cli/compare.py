"""`dse compare`: what changed between two tables, or two revisions of a repository, beyond noise."""

import re
from collections.abc import Mapping
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import click

from dse.analysis.compare import compare, parse_tolerances
from dse.analysis.history import append_history, history_rows, read_history
from dse.analysis.load.table import Table, load_table
from dse.cli.listing import print_listing, print_notes, terminal
from dse.cli.rows import print_json
from dse.model.status import FAULTS
from dse.output import Files, Origin, Output, sealed
from dse.report.export import trend_figures
from dse.report.tables.changes import change_listings, footnotes, summary, verdict

SKIP = 125
"""The exit status by which `git bisect run` knows a revision that cannot be judged."""

_SUMMARY = rb"## [^\n]+\n\nFrom [^\n]+ to [^\n]+\.\n(\n|### [^\n]+|\|[^\n]*\||- [^\n]+|The first [^\n]+)*+"
_TREND = rb"(?!.{,1000}<dc:date>)<\?xml .{,1000}<dc:title>Matplotlib v.*</svg>\n"


@click.command("compare")
@click.argument("old")
@click.argument("new", required=False)
@click.option("--tolerance", multiple=True, metavar="METRIC=PCT", help="Such as area=0.5. Repeatable.")
@click.option("--markdown", is_flag=True, help="Print Markdown, as for a CI summary.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@click.option("--summary", "summary_file", type=Path, metavar="FILE", help="Also write the Markdown to this file.")
@click.option("--history", type=Path, metavar="CSV", help="Append NEW to this history, and draw the trends beside it.")
@click.option("--revision", metavar="TEXT", help="What the history records as the source of NEW, such as a commit.")
@click.option("--force", is_flag=True, help="Replace files that dse did not write, or that were changed since.")
@click.option("--git", is_flag=True, help="OLD and NEW are revisions to measure. Without NEW, take the working tree.")
@click.option("--config", type=Path, help="With --git: the config to measure.  [default: dse.yaml]")
@click.option("--design", "designs", multiple=True, help="With --git: only these designs (repeatable, globs).")
@click.option("--target", "targets", multiple=True, help="With --git: only these targets (repeatable, globs).")
@click.option("--settle", is_flag=True, help="With --git: run more seeds where noise leaves a regression open.")
@click.option(
    "--max-seeds", type=click.IntRange(2, 1000), help="Settle, with at most so many seeds a row.  [default: 20]"
)
@click.option("--jobs", "-j", type=click.IntRange(1, 4096), help="With --git: tool runs at once.")
@click.option("--scheduler", metavar="ADDRESS", help="With --git: a Dask scheduler, or `local`, as for a sweep.")
def command(
    old: str,
    new: str | None,
    tolerance: tuple[str, ...],
    markdown: bool,
    as_json: bool,
    summary_file: Path | None,
    history: Path | None,
    revision: str | None,
    force: bool,
    git: bool,
    **measuring: Any,
) -> None:
    """Compare two results folders, CSVs or git revisions. Exits with status 1 if NEW has a regression.

    With --git, the status is 125 if a revision cannot be measured, which `git bisect run` then skips.
    """
    if markdown and as_json:
        raise click.UsageError("Give --markdown or --json, not both. --summary FILE writes Markdown beside either.")
    tables = [history] if git else [old, new, history]
    if summary_file and summary_file.resolve() in [Path(path).resolve() for path in tables if path]:
        raise click.BadParameter(f"{summary_file} is a table of this comparison", param_hint="--summary")
    earlier = read_history(history) if history else []
    if git:
        if summary_file:  # before any tool starts
            Output(summary_file.parent, force, _origin, has_manifest=False).check([summary_file.name])
        baseline, latest = _measure(old, new, tolerance, **measuring)
        revision = revision or str(latest.path)
    elif new is None:
        raise click.UsageError("Missing argument 'NEW'. Only with --git may it be left out.")
    elif given := [option.opts[0] for option in command.params if measuring.get(option.name or "")]:
        raise click.UsageError(f"{given[0]} needs --git, as two tables are compared as they are.")
    else:
        latest, baseline = load_table(Path(new)), load_table(Path(old))
    tolerances = parse_tolerances(tolerance, [*baseline.metrics, *latest.metrics])
    comparison = compare(baseline, latest, tolerances)
    text = sealed(summary(comparison))
    writes: list[tuple[Output, Files]] = []
    if summary_file:
        writes.append((Output(summary_file.parent, force, _origin, has_manifest=False), {summary_file.name: text}))
    added = history_rows(latest, datetime.now(UTC), revision)
    trends = trend_figures([*earlier, *added]) if history else {}
    if history:
        writes.append((Output(history.parent, force, _origin, has_manifest=False), trends))
    for output, files in writes:
        output.check(files)

    if as_json:
        print_json(comparison.to_json())
    elif markdown:
        click.echo(text.decode(), nl=False)
    else:
        console = terminal()
        for listing in change_listings(comparison):
            print_listing(console, listing)
        print_notes(console, footnotes(comparison))
        console.print(f"{verdict(comparison)}.", style="bold red" if comparison.count("regression") else "bold")
    if history:
        append_history(history, added)
    for output, files in writes:
        output.write(files)
    for path in [history, *(history.parent / name for name in trends)] if history else ():
        click.echo(f"Wrote {path}", err=True)
    if git and _is_inconclusive(baseline, latest, tolerances):
        click.echo("The revisions cannot be judged: rows lack figures for another reason than the circuit.", err=True)
        click.get_current_context().exit(SKIP)
    if comparison.count("regression"):
        click.get_current_context().exit(1)


def _measure(
    old: str,
    new: str | None,
    tolerances: tuple[str, ...],
    config: Path | None,
    designs: tuple[str, ...],
    targets: tuple[str, ...],
    settle: bool,
    max_seeds: int | None,
    jobs: int | None,
    scheduler: str | None,
) -> tuple[Table, Table]:
    # These load the flows, which a comparison of two tables does without.
    from dse.cli import options
    from dse.cli.progress import TerminalProgress
    from dse.study.revisions.measuring import RevisionRequest, UnmeasurableRevision, measure_revisions
    from dse.study.session import Resources
    from dse.study.settling import COMPARISON_SEEDS

    most_seeds = (max_seeds or COMPARISON_SEEDS) if settle or max_seeds else None
    request = RevisionRequest(
        config or Path("dse.yaml"), old, new, designs, targets, tolerances, most_seeds, scheduler is None
    )
    resources = Resources(jobs, cluster=None if scheduler is None else options.cluster(None, scheduler))
    try:
        with TerminalProgress() as progress:
            return measure_revisions(request, resources, progress)
    except UnmeasurableRevision as error:
        click.echo(f"Error: {error}", err=True)
        click.get_current_context().exit(SKIP)


def _is_inconclusive(old: Table, new: Table, tolerances: Mapping[str, float]) -> bool:
    """Whether the rows that could be measured show no regression, but others were lost or there are none."""
    before, after = ({row.key for row in side.rows if row.status in FAULTS} for side in (old, new))
    faulty = before | after
    old, new = (replace(side, rows=[row for row in side.rows if row.key not in faulty]) for side in (old, new))
    sound = compare(old, new, tolerances)
    return not sound.count("regression") and bool(after - before or not sound.rows_compared)


def _origin(path: Path, content: bytes) -> Origin:
    """Recognises the summary or the trend of a version that put no checksum in it."""
    form = _TREND if path.match("trend-*.svg") else _SUMMARY
    return Origin.LOOKS_OURS if re.fullmatch(form, content, re.DOTALL) else Origin.USERS
