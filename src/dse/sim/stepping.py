"""Simulation of a netlist with several clocks, falling edges, clocks that logic makes, or latches.

A row of its trace is a step, not a cycle, and the clocks are inputs like any other. In each step the clocks change
first, and the other inputs once all has settled. A register that another one clocks sees what that one's edge has
changed, as it does in Verilog and VHDL.
"""

from collections.abc import Callable, Mapping

import numpy as np
from numpy.typing import NDArray

from dse.liberty.cells import Cell
from dse.liberty.functions import X
from dse.liberty.tables import Floats
from dse.sim.clock_periods import counted_cycles
from dse.sim.clocking import Clocking
from dse.sim.simulator import CannotSimulate, Simulator
from dse.sim.trace import Bits, Trace
from dse.sim.yosys_cells import YOSYS_GATES, with_yosys_storage
from dse.sources.yosys_json import Module

MAX_ROUNDS = 1000
"""How often latches and registers may change one another within one step."""

_FEW = 1e-9
"""Added to toggles that serve as weights, so that no weight is 0."""

Masks = NDArray[np.int64]
"""Bit n stands for the clock port with the index n."""


class StepSimulator(Simulator):
    def __init__(self, module: Module, cells: Mapping[str, Cell], clocking: Clocking) -> None:
        super().__init__(module, with_yosys_storage(cells, module), clock=None)
        self._clocking = clocking
        self.clock_columns = [self.inputs[clock].start for clock in clocking.clocks]
        self._shown = self.positions([each.shown for each in self.storage])
        self._clock_nets = self.input_nets[self.clock_columns]
        self._last_triggers: Bits | None = None
        self.traced_clock_tree = self._nets_that_carry_a_clock()
        self._forget_inputs(clocks_start_unknown=True)

    def power_up(self, state: Bits, words: Callable[[Bits], Bits] = np.asarray) -> None:
        super().power_up(state, words)
        self._forget_inputs(clocks_start_unknown=False)

    def _forget_inputs(self, clocks_start_unknown: bool) -> None:
        """Simulators differ on whether a clock's first value is an edge, so it may give x."""
        self.values[self._input_slice] = X
        self._last_triggers = np.full(len(self.storage), X, np.uint8) if clocks_start_unknown else None

    def settle(self, inputs: Bits) -> Bits:
        """Take one step, and return the outputs at its end."""
        applied = self.values[self._input_slice]
        if self._last_triggers is not None and (applied[self.clock_columns] != inputs[self.clock_columns]).any():
            applied[self.clock_columns] = inputs[self.clock_columns]
            self._come_to_rest()
            if np.array_equal(applied, inputs):
                return self.values.take(self.output_nets, 0)
        applied[:] = inputs
        self._come_to_rest()
        return self.values.take(self.output_nets, 0)

    def tick(self) -> None:
        """A step holds its own clock edges."""

    def rows_for(self, cycles: Bits) -> Bits:
        """Two steps a cycle. The inputs change with the edge that begins it, as behind the measuring wrapper."""
        steps = np.repeat(cycles, 2, axis=0)
        steps[:, self.clock_columns] = self._clocking.idle_level
        steps[2::2, self.clock_columns] = 1 - self._clocking.idle_level
        return steps

    def adapted(self, trace: Trace) -> Trace:
        """The RTL's trace is one of cycles where only synthesis has added clock gates."""
        if self._clocking.by_steps:
            return trace
        inputs = self.rows_for(np.insert(trace.inputs, self.clock_columns[0], 0, axis=1))
        return Trace(inputs, trace.outputs.repeat(2, axis=0), 2 * trace.checked_from, 0, ~trace.counted.repeat(2))

    def ends_at_an_edge(self, inputs: Bits) -> NDArray[np.bool_]:
        clocks = inputs[:, self.clock_columns]
        return np.append((clocks[1:] != clocks[:-1]).any(axis=1), True)

    def cycles_of_clocks(self, trace: Trace) -> Floats:
        return counted_cycles(trace, self.clock_columns)

    def cycles_of_nets(self, trace: Trace, toggles: NDArray[np.int32]) -> tuple[Floats, Floats]:
        shares = self._shares_of_clocks(toggles) if len(self.clock_columns) > 1 else np.ones((len(toggles), 1))
        rates = shares / np.maximum(1, self.cycles_of_clocks(trace))
        return 1 / rates.sum(axis=1), _as_shares(rates)

    def _shares_of_clocks(self, toggles: NDArray[np.int32]) -> Floats:
        """For each net a row, which shares its toggles among the clock ports that cause them.

        A register goes with its clock, and a gate with its inputs by how often each toggles. An input port goes with
        the clocks that take it, unless it toggles more often than they do.
        """
        edges = toggles[self._clock_nets] + _FEW
        bits = 1 << np.arange(len(edges))
        of_storage = self._clocks_of_storage()
        feeds: Masks = np.zeros(len(self.values), np.int64)
        np.bitwise_or.at(feeds, self._next_index, of_storage)
        for level in reversed(self._levels):
            for row in level.inputs:
                np.bitwise_or.at(feeds, row, feeds[level.outputs])

        def by_edges(is_candidate: NDArray[np.bool_]) -> Floats:
            return _as_shares(edges * (is_candidate | ~is_candidate.any(axis=1, keepdims=True)))

        shares = by_edges((feeds[:, None] & bits != 0) & (toggles[:, None] <= edges))
        shares[self._clock_nets] = np.eye(len(edges))
        shares[self._state_slice] = by_edges(of_storage[:, None] & bits != 0)
        for level in self._levels:
            weights = toggles[level.inputs] + _FEW
            shares[level.outputs] = _as_shares((weights[:, :, None] * shares[level.inputs]).sum(axis=0))
        return shares

    def _come_to_rest(self) -> None:
        first_inputs = None
        for _ in range(MAX_ROUNDS):
            self.evaluate()
            inputs = self.values.take(self._next_index, 0)
            if first_inputs is None:
                first_inputs = inputs
            elif self.races_are_unknown:
                inputs = np.where(self.is_latch | (inputs == first_inputs), inputs, X).astype(np.uint8)
            elif self.early_dividers:
                inputs = np.where(self.is_latch, inputs, first_inputs)
            takes, may_take = self._triggered()
            held = self.values.take(self._shown, 0)
            state = np.where(takes, inputs, np.where(may_take & (inputs != held), X, held)).astype(np.uint8)
            has_written = False
            for port in self._write_ports:
                if takes[port.data[0]] or may_take[port.data[0]]:
                    has_written |= port.write(inputs, is_certain=takes[port.data[0]])
            if not has_written and np.array_equal(state, self.state):
                return
            self.state[:] = state
        raise CannotSimulate("the design oscillates: a loop runs through latches that are open together")

    def _triggered(self) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
        """The registers that take their inputs in this round, and those for which that is unknown."""
        triggers = self.values.take(self.triggers, 0)
        before = triggers if self._last_triggers is None else self._last_triggers
        self._last_triggers = triggers
        takes = np.where(self.is_latch, triggers == 1, (before == 0) & (triggers == 1))
        may_take = np.where(self.is_latch, triggers == X, (before != 1) & (triggers != 0) & (before != triggers))
        return takes, may_take

    def _port_masks(self) -> Masks:
        masks = np.zeros(len(self.values), np.int64)
        masks[self._clock_nets] = 1 << np.arange(len(self._clock_nets))
        return masks

    def _forward(self, masks: Masks, of_storage: Masks | int = 0) -> Masks:
        masks[self._state_slice] = of_storage
        for level in self._levels:
            masks[level.outputs] = np.bitwise_or.reduce(masks.take(level.inputs))
        return masks

    def _clocks_of_storage(self) -> Masks:
        masks = self._forward(self._port_masks())[self.triggers]
        while True:  # down each chain of dividers
            through_registers = self._forward(self._port_masks(), masks)[self.triggers]
            found = np.where(masks == 0, through_registers, masks)
            if np.array_equal(found, masks):
                return masks
            masks = found

    def _nets_that_carry_a_clock(self) -> NDArray[np.bool_]:
        """Back from each clock pin: to a clock port, or else through buffers and inverters to a divider."""
        from_a_port = self._forward(self._port_masks()) != 0
        carries = np.zeros(len(self.values), bool)
        carries[self.triggers] = True
        is_output = np.zeros(len(self.values), bool)
        is_output[self.positions([net for each in self.storage if not each.is_latch for net in each.outputs])] = True
        for level in reversed(self._levels):
            is_clock = carries[level.outputs] & ~is_output[level.outputs]
            has_one_input = np.count_nonzero(level.inputs, axis=0) == 1
            for row in level.inputs:
                carries[row[is_clock & (row != 0) & (from_a_port[row] | has_one_input)]] = True
        carries &= ~is_output
        carries[self._clock_nets] = True
        return carries


def simulator_for(module: Module, clocking: Clocking, library: Mapping[str, Cell] | None = None) -> Simulator:
    """The quickest simulator that can run a module of Yosys's own gates and the library's cells."""
    cells = {**YOSYS_GATES, **(library or {})}
    storage = (cells[kind].ff for kind in {cell.type for cell in module.cells.values()} & cells.keys())
    if clocking.by_steps or any(each and each.is_latch for each in storage):  # synthesis may have added clock gates
        return StepSimulator(module, cells, clocking)
    return Simulator(module, cells, clocking.clock)


def _as_shares(weights: Floats) -> Floats:
    shares: Floats = weights / weights.sum(axis=1, keepdims=True)
    return shares
