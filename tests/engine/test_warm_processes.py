"""A run in a fork of a warm process is as isolated, and ends as surely, as one in a new process."""

import json
import os
import re
import resource
import signal
import subprocess
import sys
import threading
import time
from contextlib import closing
from pathlib import Path

import pytest

from dse.engine.cache import Cache
from dse.engine.event_loop import run_to_end, together
from dse.engine.plan import Failure, Plan
from dse.engine.probing import Tool
from dse.engine.processes import Call, Processes
from dse.engine.programs import PYTHON, find_program
from dse.engine.runner import run_plan
from dse.engine.tools import Toolbox
from dse.sources.reading import TOOLS
from dse.study.session import Resources, open_engine

PROBE = """import ctypes, json, os, subprocess, sys, time
def hang():
    open("new", "w").write(f"{os.getpid()} {os.getppid()} {subprocess.Popen(['sleep', '600']).pid}")
    os.rename("new", "pids")
    time.sleep(600)
if __name__ == "__main__":
    exec(sys.argv[1])
"""


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    folder = tmp_path_factory.mktemp("probe")
    (folder / "probe.py").write_text(PROBE)
    return {"PATH": os.environ["PATH"], "PYTHONPATH": str(folder)}


def run(code, folder, environment, is_forked=True, timeout_s=60, processes=None, version="1", **keys):
    folder.mkdir(exist_ok=True)
    call = Call(Tool((*PYTHON, "-m", "probe"), version), [code], is_forked)
    with closing(processes or Processes()) as processes:
        status = processes.run([call], folder, folder / "log", environment, timeout_s, **keys)
    return status, (folder / "log").read_text()


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def has_ended(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().split()[2] == "Z"
    except OSError:
        return True


def hanging(folder):
    """The IDs of the run, of its warm process and of its child."""
    wait_for((folder / "pids").exists)
    return (folder / "pids").read_text().split()


@pytest.mark.parametrize(
    "code",
    [
        "print('é', repr(sys.stdin.read()), sys.argv[1:], os.listdir('/dev/fd')[:3])",
        "ctypes.CDLL(None).printf(b'from C')",
        "import atexit; atexit.register(print, 'at the end')",
        "sys.exit('ERROR: why')",
        "sys.exit(3)",
        "sys.exit(256)",
        "raise MemoryError",
        "os.kill(os.getpid(), 9)",
        "print(subprocess.run(['sh', '-c', 'exit 5']).returncode)",
    ],
)
def test_a_fork_ends_as_a_new_process_does(code, tmp_path, environment):
    (status, log), (new_status, new_log) = (run(code, tmp_path, environment, is_forked) for is_forked in (True, False))
    assert (status, log.splitlines()[-1:]) == (new_status, new_log.splitlines()[-1:])


def test_runs_share_a_warm_process_and_nothing_else(tmp_path, environment):
    code = (
        "print(json.dumps([os.getppid(), os.getcwd(), os.getpgrp(), os.getenv('A'), hasattr(json, 'left')]));"
        "json.left = os.environ['A'] = 'behind'"
    )
    first = json.loads(run(code, tmp_path / "a", environment | {"A": "first"})[1])
    second = json.loads(run(code, tmp_path / "b", environment)[1])
    assert first[0] == second[0] != os.getpid()
    assert (Path(first[1]).name, Path(second[1]).name) == ("a", "b")
    assert len({first[2], second[2], os.getpgrp(), os.getpgid(first[0])}) == 4
    assert (first[3:], second[3:]) == (["first", False], [None, False])


def test_a_variable_that_python_reads_at_its_start_holds(tmp_path, environment):
    for level in "01":
        assert run("print(sys.flags.optimize)", tmp_path, environment | {"PYTHONOPTIMIZE": level}) == (0, f"{level}\n")


def test_a_new_version_of_a_program_gets_new_modules(tmp_path):
    (tmp_path / "probe.py").write_text(f"import helper\n{PROBE}")
    for version in ("1", "22"):
        (tmp_path / "helper.py").write_text(f"VERSION = {version}")
        assert run("print(helper.VERSION)", tmp_path, {"PYTHONPATH": str(tmp_path)}, version=version)[1].split() == [
            version
        ]


@pytest.mark.parametrize("cause", ["timeout", "stall", "stop"])
def test_a_run_is_killed_with_its_children_and_the_next_one_works(cause, tmp_path, environment):
    run("pass", tmp_path, environment)
    processes = Processes()
    if cause == "stop":
        threading.Thread(target=lambda: (hanging(tmp_path), processes.stop())).start()
    keys = {"timeout": {"timeout_s": 1}, "stall": {"has_stalled": (tmp_path / "pids").exists}, "stop": {}}[cause]
    status, _ = run("hang()", tmp_path, environment, processes=processes, **keys)
    assert status == (None if cause == "timeout" else -signal.SIGKILL)
    itself, warm, child = hanging(tmp_path)
    wait_for(lambda: has_ended(itself) and has_ended(child))
    assert run("print(os.getppid())", tmp_path, environment) == (0, f"{warm}\n")


def test_a_run_whose_time_is_up_before_its_fork_never_starts(tmp_path):
    (tmp_path / "probe.py").write_text(f"import time\nif __name__ != '__main__': time.sleep(0.6)\n{PROBE}")
    environment = {"PYTHONPATH": str(tmp_path)}
    assert run("open('ran', 'w')", tmp_path, environment, timeout_s=0.05)[0] is None
    assert run("time.sleep(0.1)", tmp_path, environment)[0] == 0
    assert not (tmp_path / "ran").exists()


def test_a_killed_warm_process_fails_only_the_runs_under_way(tmp_path, environment):
    threading.Thread(target=lambda: os.kill(int(hanging(tmp_path)[1]), signal.SIGKILL)).start()
    assert run("hang()", tmp_path, environment)[0] == -signal.SIGKILL
    wait_for(lambda: all(map(has_ended, hanging(tmp_path))))
    assert run("print(1)", tmp_path, environment) == (0, "1\n")


def test_nothing_survives_a_kill_of_dse(tmp_path, environment):
    script = f"import runpy, pathlib; runpy.run_path({__file__!r})['run']('hang()', pathlib.Path.cwd(), {environment})"
    with subprocess.Popen([sys.executable, "-c", script], cwd=tmp_path) as dse:
        pids = hanging(tmp_path)
        dse.kill()
    wait_for(lambda: all(map(has_ended, pids)))


@pytest.mark.in_process
def test_a_model_may_have_a_file_with_the_name_of_a_standard_module(project):
    project.write("inv.v", "module inv (input [3:0] a, output [3:0] y); assign y = ~a; endmodule")
    project.write("socket.py", "MASK = 15\n")
    project.write("model.py", "from socket import MASK\ndef f(a):\n    return a ^ MASK\n")
    model = "{file: model.py, files: [socket.py], function: f, inputs: a, outputs: y}"
    project.write(
        "dse.yaml", f"architectures: [{{name: inv, sources: inv.v, top: inv, model: {model}}}]\ntargets: [ecp5]"
    )
    assert json.loads(project.dse("verify", "--json").stdout)["rows"][0]["verified"] == "rtl"


def test_pyslang_is_loaded_before_pyosys_whichever_reader_comes_first(tmp_path):
    """Loaded second, it would call the slang that pyosys holds."""
    call = Call(find_program("dse.sources.normalise"), ["slang"], is_forked=True)
    (tmp_path / "sitecustomize.py").write_text(
        "import atexit, sys\natexit.register(lambda: print([m for m in sys.modules if m in ('pyslang', 'pyosys')]))"
    )
    (tmp_path / "named.il").write_text("")
    Processes().run([call], tmp_path, tmp_path / "log", {"PYTHONPATH": str(tmp_path)}, 60)
    assert "['pyslang', 'pyosys']" in (tmp_path / "log").read_text()


@pytest.mark.needs("make")
def test_make_repeats_a_failed_run_that_was_forked(tmp_path):
    commands = (("yosys", "-s", "first.ys"), ("yosys", "-s", "it's $second.ys"))
    plan = Plan("two scripts", {"first.ys": "write_file made first.ys", "it's $second.ys": ""}, commands, ("never",))
    with pytest.raises(Failure) as raised:
        run_plan(plan, "0" * 64, {"yosys": Toolbox(TOOLS)["yosys"]}, Cache(tmp_path), Processes(), 60)
    log = Path(raised.value.log)
    (log.parent / "made").unlink()
    again = subprocess.run(["make", "-s"], cwd=log.parent, capture_output=True, text=True)
    assert (log.parent / "made").exists()
    assert "it's" in log.read_text()
    printed = re.sub(r"(?m)^make(\[\d+\])?: .*", "", again.stdout + again.stderr)  # numbered under `make test`
    assert sorted(printed.split()) == sorted(log.read_text().split())


def test_many_runs_at_once_do_not_run_out_of_open_files(request):
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    request.addfinalizer(lambda: resource.setrlimit(resource.RLIMIT_NOFILE, limits))
    resource.setrlimit(resource.RLIMIT_NOFILE, (len(list(Path("/dev/fd").iterdir())) + 40, limits[1]))

    def steps(number):
        outcome = yield Plan("wait", {"wait": f"#!/bin/sh\nsleep 0.5; echo {number}"}, (("./wait",),), ())
        return int(outcome.text("run.log"))

    with open_engine(60, Resources(20)) as engine:
        assert run_to_end(together(engine.drive(steps(number)) for number in range(20))) == [*range(20)]
