"""Giving up on a tool by the counts in its log."""

from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st

from dse.engine.stalling import Pace, Stall
from dse.model.status import Status

CRAWL = Pace(10, least_gain=0.2, least_share=0.2)
STALL = Stall(r"^(\d+) (\d+)$", (CRAWL,), status=Status.UNROUTABLE, message="{left} left")
TWO_PACES = replace(STALL, paces=(CRAWL, Pace(2, least_gain=3, until_share_left=0.8)))


def log(*passes):
    return "".join(f"{step} {left}\n" for counts in passes for step, left in enumerate(counts))


def test_a_slow_end_is_judged_by_what_is_left():
    assert STALL.found_in(log([4] * 6 + [3] * 6 + [2] * 6 + [1] * 6)) is None
    assert STALL.found_in(log([4] * 11)) == "4 left"


def test_a_long_crawl_must_clear_its_share():
    strict = replace(STALL, paces=(Pace(10, least_gain=2, least_share=0.5),))
    assert strict.found_in(log(range(30, 0, -1))) == "20 left"
    assert strict.found_in(log(range(20, 0, -1))) is None


def test_a_queue_that_swings_is_judged_by_its_lowest():
    assert STALL.found_in(log([1000 - step + 300 * (step % 2) for step in range(99)])) is None
    assert STALL.found_in(log([1000 + 300 * (step % 2) for step in range(99)])) == "1,000 left"


def test_another_pass_starts_anew():
    assert STALL.found_in(log(range(20, 0, -1), range(500, 0, -1))) is None


def test_a_pace_for_the_start_does_not_hold_later():
    assert TWO_PACES.found_in(log([100, 95, 90, *range(89, 0, -1)])) == "88 left"
    assert TWO_PACES.found_in(log([100, 90, 80, *range(79, 0, -1)])) is None
    assert TWO_PACES.found_in(log([100, 90, *[70] * 11])) == "70 left"


def test_a_pace_for_large_jobs_does_not_hold_for_small_ones():
    for_large = replace(STALL, paces=(Pace(2, least_gain=3, until_left=50),))
    assert for_large.found_in(log(range(60, 0, -1))) == "58 left"
    assert for_large.found_in(log(range(49, 0, -1))) is None


@given(st.sampled_from([STALL, TWO_PACES]), st.lists(st.integers(0, 40)), st.lists(st.integers(0, 40)))
def test_the_verdict_does_not_depend_on_when_the_log_is_read(stall, counts, later):
    if early := stall.found_in(log(counts)):
        assert stall.found_in(log(counts + later)) == early
