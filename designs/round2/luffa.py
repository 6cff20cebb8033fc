"""Reference model of Luffa-256, version 2. The state is three lanes of eight words. The IV is as in sphlib 3.0."""

import struct
from collections.abc import Sequence

BLOCK_BYTES = 32
STEPS = 8
IV = (
    (0x6D251E69, 0x44B051E0, 0x4EAA6FB4, 0xDBF78465, 0x6E292011, 0x90152DF4, 0xEE058139, 0xDEF610BB),
    (0xC3B44B95, 0xD9D2F256, 0x70EEE9A0, 0xDE099FA3, 0x5D9B0557, 0x8FC944B3, 0xCF1CCF0E, 0x746CD581),
    (0xF7EFC89D, 0x5DBA5781, 0x04016CE5, 0xAD659C05, 0x0306194F, 0x666D1836, 0x24AA230A, 0x8B264AE7),
)
SBOX = (13, 14, 0, 1, 5, 10, 7, 6, 11, 3, 9, 12, 15, 8, 2, 4)
CRUMBS = ((0, 1, 2, 3), (5, 6, 7, 4))
"""The words that give an S-box its bits, from the least significant."""

_SEEDS = (0x181CCA53380CDE06, 0x5B6F0876F16F8594, 0x7E106CE938979CB0)
_FEEDBACK = 0x1C4D6496C55C61C8D


def _step_constants(register: int) -> list[tuple[int, int]]:
    """For words 0 and 4 in each step, from a shift register whose halves swap after each shift."""
    words = []
    for _ in range(2 * STEPS):
        register = min(register << 1, register << 1 ^ _FEEDBACK)
        left, right = divmod(register, 2**32)
        words.append(left)
        register = right << 32 | left
    return list(zip(words[::2], words[1::2], strict=True))


CONSTANTS = [_step_constants(seed) for seed in _SEEDS]


def _rotate(word: int, places: int) -> int:
    return (word << places | word >> 32 - places) % 2**32


def _add(x: Sequence[int], y: Sequence[int]) -> list[int]:
    return [a ^ b for a, b in zip(x, y, strict=True)]


def _double(lane: Sequence[int]) -> list[int]:
    """Times x, modulo x^8 + x^4 + x^3 + x + 1."""
    top = lane[7]
    return _add([0, *lane[:7]], [top, top, 0, top, top, 0, 0, 0])


def _sub_crumb(words: list[int]) -> list[int]:
    columns_with = [2**32 - 1]  # by value, the mask of the bit columns that hold it
    for word in words:
        columns_with = [mask & ~word for mask in columns_with] + [mask & word for mask in columns_with]
    return [sum(mask for mask, value in zip(columns_with, SBOX, strict=True) if value >> bit & 1) for bit in range(4)]


def _mix_word(left: int, right: int) -> tuple[int, int]:
    right ^= left
    left = _rotate(left, 2) ^ right
    right = _rotate(right, 14) ^ left
    return _rotate(left, 10) ^ right, _rotate(right, 1)


def _permute(number: int, lane: list[int]) -> list[int]:
    lane = lane[:4] + [_rotate(word, number) for word in lane[4:]]
    for first, second in CONSTANTS[number]:
        for places in CRUMBS:
            for place, word in zip(places, _sub_crumb([lane[place] for place in places]), strict=True):
                lane[place] = word
        for place in range(4):
            lane[place], lane[place + 4] = _mix_word(lane[place], lane[place + 4])
        lane[0] ^= first
        lane[4] ^= second
    return lane


def _sum(lanes: Sequence[Sequence[int]]) -> list[int]:
    return _add(_add(lanes[0], lanes[1]), lanes[2])


def pad(message: bytes) -> bytes:
    return message + b"\x80" + bytes((-1 - len(message)) % BLOCK_BYTES)


def digest(message: bytes) -> bytes:
    lanes = [list(lane) for lane in IV]
    blank_block = bytes(BLOCK_BYTES)
    for block in struct.iter_unpack(">8I", pad(message) + blank_block):
        feedback, injected = _double(_sum(lanes)), list(block)
        for number in range(3):
            lanes[number] = _permute(number, _add(_add(lanes[number], feedback), injected))
            injected = _double(injected)
    return struct.pack(">8I", *_sum(lanes))
