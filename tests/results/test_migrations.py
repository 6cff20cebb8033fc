"""Format 1, as the committed folder of the released version holds it."""

from pathlib import Path

from dse.model.row import Row
from dse.results.migrations import with_power_method
from dse.results.portable import without_local_paths
from dse.results.record import read_record


def test_stored_power_gets_its_method():
    record = read_record(Path(__file__).parents[1] / "released/results")
    methods = {(row.target, row.power_method) for row in record.rows + record.superseded}
    assert methods == {("osu018", "zero-delay"), ("ecp5", None)}
    assert {trial.power_method for trial in record.trials} == {None}
    assert with_power_method(Row(stage="routed", power_mw=1)).power_method == "tool"
    assert with_power_method(Row(stage="synthesis", power_mw=1, power_method="timed")).power_method == "timed"


def test_a_stored_note_holds_no_local_path(tmp_path, monkeypatch):
    (tmp_path / "my work").mkdir()
    monkeypatch.chdir(tmp_path / "my work")
    note = f"{Path.cwd()}/pdk/cells.lib and /opt/x/y.v are missing; 3/4 of hdl/a.v (log: /my cache/work/ab/run.log)"
    stored = without_local_paths(Row(note=note), Path("/my cache"))
    assert stored.note == ".../cells.lib and .../y.v are missing; 3/4 of hdl/a.v (log: <cache>/work/ab/run.log)"
