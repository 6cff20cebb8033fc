"""What every flow offers. A flow launches nothing: it yields plans and reads their outcomes."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any, ClassVar, Generic, Self, TypeVar, cast

from pydantic import StringConstraints

from dse.engine.plan import Blob, Failure, Files, Steps
from dse.engine.tools import ToolSpec
from dse.flows.netlist_analysis import CompletedTrial, Deliverables, NetlistAnalysis, outputs_of
from dse.model.row import Row
from dse.model.status import Status
from dse.model.target import Settings, Target, Trial
from dse.power.sign_off import SignOff
from dse.sources.elaboration import Circuit
from dse.templating.rendering import script_in
from dse.verify.plans import RtlVerification

Word = Annotated[str, StringConstraints(pattern=r"^[\w+*&{}.,:=/@-]+$")]
"""One word of a tool's command. It can hold nothing that a script would take for another command."""

Words = Annotated[str, StringConstraints(pattern=r"^[\w+*&{}.,:=/@ -]*$")]

OptionsT = TypeVar("OptionsT", bound=Settings)
SettingsT = TypeVar("SettingsT", bound=Settings)


@dataclass(frozen=True)
class Implementation:
    """The result of one trial: its figures, and what later steps need of it."""

    figures: Row
    """`period_ns`, `stage`, and whatever else the tools report."""
    files: dict[str, Blob] = field(default_factory=dict)
    """The files that `sign_off` needs, such as the netlist."""
    notes: tuple[str, ...] = ()

    @property
    def period_ns(self) -> float:
        """The period, rounded to a tenth of a picosecond so that every figure follows from the one in the table."""
        assert self.figures.period_ns is not None
        return round(float(self.figures.period_ns), 4)

    def meets(self, mhz: float) -> bool:
        """Whether it runs at that clock. A flow sets the status `missed` where a further, fixed clock is too fast."""
        return self.period_ns <= 1000 / mhz and self.figures.status != Status.MISSED

    def relaxed_for(self, mhz: float | None) -> Self:
        """Mark it as having given up speed for area, because this clock left time to spare."""
        return replace(self, figures=replace(self.figures, relaxed_for_mhz=mhz))


def period_in_ps(mhz: float) -> int:
    """The longest whole number of picoseconds that is no slower than the clock."""
    return max(1, math.floor(1e6 / mhz + 1e-6))


class Flow(ABC, Generic[OptionsT, SettingsT]):
    """A way to turn a circuit into area and timing figures, set up for one target.

    A flow launches nothing. Its methods that return `Steps` are generators: they yield a `Plan` for each run of a
    tool, and are sent its `Outcome`. A subclass sets `name`, `folder`, `options_type` and `settings_type`, and
    writes `tools` and `implement`.

    Example:
        class LutCount(Flow[Settings, Settings]):
            name = "lut-count"
            folder = Path(__file__).parent
            options_type = settings_type = Settings

            def tools(self):
                return ["yosys"]

            def implement(self, circuit, trial):
                files = {"design.il": circuit.rtlil, "map.ys": self.script("map.ys")}
                mapped = yield Plan("mapping", files, (("yosys", "-s", "map.ys"),), ("counts.json",))
                luts = cell_counts(mapped, "counts.json")["$lut"]
                return Implementation(Row(stage="synthesis", period_ns=5.0, area=luts, area_unit="LUT"))

    Args:
        target: The target that the config names. Its keys, as an `options_type`, are `self.options`.
    """

    name: ClassVar[str]
    """The name by which a target's `flow` key chooses this flow."""
    folder: ClassVar[Path]
    """The folder that holds `targets.yaml`, `strategies.yaml` and the script templates."""
    options_type: ClassVar[type[Settings]]
    """The keys of a target. A field of the type Path, or a list of them, is relative to the config."""
    settings_type: ClassVar[type[Settings]]
    """The keys of a strategy."""
    tool_specs: ClassVar[tuple[ToolSpec, ...]] = ()
    """How to find the tools that only this flow uses."""
    swept_options: ClassVar[tuple[str, ...]] = ()
    """The keys of a target that may hold a list, which gives one target for each value."""
    position: ClassVar[int] = 0
    """Where listings show it among the built-in flows."""
    effort: ClassVar[float] = 1.0
    """Rough tool seconds per thousand gates, for the order of work and the estimate of what is left."""
    small_budget: ClassVar[int] = 4
    """The trials of the search that a config without constraints gets."""
    seeded: bool = True
    """Whether the seed changes the result."""
    probe_mhz: ClassVar[float] = 100
    """The clock that a search asks for before it has seen any slack."""
    timing_driven: bool = False
    """Whether asking for a clock near the achievable one gives a faster result than asking for a far higher one."""
    gives_delays: ClassVar[bool] = False
    """Whether it has `netlist_with_delays`."""
    honours_sdc: ClassVar[bool] = False
    """Whether `implement` follows `circuit.sdc`, and refuses what it cannot follow. If not, it gets no such circuit."""
    times_clock_multiplexers: ClassVar[bool] = False
    """Whether it can time a circuit in which `set_case_analysis` chooses between clocks."""
    keeps_masking: ClassVar[bool] = False
    """Whether `implement` keeps the shares of a masked circuit apart, and checks it. If not, it gets none."""
    runs_users_commands: ClassVar[bool] = False
    """Whether a target's keys say what to run. A stored target is then run again only if the user trusts it."""

    def __init__(self, target: Target) -> None:
        self.target = target
        self.options = cast(OptionsT, target.options)

    @classmethod
    def strategies_file(cls, options: OptionsT) -> Path:
        """Return the file that holds the built-in strategies of a target with these options."""
        return cls.folder / "strategies.yaml"

    @classmethod
    def merge_options(cls, inherited: dict[str, object], given: dict[str, object]) -> dict[str, object]:
        """Return the keys of a target, from those that it inherits from its base and those that it gives."""
        return inherited | given

    def settings(self, strategy: str) -> SettingsT:
        return cast(SettingsT, self.target.strategy(strategy).settings)

    def script(self, name: str, /, **variables: object) -> str:
        """Render `<name>.j2` from the flow's folder."""
        return script_in(self.folder, name, **variables)

    @abstractmethod
    def tools(self) -> list[str]:
        """Return the names of the tools that this target needs."""

    def missing(self) -> str | None:
        """Say what else the target needs and lacks, such as a library, and how to get it."""
        return None

    def inputs(self) -> dict[str, str]:
        """Return the digest of each file that the target names, by name."""
        return {}

    def relaxes(self, strategy: str) -> bool:
        """Whether this strategy turns spare time into a smaller area."""
        return False

    def can_win(self, strategy: str) -> bool:
        """Whether a search has any use for this strategy on this target."""
        return True

    def repairs(self) -> bool:
        """Whether a trial can ask for rounds of timing repair."""
        return False

    def check_sdc(self, circuit: Circuit) -> None:
        """Raise Failure for a circuit with timing constraints or masking that this flow would ignore."""
        if circuit.masking and not self.keeps_masking:
            message = f"the flow {self.name} cannot check that the shares of {', '.join(circuit.masking.secrets)}"
            raise Failure(Status.ERROR, f"{message} stay apart. Leave out `masking` to measure on it")
        if circuit.sdc and not self.honours_sdc:
            raise Failure(Status.ERROR, f"the flow {self.name} cannot honour an SDC. Leave out `sdc` to measure on it")
        if circuit.clock_tree.choices and not self.times_clock_multiplexers:
            message = f"the flow {self.name} cannot time a clock multiplexer, even under set_case_analysis"
            raise Failure(Status.ERROR, f"{message}. Tie the choice with a parameter")

    @abstractmethod
    def implement(self, circuit: Circuit, trial: Trial) -> Steps[Implementation]:
        """Synthesise the circuit, place and route it if the flow does that, and read the figures.

        Args:
            circuit: The elaborated design. Its `rtlil` holds the top module, `dse_dut`.
            trial: The clock to ask for in MHz, the name of the strategy, and the seed.

        Raises:
            Failure: The trial has no figures. Its status, such as `does-not-fit`, becomes the row's.
            UnreadableReport: A tool's report makes no sense.
        """

    def quick_mapping(self, circuit: Circuit, trial: Trial) -> Steps[Row]:
        """Return the figures that are known early in a trial. `implement` repeats none of this work."""
        yield from ()
        return Row()

    def sign_off(
        self, circuit: Circuit, verification: RtlVerification, implementation: Implementation
    ) -> Steps[SignOff]:
        """Simulate the netlist and find its power. Only the implementations that are reported get this.

        Args:
            circuit: The elaborated design.
            verification: The result of simulating the RTL, with the trace to replay on the netlist.
            implementation: What `implement` returned.
        """
        yield from ()
        return SignOff()

    def netlist_with_delays(self, circuit: Circuit, implementation: Implementation) -> Steps[Files]:
        """Return the files for a timed simulation of the netlist, as `dse.power.sign_off.with_library` does."""
        raise NotImplementedError

    def on_netlist_of(self, mapper: "AnyFlow", mapping: Trial) -> "AnyFlow":
        """Return this flow with its synthesis replaced by the netlist that `mapper` makes in the trial `mapping`."""
        raise NotImplementedError

    def look_inside(self, completed: CompletedTrial, implementation: Implementation) -> Steps[NetlistAnalysis]:
        """Return the netlist and the critical path, for `dse explain`.

        Args:
            completed: The circuit, and the record of every run of the trial.
            implementation: What `implement` returned.
        """
        yield from ()
        return NetlistAnalysis(notes=(f"The flow {self.name} shows neither its netlist nor its critical path.",))

    def deliverables(self, completed: CompletedTrial, implementation: Implementation) -> Steps[Deliverables]:
        """Return the files for `dse export`, by default those of the last run. The arguments are `look_inside`'s."""
        yield from ()
        return outputs_of(completed.recording.runs[-1])


AnyFlow = Flow[Any, Any]
