"""Reference model of Shabal-256, with (p, r) = (3, 12)."""

import struct
from collections.abc import Sequence
from typing import NamedTuple

BLOCK_BYTES = 64
FINAL_ROUNDS = 3
ADDED_TO_A = [[(place + 12 * turn + 3) % 16 for turn in range(3)] for place in range(12)]
"""For each word of A, the words of C that the permutation adds to it at its end."""


class State(NamedTuple):
    """Just after the 48 steps on the block `m`. The additions to A and the swap of B and C begin the next round."""

    a: list[int]
    b: list[int]
    c: list[int]
    m: Sequence[int]


def _rotate(word: int, places: int) -> int:
    return (word << places | word >> 32 - places) % 2**32


def _round(before: State, block: Sequence[int], counter: int) -> State:
    a = [(before.a[place] + sum(before.c[n] for n in added)) % 2**32 for place, added in enumerate(ADDED_TO_A)]
    b = [_rotate((before.c[place] - before.m[place] + block[place]) % 2**32, 17) for place in range(16)]
    c = before.b
    a[0] ^= counter % 2**32
    a[1] ^= (counter >> 32) % 2**32
    for step in range(48):
        i, j = step % 16, step % 12
        mixed = 3 * (a[j] ^ 5 * _rotate(a[j - 1], 15) ^ c[(8 - i) % 16]) % 2**32
        a[j] = mixed ^ b[(i + 13) % 16] ^ (b[(i + 9) % 16] & ~b[(i + 6) % 16]) ^ block[i]
        b[i] = _rotate(b[i], 1) ^ a[j] ^ 0xFFFFFFFF
    return State(a, b, c, block)


# Two blocks of the words 256 to 287 precede every message, with the counters -1 and 0.
_ZERO = State([0] * 12, [0] * 16, [0] * 16, [0] * 16)
IV = _round(_round(_ZERO, range(256, 272), -1), range(272, 288), 0)


def pad(message: bytes) -> bytes:
    return message + b"\x80" + bytes((-1 - len(message)) % BLOCK_BYTES)


def digest(message: bytes) -> bytes:
    blocks = list(struct.iter_unpack("<16I", pad(message)))
    state = IV
    for counter, block in enumerate(blocks, 1):
        state = _round(state, block, counter)
    for _ in range(FINAL_ROUNDS):
        state = _round(state, blocks[-1], len(blocks))
    return struct.pack("<8I", *state.b[8:])
