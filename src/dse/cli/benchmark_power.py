from dataclasses import asdict
from pathlib import Path

import click

from dse.benchmarks import power
from dse.cli import options
from dse.cli.rows import print_tables

_SIZES = (2_000, 20_000, 200_000)


@click.command("power")
@click.argument("netlists", nargs=-1, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--clock", default="clk_i", show_default=True, help="The clock port, in those netlists that have one.")
@click.option("--warm-up", type=click.IntRange(1), default=2, show_default=True, help="Cycles that do not count.")
@click.option("--cells", type=click.IntRange(100, 200_000), multiple=True, help="Make a netlist of this size.")
@options.as_json
def command(netlists: tuple[Path, ...], clock: str, warm_up: int, cells: tuple[int, ...], as_json: bool) -> None:
    """Time the simulation with delays, and hold it against Icarus.

    Each of NETLISTS is a flat module dse_dut on osu018. Its stimulus is NAME.stimulus.csv beside it, or random. By
    default, arrays of adders of 2,000 to 200,000 cells are made, and Icarus runs on the smallest.
    """
    given = [power.read_netlist(path, warm_up) for path in netlists]
    made = [power.adder_array(size) for size in sorted(cells or (() if given else _SIZES))]
    for_icarus = given or made[:1]
    speeds, comparisons = [], []
    for netlist in given + made:
        with power.prepared(netlist, clock) as subject:
            speed = subject.speed()
            speeds.append(asdict(speed))
            if netlist in for_icarus:
                comparisons.append(asdict(subject.against_icarus(speed)))
    print_tables({"speed": speeds, "icarus": comparisons}, as_json)
