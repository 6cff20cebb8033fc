"""Chooses the stimulus and the length of a netlist's traces, and finds whether a test on them could fail."""

import math
import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from dse.leakage.jobs import SetupJob, TraceFormat, TracesJob
from dse.leakage.reach import Reach, find_reach
from dse.leakage.schedules import Schedules
from dse.leakage.stimulus import Flags, Stimulus
from dse.leakage.tracer import Scale, Setup, Tracer
from dse.power.measure import Measurement
from dse.power.replay import SEED
from dse.power.sta_files import read_delays, unescaped
from dse.sim.clocking import TRACE
from dse.sim.simulator import Simulator
from dse.sources.refusals import format_names

UNITS_PER_TOGGLE = 64
"""The price of the median net."""
PUBLIC_CYCLES = 32
"""The shortest trace in which public inputs change, so that they come in many combinations."""
_PILOT_TRACES = 64
_WORK_PER_BATCH = 400_000_000
_SAMPLES_PER_BATCH = 8_000_000
_BATCHES = [factor * 10**power for power in range(1, 4) for factor in (5, 10, 20)] + [50_000]
"""Round sizes, so that a round count of traces ends with a whole batch."""


def prepare(measurement: Measurement, job: SetupJob) -> tuple[Setup, Scale, TraceFormat]:
    simulator = measurement.simulator
    simulator.side_by_side(1)  # refuses a netlist that it cannot run
    schedules = Schedules(simulator, job)
    is_guessed = not Path(TRACE).exists()
    state = np.random.default_rng(SEED).integers(0, 2, len(simulator.state), np.uint8)
    simulator.power_up(state)
    if is_guessed:
        stimulus, reach = _best_guess(simulator, schedules, job.operation_cycles)
    else:
        model = job.model
        is_function = model and model.function and not model.protocol
        stimulus = schedules.from_model(model) if model and is_function else schedules.from_recording(measurement.trace)
        simulator.power_up(state)
        reach = _reach(simulator, schedules, stimulus, job.operation_cycles)

    notes = [] if job.masking else [f"no `masking`, so the secrets are {format_names(list(schedules.masking.secrets))}"]
    first = stimulus.first_measured
    end = stimulus.row_after(first, job.cycles) if job.cycles else reach.end
    if end < reach.end:
        needed = 1 + stimulus.begins_cycle[first + 1 : reach.end].sum()
        notes.append(f"only the first {job.cycles:,} of {needed:,} cycles are tested (--cycles)")
    joules = measurement.model.joules_per_toggle(measurement.replay.activity)
    if not measurement.model.has_tables or np.isnan(joules).any() or not joules.any():
        notes.append("the library has no power tables, so every toggle counts as 1 fJ")
        joules = np.zeros(len(joules))
        joules[measurement.nets_of_pins()] = 1e-15
    unit_joules = float(np.median(abs(joules[joules != 0]))) / UNITS_PER_TOGGLE
    prices = np.where(simulator.implied_clock_tree, 0, np.round(joules / unit_joules)).astype(np.int32)
    setup = Setup(simulator, stimulus, end, prices, unit_joules, [], [], measurement.replay.sources, 1, 1)
    if job.power.timed:
        setup = _with_delays(setup, measurement, job)

    tracer = Tracer(setup)
    pilot = np.vstack([traces for _, traces in tracer.traces(TracesJob(0, "pilot", 0, _PILOT_TRACES))])
    most = min(_WORK_PER_BATCH * _PILOT_TRACES / tracer.work, _SAMPLES_PER_BATCH / pilot.shape[1])
    doubt = _doubt(simulator, reach, is_guessed)
    if not doubt and not pilot.any():
        doubt = "no net that the library prices ever switches"
    if not doubt and (idle := reach.is_idle & reach.follows_secrets).any():
        notes.append(f"untested, as the stimulus leaves them idle: {_registers(simulator, idle)}")
    layout = TraceFormat(
        cycle_of_step=np.cumsum([1, *stimulus.begins_cycle[first + 1 : end]]).tolist(),
        samples=setup.samples,
        batch=max(size for size in _BATCHES if size <= max(most, _BATCHES[0])),
        doubt=doubt,
        notes=notes,
    )
    return replace(setup, simulator=simulator.without_machine_code()), Scale.of(pilot), layout


def _reach(simulator: Simulator, schedules: Schedules, stimulus: Stimulus, operation_cycles: int) -> Reach:
    reach, first = find_reach(simulator, stimulus, operation_cycles), stimulus.first_measured
    if any((stimulus.rows[first:, at] != stimulus.rows[first, at]).any() for at in schedules.public.values()):
        return replace(reach, end=max(reach.end, stimulus.row_after(first, PUBLIC_CYCLES)))
    return reach


def _best_guess(simulator: Simulator, schedules: Schedules, operation_cycles: int) -> tuple[Stimulus, Reach]:
    """The first guess, if that sets the whole design to work soon. Else the one that does the most, and soonest."""
    tried = []
    for stimulus in schedules.guesses():
        reach = _reach(simulator, schedules, stimulus, operation_cycles)
        shortest = stimulus.row_after(stimulus.first_measured, PUBLIC_CYCLES)
        length = max(reach.end, shortest) - stimulus.first_measured
        rank = len(reach.stranded), reach.is_idle.sum(), -reach.is_reached.sum(), length
        tried.append((rank, stimulus, reach))
        is_whole = not reach.stranded and not reach.is_idle.any() and reach.is_reached[reach.follows_secrets].all()
        if is_whole and (not schedules.public or (len(tried) == 1 and reach.end <= 2 * shortest)):
            break
    return min(tried, key=lambda each: each[0])[1:]


def _doubt(simulator: Simulator, reach: Reach, is_guessed: bool) -> str | None:
    """Why a test that finds no leak would mean nothing."""
    remedy = "A `model` or a `testbench` can show how to run the design" if is_guessed else "Is the design started?"
    if reach.stranded:
        return f"no output follows {format_names(reach.stranded)}. {remedy}"
    if is_guessed and reach.is_idle.any():
        return f"the stimulus leaves {_registers(simulator, reach.is_idle)} idle. {remedy}"
    unreached = reach.follows_secrets & ~reach.is_reached
    if 2 * unreached.sum() > reach.follows_secrets.sum():
        return f"the secrets miss most of their registers: {_registers(simulator, unreached)}. {remedy}"
    return None


def _registers(simulator: Simulator, chosen: Flags) -> str:
    """The names of some registers, as the sources have them."""
    nets = set(simulator.stored_nets[chosen].tolist())
    cells = [unescaped(str(net)).removesuffix(" _stored") for net, index in simulator.index.items() if index in nets]
    return format_names(sorted(re.sub(r"_reg(?=(\[\d+\])?$)|\$_\w+_$", "", cell) for cell in cells))


def _with_delays(setup: Setup, measurement: Measurement, job: SetupJob) -> Setup:
    netlists = measurement.glitch_simulator(read_delays()).netlists
    clocks = setup.simulator.clock_columns
    levels = (row.tobytes() for row in measurement.trace.inputs[:, clocks] & 1)
    phase_of = dict(zip(levels, measurement.replay.phases, strict=True))
    phases = [phase_of.get(row.tobytes(), 0) for row in setup.stimulus.rows[: setup.end, clocks]]
    ticks = math.ceil(job.period_ns * 1e-9 / netlists[0].tick_s / job.samples)
    return replace(setup, netlists=netlists, phases=phases, samples=job.samples, ticks_per_sample=max(1, ticks))
