"""Reference model of Fugue-256 as in round 2, not Fugue 2.0. The state is 30 columns; row 0 is the most significant."""

import struct

from gf256 import SBOX, multiply

BLOCK_BYTES = 4
_CIRCULANT = (1, 4, 7, 1)


def _super_mix(byte: int, column: int, row: int) -> int:
    """What one byte adds to the four columns."""
    mixed = bytearray(16)
    for other in range(4):
        product = multiply(byte, _CIRCULANT[(row - other) % 4])
        mixed[4 * ((column - other) % 4) + other] ^= product
        if column != row:
            mixed[4 * ((other - row) % 4) + row] ^= product
    return int.from_bytes(mixed)


_SHARES = [[_super_mix(byte, *divmod(place, 4)) for byte in SBOX] for place in range(16)]


def _smix(state: list[int]) -> list[int]:
    mixed = 0
    for shares, byte in zip(_SHARES, struct.pack(">4I", *state[:4]), strict=True):
        mixed ^= shares[byte]
    return [*struct.unpack(">4I", mixed.to_bytes(16)), *state[4:]]


def _turned(state: list[int], columns: int) -> list[int]:
    return state[-columns:] + state[:-columns]


def _sub_round(state: list[int]) -> list[int]:
    """ROR3, CMIX and SMIX."""
    state = _turned(state, 3)
    for column in range(3):
        state[column] ^= state[column + 4]
        state[column + 15] ^= state[column + 4]
    return _smix(state)


def _spread(state: list[int], far: int) -> list[int]:
    """Column 0 is added to column 4 and to a far one."""
    return [word ^ state[0] if column in (4, far) else word for column, word in enumerate(state)]


def _hash(iv: list[int], padded: bytes) -> list[int]:
    state = [0] * 22 + iv
    for (word,) in struct.iter_unpack(">I", padded):
        state[10] ^= state[0]
        state[0] = word
        state[8] ^= word
        state[1] ^= state[24]
        state = _sub_round(_sub_round(state))
    for _ in range(10):
        state = _sub_round(state)
    for _ in range(13):
        state = _smix(_turned(_spread(state, 15), 15))
        state = _smix(_turned(_spread(state, 16), 14))
    state = _spread(state, 15)
    return state[1:5] + state[15:19]


IV = _hash([0] * 8, (256).to_bytes(4))


def pad(message: bytes) -> bytes:
    return message + bytes(-len(message) % BLOCK_BYTES) + (8 * len(message)).to_bytes(8)


def digest(message: bytes) -> bytes:
    return struct.pack(">8I", *_hash(IV, pad(message)))
