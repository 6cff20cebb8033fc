"""A target of the user's own scripts: with real Yosys and OpenSTA, and with a fake for a vendor's faults."""

import gzip
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from fixtures.libraries import OSU018
from hypothesis import given
from hypothesis import strategies as st

from dse.engine import licences
from dse.errors import InputError
from dse.flows.external.licensing import REFUSAL
from dse.templating.user_scripts import UserScripts

pytestmark = pytest.mark.in_process
ROOT = Path(__file__).parents[3]
OPEN_TOOLS = pytest.mark.needs("yosys", "sta", "osu018")

FIGURES = """area_unit: um2, figures: {area: {file: area.rpt, match: 'area: (\\S+)'},
    slack_ns: {file: timing.rpt, match: 'slack (\\S+)'}%s}"""
REPORTS = "open('area.rpt', 'w').write('area: 126'); open('timing.rpt', 'w').write('slack {{ period_ns - 4 }}')\n"


@pytest.fixture
def vendor(project, accumulator, monkeypatch):
    """Makes the config of a fake tool, which runs this Python and then reports a path of 4 ns."""
    monkeypatch.setattr(licences, "_FIRST_PAUSE_S", 0.01)
    project.env |= {"PATH": f"{project.folder / 'bin'}:{os.environ['PATH']}", "CALLS": str(project.write("calls", ""))}
    project.tool(
        "acme", f"# {project.folder}\nopen(os.environ['CALLS'], 'a').write('x')\nexec(open(sys.argv[2]).read())"
    )

    def config(python="", keys="", figures="", constraints="{frequency: 100 MHz}", after=""):
        project.write("run.py.j2", f"{python}\n{REPORTS}{after}\n")
        target = (
            f"{{name: acme, flow: script, files: [run.py.j2], command: [acme, -f, run.py], {keys} {FIGURES % figures}}}"
        )
        return accumulator(target, constraints, simulated=False)

    return config


def calls(project):
    return len((project.folder / "calls").read_text())


@OPEN_TOOLS
def test_minerva_on_real_tools_gives_a_verified_row_with_timed_power(project, measure, accumulator):
    (row,) = measure(
        accumulator("script-osu018", "{search: minerva, minerva: {range: [400 MHz, 2 GHz], n: 2}, budget: 3}")
    )
    assert (row["status"], row["verified"], row["power_method"], row["area_unit"]) == ("met", "netlist", "timed", "GE")
    assert 400 < float(row["fmax_mhz"]) < 2000
    assert float(row["glitch_mw"]) > 0
    assert row["note"] == ""

    project.dse("export", row["run_id"], "--from", "out", "--out", "run")
    made = subprocess.run(["make", "-s"], cwd=project.folder / "run", capture_output=True, text=True, check=True)
    assert "rerun/reports/timing.rpt is the same" in made.stdout
    assert "rerun/netlist.v is the same" in made.stdout


@pytest.mark.needs("sta", "osu018")
@pytest.mark.parametrize(
    ("netlist", "status", "words"),
    [
        ("", "error", "the netlist out.v is empty"),
        ("module top (A, Y); input A; output Y; endmodule", "error", "has no cells"),
        ("module other (a, y); input a; output y; INVX1 u (.A(a), .Y(y)); endmodule", "error", "no module top"),
        ("module top (a, y); input [1:0] a; output y; INVX1 u (.A(a[0]), .Y(y)); endmodule", "error", "input a of 1"),
        ("module top (a, y); input a; output y; assign y = ~a; endmodule", "error", "no cell of the library"),
        ("module top (a, y); input a; output y; GTECH_NOT u (.A(a), .Z(y)); endmodule", "error", "GTECH_NOT"),
        ("module top (a, y); input a; output y; BUFX2 u (.A(a), .Y(y)); endmodule", "verify-failed", "y"),
        (
            "module inner (p, q); input p; output q; INVX1 u (.A(p), .Y(q)); endmodule "
            "module TOP (A, Y); input A; output Y; inner i (.p(A), .q(Y)); endmodule",
            "met",
            "the cells of the netlist add up to 16 um2",
        ),
    ],
)
def test_the_netlist_must_be_the_designs(project, measure, vendor, netlist, status, words):
    project.write("top.v", "module top (input a, output y); assign y = ~a; endmodule")
    project.write("not.py", "def inverse(a):\n    return 1 - a\n")
    config = vendor(f"open('out.v', 'w').write({netlist!r})", f"liberty: {OSU018}, netlist: out.v,")
    design = "{name: top, sources: top.v, top: top, model: {file: not.py, function: inverse, inputs: [a], outputs: y}}"
    (row,) = measure(f"architectures: [{design}]\n" + config.partition("\n")[2])
    assert (row["status"], row["verified"] == "netlist", bool(row["area"])) == (status, *[status == "met"] * 2)
    assert words in row["note"]


@pytest.mark.parametrize(
    ("after", "status", "words"),
    [
        ("print('Error: Cannot find the design in the library WORK. (LBR-1)')", "error", "LBR-1"),
        ("print('Error   : Invalid file. [FILE-100]')", "error", "FILE-100"),
        ("print(\"Warning: Unable to resolve reference 'ram' in 'sum'. (LINK-5)\")", "error", "LINK-5"),
        ("open('area.rpt', 'a').write('\\nInformation: This design contains unmapped logic.')", "error", "unmapped"),
        ("os.remove('area.rpt')", "error", "did not write area.rpt"),
        ("open('area.rpt', 'w')", "error", r"'area: (\S+)' matches nothing in area.rpt"),
        ("open('area.rpt', 'w').write('area: 0.000')", "untimed", "optimised to nothing"),
        ("open('timing.rpt', 'w').write('slack INF')", "untimed", "no path is timed"),
        ("sys.exit(3)", "error", "exit status 3"),
        ("{{ settings.effort }}", "error", "run.py.j2:2:"),
    ],
)
def test_a_run_in_doubt_has_no_figures(measure, vendor, after, status, words):
    (row,) = measure(vendor(after=after))
    assert (row["status"], row["area"], row["fmax_mhz"]) == (status, "", "")
    assert words in row["note"]


def test_a_missed_clock_and_the_tools_power_at_the_rows_clock(measure, vendor):
    figures = (
        ", power_mw: {file: run.log, match: 'total (.*)'}, leakage_mw: {file: run.log, match: 'leak (.*)', unit: uW}"
    )
    (row,) = measure(vendor("print('total 0.0101 W\\nleak 100\\nErrors: 0')", "", figures, "{frequency: 500 MHz}"))
    assert (row["status"], row["area_unit"], row["power_method"]) == ("missed", "um2", "tool")
    columns = ("slack_ns", "fmax_mhz", "area_um2", "power_clock_mhz", "dynamic_mw", "power_mw")
    assert [float(row[column]) for column in columns] == pytest.approx([-2, 250, 126, 250, 5, 5.1])


def test_a_total_power_alone_holds_only_at_the_clock_that_the_tool_met(measure, vendor):
    figures = ", power_mw: {file: run.log, match: 'total (.*)'}"
    met, missed = measure(vendor("print('total 3')", "", figures, "{frequency: [100 MHz, 500 MHz]}"))
    assert (float(met["power_mw"]), float(met["power_clock_mhz"]), met["power_method"]) == (3, 100, "tool")
    assert (missed["power_mw"], missed["note"][:8]) == ("", "no power")


def test_whatever_decides_a_result_is_in_the_cache_key(project, measure, vendor):
    shared = project.write("elsewhere/common.tcl", "one")
    python = f"# source {shared} $env(ACME_PDK) $env(ACME_LICENSE)"
    project.write("bin/genus", f"#!/bin/sh\ncat {project.write('release', 'Genus 21.1')}\n").chmod(0o755)
    project.env |= {"ACME_PDK": "one", "ACME_LICENSE": "one"}
    config = vendor(python + " genus")

    def reruns(config):
        before = calls(project)
        assert measure(config)[0]["status"] == "met"
        return calls(project) - before

    assert (reruns(config), reruns(config)) == (1, 0)
    project.env["ACME_LICENSE"] = "two"
    assert reruns(vendor(python + " genus", "max_runs: 3,").replace("'area: ", "'rea: ")) == 0
    for change in (
        lambda: vendor(python + " genus edited"),
        lambda: shared.write_text("two"),
        lambda: project.env.update(ACME_PDK="two"),
        lambda: project.write("release", "Genus 23.1"),
        lambda: project.write("bin/acme", (project.folder / "bin/acme").read_text() + "\n# patched"),
    ):
        change()
        assert reruns(config) == 1


def test_a_refused_licence_is_tried_again_and_is_never_a_missed_clock(project, measure, vendor):
    refuse = "if os.path.getsize(os.environ['CALLS']) < %d: print('Fatal: Design Compiler is not enabled. (DCSH-1)')"
    (row,) = measure(vendor(refuse % 3))
    assert (row["status"], calls(project)) == ("met", 3)
    (row,) = measure(vendor(refuse % 999, "licence_wait_s: 0.1,"))
    assert (row["status"], row["fmax_mhz"]) == ("unavailable", "")
    assert "was refused a licence: Fatal" in row["note"]


@pytest.mark.parametrize(
    ("line", "is_refusal"),
    [
        ("FlexNet Licensing error:-4,132", True),
        ("ERROR: [Common 17-345] A valid license was not found for feature 'Synthesis'", True),
        ("License checkout failed.", True),
        ("Unable to check out a licence for Genus_Synthesis", True),
        ("This software is subject to a license agreement. Licensed DW Building Blocks", False),
        ("Checking out license: Genus_Synthesis", False),
        ("ERROR: hdl/license.v:3: syntax error", False),
    ],
)
def test_what_counts_as_a_refusal(line, is_refusal):
    assert bool(re.search(REFUSAL, line, re.MULTILINE)) == is_refusal


def test_no_more_runs_go_at_once_than_the_target_allows(project, measure, vendor):
    alone = "import time; seat = os.environ['CALLS'] + '.seat'; os.mkdir(seat); time.sleep(0.2); os.rmdir(seat)"
    rows = measure(vendor(alone, "max_runs: 1,", constraints="{frequency: [1 MHz, 2 MHz, 3 MHz]}"), jobs=3)
    assert [row["status"] for row in rows] == ["met"] * 3


def test_licence_values_reach_the_tool_and_no_file(project, vendor):
    project.own_cache()
    project.env |= {
        "SNPSLMD_LICENSE_FILE": "27000@keys.invalid:27001@spare.invalid",
        "TOKEN": "hunter2-77",
        "USE_LIC": "126",
    }
    python = """
said = os.environ['SNPSLMD_LICENSE_FILE'] + ' ' + os.environ['TOKEN'] + ' server spare' + '.invalid'
print(said); open('command.log', 'w').write(said)
if {{ period_ns }} > 10: sys.exit('Error: ' + said)"""
    after = "open('area.rpt', 'a').write(' ' + said)"
    config = vendor(
        python, "licence_variables: [TOKEN], licence_wait_s: 0,", "", "{frequency: [100 MHz, 1 MHz]}", after
    )
    met, failed = project.sweep(config, status=1)
    assert (met["area"], "$SNPSLMD_LICENSE_FILE $TOKEN server" in failed["note"]) == ("126", True)
    project.dse("export", met["run_id"], "--from", "out", "--out", "export")
    assert list(project.folder.glob("cache/work/*/run/command.log"))
    for path in (path for path in project.folder.rglob("*") if path.is_file()):
        content = path.read_bytes()
        content = gzip.decompress(content) if content.startswith(b"\x1f\x8b") else content
        assert not re.search(rb"keys\.invalid|spare\.invalid|hunter2", content), path


def test_a_replay_has_the_stored_script_and_runs_a_strangers_only_when_told(project, measure, vendor):
    project.env["XDG_STATE_HOME"] = str(project.folder / "mine")
    keys = "settings: {effort: low, n: 1}, custom_strategies: {hard: {effort: high, n: [2, 3]}},"
    python = "assert {{ [settings.effort, settings.n] | tojson }} == ['high', [2, 3]]"
    (row,) = measure(vendor(python, keys, constraints="{frequency: 100 MHz, strategy: hard}"))
    (project.folder / "run.py.j2").unlink()
    project.dse("replay", row["run_id"], "--from", "out")
    assert calls(project) == 2

    project.env["XDG_STATE_HOME"] = str(project.folder / "theirs")
    for command in ("replay", "explain", "export"):
        assert "DSE_TRUST_SCRIPTS=1" in project.dse(command, row["run_id"], "--from", "out", status=2).stderr
    assert calls(project) == 2
    project.env["DSE_TRUST_SCRIPTS"] = "1"
    explained = json.loads(project.dse("explain", row["run_id"], "--from", "out", "--json").stdout)
    assert explained["instances"][0]["area"] == 126


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("[acme, -f, run.py]", "acme -f run.py", "a list of words"),
        ("[acme, -f, run.py]", "[env, CDS_LIC_FILE=5280@keys.invalid, acme]", "set CDS_LIC_FILE in your environment"),
        ("[acme, -f, run.py]", "[bin/acme]", "list bin/acme in `files`"),
        ("[run.py.j2]", "[run.py.j2, area.rpt]", "which is among the `files`"),
        ("[run.py.j2]", "[run.py.j2, broken.tcl.j2]", "broken.tcl.j2:2:"),
        ("[run.py.j2]", "[run.py.j2, fixed.sdc]", "a fixed period"),
        ("[run.py.j2]", "[run.py.j2, Makefile]", "has another Makefile"),
        ("file: area.rpt", "file: ../area.rpt", "in the run's folder"),
        ("area: (\\S+)", "area: \\S+", "has 0 groups"),
        ("area: (\\S+)", "area: (\\S+", "no regular expression"),
        ("area_unit: um2,", "", "needs an `area_unit`"),
        ("slack_ns:", "slack:", "Did you mean 'slack_ns'"),
        ("slack_ns:", "hold_slack_ns:", "needs one of slack_ns"),
        ("file: timing.rpt", "unit: MHz, file: timing.rpt", "cannot be in 'MHz'"),
    ],
)
def test_a_faulty_target_is_refused_before_any_run(project, vendor, old, new, words):
    for name in ("area.rpt", "Makefile", "broken.tcl.j2"):
        project.write(name, "area: 1\n{{ top")
    project.write("fixed.sdc", "create_clock -period 2.5 clk")
    project.write("dse.yaml", vendor().replace(old, new))
    project.write("run.py.j2", "")
    message = project.dse("sweep", status=2).stderr
    assert words in message
    assert re.search(r"dse.yaml:\d", message)


TEXTS = st.text(st.sampled_from(list("a $[]{}\"'`\\;#\n!*é&|>()")), max_size=8)


@pytest.mark.needs("tclsh")
@given(st.lists(TEXTS, min_size=1, max_size=4))
def test_values_stay_text(values):
    templates = {"a.tcl": "puts -nonewline [join [list {{ v | tcl }}] ~]~", "a.sh": "printf %s~ {{ v | shell }}"}
    scripts = UserScripts(templates, values)
    for name, shell in (("a.tcl", "tclsh"), ("a.sh", "sh")):
        printed = subprocess.check_output([shell], input=scripts.render(name, {"v": values}).encode())
        assert printed.decode() == "~".join(values) + "~"


@pytest.mark.parametrize("expression", ["v", "'-x ' ~ v", "[v]", "[v, v] | join(' ')"])
def test_a_value_that_could_run_needs_a_filter(expression):
    scripts = UserScripts({"a.tcl.j2": f"\nputs {{{{ {expression} }}}}"}, ["[exit]"])
    with pytest.raises(InputError, match=r"a.tcl.j2:2: the value '\[exit\]' holds characters"):
        scripts.render("a.tcl.j2", {"v": "[exit]"})


ANY_COMMAND = """
set search_path {}
proc unknown args { puts [join $args]; return 1 }
proc spill {name text} { set file [open $name w]; puts $file $text; close $file }
spill area.rpt "Total cell area: 50.5\n[string repeat - 40]\nsum 12 50.5 0 50.5"
spill timing.rpt "slack (MET) 1.0\nPath 1: MET (1000 ps) Setup Check"
spill netlist.v {module top (a, y); input a; output y; INVX1 u (.A(a), .Y(y)); endmodule}
if {[llength $argv] > 1} { source [lindex $argv end] }
"""


@pytest.mark.needs("tclsh", "sta", "osu018")
def test_the_vendors_examples_are_tcl_that_runs_to_its_end(project, measure):
    shutil.copytree(ROOT / "examples/scripts", project.folder, dirs_exist_ok=True)
    project.write("pdk/cells.db", b"\0\xff")
    project.write("pdk/cells.lib", OSU018.read_bytes())
    project.write(
        "top.v",
        "module inner (input a, output y); assign y = ~a; endmodule "
        "module top (input a, output y); inner i (a, y); endmodule",
    )
    for name in ("dc_shell", "genus"):
        project.write(f"bin/{name}", f'#!/bin/sh\nexec tclsh {project.write("any.tcl", ANY_COMMAND)} "$@"\n').chmod(
            0o755
        )
    project.env["PATH"] = f"{project.folder / 'bin'}:{os.environ['PATH']}"
    config = (project.folder / "dse.yaml").read_text().replace("- script-osu018", "")
    rows = measure(config.replace("[crc32]", "[{name: top, sources: top.v, top: top, keep: [inner]}]"))
    assert [(row["status"], row["area"], row["fmax_mhz"]) for row in rows] == [("met", "50.5", "250")] * 2


def test_a_shell_script_that_reads_no_option_is_not_asked_for_its_version(project, measure, vendor):
    program = project.write("bin/flow", '#!/bin/sh\nprintf x >> "$CALLS"\nexec python3 run.py\n')
    program.chmod(0o755)
    (row,) = measure(vendor().replace("[acme, -f, run.py]", f"[{program}]"))
    assert (row["status"], calls(project)) == ("met", 1)


@OPEN_TOOLS
def test_the_guide(project, measure):
    text = (ROOT / "docs/guides/own-script.md").read_text()
    files = dict(re.findall(r"(?s)Save this as\s`([^`]+)`:\n\n```\w+\n(.*?)```", text))
    project.write("synth.tcl.j2", files["synth.tcl.j2"])
    (row,) = measure(files["dse.yaml"].replace("[crc32, sort4]", "[crc32]"))
    assert (row["status"], row["verified"], row["power_method"], row["area_unit"]) == ("met", "netlist", "timed", "um2")


def test_a_value_stays_text_in_a_command(measure, vendor):
    config = vendor("assert sys.argv[3] == '$(exit) ;'", "settings: {v: '$(exit) ;'},")
    for command, status in (
        ('[acme, -f, run.py, "{{ settings.v }}"]', "met"),
        ('[sh, -c, "acme -f run.py {{ settings.v | shell }}"]', "met"),
        ('[sh, -c, "acme -f run.py {{ settings.v }}"]', "error"),
    ):
        (row,) = measure(config.replace("[acme, -f, run.py]", command))
        assert (row["status"], "Add the filter" in row["note"]) == (status, status == "error")
