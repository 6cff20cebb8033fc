"""The event loop of the timed simulation: what follows one edge of the clock.

Delays are inertial, as Verilog's are. A gate has at most one change pending, which is dropped if the gate's function
returns to its output's value first. Of inputs that change together, the quickest counts.

The loop is plain Python over flat arrays, which numba compiles.
"""

from typing import NamedTuple

import numpy as np

from dse.power.machine_code import Integers, compiled

_NEVER = -1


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
    first_reader: Integers
    """Where each net's readers begin, and at last where they end."""
    reader_gates: Integers
    reader_inputs: Integers
    order: Integers
    """Every gate, after those that it reads."""


def _raise_clock(
    clock: int,
    nets: int,
    width: int,
    wheel_size: int,
    # The netlist, as in Gates.
    truth: Integers,
    weights: Integers,
    delay_choice: Integers,
    delays: Integers,
    first_delay: Integers,
    first_reader: Integers,
    reader_gates: Integers,
    reader_inputs: Integers,
    order: Integers,
    # The state of each gate.
    addresses: Integers,
    values: Integers,
    toggles: Integers,
    # The ticks at which its pending change is due, and was scheduled.
    due: Integers,
    caused: Integers,
    # The changes due at one tick are a ring, linked both ways. The rings' heads come after the gates, as a wheel.
    following: Integers,
    preceding: Integers,
    # The nets that change at the present tick, and by how much.
    changed: Integers,
    steps: Integers,
) -> int:
    """Settle the gates, raise the clock, and count each net's toggles until all is quiet. Returns the events run."""
    for position in range(nets):
        net = order[position]
        value = truth[addresses[net]]
        values[net] = value
        toggles[net] = 0
        for reader in range(first_reader[net], first_reader[net + 1]):
            addresses[reader_gates[reader]] += value * weights[reader_inputs[reader]]

    def schedule(gate: int, tick: int) -> None:
        head = nets + (tick & (wheel_size - 1))
        following[gate] = following[head]
        preceding[gate] = head
        preceding[following[head]] = gate
        following[head] = gate
        due[gate] = tick

    def cancel(gate: int) -> None:
        following[preceding[gate]] = following[gate]
        preceding[following[gate]] = preceding[gate]
        due[gate] = _NEVER

    addresses[clock] += 1
    schedule(clock, 0)
    pending = 1
    events = 0
    now = -1
    while pending:
        now += 1
        head = nets + (now & (wheel_size - 1))
        if following[head] == head:
            continue

        count = 0
        while following[head] != head:
            net = following[head]
            cancel(net)
            changed[count] = net
            value = truth[addresses[net]]
            steps[count] = value - values[net]
            if value ^ values[net] == 1:
                toggles[net] += 1
            values[net] = value
            count += 1
        pending -= count
        events += count

        # Every change of this tick reaches its readers before any of them looks at its inputs.
        for position in range(count):
            net = changed[position]
            for reader in range(first_reader[net], first_reader[net + 1]):
                addresses[reader_gates[reader]] += steps[position] * weights[reader_inputs[reader]]

        for position in range(count):
            net = changed[position]
            for reader in range(first_reader[net], first_reader[net + 1]):
                gate = reader_gates[reader]
                address = addresses[gate]
                if truth[address] == values[gate]:
                    if due[gate] != _NEVER:
                        cancel(gate)
                        pending -= 1
                    continue
                tick = now + delays[first_delay[gate] + delay_choice[address * width + reader_inputs[reader]]]
                if due[gate] == _NEVER:
                    schedule(gate, tick)
                    caused[gate] = now
                    pending += 1
                elif caused[gate] == now and tick < due[gate]:
                    cancel(gate)
                    schedule(gate, tick)
    return events


class EventLoop:
    def __init__(self, gates: Gates, clock: int) -> None:
        nets = len(gates.order)
        wheel_size = 1 << int(gates.delays.max(initial=0)).bit_length()
        rings = np.arange(nets + wheel_size, dtype=np.int32)
        self._addresses, self._toggles, values, caused, changed, steps = np.zeros((6, nets), np.int32)
        self._run = compiled(_raise_clock).bind(
            clock=clock,
            nets=nets,
            width=len(gates.weights),
            wheel_size=wheel_size,
            **gates._asdict(),
            addresses=self._addresses,
            values=values,
            toggles=self._toggles,
            due=np.full(nets, _NEVER, np.int32),
            caused=caused,
            following=rings,
            preceding=rings.copy(),
            changed=changed,
            steps=steps,
        )
        self.events = 0
        """How many it has run."""

    def raise_clock(self, addresses: Integers) -> Integers:
        """Each net's toggles. `addresses` holds the start of each gate's truth table."""
        self._addresses[:] = addresses
        self.events += self._run()
        return self._toggles.copy()
