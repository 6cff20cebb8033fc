"""Runs a Python program in a fork of a warm process, which is started when it is first needed.

Programs that use the same large libraries share a warm process. It serves all studies of this Python, and ends with it.
"""

import atexit
import marshal
import os
import re
import signal
import socket
import subprocess
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import BinaryIO

from dse.engine.probing import Tool
from dse.engine.process_group import ProcessGroup
from dse.engine.programs import PYTHON, is_program, program_sources
from dse.engine.warm.server import NAME_BYTES

_READ_AT_START = ("PYTHON", "LANG", "LC_", "TZ", "HOME", "XDG_", "LD_", "DYLD_", "GLIBC_", "NPY_", "NUMBA_")
"""The beginnings of the variables that Python and its libraries read only once. A change needs a new process."""
_LARGE_LIBRARY = re.compile(r"^ *(?:from|import) (numba|pyosys|pyslang)\b", re.MULTILINE)
_WATCH_S = 0.2
_MOST_REQUEST_BYTES = 2**20


def can_fork(tool: Tool) -> bool:
    """Whether the tool is one of our modules, run by this Python."""
    return tool.argv[:-1] == (*PYTHON, "-m") and is_program(tool.argv[-1])


class _WarmProcess:
    def __init__(self, libraries: frozenset[str], env: Mapping[str, str]) -> None:
        self.versions: dict[str, str] = {}
        """The versions of the tools and modules that it has been asked for."""
        # pyosys holds another release of slang, whose symbols pyslang would take for its own if it came second.
        first_modules = ["pyslang"] if {"pyosys", "pyslang"} <= libraries else []
        self._group = ProcessGroup()
        self.requests, theirs = socket.socketpair()
        with theirs:
            self._process = subprocess.Popen(
                [*PYTHON, "-m", "dse.engine.warm.server", *first_modules],
                cwd="/",
                env=env,
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                process_group=self._group.id,
            )

    def exit_status(self) -> int | None:
        return self._process.poll()

    def can_serve(self, versions: Mapping[str, str]) -> bool:
        """Whether it is alive, and has imported no other version of any of these."""
        is_current = all(self.versions.get(name, version) == version for name, version in versions.items())
        return is_current and self.exit_status() is None

    def close(self) -> None:
        self._group.close()
        self._process.wait()  # so that `time` counts its runs
        self.requests.close()


_warm: dict[object, list[_WarmProcess]] = {}
_lock = threading.Lock()


@cache
def _needs(tool: Tool) -> tuple[frozenset[str], dict[str, str]]:
    """The large libraries that the tool may import, and the versions of itself and of our modules in it."""
    program = tool.argv[-1]
    sources = program_sources(program) if is_program(program) else {}
    libraries = frozenset(library for source in sources.values() for library in _LARGE_LIBRARY.findall(source))
    return libraries, sources | {f"tool {program}": tool.version}


def _request_fork(tool: Tool, env: Mapping[str, str], descriptors: list[int]) -> _WarmProcess:
    libraries, versions = _needs(tool)
    settings = frozenset(item for item in env.items() if item[0].startswith(_READ_AT_START))
    with _lock:
        processes = _warm.setdefault((libraries, settings), [])
        if not processes or not processes[-1].can_serve(versions):  # the one before may still have runs under way
            processes.append(_WarmProcess(libraries, env))
        warm = processes[-1]
        warm.versions |= versions
        with suppress(ConnectionError):  # it has just died, which the wait for its answer shows
            socket.send_fds(warm.requests, [tool.argv[-1].encode().ljust(NAME_BYTES)], descriptors)
        return warm


# A fork of this process, as `multiprocessing` makes one, starts warm processes of its own.
os.register_at_fork(before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release)
os.register_at_fork(after_in_child=_warm.clear)


@atexit.register
def _close_all() -> None:
    while _warm:
        for warm in _warm.popitem()[1]:
            warm.close()


def run_in_fork(
    tool: Tool, arguments: Sequence[str], folder: Path, output: BinaryIO, env: Mapping[str, str], group: ProcessGroup
) -> int:
    """Run the tool as a member of the group, and return its exit status as `subprocess` gives it."""
    ours, theirs = socket.socketpair()
    with ours, theirs:  # macOS may drop a descriptor that its sender closes before it has arrived
        warm = _request_fork(tool, env, [theirs.fileno(), output.fileno(), group.lifeline])
        ours.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _MOST_REQUEST_BYTES)
        ours.sendall(marshal.dumps((list(arguments), str(folder.absolute()), dict(env), group.id)))
        ours.shutdown(socket.SHUT_WR)
        ours.settimeout(_WATCH_S)
        while True:
            with suppress(TimeoutError):
                return int(ours.recv(16))
            if group.is_killed:
                return -signal.SIGKILL
            if (status := warm.exit_status()) is not None:
                output.write(f"ERROR: the process that starts {tool.argv[-1]} has ended\n".encode())
                return status or 1
