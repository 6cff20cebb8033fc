"""Compares the three clock searches on real tools."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from statistics import geometric_mean

from dse.errors import DseError
from dse.model.row import Row
from dse.model.study import Study
from dse.model.target import Algorithm, Constraints, Target, Trial
from dse.study.goals import fixed, space_of
from dse.study.observer import Observer
from dse.study.scheduler import Task
from dse.study.session import Resources, open_session
from dse.study.sweep import sweep

MATCHED = "adaptive at binary's trials"
REPAIRED = "binary, repaired once"
"""The name of a harder baseline than `binary`, which has no timing repair."""
MINERVA_REPAIRED = "minerva, repaired once"
_RIVALS = {"minerva": "adaptive", MINERVA_REPAIRED: "adaptive", "binary": MATCHED, REPAIRED: MATCHED}
_SHARES = {"1/10": 1 / 10, "1/5": 1 / 5, "1/3": 1 / 3, "1/2": 1 / 2, "all": 1}
"""The shares of Minerva's tool time at which the searches are compared."""


@dataclass(frozen=True)
class Improvement:
    """A trial that was faster than all before it."""

    tool_seconds: float
    """The tool time from the start of the search."""
    fmax_mhz: float


@dataclass(frozen=True)
class SearchResult:
    """What one search reached on one design. Tool time counts each distinct run once, even if it was cached."""

    target: str
    design: str
    algorithm: str
    fmax_mhz: float
    trials: int
    tool_runs: int
    tool_seconds: float
    curve: tuple[Improvement, ...]

    def fmax_after(self, tool_seconds: float) -> float:
        return max((gain.fmax_mhz for gain in self.curve if gain.tool_seconds <= tool_seconds), default=0)


def _curve(trials: Sequence[Row]) -> tuple[Improvement, ...]:
    gains: list[Improvement] = []
    for trial, seconds in zip(trials, accumulate(trial.tool_seconds or 0 for trial in trials), strict=True):
        if trial.fmax_mhz and (not gains or trial.fmax_mhz > gains[-1].fmax_mhz):
            gains.append(Improvement(round(seconds, 1), trial.fmax_mhz))
    return tuple(gains)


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
        curve=_curve(ran),
    )


def _with_repair(search: SearchResult, repair: Task) -> SearchResult:
    """The search's result with one round of repair added. `repair` ran its fastest trial and then that round."""
    repaired = repair.trials[-1]
    seconds = round(search.tool_seconds + (repaired.tool_seconds or 0), 1)
    fmax_mhz = max(search.fmax_mhz, repaired.fmax_mhz or 0)
    return replace(
        search,
        algorithm=MINERVA_REPAIRED,
        fmax_mhz=fmax_mhz,
        trials=search.trials + 1,
        tool_runs=search.tool_runs + (repaired.tool_runs or 0),
        tool_seconds=seconds,
        curve=(*search.curve, Improvement(seconds, fmax_mhz)),
    )


def _searching(target: Target, algorithms: tuple[Algorithm, ...], budget: int | None = None) -> Target:
    search = replace(target.constraints.search, budget=budget)
    return replace(target, constraints=Constraints(algorithms=algorithms, search=search, zero_delay_power=True))


def compare_searches(study: Study, jobs: int | None, observer: Observer) -> list[SearchResult]:
    """Run each search on each design and target, and credit it with the best fmax of any trial, met or missed."""

    def run(selection: Study) -> Sequence[Task]:
        return sweep(selection, None, Resources(jobs), observer).tasks

    def only(design: str, target: Target) -> Study:
        variants = tuple(variant for variant in study.variants if variant.name == design)
        return replace(study, variants=variants, targets=(target,))

    def run_adaptive(design: str, target: Target, budget: int) -> Task:
        return run(only(design, _searching(target, ("adaptive",), budget)))[0]

    def repair_fastest(search: Task) -> Task:
        fastest = max(search.trials, key=lambda trial: trial.fmax_mhz or 0)
        assert fastest.tool_mhz and fastest.strategy
        trial = Trial(fastest.tool_mhz, fastest.strategy)
        goal = replace(fixed("repair", [trial, replace(trial, repairs=1)], None), signed_off=False)
        with open_session(only(search.design.name, search.on.target), Resources(jobs), observer) as session:
            return session.measure([Task(session.designs[0], search.on, goal)]).tasks[0]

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
            as_binary = replace(target, searched=(space_of(binary.on.flow).without_repair,))
            results.append(_result(run_adaptive(binary.design.name, as_binary, 2), REPAIRED))
            results.append(_with_repair(_result(minerva, "minerva"), repair_fastest(minerva)))
    order = [target.name for target in study.targets]
    return sorted(results, key=lambda result: order.index(result.target))


def ratios(results: list[SearchResult]) -> list[dict[str, object]]:
    """Compare the adaptive search with each baseline on each target: the geometric mean, and the worst design."""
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


def over_time(results: list[SearchResult]) -> list[dict[str, object]]:
    """For each search, its fmax over Minerva's last, after shares of Minerva's tool time. Each is a geometric mean.

    It is None while a design has no figure yet.
    """
    minervas = {(each.target, each.design): each for each in results if each.algorithm == "minerva"}
    summary: list[dict[str, object]] = []
    for target, algorithm in dict.fromkeys((result.target, result.algorithm) for result in results):
        searches = [each for each in results if (each.target, each.algorithm) == (target, algorithm)]
        pairs = [(search, minervas[target, search.design]) for search in searches]
        line: dict[str, object] = {"target": target, "algorithm": algorithm}
        for name, share in _SHARES.items():
            reached = [search.fmax_after(share * minerva.tool_seconds) / minerva.fmax_mhz for search, minerva in pairs]
            line[name] = geometric_mean(reached) if all(reached) else None
        summary.append(line)
    return summary
