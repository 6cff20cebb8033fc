"""Benches longer than `max_cycles`."""

import numpy as np
import pytest

from dse.sim import simulator
from dse.sources.yosys_json import Instance, Module, Port
from dse.verify.jobs import MOST_PORT_BITS, room_for

pytestmark = pytest.mark.in_process

CORE = "module core (input clk, input [7:0] d, output reg [7:0] q); always @(posedge clk) q <= d + 8'd37; endmodule"
BENCH = """
    module tb;
      parameter BEFORE = 0, BETWEEN = 0, LATER = 0;
      reg clk = 0; reg [7:0] d = 0; wire [7:0] q;
      core dut (clk, d, q);
      always #5 clk = ~clk;
      initial begin
        repeat (2 + BEFORE) @(negedge clk);
        repeat (4) begin
          repeat (100) begin d = $random; @(negedge clk) if (q !== d + 8'd37) $display("FAIL"); end
          repeat (BETWEEN) @(negedge clk);
        end
        repeat (LATER) @(negedge clk);
        $finish;
      end
    endmodule
    """
VHDL_CORE = """
    library ieee; use ieee.std_logic_1164.all; use ieee.numeric_std.all;
    entity core is port (clk : in std_logic; d : in unsigned(7 downto 0); q : out unsigned(7 downto 0)); end;
    architecture rtl of core is begin q <= d + 37 when rising_edge(clk); end;
    """
VHDL_BENCH = """
    library ieee; use ieee.std_logic_1164.all; use ieee.numeric_std.all;
    entity tb is generic (BEFORE, BETWEEN, LATER : natural := 0); end;
    architecture run of tb is
      signal clk : std_logic := '0';
      signal d, q : unsigned(7 downto 0) := x"00";
    begin
      dut : entity work.core port map (clk, d, q);
      clk <= not clk after 5 ns;
      process begin
        wait for (2 + BEFORE) * 10 ns;
        for burst in 1 to 4 loop
          for word in 1 to 100 loop d <= d + 91; wait for 10 ns; assert q = d + 37; end loop;
          wait for BETWEEN * 10 ns;
        end loop;
        wait for LATER * 10 ns;
        std.env.finish;
      end process;
    end;
    """
SHAPES = "{start: {BEFORE: 400}, bursts: {BETWEEN: 100}, end: {LATER: 400}, busy: {BEFORE: 0}}"


def sweep(project, suffix, core, bench):
    project.write(f"core.{suffix}", core)
    project.write(f"tb.{suffix}", bench)
    project.write(
        "dse.yaml",
        f"""
        architectures:
          - {{name: core, sources: core.{suffix}, top: core, clock: clk, workloads: {SHAPES},
             testbench: {{sources: tb.{suffix}, top: tb, max_cycles: 50}}}}
        targets: [osu018]
        """,
    )
    project.dse("sweep", "--out", "out", "--jobs", 1)
    return {row["workload"]: row for row in project.table()}


@pytest.mark.needs("sta", "osu018")
@pytest.mark.parametrize(
    "files",
    [
        pytest.param(("v", CORE, BENCH), marks=pytest.mark.needs("iverilog"), id="verilog"),
        pytest.param(("vhd", VHDL_CORE, VHDL_BENCH), marks=pytest.mark.needs("ghdl"), id="vhdl"),
    ],
)
def test_it_does_not_matter_where_the_work_lies(project, files):
    rows = sweep(project, *files)
    assert {row["verified"] for row in rows.values()} == {"netlist"}
    data_mw = {shape: float(row["dynamic_mw"]) - float(row["clock_mw"]) for shape, row in rows.items()}
    for shape in ("start", "bursts", "end"):
        assert data_mw[shape] == pytest.approx(data_mw["busy"] / 2, rel=0.03)


@pytest.mark.needs("sta", "osu018", "iverilog")
def test_a_bench_that_is_too_long_to_replay_gives_no_power(project, monkeypatch):
    monkeypatch.setattr("dse.verify.jobs.MOST_CYCLES", 600)
    rows = sweep(project, "v", CORE, BENCH)
    assert rows.pop("busy")["power_mw"]
    for row in rows.values():
        assert (row["status"], row["verified"], row["power_mw"]) == ("met", "rtl", "")
        assert "outlasts the 600 cycles" in row["note"]


def test_the_room_is_bounded_unless_more_is_asked_for():
    assert (room_for(10_000, 4000, 100, records_changes=False).lines - 1) * 4000 == MOST_PORT_BITS
    assert room_for(900_000, 4000, 100, records_changes=False).lines > 900_000


def test_machine_code_gives_what_numpy_gives(monkeypatch):
    rng = np.random.default_rng(5)
    cells = {}
    for net in range(10, 200):
        kind = rng.choice([name for name in simulator.YOSYS_GATES if "DFF" not in name])
        pins = {pin: [int(rng.integers(2, net))] for pin in "ABS"}
        cells[f"gate{net}"] = Instance(str(kind), connections=pins | {"Y": [net]})
    ports = {"a": Port(list(range(2, 10)), direction="input")}
    ports["y"] = Port(list(range(10, 200)), direction="output")
    module = Module(ports=ports, cells=cells)
    inputs = rng.choice(np.array([0, 0, 1, 1, 2], np.uint8), (100, 8))
    monkeypatch.setattr(simulator, "LEVELS_BEFORE_COMPILING", np.inf)
    expected = simulator.Simulator(module, simulator.YOSYS_GATES, None).run(inputs)
    monkeypatch.setattr(simulator, "LEVELS_BEFORE_COMPILING", 0)
    assert np.array_equal(simulator.Simulator(module, simulator.YOSYS_GATES, None).run(inputs), expected)


@pytest.mark.needs("sta", "osu018", "iverilog")
def test_cocotb_tests_are_replayed_whole(project):
    project.write("core.v", CORE)
    project.write(
        "test_core.py",
        """
        import os
        import cocotb
        from cocotb.clock import Clock
        from cocotb.triggers import FallingEdge

        @cocotb.test()
        async def adds(dut):
            cocotb.start_soon(Clock(dut.clk, 10, "ns").start())
            for word in [0] * int(os.environ["BEFORE"]) + [91 * n % 256 for n in range(200)]:
                dut.d.value = word
                await FallingEdge(dut.clk)
            assert int(dut.q.value) == (word + 37) % 256
        """,
    )
    project.write(
        "dse.yaml",
        """
        architectures:
          - {name: core, sources: core.v, top: core, clock: clk, workloads: {busy: {BEFORE: 0}, late: {BEFORE: 200}},
             testbench: {cocotb: test_core.py, max_cycles: 50}}
        targets: [osu018]
        """,
    )
    project.dse("sweep", "--out", "out", "--jobs", 1)
    data_mw = {row["workload"]: float(row["dynamic_mw"]) - float(row["clock_mw"]) for row in project.table()}
    assert data_mw["late"] == pytest.approx(data_mw["busy"] / 2, rel=0.03)
