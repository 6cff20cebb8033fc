"""The program that prepares a netlist's power traces, simulates a batch of them, or finds the nets behind a leak."""

import gc
import pickle
import sys
from pathlib import Path

import numpy as np

from dse.leakage.jobs import RESULT, SETUP, TRACES, NetShare, SetupJob, SourcesJob, TraceFormat, TracesJob
from dse.leakage.prepare import prepare
from dse.leakage.tracer import Scale, Setup, Tracer
from dse.liberty.cells import Cells
from dse.power.measure import Measurement
from dse.records import JOB, read_record, write_record
from dse.sim.simulator import CannotSimulate
from dse.sources.yosys_json import read_top
from dse.verify.model.bench import Mismatch


def _prepare() -> None:
    job = read_record(JOB, SetupJob)
    cells = read_record("cells.json", Cells)
    prepared = prepare(Measurement(read_top("gates.json"), cells, job.power.clocking, job.power.ideal_clocks), job)
    Path(SETUP).write_bytes(pickle.dumps(prepared))
    write_record(RESULT, prepared[2])


def _prepared() -> tuple[Setup, Scale, TraceFormat]:
    setup, scale, layout = pickle.loads(Path(SETUP).read_bytes())
    return setup, scale, layout


def _simulate_traces() -> None:
    setup, scale, _ = _prepared()
    groups = [(classes, scale.applied(traces)) for classes, traces in Tracer(setup).traces(read_record(JOB, TracesJob))]
    classes, traces = map(np.concatenate, zip(*groups, strict=True))
    joules = setup.unit_joules * np.array([scale.offsets, scale.steps])
    np.savez(TRACES, is_random=classes, traces=traces, offset_joules=joules[0], step_joules=joules[1])


def _find_sources() -> None:
    setup, _, layout = _prepared()
    job = read_record(JOB, SourcesJob)
    sample = job.column % layout.samples
    samples = slice(sample, sample + 1) if job.column < layout.steps * layout.samples else slice(None)
    shares = Tracer(setup).shares_of_nets(job.traces, layout.step_of(job.column), samples, job.order)
    nets = [(net, shares[index]) for net, index in setup.simulator.index.items() if isinstance(net, int)]
    write_record(RESULT, [NetShare(net, float(share)) for net, share in nets if share])


def main() -> None:
    gc.disable()
    try:
        {"prepare": _prepare, "traces": _simulate_traces, "sources": _find_sources}[sys.argv[1]]()
    except (CannotSimulate, Mismatch) as error:
        sys.exit(f"ERROR: {error}")


if __name__ == "__main__":
    main()
