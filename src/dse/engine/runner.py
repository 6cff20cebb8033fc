"""Runs plans on this machine, each in a fresh folder, judges how they ended and stores what they made.

The plan's commands also become an edalize flow, so its folder can be run again by hand with `make`.
"""

import asyncio
import errno
import os
import re
import resource
import shutil
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Protocol

from edalize.flows.edaflow import Edaflow, FlowGraph

from dse.engine.cache import Cache, Entry
from dse.engine.licences import hide_values_in, with_refusal
from dse.engine.plan import INTO, LOG, Blob, Failure, Plan
from dse.engine.probing import Tool
from dse.engine.process_result import ProcessResult, judge
from dse.engine.processes import Call, Processes, shell_line
from dse.engine.tools import Toolbox
from dse.engine.warm.client import can_fork
from dse.files import locked
from dse.model.status import Status

_LOG_TAIL_BYTES = 16_000_000
_DISK_FULL = re.compile(r"No space left on device|Disk quota exceeded")
_FULL_DISK_BYTES = 65536
_AMPLE_BYTES = 2**28
_OPEN_FILES_PER_RUN = 10


def run_plan(
    plan: Plan, key: str, tools: Mapping[str, Tool], cache: Cache, processes: Processes, timeout_s: float
) -> Entry:
    """Run and cache a plan. Raises Failure for a fault, which is never cached, and OSError for a full disk."""
    home = cache.work_dir(key)
    while True:
        # Another sweep may be running this very plan. It holds the lock, and removes the folder when it succeeds.
        try:
            with locked(home) as descriptor:
                if not os.path.samestat(os.fstat(descriptor), home.stat()):
                    continue  # a third sweep has made a new folder, which our lock does not cover
                if entry := cache.get(key):
                    shutil.rmtree(home, ignore_errors=True)
                    return entry
                try:
                    entry = _run(plan, home / "run", tools, cache, processes, timeout_s)
                    cache.put(key, entry)
                except OSError as error:  # a full disk, or an interruption
                    shutil.rmtree(home, ignore_errors=True)
                    error.filename = error.filename or str(home)  # a failed write names no file
                    raise
                shutil.rmtree(home, ignore_errors=True)
                return entry
        except (FileNotFoundError, FileExistsError) as error:  # `mkdir` raises the second if the folder goes meanwhile
            if error.filename is None or Path(error.filename) != home or home.is_file():
                raise


def _run(
    plan: Plan, folder: Path, tools: Mapping[str, Tool], cache: Cache, processes: Processes, timeout_s: float
) -> Entry:
    calls = _lay_out(plan, folder, tools, cache)
    timeout_s = plan.limit_s(timeout_s)
    stall = plan.stall
    has_stalled = (lambda: bool(stall.found_in(_end_of_log(folder)))) if stall else None
    environment = _environment()
    if plan.licence.pool and " " not in str(folder):  # a user's script or a vendor's tool may change its folder
        environment["TMPDIR"] = str(folder / "tmp")
    started = time.monotonic()
    exit_status = processes.run(calls, folder, folder / LOG, environment, timeout_s, has_stalled)
    seconds = time.monotonic() - started
    if processes.stopped:
        raise InterruptedError

    hide_values_in(folder, plan)
    log = _end_of_log(folder)
    # Tools rarely check their writes, so outputs made on a full disk may be cut short without a word.
    if shutil.disk_usage(folder).free < _FULL_DISK_BYTES or (_DISK_FULL.search(log) and not _has_ample_room(folder)):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(cache.root))
    try:
        verdict = judge(plan, ProcessResult(exit_status, log, timeout_s))
        outputs = {} if verdict else _store_outputs(plan, folder, cache)
    except Failure as failure:
        raise replace(with_refusal(failure, plan, log), log=str(folder / LOG)) from None
    files = {LOG: cache.store(log.encode()).digest} | outputs
    if verdict:
        return Entry(plan.name, files, seconds, verdict.status, verdict.message, verdict.finding)
    return Entry(plan.name, files, seconds)


def _has_ample_room(folder: Path) -> bool:
    """Whether the disk and the user's quota take a large file. If so, words about a full disk are a bench's own."""
    try:
        with tempfile.TemporaryFile(dir=folder) as file:
            block = bytes(2**20)
            for _ in range(_AMPLE_BYTES // len(block)):
                file.write(block)
    except OSError:
        return False
    return True


def _lay_out(plan: Plan, folder: Path, tools: Mapping[str, Tool], cache: Cache) -> list[Call]:
    """Write the plan's files and its Makefile into an empty folder, and return the commands to run there."""
    shutil.rmtree(folder, ignore_errors=True)
    (folder / "tmp").mkdir(parents=True)
    for name, content in plan.files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        data = cache.read(content) if isinstance(content, Blob) else content
        (folder / name).write_bytes(data.encode() if isinstance(data, str) else data)
    calls = []
    may_fork = not _hides_standard_module(plan)
    for program, *arguments in plan.commands:
        if program.startswith("./"):
            (folder / program).chmod(0o755)
        tool = Tool((program,), "") if program.startswith("./") else tools[program]
        calls.append(Call(tool, arguments, is_forked=may_fork and can_fork(tool) and INTO not in arguments))
    _write_makefile(folder, [call.argv for call in calls])
    return calls


def _hides_standard_module(plan: Plan) -> bool:
    """Whether a user's Python file has a name such as `signal.py`. A warm process may have imported Python's own."""
    names = (part for name in plan.files if name.endswith(".py") for part in name.removesuffix(".py").split("/"))
    return not sys.stdlib_module_names.isdisjoint(names)


def _end_of_log(folder: Path) -> str:
    with (folder / LOG).open("rb") as file:
        file.seek(max(0, os.fstat(file.fileno()).st_size - _LOG_TAIL_BYTES))
        return file.read().decode(errors="replace")


def _store_outputs(plan: Plan, folder: Path, cache: Cache) -> dict[str, str]:
    for name in plan.outputs:
        if not (folder / name).is_file():
            raise Failure(Status.ERROR, f"{plan.name} did not write {name}")
    return {name: cache.store((folder / name).read_bytes()).digest for name in plan.outputs}


def _environment() -> dict[str, str]:
    inherited = {name: value for name, value in os.environ.items() if name not in ("MAKEFLAGS", "MFLAGS", "MAKELEVEL")}
    # A relative TMPDIR keeps spaces out of ABC's scripts, and leaves nothing behind after a kill.
    fixed = {"TMPDIR": "tmp", "PYTHONHASHSEED": "0"}
    # A warm process must have no second thread when it forks. The last variable is for Accelerate, on macOS.
    fixed |= dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1")
    fixed["NUMBA_CPU_NAME"] = "generic"  # the nodes of a cluster share one installation, and so numba's cache
    huge_pages = {"GLIBC_TUNABLES": "glibc.malloc.hugetlb=1"}  # native tools run faster, with the same results
    return huge_pages | inherited | fixed | {"LANGUAGE": "en"}  # make's messages are read


class _PlanFlow(Edaflow):  # type: ignore[misc]
    """The edalize flow of every plan. The stock flows keep options between runs, and do not quote them."""

    def configure_flow(self, flow_options: object) -> FlowGraph:
        recipe = [[shell_line(argv).replace("$", "$$")] for argv in self.edam["dse_commands"]]
        self.commands.add(recipe, ["dse_plan"], [])
        self.commands.set_default_target("dse_plan")
        return FlowGraph()


def _write_makefile(folder: Path, commands: Sequence[Sequence[str]]) -> None:
    if any("\n" in word for argv in commands for word in argv):
        raise ValueError("a command's argument holds a line break")
    _PlanFlow({"name": "dse", "flow_options": {}, "dse_commands": commands}, str(folder)).configure()


class Executor(Protocol):
    """Runs plans somewhere: on this machine, or on a cluster."""

    @property
    def slots(self) -> int:
        """How many cores may be busy at once."""

    async def run(self, plan: Plan, key: str, toolbox: Toolbox, cache: Cache, timeout_s: float) -> Entry:
        """Run the plan and leave its entry and outputs in `cache`, or raise Failure."""

    def close(self) -> None:
        """Stop whatever is still running."""


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _allow_open_files(count: int) -> None:
    """Raise this process's limit as far as the system lets it. The usual 1,024 are too few for 200 runs at once."""
    limit, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= limit < count:
        with suppress(ValueError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (count if most < 0 else min(count, most), most))


class LocalExecutor:
    def __init__(self, jobs: int | None = None) -> None:
        self.slots = jobs or usable_cores()
        _allow_open_files(256 + _OPEN_FILES_PER_RUN * self.slots)
        self._threads = ThreadPoolExecutor(self.slots)
        self._processes = Processes()

    async def run(self, plan: Plan, key: str, toolbox: Toolbox, cache: Cache, timeout_s: float) -> Entry:
        tools = {name: toolbox[name] for name in plan.tools}
        plan = plan.limited_to(self.slots)
        loop = asyncio.get_running_loop()
        return await loop.run_in_executor(self._threads, run_plan, plan, key, tools, cache, self._processes, timeout_s)

    def close(self) -> None:
        self._processes.stop()
        self._threads.shutdown(cancel_futures=True)
