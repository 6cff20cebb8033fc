"""How a running study tells its caller of progress."""

from collections.abc import Sequence
from dataclasses import dataclass

from dse.engine.engine import Run
from dse.model.row import Row


@dataclass(frozen=True)
class TimeLeft:
    seconds: float
    is_lower_bound: bool = False
    """Whether much of the work that is left is unlike any that has been timed."""


class Observer:
    """Is told of a study's progress, and by default ignores it."""

    def notice(self, message: str) -> None: ...

    def planned(self, rows: int) -> None: ...

    def running(self, runs: Sequence[Run]) -> None:
        """Is told twice a second which runs have a core, with the oldest first."""

    def time_left(self, left: TimeLeft) -> None: ...

    def row(self, row: Row) -> None: ...
