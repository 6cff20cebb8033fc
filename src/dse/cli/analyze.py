"""`dse analyze`: rank a table's designs and recommend one."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click
from rich.console import Console

from dse.analysis.findings import Findings, analyze
from dse.analysis.load.joining import load_joined
from dse.analysis.question import Question
from dse.cli.listing import print_listing, print_notes, terminal
from dse.cli.question import question_options
from dse.cli.rows import print_json
from dse.report.conclusion import conclude
from dse.report.tables.listings import shift_listings, target_listings
from dse.report.tables.tabular import printable


@click.command("analyze")
@click.argument("table", type=Path, nargs=-1, required=True)
@question_options
@click.option("--top", type=click.IntRange(1), default=20, show_default=True, help="Rows shown of each table.")
@click.option("--json", "as_json", is_flag=True, help="Print the whole analysis as JSON.")
def command(table: tuple[Path, ...], top: int, as_json: bool, **options: Any) -> None:
    """Rank the designs of TABLE, a results folder or a CSV, and recommend one for each target.

    Several tables are joined.

    \b
    Metrics: fmax, latency, throughput, area, power, energy, throughput_per_area, volume, and more.
    Example: dse analyze results/blamka --target osu018 --limit 'area < 30 kGE' --best throughput
    """
    question = Question(**options)
    analysis = analyze(load_joined(table), question)
    if as_json:
        print_json(analysis.to_json())
        return
    console = terminal()
    if analysis.table.partial:
        console.print(printable(analysis.table.partial), style="bold red")
    for found in analysis.targets:
        console.rule(printable(found.group.name), align="left")
        _print_conclusion(console, found)
        order_by = next(iter(found.rankings), None) if question.metrics else None
        for listing in target_listings(found, order_by, max(2, top)):
            # The table of figures comes first and explains the notes, which the others need not repeat.
            shown = listing if listing.name == "figures" else replace(listing, legend="")
            print_listing(console, shown.head(top))
        console.print()
    for listing in shift_listings(analysis.shifts):
        print_listing(console, listing)
    print_notes(console, analysis.notes)


def _print_conclusion(console: Console, found: Findings) -> None:
    conclusion = conclude(found)
    console.print(
        printable(f"{conclusion.lead}: {conclusion.design}" if conclusion.design else conclusion.lead), style="bold"
    )
    console.print(printable(" ".join([*conclusion.reasons, conclusion.checks]).rstrip()))
    print_notes(console, found.notes)
