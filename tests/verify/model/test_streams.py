"""The ready drivers. Most cores here are Python, which is quick and easy to make faulty."""

import json
import random
from collections import deque
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dse.model.design import ModelSettings
from dse.model.masking import MaskedPorts, PortBit
from dse.sim.clocking import Clocking
from dse.verify.model.bench import Bench, Mismatch
from dse.verify.model.streams.answer_files import Answer
from dse.verify.model.streams.driver import run_streams
from dse.verify.model.streams.lwc import Widths, from_answer, with_clear_headers
from dse.verify.model.streams.operation import BadVectors
from dse.verify.model.streams.ports import find_streams

EXAMPLE = Path(__file__).resolve().parents[3] / "examples/streams/crc32.yaml"


class Core:
    """A design whose `cycle` takes the inputs by name and returns the outputs."""

    def __init__(self, inputs, outputs):
        self.inputs, self.input_width = self._placed(inputs)
        self.outputs, _ = self._placed(outputs)

    @staticmethod
    def _placed(widths):
        ends = np.cumsum(list(widths.values())).tolist()
        return {name: slice(end - widths[name], end) for name, end in zip(widths, ends, strict=True)}, ends[-1]

    def settle(self, bits):
        given = {name: int("".join(map(str, bits[place][::-1])), 2) for name, place in self.inputs.items()}
        out = self.cycle(given)
        places = self.outputs.items()
        return np.array([out.get(name, 0) >> i & 1 for name, at in places for i in range(at.stop - at.start)], np.uint8)

    def tick(self):
        pass


class Inverter(Core):
    """Inverts each word, `depth` cycles later."""

    def __init__(self, lanes=2, depth=3, fault=None):
        word = {"tdata": 8 * lanes, "tkeep": lanes, "tlast": 1, "tvalid": 1}
        inputs = {f"s_{name}": width for name, width in word.items()} | {"m_tready": 1, "mask": 8}
        super().__init__(inputs, {f"m_{name}": width for name, width in word.items()} | {"s_tready": 1})
        self.stages = deque([{}] * depth, depth)
        self.fault = fault

    def cycle(self, given):
        out = dict(self.stages[0])
        out["s_tready"] = int(given["m_tready"] or self.fault == "ignores ready")
        if out["s_tready"]:
            word = {f"m_{name[2:]}": value for name, value in given.items() if name.startswith("s_")}
            word["m_tdata"] = ~word["m_tdata"] ^ given["mask"]
            self.stages.append(word | {"no last": {"m_tlast": 0}, "silent": {"m_tvalid": 0}}.get(self.fault, {}))
        return out


class Player(Core):
    """An LWC core that knows one exchange by heart: it takes each operation's words, and then gives its output."""

    def __init__(self, script):
        inputs = {"pdi_data": 32, "pdi_valid": 1, "sdi_data": 32, "sdi_valid": 1, "do_ready": 1}
        super().__init__(inputs, {"pdi_ready": 1, "sdi_ready": 1, "do_data": 32, "do_valid": 1, "do_last": 1})
        self.script = script
        self.taken = []
        self.giving = []

    def cycle(self, given):
        if self.giving:
            out = {"do_valid": 1, "do_data": int(self.giving[0], 16), "do_last": len(self.giving) == 1}
            self.giving = self.giving[given["do_ready"] :]
            return out
        port = "sdi" if self.taken[:1] == ["70000000"] and len(self.taken) < 4 else "pdi"
        if given[f"{port}_valid"]:
            self.taken.append(f"{given[f'{port}_data']:08X}")
        if " ".join(self.taken) in self.script:
            self.giving = self.script[" ".join(self.taken)].split()
            self.taken = []
        return {f"{port}_ready": 1}


KEY = "70000000 40000000 C7000004 0A0B0C0D "
ENCRYPT = "20000000 D2000004 01020304 12000001 AA000000 47000005 11223344 55000000"
DECRYPT = "30000000 D2000004 01020304 12000001 AA000000 56000005 66778899 00000000 83000004 F1F2F3F4"
SEALED = "52000005 66778899 00000000 83000004 F1F2F3F4 E0000000"
OPENED = "43000005 11223344 55000000 E0000000"
SCRIPT = {KEY + ENCRYPT: SEALED, ENCRYPT: SEALED, KEY + DECRYPT: OPENED, DECRYPT: OPENED}
SCRIPT["80000000 77000000"] = "93000004 CAFEF00D E0000000"
NIST = {
    "LWC_AEAD_KAT_32_32.txt": "Count = 1\nKey = 0A0B0C0D\nNonce = 01020304\nPT = 1122334455\nAD = AA\n"
    "CT = 6677889900F1F2F3F4\n",
    "LWC_HASH_KAT_32.txt": "Count = 1\nMsg = \nMD = CAFEF00D\n",
}
GENERATED = {
    "32/pdi.txt": "# io (W,SW)   - (32, 32)\nINS = 70000000\nINS = 20000000\nHDR = D2000004\nDAT = 01020304\n"
    "HDR = 12000001\nDAT = AA000000\nHDR = 47000005\nDAT = 1122334455000000\n###EOF\n",
    "32/sdi.txt": "INS = 40000000\nHDR = C7000004\nDAT = 0A0B0C0D\n",
    "32/do.txt": "HDR = 52000005\nDAT = 66778XXX00000000\nHDR = 83000004\nDAT = F1F2F3F4\nSTT = E0000000\n",
    "8/pdi.txt": "# io (W,SW)   - [8, 8]\nINS = 80\n",
}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    def run(core, files, protocol="axi-stream", workload=None, operations=128, masking=None, **keys):
        folder = tmp_path_factory.mktemp("streams")
        for name, text in files.items():
            path = folder / "model" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, "utf-8-sig", newline="\r\n")
        unused = ("", None, None, None, [], [], None, None, None, 1, 0)
        model = replace(ModelSettings(*unused, operations, 50, {}, protocol), **keys)
        with pytest.MonkeyPatch.context() as patch:
            patch.chdir(folder)
            return run_streams(
                Bench(core, Clocking("clk"), masking=masking), core, random.Random(1), model, workload or {}
            )

    return run


def inverted(*messages):
    vectors = [{"input": each.hex(), "output": bytes(~byte & 255 for byte in each).hex()} for each in messages]
    return {"answers.json": json.dumps({"vectors": vectors})}


@settings(max_examples=15)
@given(st.lists(st.binary(min_size=1, max_size=9), min_size=2, max_size=4), st.integers(1, 4), st.integers(1, 30))
def test_a_pipeline_takes_a_cycle_a_word_however_deep_it_is(run, messages, lanes, depth):
    figures = run(Inverter(lanes, depth), inverted(*messages)).figures
    words = np.mean([-(-len(message) // lanes) for message in messages])
    assert (figures.cycles, figures.latency_cycles) == pytest.approx((words, words + depth))
    assert figures.bits == pytest.approx(8 * np.mean([len(message) for message in messages]))


@pytest.mark.parametrize(
    ("fault", "words"), [("ignores ready", "m gives"), ("no last", "more than its 4 bytes"), ("silent", "nothing has")]
)
def test_a_core_that_breaks_the_handshake_fails(run, fault, words):
    with pytest.raises(Mismatch, match=rf"answers.json, vector \d: .*{words}"):
        run(Inverter(fault=fault), inverted(*(bytes(range(n, n + 4)) for n in range(8))))


def test_fields_go_to_streams_and_to_plain_ports(run):
    files = {"a.rsp": "[ENCRYPT]\n\nCOUNT = 0\nKEY = 0f\nPLAINTEXT = 0102\nCIPHERTEXT = fef2\n"}
    ports = {"s": ["PLAINTEXT"], "m": ["CIPHERTEXT"], "mask": ["KEY"]}
    figures = run(Inverter(), files, ports=ports, byte_order="big").figures
    assert (figures.cycles, figures.bits) == (4, 16)
    with pytest.raises(Mismatch, match=r"a.rsp:3: m gives f1fd from byte 0, not fef2"):
        run(Inverter(), files, ports=ports)


def test_a_sample_is_said_to_be_one(run):
    result = run(Inverter(), inverted(*(bytes([n]) for n in range(9))), operations=3)
    assert result.notes == ["3 of the 9 known answers were run (`model.operations`)"]


@pytest.mark.parametrize(
    ("files", "workload", "cycles", "bits"),
    [
        (NIST, {"OPERATION": "encrypt"}, 4 + 8 + 6, 48),
        (NIST, {"OPERATION": "decrypt", "BYTES": 5, "AD_BYTES": 1, "NEW_KEY": False}, 10 + 4, 48),
        (NIST, {"FILE": "*HASH*"}, 2 + 3, None),
        (GENERATED, {}, 4 + 8 + 6, 48),
    ],
)
def test_lwc_words_and_cycles(run, files, workload, cycles, bits):
    figures = run(Player(SCRIPT), files, "lwc", workload).figures
    assert (figures.cycles, figures.bits) == (cycles, bits)


def test_a_wrong_tag_fails(run):
    with pytest.raises(Mismatch, match=r"32/do.txt:1: do gives f1f2f3f5"):
        run(Player({KEY + ENCRYPT: SEALED.replace("F4", "F5")}), GENERATED, "lwc")


@pytest.mark.parametrize(
    ("files", "workload", "words"),
    [
        (GENERATED | {"32/sdi.txt": "INS = 4000\n"}, {}, "32/sdi.txt:1: expected .* words of 32 bits"),
        (GENERATED | {"32/do.txt": ""}, {}, "32/pdi.txt:3: do.txt has no output left"),
        (GENERATED, {"FILE": "8"}, "W = 32"),
        (NIST, {"BYTES": 7}, "BYTES 0, 5"),
        (NIST, {"BYTE": 7}, "BYTES"),
        ({"a.txt": "Msg = 0\nMD = 00\n"}, {}, "a.txt:1: Msg is no whole number of bytes"),
        ({"README": "nothing"}, {}, "no known answer in README"),
    ],
)
def test_bad_known_answers_are_named(run, files, workload, words):
    with pytest.raises(BadVectors, match=words):
        run(Player(SCRIPT), files, "lwc", workload)


def test_streams_are_found_under_the_usual_names():
    inputs = {"i_data": 8, "i_valid": 1, "i_ready": 1, "KEY_TDATA": 16, "KEY_TVALID": 1}
    streams = find_streams(inputs, {"o_data": 8, "o_valid": 1, "o_ready": 1}, "little")
    assert {name: each.ready for name, each in streams.items()} == {
        "input": "o_ready",
        "key": None,
        "output": "i_ready",
    }


@pytest.mark.in_process
def test_the_example(project):
    project.without_cross_check()
    rows = json.loads(project.dse("verify", EXAMPLE, "--design", "*=4*", "--json").stdout)["rows"]
    assert [(row["verified"], row["cycles"], row["bits"]) for row in rows] == [("rtl", 2, 48), ("rtl", 12, 384)]


def test_power_never_comes_from_one_short_answer_repeated(run):
    class Watched(Inverter):
        def cycle(self, given):
            self.words.append(given["s_tdata"])
            return super().cycle(given)

    core = Watched(lanes=8)
    core.words = []
    result = run(core, inverted(b"abcd", b"vwxyz"), workload={"BYTES": 4})
    assert (result.figures.bits, result.figures.cycles, result.is_partial) == (32, 1, False)
    assert len(set(core.words[-8:])) == 2
    assert run(Inverter(), inverted(b"abcd", b"z"), workload={"BYTES": 4}).is_partial


INVERTING = {"model.py": "def invert(message): return bytes(~byte & 255 for byte in message)"}


def test_a_model_gives_messages_of_any_length(run):
    result = run(Inverter(), INVERTING, workload={"BYTES": 601}, file="model.py", function="invert")
    assert (result.figures.bits, result.figures.cycles, result.is_partial) == (8 * 601, 301, False)
    with pytest.raises(Mismatch, match=r"invert in model.py on \d+ bytes: m gives"):
        run(Inverter(fault="ignores ready"), INVERTING, file="model.py", function="invert")


@pytest.mark.parametrize(
    ("text", "fault", "words"),
    [
        ("def f(message): return message", Mismatch, "the model itself disagrees with a.txt:1"),
        ("def f(message): return message.hex()", BadVectors, "f in model.py must return bytes, not str"),
        ("def f(key, message): return message", BadVectors, r"must take \(message\), or"),
    ],
)
def test_a_wrong_model_is_named(run, text, fault, words):
    files = {"model.py": text, "answers/a.txt": "Msg = 0102\nMD = FEFD\n"}
    with pytest.raises(fault, match=words):
        run(Inverter(), files, file="model.py", function="f", vectors="answers")


def test_a_long_field_takes_several_segments():
    fields = {"Msg": ["5a" * 70_000], "MD": ["00" * 4]}
    (keyed,) = from_answer(Answer("", fields), Widths(4, 4))
    (packet,) = with_clear_headers(keyed.operation, Widths(4, 4)).sent["pdi"]
    headers = [packet.data[at : at + 4].hex() for at in sorted(packet.in_the_clear)[::4]]
    assert headers == ["80000000", "7000f780", "770019f0"]
    assert 0xF780 + 0x19F0 == 70_000 == packet.data.count(0x5A)


class MaskedPlayer(Player):
    """Takes two shares of each word and reads headers from the left one. It takes randomness as it gives a word."""

    def __init__(self, script):
        super().__init__(script)
        inputs = {"pdi_data": 64, "pdi_valid": 1, "sdi_data": 64, "sdi_valid": 1, "do_ready": 1, "rdi_data": 32}
        outputs = {"pdi_ready": 1, "sdi_ready": 1, "do_data": 64, "do_valid": 1, "do_last": 1, "rdi_ready": 1}
        Core.__init__(self, inputs | {"rdi_valid": 1}, outputs)
        self.right_shares = {}

    def cycle(self, given):
        assert given["rdi_valid"]
        for port in ("pdi", "sdi"):
            left, right = divmod(given[f"{port}_data"], 1 << 32)
            given[f"{port}_data"] = left ^ right
            self.right_shares.setdefault(f"{left ^ right:08X}", set()).add(right)
        out, mask = super().cycle(given), given["rdi_data"]
        return out | {"do_data": (out.get("do_data", 0) ^ mask) << 32 | mask, "rdi_ready": out.get("do_valid", 0)}


def test_a_masked_lwc_core_gets_shared_data_and_plain_headers(run):
    def halves(port):
        return tuple(tuple(PortBit(port, start + bit) for bit in range(32)) for start in (32, 0))

    secrets = {"text": halves("pdi_data"), "sdi_data": halves("sdi_data")}
    masking = MaskedPorts(secrets, halves("rdi_data")[1], {"result": halves("do_data")}, "rdi_valid", "rdi_ready")
    core = MaskedPlayer(SCRIPT)
    assert run(core, NIST, "lwc", {"OPERATION": "encrypt"}, masking=masking).figures.cycles == 4 + 8 + 6
    assert all(core.right_shares[word] == {0} for word in ("70000000", "40000000", "C7000004", "47000005"))
    assert all(len(core.right_shares[word] - {0}) > 1 for word in ("0A0B0C0D", "11223344"))
    with pytest.raises(BadVectors, match="name the shared ports and rdi_data under `masking`"):
        run(MaskedPlayer(SCRIPT), NIST, "lwc")
