"""From a report and a pattern to a figure, or to a message that says why there is none."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dse.config.study import load_study
from dse.engine.plan import Failure, UnreadableReport
from dse.flows.external.figures import Figure, FigureReader, shortest_period_ns
from dse.model.row import Row

SLACK = r"slack \(\w+\)\s+(\S+)"


def read(column, pattern, report, area_unit="um2", time_unit="ns", **keys):
    reader = FigureReader({column: Figure(file="a.rpt", match=pattern, **keys)}, area_unit, time_unit)
    return reader.read({"a.rpt": report}).number(column)


@pytest.mark.parametrize(
    ("column", "pattern", "report", "keys", "value"),
    [
        ("slack_ns", SLACK, "slack (VIOLATED)  -0.25\r\n", {}, -0.25),
        ("slack_ns", SLACK, "slack (MET) 250", {"unit": "ps"}, 0.25),
        ("slack_ns", SLACK, "slack (MET) 250", {"time_unit": "ps"}, 0.25),
        ("slack_ns", SLACK, "slack (MET) 0.25", {"time_unit": "ps", "unit": "ns"}, 0.25),
        ("slack_ns", r"Slack:= +(\S+)", "Slack:=  -128 ps", {}, -0.128),
        ("slack_ns", SLACK, "slack (MET) 3.0\nslack (VIOLATED) -1.5\nslack (MET) 2", {}, -1.5),
        ("slack_ns", SLACK, "slack (MET) INF\nslack (MET) 2", {}, 2),
        ("slack_ns", SLACK, "slack (MET) -0.00", {}, 0),
        ("dynamic_mw", r"Power += (\S+ \w+)", "Power  = 108.65 uW", {}, 0.10865),
        ("dynamic_mw", r"Power += (\S+)", "Power  = 1.5e+03 nW (100%)", {}, 0.0015),
        ("fmax_mhz", r"fmax (\S+)", "fmax 1.25GHz", {}, 1250),
        ("area", r"area (\S+)", "area 0.002", {"unit": "mm²"}, 2000),
        ("area", r"area (\S+)", "area 1500", {"unit": "GE", "area_unit": "kGE"}, 1.5),
        ("area", r"area (\S+)", "area 12.5\narea 12.50", {}, 12.5),
        ("area", r"area (\S+)", "area 1\narea 2", {"take": "last"}, 2),
        ("luts", r"LUT\d +(\d+)", "LUT2 3\nLUT4 4", {"take": "sum"}, 7),
        ("luts", r"LUTs: (\S+)", "LUTs: 21,570 out of 63,400", {}, 21570),
    ],
)
def test_a_figure_is_converted_once(column, pattern, report, keys, value):
    assert read(column, pattern, report, **keys) == pytest.approx(value)


@pytest.mark.parametrize(
    "report",
    [
        "slack (VIOLATED) 0.00",
        "slack (VIOLATED) -0.00",
        "slack (MET) 1.00\nslack (VIOLATED: increase significant digits) 0.00",
    ],
)
def test_a_miss_that_is_rounded_to_zero_is_a_miss(report):
    assert 10 < round(shortest_period_ns(Row(slack_ns=read("slack_ns", SLACK, report)), 10), 4) < 10.001


@pytest.mark.parametrize(
    ("column", "pattern", "report", "keys", "words"),
    [
        ("area", r"area (\S+)", "", {}, "matches nothing in a.rpt"),
        ("area", r"area (\S+)", "area 1\narea 2", {}, "different numbers in a.rpt (1, 2)"),
        ("area", r"area (\S+)", "area undefined", {}, "no number"),
        ("area", r"area (\S+)", "area nan", {}, "no number"),
        ("area", r"area (\S+)", "area 1e999", {}, "no number"),
        ("area", r"area (\S*)", "area ", {}, "no number"),
        ("area", r"area (\S+)", "area 12,5", {}, "no number"),
        ("area", r"area (\S+)", "area -3", {}, "cannot be negative"),
        ("area", r"area (\d+)", "area 1,632", {}, "only a part"),
        ("area", r"area ([\d.]+)", "area 1.5e+04", {}, "only a part"),
        ("area", r"area.*(\d+)", "area 125", {}, "only a part"),
        ("slack_ns", r"([\d.]+) +slack", "  -0.25  slack", {}, "only a part"),
        ("slack_ns", r"slack\D+([\d.]+)", "slack:-0.25", {}, "only a part"),
        ("slack_ns", SLACK, "slack (MET) 1,250", {}, "no number"),
        ("slack_ns", SLACK, "slack (MET) 25 ps", {"unit": "ns"}, "in ps and not in ns"),
        ("slack_ns", SLACK, "Path Type: min\nslack (MET) 0.1\nPath Type: max\nslack (MET) 3", {}, "different numbers"),
        ("luts", r"LUTs (\S+)", "LUTs 2.5", {}, "no whole number"),
    ],
)
def test_a_figure_in_doubt_is_refused(column, pattern, report, keys, words):
    with pytest.raises(UnreadableReport) as refusal:
        read(column, pattern, report, **keys)
    assert words in str(refusal.value)
    assert pattern in str(refusal.value)


@pytest.mark.parametrize("slack", ["INF", "1e+39", "10", "250"])
def test_a_slack_of_a_whole_period_is_no_timing(slack):
    with pytest.raises(Failure, match="no path is timed"):
        shortest_period_ns(Row(slack_ns=read("slack_ns", SLACK, f"slack (MET) {slack}")), 10)


@given(st.lists(st.integers(-99_999, 99_999).filter(bool), min_size=1), st.sampled_from(["ps", "ns"]))
def test_the_worst_path_counts_in_any_unit(slacks_ps, unit):
    lines = [f"slack (X) {slack if unit == 'ps' else slack / 1000}" for slack in slacks_ps]
    assert read("slack_ns", SLACK, "\n".join(lines), unit=unit) == pytest.approx(min(slacks_ps) / 1000)


DC_AREA = """\
Number of cells:                           61
Combinational area:                 88.312000
Noncombinational area:             144.704000
Net Interconnect area:      undefined  (No wire load specified)

Total cell area:                   233.016000
Total area:                 undefined
"""
DC_TIMING = """\
  Path Group: clk
  Path Type: max
  data required time                                 4.9612
  data arrival time                                 -5.0862
  -----------------------------------------------------------
  slack (VIOLATED)                                  -0.1250

  Path Group: outputs
  Path Type: max
  slack (MET)                                        2.5000
"""
GENUS_AREA = """\
============================================================
  Generated by:           Genus(TM) Synthesis Solution 21.14-s082_1
  Module:                 sum8
============================================================

Instance Module  Cell Count  Cell Area  Net Area   Total Area   Wireload
--------------------------------------------------------------------------
sum8                     61    233.016    40.250      273.266 <none> (D)
  adder  add_W8          30     88.312    20.000      108.312 <none> (D)
  (D) = wireload is default in technology library
"""
GENUS_TIMING = """\
Path 1: VIOLATED (-125 ps) Setup Check with Pin q_reg[7]/CK->D
          Group: clk
     Startpoint: (R) q_reg[0]/CK
             Setup:-      39
     Required Time:=    4961
         Data Path:-    5086
             Slack:=    -125
"""


@pytest.mark.parametrize(
    ("target", "area", "timing"), [("design-compiler", DC_AREA, DC_TIMING), ("genus", GENUS_AREA, GENUS_TIMING)]
)
def test_the_patterns_of_the_examples(target, area, timing):
    study = load_study(Path(__file__).parents[3] / "examples/scripts/dse.yaml", (), (target,))
    options = study.targets[0].options
    row = FigureReader(options.figures, options.area_unit).read({"area.rpt": area, "timing.rpt": timing})
    assert (row.area, row.area_unit, row.slack_ns) == (233.016, "um2", -0.125)
