"""A goal is what is asked of one design on one target: the trials to run, and which of them each row reports."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from dse.flows.base import AnyFlow
from dse.model.status import Status
from dse.model.target import Algorithm, Search, Target, Trial
from dse.search import clock
from dse.search.clock import design_points
from dse.search.clock.base import Batches, Observation, TrialSpace, best, reported, within_budget
from dse.sources.elaboration import Circuit

History = Sequence[Observation]


@dataclass(frozen=True)
class RowRule:
    """How one row is chosen from a goal's trials."""

    constraint: str
    pick: Callable[[History], Observation | None]
    clock: Callable[[History], float | None] = lambda history: None
    """Gives the clock at which the row is judged, or None for the chosen implementation's own fmax."""


@dataclass(frozen=True)
class Goal:
    """A fixed clock, a search or the design points. `start` proposes the trials, and each report gives a row."""

    label: str
    start: Callable[[], Batches]
    reports: tuple[RowRule, ...]
    trials_expected: int
    search: Search | None = None
    """The settings of the search, or None for a fixed clock."""
    signed_off: bool = True
    """Whether its rows get netlist simulation and power."""
    may_go_on: bool = False
    """Whether a fixed clock may take more trials than expected."""

    @property
    def has_exact_count(self) -> bool:
        return not self.search and not self.may_go_on


def goals_of(flow: AnyFlow) -> Iterator[Goal]:
    """The goals that the constraints of the flow's target set."""
    target = flow.target
    wanted = target.constraints
    for mhz in wanted.frequencies_mhz:
        yield _fixed_clock_goal(flow, mhz)
    space = space_of(flow)
    for algorithm in wanted.algorithms:
        yield _search_goal(algorithm, space, target)
    if wanted.design_points:
        yield _design_point_goal(space, target)


def _fixed_clock_goal(flow: AnyFlow, mhz: float) -> Goal:
    wanted = flow.target.constraints
    seeds = wanted.seeds if flow.seeded else 1
    trials = [Trial(mhz, wanted.strategy, seed) for seed in range(1, seeds + 1)]
    goal = fixed(f"{mhz:.10g} MHz", trials, mhz)
    strategies = dict.fromkeys(filter(None, (wanted.tried_first, wanted.strategy, wanted.tried_last)))
    if len(strategies) == 1:
        return goal
    batches = [[replace(trial, strategy=strategy) for trial in trials] for strategy in strategies]
    return replace(goal, start=partial(_smaller_first, batches), may_go_on=True)


def goal_for(circuit: Circuit, flow: AnyFlow, goal: Goal) -> Goal:
    """The goal itself, or the SDC's own clock in place of the search that a config without constraints gets."""
    period_ns = circuit.sdc_period_ns
    if not period_ns or not goal.search or not flow.target.constraints.sdc_sets_clock:
        return goal
    return replace(_fixed_clock_goal(flow, 1000 / period_ns), signed_off=goal.signed_off)


def space_of(flow: AnyFlow) -> TrialSpace:
    default, *others = flow.target.searched
    strategies = tuple(map(flow.target.strategy, [default, *filter(flow.can_win, others)]))
    relaxing = frozenset(filter(flow.relaxes, flow.target.searched))
    return TrialSpace(strategies, flow.seeded, flow.timing_driven, flow.probe_mhz, relaxing, flow.repairs())


def fixed(label: str, trials: list[Trial], mhz: float | None) -> Goal:
    """The goal of running these trials and reporting the fastest, judged at `mhz`."""

    def start() -> Batches:
        yield trials

    report = RowRule(label, partial(best, search=Search()), lambda _: mhz)
    return Goal(label, start, (report,), len(trials))


def _smaller_first(batches: list[list[Trial]]) -> Batches:
    """Try the smallest strategy, and a faster one only after a miss, as a fault would only repeat itself."""
    for batch in batches:
        observed = yield batch
        if not all(seen.status in (Status.MISSED, Status.UNROUTABLE, Status.DOES_NOT_FIT) for seen in observed):
            return


def _search_goal(algorithm: Algorithm, space: TrialSpace, target: Target) -> Goal:
    search = target.constraints.search
    label: str = algorithm
    if search.objective == "throughput-per-area":
        label += " per area"
    if search.max_area:
        label += f" under {search.max_area:.10g}"
    return Goal(
        label=label,
        start=partial(clock.start, algorithm, space, search),
        reports=(RowRule(label, partial(reported if algorithm == "adaptive" else best, search=search)),),
        trials_expected=clock.search_trials_expected(algorithm, target),
        search=search,
    )


def _design_point_goal(space: TrialSpace, target: Target) -> Goal:
    search = target.constraints.search
    points = target.constraints.design_points
    reports = [
        RowRule(point, partial(design_points.pick, point), partial(design_points.clock_of, point)) for point in points
    ]
    return Goal(
        label="design points",
        start=lambda: within_budget(design_points.design_points(space, search, points), None),
        reports=tuple(reports),
        trials_expected=clock.design_point_trials_expected(target),
        search=search,
    )
