"""`dse replay FOLDER` repeats a study from a copy of its results alone."""

import json
import shutil

import pytest

pytestmark = pytest.mark.in_process

CONFIG = """
architectures:
  - {name: sum, sources: sum.v, top: sum, clock: clk}
  - {name: broken, sources: broken.v, top: broken, clock: clk}
targets: [ice40]
constraints: {frequency: [10 MHz, 900 MHz]}
"""


@pytest.fixture
def copy(project, accumulator):
    project.write("broken.v", "module broken(input clk); absent a(clk); endmodule")
    project.sweep(CONFIG, status=1)
    shutil.move(project.folder / "out", project.folder / "copy")
    for name in ("dse.yaml", "sum.v"):
        (project.folder / name).unlink()
    return project.folder / "copy"


def test_every_row_is_run_again_and_a_changed_figure_is_shown(project, copy):
    record = json.loads((copy / "results.json").read_text())
    record["rows"][1]["area"] += 100
    (copy / "results.json").write_text(json.dumps(record))
    cache = project.own_cache()
    found = json.loads(project.dse("replay", "copy", "--json", status=1).stdout)
    assert [row["differing"] for row in found["rows"]] == [[], ["area"]]
    assert [row["replayed"]["status"] for row in found["rows"]] == ["met", "missed"]
    assert [row["design"] for row in found["not_run"]] == ["broken", "broken"]
    assert found["changes"] == [] and not (cache / "runs").exists()


@pytest.mark.parametrize("whole", [True, False])
def test_another_version_of_a_tool_is_named_first_though_the_run_fails(project, copy, whole):
    project.tool("yosys", "sys.exit('ERROR: no such command')")
    project.env["DSE_NEXTPNR_ICE40"] = "/no/such/file"
    which = ["copy"] if whole else [project.table("copy/results.csv")[0]["run_id"], "--from", "copy"]
    first, second, *_, last = project.dse("replay", *which, status=1).stdout.splitlines()
    assert first.startswith("yosys was ") and "fake 1.0" in first
    assert second.startswith("nextpnr-ice40 was ") and second.endswith("and is missing")
    assert last == ("The figures differ in 2 of 2 rows." if whole else "The figures differ.")


def test_a_folder_that_cannot_be_replayed_says_why(project, copy):
    assert "such as copy" in project.dse("replay", ".", status=2).stderr
    assert "neither a results folder nor a run ID" in project.dse("replay", "results/none", status=2).stderr
    shutil.rmtree(copy / "replay")
    assert "cannot read this row's inputs" in project.dse("replay", "copy", status=2).stderr
