"""What every flow offers. A back end launches nothing: it yields plans and reads their outcomes."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Annotated, ClassVar

from pydantic import BaseModel, ConfigDict, StringConstraints

from dse.columns import Row
from dse.model import Strategy, Target, Trial
from dse.plan import Blob, Steps
from dse.verify.elaboration import Circuit
from dse.verify.simulation import Proof

Word = Annotated[str, StringConstraints(pattern=r"^[\w+*&{}.,:=/@-]+$")]
"""One word of a tool's command. It can hold nothing that a script would take for another command."""

Words = Annotated[str, StringConstraints(pattern=r"^[\w+*&{}.,:=/@ -]*$")]


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)


@dataclass(frozen=True)
class Implementation:
    figures: Row
    """By column: `period_ns`, `area`, `area_unit`, `stage` and whatever else the tools report."""
    files: dict[str, Blob] = field(default_factory=dict)
    """What `sign_off` needs."""
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class SignOff:
    """Dynamic power is given as energy per cycle, so that one run serves every clock."""

    netlist_verified: bool = False
    joules_per_cycle: float | None = None
    leakage_watts: float | None = None
    activity: str | None = None
    activity_coverage: float | None = None
    notes: tuple[str, ...] = ()


class Backend(ABC):
    Options: ClassVar[type[Settings]]
    """The keys of a target. A field of the type Path, or a list of them, is relative to the config."""
    StrategySettings: ClassVar[type[Settings]]
    effort: ClassVar[float]
    """Rough tool seconds per thousand gates, for the order of work and the estimate of what is left."""
    seeded: ClassVar[bool] = True
    """Whether the seed changes the result."""
    probe_mhz: ClassVar[float] = 100
    """The clock that a search asks for before it has seen any slack."""
    timing_driven: ClassVar[bool] = False
    """Whether asking for a clock near the achievable one gives a faster result than asking for a far higher one."""

    def __init__(self, target: Target) -> None:
        self.target = target

    @abstractmethod
    def tools(self) -> list[str]:
        """The names, in `dse.execute.tools`, of the tools that it needs."""

    def missing(self) -> str | None:
        """What else is needed and absent, such as a library, and how to get it."""
        return None

    def inputs(self) -> dict[str, str]:
        """Digests of the files that the target names, by path."""
        return {}

    def relaxes(self, strategy: Strategy) -> bool:
        """Whether this strategy turns spare time into a smaller area."""
        return False

    def repairs(self) -> bool:
        """Whether a trial can ask for rounds of timing repair."""
        return False

    @abstractmethod
    def implement(self, circuit: Circuit, trial: Trial) -> Steps[Implementation]:
        """Raises Failure where there are no figures. A ValueError or LookupError marks the last report unreadable."""

    def sign_off(self, circuit: Circuit, proof: Proof, implementation: Implementation) -> Steps[SignOff]:
        """Netlist simulation and power, for the implementations that are reported."""
        yield from ()
        return SignOff()
