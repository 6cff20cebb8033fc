"""The event loop of the timed simulation: what follows one edge of the clock.

Delays are inertial, as Verilog's are. A gate has at most one change pending, which is dropped if the gate's function
returns to its output's value first. Of inputs that change together, the quickest counts.

Within one cycle the gates form no loop, so there is no queue of events. Each gate in turn merges the finished
waveforms of its inputs into its own. A queue visits the whole netlist at every instant, which on 200,000 cells takes
eight times as long for each event as on 2,000, for want of cache.

The loop is plain Python over flat arrays, which numba compiles.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dse.sim.jit import Integers, compiled

_VALUE_BITS = 2
"""An event is one integer: its tick, and below that the net's new value."""
_VALUE_MASK = (1 << _VALUE_BITS) - 1
_NEVER = (1 << 28) - 1
_END = _NEVER << _VALUE_BITS
"""Follows the last event of each waveform."""
_OUT_OF_ROOM = -1


class Gates(NamedTuple):
    """A netlist in which gate n drives net n. Times are whole ticks."""

    truth: Integers
    """All truth tables, end to end. A gate's address is its table's start, plus each input's value times its weight."""
    weights: Integers
    """For each input of the widest gate."""
    delay_choice: Integers
    """At `address * len(weights) + input`: which of a gate's delays holds when that input has led to that address."""
    delays: Integers
    first_delay: Integers
    """Where each gate's delays begin."""
    input_nets: Integers
    first_input: Integers
    """Where each gate's inputs begin, and at last where they end."""
    order: Integers
    """Every gate, after those that it reads."""

    def side_by_side(self, copies: int, clock: int) -> "Gates":
        """That many copies of the netlist, each with its nets after those of the last. All read the first's clock."""
        nets, pins = len(self.order), len(self.input_nets)
        copy = np.arange(copies, dtype=np.int32)[:, None]
        return self._replace(
            first_delay=np.tile(self.first_delay, copies),
            input_nets=(self.input_nets + nets * copy * (self.input_nets != clock)).ravel(),
            first_input=np.append(self.first_input[:-1] + pins * copy, np.int32(pins * copies)),
            order=(self.order + nets * copy).ravel(),
        )


@compiled
def _raise_clock(
    clock: int,
    nets: int,
    width: int,
    room: int,
    period: int,
    # The netlist, as in Gates.
    truth: Integers,
    weights: Integers,
    delay_choice: Integers,
    delays: Integers,
    first_delay: Integers,
    input_nets: Integers,
    first_input: Integers,
    order: Integers,
    table_starts: Integers,
    # Each net's waveform: its value before the edge, and where its events begin.
    first_value: Integers,
    first_event: Integers,
    events: Integers,
    toggles: Integers,
    # Each gate at the end of the period: its output, and how long after that a change is still due.
    last_value: Integers,
    still_due: Integers,
    # For each input of the gate in hand: its value, and its next event.
    levels: Integers,
    cursors: Integers,
) -> int:
    """Find every net's waveform and count its toggles. Returns the number of events."""
    used = 0
    for position in range(nets):
        if used + 2 > room:
            return _OUT_OF_ROOM
        gate = order[position]
        inputs = first_input[gate + 1] - first_input[gate]
        address = table_starts[gate]
        now = _NEVER
        for pin in range(inputs):
            net = input_nets[first_input[gate] + pin]
            levels[pin] = first_value[net]
            cursors[pin] = first_event[net]
            address += levels[pin] * weights[pin]
            now = min(now, events[cursors[pin]] >> _VALUE_BITS)
        output = truth[address]
        due = still_due[gate]
        if due != _NEVER:
            output = last_value[gate]
            now = 0
        first_value[gate] = output
        first_event[gate] = used
        toggles[gate] = 0
        if gate == clock:
            events[used] = 1  # high at tick 0
            used += 1

        while now != _NEVER:
            changed = 0
            following = _NEVER
            for pin in range(inputs):
                event = events[cursors[pin]]
                if event >> _VALUE_BITS == now:
                    address += ((event & _VALUE_MASK) - levels[pin]) * weights[pin]
                    levels[pin] = event & _VALUE_MASK
                    cursors[pin] += 1
                    changed |= 1 << pin
                following = min(following, events[cursors[pin]] >> _VALUE_BITS)

            value = truth[address]
            if value == output:
                due = _NEVER
            elif due == _NEVER:
                for pin in range(inputs):
                    if changed >> pin & 1:
                        due = min(due, now + delays[first_delay[gate] + delay_choice[address * width + pin]])

            if due < period and due <= following:
                if used + 2 > room:
                    return _OUT_OF_ROOM
                events[used] = due << _VALUE_BITS | value
                used += 1
                if value ^ output == 1:
                    toggles[gate] += 1
                output = value
                due = _NEVER
            now = following
        last_value[gate] = output
        still_due[gate] = _NEVER if due == _NEVER else due - period
        events[used] = _END
        used += 1
    return used - nets


@compiled
def _sample(
    count: int,
    period: int,
    nets: Integers,
    setup: Integers,
    first_value: Integers,
    first_event: Integers,
    events: Integers,
    taken: Integers,
) -> int:
    """Find each net's value by the changes that keep its set-up time. Returns the period that all changes need."""
    latest = 0
    for index in range(count):
        taken[index] = first_value[nets[index]]
        cursor = first_event[nets[index]]
        while events[cursor] != _END:
            value = events[cursor] & _VALUE_MASK
            needed = (events[cursor] >> _VALUE_BITS) + setup[2 * index + (0 if value else 1)]
            if needed <= period:
                taken[index] = value
            latest = max(latest, needed)
            cursor += 1
    return latest


@compiled
def _add_by_time(
    nets: int,
    spans: int,
    ticks_per_span: int,
    prices: Integers,
    rows: Integers,
    first_value: Integers,
    first_event: Integers,
    events: Integers,
    sums: Integers,
) -> int:
    """Add the price of each toggle to its net's row of `sums`, in the column of its span of time."""
    for net in range(nets):
        value = first_value[net]
        cursor = first_event[net]
        while events[cursor] != _END:
            if events[cursor] & _VALUE_MASK ^ value == 1:
                span = min((events[cursor] >> _VALUE_BITS) // ticks_per_span, spans - 1)
                sums[rows[net] * spans + span] += prices[net]
            value = events[cursor] & _VALUE_MASK
            cursor += 1
    return 0


class EventLoop:
    def __init__(self, gates: Gates, clock: int, period: int = _NEVER) -> None:
        """With a period, a change that is not through by its end goes on in the next cycle."""
        self._period = min(period, _NEVER)
        self._first_value, self._first_event, self._last_value = np.zeros((3, len(gates.order)), np.int32)
        self._still_due = np.full(len(gates.order), _NEVER, np.int32)
        self._gates = gates
        self._clock = clock
        self._table_starts, self._toggles = np.zeros((2, len(gates.order)), np.int32)
        self._room = len(gates.order)
        self._run = self._with_more_room()
        self.events = 0
        """How many it has run."""

    def raise_clock(self, table_starts: Integers) -> Integers:
        """Each net's toggles. `table_starts` holds the start of each gate's truth table."""
        self._table_starts[:] = table_starts
        carried = self._last_value.copy(), self._still_due.copy()
        while (events := self._run()) == _OUT_OF_ROOM:
            self._last_value[:], self._still_due[:] = carried
            self._run = self._with_more_room()
        self.events += events
        return self._toggles.copy()

    def watch(self, nets: NDArray[np.intp], setup: NDArray[np.float64]) -> None:
        """Choose the nets to sample. `setup` has a row for each: the ticks that a rise needs, and a fall."""
        self._watched = nets.astype(np.int32)
        self._setup = setup.astype(np.int32).ravel()

    def sample(self) -> tuple[Integers, int]:
        """What a flip-flop takes from each watched net at the end of this period, and the period that they need."""
        taken = np.zeros_like(self._watched)
        needed = _sample(
            count=len(taken),
            period=self._period,
            nets=self._watched,
            setup=self._setup,
            first_value=self._first_value,
            first_event=self._first_event,
            events=self._events,
            taken=taken,
        )
        return taken, needed

    def energy_by_time(self, prices: Integers, rows: Integers, spans: int, ticks_per_span: int) -> Integers:
        """The price of this cycle's toggles, with a column for each span of time. The last takes all that is later.

        `prices` has the price of a toggle of each net, and `rows`, which ascends, the row that it is added to.
        """
        sums = np.zeros((int(rows[-1]) + 1) * spans, np.int32)
        _add_by_time(
            nets=len(prices),
            spans=spans,
            ticks_per_span=ticks_per_span,
            prices=prices,
            rows=rows,
            first_value=self._first_value,
            first_event=self._first_event,
            events=self._events,
            sums=sums,
        )
        return sums.reshape(-1, spans)

    def _with_more_room(self) -> Callable[[], int]:
        nets, width = len(self._gates.order), len(self._gates.weights)
        self._room *= 4
        self._events = np.zeros(self._room, np.int32)
        return partial(
            _raise_clock,
            clock=self._clock,
            nets=nets,
            width=width,
            room=self._room,
            period=self._period,
            **self._gates._asdict(),
            table_starts=self._table_starts,
            first_value=self._first_value,
            first_event=self._first_event,
            events=self._events,
            toggles=self._toggles,
            last_value=self._last_value,
            still_due=self._still_due,
            levels=np.zeros(width, np.int32),
            cursors=np.zeros(width, np.int32),
        )
