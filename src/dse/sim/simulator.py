"""Three-valued simulation of a gate netlist without delays. `dse.sim.stepping.simulator_for` makes the simulator.

Each gate is evaluated once a cycle, level by level. An event-driven simulator spends its time on the glitches of deep
adder trees, and without delays those glitches mean nothing.
"""

import copy
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby
from typing import Self

import numpy as np
from numpy.typing import NDArray

from dse.liberty.cells import Cell
from dse.liberty.functions import Function, X, parse
from dse.liberty.tables import Floats
from dse.sim.memories import MEMORY, Memory, ReadPins, WritePins, WritePort
from dse.sim.trace import Bits, Trace
from dse.sim.yosys_cells import FALLING_REGISTER, PLAIN_REGISTER, YOSYS_GATES
from dse.sources.yosys_json import Bit, Direction, Instance, Module

Net = Bit
Nets = NDArray[np.intp]
"""Indices into a simulator's `values`."""
_Gate = tuple[Function, list[Net]]
"""A function, and the net on each of its inputs."""

_CONSTANTS: list[Net] = ["0", "1", "x"]
_UNDRIVEN = _CONSTANTS.index("x")
LEVELS_BEFORE_COMPILING = 40_000
"""numpy takes about as long for this many levels of gates as numba takes to import."""


class CannotSimulate(Exception):
    pass


@dataclass(frozen=True)
class _Level:
    inputs: NDArray[np.intp]
    """Row k holds input k of every gate."""
    tables: NDArray[np.int32]
    outputs: slice
    memory: Memory | None = None
    """Where this is given the level is a read port, and the inputs of each of its bits are the address."""


@dataclass(frozen=True)
class Storage:
    """A flip-flop or a latch of a library."""

    trigger: Net
    """Rises when it takes its input, and for a latch stays high while it does."""
    shown: Net
    """What it stores, unless a set or a clear overrides that."""
    outputs: list[Net]
    is_latch: bool


class Simulator:
    """Runs a netlist row by row. A row of inputs or outputs has the ports in order of name, lowest bit first.

    This class is the interface for every clocking. By itself it runs the simple case, in which all state changes at
    the rising edge of `clock`: a row is then a cycle, which implies a pulse of that clock and has no column for it.
    `StepSimulator` runs all other cases.
    """

    early_dividers = False
    """Whether a divided clock overtakes the data, as it does where the divider is assigned with `=`."""
    races_are_unknown = False
    """Whether a register becomes x if its input has changed in the very step that brings its clock."""

    def __init__(self, module: Module, cells: Mapping[str, Cell], clock: str | None) -> None:
        self._gates: dict[Net, _Gate] = {}
        self._registers: dict[Net, Net] = {}
        self._stored_behind: dict[Net, Net] = {}
        """For the output of each of Yosys's own flip-flops and latches, the net of what it stores."""
        self.storage: list[Storage] = []
        """Each register, in the order of `state`. Yosys's plain flip-flops are left out: their clock needs no check."""
        self.memories: dict[str, Memory] = {}
        """The memories that are arrays, by the names of their cells. `state` and `values` do not hold their words."""
        for name, instance in module.cells.items():
            if instance.type == MEMORY:
                self._add_memory(name, instance, cells)
            elif instance.type in cells:
                self._add(name, instance, cells[instance.type])
            else:
                raise CannotSimulate(f"no model for the cell type {instance.type}")

        self.inputs, input_nets = lay_out(module, "input", clock)
        self.outputs, output_nets = lay_out(module, "output", clock)
        self.input_width = len(input_nets)
        self.output_width = len(output_nets)
        clock_nets = module.ports[clock].bits if clock else []
        sources = [*_CONSTANTS, *clock_nets, *input_nets, *self._registers]
        self.index: dict[Net, int] = {net: position for position, net in enumerate(sources)}
        """Where `values` holds each net that has a driver."""
        first_input = len(_CONSTANTS) + len(clock_nets)
        self._input_slice = slice(first_input, first_input + len(input_nets))
        self._state_slice = slice(self._input_slice.stop, len(sources))
        self._levels = self._levelise()
        self.depth = len(self._levels)
        self._levels_evaluated = 0
        self._may_compile = True
        self._compiled_passes: list[Callable[[], object]] = []
        self.input_nets = np.arange(self._input_slice.start, self._input_slice.stop)
        self.output_nets = self.positions(output_nets)
        self.stored_nets = np.arange(self._state_slice.start, self._state_slice.stop)
        self.triggers = self.positions([each.trigger for each in self.storage])
        self.is_latch = np.array([each.is_latch for each in self.storage], bool)
        self.clock_columns: list[int] = []
        """The column of each clock port that a row of inputs holds."""
        self.implied_clock = self.index[clock_nets[0]] if clock_nets else None
        """The net of the clock port that no row holds."""
        self._next_index = self.positions(list(self._registers.values()))
        self._write_ports = [
            self._write_port(name, memory, pins) for name, memory in self.memories.items() for pins in memory.write_pins
        ]

        self.values: Bits = np.full(len(self.index), X, np.uint8)
        self.values[:2] = 0, 1
        self.implied_clock_tree = self._find_clock_tree(clock_nets) if clock else np.zeros(len(self.index), bool)
        """True for the nets that pulse once in every row, though `values` does not show it."""
        self.traced_clock_tree = np.zeros(len(self.index), bool)
        """True for the nets that carry a clock whose edges `values` shows."""
        self._load_initial_values(module)

    @property
    def state(self) -> Bits:
        """The registers, as a view that can be written."""
        return self.values[self._state_slice]

    @property
    def clock_tree(self) -> NDArray[np.bool_]:
        """True for every net that carries a clock."""
        return self.implied_clock_tree | self.traced_clock_tree

    @property
    def has_unknown_state(self) -> bool:
        return X in self.state or any(X in memory.words for memory in self.memories.values())

    def power_up(self, state: Bits, words: Callable[[Bits], Bits] = np.asarray) -> None:
        """Start anew. Each RAM holds what `words` makes of its initial contents, and a ROM keeps its own."""
        self.state[:] = state
        for memory in self.memories.values():
            if memory.write_pins:
                memory.load(words(memory.initial_words))

    def without_machine_code(self) -> Self:
        """A copy that numpy alone evaluates, and that can be pickled. It shares its values with this one."""
        plain = copy.copy(self)
        plain._compiled_passes, plain._may_compile = [], False
        return plain

    def side_by_side(self, lanes: int) -> Self:
        """A copy that makes that many runs at once. Its values, inputs and outputs have a last axis for the runs."""
        if self.memories:
            raise CannotSimulate("a netlist with a RAM or ROM macro can only be simulated one run at a time")
        wide = self.without_machine_code()
        wide.values = self.values[:, None].repeat(lanes, axis=1)
        wide.is_latch = self.is_latch[:, None]
        wide._levels = [replace(level, tables=level.tables[:, None]) for level in self._levels]
        return wide

    def fan_out(self, nets: Nets) -> NDArray[np.bool_]:
        """True for these nets, and for all that they lead to through gates and the data inputs of registers."""
        reached = np.zeros(len(self.values), bool)
        reached[nets] = True
        while True:
            for level in self._levels:
                reached[level.outputs] |= reached[level.inputs].any(axis=0)
            if not (reached[self._next_index] & ~reached[self._state_slice]).any():
                return reached
            reached[self._state_slice] |= reached[self._next_index]

    def settle(self, inputs: Bits) -> Bits:
        """The outputs that these inputs give before the next clock edge."""
        self.values[self._input_slice] = inputs
        self.evaluate()
        return self.values.take(self.output_nets, 0)

    def evaluate(self) -> None:
        """Bring every gate up to date with the inputs and the state."""
        if self._compiled_passes:
            for each in self._compiled_passes:
                each()
            return
        values = self.values
        self._levels_evaluated += self.depth * (200 if "numba" in sys.modules else 1)
        if self._levels_evaluated > LEVELS_BEFORE_COMPILING and self._may_compile:
            self._compile()
        for level in self._levels:
            if level.memory:
                _read(level.memory, level.inputs[:, 0], level.outputs, values)
                continue
            rows = values.take(level.inputs, 0)
            address = rows[0].astype(np.int32)
            for row in rows[1:]:
                address *= 3
                address += row
            address += level.tables
            values[level.outputs] = self._tables.take(address)

    def _compile(self) -> None:
        """Turn each run of gates between read ports into one call of machine code."""
        from dse.sim.compiled_gates import compiled_pass

        for memory, run in groupby(self._levels, lambda level: level.memory):
            levels = list(run)
            if memory:
                passes = [partial(_read, memory, port.inputs[:, 0], port.outputs, self.values) for port in levels]
                self._compiled_passes += passes
            else:
                inputs, starts = [level.inputs for level in levels], [level.tables for level in levels]
                first = levels[0].outputs.start
                self._compiled_passes.append(compiled_pass(inputs, starts, self._tables, self.values, first))

    def tick(self) -> None:
        self.values[self._state_slice] = taken = self.values.take(self._next_index, 0)
        for port in self._write_ports:
            port.write(taken)

    def run(self, inputs: Bits) -> Bits:
        """The outputs in each cycle, for a row of inputs in each."""
        outputs = np.empty((len(inputs), self.output_width), np.uint8)
        for cycle, applied in enumerate(inputs):
            outputs[cycle] = self.settle(applied)
            self.tick()
        return outputs

    def rows_for(self, cycles: Bits) -> Bits:
        """The rows that apply these inputs, one set in each cycle, with all clocks ticking together."""
        return cycles

    def adapted(self, trace: Trace) -> Trace:
        """A trace that was recorded on the RTL, in the rows that this simulator takes."""
        return trace

    def ends_at_an_edge(self, inputs: Bits) -> NDArray[np.bool_]:
        """True for each row that an edge of a clock port follows."""
        return np.ones(len(inputs), bool)

    def cycles_of_clocks(self, trace: Trace) -> Floats:
        """How many periods of each clock port the counted rows last."""
        return np.array([trace.counted.sum()], float)

    def cycles_of_nets(self, trace: Trace, toggles: NDArray[np.int32]) -> tuple[int | Floats, Floats]:
        """How many cycles of its own clocks each net has run, and a row of each clock port's share in its toggles."""
        return max(1, int(trace.counted.sum())), np.ones((len(toggles), 1))

    def is_unknown_register(self, net: Net) -> bool:
        return net in self._stored_behind and self.values[self.index[self._stored_behind[net]]] == X

    def clear(self, nets: list[Net]) -> None:
        """Put 0 into those of the nets that are registers of unknown value."""
        self.values[self.positions([self._stored_behind[net] for net in nets if self.is_unknown_register(net)])] = 0

    def _load_initial_values(self, module: Module) -> None:
        for net in module.netnames.values():
            for bit, value in zip(net.bits, reversed(net.attributes.get("init", "")), strict=False):
                if value in "01" and bit in self._stored_behind:
                    self.values[self.index[self._stored_behind[bit]]] = int(value)

    def _add(self, name: str, instance: Instance, cell: Cell) -> None:
        """Add the gates and the register that stand for one instance."""
        nets = {pin: bits[0] for pin, bits in instance.connections.items() if bits}
        if cell is YOSYS_GATES[PLAIN_REGISTER]:
            self._registers[nets["Q"]] = nets["D"]
            self._stored_behind[nets["Q"]] = nets["Q"]
            return

        def bind(expression: str) -> _Gate:
            function = parse(expression)
            if missing := [pin for pin in function.inputs if pin not in nets]:
                raise CannotSimulate(f"cannot simulate {name} ({instance.type}): nothing drives {missing[0]}")
            return function, [nets[pin] for pin in function.inputs]

        if cell.ff:
            true, inverse = cell.ff.state
            nets |= {variable: f"{name} {variable}" for variable in (true, inverse, "_stored")}
            self._gates[nets[true]] = bind(cell.ff.with_set_and_clear("_stored"))
            self._gates[nets[inverse]] = bind(f"!{true}")
            self._gates[f"{name} _next"] = bind(cell.ff.with_set_and_clear(cell.ff.next_state))
            self._registers[nets["_stored"]] = f"{name} _next"
            trigger = nets.get(cell.ff.clocked_on.strip("() "), f"{name} _trigger")
            if trigger not in nets.values():
                self._gates[trigger] = bind(cell.ff.clocked_on)
            outputs = [nets[pin] for pin in cell.pins_named("output") if pin in nets]
            if instance.is_built_in:
                self._stored_behind[nets["Q"]] = nets["_stored"]
            self.storage.append(Storage(trigger, nets[true], outputs, cell.ff.is_latch))
        for pin_name, pin in cell.pins.items():
            if pin.direction != "output" or pin_name not in nets:
                continue
            if not pin.function or nets[pin_name] in self._gates:
                raise CannotSimulate(f"{name} ({instance.type}) has no function, or shares the net that it drives")
            self._gates[nets[pin_name]] = bind(pin.function)

    def _add_memory(self, name: str, instance: Instance, cells: Mapping[str, Cell]) -> None:
        """Each pin of a write port gets a register, so that the port is clocked just as any flip-flop is."""
        memory = self.memories[name] = Memory(instance)
        if instance.number("RD_CLK_ENABLE") or instance.number("WR_CLK_ENABLE").bit_count() < len(memory.write_pins):
            raise CannotSimulate(f"the memory {name} has a write port without a clock, or a read port with one")
        for pins in memory.write_pins:
            kind = PLAIN_REGISTER if pins.is_rising else FALLING_REGISTER
            if kind not in cells:
                raise CannotSimulate(f"the memory {name} is not written at the rising edge of the clock")
            for net in (*pins.address, *pins.data, *pins.enables):
                taken = _taken_by(name, pins, net)
                if taken not in self._stored_behind:
                    self._add(taken, Instance(kind, {"C": [pins.clock], "D": [net], "Q": [taken]}), cells[kind])

    def _write_port(self, name: str, memory: Memory, pins: WritePins) -> WritePort:
        def in_state(nets: list[Net]) -> Nets:
            stored = [self._stored_behind[_taken_by(name, pins, net)] for net in nets]
            return self.positions(stored) - self._state_slice.start

        return WritePort(memory, in_state(pins.address), in_state(pins.data), in_state(pins.enables))

    def positions(self, nets: list[Net]) -> Nets:
        """The index of each net in `values`. A net without a driver reads as x."""
        return np.array([self.index.get(net, _UNDRIVEN) for net in nets], np.intp)

    def _levelise(self) -> list[_Level]:
        """Give each gate's output its index in `values`, and lay all truth tables end to end."""
        offsets: dict[Function, int] = {}
        tables = [np.zeros(0, np.uint8)]
        for function, _ in self._gates.values():
            if function not in offsets:
                offsets[function] = sum(map(len, tables))
                tables.append(function.three_valued().ravel())
        self._tables = np.concatenate(tables)

        reads = {net: (each, pins) for each in self.memories.values() for pins in each.read_pins for net in pins.data}
        inputs_of = {net: inputs for net, (_, inputs) in self._gates.items()}
        inputs_of |= {net: pins.address for net, (_, pins) in reads.items()}
        levels = []
        for nets in _by_depth(inputs_of):
            ports = (reads[net] for net in nets if net in reads)
            levels += [
                self._read_level(*port) for port in {pins.data[0]: (each, pins) for each, pins in ports}.values()
            ]
            outputs = [net for net in nets if net not in reads] if reads else nets
            if not outputs:
                continue
            gates = [self._gates[net] for net in outputs]
            width = max(1, *(len(inputs) for _, inputs in gates))
            # A narrower gate is padded in front with the constant 0, which leaves its address as it is.
            padded = [net for _, inputs in gates for net in ["0"] * (width - len(inputs)) + inputs]
            input_positions = self.positions(padded).reshape(-1, width).T.copy()
            table_offsets = np.array([offsets[function] for function, _ in gates], np.int32)
            levels.append(_Level(input_positions, table_offsets, self._place(outputs)))
        return levels

    def _read_level(self, memory: Memory, pins: ReadPins) -> _Level:
        inputs = self.positions(pins.address or ["0"])[:, None].repeat(len(pins.data), axis=1)
        return _Level(inputs, np.zeros(0, np.int32), self._place(pins.data), memory)

    def _place(self, nets: list[Net]) -> slice:
        """Give the nets the next indices in `values`."""
        first = len(self.index)
        self.index.update((net, position) for position, net in enumerate(nets, first))
        return slice(first, first + len(nets))

    def _find_clock_tree(self, clock_nets: list[Net]) -> NDArray[np.bool_]:
        """With all else unknown, raise the clock and lower it: every library flip-flop must see exactly that."""
        phases = []
        for phase in (1, 0):
            self.values[self.positions(clock_nets)] = phase
            self.settle(self.values[self._input_slice])
            phases.append(self.values.copy())
            if (self.values[self.triggers] != phase).any():
                raise CannotSimulate("a flip-flop is not driven by the rising edge of the clock")
        tree: NDArray[np.bool_] = (phases[0] ^ phases[1]) == 1
        return tree


def lay_out(module: Module, direction: Direction, clock: str | None) -> tuple[dict[str, slice], list[Net]]:
    """Each port's columns in a row of a trace, and the net in each column. `clock` is left out."""
    columns: dict[str, slice] = {}
    nets: list[Net] = []
    for name in sorted(module.ports):
        port = module.ports[name]
        if port.direction == direction and name != clock:
            columns[name] = slice(len(nets), len(nets) + len(port.bits))
            nets += port.bits
    return columns, nets


def _read(memory: Memory, address: Nets, data: slice, values: Bits) -> None:
    values[data] = memory.read(values[address])


def _taken_by(memory: str, port: WritePins, net: Net) -> str:
    """The name of the register that takes a net for a write port."""
    return f"{memory} {port.clock} {port.is_rising} {net!r}"


def _by_depth(gates: Mapping[Net, list[Net]]) -> list[list[Net]]:
    """The gates' outputs in levels, each of which reads only earlier ones. `gates` has the inputs of each."""
    outputs = list(gates)
    numbers = {net: number for number, net in enumerate(outputs)}
    read = np.array([numbers.get(net, -1) for inputs in gates.values() for net in inputs], np.intp)
    readers = np.repeat(np.arange(len(gates)), [len(inputs) for inputs in gates.values()])
    levels = in_levels(read[read >= 0], readers[read >= 0], len(gates))
    if sum(map(len, levels)) < len(gates):
        raise CannotSimulate("the design has a combinational loop")
    return [[outputs[number] for number in level] for level in levels]


def in_levels(read: Nets, readers: Nets, gates: int) -> list[list[int]]:
    """The numbers of the gates in levels, each of which reads only earlier ones. Gate `readers[n]` reads `read[n]`.

    The gates in a loop and behind it are left out. `graphlib` takes several times as long for a large netlist.
    """
    starts, fan_out = (each.tolist() for each in grouped(readers, read, gates))
    waiting = np.bincount(readers, minlength=gates).tolist()
    levels = []
    ready = [gate for gate, count in enumerate(waiting) if not count]
    while ready:
        levels.append(ready)
        ready = []
        for gate in levels[-1]:
            for reader in fan_out[starts[gate] : starts[gate + 1]]:
                waiting[reader] -= 1
                if not waiting[reader]:
                    ready.append(reader)
    return levels


def grouped(members: Nets, keys: Nets, count: int) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """Where the members with each of the `count` keys begin, and the members in order of key."""
    order = np.argsort(keys, kind="stable")
    starts = np.searchsorted(keys[order], np.arange(count + 1))
    return starts.astype(np.int32), members[order].astype(np.int32)
