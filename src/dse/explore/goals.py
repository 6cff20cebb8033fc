"""What is asked of one design on one target: which trials to run, and which of them each row reports."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from dse import search
from dse.backends.base import Backend
from dse.model import Search, Target, Trial
from dse.search import design_points
from dse.search.base import Batches, Observation, Space, best, within_budget

History = Sequence[Observation]


@dataclass(frozen=True)
class Report:
    """One row."""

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


def space_of(backend: Backend) -> Space:
    strategies = tuple(map(backend.target.strategy, backend.target.searched))
    relaxing = frozenset(strategy.name for strategy in strategies if backend.relaxes(strategy))
    return Space(strategies, backend.seeded, backend.timing_driven, backend.probe_mhz, relaxing, backend.repairs())


def fixed(label: str, trials: list[Trial], mhz: float | None) -> Goal:
    def start() -> Batches:
        yield trials

    return Goal(label, start, (Report(label, partial(best, search=Search()), lambda _: mhz),), len(trials))


def goals_of(target: Target, backend: Backend) -> Iterator[Goal]:
    wanted, space = target.constraints, space_of(backend)
    seeds = range(1, (wanted.seeds if backend.seeded else 1) + 1)
    for mhz in wanted.frequencies_mhz:
        yield fixed(f"{mhz:.10g} MHz", [Trial(mhz, wanted.strategy, seed) for seed in seeds], mhz)

    for algorithm in wanted.algorithms:
        label = algorithm + " per area" * (wanted.search.objective == "throughput-per-area")
        label += f" under {wanted.search.max_area:.10g}" if wanted.search.max_area else ""
        reports = (Report(label, partial(best, search=wanted.search)),)
        expected = search.search_trials_expected(algorithm, target)
        yield Goal(label, partial(search.start, algorithm, space, wanted.search), reports, expected, wanted.search)

    if points := wanted.design_points:
        yield Goal(
            "design points",
            lambda: within_budget(design_points.design_points(space, wanted.search, points), None),
            tuple(Report(p, partial(design_points.pick, p), partial(design_points.clock_of, p)) for p in points),
            search.design_point_trials_expected(target),
            wanted.search,
        )
