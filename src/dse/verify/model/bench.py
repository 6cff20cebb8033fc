"""The design as a Python test bench sees it: set inputs, take one clock cycle, read outputs."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Protocol

import numpy as np

from dse.liberty.functions import X
from dse.model.masking import MaskedPorts
from dse.sim.clocking import Clocking
from dse.sim.trace import RESET_CYCLES, Bits, Trace, bits_of
from dse.verify.model.shares import SEED, Shares

MAX_CYCLES = 1_000_000


class Mismatch(Exception):
    """The design is wrong."""


class NeverEnds(Mismatch):
    """The driver has used up its cycles."""


class InTheClear(int):
    """A public word on a masked input, such as a header. Its leftmost share is the word, and the others are 0."""


class Simulated(Protocol):
    """What a bench needs of a `Simulator`."""

    inputs: dict[str, slice]
    outputs: dict[str, slice]
    input_width: int

    def settle(self, inputs: Bits) -> Bits: ...

    def tick(self) -> None: ...


class Outputs(Mapping[str, int]):
    """The output ports in one cycle. Reading one that is not wholly known is a mismatch."""

    def __init__(self, ports: Mapping[str, slice], bits: Bits, cycle: int) -> None:
        self._ports, self._bits, self._cycle = ports, bits, cycle

    def __getitem__(self, name: str) -> int:
        bits = self._bits[self._ports[name]]
        if X in bits:
            raise Mismatch(f"{name} is unknown (x) in cycle {self._cycle}: is a register neither reset nor loaded?")
        return int.from_bytes(np.packbits(bits, bitorder="little").tobytes(), "little")

    def masked(self, name: str, mask: int) -> int:
        """A port with 0 in each bit that is 0 in the mask. Those bits may be unknown."""
        bits = self._bits[self._ports[name]]
        return Outputs({name: slice(None)}, bits * bits_of(mask, len(bits)), self._cycle)[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._ports)

    def __len__(self) -> int:
        return len(self._ports)


class Bench:
    """Starts with every input at 0 and the reset behind it. An input keeps its value until it is set again.

    With `masking`, a secret is set by its own name and gets new shares each time, a result is read by its own name,
    and the random inputs are fed. `seed` decides those shares and random bits.
    """

    def __init__(
        self,
        simulator: Simulated,
        clocking: Clocking,
        max_cycles: int = MAX_CYCLES,
        masking: MaskedPorts | None = None,
        seed: int = SEED,
    ) -> None:
        self.masking = masking
        self._shares = Shares(masking, simulator.inputs, simulator.outputs, seed)
        self._max_cycles = max_cycles
        self._idle_cycles: list[int] = []
        self._simulator = simulator
        self._now = np.zeros(simulator.input_width, np.uint8)
        self._inputs: list[Bits] = []
        self._outputs: list[Bits] = []
        self._clocks = clocking.traced_clocks
        self._levels = clocking.levels_in_a_cycle
        self._rows_per_cycle = len(self._levels)
        if clocking.reset:
            resets = clocking.resets if clocking.further_clocks else {clocking.reset: clocking.reset_level}
            for _ in range(RESET_CYCLES):
                self.step(**resets)
            for name, level in resets.items():
                self._set(name, 1 - level)
        self._checked_from = self.cycle
        self._measured_from = self.cycle

    @property
    def cycle(self) -> int:
        """How many cycles have been taken."""
        return len(self._inputs) // self._rows_per_cycle

    def width(self, port: str) -> int:
        if port in self._shares.secrets:
            return int(self._shares.secrets[port].shape[1])
        columns = self._simulator.inputs.get(port) or self._shares.outputs[port]
        return int(columns.stop - columns.start)

    def step(self, /, **inputs: int) -> Outputs:
        """One cycle: apply the inputs, sample the outputs, then raise the clock."""
        if self.cycle >= self._max_cycles:
            raise NeverEnds(f"the simulation has not ended after {self._max_cycles:,} cycles")
        if not self._outputs or self._shares.takes_randomness(self._outputs[-1]):
            self._shares.refresh(self._now)
        for name, value in inputs.items():
            self._set(name, value)
        levels = self._levels if self._inputs else self._levels[-1:] * self._rows_per_cycle  # cycle 0 has no edge
        for level in levels:
            for clock in self._clocks:
                self._set(clock, level)
            self._inputs.append(self._now.copy())
            self._outputs.append(self._simulator.settle(self._now))
            self._simulator.tick()
        return Outputs(self._shares.outputs, self._shares.joined(self._outputs[-1]), self.cycle - 1)

    def measure_from_here(self) -> None:
        """Power is that of the cycles from now to the end."""
        self._measured_from = self.cycle

    @contextmanager
    def idle(self) -> Iterator[None]:
        """Power leaves out the cycles that are taken inside this `with`."""
        first = self.cycle
        yield
        self._idle_cycles += range(first, self.cycle)

    def expect(self, got: object, expected: object, what: str) -> None:
        if got != expected:
            raise Mismatch(f"{what}: got {_shown(got)}, expected {_shown(expected)}")

    def random_duty(self) -> float:
        """The share of the measured cycles in which the design took its random bits."""
        cycles = set(range(self._measured_from, self.cycle)).difference(self._idle_cycles)
        rows = (self._outputs[(cycle + 1) * self._rows_per_cycle - 1] for cycle in cycles)
        return sum(map(self._shares.takes_randomness, rows)) / max(1, len(cycles))

    def trace(self) -> Trace:
        left_out = np.zeros(self.cycle, bool)
        left_out[self._idle_cycles] = True
        rows = self._rows_per_cycle
        inputs, outputs = np.array(self._inputs), np.array(self._outputs)
        return Trace(inputs, outputs, rows * self._checked_from, rows * self._measured_from, left_out.repeat(rows))

    def _set(self, name: str, value: int) -> None:
        width = self.width(name)
        if not 0 <= value < 1 << width:
            raise ValueError(f"{value:#x} does not fit the {width} bits of {name}")
        if name in self._shares.secrets:
            self._shares.split(self._now, name, bits_of(value, width), isinstance(value, InTheClear))
        else:
            self._now[self._simulator.inputs[name]] = bits_of(value, width)


def _shown(value: object) -> str:
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_shown, value))}]"
    if isinstance(value, int):
        text = f"{value:x}"
    elif isinstance(value, bytes):
        text = value.hex()
    else:
        text = str(value)
    return text if len(text) <= 66 else f"{text[:32]}..{text[-32:]}"
