"""A sweep: every design on every target under every constraint."""

from pathlib import Path

from dse.model.study import Study
from dse.results import store
from dse.study.goals import goals_of
from dse.study.observer import Observer
from dse.study.scheduler import Task
from dse.study.session import Measurements, Resources, Session, open_session


def sweep(
    study: Study, out: Path | None, resources: Resources | None = None, observer: Observer | None = None
) -> Measurements:
    """Measure every row, and merge them into the tables in `out`. An interrupted sweep stores the rows it has."""
    if out:
        store.check_writable(out)
    with open_session(study, resources or Resources(), observer) as session:
        targets = session.look_for_tools()
        goals = [(target, goal) for target in targets for goal in goals_of(target.flow)]
        tasks = [Task(design, target, goal) for design in session.designs for target, goal in goals]
        try:
            return session.measure(tasks)
        finally:
            if out:
                _store(out, session, tasks, every_target=len(targets) == len(study.targets))


def _store(out: Path, session: Session, tasks: list[Task], every_target: bool) -> None:
    done = [task for task in tasks if task.rows]
    if not done:
        return
    whole = len(done) == len(tasks) and every_target and not session.study.partial
    rows = [row for task in done for row in task.rows]
    trials = [trial for task in done for trial in task.trials]
    store.update(out, session.study, session.designs, rows, trials, whole)
