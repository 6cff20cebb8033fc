import re
from dataclasses import asdict
from pathlib import Path

import click

from dse.cli import options, running
from dse.cli.progress import TerminalProgress
from dse.cli.rows import print_grid, print_json
from dse.config.study import load_study
from dse.model.leakage import LeakageTest, LeakingPart, TvlaSettings
from dse.results.leakage import TABLE, table_rows
from dse.study.session import Resources
from dse.study.tvla.running import run_tvla

_DEFAULTS = TvlaSettings()
_SHOWN = ("order", "traces", "cycles", "max_t", "threshold", "leaks", "traces_to_leak")


def _fixed_values(context: click.Context, parameter: click.Parameter, texts: tuple[str, ...]) -> dict[str, str]:
    values = {}
    for text in texts:
        if not (given := re.fullmatch(r"(.+)=(?:0[xX])?([0-9a-fA-F]+)", text)):
            raise click.BadParameter(f"'{text}' is not a secret and a hexadecimal value, such as key=2b7e")
        values[given[1]] = f"{int(given[2], 16):x}"
    return values


@click.command("tvla")
@options.config_argument
@options.designs
@options.targets
@click.option(
    "--traces",
    type=click.IntRange(100),
    default=_DEFAULTS.traces,
    show_default=True,
    help="The traces of both classes together.",
)
@click.option(
    "--order", type=click.IntRange(1, 2), default=_DEFAULTS.order, show_default=True, help="The highest order to test."
)
@click.option(
    "--fixed",
    multiple=True,
    callback=_fixed_values,
    metavar="SECRET=HEX",
    help="A secret's value in the fixed class (repeatable).  [default: 0]",
)
@click.option(
    "--samples", type=click.IntRange(1, 256), default=_DEFAULTS.samples, show_default=True, help="Samples per cycle."
)
@click.option(
    "--cycles",
    type=click.IntRange(1, 100_000),
    help="The length of a trace.  [default: until the secrets have passed through the design]",
)
@click.option(
    "--seed", type=click.IntRange(0, 2**32), default=_DEFAULTS.seed, show_default=True, help="The seed of the traces."
)
@click.option("--save-traces", is_flag=True, help="Also write the traces, as numpy files.")
@options.local_or_cluster_run
def command(
    config: Path,
    designs: tuple[str, ...],
    targets: tuple[str, ...],
    traces: int,
    order: int,
    fixed: dict[str, str],
    samples: int,
    cycles: int | None,
    seed: int,
    save_traces: bool,
    out: Path | None,
    force: bool,
    jobs: int | None,
    scheduler: str | None,
    retry_timeouts: bool,
    as_json: bool,
) -> None:
    """Test the ASIC netlists of CONFIG (default: dse.yaml) for leakage, by a fixed-against-random t-test."""
    study = load_study(config, designs, targets)
    settings = TvlaSettings(traces, order, seed, samples, cycles, fixed)
    out = options.out_folder(out, study)
    resources = Resources(jobs, cluster=options.cluster(config, scheduler), retry_timeouts=retry_timeouts)
    with TerminalProgress() as progress:
        tests = run_tvla(study, settings, out, resources, progress, save_traces, force)
    if as_json:
        print_json({"out": str(out), "rows": list(table_rows(tests)), "tests": list(map(asdict, tests))})
    else:
        _print(tests)
    click.echo(f"Wrote {out / TABLE}", err=as_json)
    running.write_page(out, as_json)
    click.get_current_context().exit(0 if tests and all(test.verdicts for test in tests) else 1)


def _print(tests: list[LeakageTest]) -> None:
    by_constraint = len({test.key[:2] for test in tests}) < len(tests)
    names = [" ".join([test.design, "on", test.target, *filter(None, test.key[2:] * by_constraint)]) for test in tests]
    named = list(zip(names, tests, strict=True))
    click.echo()
    lines = [[name, *(row[column] for column in _SHOWN)] for name, test in named for row in table_rows([test])]
    print_grid(("design", *_SHOWN), lines)
    for name, test in named:
        details = list(test.notes)
        for verdict in test.verdicts:
            details += [f"order {verdict.order}: {verdict.note}"] if verdict.note else []
            if verdict.nets:
                details.append(f"order {verdict.order}: leaks most in cycle {verdict.worst_cycle}")
                details += _lines("net", verdict.nets) + _lines("instance", verdict.instances)
        if details:
            click.echo("\n  ".join([f"\n{name}", *details]))
    click.echo("\nThese traces have no noise and no coupling: a leak is a finding, and its absence is no proof.")


def _lines(kind: str, parts: list[LeakingPart]) -> list[str]:
    return [f"  {part.share_pct:4.0f}%  {kind} {part.name}{f' ({part.source})' * bool(part.source)}" for part in parts]
