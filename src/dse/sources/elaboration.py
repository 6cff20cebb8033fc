"""From sources to one circuit with its parameters bound. Simulation and every flow start from that circuit."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from dse.engine.plan import Blob, Failure, Files, Outcome, Plan, Steps
from dse.errors import suggestion
from dse.hdl import languages, literals, structure
from dse.model.design import Design, FurtherClock
from dse.model.masking import MaskedPorts
from dse.model.status import Status
from dse.records import JOB, encode
from dse.sources import wiring_checks
from dse.sources.attributes import KeptModules, SynthesisAttributes
from dse.sources.circuit_summary import CircuitSummary, Port, Ram
from dse.sources.clocks import bus_bits
from dse.sources.clocks.plan import find_clocks
from dse.sources.clocks.tree import ClockJob, ClockTree, Edge, Held, NetBit
from dse.sources.generate.bambu import with_generated_hdl
from dse.sources.masked_ports import masked_ports
from dse.sources.normalise import ATTRIBUTES, KEPT_MODULES
from dse.sources.pads.names import ENABLE, ON_BOARD, ON_BOARD_PORTS, VALUE, Z_LITERAL, pad_of
from dse.sources.reading import read_design, unchecked_constants
from dse.sources.refusals import format_names, refusals
from dse.sources.sdc.model import Point, Sdc
from dse.sources.sdc.plan import clock_notes, read_sdc, sdc_notes, with_sdc_clocks, without_reference_clocks
from dse.sources.supplied.cells import FOUND, CellsFound, CellsJob, Supply
from dse.sources.supplied.modules import with_supplied
from dse.sources.verilog.interface_ports import port_paths
from dse.sources.vhdl.ghdl import FROM_VHDL
from dse.sources.workarounds import slang_unassigned
from dse.templating.rendering import script

BLACK_BOXES = "black_boxes"
"""The finding of a Failure for modules that are empty."""


@dataclass(frozen=True)
class OnBoard:
    """A circuit in which each pad has a weak level from outside as an input, and the resulting level as an output."""

    rtlil: Blob
    ports: tuple[Port, ...]


@dataclass(frozen=True)
class Circuit:
    """A design after elaboration: its parameters are bound, and its ports, clocks and resets are known."""

    rtlil: Blob
    """`dse_dut` and the modules that are kept. The others are flattened, and live on in the names of their signals."""
    registers: Blob
    """The flip-flops as they are written, in Yosys's JSON."""
    synthesis_attributes: SynthesisAttributes
    ports: tuple[Port, ...]
    clock: str | None
    reset: str | None
    reset_level: int
    asynchronous_reset: bool
    initial_values: bool
    gates: int
    """A rough count of gates, by which long runs are started first."""
    notes: tuple[str, ...]
    from_vhdl: Blob | None
    """The Verilog that GHDL made of the VHDL sources, if there are any."""
    other_resets: dict[str, int] = field(default_factory=dict)
    """The active level of each further reset port."""
    port_paths: dict[str, str] = field(default_factory=dict)
    """For each port that is a signal of a SystemVerilog interface, its path from the top."""
    registered_tables: bool = False
    """Whether a ROM takes its address straight from a register that Yosys would absorb."""
    further_clocks: tuple[FurtherClock, ...] = ()
    clock_tree: ClockTree = field(kw_only=True)
    macros: dict[str, bytes] = field(default_factory=dict)
    """The Liberty file of each hard macro that it holds, by module."""
    undriven: tuple[str, ...] = ()
    """The signals that are read, and that nothing drives."""
    rams: tuple[Ram, ...] = ()
    """The RAMs outside its macros."""
    on_board: OnBoard | None = None
    """The circuit as its sources show it, if it has three-state ports."""
    supply: Supply = field(default_factory=dict)
    """The modules that the target supplied. In `rtlil` each is the logic of its model."""
    with_cells: Blob | None = None
    """What to synthesise in place of `rtlil`, if the target supplied modules: there they are its own cells."""
    without_model: tuple[str, ...] = ()
    """The supplied modules whose behaviour is unknown. With any, the circuit cannot be simulated."""
    sdc: Sdc | None = None
    """The user's timing constraints. Only a flow with `honours_sdc` is given a circuit that has them."""
    clock_bits: dict[str, NetBit] = field(default_factory=dict)
    """For each clock port that stands for a bit of a bus, that bit."""
    load_design: Callable[[], Design] = field(kw_only=True, compare=False, repr=False)
    """Gives the design that it was elaborated from, for a tool that reads the user's own HDL."""
    masking: MaskedPorts | None = None
    """The ports that carry shares and randomness, if the config declares them."""

    @property
    def to_synthesise(self) -> Blob:
        return self.with_cells or self.rtlil

    def with_pads_closed(self) -> "Circuit":
        """The circuit that a simulation of the sources is compared with."""
        if not self.on_board:
            return self
        tree = self.clock_tree
        edges = {port.name: tree.port_edges.get(port.name, Edge(0, True)) for port in self.on_board.ports}
        tree = replace(tree, port_edges={name: edge for name, edge in edges.items() if name not in self.clocks})
        return replace(self, rtlil=self.on_board.rtlil, ports=self.on_board.ports, clock_tree=tree, on_board=None)

    @property
    def clocks(self) -> list[str]:
        return [self.clock, *(clock.port for clock in self.further_clocks)] if self.clock else []

    @property
    def sdc_period_ns(self) -> float | None:
        """The period that the SDC gives to the first clock. A virtual clock stands in where it gives none."""
        if not self.sdc or not self.sdc.clocks:
            return None
        return self.sdc.port_clocks.get(self.clock or "", self.sdc.clocks[0]).period_ns

    @property
    def by_steps(self) -> bool:
        """Whether a row of its trace is a step, with the clocks among the inputs, and not a cycle."""
        return not self.clock_tree.is_simple

    def data_ports(self, direction: str) -> list[Port]:
        """The ports of that direction other than the clocks, in order of name."""
        return [port for port in self.traced_ports(direction) if port.name not in self.clocks]

    def traced_ports(self, direction: str) -> list[Port]:
        """The ports of that direction that a trace has columns for, in order of name."""
        left_out = None if self.by_steps else self.clock
        ports = (port for port in self.ports if port.direction == direction and port.name != left_out)
        return sorted(ports, key=lambda port: port.name)

    def path_of(self, port: str) -> str:
        """The hierarchical name by which Verilog reaches a port from an instance of the top."""
        if port in self.clock_bits:
            return bus_bits.as_written(port)
        return self.port_paths.get(port) or literals.identifier(pad_of(port))


def elaborate(design: Design, supply: Supply | None = None) -> Steps[Circuit]:
    """The circuit of a design, with the modules that a target supplies for those that it lacks.

    Raises Failure for a design that could only be measured wrongly.
    """
    design = yield from with_generated_hdl(design)
    outcome = yield from _run(design, supply or {})
    summary = outcome.record("summary.json", CircuitSummary)
    sdc = yield from read_sdc(design, outcome)
    bits = _clock_bits(design, sdc, summary)
    if bits:
        outcome = yield from _run(design, supply or {}, clock_bits=bits)
        summary = outcome.record("summary.json", CircuitSummary)
    if not supply:
        return (yield from _circuit(design, sdc, outcome, summary, outcome))
    found = outcome.record(FOUND, CellsFound)
    design, notes = _with_outside_clocks(design, summary, found)
    built = yield from _run(design, supply, for_synthesis=True, clock_bits=bits)
    circuit = yield from _circuit(design, sdc, outcome, summary, built)
    without_model = (*found.without_model, *found.outside)
    with_cells = built.files["design.il"]
    return replace(
        circuit, supply=supply, with_cells=with_cells, without_model=without_model, notes=circuit.notes + notes
    )


def _clock_bits(design: Design, sdc: Sdc | None, summary: CircuitSummary) -> tuple[str, ...]:
    """The clocks of the config and the SDC that are bits of an input bus. Raises Failure where none can be."""
    clocks = dict.fromkeys([*design.clocks, *(sdc.port_clocks if sdc else ())])
    buses = set(summary.port_names("input")) - {pad_of(name) for name in summary.port_names("output")}
    bits = tuple(name for name in clocks if (bit := bus_bits.BUS_BIT.fullmatch(name)) and bit[1] in buses)
    if bits and languages.top_is_vhdl(design):
        raise Failure(Status.ERROR, f"the clock '{bits[0]}' is a bit of a VHDL port. Give it a port of its own")
    return bits


def _on_own_ports(design: Design, sdc: Sdc | None, bits: dict[str, NetBit]) -> tuple[Design, Sdc | None]:
    """Move each clock that is a bit of a bus to the port that stands for that bit."""
    ports = {bus_bits.as_written(port): port for port in bits}
    further = tuple(replace(each, port=ports.get(each.port, each.port)) for each in design.further_clocks)
    design = replace(design, clock=ports.get(design.clock or "", design.clock), further_clocks=further)
    if not sdc:
        return design, None
    points = {bit: Point("input", port, port) for bit, port in ports.items()}
    clocks = (replace(each, source=each.source and points.get(each.source.name, each.source)) for each in sdc.clocks)
    return design, replace(sdc, clocks=tuple(clocks))


def _with_outside_clocks(design: Design, summary: CircuitSummary, found: CellsFound) -> tuple[Design, tuple[str, ...]]:
    """Add the clocks that come from a PLL or an oscillator, and drop a port that is no more than their reference."""
    if not found.outside:
        return design, ()
    note = f"measured without {format_names(found.outside)}, whose pins count as ports"
    made = [name for name in found.new_inputs if name in summary.clock_ports and name not in design.clocks]
    if not made:
        return design, (note,)
    given = [FurtherClock(design.clock), *design.further_clocks] if design.clock else []
    used = [each for each in given if each.port in summary.clock_ports or each.port not in summary.one_bit_inputs]
    clocks = [*used, *map(FurtherClock, made)]
    first = next(each for each in clocks if not each.mhz)
    design = replace(design, clock=first.port, further_clocks=tuple(each for each in clocks if each != first))
    return design, (f"{note}: {format_names(made)} is timed at the row's clock",)


def _circuit(
    design: Design, sdc: Sdc | None, outcome: Outcome, summary: CircuitSummary, built: Outcome
) -> Steps[Circuit]:
    """Check what was read, and find its clocks. `built` is the reading that synthesis starts from."""
    synthesis_attributes = outcome.record(ATTRIBUTES, SynthesisAttributes)
    _check_kept_names(design, synthesis_attributes)
    sdc = without_reference_clocks(sdc, design, [bus_bits.as_written(port) for port in summary.clock_ports])
    positions = outcome.record(bus_bits.POSITIONS, dict[str, int]) if bus_bits.POSITIONS in outcome.files else {}
    clock_bits = {port: NetBit(bus_bits.as_written(port).partition("[")[0], at) for port, at in positions.items()}
    design, sdc = _on_own_ports(with_sdc_clocks(design, sdc), sdc, clock_bits)
    yield from _check(design, summary, outcome)
    undriven = yield from wiring_checks.undriven_signals(design.sources, built)
    reset, active = summary.main_reset(design.reset)
    others = [name for name in summary.reset_ports() if name != reset] if design.clock else []
    circuit = Circuit(
        rtlil=outcome.files["design.il"],
        registers=built.files["flip_flops.json"],
        synthesis_attributes=synthesis_attributes,
        ports=summary.ports,
        clock=design.clock,
        reset=reset if design.clock else None,
        reset_level=int((design.reset_active or active) == "high"),
        asynchronous_reset=reset in summary.asynchronous_resets,
        initial_values=summary.initial_values,
        gates=summary.gates,
        notes=(*_notes(summary, undriven), *unchecked_constants(outcome), *sdc_notes(sdc)),
        sdc=sdc,
        clock_bits=clock_bits,
        load_design=lambda: design,
        from_vhdl=outcome.files.get(FROM_VHDL),
        port_paths=port_paths(design),
        other_resets={name: int(summary.active_level(name) == "high") for name in others},
        registered_tables="merged address FF" in built.text("tables.txt"),
        further_clocks=design.further_clocks,
        clock_tree=ClockTree.simple(design.clock, (port.name for port in summary.ports if port.name != design.clock)),
        macros=_macros_used(design, synthesis_attributes),
        undriven=tuple(undriven),
        on_board=_on_board(outcome),
        rams=_rams_outside_macros(design, summary, synthesis_attributes),
        masking=masked_ports(design.masking, summary.ports, [*design.clocks, reset]) if design.masking else None,
    )
    if summary.has_only_rising_edge_of(design.clock) and not design.further_clocks and not circuit.macros:
        return circuit
    levels = {circuit.reset: circuit.reset_level} | circuit.other_resets if circuit.reset else {}
    held = tuple(Held(case.point.wire, case.point.position, case.level) for case in sdc.cases) if sdc else ()
    tree = yield from find_clocks(circuit.rtlil, ClockJob(design.clocks, levels, held))
    if not tree.clocks:
        return circuit
    return replace(circuit, clock_tree=tree, notes=circuit.notes + clock_notes(tree.notes, sdc))


def summarise_design(design: Design) -> Steps[CircuitSummary]:
    """Summarise a design, even one that `elaborate` would refuse."""
    outcome = yield from _run(design, {})
    return outcome.record("summary.json", CircuitSummary)


def _on_board(outcome: Outcome) -> OnBoard | None:
    if ON_BOARD not in outcome.files:
        return None
    ports = outcome.record(ON_BOARD_PORTS, tuple[Port, ...])
    return OnBoard(outcome.files[ON_BOARD], ports) if any(port.name.endswith(VALUE) for port in ports) else None


def _kept_modules(design: Design) -> KeptModules:
    has_vhdl = bool(languages.vhdl_units(design.sources))
    return KeptModules(design.top, (*design.keep, *design.macros), ignore_case=has_vhdl)


def _plan(design: Design) -> Plan:
    files: Files = {"elaborate.ys": script("sources/scripts/elaborate.ys"), KEPT_MODULES: encode(_kept_modules(design))}
    summarise = ("dse.sources.circuit_summary", "summary_input.json", "summary.json", "normalised.il")
    outputs = ("design.il", "flip_flops.json", ATTRIBUTES, "summary.json", wiring_checks.REPORT, "tables.txt")
    return Plan("elaboration", files, (("yosys", "-s", "elaborate.ys"), summarise), outputs)


def _run(
    design: Design, supply: Supply, for_synthesis: bool = False, clock_bits: tuple[str, ...] = ()
) -> Steps[Outcome]:
    design = with_supplied(design, supply, for_synthesis)
    if supply or clock_bits:
        outcome = yield from _rewired(design, supply, for_synthesis, clock_bits)
    else:
        outcome = yield from read_design(design, _plan(design))
    if slang_unassigned.OUTPUT in outcome.files and any(map(Z_LITERAL.search, design.sources.files.values())):
        from dse.sources.pads.for_slang import with_z_kept

        if (sources := with_z_kept(design)) != design.sources:
            return (yield from _rewired(replace(design, sources=sources), supply, for_synthesis, clock_bits))
    summary = outcome.record("summary.json", CircuitSummary)
    if summary.tristates or summary.port_names("inout"):
        return (yield from _rewired(design, supply, for_synthesis, clock_bits))
    return outcome


def _rewired(design: Design, supply: Supply, for_synthesis: bool, clock_bits: tuple[str, ...]) -> Steps[Outcome]:
    """Read a design with three-state logic, supplied modules or clocks in a bus, and settle those first."""
    plan = _plan(design)
    files = {**plan.files, JOB: encode(CellsJob(supply, for_synthesis))}
    for step in ("pads", "cells", "checks"):
        files[f"before_{step}.ys"] = script("sources/scripts/rewire.ys", before=step)
    commands = (
        ("yosys", "-s", "before_pads.ys"),
        *([("dse.sources.clocks.bus_bits", *clock_bits)] if clock_bits else []),
        ("dse.sources.pads.resolve",),
        ("yosys", "-s", "before_cells.ys"),
        ("dse.sources.supplied.instances",),
        ("yosys", "-s", "before_checks.ys"),
    )
    outputs = (*plan.outputs, ON_BOARD, ON_BOARD_PORTS, FOUND, *([bus_bits.POSITIONS] if clock_bits else []))
    plan = replace(plan, files=files, commands=(*commands, *plan.commands), outputs=outputs)
    return (yield from read_design(design, plan))


def _check_kept_names(design: Design, synthesis_attributes: SynthesisAttributes) -> None:
    """Raise Failure for a name in `keep` or `macros` that matches no module. One that is unused here is no fault."""
    kept = _kept_modules(design)
    modules = {instance.module for instance in synthesis_attributes.instances}
    for key, pattern in (*(("keep", name) for name in design.keep), *(("macros", name) for name in design.macros)):
        if not any(kept.matches(pattern, module) for module in modules):
            modules |= structure.modules(design.sources, defines=design.defines).keys()
        if not any(kept.matches(pattern, module) for module in modules):
            raise Failure(Status.ERROR, f"`{key}`: no module matches '{pattern}'. {suggestion(pattern, modules)}")


def _macros_used(design: Design, synthesis_attributes: SynthesisAttributes) -> dict[str, bytes]:
    kept = _kept_modules(design)
    modules = {instance.module for instance in synthesis_attributes.instances if instance.path}
    return {name: text for name, text in design.macros.items() if any(kept.matches(name, each) for each in modules)}


def _rams_outside_macros(design: Design, summary: CircuitSummary, attributes: SynthesisAttributes) -> tuple[Ram, ...]:
    kept = _kept_modules(design)
    macros = (each for each in attributes.instances if any(kept.matches(name, each.module) for name in design.macros))
    prefixes = tuple(f"{macro.path}." for macro in macros)
    return tuple(ram for ram in summary.rams if not ram.name.startswith(prefixes))


def _check(design: Design, summary: CircuitSummary, outcome: Outcome) -> Steps[None]:
    """Raise Failure for a design that cannot be measured, or that has nothing to measure."""
    if summary.black_boxes:
        boxes = format_names(summary.black_boxes)
        message = f"black boxes have no area or delay to measure: {boxes}. Add their sources"
        raise Failure(Status.ERROR, message, finding=BLACK_BOXES)
    if refusal := next(refusals(design, summary), None) or wiring_checks.several_drivers(outcome):
        raise Failure(Status.ERROR, refusal)
    if loop := (yield from wiring_checks.combinational_loop(outcome)):
        raise Failure(Status.ERROR, loop)
    outputs = summary.port_names("output")
    if len(summary.constant_outputs) == len(outputs):
        cause = f"every output is constant ({format_names(outputs)})" if outputs else f"{design.top} has no outputs"
        raise Failure(Status.UNTIMED, f"the logic is optimised to nothing: {cause}")


def _notes(summary: CircuitSummary, undriven: list[str]) -> tuple[str, ...]:
    notes = []
    if pads := sorted(pad_of(port.name) for port in summary.ports if port.name.endswith(ENABLE)):
        notes.append(f"measured inside the three-state pads of {format_names(pads)}")
    if constant := [name for name in summary.constant_outputs if pad_of(name) not in pads]:
        notes.append(f"constant outputs: {format_names(constant)}")
    if undriven:
        notes.append(f"used but never driven: {format_names(undriven)}")
    return tuple(notes)
