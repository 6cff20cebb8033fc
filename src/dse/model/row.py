"""One row of the results table. Each column is declared here once, with its type, unit and better direction."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from typing import Annotated, Any, Literal, Self

from dse.model.design import Value
from dse.model.formula import as_cell
from dse.model.own_metrics import OwnMetric
from dse.model.status import MEASURED, Status

PARAMETER_PREFIX = "param_"
CLOCK_PREFIX = "fmax_mhz_"
_TRUTHS = {"true": 1, "false": 0}

Cell = str | int | float | None
RowKey = tuple[str, ...]
PowerMethod = Literal["timed", "zero-delay", "tool", "modelled"]
HeldBack = Literal["congestion", "short-search", "failed-trials"]


@dataclass(frozen=True)
class Heading:
    """Marks a field of `Row` as a column of the results table."""

    label: str
    unit: str = ""
    """`{area_unit}` stands for the row's own unit of area."""
    better: Literal["higher", "lower"] | None = None


@dataclass(frozen=True, slots=True)
class Row:
    """A row or a trial, or the part of one that a tool reported. An unknown value is None, never 0."""

    design: Annotated[str, Heading("Design")] = ""
    """The architecture's name, with the values of its swept parameters."""
    target: Annotated[str, Heading("Target")] = ""
    """The device or cell library, with its flow."""
    constraint: Annotated[str, Heading("Constraint")] = ""
    """What was asked for: a fixed clock, a search or a design point."""
    strategy: Annotated[str | None, Heading("Strategy")] = None
    """The set of tool options that the reported trial ran with."""
    seed: Annotated[int | None, Heading("Seed")] = None
    """The seed of the reported trial."""
    run_id: Annotated[str | None, Heading("Run ID")] = None
    """The name of the trial for `dse replay`, `dse explain` and `dse export`."""
    status: Annotated[Status | None, Heading("Status")] = None
    """How the row ended. Only `met` and `missed` are measurements."""
    verified: Annotated[str | None, Heading("Verified")] = None
    """What gave the right answers in simulation: the `netlist`, only the `rtl`, or `no` check was made."""
    stage: Annotated[str | None, Heading("Stage")] = None
    """How far the tools took the design: `synthesis` or `routed`."""
    requested_mhz: Annotated[float | None, Heading("Requested clock", "MHz")] = None
    """The clock that the row is judged at. A search's row is judged at its own fmax."""
    fmax_mhz: Annotated[float | None, Heading("Fmax", "MHz", "higher")] = None
    """The highest clock of this implementation, which is 1000 over `period_ns`."""
    period_ns: Annotated[float | None, Heading("Period", "ns", "lower")] = None
    """The shortest period at which this very implementation meets timing."""
    slack_ns: Annotated[float | None, Heading("Slack", "ns")] = None
    """The set-up slack at `requested_mhz`."""
    logic_levels: Annotated[int | None, Heading("Logic levels")] = None
    """The cells on the critical path. Buffers and carry cells count as levels."""
    route_pct: Annotated[float | None, Heading("Routing share", "%")] = None
    """The share of the critical path's delay that is routing."""
    cycles: Annotated[float | None, Heading("Cycles")] = None
    """The cycles from one result to the next."""
    bits: Annotated[float | None, Heading("Bits")] = None
    """The bits of one operation."""
    latency_ns: Annotated[float | None, Heading("Latency", "ns", "lower")] = None
    """The time from an operation's first input to its last output, at fmax."""
    throughput_gbps: Annotated[float | None, Heading("Throughput", "Gbps", "higher")] = None
    """The throughput at fmax, which is `bits / (cycles x period_ns)`."""
    area: Annotated[float | None, Heading("Area", "{area_unit}", "lower")] = None
    """Gate equivalents on an ASIC, and LUTs on an FPGA. It does not count DSP blocks or block RAM."""
    area_unit: Annotated[str | None, Heading("Area unit")] = None
    """The unit of `area`: `GE` or `LUT`."""
    area_um2: Annotated[float | None, Heading("Cell area", "µm²", "lower")] = None
    """The area of the cells on an ASIC."""
    luts: Annotated[int | None, Heading("LUTs", "", "lower")] = None
    """The number of look-up tables."""
    ffs: Annotated[int | None, Heading("Flip-flops", "", "lower")] = None
    """The number of flip-flops. Latches are not counted."""
    dsps: Annotated[int | None, Heading("DSP blocks", "", "lower")] = None
    """The number of DSP blocks."""
    brams: Annotated[float | None, Heading("Block RAMs", "", "lower")] = None
    """The number of block RAMs."""
    power_mw: Annotated[float | None, Heading("Power", "mW", "lower")] = None
    """The sum of dynamic power and leakage, at `power_clock_mhz`. `modelled` power is dynamic power alone."""
    dynamic_mw: Annotated[float | None, Heading("Dynamic power", "mW", "lower")] = None
    """The switching and internal power, at `power_clock_mhz`."""
    leakage_mw: Annotated[float | None, Heading("Leakage", "mW", "lower")] = None
    """The static power."""
    power_clock_mhz: Annotated[float | None, Heading("Power clock", "MHz")] = None
    """The config's `power_clock`, or else the requested clock. For a search or a missed clock it is fmax."""
    activity: Annotated[str | None, Heading("Activity")] = None
    """Whether switching was `simulated` with the design's model or test bench, or `estimated` without one."""
    activity_coverage: Annotated[float | None, Heading("Activity coverage")] = None
    """The share of cell pins whose value was known in every measured cycle."""
    throughput_per_area: Annotated[float | None, Heading("Throughput per area", "Mbps/{area_unit}", "higher")] = None
    """The throughput over the area."""
    energy_pj_per_bit: Annotated[float | None, Heading("Energy per bit", "pJ/bit", "lower")] = None
    """The power over the throughput at `power_clock_mhz`."""
    architecture: Annotated[str | None, Heading("Architecture")] = None
    """The architecture that the design was made from."""
    latency_cycles: Annotated[float | None, Heading("Latency in cycles")] = None
    """The cycles from an operation's first input to its last output."""
    core_cycles: Annotated[float | None, Heading("Core cycles")] = None
    """The cycles of a hash core's own work on one block."""
    interface_cycles: Annotated[float | None, Heading("Interface cycles")] = None
    """The cycles that a hash core's bus adds."""
    slices: Annotated[int | None, Heading("Slices", "", "lower")] = None
    """The number of slices, from Vivado on a 7-series part."""
    clbs: Annotated[int | None, Heading("CLBs", "", "lower")] = None
    """The number of CLBs, from Vivado on an UltraScale part."""
    hold_slack_ns: Annotated[float | None, Heading("Hold slack", "ns")] = None
    """The worst hold slack, where the flow reports it."""
    pulse_width_slack_ns: Annotated[float | None, Heading("Pulse-width slack", "ns")] = None
    """The worst pulse-width slack, where the flow reports it."""
    tool_mhz: Annotated[float | None, Heading("Clock given to the tools", "MHz")] = None
    """The clock that the tools were given."""
    trials: Annotated[int | None, Heading("Trials")] = None
    """The number of trials that the search ran."""
    default_fmax_mhz: Annotated[float | None, Heading("Fmax of the default strategy", "MHz")] = None
    """The fmax of the default strategy at seed 1, before timing repair."""
    seeds: Annotated[int | None, Heading("Seeds tried")] = None
    """The number of seeds that ran with the winner's strategy and clock."""
    seed_median_mhz: Annotated[float | None, Heading("Median over seeds", "MHz")] = None
    """The median fmax of those seeds, before timing repair unless `seed_repairs` says otherwise."""
    seed_spread_pct: Annotated[float | None, Heading("Spread over seeds", "%")] = None
    """The range of those seeds' fmax as a share of their median."""
    note: Annotated[str | None, Heading("Note")] = None
    """Why the row has no figures, or what else to know about them."""
    repairs: Annotated[int | None, Heading("Rounds of timing repair")] = None
    """The rounds of timing repair that the netlist went through, where there were any."""
    cross_checked: Annotated[str | None, Heading("Cross-checked by")] = None
    """The simulator that read the original sources and agreed with the measured circuit, if any could."""
    power_method: Annotated[PowerMethod | None, Heading("Power method")] = None
    """How power was found: `timed` with delays, `zero-delay`, by the flow's own `tool`, or `modelled` on an FPGA."""
    glitch_mw: Annotated[float | None, Heading("Glitch power", "mW", "lower")] = None
    """The part of `dynamic_mw` that a simulation without delays lacks."""
    clock_mw: Annotated[float | None, Heading("Clock power", "mW", "lower")] = None
    """The part of `dynamic_mw` that the flip-flops' clock pins and any clock tree draw."""
    workload: Annotated[str | None, Heading("Workload")] = None
    """The stimulus that cycles, throughput and power belong to. It is empty where the design has only one."""
    explored: Annotated[int | None, Heading("Explored")] = None
    """The order in which `dse explore` measured the designs."""
    relaxed_for_mhz: Annotated[float | None, Heading("Relaxed for", "MHz")] = None
    """The clock for which the netlist gave up speed for area. The design can then run faster than `fmax_mhz`."""
    merged_ffs: Annotated[int | None, Heading("Merged flip-flops")] = None
    """Flip-flops of the RTL that synthesis merged into copies of themselves, and that `ffs` therefore lacks."""
    undriven_nets: Annotated[int | None, Heading("Undriven nets")] = None
    """Nets that the RTL reads and nothing drives. Synthesis removes the logic that depends on them."""
    urams: Annotated[int | None, Heading("UltraRAMs")] = None
    """The number of UltraRAMs."""
    restructured_by: Annotated[str | None, Heading("Restructured by")] = None
    """The row's strategy, if that changes the architecture, as retiming does."""
    held_back_by: Annotated[HeldBack | None, Heading("Fmax held back by")] = None
    """Why the tools or the search may have stopped below the clock that the design can reach."""
    utilisation_pct: Annotated[float | None, Heading("Utilisation", "%")] = None
    """The share of the part's fullest resource that the design takes, against the data sheet."""
    large_rams: Annotated[int | None, Heading("Large RAMs")] = None
    """The number of large RAMs: the SPRAM of iCE40 UltraPlus, and the LRAM of Nexus."""
    toggles_per_cycle: Annotated[float | None, Heading("Toggles per cycle", "", "lower")] = None
    """How often the netlist's nets switch in the mean cycle, all together and with their glitches."""
    power_error_factor: Annotated[float | None, Heading("Error of the power model")] = None
    """For `modelled` power: the largest factor by which the model missed a board measurement in its test."""
    random_bits: Annotated[float | None, Heading("Random bits", "", "lower")] = None
    """The fresh random bits that a masked design takes for one operation, besides those that share its inputs."""
    max_t: Annotated[float | None, Heading("Highest |t|", "", "lower")] = None
    """The highest |t| of `dse tvla` at first order, for this very netlist. Below the threshold it is only noise."""
    tvla_traces: Annotated[int | None, Heading("Traces of the t-test")] = None
    """The traces behind `max_t`, which for a leak grows with their square root."""
    seed_median_area: Annotated[float | None, Heading("Median area over seeds", "{area_unit}")] = None
    """The median area of the seeds that `seeds` counts."""
    seed_area_spread_pct: Annotated[float | None, Heading("Spread of area over seeds", "%")] = None
    """The range of those seeds' areas as a share of their median."""
    seed_median_mw: Annotated[float | None, Heading("Median power over seeds", "mW")] = None
    """The median power of those seeds at `power_clock_mhz`, where `--settle` has found each one's power."""
    seed_power_spread_pct: Annotated[float | None, Heading("Spread of power over seeds", "%")] = None
    """The range of those seeds' power as a share of their median."""
    seed_repairs: Annotated[int | None, Heading("Rounds of repair of the seeds")] = None
    """The rounds of timing repair that `--settle` gave those seeds. A search gives them none."""

    parameters: Mapping[str, Value] = field(default_factory=dict)
    """The value of each swept parameter, in a column of its own."""
    clock_fmax_mhz: Mapping[str, float] = field(default_factory=dict)
    """The fmax of each further clock by itself, in a column of its own."""
    own_values: Mapping[str, float] = field(default_factory=dict)
    """The value of each of the config's `metrics`, in a column of that name."""
    own_metrics: tuple[OwnMetric, ...] = ()
    """The metrics that the row's study defines, whether or not the row has a value for them."""
    constants: Mapping[str, Value] = field(default_factory=dict)
    """The values of the parameters that are not swept, and of the workload. Formulas and `--group-by` use them."""

    trial: int | None = None
    """The trial's position in its search, from 1."""
    tool_seconds: float | None = None
    """The time of the tool runs that no earlier trial of the search had needed."""
    tool_runs: int | None = None
    """The number of the tool runs that no earlier trial of the search had needed."""

    tools: Mapping[str, str] = field(default_factory=dict)
    """Versions by name."""
    inputs: Mapping[str, str] = field(default_factory=dict)
    """Digests of the `design`, of the `target`, and of each file that the target names."""

    @property
    def key(self) -> RowKey:
        """What tells the rows of one table apart."""
        return (self.design, self.target, self.constraint, self.workload or "")

    @property
    def is_measured(self) -> bool:
        return self.status in MEASURED

    @property
    def is_quoted(self) -> bool:
        """Whether the figures are taken from other work, and not measured here."""
        return False

    @property
    def has_spare_speed(self) -> bool:
        """Whether the row was asked for a fixed clock, and is faster than that."""
        is_fixed = not self.constraint or self.constraint.endswith("MHz")
        return bool(is_fixed and self.requested_mhz and self.fmax_mhz and self.fmax_mhz > self.requested_mhz)

    def cell(self, column: str) -> Cell:
        """The value in a column that is named at run time."""
        if column.startswith(PARAMETER_PREFIX):
            return self.parameters.get(column.removeprefix(PARAMETER_PREFIX))
        if column.startswith(CLOCK_PREFIX):
            return self.clock_fmax_mhz.get(column.removeprefix(CLOCK_PREFIX))
        value: Cell = getattr(self, column) if column in self.__dataclass_fields__ else self.own_values.get(column)
        return None if value == "" else value

    def number(self, column: str) -> float | None:
        """The value in a column, if it is a number."""
        value: Cell = getattr(self, column) if column in self.__dataclass_fields__ else Row.cell(self, column)
        return None if isinstance(value, str) else value

    def cells(self) -> dict[str, Cell]:
        """The known values by column, with the parameters last."""
        known: dict[str, Cell] = {}
        for each in fields(self):
            cell = getattr(self, each.name)
            if isinstance(cell, str | int | float) and not isinstance(cell, bool) and cell != "":
                known[each.name] = cell
        known |= self.own_values
        for port, mhz in self.clock_fmax_mhz.items():
            known[CLOCK_PREFIX + port] = mhz
        for name, value in self.parameters.items():
            known[PARAMETER_PREFIX + name] = value
        return known

    def with_cells(self, cells: Mapping[str, Cell]) -> Self:
        """A copy with other values in columns that are named at run time."""
        return replace(self, **cells)  # type: ignore[arg-type]

    def parameter(self, name: str) -> Value | None:
        """The value of a parameter, whether it is swept or not."""
        return self.parameters.get(name, self.constants.get(name))

    def with_metrics(self, metrics: tuple[OwnMetric, ...]) -> Self:
        """A copy that has these own metrics. What a formula gave never passes for what a bench reported."""
        if metrics is self.own_metrics:
            return self
        computed = {metric for metric in self.own_metrics if metric.formula}
        reported = {name: value for name, value in self.own_values.items() if name in metrics and name not in computed}
        return replace(self, own_metrics=metrics, own_values=reported).with_formulas()

    def with_formulas(self) -> Self:
        """A copy with each formula worked out from the row's figures. One that lacks a figure has no value."""
        if not self.own_metrics:
            return self
        values: dict[str, float] = {}
        for metric in self.own_metrics:
            value = self._operand(metric) if metric in self.constants else None  # as a paper states it
            if value is None and metric.formula:
                operands = {name: values.get(name, self._operand(name)) for name in metric.formula.names}
                known = {name: operand for name, operand in operands.items() if operand is not None}
                value = metric.formula.value(known) if len(known) == len(operands) else None
            elif value is None and metric in self.own_values:
                value = as_cell(self.own_values[metric])
            if value is not None:
                values[metric] = value
        return replace(self, own_values=values)

    def _operand(self, name: str) -> float | None:
        """The number that a name in a formula stands for: a column's, or else a parameter's."""
        if name in self.__dataclass_fields__ or name.startswith(CLOCK_PREFIX):
            return self.number(name)
        name = name.removeprefix(PARAMETER_PREFIX)
        value = self.constants.get(name, self.parameters.get(name))  # `parameters` may hold a value's label
        with suppress(ValueError, OverflowError):
            return None if value is None else float(_TRUTHS.get(str(value), value))
        return None

    def __or__(self, other: "Row") -> Self:
        """A copy with whatever `other` knows in place of this row's own values."""
        known = {}
        for each in fields(other):
            value = getattr(other, each.name)
            if value not in (None, "", {}, ()):
                known[each.name] = value
        return replace(self, **known)

    def with_notes(self, *notes: str) -> Self:
        """A copy with these notes after its own."""
        every_note = [note for note in (self.note, *notes) if note]
        return replace(self, note="; ".join(every_note) or None)

    def to_json(self) -> dict[str, object]:
        """The known values, as `results.json` and `--json` hold them."""
        written: dict[str, object] = dict(self.cells())
        if self.constants:
            written["constants"] = dict(self.constants)
        if self.tools:
            written["tools"] = dict(self.tools)
        if self.inputs:
            written["inputs"] = dict(self.inputs)
        return written

    @classmethod
    def from_json(cls, written: Mapping[str, Any], metrics: tuple[OwnMetric, ...] = ()) -> Self:
        """The row that `to_json` wrote. Keys that are neither a column nor one of `metrics` are left out."""
        known = {name: value for name, value in written.items() if value is not None}
        values = {each.name: known[each.name] for each in fields(cls) if each.name in known}
        values["parameters"] = {
            name.removeprefix(PARAMETER_PREFIX): value
            for name, value in known.items()
            if name.startswith(PARAMETER_PREFIX)
        }
        values["clock_fmax_mhz"] = {
            name.removeprefix(CLOCK_PREFIX): value for name, value in known.items() if name.startswith(CLOCK_PREFIX)
        }
        values["own_metrics"] = metrics
        values["own_values"] = {name: known[name] for name in metrics if name in known}
        if "status" in values:
            values["status"] = Status(values["status"])
        return cls(**values)


def derived(row: Row) -> Row:
    """The figures that follow from a row's period, cycles, bits, area and power, where those are known."""
    fmax_mhz = latency_ns = throughput_gbps = throughput_per_area = energy_pj_per_bit = None
    if row.period_ns:
        fmax_mhz = 1000 / row.period_ns
    if row.period_ns and row.cycles:
        latency_ns = (row.latency_cycles or row.cycles) * row.period_ns
    if row.period_ns and row.cycles and row.bits:
        throughput_gbps = row.bits / (row.cycles * row.period_ns)
    if throughput_gbps and row.area:
        throughput_per_area = 1000 * throughput_gbps / row.area
    if row.cycles and row.bits and row.power_mw and row.power_clock_mhz:
        energy_pj_per_bit = 1000 * row.power_mw * row.cycles / (row.bits * row.power_clock_mhz)
    return Row(
        fmax_mhz=fmax_mhz,
        latency_ns=latency_ns,
        throughput_gbps=throughput_gbps,
        throughput_per_area=throughput_per_area,
        energy_pj_per_bit=energy_pj_per_bit,
    )
