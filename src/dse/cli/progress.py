"""Progress on stderr: a live view of what is running on a terminal, plain lines anywhere else."""

import time
from collections.abc import Sequence
from types import TracebackType

from rich.console import Console, Group
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from dse.cli.rows import brief
from dse.engine.engine import Run
from dse.model.row import Row
from dse.study.observer import Observer, TimeLeft

_MOST_RUNS_SHOWN = 8
_FIRST_SILENCE_S = 30
"""After this long without a line, a log is told what is running. Each further wait is twice as long."""
_LONGEST_SILENCE_S = 300


class TerminalProgress(Observer):
    def __init__(self) -> None:
        self._console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
        self._is_live = self._console.is_terminal and not self._console.is_dumb_terminal
        self._started = self._last_line = time.monotonic()
        self._silence_s = _FIRST_SILENCE_S
        self._rows = self._total = 0
        self._runs: Sequence[Run] = ()
        self._left: TimeLeft | None = None
        self._left_at = 0.0
        self._live = Live(console=self._console, transient=True, refresh_per_second=2, get_renderable=self._view)
        self.notices: list[str] = []

    def __enter__(self) -> "TerminalProgress":
        if self._is_live:
            self._live.start()
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        if self._is_live:
            self._live.stop()

    def notice(self, message: str) -> None:
        self.notices.append(message)
        self._print(message)

    def planned(self, rows: int) -> None:
        self._rows, self._total = 0, rows
        self._runs, self._left = (), None

    def running(self, runs: Sequence[Run]) -> None:
        self._runs = runs
        now = time.monotonic()
        if runs and not self._is_live and now - self._last_line >= self._silence_s:
            silence_s = min(2 * self._silence_s, _LONGEST_SILENCE_S)
            lines = [f"  {run.client}: {run.step}, {_clock(now - run.since)}" for run in runs[:_MOST_RUNS_SHOWN]]
            heading = f"Running after {_clock(now - self._started)}{self._estimate_in_brackets()}:"
            self._print("\n".join([heading, *lines, *_others(runs, _MOST_RUNS_SHOWN)]))
            self._silence_s = silence_s

    def time_left(self, left: TimeLeft) -> None:
        self._left, self._left_at = left, time.monotonic()

    def row(self, row: Row) -> None:
        self._rows += 1
        self._print(f"[{self._rows}/{self._total}] {brief(row)}{'' if self._is_live else self._estimate_in_brackets()}")

    def _print(self, line: str) -> None:
        self._last_line, self._silence_s = time.monotonic(), _FIRST_SILENCE_S
        if self._is_live:
            self._console.print(line)
        else:
            print(line, file=self._console.file, flush=True)

    def _estimate(self) -> str:
        left = self._left
        if not left or self._rows == self._total:
            return ""
        seconds = left.seconds - (time.monotonic() - self._left_at)
        if seconds < 1:
            return ""
        amount = f"{seconds:.0f} s" if seconds < 180 else f"{seconds / 60:.0f} min"
        if seconds >= 3 * 3600:
            amount = f"{seconds / 3600:.1f} h"
        return f"{'at least' if left.is_lower_bound else 'about'} {amount} left"

    def _estimate_in_brackets(self) -> str:
        estimate = self._estimate()
        return f" ({estimate})" if estimate else ""

    def _view(self) -> Group:
        """The bar, and a line for each of the oldest runs. Only a design's name is cut where the window is narrow."""
        now, runs = time.monotonic(), self._runs
        bar = Table.grid(padding=(0, 1))
        bar.add_row(
            f"{self._rows}/{self._total} rows" if self._total else "",
            ProgressBar(total=self._total or None, completed=self._rows, width=min(40, self._console.width // 4)),
            _clock(now - self._started),
            self._estimate(),
        )
        shown = runs[: max(1, min(_MOST_RUNS_SHOWN, self._console.height - 4))]
        steps = [f"  {run.step}  {_clock(now - run.since):>7}" for run in shown]
        step_width = max(map(len, steps), default=0)
        name_width = min(max((len(run.client) for run in shown), default=0), self._console.width - step_width - 3)
        lines = []
        for run, step in zip(shown, steps, strict=True):
            name = Text(run.client)
            name.truncate(max(1, name_width), overflow="ellipsis", pad=True)
            lines.append(Text.assemble("  ", name, (step.rjust(step_width), "dim")))
        return Group(bar, *lines, *_others(runs, len(shown)))


def _others(runs: Sequence[Run], shown: int) -> list[str]:
    return [f"  and {len(runs) - shown:,} more"] if len(runs) > shown else []


def _clock(seconds: float) -> str:
    minutes, second = divmod(max(0, int(seconds)), 60)
    hours, minute = divmod(minutes, 60)
    return f"{hours}:{minute:02}:{second:02}" if hours else f"{minute}:{second:02}"
