"""A target, what is asked of it, and one run on it."""

from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel, ConfigDict, SerializeAsAny

Algorithm = Literal["adaptive", "minerva", "binary"]
Objective = Literal["throughput", "throughput-per-area"]
DesignPoint = Literal["MinArea", "MaxSpeed", "TradeOff0", "TradeOff1"]

DEFAULT_STRATEGY = "default"
FOR_CLOCK = "for-clock"
"""The strategy that a fixed clock tries before the default, where the target has it."""
FASTEST = "fastest"
"""The strategy for a fixed clock that the default misses, where the target has it."""


class Settings(BaseModel):
    """The base of a flow's options and of its strategy settings. Each flow declares the keys of both."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)


@dataclass(frozen=True)
class Strategy:
    name: str
    settings: SerializeAsAny[Settings]
    description: str = ""
    after: str | None = None
    """A strategy that this one refines: the adaptive search drops this one if that one loses."""
    goal: Literal["speed", "area"] = "speed"
    slow: bool = False
    changes_architecture: bool = False


@dataclass(frozen=True)
class Search:
    objective: Objective = "throughput"
    budget: int | None = None
    tool_seconds: float | None = None
    max_area: float | None = None
    range_mhz: tuple[float, float] = (100, 500)
    parallel_runs: int = 16
    precision_range: int = 12


@dataclass(frozen=True)
class Constraints:
    """Fixed clocks, a search and design points; each gives its own rows."""

    frequencies_mhz: tuple[float, ...] = ()
    strategy: str = DEFAULT_STRATEGY
    seeds: int = 1
    algorithms: tuple[Algorithm, ...] = ()
    search: Search = Search()
    design_points: tuple[DesignPoint, ...] = ()
    power_clock_mhz: float | None = None
    zero_delay_power: bool = False
    """Whether power is simulated without gate delays, and so without glitches."""
    tried_first: str | None = None
    """A smaller strategy for fixed clocks. `strategy` runs only where this one misses the clock."""
    tried_last: str | None = None
    """A faster and larger strategy for fixed clocks, which runs only where `strategy` misses the clock."""
    sdc_sets_clock: bool = False
    """Whether the config asks for no clock and no search, so that the period of a design's SDC is its fixed clock."""


@dataclass(frozen=True)
class Target:
    """A device or cell library with its flow."""

    name: str
    flow: str
    options: SerializeAsAny[Settings]
    strategies: tuple[Strategy, ...]
    searched: tuple[str, ...]
    """The strategies that a search may use, in the order in which it tries them. The first is its default."""
    constraints: Constraints = Constraints()
    optional: bool = False

    def strategy(self, name: str) -> Strategy:
        return next(strategy for strategy in self.strategies if strategy.name == name)


@dataclass(frozen=True)
class Trial:
    """One run of a flow on a design: the clock to ask for, the strategy and the seed."""

    mhz: float
    strategy: str = DEFAULT_STRATEGY
    seed: int = 1
    repairs: int = 0
    """Rounds of timing repair. Each starts from the netlist of the trial that has one fewer."""
