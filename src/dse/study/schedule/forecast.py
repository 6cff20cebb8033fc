"""Estimates the time that a study still needs."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from dse.engine.engine import Client, Engine
from dse.study.observer import TimeLeft
from dse.study.schedule.run_times import RunTimes, Work

_UNKNOWN_SHARE = 0.2
"""With more of the work than this untimed, the estimate is only a lower bound."""
_LAST_SHARE = 0.1
"""Unfinished work needs at least this share of the time that it has taken so far."""
_OVERDUE = 1.5
"""Nothing is known of work that has taken this many times as long as was expected."""
_SETTLING_S = 3.0
"""The seconds of evidence at which a measured speed counts as much as the assumed one."""


@dataclass(eq=False)
class Job:
    """Work whose time is expected as a whole, since its clients may share runs."""

    work: Work
    clients: list[Client]
    guess_s: float
    """A rough time from the design's size alone."""
    clients_left: int
    has_failed: bool = False


class Forecast:
    """Subtracts what each job has had, from the cache or from the tools, from the time that is expected of it."""

    def __init__(self, engine: Engine, times: RunTimes, jobs: Sequence[Job]) -> None:
        self._engine = engine
        self._times = times
        self._jobs = list(jobs)
        self._unfinished = dict.fromkeys(jobs)
        self._ended: list[Job] = []
        self._repeats_took_s = self._repeats_once_took_s = _SETTLING_S
        self._busy_s = _SETTLING_S
        self._busy_tool_s = _SETTLING_S * engine.slots
        self._last: tuple[float, float] | None = None

    def client_ended(self, job: Job, has_failed: bool) -> None:
        job.clients_left -= 1
        job.has_failed |= has_failed
        if not job.clients_left:
            del self._unfinished[job]
            self._ended.append(job)

    def save(self) -> None:
        """Keep the times of the jobs that have ended, for later studies."""
        self._learn(self._sharers())
        self._times.save()

    def time_left(self, now: float) -> TimeLeft:
        """The time until the last job ends. `now` is that of `time.monotonic`."""
        sharers = self._sharers()
        self._learn(sharers)
        cores = self._cores_at_work(now)
        total_s = longest_s = unknown_s = 0.0
        for job in self._unfinished:
            cached_s, new_s = self._had(job, sharers, now)
            expected = self._times.expected(job.work)
            slowness = self._repeats_took_s / self._repeats_once_took_s if expected and expected.is_own else 1
            needed_s = slowness * (expected.seconds - cached_s) if expected else 0
            left_s = max(needed_s - new_s, _LAST_SHARE * (cached_s + new_s))
            if not expected or not expected.is_known:
                unknown_s += max(left_s, job.guess_s - cached_s - new_s)
            elif cached_s + new_s > _OVERDUE * slowness * expected.seconds:
                unknown_s += left_s
            total_s += left_s
            side_by_side = sum(len(client.awaited) for client in job.clients) or job.clients_left
            longest_s = max(longest_s, left_s / side_by_side)
        return TimeLeft(max(total_s / cores, longest_s), is_lower_bound=unknown_s > _UNKNOWN_SHARE * total_s)

    def _sharers(self) -> Counter[str]:
        """How many jobs have asked for each run. Each of them counts its share, as of reading a library."""
        return Counter(key for job in self._jobs for key in _runs_of(job))

    def _had(self, job: Job, sharers: Counter[str], now: float) -> tuple[float, float]:
        """The tool time that the job has found in the cache, and the time that its new runs have taken."""
        engine = self._engine
        cached_s = new_s = 0.0
        for key in _runs_of(job):
            if key in engine.running:
                new_s += max(0, now - engine.running[key].since) / sharers[key]
            elif key in engine.started:
                new_s += engine.started[key] / sharers[key]
            else:
                cached_s += engine.used.get(key, 0) / sharers[key]
        return cached_s, new_s

    def _learn(self, sharers: Counter[str]) -> None:
        """Take in the jobs that have ended. One that was timed before shows how fast the machine is today."""
        for job in self._ended:
            cached_s, new_s = self._had(job, sharers, now=0)
            if job.has_failed or not cached_s + new_s:
                continue
            earlier = self._times.expected(job.work)
            if earlier and earlier.is_own and cached_s < min(new_s, earlier.seconds):
                self._repeats_took_s += new_s
                self._repeats_once_took_s += earlier.seconds - cached_s
            self._times.add(job.work, cached_s + new_s)
        self._ended = []

    def _cores_at_work(self, now: float) -> float:
        """The tool seconds that each second has given while runs were queued. Overhead and few licences lower it."""
        engine = self._engine
        tool_s = sum(engine.started.values()) + sum(now - run.since for run in engine.running.values())
        if self._last and engine.has_queue:
            self._busy_s += now - self._last[0]
            self._busy_tool_s += tool_s - self._last[1]
        self._last = (now, tool_s)
        return max(self._busy_tool_s / self._busy_s, 0.1)


def _runs_of(job: Job) -> set[str]:
    return {key for client in job.clients for key in (*client.finished, *client.awaited)}
