"""Explores a measured table. The search sees which rows there are, and a row's figures only once it chooses it."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from dse.analysis.load.table import Table
from dse.analysis.load.table_row import TableRow
from dse.analysis.metrics import listed, noun
from dse.engine.event_loop import run_to_end
from dse.errors import InputError, suggestion
from dse.model.design import value_text
from dse.model.row import Row, RowKey
from dse.results.store import OTHER_FOLDER, ResultsFolder
from dse.search.space.base import Costs, DesignSpace, Point
from dse.study.explore.grid import ABSENT, ARCHITECTURE, CONSTRAINT, REPEAT, PointEncoding
from dse.study.explore.loop import Candidate, Exploration, ExplorationObserver, Measured, Progress, renumbered
from dse.study.explore.request import ExplorationRequest, Judge, check_one_target


def explore_table(
    table: Table,
    request: ExplorationRequest,
    out: Path | None,
    jobs: int = 1,
    observer: ExplorationObserver | None = None,
    force: bool = False,
    whole: Table | None = None,
) -> Progress:
    """Explore the table, and write the rows that were paid for to `out`.

    Rows that were paid for earlier stay, if `whole`, the table before any selection, still has them.
    """
    observer = observer or ExplorationObserver()
    judge = Judge(request)
    _check(table, request, judge)
    folder = ResultsFolder(out, force, observer.notice, from_table=True) if out else None
    if folder:
        _check_out(folder, table, force)
    exploration = Exploration(_TableSource(table, request.workload, jobs), request, judge, observer)
    progress = exploration.progress
    observer.started(progress, is_size_exact=True)
    run_to_end(exploration.run())
    if folder:
        current = {row.key: row for row in (whole or table).rows}
        earlier: dict[RowKey, Row] = {row.key: current[row.key] for row in folder.stored.rows if row.key in current}
        rows = earlier | {row.key: row for row in progress.rows}
        if len(rows) > len(progress.rows):
            observer.notice(f"{out} also keeps the rows of earlier explorations.")
        folder.write_table(table.name, renumbered(list(rows.values())), request.record(progress.space), table.labels)
        folder.check_finished()
    return progress


def selected(rows: list[TableRow], designs: Sequence[str], targets: Sequence[str]) -> list[TableRow]:
    """The rows that match these names or globs. A design also goes by the name of its architecture."""
    for kind, patterns, columns in (("design", designs, ("design", "architecture")), ("target", targets, ("target",))):
        names = {str(row.cell(column)) for row in rows for column in columns if row.cell(column)}
        wanted: set[str] = set()
        for pattern in patterns:
            matching = {name for name in names if name == pattern or fnmatchcase(name, pattern)}
            if not matching:
                raise InputError(f"No {kind} in the table matches '{pattern}'. {suggestion(pattern, names)}")
            wanted |= matching
        if patterns:
            rows = [row for row in rows if any(row.cell(column) in wanted for column in columns)]
    return rows


def _check(table: Table, request: ExplorationRequest, judge: Judge) -> None:
    """Refuse a table that cannot be explored. Nothing that is seen here reaches the search."""
    rows = table.rows
    if not any(row.parameters for row in rows):
        raise InputError(f"{table.path} has no param_* columns, so no design says anything of another.")
    check_one_target(list(dict.fromkeys(row.target for row in rows)))
    workloads: dict[str, list[str]] = defaultdict(list)
    for row in rows:
        if row.workload and row.workload not in workloads[row.design]:
            workloads[row.design].append(row.workload)
    for design, names in workloads.items():
        request.check_workloads(design, names)
    if request.workload and not any(request.workload in names for names in workloads.values()):
        raise InputError(f"{table.path} has no workload '{request.workload}'.")
    for metric in request.metrics:
        if all(row.number(metric) is None for row in rows):
            raise InputError(f"{table.path} has no {noun(metric)} figures ({metric}).")
    units = list(dict.fromkeys(row.area_unit for row in rows if row.area is not None))
    if len(units) > 1:
        raise InputError(f"{table.path} has areas in {listed([unit or 'no unit' for unit in units])}. Split it.")
    judge.learn_unit(next(iter(units), None))


def _check_out(folder: ResultsFolder, table: Table, force: bool) -> None:
    out, stored = folder.path, folder.stored
    if table.path.resolve() in (out.resolve() / name for name in ("", "results.csv", "results.json")):
        raise InputError(f"{out} holds the table itself, which would be lost. Give another --out.")
    if (stored.rows or stored.superseded) and not (stored.from_table and stored.name == table.name) and not force:
        raise InputError(f"{out} holds other measured rows, which would be lost. {OTHER_FOLDER}")


class _TableSource:
    screenings = 0
    reference: Candidate | None = None
    tool_seconds = 0.0

    def __init__(self, table: Table, workload: str | None, jobs: int) -> None:
        self.jobs = jobs
        self._rows: dict[str, list[Row]] = defaultdict(list)
        for row in table.rows:
            self._rows[row.design].append(row)
        self.size = len(self._rows)

        judged = [row for design in sorted(self._rows) for row in _of_workload(self._rows[design], workload)]
        layout, points = _laid_out(judged)
        self._judged = dict(zip(points, judged, strict=True))
        self._points: dict[str, list[Point]] = defaultdict(list)
        for point in points:
            self._points[self._judged[point].design].append(point)
        self.space = DesignSpace(layout.axes, sorted(points), self._judged.__contains__)

    def candidate(self, point: Point) -> Candidate:
        return tuple(sorted(self._points[self._judged[point].design]))

    async def screen(self, designs: Sequence[Candidate]) -> list[Costs | None]:
        return [() for _ in designs]

    async def measure(self, designs: Sequence[Candidate], front: Sequence[Costs]) -> list[Measured]:
        judged = [{point: self._judged[point] for point in design} for design in designs]
        return [
            Measured(self._rows[rows[design[0]].design], rows) for design, rows in zip(designs, judged, strict=True)
        ]

    def store(self, rows: list[Row]) -> None: ...


def _of_workload(rows: list[Row], workload: str | None) -> list[Row]:
    """Those of one design's rows that belong to the workload which the front is for."""
    return [row for row in rows if row.workload == workload] or rows


def _laid_out(rows: Sequence[Row]) -> tuple[PointEncoding, list[Point]]:
    """A point for each row, from the columns that say what it is about. Rows that are alike in those are numbered."""
    labelled = []
    repeats: Counter[frozenset[tuple[str, str]]] = Counter()
    for row in rows:
        labels = {name: value_text(value) for name, value in row.parameters.items()}
        labels |= {ARCHITECTURE: row.architecture or ABSENT, CONSTRAINT: row.constraint}
        alike = frozenset(labels.items())
        repeats[alike] += 1
        labelled.append(labels | {REPEAT: str(repeats[alike])})
    names = {name for labels in labelled for name in labels}
    layout = PointEncoding({name: [labels.get(name, ABSENT) for labels in labelled] for name in names})
    return layout, [layout.point(labels) for labels in labelled]
