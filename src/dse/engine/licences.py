"""Runs that need a licence: how many go at once, trying a refused one again, and storing no licence value."""

import asyncio
import mmap
import os
import re
import time
from collections.abc import Awaitable, Callable, Iterable
from contextlib import AbstractAsyncContextManager, nullcontext, suppress
from pathlib import Path
from typing import TypeVar

from dse.engine.plan import Cause, Failure, Licence, Plan
from dse.files import write_atomically
from dse.model.status import Status

T = TypeVar("T")

DEFAULT_WAIT_S = 600
_FIRST_PAUSE_S = 1.0
_LONGEST_PAUSE_S = 60.0
_LONGEST_LINE = 300

_LICENCE_VARIABLE = re.compile(r"LICEN[SC]E|(^|_)LIC(_|$)")
"""Such as LM_LICENSE_FILE, SNPSLMD_LICENSE_FILE and CDS_LIC_FILE."""
_SHORTEST_VALUE = 6
"""A shorter value, such as `true`, is a switch. It is left as it is, since a report may hold the same word."""


class _Pool:
    def __init__(self, seats: int | None) -> None:
        self.seat: AbstractAsyncContextManager[None] = asyncio.Semaphore(seats) if seats else nullcontext()
        self.starts: list[float] = []
        """When each run that is under way was started."""
        self.refused_since: float | None = None
        """The time of the first refusal since a run last got its licence."""

    def is_hopeless(self, wait_s: float) -> bool:
        """Note a refusal, and tell whether they have gone on too long. A run of ours may still free a licence."""
        now = time.monotonic()
        since = self.refused_since = self.refused_since or now
        return now - since >= wait_s and not any(start < since for start in self.starts)


class LicencePools:
    def __init__(self, timeout_s: float) -> None:
        self._default_wait_s = min(timeout_s, DEFAULT_WAIT_S)
        self._pools: dict[str, _Pool] = {}

    async def run(self, licence: Licence, attempt: Callable[[], Awaitable[T]]) -> T:
        """Make the attempt once a seat is free, and again while it is refused. It holds no core while it waits."""
        if not licence.pool:
            return await attempt()
        pool = self._pools.setdefault(licence.pool, _Pool(licence.seats))
        wait_s = self._default_wait_s if licence.wait_s is None else licence.wait_s
        pause_s = _FIRST_PAUSE_S
        while True:
            async with pool.seat:
                try:
                    return await _counted(pool, attempt)
                except Failure as failure:
                    if failure.cause is not Cause.NO_LICENCE or pool.is_hopeless(wait_s):
                        raise
            await asyncio.sleep(pause_s)
            pause_s = min(2 * pause_s, _LONGEST_PAUSE_S)


async def _counted(pool: _Pool, attempt: Callable[[], Awaitable[T]]) -> T:
    started = time.monotonic()
    pool.starts.append(started)
    is_refused = False
    try:
        return await attempt()
    except Failure as failure:
        is_refused = failure.cause is Cause.NO_LICENCE
        raise
    finally:
        pool.starts.remove(started)
        if not is_refused:
            pool.refused_since = None


def with_refusal(failure: Failure, plan: Plan, log: str) -> Failure:
    """Return the failure of a run, or the refusal of its licence if the log shows one."""
    match = re.search(plan.licence.refusal, log, re.MULTILINE) if plan.licence.refusal else None
    if not match:
        return failure
    line = log[log.rfind("\n", 0, match.start()) + 1 :].partition("\n")[0].strip()[:_LONGEST_LINE]
    return Failure(Status.UNAVAILABLE, f"{plan.name} was refused a licence: {line}", Cause.NO_LICENCE)


def is_licence_variable(name: str, further: Iterable[str] = ()) -> bool:
    return name in further or bool(_LICENCE_VARIABLE.search(name))


def _values(further: tuple[str, ...]) -> dict[bytes, bytes]:
    """Map each licence value to its variable's name. A tool may print one server of a list, or only its host."""
    names = {}
    for name, value in sorted(os.environ.items()):
        if is_licence_variable(name, further):
            for piece in (value, *re.split("[:;,]", value), *re.findall(r"@([\w.-]+)", value)):
                if len(piece) >= _SHORTEST_VALUE and not re.fullmatch(r"\d*\.?\d*", piece):
                    names[os.fsencode(piece)] = os.fsencode(f"${name}")
    return names


def _pattern(values: Iterable[bytes]) -> re.Pattern[bytes]:
    longest_first = sorted(values, key=len, reverse=True)
    return re.compile(b"|".join(map(re.escape, longest_first)))


def without_values(text: str, further: tuple[str, ...] = ()) -> str:
    """Return the text with the name of its variable in place of each licence value."""
    names = _values(further)
    return os.fsdecode(_pattern(names).sub(lambda match: names[match[0]], os.fsencode(text))) if names else text


def hide_values_in(folder: Path, plan: Plan) -> None:
    """Do as `without_values` does to every file that a licensed run wrote. A failed run's folder is kept whole."""
    names = _values(plan.licence.variables) if plan.licence.pool else {}
    if not names:
        return
    pattern = _pattern(names)
    for parent, _, files in os.walk(folder):
        for path in (Path(parent, name) for name in files):
            name = path.relative_to(folder).as_posix()
            is_written = name in plan.outputs or not (name in plan.files or path.is_symlink())
            if is_written and _holds_any(path, names):
                write_atomically(path, pattern.sub(lambda match: names[match[0]], path.read_bytes()))


def _holds_any(path: Path, values: Iterable[bytes]) -> bool:
    if path.is_file() and path.stat().st_size:
        with suppress(PermissionError), path.open("rb") as file:  # noqa: SIM117
            with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
                return any(content.find(value) >= 0 for value in values)
    return False
