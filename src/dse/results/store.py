"""A results folder. `results.json` is the record; the two CSV files are written from it."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from dse.errors import DseError, InputError
from dse.model.columns import TRIAL_COLUMNS
from dse.model.leakage import LeakageTest
from dse.model.own_metrics import ValueLabels, own_metrics, united
from dse.model.row import Row
from dse.model.study import Study
from dse.results import replay_data
from dse.results.csv_text import to_csv
from dse.results.leakage import with_tests
from dse.results.merging import NewResults, goal_of, marked_outdated, merge, stored_rows, unfinished_after, with_rows
from dse.results.ownership import Ownership
from dse.results.partial import PARTIAL, rows_given
from dse.results.recognising import PAGE, TABLES, report_files, results_output
from dse.results.record import RECORD, REVISION, ExplorationRecord, ResultsRecord, columns_for, read_record, record_text

OTHER_FOLDER = "Give another --out, or --force."
CACHE = "<cache>"

_FOLDERS = re.compile(r"(?:(?<=[\s'\"(=])|^)/(?:[\w.+@~-]+/)+")


@dataclass(frozen=True)
class _BeforeSweep:
    """The folder as it was before a running sweep wrote its first rows."""

    record: ResultsRecord
    ownership: Ownership


class ResultsFolder:
    """The folder that a command stores its rows in. Opening one raises InputError if something would be lost."""

    def __init__(self, path: Path, force: bool, notice: Callable[[str], None], from_table: bool = False) -> None:
        self.path = path
        self._output = results_output(path, force)
        self._notice = notice
        self._diverted: list[str] = []
        self._before_sweep: _BeforeSweep | None = None
        self._written = b""
        self._output.check([])
        self.stored = ResultsRecord() if force and not _is_readable(path) else read_record(path)
        """The record as this command last saw it."""
        if self.stored.from_table and not from_table:
            if not force:
                raise InputError(f"{path} holds rows that were taken from a table, and would be lost. {OTHER_FOLDER}")
            self.stored = ResultsRecord()
        self._output.check([RECORD, *TABLES, PAGE])

    def retire(
        self,
        study: Study,
        has_changed: Callable[[Row], bool],
        has_left: Callable[[Row], bool],
        run: NewResults | None = None,
    ) -> None:
        """Move the study's stale rows to `superseded`. Call it before any tool runs, so that a crash leaves none.

        `has_changed` tells whether the study gives the row's design or target other inputs, and `has_left` whether
        its config lacks the design. Raises InputError where another study's row has the name of a different circuit.
        `run` is the sweep that is about to start, which marks a table that loses rows here as partial.
        """
        if not self.stored.rows:
            return
        with self._output.locked():
            before = self._read()
            ownership = Ownership(self._output, study, before)
            stale = {
                row.key: row
                for row in before.rows
                if has_changed(marked_outdated(row) if before.revision < REVISION else row)
                or (ownership.is_own(row) and has_left(row))
            }
            for row in stale.values():
                if row.is_measured and not ownership.is_own(row) and not self._output.force:
                    raise InputError(
                        f"{self.path} holds {row.design} on {row.target} from another config, with other sources or "
                        f"settings, and that row would be lost. {OTHER_FOLDER}"
                    )
            rows = [row for row in before.rows if row.key not in stale]
            record = with_rows(before, rows)
            if run and stale:
                record = replace(record, unfinished=unfinished_after(before, run, ownership))
            if before.revision < REVISION:
                record = replace(record, rows=list(map(marked_outdated, rows)), revision=REVISION)
            if retired := sum(row.is_measured for row in stale.values()):
                self._notice(f"{stored_rows(retired)} superseded: the design or the target has changed.")
            if record != before:
                self._write(before, record)

    def update(
        self,
        study: Study,
        designs: Iterable[replay_data.Storable],
        run: NewResults,
        in_order: Callable[[Sequence[Row]], list[Row]],
        exploration: ExplorationRecord | None = None,
        is_running: bool = False,
    ) -> None:
        """Merge a run's rows into the folder.

        A sweep that `is_running` will come again with these rows and more. Each time they are merged with what the
        folder held before, so that the last table does not depend on when the earlier ones were written.
        """
        with self._output.locked():
            if is_running and self._output.obstacles([RECORD, *TABLES]):
                return  # the sweep's last write deals with a file that was edited
            start = self._before_sweep if self._holds_own_record() else None
            on_disk = self.stored if start else self._read()
            start = start or _BeforeSweep(on_disk, Ownership(self._output, study, on_disk))
            before, ownership = start.record, start.ownership.copy()
            merged, notices = merge(before, run, ownership)
            is_shared = bool(before.name) and not all(map(ownership.is_own, merged.rows))
            metrics = united([own_metrics(study.metrics), *(row.own_metrics for row in merged.rows)])
            record = replace(
                with_rows(merged, in_order([row.with_metrics(metrics) for row in merged.rows])),
                labels={**(before.labels if is_shared else {}), **study.labels},
                name=before.name if is_shared else study.name,
                reference=study.reference or (before.reference if is_shared else None),
                exploration=exploration if exploration or run.is_whole else before.exploration,
                revision=REVISION,
                unfinished=unfinished_after(before, run, ownership),
            )
            for notice in () if is_running else notices:
                self._notice(notice)
            replay_data.save(self.path, designs, study.targets, record.rows)
            ownership.save(record.rows)
            # A page of this sweep's own says that it is partial, so a reader may have it until the next is drawn.
            self._write(on_disk, record, keeps_page=start is self._before_sweep and bool(on_disk.unfinished))
            self._before_sweep = start if is_running else None

    def write_table(
        self, name: str, rows: list[Row], exploration: ExplorationRecord, labels: ValueLabels | None = None
    ) -> None:
        """Store rows that were taken from a table, in place of whatever the folder holds."""
        with self._output.locked():
            self._write(
                self.stored,
                ResultsRecord(rows, name=name, exploration=exploration, from_table=True, labels=labels or {}),
            )

    def add_leakage_test(self, test: LeakageTest) -> None:
        """Store the test of a row's netlist, and give the row its `max_t`."""
        with self._output.locked():
            before = self._read()
            self._write(before, before, tests=[test])

    def check_finished(self) -> None:
        """Raise DseError if a file was edited while the tools ran, so that the new one has another name."""
        if self._diverted:
            raise DseError(
                " ".join([*self._diverted, "No row is lost. Move your file away, and run the command again."])
            )

    def _holds_own_record(self) -> bool:
        """Whether no other command has changed the record since this one wrote it."""
        path = self.path / RECORD
        return bool(self._written) and path.is_file() and path.read_bytes() == self._written

    def _read(self) -> ResultsRecord:
        """The record on disk, which another command may have added to, or else the one last seen."""
        if not any(RECORD in sentence for sentence in self._diverted):
            try:
                on_disk = read_record(self.path)
            except InputError:
                return self.stored
            if not on_disk.from_table:
                return on_disk
        return self.stored

    def _write(
        self, before: ResultsRecord, record: ResultsRecord, keeps_page: bool = False, tests: Sequence[LeakageTest] = ()
    ) -> None:
        rows, test_files = with_tests(record.rows, self.path, tests)  # a verdict on leakage goes when its netlist does
        record = record if record.from_table else replace(record, rows=rows)
        columns = columns_for(record.rows)
        mark = {PARTIAL: rows_given(record.unfinished)} if record.unfinished else {}
        files = {
            RECORD: record_text(record),
            "results.csv": to_csv((row.cells() | mark for row in record.rows), [*columns, *mark]),
            "trials.csv": to_csv(map(Row.cells, record.trials), [*columns, *TRIAL_COLUMNS]),
        }
        # What shows the earlier rows goes first, so that a crash never leaves it beside the new ones.
        self._diverted = []
        may_stay = keeps_page and not results_output(self.path).obstacles([PAGE])
        if not may_stay and self._output.remove([PAGE], forced=self._output.force):
            self._diverted.append(f"{self.path / PAGE} was changed meanwhile, so it is kept, and is out of date.")
        if [row.cells() for row in record.rows] != [row.cells() for row in before.rows]:
            self._remove_report({row.target for row in before.rows})
        self._diverted += self._output.write_or_divert({**test_files, **files})
        self.stored, self._written = record, files[RECORD].encode()
        if not self._diverted:
            replay_data.drop_unused(self.path, before, record)

    def _remove_report(self, targets: set[str]) -> None:
        names = list(report_files(self._output, targets))
        kept = self._output.remove(names)
        if len(kept) < len(names):
            self._notice(
                f"The rows have changed, so the figures and tables in {self.path} are removed. "
                "`dse report` writes them again."
            )
        if kept:
            self._notice(f"Out of date, but kept as they are not as dse wrote them: {', '.join(kept)} in {self.path}.")


def _is_readable(folder: Path) -> bool:
    try:
        read_record(folder)
    except InputError:
        return False
    return True


def find_run(folder: Path, run_id: str) -> Row | None:
    """The row or trial whose run ID begins so, with the `inputs` that a replay needs."""
    record = read_record(folder)
    if record.from_table:
        return None
    inputs = {goal_of(row): row.inputs for row in record.rows}
    found = [row for row in [*record.rows, *record.superseded, *record.trials] if (row.run_id or "").startswith(run_id)]
    if len({row.run_id for row in found}) > 1:
        raise InputError(f"several run IDs in {folder} begin with '{run_id}'")
    if not found:
        return None
    return replace(found[0], inputs=found[0].inputs or inputs[found[0].key])


def without_local_paths(row: Row, cache_root: Path) -> Row:
    """The row without this machine's paths in its note, as results get shared and published."""
    if not row.note or "/" not in row.note:
        return row
    note = row.note
    for root in dict.fromkeys([cache_root, cache_root.resolve()]):
        note = note.replace(f"{root}/", f"{CACHE}/")
    for folder in (Path.cwd(), Path.home()):  # these may hold spaces, where the pattern would stop
        if folder != folder.parent:
            note = note.replace(f"{folder}/", "/here/")
    return replace(row, note=_FOLDERS.sub(".../", note))
