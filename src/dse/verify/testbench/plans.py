"""Verifying a design by the user's test bench: run it, record the design's ports, and replay them on the circuit."""

from contextlib import suppress
from dataclasses import replace
from typing import Literal

from dse.engine.plan import LOG, Cause, Failure, Files, Outcome, Plan, Steps
from dse.hdl.literals import vhdl as plain_text
from dse.model.design import Design, Testbench, Value
from dse.model.own_metrics import reported_names
from dse.model.row import Row
from dse.model.status import Status
from dse.sim.clocking import TRACE
from dse.sources.elaboration import Circuit
from dse.verify.cross_check.plans import stimulus_from
from dse.verify.cross_check.recording import Stimulus
from dse.verify.jobs import (
    BENCH_OUTPUT,
    BENCH_PORTS,
    EXPECTED,
    MOST_PORTS_CORRUPTED_ALONE,
    RESULT,
    STIMULUS,
    BenchJob,
    BenchResult,
)
from dse.verify.plans import RtlVerification, as_row, circuit_simulation, clocking_of
from dse.verify.testbench.cocotb import plans as cocotb
from dse.verify.testbench.output import has_crashed, why_failed
from dse.verify.testbench.setup import Built, Noise, Setup, set_up, simulates_translation
from dse.verify.testbench.verilog import build_verilog
from dse.verify.testbench.vhdl.build import ENDED_BY_THE_BENCH, build_vhdl

MAX_UNKNOWN = 0.1
"""The share of a test bench's outputs that the replay may leave unknown without a note."""
MAX_UNKNOWN_FOR_POWER = 0.9
"""With more unknown outputs, the design ran on state that only the bench put there, such as a program."""
CORRUPTED_RUNS_OF_A_SHORT_BENCH = 6
CORRUPTED_RUNS_OF_A_LONG_BENCH = 2
LONG_BENCH_CYCLES = 10_000

_VERILATOR_FAILURE = r"^[^%\n].*\n(?=%Error: \S+ Verilog \$stop)|%(Error|Fatal)(?P<oscillation>.*did not converge)?"
"""A `$stop` says nothing itself, so the line before it is taken."""


def verify_by_testbench(
    design: Design, bench: Testbench, circuit: Circuit, workload: dict[str, Value]
) -> Steps[tuple[RtlVerification, Stimulus | None]]:
    """Run the bench. Returns the result, and the stimulus for a cross-check where the bench's own run was none."""
    setup = set_up(design, bench, circuit, workload)
    try:
        return (yield from _verify_rtl(setup))
    except Failure as failure:
        if failure.status == Status.VERIFY_FAILED and _may_need_verilog_2005(setup):
            with suppress(Failure):
                return (yield from _verify_rtl(replace(setup, as_verilog_2005=True)))
        raise


def _may_need_verilog_2005(setup: Setup) -> bool:
    """In Verilog, `reg rst = 1` is an edge that sets off an asynchronous reset. In SystemVerilog it is none."""
    units = [*setup.design.sources.units, *setup.bench.sources.units]
    is_plain_icarus = setup.bench.simulator == "icarus" and not setup.bench.cocotb
    return is_plain_icarus and setup.circuit.asynchronous_reset and not any(unit.endswith(".sv") for unit in units)


def _verify_rtl(setup: Setup) -> Steps[tuple[RtlVerification, Stimulus | None]]:
    bench = setup.bench
    circuit = setup.circuit
    built = yield from _build(setup, None)
    recorded = yield from _run(setup, built, (BENCH_PORTS, LOG))
    files: Files = {BENCH_PORTS: recorded.files[BENCH_PORTS], BENCH_OUTPUT: recorded.files[LOG]}
    outputs = (TRACE, RESULT, STIMULUS, EXPECTED)
    outcome = yield circuit_simulation("dse.verify.testbench.check_testbench", _job(setup), circuit, files, outputs)
    result = outcome.record(RESULT, BenchResult)

    notes = list(result.notes)
    if result.unknown_share > MAX_UNKNOWN:
        notes.append(
            f"{result.unknown_share:.0%} of the outputs that the test bench saw are unchecked: they come from state "
            "that is neither reset nor loaded through the ports"
        )
    doubt = yield from _why_it_checks_nothing(setup, result)
    if doubt:
        notes.append(doubt)
    if result.is_cut_short:
        notes.append(
            f"no power, and no netlist is simulated: the test bench outlasts the {setup.room.lines - 1:,} "
            f"{'steps' if setup.records_changes else 'cycles'} that can be replayed. Shorten it, or raise `max_cycles`"
        )
    elif result.unknown_share > MAX_UNKNOWN_FOR_POWER:
        notes.append("no power, and no netlist is simulated: a replay of the ports would not do the test bench's work")
    is_partial = result.is_cut_short or result.unknown_share > MAX_UNKNOWN_FOR_POWER
    trace = None if is_partial else outcome.files[TRACE]
    verification = RtlVerification(
        trace, as_row(result.figures), tuple(notes), checked=not doubt, is_partial=is_partial
    )

    if result.unknown_share == 1:
        return verification, None
    if simulates_translation(setup.design, circuit):
        return verification, stimulus_from(outcome)
    return replace(verification, figures=verification.figures | Row(cross_checked=bench.simulator)), None


def _job(setup: Setup) -> BenchJob:
    bench = setup.bench
    return BenchJob(
        clocking=clocking_of(setup.circuit),
        passed=bench.passed,
        failed=bench.failed,
        marks_cycles=setup.marks_cycles,
        room=setup.room,
        simulator=bench.simulator,
        is_cocotb=bool(bench.cocotb),
        own_metrics=reported_names(setup.design.metrics),
    )


def _build(setup: Setup, noise: Noise | None) -> Steps[Built]:
    """Build the bench with a monitor that records the design's ports, or else puts that noise on its outputs."""
    if setup.bench.simulator == "ghdl":
        return build_vhdl(setup, noise)
    built = yield from build_verilog(setup, noise)
    if noise is None:
        return built
    return replace(built, run=(*built.run, f"+dse_run={noise.run}"))


def _run(setup: Setup, built: Built, outputs: tuple[str, ...]) -> Steps[Outcome]:
    """Run a built bench. A failed one raises Failure only under Verilator; otherwise the caller reads the log."""
    bench = setup.bench
    values = bench.plusargs | setup.workload if bench.cocotb else bench.plusargs
    command = (*built.run, *(_plusarg(name, value) for name, value in values.items() if value is not False))
    plan = Plan("test bench", built.files, (*built.before, command), outputs, errors="")
    if bench.cocotb:
        return (yield cocotb.for_run(plan, setup, bench.cocotb))
    if bench.simulator == "ghdl":
        return (yield replace(plan, tolerated=ENDED_BY_THE_BENCH))
    if bench.simulator == "verilator":
        return (yield replace(plan, verdicts={Status.VERIFY_FAILED: _VERILATOR_FAILURE}))
    try:
        return (yield replace(plan, tolerated=r"FATAL: \S+:\d+:"))
    except Failure as fault:
        if fault.cause is Cause.SILENT_EXIT:  # Icarus 11 catches a signal, and exits with 1
            raise replace(fault, reason="the simulator was stopped before the test bench ended") from fault
        raise


def _plusarg(name: str, value: Value) -> str:
    return f"+{name}=1" if value is True else f"+{name}={plain_text(value)}"


def _why_it_checks_nothing(setup: Setup, recorded: BenchResult) -> Steps[str | None]:
    """Run the bench with noise on the design's outputs. A bench that checks them fails then, and this gives None."""
    is_long = recorded.is_cut_short or recorded.cycles_recorded > LONG_BENCH_CYCLES
    runs = CORRUPTED_RUNS_OF_A_LONG_BENCH if is_long else CORRUPTED_RUNS_OF_A_SHORT_BENCH
    if not recorded.is_cut_short:
        setup = replace(setup, cycle_limit=2 * recorded.cycles_recorded + 1000)
    has_any_crashed = False
    for noise in _noises(setup, runs):
        if noise.port and not has_any_crashed:
            break
        try:
            built = yield from _build(setup, noise)
        except Failure as fault:
            if fault.status != Status.ERROR or fault.cause in (Cause.CRASH, Cause.STOPPED):
                raise
            return f"dse could not try whether the test bench can fail: {fault.reason}"
        ending = yield from _ending_under_noise(setup, built)
        if ending == "objects":
            return None
        has_any_crashed |= ending == "crashes"
    doubt = "the test bench has no check that dse can see: none fails with noise on the design's outputs"
    if setup.bench.cocotb:
        return doubt
    return f"{doubt}. If it reports failures in words of its own, set `pass` or `fail`"


def _noises(setup: Setup, runs: int) -> list[Noise]:
    """Noise on all outputs, then on single ones for a bench that crashes at one port before it checks another."""
    widest_first = sorted(setup.circuit.data_ports("output"), key=lambda port: -port.width)
    alone = widest_first[:MOST_PORTS_CORRUPTED_ALONE] if len(widest_first) > 1 else []
    return [*map(Noise, range(runs)), *(Noise(run, port.name) for port in alone for run in (0, 1))]


def _ending_under_noise(setup: Setup, built: Built) -> Steps[Literal["passes", "objects", "crashes"]]:
    try:
        outcome = yield from _run(setup, built, (LOG,))
    except Failure as fault:
        if fault.status != Status.VERIFY_FAILED:
            raise
        return "crashes" if fault.finding == "oscillation" else "objects"
    output = outcome.text(LOG)
    job = _job(setup)
    if not why_failed(output, job):
        return "passes"
    return "crashes" if has_crashed(output, job) else "objects"
