"""Proving a design by the user's test bench: run it, record the design's ports, and replay them on the circuit."""

from dataclasses import replace

from dse.engine.plan import LOG, Failure, Files, Outcome, Plan, Steps
from dse.model.design import Design, Testbench, Value
from dse.model.row import Row
from dse.model.status import Status
from dse.sim.cross_check.recording import Stimulus
from dse.sim.cross_check.second_opinion import stimulus_from
from dse.sim.evidence import Proof, as_row
from dse.sim.jobs import BENCH_OUTPUT, BENCH_PORTS, EXPECTED, RESULT, STIMULUS, TRACE, BenchJob, BenchResult
from dse.sim.plans import circuit_simulation, clocking_of
from dse.sim.testbench_output import failure
from dse.sim.testbench_setup import Built, Setup, build, set_up
from dse.sources.elaboration import Circuit

MAX_UNKNOWN = 0.1
"""The share of a test bench's outputs that the replay may leave unknown without a note."""
CORRUPTED_RUNS_OF_A_SHORT_BENCH = 6
CORRUPTED_RUNS_OF_A_LONG_BENCH = 2

_VERILATOR_FAILURE = r"^[^%\n].*\n(?=%Error: \S+ Verilog \$stop)|%(Error|Fatal)"
"""A `$stop` says nothing itself, so the line before it is taken."""


def prove_by_testbench(
    design: Design, bench: Testbench, circuit: Circuit, workload: dict[str, Value]
) -> Steps[tuple[Proof, Stimulus | None]]:
    """The proof, and the stimulus for a cross-check where the bench's own run was none."""
    setup = set_up(design, bench, circuit, workload)
    built = yield from build(setup)
    recorded = yield from _run(bench, built, (BENCH_PORTS, LOG))
    job = BenchJob(clocking_of(circuit), bench.passed, bench.failed, setup.marks_cycles, bench.max_cycles)
    files: Files = {BENCH_PORTS: recorded.files[BENCH_PORTS], BENCH_OUTPUT: recorded.files[LOG]}
    outputs = (TRACE, RESULT, STIMULUS, EXPECTED)
    outcome = yield circuit_simulation("dse.sim.check_testbench", job, circuit, files, outputs)
    result = outcome.record(RESULT, BenchResult)

    notes = list(result.notes)
    if result.unknown_share > MAX_UNKNOWN:
        notes.append(
            f"{result.unknown_share:.0%} of the outputs that the test bench saw are unchecked: they come from state "
            "that is neither reset nor loaded through the ports"
        )
    doubt = yield from _why_it_proves_nothing(setup, result.cycles_recorded)
    if doubt:
        notes.append(doubt)
    if result.cycles_recorded >= bench.max_cycles:
        notes.append(f"only the test bench's first {bench.max_cycles:,} cycles are replayed (`max_cycles`)")
    proof = Proof(outcome.files[TRACE], as_row(result.figures), tuple(notes), checked=not doubt)

    if result.unknown_share == 1:
        return proof, None
    if circuit.from_vhdl:  # the bench saw only what GHDL had synthesised
        return proof, stimulus_from(outcome)
    return replace(proof, figures=proof.figures | Row(cross_checked=bench.simulator)), None


def _run(bench: Testbench, built: Built, outputs: tuple[str, ...], *options: str) -> Steps[Outcome]:
    """A `$fatal` under Icarus raises nothing: it is found in the log, with the lines before it."""
    plan = Plan("test bench", built.files, ((*built.run, *options),), outputs, errors="")
    if bench.simulator == "verilator":
        return (yield replace(plan, verdicts={Status.VERIFY_FAILED: _VERILATOR_FAILURE}))
    try:
        return (yield replace(plan, tolerated=r"FATAL: \S+:\d+:"))
    except Failure as fault:
        if fault.status == Status.ERROR and "dse_plan] Error 1 " in fault.message:
            log = fault.message.rpartition(" (log: ")[2]
            raise Failure(Status.ERROR, f"the simulator was stopped before the test bench ended (log: {log}") from fault
        raise


def _why_it_proves_nothing(setup: Setup, cycles_recorded: int) -> Steps[str | None]:
    """Run the bench with noise on the design's outputs. A bench that checks them fails then, and this gives None."""
    bench = setup.bench
    runs = CORRUPTED_RUNS_OF_A_LONG_BENCH
    if cycles_recorded < bench.max_cycles:
        runs = CORRUPTED_RUNS_OF_A_SHORT_BENCH
        setup = replace(setup, cycle_limit=2 * cycles_recorded + 1000)
    try:
        built = yield from build(setup, corrupted=True)
    except Failure as fault:
        if fault.status != Status.ERROR or "signal" in fault.message or "killed" in fault.message:
            raise
        return f"dse could not try whether the test bench can fail: {fault.message.partition(' (log: ')[0]}"
    for run in range(runs):
        try:
            outcome = yield from _run(bench, built, (LOG,), f"+dse_run={run}")
        except Failure as fault:
            if fault.status != Status.VERIFY_FAILED:
                raise
            return None
        if failure(outcome.text(LOG), bench.passed, bench.failed):
            return None
    return (
        "the test bench has no check that dse can see: it also passes with noise on the design's outputs. "
        "If it reports failures in words of its own, set `pass` or `fail`"
    )
