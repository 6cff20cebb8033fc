from dataclasses import asdict
from pathlib import Path

import click

from dse.cli import options, running
from dse.cli.progress import TerminalProgress
from dse.cli.rows import MAX_ROWS, print_grid, print_json
from dse.cli.settling import settle_options
from dse.config import units
from dse.config.schema import MAX_TRIALS
from dse.config.study import load_study
from dse.model.study import Study
from dse.study.dry_run import TrialCount, dry_run
from dse.study.settling import settling_of
from dse.study.sweep import with_constraints


@click.command("sweep")
@options.config_argument
@options.designs
@options.targets
@click.option(
    "--frequency",
    "frequencies_mhz",
    type=units.megahertz,
    multiple=True,
    metavar="CLOCK",
    help="A fixed clock, such as 100MHz or 10ns, in place of the config's constraints (repeatable).",
)
@click.option("--budget", type=click.IntRange(1, MAX_TRIALS), metavar="TRIALS", help="The most trials of each search.")
@settle_options
@click.option("--dry-run", "only_count", is_flag=True, help="Say how many trials there are, and how many are cached.")
@options.local_or_cluster_run
def command(
    config: Path,
    designs: tuple[str, ...],
    targets: tuple[str, ...],
    frequencies_mhz: tuple[float, ...],
    budget: int | None,
    settle: bool,
    max_seeds: int | None,
    settle_on: str | None,
    only_count: bool,
    out: Path | None,
    force: bool,
    jobs: int | None,
    scheduler: str | None,
    retry_timeouts: bool,
    as_json: bool,
) -> None:
    """Measure every design x target x constraint of CONFIG (default: dse.yaml)."""
    study = with_constraints(load_study(config, designs, targets), frequencies_mhz, budget)
    settling = settling_of(study, settle, max_seeds, settle_on)
    if only_count:
        _count(study, as_json)
    else:
        out = options.out_folder(out, study)
        finished = running.run(study, out, jobs, options.cluster(config, scheduler), retry_timeouts, force, settling)
        running.conclude(finished, out, as_json)


def _count(study: Study, as_json: bool) -> None:
    counted = dry_run(study, TerminalProgress())
    total = TrialCount(
        trials=sum(count.trials for _, count in counted),
        cached=sum(count.cached for _, count in counted),
        exact=all(count.exact for _, count in counted),
        unavailable=sum(count.unavailable for _, count in counted),
    )
    if as_json:
        print_json({**asdict(total), "rows": [row.to_json() | asdict(count) for row, count in counted]})
        return
    lines = []
    for row, count in counted[:MAX_ROWS]:
        trials = "unavailable" if count.unavailable else count.trials
        lines.append((row.design, row.target, row.constraint, trials, count.cached))
    print_grid(("design", "target", "constraint", "trials", "cached"), lines)
    summary = f"{'' if total.exact else 'About '}{total.trials:,} trials, {total.cached:,} cached"
    if total.unavailable:
        summary += f", and {total.unavailable:,} more on targets that cannot run"
    click.echo(f"\n{summary}")
