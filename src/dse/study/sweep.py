"""Measures every design on every target under every constraint."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import compress
from pathlib import Path

from dse.config.schema import MAX_TRIALS
from dse.errors import DseError, InputError
from dse.model.row import RowKey
from dse.model.study import Study
from dse.model.target import Target
from dse.output import Output
from dse.results.merging import NewResults
from dse.results.partial_writes import writing_meanwhile
from dse.results.store import ResultsFolder, without_local_paths
from dse.search.clock import trials_expected
from dse.study.goals import goals_of
from dse.study.observer import Observer
from dse.study.scheduler import Task
from dse.study.session import Measurements, Resources, Session, open_session
from dse.study.settling import Settling, settle_pick
from dse.study.staleness import CurrentInputs


def sweep(
    study: Study,
    out: Path | None,
    resources: Resources | None = None,
    observer: Observer | None = None,
    force: bool = False,
    draw_page: Callable[[Path], object] | None = None,
    settling: Settling | None = None,
) -> Measurements:
    """Measure every row, and merge them into the tables in `out` as they arrive, marked as partial until the last.

    `draw_page` writes the page of a partial table. The caller draws that of the finished one.
    """
    observer = observer or Observer()
    folder = ResultsFolder(out, force, observer.notice) if out else None
    with open_session(study, resources or Resources(), observer) as session:
        current = CurrentInputs(study, session.designs, out)
        targets = session.look_for_tools()
        goals = [(target, goal) for target in targets for goal in goals_of(target.flow)]
        tasks = [
            Task(design, target, goal, takes_sdc_clock=True) for design in session.designs for target, goal in goals
        ]

        def measure() -> Measurements:
            measured = session.measure(tasks)
            return settle_pick(session, measured, settling) if settling else measured

        if not folder:
            return measure()
        store = _Store(folder, session, tasks, current, len(targets) == len(study.targets), draw_page)
        folder.retire(study, current.has_changed, current.has_left, store.arrived())
        try:
            with writing_meanwhile(store.rows_to_show, store.write_table, store.write_page, len(folder.stored.rows)):
                measurements = measure()
        except KeyboardInterrupt:
            if store.write_table(is_running=False):
                with suppress(DseError, OSError):
                    store.write_page()
            raise
        except BaseException:
            store.write_table(is_running=False)
            raise
        store.write_table(is_running=False)
    folder.check_finished()
    return measurements


class _Store:
    """Writes the rows that a sweep has so far."""

    def __init__(
        self,
        folder: ResultsFolder,
        session: Session,
        tasks: list[Task],
        current: CurrentInputs,
        every_target: bool,
        draw_page: Callable[[Path], object] | None,
    ) -> None:
        self._folder = folder
        self._session = session
        self._tasks = tasks
        self._current = current
        self._every_target = every_target
        self._draw_page = draw_page
        self._asked = list(map(_keys, tasks))  # now, as a design's SDC may yet change its goal

    def arrived(self) -> NewResults:
        study, cache_root = self._session.study, self._session.engine.cache.root
        is_done = [bool(task.rows) for task in self._tasks]
        done = list(compress(self._tasks, is_done))
        return NewResults(
            rows=[without_local_paths(row, cache_root) for task in done for row in task.rows],
            trials=[without_local_paths(trial, cache_root) for task in done for trial in task.trials],
            command="sweep" if _asks_what_the_config_does(study) else "fmax",
            is_whole=all(is_done) and self._every_target and not study.partial,
            asked=tuple(key for keys in self._asked for key in keys),
            awaited=tuple(key for keys, has in zip(self._asked, is_done, strict=True) if not has for key in keys),
            is_of_whole_config=not study.partial,
        )

    def rows_to_show(self) -> int:
        """How many rows have arrived, or 0 while no tool runs: a sweep from the cache is written only at its end."""
        return sum(len(task.rows) for task in self._tasks) if self._session.engine.running else 0

    def write_table(self, is_running: bool = True) -> bool:
        """Write the tables, and tell whether there was a row to write."""
        run = self.arrived()
        if not run.rows:
            return False
        study, designs = self._session.study, self._session.designs
        self._folder.update(study, designs, run, self._current.in_order, is_running=is_running)
        return True

    def write_page(self) -> None:
        if self._draw_page:
            with Output(self._folder.path).locked():
                self._draw_page(self._folder.path)


def _keys(task: Task) -> list[RowKey]:
    design, target = task.design.name, task.on.target.name
    return [(design, target, report.constraint, workload or "") for report, workload in task.wanted_rows]


def with_constraints(study: Study, frequencies_mhz: Sequence[float], budget: int | None) -> Study:
    """The study with other fixed clocks, or another budget for its searches. The config's own rows stay stored.

    Clocks replace all of the config's constraints, but for the searches if there is a budget too. A budget on a
    target that has no search gives it the adaptive one.
    """
    if not frequencies_mhz and budget is None:
        return study
    if budget is not None and (not isinstance(budget, int) or not 1 <= budget <= MAX_TRIALS):
        raise InputError(f"the budget must be a whole number of trials from 1 to {MAX_TRIALS:,}, not {budget!r}")

    def changed(target: Target) -> Target:
        wanted = replace(target.constraints, sdc_sets_clock=False)
        if frequencies_mhz:
            wanted = replace(wanted, frequencies_mhz=tuple(dict.fromkeys(frequencies_mhz)))
        if budget is None:
            wanted = replace(wanted, algorithms=(), design_points=())
        else:
            wanted = replace(wanted, search=replace(wanted.search, budget=budget))
            if not wanted.algorithms and not wanted.design_points:
                wanted = replace(wanted, algorithms=("adaptive",))
        return replace(target, constraints=wanted)

    targets = tuple(map(changed, study.targets))
    if (trials := len(study.variants) * sum(map(trials_expected, targets))) > MAX_TRIALS:
        raise InputError(f"these clocks and this budget make {trials:,} trials, over the limit of {MAX_TRIALS:,}")
    return replace(study, targets=targets, partial=True)


def _asks_what_the_config_does(study: Study) -> bool:
    """Whether the constraints are the config's, and not the command line's as in `dse fmax`."""
    return not study.partial or (
        bool(study.declared_variants) and all(target in study.declared_targets for target in study.targets)
    )
