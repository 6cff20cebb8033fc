"""`dse tvla` on designs whose verdicts follow from theory."""

import json
import re
import shutil
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from conftest import Project
from scipy.stats import ttest_ind

from dse.config.study import load_study
from dse.leakage import plans
from dse.model.leakage import TvlaSettings
from dse.study.observer import Observer
from dse.study.session import Resources
from dse.study.tvla.running import run_tvla

pytestmark = [pytest.mark.needs("sta", "osu018"), pytest.mark.in_process]

MODEL = """
def same(a):
    return a

def drive(bench, rng):
    for _ in range(6):
        a = rng.getrandbits(2)
        bench.step(a=a, start=1)
        while not (outputs := bench.step(start=0))["done"]:
            pass
        bench.expect(outputs["c"], a, "c")

def never_start(bench, rng):
    for _ in range(40):
        bench.expect(bench.step(a=rng.getrandbits(2))["done"], 0, "done")
"""
AB = "secrets: {a: [a0, a1], b: [b0, b1]}"
A = "masking: {secrets: {a: [a0, a1]}}"
ROUNDS = "top: rounds, masking: {secrets: {a: [a0, a1]}, outputs: {c: [c0, c1]}}"
HANDSHAKE = "model: {file: model.py, function: same, inputs: a, outputs: c, start: start, done: done}"
DESIGNS = {
    "dom": f"top: dom, masking: {{{AB}, random: [r]}}",
    "stuck": f"top: dom, masking: {{{AB}}}",
    "bare": f"top: bare, masking: {{{AB}, random: [r]}}",
    "plain": "top: plain",
    "late": f"top: late, {A}",
    "counted": f"top: counted, {A}",
    "locked": f"top: locked, {A}",
    "falling": f"top: falling, {A}, parameters: {{LEAK: [0, 1]}}",
    "model": f"{ROUNDS}, parameters: {{LEAK: [0, 1]}}, {HANDSHAKE}",
    "guessed": f"{ROUNDS}, parameters: {{LEAK: 1}}",
    "driver": f"{ROUNDS}, parameters: {{LEAK: 1}}, model: {{file: model.py, driver: drive}}",
    "lwc": "top: lwc, parameters: {LEAK: [0, 1]}, model: {protocol: lwc, vectors: kat.txt}, masking: "
    "{secrets: {pdi_data: {port: pdi_data, shares: 2}}, outputs: {do_data: {port: do_data, shares: 2}}}",
    "never": f"{ROUNDS}, parameters: {{LEAK: 1}}, model: {{file: model.py, driver: never_start}}",
}


def configure(project, *names, more="", targets="osu018"):
    shutil.copy(Path(__file__).with_name("designs.v"), project.folder)
    project.write("model.py", MODEL)
    project.write("kat.txt", "Msg = 0103\nMD = 02\n\nMsg = 102040\nMD = 70\n")
    lines = [f"  - {{name: {name}, sources: designs.v, clock: clk, {DESIGNS[name]}}}\n" for name in names]
    head = f"targets: [{targets}]\nconstraints: {{frequency: 100 MHz}}\n{more}\narchitectures:\n"
    return project.write("dse.yaml", head + "".join(lines))


def tvla(project, *arguments, status=0):
    project.dse("tvla", "--out", "out", "--jobs", 1, "--traces", 4000, *arguments, status=status)
    return {(row["design"], int(row["order"])): row for row in project.table("out/tvla.csv")}


@pytest.fixture(scope="module")
def tested(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("tvla"), {}, in_process=True)
    configure(project, *DESIGNS)
    return project, tvla(project, status=1)


def test_the_verdicts_are_those_of_theory(tested):
    project, rows = tested
    sound = ["dom", "falling(LEAK=0)", "model(LEAK=0)", "lwc(LEAK=0)"]
    leaky = ["stuck", "bare", "plain", "late", "counted", "falling(LEAK=1)", "model(LEAK=1)", "guessed", "driver"]
    leaky += ["lwc(LEAK=1)"]
    at_first_order = {design: row["leaks"] for (design, order), row in rows.items() if order == 1 and row["leaks"]}
    assert at_first_order == dict.fromkeys(sound, "no") | dict.fromkeys(leaky, "yes")
    assert {rows[design, 2]["leaks"] for design in sound + leaky} == {"yes"}
    assert all(bool(row["traces_to_leak"]) == (row["leaks"] == "yes") for row in rows.values())

    # The leak is named as the sources name it, and is found where it is.
    late = rows["late", 1]
    assert int(late["worst_cycle"]) > 40
    assert late["instances"].startswith("last")
    assert "secret" in late["nets"]

    # A design that did not run is not called sound.
    for design, cause in {"locked": "leaves c, x0, x1 idle", "never": "no output follows a"}.items():
        assert (rows[design, 1]["leaks"], rows[design, 1]["max_t"]) == ("", "")
        assert cause in rows[design, 1]["note"]

    # max_t is a metric, and the report has the plots.
    assert all(row["max_t"] == rows[row["design"], 1]["max_t"] for row in project.table())
    found = json.loads(project.dse("analyze", "out", "--pareto", "area,max_t", "--json").stdout)
    assert any("max_t" in front["metrics"] for target in found["targets"] for front in target["fronts"])
    page = (project.folder / "out/report.html").read_text("utf-8")
    assert "t of dom at order 1" in page and "at order 2" in page


def test_without_delays_a_gadget_without_registers_does_not_leak(project):
    configure(project, "bare", more="power: zero-delay")
    row = tvla(project, "--traces", 50_000, "--order", 1)["bare", 1]
    assert (row["leaks"], row["power_method"], row["samples"]) == ("no", "zero-delay", "1")


def test_neither_cores_nor_batches_change_a_result_and_more_traces_continue_fewer(project, monkeypatch):
    study, runs = load_study(configure(project, "dom")), []

    def run(traces, jobs, batch):
        simulate = plans.Prepared.traces

        def counted(prepared, job):
            runs.append((job.trace_set, job.first, job.count))
            return simulate(prepared, job)

        def prepare(*arguments):
            prepared = yield from plans.prepare_traces(*arguments)
            return replace(prepared, layout=replace(prepared.layout, batch=batch))

        with monkeypatch.context() as patch:
            patch.setattr("dse.study.tvla.running.prepare_traces", prepare)
            patch.setattr(plans.Prepared, "traces", counted)
            runs.clear()
            return run_tvla(study, TvlaSettings(traces, order=1), project.folder / "out", Resources(jobs), Observer())

    whole = run(3000, jobs=1, batch=3000)
    assert run(3000, jobs=2, batch=770) == whole
    (fewer,) = run(1540, jobs=1, batch=770)
    assert runs == [("first", 0, 770), ("first", 770, 770)]
    assert fewer.verdicts[0].progress[:-1] == [each for each in whole[0].verdicts[0].progress if each[0] < 1540]


def test_a_verdict_stays_for_as_long_as_its_netlist(project):
    configure(project, "dom", "plain")
    before = tvla(project)
    tvla(project, "--design", "dom", "--fixed", "a=2", status=1)  # it does not fit, which refutes nothing
    project.dse("sweep", "--out", "out", "--jobs", 1)
    assert project.table("out/tvla.csv") == list(before.values())
    assert all(row["max_t"] for row in project.table())

    project.write("dse.yaml", (project.folder / "dse.yaml").read_text().replace("top: dom", "top: bare"))
    project.dse("sweep", "--out", "out", "--jobs", 1)
    assert {row["design"] for row in project.table("out/tvla.csv")} == {"plain"}
    assert {row["design"]: bool(row["max_t"]) for row in project.table()} == {"dom": False, "plain": True}


def test_saved_traces_give_the_same_t_and_the_rows_power(project):
    configure(project, "dom")
    tvla(project, "--save-traces")
    (file,) = (project.folder / "out/traces").glob("dom-*/*.npz")
    traces, classes = np.load(file)["traces"].astype(float), np.load(file)["classes"]
    (stored,) = json.loads((project.folder / "out/tvla.json").read_bytes())["tests"]
    varies = traces.std(axis=0) > 1e-3
    t = ttest_ind(traces[classes == 0][:, varies], traces[classes == 1][:, varies], equal_var=False).statistic
    assert varies.sum() > 8 and t == pytest.approx(np.array(stored["verdicts"][0]["t"])[varies], abs=0.01)

    # The row's inputs switch a fifth as often as random ones, so its energy is lower, but of the same order.
    (row,) = project.table()
    row_fj = 1e6 * (float(row["dynamic_mw"]) - float(row["clock_mw"])) / float(row["power_clock_mhz"])
    assert 2 < traces.sum(axis=1).mean() / stored["cycles"] / row_fj < 6


def test_bad_usage_is_refused_before_any_tool_runs(project, monkeypatch):
    configure(project, "dom", targets="ecp5")
    assert "Add a target such as osu018" in project.dse("tvla", status=2).stderr
    configure(project, "dom")
    assert "'c', which is no secret" in project.dse("tvla", "--fixed", "c=1", status=2).stderr
    assert "hexadecimal" in project.dse("tvla", "--fixed", "a", status=2).stderr
    project.write("out/tvla.csv", "my own figures")
    assert "would be lost" in project.dse("tvla", "--out", "out", status=2).stderr
    monkeypatch.setitem(sys.modules, "scalib.metrics", None)
    assert "Install the extra `tvla`" in project.dse("tvla", status=2).stderr
    assert not (project.folder / "results").exists()


@pytest.mark.slow
def test_over_100_seeds_a_sound_design_is_hardly_ever_called_leaky(project):
    study, out = load_study(configure(project, "dom")), project.folder / "out"
    verdicts = []
    for seed in range(1, 101):
        (test,) = run_tvla(study, TvlaSettings(10_000, order=1, seed=seed), out, Resources(1), Observer())
        verdicts += test.verdicts
    highest = sorted(verdict.max_t for verdict in verdicts)
    print(f"leaky {sum(each.leaks for each in verdicts)}, max_t {highest[0]} to {highest[-1]}, of {test.threshold}")
    assert len(set(highest)) > 50
    assert sum(verdict.leaks for verdict in verdicts) <= 2


def test_the_guide(project):
    guide = (Path(__file__).parents[3] / "docs/guides/masking.md").read_text("utf-8")
    for name, text in re.findall(r"(?s)Save this as `([^`]+)`:\n\n```\w+\n(.*?)```", guide):
        project.write(name, text)
    assert [row["leaks"] for row in tvla(project).values()] == ["no", "yes"]
    project.write("dse.yaml", (project.folder / "dse.yaml").read_text().replace("      random: [r]\n", ""))
    assert tvla(project, "--order", 1)["dom", 1]["leaks"] == "yes"


def test_an_export_has_the_delays_of_every_cell(project):
    configure(project, "dom")
    project.dse("sweep", "--out", "out", "--jobs", 1)
    project.dse("export", project.table()[0]["run_id"], "--from", "out", "--out", "export")
    sdf, netlist = ((project.folder / "export" / name).read_text("utf-8") for name in ("delays.sdf", "netlist.v"))
    assert "(IOPATH " in sdf
    assert sdf.count("(INSTANCE dut/") == netlist.count(" (.") > 8
