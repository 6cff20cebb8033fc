"""A sweep's table while it runs and after it was stopped, and its options for other constraints."""

import json
import shutil
import signal
import threading
import time

import pytest

import dse
from dse.config.study import load_study
from dse.results import partial_writes
from dse.study.observer import Observer
from dse.study.session import Resources
from dse.study.sweep import sweep

pytestmark = pytest.mark.in_process

COUNTER = """
    module core #(parameter W = 4) (input clk, input rst, output reg [W-1:0] q);
      always @(posedge clk) q <= rst ? 0 : q + 1;
    endmodule
    """


def config(widths, constraints="frequency: 50 MHz, strategy: default"):
    design = f"{{name: core, sources: core.v, top: core, clock: clk, parameters: {{W: [{widths}]}}}}"
    return f"architectures: [{design}]\ntargets: [ecp5]\nconstraints: {{{constraints}}}\n"


@pytest.fixture
def project(project, monkeypatch):
    """nextpnr is a fake. While the file `hang` exists, every route that is not in the cache waits."""
    project.write("core.v", COUNTER)
    project.tool(
        "nextpnr-ecp5",
        f"""import json, time
while os.path.exists({str(project.folder / "hang")!r}):
    time.sleep(0.05)
json.dump({{'fmax': {{'clk': {{'achieved': 100}}}}}}, open('report.json', 'w'))
""",
    )
    monkeypatch.setenv("DSE_NEXTPNR_ECP5", project.env["DSE_NEXTPNR_ECP5"])
    return project


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def shows(project, words):
    page = project.folder / "out/report.html"
    return page.exists() and words in page.read_text()


def contents(folder):
    return {name: (folder / name).read_bytes() for name in ("results.csv", "trials.csv", "results.json")}


@pytest.mark.parametrize(("sent", "widths"), [(signal.SIGKILL, "2, 3, 14"), (signal.SIGINT, "2, 3, 15")])
def test_a_stopped_sweep_cannot_be_taken_for_a_whole_one(project, sent, widths):
    project.write("dse.yaml", config("2, 3"))
    project.dse("sweep", "--out", "baseline")
    project.write("dse.yaml", config(widths))
    hang = project.write("hang", "")
    process = project.start("sweep", "--out", "out")
    try:
        wait_for(lambda: shows(project, "2 of 3 rows"))
    finally:
        process.send_signal(sent)
        process.communicate()
    assert [row["partial_sweep"] for row in project.table()] == ["2 of 3 rows"] * 2
    assert shows(project, "2 of 3 rows")
    shutil.copy(project.folder / "out/results.csv", project.folder / "copy.csv")
    for table in ("out", "copy.csv"):
        assert "is partial" in project.dse("analyze", table).stdout.splitlines()[0]
    assert "2 of 3 rows" in json.loads(project.dse("analyze", "out", "--json").stdout)["partial"]
    assert "2 of 3 rows" in dse.load_results(project.folder / "out").attrs["partial"]
    assert "is partial" in project.dse("report", "out", "--format", "html").stderr
    project.dse("compare", "baseline", "out", status=1)
    project.dse("compare", "out", "baseline", status=1)

    project.dse("sweep", "--out", "out", "--design", "*W=2*")
    assert project.table()[0]["partial_sweep"] == "2 of 3 rows"
    hang.unlink()
    project.dse("sweep", "--out", "out")
    project.dse("sweep", "--out", "calm")
    assert contents(project.folder / "out") == contents(project.folder / "calm")
    assert not shows(project, "is partial")


def test_earlier_rows_stay_meanwhile_and_a_page_that_is_being_drawn_holds_up_no_run(project):
    """The config's order differs from that of arrival, and another config shares the folder."""
    project.write("other.yaml", config("2, 3").replace("name: core", "name: other"))
    project.dse("sweep", "other.yaml", "--out", "out")
    before = project.sweep(config("2, 3"))
    shutil.copytree(project.folder / "out", project.folder / "calm")
    study = load_study(project.write("dse.yaml", config("13, 12, 2, 3")))
    hang, meanwhile, last_row = project.write("hang", ""), [], threading.Event()

    class LastRow(Observer):
        def row(self, row):
            if row.design == "core(W=13)":
                last_row.set()

    def draw_page(folder):
        if hang.exists() and project.table()[0]["partial_sweep"] == "2 of 4 rows":
            meanwhile.extend(project.table())
            hang.unlink()
            meanwhile.append(last_row.wait(120))

    sweep(study, project.folder / "out", Resources(1), LastRow(), draw_page=draw_page)
    assert meanwhile == [*(row | {"partial_sweep": "2 of 4 rows"} for row in before), True]
    sweep(study, project.folder / "calm")
    assert contents(project.folder / "out") == contents(project.folder / "calm")

    pages = []
    sweep(study, project.folder / "cached", draw_page=pages.append)
    assert not pages


def test_writes_take_a_bounded_share_of_the_time_however_quickly_rows_arrive(monkeypatch):
    cpu_s, rows, written = [0], 0, []
    monkeypatch.setattr(partial_writes.time, "thread_time", lambda: cpu_s[0])

    def write():
        cpu_s[0] += 0.05 + 0.0002 * rows
        written.append(rows)

    writer = partial_writes.PacedWriter(write, credit_s=0.1, fixed_s=0.01, row_s=0.0005)
    for second in range(1, 1001):
        rows = 10 * second
        writer.catch_up(rows, second)
    assert cpu_s[0] < 0.01 * 1000 and written[0] == 10 and written[-1] > 7000


def test_clocks_and_a_budget_from_the_command_line_add_to_the_configs_rows(project):
    project.sweep(config("2"))
    project.dse("sweep", "--out", "out", "--frequency", "60MHz", "--frequency", "12.5ns", "--frequency", "0.06 GHz")
    assert [row["constraint"] for row in project.table()] == ["50 MHz", "60 MHz", "80 MHz"]
    rows = dse.run_study(project.folder / "dse.yaml", project.folder / "out", frequency="70 MHz", budget=2)
    assert list(rows.constraint) == ["50 MHz", "60 MHz", "80 MHz", "70 MHz", "adaptive"] and rows.trials[4] == 2
    assert len(project.sweep(config("2"))) == 5

    project.write("dse.yaml", config("2", "search: adaptive, budget: 9"))
    counted = json.loads(project.dse("sweep", "--budget", "2", "--dry-run", "--json").stdout)
    assert (counted["trials"], len(counted["rows"])) == (2, 1)


def test_bad_clocks_and_budgets_are_refused(project):
    path = project.write("dse.yaml", config("2, 3"))
    assert "has no unit" in project.dse("sweep", "--frequency", "100", status=2).stderr
    project.dse("sweep", "--budget", "0", status=2)
    for options in ({"frequency": 100}, {"frequency": ["fast"]}, {"budget": 0}, {"budget": 1.5}):
        with pytest.raises(dse.InputError, match=next(iter(options))):
            dse.run_study(path, project.folder / "out", **options)
    assert not (project.folder / "out").exists()
