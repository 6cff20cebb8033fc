"""The generated Tcl, run by a real tclsh against stand-in commands. Vivado itself cannot be had."""

import json
import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest

from dse.config.targets import all_built_in
from dse.flows.external.own_hdl import Hdl
from dse.flows.vivado.clocks import pulse_periods_ns
from dse.flows.vivado.explain import critical_path
from dse.flows.vivado.reports import parse_timing
from dse.flows.vivado.sources import VivadoSources
from dse.sources.clocks.tree import Clock, ClockTree

pytestmark = [pytest.mark.needs("tclsh"), pytest.mark.in_process]


@pytest.fixture
def calls(project):
    """Installs the stand-in, and gives the calls of a command so far."""
    stand_in = shlex.quote(str(Path(__file__).with_name("vivado_stand_in.tcl")))
    # The folder's name makes it a tool of its own, whose runs no other test has cached.
    program = project.write("vivado", f'#!/bin/sh\n# {project.folder}\nexec tclsh {stand_in} "$@"\n')
    program.chmod(0o755)
    log = project.write("calls", "")
    project.env |= {"DSE_VIVADO": str(program), "STAND_IN_CALLS": str(log)}
    return lambda command: [line for line in log.read_text().splitlines() if line.split()[0] == command]


def figures(row, *columns):
    return [pytest.approx(float(row[column]), rel=1e-5) for column in columns]


@pytest.mark.needs("iverilog")
def test_a_row_with_simulated_power(project, measure, accumulator, calls):
    (row,) = measure(accumulator("vivado-xc7s50"))
    assert (row["status"], row["stage"], row["verified"], row["area_unit"]) == ("met", "routed", "rtl", "LUT")
    assert figures(row, "period_ns", "slack_ns", "hold_slack_ns", "pulse_width_slack_ns") == [4, 6, 0.05, 0.4]
    assert figures(row, "area", "luts", "ffs", "slices", "logic_levels", "route_pct") == [8, 8, 8, 2, 3, 60]
    assert figures(row, "dynamic_mw", "leakage_mw", "activity_coverage") == [1, 70, 0.75]
    assert (row["activity"], row["power_method"]) == ("simulated", "tool")
    assert calls("synth_design")[-1].endswith(
        "-mode out_of_context -fsm_extraction off -max_dsp 0 -max_bram 0 -max_uram 0"
    )
    subprocess.run(["iverilog", "-s", "dse_wrapper", "-o", "compiled", "calls.v"], cwd=project.folder, check=True)

    saif = (project.folder / "calls.saif").read_text()
    duration = int(re.search(r"DURATION (\d+)", saif)[1])
    nets = {
        name: list(map(int, rest)) for name, *rest in re.findall(r"\((\S+) \(T0 (\d+)\) \(T1 (\d+).*TC (\d+)", saif)
    }
    cycles = duration // 10_000
    assert nets["clk"] == [duration // 2, duration // 2, 2 * cycles]
    assert 0.3 * cycles < nets[r"q\[7\]"][2] < 0.7 * cycles
    assert all(low + high == duration for low, high, _ in nets.values())


def test_genuine_reports_become_a_row(project, measure, accumulator, calls, reference):
    for name, genuine in {
        "timing": "2025.2_artix7_timing_met",
        "utilization": "2025.2_artix7_utilization",
        "power": "2025.2_artix7_power",
        "route": "2020.2_artix7_route_status",
    }.items():
        project.write(f"reports/{name}.rpt", reference(f"reports/vivado/{genuine}.rpt").read_bytes())
    project.env["STAND_IN_REPORTS"] = str(project.folder / "reports")
    (row,) = measure(accumulator("vivado-xc7z020", simulated=False))
    assert figures(row, "period_ns", "hold_slack_ns", "logic_levels", "route_pct") == [9.752, 0.061, 9, 76.682]
    assert figures(row, "luts", "slices", "brams", "dynamic_mw", "leakage_mw") == [21570, 6333, 32, 448, 100]
    assert (row["activity"], calls("read_saif")) == ("estimated", [])
    assert "used hard blocks although they are off" in row["note"]
    assert "includes the measuring wrapper" in row["note"]


def test_every_strategy_is_accepted_and_minerva_finds_the_best(project, measure, accumulator, calls):
    strategies = [strategy.name for strategy in all_built_in()[-1].strategies]
    target = f"{{name: vivado-xcvu095, strategies: [{', '.join(strategies)}]}}"
    (row,) = measure(accumulator(target, "{search: minerva, minerva: {range: [240 MHz, 300 MHz], n: 4, r: 4}}"))
    assert (row["strategy"], float(row["period_ns"])) == ("Performance_ExtraTimingOpt", 3.6)
    trials = project.table("out/trials.csv")
    assert {trial["strategy"] for trial in trials} == set(strategies)
    assert {trial["status"] for trial in trials} == {"met", "missed"}


def test_options_reach_the_script_and_threads_stay_within_jobs(project, measure, accumulator, calls):
    target = "{name: vivado-xc7vx485t, hard_blocks: true, threads: 8, clock_buffer: BUFGCTRL_X0Y2}"
    measure(accumulator(target, "{frequency: 300 MHz}"), jobs=3)
    assert calls("set_param") == ["set_param general.maxThreads 3", "set_param general.maxThreads 1"]
    assert calls("create_clock") == ["create_clock -name clk -period 3.333 clk"]
    assert calls("set_property") == ["set_property HD.CLK_SRC BUFGCTRL_X0Y2 clk"]
    assert "-max_dsp" not in calls("synth_design")[-1]


@pytest.mark.parametrize(
    ("fault", "status", "words"),
    [
        ("full", "does-not-fit", "over-utilized"),
        ("write_checkpoint", "error", "did not write routed.dcp"),
        ("ERROR: [Place 30-4] too full", "does-not-fit", "too full"),
        ("ERROR: [Place 30-484] too many LUTRAMs", "does-not-fit", "LUTRAMs"),
        ("ERROR: [Place 30-415] too many pins", "error", "pins"),
        ("ERROR: [Constraints 18-1000] nets in conflict", "unroutable", "conflict"),
        ("CRITICAL WARNING: [Route 35-2] 7 overlaps", "unroutable", "overlaps"),
    ],
)
def test_a_run_that_stops_has_no_figures(project, measure, accumulator, calls, fault, status, words):
    project.env["STAND_IN_FAULT"] = fault
    (row,) = measure(accumulator("vivado-xc7s50"))
    assert (row["status"], row["area"], row["fmax_mhz"]) == (status, "", "")
    assert words in row["note"]


def test_a_simulation_that_matches_hardly_a_net_is_an_estimate(project, measure, accumulator, calls):
    rows = {"Total On-Chip Power (W)": 0.08, "Dynamic (W)": 0.01, "Design Nets Matched": "<1% (1/1972)"}
    project.write("reports/power.rpt", "".join(f"| {name} | {value} |\n" for name, value in rows.items()))
    project.env["STAND_IN_REPORTS"] = str(project.folder / "reports")
    (row,) = measure(accumulator("vivado-xc7s50"))
    assert row["activity"] == "estimated"
    assert "matched 0.051% of Vivado's nets" in row["note"]


def test_routing_errors_fail_the_row(project, measure, accumulator, calls):
    counts = {"logical nets": 9, "routable nets": 8, "fully routed nets": 6, "nets with routing errors": 2}
    project.write("reports/route.rpt", "".join(f"# of {name}.... : {count} :\n" for name, count in counts.items()))
    project.env["STAND_IN_REPORTS"] = str(project.folder / "reports")
    (row,) = measure(accumulator("vivado-xc7s50"))
    assert (row["status"], row["note"]) == ("unroutable", "6 of 8 nets are routed, 2 with errors")


@pytest.mark.parametrize(
    ("part", "fault", "words"),
    [("xc7z020clg484-1", "licence", "has no licence for xc7z020clg484-1"), ("xc9z999", "", "has no part xc9z999")],
)
def test_a_missing_licence_or_part_is_said_once_before_any_work(project, accumulator, calls, part, fault, words):
    project.env["STAND_IN_FAULT"] = fault
    project.write("dse.yaml", accumulator(f"{{name: mine, flow: vivado, part: {part}}}", "{frequency: [1 MHz, 2 MHz]}"))
    run = project.dse("sweep", "--out", "out", status=1)
    assert words in run.stderr.splitlines()[0]
    assert "0 new tool runs" in run.stdout
    assert (len(calls("get_parts")), calls("opt_design")) == (1, [])
    assert {row["status"] for row in project.table()} == {"unavailable"}


def test_a_part_cannot_hold_tcl(project, accumulator):
    project.write("dse.yaml", accumulator("{name: vivado-xc7s50, part: 'x[exit]'}"))
    assert "dse.yaml:2: targets[0].part" in project.dse("sweep", status=2).stderr


def test_a_row_is_explained_as_far_as_the_reports_allow_and_exported(project, measure, accumulator, calls):
    (row,) = measure(accumulator("vivado-xc7s50", simulated=False))
    explained = json.loads(project.dse("explain", row["run_id"], "--from", "out", "--json").stdout)
    assert [(each["path"], each["area"]) for each in explained["instances"]] == [("", 8)]
    assert "do not divide it among the instances" in explained["notes"][0]

    project.dse("export", row["run_id"], "--from", "out", "--out", "run")
    assert "-period 10.000" in (project.folder / "run/constraints.xdc").read_text()
    subprocess.run(["make", "-s"], cwd=project.folder / "run", env=os.environ | project.env, check=True)
    assert (len(calls("route_design")), len(calls("write_verilog"))) == (2, 2)
    assert "module dse_dut" in (project.folder / "run/rerun/netlist.v").read_text()


@pytest.mark.parametrize(
    "name", ["2019.2_artix7_timing_failed", "2019.2_kintexusp_timing_met", "2025.2_artix7_timing_met"]
)
def test_the_stages_of_a_genuine_path_add_up_to_its_delay(reference, name):
    report = reference(f"reports/vivado/{name}.rpt").read_text()
    timing, path = parse_timing(report), critical_path(report, ports=[])
    data = [step for step in path.steps if step.kind not in ("setup", "clock")]
    routing_ns = sum(step.delay_ns for step in data if step.kind == "routing")
    assert sum(step.delay_ns for step in data) == pytest.approx(timing.path.delay_ns, abs=0.005)
    assert 100 * routing_ns / timing.path.delay_ns == pytest.approx(timing.path.route_pct, abs=0.1)
    assert sum(step.kind == "logic" for step in data) == timing.path.logic_levels
    assert "/C" not in path.start


def test_further_and_divided_clocks_are_declared_and_half_cycles_count_twice(project, measure, calls):
    project.write(
        "top.v",
        """module top (input clk, other, rst, d, output reg p, q, r);
          reg half;
          always @(posedge clk) half <= !rst & !half;
          always @(posedge half) p <= d;
          always @(negedge clk) q <= half;
          always @(negedge other) r <= q;
        endmodule""",
    )
    (row,) = measure("""
        architectures: [{name: top, sources: top.v, top: top, clocks: [clk, other]}]
        targets: [vivado-xc7s50]
        constraints: {frequency: 100 MHz}
        """)
    assert figures(row, "period_ns", "fmax_mhz_other") == [8, 125], row["note"]
    assert calls("create_generated_clock") == [
        "create_generated_clock -name clk2 -source clk -edges { 1 3 5 } dut/half"
    ]
    assert calls("set_clock_groups") == ["set_clock_groups -asynchronous -group { clk clk2 } -group { clk1 }"]
    assert "always @(negedge clk1) p4_q" in (project.folder / "calls.v").read_text()


@pytest.mark.needs("iverilog")
def test_a_common_input_and_the_enable_of_a_gate_get_flip_flops(project, measure, calls):
    project.write(
        "top.v",
        """module top (input clk, other, d, en, output reg p, q);
          wire gated = clk & en;
          always @(posedge gated) p <= d;
          always @(posedge other) q <= d;
        endmodule""",
    )
    (row,) = measure("""
        architectures: [{name: top, sources: top.v, top: top, clocks: [clk, {port: other, frequency: 10 MHz}]}]
        targets: [vivado-xc7s50]
        constraints: {frequency: 100 MHz}
        """)
    assert (row["status"], row["power_mw"]) == ("met", ""), row["note"]
    verilog = (project.folder / "calls.v").read_text()
    assert "always @(posedge clk1) p0_q1 <= p0;" in verilog and ".d(p0_q | p0_q1)" in verilog.replace("\\d ", "d")
    assert re.search(r"always @\(posedge clk\) dse_enable_\d+_q <=", verilog)
    subprocess.run(["iverilog", "-s", "dse_wrapper", "-o", "compiled", "calls.v"], cwd=project.folder, check=True)


def test_each_clock_is_held_to_its_own_primitives():
    line = "Clock Name:         {}\nMin Period        n/a     RAMB36E1/CLKARDCLK  n/a            {}         10.000\n"
    report = line.format("clk", 1.5) + line.format("clk1", 2.5) + line.format("clk2", 4.0)
    tree = ClockTree((Clock("a", 0), Clock("b", 1), Clock("half", 1, period=4, fall=2, parent=1)), {})
    assert list(pulse_periods_ns(report, tree)) == [(0, 1.5), (1, 2.5), (1, 2.0)]


PACED = """
module paced (input clk, input [1:0] a, output reg [1:0] y);
  reg [1:0] held;
  always @(posedge clk) {held, y} <= {a, held + y};
endmodule
"""
WITH_SDC = "architectures: [{name: it, sources: a.v, top: paced, sdc: a.xdc}]\ntargets: [vivado-xc7s50]"


def test_an_sdc_reaches_vivado_and_the_period_counts_each_paths_cycles(project, measure, calls):
    """The stand-in's paths take 4 ns in one cycle, and 15 ns in as many cycles as the SDC gives."""
    project.write("a.v", PACED)
    project.write(
        "a.xdc",
        """
        create_clock -period 10 [get_ports clk]
        set_input_delay 1 -clock clk [get_ports a]
        set_multicycle_path 3 -from [get_cells held_reg*] -to [get_cells y_reg*]
        """,
    )
    (row,) = measure(WITH_SDC)
    assert (row["constraint"], row["status"], float(row["period_ns"])) == ("100 MHz", "met", 5)
    assert "dut/held_reg[1]" in calls("set_multicycle_path")[0]
    assert calls("set_input_delay")[0].startswith("set_input_delay 1 -clock clk -max -add_delay")
    assert calls("create_clock")[-1].startswith("create_clock -name clk -period 10")
    assert "p0_q" not in (project.folder / "calls.v").read_text()


def test_a_constraint_that_vivado_is_not_given_is_refused(project, calls):
    project.write("a.v", PACED)
    project.write("a.xdc", "create_clock -period 10 [get_ports clk]\nset_max_delay 2 -from held_reg*")
    (row,) = project.sweep(WITH_SDC, status=1)
    assert row["note"] == "a.xdc:2: the flow vivado cannot honour `set_max_delay`"


@pytest.mark.needs("iverilog")
def test_vivado_reads_the_users_text_with_marks_and_registers_in_its_own_spelling(project, measure, calls):
    project.write("size.vh", "`define LAST (W - 1)\n")
    project.write(
        "a.sv",
        """
        `include "size.vh"
        module stage #(parameter W = 1) (input clk, input [`LAST:0] d, output logic [`LAST:0] held);
          (* ram_style = "block" *) logic [`LAST:0] words [4];
          always_ff @(posedge clk) begin words[d[1:0]] <= d; held <= words[held[1:0]]; end
        endmodule
        module paced #(parameter W = 2) (input clk, input [W-1:0] a, output logic [W-1:0] y);
          (* syn_preserve = 1 *) logic [W-1:0] first;
          (* keep = "true" *) logic [W-1:0] second;
          (* syn_keep = 0, syn_encoding = "safe,onehot" *) logic [W-1:0] third;
          stage #(W) core (clk, first, second);
          always_ff @(posedge clk) {first, third, y} <= {a, second, third};
        endmodule
        """,
    )
    project.write("a.xdc", "create_clock -period 10 clk\nset_multicycle_path 3 -from [get_cells third_reg*]")
    (row,) = measure(WITH_SDC.replace("a.v,", "a.sv, keep: [stage], parameters: {W: 3},"))
    assert (row["status"], "Yosys wrote" in row["note"]) == ("met", False)
    assert calls("read_verilog")[-2:] == ["read_verilog -sv hdl/a.sv", "read_verilog wrapper.v"]
    assert "-include_dirs ." in calls("synth_design")[-1]
    given = (project.folder / "calls.v").read_text()
    for text in (
        '(* ram_style = "block" *) logic [`LAST:0] words [4];',
        '(* keep_hierarchy = "yes", dont_touch = "true" *) module stage #(parameter W = 1)',
        "module paced #(parameter W = 3)",
        '(* syn_preserve = 1, dont_touch = "true" *)',
        '(* keep = "true" *) logic',
        '(* syn_keep = 0, fsm_encoding = "one_hot" *)',
    ):
        assert text in given
    subprocess.run(["iverilog", "-g2012", "-s", "dse_wrapper", "calls.v"], cwd=project.folder, check=True)


def test_a_register_below_the_top_has_vivados_path():
    given = VivadoSources(Hdl("top", (), {}), instances=frozenset({"core", "core.lanes[1].u"}))
    assert given.path_of("core.lanes[1].u.block.held") == "dut/core/lanes[1].u/block.held"


@pytest.mark.needs("ghdl")
def test_vivado_reads_vhdl_and_the_export_holds_it(project, measure, calls):
    project.write("sizes.vhd", "package sizes is constant one : natural := 1; end package;")
    top = project.write(
        "top.vhd",
        """
        library ieee, util; use ieee.std_logic_1164.all; use util.sizes.all;
        entity top is
          generic (N : natural := 1);
          port (a : in std_logic_vector(N downto one); y : out std_logic);
        end entity;
        architecture rtl of top is begin y <= xor a; end architecture;
        """,
    )
    (row,) = measure("""
        architectures: [{name: it, sources: "*.vhd", top: top, parameters: {N: 4}}]
        targets: [vivado-xc7s50]
        constraints: {frequency: 100 MHz}
        """)
    assert calls("read_vhdl") == ["read_vhdl -vhdl2008 -library util hdl/sizes.vhd", "read_vhdl -vhdl2008 hdl/top.vhd"]
    assert "generic (N : natural := 4)" in (project.folder / "calls.vhd").read_text()

    project.dse("export", row["run_id"], "--from", "out", "--out", "run")
    assert (project.folder / "run/sources/hdl/top.vhd").read_text() == top.read_text()
    listed = json.loads((project.folder / "run/sources.json").read_text())
    assert (listed["files"][0], listed["parameters"]) == ({"name": "hdl/sizes.vhd", "library": "util"}, {"N": 4})
