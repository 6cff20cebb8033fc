"""Reference model of Blue Midnight Wish, BMW-256, with the tweak of round 2. Its tables are as in sphlib 3.0."""

import struct
from collections.abc import Sequence

BLOCK_BYTES = 64
IV = struct.unpack(">16I", bytes(range(0x40, 0x80)))
FINAL_CHAIN = [0xAAAAAAA0 + place for place in range(16)]
CONSTANTS = [number * 0x05555555 for number in range(16, 32)]

_SUMS = """
    +5 -7 +10 +13 +14    +6 -8 +11 +14 -15    +0 +7 +9 -12 +15    +0 -1 +8 -10 +13
    +1 +2 +9 -11 -14     +3 -2 +10 -12 +15    +4 -0 -3 -11 +13    +1 -4 -5 -12 -14
    +2 -5 -6 +13 -15     +0 -3 +6 -7 +14      +8 -1 -4 -7 +15     +8 -0 -2 -5 +9
    +1 +3 -6 -9 +10      +2 +4 +7 +10 +11     +3 -5 +8 -11 -12    +12 -4 -6 -9 +13
"""
_TERMS = [(term[0], int(term[1:])) for term in _SUMS.split()]
SUMS = [_TERMS[at : at + 5] for at in range(0, 80, 5)]
"""For each word W of f0: the signs and places of the five words of M xor H that it sums."""

DIFFUSIONS = ((1, 3, 4, 19), (1, 2, 8, 23), (2, 1, 12, 25), (2, 2, 15, 29))
"""s0 to s3: a shift right, a shift left and two rotations."""
ROTATIONS = (0, 3, 0, 7, 0, 13, 0, 16, 0, 19, 0, 23, 0, 27)
"""Of the first 14 words that expand2 sums."""

# The shifts of f2, to the left where positive.
XH_SHIFTS = (5, -7, -5, -1, -3, 6, -4, -11)
Q_SHIFTS = (-5, 8, 5, 5, 0, -6, 6, 2)
XL_SHIFTS = (8, -6, 6, 4, -3, -4, -7, -2)


def _rotate(word: int, places: int) -> int:
    return (word << places | word >> 32 - places) % 2**32


def _shift(word: int, places: int) -> int:
    return (word << places) % 2**32 if places > 0 else word >> -places


def _s(number: int, word: int) -> int:
    if number >= 4:
        return word ^ word >> number - 3
    right, left, first, second = DIFFUSIONS[number]
    return word >> right ^ _shift(word, left) ^ _rotate(word, first) ^ _rotate(word, second)


def _f0(chain: Sequence[int], block: Sequence[int]) -> list[int]:
    pipe = []
    for number, terms in enumerate(SUMS):
        total = sum((1 if sign == "+" else -1) * (block[place] ^ chain[place]) for sign, place in terms)
        pipe.append((_s(number % 5, total % 2**32) + chain[(number + 1) % 16]) % 2**32)
    return pipe


def _f1(chain: Sequence[int], block: Sequence[int], first_half: list[int]) -> list[int]:
    pipe = list(first_half)
    turned = [_rotate(word, place + 1) for place, word in enumerate(block)]
    for number, constant in enumerate(CONSTANTS):
        window = pipe[number:]
        if number < 2:
            terms = [_s((place + 1) % 4, word) for place, word in enumerate(window)]
        else:
            terms = [*map(_rotate, window, ROTATIONS), _s(4, window[14]), _s(5, window[15])]
        element = turned[number] + turned[(number + 3) % 16] - turned[(number + 10) % 16] + constant
        pipe.append((sum(terms) + (element ^ chain[(number + 7) % 16])) % 2**32)
    return pipe


def _f2(block: Sequence[int], pipe: list[int]) -> list[int]:
    xl = xh = 0
    for place in range(16, 24):
        xl ^= pipe[place]
        xh ^= pipe[place] ^ pipe[place + 8]
    chain = []
    for n in range(8):
        shifted = _shift(xh, XH_SHIFTS[n]) ^ _shift(pipe[16 + n], Q_SHIFTS[n]) ^ block[n]
        chain.append((shifted + (xl ^ pipe[24 + n] ^ pipe[n])) % 2**32)
    for n in range(8):
        shifted = _shift(xl, XL_SHIFTS[n]) ^ pipe[16 + (n + 7) % 8] ^ pipe[8 + n]
        chain.append((_rotate(chain[(n + 4) % 8], 9 + n) + (xh ^ pipe[24 + n] ^ block[8 + n]) + shifted) % 2**32)
    return chain


def _compress(chain: Sequence[int], block: Sequence[int]) -> list[int]:
    return _f2(block, _f1(chain, block, _f0(chain, block)))


def pad(message: bytes) -> bytes:
    return message + b"\x80" + bytes((55 - len(message)) % BLOCK_BYTES) + (8 * len(message)).to_bytes(8, "little")


def digest(message: bytes) -> bytes:
    chain = list(IV)
    for block in struct.iter_unpack("<16I", pad(message)):
        chain = _compress(chain, block)
    return struct.pack("<8I", *_compress(FINAL_CHAIN, chain)[8:])
