"""What a study is made of. All of it is plain, frozen data."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from dse.digests import digest

Value = bool | int | float | str
Algorithm = Literal["adaptive", "minerva", "binary"]
Objective = Literal["throughput", "throughput-per-area"]
DesignPoint = Literal["MinArea", "MaxSpeed", "TradeOff0", "TradeOff1"]

DEFAULT_STRATEGY = "default"


@dataclass(frozen=True)
class Sources:
    """HDL under plain relative names, with every include and memory file that it reads."""

    units: tuple[str, ...]
    """The files to compile, in order."""
    files: dict[str, bytes]


@dataclass(frozen=True)
class Model:
    """A Python reference model and how to drive the design against it."""

    files: dict[str, bytes]
    settings: dict[str, Any]


@dataclass(frozen=True)
class Testbench:
    sources: Sources
    top: str
    instance: str | None
    simulator: str
    passed: str | None
    failed: str | None
    max_cycles: int


@dataclass(frozen=True)
class Design:
    """An architecture with every parameter bound."""

    name: str
    architecture: str
    sources: Sources
    top: str
    clock: str | None = None
    reset: str | None = None
    reset_active: Literal["high", "low"] | None = None
    parameters: dict[str, Value] = field(default_factory=dict)
    defines: dict[str, Value] = field(default_factory=dict)
    swept: dict[str, Value] = field(default_factory=dict)
    bits: float | None = None
    cycles: float | None = None
    model: Model | None = None
    testbench: Testbench | None = None

    @cached_property
    def digest(self) -> str:
        return digest(self)


@dataclass(frozen=True)
class Strategy:
    name: str
    settings: dict[str, Any]
    """Validated by the back end."""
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


@dataclass(frozen=True)
class Target:
    """A device or cell library with its flow."""

    name: str
    flow: str
    options: dict[str, Any]
    """Validated by the back end."""
    strategies: tuple[Strategy, ...]
    searched: tuple[str, ...]
    """The strategies that a search may use, in the order in which it tries them. The first is its default."""
    constraints: Constraints = Constraints()
    optional: bool = False

    def strategy(self, name: str) -> Strategy:
        return next(strategy for strategy in self.strategies if strategy.name == name)


@dataclass(frozen=True)
class Trial:
    """What a back end is asked to do with a design."""

    mhz: float
    strategy: str = DEFAULT_STRATEGY
    seed: int = 1
    repairs: int = 0
    """Rounds of timing repair. Each starts from the netlist of the trial that has one fewer."""


@dataclass(frozen=True)
class Study:
    name: str
    designs: tuple[Design, ...]
    targets: tuple[Target, ...]
    timeout_s: float = 3600
    partial: bool = False
    """True for a selection from a config: the other rows of its table are then left as they are."""
