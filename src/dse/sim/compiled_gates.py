"""The simulator's pass over all gates, as machine code."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray

from dse.sim.jit import Bytes, Integers, compiled


@compiled
def _evaluate(
    levels: int,
    first_gate: int,
    widths: Integers,
    counts: Integers,
    inputs: Integers,
    table_starts: Integers,
    tables: Bytes,
    values: Bytes,
) -> int:
    gate = 0
    pin = 0
    for level in range(levels):
        width = widths[level]
        for _ in range(counts[level]):
            address = 0
            for _ in range(width):
                address = 3 * address + int(values[inputs[pin]])
                pin += 1
            values[first_gate + gate] = tables[table_starts[gate] + address]
            gate += 1
    return gate


def compiled_pass(
    inputs: Sequence[NDArray[np.intp]], table_starts: Sequence[Integers], tables: Bytes, values: Bytes, first_gate: int
) -> Callable[[], int]:
    """A call that updates the gates' outputs, which `values` has from `first_gate` on. The sequences go by level."""
    return partial(
        _evaluate,
        levels=len(inputs),
        first_gate=first_gate,
        widths=np.array([level.shape[0] for level in inputs], np.int32),
        counts=np.array([level.shape[1] for level in inputs], np.int32),
        inputs=np.concatenate([level.T.ravel() for level in inputs]).astype(np.int32),
        table_starts=np.concatenate(table_starts),
        tables=tables,
        values=values,
    )
