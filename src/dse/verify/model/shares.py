"""The masked ports of a design in simulation: secrets are split, randomness is fed, and results are joined."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from dse.liberty.functions import X
from dse.model.masking import MaskedPorts, Word
from dse.sim.trace import Bits

SEED = 1999

Columns = NDArray[np.intp]


def columns_of(word: Word, ports: Mapping[str, slice]) -> Columns:
    """The columns of a trace that hold these bits."""
    return np.array([ports[bit.port].start + bit.position for bit in word], np.intp)


class Shares:
    """Turns plain values into rows of a trace and back. A design that is not masked has no such values."""

    def __init__(
        self, masking: MaskedPorts | None, inputs: Mapping[str, slice], outputs: Mapping[str, slice], seed: int = SEED
    ) -> None:
        masking = masking or MaskedPorts({})
        self._rng = np.random.default_rng(seed)
        self.secrets = {name: _stacked(words, inputs) for name, words in masking.secrets.items()}
        """The input columns of each secret, with a row for each share."""
        self._results = {name: _stacked(words, outputs) for name, words in masking.outputs.items()}
        self._random = columns_of(masking.random, inputs)
        self._valid = inputs[masking.random_valid] if masking.random_valid else slice(0)
        self._ready = outputs[masking.random_ready].start if masking.random_ready else None
        self.outputs = dict(outputs)
        """The columns of each output port and each joined result, in a row that `joined` returns."""
        start = max((columns.stop for columns in outputs.values()), default=0)
        for name, columns in self._results.items():
            self.outputs[name] = slice(start, start + columns.shape[1])
            start += columns.shape[1]

    def split(self, row: Bits, secret: str, value: Bits, in_the_clear: bool = False) -> None:
        """Write new shares of the value into a row of inputs. In the clear, the leftmost share is the value."""
        columns = self.secrets[secret]
        shares = self._rng.integers(0, 1 if in_the_clear else 2, columns.shape, np.uint8)
        shares[columns[:, 0].argmax()] ^= value ^ np.bitwise_xor.reduce(shares)
        row[columns] = shares

    def takes_randomness(self, outputs: Bits) -> bool:
        """Whether the design uses up its random bits in the cycle that has these outputs."""
        return self._ready is None or bool(outputs[self._ready] != 0)

    def refresh(self, row: Bits) -> None:
        """Write new random bits into a row of inputs."""
        if len(self._random):
            row[self._random] = self._rng.integers(0, 2, len(self._random), np.uint8)
            row[self._valid] = 1

    def joined(self, outputs: Bits) -> Bits:
        """A row of outputs, followed by the XOR of each result's shares. A bit with an unknown share is unknown."""
        if not self._results:
            return outputs
        results = [outputs[columns] for columns in self._results.values()]
        plain = [np.where((shares == X).any(axis=0), X, np.bitwise_xor.reduce(shares)) for shares in results]
        return np.concatenate([outputs, *plain]).astype(np.uint8)


def _stacked(shares: tuple[Word, ...], ports: Mapping[str, slice]) -> Columns:
    return np.stack([columns_of(word, ports) for word in shares])
