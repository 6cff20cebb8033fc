"""A warm process: for each request on its standard input, it imports the program and forks to run it.

It never runs a program itself, so no run sees what another did. It is a new Python with a single thread, and not a
fork of `dse`, because macOS aborts the forks of a process that has several.
"""

import atexit
import ctypes
import gc
import importlib
import marshal
import os
import runpy
import select
import signal
import socket
import sys
from contextlib import suppress
from typing import NamedTuple, NoReturn

NAME_BYTES = 256
"""A request is the name of a program, padded to this length."""
_SHARED_PACKAGES = ("dse", "numpy", "pyosys")
"""What one run imports from these packages as it goes, the warm process imports before the next."""
_C_LIBRARY = ctypes.CDLL(None)


class _Request(NamedTuple):
    """The descriptors that come with a request."""

    channel: int
    """A socket that brings the arguments, folder, environment and process group, and takes the exit status."""
    log: int
    lifeline: int


def serve(first_modules: list[str]) -> None:
    requests = socket.socket(fileno=0)
    ended, on_end = os.pipe()
    imported, on_import = os.pipe()
    for descriptor in (on_end, on_import):
        os.set_blocking(descriptor, False)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    signal.set_wakeup_fd(on_end)
    running: dict[int, int] = {}
    _import(first_modules)
    to_import = b""
    while True:
        ready = select.select([requests.fileno(), ended, imported], [], [])[0]
        if imported in ready:
            to_import += os.read(imported, 2**20)
        if ended in ready:
            os.read(ended, 2**10)
            _report_ended(running)
        if requests.fileno() in ready:
            message, descriptors, _, _ = socket.recv_fds(requests, NAME_BYTES, len(_Request._fields))
            if not message:
                return
            program, request = message.decode().strip(), _Request(*descriptors)
            _import([program, *to_import.decode().split()])
            to_import = b""
            if not (pid := os.fork()):
                signal.set_wakeup_fd(-1)
                signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                for descriptor in (ended, on_end, imported, *running.values()):
                    os.close(descriptor)
                _be_the_run(program, request, on_import)
            running[pid] = request.channel
            os.close(request.log)
            os.close(request.lifeline)


def _import(modules: list[str]) -> None:
    gc.disable()
    for module in modules:
        with suppress(Exception):  # the run meets the same error, and has a log for it
            importlib.import_module(module)
    gc.freeze()  # a fork's collector then leaves these pages shared
    gc.enable()
    _flush()


def _report_ended(running: dict[int, int]) -> None:
    for pid in list(running):
        has_ended, status = os.waitpid(pid, os.WNOHANG)
        if has_ended:
            with suppress(OSError):  # nobody waits for a run that was killed
                os.write(running[pid], b"%d" % os.waitstatus_to_exitcode(status))
            os.close(running.pop(pid))


def _be_the_run(program: str, request: _Request, on_import: int) -> NoReturn:
    """Do in this fork what `python -m` would, but for taking the interpreter apart at the end."""
    status = 1
    try:
        _enter(request)
        known = set(sys.modules)
        status = _run(program)
        for name in list(sys.modules):
            if name not in known and name.partition(".")[0] in _SHARED_PACKAGES:
                with suppress(OSError):
                    os.write(on_import, f"{name}\n".encode())
        atexit._run_exitfuncs()
        _flush()
    except BaseException:
        sys.excepthook(*sys.exc_info())
        status = status or 1
    finally:
        os._exit(status)


def _enter(request: _Request) -> None:
    """Take on the run's log, process group, folder, environment and arguments."""
    nothing = os.open(os.devnull, os.O_RDONLY)
    for source, standard in ((nothing, 0), (request.log, 1), (request.log, 2)):
        os.dup2(source, standard)
    with os.fdopen(request.channel, "rb") as channel:
        arguments, folder, environment, group = marshal.loads(channel.read())
    os.setpgid(0, group)
    if select.select([request.lifeline], [], [], 0)[0]:  # the group was killed before this process joined it
        os.kill(os.getpid(), signal.SIGKILL)
    for descriptor in (nothing, request.log, request.lifeline):
        os.close(descriptor)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment, PWD=folder)
    if "tempfile" in sys.modules:
        sys.modules["tempfile"].tempdir = None  # type: ignore[attr-defined]
    sys.argv[1:] = arguments


def _run(program: str) -> int:
    sys.modules.pop(program, None)
    try:
        runpy.run_module(program, run_name="__main__", alter_sys=True)
    except SystemExit as stop:
        if stop.code is None or isinstance(stop.code, int):
            return (stop.code or 0) & 0xFF
        _flush()
        print(stop.code, file=sys.stderr)
        return 1
    except BaseException:
        _flush()
        sys.excepthook(*sys.exc_info())
        return 1
    return 0


def _flush() -> None:
    for stream in (sys.stdout, sys.stderr):
        with suppress(ValueError):  # a user's model has closed it
            stream.flush()
    _C_LIBRARY.fflush(None)


if __name__ == "__main__":
    serve(sys.argv[1:])
