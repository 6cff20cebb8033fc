"""The files of a report: they exist for any table, and users' names stay text in them."""

import csv
import json
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from dse.analysis.findings import analyze
from dse.analysis.load.table import load_table, with_trials
from dse.analysis.question import Question
from dse.report import write_report
from dse.report.charts.figures import draw
from dse.report.charts.progress import by_search
from dse.report.outline import sections
from dse.report.style import Style
from dse.report.tables.latex import latex_text

NAMES = ["=SUM(A1)", r"[a]_b & 5% #1 $\x{$ ~^--", "<b>x</b>|*y* `z` &amp;"]


@pytest.fixture
def exported(run, folder, row):
    path = folder([row(name, 100 + index, 10, 1, target="../odd") for index, name in enumerate(NAMES)])
    assert run("report", path, "--format", "md", "--format", "tex", "--format", "csv").exit_code == 0
    return path / "tables"


def test_names_stay_text_in_markdown(exported):
    tokens = MarkdownIt().enable("table").parse((exported / "odd-figures.md").read_text())
    cells = [token.children for token in tokens if token.type == "inline"]
    assert {child.type for cell in cells for child in cell} == {"text"}
    assert set(NAMES) <= {cell[0].content for cell in cells if cell}


def test_names_stay_text_in_csv(exported):
    with (exported / "rows.csv").open() as file:
        assert [record["design"] for record in csv.DictReader(file)] == ["'=SUM(A1)", *NAMES[1:]]
    assert [row.design for row in load_table(exported / "rows.csv").rows] == NAMES


def test_names_stay_text_in_latex(exported):
    escaped = r"{[}a{]}\_b \& 5\% \#1 \$\textbackslash{}x\{\$ \textasciitilde{}\textasciicircum{}-{}-"
    assert latex_text(NAMES[1]) == escaped
    text = (exported / "odd-figures.tex").read_text()
    assert f"\n{escaped} & 101 & 100 & " in text
    assert text.index(r"\toprule") < text.index(r"\midrule") < text.index(r"\bottomrule")


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not on PATH")
def test_the_latex_compiles(exported):
    inputs = "\n\n".join(rf"\input{{{path.name}}}" for path in exported.glob("*.tex"))
    document = rf"\documentclass{{article}}\usepackage{{booktabs}}\begin{{document}}{inputs}\end{{document}}"
    (exported / "paper.tex").write_text(document)
    result = subprocess.run(["pdflatex", "-halt-on-error", "paper.tex"], cwd=exported, capture_output=True, input=b"")
    assert result.returncode == 0, result.stdout


def test_every_kind_of_chart_exports_to_every_format_and_repeatably(folder, row):
    rows = [
        row(name, 100 * index, 12 - index, index, dynamic_mw=index, clock_mw=0.5, explored=index, param_N=name)
        for index, name in enumerate(NAMES, 1)
    ]
    path = folder(rows, [item | {"trial": trial} for item in rows for trial in (1, 2)])
    [found] = analyze(load_table(path), Question()).targets
    charts = [
        chart
        for section in sections(found, by_search(with_trials(load_table(path)).trials), Style())
        for chart in section.charts
    ]
    kinds = {chart.name.split("-")[0]: chart for chart in charts}
    assert list(kinds) == ["growth", "front", "effect", "bars", "power", "space", "search"]
    for chart in kinds.values():
        files = draw(chart, ["svg", "png", "pdf"])
        assert files["png"].startswith(b"\x89PNG")
        assert files["pdf"].startswith(b"%PDF")
        assert ElementTree.fromstring(files["svg"]).tag.endswith("svg")
        assert b"=SUM(A1)" in files["svg"] or chart.name.startswith("growth")
    assert draw(chart, ["svg", "png", "pdf"]) == files


def test_design_points_share_one_search_trace(folder, row):
    rows = [row("a", 100, 10, constraint="MinArea"), row("a", 200, 5, constraint="MaxSpeed")]
    periods = {1: 8, 2: 10, 3: 5}
    path = folder(rows, [row("a", 1, period, constraint="design points", trial=n) for n, period in periods.items()])
    [found] = analyze(load_table(path), Question()).targets
    best_so_far, dots = sections(found, by_search(with_trials(load_table(path)).trials), Style())[-1].charts[0].series
    assert dots.points == [(1, 125), (2, 100), (3, 200)]
    assert best_so_far.points == [(1, 125), (2, 125), (3, 200)]


def test_a_csv_is_reported_under_results_and_not_beside_itself(run, csv_file, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    written = json.loads(run("report", csv_file("design,area\na,1\nb,2\n", "My paper.csv"), "--json").stdout)
    assert written["report"] == "results/my-paper/report.html"
    assert {name.rsplit(".")[-1] for name in written["files"]} == {"svg", "png", "pdf", "md", "tex", "csv"}
    assert all((tmp_path / name).stat().st_size for name in written["files"])


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"status": "error", "area": None, "period_ns": None, "power_mw": None}, "Nothing to rank"),
        ({"status": "untimed", "period_ns": None, "power_mw": None}, "Nothing to rank"),
        ({"bits": None, "cycles": None}, "No throughput figures"),
        ({"power_mw": None}, "No power figures"),
        ({"area": 0}, "Every area is 0"),
        ({"area": None, "area_unit": None}, "No area figures"),
    ],
)
@pytest.mark.parametrize("count", [1, 3])
def test_thin_tables_get_a_report(run, folder, row, change, words, count):
    path = folder([row(f"d{n}", **{"area": 100, "period_ns": 10, "power_mw": 1} | change) for n in range(count)])
    assert words in write_report(path).read_text()
    assert words in run("analyze", path).stdout


def test_the_report_after_a_sweep_loads_no_heavy_library(folder, study):
    code = (
        "import sys, pathlib, dse.report; dse.report.write_report(pathlib.Path(sys.argv[1]));"
        "print(*{'pandas', 'numpy', 'matplotlib'} & set(sys.modules))"
    )
    result = subprocess.run([sys.executable, "-c", code, folder(*study(6))], capture_output=True, text=True, check=True)
    assert result.stdout.strip() == ""
