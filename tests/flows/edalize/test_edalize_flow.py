"""edalize's open flows with the real tools, and its vendors' tools with fakes that write reports of their formats."""

import os
import subprocess

import pytest

from dse.flows.edalize import reports
from dse.flows.edalize.reported import Reported

pytestmark = [pytest.mark.in_process, pytest.mark.needs("make")]


def table(title, *rows, bar=";"):
    """A table as Quartus draws it, or without a title as ISE does."""
    rule = "+" + "-" * 30 + "+"
    head, *body = (f"{bar} " + f" {bar} ".join(map(str, row)) + f" {bar}" for row in rows)
    return "\n".join([*([rule, f"; {title} ;"] if title else []), rule, head, rule, *body, rule, "", ""])


CYCLONE_V = (
    (
        "Compilation Hierarchy Node",
        "ALMs needed [=A-B+C]",
        "Combinational ALUTs",
        "Dedicated Logic Registers",
        "M10Ks",
        "DSP Blocks",
    ),
    ("|dse_wrapper", "30.5 (10.0)", "57 (17)", "49 (25)", 2, 1),
    ("   |sum:dut|", "20.5 (15.0)", "40 (30)", "24 (8)", 2, 1),
    ("      |inner:dut|", "5.5 (5.5)", "10 (10)", "16 (16)", 0, 0),
)
CYCLONE_IV = (
    (
        "Compilation Hierarchy Node",
        "Logic Cells",
        "Dedicated Logic Registers",
        "M9Ks",
        "DSP Elements",
        "LUT-Only LCs",
        "LUT/Register LCs",
    ),
    ("|dse_wrapper", "70 (26)", "49 (25)", 0, 0, "20 (0)", "37 (17)"),
    ("   |sum:dut|", "44 (44)", "24 (24)", 0, 0, "20 (20)", "20 (20)"),
)


def fitter_report(rows):
    return table("Fitter Resource Utilization by Entity", *rows)


def timing_report(hold="0.150", recovery="N/A"):
    fmax = ("Fmax", "Restricted Fmax", "Clock Name", "Note")
    return (
        table("Clocks", ("Clock Name", "Period", "Frequency"), ("clk", "10.000", "100.0 MHz"))
        + table("Slow 1100mV 85C Model Fmax Summary", fmax, ("260.0 MHz", "260.0 MHz", "clk", ""))
        + table("Slow 1100mV 0C Model Fmax Summary", fmax, ("255.0 MHz", "250.0 MHz", "clk", "limit"))
        + table(
            "Multicorner Timing Analysis Summary",
            ("Clock", "Setup", "Hold", "Recovery", "Removal"),
            ("Worst-case Slack", "6.078", hold, recovery, "N/A"),
        )
    )


@pytest.mark.parametrize(
    ("rows", "slacks", "expected"),
    [
        (CYCLONE_V, {}, Reported(40, None, 24, 1, 2, 4, 0.15)),
        (CYCLONE_IV, {"recovery": "5.000"}, Reported(40, 44, 24, 0, 0, 5, 0.15)),
        (CYCLONE_V, {"hold": "-0.020"}, Reported(40, None, 24, 1, 2, 4, -0.02, violates_hold=True)),
        (CYCLONE_V[:2], {}, Reported()),
    ],
)
def test_quartus_figures_are_the_designs_own_at_the_slowest_corner(project, rows, slacks, expected):
    fitter, timing = (
        project.write("a.fit.rpt", fitter_report(rows)),
        project.write("a.sta.rpt", timing_report(**slacks)),
    )
    assert reports.quartus(fitter, timing) == expected


@pytest.fixture
def fake(project):
    """Puts a shell script on PATH. It can copy files to and from $MINE, which is the project's folder."""
    project.env |= {"PATH": f"{project.folder / 'bin'}:{os.environ['PATH']}", "MINE": str(project.folder)}

    def install(name, commands=""):
        head = f'#!/bin/sh -e\n# {project.folder}\ncase "$1" in -*version) echo Version 18.1.0; exit;; esac\n'
        project.write(f"bin/{name}", head + commands).chmod(0o755)

    return install


@pytest.mark.needs("iverilog")
def test_quartus_gets_the_sources_the_clock_and_three_pins(project, measure, accumulator, fake):
    project.write("dse.fit.rpt", fitter_report(CYCLONE_V))
    project.write("dse.sta.rpt", timing_report())
    for name in ("quartus_sh", "quartus_map", "quartus_fit", "quartus_asm"):
        fake(name)
    fake("quartus_sta", 'cp -R . "$MINE/run"; cp "$MINE"/*.rpt .')
    target = "{name: de10, flow: edalize, tool: quartus, tool_options: {family: Cyclone V, device: 5CSXFC6D6F31C6}}"
    (row,) = measure(accumulator(target, "{frequency: 300 MHz}", simulated=False))
    columns = ("status", "stage", "fmax_mhz", "area", "area_unit", "ffs", "dsps", "brams")
    assert [row[column] for column in columns] == ["missed", "routed", "250", "40", "LUT", "24", "1", "2"], row["note"]
    run = project.folder / "run"
    settings = (run / "dse.tcl").read_text()
    for line in (
        'FAMILY "Cyclone V"',
        "TOP_LEVEL_ENTITY dse_wrapper",
        "VERILOG_FILE hdl/sum.v",
        "SDC_FILE constraints.sdc",
    ):
        assert line in settings
    assert "-period 3.333 " in (run / "constraints.sdc").read_text()
    assert (run / "hdl/sum.v").read_text() == (project.folder / "sum.v").read_text()
    compiled = subprocess.run(["iverilog", "-g2001", "-Wall", "hdl/sum.v", "wrapper.v"], cwd=run, capture_output=True)
    assert (compiled.returncode, compiled.stderr) == (0, b"")


ISE_TIMING = """
Timing constraint: TS_clk = PERIOD TIMEGRP "clk" 10 ns HIGH 50%;

 120 paths analyzed, 40 endpoints analyzed, 0 failing endpoints
 0 timing errors detected. (0 setup errors, 0 hold errors, 0 component switching limit errors)
 Minimum period is   4.000ns.

Design statistics:
   Minimum period:   4.000ns{1}   (Maximum frequency: 250.000MHz)
"""


def test_ise_figures_are_the_designs_own(project, measure, accumulator, fake):
    rows = (
        ("Module", "Slice Reg", "LUTs", "BRAM/FIFO", "DSP48A1"),
        ("dse_wrapper/", "25/33", "17/26", "0/0", "0/0"),
        ("+dut", "8/8", "9/9", "0/0", "0/0"),
    )
    section = "Section 13 - Utilization by Hierarchy\n-------------------------------------\n"
    project.write("dse_wrapper_map.mrp", section + table("", *rows, bar="|"))
    project.write("dse_wrapper.twr", ISE_TIMING)
    fake("xtclsh", 'grep "10.0 ns" constraints.ucf; grep constraints.ucf dse.tcl; cp "$MINE"/dse_wrapper* .')
    options = "{family: spartan6, device: xc6slx45, package: csg324, speed: -2}"
    (row,) = measure(accumulator(f"{{name: s6, flow: edalize, tool: ise, tool_options: {options}}}", simulated=False))
    assert [row[column] for column in ("status", "fmax_mhz", "luts", "ffs")] == ["met", "250", "9", "8"], row["note"]


@pytest.mark.needs("tclsh")
def test_genuine_reports_of_vivado(project, measure, accumulator, fake, reference):
    for name, genuine in (("timing", "timing_met"), ("utilization", "utilization")):
        project.write(f"{name}.rpt", reference(f"reports/vivado/2025.2_artix7_{genuine}.rpt").read_bytes())
    project.write(
        "vivado.tcl",
        """
        proc unknown args {}
        proc report_utilization args { file copy -force $::env(MINE)/utilization.rpt [lindex $args end] }
        proc report_timing_summary args { file copy -force $::env(MINE)/timing.rpt [lindex $args end] }
        source dse.tcl
        cd tmp
        source ../dse_reports.tcl
        """,
    )
    fake("vivado", 'exec tclsh "$MINE/vivado.tcl"')
    target = "{name: a7, flow: edalize, tool: vivado, tool_options: {part: xc7a100tcsg324-1}}"
    (row,) = measure(accumulator(target, simulated=False))
    assert [row[column] for column in ("period_ns", "luts", "brams")] == ["9.752", "21570", "32"], row["note"]


def test_an_asic_tool_gets_no_wrapper_and_is_read_by_patterns(project, measure, accumulator, fake):
    fake("genus", 'grep "hdl/sum.v" dse-read-sources.tcl; test ! -e wrapper.v; echo "Slack:= 6000 Area 99.5" > q.rpt')
    target = """{name: g, flow: edalize, tool: genus, area_unit: um2, figures: {
      slack_ns: {file: q.rpt, match: 'Slack:= (\\S+)', unit: ps}, area: {file: q.rpt, match: 'Area (\\S+)'}}}"""
    (row,) = measure(accumulator(target, simulated=False))
    assert [row[column] for column in ("stage", "fmax_mhz", "area", "note")] == ["synthesis", "250", "99.5", ""]


@pytest.mark.needs("yosys", "ghdl")
def test_icestorm_measures_vhdl_with_more_port_bits_than_the_part_has_pins(project, measure):
    project.write(
        "wide.vhd",
        """
        library ieee; use ieee.std_logic_1164.all;
        entity wide is
          generic (N : natural := 1);
          port (clk : in std_logic; a, b : in std_logic_vector(N - 1 downto 0);
                y : out std_logic_vector(N - 1 downto 0));
        end entity;
        architecture rtl of wide is begin y <= a and b when rising_edge(clk); end architecture;
        """,
    )
    (row,) = measure("""
        architectures: [{name: wide, sources: wide.vhd, top: wide, clock: clk, parameters: {N: 20}}]
        targets: [{name: tiny, flow: edalize, tool: icestorm, tool_options: {nextpnr_options: --lp384 --package qn32}}]
        constraints: {frequency: 2 GHz}
        """)
    assert [row[column] for column in ("status", "luts", "ffs")] == ["missed", "20", "20"], row["note"]
    assert "not the sources, as it reads no VHDL" in row["note"]


@pytest.mark.needs("yosys")
def test_a_search_on_trellis_and_its_export(project, measure, accumulator):
    target = (
        "{name: small, flow: edalize, tool: trellis, tool_options: {nextpnr_options: [--12k, --package, CABGA256]}}"
    )
    (row,) = measure(accumulator(target, "{search: adaptive, budget: 1}", simulated=False))
    assert (row["status"], row["ffs"], row["area_unit"]) == ("met", "8", "LUT")
    assert 8 <= int(row["luts"]) <= 16
    assert 200 < float(row["fmax_mhz"]) < 800
    project.dse("export", row["run_id"], "--from", "out", "--out", "run")
    assert "edalize==" in (project.folder / "run/requirements.txt").read_text()


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ("tool: quartis", "Did you mean 'quartus'"),
        ("tool: quartus, tool_options: {family: x}", "needs device"),
        ("tool: trellis, tool_options: {nextpnr_option: --12k}", "Did you mean 'nextpnr_options'"),
        ("tool: trellis, tool_options: {nextpnr_options: ['$(shell id)']}", "characters that are not allowed"),
        ("tool: quartus, tool_options: {family: x, device: '[exit]'}", "characters that are not allowed"),
        ("tool: genus", "`figures` needs one of"),
    ],
)
def test_a_faulty_target_is_refused(project, accumulator, keys, words):
    project.write("dse.yaml", accumulator(f"{{name: mine, flow: edalize, {keys}}}"))
    assert words in project.dse("sweep", status=2).stderr
