"""A user's own metrics, labels and groups, from the config to the tables."""

import json
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

import dse
from dse.analysis.metrics import READABLE_COLUMNS
from dse.config.study import load_study
from dse.errors import InputError
from dse.model.columns import is_reserved
from dse.model.formula import Formula
from dse.results.record import read_record

PER_BYTE = {"name": "per_byte", "better": "lower", "formula": "cycles / (bits / 8)", "unit": "cycles/B"}
MARGIN = {"name": "margin", "better": "higher", "unit": "dB", "label": "Noise margin"}
ADDER = "module add #(parameter W = 4, K = 1) (input [W-1:0] a, output [W-1:0] y); assign y = a + K; endmodule\n"
CONFIG = """
architectures:
  - name: add
    sources: add.v
    top: add
    parameters: {W: [4, 8], K: 3}
    model: {file: drive.py, driver: drive}
targets: [osu018]
constraints: {frequency: 50 MHz}
"""
DRIVER = """
def drive(bench, rng, *, W):
    for a in range(8):
        bench.expect(bench.step(a=a)["y"], a + 3, "y")
    return {"cycles": 1, "bits": W, "margin": 4 - W}
"""


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("a / (b / 8)", 12),
        ("-a ** 2 + max(a, b, 7)", -29),
        ("ceil(log2(a)) + a // b + a % b", 6),
        ("a / (b - 4)", None),
        ("sqrt(-a)", None),
        ("(-a) ** 0.5", None),
        ("9 ** 9 ** 9", None),
    ],
)
def test_a_formula_is_arithmetic(text, value):
    assert Formula(text).value({"a": 6, "b": 4}) == value


@given(st.text("ab019.+-*/%()e, _[]'", max_size=20))
def test_any_text_is_refused_or_gives_a_number_or_none(text):
    try:
        formula = Formula(text)
    except ValueError:
        return
    value = formula.value(dict.fromkeys(formula.names, 3))
    assert value is None or math.isfinite(value)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("metrics: {m: {formula: cycles}}", "'better' is required"),
        ("metrics: {m: {formula: cylces, better: lower}}", r"metrics.m.formula: .*Did you mean 'cycles'"),
        ("metrics: {m: {formula: 2 * power, better: lower}}", "Did you mean 'power_mw'"),
        ("metrics: {m: {formula: area ^ 2, better: lower}}", r"write a power as \*\*"),
        ("metrics: {m: {formula: '1,5 * area', better: lower}}", "no commas"),
        ("metrics: {m: {formula: area.real, better: lower}}", "is no arithmetic"),
        ("metrics: {m: {formula: open(area), better: lower}}", "no function 'open'"),
        ("metrics: {m: {formula: area +, better: lower}}", "cannot read the formula"),
        ("metrics: {m: {formula: m + 1, better: lower}}", "only the metrics above it"),
        ("metrics: {Volume: {better: lower}}", "a name that dse uses"),
        ("metrics: {K: {better: lower}}", "a parameter's name"),
        ("labels: {WW: {4: narrow}}", "Did you mean 'W'"),
        ("labels: {W: {4: same, 8: same}}", "the same label"),
    ],
)
def test_a_bad_definition_is_refused_with_its_line(project, keys, message):
    project.write("add.v", ADDER)
    with pytest.raises(InputError, match=rf"dse.yaml:9: .*{message}"):
        load_study(project.write("dse.yaml", CONFIG + keys))


def test_no_own_metric_can_hide_a_column_of_the_analysis():
    assert all(map(is_reserved, READABLE_COLUMNS))


@pytest.mark.in_process
@pytest.mark.needs("sta", "osu018")
def test_from_the_driver_and_from_formulas_into_the_folder(project):
    project.without_cross_check()
    project.write("add.v", ADDER)
    project.write("drive.py", DRIVER)
    keys = "labels: {W: {4: narrow}}\nmetrics:\n  margin: {better: higher}\n  m: {formula: %s, better: lower}"
    first = project.sweep(CONFIG + keys % "margin + K * W")
    assert [(row["margin"], row["m"]) for row in first] == [("0", "12"), ("-4", "20")]

    # A new formula changes no run, and reaches the rows that this command does not measure.
    second = project.sweep(CONFIG + keys % "K * bits", "--design", "add(W=4)")
    assert [(row["margin"], row["m"]) for row in second] == [("0", "12"), ("-4", "24")]
    assert [row["run_id"] for row in second] == [row["run_id"] for row in first]

    arguments = ("--pareto", "margin,m", "--budget", 2, "--out", "explored", "--json")
    for source in ("dse.yaml", "out"):
        front = json.loads(project.dse("explore", source, *arguments, "--force").stdout)["front"]
        assert [each["design"] for each in front] == ["add(W=4)"]
    (project.folder / "dse.yaml").unlink()
    assert list(read_record(project.folder / "out").rows[1].own_values.values()) == [-4, 24]
    for source in ("out", "out/results.csv", "explored"):
        [target] = dse.analyze(project.folder / source, best="margin")["targets"]
        assert target["recommendation"]["design"] == "add(W=narrow)"


@pytest.mark.in_process
@pytest.mark.needs("sta", "osu018", "iverilog")
@pytest.mark.parametrize(("printed", "status", "cell"), [("-1.5e1", "met", "-7.5"), ("x", "error", "")])
def test_the_mean_of_what_a_bench_prints(project, printed, status, cell):
    project.write("add.v", ADDER)
    project.write(
        "tb.v",
        f"""
        module tb; reg [3:0] a = 0; wire [3:0] y; add dut (a, y);
          initial begin
            repeat (4) begin #1 if (y !== a + 4'd1) $fatal(1, "bad sum"); a = a + 1; end
            $display("dse: margin = 0"); $display("dse: margin = {printed}"); $finish;
          end
        endmodule
        """,
    )
    config = "architectures: {name: add, sources: add.v, top: add, testbench: {sources: tb.v, top: tb}}\n"
    config += "targets: osu018\nconstraints: {frequency: 50 MHz}\nmetrics: {margin: {better: higher}}"
    [row] = project.sweep(config, status=int(not cell))
    assert (row["status"], row["margin"]) == (status, cell)


@pytest.fixture
def owned(folder, row):
    def write(name="study", margin=-3, metrics=(PER_BYTE, MARGIN)):
        rows = [row("a", 100, 10, margin=margin, cycles=64), row("b", 200, 10, margin=0), row("c", 300, 10, cycles=16)]
        return folder(rows, name=name, metrics=list(metrics))

    return write


def ranked(target, metric):
    return [(place["design"], place["value"]) for place in target["rankings"][metric]]


def test_an_own_metric_serves_in_rankings_fronts_and_limits(ask, run, owned):
    path = owned()
    [target] = ask(path, "--pareto", "area,per-byte", "--limit", "per_byte < 1 cycles/B", "--best", "area")["targets"]
    assert ranked(target, "per_byte") == [("b", 0.125), ("c", 0.5), ("a", 2)]
    assert ranked(target, "margin") == [("b", 0), ("a", -3)]
    assert target["recommendation"]["design"] == "b"
    assert "No margin figure, as no bench or driver reported it: c." in target["notes"]
    assert ask(path, "--limit", "margin < -1 dB")["targets"][0]["recommendation"]["design"] == "a"
    assert "per byte is in cycles/B" in run("analyze", path, "--limit", "per_byte < 1 ns").stderr
    assert dse.load_results(path).per_byte.tolist() == [2, 0.125, 0.5]

    assert run("report", path, "--pareto", "margin,area", "--format", "tex", "--format", "svg").exit_code == 0
    assert "(cycles/B) & (dB)" in (path / "tables/asic-figures.tex").read_text()
    assert "Noise margin (dB)" in (path / "figures/asic-front-margin-area.svg").read_text()


def test_a_formula_follows_the_figures_that_are_shown_and_ranked(ask, folder, row):
    metrics = [
        {"name": "ops", "better": "higher", "formula": "fmax_mhz / cycles"},
        {"name": "heat", "better": "lower", "formula": "power_mw / area"},
    ]
    fixed = {"constraint": "40 MHz", "requested_mhz": 40}
    rows = [row("a", 100, 10, 5, **fixed), row("b", 100, 20, 1, **fixed, activity="estimated")]
    [target] = ask(folder(rows, metrics=metrics), "--at-requested-clock")["targets"]
    assert ranked(target, "ops") == [("a", 10), ("b", 10)]
    assert ranked(target, "heat") == [("a", 0.05)]


def test_a_comparison_knows_the_direction(run, owned):
    def verdicts(new):
        changes = json.loads(run("compare", owned("old"), new, "--json").stdout)["changes"]
        return [(change["metric"], change["verdict"]) for change in changes]

    assert verdicts(owned("worse", margin=-3.01)) == [("margin", "regression")]
    assert verdicts(owned("better", margin=2)) == [("margin", "improvement")]
    assert verdicts(owned("redefined", margin=2, metrics=[PER_BYTE | {"formula": "cycles"}])) == []


def test_joined_tables_share_a_metric_only_if_it_means_the_same(ask, run, owned, csv_file):
    prior = csv_file("Design,Technology,Area (GE),Cycles,Bits,Per byte (cycles/B)\np,x,1,8,64,\nq,x,1,8,64,3\n")
    quoted = ask(owned(), prior)["targets"][0]["quoted"]
    assert [each["per_byte"] for each in quoted.values()] == [1, 3]
    result = run("analyze", owned(), owned("other", metrics=[PER_BYTE | {"better": "higher"}]))
    assert (result.exit_code, "defines the metric 'per_byte' with another" in result.stderr) == (2, True)


@pytest.fixture
def moduli(folder, row):
    areas = {("kyber", 3329): (100, 120), ("falcon", 12289): (300, 250)}
    rows = [
        row(f"{name}(RED={red})", area, 10, param_RED=red, architecture=name, constants={"Q": q})
        for (name, q), both in areas.items()
        for red, area in enumerate(both)
    ]
    return folder([*rows, row("plain", 50, 10)], labels={"RED": {"0": "Barrett", "1": "Montgomery"}})


def test_only_rows_that_share_a_value_compete(ask, run, moduli):
    picks = [(t["group"], t["recommendation"]["design"]) for t in ask(moduli, "--group-by", "q")["targets"]]
    assert picks == [
        ({"Q": "3329"}, "kyber(RED=Barrett)"),
        ({"Q": "12289"}, "falcon(RED=Montgomery)"),
        ({"Q": None}, "plain"),
    ]
    targets = ask(moduli, "--group-by", "RED", "--reference", "plain")["targets"]
    assert [(t["group"]["RED"], t["reference"]) for t in targets] == [("Barrett", ["plain"]), ("Montgomery", ["plain"])]
    assert "Did you mean 'RED'" in run("analyze", moduli, "--group-by", "REDD").stderr


@pytest.mark.parametrize("name", ["kyber(RED=1)", "kyber(RED=Montgomery)"])
def test_a_labelled_design_goes_by_either_name(ask, moduli, name):
    [target] = ask(moduli, "--design", name, "--reference", name, "--rename", "kyber", "Kyber")["targets"]
    assert target["reference"] == ["Kyber(RED=Montgomery)"]


def test_a_table_has_labels_and_a_block_for_each_group(run, moduli):
    run("report", moduli, "--group-by", "Q", "--format", "tex", "--no-star", "--column", "RED,area")
    text = (moduli / "tables/asic-figures.tex").read_text()
    assert "{\\emph{Q=12289}} \\\\\nfalcon & Montgomery & 250 \\\\\n & Barrett & 300 \\\\" in text
