"""`dse benchmark noise`: measures a flow's noise, and tests comparisons and picks against many seeds."""

import tempfile
from collections.abc import Callable
from pathlib import Path

import click

from dse.benchmarks.noise import measuring
from dse.cli import option_group, options
from dse.cli.progress import TerminalProgress
from dse.cli.rows import print_tables
from dse.config import units
from dse.config.study import load_study
from dse.errors import DseError
from dse.study.session import Resources
from dse.study.settling import Settling

_on_a_target = option_group(
    click.option("--target", default="ice40", show_default=True, help="A built-in target."),
    click.option(
        "--frequency", type=units.megahertz, default="50MHz", show_default=True, metavar="CLOCK", help="The clock."
    ),
    options.jobs,
    options.as_json,
)


@click.group("noise")
def command() -> None:
    """Measure a flow's noise, and how verdicts stand up to it."""


def _run(
    measure: Callable[[measuring.Setup], measuring.Figures], target: str, mhz: float, jobs: int | None, as_json: bool
) -> None:
    with tempfile.TemporaryDirectory() as scratch, TerminalProgress() as progress:
        figures = measure(measuring.Setup(target, mhz, Path(scratch), Resources(jobs), progress))
    if not figures:
        raise DseError(f"There is nothing to report on {target}.")
    print_tables({target: figures}, as_json)


@command.command("flow")
@click.option("--wordings", type=click.IntRange(2, 100), default=4, show_default=True, help="Of each design.")
@click.option("--seeds", type=click.IntRange(2, 100), default=3, show_default=True, help="Of each wording.")
@_on_a_target
def flow(wordings: int, seeds: int, target: str, frequency: float, jobs: int | None, as_json: bool) -> None:
    """Find the standard deviations, in percent, that flows/noise.toml holds."""
    _run(lambda setup: measuring.flow_noise(setup, wordings, seeds), target, frequency, jobs, as_json)


@command.command("alarms")
@click.option("--settle", is_flag=True, help="Settle each comparison.")
@_on_a_target
def alarms(settle: bool, target: str, frequency: float, jobs: int | None, as_json: bool) -> None:
    """Count the regressions that `dse compare` finds between equivalent wordings."""
    _run(lambda setup: measuring.false_alarms(setup, settle), target, frequency, jobs, as_json)


@command.command("losses")
@_on_a_target
def losses(target: str, frequency: float, jobs: int | None, as_json: bool) -> None:
    """Say which real losses of about 10% in fmax `dse compare` finds."""
    _run(measuring.real_losses, target, frequency, jobs, as_json)


@command.command("pick")
@options.config_argument
@options.designs
@options.targets
@click.option("--settle-on", metavar="METRIC", help="Pick the best on this metric, not the balanced choice.")
@options.jobs
@options.as_json
def pick(
    config: Path,
    designs: tuple[str, ...],
    targets: tuple[str, ...],
    settle_on: str | None,
    jobs: int | None,
    as_json: bool,
) -> None:
    """Compare the pick and the tool time of `dse sweep --settle` with those of ten seeds of every design."""
    study = load_study(config, designs, targets)
    with TerminalProgress() as progress:
        figures = measuring.settled_pick(study, Settling(best=settle_on), Resources(jobs), progress)
    print_tables({"picks": figures}, as_json)
