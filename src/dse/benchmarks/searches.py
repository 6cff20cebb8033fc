"""The three searches side by side on real tools."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import geometric_mean

from dse.errors import DseError
from dse.model.study import Study
from dse.model.target import Algorithm, Constraints, Target
from dse.study.observer import Observer
from dse.study.scheduler import Task
from dse.study.session import Resources
from dse.study.sweep import sweep

MATCHED = "adaptive at binary's trials"
REPAIRED = "default, repaired once"
"""A harder baseline than `binary`, which has no timing repair."""
_RIVALS = {"minerva": "adaptive", "binary": MATCHED, REPAIRED: MATCHED}


@dataclass(frozen=True)
class SearchResult:
    """Tool time counts each distinct run once, whether or not it was cached."""

    target: str
    design: str
    algorithm: str
    fmax_mhz: float
    trials: int
    tool_runs: int
    tool_seconds: float


def _result(task: Task, algorithm: str, trials: int | None = None) -> SearchResult:
    """What the search reached with its first `trials` trials."""
    ran = task.trials[:trials]
    fmax_mhz = max((trial.fmax_mhz or 0 for trial in ran), default=0)
    if not fmax_mhz:
        raise DseError(f"{task.design.name} on {task.on.target.name}: {task.rows[0].note}")
    return SearchResult(
        target=task.on.target.name,
        design=task.design.name,
        algorithm=algorithm,
        fmax_mhz=fmax_mhz,
        trials=len(ran),
        tool_runs=sum(trial.tool_runs or 0 for trial in ran),
        tool_seconds=round(sum(trial.tool_seconds or 0 for trial in ran), 1),
    )


def _searching(target: Target, algorithms: tuple[Algorithm, ...], budget: int | None = None) -> Target:
    search = replace(target.constraints.search, budget=budget)
    return replace(target, constraints=Constraints(algorithms=algorithms, search=search, zero_delay_power=True))


def compare_searches(study: Study, jobs: int | None, observer: Observer) -> list[SearchResult]:
    """Run each search on each design and target, and credit it with the best fmax of any trial, met or missed."""

    def run(selection: Study) -> Sequence[Task]:
        return sweep(selection, None, Resources(jobs), observer).tasks

    def run_adaptive(design: str, target: Target, budget: int) -> Task:
        variants = tuple(variant for variant in study.variants if variant.name == design)
        targets = (_searching(target, ("adaptive",), budget),)
        return run(replace(study, variants=variants, targets=targets))[0]

    targets = tuple(_searching(target, ("minerva", "binary", "adaptive")) for target in study.targets)
    ran = run(replace(study, targets=targets))
    results = []
    for minerva, binary, adaptive in zip(ran[::3], ran[1::3], ran[2::3], strict=True):
        target = binary.on.target
        matched = adaptive  # a smaller budget gives the first trials of a larger one
        if len(adaptive.trials) < len(binary.trials):  # it stopped of itself, so make it go on
            matched = run_adaptive(binary.design.name, target, len(binary.trials))
        results += [_result(minerva, "minerva"), _result(adaptive, "adaptive"), _result(binary, "binary")]
        results.append(_result(matched, MATCHED, len(binary.trials)))
        if binary.on.flow.repairs():  # with one strategy, the second trial of `adaptive` is its first round of repair
            default_only = replace(target, searched=target.searched[:1])
            results.append(_result(run_adaptive(binary.design.name, default_only, 2), REPAIRED))
    order = [target.name for target in study.targets]
    return sorted(results, key=lambda result: order.index(result.target))


def ratios(results: list[SearchResult]) -> list[dict[str, object]]:
    """For each target, adaptive over each baseline: the geometric mean and the worst design."""
    summary: list[dict[str, object]] = []
    for target in dict.fromkeys(result.target for result in results):
        on_target = [result for result in results if result.target == target]
        for baseline_name, rival_name in _RIVALS.items():
            baselines = [result for result in on_target if result.algorithm == baseline_name]
            rivals = [result for result in on_target if result.algorithm == rival_name]
            if not baselines:
                continue
            pairs = list(zip(rivals, baselines, strict=True))
            fmax = [rival.fmax_mhz / baseline.fmax_mhz for rival, baseline in pairs]
            trials = [rival.trials / baseline.trials for rival, baseline in pairs]
            seconds = [rival.tool_seconds / baseline.tool_seconds for rival, baseline in pairs]
            summary.append(
                {
                    "target": target,
                    "against": baseline_name,
                    "fmax": geometric_mean(fmax),
                    "worst fmax": min(fmax),
                    "trials": geometric_mean(trials),
                    "worst trials": max(trials),
                    "tool time": geometric_mean(seconds),
                    "worst tool time": max(seconds),
                }
            )
    return summary
