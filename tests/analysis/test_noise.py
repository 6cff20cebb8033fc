"""Noise decides what ties and what counts as a change. The flows' figures are replaced by round ones."""

import json
import math
import random
from statistics import median

import pytest

from dse.analysis import noise
from dse.analysis.compare import compare, open_metrics
from dse.analysis.load.derive import complete
from dse.analysis.load.table import Table
from dse.analysis.noise import Deviation, FlowNoise
from dse.model.own_metrics import MetricDefinition, own_metrics
from dse.model.row import Row
from dse.study.rows import with_seeds

STORED = noise.flow_noises()


@pytest.fixture(autouse=True)
def round_figures(monkeypatch):
    flows = {
        "router": FlowNoise("known", Deviation(4, 1), Deviation(0, 2), Deviation(2, 1), "router", "fpga"),
        "unmeasured": STORED["unmeasured"],
    }
    monkeypatch.setattr(noise, "flow_noises", lambda: flows)


def seeded(name, fmaxes, **others):
    """A row as a sweep reports it: the fastest of its seeds."""
    best = Row(design=name, target="fpga", fmax_mhz=max(fmaxes), period_ns=1000 / max(fmaxes), area=100, **others)
    return complete(with_seeds(best, [Row(fmax_mhz=fmax, area=100) for fmax in fmaxes]))


def judged(was, now, **stated):
    found = compare(Table("old", "old", [was]), Table("new", "new", [now]), stated)
    return {change.metric: change for change in found.changes}


@pytest.mark.parametrize(
    ("cells", "source"),
    [
        ({"target": "mine", "tools": {"router": "1"}, "run_id": "1"}, "known"),
        ({"target": "fpga(device=small)", "run_id": "1"}, "known"),
        ({"target": "fpga", "tools": {"vivado": "1"}, "run_id": "1"}, STORED["unmeasured"].source),
        ({"target": "mine", "tools": {"program:dc": "1", "router": "1"}, "run_id": "1"}, STORED["unmeasured"].source),
        ({"target": "from a paper"}, None),
    ],
)
def test_a_row_is_known_by_its_tools_or_else_its_target(cells, source):
    assert getattr(noise.flow_noise(Row(**cells)), "source", None) == source


def test_a_relaxed_netlist_has_other_noise_than_one_mapped_for_speed(monkeypatch):
    monkeypatch.setattr(noise, "flow_noises", lambda: STORED)
    assert noise.flow_noise(Row(target="mine", tools={"sta": "2"})) is STORED["yosys-sta"]
    assert noise.flow_noise(Row(target="osu018", relaxed_for_mhz=50)) is STORED["yosys-sta-relaxed"]


def test_every_stored_figure_says_where_it_comes_from():
    assert "not been measured" in STORED["unmeasured"].source
    assert all(flow.tool and flow.target and "measured" in flow.source for flow in STORED.values() if flow.tool)


def test_the_spread_of_one_run_is_the_flows_and_follows_into_other_metrics():
    row = seeded("a", [100], cycles=1, bits=10)
    spread = noise.spread(row, "fmax_mhz")
    assert (spread.median, spread.seeds) == (100, 1)
    assert spread.high == pytest.approx(100 * math.exp(2 * math.hypot(0.04, 0.01)))
    per_area = noise.spread(row, "throughput_per_area")
    assert per_area.low == pytest.approx(10 / math.exp(2 * math.hypot(0.04, 0.01, 0.02)))
    assert noise.spread(row, "cycles") is None


@pytest.mark.parametrize(
    ("formula", "expected"),
    [("area * period_ns * period_ns", {"area": 1, "fmax": -2}), ("area + 300", {"area": 0.25}), ("2 * 3", {})],
)
def test_a_users_formula_has_the_noise_of_its_figures(formula, expected):
    metrics = own_metrics((MetricDefinition("mine", "lower", formula),))
    assert noise.exponents(seeded("a", [100], own_metrics=metrics).with_formulas(), metrics[0]) == expected


def test_noise_moves_a_larger_design_less_but_never_not_at_all():
    area = Deviation(0, 6, up_to_area=100)
    assert [6 * area.share_at(size) for size in (None, 10, 400, 10**6)] == [6, 6, 3, 2]


def test_a_rows_own_seeds_replace_the_flows_noise_where_seeds_move_the_figure():
    assert noise.tied(seeded("a", [100]), seeded("b", [103]), "fmax_mhz")
    first, second = (seeded("a", [fmax + step / 10 for step in range(5)]) for fmax in (100, 103))
    assert not noise.tied(first, second, "fmax_mhz")
    assert noise.tied(first, second.with_cells({"area": 103, "seed_median_area": 103}), "area")
    assert noise.tied(seeded("a", [100, 100.01]), seeded("b", [103, 103.01]), "fmax_mhz"), "two may agree by chance"


def test_no_seed_is_spent_on_a_tie_that_rests_on_the_noise_of_area():
    def row(fmax):
        return seeded("a", [fmax + step / 10 for step in range(5)])

    assert noise.tied(row(100), row(103), "area_period")
    assert not noise.is_open(row(100), row(103), "area_period", 10)
    assert noise.is_open(row(100), row(100.01), "area_period", 10), "the order may still change"
    assert noise.is_open(seeded("a", [100]), seeded("b", [108]), "area_period", 10)


def test_a_median_from_before_repair_is_not_the_repaired_rows():
    assert noise.median(seeded("a", [90, 100, 120], repairs=1), "fmax_mhz") == 120
    assert noise.median(seeded("a", [90, 100, 120], repairs=1, seed_repairs=1), "fmax_mhz") == pytest.approx(100)


def test_the_pick_is_by_median_and_names_its_ties(ask, run, folder):
    rows = [seeded("lucky", [96, 97, 98, 99, 115]), seeded("steady", [100, 101, 102, 103, 104]), seeded("slow", [80])]
    path = folder([{name: cell for name, cell in row.cells().items() if name != "area_period"} for row in rows])
    advice = ask(path, "--best", "fmax")["targets"][0]["recommendation"]
    assert (advice["design"], advice["tied_with"]) == ("steady", ["lucky"])
    shown = " ".join(run("analyze", path, "--best", "fmax").stdout.split())
    assert "102 MHz, as the median of 5 seeds" in shown and "cannot be told from lucky" in shown
    assert noise.leaders({row.design: row for row in rows}, "period_ns") == ["steady", "lucky"]


def test_rows_shown_at_their_fixed_clock_have_no_noise_in_speed(ask, folder, row):
    fixed = {"target": "fpga", "constraint": "50 MHz", "requested_mhz": 50}
    path = folder([row("a", 100, 10, cycles=100, **fixed), row("b", 100, 10, cycles=101, **fixed)])
    for options, ties in (([], ["b"]), (["--at-requested-clock"], [])):
        assert ask(path, "--best", "throughput", *options)["targets"][0]["recommendation"]["tied_with"] == ties


def test_a_change_is_judged_by_noise_unless_a_tolerance_is_stated(run, folder, row):
    assert judged(seeded("a", [100]), seeded("a", [90]))["fmax_mhz"].verdict == "within noise"
    assert judged(seeded("a", [100]), seeded("a", [85]))["fmax_mhz"].verdict == "regression"
    old, new = (folder([row("a", 100, period, target="fpga")], name=str(period)) for period in (10, 10.3))
    found = json.loads(run("compare", old, new, "--json").stdout)
    assert {change["allowed_by"] for change in found["changes"]} == {"noise"}
    assert "The noise on fpga is known." in found["notes"]
    assert run("compare", old, new, "--tolerance", "fmax=2").exit_code == 1


def test_a_lucky_seed_neither_hides_a_loss_nor_makes_one():
    steady = seeded("a", [99, 100, 100, 100, 100, 100, 100, 100, 101])
    change = judged(steady, seeded("a", [84, 85, 85, 85, 85, 85, 85, 86, 101]))["fmax_mhz"]
    assert (change.verdict, change.new, change.new_seeds) == ("regression", pytest.approx(85), 9)
    assert judged(seeded("a", [98, 99, 99, 100, 125]), steady)["fmax_mhz"].verdict == "within noise"


@pytest.mark.parametrize(("loss", "least", "most"), [(0, 0, 0.02), (0.1, 0.9, 1)])
def test_settling_finds_a_loss_of_a_tenth_and_seldom_one_that_is_not_there(loss, least, most):
    chance = random.Random(1)
    alarms = []
    for _ in range(150):
        means = (100, 90) if loss else [100 * math.exp(chance.gauss(0, 0.01)) for _ in range(2)]
        runs = [[mean * math.exp(chance.gauss(0, 0.04)) for _ in range(20)] for mean in means]
        for count in range(1, 21):
            was, now = (seeded("a", fmaxes[:count]) for fmaxes in runs)
            if not open_metrics(was, now, {}, 20):
                break
        assert noise.median(now, "fmax_mhz") == pytest.approx(median(runs[1][:count]), rel=1e-5)
        alarms.append(judged(was, now)["fmax_mhz"].verdict == "regression")
    assert least <= sum(alarms) / len(alarms) <= most
