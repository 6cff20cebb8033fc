"""Area comes back where there is slack, and the library's adders take the place of gates."""

import random
import subprocess
import sys

import pytest
from fixtures.libraries import OSU018

from dse.liberty.cells import Cell, CellPin, FlipFlop
from dse.liberty.summarise import summarise

MULTIPLY_ADD = """
module mac (input clk, input [7:0] a, b, input [15:0] c, output reg [15:0] y);
  always @(posedge clk) y <= a * b + c;
endmodule
"""
MODEL = "def mac(a, b, c):\n    return (a * b + c) & 0xFFFF\n"


def config(project, target, constraints):
    project.write("mac.v", MULTIPLY_ADD)
    project.write("mac.py", MODEL)
    return f"""
architectures:
  - {{name: mac, sources: [mac.v], top: mac, clock: clk,
      model: {{file: mac.py, function: mac, inputs: [a, b, c], outputs: y, latency: 1}}}}
targets: [{target}]
constraints: {constraints}
"""


def netlist_of(project, row):
    project.dse("export", row["run_id"], "--from", "out", "--out", row["run_id"])
    return next((project.folder / row["run_id"]).rglob("netlist.v")).read_text()


def proven(project, measure, ports, lines, strategy):
    """The repaired netlist of a module with these lines, once Yosys has proved the two equal."""
    source = project.write("written.v", "\n".join([f"module written ({ports});", *lines, "endmodule"]))
    (row,) = measure(f"""
architectures: [{{name: written, sources: [written.v], top: written}}]
targets: [{{name: osu018, strategies: [{strategy}]}}]
constraints: {{search: adaptive, objective: throughput-per-area, budget: 2}}
""")
    assert row["repairs"] == "1"
    netlist = project.write("mapped.v", netlist_of(project, row))
    proof = project.write(
        "proof.ys",
        f"read_liberty -ignore_miss_func {OSU018}; read_verilog {netlist} {source}\n"
        "miter -equiv -flatten -make_assert written dse_dut miter; hierarchy -top miter; flatten\n"
        "sat -verify -prove-asserts miter\n",
    )
    subprocess.run([sys.executable, "-m", "dse.sources.yosys", "-s", proof], check=True, capture_output=True)
    return netlist.read_text()


@pytest.mark.needs("sta", "osu018")
class TestOnOsu018:
    def test_the_default_search_is_nearly_as_fast_as_mapping_all_for_speed_and_much_smaller(self, project, measure):
        targets = "osu018, {name: fast, base: osu018, strategies: [fastest]}"
        default, fast = measure(config(project, targets, "{search: adaptive}"))
        assert (default["verified"], default["repairs"], default["trials"]) == ("netlist", "1", "2")
        assert float(default["fmax_mhz"]) > 0.94 * float(fast["fmax_mhz"])
        assert float(default["area"]) < 0.8 * float(fast["area"])

    def test_adder_cells_are_repaired_verified_powered_and_explained(self, project, measure):
        (row,) = measure(config(project, "{name: osu018, strategies: [lean-cells]}", "{search: adaptive}"))
        mapped, repaired = project.table("out/trials.csv")
        assert float(repaired["fmax_mhz"]) > 1.05 * float(mapped["fmax_mhz"])
        assert (row["repairs"], row["verified"]) == ("1", "netlist")
        assert float(row["glitch_mw"]) > 0
        assert netlist_of(project, row).count("FAX1 ") > 30
        assert "FAX1" in project.dse("explain", row["run_id"], "--from", "out").stdout

    def test_the_least_area_has_adder_cells_and_is_below_that_of_gates(self, project, measure):
        gates = "{name: gates, base: osu018, strategies: [area], dont_use: [FAX1, HAX1]}"
        cells, without = measure(config(project, f"osu018, {gates}", "{design_points: [MinArea]}"))
        assert cells["verified"] == without["verified"] == "netlist"
        assert float(cells["area"]) < 0.95 * float(without["area"])
        assert "FAX1" not in netlist_of(project, without)

    def test_a_fixed_clock_takes_no_more_area_than_it_needs(self, project, measure):
        slow, middling, beyond = measure(config(project, "osu018", "{frequency: [100 MHz, 355 MHz, 2000 MHz]}"))
        assert [row["status"] for row in (slow, middling, beyond)] == ["met", "met", "missed"]
        assert (slow["strategy"], beyond["strategy"]) == ("for-clock", "fastest")
        assert float(slow["area"]) < float(middling["area"]) < float(beyond["area"])
        assert "FAX1" in netlist_of(project, slow)

    def test_adders_with_inverted_inputs_and_outputs_keep_their_function(self, project, measure):
        """Yosys's `extract_fa` got an odd number of inversions wrong until 0.51, so a proof watches it."""
        rng = random.Random(1)
        bits, lines = [f"x[{n}]" for n in range(8)], []
        for n in range(60):
            a, b, c = rng.sample(bits[-12:], 3)
            p, q, r, s, t = rng.choices(["", "~"], k=5)
            majority = f"{p}{a} & {q}{b} | {p}{a} & {r}{c} | {q}{b} & {r}{c}"
            total, carry = rng.choice([(f"{a} ^ {b} ^ {c}", majority), (f"{a} ^ {b}", f"{p}{a} & {q}{b}")])
            lines.append(f"wire s{n} = {s}({total}), c{n} = {t}({carry}); assign y[{2 * n} +: 2] = {{s{n}, c{n}}};")
            bits += [f"s{n}", f"c{n}"]
        netlist = proven(project, measure, "input [7:0] x, output [119:0] y", lines, "lean-cells")
        assert min(netlist.count(cell) for cell in ("FAX1 ", "HAX1 ")) > 10

    def test_booth_encoding_keeps_products_of_any_sign_and_width(self, project, measure):
        rng = random.Random(1)
        lines = []
        for n in range(12):
            sign = ("", "$signed")[n % 2]
            a, b = (f"{sign}(x[{low} +: {rng.randint(4, 5)}])" for low in (0, 5))
            addend = rng.choice(["", f" + {sign}(x[9:2])", f" - {sign}(x[6:1])"])
            lines.append(f"wire [{rng.randint(7, 13)}:0] p{n} = {a} * {b}{addend}; assign y[{14 * n} +: 14] = p{n};")
        assert "FAX1 " in proven(project, measure, "input [9:0] x, output [167:0] y", lines, "lean-booth")


def gate(area, inputs, **outputs):
    pins = {pin: CellPin("input") for pin in inputs}
    return Cell(pins | {pin: CellPin("output", function) for pin, function in outputs.items()}, area=area)


def flip_flop(area, inputs, next_state):
    pins = {pin: CellPin("input") for pin in ("CK", *inputs)} | {"Q": CellPin("output", "IQ")}
    return Cell(pins, FlipFlop(["IQ", "IQN"], "CK", next_state), area)


@pytest.mark.parametrize(("scale", "wins"), [(0.9, True), (1.1, False)])
def test_adders_and_enables_are_used_only_where_they_are_smaller_than_gates(scale, wins):
    cells = {
        "NAND": gate(1, "AB", Y="!(A & B)"),
        "BUF": gate(1, "A", Y="A"),
        "MUX": gate(3, "ABS", Y="A & !S | B & S"),
        "FA": gate(7 * scale, "XYZ", CO="X & Y | Z & (X | Y)", S="X ^ Y ^ Z"),
        "INVERTING_FA": gate(2, "XYZ", CO="!(X & Y | Z & (X | Y))", S="!(X ^ Y ^ Z)"),
        "DFF": flip_flop(5, "D", "D"),
        "EDFF": flip_flop(8 * scale, "DE", "D & E | IQ & !E"),
    }
    summary = summarise(cells, [], 1)
    found = {kind: (adder.cell, adder.sum, adder.carry) for kind, adder in summary.adders.items()}
    assert found == ({"full": ("FA", "S", "CO")} if wins else {})
    assert summary.dont_use == ([] if wins else ["EDFF"])
