"""The inputs of each trace: the same in all traces, but for the shares of the secrets and the fresh randomness."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Protocol, get_args

import numpy as np
from numpy.typing import NDArray

from dse.leakage.jobs import TraceSet, TracesJob
from dse.sim.simulator import Simulator
from dse.sim.trace import Bits

Flags = NDArray[np.bool_]
Columns = NDArray[np.intp]
"""Places in a row of inputs."""


class Lanes(Protocol):
    """Some traces that are simulated side by side."""

    is_random: Flags
    """The class of each."""

    def draw(self, bits: int, secret: int | None = None) -> Bits:
        """Fresh bits, with a column for each trace. `secret` is the index of the secret that they are for."""


class SeededLanes:
    """Consecutive traces of a set. A trace's bits follow from its number, whichever others are simulated with it."""

    def __init__(self, job: TracesJob) -> None:
        self._job = job
        self._draws = 0
        self.is_random: Flags = self.draw(1)[0] == 1

    def draw(self, bits: int, secret: int | None = None) -> Bits:
        job, words = self._job, -(-bits // 64)
        self._draws += 1
        generator = np.random.PCG64([get_args(TraceSet).index(job.trace_set), self._draws, job.seed])
        drawn = generator.advance(job.first * words).random_raw((job.count, words)).astype("<u8")
        return np.unpackbits(drawn.view(np.uint8), axis=1, count=bits).T


@dataclass(frozen=True)
class Secret:
    name: str
    columns: Columns
    """A row for each share, the least significant bit first."""
    is_new: Flags
    """True for each row of the stimulus in which the secret gets a value and is shared afresh. Others hold both."""
    fixed: Bits
    """Its value in the fixed class."""
    varies: Flags
    """True for each row in which the random class gets a random value. In others, both classes get the same."""
    is_recorded: bool = False
    """Whether those other rows have their shares in the stimulus. If not, they get a sharing of the fixed value."""


@dataclass(frozen=True)
class Stimulus:
    rows: Bits
    """The inputs of each cycle or step from power-up. The shares and the randomness are put in their places later."""
    begins_cycle: Flags
    reset_rows: int
    secrets: list[Secret]
    random: Columns
    random_ready: int | None
    """The output column that tells when the design has taken the random bits. Without one, it always has."""

    @property
    def first_measured(self) -> int:
        """The first row in which the classes differ. The row of power-up has no toggles."""
        differs = np.any([secret.is_new & secret.varies for secret in self.secrets], axis=0)
        return max(1, int(differs.argmax()))

    def row_after(self, row: int, cycles: int) -> int:
        """The first row after that many cycles from `row` on, or the end of the stimulus."""
        starts = row + 1 + np.flatnonzero(self.begins_cycle[row + 1 :])
        return int(starts[cycles - 1]) if cycles <= len(starts) else len(self.rows)

    def run(self, powered_up: Simulator, lanes: Lanes) -> Iterator[Bits]:
        """Yield the nets at the end of each row, with a column for each trace. The next row overwrites them."""
        count = len(lanes.is_random)
        simulator = powered_up.side_by_side(count)
        inputs = np.zeros((simulator.input_width, count), np.uint8)
        is_public = np.ones(simulator.input_width, bool)
        is_public[np.concatenate([self.random, *(secret.columns.ravel() for secret in self.secrets)])] = False
        was_taken = np.ones(count, bool)
        for row, public in enumerate(self.rows):
            inputs[is_public] = public[is_public, None]
            for index, secret in enumerate(self.secrets):
                if secret.is_recorded and not secret.varies[row]:
                    inputs[secret.columns] = public[secret.columns, None]
                elif secret.is_new[row]:
                    shares = lanes.draw(secret.columns.size, index).reshape(*secret.columns.shape, count)
                    value = np.where(lanes.is_random & secret.varies[row], shares[0], secret.fixed[:, None])
                    shares[0] = value ^ np.bitwise_xor.reduce(shares[1:])
                    inputs[secret.columns] = shares
            if len(self.random) and self.begins_cycle[row]:
                inputs[self.random] = np.where(was_taken, lanes.draw(len(self.random)), inputs[self.random])
            outputs = simulator.settle(inputs)
            if self.random_ready is not None:
                was_taken = outputs[self.random_ready] == 1
            yield simulator.values
            simulator.tick()
