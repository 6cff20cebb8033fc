"""Power in a simulation by steps: the same as by cycles for the same circuit, and less where a clock is gated."""

import pytest
from fixtures import clocked_designs as designs

pytestmark = pytest.mark.needs("sta", "osu018")

ENABLED = """
module top (input clk, spare, rst, en, input [15:0] d, output reg [15:0] q);
  always @(posedge clk) if (rst) q <= 0; else if (en) q <= q + d;
endmodule"""
BY_HAND = f"""{designs.GATE}
module top (input clk, spare, rst, en, input [15:0] d, output reg [15:0] q);
  wire gated;
  gate u (clk, en | rst, gated);
  always @(posedge gated) q <= rst ? 0 : q + d;
endmodule"""
DRIVER = """
def drive(bench, rng):
    total = 0
    for cycle in range(200):
        d, en = rng.getrandbits(16), cycle % 8 == 0
        bench.expect(bench.step(d=d, en=en)["q"], total, "q")
        total = (total + d * en) % 65536
"""
BENCH = """
module tb;
  reg clk = 0, rst = 1, en = 1;
  reg [15:0] d = 0, total;
  wire [15:0] q;
  top dut (clk, 1'b0, rst, en, d, q);
  always #5 clk = !clk;
  always @(posedge clk) total <= rst ? 0 : total + d;
  initial begin
    repeat (100) begin
      @(negedge clk) #2 if (!rst && q !== total) $fatal(1, "wrong");
      {rst, d} = {1'b0, 16'($random)};
    end
    $finish;
  end
endmodule"""


@pytest.fixture
def rows(project, measure):
    project.write("enabled.v", ENABLED)
    project.write("by_hand.v", BY_HAND)
    project.write("model.py", DRIVER)
    project.write("tb.v", BENCH)

    def of(*architectures, target="osu018", strategy="area"):
        listed = [f"{{name: d{n}, top: top, {keys}}}" for n, keys in enumerate(architectures)]
        constraints = f"{{frequency: 100 MHz, strategy: {strategy}}}"
        found = measure(f"architectures: [{', '.join(listed)}]\ntargets: [{target}]\nconstraints: {constraints}")
        found = [row for row in found if row["strategy"] == strategy]
        assert [(row["status"], row["verified"]) for row in found] == [("met", "netlist")] * len(architectures), found
        return [{name: float(row[name]) for name in ("power_mw", "glitch_mw", "clock_mw", "ffs")} for row in found]

    return of


DRIVEN = "model: {file: model.py, driver: drive}"


@pytest.mark.needs("iverilog")
@pytest.mark.parametrize("stimulus", [DRIVEN, "testbench: {sources: tb.v, top: tb}"], ids=["driver", "bench"])
def test_steps_give_the_power_that_cycles_give(rows, stimulus):
    """A second clock that nothing takes makes the same circuit one that is simulated by steps."""
    keys = f"sources: enabled.v, {stimulus}"
    by_cycles, by_steps = rows(f"{keys}, clock: clk", f"{keys}, clocks: [clk, spare]")
    assert by_steps == pytest.approx(by_cycles, rel=0.02)
    assert by_cycles["glitch_mw"] > 0


def test_a_gated_clock_draws_only_while_it_runs(rows):
    free, by_hand = rows(*(f"sources: {file}, clock: clk, {DRIVEN}" for file in ("enabled.v", "by_hand.v")))
    (inserted,) = rows(f"sources: enabled.v, clock: clk, {DRIVEN}", strategy="clock-gating")
    assert free["ffs"] == by_hand["ffs"] == inserted["ffs"] == 16
    assert free["clock_mw"] / 8 < by_hand["clock_mw"] < free["clock_mw"] / 3
    assert inserted["clock_mw"] == pytest.approx(by_hand["clock_mw"], rel=0.1)


@pytest.mark.parametrize("library", ["nangate45_typ", pytest.param("sky130hd_tt", marks=pytest.mark.slow)])
def test_a_library_with_a_clock_gate_gets_that(rows, reference, library):
    target = f"{{name: own, flow: yosys-sta, liberty: {reference(f'liberty/{library}.lib.gz')}}}"
    keys = f"sources: enabled.v, clock: clk, {DRIVEN}"
    (free,), (gated,) = (rows(keys, target=target, strategy=strategy) for strategy in ("plain", "clock-gating"))
    assert gated["clock_mw"] < free["clock_mw"] / 2
