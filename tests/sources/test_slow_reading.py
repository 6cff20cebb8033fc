"""A table that nested loops compute goes to slang, as Yosys's own reader takes minutes over it."""

import json

import pytest

from dse.config.study import load_study
from dse.sources.verilog.choice import is_slow_in_yosys

ONES = """
    module ones #(parameter W = 7) (input clk, input [W-1:0] a, output [3:0] y);
      reg [3:0] count [0:2**W-1];
      integer i, b;
      always @* for (i = 0; i < 2**W; i = i + 1) begin
        count[i] = 0;
        for (b = 0; b < W; b = b + 1) count[i] = count[i] + i[b];
      end
      assign y = count[a];
    endmodule
    """
RAM = """
    module ones #(parameter W = 7) (input clk, input [W-1:0] a, output [3:0] y);
      reg [3:0] count [0:2**W-1];
      integer i, b;
      initial for (i = 0; i < 2**W; i = i + 1) count[i] = 0;
      always @(posedge clk) for (i = 0; i < 2; i = i + 1) for (b = 0; b < 2; b = b + 1) count[a + i] <= b;
      assign y = count[a];
    endmodule
    """


def write(project, source, width, keys=""):
    project.write("ones.v", source)
    design = f"{{name: ones, sources: ones.v, top: ones, parameters: {{W: {width}}}, {keys}}}"
    return project.write("dse.yaml", f"architectures: [{design}]\ntargets: [ecp5]\n")


@pytest.mark.parametrize(("source", "width", "is_slow"), [(ONES, 7, True), (ONES, 6, False), (RAM, 7, False)])
def test_only_a_large_computed_table_is_slow(project, source, width, is_slow):
    (design,) = load_study(write(project, source, width)).designs()
    assert is_slow_in_yosys(design) == is_slow


@pytest.mark.in_process
def test_the_table_has_the_values_that_were_written(project):
    project.write("model.py", "def f(a):\n    return a.bit_count()\n")
    source = ONES.replace("input clk, ", "").replace("count[i] = 0;", "count[i] = a[0] & 0;")
    write(project, source, 7, "model: {file: model.py, function: f, inputs: a, outputs: y}")
    assert json.loads(project.dse("verify", "--json").stdout)["rows"][0]["verified"] == "rtl"
