"""How far a stimulus takes the secrets through a netlist, which tells how long a trace must be and what it proves.

A secret reaches a net if the net differs between two runs that differ in nothing but that secret's shares.
"""

from dataclasses import dataclass

import numpy as np

from dse.leakage.stimulus import Flags, Stimulus
from dse.sim.simulator import Simulator
from dse.sim.trace import Bits

MOST_CYCLES = 4096
_PATIENCE_ROWS = 64
_LONGEST_TAIL = 16
_MANY_RUNS = 3


class _Pairs:
    """Some traces of the random class, and then the same traces for each secret, with other values for it alone."""

    def __init__(self, secrets: int) -> None:
        self._rng = np.random.default_rng(0)
        self.runs = min(16, max(8, 64 // secrets))
        self.is_random = np.ones(self.runs * (1 + secrets), bool)

    def draw(self, bits: int, secret: int | None = None) -> Bits:
        same, other = self._rng.integers(0, 2, (2, bits, self.runs), np.uint8)
        drawn = np.tile(same, len(self.is_random) // self.runs)
        if secret is not None:
            drawn[:, self.runs * (1 + secret) : self.runs * (2 + secret)] = other
        return drawn


@dataclass(frozen=True)
class Reach:
    end: int
    """The row after the last that a trace needs."""
    stranded: list[str]
    """The secrets that are wired to an output and never reach one. All of them, if none reaches any."""
    follows_secrets: Flags
    """For each register, whether a secret is wired to it."""
    is_reached: Flags
    """For each register, whether a secret reaches it."""
    is_idle: Flags
    """For each register, whether it is neither reached nor seen to switch."""


def find_reach(simulator: Simulator, stimulus: Stimulus, operation_cycles: int) -> Reach:
    """A trace holds one operation, and goes a little beyond the last row in which something comes alive.

    That is a register or an output, or a gate behind a secret that first switches in many runs at once. Control has
    opened such a gate. One that is only rarely open, as those of a long carry are, does not make the trace longer.
    """
    registers, first = len(simulator.stored_nets), stimulus.first_measured
    watched = np.concatenate([simulator.stored_nets, simulator.output_nets])
    behind = np.array([simulator.fan_out(simulator.input_nets[each.columns.ravel()]) for each in stimulus.secrets])
    wired, quiet_gates = behind[:, watched].T, np.flatnonzero(behind.any(axis=0))
    follows_secrets = np.asarray(wired.any(axis=1))
    reached, switched = np.zeros_like(wired), np.zeros(len(watched), bool)

    def stranded() -> Flags:
        arrived = reached[registers:].any(axis=0)
        return np.asarray(~arrived & (wired[registers:].any(axis=0) | ~arrived.any()))

    def idle() -> Flags:
        return np.asarray((~reached.any(axis=1) & ~switched)[:registers])

    pairs, limit = _Pairs(len(stimulus.secrets)), stimulus.row_after(first, MOST_CYCLES + operation_cycles)
    taken_in = last_news = first
    before = simulator.values[:, None]
    for row, values in zip(range(limit), stimulus.run(simulator, pairs), strict=False):
        alive = reached.sum() + switched.sum()
        if row >= max(1, stimulus.reset_rows):
            switched |= (values[watched] != before[watched]).any(axis=1) & (~follows_secrets | (row >= first))
        if row >= first:
            taken_in = taken_in if reached.any() else row
            runs = values[watched].reshape(len(watched), -1, pairs.runs)
            reached |= (runs[:, 1:] != runs[:, :1]).any(axis=2)
            toggles = (values[quiet_gates, : pairs.runs] != before[quiet_gates, : pairs.runs]).sum(axis=1)
            quiet_gates = quiet_gates[toggles == 0]
            if reached.sum() + switched.sum() > alive or (toggles >= _MANY_RUNS).any():
                last_news = row
        before = values.copy()
        if row - last_news > last_news - first + _PATIENCE_ROWS and not stranded().any() and not idle().any():
            break

    tail = min(int(stimulus.begins_cycle[first : last_news + 1].sum()), _LONGEST_TAIL)
    return Reach(
        end=max(stimulus.row_after(last_news, 1 + max(2, tail)), stimulus.row_after(taken_in, 1 + operation_cycles)),
        stranded=[secret.name for secret, is_stranded in zip(stimulus.secrets, stranded(), strict=True) if is_stranded],
        follows_secrets=follows_secrets[:registers],
        is_reached=np.asarray(reached[:registers].any(axis=1)),
        is_idle=idle(),
    )
