"""LaTeX tables compile, and stay within a paper's column and page."""

import random
import re
import subprocess
from pathlib import Path

import pytest

from dse.report.tables.latex import latex
from dse.report.tables.tabular import Field, Listing

pytestmark = pytest.mark.needs("pdflatex")

RESULTS = Path(__file__).parents[3] / "results"
PRIOR_WORK = """\
Design,Reference,Technology,Area (kGE),Fmax (MHz),Throughput (Mbps),Power (µW)
Grøstl & co,first_2017,90 nm,14.13,36.5,1559,384†
50% smaller,"Smith et al., 2020",0.13 µm,9.2,-,412.5,-
† at 1.0 V
"""


def compiled(folder, texts, width_mm=122):
    """LaTeX's log of a document with these tables, on a page of Springer's proceedings."""
    size = rf"\setlength{{\textwidth}}{{{width_mm}mm}}\setlength{{\textheight}}{{193mm}}"
    body = "\n\\clearpage\n".join(texts)
    document = rf"\documentclass{{article}}\usepackage{{booktabs}}{size}\begin{{document}}{body}\end{{document}}"
    (folder / "paper.tex").write_text(document, encoding="utf-8")
    command = ["pdflatex", "-halt-on-error", "-draftmode", "paper.tex"]
    result = subprocess.run(command, cwd=folder, capture_output=True, input="", text=True, errors="replace")
    assert result.returncode == 0, result.stdout[-2000:]
    return result.stdout


def overflows(log):
    return re.findall(r"Overfull.*|Float too large.*", log)


@pytest.mark.parametrize(
    ("study", "has_prior_work", "options"),
    [
        ("blamka", False, []),
        ("blamka", True, ["--float"]),
        ("sha3-finalists", False, ["--float"]),
        ("sha3-finalists", True, []),
        ("blamka", True, ["--table-width", "88"]),
    ],
)
def test_every_default_table_of_a_stored_study_fits(run, csv_file, tmp_path, study, has_prior_work, options):
    sources = [RESULTS / study, *[csv_file(PRIOR_WORK)] * has_prior_work]
    assert run("report", *sources, "--format", "tex", "--out", tmp_path / "out", *options).exit_code == 0
    tables = {path.stem: path.read_text() for path in sorted((tmp_path / "out/tables").glob("*.tex"))}
    width_mm = int(options[1]) if "--table-width" in options else 122
    assert overflows(compiled(tmp_path, tables.values(), width_mm)) == []
    assert (r"\cite{first_2017}" in tables["osu018-figures"]) == has_prior_work
    if width_mm == 122:
        assert tables["osu018-figures"].count(r"\begin{tabular}") == 1


def test_tables_of_any_shape_fit(tmp_path):
    chance = random.Random(1)

    def text(longest):
        return "".join(chance.choices("aaeimtwWMG019_-(), =%", k=chance.randint(1, longest)))

    def column(rows):
        if chance.random() < 0.25:
            longest = chance.choice([8, 90])
            return Field(text(12), [text(longest) for _ in range(rows)], numeric=False)
        cells = [f"{chance.uniform(-1, 1) * 10 ** chance.randint(0, 7):,.{chance.randint(0, 3)}f}" for _ in range(rows)]
        return Field(f"{text(20)} (mW)", cells, bold={0})

    tables = []
    for index in range(24):
        rows, longest = chance.choice([1, 5, 70]), chance.choice([10, 40, 120])
        names = Field("Design", [text(longest) for _ in range(rows)], numeric=False)
        fields = [names, *(column(rows) for _ in range(chance.randint(1, 12)))]
        tables.append(latex(Listing("t", "Title", fields, legend="A note. " * 20), f"t{index}" * (index % 2) or None))
    assert overflows(compiled(tmp_path, tables)) == []
