"""Reference model of SHAvite-3-256 with the tweak of round 2, and no salt. Word 0 is the least significant.

It follows the specification. The code and known answers submitted in 2009 had the bytes of AES in another order.
"""

import struct

from aes_round import aes_round

BLOCK_BYTES = 64
ROUNDS = 12


def _join(words: list[int]) -> int:
    return sum(word << 32 * place for place, word in enumerate(words))


def _round_keys(block: bytes, counter: int) -> list[int]:
    """The 36 keys of 128 bits."""
    high, low = divmod(counter, 2**32)
    not_high, not_low = high ^ 0xFFFFFFFF, low ^ 0xFFFFFFFF
    added = {16: low, 17: not_high, 57: high, 58: not_low, 86: high, 87: not_low, 124: low, 127: not_high}
    words = list(struct.unpack("<16I", block))
    for _ in range(4):
        for _ in range(4):
            mixed = aes_round(_join([*words[-15:-12], words[-16]]))
            for word in struct.unpack("<4I", mixed.to_bytes(16, "little")):
                words.append(word ^ words[-4] ^ added.get(len(words), 0))
        for _ in range(16):
            words.append(words[-16] ^ words[-3])
    return [_join(words[at : at + 4]) for at in range(0, len(words), 4)]


def _compress(chain: int, block: bytes, counter: int) -> int:
    keys = _round_keys(block, counter)
    right, left = divmod(chain, 2**128)
    for number in range(ROUNDS):
        mixed = right
        for key in keys[3 * number : 3 * number + 3]:
            mixed = aes_round(mixed ^ key)
        left, right = right, left ^ mixed
    return chain ^ (right << 128 | left)


IV = _compress(_compress(0, bytes(BLOCK_BYTES), 0), (256).to_bytes(BLOCK_BYTES, "little"), 0)


def pad(message: bytes) -> bytes:
    trailer = struct.pack("<QH", 8 * len(message), 256)
    return message + b"\x80" + bytes((-1 - len(trailer) - len(message)) % BLOCK_BYTES) + trailer


def digest(message: bytes) -> bytes:
    chain, padded = IV, pad(message)
    for at in range(0, len(padded), BLOCK_BYTES):
        counter = 8 * min(at + BLOCK_BYTES, len(message)) if at < len(message) else 0
        chain = _compress(chain, padded[at : at + BLOCK_BYTES], counter)
    return chain.to_bytes(32, "little")
