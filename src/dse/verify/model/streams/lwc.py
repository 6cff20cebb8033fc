"""The hardware API for NIST's lightweight cryptography: its words, and NIST's known answers in them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import IntEnum

from dse.verify.model.streams.answer_files import Answer
from dse.verify.model.streams.operation import BadVectors, Operation, Packet
from dse.verify.model.streams.ports import Stream

MAX_SEGMENT_BYTES = 0xFFFF
_SPLIT_BYTES = 63_360
"""The size of the segments of a longer field. It is a whole number of blocks for every usual size of block."""
_HEADER_BYTES = 4


class Code(IntEnum):
    """The highest four bits of an instruction or a status."""

    ENCRYPT = 0x2
    DECRYPT = 0x3
    LOAD_KEY = 0x4
    ACTIVATE_KEY = 0x7
    HASH = 0x8
    SUCCESS = 0xE


class Segment(IntEnum):
    """The highest four bits of a header."""

    AD = 0x1
    PLAINTEXT = 0x4
    CIPHERTEXT = 0x5
    HASH_MESSAGE = 0x7
    TAG = 0x8
    DIGEST = 0x9
    KEY = 0xC
    NONCE = 0xD


@dataclass(frozen=True)
class Widths:
    """The widths in bytes of the public streams and of the secret one."""

    public: int
    secret: int


@dataclass(frozen=True)
class KeyedOperation:
    operation: Operation
    """The operation as it is sent when its key is already active."""
    key: Packet | None
    """What loads its key through `sdi`. None for a hash."""
    loads_key: bool

    def with_key_load(self, widths: Widths) -> Operation:
        assert self.key
        (public,) = self.operation.sent["pdi"]
        activation = _code(Code.ACTIVATE_KEY, widths.public)
        return replace(self.operation, sent={"pdi": [Packet(activation + public.data)], "sdi": [self.key]})


def widths_of(streams: Mapping[str, Stream]) -> Widths:
    """Raises BadVectors for a design that does not have the API's ports. A hash needs no `sdi`."""
    for name, is_input in (("pdi", True), ("do", False)):
        if name not in streams or streams[name].is_input != is_input or not streams[name].ready:
            raise BadVectors(f"`protocol: lwc` needs the ports {name}_data, {name}_valid and {name}_ready")
    if others := sorted(streams.keys() - {"pdi", "sdi", "do"}):
        advice = ": name the shared ports and rdi_data under `masking`" if others[0] == "rdi" else " of a two-pass core"
        raise BadVectors(f"`protocol: lwc` cannot drive the stream {others[0]}{advice}")
    return Widths(streams["pdi"].word_bytes, streams.get("sdi", streams["pdi"]).word_bytes)


def from_answer(answer: Answer, widths: Widths) -> list[KeyedOperation]:
    """An encryption and a decryption, or a hash, in the segments that cryptotvgen writes by default."""
    if answer.has("Msg", "MD"):
        return [KeyedOperation(_hash(answer, widths.public), None, loads_key=False)]
    key = _code(Code.LOAD_KEY, widths.secret) + _segment(Segment.KEY, answer.joined("Key"), widths.secret, True, True)
    operations = (_cipher(answer, Code.ENCRYPT, widths.public), _cipher(answer, Code.DECRYPT, widths.public))
    return [KeyedOperation(operation, Packet(key), loads_key=True) for operation in operations]


def _hash(answer: Answer, width: int) -> Operation:
    message = answer.joined("Msg")
    sent = _code(Code.HASH, width) + _segment(Segment.HASH_MESSAGE, message, width, ends_input=True, is_last=True)
    expected = _segment(Segment.DIGEST, answer.joined("MD"), width, is_last=True) + _code(Code.SUCCESS, width)
    return Operation(answer.place, {"pdi": [Packet(sent)]}, {"do": [Packet(expected)]}, len(message), kind="hash")


def _cipher(answer: Answer, code: Code, width: int) -> Operation:
    plaintext, ad, sealed = answer.joined("PT"), answer.joined("AD"), answer.joined("CT")
    ciphertext = sealed[: len(plaintext)]
    tag = _segment(Segment.TAG, sealed[len(plaintext) :], width, is_last=True)
    sent = _code(code, width)
    sent += _segment(Segment.NONCE, answer.joined("Nonce"), width, ends_input=not ad and not plaintext)
    sent += _segment(Segment.AD, ad, width, ends_input=bool(ad) and not plaintext)
    if code is Code.ENCRYPT:
        sent += _segment(Segment.PLAINTEXT, plaintext, width, ends_input=bool(plaintext), is_last=True)
        expected = _segment(Segment.CIPHERTEXT, ciphertext, width) + tag
    else:
        sent += _segment(Segment.CIPHERTEXT, ciphertext, width, ends_input=bool(plaintext)) + tag
        expected = _segment(Segment.PLAINTEXT, plaintext, width, is_last=True)
    expected += _code(Code.SUCCESS, width)
    kind = code.name.lower()
    streams = {"pdi": [Packet(sent)]}, {"do": [Packet(expected)]}
    return Operation(f"{answer.place} ({kind})", *streams, len(plaintext), len(ad), kind)


def _code(code: Code, width: int) -> bytes:
    return _padded(bytes([code << 4]), width)


def _segment(kind: Segment, data: bytes, width: int, ends_input: bool = False, is_last: bool = False) -> bytes:
    """All the data of one type, in several segments if it is too long for one. Only the last has the flags."""
    size = _SPLIT_BYTES if len(data) > MAX_SEGMENT_BYTES else MAX_SEGMENT_BYTES
    words = b""
    for start in range(0, max(1, len(data)), size):
        part = data[start : start + size]
        flags = ends_input << 2 | 1 << 1 | is_last if start + size >= len(data) else 0
        words += _padded(bytes([kind << 4 | flags, 0]) + len(part).to_bytes(2), width) + _padded(part, width)
    return words


def with_clear_headers(operation: Operation, widths: Widths) -> Operation:
    """Mark the instructions and the headers, which a masked core reads from its leftmost share alone."""
    sent = {}
    for stream, (packet,) in operation.sent.items():
        width, data = widths.secret if stream == "sdi" else widths.public, packet.data
        at = width * (2 if data[0] >> 4 == Code.ACTIVATE_KEY else 1)
        clear = set(range(at))
        while at < len(data):
            header = len(_padded(bytes(_HEADER_BYTES), width))
            clear.update(range(at, at + header))
            size = int.from_bytes(data[at + 2 : at + _HEADER_BYTES])
            at += header + size + -size % width
        sent[stream] = [replace(packet, in_the_clear=frozenset(clear))]
    return replace(operation, sent=sent)


def _padded(data: bytes, width: int) -> bytes:
    return data + bytes(-len(data) % width)
