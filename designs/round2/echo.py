"""Reference model of ECHO-256, with no salt. Word 4c + r, of 128 bits, is in column c and row r."""

from aes_round import aes_round
from gf256 import multiply

BLOCK_BYTES = 192
ROUNDS = 8
_DOUBLES = bytes(multiply(byte, 2) for byte in range(256))


def _double(word: int) -> int:
    return int.from_bytes(word.to_bytes(16).translate(_DOUBLES))


def _mix(column: list[int]) -> list[int]:
    total = column[0] ^ column[1] ^ column[2] ^ column[3]
    return [word ^ total ^ _double(word ^ column[(row + 1) % 4]) for row, word in enumerate(column)]


def _compress(chain: list[int], block: bytes, counter: int) -> list[int]:
    before = chain + [int.from_bytes(block[at : at + 16], "little") for at in range(0, BLOCK_BYTES, 16)]
    state = before
    for number in range(ROUNDS):
        state = [aes_round(aes_round(word) ^ counter + 16 * number + place) for place, word in enumerate(state)]
        shifted = [state[(place + 4 * (place % 4)) % 16] for place in range(16)]
        state = [word for at in range(0, 16, 4) for word in _mix(shifted[at : at + 4])]
    folded = [0] * 4
    for place in range(16):
        folded[place % 4] ^= before[place] ^ state[place]
    return folded


def pad(message: bytes) -> bytes:
    trailer = (256).to_bytes(2, "little") + (8 * len(message)).to_bytes(16, "little")
    return message + b"\x80" + bytes((-1 - len(trailer) - len(message)) % BLOCK_BYTES) + trailer


def digest(message: bytes) -> bytes:
    chain, padded = [256] * 4, pad(message)
    for at in range(0, len(padded), BLOCK_BYTES):
        counter = 8 * min(at + BLOCK_BYTES, len(message)) if at < len(message) else 0
        chain = _compress(chain, padded[at : at + BLOCK_BYTES], counter)
    return (chain[1] << 128 | chain[0]).to_bytes(32, "little")
