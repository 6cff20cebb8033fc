"""Runs the commands of a plan in one process group, which has a time limit and never outlives `dse`."""

import shlex
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from dse.engine.plan import INTO
from dse.engine.probing import Tool
from dse.engine.process_group import ProcessGroup
from dse.engine.warm.client import run_in_fork

_WATCH_S = 1


@dataclass(frozen=True)
class Call:
    """One command of a plan, with the tool that this machine has for it."""

    tool: Tool
    arguments: Sequence[str]
    is_forked: bool
    """Whether it runs in a fork of a warm process, and not in a new one."""

    @property
    def argv(self) -> tuple[str, ...]:
        return (*self.tool.argv, *self.arguments)


def shell_line(argv: Sequence[str]) -> str:
    if len(argv) > 2 and argv[-2] == INTO:
        return f"{shlex.join(argv[:-2])} > {shlex.quote(argv[-1])}"
    return shlex.join(argv)


class Processes:
    def __init__(self) -> None:
        self._groups: set[ProcessGroup] = set()
        self.stopped = False

    def run(
        self,
        calls: Sequence[Call],
        folder: Path,
        log: Path,
        env: Mapping[str, str],
        timeout_s: float,
        has_stalled: Callable[[], bool] | None = None,
    ) -> int | None:
        """Run the calls until one fails, and return its exit status, or None after a timeout.

        They are also killed once they stall.
        """
        status = 0
        with self._new_group() as group, log.open("wb") as output, _watched(group, timeout_s, has_stalled) as late:
            for call in calls:
                if self.stopped or group.is_killed:
                    status = -signal.SIGKILL
                elif call.is_forked:
                    status = run_in_fork(call.tool, call.arguments, folder, output, env, group)
                else:
                    status = _run_in_new_process(call.argv, folder, output, env, group)
                if status:
                    break
        return None if late.is_set() else status

    @contextmanager
    def _new_group(self) -> Iterator[ProcessGroup]:
        with closing(ProcessGroup()) as group:
            self._groups.add(group)
            try:
                yield group
            finally:
                self._groups.remove(group)

    def stop(self) -> None:
        """Kill every running command, and start no other."""
        self.stopped = True
        for group in self._groups.copy():
            group.kill()

    close = stop


@contextmanager
def _watched(
    group: ProcessGroup, timeout_s: float, has_stalled: Callable[[], bool] | None
) -> Iterator[threading.Event]:
    """Kill the group when it stalls or its time is up. The event tells of the second."""
    deadline = time.monotonic() + timeout_s
    late, ended = threading.Event(), threading.Event()

    def watch() -> None:
        while not ended.wait(min(_WATCH_S, deadline - time.monotonic())):
            if time.monotonic() >= deadline:
                late.set()
            if late.is_set() or (has_stalled and has_stalled()):
                group.kill()
                return

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield late
    finally:
        ended.set()
        watcher.join()


def _run_in_new_process(
    argv: Sequence[str], folder: Path, output: BinaryIO, env: Mapping[str, str], group: ProcessGroup
) -> int:
    try:
        process = subprocess.Popen(
            ["/bin/sh", "-c", f"exec {shell_line(argv)}"],
            cwd=folder,
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
            process_group=group.id,
        )
    except PermissionError:
        if group.is_killed:  # macOS lets no process join such a group
            return -signal.SIGKILL
        raise
    if group.is_killed:
        group.kill()
    return process.wait()
