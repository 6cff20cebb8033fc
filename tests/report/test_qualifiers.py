"""What qualifies a figure stands beside it, wherever it is shown."""

import json
import re

import pytest

from dse.analysis.findings import analyze
from dse.analysis.load.table import load_table
from dse.analysis.question import Question
from dse.cli.rows import brief, print_results
from dse.report.charts.bars import ranking_charts
from dse.report.charts.figures import draw
from dse.report.charts.tradeoffs import tradeoff_charts
from dse.report.style import Style

FACTS = {
    "24 block RAMs": {"brams": 24},
    "1 DSP block + 2 UltraRAMs": {"dsps": 1, "urams": 2},
    "12 FFs merged": {"merged_ffs": 12},
    "relaxed": {"relaxed_for_mhz": 50},
    "timing repair": {"repairs": 2},
    "restructured by retime": {"restructured_by": "retime"},
    "congested": {"held_back_by": "congestion"},
    "estimated power": {"activity": "estimated", "power_mw": 1},
    "zero-delay power": {"power_method": "zero-delay", "power_mw": 1},
}


def has_line(text, name, words):
    return any(re.search(rf"\b{name}\b", line) and words in line for line in text.splitlines())


@pytest.mark.parametrize("words", FACTS)
def test_a_qualifier_is_on_its_rows_line_in_every_table_and_with_the_pick(run, ask, folder, row, capsys, words):
    path = folder([row("marked", 27, 10, **FACTS[words]), row("other", 900, 5)])
    rows = load_table(path).rows
    print_results(rows)
    run("report", path, "--format", "md", "--format", "tex")
    for text in (capsys.readouterr().out, brief(rows[0]), (path / "tables/asic-figures.md").read_text()):
        assert has_line(text, "marked", words)
        assert not has_line(text, "other", words)
    assert words in " ".join(run("analyze", path).stdout.split())

    [target] = ask(path)["targets"]
    assert {name: [each["text"] for each in found] for name, found in target["qualifiers"].items()} == {
        "marked": [words]
    }
    assert words in target["recommendation"]["cautions"][0]
    grid = re.search(r'id="grid-data">(.*?)</script>', (path / "report.html").read_text())
    grid = json.loads(grid[1])
    assert "qualifiers" in grid["shown"]
    assert [column["values"] for column in grid["columns"] if column["name"] == "qualifiers"] == [[words, None]]


@pytest.mark.parametrize(
    ("fact", "words"),
    [
        ("24 block RAMs", "Area does not count"),
        ("1 DSP block + 2 UltraRAMs", r"{a}\,1 DSP block + 2 UltraRAMs."),
        ("12 FFs merged", r"{a}\,12 FFs merged."),
        ("relaxed", r"{a}\,A netlist that was relaxed"),
        ("timing repair", r"{a}\,Timing repair"),
        ("restructured by retime", r"{a}\,Restructured by retime."),
        ("congested", r"{a}\,A congested design"),
        ("estimated power", "Power is estimated"),
        ("zero-delay power", "so without glitches"),
    ],
)
def test_in_latex_a_qualifier_is_a_footnote_a_column_or_in_the_caption(run, folder, row, fact, words):
    path = folder([row("marked", 27, 10, **FACTS[fact]), row("other", 900, 5)])
    run("report", path, "--format", "tex", "--no-star")
    text = (path / "tables/asic-figures.tex").read_text()
    assert words in text
    assert "\nother & 900 & " in text
    assert ("\nmarked\\textsuperscript{a} & 27 & " in text) == ("{a}" in words)
    assert ("\nmarked & 27 & 24 & " in text) == ("RAMs" in fact and "Ultra" not in fact)


def test_a_table_has_only_the_notes_that_bear_on_its_columns(run, folder, row):
    path = folder([row("a", 27, 10, brams=24, relaxed_for_mhz=50), row("b", 900, 5)])
    run("report", path, "--format", "md", "--column", "area")
    table = (path / "tables/asic-figures.md").read_text()
    assert "| a | 27 | 24 block RAMs |" in table
    assert "relaxed" not in table


def test_charts_mark_block_ram_and_carry_the_rest_in_a_footnote(folder, row):
    path = folder([row("ram", 27, 10, brams=24), row("logic", 900, 5, repairs=1)])
    [found] = analyze(load_table(path), Question(metrics=["area"])).targets
    [bars], [plot] = ranking_charts(found, Style()), tradeoff_charts(found, Style())
    assert [bar.text for bar in bars.bars] == ["27 [24 block RAMs]", "900"]
    assert {label.text for label in plot.labels} == {"ram [24 block RAMs]", "logic"}
    assert "not plain Yosys and ABC (logic)." in plot.footnote
    assert b"Area does not count" in draw(plot, ["svg"])["svg"]


def comparison(run, folder, row, before, after):
    old = folder([row("a", 900, 10) | before], name="old")
    new = folder([row("a", 900, 10) | after], name="new")
    result = run("compare", old, new, "--json")
    return result.exit_code, json.loads(result.stdout), run("compare", old, new, "--markdown").stdout


def test_a_lost_cross_check_is_a_regression_and_another_simulator_is_not(run, folder, row):
    status, _, text = comparison(run, folder, row, {"cross_checked": "icarus"}, {})
    assert (status, "cross-check is lost" in text) == (1, True)
    assert comparison(run, folder, row, {"cross_checked": "icarus"}, {"cross_checked": "verilator"})[0] == 0


def test_area_that_moved_into_block_ram_is_no_improvement(run, folder, row):
    status, found, text = comparison(run, folder, row, {"brams": 0}, {"area": 27, "brams": 24})
    assert (status, found["improvements"]) == (1, 0)
    assert has_line(text, "Area", "new: 24 block RAMs")


def test_area_that_vanished_with_an_undriven_net_is_a_regression(run, folder, row):
    status, found, _ = comparison(run, folder, row, {}, {"area": 27, "undriven_nets": 1})
    assert (status, found["changes"]) == (1, [])


def test_a_gain_in_speed_says_that_it_came_with_timing_repair(run, folder, row):
    _, found, text = comparison(run, folder, row, {}, row("a", 900, 8, repairs=2))
    assert found["changes"][0]["new_qualifiers"] == ["timing repair"]
    assert "changed from nothing to timing repair" in text
