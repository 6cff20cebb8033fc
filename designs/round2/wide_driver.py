"""Drives a hash core on a bus of any width, with or without overlap, checks its digests and counts its cycles."""

import importlib
import json
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any

from hash_driver import LAST_BLOCK, Host

DIGEST_BITS = 256
MEASURED_BYTES = 64
"""Power is measured over at least this much of a long message."""
MEASURED_MESSAGES = 2


@dataclass
class WideHost(Host):
    @property
    def word_bytes(self) -> int:
        return self.bench.width("data_i") // 8

    def blocks(self, message: bytes) -> list[list[int]]:
        size, padded = self.model.BLOCK_BYTES, self.model.pad(message)
        blocks = []
        for start in range(0, len(padded), size):
            places = range(start, start + size, self.word_bytes)
            words = [int.from_bytes(padded[at : at + self.word_bytes]) for at in places]
            if self.header:
                mark = LAST_BLOCK if start + size == len(padded) else 0
                words.insert(0, len(message[start : start + size]) | mark)
            blocks.append(words)
        return blocks

    def check_digest(self, message: bytes) -> None:
        words = [self.request(fetch_i=1)["data_o"] for _ in range(DIGEST_BITS // 8 // self.word_bytes)]
        digest = b"".join(word.to_bytes(self.word_bytes) for word in words)
        self.bench.expect(digest, self.model.digest(message), f"the digest of a message of {len(message)} bytes")

    def wait(self, cycles: int) -> None:
        for _ in range(cycles):
            self.step()

    def random_blocks(self, count: int) -> list[list[int]]:
        """The beginning of a long message."""
        return self.blocks(self.rng.randbytes(count * self.model.BLOCK_BYTES + 1))[:count]


@dataclass(frozen=True)
class Timing:
    """In cycles."""

    handover: int
    """From a block's last word to the datapath's first cycle."""
    block: int
    output: int
    """Of the output transformation."""


def drive(
    bench: Any,
    rng: Random,
    *,
    algorithm: str,
    header: bool,
    overlap: bool,
    rereads_block: bool,
    count_interface: bool,
    message_bytes: int | None = None,
) -> dict[str, float]:
    """Cycles and power are those of the core, or with `count_interface` also of the bus.

    They are for a whole message of `message_bytes`, or else for one block of a long message.
    """
    if message_bytes is not None and (type(message_bytes) is not int or message_bytes < 1):
        raise ValueError(f"message_bytes must be a whole number from 1 up, not {message_bytes!r}")
    host = WideHost(bench, rng, importlib.import_module(algorithm), header)
    timing = _time_the_core(host, handover=1 if overlap and rereads_block else 0)
    if message_bytes is not None:
        return _whole_messages(host, timing, message_bytes, count_interface)
    _check_known_answers(host, algorithm)
    _check_the_protocol(host)
    return _long_message(host, timing, count_interface)


def _time_the_core(host: WideHost, handover: int) -> Timing:
    """A fetch straight after a block waits for the block and the output transformation. A late one, only for that."""

    def cycles_to_fetch(pause: int) -> int:
        host.step(init_i=1)
        host.load(host.random_blocks(1)[0])
        host.wait(pause)
        start = host.bench.cycle
        host.request(fetch_i=1)
        return host.bench.cycle - start

    at_once = cycles_to_fetch(pause=0)
    late = cycles_to_fetch(pause=at_once)
    closing_and_first_word = 2
    return Timing(handover, block=at_once - late - handover, output=late - closing_and_first_word)


def _check_known_answers(host: WideHost, algorithm: str) -> None:
    (file,) = Path(__file__).parent.glob("*digests.json")
    for answer in json.loads(file.read_bytes())[algorithm]["vectors"]:
        message, expected = bytes.fromhex(answer["message"]), bytes.fromhex(answer["digest"])
        host.bench.expect(host.model.digest(message), expected, "the model's own digest of a known answer")
        host.check(message)


def _check_the_protocol(host: WideHost) -> None:
    """init_i ends a message in the middle of the core's work, and leaves nothing of it behind. The bus may pause."""
    host.step(init_i=1)
    for words in host.random_blocks(2):
        host.load(words)
    host.pauses = True
    host.check(host.rng.randbytes(host.model.BLOCK_BYTES))
    host.pauses = False


def _run_alone(host: WideHost, timing: Timing, words: list[int]) -> None:
    """Hash a block while the bus rests. Power leaves out the loading."""
    with host.bench.idle():
        host.load(words)
        host.wait(timing.handover)
    host.wait(timing.block)


def _long_message(host: WideHost, timing: Timing, count_interface: bool) -> dict[str, float]:
    size = host.model.BLOCK_BYTES
    *_, last_but_one, last = host.check(host.rng.randbytes(3 * size + size // 2 + 1))
    period = last[-1] - last_but_one[-1]

    # Two blocks make the chain value random and fill the buffer.
    first, second, *measured = host.random_blocks(2 + max(1, MEASURED_BYTES // size))
    host.step(init_i=1)
    if count_interface:
        host.load(first + second)
        host.bench.measure_from_here()
        for words in measured:
            host.load(words)
    else:
        _run_alone(host, timing, first)
        _run_alone(host, timing, second)
        host.bench.measure_from_here()
        for words in measured:
            _run_alone(host, timing, words)
    return {
        "cycles": period if count_interface else timing.block,
        "latency_cycles": timing.block + (len(first) + timing.handover if count_interface else 0),
        "core_cycles": timing.block,
        "interface_cycles": period - timing.block,
    }


def _whole_messages(host: WideHost, timing: Timing, message_bytes: int, count_interface: bool) -> dict[str, float]:
    """From `init_i` to the digest's last word, with the padding and any output transformation."""
    bench = host.bench
    start = bench.cycle
    blocks = len(host.check(host.rng.randbytes(message_bytes)))
    total = bench.cycle - start

    bench.measure_from_here()
    for _ in range(MEASURED_MESSAGES):
        message = host.rng.randbytes(message_bytes)
        if count_interface:
            host.check(message)
        else:
            _hash_alone(host, timing, message)

    core = blocks * timing.block + timing.output
    cycles = total if count_interface else core
    return {
        "bits": 8 * message_bytes,
        "cycles": cycles,
        "latency_cycles": cycles,
        "core_cycles": core,
        "interface_cycles": total - core,
    }


def _hash_alone(host: WideHost, timing: Timing, message: bytes) -> None:
    """Hash a message. Power leaves out the cycles in which the datapath rests."""
    bench = host.bench
    with bench.idle():
        host.step(init_i=1)
    for words in host.blocks(message):
        _run_alone(host, timing, words)
    with bench.idle():
        host.step(fetch_i=1)  # the first cycle of a fetch only closes the message
    for _ in range(timing.output):
        bench.expect(host.step(fetch_i=1)["ack_o"], 0, "ack_o during the output transformation")
    with bench.idle():
        host.check_digest(message)
