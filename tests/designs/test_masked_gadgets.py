"""The masked gadgets of the library at each order: right, with the randomness and latency of their papers."""

import json
import subprocess

import pytest

from dse.config.study import load_study

pytestmark = pytest.mark.in_process

STUDY = "configs/masking.yaml"


def test_each_gadget_matches_its_plain_model(project, request):
    project.without_cross_check()
    rows = json.loads(project.dse("verify", request.config.rootpath / STUDY, "--jobs", 1, "--json").stdout)["rows"]
    assert len(rows) == 14
    for row in rows:
        order = int(row["design"][-2])
        gadgets = 5 if row["design"].startswith("masked-chi") else 1
        expected = ("rtl", gadgets * order * (order + 1) // 2, 2 if "hpc2" in row["design"] else 1)
        assert (row["verified"], row["random_bits"], row["latency_cycles"]) == expected


@pytest.mark.needs("verilator")
def test_each_passes_lint(project):
    for design in load_study(STUDY).designs():
        ((name, content),) = design.sources.files.items()
        argv = ["verilator", "--lint-only", "-Wall", project.write(name, content)]
        lint = subprocess.run(argv, capture_output=True, text=True, check=False)
        assert (lint.returncode, lint.stderr) == (0, ""), design.name
