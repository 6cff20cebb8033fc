"""HDL that a reader left to itself would turn into another circuit. Each design is held against a Python model."""

import json

import pytest

from dse.model.design import Sources
from dse.sources import pragmas

pytestmark = pytest.mark.in_process

WORDS = [0xA5, 0x4D, 0xCA, 0x18]


def verify(project, designs, status=0):
    """`designs` holds, by name: the file's suffix, its text, the expected `y` for the input `a`, and further keys."""
    entries = []
    for name, (suffix, text, expected, keys) in designs.items():
        project.write(f"{name}.{suffix}", text)
        project.write(f"{name}.py", f"def f(a):\n    return ({expected}) & 255\n")
        model = {"file": f"{name}.py", "function": "f", "inputs": "a", "outputs": "y", "operations": 24}
        entries.append({"name": name, "sources": f"{name}.{suffix}", "top": "core", "model": model} | keys)
    project.write("dse.yaml", json.dumps({"architectures": entries, "targets": ["ecp5"]}))
    return json.loads(project.dse("verify", "--json", status=status).stdout)["rows"]


def core(body, rest=""):
    return f"module core (input [7:0] a, output [7:0] y);\n{body}\nendmodule\n{rest}"


def test_a_memory_holds_what_was_written_last(project):
    project.write("words.hex", " ".join(f"{word:02x}" for word in WORDS[:3]))
    memory = "reg [7:0] rom [0:3]; integer i; wire [7:0] bit = a; assign y = rom[bit[1:0]];\n"
    fill = "for (i = 0; i < 4; i = i + 1) rom[i] = 8'h11;"
    load = '$readmemh("words.hex", rom, 0, 2);'
    filled = f"{[*WORDS[:3], 0x11]}[a & 3]"
    rows = verify(
        project,
        {
            "filled": ("v", core(f"{memory}initial begin {fill} {load} end"), filled, {}),
            "by_task": ("v", core(f"{memory}initial begin wipe; {load} end task wipe; {fill} endtask"), filled, {}),
            "patched": (
                "v",
                core(f"{memory}initial begin {load} rom[1] = 7; rom[3] = 9; end"),
                f"[{WORDS[0]}, 7, {WORDS[2]}, 9][a & 3]",
                {},
            ),
        },
    )
    assert [row["verified"] for row in rows] == ["rtl"] * 3


CHILD = "module leaf (input [7:0] d); wire [7:0] sum = d + 8'd3; endmodule\n"


def test_hierarchical_names_reach_their_signals(project):
    chain = (
        "localparam M = 1; generate if (M == 0) begin : g wire [7:0] v = a; end\n"
        "else if (M == 1) begin : g wire [7:0] v = ~a; end endgenerate assign y = g.v;"
    )
    rows = verify(
        project,
        {
            "child": ("v", core("leaf u (a); assign y = u.sum;", CHILD), "a + 3", {}),
            "bits": (
                "v",
                core("leaf u (a); assign y = {u.sum[3:0], u.sum[7:4]};", CHILD),
                "(a + 3) % 256 * 257 >> 4",
                {},
            ),
            "chain": ("v", "`default_nettype none\n" + core(chain).replace("put [", "put wire ["), "~a", {}),
        },
    )
    assert [row["verified"] for row in rows] == ["rtl"] * 3


def test_a_name_inside_a_kept_module_is_refused(project):
    design = ("sv", core("leaf u (a); assign y = u.sum;", CHILD), "a + 3", {"keep": "leaf"})
    (row,) = verify(project, {"kept": design}, status=1)
    assert "bring the signal out through a port" in row["note"]


def test_type_parameters_are_set(project):
    text = """
        `define NIBBLE logic [3:0]
        module core #(parameter type T = `NIBBLE, parameter int N = 0) (input logic [7:0] a, output logic [7:0] y);
          T cut; assign cut = T'(a); assign y = 8'(cut) + 8'(N);
        endmodule
    """
    project.write("z_types.sv", "package words; typedef logic [5:0] six_t; endpackage\n")
    named = {"sources": ["named.sv", "z_types.sv"], "parameters": {"T": "words::six_t", "N": 1}}
    rows = verify(
        project,
        {
            "named": ("sv", text, "a % 64 + 1", named),
            "written": ("v", text, "a % 4", {"parameters": {"T": "logic [1:0]"}}),
        },
    )
    assert [row["verified"] for row in rows] == ["rtl"] * 2


def test_code_between_translate_pragmas_is_left_out(project):
    hidden = "/* pragma translate_off */ r = 0;\n// pragma translate_on\n"
    body = f"reg [7:0] r; assign y = r; always @* begin r = a; {hidden} end"
    assert verify(project, {"pragma": ("v", core(body), "a", {})})[0]["verified"] == "rtl"


@pytest.mark.parametrize(
    ("name", "off"),
    [
        ("a.v", "// synopsys translate_off"),
        ("a.v", "//synthesis translate_off"),
        ("a.v", "/* synthesis translate off */"),
        ("a.v", "// pragma synthesis_off"),
        ("a.sv", "// cadence  translate_off  for the log"),
        ("a.sv", "// PRAGMA TRANSLATE_OFF"),
        ("a.v", "// synopsys synthesis_off"),
        ("a.v", "// ambit synthesis off"),
        ("a.v", "// rtl_synthesis off"),
        ("a.v", "// translate_off"),
        ("a.vhd", "-- pragma translate_off"),
        ("a.vhd", "--RTL_SYNTHESIS OFF"),
    ],
)
def test_every_spelling_of_the_pragma(name, off):
    on = off.replace("off", "on").replace("OFF", "ON")
    text = f'kept1 "{off}"\n{off}\ndropped \xe9\n{on}\nkept2 {off[:2]} see translate_off {off[-2:]}\nkept3\n'
    result = pragmas.for_synthesis(Sources((name,), {name: text.encode("latin-1")})).files[name].decode("latin-1")
    assert "dropped" not in result and "kept3" in result and f'kept1 "{off}"' in result
    assert result.split("\n")[4].startswith("kept2")
