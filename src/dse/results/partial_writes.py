"""Writes a running sweep's table and page from a thread of their own, in a small share of the time."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from dse.errors import DseError

_POLL_S = 0.5
_SHARE_OF_TIME = 0.008
"""The share of the sweep's time that the table may take of one core. The page may take as much again."""
_TABLE_ROW_S = 0.0004
_PAGE_ROW_S = 0.0005


@dataclass
class PacedWriter:
    """Writes one thing again when it has more rows, and when the sweep has run long enough to afford that."""

    write: Callable[[], object]
    credit_s: float
    """The CPU time that it may take beyond its share, so that the first rows are soon seen."""
    fixed_s: float
    row_s: float
    """The CPU time for each row. It is a guess until the first write."""
    rows: int = 0
    spent_s: float = 0

    def catch_up(self, rows: int, elapsed_s: float) -> None:
        cost_s = self.fixed_s + self.row_s * rows
        if rows <= self.rows or self.spent_s + cost_s > self.credit_s + _SHARE_OF_TIME * elapsed_s:
            return
        cpu_before = time.thread_time()
        with suppress(DseError, OSError):  # the sweep's last write meets the same fault, and reports it
            self.write()
        took_s = time.thread_time() - cpu_before
        self.spent_s += took_s
        self.rows = rows
        self.fixed_s = max(0, took_s - self.row_s * rows)
        self.row_s = min(self.row_s, took_s / rows)


@contextmanager
def writing_meanwhile(
    rows: Callable[[], int], write_table: Callable[[], object], write_page: Callable[[], object], stored_rows: int
) -> Iterator[None]:
    """While the block runs, write the table and then the page as the number of `rows` rises.

    `stored_rows` is the number that the folder held before, which each write has to repeat.
    """
    table = PacedWriter(write_table, credit_s=0.1, fixed_s=0.01 + _TABLE_ROW_S * stored_rows, row_s=_TABLE_ROW_S)
    page = PacedWriter(write_page, credit_s=0.25, fixed_s=0.1 + _PAGE_ROW_S * stored_rows, row_s=_PAGE_ROW_S)
    ended = threading.Event()
    started = time.monotonic()

    def keep_up() -> None:
        while not ended.wait(_POLL_S):
            table.catch_up(rows(), time.monotonic() - started)
            if not ended.is_set():
                page.catch_up(table.rows, time.monotonic() - started)

    thread = threading.Thread(target=keep_up, name="partial writes")
    thread.start()
    try:
        yield
    finally:
        ended.set()
        thread.join()
