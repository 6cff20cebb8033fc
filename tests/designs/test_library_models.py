"""The Python models, against outside answers and their own definitions."""

import hashlib
import importlib
import json
import runpy
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

DESIGNS = Path(__file__).resolve().parents[2] / "designs"
HASHES = {
    "sha256": "sha-256",
    "blake": "blake-256",
    "groestl": "groestl-256",
    "jh": "jh-256",
    "keccak256": "keccak-256",
    "skein": "skein-512-256",
}
ROUND_2 = {
    "bmw": "bmw-256",
    "cubehash": "cubehash16-32-256",
    "echo": "echo-256",
    "fugue": "fugue-256",
    "hamsi": "hamsi-256",
    "luffa": "luffa-256",
    "shabal": "shabal-256",
    "shavite": "shavite-3-256",
}


@pytest.fixture(scope="module")
def model():
    """Imports a model by name, with its neighbours in reach as in a simulation's folder."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "dont_write_bytecode", True)
        for family in ("aes128", "blake256", "keccak", "hashes", "round2"):
            patch.syspath_prepend(DESIGNS / family)
        yield importlib.import_module


@pytest.fixture
def vectors(reference):
    def read(name):
        found = json.loads(reference(f"vectors/{name}.json").read_bytes())["vectors"]
        assert found
        return found

    return read


@pytest.mark.parametrize("name", HASHES | ROUND_2)
def test_hash_vectors(model, vectors, name):
    for vector in vectors((HASHES | ROUND_2)[name]):
        assert model(name).digest(bytes.fromhex(vector["msg"])).hex() == vector["digest"]


def test_aes_vectors(model, vectors):
    for vector in vectors("aes-128"):
        key, plaintext, ciphertext = (int(vector[part], 16) for part in ("key", "plaintext", "ciphertext"))
        assert model("aes128").encrypt(key, plaintext) == ciphertext


@pytest.mark.parametrize("bits", [400, 1600])
def test_keccak_vectors(model, vectors, bits):
    for vector in vectors(f"keccak-f{bits}"):
        before, after = (int.from_bytes(bytes.fromhex(vector[part]), "little") for part in ("input", "output"))
        assert model("keccak").permute(before, lane_bits=bits // 25) == after


@pytest.mark.parametrize("name", ["blamka", "blake2b"])
def test_g_vectors(vectors, name):
    function = runpy.run_path(str(DESIGNS / "blamka" / "model.py"))[f"{name}_g"]
    for vector in vectors(f"{name}-g"):
        assert [f"{word:016x}" for word in function(*(int(word, 16) for word in vector["input"]))] == vector["output"]


@given(message=st.binary(max_size=135))
def test_keccak_f1600_gives_pythons_sha3(model, message):
    block = int.from_bytes(message + b"\x06", "little") | 1 << 1087
    state = model("keccak").permute(block, lane_bits=64)
    assert state.to_bytes(200, "little")[:32] == hashlib.sha3_256(message).digest()


@pytest.mark.parametrize("name", HASHES)
@given(length=st.integers(0, 300))
def test_padding_extends_a_message_to_whole_blocks(model, name, length):
    message, size = b"\xa5" * length, model(name).BLOCK_BYTES
    padded = model(name).pad(message)
    assert padded.startswith(message)
    assert len(padded) % size == 0
    assert size <= len(padded) < length + 2 * size


@pytest.mark.parametrize("name", ROUND_2)
def test_round_2_padding_is_whole_blocks_and_tells_lengths_apart(model, name):
    padded = [model(name).pad(bytes(length)) for length in range(400)]
    assert all(len(each) % model(name).BLOCK_BYTES == 0 for each in padded)
    assert all(each.startswith(bytes(length)) for length, each in enumerate(padded))
    assert len(set(padded)) == len(padded)


@given(a=st.integers(0, 255), b=st.integers(0, 255), c=st.integers(0, 255))
def test_bytes_multiply_as_a_field(model, a, b, c):
    multiply = model("gf256").multiply
    assert multiply(a, b) == multiply(b, a) < 256
    assert multiply(a, b ^ c) == multiply(a, b) ^ multiply(a, c)
    assert multiply(a, multiply(b, c)) == multiply(multiply(a, b), c)


def test_the_tower_field_gives_the_whole_sbox(model):
    field = model("tower_field")

    def linear(matrix, x):
        return sum(sum(x >> bit & 1 for bit in row) % 2 << place for place, row in enumerate(matrix))

    def times(a, b):
        return model("gf256").multiply(a, b, 0b10011)

    for byte, expected in enumerate(model("gf256").SBOX):
        tower = linear(field.TOWER.into, byte)
        high, low = divmod(tower, 16)
        reciprocal = field.RECIPROCALS[linear(field.TOWER.squares, tower) ^ times(high, low)]
        assert linear(field.TOWER.out, times(high, reciprocal) << 4 | times(high ^ low, reciprocal)) ^ 0x63 == expected


@pytest.mark.parametrize("name", HASHES | ROUND_2)
def test_a_hash_gives_its_known_answers(model, name):
    file = "hashes/digests.json" if name in HASHES else "round2/round2_digests.json"
    known = json.loads((DESIGNS / file).read_bytes())[name]
    assert known["source"] and known["vectors"]
    for vector in known["vectors"]:
        assert model(name).digest(bytes.fromhex(vector["message"])).hex() == vector["digest"]


@pytest.mark.parametrize(
    ("file", "function", "answers", "values"),
    [
        ("aes128/aes128.py", "encrypt", "aes128.json", {}),
        ("blake256/blake256.py", "compress", "blake256.json", {}),
        ("blamka/model.py", "blamka_g", "blamka-g.json", {}),
        ("blamka/model.py", "blake2b_g", "blake2b-g.json", {}),
        ("keccak/keccak.py", "permute", "keccak-f400.json", {"lane_bits": 16}),
        ("keccak/keccak.py", "permute", "keccak-f1600.json", {"lane_bits": 64}),
        ("kernels/model.py", "chacha_quarter", "chacha-quarter.json", {}),
    ],
)
def test_a_function_gives_its_known_answers(model, file, function, answers, values):
    known = json.loads((DESIGNS / file).with_name(answers).read_bytes())
    assert known["source"] and known["vectors"]
    compute = runpy.run_path(str(DESIGNS / file))[function]
    for vector in known["vectors"]:
        results = compute(*(int(word, 16) for word in vector["input"]), **values)
        assert ([results] if isinstance(results, int) else list(results)) == [int(w, 16) for w in vector["output"]]


@given(message=st.binary(max_size=200))
def test_sha256_is_pythons(model, message):
    assert model("sha256").digest(message) == hashlib.sha256(message).digest()


@given(words=st.lists(st.integers(0, 2**64 - 1), min_size=4, max_size=4))
def test_both_g_functions_can_be_undone(words):
    functions = runpy.run_path(str(DESIGNS / "blamka/model.py"))

    def rotate_left(word, places):
        return (word << places | word >> 64 - places) % 2**64

    def subtract_blamka(total, y):
        """The x of x + y + 2 * low(x) * low(y), whose low half is x * (1 + 2y) + y."""
        low = (total - y) * pow(1 + 2 * y, -1, 2**32) % 2**32
        return (total - y - 2 * low * (y % 2**32)) % 2**64

    for name, subtract in (("blake2b_g", lambda total, y: (total - y) % 2**64), ("blamka_g", subtract_blamka)):
        a, b, c, d = functions[name](*words)
        for first, second in ((16, 63), (32, 24)):
            b = rotate_left(b, second) ^ c
            c = subtract(c, d)
            d = rotate_left(d, first) ^ a
            a = subtract(a, b)
        assert [a, b, c, d] == words


def test_the_small_kernels_give_known_answers():
    kernels = runpy.run_path(str(DESIGNS / "kernels/model.py"))
    # The register starts as all ones and is inverted at the end: the CRC-32 of four zero bytes is 2144df1c.
    assert kernels["crc32"](0xFFFFFFFF, 0) ^ 0xFFFFFFFF == 0x2144DF1C
    assert kernels["mac16"](0xFFFF, 0xFFFF, 0x20000) == 1
    assert kernels["sort4"](3, 0xFFFF, 0, 3) == [0, 3, 3, 0xFFFF]
    # ADD, SLL, SLT, SLTU, XOR, SRL, OR and AND of -8 and 1, by funct3 as in the RISC-V manual; then SUB and SRA.
    results = [kernels["alu32"](0xFFFFFFF8, 1, funct3, 0) for funct3 in range(8)]
    assert results == [0xFFFFFFF9, 0xFFFFFFF0, 1, 0, 0xFFFFFFF9, 0x7FFFFFFC, 0xFFFFFFF9, 0]
    assert [kernels["alu32"](0xFFFFFFF8, 1, funct3, 1) for funct3 in (0, 5)] == [0xFFFFFFF7, 0xFFFFFFFC]
