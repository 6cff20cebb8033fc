"""Runs one plan in a fresh folder, judges how it ended and stores what it made."""

import errno
import os
import re
import shutil
import time
from collections.abc import Mapping
from pathlib import Path

from dse.engine import dispatch
from dse.engine.cache import Cache, Entry
from dse.engine.plan import LOG, Blob, Failure, Plan
from dse.engine.processes import Processes
from dse.engine.tools import Tool
from dse.files import locked
from dse.model.status import Status

_LOG_TAIL_BYTES = 16_000_000
_ERROR_LINE = (
    r"(?i:\b(error|fatal)( \(.*\))?:|^%?error\b(?! *\d))|^\w+Error:|syntax error|^\S+\.vhdl?:\d+:\d+:(?!warning|note)"
)
_KILLED = re.compile(r"^make.*(\] Killed|Error 137)$|\bMemoryError\b|std::bad_alloc|[Oo]ut of memory", re.MULTILINE)
_DISK_FULL = re.compile(r"No space left on device|Disk quota exceeded")
_FULL_DISK_BYTES = 65536


def run_plan(
    plan: Plan, key: str, tools: Mapping[str, Tool], cache: Cache, processes: Processes, timeout_s: float
) -> Entry:
    """Raises Failure for a fault, which is never cached, and OSError where the disk is full."""
    home = cache.work_dir(key)
    while True:
        # Another sweep may be running this very plan. It holds the lock, and removes the folder when it succeeds.
        try:
            with locked(home):
                if entry := cache.get(key):
                    shutil.rmtree(home, ignore_errors=True)
                    return entry
                if not home.is_dir():
                    continue
                try:
                    entry = _run(plan, home / "run", tools, cache, processes, timeout_s)
                    cache.put(key, entry)
                except OSError:  # a full disk, or an interruption
                    shutil.rmtree(home, ignore_errors=True)
                    raise
                shutil.rmtree(home, ignore_errors=True)
                return entry
        except FileNotFoundError as error:
            if error.filename is None or Path(error.filename) != home:
                raise


def _run(
    plan: Plan, folder: Path, tools: Mapping[str, Tool], cache: Cache, processes: Processes, timeout_s: float
) -> Entry:
    shutil.rmtree(folder, ignore_errors=True)
    (folder / "tmp").mkdir(parents=True)
    for name, content in plan.files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        data = cache.read(content) if isinstance(content, Blob) else content
        (folder / name).write_bytes(data.encode() if isinstance(data, str) else data)
    for program, *_ in plan.commands:
        if program.startswith("./"):
            (folder / program).chmod(0o755)
    commands = [(*(tools[name].argv if name in tools else [name]), *arguments) for name, *arguments in plan.commands]
    argv = dispatch.configure(folder, commands)

    started = time.monotonic()
    exit_status = processes.run(argv, folder, folder / LOG, _environment(), timeout_s)
    seconds = time.monotonic() - started
    if processes.stopped:
        raise InterruptedError

    with (folder / LOG).open("rb") as file:
        file.seek(max(0, os.fstat(file.fileno()).st_size - _LOG_TAIL_BYTES))
        log = file.read().decode(errors="replace")
    # Tools rarely check their writes, so outputs made on a full disk may be cut short without a word.
    if _DISK_FULL.search(log) or shutil.disk_usage(folder).free < _FULL_DISK_BYTES:
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(cache.root))
    see = f"(log: {folder / LOG})"
    if exit_status is None:
        raise Failure(Status.TIMEOUT, f"{plan.name} ran for more than {timeout_s:g} s {see}")
    if exit_status and (exit_status == -9 or _KILLED.search(log)):
        raise Failure(Status.ERROR, f"{plan.name} was killed, most likely for lack of memory: try fewer --jobs {see}")
    for verdict, pattern in plan.verdicts.items():
        if exit_status and (line := _line(pattern, log)):
            return Entry(
                plan.name, {LOG: cache.store(log.encode()).digest}, seconds, verdict, line.removeprefix("MISMATCH: ")
            )
    if exit_status:
        raise Failure(Status.ERROR, f"{plan.name}: {_line(_ERROR_LINE, log) or _last_line(log)} {see}")
    if line := _line(plan.errors, log):
        raise Failure(Status.ERROR, f"{plan.name}: {line} {see}")
    for name in plan.outputs:
        if not (folder / name).is_file():
            raise Failure(Status.ERROR, f"{plan.name} did not write {name} {see}")
    files = {name: cache.store((folder / name).read_bytes()).digest for name in plan.outputs}
    return Entry(plan.name, {LOG: cache.store(log.encode()).digest} | files, seconds)


def _environment() -> dict[str, str]:
    inherited = {name: value for name, value in os.environ.items() if name not in ("MAKEFLAGS", "MFLAGS", "MAKELEVEL")}
    # A relative TMPDIR keeps spaces out of ABC's scripts, and leaves nothing behind after a kill.
    return inherited | {"TMPDIR": "tmp", "PYTHONHASHSEED": "0", "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


def _line(pattern: str, log: str) -> str | None:
    """The whole of the first line in which the pattern is found."""
    if not pattern or not (match := re.search(pattern, log, re.MULTILINE)):
        return None
    return log[log.rfind("\n", 0, match.start()) + 1 :].split("\n", 1)[0].strip()[:500]


def _last_line(log: str) -> str:
    lines = log.strip().splitlines()[-2:]  # the tool's last words, then make's
    return " / ".join(lines)[:500] or "it failed without a message"
