"""Runs the designs of this folder with many seeds, to find a flow's noise and to test verdicts against the truth."""

import json
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import combinations, groupby, permutations
from pathlib import Path
from statistics import fmean, median, variance

from dse.analysis.compare import compare
from dse.analysis.findings import analyze
from dse.analysis.question import Question
from dse.benchmarks.noise.rewording import Text, prove_equivalent, texts
from dse.config.study import load_study
from dse.engine.event_loop import run_to_end
from dse.engine.plan import Failure
from dse.errors import DseError
from dse.model.row import Row
from dse.model.study import Study
from dse.study.goals import fixed, goals_of
from dse.study.observer import Observer
from dse.study.rows import trial_behind
from dse.study.scheduler import Task
from dse.study.session import Resources, Session, open_session
from dse.study.settling import COMPARISON_SEEDS, SeedRunner, Settling, settle_comparison, settle_pick, table_of

Figures = list[dict[str, object]]

WORDINGS = 4
_SIZES = {"rounds": range(7, 12), "sums": range(7, 12), "clamp": range(4, 9)}
_TRUTH_SEEDS = range(101, 113)
"""The seeds that establish a loss. `--settle` never runs them."""
_LOSS_PCT = (8, 13)


@dataclass(frozen=True)
class Setup:
    target: str
    mhz: float
    scratch: Path
    resources: Resources
    observer: Observer

    @contextmanager
    def measured(self, architectures: Sequence[Mapping[str, object]]) -> Iterator[tuple[Session, list[Task]]]:
        """The finished tasks of a sweep of these architectures with one seed."""
        config = self.scratch / "dse.yaml"
        keys = {
            "architectures": architectures,
            "targets": [self.target],
            "constraints": {"frequency": f"{self.mhz} MHz"},
        }
        config.write_text(json.dumps(keys))
        with open_session(load_study(config), self.resources, self.observer) as session:
            tasks = _tasks(session)
            _measure(session, tasks)
            yield session, tasks

    @contextmanager
    def measured_wordings(self, wordings: list[Text]) -> Iterator[tuple[Session, list[Task]]]:
        for text in wordings:
            (self.scratch / f"{text.name}.v").write_text(text.verilog)
        keys = [
            {"name": text.name, "sources": f"{text.name}.v", "top": text.module, "clock": "clk"} for text in wordings
        ]
        with self.measured(keys) as (session, tasks):
            try:
                run_to_end(session.engine.drive(prove_equivalent(wordings)))
            except Failure as failure:
                raise DseError(failure.message) from None
            yield session, tasks


def _tasks(session: Session) -> list[Task]:
    goals = [(target, goal) for target in session.look_for_tools() for goal in goals_of(target.flow)]
    return [Task(design, target, goal) for design in session.designs for target, goal in goals]


def _measure(session: Session, tasks: Sequence[Task]) -> None:
    for row in session.measure(tasks).rows:
        if not row.is_measured:
            raise DseError(f"{row.design} on {row.target}: {row.note}")


def _seeds(session: Session, tasks: Sequence[Task], seeds: Iterable[int], with_power: bool) -> list[list[Row]]:
    """For each task, the rows of its trial with these seeds."""
    by_task = []
    for task in tasks:
        trial = trial_behind(task.rows[0])
        assert trial
        goals = [fixed(task.goal.label, [replace(trial, seed=seed)], trial.mhz) for seed in seeds]
        by_task.append([Task(task.design, task.on, replace(goal, signed_off=with_power)) for goal in goals])
    _measure(session, [task for each in by_task for task in each])
    return [[task.rows[0] for task in each] for each in by_task]


def flow_noise(setup: Setup, wordings: int, seeds: int) -> Figures:
    """The deviations for `flows/noise.toml`: each is the root of the mean of the designs' variances."""
    with setup.measured_wordings(texts("calibration.v", wordings)) as (session, tasks):
        runs = _seeds(session, tasks, range(1, seeds + 1), with_power=True)
    designs = [runs[start : start + wordings] for start in range(0, len(runs), wordings)]
    figures: Figures = []
    for quantity in ("fmax", "area", "power"):
        if all(_value(row, quantity) for rows in runs for row in rows):
            logs = [[[100 * math.log(_value(row, quantity)) for row in rows] for rows in design] for design in designs]
            within = [fmean(map(variance, design)) for design in logs]
            between = list(map(_between_wordings, logs))
            noise = {"seeds": fmean(within), "rewording": max(0, fmean(between))}
            noise |= {"noisiest design": max(map(sum, zip(within, between, strict=True)))}
            figures.append({"quantity": quantity, **{name: round(math.sqrt(each), 1) for name, each in noise.items()}})
    return figures


def _between_wordings(design: list[list[float]]) -> float:
    """The variance of the wordings' means, less what their seeds add. Similar texts may share a seed's luck."""
    of_seed = list(map(fmean, zip(*design, strict=True)))
    own_luck = [[value - mean for value, mean in zip(wording, of_seed, strict=True)] for wording in design]
    residual = sum(map(variance, own_luck)) / (len(design) - 1)
    return variance(map(fmean, design)) - residual / len(of_seed)


def _value(row: Row, quantity: str) -> float:
    """The row's fmax, area or power per MHz, or 0 where it has none."""
    if quantity == "power":
        return (row.power_mw or 0) / (row.power_clock_mhz or 1)
    return (row.area if quantity == "area" else row.fmax_mhz) or 0


def _regressions(study: Study, was: Row, now: Row) -> list[str]:
    """What `dse compare` finds worse in one row than in another, as if they were versions of one design."""
    found = compare(table_of(study, [was], "old"), table_of(study, [replace(now, design=was.design)], "new"))
    events = [event.what for event in found.events if event.verdict == "regression"]
    return events + [change.metric for change in found.changes if change.verdict == "regression"]


def _is_slower(study: Study, was: Row, now: Row) -> str:
    return "yes" if "fmax_mhz" in _regressions(study, was, now) else "no"


def _settled(session: Session, *pair: Task) -> tuple[Row, Row]:
    """The two tasks' rows after `compare --settle`. The tasks themselves stay as they are."""
    name = pair[0].design.name
    old, new = (
        SeedRunner(session, [replace(task, rows=[replace(task.rows[0], design=name)], trials=[])], COMPARISON_SEEDS)
        for task in pair
    )
    settle_comparison(old, new, {}, COMPARISON_SEEDS)
    return old.rows[0], new.rows[0]


def false_alarms(setup: Setup, settle: bool) -> Figures:
    """For each held-out design, the pairs of its wordings in which `dse compare` finds a regression."""
    figures: Figures = []
    with setup.measured_wordings(texts("held_out.v", WORDINGS)) as (session, tasks):
        for module, wordings in groupby(tasks, lambda task: task.design.name.rpartition("-")[0]):
            pairs = [
                _settled(session, old, new) if settle else (old.rows[0], new.rows[0])
                for old, new in combinations(wordings, 2)
            ]
            alarms = [found for pair in pairs if (found := _regressions(session.study, *pair))]
            figures.append({"design": module, "pairs": len(pairs), "alarms": len(alarms)})
            if not settle:
                figures[-1]["alarms if swapped"] = sum(bool(_regressions(session.study, *pair[::-1])) for pair in pairs)
            figures[-1]["on"] = ", ".join(sorted({cause for found in alarms for cause in found}))
    return figures


def real_losses(setup: Setup) -> Figures:
    """Each pair of sizes of a circuit whose median fmax differs by about 10%, and whether `dse compare` says so."""
    (setup.scratch / "losses.v").write_bytes(Path(__file__).with_name("losses.v").read_bytes())
    keys = [
        {"name": name, "sources": "losses.v", "top": name, "clock": "clk", "parameters": {"N": list(sizes)}}
        for name, sizes in _SIZES.items()
    ]
    figures: Figures = []
    with setup.measured(keys) as (session, tasks):
        truth = [median(row.fmax_mhz or 0 for row in rows) for rows in _seeds(session, tasks, _TRUTH_SEEDS, False)]
        for (old, old_mhz), (new, new_mhz) in permutations(zip(tasks, truth, strict=True), 2):
            loss_pct = 100 * (1 - new_mhz / old_mhz)
            if old.design.architecture == new.design.architecture and _LOSS_PCT[0] <= loss_pct <= _LOSS_PCT[1]:
                # A larger circuit is sure to be caught by its area, which is not the question here.
                speeds = [replace(task, rows=[replace(task.rows[0], area=None, power_mw=None)]) for task in (old, new)]
                settled = _settled(session, *speeds)
                figures.append(
                    {
                        "old": old.design.name,
                        "new": new.design.name,
                        "loss %": round(loss_pct, 1),
                        "caught at once": _is_slower(session.study, old.rows[0], new.rows[0]),
                        "caught by --settle": _is_slower(session.study, *settled),
                        "seeds": settled[1].seeds or 1,
                    }
                )
    return figures


def settled_pick(study: Study, settling: Settling, resources: Resources, observer: Observer) -> Figures:
    """For each target, the pick and the tool time of one seed, of `--settle`, and of all its seeds for every design."""
    figures: Figures = []
    for target in study.targets:
        with open_session(replace(study, targets=(target,)), resources, observer) as session:
            tasks = _tasks(session)

            def report(method: str, session: Session = session, tasks: list[Task] = tasks) -> str:
                table = table_of(session.study, [row for task in tasks for row in task.rows], study.name)
                advice = analyze(table, Question(best=settling.best)).targets[0].recommendation
                figures.append(
                    {
                        "target": session.study.targets[0].name,
                        "method": method,
                        "pick": advice.design,
                        "tied with": ", ".join(advice.tied_with),
                        "trials": sum(len(task.trials) for task in tasks),
                        "tool seconds": round(sum(session.engine.used.values()), 1),
                    }
                )
                return advice.metric or "fmax_mhz"

            measured = session.measure(tasks)
            metric = report("one seed")
            settle_pick(session, measured, settling)
            report("--settle")
            runner = SeedRunner(session, tasks, settling.most_seeds)
            while runner.run_round((row, metric) for row in runner.rows):
                pass
            report(f"{settling.most_seeds} seeds")
    return figures
