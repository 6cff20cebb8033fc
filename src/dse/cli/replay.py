"""`dse replay`: runs one stored row, or a whole results folder, again and sets the figures side by side."""

import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path

import click

from dse.analysis import noise
from dse.cli import options
from dse.cli.progress import TerminalProgress
from dse.cli.rows import print_grid, print_json, print_notes
from dse.engine.cache import Cache
from dse.errors import InputError
from dse.model.row import Row
from dse.model.status import FAULTS
from dse.results.record import RECORD, with_every_column
from dse.study.replay import (
    changed_inputs,
    changed_tools,
    compared_columns,
    differing_columns,
    find_stored,
    replay,
    stored_study,
)
from dse.study.session import Resources

_SHOWN = ("fmax_mhz", "area", "cycles", "power_mw")
"""The figures of a whole study that are printed even where they are the same."""


@click.command("replay")
@click.argument("run_id", metavar="RUN_ID|FOLDER")
@click.option(
    "--out",
    "--from",
    "folder",
    type=click.Path(path_type=Path, exists=True),
    help="The results folder that holds the run, or a folder above it.  [default: results]",
)
@options.jobs
@options.as_json
def command(run_id: str, folder: Path | None, jobs: int | None, as_json: bool) -> None:
    """Run a row, a trial or a whole results folder again, without the cache. Exits with 1 if a figure differs."""
    path = Path(run_id)
    is_whole = not folder and (path.is_dir() or (path.is_file() and path.name in (RECORD, "results.csv")))
    if is_whole:
        home = path if path.is_dir() else path.parent
        stored, skipped = stored_study(home)
    elif not run_id.isalnum() and not folder:
        raise InputError(f"{run_id} is neither a results folder nor a run ID.")
    else:
        home, row = find_stored(folder or Path("results"), run_id)
        stored, skipped = [row], []

    tools = changed_tools(home, stored)
    for line in tools or ["Every tool has its stored version."] * any(row.tools for row in stored):
        click.echo(line, err=as_json)
    pairs = list(zip(stored, _replay_afresh(home, stored, jobs), strict=True))
    changes = list(dict.fromkeys([*tools, *(change for pair in pairs for change in changed_inputs(*pair))]))
    differing = sum(bool(differing_columns(*pair)) for pair in pairs)
    if as_json and is_whole:
        rows, not_run = [_as_json(*pair) for pair in pairs], list(map(with_every_column, skipped))
        print_json({"same": not differing, "changes": changes, "rows": rows, "not_run": not_run})
    elif as_json:
        print_json(_as_json(*pairs[0]) | {"changes": changes})
    else:
        if is_whole:
            _print_study(pairs, skipped)
        else:
            print_grid(("", "stored", "replayed", ""), _lines(*pairs[0], compared_columns(stored[0])))
        print_notes([row for _, row in pairs if not (is_whole and row.is_measured)])
        verdict = "The figures differ" if differing else "The figures are the same"
        if is_whole:
            verdict += f" in {differing or len(pairs):,} of {len(pairs):,} rows"
        click.echo("\n".join(["", *(changes if differing else changes[len(tools) :]), f"{verdict}."]))
    click.get_current_context().exit(bool(differing))


def _replay_afresh(home: Path, stored: Sequence[Row], jobs: int | None) -> list[Row]:
    scratch = Path(tempfile.mkdtemp(prefix="dse-replay-"))
    keep = False
    try:
        with TerminalProgress() as progress:
            rows = replay(home, stored, Resources(jobs, Cache(scratch)), progress)
        keep = any(row.status in FAULTS for row in rows)  # the note names a log there
    finally:
        if not keep:
            shutil.rmtree(scratch, ignore_errors=True)
    return rows


def _as_json(stored: Row, row: Row) -> dict[str, object]:
    differing = differing_columns(stored, row)
    return {
        "same": not differing,
        "differing": differing,
        "stored": with_every_column(stored),
        "replayed": row.to_json(),
    }


def _lines(stored: Row, row: Row, shown: Sequence[str]) -> list[tuple[object, ...]]:
    """A line for each figure that differs or is among those shown: its name, both values and a verdict."""
    differing = differing_columns(stored, row)
    lines: list[tuple[object, ...]] = []
    for name in dict.fromkeys([*shown, *differing]):
        verdict = "differs" if name in differing else ""
        if verdict and (spread := noise.spread(stored, name)) and spread.low <= (row.number(name) or 0) <= spread.high:
            verdict += ", within noise"
        if stored.cell(name) is not None:
            lines.append((name, stored.cell(name), row.cell(name), verdict))
    return lines


def _print_study(pairs: Sequence[tuple[Row, Row]], skipped: Sequence[Row]) -> None:
    for target in dict.fromkeys(stored.target for stored, _ in pairs):
        lines = []
        for stored, row in pairs:
            if stored.target == target:
                name = ", ".join(filter(None, (stored.design, stored.constraint, stored.workload)))
                figures = _lines(stored, row, _SHOWN if stored.is_measured else ("status",))
                lines += [("" if index else name, *line) for index, line in enumerate(figures)]
        click.echo(f"\n{target}")
        print_grid(("row", "", "stored", "replayed", ""), lines)
    for row in skipped:
        click.echo(f"Not run, as it has no figures: {row.design} on {row.target}, {row.constraint} ({row.status})")
