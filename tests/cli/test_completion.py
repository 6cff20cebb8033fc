"""Shell completion, as bash asks for it."""

import os
import subprocess
import sys

import pytest

PROGRAM = "from dse.cli import main; main(prog_name='dse')"


@pytest.fixture
def offered(project):
    def words(line):
        index = len(line.split(" ")) - 1
        env = os.environ | {"_DSE_COMPLETE": "bash_complete", "COMP_WORDS": line, "COMP_CWORD": str(index)}
        argv = [sys.executable, "-P", "-X", "importtime", "-c", PROGRAM]
        done = subprocess.run(argv, cwd=project.folder, env=env, capture_output=True, text=True, check=True)
        assert "pydantic" not in done.stderr  # a command's imports would make each key wait
        return [word.removeprefix("plain,") for word in done.stdout.splitlines() if word]

    return words


def test_designs_and_targets_come_from_the_config_and_the_built_in_ones(project, offered):
    project.write("lib/design.yaml", "architectures: [{name: fir-a}, {name: fir-b}, {name: iir}]")
    project.write("dse.yaml", "include: lib\narchitectures: [{name: cpu}, fir-*, sort4]\ntargets: [ecp5, {name: own}]")
    assert offered("dse sweep --design ") == ["cpu", "fir-a", "fir-b", "sort4"]
    assert offered("dse sweep --target ") == ["ecp5", "own"]
    assert {"own", "osu018"} <= set(offered("dse fmax --target o"))
    assert offered("dse fmax --design seq-blamka-r") == ["seq-blamka-reg"]
    assert offered("dse sweep configs/blamka.yaml --target ") == ["osu018", "ecp5"]
    assert offered("dse sw") == ["sweep"]
    project.write("dse.yaml", "architectures: [")
    assert offered("dse sweep --design ") == []


def test_run_ids_and_designs_come_from_results_and_stay_text(project, offered):
    project.write("results/a/results.csv", 'design,target,run_id\n"f(A=1, B=$x)",ecp5,ab12\nfailed,ecp5,\n')
    project.write("old/results.csv", "design,target,run_id\ncpu,ecp5,cd34\n")
    assert offered("dse explain ") == ["ab12"]
    assert offered("dse export --from old c") == ["cd34"]
    assert offered("dse replay --from missing ") == []
    assert offered("dse analyze results/a --design ") == [r"f\(A=1,\ B=\$x\)", "failed"]
