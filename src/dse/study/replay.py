"""Runs stored rows again from the inputs that their results folder keeps."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from pathlib import Path

from dse.engine.probing import ToolMissing
from dse.errors import InputError
from dse.model.design import Variant
from dse.model.row import Row, RowKey
from dse.model.status import FAULTS
from dse.model.study import Study
from dse.model.target import Constraints, Trial
from dse.results import replay_data, store
from dse.results.record import RECORD, REVISION, read_record
from dse.results.trust import check_trusted
from dse.study.availability import full_toolbox
from dse.study.goals import fixed
from dse.study.observer import Observer
from dse.study.rows import trial_behind
from dse.study.scheduler import Task
from dse.study.session import Resources, Session, open_session
from dse.study.targets import LocalTarget, look_for_targets

_COMPARED = (
    *("status", "period_ns", "fmax_mhz", "slack_ns", "area", "ffs", "dsps", "brams"),
    *("cycles", "throughput_gbps", "power_mw"),
)


def find_stored(path: Path, run_id: str) -> tuple[Path, Row]:
    """The results folder in or below `path` that holds the run, and its row or trial."""
    folder = path.parent if path.is_file() else path
    for record in sorted(folder.rglob(RECORD)):
        if row := store.find_run(record.parent, run_id):
            return record.parent, row
    raise InputError(f"no run '{run_id}' is stored in or below {folder}. Name its results folder with --from.")


def stored_study(folder: Path) -> tuple[list[Row], list[Row]]:
    """The folder's rows that can be run again, and those that ended before any trial or by a fault of the tools."""
    if not (folder / RECORD).is_file():
        below = sorted(str(record.parent) for record in folder.glob(f"*/{RECORD}"))
        raise InputError(
            f"{folder} holds no {RECORD}. Name a results folder{f', such as {below[0]}' if below else ''}."
        )
    record = read_record(folder)
    if record.from_table:
        raise InputError(f"The rows of {folder} were taken from a table, so there is nothing to run again.")
    runnable = {row.key: row for row in record.rows if trial_behind(row) and row.status not in FAULTS}
    if not runnable:
        raise InputError(f"No row of {folder} has figures, so there is nothing to run again.")
    return list(runnable.values()), [row for row in record.rows if row.key not in runnable]


def changed_tools(folder: Path, stored: Sequence[Row]) -> list[str]:
    """A sentence for each tool of these rows that is missing here or has another version. It runs no design."""
    toolbox = full_toolbox()
    changes = []
    for name, was in dict.fromkeys(tool for row in stored for tool in row.tools.items()):
        try:
            now = toolbox[name].version if name.partition(":")[0] in toolbox.specs else "missing"
        except ToolMissing:
            now = "missing"
        if now != was:
            changes.append(f"{name} was {was}, and is {now}")
    if read_record(folder).revision < REVISION:
        changes.append("dse has been corrected since, in ways that change figures")
    return changes


def trial_of(folder: Path, stored: Row) -> Trial:
    if not (trial := trial_behind(stored)):
        raise InputError(f"{folder}: the row of {stored.design} on {stored.target} names no trial to run again")
    return trial


@contextmanager
def open_replay(
    folder: Path, stored: Row, resources: Resources, observer: Observer | None = None
) -> Iterator[tuple[Session, Task]]:
    """The task that runs a stored row or trial from the inputs kept in its folder, and judges it at the same clocks."""
    with _open_tasks(folder, [stored], resources, observer) as (session, (task,)):
        yield session, task


def _constraints(stored: Row) -> Constraints:
    zero_delay = stored.power_method in ("zero-delay", "tool")
    return Constraints(power_clock_mhz=stored.power_clock_mhz, zero_delay_power=zero_delay)


@contextmanager
def _open_tasks(
    folder: Path, stored: Sequence[Row], resources: Resources, observer: Observer | None
) -> Iterator[tuple[Session, list[Task]]]:
    """A task for each row. No two of the rows may give one name to different designs."""
    goals = [fixed(row.constraint, [trial_of(folder, row)], row.requested_mhz) for row in stored]
    design_digests, target_digests = (
        dict.fromkeys(row.inputs[kind] for row in stored) for kind in ("design", "target")
    )
    variants = tuple(Variant.of(replay_data.load_design(folder, digest)) for digest in design_digests)
    bare = {digest: replay_data.load_target(folder, digest) for digest in target_digests}
    for target in bare.values():
        check_trusted(folder, target)
    with open_session(Study("replay", variants, tuple(bare.values())), resources, observer) as session:
        session.look_for_tools()
        designs = dict(zip(design_digests, session.designs, strict=True))

        @cache
        def local(digest: str, constraints: Constraints) -> LocalTarget:
            target = replace(bare[digest], constraints=constraints)
            return look_for_targets([target], session.engine.toolbox, Observer())[0]

        tasks = []
        for row, goal in zip(stored, goals, strict=True):
            design, on = designs[row.inputs["design"]], local(row.inputs["target"], _constraints(row))
            tasks.append(Task(design, on, goal, only_workload=row.workload or design.workloads[0]))
        yield session, tasks


def replay(folder: Path, stored: Sequence[Row], resources: Resources, observer: Observer | None = None) -> list[Row]:
    """Measure stored rows again, side by side, and return the new rows in their order."""
    versions: dict[str, list[str]] = defaultdict(list)
    batches: dict[int, list[Row]] = defaultdict(list)
    for row in stored:  # a shared folder may hold two circuits of one name, which a scheduler would take for one
        if row.inputs["design"] not in versions[row.design]:
            versions[row.design].append(row.inputs["design"])
        batches[versions[row.design].index(row.inputs["design"])].append(row)
    replayed: dict[RowKey, Row] = {}
    for batch in batches.values():
        with _open_tasks(folder, batch, resources, observer) as (session, tasks):
            session.measure(tasks)
        replayed |= {row.key: _as_stored(row, task.rows[0]) for row, task in zip(batch, tasks, strict=True)}
    return [replayed[row.key] for row in stored]


def _as_stored(stored: Row, row: Row) -> Row:
    """The new row with the stored ID and digests, which may be another version's."""
    inputs = dict(row.inputs) | {kind: stored.inputs[kind] for kind in ("design", "target")}
    return replace(row, inputs=inputs, run_id=row.run_id and (stored.run_id if inputs == stored.inputs else row.run_id))


def compared_columns(stored: Row) -> list[str]:
    """The figures of the row that a replay must give again. The others follow from them."""
    reported = [metric for metric in stored.own_metrics if not metric.formula]
    return [column for column in (*_COMPARED, *reported) if stored.cell(column) is not None]


def differing_columns(stored: Row, row: Row) -> list[str]:
    differing = [column for column in compared_columns(stored) if stored.cell(column) != row.cell(column)]
    if "slack_ns" in differing and "period_ns" not in differing:  # at one clock, that is only rounding
        differing.remove("slack_ns")
    return differing


def changed_inputs(stored: Row, row: Row) -> list[str]:
    """A sentence for each tool and file that is no longer the same."""
    changes = []
    for before, now in ((stored.tools, row.tools), (stored.inputs, row.inputs)):
        changes += [
            f"{name} was {was}, and is {now[name]}" for name, was in before.items() if now.get(name, was) != was
        ]
    return changes
