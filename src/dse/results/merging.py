"""Merges a command's rows and trials with those that a results folder already holds."""

from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from typing import Literal, get_args

from dse.model.row import Row, RowKey
from dse.model.status import FAULTS, Status
from dse.model.target import DesignPoint
from dse.results.ownership import Ownership, config_paths, is_same_config
from dse.results.partial import UnfinishedSweep, still_unfinished
from dse.results.record import ResultsRecord

_RowsByKey = dict[RowKey, Row]

OUTDATED = "measured by an older dse, whose power, timing and ASIC mapping have changed since: measure it again"


@dataclass(frozen=True)
class NewResults:
    """What one command has measured."""

    rows: list[Row]
    trials: list[Row]
    command: Literal["sweep", "fmax", "explore"]
    is_whole: bool = False
    """Whether this is a sweep that has measured all that its config asks for."""
    asked: tuple[RowKey, ...] = ()
    """The rows that a sweep was asked for. Those in `awaited` have not arrived."""
    awaited: tuple[RowKey, ...] = ()
    is_of_whole_config: bool = False
    """Whether `asked` is all that the config asks for and that can run here."""


def merge(before: ResultsRecord, run: NewResults, ownership: Ownership) -> tuple[ResultsRecord, list[str]]:
    """Return the record with the new rows in it, and notices for the user of what became of the earlier ones."""
    table = {row.key: row for row in before.rows}
    stored_trials = list(before.trials)
    notices = []
    renewed: list[Row] = []
    old_by_goal, trials_by_goal = _by_goal(before.rows), _by_goal(run.trials)
    for goal, rows in _by_goal(run.rows).items():
        old = [row for row in old_by_goal[goal] if row.key in {new.key for new in rows}]
        # A config that is swept again may ask another question, but a smaller budget is no reason to lose an answer.
        is_repeated_sweep = run.command == "sweep" and all(map(ownership.is_swept, old))
        is_shorter = bool(old) and (old[0].trials or 0) > (rows[0].trials or 0)
        if (is_shorter or not is_repeated_sweep) and _are_both_current(old, rows):
            first = old[0]
            is_same_winner = (first.run_id, first.power_mw) == (rows[0].run_id, rows[0].power_mw)
            if is_shorter and not is_repeated_sweep and (is_same_winner or rows[0].held_back_by == "short-search"):
                continue
            if not {row.run_id for row in old} & {row.run_id for row in [*rows, *trials_by_goal[goal]]}:
                stored_trials += _set_aside(old, table, before.trials, ownership)
                kept_as = list(table.values())[-1].constraint
                notices.append(f"The earlier result of {first.design} on {first.target} stays, as '{kept_as}'.")
        renewed += [row for row in rows if not (row.key in table and _still_holds(table[row.key], row))]

    repeated = {(row.design, row.constraint, row.run_id) for row in renewed}
    for key, row in list(table.items()):
        constraint, is_set_aside, _ = row.constraint.partition(" #")
        if is_set_aside and (row.design, constraint, row.run_id) in repeated:
            del table[key]
    earlier = replace(before, rows=[row for row in before.rows if row.key in table])
    table |= {row.key: row for row in renewed}
    if run.is_whole:
        asked = {row.key: table[row.key] for row in run.rows}
        others = {key: row for key, row in table.items() if key not in asked}
        table = asked | {key: row for key, row in others.items() if not ownership.is_swept(row)}
        if dropped := sum(row.is_measured for key, row in others.items() if key not in table):
            notices.append(f"{stored_rows(dropped)} superseded: the config does not ask for them any more.")
    ownership.claim(renewed, by_sweep=run.command == "sweep")

    rerun = set(map(goal_of, renewed))
    trials = [trial for trial in stored_trials if trial.key not in rerun]
    trials += [trial for trial in run.trials if trial.key in rerun]
    return with_rows(replace(earlier, trials=trials), list(table.values())), notices


def unfinished_after(before: ResultsRecord, run: NewResults, ownership: Ownership) -> list[UnfinishedSweep]:
    """The folder's unfinished sweeps, with this one if it still awaits rows.

    A sweep takes over the rows that it asks for. One of a whole config also takes the place of that config's earlier
    commands, and of those that had no config, so that a command that was given up leaves no mark for ever.
    """
    replaced = (*ownership.config, *config_paths(None, Path())) if run.is_of_whole_config else ()
    others = [each for each in before.unfinished if not is_same_config(each.config, replaced)]
    own = [UnfinishedSweep(ownership.config, len(run.asked), run.awaited)] if run.awaited else []
    return [*still_unfinished(others, set(run.asked)), *own]


def stored_rows(number: int) -> str:
    return "1 stored row is" if number == 1 else f"{number:,} stored rows are"


def with_rows(record: ResultsRecord, rows: list[Row]) -> ResultsRecord:
    """The record with this table, and the trials behind it in its order.

    `superseded` gets the latest measured row for each key that has no measured row in the table.
    """
    trials = _by_goal(record.trials)
    measured = {row.key for row in rows if row.is_measured}
    earlier = {row.key: row for row in [*record.superseded, *record.rows] if row.is_measured}
    return replace(
        record,
        rows=rows,
        trials=[trial for goal in dict.fromkeys(map(goal_of, rows)) for trial in trials[goal]],
        superseded=[row for key, row in earlier.items() if key not in measured],
    )


def marked_outdated(row: Row) -> Row:
    """A row of an earlier revision, with a note added if it has figures of a kind that has changed since."""
    is_quick_asic = row.stage == "synthesis" and row.area_unit == "GE"
    return row.with_notes(OUTDATED) if row.power_mw is not None or row.clock_fmax_mhz or is_quick_asic else row


def goal_of(row: Row) -> RowKey:
    """The key of the row's trials. The four design points share theirs, and so do a design's workloads."""
    constraint = "design points" if row.constraint in get_args(DesignPoint) else row.constraint
    return (row.design, row.target, constraint, "")


def _by_goal(rows: list[Row]) -> dict[RowKey, list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[goal_of(row)].append(row)
    return groups


def _has_same_inputs(old: Row, new: Row) -> bool:
    return all(old.inputs.get(name) == value for name, value in new.inputs.items() if name != "target")


def _are_both_current(old: list[Row], new: list[Row]) -> bool:
    """Whether both are answers for the same circuit from the same tools, so that neither refutes the other."""
    return (
        bool(old)
        and all(row.is_measured and OUTDATED not in (row.note or "") for row in old)
        and all(row.is_measured or row.status == Status.DOES_NOT_FIT for row in new)
        and _has_same_inputs(old[0], new[0])
        and all(old[0].tools.get(tool, version) == version for tool, version in new[0].tools.items())
    )


def _set_aside(rows: list[Row], table: _RowsByKey, trials: list[Row], ownership: Ownership) -> list[Row]:
    """Add the rows of one search to the table under a constraint such as `adaptive #2`, and return their trials."""

    def numbered(row: Row, number: int) -> Row:
        return replace(row, constraint=f"{row.constraint} #{number}")

    number = next(n for n in count(2) if all(numbered(row, n).key not in table for row in rows))
    for row in rows:
        table[numbered(row, number).key] = numbered(row, number)
        ownership.rename(row, numbered(row, number))
    constraint = numbered(rows[0], number).constraint
    return [replace(trial, constraint=constraint) for trial in trials if trial.key == goal_of(rows[0])]


def _still_holds(old: Row, new: Row) -> bool:
    """Whether the new row is only a fault of the tools, which says nothing against a measurement of the same inputs.

    An error before any trial may be a refusal of the design, and that does speak against it.
    """
    may_be_refusal = new.status == Status.ERROR and new.run_id is None
    return old.is_measured and new.status in FAULTS and _has_same_inputs(old, new) and not may_be_refusal
