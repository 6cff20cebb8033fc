"""Reference model of Hamsi-256. The state is four rows of four words. Its tables are as in sphlib 3.0."""

import struct

BLOCK_BYTES = 4
ROUNDS, FINAL_ROUNDS = 3, 6
IV = struct.unpack(">8I", b"versiteit Leuven, Departement El")
SBOX = (8, 6, 7, 9, 3, 12, 10, 15, 13, 1, 14, 4, 0, 11, 5, 2)
LAYOUT = (0, 1, 8, 9, 10, 11, 2, 3, 4, 5, 12, 13, 14, 15, 6, 7)
"""The state's words, of which 0 to 7 are the expanded block and 8 to 15 the chain value."""
KEPT = (0, 1, 2, 3, 8, 9, 10, 11)
"""The words that are added to the chain value."""
DIAGONALS = [[4 * row + (column + row) % 4 for row in range(4)] for column in range(4)]

_HALVES = "ab cd bc ad bc da ca db cd ab ad bc da bc db ca"


def _constants(*halves: int) -> list[int]:
    """Both sets of round constants arrange four half words in the same way."""
    named = dict(zip("abcd", halves, strict=True))
    return [named[high] << 16 | named[low] for high, low in _HALVES.split()]


ALPHA = _constants(0xFF00, 0xF0F0, 0xCCCC, 0xAAAA)
FINAL_ALPHA = _constants(0xCAF9, 0x639C, 0x0FF0, 0xF9C0)

_GENERATOR = (
    0x749510005A2B467E88FD1D2B1EE68292CBA9000090273769BBDCF407D0F4AF61,
    0xE92A2000B4578CFC11FA3A573DC9052497530000204F6ED377B9E80FA1EC5EC1,
    0x121B40005B17D9E88DFACFABCE36CC72E65700004BB33A25848598BA1041003E,
    0xE4788000859673C1B5FB245229CC5EDF045F00009C4A93C962FC79D0731EBDC2,
    0xB7A401008A1F31D88589D8ABE6C46464734C0000956FA7D6A29D12976EE56854,
    0xA7B802001F12843360E5F9F29E147576EE260000124B683E80C2D68F3BF3AB2C,
    0x8F3E04000D9DC8776FC548E1898D2CD614BD00002FBA37FF6A72E5BB247FEBE6,
    0xDE320800288350FE71852AC7A6BF9F96E18B00005459887DBF1283D31B666A73,
    0x515C001040F372FBFCE72602715750612E39000064DD66893CD406FCB1F490BC,
    0xA2B8002081E7E5F6F9CE4C04E2AFA0C05C720000C9BACD1279A90DF963E92178,
    0x4DCE00403B5BEC7E36656BA823633A0578AB0000A0CD5A345D5CA0F7727784CB,
    0x5BD20080450F18ECC2C46C55F362B23339A600004AB753EBD14E094BB772B42B,
    0xC04E000133B9C010AE0EBB05B5A4C63BC8F100000B2DE7826BF648A4539CBDBF,
    0x882300025FE7A7B399E585AA8D75F7F151AC000025E30F1479E22A4C1298BD46,
    0xD00800048C768F779DC5B050AF4A29DA6BA9000040EBF9AA98321C3D76ACC733,
    0xA8AE00082079397DFE739301B8A92831171C0000B26E33449E6A837E58F8485F,
)
"""Of the [128, 16, 70] code over GF(4). A row has one bit of each symbol in its upper half, and one in its lower."""


def _code_word(bit: int) -> int:
    """For one bit of a block, whose bit 0 is the last byte's least significant."""
    row = _GENERATOR[4 * (3 - bit // 8) + bit % 8 // 2]
    upper, lower = divmod(row, 2**128)
    return lower << 128 | upper ^ lower if bit % 2 else row


CODE_WORDS = [_code_word(bit) for bit in range(32)]
EXPANSION = [sum((word >> place & 1) << bit for bit, word in enumerate(CODE_WORDS)) for place in range(256)]
"""For each bit of the expanded block, the mask of the block's bits whose sum it is."""


def _rotate(word: int, places: int) -> int:
    return (word << places | word >> 32 - places) % 2**32


def _substitute(words: list[int]) -> list[int]:
    columns_with = [2**32 - 1]  # by value, the mask of the bit columns that hold it
    for word in words:
        columns_with = [mask & ~word for mask in columns_with] + [mask & word for mask in columns_with]
    return [sum(mask for mask, value in zip(columns_with, SBOX, strict=True) if value >> bit & 1) for bit in range(4)]


def _diffuse(a: int, b: int, c: int, d: int) -> tuple[int, int, int, int]:
    a, c = _rotate(a, 13), _rotate(c, 3)
    b, d = _rotate(b ^ a ^ c, 1), _rotate(d ^ c ^ (a << 3) % 2**32, 7)
    return _rotate(a ^ b ^ d, 5), b, _rotate(c ^ d ^ (b << 7) % 2**32, 22), d


def _compress(chain: list[int], block: int, alpha: list[int], rounds: int) -> list[int]:
    expanded = 0
    for bit, code_word in enumerate(CODE_WORDS):
        if block >> bit & 1:
            expanded ^= code_word
    words = [*struct.unpack(">8I", expanded.to_bytes(32)), *chain]
    state = [words[source] for source in LAYOUT]
    for number in range(rounds):
        state = [word ^ constant for word, constant in zip(state, alpha, strict=True)]
        state[1] ^= number
        for column in range(4):
            state[column::4] = _substitute(state[column::4])
        for places in DIAGONALS:
            for place, word in zip(places, _diffuse(*(state[place] for place in places)), strict=True):
                state[place] = word
    return [word ^ state[place] for word, place in zip(chain, KEPT, strict=True)]


def pad(message: bytes) -> bytes:
    return message + b"\x80" + bytes((-1 - len(message)) % BLOCK_BYTES) + (8 * len(message)).to_bytes(8)


def digest(message: bytes) -> bytes:
    *blocks, last = (word for (word,) in struct.iter_unpack(">I", pad(message)))
    chain = list(IV)
    for block in blocks:
        chain = _compress(chain, block, ALPHA, ROUNDS)
    return struct.pack(">8I", *_compress(chain, last, FINAL_ALPHA, FINAL_ROUNDS))
