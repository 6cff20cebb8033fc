"""A tool that is given the sources and no option at all builds the design's very circuit."""

import json
import subprocess

import pytest

pytestmark = [pytest.mark.in_process, pytest.mark.needs("iverilog")]

TOOL = """
import json, shutil
shutil.copytree(".", {{ settings.copy | tojson }}, dirs_exist_ok=True)
groups = [{% for each in source_groups %}{{ [each.language, each.library, each.files] | tojson }},{% endfor %}]
json.dump([{{ top | tojson }}, groups], open({{ (settings.copy ~ "/given.json") | tojson }}, "w"))
print("slack 1")
"""


@pytest.fixture
def given(project, measure):
    """Measures an architecture, and gives the tool's top and groups of sources. Its folder is copied to `run`."""

    def run(keys, status="met"):
        project.write("tool.py.j2", TOOL)
        (row,) = measure(f"""
            architectures: [{{name: it, top: top, {keys}}}]
            targets:
              - {{name: mine, flow: script, files: tool.py.j2, command: [python3, tool.py],
                 settings: {{copy: "{project.folder / "run"}"}},
                 figures: {{slack_ns: {{file: run.log, match: 'slack (.+)'}}}}}}
            constraints: {{frequency: 100 MHz}}
            """)
        assert row["status"] == status, row["note"]
        return json.loads((project.folder / "run/given.json").read_text()) if status == "met" else row["note"]

    return run


def shown(project, top, groups, port="y", *options):
    """What Icarus shows at an output."""
    project.write(
        "run/probe.v", f'module probe; {top} dut (.a(8\'d0)); initial #1 $display("%0d", dut.{port}); endmodule'
    )
    files = [name for _, _, names in groups for name in names]
    folder = project.folder / "run"
    subprocess.run(
        ["iverilog", "-g2012", *options, "-s", "probe", "-o", "probe", *files, "probe.v"], cwd=folder, check=True
    )
    return int(subprocess.check_output(["vvp", "-n", "probe"], cwd=folder).split()[-1])


@pytest.mark.parametrize("options", [(), ("-u",)], ids=["one unit", "a unit for each file"])
def test_parameters_defines_includes_and_memories(project, given, options):
    project.write("rtl/macros.v", "`define HUNDREDS 300\n")
    project.write("inc/deep/offset.vh", "localparam OFFSET = 20;\n")
    project.write("rtl/table.hex", "04\n05\n")
    project.write(
        "rtl/leaf.v",
        """
        module leaf (output [15:0] y);
        `ifdef SYNTHESIS
        `ifdef FAST
          assign y = `FAST + `HUNDREDS;
        `endif
        `endif
        endmodule""",
    )
    project.write(
        "rtl/top.v",
        """
        module top #(parameter A = 1, B = A + 1, parameter MODE = "off", parameter FILE = "")
          (input [7:0] a, output [15:0] y);  // my own words
          `include "deep/offset.vh"
          reg [7:0] rom [0:1];
          initial $readmemh(FILE, rom);
          wire [15:0] below;
          leaf leaf (below);
          assign y = below + OFFSET + rom[a[0]] + (MODE == "a b" ? 10000 * B : 0);
        endmodule""",
    )
    values = "parameters: {A: 4, MODE: a b, FILE: rtl/table.hex}, defines: {FAST: 1000}"
    top, groups = given(f"sources: [rtl/macros.v, rtl/leaf.v, rtl/top.v], include_dirs: inc, {values}")
    assert (top, groups) == ("top", [["verilog", "work", ["hdl/macros.v", "hdl/leaf.v", "hdl/top.v"]]])
    assert "// my own words" in (project.folder / "run/hdl/top.v").read_text()
    assert shown(project, top, groups, "y", *options) == 51324


@pytest.mark.parametrize(
    "text",
    [
        """module leaf (output [7:0] y); `include "shared.vh"
           assign y = N; endmodule
           module top (input [7:0] a, output [7:0] y); `include "shared.vh"
           wire [7:0] below; leaf leaf (below); assign y = a + 10 * N + below; endmodule""",
        """module top #(parameter N = 1) (input [7:0] a, output [7:0] y);
           generate if (N > 1) begin wire [7:0] below; top inner (a, below); assign y = 10 * N + below; end
           else assign y = a + N; endgenerate endmodule""",
    ],
    ids=["shared include", "recursive top"],
)
def test_a_default_that_another_instance_takes_is_left_alone(project, given, text):
    project.write("shared.vh", "parameter N = 1;\n")
    project.write("top.v", text.replace("; `include", ";\n`include"))
    top, groups = given("sources: top.v, parameters: {N: 7}")
    assert (top, shown(project, top, groups)) == ("dse_top", 71)


def test_systemverilog_is_known_by_its_text_and_kept_modules_are_marked(project, given):
    project.write(
        "top.v",
        """module leaf (input logic [7:0] a, output logic [7:0] y); always_comb y = a + 1; endmodule
           module top (input [7:0] a, output [7:0] y); leaf leaf (a, y); endmodule""",
    )
    assert given("sources: top.v, keep: [le*]")[1] == [["systemverilog", "work", ["hdl/top.v"]]]
    assert (project.folder / "run/hdl/top.v").read_text().startswith('(* keep_hierarchy = "yes" *) module leaf')


@pytest.mark.needs("ghdl")
def test_vhdl_keeps_its_libraries_and_gets_its_generics(project, given):
    project.write("sizes.vhd", "package sizes is type mode is (slow, fast); end package;")
    project.write("invert.v", "module invert (input a, output y); assign y = ~a; endmodule")
    project.write(
        "top.vhd",
        """
        library ieee, util; use ieee.std_logic_1164.all; use util.sizes.all;
        entity top is
          generic (N, M : natural := 1; KIND : mode := slow; MASK : std_logic_vector(1 downto 0) := "00";
                   ODD : boolean);
          port (a : in std_logic; y : out std_logic);
        end entity;
        architecture rtl of top is
          component invert is port (a : in std_logic; y : out std_logic); end component;
        begin
          assert N = 5 and M = 1 and KIND = fast and MASK = "10" and ODD severity failure;
          u : invert port map (a, y);
        end architecture;
        """,
    )
    _, groups = given("sources: [top.vhd, sizes.vhd, invert.v], parameters: {n: 5, KIND: fast, MASK: '10', ODD: true}")
    assert groups == [
        ["vhdl", "util", ["hdl/sizes.vhd"]],
        ["vhdl", "work", ["hdl/top.vhd"]],
        ["verilog", "work", ["hdl/invert.v"]],
    ]
    for words in ("-a --std=08 --work=util hdl/sizes.vhd", "-a --std=08 hdl/top.vhd", "--elab-run --std=08 top"):
        subprocess.run(["ghdl", *words.split()], cwd=project.folder / "run", check=True)


@pytest.mark.parametrize(
    ("edges", "clocks", "words"),
    [
        (("posedge clk", "negedge clk"), "clk", "the slack does not give fmax"),
        (("posedge clk", "posedge b"), "clk, b", "times one clock"),
    ],
)
def test_no_period_is_worked_out_where_a_path_may_have_less_than_one(project, given, edges, clocks, words):
    body = "always @({}) x <= a; always @({}) y <= x;".format(*edges)
    project.write("top.v", f"module top (input clk, b, a, output reg y); reg x; {body} endmodule")
    assert words in given(f"sources: top.v, clocks: [{clocks}]", "error")
