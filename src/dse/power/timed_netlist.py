"""A mapped netlist with its delays, as gates for the event loop.

A flip-flop is a gate too. When the clock reaches it, through whatever tree, it goes from what it stored in the cycle
before to what it stores in this one, both taken from the replay without delays. So delays decide when nets switch and
how often, but never what the circuit computes, and any cycle can be simulated by itself.
"""

import re
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from dse.liberty.cells import FlipFlop
from dse.liberty.functions import Function, X, parse
from dse.liberty.tables import Floats
from dse.power.arc_delays import GateDelays, by_arc, by_edge
from dse.power.events import Gates
from dse.power.instances import UNCONNECTED, CellGroup
from dse.power.sta_files import Delays
from dse.sim.jit import Integers
from dse.sim.simulator import CannotSimulate, Nets, Simulator, grouped, in_levels
from dse.sim.trace import Bits

TICKS_PER_GATE = 50
"""A tick is the largest power of ten of a second that goes into the median delay at least this often."""

_WIRE = parse("A")
_PORT = parse("clock & _after | !clock & _before")


@dataclass(frozen=True)
class TimedNetlist:
    """A netlist for the event loop. Its first nets are those of the simulator without delays."""

    gates: Gates
    clock: int
    table_starts: Integers
    before: Nets
    after: Nets
    """The nets that hold each source's value in the cycle before, and in this one."""
    input_delay_s: float
    """The time from the clock's edge to the change of the input ports."""
    tick_s: float

    @property
    def has_a_loop(self) -> bool:
        return len(self.gates.order) < len(self.table_starts)

    def table_starts_for(self, before: Bits, after: Bits) -> Integers:
        """The `table_starts` of a cycle in which the sources go from `before` to `after`."""
        starts = self.table_starts.copy()
        starts[self.before] = before
        starts[self.after] = after
        return starts


@dataclass(frozen=True)
class _Batch:
    """Gates with the same function."""

    function: Function
    inputs: list[Nets]
    outputs: Nets
    delays: GateDelays


def timed_netlist(
    simulator: Simulator,
    groups: list[CellGroup],
    delays: Delays,
    sources: Nets,
    open_latches: Collection[int] = (),
    ideal_clocks: bool = False,
    macros: Collection[str] = (),
) -> TimedNetlist:
    """Give each cell of the simulator's netlist its delays.

    `sources` are the nets whose values come from the replay: input ports, stored values, the outputs of the cells
    named in `macros`, and traced clocks. `open_latches` has the stored nets of the latches that pass their input on.
    With `ideal_clocks`, the cells that make a traced clock have no delay.
    """
    builder = _LibraryBuilder(simulator, delays, sources, ideal_clocks)
    of_macros = []
    for group in groups:
        if group.cell_name in macros:
            of_macros += builder.add_macros(group)
        else:
            builder.add_cells(group, open_latches)
    # Inputs come from flip-flops outside the design, so they change when its own median flip-flop does.
    arrivals = [builder.after_clock_edge(net) for net in builder.flip_flop_outputs]
    input_delay_s = float(np.median(arrivals)) if arrivals else 0.0
    stored = [net for group in groups for net in group.stored]
    others = np.setdiff1d(sources, np.array(stored + of_macros, np.intp))
    on_tree = simulator.clock_tree[others]
    builder.add_sources(others[~on_tree], input_delay_s)
    builder.add_sources(others[on_tree], np.array([builder.after_clock_edge(net) for net in others[on_tree]]))
    return builder.finish(input_delay_s, builder.tick())


class Builder:
    """Collects gates with their delays. `sources` are the nets whose values come from the replay."""

    def __init__(self, simulator: Simulator, sources: Nets) -> None:
        self._simulator = simulator
        self._sources = sources
        self._batches: list[_Batch] = []
        nets = len(simulator.values)
        self._net_count = nets
        self._clock = int(self._new_nets(1)[0]) if simulator.implied_clock is None else simulator.implied_clock
        self._before, self._after = np.zeros((2, nets), np.intp)
        self._before[sources] = self._new_nets(len(sources))
        self._after[sources] = self._new_nets(len(sources))

    def _new_nets(self, count: int) -> Nets:
        self._net_count += count
        return np.arange(self._net_count - count, self._net_count)

    def add_gates(self, function: Function, inputs: list[Nets], outputs: Nets, delays: GateDelays) -> None:
        """Add gates of one function. `inputs` has the nets for each of its inputs."""
        self._batches.append(_Batch(function, inputs, outputs, delays))

    def add_wires(self, drivers: Nets, rise_and_fall: Floats) -> Nets:
        """A wire with a delay is a buffer. Returns the new net at the end of each."""
        ends = self._new_nets(len(drivers))
        self.add_gates(_WIRE, [drivers], ends, by_edge(_WIRE, rise_and_fall))
        return ends

    def add_sources(self, ports: Nets, delay_s: float | Floats) -> None:
        """Add nets that go to their value of this cycle, that long after its start."""
        seconds = np.zeros((len(ports), 2)) + np.reshape(delay_s, (-1, 1))
        nets = {"clock": np.full(len(ports), self._clock), "_before": self._before[ports], "_after": self._after[ports]}
        self.add_gates(_PORT, [nets[name] for name in _PORT.inputs], ports, by_edge(_PORT, seconds))

    def finish(self, input_delay_s: float, tick_s: float) -> TimedNetlist:
        nets = self._net_count
        width = max(len(batch.inputs) for batch in self._batches)
        # A net that no gate drives keeps its value: the first table gives a gate's address as its output.
        truth = [np.array([0, 1, X])]
        choices = [np.zeros(3 * width, np.int32)]
        table_starts = np.full(nets, X, np.int32)
        table_starts[[self._simulator.index["0"], self._simulator.index["1"], self._clock]] = 0, 1, 0
        first_delay = np.zeros(nets, np.int32)
        delay_count, table_start = 0, len(truth[0])
        for batch in self._batches:
            table_starts[batch.outputs] = table_start
            truth.append(batch.function.three_valued().ravel("F"))
            table_start += len(truth[-1])
            choices.append(_three_valued_choice(batch.delays, len(batch.inputs), width))
            first_delay[batch.outputs] = delay_count + batch.delays.seconds.shape[1] * np.arange(len(batch.outputs))
            delay_count += batch.delays.seconds.size

        read = np.concatenate([inputs for batch in self._batches for inputs in batch.inputs])
        readers = np.concatenate([batch.outputs for batch in self._batches for _ in batch.inputs])
        first_input, input_nets = grouped(read, readers, nets)
        gates = Gates(
            truth=np.concatenate(truth).astype(np.int32),
            weights=3 ** np.arange(width, dtype=np.int32),
            delay_choice=np.concatenate(choices),
            delays=_in_ticks(np.concatenate([batch.delays.seconds.ravel() for batch in self._batches]), tick_s),
            first_delay=first_delay,
            input_nets=input_nets,
            first_input=first_input,
            order=np.array([gate for level in in_levels(read, readers, nets) for gate in sorted(level)], np.int32),
        )
        before, after = self._before[self._sources], self._after[self._sources]
        return TimedNetlist(gates, self._clock, table_starts, before, after, input_delay_s, tick_s)


class _LibraryBuilder(Builder):
    def __init__(self, simulator: Simulator, delays: Delays, sources: Nets, ideal_clocks: bool) -> None:
        super().__init__(simulator, sources)
        self._ideal_clocks = ideal_clocks
        self._on_tree = simulator.clock_tree
        self._delays = delays
        self.flip_flop_outputs: list[int] = []
        self._clocked_by: dict[int, tuple[int, float]] = {}
        """For the clock tree and the flip-flops: the net that brings the clock, and the delay from there."""

    def add_cells(self, group: CellGroup, open_latches: Collection[int]) -> None:
        at_pins = {pin: self._add_wires(group, pin) for pin in group.cell.pins}
        is_open = np.isin(group.stored, list(open_latches)) if group.cell.ff else np.zeros(len(group.instances), bool)
        for pin in group.cell.pins_named("output"):
            for follows_input in (False, True):
                chosen = np.flatnonzero((group.nets[pin] != UNCONNECTED) & (is_open == follows_input))
                if len(chosen):
                    self._add_outputs(group, pin, chosen, at_pins, follows_input)

    def _add_outputs(
        self, group: CellGroup, pin: str, chosen: Nets, at_pins: dict[str, Nets], follows_input: bool
    ) -> None:
        """Add one output of the chosen instances."""
        outputs = group.nets[pin][chosen]
        is_clock = self._on_tree[outputs]
        expression = group.cell.pins[pin].function or "0"
        nets = {name: of_all[chosen] for name, of_all in at_pins.items()}
        if group.cell.ff:
            expression = _without_state(expression, group.cell.ff, follows_input)
            stored = group.stored[chosen]
            nets |= {"_before": self._before[stored], "_after": self._after[stored]}
            self.flip_flop_outputs += outputs[~is_clock].tolist()
        function = parse(expression)
        delays = self._cell_delays(group, pin, function, [group.instances[index] for index in chosen])
        is_gate = ~self._simulator.traced_clock_tree[outputs]  # a traced clock is a source
        inputs = [nets[name][is_gate] for name in function.inputs]
        self.add_gates(function, inputs, outputs[is_gate], GateDelays(delays.seconds[is_gate], delays.choice))

        for name in at_pins.keys() & function.inputs:
            for index in np.flatnonzero(self._on_tree[group.nets[name][chosen]]):
                is_ideal = self._ideal_clocks and not is_gate[index]
                self._clocked_by[outputs[index]] = nets[name][index], 0 if is_ideal else delays.seconds[index].max()

    def add_macros(self, group: CellGroup) -> list[int]:
        """Each output changes once, after the macro's longest delay to it. Returns the outputs' nets."""
        outputs = []
        for pin in group.cell.pins_named("output"):
            for instance, net in zip(group.instances, group.nets[pin], strict=True):
                if net == UNCONNECTED:
                    continue
                paths = [path for path in self._delays.paths.get(instance, []) if path.output == pin]
                seconds = np.nanmax([0, *(path.rise for path in paths), *(path.fall for path in paths)])
                self.add_sources(np.array([net]), float(seconds))
                outputs.append(int(net))
        return outputs

    def _cell_delays(self, group: CellGroup, output: str, function: Function, instances: list[str]) -> GateDelays:
        if not function.inputs:  # a tie cell
            return GateDelays(np.zeros((len(instances), 0)), np.zeros(0, np.int32))
        for instance in instances:
            if not self._delays.paths.get(instance):
                raise CannotSimulate(f"OpenSTA gave no delays for {instance} ({group.cell_name})")
        arcs = self._delays.arcs.get((group.cell_name, output), [])
        return by_arc(function, output, arcs, [self._delays.paths[instance] for instance in instances])

    def _add_wires(self, group: CellGroup, pin: str) -> Nets:
        """The net at that pin of each instance, behind its wire if that has a delay."""
        nets = group.nets[pin].copy()
        wires = [self._delays.wires.get(f"{instance}/{pin}") for instance in group.instances]
        delayed = [index for index, wire in enumerate(wires) if wire]
        if delayed:
            drivers = nets[delayed]
            seconds = np.array([wires[index] for index in delayed])
            ends = self.add_wires(drivers, seconds)
            for index in np.flatnonzero(self._on_tree[drivers]):
                self._clocked_by[ends[index]] = drivers[index], seconds[index].max()
            nets[delayed] = ends
        return nets

    def after_clock_edge(self, net: int) -> float:
        """How many seconds the clock takes to reach the net."""
        total = 0.0
        while net in self._clocked_by:
            net, seconds = self._clocked_by[net]
            total += seconds
        return total

    def tick(self) -> float:
        of_cells = [batch.delays.seconds.ravel() for batch in self._batches if batch.function not in (_WIRE, _PORT)]
        seconds = np.concatenate([np.zeros(0), *of_cells])
        if not (seconds > 0).any():
            return 1e-12
        return float(10 ** np.floor(np.log10(np.median(seconds[seconds > 0]) / TICKS_PER_GATE)))


def _without_state(output: str, flip_flop: FlipFlop, follows_input: bool) -> str:
    """A flip-flop's output in terms of its clock, its set and clear, and what it stores before the edge and after."""
    taken = f"({flip_flop.next_state})" if follows_input else "_after"
    stored = f"({flip_flop.clocked_on}) & {taken} | !({flip_flop.clocked_on}) & _before"
    state = f"({flip_flop.with_set_and_clear(stored)})"
    true, inverse = flip_flop.state
    meanings = {true: state, inverse: f"(!{state})"}
    return re.sub(r"\w+", lambda word: meanings.get(word[0], word[0]), output)


def _three_valued_choice(delays: GateDelays, inputs: int, width: int) -> Integers:
    """The choice of delay for every address and each of `width` inputs. An unknown input chooses as a low one does."""
    choice = delays.choice
    for axis in range(inputs):
        choice = choice.take([0, 1, 0], axis)
    padded = np.zeros((3**inputs, width), np.int32)
    padded[:, :inputs] = choice.reshape((3**inputs, inputs), order="F")
    return padded.ravel()


def _in_ticks(seconds: Floats, tick: float) -> Integers:
    """A delay is at least one tick: extrapolated tables can give less than none."""
    ticks: Integers = np.maximum(1, np.round(seconds / tick)).astype(np.int32)
    return ticks
