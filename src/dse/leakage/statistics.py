"""Welch's t-test between the two classes, in one pass over the traces, and the threshold for it."""

import io
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

from dse.errors import InputError
from dse.liberty.tables import Floats

USUAL_THRESHOLD = 4.5
FIRST_RISK = 1e-5
"""The chance that any sample of a sound design passes the threshold."""
SECOND_RISK = 1e-3
"""The chance that the second set then confirms one."""

_CHECKPOINTS = [round(factor * 10**power) for power in range(2, 12) for factor in (0.5, 0.7, 1, 1.5, 2, 3)]


def require_scalib() -> None:
    try:
        import scalib.metrics  # noqa: F401
    except ImportError as error:
        raise InputError(
            f"dse tvla takes its statistics from SCALib, which cannot be imported ({error}). "
            "Install the extra `tvla`, or run `pip install scalib`."
        ) from None


def threshold(samples: int, traces: int) -> float:
    """The |t| that shows a leak in a trace of that many samples. It rises with them, by Bonferroni's correction."""
    return max(USUAL_THRESHOLD, _t_with_tail(FIRST_RISK / 2 / samples, traces))


def confirming_threshold(suspects: int, traces: int) -> float:
    """The t that confirms one of that many samples, whose signs are known."""
    return _t_with_tail(SECOND_RISK / suspects, traces)


def _t_with_tail(chance: float, traces: int) -> float:
    return -float(stdtrit(traces / 2 - 1, chance))  # Welch's degrees of freedom are fewest where a class is constant


@dataclass(frozen=True)
class Batch:
    is_random: NDArray[np.bool_]
    traces: NDArray[np.int16]
    offset_joules: Floats
    step_joules: Floats
    """A sample's energy is its column's offset plus that many of its steps."""

    @staticmethod
    def read(content: bytes) -> "Batch":
        with np.load(io.BytesIO(content)) as arrays:
            return Batch(**arrays)


class TTest:
    """The t of each column at each order, over all traces so far. Its memory does not grow with them."""

    def __init__(self, order: int) -> None:
        from scalib.config import Config
        from scalib.metrics import Ttest

        self._config = Config(n_threads=1, show_progress=False)  # with more, the order of its sums would vary
        self._test = Ttest(d=order)
        self.count = 0
        self._highest: list[tuple[int, Floats]] = []

    def add(self, batch: Batch) -> None:
        start, end = self.count, self.count + len(batch.traces)
        for stop in [*(count for count in _CHECKPOINTS if start < count < end), end]:
            part = slice(self.count - start, stop - start)
            with self._config.activate():
                self._test.fit_u(batch.traces[part], batch.is_random[part].astype(np.uint16))
            self.count = stop
            if stop in _CHECKPOINTS:
                self._highest.append((stop, abs(self.t()).max(axis=1)))

    def t(self) -> Floats:
        """A row for each order. Where both classes are constant, t is 0 if they agree, and else the count of traces."""
        with self._config.activate():
            return np.asarray(np.nan_to_num(self._test.get_ttest(), posinf=self.count, neginf=-self.count))

    def progress(self, order: int) -> list[tuple[int, float]]:
        """The highest |t| at round counts of traces, and at last of all."""
        highest = dict([*self._highest, (self.count, abs(self.t()).max(axis=1))])
        return [(count, float(values[order - 1])) for count, values in highest.items()]
