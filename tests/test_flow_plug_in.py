"""The example of a flow in another package, installed as its users would."""

import json
import subprocess
import sys
from pathlib import Path

EXAMPLE = Path(__file__).resolve().parents[1] / "examples/flow-plugin"


def test_an_installed_package_adds_a_flow(project):
    site = project.folder / "site"
    install = [sys.executable, "-m", "uv", "pip", "install", "-q", "--python", sys.executable, "--target", site]
    subprocess.run([*install, EXAMPLE], check=True)
    project.env["PYTHONPATH"] = str(site)
    project.write("all_ones.v", "module all_ones (input [35:0] a, output y); assign y = &a; endmodule")
    config = """
        architectures: [{name: all_ones, sources: all_ones.v, top: all_ones}]
        targets: [lut6, {name: lut2, flow: lut-estimate, lut_inputs: 2, level_ns: 0.25}]
        constraints: {frequency: 100 MHz}
        """
    six, two = project.sweep(config)
    assert (two["luts"], two["logic_levels"], two["period_ns"]) == ("35", "6", "2")
    assert 7 <= int(six["luts"]) < 15
    assert json.loads(project.dse("replay", two["run_id"], "--from", "out", "--json").stdout)["same"]

    del project.env["PYTHONPATH"]
    assert "'lut-estimate' is not installed" in project.dse("replay", two["run_id"], "--from", "out", status=2).stderr


def test_a_plug_in_that_does_not_load_is_named(project):
    project.write("site/broken-1.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: broken\nVersion: 1.0\n")
    project.write("site/broken-1.0.dist-info/entry_points.txt", "[dse.flows]\nmine = no_such_module:Mine\n")
    project.env["PYTHONPATH"] = str(project.folder / "site")
    assert "the flow 'mine' (no_such_module:Mine) does not load" in project.dse("list", status=1).stderr
