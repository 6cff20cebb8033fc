"""Reference model of CubeHash16/32-256 as in round 2 of the SHA-3 competition: 160 initial and 160 final rounds."""

import struct

BLOCK_BYTES = 32
ROUNDS = 16
OUTER_ROUNDS = 10 * ROUNDS
HALF_ROUNDS = ((7, 8, 2), (11, 4, 1))
"""The rotation of the lower 16 words, the index bit that swaps them, and the index bit that swaps the upper 16."""


def _rotate(word: int, places: int) -> int:
    return (word << places | word >> 32 - places) % 2**32


def _permute(state: list[int], rounds: int) -> list[int]:
    lower, upper = state[:16], state[16:]
    for rotation, lower_swap, upper_swap in HALF_ROUNDS * rounds:
        sums = [(x + y) % 2**32 for x, y in zip(lower, upper, strict=True)]
        lower = [_rotate(lower[place ^ lower_swap], rotation) ^ sums[place] for place in range(16)]
        upper = [sums[place ^ upper_swap] for place in range(16)]
    return lower + upper


IV = _permute([32, BLOCK_BYTES, ROUNDS] + [0] * 29, OUTER_ROUNDS)


def pad(message: bytes) -> bytes:
    return message + b"\x80" + bytes((-1 - len(message)) % BLOCK_BYTES)


def digest(message: bytes) -> bytes:
    state = list(IV)
    for block in struct.iter_unpack("<8I", pad(message)):
        for place, word in enumerate(block):
            state[place] ^= word
        state = _permute(state, ROUNDS)
    state[31] ^= 1
    return struct.pack("<8I", *_permute(state, OUTER_ROUNDS)[:8])
