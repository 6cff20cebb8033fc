import numpy as np
import pytest

from dse.leakage.jobs import SetupJob, TracesJob
from dse.leakage.lwc_words import _data_words
from dse.leakage.schedules import Schedules
from dse.leakage.stimulus import SeededLanes
from dse.model.masking import MaskedPorts, PortBit
from dse.power.records import PowerJob
from dse.sim.clocking import Clocking
from dse.sim.simulator import CannotSimulate, Simulator
from dse.sim.trace import Trace
from dse.sim.yosys_cells import YOSYS_GATES
from dse.sources.yosys_json import Module, Port
from dse.verify.model.streams import lwc
from dse.verify.model.streams.lwc import Code, Segment

PORTS = ("a0", "a1", "public", "r")


def bits(port):
    return tuple(PortBit(port, position) for position in range(8))


def schedules(random_ready=None):
    """Those of a design with four input bytes, whose one output repeats the first bit of `public`."""
    ports = {name: Port(list(range(2 + 8 * at, 10 + 8 * at)), direction="input") for at, name in enumerate(PORTS)}
    simulator = Simulator(Module(ports=ports | {"ready": Port([18], direction="output")}), YOSYS_GATES, None)
    masking = MaskedPorts({"a": (bits("a0"), bits("a1"))}, bits("r"), random_ready=random_ready)
    return simulator, Schedules(
        simulator, SetupJob(PowerJob(Clocking(), True), masking, None, 1, 0, 8, None, {"a": "5a"})
    )


def applied(simulator, stimulus, first=0, count=200, trace_set="first"):
    """Each trace's class, and the bytes on each port by row and trace."""
    lanes = SeededLanes(TracesJob(1, trace_set, first, count))
    rows = [values[simulator.input_nets] for _, values in zip(range(40), stimulus.run(simulator, lanes), strict=False)]
    return lanes.is_random, *np.packbits(np.array(rows), axis=1, bitorder="little").transpose(1, 0, 2)


def test_only_the_secret_tells_the_classes_apart_and_public_inputs_are_the_same_in_all_traces():
    simulator, ways = schedules()
    stimulus = next(ways.guesses())
    is_random, a0, a1, public, r = applied(simulator, stimulus)
    first, secret = stimulus.first_measured, a0 ^ a1
    assert 80 < is_random.sum() < 120 and 80 < np.count_nonzero(np.diff(is_random)) < 120
    assert (secret[:, ~is_random] == 0x5A).all() and (secret[:first] == 0x5A).all()
    assert all(len(np.unique(each)) == 256 for each in (secret[first:, is_random], a0[:, ~is_random], a1, r))
    assert (public == public[:, :1]).all() and len(np.unique(public)) > 20


def test_a_trace_follows_from_its_number_and_its_set():
    simulator, ways = schedules()
    stimulus = next(ways.guesses())
    whole, part = applied(simulator, stimulus), applied(simulator, stimulus, first=130, count=7)
    assert all(np.array_equal(each[..., 130:137], again) for each, again in zip(whole, part, strict=True))
    assert (whole[1] == applied(simulator, stimulus, trace_set="second")[1]).mean() < 0.01


def test_randomness_stays_until_the_design_has_taken_it():
    simulator, ways = schedules(random_ready="ready")
    *_, public, r = applied(simulator, next(ways.guesses()))
    assert np.array_equal((r[1:] != r[:-1]).any(axis=1), public[:-1, 0] & 1)


def recording(a0, a1):
    inputs = np.unpackbits(np.array([a0, a1, a0, a0], np.uint8).T, axis=1, bitorder="little")
    return Trace(inputs, np.zeros((len(a0), 1), np.uint8), checked_from=2, measured_from=2)


def test_a_recorded_secret_is_held_for_as_long_as_it_was_and_gets_a_mask_where_it_had_none():
    simulator, ways = schedules()
    stimulus = ways.from_recording(recording([0, 0, 7, 7, 7, 9, 9], [0] * 7))
    _, a0, a1, _, _ = applied(simulator, stimulus)
    assert stimulus.first_measured == 2
    for share in (a0, a1):
        assert (share[1:] != share[:-1]).any(axis=1).tolist() == [False, True, False, False, True, False]


def test_shares_that_are_loaded_one_after_the_other_are_refused():
    words = np.arange(12).repeat(2)
    with pytest.raises(CannotSimulate, match="shares of a in different cycles"):
        schedules()[1].from_recording(recording(words[1:], words[:-1]))


@pytest.mark.parametrize("width", [1, 2, 4, 8])
def test_instructions_and_headers_of_the_lwc_api_are_no_data(width):
    def operation(code):
        nonce, ad = lwc._segment(Segment.NONCE, b"\xff" * 16, width), lwc._segment(Segment.AD, b"", width)
        return lwc._code(code, width) + nonce + ad + lwc._segment(Segment.PLAINTEXT, b"\xff" * 5, width, is_last=True)

    stream = lwc._code(Code.ACTIVATE_KEY, width) + operation(Code.ENCRYPT) + operation(Code.HASH)
    words = [stream[at : at + width] for at in range(0, len(stream), width)]
    assert _data_words(words) == [word[0] == 0xFF for word in words]
