"""Users' designs in each language and file format, through the real tools."""

import json

import pytest

ASIC = "targets: [osu018]\nconstraints: {frequency: 50 MHz}\n"
pytestmark = [pytest.mark.needs("sta", "osu018"), pytest.mark.in_process]


def config(keys, rest=ASIC):
    return f"architectures:\n  - {{name: core, {keys}}}\n{rest}"


def test_systemverilog_with_package_enum_and_include(project):
    project.write("rtl/inc/width.svh", "`define WIDTH 4\n")
    project.write("rtl/z_pkg.sv", "package modes; typedef enum logic [1:0] {Narrow, Wide} mode_e; endpackage\n")
    project.write(
        "rtl/core.sv",
        """
        `include "width.svh"
        module core import modes::*;
            #(parameter mode_e Mode = Narrow, localparam int W = Mode == Wide ? 2 * `WIDTH : `WIDTH)
            (input logic sys_clock, input logic rst_ni, input logic [W-1:0] d, output logic [W-1:0] q);
          always_ff @(posedge sys_clock or negedge rst_ni) if (!rst_ni) q <= '0; else q <= q + d;
        endmodule
        """,
    )
    keys = "sources: rtl/*.sv, include_dirs: rtl/inc, top: core, clock: sys_clock, "
    keys += "parameters: {Mode: [modes::Narrow, modes::Wide]}"
    rows = project.sweep(config(keys))
    assert [(row["param_Mode"], row["ffs"]) for row in rows] == [("modes::Narrow", "4"), ("modes::Wide", "8")]
    assert {(row["verified"], row["activity"], row["activity_coverage"]) for row in rows} == {("no", "estimated", "")}


@pytest.mark.needs("ghdl")
def test_vhdl_generics_from_init_to_both_flows(project):
    project.write(
        "rtl/acc.vhd",
        """
        library ieee; use ieee.std_logic_1164.all; use ieee.numeric_std.all;
        entity acc is
          generic (WIDTH : positive := 4; DOWN : boolean := false);
          port (clk, rst : in std_logic; input : in unsigned(WIDTH - 1 downto 0); q : out unsigned(WIDTH - 1 downto 0));
        end entity;
        architecture rtl of acc is begin
          process (clk) begin
            if rising_edge(clk) then
              if rst = '1' then q <= (others => '0'); elsif DOWN then q <= q - input; else q <= q + input; end if;
            end if;
          end process;
        end architecture;
        """,
    )
    project.dse("init", "rtl/acc.vhd")
    text = (project.folder / "dse.yaml").read_text()
    text = text.replace("# WIDTH: 4", "WIDTH: 7").replace("# DOWN: false", "DOWN: true")
    rows = project.sweep(text + "constraints: {frequency: 50 MHz}\n")
    assert [(row["target"], row["status"], row["ffs"]) for row in rows] == [
        ("osu018", "met", "7"),
        ("ecp5", "met", "7"),
    ]


def test_file_list_and_fusesoc_core_give_what_the_files_give(project):
    project.write("ip/inc/w.vh", "`define W 5\n")
    project.write(
        "ip/sub/add.v",
        "module add #(parameter W = 1) (input [W-1:0] a, b, output [W-1:0] y); assign y = a + b; endmodule",
    )
    project.write(
        "ip/core.v",
        """
        `include "w.vh"
        module core (input clk, input [`W+`MORE-1:0] d, output reg [`W+`MORE-1:0] q);
          wire [`W+`MORE-1:0] y; add #(`W+`MORE) u (q, d, y); always @(posedge clk) q <= y;
        endmodule
        """,
    )
    project.write("ip/sub/sub.f", b"add.v\r\n")
    project.write("ip/files.f", "// sources\n+incdir+inc\n+define+MORE=1\n-f sub/sub.f\ncore.v  # the top\n")
    project.write(
        "ip/sub/add.core",
        "CAPI=2:\nname: ::add:1\nfilesets: {rtl: {files: [add.v], file_type: verilogSource}}\n"
        "targets: {default: {filesets: [rtl]}}\n",
    )
    project.write(
        "ip/core.core",
        """
        CAPI=2:
        name: ::core:1
        filesets:
          rtl: {files: [inc/w.vh: {is_include_file: true}, core.v], file_type: verilogSource, depend: ["::add:1"]}
        parameters: {MORE: {datatype: int, default: 1, paramtype: vlogdefine}}
        targets: {default: {filesets: [rtl], parameters: [MORE], toplevel: core}}
        """,
    )
    rows = project.sweep(
        """
        architectures:
          - {name: plain, sources: [ip/sub/add.v, ip/core.v], include_dirs: ip/inc, defines: {MORE: 1},
             top: core, clock: clk}
          - {name: list, sources: ip/files.f, top: core, clock: clk}
          - {name: fusesoc, sources: ip/core.core, clock: clk}
        targets: [osu018]
        constraints: {frequency: 50 MHz}
        """
    )
    assert len(rows) == 3
    assert len({(row["area"], row["fmax_mhz"], row["power_mw"]) for row in rows}) == 1
    assert rows[0]["ffs"] == "6"


def test_memories_and_their_files_on_both_flows(project):
    project.write("data/table one.hex", "".join(f"{n * n % 251:02x}\r\n" for n in range(16)).encode())
    project.write(
        "rtl/core.v",
        """
        module core (input clk, input write, input [3:0] address, output reg [7:0] q);
          reg [7:0] rom [0:15], ram [0:15];
          initial $readmemh("../data/table one.hex", rom);
          always @(posedge clk) begin if (write) ram[address] <= rom[address]; q <= ram[~address]; end
        endmodule
        """,
    )
    rest = "targets: [osu018, ecp5]\nconstraints: {frequency: 50 MHz}\n"
    asic, fpga = project.sweep(config("sources: rtl/core.v, top: core, clock: clk", rest))
    assert (asic["status"], fpga["status"], fpga["brams"]) == ("met", "met", "0")
    assert int(asic["ffs"]) > 40 and int(fpga["luts"]) >= 12


CASES = {
    "latch": (
        "input en, d, output reg q",
        "always @* if (en) q = d;",
        "latches that no clock opens, which dse cannot time: q",
    ),
    "two_clocks": (
        "input clk, other, d, output reg p, q",
        "always @(posedge clk) p <= d; always @(posedge other) q <= d;",
        "several clocks: set `clocks: [clk, other]`",
    ),
    "gated": (
        "input clk, other, en, d, output reg q",
        "wire g = other & en; always @(posedge g) q <= d;",
        "q is clocked by en, other: name the port that is its clock",
    ),
    "either_edge": (
        "input clk, invert, d, output reg q",
        "wire c = clk ^ invert; always @(posedge c) q <= d;",
        "logic chooses between the two edges of clk for q",
    ),
    "clock_as_data": (
        "input clk, d, output q",
        "reg p, n; always @(posedge clk) p <= d; always @(negedge clk) n <= d; assign q = clk ? p : n;",
        "the clock clk also feeds logic or an output",
    ),
    "missing": ("input clk, d, output q", "vendor_cell u (d, q);", "vendor_cell"),
    "black_box": ("input clk, d, output q", "box u (d, q);", "black boxes have no area or delay to measure: box"),
    "conflict": ("input clk, a, b, output q", "assign q = a & b; assign q = a | b;", "several drivers"),
    "loop": (
        "input clk, a, b, output q",
        "wire n = ~(q & a); assign q = ~(n & b);",
        "combinational loop, which dse cannot time: n, q",
    ),
    "load": (
        "input clk, load, a, b, output reg q",
        "always @(posedge clk or posedge load) if (load) q <= a; else q <= b;",
        "asynchronous loads, which dse cannot time: q",
    ),
    "empty": (
        "input clk, input [1:0] a, output [1:0] q",
        "reg [1:0] rom [0:3]; assign q = rom[a] + a;",
        "memories that nothing writes or fills, which synthesis would remove: rom",
    ),
    "nothing": ("input clk, d, output reg q", "always @(posedge clk) q <= d & 1'b0;", "optimised to nothing"),
}


def test_what_cannot_be_measured_is_refused_by_name(project):
    modules = "".join(f"module {name} ({ports}); {body} endmodule\n" for name, (ports, body, _) in CASES.items())
    project.write("all.v", modules + "(* blackbox *) module box (input a, output y); endmodule\n")
    entries = [{"name": n, "sources": "all.v", "top": n} | ({} if n == "latch" else {"clock": "clk"}) for n in CASES]
    rows = project.sweep(f"architectures: {json.dumps(entries)}\n{ASIC}", status=1)
    for row, (name, (_, _, message)) in zip(rows, CASES.items(), strict=True):
        assert message in row["note"], name
        assert (row["status"], row["area"], row["fmax_mhz"]) == ("untimed" if name == "nothing" else "error", "", "")


def verify(project, *entries, status=0):
    project.write("dse.yaml", json.dumps({"architectures": entries, "targets": ["ecp5"]}))
    return json.loads(project.dse("verify", "--json", status=status).stdout)["rows"]


def test_an_empty_systemverilog_module_is_a_black_box(project):
    project.write(
        "a.sv", "module box (input a, output y); endmodule module core (input a, output y); box u (.*); endmodule"
    )
    (row,) = verify(project, {"name": "core", "sources": "a.sv", "top": "core"}, status=1)
    assert "black boxes have no area or delay to measure: box" in row["note"]


def test_a_word_that_feeds_its_own_upper_bits_is_no_loop(project):
    project.write(
        "a.v", "module core (input [3:0] a, output [3:0] y); assign y = ({y[2:0], 1'b0} | a) + 4'd3; endmodule"
    )
    assert "status" not in verify(project, {"name": "core", "sources": "a.v", "top": "core"})[0]


@pytest.mark.parametrize("source", ["core.v", "core.sv"])
def test_a_value_that_a_parameter_cannot_hold_is_refused(project, source):
    project.write(
        source,
        'module core #(parameter [3:0] N = 1, parameter [15:0] S = "ab") (input [15:0] a, output [15:0] y);\n'
        "assign y = a + N + S; endmodule\n",
    )
    values = [{"N": 15, "S": "cd"}, {"N": 16}, {"S": "abc"}]
    entries = ({"name": str(n), "sources": source, "top": "core", "parameters": p} for n, p in enumerate(values))
    fits, number, text = verify(project, *entries, status=1)
    assert "status" not in fits
    assert number["note"] == "the parameter N is too narrow for the value 16"
    assert text["note"] == "the parameter S is too narrow for the value abc"


def test_a_glob_may_catch_included_files_and_macros_in_any_order(project):
    project.write(
        "rtl/core.v",
        """
        `include "leaf.v"
        module core (input [3:0] a, output [3:0] y);
          `include "numbers.v"
          leaf u (a + ONE `ifdef TWO + 4'd2 `endif `ifdef FOUR + 4'd4 `endif, y);
        endmodule
        """,
    )
    project.write("rtl/leaf.v", "module leaf (input [3:0] a, output [3:0] y); assign y = a; endmodule\n")
    project.write("rtl/numbers.v", "localparam [3:0] ONE = 1;\n")
    project.write("rtl/options.v", "`define TWO\n")
    project.write("rtl/project.vh", "`define FOUR  // for every file\n")
    project.write("model.py", "def f(a):\n    return (a + 7) % 16\n")
    model = {"file": "model.py", "function": "f", "inputs": "a", "outputs": "y"}
    assert verify(project, {"name": "core", "sources": "rtl/*", "top": "core", "model": model})[0]["verified"] == "rtl"


def test_an_estimate_does_not_hold_the_design_in_a_reset(project):
    """The first reset is active low, which its name does not say. The second must not toggle like data."""
    project.write(
        "core.v",
        """
        module core (input clk, input reset, input other_reset, output reg [3:0] p, q);
          always @(posedge clk) begin p <= reset ? p + 1 : 0; q <= other_reset ? 0 : q + 1; end
        endmodule
        """,
    )
    project.write("same.v", (project.folder / "core.v").read_text().replace("other_reset", "other"))
    rows = project.sweep(
        """
        architectures:
          - {name: found, sources: core.v, top: core, clock: clk}
          - {name: held, sources: core.v, top: core, clock: clk, reset: reset, reset_active: high}
          - {name: toggled, sources: same.v, top: core, clock: clk}
        targets: [osu018]
        constraints: {frequency: 50 MHz}
        """
    )
    found, held, toggled = (float(row["power_mw"]) for row in rows)
    assert found > 1.1 * held and found > toggled


def test_init_takes_a_folder(project):
    project.write("ip/inc/w.svh", "`define W 4\n")
    project.write(
        "ip/a/core.sv",
        '`include "w.svh"\nmodule core #(int N = 2) (input [`W-1:0] a, output y); assign y = a > N; endmodule',
    )
    text = project.dse("init", "ip").stdout
    assert "sources: [ip/a/core.sv]\n    include_dirs: [ip/inc]" in text and "# N: 2" in text and "# No clock" in text
    project.dse("verify")


def test_wires_and_constants_beside_logic(project):
    project.write(
        "core.v",
        "module core (input [8:1] a, input [0:3] b, output [7:0] y, output [3:0] copy, output one);\n"
        "assign y = {a[8:5] + b, 2'b01, a[2:1]}; assign copy = y[7:4]; assign one = 1; endmodule\n",
    )
    project.write("model.py", "def f(a, b):\n    top = ((a >> 4) + b) % 16\n    return top << 4 | 4 | a & 3, top, 1\n")
    model = "model: {file: model.py, function: f, inputs: [a, b], outputs: [y, copy, one]}"
    (row,) = project.sweep(config(f"sources: core.v, top: core, {model}"))
    assert (row["verified"], row["ffs"], row["note"]) == ("netlist", "0", "constant outputs: one")
    assert float(row["period_ns"]) > 0.6


def test_init_finds_top_clock_reset_parameters_and_test_bench(project):
    project.write("rtl/leaf.v", "module leaf (input a, output y); assign y = ~a; endmodule\n")
    project.write(
        "rtl/top.v",
        """
        module top #(parameter WIDTH = 8, parameter [7:0] KEY = 8'h 5a)
            (input aclk, input aresetn, output reg [WIDTH-1:0] q);
          wire y; leaf u (q[0], y);  // module decoy;
          always @(posedge aclk) q <= aresetn ? {q, y} ^ KEY : 0;
        endmodule
        """,
    )
    project.write("rtl/tb.v", "module tb; reg c, r; top dut (.aclk(c), .aresetn(r)); endmodule\n")
    project.dse("init", "rtl/*.v", "--no-try")
    text = (project.folder / "dse.yaml").read_text()
    for line in ("top: top", "clock: aclk", "reset: aresetn", "reset_active: low", "# WIDTH: 8", "# KEY: 8'h5a"):
        assert f" {line}\n" in text
    assert "sources: [rtl/leaf.v, rtl/top.v]" in text and "\n    testbench: {sources: [rtl/tb.v], top: tb}" in text
    assert "6 trials, 0 cached" in project.dse("sweep", "--dry-run").stdout
    assert "--force" in project.dse("init", "rtl/*.v", status=2).stderr
