"""The estimate of the time that is left."""

from dse.cli import progress
from dse.model.row import Row


def test_there_is_no_estimate_until_a_tenth_of_the_work_is_done(monkeypatch, capsys):
    now = [0]
    monkeypatch.setattr(progress.time, "monotonic", lambda: now[0])
    monkeypatch.setattr(progress, "brief", lambda row: "a row")
    shown = progress.TerminalProgress()
    shown.planned(2)
    for now[0], done in ((30, 1), (120, 25)):
        shown.work(done, 100 - done)
        shown.row(Row())
    assert capsys.readouterr().err == "[1/2] a row\n[2/2] a row (about 6 min left)\n"


def test_a_sweep_from_the_cache_has_no_estimate(monkeypatch, capsys):
    monkeypatch.setattr(progress, "brief", lambda row: "a row")
    shown = progress.TerminalProgress()
    shown.planned(1)
    shown.work(0, 0.3 - 0.1 - 0.2)  # rounding leaves a little less than nothing
    shown.row(Row())
    assert capsys.readouterr().err == "[1/1] a row\n"
