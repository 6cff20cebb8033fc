import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path

import click

from dse.cli import options
from dse.cli.progress import TerminalProgress
from dse.cli.rows import print_grid, print_json, print_notes
from dse.engine.cache import Cache
from dse.errors import InputError
from dse.model.row import Row
from dse.model.status import FAULTS
from dse.results import store
from dse.results.record import RECORD, with_every_column
from dse.study.replay import replay
from dse.study.session import Resources

COMPARED = ("status", "period_ns", "fmax_mhz", "slack_ns", "area", "ffs", "cycles", "throughput_gbps", "power_mw")


@click.command("replay")
@click.argument("run_id")
@click.option(
    "--out",
    "--from",
    "folder",
    type=click.Path(path_type=Path, exists=True),
    default="results",
    show_default=True,
    help="The results folder that holds the run, or a folder above it.",
)
@options.jobs
@options.as_json
def command(run_id: str, folder: Path, jobs: int | None, as_json: bool) -> None:
    """Run one row or trial again from its stored inputs, without the cache. Exits with 1 if a figure differs."""
    home, stored = _find(folder.parent if folder.is_file() else folder, run_id)
    scratch = Path(tempfile.mkdtemp(prefix="dse-replay-"))
    keep = False
    try:
        with TerminalProgress() as progress:
            row = replay(home, stored, Resources(jobs, Cache(scratch)), progress)
        keep = row.status in FAULTS  # the note names a log there
    finally:
        if not keep:
            shutil.rmtree(scratch, ignore_errors=True)
    compared = [column for column in COMPARED if stored.cell(column) is not None]
    differing = [column for column in compared if stored.cell(column) != row.cell(column)]
    if "slack_ns" in differing and "period_ns" not in differing:  # at one clock, that is only rounding
        differing.remove("slack_ns")
    changes = [*_changes(stored.tools, row.tools), *_changes(stored.inputs, row.inputs)]
    if as_json:
        verdict = {"same": not differing, "differing": differing, "changes": changes}
        print_json({**verdict, "stored": with_every_column(stored), "replayed": row.to_json()})
    else:
        lines = [(name, stored.cell(name), row.cell(name), "differs" if name in differing else "") for name in compared]
        print_grid(("", "stored", "replayed", ""), lines)
        print_notes([row])
        click.echo("\n".join(["", *changes, "The figures differ." if differing else "The figures are the same."]))
    click.get_current_context().exit(bool(differing))


def _changes(before: Mapping[str, str], now: Mapping[str, str]) -> list[str]:
    return [f"{name} was {was}, and is {now[name]}" for name, was in before.items() if now.get(name, was) != was]


def _find(folder: Path, run_id: str) -> tuple[Path, Row]:
    for record in sorted(folder.rglob(RECORD)):
        if row := store.find_run(record.parent, run_id):
            return record.parent, row
    raise InputError(f"no run '{run_id}' is stored in or below {folder}. Name its results folder with --from.")
