"""The options that `dse analyze` and `dse report` share. Each is a field of `Question`."""

from pathlib import Path

import click

from dse.cli import option_group

question_options = option_group(
    click.option("--design", "designs", multiple=True, metavar="GLOB", help="Only these designs. Repeatable."),
    click.option("--exclude", multiple=True, metavar="GLOB", help="Leave these designs out. Repeatable."),
    click.option("--target", "targets", multiple=True, metavar="GLOB", help="Only these targets. Repeatable."),
    click.option("--workload", "workloads", multiple=True, metavar="GLOB", help="Only these workloads. Repeatable."),
    click.option(
        "--group-by", multiple=True, metavar="NAME", help="Compare only rows that share this parameter. Repeatable."
    ),
    click.option("--reference", metavar="DESIGN", help="Normalise to this design, and choose among the others."),
    click.option("--reference-competes", is_flag=True, help="Let the reference be picked too."),
    click.option("--metric", "metrics", multiple=True, metavar="METRIC", help="Rank on these metrics. Repeatable."),
    click.option("--pareto", multiple=True, metavar="A,B[,C]", help="A front on two or three metrics. Repeatable."),
    click.option("--limit", "limits", multiple=True, metavar="LIMIT", help="Such as 'area < 20 kGE'. Repeatable."),
    click.option("--best", metavar="METRIC", help="Pick the best on this metric, not the balanced choice."),
    click.option("--exchange", nargs=2, multiple=True, metavar="FROM TO", help="Cost per extra Gbps. Repeatable."),
    click.option("--planes", type=click.IntRange(1, 12), default=3, show_default=True, help="Throughput planes."),
    click.option("--against", type=Path, metavar="TABLE", help="Correlate the rankings with another table's."),
    click.option("--at-requested-clock", is_flag=True, help="Rank fixed-clock rows at that clock, not at their fmax."),
    click.option("--rename", nargs=2, multiple=True, metavar="OLD NEW", help="Call a design so. Repeatable."),
)
