"""Simulate the elaborated design against its Python model. Writes the port trace and the counted cycles."""

import random
import sys

from dse.records import JOB, read_record, write_record
from dse.sim.bench import Bench, Mismatch
from dse.sim.driver_figures import BadFigures, figures_of
from dse.sim.jobs import GATES, RESULT, ModelJob, ModelResult
from dse.sim.model_loading import load_function
from dse.sim.operations import run_operations
from dse.sim.simulator import YOSYS_GATES, CannotSimulate, Simulator
from dse.sources.yosys_json import read_top

SEED = 2017


def main() -> None:
    job = read_record(JOB, ModelJob)
    settings = job.settings
    function = load_function(settings)
    try:
        bench = Bench(Simulator(read_top(GATES), YOSYS_GATES, job.clocking.clock), job.clocking)
        if settings.driver:
            figures = figures_of(function(bench, random.Random(SEED)))
        else:
            figures = run_operations(bench, random.Random(SEED), settings, function)
    except (Mismatch, AssertionError) as mismatch:
        sys.exit(f"MISMATCH: {str(mismatch) or 'an assertion of the driver failed'}")
    except BadFigures as fault:
        sys.exit(f"ERROR: {settings.file}: the driver {settings.driver} returned {fault}")
    except CannotSimulate as error:
        sys.exit(f"ERROR: {error}")
    bench.trace().save()
    write_record(RESULT, ModelResult(figures))


if __name__ == "__main__":
    main()
