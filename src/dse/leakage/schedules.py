"""When a design gets its secrets, and what its other inputs do meanwhile.

Those inputs are public, so they do the same in every trace. Were they random, they would pass for masks.
"""

import random
from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from dse.errors import suggestion
from dse.leakage.jobs import SetupJob
from dse.leakage.lwc_words import is_payload
from dse.leakage.stimulus import Columns, Flags, Secret, Stimulus
from dse.model.design import ModelSettings
from dse.model.masking import MaskedPorts, PortBit, Word
from dse.sim.clocking import Clocking
from dse.sim.simulator import CannotSimulate, Simulator
from dse.sim.trace import RESET_CYCLES, Bits, Trace, bits_of
from dse.verify.model.bench import Bench, Outputs
from dse.verify.model.protocols import Words, fixed_latency, handshake

LEAD_CYCLES = 16
"""Cycles with the fixed secrets in both classes, in which shares and randomness fill a pipeline."""
_FEWEST_CYCLES = 1100
_MIXED_GUESSES = 12
_SEED = 2011


class Schedules:
    """The ways to drive one netlist."""

    def __init__(self, simulator: Simulator, job: SetupJob) -> None:
        self._simulator = simulator
        self._job = job
        self._cycles = max(_FEWEST_CYCLES, job.cycles or 0, 2 * job.operation_cycles)
        self._clocking = replace(job.power.clocking, by_steps=bool(simulator.clock_columns))
        self._ports = {
            name: columns
            for name, columns in simulator.inputs.items()
            if name not in (*self._clocking.clocks, *self._clocking.resets)
        }
        self.masking = job.masking or self._unmasked()
        self._shares = {name: np.array(list(map(self._columns, each))) for name, each in self.masking.secrets.items()}
        self._fixed = self._fixed_values()
        self._valid_ports = [self.masking.random_valid] if self.masking.random_valid else []
        self._valid = [simulator.inputs[port].start for port in self._valid_ports]
        is_public = np.zeros(simulator.input_width, bool)
        for columns in self._ports.values():
            is_public[columns] = True
        is_public[self._valid] = False
        for masked in (*self._shares.values(), self._columns(self.masking.random)):
            is_public[masked] = False
        self.public = {name: np.flatnonzero(is_public[at]) + at.start for name, at in self._ports.items()}
        self.public = {name: columns for name, columns in self.public.items() if len(columns)}
        """The inputs that carry neither shares nor randomness."""

    def _unmasked(self) -> MaskedPorts:
        """The secrets of a design that declares none: its model's inputs, or else its buses, or else all inputs."""
        widths = {name: columns.stop - columns.start for name, columns in self._ports.items()}
        model = self._job.model
        names = model.inputs if model and model.function and not model.protocol else []
        names = names or [name for name, width in widths.items() if width > 1] or list(widths)
        if not names:
            raise CannotSimulate("the design has no input that could carry a secret")
        return MaskedPorts({name: (tuple(PortBit(name, bit) for bit in range(widths[name])),) for name in names})

    def _columns(self, word: Word) -> Columns:
        return np.array([self._simulator.inputs[port].start + position for port, position in word], np.intp)

    def _fixed_values(self) -> dict[str, Bits]:
        for name in self._job.fixed.keys() - self._shares.keys():
            raise CannotSimulate(f"--fixed names '{name}', which is no secret. {suggestion(name, self._shares)}")
        values = {}
        for name, shares in self._shares.items():
            value, width = int(self._job.fixed.get(name, "0"), 16), shares.shape[1]
            if value >> width:
                raise CannotSimulate(f"--fixed: {value:x} does not fit the {width} bits of {name}")
            values[name] = bits_of(value, width)
        return values

    def guesses(self) -> Iterator[Stimulus]:
        """Stimuli with new secrets in every cycle, for a design that has none of its own.

        Each public input is random in the first. In the others it may also be held, or give one pulse.
        """
        rng = np.random.default_rng(_SEED)
        resets = RESET_CYCLES if self._clocking.resets else 0
        cycles = resets + LEAD_CYCLES + self._cycles
        styles = [[style] * len(self.public) for style in range(3)] if self.public else [[]]
        styles += rng.integers(0, 5, (_MIXED_GUESSES if self._job.masking else 0, len(self.public))).tolist()
        for start in (resets + LEAD_CYCLES, 0):  # some designs load their secrets during the reset
            pulse = (np.arange(cycles) == (start or resets))[:, None]
            for chosen in dict.fromkeys(map(tuple, styles)):
                inputs = np.zeros((cycles, self._simulator.input_width), np.uint8)
                for style, columns in zip(chosen, self.public.values(), strict=True):
                    at_random = rng.integers(0, 2, (cycles, len(columns)))
                    held = at_random[0] if len(columns) > 1 else 1
                    inputs[:, columns] = (at_random, pulse * held, held, ~pulse * held, 0)[style]
                for name, level in self._clocking.resets.items():
                    inputs[:, self._simulator.inputs[name]] = 1 - level
                    inputs[:resets, self._simulator.inputs[name]] = level
                every_cycle = dict.fromkeys(self._shares, np.ones(cycles, bool))
                yield self._by_cycles(self._simulator.rows_for(inputs), resets, every_cycle, start)

    def from_model(self, settings: ModelSettings) -> Stimulus:
        """Random operations, fed as they are for verification, after a lead."""
        bench = _Feeder(self._simulator, self._clocking, settings, self._valid_ports)
        reset_cycles, words = bench.cycle, len(settings.inputs) * settings.words
        cycles = self._cycles
        operations = [list(range(number * words, (number + 1) * words)) for number in range(LEAD_CYCLES + cycles)]
        if settings.done:
            for _ in range(LEAD_CYCLES):
                bench.step()

            def end_when_long_enough(number: int, results: Words) -> None:
                if number and bench.cycle > reset_cycles + LEAD_CYCLES + cycles:
                    del operations[number + 1 :]

            handshake(bench, replace(settings, outputs=[settings.done]), operations, 0, end_when_long_enough)
        else:
            fixed_latency(bench, replace(settings, outputs=[]), operations, 0, lambda number, results: None)
        is_new = {}
        for secret, shares in self.masking.secrets.items():
            names = {secret, *(bit.port for share in shares for bit in share)}
            is_new[secret] = np.array([not names.isdisjoint(new) for new in bench.new_words])
        return self._by_cycles(bench.trace().inputs, reset_cycles, is_new, reset_cycles + LEAD_CYCLES)

    def from_recording(self, trace: Trace) -> Stimulus:
        """The inputs that a driver or a test bench gave. A secret is new wherever one of its shares changed there."""
        rows = (trace.inputs == 1).astype(np.uint8)  # an unknown input is low
        begins_cycle = self._begins_cycle(rows)
        secrets = []
        for name, columns in self._shares.items():
            shares = rows[:, columns]
            changes = (shares[1:] != shares[:-1]).any(axis=2)
            _refuse_staggered_shares(name, changes)
            recorded = np.bitwise_xor.reduce(shares, axis=1)
            varies = is_payload(self._simulator, trace, begins_cycle, self.masking.secrets[name][0][0].port, recorded)
            varies &= (np.arange(len(rows)) >= trace.checked_from) | recorded.any(axis=1)
            varies[0] = False  # the toggles of power-up are in no trace
            is_new = np.append(True, changes.any(axis=1) | (varies[1:] != varies[:-1]))
            secrets.append(Secret(name, columns, is_new, self._fixed[name], varies, is_recorded=True))
        return self._stimulus(rows, trace.checked_from, secrets)

    def _by_cycles(self, rows: Bits, reset_cycles: int, is_new: Mapping[str, Flags], first_random: int) -> Stimulus:
        """A stimulus in which every cycle has the same number of rows. `is_new` has an entry for each cycle."""
        per_cycle = len(self._clocking.levels_in_a_cycle)
        varies = np.arange(len(rows)) >= per_cycle * first_random
        secrets = []
        for name, columns in self._shares.items():
            in_rows = np.zeros(len(rows), bool)
            in_rows[::per_cycle] = is_new[name]
            in_rows[0] = True
            secrets.append(Secret(name, columns, in_rows, self._fixed[name], varies))
        return self._stimulus(rows, per_cycle * reset_cycles, secrets)

    def _stimulus(self, rows: Bits, reset_rows: int, secrets: list[Secret]) -> Stimulus:
        rows[:, self._valid] = 1
        ready = self._simulator.outputs[self.masking.random_ready].start if self.masking.random_ready else None
        return Stimulus(rows, self._begins_cycle(rows), reset_rows, secrets, self._columns(self.masking.random), ready)

    def _begins_cycle(self, rows: Bits) -> Flags:
        if not self._simulator.clock_columns:
            return np.ones(len(rows), bool)
        is_active = rows[:, self._simulator.clock_columns[0]] != self._clocking.idle_level
        return np.append(True, is_active[1:] & ~is_active[:-1])


def _refuse_staggered_shares(name: str, changes: Flags) -> None:
    """New shares for all at each change would give the design shares of different values, which hides any leak."""
    changing = changes[:, changes.sum(axis=0) > 2]
    if changing.size and not (changing[:, :1] & changing).sum(axis=0).min() > 1:
        raise CannotSimulate(f"the stimulus gives the shares of {name} in different cycles, so they are no sharing")


class _Feeder(Bench):
    """A bench that is given a number for each word in place of its value, and notes when an input has a new word."""

    def __init__(self, simulator: Simulator, clocking: Clocking, settings: ModelSettings, high: list[str]) -> None:
        self.new_words: list[set[str]] = []
        self._numbers: dict[str, int] = {}
        self._settings = settings
        self._ports = simulator.inputs
        self._high = dict.fromkeys(high, 1)
        super().__init__(simulator, clocking)

    def step(self, /, **inputs: int) -> Outputs:
        numbers = {name: inputs.pop(name) for name in self._settings.inputs if name in inputs}
        self.new_words.append({name for name, number in numbers.items() if self._numbers.get(name) != number})
        self._numbers |= numbers
        values = {name: self._value(name, number) for name, number in numbers.items() if name in self._ports}
        return super().step(**inputs | values | self._high)

    def _value(self, port: str, number: int) -> int:
        limit = 1 << self.width(port)
        least, greatest = (int(bound, 16) for bound in self._settings.bounds.get(port, ("0", f"{limit - 1:x}")))
        return random.Random(number).randint(least, greatest) % limit
