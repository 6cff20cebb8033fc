"""A design: HDL with every parameter bound, and the model or test bench that checks it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

from dse.digests import digest
from dse.model.masking import Masking
from dse.model.own_metrics import MetricDefinition
from dse.model.status import Status

Value = bool | int | float | str
Level = Literal["high", "low"]
SimulatorName = Literal["icarus", "verilator", "ghdl"]


def value_text(value: Value) -> str:
    """A value as a config spells it, with `true` and `false` in lower case."""
    return str(value).lower() if isinstance(value, bool) else str(value)


@dataclass(frozen=True)
class Sources:
    """HDL under plain relative names, with every include and memory file that it reads."""

    units: tuple[str, ...]
    """The files to compile, in order."""
    files: dict[str, bytes]
    libraries: dict[str, str] = field(default_factory=dict)
    """The library of each VHDL unit that is not in `work`."""


@dataclass(frozen=True)
class ModelSettings:
    """How to drive a design against its model. The fields are the keys of `model` in a config."""

    file: str
    function: str | None
    driver: str | None
    vectors: str | None
    inputs: list[str]
    outputs: list[str]
    start: str | None
    done: str | None
    ready: str | None
    words: int
    latency: int
    operations: int
    timeout_cycles: int
    parameters: dict[str, Value]
    """All of the design's values, for the model to take as keyword arguments."""
    protocol: Literal["lwc", "axi-stream"] | None = None
    ports: dict[str, list[str]] = field(default_factory=dict)
    byte_order: Literal["little", "big"] | None = None
    done_with_start: bool = False
    """Whether `done` counts in an operation's first cycle. Elsewhere it may still be high from the one before."""
    bounds: dict[str, tuple[str, str]] = field(default_factory=dict)
    """The least and the greatest value of each bounded input, in hexadecimal, as JSON readers limit a number's size."""
    key_bytes: int = 16
    nonce_bytes: int = 16


@dataclass(frozen=True)
class Model:
    """A Python reference model and how to drive the design against it."""

    files: dict[str, bytes]
    settings: ModelSettings


@dataclass(frozen=True)
class CocotbTests:
    """Python tests, with every file of the user's that they import or read."""

    files: dict[str, bytes]
    """The files, by their paths below the folder that holds them all."""
    modules: tuple[str, ...]
    """The names of the modules that hold the tests."""
    import_folders: tuple[str, ...]
    """The folders that Python imports from. The tests run in the first."""
    only: tuple[str, ...]
    """The names of the tests to run. Empty for all."""


@dataclass(frozen=True)
class Testbench:
    sources: Sources
    """The bench's HDL. It is empty where cocotb drives the design itself, which is then `top`."""
    top: str
    instance: str | None
    simulator: SimulatorName
    passed: str | None
    failed: str | None
    max_cycles: int
    timeout_cycles: int | None = None
    cocotb: CocotbTests | None = None
    parameters: dict[str, Value] = field(default_factory=dict)
    """The parameters of `top`. The design's own and a workload's take precedence over them."""
    defines: dict[str, Value] = field(default_factory=dict)
    """Macros that hold only in simulation."""
    plusargs: dict[str, Value] = field(default_factory=dict)


@dataclass(frozen=True)
class Hls:
    """C under plain relative names, of which one function becomes a module."""

    function: str
    clock_mhz: float
    """The clock that the tool schedules for."""
    files: dict[str, bytes]
    units: tuple[str, ...]
    testbench_units: tuple[str, ...]
    include_dirs: tuple[str, ...]


@dataclass(frozen=True)
class GeneratorRun:
    """The command that writes one design's HDL, with all that decides what it writes."""

    command: tuple[str, ...]
    inputs: dict[str, bytes]
    """The files that it reads, by their paths below the folder that holds them all."""
    executables: tuple[str, ...]
    folder: str
    """Where it runs, among the inputs."""
    outputs: tuple[str, ...]
    """The names or globs of the files that it writes."""
    python_folder: str
    versions: dict[str, str]
    """The version of its program, and of each package of the Python in `python_folder`."""


@dataclass(frozen=True)
class GeneratorFault:
    """Why a generator gave a design no HDL."""

    status: Status
    reason: str
    log: str | None = None


Generated = dict[str, bytes] | GeneratorFault
"""The files that a generator wrote, by name, or its fault."""


@dataclass(frozen=True)
class FurtherClock:
    port: str
    mhz: float | None = None
    """The clock's fixed frequency, or None for one that runs as fast as the first clock."""


@dataclass(frozen=True)
class Design:
    """An architecture with every parameter bound and every file rendered."""

    name: str
    architecture: str
    sources: Sources
    top: str
    clock: str | None = None
    reset: str | None = None
    reset_active: Level | None = None
    parameters: dict[str, Value] = field(default_factory=dict)
    defines: dict[str, Value] = field(default_factory=dict)
    swept: dict[str, Value] = field(default_factory=dict)
    bits: float | None = None
    cycles: float | None = None
    model: Model | None = None
    testbench: Testbench | None = None
    keep: tuple[str, ...] = ()
    """Names or globs of the modules that nothing is optimised into or out of."""
    workloads: dict[str, dict[str, Value]] = field(default_factory=dict)
    """The values that the bench or the driver gets in each workload, by the workload's name."""
    further_clocks: tuple[FurtherClock, ...] = ()
    macros: dict[str, bytes] = field(default_factory=dict)
    """The Liberty text of each module that is a hard macro on an ASIC, by the module's name."""
    hls: Hls | None = None
    generator_fault: GeneratorFault | None = None
    """Set where the design's generator failed. The design then has no files, and its rows say why."""
    sdc: Sources | None = None
    """The SDC or XDC files, and the files that they source."""
    masking: Masking | None = None
    metrics: tuple[MetricDefinition, ...] = ()
    """The user's own metrics."""
    constants: dict[str, Value] = field(default_factory=dict)
    """The parameters, variables and defines that are not swept."""

    @property
    def clocks(self) -> list[str]:
        """The clock ports. Constraints and searches move the first."""
        return [self.clock, *(clock.port for clock in self.further_clocks)] if self.clock else []

    @cached_property
    def digest(self) -> str:
        """The digest of the circuit and its checks. What only names or adds columns changes no run ID."""
        return digest(replace(self, metrics=(), constants={}))


@dataclass(frozen=True, slots=True)
class Generation:
    """The two halves of rendering a generated design, for a caller that runs the generator itself."""

    run: Callable[[], GeneratorRun]
    render: Callable[[Generated], Design]


@dataclass(frozen=True, slots=True)
class Variant:
    """A design before anything needs its files: an architecture and its values."""

    name: str
    architecture: str
    swept: Mapping[str, Value]
    render: Callable[[], Design]
    """Reads and renders the files. Raises InputError for a template, generator or value that is at fault."""
    generation: Generation | None = None

    @staticmethod
    def of(design: Design) -> "Variant":
        """The variant that stands for a design which is already rendered."""
        return Variant(design.name, design.architecture, design.swept, lambda: design)
