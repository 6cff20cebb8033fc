"""A round of AES without its key, as ECHO and SHAvite-3 use it. A block's first byte is the least significant."""

from gf256 import SBOX, multiply


def _column_of(byte: int, row: int) -> int:
    """What a byte in that row adds to its column, through SubBytes and MixColumns."""
    return int.from_bytes([multiply(SBOX[byte], (2, 3, 1, 1)[(row - out) % 4]) for out in range(4)], "little")


_COLUMNS = [[_column_of(byte, row) for byte in range(256)] for row in range(4)]


def aes_round(block: int) -> int:
    result = 0
    for place, byte in enumerate(block.to_bytes(16, "little")):
        column, row = divmod(place, 4)
        result ^= _COLUMNS[row][byte] << 32 * ((column - row) % 4)
    return result
