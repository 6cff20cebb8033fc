"""What a user asks of an exploration: its objectives, limits and budget."""

import math
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction

from dse.analysis.limits import TypedLimit
from dse.analysis.metrics import listed
from dse.config.units import seconds
from dse.errors import InputError, suggestion
from dse.results.record import Exploration

_SHARE = re.compile(r"(\d+\.?\d*|\.\d+) ?%")
_TIME = re.compile(r".*\d ?(s|min|h)", re.IGNORECASE)


@dataclass(frozen=True)
class Budget:
    """An exploration ends at the first of these that is reached."""

    designs: float = math.inf
    percent: Decimal = Decimal(100)
    wall_seconds: float = math.inf
    tool_seconds: float = math.inf
    """Cached runs count with the time that they once took."""

    def designs_of(self, space: int) -> int:
        """How many designs may be measured in a space of that size. A share is rounded down, but not to none."""
        share = max(1, math.floor(space * Fraction(self.percent) / 100))
        return int(min(self.designs, share))


def parse_budget(texts: Sequence[str], tool_time: str | None = None) -> Budget:
    """The budget from texts such as `40`, `10%` and `2 h`."""
    if not texts and tool_time is None:
        raise InputError("Give a --budget: a count of designs such as 40, a share such as 10%, or a time such as 2h.")
    designs = wall_seconds = math.inf
    percent = Decimal(100)
    for text in map(str.strip, texts):
        if re.fullmatch(r"0*[1-9][0-9]{0,17}", text):
            designs = min(designs, int(text))
        elif (share := _SHARE.fullmatch(text)) and 0 < Decimal(share[1]) <= 100:
            percent = min(percent, Decimal(share[1]))
        elif _TIME.fullmatch(text):
            wall_seconds = min(wall_seconds, _seconds("--budget", text))
        else:
            raise InputError(
                f"Cannot read the budget '{text}'. Write a whole number of designs such as 40, a share of the space "
                "up to 100%, or a time such as 30min or 2h. It must be more than 0."
            )
    tool_seconds = math.inf if tool_time is None else _seconds("--tool-time", tool_time)
    return Budget(designs, percent, wall_seconds, tool_seconds)


def _seconds(option: str, text: str) -> float:
    try:
        return seconds(text)
    except ValueError as error:
        raise InputError(f"{option}: {error}") from None


@dataclass(frozen=True)
class Request:
    objectives: tuple[str, ...]
    """Column names."""
    budget: Budget
    limits: tuple[TypedLimit, ...] = ()
    seed: int = 1
    workload: str | None = None

    @property
    def metrics(self) -> tuple[str, ...]:
        """The objectives, and then the other metrics that have a limit."""
        return tuple(dict.fromkeys([*self.objectives, *(limit.metric for limit in self.limits)]))

    def record(self, space: int) -> Exploration:
        limits = tuple(limit.text for limit in self.limits)
        return Exploration(self.objectives, limits, self.seed, space, self.workload)

    def check_workloads(self, whose: str, workloads: Collection[str]) -> None:
        """Refuse to guess which of several workloads the front is meant for."""
        if len(workloads) < 2 or self.workload in workloads:
            return
        if self.workload:
            raise InputError(f"{whose} has no workload '{self.workload}'. {suggestion(self.workload, workloads)}")
        raise InputError(
            f"{whose} has the workloads {listed(list(workloads))}. Say with --workload which one the front is for."
        )


def check_one_target(targets: Sequence[str]) -> None:
    if len(targets) > 1:
        raise InputError(
            f"Figures on {listed(targets)} do not share a front. Choose one with --target, and explore each in turn."
        )
