"""Simulate the elaborated design against its Python model. Writes the port trace and the counted cycles."""

import random
import sys
from dataclasses import replace

import numpy as np

from dse.records import JOB, read_record, write_record
from dse.sim.bench import Bench, Mismatch, NeverEnds
from dse.sim.cross_check.excerpt import write_excerpt
from dse.sim.driver_figures import BadFigures, figures_of
from dse.sim.jobs import GATES, RESULT, ModelJob, ModelResult
from dse.sim.model_inputs import refuse_other_files
from dse.sim.model_loading import add_model_folders_to_path, load_function
from dse.sim.operations import run_operations
from dse.sim.simulator import YOSYS_GATES, Bits, CannotSimulate, Simulator
from dse.sim.stepping import simulator_for
from dse.sim.streams.driver import run_streams
from dse.sim.streams.operation import BadVectors
from dse.sources.yosys_json import read_top

SEED = 2017
CORRUPTED_RUNS = 6


class _Noise:
    """Stands in for a design, with random outputs. An odd run has the inverse of those of the run before it."""

    def __init__(self, design: Simulator, run: int) -> None:
        self.inputs = design.inputs
        self.outputs = design.outputs
        self.input_width = design.input_width
        self._output_width = design.output_width
        self._rng = np.random.default_rng(run // 2)
        self._inversion = np.uint8(run % 2)

    def settle(self, inputs: Bits) -> Bits:
        noise: Bits = self._rng.integers(0, 2, self._output_width, np.uint8) ^ self._inversion
        return noise

    def tick(self) -> None:
        pass


def _driver_can_fail(job: ModelJob, design: Simulator, cycles: int) -> bool:
    """Whether the driver objects to noise on the design's outputs."""
    for run in range(CORRUPTED_RUNS):
        driver = load_function(job.settings, job.workload)
        try:
            driver(Bench(_Noise(design, run), job.clocking, max_cycles=2 * cycles + 1000), random.Random(SEED))
        except NeverEnds:
            continue
        except (Exception, SystemExit):
            return True
    return False


def _run(job: ModelJob, bench: Bench, simulator: Simulator) -> ModelResult:
    settings = job.settings
    rng = random.Random(SEED)
    if settings.protocol:
        return run_streams(bench, simulator, rng, settings, job.workload)
    function = load_function(settings, job.workload)
    if settings.driver:
        return ModelResult(figures_of(function(bench, rng)), can_fail=True)
    return ModelResult(run_operations(bench, rng, settings, function), can_fail=True)


def main() -> None:
    job = read_record(JOB, ModelJob)
    settings = job.settings
    add_model_folders_to_path(settings)
    refuse_other_files()
    try:
        simulator = simulator_for(read_top(GATES), YOSYS_GATES, job.clocking)
        simulator.power_up(simulator.state.copy())
        bench = Bench(simulator, job.clocking)
        result = _run(job, bench, simulator)
    except (Mismatch, AssertionError) as mismatch:
        sys.exit(f"MISMATCH: {str(mismatch) or 'an assertion of the driver failed'}")
    except BadFigures as fault:
        sys.exit(f"ERROR: {settings.file}: the driver {settings.driver} returned {fault}")
    except (CannotSimulate, BadVectors) as error:
        sys.exit(f"ERROR: {error}")
    trace = bench.trace()
    if len(trace.inputs) <= trace.checked_from:
        sys.exit(f"ERROR: {settings.file}: the driver {settings.driver} never calls bench.step()")
    trace.save()
    write_excerpt(trace, simulator)
    if settings.driver:
        result = replace(result, can_fail=_driver_can_fail(job, simulator, bench.cycle))
    write_record(RESULT, result)


if __name__ == "__main__":
    main()
