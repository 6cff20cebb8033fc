import shutil
import tempfile
from pathlib import Path

import click

from dse.cli import options
from dse.cli.progress import TerminalProgress
from dse.cli.rows import print_grid, print_json, print_notes
from dse.engine.cache import Cache
from dse.model.status import FAULTS
from dse.results.record import with_every_column
from dse.study.replay import COMPARED, changed_inputs, differing_columns, find_stored, replay
from dse.study.session import Resources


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
    home, stored = find_stored(folder, run_id)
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
    differing = differing_columns(stored, row)
    changes = changed_inputs(stored, row)
    if as_json:
        verdict = {"same": not differing, "differing": differing, "changes": changes}
        print_json({**verdict, "stored": with_every_column(stored), "replayed": row.to_json()})
    else:
        lines = [(name, stored.cell(name), row.cell(name), "differs" if name in differing else "") for name in compared]
        print_grid(("", "stored", "replayed", ""), lines)
        print_notes([row])
        click.echo("\n".join(["", *changes, "The figures differ." if differing else "The figures are the same."]))
    click.get_current_context().exit(bool(differing))
