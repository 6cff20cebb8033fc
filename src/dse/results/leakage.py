"""The leakage tests of a results folder. `tvla.json` is their record, and `tvla.csv` is written from it."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec

from dse.digests import digest
from dse.model.leakage import LeakageTest, LeakingPart
from dse.model.row import Cell, Row
from dse.output import Files
from dse.results.csv_text import to_csv

TESTS = "tvla.json"
TABLE = "tvla.csv"
COLUMNS = (
    *("design", "target", "order", "traces", "max_t", "leaks", "traces_to_leak", "threshold", "cycles", "worst_cycle"),
    *("nets", "instances", "constraint", "workload", "run_id", "power_method", "samples", "seed", "fixed", "note"),
)

_WITNESSES = ("run_id", "status", "area", "ffs", "period_ns", "toggles_per_cycle", "power_method")


@dataclass(frozen=True)
class _Record:
    tests: list[LeakageTest]


def circuit_of(row: Row) -> str:
    """A digest that changes with a row's netlist and stimulus: by its inputs, its tools or its figures."""
    return digest([row.cell(column) for column in _WITNESSES], row.inputs.get("design"), sorted(row.tools.items()))[:16]


def read_tests(folder: Path) -> list[LeakageTest]:
    """The folder's tests. A file that is not dse's counts as none."""
    with suppress(OSError, msgspec.DecodeError):
        return msgspec.json.decode((folder / TESTS).read_bytes(), type=_Record).tests
    return []


def with_tests(rows: Sequence[Row], folder: Path, new: Sequence[LeakageTest] = ()) -> tuple[list[Row], Files]:
    """The rows with the `max_t` of the tests that still hold for them, and the tests' files if those have to change."""
    stored = read_tests(folder)
    by_key = {test.key: test for test in stored}
    by_key |= {test.key: test for test in new if not _says_less(test, by_key.get(test.key))}
    holding = {row.key: test for row in rows if (test := by_key.get(row.key)) and test.circuit == circuit_of(row)}
    rows = [_with_max_t(row, holding.get(row.key)) for row in rows]
    tests = list(holding.values())
    if tests == stored and not new:
        return rows, {}
    lines = b",\n".join(map(msgspec.json.encode, tests))
    return rows, {TESTS: b'{"tests": [\n' + lines + b"\n]}\n", TABLE: to_csv(table_rows(tests), COLUMNS)}


def _says_less(new: LeakageTest, old: LeakageTest | None) -> bool:
    """Whether other settings have given no verdict, where an earlier test of the same circuit has one."""
    return bool(
        old and old.verdicts and not new.verdicts and old.circuit == new.circuit and old.settings != new.settings
    )


def _with_max_t(row: Row, test: LeakageTest | None) -> Row:
    if test and test.verdicts:
        return replace(row, max_t=test.verdicts[0].max_t, tvla_traces=test.settings.traces)
    return row if row.max_t is None else replace(row, max_t=None, tvla_traces=None)


def table_rows(tests: Iterable[LeakageTest]) -> Iterator[dict[str, Cell]]:
    """A row of `tvla.csv` for each test and order. One without a verdict has no figures."""
    for test in tests:
        settings = test.settings
        for order in range(1, settings.order + 1):
            cells: dict[str, Cell] = dict.fromkeys(COLUMNS)
            cells |= {"design": test.design, "target": test.target, "constraint": test.constraint, "order": order}
            cells |= {"workload": test.workload, "run_id": test.run_id}
            notes = test.notes
            if test.verdicts:
                verdict = test.verdicts[order - 1]
                notes = [verdict.note, *notes] if verdict.note else notes
                cells |= {
                    "traces": settings.traces,
                    "max_t": verdict.max_t,
                    "leaks": "yes" if verdict.leaks else "no",
                    "traces_to_leak": verdict.traces_to_leak,
                    "threshold": test.threshold,
                    "cycles": test.cycles,
                    "worst_cycle": verdict.worst_cycle,
                    "nets": _names(verdict.nets),
                    "instances": _names(verdict.instances),
                    "power_method": test.power_method,
                    "samples": len(verdict.t) // (len(verdict.t_of_cycles) or len(verdict.t)),
                    "seed": settings.seed,
                    "fixed": " ".join(f"{name}={value}" for name, value in settings.fixed.items()) or None,
                }
            yield cells | {"note": "; ".join(notes) or None}


def _names(parts: Sequence[LeakingPart]) -> str | None:
    return "; ".join(part.name for part in parts) or None
