"""Drives any hash core through the init/load/fetch/ack interface, checks its digests and counts its cycles."""

import importlib
import json
import struct
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from random import Random
from types import ModuleType
from typing import Any

TIMEOUT_CYCLES = 1000
DIGEST_WORDS = 16
LAST_BLOCK = 0x8000
MEASURED_BLOCKS = 4
"""Short messages are repeated until power has been measured over about this many blocks."""


@dataclass
class Host:
    """The other end of the bus. With `pauses`, it idles now and then with noise on the data lines."""

    bench: Any
    rng: Random
    model: ModuleType
    header: bool
    pauses: bool = False

    def blocks(self, message: bytes) -> list[list[int]]:
        """The words of each block."""
        size, padded = self.model.BLOCK_BYTES, self.model.pad(message)
        blocks = [list(words) for words in struct.iter_unpack(f">{size // 2}H", padded)]
        for number, words in enumerate(blocks if self.header else []):
            words.insert(0, len(message[size * number :][:size]) | LAST_BLOCK * (number == len(blocks) - 1))
        return blocks

    def step(self, **inputs: int) -> Any:
        return self.bench.step(**{"init_i": 0, "load_i": 0, "fetch_i": 0} | inputs)

    def request(self, **inputs: int) -> Any:
        """Hold a request until it is acknowledged."""
        while self.pauses and self.rng.random() < 0.2:
            self.bench.expect(self.step(data_i=self.rng.getrandbits(16))["ack_o"], 0, "ack_o with no request")
        for _ in range(TIMEOUT_CYCLES):
            if (outputs := self.step(**inputs))["ack_o"]:
                return outputs
        raise AssertionError(f"no acknowledgement within {TIMEOUT_CYCLES} cycles")

    def load(self, words: list[int]) -> list[int]:
        """Returns the cycle that follows each word's."""
        cycles = []
        for word in words:
            self.request(load_i=1, data_i=word)
            cycles.append(self.bench.cycle)
        return cycles

    def check(self, message: bytes) -> list[list[int]]:
        """Hash a message. Returns what `load` does, for each block."""
        self.step(init_i=1)
        cycles = [self.load(words) for words in self.blocks(message)]
        self.check_digest(message)
        return cycles

    def check_digest(self, message: bytes) -> None:
        digest = b"".join(self.request(fetch_i=1)["data_o"].to_bytes(2) for _ in range(DIGEST_WORDS))
        self.bench.expect(digest, self.model.digest(message), f"the digest of a message of {len(message)} bytes")


def drive(
    bench: Any, rng: Random, *, algorithm: str, header: bool, count_interface: bool, message_bytes: int | None = None
) -> dict[str, float]:
    """Cycles and power are those of the core, or with `count_interface` also of the bus.

    They are for a whole message of `message_bytes`, or else for one block of a long message.
    """
    host = Host(bench, rng, importlib.import_module(algorithm), header)
    if message_bytes is None:
        return _long_message(host, algorithm, count_interface)
    if type(message_bytes) is not int or message_bytes < 1:
        raise ValueError(f"message_bytes must be a whole number from 1 up, not {message_bytes!r}")
    return _whole_messages(host, message_bytes, count_interface)


def _whole_messages(host: Host, message_bytes: int, count_interface: bool) -> dict[str, float]:
    """From `init_i` to the digest's last word, with the padding and any output transformation."""
    bench = host.bench
    first, second, *_ = host.check(host.rng.randbytes(host.model.BLOCK_BYTES + 1))
    block_cycles = second[0] - first[-1] - 1
    blocks = len(host.blocks(bytes(message_bytes)))
    last_loaded = host.check(host.rng.randbytes(message_bytes))[-1][-1]
    output_cycles = bench.cycle - last_loaded - block_cycles - 1 - DIGEST_WORDS

    on_the_bus = nullcontext if count_interface else bench.idle
    messages = max(1, MEASURED_BLOCKS // blocks)
    bench.measure_from_here()
    start = bench.cycle
    for _ in range(messages):
        message = host.rng.randbytes(message_bytes)
        with on_the_bus():
            host.step(init_i=1)
        for words in host.blocks(message):
            with on_the_bus():
                host.load(words)
            for _ in range(block_cycles):
                host.step()
        with on_the_bus():
            host.step(fetch_i=1)  # the first cycle of a fetch only closes the message
        for _ in range(output_cycles):
            bench.expect(host.step(fetch_i=1)["ack_o"], 0, "ack_o during the output transformation")
        with on_the_bus():
            host.check_digest(message)

    total = (bench.cycle - start) / messages
    core = blocks * block_cycles + output_cycles
    cycles = total if count_interface else core
    return {
        "bits": 8 * message_bytes,
        "cycles": cycles,
        "latency_cycles": cycles,
        "core_cycles": core,
        "interface_cycles": total - core,
    }


def _long_message(host: Host, algorithm: str, count_interface: bool) -> dict[str, float]:
    """Check known answers and the corners of the protocol, then measure one block."""
    bench, rng, model = host.bench, host.rng, host.model
    size = model.BLOCK_BYTES

    for answer in json.loads(Path(__file__).with_name("digests.json").read_bytes())[algorithm]["vectors"]:
        message = bytes.fromhex(answer["message"])
        bench.expect(model.digest(message), bytes.fromhex(answer["digest"]), "the model's own digest of a known answer")
        host.check(message)

    # init_i ends a message in the middle of the core's work, and leaves nothing of it behind.
    host.step(init_i=1)
    host.load(host.blocks(rng.randbytes(size))[0])
    for _ in range(5):
        host.step()
    host.pauses = True
    host.check(rng.randbytes(size))
    host.pauses = False

    message = rng.randbytes(2 * size + size // 2 + 1)
    first, second, *_ = host.check(message)
    core, interface = second[0] - first[-1] - 1, second[-1] - second[0] + 1

    # Power is measured on that message's second block again, from a chain value that is already random.
    blocks = host.blocks(message)
    host.step(init_i=1)
    host.load(blocks[0])
    for _ in range(core):
        host.step()
    if count_interface:
        bench.measure_from_here()
    host.load(blocks[1])
    if not count_interface:
        bench.measure_from_here()
    for _ in range(core):
        host.step()
    return {
        "cycles": core + interface * count_interface,
        "latency_cycles": core + interface * count_interface,
        "core_cycles": core,
        "interface_cycles": interface,
    }
