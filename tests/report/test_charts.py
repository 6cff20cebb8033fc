"""What the charts hold, and how they are exported."""

import re
from dataclasses import replace

import pytest

from dse.analysis.findings import analyze
from dse.analysis.load.table import load_table, with_trials
from dse.analysis.question import Question
from dse.report.charts import figures
from dse.report.charts.chart import Bar, Bars
from dse.report.charts.progress import by_search
from dse.report.outline import sections
from dse.report.style import Style


def charts_of(path):
    table = with_trials(load_table(path))
    [found] = analyze(table, Question()).targets
    return {chart.name: chart for each in sections(found, by_search(table.trials), Style()) for chart in each.charts}


def test_an_area_delay_curve_joins_the_unbeaten_trials_of_all_of_a_design_s_rows(folder, row):
    rows = [row("a", 300, 4), row("a", 100, 10, constraint="100 MHz"), row("once", 50, 5)]
    trials = [row("a", area, period, trial=1) for area, period in ((200, 5), (250, 8), (300, 4), (200, 5))]
    trials += [row("a", 1, 1, status="verify-failed"), {"design": "a", "target": "asic", "constraint": "adaptive"}]
    beaten, curve, _, reported = charts_of(folder(rows, [*trials, *rows[1:]]))["area-delay"].series
    assert (curve.name, curve.points) == ("a", [(4, 300), (5, 200), (10, 100)])
    assert (beaten.points, beaten.line) == ([(8, 250)], None)
    assert sorted(reported.points) == [(4, 300), (10, 100)]
    assert "5 ns, 200 MHz, 200 GE" in curve.hover[1]


def test_many_designs_get_several_charts_of_curves_and_single_trials_none(folder, row):
    rows = [row(f"d{n}", 100 + n, 4) for n in range(9)]
    assert "area-delay" not in charts_of(folder(rows, rows))
    charts = charts_of(folder(rows, rows + [row(f"d{n}", 50, 8) for n in range(9)]))
    names = [each.name for name in ("area-delay", "area-delay-2") for each in charts[name].series if each.line]
    assert names == [f"d{n}" for n in range(9)]


def test_only_lines_that_run_together_differ_in_width(folder, row):
    rows = [row(f"c(N={n})", 100 * n**2, 12 / n, param_N=n) for n in (1, 2, 3)]
    widths = {line.name: line.wider for line in charts_of(folder(rows))["effect-N"].series}
    assert widths == {"Fmax": 3.5, "Throughput": 0, "Latency": 0, "Area": 0}


@pytest.mark.filterwarnings("error:Glyph")
def test_figures_drawn_side_by_side_are_those_drawn_in_turn_in_any_script(monkeypatch):
    chart = Bars("bars", "Area", "", "Area (GE)", [Bar("Grøstl Стрибог", 1, "1", "#000000")])
    charts = [replace(chart, axis_title=f"Area {n}") for n in range(6)]
    monkeypatch.setattr(figures, "usable_cores", lambda: 2)
    drawn = figures.draw_all(charts, ["svg", "pdf"])
    assert drawn[4] == figures.draw(charts[4], ["svg", "pdf"]) != drawn[3]
    assert b"/FontFile2" in drawn[4]["pdf"]
    assert set(re.findall(r'id="(DejaVu[\w-]+)-\w+"', drawn[4]["svg"].decode())) == {"DejaVuSans", "DejaVuSans-Latin"}
