"""The benchmarks of `dse explore`. Each imports its own module, since scikit-learn is slow to load."""

import tempfile
from dataclasses import asdict
from pathlib import Path
from statistics import fmean

import click

from dse.analysis.metrics import front_metrics
from dse.cli import options
from dse.cli.progress import TerminalProgress
from dse.cli.rows import print_grid, print_json


@click.command("explore")
@options.config_argument
@click.option("--pareto", default="area,throughput", show_default=True, metavar="A,B[,C]")
@click.option("--percent", type=click.FloatRange(1, 100), default=10, show_default=True, help="Of the sweep's time.")
@click.option("--seeds", type=click.IntRange(1, 100), default=10, show_default=True)
@options.jobs
@options.as_json
def command(config: Path, pareto: str, percent: float, seeds: int, jobs: int | None, as_json: bool) -> None:
    """Sweep CONFIG in full, and say how near its front an exploration comes in a share of the tool time."""
    from dse.benchmarks.explore import explore_within, sweep_in_full

    objectives = tuple(front_metrics(pareto))
    with TerminalProgress() as progress:
        swept = sweep_in_full(config, jobs, progress)
    runs = [asdict(explore_within(config, swept, objectives, percent / 100, seed)) for seed in range(1, seeds + 1)]
    mean = {name: fmean(run[name] for run in runs) for name in runs[0] if name != "seed"}
    if as_json:
        print_json({"rows": len(swept.rows), "tool_seconds": swept.tool_seconds, "runs": runs, "mean": mean})
        return
    click.echo(f"The sweep has {len(swept.rows):,} rows, and took {swept.tool_seconds:,.0f} s of tool time.\n")
    print_grid(list(runs[0]), [*(list(run.values()) for run in runs), ["mean", *mean.values()]])


@click.command("choice")
@click.option("--measured", type=click.IntRange(10, 5000), default=200, show_default=True)
@options.as_json
def choice(measured: int, as_json: bool) -> None:
    """Time an exploration's choice of a design from a million."""
    from dse.benchmarks.choice import time_choices

    with tempfile.TemporaryDirectory() as scratch:
        figures = time_choices(Path(scratch), measured)
    if as_json:
        print_json(figures)
    else:
        print_grid(("measure", "value"), list(figures.items()))
