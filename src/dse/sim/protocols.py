"""The two built-in ways to feed a design with operations and collect its results."""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from dse.sim.bench import Bench, Mismatch

Words = list[int]
Check = Callable[[int, Words], None]
"""Takes an operation's number and the words that came out."""


@dataclass(frozen=True)
class Timing:
    """For each operation, the cycle of its first input and of its last output."""

    starts: list[int]
    ends: list[int]


def fixed_latency(
    bench: Bench, settings: dict[str, Any], operations: Sequence[Words], measured: int, check: Check
) -> Timing:
    """An operation enters in every cycle and leaves `latency` cycles later. Power is from `measured` on."""
    latency, first = settings["latency"], bench.cycle
    for cycle in range(len(operations) + latency):
        if cycle == measured + latency:
            bench.measure_from_here()
        # While the last results drain, earlier random operands keep the pipeline as busy as before.
        operands = operations[cycle if cycle < len(operations) else measured + cycle % (len(operations) - measured)]
        outputs = bench.step(**dict(zip(settings["inputs"], operands, strict=True)))
        if cycle >= latency:
            check(cycle - latency, [outputs[port] for port in settings["outputs"]])
    starts = list(range(first, first + len(operations)))
    return Timing(starts, [start + latency for start in starts])


def handshake(
    bench: Bench, settings: dict[str, Any], operations: Sequence[Words], measured: int, check: Check
) -> Timing:
    """`start` marks an operation's first input cycle and `done` each of its output cycles.

    Without `ready`, an operation starts in the cycle after the last one ended. With it, `start` stays high until the
    design takes it, so a pipeline is kept full. Before the measured operations there are also idle cycles.
    """
    inputs, start, ready, words = settings["inputs"], settings["start"], settings["ready"], settings["words"]
    timing = Timing([], [])
    sending: deque[Words] = deque()
    received: Words = []
    idle = waited = 0
    while len(timing.ends) < len(operations):
        number, cycle = len(timing.starts), bench.cycle
        busy = number > len(timing.ends)
        offered = not sending and not idle and number < len(operations) and bool(ready or not busy)
        # Past the end, start stays high with earlier operands, so that a pipeline's power is not that of draining.
        filler = bool(ready) and not sending and number >= len(operations)
        if offered or filler:
            operands = operations[number if offered else measured + number % (len(operations) - measured)]
            sending.extend(operands[at : at + len(inputs)] for at in range(0, len(operands), len(inputs)))
        values = dict(zip(inputs, sending.popleft(), strict=True)) if sending else {}
        outputs = bench.step(**values, **{start: int(offered or filler)})

        if (offered or filler) and ready and not outputs[ready]:
            sending.clear()
        elif offered or filler:
            timing.starts.append(cycle)
            idle = number % 3 if number < measured // 2 else 0
        elif idle and not sending and (ready or not busy):
            idle -= 1
        waited += 1
        if busy and outputs[settings["done"]]:
            received += [outputs[port] for port in settings["outputs"]]
            if len(received) == words * len(settings["outputs"]):
                check(len(timing.ends), received)
                timing.ends.append(cycle)
                received, waited = [], 0
                if len(timing.ends) == measured:
                    bench.measure_from_here()
        if waited > settings["timeout_cycles"]:
            raise Mismatch(f"operation {len(timing.ends) + 1} gave no result within {waited - 1:,} cycles")
    return timing
