"""A sweep: every design on every target under every constraint."""

from pathlib import Path

from dse.model.study import Study
from dse.results import store
from dse.results.portable import without_local_paths
from dse.study.goals import goals_of
from dse.study.observer import Observer
from dse.study.scheduler import Task
from dse.study.session import Measurements, Resources, Session, open_session
from dse.study.staleness import CurrentInputs


def sweep(
    study: Study, out: Path | None, resources: Resources | None = None, observer: Observer | None = None
) -> Measurements:
    """Measure every row, and merge them into the tables in `out`. An interrupted sweep stores the rows it has."""
    if out:
        store.check_writable(out)
    with open_session(study, resources or Resources(), observer) as session:
        current = CurrentInputs(study, session.designs)
        if out:
            # Before any tool runs, so that no way of ending leaves a stale row in the table.
            _retire_stale_rows(out, current, session.observer)
        targets = session.look_for_tools()
        goals = [(target, goal) for target in targets for goal in goals_of(target.flow)]
        tasks = [Task(design, target, goal) for design in session.designs for target, goal in goals]
        try:
            return session.measure(tasks)
        finally:
            if out:
                _store(out, session, tasks, current, every_target=len(targets) == len(study.targets))


def _retire_stale_rows(out: Path, current: CurrentInputs, observer: Observer) -> None:
    retired = store.retire(out, current.is_stale)
    if retired:
        rows = "1 stored row is" if retired == 1 else f"{retired:,} stored rows are"
        observer.notice(f"{rows} superseded: the design or the target has changed.")


def _store(out: Path, session: Session, tasks: list[Task], current: CurrentInputs, every_target: bool) -> None:
    done = [task for task in tasks if task.rows]
    if not done:
        return
    whole = len(done) == len(tasks) and every_target and not session.study.partial
    cache_root = session.engine.cache.root
    rows = [without_local_paths(row, cache_root) for task in done for row in task.rows]
    trials = [without_local_paths(trial, cache_root) for task in done for trial in task.trials]
    store.update(out, session.study, session.designs, rows, trials, whole, in_order=current.in_order)
