"""These functions are offered by `import dse`. Paths are `str` or `Path`, and nothing is printed.

Bad input raises `dse.InputError`, which is a kind of `dse.DseError`.
"""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from dse.analysis import compare as comparing
from dse.analysis import findings
from dse.analysis.frame import to_frame
from dse.analysis.load import table
from dse.analysis.load.joining import load_joined
from dse.analysis.metrics import ALL_COLUMNS, TRIAL_COLUMNS
from dse.analysis.question import Question
from dse.errors import InputError
from dse.model.columns import COLUMNS
from dse.model.row import Row

Json = dict[str, Any]
"""What a command prints with `--json`."""


def run_study(
    config: str | Path,
    out: str | Path,
    jobs: int | None = None,
    force: bool = False,
    *,
    frequency: str | Sequence[str] = (),
    budget: int | None = None,
) -> pd.DataFrame:
    """Do what `dse sweep CONFIG --out OUT` does, and return the rows as `load_results` does.

    A design that fails raises nothing: look at its `status` and `note`.

    Args:
        config: The study's YAML file.
        out: The results folder. Rows that it already holds stay while their inputs hold.
        jobs: The number of tool runs at once. By default every core is used.
        force: Replace a file in `out` that dse did not write, or that was edited. Without it, such a file
            raises `InputError`.
        frequency: One fixed clock or a list of them, such as `"100 MHz"` or `"10 ns"`, as `--frequency` gives.
        budget: The most trials of each search, as `--budget` gives.

    Example:
        results = dse.run_study("configs/quickstart.yaml", out="results/quickstart")
        met = results[(results.status == "met") & (results.target == "ecp5")]
        print(met.sort_values("throughput_per_area")[["design", "fmax_mhz", "area"]])
    """
    # Reading and analysing results need none of these, which take half a second to import.
    from dse.config import units
    from dse.config.study import load_cluster, load_study
    from dse.output import Output
    from dse.report import write_report
    from dse.study.session import Resources
    from dse.study.sweep import sweep, with_constraints

    try:
        frequencies_mhz = [
            units.megahertz(clock) for clock in ([frequency] if isinstance(frequency, str | int | float) else frequency)
        ]
    except ValueError as error:
        raise InputError(f"frequency: {error}") from None
    study = with_constraints(load_study(config), frequencies_mhz, budget)
    sweep(study, Path(out), Resources(jobs, cluster=load_cluster(config)), force=force, draw_page=write_report)
    with Output(Path(out)).locked():
        write_report(Path(out))
    return load_results(out)


def load_results(source: str | Path) -> pd.DataFrame:
    """Read a table of results into a DataFrame, and derive the figures that follow from others.

    The frame has every column of the results table, whatever its source holds. Then come `volume`, `area_latency`,
    `area_period`, `useful_mw`, the columns of quoted rows, your own metrics, a CSV's other text, and `param_<name>`.
    Text is `string`, counts are `Int64` and the rest is `float64`.
    An unknown value is missing, never 0. `frame.attrs["notes"]` lists what was assumed in reading.
    `frame.attrs["partial"]` is a warning if the table's sweep is still running or was stopped, and otherwise None.

    A frame holds all targets. Group by `target` and `workload` before you compare rows, and by `activity` and
    `power_method` before you compare power. Columns such as `dsps` and `undriven_nets` qualify the other figures.

    Args:
        source: A results folder, or any CSV file in the same columns.

    Example:
        rows = dse.load_results("results/blamka")
        print(rows.groupby("target").fmax_mhz.max())
    """
    loaded = table.load_table(Path(source))
    frame = to_frame(loaded.rows, ALL_COLUMNS.values())
    frame.attrs = {"name": loaded.name, "notes": loaded.notes, "partial": loaded.partial}
    return frame


def load_trials(folder: str | Path) -> pd.DataFrame:
    """Read every trial behind the rows of a results folder into a DataFrame.

    Args:
        folder: A results folder.

    Example:
        trials = dse.load_trials("results/blamka")
        print(trials.groupby("target").tool_seconds.sum())
    """
    return to_frame(table.load_series(Path(folder) / "trials.csv", Row), [*TRIAL_COLUMNS.values(), *COLUMNS.values()])


def analyze(source: str | Path | Sequence[str | Path], **options: Any) -> Json:
    """Rank the designs of a table, and return the dict that `dse analyze --json` prints.

    Args:
        source: A results folder or a CSV file. A list of them is joined.
        **options: The options of `dse analyze`. `designs`, `exclude`, `targets`, `workloads`, `metrics`, `limits`,
            `group_by` and `pareto` are lists of text, in which a front is written as `"area,throughput"`. `exchange`
            and `rename` are lists of pairs, and `rename` may be a dict. `reference`, `best` and `against` are text.
            `reference_competes` and `at_requested_clock` are true or false, and `planes` is a number.

    Example:
        analysis = dse.analyze("results/blamka", targets=["ecp5"], limits=["area < 5000 LUT"], best="throughput")
        print(analysis["targets"][0]["recommendation"]["design"])
    """
    for name in ("designs", "exclude", "targets", "workloads", "metrics", "pareto", "limits", "group_by"):
        if isinstance(options.get(name), str):
            options[name] = [options[name]]
    if isinstance(options.get("rename"), Mapping):
        options["rename"] = list(options["rename"].items())
    sources = [source] if isinstance(source, str | os.PathLike) else source
    if not sources:
        raise InputError("There is no table to analyse.")
    joined = load_joined(list(map(Path, sources)))
    return findings.analyze(joined, Question(**options)).to_json()


def compare(old: str | Path, new: str | Path, tolerances: Mapping[str, float] | None = None) -> Json:
    """Find what changed between two tables, and return the dict that `dse compare --json` prints.

    Args:
        old: The results folder or CSV file that is the baseline.
        new: The results folder or CSV file that is judged against it.
        tolerances: The change that is allowed, as a percentage for each metric whose default is to be replaced.

    Example:
        changes = dse.compare("results/ecp5-effort/usual", "results/ecp5-effort/draft", tolerances={"area": 0.5})
        print(changes)
    """
    allowed = comparing.parse_tolerances([f"{metric}={amount:f}" for metric, amount in (tolerances or {}).items()])
    return comparing.compare(table.load_table(Path(old)), table.load_table(Path(new)), allowed).to_json()
