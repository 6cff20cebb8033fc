"""A module with a Liberty file of its own is a hard macro on an ASIC, and its model everywhere else."""

import shutil

import pytest
from conftest import ROOT

pytestmark = pytest.mark.needs("sta", "osu018")

CONFIG = """
architectures:
  - {name: line, sources: [delay_line.%s, ram16x8.v], top: delay_line, clock: clk, macros: {ram16x8: ram16x8.lib},
     model: {file: model.py, function: plus_one, inputs: d, outputs: q, latency: 17}}
targets: [osu018]
constraints: %s
"""
FIXED = "{frequency: 100 MHz}"


@pytest.fixture(autouse=True)
def example(project):
    shutil.copytree(ROOT / "examples" / "macro", project.folder, dirs_exist_ok=True)


def edit(project, name, old, new):
    text = (project.folder / name).read_text()
    assert old in text
    project.write(name, text.replace(old, new))


def test_its_area_delay_and_energy_count(project, measure):
    (row,) = measure(CONFIG % ("v", FIXED))
    assert (row["status"], row["verified"], row["ffs"], row["activity_coverage"]) == ("met", "netlist", "4", "1")
    assert 6000 < float(row["area_um2"]) < 7500 and 2.3 < float(row["period_ns"]) < 3.5

    edit(project, "ram16x8.lib", "area : 6000", "area : 7000")
    edit(project, "ram16x8.lib", 'values ("2")', 'values ("2.5")')
    edit(project, "ram16x8.lib", 'values ("8")', 'values ("18")')
    edit(project, "ram16x8.lib", "cell_leakage_power : 1000", "cell_leakage_power : 3000")
    (changed,) = measure(CONFIG % ("v", FIXED))
    growth = {
        name: float(changed[name]) - float(row[name]) for name in ("area_um2", "period_ns", "clock_mw", "leakage_mw")
    }
    assert growth == pytest.approx({"area_um2": 1000, "period_ns": 0.5, "clock_mw": 1, "leakage_mw": 0.002}, rel=0.01)


def test_behind_a_gated_clock_in_systemverilog_and_through_timing_repair(project, bench):
    edit(project, "delay_line.v", ".clk(clk)", ".clk(clk | !address[3] & rst)")
    hdl = (project.folder / "delay_line.v").read_text() + (project.folder / "ram16x8.v").read_text()
    bench.load(hdl.replace("delay_line", "top"), "clock: clk, macros: {ram16x8: ram16x8.lib}", suffix=".sv")
    made = bench.implement("plain", repairs=1)
    netlist = bench.text(made.files["netlist.v"])
    assert netlist.count("ram16x8 ") == 1 and ".clk(clk)" not in netlist and made.figures.ffs == 4
    assert made.period_ns > 2.3


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (
            "bit_width : 4; bit_from : 3",
            "bit_width : 5; bit_from : 4",
            "address is an input of width 4 in the model, and",
        ),
        ("cell (ram16x8)", "cell (ram)", "the Liberty file of the macro ram16x8 has no cell of that name"),
        ("timing_type : rising_edge;", "timing_type : rising_edge; } no (", "ram16x8.lib"),
    ],
)
def test_a_file_that_does_not_fit_is_refused(project, measure, old, new, message):
    edit(project, "ram16x8.lib", old, new)
    (row,) = measure(CONFIG % ("v", FIXED))
    assert (row["status"], row["area"]) == ("error", "") and message in row["note"]
