"""Keeping the plans that some steps ran, with what came of each."""

from dataclasses import dataclass, field
from typing import TypeVar

from dse.engine.plan import Blob, Failure, Outcome, Plan, Steps

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Run:
    plan: Plan
    outcome: Outcome

    def content(self, name: str) -> bytes:
        """One of the files that the plan was given."""
        given = self.plan.files[name]
        if isinstance(given, Blob):
            return self.outcome.read(given)
        return given.encode() if isinstance(given, str) else given


@dataclass
class Recording:
    runs: list[Run] = field(default_factory=list)
    """Those that succeeded, in order."""

    def of(self, steps: Steps[T]) -> Steps[T]:
        """The same steps, recorded."""
        try:
            plan = next(steps)
            while True:
                try:
                    outcome = yield plan
                except Failure as failure:
                    plan = steps.throw(failure)
                    continue
                self.runs.append(Run(plan, outcome))
                plan = steps.send(outcome)
        except StopIteration as finished:
            value: T = finished.value
            return value

    def last(self, name: str, given: Blob | None = None) -> Run:
        """The last run of that name, among those that were given that file."""
        named = [run for run in self.runs if run.plan.name == name]
        return [run for run in named if given is None or given in run.plan.files.values()][-1]

    def maker(self, blob: Blob) -> tuple[Run, str] | None:
        """The first run that wrote this content, and the file's name there."""
        for run in self.runs:
            for name, written in run.outcome.files.items():
                if written == blob:
                    return run, name
        return None

    def needed_for(self, wanted: list[Run]) -> list[Run]:
        """These runs and all that they draw on, in order."""
        needed = set(wanted)
        for run in reversed(self.runs):
            if run in needed:
                makers = (self.maker(given) for given in run.plan.files.values() if isinstance(given, Blob))
                needed.update(maker[0] for maker in makers if maker)
        return [run for run in self.runs if run in needed]
