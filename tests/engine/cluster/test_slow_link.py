"""A sweep between two network namespaces of our own, over a link of 10 Mbit/s. It needs root.

DSE_TEST_OUTPUT_MB sets the size of each run's output.
"""

import os
import shutil
import subprocess
import sys
import time
from contextlib import ExitStack

import pytest

pytest.importorskip("distributed")

OUTPUT_MB = int(os.environ.get("DSE_TEST_OUTPUT_MB", "2"))
HEAD, NODE = "10.0.0.1", "10.0.0.2"

PLACE_AND_ROUTE = f"""
import base64, json, random
seed = int(sys.argv[sys.argv.index("--seed") + 1])
with open(os.environ["STARTED"], "a") as started:
    print(os.environ.get("WORKER", "client"), file=started)
padding = base64.b64encode(random.Random(seed).randbytes({OUTPUT_MB} * 10**6)).decode()
json.dump({{"fmax": {{"clk": {{"achieved": 100 + seed % 3}}}}, "padding": padding}}, open("report.json", "w"))
"""


def ip(*arguments):
    subprocess.run(["ip", *arguments], check=True, capture_output=True)


@pytest.fixture
def namespaces():
    """The commands that run a program on the head node and on the compute node."""
    head, node = (f"dse-{role}-{os.getpid()}" for role in ("head", "node"))
    if not (shutil.which("ip") and shutil.which("tc")):
        pytest.skip("iproute2 is not installed")
    with ExitStack() as made:
        try:
            for name in (head, node):
                ip("netns", "add", name)
                made.callback(ip, "netns", "delete", name)
            ip("-n", head, "link", "add", "name", "wire", "type", "veth", "peer", "name", "wire", "netns", node)
            for name, address in ((head, HEAD), (node, NODE)):
                ip("-n", name, "address", "add", f"{address}/30", "dev", "wire")
                ip("-n", name, "link", "set", "dev", "lo", "up")
                ip("-n", name, "link", "set", "dev", "wire", "up")
                limit = ["tbf", "rate", "10mbit", "burst", "16kb", "latency", "50ms"]
                ip("netns", "exec", name, "tc", "qdisc", "add", "dev", "wire", "root", *limit)
        except subprocess.CalledProcessError as error:
            pytest.skip(f"cannot make network namespaces: {error.stderr.decode().strip()}")
        yield [["ip", "netns", "exec", name, sys.executable, "-P", "-m"] for name in (head, node)]


@pytest.mark.slow
def test_large_outputs_arrive_and_a_killed_worker_changes_nothing(project, accumulator, measure, namespaces):
    on_head, on_node = namespaces
    started = project.write("started", "")
    project.tool("nextpnr-ecp5", PLACE_AND_ROUTE)
    project.env["STARTED"] = str(started)
    config = accumulator("ecp5", "{frequency: 100 MHz, seeds: 3}", simulated=False)
    project.own_cache("local cache")
    measure(config)
    project.own_cache("cache")

    with ExitStack() as running:

        def start(*argv, **env):
            process = subprocess.Popen(argv, cwd=project.folder, env=os.environ | project.env | env)
            running.callback(process.wait)
            running.callback(process.kill)
            return process

        scheduler = f"tcp://{HEAD}:8786"
        start(*on_head, "distributed.cli.dask_scheduler", "--host", HEAD, "--no-dashboard")
        options = ["--host", NODE, "--nthreads", "1", "--no-nanny", "--no-dashboard", "--local-directory"]
        workers = {
            name: start(*on_node, "distributed.cli.dask_worker", scheduler, *options, name, WORKER=name)
            for name in "ab"
        }
        sweep = start(*on_head, "dse", "sweep", "--scheduler", scheduler, "--jobs", "2", "--out", "remote")
        while not (remote_runs := [name for name in started.read_text().split() if name in workers]):
            assert sweep.poll() is None
            time.sleep(0.05)
        time.sleep(0.4 * OUTPUT_MB)  # half way through the transfer
        workers[remote_runs[0]].kill()
        assert sweep.wait() == 0
    assert (project.folder / "remote/results.csv").read_text() == (project.folder / "out/results.csv").read_text()
