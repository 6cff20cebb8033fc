"""The main commands on the built-in designs, with the real tools."""

import json
import os
import pty
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
asic = pytest.mark.needs("sta", "osu018")
AT_50_MHZ = "constraints: {frequency: 50 MHz}\n"
BOTH = "architectures: [sort4]\ntargets: [osu018, ecp5]\n"


@asic
def test_two_cold_runs_give_identical_tables_and_the_figures_agree(project):
    config = BOTH + "constraints: {frequency: [50 MHz, 2 GHz]}\n"
    project.own_cache("first")
    rows = project.sweep(config, "--jobs", "1")
    project.own_cache("second")
    project.dse("sweep", "--out", "again", "--jobs", "3")
    assert (project.folder / "again/results.csv").read_bytes() == (project.folder / "out/results.csv").read_bytes()

    assert [(row["target"], row["status"], row["verified"], row["stage"]) for row in rows] == [
        ("osu018", "met", "netlist", "synthesis"),
        ("osu018", "missed", "netlist", "synthesis"),
        ("ecp5", "met", "netlist", "routed"),
        ("ecp5", "missed", "netlist", "routed"),
    ]
    slow, fast = (
        {name: float(value) for name, value in row.items() if value[-1:].isdigit() and "_" in name and name != "run_id"}
        for row in rows[:2]
    )
    assert (
        slow["area_um2"] == pytest.approx(24 * float(rows[0]["area"]), rel=1e-5) and slow["area_um2"] < fast["area_um2"]
    )
    assert slow["slack_ns"] == pytest.approx(20 - slow["period_ns"])
    assert slow["throughput_gbps"] == pytest.approx(64 * slow["fmax_mhz"] / 1000, rel=1e-5)
    assert slow["energy_pj_per_bit"] == pytest.approx(slow["power_mw"] / (64 * 0.05), rel=1e-5)
    assert (slow["power_clock_mhz"], fast["power_clock_mhz"]) == (50, pytest.approx(fast["fmax_mhz"]))
    assert slow["activity_coverage"] == 1 and rows[0]["ffs"] == rows[2]["ffs"] == "0"

    again = json.loads(project.dse("sweep", "--out", "again", "--json").stdout)
    assert (again["trials"], again["tool_runs"]) == (7, 0)  # a missed clock tries three strategies, or two on ecp5
    assert "7 trials, 7 cached" in project.dse("sweep", "--dry-run").stdout
    record = json.loads((project.folder / "out/results.json").read_text())
    assert record["format"] == 2 and {"yosys", "sta"} <= set(record["rows"][0]["tools"])


def test_a_wrong_rotation_is_verify_failed_and_has_no_figures(project):
    shutil.copytree(ROOT / "templates/blamka", project.folder / "mine")
    steps = project.folder / "mine/steps.j2"
    steps.write_text(steps.read_text().replace("[32, 24, 16, 63]", "[32, 25, 16, 63]"))
    sources = "[mine/g_sequential.v.j2, mine/g_control.v.j2, mine/g_datapath.v.j2, mine/g_add.v.j2]"
    (row,) = project.sweep(
        f"architectures: [{{name: wrong, base: blake2b-ref, sources: {sources}}}]\ntargets: [ecp5]\n", status=1
    )
    assert (row["status"], row["verified"]) == ("verify-failed", "no")
    assert "operation 1" in row["note"]
    assert {column for column, value in row.items() if value} == {
        "design",
        "architecture",
        "target",
        "constraint",
        "status",
        "verified",
        "note",
    }


@asic
def test_a_netlist_that_synthesis_broke_is_verify_failed(project):
    """ABC's `zeropo` ties one output of the logic to 0."""
    target = "{name: osu018, custom_strategies: {broken: {abc: [zeropo -N 3, map], lean: []}}}"
    (row,) = project.sweep(
        f"architectures: [sort4]\ntargets: [{target}]\nconstraints: {{frequency: 50 MHz, strategy: broken}}\n", status=1
    )
    assert (row["status"], row["area"], row["power_mw"]) == ("verify-failed", "", "")
    assert "the netlist differs from the RTL" in row["note"]


def test_a_changed_comment_reruns_only_what_reads_the_sources(project):
    text = (ROOT / "templates/kernels/crc32.v").read_text()
    project.write("crc32.v", text)
    config = "architectures: [{name: crc32, base: crc32, sources: crc32.v}]\ntargets: [ecp5]\n" + AT_50_MHZ
    project.sweep(config)
    project.write("crc32.v", "// more\n" * 95 + text)
    # Elaboration, and the cross-check's build and run, which read the sources too.
    assert json.loads(project.dse("sweep", "--out", "out", "--json").stdout)["tool_runs"] <= 3


@asic
def test_fmax_is_the_same_for_any_number_of_jobs_and_replays_from_nothing(project):
    shown = project.dse("fmax", "--design", "sort4", "--budget", "5", "--jobs", "3").stdout
    (row,) = project.table("results/fmax/results.csv")
    trials = project.table("results/fmax/trials.csv")
    assert (row["target"], row["status"], row["trials"], len(trials)) == ("osu018", "met", "5", 5)
    assert float(row["fmax_mhz"]) == max(float(trial["fmax_mhz"]) for trial in trials) >= float(row["default_fmax_mhz"])
    assert row["run_id"] in {trial["run_id"] for trial in trials}
    assert 0 <= float(row["slack_ns"]) < 0.001
    assert max(map(len, shown.splitlines())) <= 100

    project.dse("fmax", "--design", "sort4", "--budget", "5", "--jobs", "1", "--out", "out")
    assert project.table() == [row]

    cache = project.own_cache()
    replayed = json.loads(project.dse("replay", row["run_id"], "--json").stdout)
    assert replayed["same"] and replayed["replayed"]["power_mw"] == float(row["power_mw"])
    assert not (cache / "runs").exists()
    assert project.dse("replay", row["run_id"]).stdout.endswith("The figures are the same.\n")
    project.dse("replay", "ffffffffffff", status=2)


def test_a_built_in_design_is_verified_without_a_config(project):
    assert project.dse("verify", "--design", "sort4").stdout.split()[4:6] == ["sort4", "passed"]


@asic
def test_design_points(project):
    target = "{name: osu018, strategies: [default, lean, area]}"
    rows = project.sweep(
        f"architectures: [sort4]\ntargets: [{target}]\n"
        "constraints: {design_points: all, budget: 2}\npower_clock: 25 MHz\n"
    )
    assert [row["constraint"] for row in rows] == ["MinArea", "MaxSpeed", "TradeOff0", "TradeOff1"]
    assert {(row["status"], row["power_clock_mhz"]) for row in rows} == {("met", "25.0")}
    area, fmax, asked = ([float(row[column]) for row in rows] for column in ("area", "fmax_mhz", "requested_mhz"))
    assert area[0] < area[2] <= area[3] <= area[1]
    assert asked[2:] == pytest.approx([fmax[0] + (fmax[1] - fmax[0]) * share for share in (2 / 3, 5 / 6)], abs=0.01)


@asic
@pytest.mark.slow
def test_objectives_and_an_area_limit(project):
    def search(*options, status=0):
        return json.loads(
            project.dse("fmax", "--design", "sort4", "--budget", "3", "--json", *options, status=status).stdout
        )["rows"][0]

    fastest, thrifty = search(), search("--objective", "throughput-per-area")
    assert thrifty["throughput_per_area"] > fastest["throughput_per_area"] and thrifty["fmax_mhz"] < fastest["fmax_mhz"]
    assert search("--max-area", fastest["area"] - 1)["area"] < fastest["area"]
    assert search("--max-area", 1, status=1)["status"] == "does-not-fit"


@asic
def test_scan(project):
    project.dse("scan", "--design", "sort4", "--points", "3", "--out", "scan")
    assert [row["status"] for row in project.table("scan/scan.csv")] == ["met", "met", "missed"]
    assert "Slack (ns)" in (project.folder / "scan/scan.svg").read_text()


def test_minerva_reports_and_nextpnr_runs_once_for_each_strategy(project):
    arguments = ("fmax", "--design", "sort4", "--target", "ecp5", "--algorithm", "minerva", "--strategy", "default")
    shown = project.dse(*arguments, "--out", "out").stdout
    (row,) = project.table()
    assert f"Highest frequency: {int(float(row['fmax_mhz']))} MHz, {row['area']} LUT, strategy default" in shown
    assert int(row["trials"]) > 40
    assert sum(int(trial["tool_runs"]) for trial in project.table("out/trials.csv")) == 2


def test_missing_asic_tools_are_explained_before_any_work(project, accumulator):
    project.env["PATH"] = str(project.folder)  # no make either
    config = accumulator("{name: osu018, optional: OPTIONAL}, ecp5")
    project.write("dse.yaml", config.replace("OPTIONAL", "true"))
    project.own_cache()
    assert "apt install opensta" in project.dse("sweep", "--out", "out").stderr.splitlines()[0]
    assert [(row["target"], row["status"], row["verified"]) for row in project.table()] == [("ecp5", "met", "netlist")]
    assert [row["status"] for row in project.sweep(config.replace("OPTIONAL", "false"), status=1)] == [
        "unavailable",
        "met",
    ]
    assert "apt install opensta" in json.loads(project.dse("doctor", "--json").stdout)["targets"]["osu018"]


def test_a_terminal_gets_a_live_bar_and_a_pipe_plain_lines(project):
    project.write("dse.yaml", "architectures: [sort4]\ntargets: [ecp5]\nconstraints: {frequency: 50 MHz}\n")
    assert "\x1b" not in project.dse("sweep").stderr
    ours, theirs = pty.openpty()
    env = os.environ | {"TERM": "xterm"}
    subprocess.run([sys.executable, "-m", "dse", "sweep"], cwd=project.folder, env=env, stderr=theirs, check=True)
    shown = os.read(ours, 65536).decode()
    assert "\x1b[" in shown and "1/1 rows" in shown


def test_list_names_what_is_built_in(project):
    listed = json.loads(project.dse("list", "--json").stdout)
    assert {"seq-blamka-reg", "blake2b-ref"} <= listed["designs"].keys() and {"ecp5", "osu018"} <= listed[
        "targets"
    ].keys()
    strategies = json.loads(project.dse("list", "--strategies", "--json").stdout)
    assert len(strategies["osu018"]) >= 6 and len(strategies["ecp5"]) >= 6
