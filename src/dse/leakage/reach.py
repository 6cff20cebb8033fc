"""How far a stimulus takes the secrets through a netlist, which tells how long a trace must be and what it proves.

A secret reaches a net if the net differs between two runs that differ in nothing but that secret's shares.
"""

from dataclasses import dataclass

import numpy as np

from dse.leakage.stimulus import Flags, Stimulus
from dse.sim.simulator import Simulator
from dse.sim.trace import Bits

RUNS = 16
"""The pairs of runs for each secret."""
MOST_CYCLES = 4096
_PATIENCE_ROWS = 64
_LONGEST_TAIL = 16


class _Pairs:
    """RUNS traces of the random class, and then the same traces for each secret, with other values for it alone."""

    def __init__(self, secrets: int) -> None:
        self._rng = np.random.default_rng(0)
        self.is_random = np.ones(RUNS * (1 + secrets), bool)

    def draw(self, bits: int, secret: int | None = None) -> Bits:
        same, other = self._rng.integers(0, 2, (2, bits, RUNS), np.uint8)
        drawn = np.tile(same, len(self.is_random) // RUNS)
        if secret is not None:
            drawn[:, RUNS * (1 + secret) : RUNS * (2 + secret)] = other
        return drawn


@dataclass(frozen=True)
class Reach:
    end: int
    """The row after a trace's last."""
    stranded: list[str]
    """The secrets that are wired to an output and never reach one. All of them, if none reaches any."""
    follows_secrets: Flags
    """For each register, whether a secret is wired to it."""
    is_reached: Flags
    """For each register, whether a secret reaches it."""
    is_idle: Flags
    """For each register, whether it is neither reached nor seen to switch."""


def find_reach(simulator: Simulator, stimulus: Stimulus, cycles: int | None) -> Reach:
    """Without `cycles`, a trace goes on a little beyond the last register or output that first comes to life."""
    watched = np.concatenate([simulator.stored_nets, simulator.output_nets])
    registers, first = len(simulator.stored_nets), stimulus.first_measured
    wired = np.array([simulator.fan_out(simulator.input_nets[each.columns.ravel()]) for each in stimulus.secrets])
    wired = wired[:, watched].T
    follows_secrets = wired.any(axis=1)
    reached, switched = np.zeros_like(wired), np.zeros(len(watched), bool)

    def stranded() -> Flags:
        arrived = reached[registers:].any(axis=0)
        return np.asarray(~arrived & (wired[registers:].any(axis=0) | ~arrived.any()))

    limit = stimulus.row_after(first, cycles or MOST_CYCLES)
    last_news, news, before = first, 0, None
    for row, values in zip(range(limit), stimulus.run(simulator, _Pairs(len(stimulus.secrets))), strict=False):
        now = values[watched].reshape(len(watched), 1 + len(stimulus.secrets), RUNS)
        if row >= first:
            reached |= (now[:, 1:] != now[:, :1]).any(axis=2)
        if before is not None and row >= stimulus.reset_rows:
            switched |= (now != before).any(axis=(1, 2)) & (~follows_secrets | (row >= first))
        before = now
        if (count := int(reached.sum() + switched.sum())) > news:
            last_news, news = max(row, first), count
        if not cycles and row - last_news > last_news - first + _PATIENCE_ROWS and not stranded().any():
            break

    tail = min(int(stimulus.begins_cycle[first : last_news + 1].sum()), _LONGEST_TAIL)
    is_reached = reached[:registers].any(axis=1)
    return Reach(
        end=limit if cycles else min(limit, stimulus.row_after(last_news, 1 + max(2, tail))),
        stranded=[secret.name for secret, is_stranded in zip(stimulus.secrets, stranded(), strict=True) if is_stranded],
        follows_secrets=follows_secrets[:registers],
        is_reached=is_reached,
        is_idle=~is_reached & ~switched[:registers],
    )
