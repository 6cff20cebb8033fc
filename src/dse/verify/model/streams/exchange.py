"""Sending operations into a design and checking what comes out, one cycle at a time."""

import random
from collections import deque
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from dse.verify.model.bench import Bench, InTheClear, Mismatch, Outputs
from dse.verify.model.streams.operation import Operation, Packet
from dse.verify.model.streams.ports import Stream

STALL_CHANCE = 0.25


@dataclass
class Progress:
    """How far one operation has come."""

    operation: Operation
    packets_left: int
    """To send and to receive."""
    started: int | None = None
    """The cycle in which its first word was taken."""
    ended: int | None = None


@dataclass
class _Transfer:
    packet: Packet
    progress: Progress
    done: int = 0
    """Bytes."""


def _lanes(stream: Stream) -> range:
    """The index of each byte in a word, in the order of the stream."""
    lanes = range(stream.word_bytes)
    return lanes if stream.byte_order == "little" else lanes[::-1]


class _Source:
    def __init__(self, stream: Stream) -> None:
        self.stream = stream
        self.waiting: deque[_Transfer] = deque()
        self.is_offering = False

    def inputs(self, stalls: bool) -> dict[str, int]:
        """A word that is on offer stays until it is taken, with the same shares if it is masked."""
        if self.is_offering:
            return {}
        stream = self.stream
        self.is_offering = bool(self.waiting) and not stalls
        if not self.is_offering:
            return {stream.valid: 0}
        transfer = self.waiting[0]
        rest = transfer.packet.data[transfer.done : transfer.done + stream.word_bytes + 1]
        placed = list(zip(_lanes(stream), rest, strict=False))
        word = sum(byte << 8 * lane for lane, byte in placed)
        is_clear = transfer.done in transfer.packet.in_the_clear
        values = {stream.valid: 1, stream.data: InTheClear(word) if is_clear else word}
        values |= dict.fromkeys(stream.keeps, sum(1 << lane for lane, _ in placed))
        if stream.last:
            values[stream.last] = int(len(rest) <= stream.word_bytes)
        return values

    def advance(self, outputs: Outputs) -> Progress | None:
        """The operation whose word was taken in this cycle."""
        if not self.is_offering or (self.stream.ready and not outputs[self.stream.ready]):
            return None
        self.is_offering = False
        transfer = self.waiting[0]
        transfer.done += self.stream.word_bytes
        if transfer.done >= len(transfer.packet.data):
            self.waiting.popleft()
            transfer.progress.packets_left -= 1
        return transfer.progress


class _Sink:
    def __init__(self, stream: Stream) -> None:
        self.stream = stream
        self.waiting: deque[_Transfer] = deque()
        self.is_ready = True

    def inputs(self, stalls: bool) -> dict[str, int]:
        if not self.stream.ready:
            return {}
        self.is_ready = not stalls
        return {self.stream.ready: int(self.is_ready)}

    def advance(self, outputs: Outputs) -> Progress | None:
        """The operation whose word came out in this cycle. Raises Mismatch for a wrong one."""
        stream = self.stream
        if not self.is_ready or not outputs[stream.valid]:
            return None
        is_between_packets = not self.waiting or not self.waiting[0].done
        if is_between_packets and stream.keeps and not outputs[stream.keeps[0]]:
            return None  # an empty packet, which a design may give or leave out
        if not self.waiting:
            raise Mismatch(f"{stream.name} gives a word that no known answer has")
        transfer = self.waiting[0]
        self._check_bytes(transfer, outputs)
        is_complete = transfer.done >= len(transfer.packet.data)
        has_ended = bool(outputs[stream.last]) if stream.last else is_complete
        if has_ended and not is_complete:
            raise self._fault(transfer, f"ends after {transfer.done} of its {len(transfer.packet.data)} bytes")
        if is_complete and not has_ended and not stream.keeps:  # with `keep`, an empty word may still end it
            raise self._fault(transfer, f"does not raise {stream.last} with its last word")
        if has_ended:
            self.waiting.popleft()
            transfer.progress.packets_left -= 1
        return transfer.progress

    def _check_bytes(self, transfer: _Transfer, outputs: Outputs) -> None:
        stream = self.stream
        packet = transfer.packet
        lanes = list(_lanes(stream))
        if stream.keeps:
            kept = outputs[stream.keeps[0]]
            lanes = [lane for lane in lanes if kept >> lane & 1]
            if transfer.done + len(lanes) > len(packet.data):
                raise self._fault(transfer, f"gives more than its {len(packet.data)} bytes")
        span = slice(transfer.done, transfer.done + len(lanes))
        expected = packet.data[span]
        lanes = lanes[: len(expected)]
        masks = [0xFF ^ ignored for ignored in packet.ignored[span].ljust(len(expected), b"\0")]
        word = outputs.masked(stream.data, sum(mask << 8 * lane for lane, mask in zip(lanes, masks, strict=True)))
        got = bytes(word >> 8 * lane & 0xFF for lane in lanes)
        if got != expected:
            raise self._fault(transfer, f"gives {got.hex()} from byte {transfer.done}, not {expected.hex()}")
        transfer.done += len(expected)

    def _fault(self, transfer: _Transfer, words: str) -> Mismatch:
        return Mismatch(f"{transfer.progress.operation.place}: {self.stream.name} {words}")


class Exchange:
    """The queues of all streams."""

    def __init__(self, bench: Bench, streams: Mapping[str, Stream], timeout_cycles: int) -> None:
        self.bench = bench
        self._timeout_cycles = timeout_cycles
        self._ends = {name: _Source(each) if each.is_input else _Sink(each) for name, each in streams.items()}
        self._open: deque[Progress] = deque()
        self._holding: Progress | None = None

    def queue(self, operation: Operation) -> Progress:
        packets = [(name, each) for name, listed in (operation.sent | operation.expected).items() for each in listed]
        progress = Progress(operation, len(packets))
        for name, packet in packets:
            self._ends[name].waiting.append(_Transfer(packet, progress))
        self._open.append(progress)
        return progress

    def run_until(
        self, progress: Progress, stalls: random.Random | None = None, more: Iterable[Operation] = ()
    ) -> None:
        """Take cycles until that operation has ended. An input that runs dry meanwhile is fed from `more`."""
        more = iter(more)
        quiet_cycles = 0
        while progress.ended is None:
            has_input = any(end.waiting for end in self._ends.values() if end.stream.is_input)
            if not has_input and (following := next(more, None)):
                self.queue(following)
            oldest = self._open[0]
            quiet_cycles = 0 if self._step(stalls) else quiet_cycles + 1
            if quiet_cycles > self._timeout_cycles:
                owing = [name for name, end in self._ends.items() if end.waiting and end.waiting[0].progress is oldest]
                words = f"nothing has moved on {' or '.join(owing)} for {self._timeout_cycles:,} cycles"
                raise Mismatch(f"{oldest.operation.place}: {words} (`model.timeout_cycles`)")

    def _step(self, stalls: random.Random | None) -> bool:
        """One cycle. Returns whether the oldest operation came further."""
        oldest = self._open[0]
        cycle = self.bench.cycle
        inputs = {} if oldest is self._holding else dict(oldest.operation.held)
        self._holding = oldest
        for end in self._ends.values():
            inputs |= end.inputs(stalls is not None and stalls.random() < STALL_CHANCE)
        outputs = self.bench.step(**inputs)
        moved = [progress for end in self._ends.values() if (progress := end.advance(outputs))]
        for progress in moved:
            if progress.started is None:
                progress.started = cycle
        while self._open and not self._open[0].packets_left:
            ended = self._open.popleft()
            ended.ended = cycle
            for port, value in ended.operation.shown.items():
                self.bench.expect(outputs[port], value, f"{ended.operation.place}: {port}")
        return any(progress is oldest for progress in moved)
