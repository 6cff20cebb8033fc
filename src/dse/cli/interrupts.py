"""Ctrl-C and SIGTERM: the first ends the command in good order, and a second ends it at once."""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager

INTERRUPTED = "Interrupted. Finished work is cached: run the same command to resume."
EXIT_STATUS = 130

_SIGNALS = (signal.SIGINT, signal.SIGTERM)
_SHOW_CURSOR = "\x1b[?25h"
_STDERR = 2


@contextmanager
def interruptible() -> Iterator[None]:
    """Turn the first signal into KeyboardInterrupt, even in a script's background job, which starts with it ignored."""
    previous = {number: signal.signal(number, _first_signal) for number in _SIGNALS}
    try:
        yield
    finally:
        if signal.getsignal(signal.SIGINT) is _first_signal:  # after an interrupt, Python's own exit stays covered
            for number, handler in previous.items():
                signal.signal(number, handler)


def _first_signal(*_: object) -> None:
    for number in _SIGNALS:
        signal.signal(number, _second_signal)
    if "dse.engine.event_loop" not in sys.modules:  # no loop can be running, and asyncio is slow to import
        raise KeyboardInterrupt
    import asyncio

    try:
        loop = asyncio.get_running_loop()
    except RuntimeError:
        raise KeyboardInterrupt from None
    loop.call_soon_threadsafe(_interrupt)  # between two steps of its tasks, so that each can be cancelled


def _interrupt() -> None:
    raise KeyboardInterrupt


def _second_signal(*_: object) -> None:
    """End without waiting for anything. The tools end with this process, and no file is ever half replaced."""
    cursor = _SHOW_CURSOR if os.isatty(_STDERR) else ""
    os.write(_STDERR, f"{cursor}\n{INTERRUPTED}\n".encode())
    os._exit(EXIT_STATUS)
