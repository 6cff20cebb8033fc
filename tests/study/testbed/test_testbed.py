"""`dse testbed`, and the testbed's RTL under an outside AXI implementation."""

import csv
import json
import subprocess
from importlib.metadata import version
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dse.study.testbed.overclocking import highest_passing
from dse.study.testbed.software import Software

pytestmark = pytest.mark.in_process

CORE = """
module checksum #(parameter PAUSE = 0) (
  input wire clk_i, rst_i, init_i, load_i, fetch_i,
  input wire [15:0] data_i,
  output wire ack_o,
  output wire [15:0] data_o
);
  reg [47:0] sum_q;
  reg [7:0] pause_q;
  assign ack_o = (load_i || fetch_i) && pause_q == 0;
  assign data_o = sum_q[47:32];
  always @(posedge clk_i)
    if (rst_i || init_i) {sum_q, pause_q} <= 0;
    else if (pause_q != 0) pause_q <= pause_q - 1;
    else if (load_i) {sum_q, pause_q} <= {sum_q * 48'd3 + data_i, PAUSE[7:0]};
    else if (fetch_i) sum_q <= sum_q << 16;
endmodule
"""
MODEL = """
BLOCK_BYTES = 2

def pad(message):
    return message + b"\\x80" + bytes(1 - len(message) % 2)

def digest(message):
    total, padded = 0, pad(message)
    for at in range(0, len(padded), 2):
        total = (3 * total + int.from_bytes(padded[at : at + 2])) % 2**48
    return total.to_bytes(6)
"""


def own_core(project, *options, core=CORE, model=MODEL, status=0):
    """A core that takes a 16-bit word every three cycles."""
    project.write("checksum.v", core)
    project.write("checksum.py", model)
    design = {"name": "sum", "sources": ["checksum.v"], "top": "checksum", "clock": "clk_i", "parameters": {"PAUSE": 2}}
    project.write(
        "dse.yaml", json.dumps({"architectures": [design], "targets": [{"name": "osu018", "strategies": ["fastest"]}]})
    )
    return project.dse("testbed", "--design", "sum", "--model", "checksum.py", "--json", *options, status=status)


def rows_of(project, *options, **keys):
    return json.loads(own_core(project, "--simulator", "icarus", *options, **keys).stdout)["rows"]


@pytest.mark.slow
@pytest.mark.needs("verilator")
def test_overhead_falls_with_the_size_of_the_message(project):
    own_core(project, "--bytes", "1k,10k,5M", "--core-clock", "150MHz", "--simulate-up-to", "10k")
    with (project.folder / "results/testbed/testbed.csv").open() as table:
        rows = list(csv.DictReader(table))
    assert [(row["message_bytes"], row["method"]) for row in rows] == [
        ("1000", "simulated"),
        ("10000", "simulated"),
        ("5000000", "extrapolated"),
    ]
    assert {(row["formula_gbps"], row["block_cycles"], row["limited_by"]) for row in rows} == {("0.8", "3", "core")}
    # The set-up takes 4 us, and 1,000 bytes take 10.
    overheads = [float(row["overhead_pct"]) for row in rows]
    assert overheads == pytest.approx([41, 4.1, 0.0082], rel=0.03)
    assert {(row["software"], row["software_gbps"], row["speedup"]) for row in rows} == {("", "", "")}


@pytest.mark.needs("iverilog")
def test_a_second_run_keeps_the_rows_that_still_hold_and_names_stay_text(project):
    def run(*options, core=CORE):
        own_core(project, "--simulator", "icarus", *options, core=core)
        return project.table("results/testbed/testbed.csv")

    first = run("--bytes", "10")
    assert (first[0]["speedup"], first[0]["block_cycles"]) == ("", "3")
    both = run("--bytes", "20")
    assert (both[:1], both[1]["message_bytes"]) == (first, "20")
    slower = run("--bytes", "30", core=CORE.replace("PAUSE[7:0]", "8'd4"))
    assert [(row["message_bytes"], row["block_cycles"]) for row in slower] == [("30", "5")]

    design = {"name": "=1+1", "sources": ["checksum.v"], "top": "checksum", "clock": "clk_i"}
    project.write("other.yaml", json.dumps({"architectures": [design], "targets": ["ecp5"]}))
    project.dse("testbed", "--config", "other.yaml", "--model", "checksum.py", "--bytes", "10", "--simulator", "icarus")
    assert [row["design"] for row in project.table("results/testbed/testbed.csv")] == ["sum", "'=1+1"]


@pytest.mark.parametrize(
    ("body", "is_compiled"),
    [
        ("return hashlib.sha256(message).digest()", True),
        ("return zlib.crc32(message).to_bytes(4)", True),
        ("return libc.strlen(message).to_bytes(4)", True),
        ("return sum(message).to_bytes(8)", False),
        ("return (int.from_bytes(message) % 251).to_bytes(1)", False),
        ("return hashlib.sha256(bytes(byte ^ 1 for byte in message)).digest()", False),
    ],
)
def test_only_compiled_software_is_timed(body, is_compiled):
    names = {}
    exec(f"import ctypes, hashlib, zlib\nlibc = ctypes.CDLL(None)\ndef digest(message): {body}", names)
    software = Software(Path("model.py"), 2, False, {"digest": names["digest"]})
    assert (software.timed_digest(b"ab")[1] is not None) == is_compiled


@pytest.mark.needs("iverilog")
@pytest.mark.parametrize(("bus_clock", "limit"), [("133MHz", "core"), ("11MHz", "bus")])
def test_an_extrapolation_agrees_with_the_simulation(project, bus_clock, limit):
    options = ("--bytes", "2001", "--core-clock", "171MHz", "--bus-clock", bus_clock, "--setup-cycles", "3")
    (simulated,) = rows_of(project, *options)
    (extrapolated,) = rows_of(project, *options, "--simulate-up-to", "700")
    assert (simulated["method"], extrapolated["method"]) == ("simulated", "extrapolated")
    assert simulated["limited_by"] == limit
    assert extrapolated["measured_gbps"] == pytest.approx(simulated["measured_gbps"], rel=0.005)
    assert simulated["measured_gbps"] < min(simulated["formula_gbps"], 64 * simulated["bus_mhz"] / 1000)


@pytest.mark.needs("iverilog")
@pytest.mark.parametrize(
    ("old", "new", "note"),
    [("48'd3", "48'd5", "but the model's is"), ("(load_i || fetch_i)", "load_i", "left a request unanswered")],
)
def test_a_wrong_core_has_no_figures(project, old, new, note):
    (row,) = rows_of(project, "--bytes", "100", core=CORE.replace(old, new), status=1)
    assert note in row["note"]
    assert row["measured_gbps"] is None and row["formula_gbps"] is None


@pytest.mark.needs("iverilog")
def test_a_built_in_core_gets_its_headers(project):
    options = ("--design", "blake-256-wide", "--bytes", "64", "--simulator", "icarus", "--json")
    (row,) = json.loads(project.dse("testbed", *options).stdout)["rows"]
    assert (row["block_cycles"], row["note"]) == (30, None)


@pytest.mark.parametrize(
    ("options", "keys", "message"),
    [
        (["--bytes", "10q"], {}, "cannot read '10q'"),
        (["--core-clock", "200"], {}, "has no unit"),
        ([], {"model": "BLOCK_BYTES = 2"}, "checksum.py has no function pad"),
        ([], {"core": CORE.replace("fetch_i", "get_i")}, "sum has no input fetch_i"),
    ],
)
def test_bad_input_is_explained(project, options, keys, message):
    assert message in own_core(project, *options, **keys, status=2).stderr


@pytest.mark.needs("verilator")
def test_the_export_passes_lint(project):
    project.dse("testbed", "--design", "hamsi-256", "--export", "--out", "rtl")
    folder = project.folder / "rtl/hamsi-256"
    argv = ["verilator", "--lint-only", "-Wall", "--top-module", "hash_testbed", "-f", "files.f"]
    lint = subprocess.run(argv, cwd=folder, capture_output=True, text=True, check=False)
    assert (lint.returncode, lint.stderr) == (0, "")
    assert "| 0x0 | `TRANSFER_LENGTH` | 15 to 0 | 4 |" in (folder / "registers.md").read_text()


@pytest.mark.slow
@pytest.mark.needs("iverilog")
def test_it_passes_cocotbext_axi(project):
    (row,) = json.loads(project.dse("verify", "configs/testbed-axi.yaml", "--jobs", 1, "--json").stdout)["rows"]
    assert row["verified"] == "rtl"


@pytest.mark.needs("iverilog", "sta", "osu018")
def test_real_data_stays_short_of_the_static_path(project):
    (row,) = rows_of(project, "--bytes", "100", "--find-fmax", "--fmax-bytes", "200")
    (shorter,) = rows_of(project, "--bytes", "100", "--find-fmax", "--fmax-bytes", "2", "--core-clock", "50MHz")
    assert row["static_fmax_mhz"] == shorter["static_fmax_mhz"]
    assert row["static_fmax_mhz"] <= row["experimental_fmax_mhz"] <= shorter["experimental_fmax_mhz"]
    assert row["static_fmax_mhz"] < shorter["experimental_fmax_mhz"]
    if version("pyosys") == "0.70":  # on the netlist of 0.71, two of the three clocks are equal
        assert row["static_fmax_mhz"] < row["experimental_fmax_mhz"] < shorter["experimental_fmax_mhz"]
    assert row["experimental_fmax_mhz"] < 1.5 * row["static_fmax_mhz"]
    assert (row["core_mhz"], shorter["core_mhz"]) == (row["experimental_fmax_mhz"], 50)


@given(st.integers(1, 5000), st.integers(0, 3000))
def test_the_search_ends_on_the_last_step_that_passes(safe, margin):
    assert highest_passing(lambda step: step <= safe + margin, safe) == safe + margin
