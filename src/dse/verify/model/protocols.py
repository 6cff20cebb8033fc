"""The two built-in ways to feed a design with operations and collect its results."""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from dse.model.design import ModelSettings
from dse.verify.model.bench import Bench, Mismatch

Words = list[int]
Check = Callable[[int, Words], None]
"""Takes an operation's number and the words that came out."""


@dataclass(frozen=True)
class Timing:
    """For each operation, the cycle of its first input and of its last output."""

    starts: list[int]
    ends: list[int]


def fixed_latency(
    bench: Bench, settings: ModelSettings, operations: Sequence[Words], first_measured: int, check: Check
) -> None:
    """An operation enters in every cycle and leaves `latency` cycles later."""
    latency = settings.latency
    for cycle in range(len(operations) + latency):
        if cycle == first_measured + latency:
            bench.measure_from_here()
        operands = _operands(operations, cycle, first_measured)
        outputs = bench.step(**dict(zip(settings.inputs, operands, strict=True)))
        if cycle >= latency:
            check(cycle - latency, [outputs[port] for port in settings.outputs])


def handshake(
    bench: Bench, settings: ModelSettings, operations: Sequence[Words], first_measured: int, check: Check
) -> Timing:
    """`start` marks an operation's first input cycle and `done` each of its output cycles.

    Without `ready`, an operation starts in the cycle after the last one ended. With it, `start` stays high until the
    design takes it, so a pipeline is kept full. Before the measured operations there are also idle cycles.
    """
    assert settings.start and settings.done
    inputs = settings.inputs
    timing = Timing([], [])
    sending: deque[Words] = deque()
    received: Words = []
    idle_cycles = 0
    waited = 0
    was_refused = False
    while len(timing.ends) < len(operations):
        number = len(timing.starts)
        cycle = bench.cycle
        busy = number > len(timing.ends)
        is_free = not sending and (bool(settings.ready) or not busy)
        is_due = not idle_cycles if number < len(operations) else bool(settings.ready)
        offered = is_free and is_due
        if offered:
            operands = _operands(operations, number, first_measured)
            sending.extend(operands[at : at + len(inputs)] for at in range(0, len(operands), len(inputs)))
        values = dict(zip(inputs, sending.popleft(), strict=True)) if sending else {}
        if was_refused:  # the word stays on offer as it is, with the same shares if it is masked
            values = {}
        outputs = bench.step(**values, **{settings.start: int(offered)})

        was_refused = bool(offered and settings.ready and not outputs[settings.ready])
        if was_refused:
            sending.clear()
        elif offered:
            timing.starts.append(cycle)
            idle_cycles = number % 3 if number < first_measured // 2 else 0
        elif idle_cycles and not sending and (settings.ready or not busy):
            idle_cycles -= 1
        waited += 1
        may_end = busy or (offered and settings.done_with_start)
        if may_end and outputs[settings.done]:
            received += [outputs[port] for port in settings.outputs]
        if len(received) == settings.words * len(settings.outputs):
            check(len(timing.ends), received)
            timing.ends.append(cycle)
            received = []
            waited = 0
            if len(timing.ends) == first_measured:
                bench.measure_from_here()
        if waited > settings.timeout_cycles:
            raise Mismatch(f"operation {len(timing.ends) + 1} gave no result within {waited - 1:,} cycles")
    return timing


def _operands(operations: Sequence[Words], number: int, first_measured: int) -> Words:
    """An operation's input words. Past the last one, random operands keep a draining pipeline as busy as before."""
    if number < len(operations):
        return operations[number]
    return operations[first_measured + number % (len(operations) - first_measured)]
