"""FuseSoC simulation targets, the choice of a simulator, and variants that differ by their files."""

import pytest
from fixtures.benches import verify

from dse.config.study import load_study
from dse.errors import InputError

pytestmark = pytest.mark.in_process

CORE = """
    CAPI=2:
    name: ::gate:1
    filesets:
      rtl: {files: [gate.v], file_type: verilogSource}
      tb:
        files:
          - tb.v
          - "tool_verilator? (main.cpp)": {file_type: cppSource}
          - data/k.hex: {file_type: user, copyto: k.hex}
        file_type: verilogSource
      python: {files: [test_gate.py: {file_type: user, copyto: .}]}
    parameters:
      WORDS: {datatype: int, paramtype: vlogparam, default: 12}
      EXTRA: {datatype: int, paramtype: vlogdefine, default: 100}
      key: {datatype: file, paramtype: plusarg, default: k.hex}
    targets:
      default: {filesets: [rtl], toplevel: gate}
      sim: {filesets: [rtl, tb], toplevel: tb, default_tool: modelsim, parameters: [WORDS, EXTRA, key]}
      cpp: {filesets: [rtl, tb], toplevel: tb, default_tool: verilator}
      python:
        {filesets: [rtl, python], toplevel: gate, flow: sim, flow_options: {tool: verilator, cocotb_module: test_gate}}
    """


@pytest.fixture
def gate(project):
    project.write("gate.core", CORE)
    project.write("gate.v", "module gate (input [3:0] a, output [3:0] y); assign y = ~a; endmodule")
    project.write(
        "tb.v",
        """
        module tb;
          parameter WORDS = 1;
          reg [3:0] a, key[0:0]; wire [3:0] y; reg [255:0] file;
          gate dut (a, y);
          initial begin
            if ($value$plusargs("key=%s", file)) $readmemh(file, key);
            a = key[0];
            repeat (WORDS) #1 if (y !== ~a) $fatal; else a = a + 1;
            $display("dse: cycles = %0d", `EXTRA + WORDS + key[0]); $finish;
          end
        endmodule
        """,
    )
    project.write("data/k.hex", "5")
    for name in ("main.cpp", "test_gate.py", "tb.vhd"):
        project.write(name, " ")
    return project


def designs(project, architecture):
    return list(load_study(project.write("dse.yaml", f"architectures: [{architecture}]\ntargets: [ecp5]")).designs())


@pytest.mark.needs("iverilog")
def test_a_simulation_target_gives_files_parameters_defines_and_plusargs(gate):
    row = verify(gate, "{name: g, sources: gate.core, testbench: {core_target: sim}}")["g"]
    assert (row["verified"], row["cycles"]) == ("rtl", 117)


def test_a_targets_defines_do_not_reach_synthesis_and_its_cocotb_module_is_found(gate):
    (design,) = designs(gate, "{name: g, sources: gate.core, testbench: {core_target: sim, parameters: {WORDS: 3}}}")
    assert (design.defines, design.testbench.defines, design.testbench.parameters) == ({}, {"EXTRA": 100}, {"WORDS": 3})
    (design,) = designs(gate, "{name: g, sources: gate.core, testbench: {core_target: python}}")
    assert (design.testbench.simulator, design.testbench.cocotb.modules) == ("verilator", ("test_gate",))


@pytest.mark.parametrize(
    ("bench", "message"),
    [
        ("{core_target: cpp}", "needs main.cpp"),
        ("{core_target: default}", "is the design itself"),
        ("{sources: tb.vhd, top: tb}", "cannot read the design's Verilog"),
        ("{cocotb: test_gate.py, simulator: ghdl}", "ghdl cannot run Verilog"),
        ("{cocotb: tb.v}", "is no Python file"),
        ("{sources: tb.v}", "'top' is required"),
        ("{pass: OK}", "give `sources` and `top`, or `cocotb`"),
    ],
)
def test_benches_that_cannot_run(gate, bench, message):
    with pytest.raises(InputError, match=rf"dse.yaml:1: architectures\[0\].testbench.*{message}"):
        designs(gate, f"{{name: g, sources: gate.core, testbench: {bench}}}")


def test_variants_are_swept_with_parameters_and_each_has_only_its_own_files(project):
    project.write("rtl/top.v", "module top #(parameter N = 1) (); sbox s (); endmodule")
    project.write("rtl/table.v", "module sbox; endmodule")
    project.write("rtl/tower.v", "module sbox; gf g (); endmodule")
    project.write("gf.v", "module gf; endmodule")
    made = designs(
        project,
        """{name: aes, sources: rtl/*.v, top: top, parameters: {N: [1, 2]}, exclude: [{SBOX: 16, N: 2}],
            variants: {SBOX: {table: rtl/table.v, 16: {sources: [rtl/tower.v, gf.v], top: sbox}}},
            cycles: "3 if SBOX == 16 else 1"}""",
    )
    assert [(design.name, design.top, design.cycles, sorted(design.sources.units)) for design in made] == [
        ("aes(N=1, SBOX=table)", "top", 1, ["hdl/table.v", "hdl/top.v"]),
        ("aes(N=1, SBOX=16)", "sbox", 3, ["hdl/gf.v", "hdl/top.v", "hdl/tower.v"]),
        ("aes(N=2, SBOX=table)", "top", 1, ["hdl/table.v", "hdl/top.v"]),
    ]
    assert made[1].swept == {"N": 1, "SBOX": 16}


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("variants: {V: {a: gate.v, b: gaet.v}}", r"variants.V.b: nothing matches 'gaet.v'"),
        ("variants: {V: {a: gate.v}}, defines: {V: 1}", "variants.V: this name is already"),
        ("variants: {V: {a: {source: gate.v}}}", "Did you mean 'sources'"),
    ],
)
def test_faulty_variants(gate, keys, message):
    with pytest.raises(InputError, match=message):
        designs(gate, f"{{name: g, top: gate, {keys}}}")
