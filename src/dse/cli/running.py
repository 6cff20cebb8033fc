"""Runs a study from the command line, and says how it went."""

from dataclasses import dataclass
from pathlib import Path

import click

from dse.cli.progress import TerminalProgress
from dse.cli.rows import print_json, print_results
from dse.engine.cluster.settings import ClusterSettings
from dse.model.study import Study
from dse.output import Output
from dse.report import write_report
from dse.results.record import with_every_column
from dse.study.session import Measurements, Resources
from dse.study.settling import Settling
from dse.study.sweep import sweep


@dataclass(frozen=True)
class SweepResult:
    measurements: Measurements
    notices: list[str]


def run(
    study: Study,
    out: Path,
    jobs: int | None,
    cluster: ClusterSettings | None,
    retry_timeouts: bool,
    force: bool = False,
    settling: Settling | None = None,
) -> SweepResult:
    resources = Resources(jobs, cluster=cluster, retry_timeouts=retry_timeouts)
    with TerminalProgress() as progress:
        return SweepResult(sweep(study, out, resources, progress, force, write_report, settling), progress.notices)


def conclude(finished: SweepResult, out: Path, as_json: bool, details: tuple[str, ...] = ()) -> None:
    """Print the rows, write the report and exit with the status that the rows call for."""
    result = finished.measurements
    if as_json:
        counts = {
            "trials": len(result.trials),
            "tool_runs": result.tool_runs,
            "tool_seconds": round(result.tool_seconds, 2),
        }
        print_json({"out": str(out), **counts, "rows": [with_every_column(row) for row in result.rows]})
    else:
        print_results(result.rows, finished.notices)
        for line in ("", *details):
            click.echo(line)
        click.echo(f"{len(result.trials):,} trials, {result.tool_runs:,} new tool runs, {result.wall_seconds:.0f} s")

    write_page(out, as_json)
    click.get_current_context().exit(0 if result.complete else 1)


def write_page(out: Path, as_json: bool) -> None:
    """Write the folder's report, and say what has been written."""
    with Output(out).locked():  # so that no other sweep changes the rows between their reading and the page
        page = write_report(out)
    click.echo(f"Wrote {out / 'results.csv'} and {page}", err=as_json)
