"""The plans that simulate a netlist's power traces."""

import math
from dataclasses import dataclass

from dse.engine.plan import Blob, Outcome, Plan, Steps, decode_report
from dse.engine.recording import Run
from dse.leakage.jobs import RESULT, SETUP, TRACES, NetShare, SetupJob, SourcesJob, TraceFormat, TracesJob
from dse.model.design import Design
from dse.model.leakage import TvlaSettings
from dse.model.row import Row
from dse.model.status import Status
from dse.power.records import PowerJob
from dse.records import JOB, encode
from dse.sources.elaboration import Circuit

_PROGRAM = "dse.leakage.simulate"


@dataclass(frozen=True)
class Prepared:
    """A netlist whose traces can be simulated in any order, on any core."""

    setup: Blob
    layout: TraceFormat
    is_timed: bool

    def traces(self, job: TracesJob) -> Steps[Blob]:
        return (yield from self._run("power traces", "traces", job, TRACES)).files[TRACES]

    def sources(self, job: SourcesJob) -> Steps[list[NetShare]]:
        return (yield from self._run("sources of a leak", "sources", job, RESULT)).record(RESULT, list[NetShare])

    def _run(self, name: str, task: str, job: object, output: str) -> Steps[Outcome]:
        return (yield Plan(name, {SETUP: self.setup, JOB: encode(job)}, ((_PROGRAM, task),), (output,)))


def prepare_traces(
    sign_off: Run, design: Design, circuit: Circuit, row: Row, settings: TvlaSettings
) -> Steps[Prepared]:
    """Prepare the netlist that a row's power came from. `sign_off` is the run that found that power."""
    power = decode_report(sign_off.content(JOB), PowerJob)
    model = design.model.settings if design.model else None
    assert row.period_ns
    operation = math.ceil(max(row.latency_cycles or 0, row.cycles or 0))
    job = SetupJob(
        power, circuit.masking, model, row.period_ns, operation, settings.samples, settings.cycles, settings.fixed
    )
    commands = (("yosys", "-s", "gates.ys"), (_PROGRAM, "prepare"))
    files = {**sign_off.plan.files, JOB: encode(job)}
    outcome = yield Plan("setting up the traces", files, commands, (SETUP, RESULT), {Status.ERROR: r"^ERROR:"})
    return Prepared(outcome.files[SETUP], outcome.record(RESULT, TraceFormat), power.timed)
