"""Tells data from instructions and headers on a stream of NIST's hardware API for lightweight cryptography."""

import numpy as np

from dse.leakage.stimulus import Flags
from dse.sim.simulator import Simulator
from dse.sim.trace import Bits, Trace
from dse.verify.model.streams.lwc import Code
from dse.verify.model.streams.ports import find_streams

_HEADER_BYTES = 4
_LENGTH_SEGMENT = 0xA


def is_payload(simulator: Simulator, trace: Trace, begins_cycle: Flags, port: str, words: Bits) -> Flags:
    """False for each row in which that port is the API's `pdi` or `sdi`, and offers no data.

    `words` has the port's plain word in each row.
    """
    streams = find_streams(dict.fromkeys(simulator.inputs, 8), dict.fromkeys(simulator.outputs, 8), "big")
    stream = next((each for name, each in streams.items() if name in ("pdi", "sdi") and each.data == port), None)
    if not stream or not stream.ready or "do" not in streams:
        return np.ones(len(words), bool)
    is_offered = trace.inputs[:, simulator.inputs[stream.valid].start] == 1
    is_taken = is_offered & (trace.outputs[:, simulator.outputs[stream.ready].start] == 1)
    is_taken &= np.append(begins_cycle[1:], True)
    taken = [np.packbits(word[::-1]).tobytes() for word in words[is_taken]]
    kinds = np.array([*_data_words(taken), False])
    return np.asarray(is_offered & kinds[np.cumsum(is_taken) - is_taken])


def _data_words(words: list[bytes]) -> list[bool]:
    """An instruction is followed by segments, up to one whose header is marked as the last."""
    is_data: list[bool] = []
    in_segments = False
    while (at := len(is_data)) < len(words):
        width = len(words[at])
        if not in_segments:
            in_segments = words[at][0] >> 4 != Code.ACTIVATE_KEY
            is_data.append(False)
            continue
        header_words = -(-_HEADER_BYTES // width)
        header = b"".join(words[at : at + header_words])
        data_words = -(-int.from_bytes(header[2:4]) // width)
        is_data += [False] * header_words + [header[0] >> 4 != _LENGTH_SEGMENT] * data_words
        in_segments = not header[0] & 1
    return is_data[: len(words)]
