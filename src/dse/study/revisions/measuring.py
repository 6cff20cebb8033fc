"""Measures one config in two revisions of a git repository, through one cache."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from dse.analysis.compare import parse_tolerances
from dse.analysis.load.table import Table
from dse.config.study import load_cluster, load_study
from dse.errors import DseError
from dse.model.row import Row
from dse.study.design_store import open_design_store
from dse.study.goals import goals_of
from dse.study.observer import Observer
from dse.study.revisions.checkouts import WORKING_TREE, Repository, Revision
from dse.study.scheduler import Task
from dse.study.session import Resources, Session, open_engine
from dse.study.settling import SeedRunner, settle_comparison, table_of


class UnmeasurableRevision(DseError):
    """A revision's config or sources cannot be used, so nothing can be said of that revision."""


@dataclass(frozen=True)
class RevisionRequest:
    config: Path
    old: str
    new: str | None
    """None stands for the working tree."""
    designs: Sequence[str] = ()
    targets: Sequence[str] = ()
    tolerances: Sequence[str] = ()
    """As the user typed them. They may name the config's own metrics."""
    most_seeds: int | None = None
    """The budget of seeds for each row whose verdict is open. With None, nothing is settled."""
    uses_config_cluster: bool = True


def measure_revisions(request: RevisionRequest, resources: Resources, observer: Observer) -> tuple[Table, Table]:
    """The old and the new table. Raises InputError for bad usage, and UnmeasurableRevision."""
    repository = Repository(request.config)
    revisions = repository.revision(request.old), repository.revision(request.new) if request.new else WORKING_TREE
    holder = repository.holder(revisions)
    with ExitStack() as stack:
        store = stack.enter_context(open_design_store())
        loaded = []
        for revision in revisions:
            scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="dse-revision-"))).resolve()
            with _blaming(revision, scratch):
                checkout = repository.check_out(revision, holder, scratch)
                for note in checkout.notes:
                    observer.notice(note)
                study = load_study(checkout.config, request.designs, request.targets)
                if request.uses_config_cluster:  # in the end, that of the new revision
                    resources = replace(resources, cluster=load_cluster(checkout.config))
                designs = [store.put(design) for design in resources.render(study.variants, study.timeout_s)]
                study.check_rendered()
            loaded.append((revision, checkout, study, designs))

        tolerances = parse_tolerances(
            request.tolerances, [each.name for _, _, study, _ in loaded for each in study.metrics]
        )
        timeout_s = max(study.timeout_s for _, _, study, _ in loaded)
        engine = stack.enter_context(open_engine(timeout_s, resources, observer))
        runners = []
        for revision, checkout, study, designs in loaded:
            observer.notice(f"Measuring {revision.name}")
            session = Session(study, designs, engine, observer)
            with _blaming(revision, checkout.scratch):
                goals = [(target, goal) for target in session.look_for_tools() for goal in goals_of(target.flow)]
            tasks = [Task(design, target, goal, takes_sdc_clock=True) for design in designs for target, goal in goals]
            session.measure(tasks)
            runners.append(SeedRunner(session, tasks, request.most_seeds or 1, revision.name))
        if request.most_seeds:
            settle_comparison(runners[0], runners[1], tolerances, request.most_seeds)
        observer.notice(f"{len(engine.started):,} new tool runs")

    old, new = (
        replace(table_of(study, runner.rows, revision.name), notes=checkout.notes)
        for (revision, checkout, study, _), runner in zip(loaded, runners, strict=True)
    )
    if _designs(old.rows) == _designs(new.rows):
        new = replace(new, notes=[*new.notes, "The designs' sources are the same in both revisions."])
    return old, new


def _designs(rows: Sequence[Row]) -> set[str]:
    return {row.inputs["design"] for row in rows}


@contextmanager
def _blaming(revision: Revision, scratch: Path | None) -> Iterator[None]:
    """Turn an error into one that names the revision, with its files under the paths that the user knows."""
    try:
        yield
    except DseError as error:
        message = str(error).replace(str(scratch), "") if scratch else error
        raise UnmeasurableRevision(f"Cannot measure {revision.name}: {message}") from error
