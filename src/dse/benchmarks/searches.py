"""The three searches side by side on real tools."""

from dataclasses import replace
from statistics import geometric_mean

from dse.columns import Row
from dse.errors import DseError
from dse.explore import sweep
from dse.explore.explorer import Observer, Task
from dse.model import Algorithm, Constraints, Study

MATCHED = "adaptive at binary's trials"
REPAIRED = "default, repaired once"
"""A harder baseline than `binary`, which has no timing repair."""
_RIVALS = {"minerva": "adaptive", "binary": MATCHED, REPAIRED: MATCHED}


def _figures(task: Task, algorithm: str, trials: int | None = None) -> Row:
    """Of the search's first `trials` trials. Tool time counts each distinct run once, whether or not it was cached."""
    ran = task.trials[:trials]
    if not any("fmax_mhz" in trial for trial in ran):
        raise DseError(f"{task.design.name} on {task.backend.target.name}: {task.rows[0].get('note')}")
    return {
        "target": task.backend.target.name,
        "design": task.design.name,
        "algorithm": algorithm,
        "fmax_mhz": max(trial.get("fmax_mhz", 0) for trial in ran),
        "trials": len(ran),
        "tool_runs": sum(trial["tool_runs"] for trial in ran),
        "tool_seconds": round(sum(trial["tool_seconds"] for trial in ran), 1),
    }


def compare_searches(study: Study, jobs: int | None, observer: Observer) -> list[Row]:
    """Every search is credited with the best fmax that any of its trials achieved, met or missed."""

    def tasks(algorithms: tuple[Algorithm, ...], selection: Study, budget: int | None = None) -> list[Task]:
        targets = tuple(
            replace(
                t, constraints=Constraints(algorithms=algorithms, search=replace(t.constraints.search, budget=budget))
            )
            for t in selection.targets
        )
        return sweep(replace(selection, targets=targets), None, jobs, observer).tasks

    ran = tasks(("minerva", "binary", "adaptive"), study)
    rows = []
    for minerva, binary, adaptive in zip(ran[::3], ran[1::3], ran[2::3], strict=True):
        if len(adaptive.trials) < len(binary.trials):  # it stopped of itself, so make it go on
            one = replace(study, designs=(binary.design,), targets=(binary.backend.target,))
            (matched,) = tasks(("adaptive",), one, len(binary.trials))
        else:  # a smaller budget gives the first trials of a larger one
            matched = adaptive
        rows += [_figures(minerva, "minerva"), _figures(adaptive, "adaptive"), _figures(binary, "binary")]
        rows.append(_figures(matched, MATCHED, len(binary.trials)))
        if binary.backend.repairs():  # with one strategy, the second trial of `adaptive` is its first round of repair
            alone = replace(binary.backend.target, searched=binary.backend.target.searched[:1])
            (repaired,) = tasks(("adaptive",), replace(study, designs=(binary.design,), targets=(alone,)), 2)
            rows.append(_figures(repaired, REPAIRED))
    return sorted(rows, key=lambda row: [target.name for target in study.targets].index(row["target"]))


def ratios(rows: list[Row]) -> list[Row]:
    """For each target, adaptive over each baseline: the geometric mean and the worst design."""
    summary = []
    for target in dict.fromkeys(row["target"] for row in rows):
        for pair in _RIVALS.items():
            baselines, rivals = ([r for r in rows if (r["target"], r["algorithm"]) == (target, name)] for name in pair)
            if not baselines:
                continue
            over = {
                key: [rival[key] / baseline[key] for baseline, rival in zip(baselines, rivals, strict=True)]
                for key in ("fmax_mhz", "trials", "tool_seconds")
            }
            summary.append(
                {
                    "target": target,
                    "against": baselines[0]["algorithm"],
                    "fmax": geometric_mean(over["fmax_mhz"]),
                    "worst fmax": min(over["fmax_mhz"]),
                    "trials": geometric_mean(over["trials"]),
                    "worst trials": max(over["trials"]),
                    "tool time": geometric_mean(over["tool_seconds"]),
                    "worst tool time": max(over["tool_seconds"]),
                }
            )
    return summary
