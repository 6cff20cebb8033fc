"""The tutorial and the examples, run as they are written."""

import glob
import json
import re
import shlex
from contextlib import chdir
from importlib.metadata import version
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
pytestmark = pytest.mark.in_process


def words_of(line):
    """The tutorial's figures are those of the locked Yosys. Another one maps differently, so only the words count."""
    is_locked = f"pyosys=={version('pyosys')}" in (ROOT / "requirements-dev.txt").read_text().split()
    return (line if is_locked else re.sub(r"[\da-f]{12}|[\d.]+", "0", line)).split()


@pytest.mark.needs("sta", "osu018", "iverilog")
def test_the_tutorial(project):
    text = (ROOT / "docs/tutorial.md").read_text()
    printed, shown = {}, 0
    for name, language, block in re.findall(r"(?s)(?:Save this as\s`([^`]+)`:\n\n)?```(\w+)\n(.*?)```", text):
        if name:
            project.write(name, block)
        for line in block.splitlines() if language == "sh" else ():
            program, *words = shlex.split(line)
            assert program == "dse"
            with chdir(project.folder):
                words = [found for word in words for found in sorted(glob.glob(word)) or [word]]  # noqa: PTH207
            printed[line] = latest = project.dse(*words).stdout
        if language == "text":
            lines = list(map(words_of, latest.splitlines()))
            assert [line for line in block.splitlines() if words_of(line) not in lines] == [], latest
            shown += 1
    assert shown == 3
    first, swept = project.table("results/dse/results.csv"), project.table("results/mul/results.csv")
    assert [(row["target"], row["status"], row["verified"]) for row in first] == [
        ("osu018", "met", "no"),
        ("ecp5", "met", "no"),
    ]
    assert [(row["cycles"], row["verified"], row["activity"]) for row in swept] == [
        (cycles, "netlist", "simulated") for cycles in ("9", "5", "3")
    ]
    assert "3 trials" in printed["dse sweep --dry-run"]


@pytest.mark.needs("ghdl")
def test_the_vhdl_filter_matches_its_model(project):
    rows = json.loads(project.dse("verify", ROOT / "examples/fir/fir.yaml", "--design", "*=5,*", "--json").stdout)[
        "rows"
    ]
    assert [row["verified"] for row in rows] == ["rtl", "rtl"]


@pytest.mark.parametrize(
    ("core", "designs"),
    [("serv", 1), pytest.param("picorv32", 4, marks=pytest.mark.slow), pytest.param("ibex", 2, marks=pytest.mark.slow)],
)
def test_the_real_cores_elaborate_from_short_configs(project, core, designs):
    project.env[core.upper()] = pytest.importorskip(f"pythondata_cpu_{core}").data_location
    config = ROOT / f"examples/cpus/{core}.yaml"
    assert len(config.read_text().splitlines()) <= 25
    rows = json.loads(project.dse("verify", config, "--json").stdout)["rows"]
    assert [row.get("status") for row in rows] == [None] * designs
