"""A process group that never outlives `dse`, even after `kill -9`."""

import os
import signal
import subprocess
import threading
from contextlib import suppress

# A shell leads the group, and waits for the end of a pipe. Only `dse` can write to that pipe, so it ends when `dse`
# does, and the shell then kills the group.
_GUARD = ("/bin/sh", "-c", "read _; kill -KILL 0")


class ProcessGroup:
    """A process joins the group by its `id`. It must then see that the group has not been killed already."""

    def __init__(self) -> None:
        self.lifeline, self._held = os.pipe()
        """A descriptor that becomes readable once the group is killed."""
        quiet = subprocess.DEVNULL
        self._guard = subprocess.Popen(_GUARD, stdin=self.lifeline, stdout=quiet, stderr=quiet, process_group=0)
        self._lock = threading.Lock()
        self._is_closed = False
        self.id = self._guard.pid
        self.is_killed = False

    def kill(self) -> None:
        with self._lock:
            if not self.is_killed:
                self.is_killed = True
                os.close(self._held)
            if not self._is_closed:  # after that, the ID may be another group's
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(self.id, signal.SIGKILL)

    def close(self) -> None:
        self.kill()
        with self._lock:
            self._is_closed = True
        self._guard.wait()
        os.close(self.lifeline)
