"""What the simulation programs are told, and what they answer."""

from dataclasses import dataclass

from dse.model.design import ModelSettings
from dse.sim.clocking import Clocking

GATES = "gates.json"
RESULT = "result.json"
TRACE = "trace.npz"
MODEL_FOLDER = "model"
BENCH_PORTS = "ports.txt"
BENCH_OUTPUT = "output.txt"


@dataclass(frozen=True)
class Figures:
    """What a simulation counted, for one operation. Each is a column of the results table."""

    cycles: float | None = None
    latency_cycles: float | None = None
    core_cycles: float | None = None
    interface_cycles: float | None = None
    bits: float | None = None


@dataclass(frozen=True)
class ModelJob:
    clocking: Clocking
    settings: ModelSettings


@dataclass(frozen=True)
class ModelResult:
    figures: Figures


@dataclass(frozen=True)
class BenchJob:
    clocking: Clocking
    passed: str | None
    failed: str | None


@dataclass(frozen=True)
class BenchResult:
    figures: Figures
    cycles_recorded: int
    unknown_share: float
    """Of the output bits that the simulator knew, those that the replay left unknown."""
