"""What a user without a flow's tools is told."""

import json

import pytest

from dse.config.targets import built_in_targets
from dse.flows.registry import installed_flows

pytestmark = [pytest.mark.usefixtures("bare_machine"), pytest.mark.in_process]

REMEDIES = {
    "orfs-asap7": "Set DSE_ORFS",
    "vivado-xc7s50": "DSE_VIVADO",
    "xc7s50": "DSE_NEXTPNR_HIMBAECHEL_XILINX",
    "gf180": "dse fetch gf180",
}


@pytest.mark.needs("sta")
def test_doctor_covers_every_flow(project):
    found = json.loads(project.dse("doctor", "--json").stdout)
    assert found["targets"].keys() == built_in_targets().keys()
    assert {target.flow for target in built_in_targets().values()} == installed_flows().keys()
    assert all(remedy in found["targets"][target] for target, remedy in REMEDIES.items())
    assert (found["tools"]["orfs"]["found"], found["tools"]["dask"]["found"]) == (False, True)


@pytest.mark.needs("sta")
def test_one_message_for_each_target_and_no_work(project, accumulator):
    project.write("dse.yaml", accumulator(", ".join(REMEDIES), "{frequency: [10 MHz, 20 MHz]}"))
    run = project.dse("sweep", "--json", status=1)
    for line, (target, remedy) in zip(run.stderr.splitlines(), REMEDIES.items(), strict=False):
        assert line.startswith(f"{target} cannot run: ")
        assert remedy in line
    assert run.stderr.count("cannot run") == len(REMEDIES)
    result = json.loads(run.stdout)
    assert (result["tool_runs"], {row["status"] for row in result["rows"]}) == (0, {"unavailable"})
