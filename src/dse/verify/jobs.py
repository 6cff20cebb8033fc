"""The jobs that the simulation programs read, the results that they write, and how long a recording may be."""

from dataclasses import dataclass, field

from dse.model.design import ModelSettings, SimulatorName, Value
from dse.model.masking import MaskedPorts
from dse.sim.clocking import Clocking

GATES = "gates.json"
RESULT = "result.json"
MODEL_FOLDER = "model"
BENCH_PORTS = "ports.txt"
BENCH_OUTPUT = "output.txt"
MOST_PORTS_CORRUPTED_ALONE = 8
"""How many outputs get noise one at a time, to find out whether a bench or driver has a check that can fail."""

# The files of a cross-check hold a line for each cycle: the ports as 0, 1 and x, the last bit of a trace first.
STIMULUS = "stimulus.txt"
EXPECTED = "expected.txt"
RECORDING = "recording.txt"

# The limits of a test bench that is recorded and replayed whole.
MOST_CYCLES = 2_000_000
MOST_PORT_BITS = 200_000_000
"""The sum over all rows of a trace, in which each bit takes a byte."""
MOST_GATE_CYCLES = 20_000_000_000
"""Gates times cycles. This many take some minutes to replay."""
STEPS_PER_CYCLE = 10
"""Enough for the edges of a few clocks, and the changes of the other ports between them."""


@dataclass(frozen=True)
class Room:
    """How long the recording of a test bench may be."""

    lines: int
    """A monitor writes no more than these: one for each cycle, or for each step."""
    lines_if_overrun: int
    """How many lines of a bench that outlasts the room are compared with the circuit."""


def room_for(max_cycles: int, port_bits: int, gates: int, records_changes: bool) -> Room:
    """The longest recording that memory and replay time allow. It always holds `max_cycles`."""
    affordable = min(MOST_CYCLES, MOST_PORT_BITS // max(1, port_bits), MOST_GATE_CYCLES // max(1, gates))
    asked = max_cycles * (STEPS_PER_CYCLE if records_changes else 1)
    return Room(max(asked, affordable) + 1, asked)  # a bench that fills the room may have been longer


@dataclass(frozen=True)
class Figures:
    """What a simulation counted, for one operation. Each is a column of the results table."""

    cycles: float | None = None
    latency_cycles: float | None = None
    core_cycles: float | None = None
    interface_cycles: float | None = None
    bits: float | None = None
    own_values: dict[str, float] = field(default_factory=dict)
    """The user's own metrics, by name."""


@dataclass(frozen=True)
class ModelJob:
    clocking: Clocking
    settings: ModelSettings
    workload: dict[str, Value]
    masking: MaskedPorts | None = None
    own_metrics: tuple[str, ...] = ()
    """The names of the user's own metrics that a driver may return."""


@dataclass(frozen=True)
class ModelResult:
    figures: Figures
    can_fail: bool
    """Whether wrong outputs would have been noticed."""
    notes: list[str] = field(default_factory=list)
    is_partial: bool = False
    """Whether the trace leaves out some of the design's work, so that no power is given."""
    random_duty: float | None = None
    """The share of the measured cycles in which a masked design took its random bits."""


@dataclass(frozen=True)
class BenchJob:
    clocking: Clocking
    passed: str | None
    failed: str | None
    marks_cycles: bool
    room: Room
    simulator: SimulatorName
    is_cocotb: bool
    own_metrics: tuple[str, ...] = ()
    """The names of the user's own metrics that the bench may print."""


@dataclass(frozen=True)
class BenchResult:
    figures: Figures
    cycles_recorded: int
    is_cut_short: bool
    unknown_share: float
    """Of the output bits that the simulator knew, those that the replay left unknown."""
    notes: list[str]


@dataclass(frozen=True)
class Register:
    name: str
    """Its hierarchical name in the sources."""
    width: int


@dataclass(frozen=True)
class RandomResult:
    cleared: list[Register]
    """Registers that were started from zero, because the outputs would otherwise stay unknown."""


@dataclass(frozen=True)
class DifferenceJob:
    clocking: Clocking
    cleared: list[str]
    """The registers that the other simulator started from zero."""


@dataclass(frozen=True)
class Difference:
    port: str
    cycle: int
    in_circuit: str
    in_simulator: str


@dataclass(frozen=True)
class DifferenceResult:
    difference: Difference | None
    compared_bits: int
