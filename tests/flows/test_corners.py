"""A Liberty target times at one corner, and takes power at another."""

import re

import pytest
from fixtures.libraries import OSU018

pytestmark = [pytest.mark.needs("yosys", "sta", "osu018"), pytest.mark.in_process]

CONFIG = """
    architectures: [{name: sum, sources: sum.v, top: sum, clock: clk}]
    targets: [%s]
    constraints: {frequency: 20 MHz}
"""
BOTH = "{name: both, flow: yosys-sta, liberty: slow.lib, power_liberty: typical.lib}"


@pytest.fixture
def typical(project):
    project.write(
        "sum.v",
        "module sum (input clk, input [3:0] a, b, output reg [4:0] y);\nalways @(posedge clk) y <= a + b;\nendmodule",
    )
    text = OSU018.read_text()
    project.write("typical.lib", text)
    return text


def test_the_clock_is_the_slow_corners_and_the_power_the_typical_ones(project, typical):
    def doubled(table):
        return table[1] + re.sub(r"\d+\.\d+", lambda number: str(2 * float(number[0])), table[2])

    slow = re.sub(r"(cell_(?:rise|fall) ?\([^}]*?values)([^;]*)", doubled, typical)
    slow = re.sub(r"(cell_leakage_power|nom_voltage| voltage)( :[^;]*)", doubled, slow)
    project.write("slow.lib", slow)
    alone = [f"{{name: {name}, flow: yosys-sta, liberty: {name}.lib}}" for name in ("slow", "typical")]
    rows = {row["target"]: row for row in project.sweep(CONFIG % ", ".join([BOTH, *alone]), "--jobs", 1)}

    def figures(column):
        return [float(rows[target][column]) for target in ("both", "slow", "typical")]

    both, at_slow, at_typical = figures("fmax_mhz")
    assert both == at_slow < 0.7 * at_typical
    both, at_slow, _ = figures("area")
    assert both == at_slow
    both, at_slow, _ = figures("leakage_mw")
    assert both == pytest.approx(at_slow / 2, rel=0.01)
    both, at_slow, at_typical = figures("dynamic_mw")
    assert both == pytest.approx(at_typical, rel=0.01)
    assert both < 0.8 * at_slow
    project.dse("explain", rows["both"]["run_id"], "--from", "out")


def test_a_corner_without_one_of_the_cells_is_refused(project, typical):
    project.write("slow.lib", typical.replace("cell (XOR2X1)", "cell (ODD)"))
    (row,) = project.sweep(CONFIG % BOTH, status=1)
    assert "`power_liberty` lacks the cells ODD" in row["note"]
