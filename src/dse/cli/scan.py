from dataclasses import replace
from pathlib import Path

import click

from dse.cli import options
from dse.cli.progress import TerminalProgress
from dse.cli.rows import print_grid, print_json, print_notes
from dse.config import units
from dse.files import write_atomically
from dse.model.row import Row
from dse.model.target import DEFAULT_STRATEGY
from dse.results.csv_text import to_csv
from dse.study.scan import scan

SHOWN = ("requested_mhz", "slack_ns", "status", "fmax_mhz", "area")
STORED = ("design", "target", "strategy", "seed", *SHOWN, "area_unit", "note")


@click.command("scan")
@options.named_designs
@options.config
@options.named_targets
@click.option(
    "--range",
    "range_mhz",
    type=units.megahertz,
    nargs=2,
    metavar="LOW HIGH",
    help="Such as 100MHz 300MHz.  [default: 50% to 120% of the design's fmax]",
)
@click.option("--points", type=click.IntRange(2, 10_000), default=15, show_default=True)
@click.option("--strategy", default=DEFAULT_STRATEGY, show_default=True)
@options.out
@options.jobs
@options.as_json
def command(
    designs: tuple[str, ...],
    config: Path | None,
    targets: tuple[str, ...],
    range_mhz: tuple[float, float] | None,
    points: int,
    strategy: str,
    out: Path | None,
    jobs: int | None,
    as_json: bool,
) -> None:
    """Show slack against requested frequency, and write it as scan.csv, scan.svg and scan.png."""
    study = options.selection(config, designs, targets, "scan")
    for target in study.targets:
        options.check_strategies(target, (strategy,))
    study = replace(study, targets=tuple(replace(target, optional=False) for target in study.targets))
    with TerminalProgress() as progress:
        rows = scan(study, strategy, range_mhz, points, jobs, progress)

    curves: dict[str, list[Row]] = {}
    for row in rows:
        curves.setdefault(f"{row.design} on {row.target}", []).append(row)
    out = options.out_folder(out, study)
    write_atomically(out / "scan.csv", to_csv(map(Row.cells, rows), STORED))

    from dse.report.slack_plot import slack_plot  # matplotlib is slow to import

    for suffix, image in slack_plot(curves).items():
        write_atomically(out / f"scan.{suffix}", image)
    if as_json:
        print_json({"out": str(out), "rows": [{column: row.cell(column) for column in STORED} for row in rows]})
    else:
        for name, curve in curves.items():
            click.echo(f"\n{name}")
            print_grid(SHOWN, [[row.cell(column) for column in SHOWN] for row in curve])
        print_notes(rows)
    click.echo(f"\nWrote {out / 'scan.csv'}, .svg and .png", err=as_json)
    click.get_current_context().exit(not all(row.is_measured for row in rows))
