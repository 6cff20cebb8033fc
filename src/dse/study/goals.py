"""What is asked of one design on one target: which trials to run, and which of them each row reports."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from dse.flows.base import AnyFlow
from dse.model.target import Algorithm, Search, Target, Trial
from dse.search import clock
from dse.search.clock import design_points
from dse.search.clock.base import Batches, Observation, Space, best, within_budget

History = Sequence[Observation]


@dataclass(frozen=True)
class Report:
    """How one row is drawn from a goal's trials."""

    constraint: str
    pick: Callable[[History], Observation | None]
    clock: Callable[[History], float | None] = lambda history: None
    """The clock that the row is judged at. None stands for the chosen implementation's own fmax."""


@dataclass(frozen=True)
class Goal:
    label: str
    start: Callable[[], Batches]
    reports: tuple[Report, ...]
    trials_expected: int
    search: Search | None = None
    """None for a fixed clock."""
    signed_off: bool = True
    """Whether its rows get netlist simulation and power."""


def goals_of(flow: AnyFlow) -> Iterator[Goal]:
    """The goals that the constraints of the flow's target set."""
    target = flow.target
    wanted = target.constraints
    seeds = wanted.seeds if flow.seeded else 1
    for mhz in wanted.frequencies_mhz:
        trials = [Trial(mhz, wanted.strategy, seed) for seed in range(1, seeds + 1)]
        yield fixed(f"{mhz:.10g} MHz", trials, mhz)
    space = space_of(flow)
    for algorithm in wanted.algorithms:
        yield _search_goal(algorithm, space, target)
    if wanted.design_points:
        yield _design_point_goal(space, target)


def space_of(flow: AnyFlow) -> Space:
    strategies = tuple(map(flow.target.strategy, flow.target.searched))
    relaxing = frozenset(filter(flow.relaxes, flow.target.searched))
    return Space(strategies, flow.seeded, flow.timing_driven, flow.probe_mhz, relaxing, flow.repairs())


def fixed(label: str, trials: list[Trial], mhz: float | None) -> Goal:
    """The goal of running these trials and reporting the fastest, judged at `mhz`."""

    def start() -> Batches:
        yield trials

    report = Report(label, partial(best, search=Search()), lambda _: mhz)
    return Goal(label, start, (report,), len(trials))


def _search_goal(algorithm: Algorithm, space: Space, target: Target) -> Goal:
    search = target.constraints.search
    label: str = algorithm
    if search.objective == "throughput-per-area":
        label += " per area"
    if search.max_area:
        label += f" under {search.max_area:.10g}"
    return Goal(
        label=label,
        start=partial(clock.start, algorithm, space, search),
        reports=(Report(label, partial(best, search=search)),),
        trials_expected=clock.search_trials_expected(algorithm, target),
        search=search,
    )


def _design_point_goal(space: Space, target: Target) -> Goal:
    search = target.constraints.search
    points = target.constraints.design_points
    reports = [
        Report(point, partial(design_points.pick, point), partial(design_points.clock_of, point)) for point in points
    ]
    return Goal(
        label="design points",
        start=lambda: within_budget(design_points.design_points(space, search, points), None),
        reports=tuple(reports),
        trials_expected=clock.design_point_trials_expected(target),
        search=search,
    )
