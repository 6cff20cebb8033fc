"""What is shown of a running study."""

import pytest

from dse.cli import progress
from dse.engine.engine import Run
from dse.model.row import Row
from dse.study.observer import TimeLeft


@pytest.fixture
def now(monkeypatch):
    clock = [0]
    monkeypatch.setattr(progress.time, "monotonic", lambda: clock[0])
    monkeypatch.setattr(progress, "brief", lambda row: "a row")
    return clock


def test_a_line_has_the_latest_estimate_less_the_time_since(now, capsys):
    shown = progress.TerminalProgress()
    shown.planned(4)
    shown.row(Row())
    shown.time_left(TimeLeft(40, is_lower_bound=True))
    shown.row(Row())
    shown.time_left(TimeLeft(420))
    now[0] = 60
    shown.row(Row())
    shown.row(Row())
    lines = ["[1/4] a row", "[2/4] a row (at least 40 s left)", "[3/4] a row (about 6 min left)", "[4/4] a row"]
    assert capsys.readouterr().err.splitlines() == lines


def test_a_log_is_told_what_is_running_ever_more_rarely(now, capsys):
    shown = progress.TerminalProgress()
    shown.planned(1)
    for now[0] in range(900):
        shown.running([Run("cpu on ecp5, 50 MHz", "place and route", 5)])
    lines = capsys.readouterr().err.splitlines()
    assert lines[:2] == ["Running after 0:30:", "  cpu on ecp5, 50 MHz: place and route, 0:25"]
    assert [line.split()[-1] for line in lines[::2]] == ["0:30:", "1:30:", "3:30:", "7:30:", "12:30:"]


def test_a_narrow_terminal_cuts_the_name_and_keeps_the_step_and_its_time(now, capsys, monkeypatch):
    for name, value in {"TTY_COMPATIBLE": "1", "TERM": "xterm", "COLUMNS": "60", "LINES": "24"}.items():
        monkeypatch.setenv(name, value)
    with progress.TerminalProgress() as shown:
        shown.running([Run("[bold]" + "x" * 80, "synthesis", 0)] * 10)
        now[0] = 3700
    lines = [line for line in capsys.readouterr().err.splitlines() if "synthesis" in line or "more" in line]
    assert "  [bold]xxx" in lines[-2] and "synthesis  1:01:40" in lines[-2] and "and 2 more" in lines[-1]
