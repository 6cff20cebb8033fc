"""Simulate the elaborated design against its Python model. Writes the port trace and the counted cycles."""

import random
import sys
from dataclasses import replace
from functools import partial

from dse.records import JOB, read_record, write_record
from dse.sim.simulator import CannotSimulate, Simulator
from dse.sim.stepping import simulator_for
from dse.sources.yosys_json import read_top
from dse.verify.cross_check.excerpt import write_excerpt
from dse.verify.jobs import GATES, RESULT, ModelJob, ModelResult
from dse.verify.model.bench import Bench, Mismatch
from dse.verify.model.driver_noise import can_fail
from dse.verify.model.inputs import refuse_other_files
from dse.verify.model.loading import BadFigures, add_model_folders_to_path, figures_of, load_function
from dse.verify.model.operations import run_operations
from dse.verify.model.streams.driver import run_streams
from dse.verify.model.streams.operation import BadVectors

SEED = 2017


def _drive_anew(job: ModelJob, bench: Bench) -> object:
    return load_function(job.settings, job.workload)(bench, random.Random(SEED))


def _run(job: ModelJob, bench: Bench, simulator: Simulator) -> ModelResult:
    settings = job.settings
    rng = random.Random(SEED)
    if settings.protocol:
        return run_streams(bench, simulator, rng, settings, job.workload)
    function = load_function(settings, job.workload)
    if settings.driver:
        return ModelResult(figures_of(function(bench, rng), job.own_metrics), can_fail=True)
    return ModelResult(run_operations(bench, rng, settings, function), can_fail=True)


def main() -> None:
    job = read_record(JOB, ModelJob)
    settings = job.settings
    add_model_folders_to_path(settings)
    refuse_other_files()
    try:
        simulator = simulator_for(read_top(GATES), job.clocking)
        simulator.power_up(simulator.state.copy())
        bench = Bench(simulator, job.clocking, masking=job.masking)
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
        result = replace(result, can_fail=can_fail(partial(_drive_anew, job), simulator, job, trace))
    if job.masking:
        result = replace(result, random_duty=bench.random_duty())
    write_record(RESULT, result)


if __name__ == "__main__":
    main()
