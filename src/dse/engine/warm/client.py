"""Runs a Python program in a fork of its warm process, which is started when the program is first needed.

A warm process serves all studies of this Python, and ends with it.
"""

import atexit
import marshal
import os
import signal
import socket
import subprocess
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from dse.engine.probing import Tool
from dse.engine.process_group import ProcessGroup
from dse.engine.programs import PYTHON

_READ_AT_START = ("PYTHON", "LANG", "LC_", "TZ", "HOME", "XDG_", "LD_", "DYLD_", "GLIBC_", "NPY_", "NUMBA_")
"""The beginnings of the variables that Python and its libraries read only once. A change needs a new process."""
_WATCH_S = 0.2
_MOST_REQUEST_BYTES = 2**20


def can_fork(tool: Tool) -> bool:
    """Whether the tool is one of our modules, run by this Python."""
    return tool.argv[:-1] == (*PYTHON, "-m") and tool.argv[-1].startswith("dse.")


class _WarmProcess:
    def __init__(self, module: str, env: Mapping[str, str]) -> None:
        self._group = ProcessGroup()
        self.requests, theirs = socket.socketpair()
        with theirs:
            self._process = subprocess.Popen(
                [*PYTHON, "-m", "dse.engine.warm.server", module],
                cwd="/",
                env=env,
                stdin=theirs,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                process_group=self._group.id,
            )

    def exit_status(self) -> int | None:
        return self._process.poll()

    def close(self) -> None:
        self._group.close()
        self._process.wait()  # so that `time` counts its runs
        self.requests.close()


_warm: dict[object, _WarmProcess] = {}
_lock = threading.Lock()


def _request_fork(tool: Tool, env: Mapping[str, str], descriptors: list[int]) -> _WarmProcess:
    key = (tool, frozenset(item for item in env.items() if item[0].startswith(_READ_AT_START)))
    with _lock:
        if key in _warm and _warm[key].exit_status() is not None:
            _warm.pop(key).close()
        if key not in _warm:
            _warm[key] = _WarmProcess(tool.argv[-1], env)
        with suppress(ConnectionError):  # it has just died, which the wait for its answer shows
            socket.send_fds(_warm[key].requests, [b"."], descriptors)
        return _warm[key]


# A fork of this process, as `multiprocessing` makes one, starts warm processes of its own.
os.register_at_fork(before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release)
os.register_at_fork(after_in_child=_warm.clear)


@atexit.register
def _close_all() -> None:
    while _warm:
        _warm.popitem()[1].close()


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
