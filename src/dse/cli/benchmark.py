"""`dse benchmark`: the commands that measure dse itself, and the CSV files in which some store their rows."""

import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from statistics import fmean

import click

from dse.analysis.metrics import front_metrics
from dse.benchmarks import (
    kills,
    layout,
    memories,
    overhead,
    power,
    repair,
    report_page,
    searches,
    small_designs,
    sources,
    xeda,
)
from dse.cli import benchmark_noise, options
from dse.cli.progress import TerminalProgress
from dse.cli.rows import print_grid, print_json, print_tables
from dse.config.study import load_study
from dse.engine.cluster.connection import why_no_dask
from dse.engine.runner import usable_cores
from dse.errors import DseError, InputError
from dse.model.study import Study
from dse.output import Origin, Output
from dse.results.csv_text import to_csv
from dse.results.side_tables import read_cells

_ADDER_ARRAY_CELLS = (2_000, 20_000, 200_000)
_LAST_COLUMNS = (b"tool_seconds", b"fmax_mhz", b"note", b"layout")


@click.group("benchmark")
def command() -> None:
    """Measure dse itself."""


command.add_command(benchmark_noise.command)


def _scratch() -> Path:
    """A new temporary folder, which is removed when the command ends."""
    return Path(click.get_current_context().with_resource(tempfile.TemporaryDirectory()))


def _measures(figures: Mapping[str, object]) -> list[dict[str, object]]:
    return [{"measure": name, "value": value} for name, value in figures.items()]


@command.command("sweep")
@click.argument("config", type=click.Path(path_type=Path), default="configs/quickstart.yaml")
@click.option("--out", type=click.Path(path_type=Path), help="Keep the sweep's results in this folder.")
@click.option("--cache", type=click.Path(path_type=Path), help="Keep the cache in this new folder.")
@options.jobs
@options.as_json
def sweep(config: Path, out: Path | None, cache: Path | None, jobs: int | None, as_json: bool) -> None:
    """Time a sweep of CONFIG from an empty cache, its cached rerun and --help."""
    load_study(config)
    if cache and cache.exists():
        raise click.BadParameter(f"{cache} exists, and the first run must find nothing cached", param_hint="--cache")
    figures = overhead.sweep_overhead(config, out or _scratch(), cache or _scratch(), jobs or usable_cores())
    print_tables({"sweep": _measures(figures)}, as_json)


@command.command("small")
@click.option("--repeats", type=click.IntRange(1, 100), default=3, show_default=True, help="How often to time each.")
@options.as_json
def small(repeats: int, as_json: bool) -> None:
    """Time eight small designs on osu018 against a bare script of Yosys and OpenSTA."""
    print_tables({"small": small_designs.against_bare_script(_scratch(), repeats)}, as_json)


@command.command("scale")
@click.option(
    "--trials", type=click.IntRange(20, 100_000), default=10_000, show_default=True, help="The number of trials."
)
@options.jobs
@options.as_json
def scale(trials: int, jobs: int | None, as_json: bool) -> None:
    """Time sweeps of that many trials, and of a tenth as many, with a trivial tool."""
    print_tables({"scale": overhead.scale(trials, _scratch(), jobs or usable_cores())}, as_json)


@command.command("cluster")
@click.option("--workers", type=click.IntRange(1, 64), default=4, show_default=True, help="Processes, on loopback.")
@click.option("--threads", type=click.IntRange(1, 64), default=8, show_default=True, help="Slots of each worker.")
@click.option("--trials", type=click.IntRange(1, 100_000), default=320, show_default=True, help="The number of trials.")
@click.option("--seconds", type=click.IntRange(1, 3600), default=10, show_default=True, help="For each trial.")
@options.as_json
def cluster_speed_up(workers: int, threads: int, trials: int, seconds: int, as_json: bool) -> None:
    """Time a sweep on Dask workers whose place and route only sleeps."""
    if reason := why_no_dask():
        raise InputError(reason)
    figures = overhead.speed_up(_scratch(), workers, threads, trials, seconds)
    print_tables({"cluster": _measures(figures)}, as_json)


@command.command("kills")
@click.option(
    "--kills",
    "count",
    type=click.IntRange(1, 100_000),
    default=200,
    show_default=True,
    help="How often to kill the sweep.",
)
@options.jobs
@options.as_json
def kill_sweeps(count: int, jobs: int | None, as_json: bool) -> None:
    """Kill a small sweep on osu018 at random moments, and count the finished runs that are lost or repeated."""
    tally = kills.kill_at_random(count, _scratch(), jobs or usable_cores())
    figures = {name.replace("_", " "): value for name, value in asdict(tally).items()}
    print_tables({"kills": _measures(figures)}, as_json)


@command.command("sources")
@click.option(
    "--count",
    type=click.IntRange(100, 10_000),
    default=10_000,
    show_default=True,
    help="The number of files or designs.",
)
@options.as_json
def source_growth(count: int, as_json: bool) -> None:
    """Time dry runs with that many source files, or templated designs, and with a tenth as many."""
    print_tables({"sources": sources.growth(count, _scratch())}, as_json)


@command.command("ram")
@click.option("--words", type=click.IntRange(20, 1 << 20), default=65_536, show_default=True, help="Of 16 bits each.")
@options.as_json
def ram_growth(words: int, as_json: bool) -> None:
    """Time the ecp5 row of a RAM of that depth, of a tenth of it and of ten times it."""
    print_tables({"ram": memories.growth(words, _scratch())}, as_json)


@command.command("report")
@click.option(
    "--rows", type=click.IntRange(100, 20_000), default=2000, show_default=True, help="The rows of the report."
)
@options.as_json
def report(rows: int, as_json: bool) -> None:
    """Time the filter of a large report in Chromium."""
    print_tables({"report": _measures(report_page.filter_time(_scratch(), rows))}, as_json)


@command.command("repair")
@click.option(
    "--gates",
    type=click.IntRange(2_000, 1_000_000),
    default=30_000,
    show_default=True,
    help="The gates of the netlist.",
)
@options.as_json
def repair_growth(gates: int, as_json: bool) -> None:
    """Time a round of timing repair on that many gates, and on a tenth as many."""
    print_tables({"repair": repair.growth(gates, _scratch())}, as_json)


@command.command("search")
@click.argument("config", type=click.Path(path_type=Path), default="configs/search-benchmark.yaml")
@options.designs
@options.targets
@options.local_run
def search(
    config: Path,
    designs: tuple[str, ...],
    targets: tuple[str, ...],
    out: Path | None,
    force: bool,
    jobs: int | None,
    as_json: bool,
) -> None:
    """Run minerva, binary and adaptive on the designs and targets of CONFIG, and write searches.csv and curves.csv."""
    study = load_study(config, designs, targets)
    tables = BenchmarkTables(study, out, force, "searches.csv", "curves.csv")
    with TerminalProgress() as progress:
        results = searches.compare_searches(study, jobs, progress)
    rows = [{name: value for name, value in asdict(result).items() if name != "curve"} for result in results]
    curves = [
        {"target": result.target, "design": result.design, "algorithm": result.algorithm} | asdict(gain)
        for result in results
        for gain in result.curve
    ]
    tables.write(rows, curves)
    print_tables(
        {"searches": rows, "adaptive over": searches.ratios(results), "over time": searches.over_time(results)}, as_json
    )


@command.command("xeda")
@click.argument("config", type=click.Path(path_type=Path), default="configs/xeda-benchmark.yaml")
@options.out
@options.force
@options.as_json
def beside_xeda(config: Path, out: Path | None, force: bool, as_json: bool) -> None:
    """Map CONFIG's combinational designs for its clock on ECP5, with dse and with Xeda, and write xeda.csv."""
    study = load_study(config)
    tables = BenchmarkTables(study, out, force, "xeda.csv")
    with TerminalProgress() as progress:
        rows = [asdict(result) for result in xeda.compare_with_xeda(study, progress)]
    tables.write(rows)
    print_tables({"mappings": rows}, as_json)


@command.command("explore")
@options.config_argument
@click.option(
    "--pareto", default="area,throughput", show_default=True, metavar="A,B[,C]", help="The metrics of the front."
)
@click.option("--percent", type=click.FloatRange(1, 100), default=10, show_default=True, help="Of the sweep's time.")
@click.option("--seeds", type=click.IntRange(1, 100), default=10, show_default=True, help="The number of explorations.")
@options.jobs
@options.as_json
def explore(config: Path, pareto: str, percent: float, seeds: int, jobs: int | None, as_json: bool) -> None:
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


@command.command("choice")
@click.option(
    "--measured",
    type=click.IntRange(10, 5000),
    default=200,
    show_default=True,
    help="The designs that count as measured.",
)
@options.as_json
def choice(measured: int, as_json: bool) -> None:
    """Time an exploration's choice of a design from a million."""
    from dse.benchmarks.explore import time_choices

    figures = time_choices(_scratch(), measured)
    if as_json:
        print_json(figures)
    else:
        print_grid(("measure", "value"), list(figures.items()))


@command.command("layout")
@click.argument("config", type=click.Path(path_type=Path), default="configs/layout-benchmark.yaml")
@options.designs
@options.local_run
def beside_layout(
    config: Path, designs: tuple[str, ...], out: Path | None, force: bool, jobs: int | None, as_json: bool
) -> None:
    """Measure CONFIG's designs on the quick ASIC flow and on ORFS, and write flows.csv."""
    study = load_study(config, designs)
    tables = BenchmarkTables(study, out, force, "flows.csv")
    with TerminalProgress() as progress:
        by_target = layout.compare_flows(study, jobs, progress)
    pairs = [pair for on_target in by_target.values() for pair in on_target]
    layouts = dict.fromkeys(pair.routed for pair in pairs)
    rows = [asdict(pair.quick) for pair in pairs] + [asdict(figures) for figures in layouts]
    summary = [{"target": name} | line for name in by_target for line in layout.agreement(by_target[name])]
    tables.write(rows)
    print_tables({"flows": rows, "layout over quick": summary}, as_json)


@command.command("repair-layout")
@click.argument("config", type=click.Path(path_type=Path), default="configs/layout-benchmark.yaml")
@options.designs
@options.local_run
def repair_layout(
    config: Path, designs: tuple[str, ...], out: Path | None, force: bool, jobs: int | None, as_json: bool
) -> None:
    """Lay out the quick flow's netlists before and after timing repair, and write repairs.csv."""
    study = load_study(config, designs)
    tables = BenchmarkTables(study, out, force, "repairs.csv")
    with TerminalProgress() as progress:
        outcomes = layout.lay_out_repairs(study, jobs, progress)
    rows = [asdict(each.figures) | {"repairs": each.repairs, "layout": each.layout} for each in outcomes]
    tables.write(rows)
    print_tables({"netlists": rows}, as_json)


@command.command("power")
@click.argument("netlists", nargs=-1, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--clock", default="clk_i", show_default=True, help="The clock port, in those netlists that have one.")
@click.option("--warm-up", type=click.IntRange(1), default=2, show_default=True, help="Cycles that do not count.")
@click.option("--cells", type=click.IntRange(100, 200_000), multiple=True, help="Make a netlist of this size.")
@options.as_json
def timed_power(netlists: tuple[Path, ...], clock: str, warm_up: int, cells: tuple[int, ...], as_json: bool) -> None:
    """Time the simulation with delays, and hold it against Icarus.

    Each of NETLISTS is a flat module dse_dut on osu018. Its stimulus is NAME.stimulus.csv beside it, or random. By
    default, arrays of adders of 2,000 to 200,000 cells are made, and Icarus runs on the smallest.
    """
    given = [power.read_netlist(path, warm_up) for path in netlists]
    made = [power.adder_array(size) for size in sorted(cells or (() if given else _ADDER_ARRAY_CELLS))]
    for_icarus = given or made[:1]
    speeds, comparisons = [], []
    for netlist in given + made:
        with power.prepared(netlist, clock) as subject:
            speed = subject.speed()
            speeds.append(asdict(speed))
            if netlist in for_icarus:
                comparisons.append(asdict(subject.against_icarus(speed)))
    print_tables({"speed": speeds, "icarus": comparisons}, as_json)


class BenchmarkTables:
    """The CSV files of a benchmark. It refuses a user's files, and tables with rows that would be lost."""

    def __init__(self, study: Study, out: Path | None, force: bool, *names: str) -> None:
        self._output = Output(options.out_folder(out, study), force, _origin)
        self._names = names
        self._output.check(names)
        designs = {variant.name for variant in study.variants}
        left_out = {target.name for target in study.declared_targets} - {target.name for target in study.targets}
        for path in (self._output.folder / name for name in names):
            for row in read_cells(path.read_text("utf-8")) if path.exists() and not force else ():
                if row["design"] not in designs or row.get("target") in left_out:
                    raise InputError(
                        f"{path} has rows of {row['design']} that this run does not measure, and they would be lost. "
                        "Give another --out, or --force."
                    )

    def write(self, *tables: Sequence[Mapping[str, object]]) -> None:
        """Write a table for each of the names."""
        files = {name: to_csv(rows, list(rows[0])) for name, rows in zip(self._names, tables, strict=True)}
        if diverted := self._output.write_or_divert(files):
            raise DseError(" ".join(diverted))


def _origin(path: Path, content: bytes) -> Origin:
    """Recognises a table that has no manifest by the columns that every benchmark has."""
    header = content.partition(b"\n")[0].split(b",")
    is_ours = b"design" in header[:2] and b"tool_seconds" in header and header[-1] in _LAST_COLUMNS
    return Origin.LOOKS_OURS if is_ours else Origin.USERS
