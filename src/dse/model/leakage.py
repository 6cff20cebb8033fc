"""What a fixed-against-random t-test is asked, and what it finds."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class TvlaSettings:
    traces: int = 100_000
    """The traces of both classes together."""
    order: int = 2
    """The highest order to test. The lower ones come with it."""
    seed: int = 1
    samples: int = 8
    """The samples of a cycle."""
    cycles: int | None = None
    """The length of a trace. By default it follows from how long the secrets take to pass through the design."""
    fixed: dict[str, str] = field(default_factory=dict)
    """The value of each secret in the fixed class, in hexadecimal. It is 0 for those that are not listed."""


@dataclass(frozen=True)
class LeakingPart:
    """A net or an instance, with its part of the difference between the classes at the worst sample."""

    name: str
    share_pct: float
    source: str | None = None
    """Where a net is declared, as `file:line`."""


@dataclass(frozen=True)
class Verdict:
    """The outcome of the test at one order."""

    order: int
    t: list[float]
    """The t of each sample, cycle by cycle."""
    t_of_cycles: list[float]
    """The t of each cycle's whole energy. Empty where a cycle has only one sample."""
    progress: list[tuple[int, float]]
    """The highest |t| after each of some counts of traces. The last is that of all traces."""
    leaks: bool
    traces_to_leak: int | None = None
    worst_cycle: int | None = None
    """The cycle of the trace, from 1, with the highest |t| that the second set confirms."""
    nets: list[LeakingPart] = field(default_factory=list)
    instances: list[LeakingPart] = field(default_factory=list)
    note: str | None = None

    @property
    def max_t(self) -> float:
        return self.progress[-1][1]


@dataclass(frozen=True)
class LeakageTest:
    """The test of one row's netlist."""

    design: str
    target: str
    constraint: str
    workload: str | None
    run_id: str | None
    circuit: str
    """A digest of what the row says about its netlist. The test holds for as long as the row keeps it."""
    settings: TvlaSettings
    verdicts: list[Verdict] = field(default_factory=list)
    """One for each order from 1 up, or none where the test could not be made or would mean nothing."""
    threshold: float | None = None
    cycles: int | None = None
    """The length of a trace."""
    power_method: str | None = None
    notes: list[str] = field(default_factory=list)

    @property
    def key(self) -> tuple[str, ...]:
        """The key of its row."""
        return (self.design, self.target, self.constraint, self.workload or "")
