"""The masked designs on their plain values."""


def masked_and(a: int, b: int) -> int:
    return a & b


def chi(x: int) -> int:
    """Keccak's chi on one row of five bits, as in section 3.2.4 of FIPS 202."""
    bit = [x >> n & 1 for n in range(5)]
    return sum((bit[n] ^ (1 - bit[(n + 1) % 5]) & bit[(n + 2) % 5]) << n for n in range(5))
