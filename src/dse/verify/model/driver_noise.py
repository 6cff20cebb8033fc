"""Whether a driver has a check that wrong outputs would fail."""

import dis
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from dse.sim.simulator import Simulator
from dse.sim.trace import Bits, Trace
from dse.verify.jobs import MODEL_FOLDER, MOST_PORTS_CORRUPTED_ALONE, ModelJob
from dse.verify.model.bench import Bench, Mismatch, NeverEnds

CORRUPTED_RUNS = 6

_Outputs = Callable[[int], Bits]
"""The outputs in each row of a trace."""


class _FakeDesign:
    """Has the ports of a design, and outputs that take no notice of its inputs."""

    def __init__(self, design: Simulator, outputs: _Outputs) -> None:
        self.inputs = design.inputs
        self.outputs = design.outputs
        self.input_width = design.input_width
        self._outputs_in = outputs
        self._row = 0

    def settle(self, inputs: Bits) -> Bits:
        return self._outputs_in(self._row)

    def tick(self) -> None:
        self._row += 1


def can_fail(drive: Callable[[Bench], object], design: Simulator, job: ModelJob, passed: Trace) -> bool:
    """Whether the driver, whose run on the design is `passed`, objects to wrong outputs."""
    recorded = passed.outputs & np.uint8(1)  # x becomes 0
    has_crashed = False

    def objects_to(outputs: _Outputs) -> bool:
        nonlocal has_crashed
        cycles = len(recorded) // len(job.clocking.levels_in_a_cycle)
        try:
            drive(Bench(_FakeDesign(design, outputs), job.clocking, 2 * cycles + 1000, job.masking))
        except NeverEnds:
            return False
        except (Exception, SystemExit) as error:
            has_crashed = True
            return _is_objection(error)
        return False

    if any(objects_to(_noise(recorded, slice(None), run)) for run in range(CORRUPTED_RUNS)):
        return True
    return has_crashed and any(map(objects_to, _milder_faults(design, recorded)))


def _noise(recorded: Bits, columns: slice, run: int) -> _Outputs:
    """Random bits in those columns. An odd run has the inverse of those of the run before it."""
    rng = np.random.default_rng(run // 2)

    def outputs(row: int) -> Bits:
        bits: Bits = recorded[row % len(recorded)].copy()
        bits[columns] = rng.integers(0, 2, len(bits[columns]), np.uint8) ^ run % 2
        return bits

    return outputs


def _milder_faults(design: Simulator, recorded: Bits) -> Iterator[_Outputs]:
    """For a driver that noise crashes before its checks: real outputs at wrong times, then noise on a single port."""
    rng = np.random.default_rng(0)
    for _ in range(CORRUPTED_RUNS):
        yield lambda _: recorded[rng.integers(len(recorded))]
    widest_first = sorted(design.outputs.values(), key=lambda columns: columns.start - columns.stop)
    for columns in widest_first[:MOST_PORTS_CORRUPTED_ALONE]:
        yield _noise(recorded, columns, 0)
        yield _noise(recorded, columns, 1)


def _is_objection(error: BaseException) -> bool:
    """True for a failed `expect` or assertion, an exit with a complaint, and a `raise` in the user's own files."""
    if isinstance(error, SystemExit):
        return bool(error.code)
    if isinstance(error, Mismatch | AssertionError):
        return True
    last = error.__traceback__
    while last and last.tb_next:
        last = last.tb_next
    if not last:
        return False
    code = last.tb_frame.f_code
    is_the_users = Path(code.co_filename).resolve().is_relative_to(Path(MODEL_FOLDER).resolve())
    return is_the_users and dis.opname[code.co_code[last.tb_lasti]] == "RAISE_VARARGS"
