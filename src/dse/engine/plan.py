"""A run as data. Flows make plans and read outcomes; only the engine launches anything."""

import json
from collections.abc import Callable, Generator, Mapping
from dataclasses import astuple, dataclass, field, replace
from enum import Enum, auto
from typing import TypeVar

import msgspec

from dse.engine.stalling import Stall
from dse.model.status import Status

T = TypeVar("T")

LOG = "run.log"
"""The output that holds what a plan's commands printed. Only its end is kept, unless `outputs` names it."""

INTO = ">"
"""As the last word but one of a command, this sends its standard output to the file that is named last."""

CORES = "@CORES@"
"""In a command, this stands for the number of cores that the run was given."""


@dataclass(frozen=True)
class Blob:
    """A file in the cache, by the digest of its content: the way one plan takes another's output."""

    digest: str


Files = dict[str, str | bytes | Blob]
"""The contents of files, by their names relative to the run's folder."""

Command = tuple[str, ...]
"""The name of a tool, then its arguments. `./name` is one of the plan's files, and `dse.x.y` a module of ours."""


@dataclass(frozen=True)
class Licence:
    """What a run needs of a licence server. It changes no result, so all are equal, and none enters a cache key."""

    pool: str = field(default="", compare=False)
    """The name that runs share when they share licences. It is empty for a run that needs none."""
    seats: int | None = field(default=None, compare=False)
    """How many runs of the pool may go at once."""
    refusal: str = field(default="", compare=False)
    """A log pattern which shows that a failed run was refused its licence."""
    wait_s: float | None = field(default=None, compare=False)
    """For how long a refused run is tried again."""
    variables: tuple[str, ...] = field(default=(), compare=False)
    """The environment variables whose values are never stored, besides those with `LICENSE` in their names."""


@dataclass(frozen=True)
class Plan:
    """One run as data: the files of a fresh folder, the commands to run there, and the outputs to keep."""

    name: str
    files: Mapping[str, str | bytes | Blob]
    commands: tuple[Command, ...]
    outputs: tuple[str, ...]
    verdicts: Mapping[Status, str] = field(default_factory=dict)
    """Log patterns which show that a failure is an answer (the design does not fit), not a fault, and can be cached."""
    errors: str = r"^(ERROR|Error):"
    """A log pattern that fails the run even where the tool exits with 0."""
    cores: int = 1
    """How many of `--jobs` the run occupies."""
    tolerated: str = ""
    """A log pattern under which an exit status other than 0 still counts as a success. A signal never does."""
    timeout_s: float | None = None
    """A limit for this run, where it is to be shorter than the study's."""
    remember_timeout: bool = False
    """Whether reaching `timeout_s` is cached as a verdict, as suits a tool that has a slower fallback."""
    stall: Stall | None = None
    """When to give up on a tool that would go on for ever. Giving up is cached as a verdict."""
    uses: tuple[str, ...] = ()
    """The tools that its commands start in their turn. Their versions enter the cache key too."""
    licence: Licence = Licence()

    @property
    def tools(self) -> list[str]:
        return sorted({*self.uses, *(command[0] for command in self.commands if not command[0].startswith("./"))})

    def limit_s(self, study_timeout_s: float) -> float:
        """How long the run may take: its own limit, where that is shorter than the study's."""
        return min(study_timeout_s, self.timeout_s or study_timeout_s)

    def limited_to(self, available_cores: int) -> "Plan":
        """The plan with its number of cores filled in, so that no tool starts more threads than are set aside."""
        cores = min(self.cores, available_cores)
        commands = []
        for command in self.commands:
            commands.append(tuple(word.replace(CORES, str(cores)) for word in command))
        return replace(self, commands=tuple(commands), cores=cores)


class UnreadableReport(ValueError):
    """What a tool wrote makes no sense. The engine takes that run out of the cache and fails the trial."""


def decode_report(text: str | bytes, kind: type[T]) -> T:
    """A tool's JSON as a typed record. Tools may write `Infinity`, which only Python's own reader takes."""
    try:
        return msgspec.convert(json.loads(text), kind, str_keys=True)
    except (ValueError, msgspec.ValidationError) as error:
        raise UnreadableReport(str(error)) from error


@dataclass(frozen=True)
class Outcome:
    """The output files of a plan that succeeded."""

    files: Mapping[str, Blob]
    read: Callable[[Blob], bytes]

    def text(self, name: str) -> str:
        return self.read(self.files[name]).decode(errors="replace")

    def record(self, name: str, kind: type[T]) -> T:
        return decode_report(self.read(self.files[name]), kind)


Steps = Generator[Plan, Outcome, T]
"""A generator that yields plans one by one, is sent the outcome of each, and returns what it read from them."""


class Cause(Enum):
    """How a failure came about. Code decides by this, and never by the words of a message."""

    OTHER = auto()
    VERDICT = auto()
    """The log matched one of the plan's `verdicts`, so the failure is an answer about the design."""
    TOOL_ERROR = auto()
    """A tool printed an error line, or exited with a status of its own."""
    SILENT_EXIT = auto()
    """A tool exited with 1, and printed no error line."""
    CRASH = auto()
    """A tool ended by a fault of its own, such as SIGSEGV."""
    STOPPED = auto()
    """A tool was ended from outside, or ran out of memory."""
    TIME_LIMIT = auto()
    """The run had all the time that the plan or the study allows. A cluster's shorter walltime is OTHER."""
    NO_LICENCE = auto()
    """The tool was refused its licence."""


@dataclass(eq=False)
class Failure(Exception):
    """A design or trial has no figures. `status` and `message` go into its row."""

    status: Status
    reason: str
    cause: Cause = Cause.OTHER
    log: str | None = None
    """The path of the failed run's log, where that is kept."""
    finding: str | None = None
    """For a verdict: the name of the group in its pattern that matched, as in `(?P<syntax>...)`."""

    @property
    def message(self) -> str:
        return f"{self.reason} (log: {self.log})" if self.log else self.reason

    def __str__(self) -> str:
        return self.message

    def __reduce__(self) -> tuple[type["Failure"], tuple[object, ...]]:
        return Failure, astuple(self)
