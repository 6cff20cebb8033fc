"""`--settle` spends seeds only where the verdict is open. A fake flow gives each design's seeds known figures."""

import json
import subprocess
from statistics import median

import pytest

from dse.engine.plan import Failure
from dse.flows.base import Implementation
from dse.flows.nextpnr.flow import Nextpnr
from dse.model.row import Row
from dse.model.status import Status
from dse.power.sign_off import SignOff

pytestmark = pytest.mark.in_process

MODULE = "module %s(input clk, input d, output reg q); always @(posedge clk) q <= q ^ d; endmodule\n"
FMAX = {
    "lucky": [104, 90, 91, 92, 90, 91, 92, 90, 91, 92],
    "steady": [100, 101, 102, 100, 101, 102, 100, 101, 102, 101],
    "twin": [100.5, 102, 100, 101, 102, 100, 101, 102, 101, 100],
    "slow": [60] * 10,
    "frail": [101, None, 99, 100, None, 101, 99, 100, 101, 99],
}


@pytest.fixture
def ran(project, monkeypatch):
    """The seeds that each design was asked for."""
    seeds = {}

    def implement(self, circuit, trial):
        top = circuit.load_design().top
        seeds.setdefault(top, set()).add(trial.seed)
        if not (fmax := FMAX[top][(trial.seed - 1) % 10]):
            raise Failure(Status.UNROUTABLE, "congested")
        return Implementation(Row(stage="routed", period_ns=1000 / fmax, area=10, area_unit="LUT"))
        yield

    def sign_off(self, circuit, verification, implementation):
        return SignOff()
        yield

    monkeypatch.setattr(Nextpnr, "implement", implement)
    monkeypatch.setattr(Nextpnr, "sign_off", sign_off)
    project.without_cross_check()
    for name in FMAX:
        project.write(f"{name}.v", MODULE % name)
    return seeds


def config(*tops, name=None):
    designs = [{"name": name or top, "sources": f"{top}.v", "top": top, "clock": "clk"} for top in tops]
    return json.dumps({"architectures": designs, "targets": ["ice40"], "constraints": {"frequency": "50 MHz"}})


def advice(project):
    return json.loads(project.dse("analyze", "out", "--best", "fmax", "--json").stdout)["targets"][0]["recommendation"]


def test_a_sweep_settles_its_pick_and_leaves_the_rest_alone(project, ran):
    before = project.sweep(config("lucky", "steady", "slow"))
    assert (advice(project)["design"], advice(project)["tied_with"]) == ("lucky", ["steady"])
    after = project.sweep(config("lucky", "steady", "slow"), "--settle-on", "fmax")
    assert (advice(project)["design"], advice(project)["tied_with"]) == ("steady", [])
    assert ran["slow"] == {1} and 1 < len(ran["lucky"]) < 10
    assert [(row["run_id"], row["fmax_mhz"]) for row in after] == [(row["run_id"], row["fmax_mhz"]) for row in before]
    assert int(after[0]["seeds"]) == len(ran["lucky"])
    assert float(after[0]["seed_median_mhz"]) == pytest.approx(median(FMAX["lucky"][: len(ran["lucky"])]), 1e-5)
    assert len(project.table("out/trials.csv")) == sum(map(len, ran.values()))


def test_a_tie_ends_at_the_budget_and_failed_seeds_are_left_out(project, ran):
    project.write("dse.yaml", config("steady", "twin", "frail"))
    shown = project.dse("sweep", "--out", "out", "--settle", "--max-seeds", "4").stderr
    assert set(map(len, ran.values())) == {4}
    assert [row["seeds"] for row in project.table()] == ["4", "4", "3"]
    assert "cannot be told from" in shown and "1 of 4 seeds of frail on ice40 gave no figures" in shown
    assert "Unknown metric" in project.dse("sweep", "--settle-on", "nonsense", status=2).stderr


@pytest.mark.needs("git")
@pytest.mark.parametrize(("top", "at_once", "settled"), [("lucky", 0, 1), ("twin", 0, 0), ("slow", 1, 1)])
def test_a_comparison_settles_only_an_open_verdict(project, ran, monkeypatch, top, at_once, settled):
    monkeypatch.setitem(FMAX, "lucky", [97, 88, 89, 90, 88, 89, 90, 88, 89, 90])
    project.write("dse.yaml", config("steady", name="core"))
    for words in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "old"]):
        subprocess.run(
            ["git", "-c", "user.name=t", "-c", "user.email=t@example.org", *words], cwd=project.folder, check=True
        )
    project.write("dse.yaml", config(top, name="core"))
    project.dse("compare", "--git", "HEAD", status=at_once)
    project.dse("compare", "--git", "HEAD", "--settle", status=settled)
    assert len(ran[top]) == 1 if top == "slow" else 1 < len(ran[top]) < 20


@pytest.mark.needs("sta", "osu018")
def test_a_searchs_seeds_get_its_repair_and_their_own_power(project, accumulator):
    design = {"sources": "sum.v", "top": "sum", "clock": "clk", "reset": "rst", "bits": 8, "cycles": 1}
    design["model"] = {"file": "model.py", "driver": "drive"}
    keys = {"architectures": [design | {"name": name} for name in "ab"], "targets": ["osu018"]}
    keys["constraints"] = {"search": "adaptive", "budget": 2}
    row, _ = project.sweep(json.dumps(keys), "--max-seeds", "3")
    trials = [each for each in project.table("out/trials.csv") if each["design"] == "a"]
    seeds = [each for each in trials if (each["strategy"], each["repairs"]) == (row["strategy"], row["repairs"])]
    assert (row["seeds"], row["seed_repairs"], len(seeds)) == ("3", row["repairs"], 3)
    assert float(row["seed_median_area"]) == median(float(each["area"]) for each in seeds)
    assert float(row["seed_median_mw"]) == pytest.approx(float(row["power_mw"]), rel=0.3)
    project.dse("replay", seeds[-1]["run_id"], "--from", "out")
