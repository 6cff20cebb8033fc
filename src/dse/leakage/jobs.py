"""What the plans tell the program that simulates power traces, and what it answers."""

from dataclasses import dataclass
from typing import Literal

from dse.model.design import ModelSettings
from dse.model.masking import MaskedPorts
from dse.power.records import PowerJob

SETUP = "setup.pickle"
RESULT = "result.json"
TRACES = "traces.npz"

TraceSet = Literal["first", "second", "pilot"]
"""Sets of traces share no random bit. The second confirms a leak, and the pilot gives the range of the samples."""


@dataclass(frozen=True)
class SetupJob:
    power: PowerJob
    masking: MaskedPorts | None
    model: ModelSettings | None
    period_ns: float
    """The netlist's shortest period, which the samples of a cycle divide."""
    operation_cycles: int
    """How long one operation takes, or 0 where that is unknown."""
    samples: int
    cycles: int | None
    fixed: dict[str, str]


@dataclass(frozen=True)
class TraceFormat:
    """What all traces of a netlist have in common."""

    cycle_of_step: list[int]
    """The cycle of each step, from 1. A step is a cycle, or the time between two edges where both edges count."""
    samples: int
    """The samples of a step. Where there are several, a trace ends in one further column for the sum of each step."""
    batch: int
    """How many traces make some seconds of work."""
    doubt: str | None
    """Why the absence of a leak would mean nothing, if the stimulus leaves the design idle."""
    notes: list[str]

    @property
    def steps(self) -> int:
        return len(self.cycle_of_step)

    @property
    def cycles(self) -> int:
        return self.cycle_of_step[-1]

    @property
    def columns(self) -> int:
        return self.steps * (self.samples + (self.samples > 1))

    def step_of(self, column: int) -> int:
        """The step that a column of a trace belongs to."""
        in_samples = self.steps * self.samples
        return column // self.samples if column < in_samples else column - in_samples


@dataclass(frozen=True)
class TracesJob:
    seed: int
    trace_set: TraceSet
    first: int
    count: int


@dataclass(frozen=True)
class SourcesJob:
    """Asks which nets make the classes differ in one column."""

    traces: TracesJob
    column: int
    order: int


@dataclass(frozen=True)
class NetShare:
    net: int
    """The net's number in Yosys's JSON of the netlist."""
    share: float
