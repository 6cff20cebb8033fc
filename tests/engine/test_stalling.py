"""Giving up on a tool by the counts in its log."""

from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st

from dse.engine.stalling import Stall
from dse.model.status import Status

STALL = Stall(r"^(\d+) (\d+)$", 10, least_gain=0.2, least_share=0.2, status=Status.UNROUTABLE, message="{left} left")


def log(*passes):
    return "".join(f"{step} {left}\n" for counts in passes for step, left in enumerate(counts))


def test_a_slow_end_is_judged_by_what_is_left():
    assert STALL.found_in(log([4] * 6 + [3] * 6 + [2] * 6 + [1] * 6)) is None
    assert STALL.found_in(log([4] * 11)) == "4 left"


def test_a_long_crawl_must_clear_its_share():
    strict = replace(STALL, least_gain=2, least_share=0.5)
    assert strict.found_in(log(range(30, 0, -1))) == "20 left"
    assert strict.found_in(log(range(20, 0, -1))) is None


def test_a_queue_that_swings_is_judged_by_its_lowest():
    assert STALL.found_in(log([1000 - step + 300 * (step % 2) for step in range(99)])) is None
    assert STALL.found_in(log([1000 + 300 * (step % 2) for step in range(99)])) == "1,000 left"


def test_another_pass_starts_anew():
    assert STALL.found_in(log(range(20, 0, -1), range(500, 0, -1))) is None


@given(st.lists(st.integers(0, 40)), st.lists(st.integers(0, 40)))
def test_the_verdict_does_not_depend_on_when_the_log_is_read(counts, later):
    if early := STALL.found_in(log(counts)):
        assert STALL.found_in(log(counts + later)) == early
