"""The options by which a sweep settles its pick."""

import click

from dse.cli import option_group
from dse.study.settling import PICK_SEEDS

settle_options = option_group(
    click.option("--settle", is_flag=True, help="Run more seeds of the designs that noise ties with the pick."),
    click.option(
        "--max-seeds",
        type=click.IntRange(2, 1000),
        help=f"Settle, with at most so many seeds a row.  [default: {PICK_SEEDS}]",
    ),
    click.option("--settle-on", metavar="METRIC", help="Settle the best on this metric, not the balanced choice."),
)
