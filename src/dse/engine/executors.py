"""Where plans run."""

import asyncio
import os
from concurrent.futures import ThreadPoolExecutor
from typing import Protocol

from dse.engine.cache import Cache, Entry
from dse.engine.plan import Plan
from dse.engine.processes import Processes
from dse.engine.runner import run_plan
from dse.engine.tools import Toolbox


class Executor(Protocol):
    @property
    def slots(self) -> int:
        """How many cores may be busy at once."""

    async def run(self, plan: Plan, key: str, toolbox: Toolbox, cache: Cache, timeout_s: float) -> Entry:
        """Run the plan and leave its entry and outputs in `cache`, or raise Failure."""

    def close(self) -> None:
        """Stop whatever is still running."""


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class LocalExecutor:
    def __init__(self, jobs: int | None = None) -> None:
        self.slots = jobs or usable_cores()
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
        self._processes.close()
