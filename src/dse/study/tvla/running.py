"""Sweeps a study's ASIC targets, and then tests the netlist of each row."""

import math
from dataclasses import replace
from pathlib import Path

from dse.engine.event_loop import run_to_end, together
from dse.engine.plan import Failure, Steps
from dse.engine.recording import Recording
from dse.errors import InputError, suggestion
from dse.flows.netlist_analysis import CompletedTrial
from dse.flows.registry import flow_for
from dse.flows.supplied import elaborate_on
from dse.leakage.plans import Prepared, prepare_traces
from dse.leakage.statistics import require_scalib
from dse.model.leakage import LeakageTest, TvlaSettings
from dse.model.row import Row
from dse.model.status import Status
from dse.model.study import Study
from dse.output import Output
from dse.results.leakage import TABLE, TESTS, circuit_of
from dse.results.record import read_record
from dse.results.store import ResultsFolder, without_local_paths
from dse.study.observer import Observer
from dse.study.rows import trial_behind
from dse.study.session import Resources, Session, open_session
from dse.study.sweep import sweep
from dse.study.tvla.naming import Netlist
from dse.study.tvla.saving import trace_writer
from dse.study.tvla.verdicts import Tester
from dse.verify.rtl import verify_rtl

ASIC_FLOWS = ("yosys-sta", "orfs")
"""The flows whose netlists have a library's delays and energies."""
_LONG_CYCLES = 200


def run_tvla(
    study: Study,
    settings: TvlaSettings,
    out: Path,
    resources: Resources,
    observer: Observer,
    save_traces: bool = False,
    force: bool = False,
) -> list[LeakageTest]:
    """Return a test for each row, and store it in `out` beside the row as soon as it is done."""
    require_scalib()
    study = _on_asic_targets(study, observer)
    by_design = _settings_by_design(study, settings, resources)
    Output(out, force).check([TESTS, TABLE])
    swept = {row.key for row in sweep(study, out, resources, observer, force).rows}
    rows = [row for row in read_record(out).rows if row.key in swept]
    folder = ResultsFolder(out, force, observer.notice)
    with open_session(study, resources, observer) as session:
        observer.planned(0)
        traces = Output(out, force) if save_traces else None

        async def test_and_store(index: int, row: Row) -> LeakageTest:
            test = await _test(session, row, by_design.get(row.design, settings), -index, traces)
            folder.add_leakage_test(test)
            return test

        tests = run_to_end(together(test_and_store(index, row) for index, row in enumerate(rows)))
    folder.check_finished()
    return tests


def _on_asic_targets(study: Study, observer: Observer) -> Study:
    asic = tuple(target for target in study.targets if target.flow in ASIC_FLOWS)
    others = ", ".join(target.name for target in study.targets if target.flow not in ASIC_FLOWS)
    if not asic:
        raise InputError(f"dse tvla tests ASIC netlists, which {others} cannot give. Add a target such as osu018.")
    if others:
        observer.notice(f"Left out, as dse tvla tests ASIC netlists: {others}.")
    return replace(study, targets=asic, partial=study.partial or bool(others))


def _settings_by_design(study: Study, settings: TvlaSettings, resources: Resources) -> dict[str, TvlaSettings]:
    """Give each design the fixed values of its own secrets. One without `masking` gets those that no other has."""
    if not settings.fixed:
        return {}
    maskings = {design.name: design.masking for design in resources.render(study.variants, study.timeout_s)}
    declared = {name for masking in maskings.values() if masking for name in masking.secrets}
    others = sorted(settings.fixed.keys() - declared)
    if others and all(maskings.values()):
        raise InputError(f"--fixed names '{others[0]}', which is no secret. {suggestion(others[0], declared)}")
    by_design = {}
    for design, masking in maskings.items():
        own = [name for name in masking.secrets if name in settings.fixed] if masking else others
        by_design[design] = replace(settings, fixed={name: settings.fixed[name] for name in own})
    return by_design


async def _test(
    session: Session, row: Row, settings: TvlaSettings, priority: int, traces: Output | None
) -> LeakageTest:
    test = LeakageTest(row.design, row.target, row.constraint, row.workload, row.run_id, circuit_of(row), settings)

    def say(progress: str) -> None:
        session.observer.notice(f"{row.design} on {row.target}: {progress}")

    try:
        if not row.is_measured:
            return replace(test, notes=[f"not tested, as the row's status is {row.status}: {row.note}"])
        netlist, prepared = await session.engine.drive(_prepare(session, row, settings))
        if prepared.layout.cycles > _LONG_CYCLES and not settings.cycles:
            say(f"a trace has {prepared.layout.cycles:,} cycles. --cycles tests only the first ones, in less time")
        tester = Tester(session.engine, prepared, settings, say, priority)
        verdicts = await tester.verdicts(netlist, trace_writer(traces, row, prepared.layout) if traces else None)
    except Failure as failure:
        reason = without_local_paths(Row(note=failure.message.removeprefix("ERROR: ")), session.engine.cache.root).note
        return replace(test, notes=[f"not tested: {reason}"])
    layout = prepared.layout
    if layout.doubt and not verdicts[0].leaks:
        return replace(test, notes=[f"no verdict: {layout.doubt}", *layout.notes])
    method = "timed" if prepared.is_timed else "zero-delay"
    threshold = round(tester.threshold, 2)
    return replace(
        test, verdicts=verdicts, threshold=threshold, cycles=layout.cycles, power_method=method, notes=layout.notes
    )


def _prepare(session: Session, row: Row, settings: TvlaSettings) -> Steps[tuple[Netlist, Prepared]]:
    """Go through the row's runs again, which the sweep has just cached, and set up its traces."""
    stored = next(design for design in session.designs if design.name == row.design)
    flow = flow_for(next(target for target in session.study.targets if target.name == row.target))
    design, trial, recording = stored.load(), trial_behind(row), Recording()
    assert trial and row.requested_mhz
    circuit = yield from elaborate_on(design, [flow])
    verification = yield from verify_rtl(design, circuit, row.workload or stored.workloads[0])
    if verification.is_partial or circuit.clock_tree.choices:
        raise Failure(Status.ERROR, f"its netlist is not simulated: {row.note}")
    implementation = yield from recording.of(flow.implement(circuit, trial))
    if not math.isclose(implementation.figures.area or 0, row.area or 0, rel_tol=1e-5):
        raise Failure(Status.ERROR, "the tools give another netlist than that of the stored row")
    yield from recording.of(flow.sign_off(circuit, verification, implementation))
    prepared = yield from prepare_traces(recording.last("netlist simulation"), design, circuit, row, settings)
    return Netlist(stored, flow, implementation, CompletedTrial(circuit, recording, row.requested_mhz)), prepared
