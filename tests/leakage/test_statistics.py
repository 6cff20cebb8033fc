import asyncio
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.stats import norm, ttest_ind

from dse.leakage.jobs import TraceFormat
from dse.leakage.statistics import Batch, TTest, threshold
from dse.model.leakage import TvlaSettings
from dse.study.tvla import verdicts


def fitted(is_random, traces, size):
    test = TTest(order=2)
    for first in range(0, len(traces), size):
        part = slice(first, first + size)
        test.add(Batch(is_random[part], traces[part].astype(np.int16), np.zeros(0), np.zeros(0)))
    return test


@pytest.mark.parametrize("size", [7, 640, 5000])
def test_t_is_welchs_at_both_orders_in_batches_of_any_size(size):
    rng = np.random.default_rng(1)
    is_random = rng.random(5000) < 0.5
    traces = rng.normal(np.outer(is_random, [0, 9, 0]), 50 + np.outer(is_random, [0, 0, 9])).round()
    classes = [traces[~is_random], traces[is_random]]
    squares = [(each - each.mean(axis=0)) ** 2 for each in classes]
    expected = [ttest_ind(*pair, equal_var=False).statistic for pair in (classes, squares)]
    assert fitted(is_random, traces, size).t() == pytest.approx(np.array(expected), rel=1e-3)


def test_a_constant_sample_leaks_if_it_differs_between_the_classes():
    is_random = np.random.default_rng(1).random(1001) < 0.5
    traces = np.stack([np.full(1001, 31_007), 31_007 + is_random, -3 * is_random], axis=1)
    assert fitted(is_random, traces, 333).t().tolist() == [[0, -1001, 1001], [0, 0, 0]]


def test_the_threshold_rises_with_the_samples_and_for_few_traces():
    assert threshold(1, 10**6) == 4.5
    assert threshold(10_000, 10**8) == pytest.approx(norm.isf(1e-5 / 2 / 10_000), abs=1e-3)
    assert threshold(100, 100) > threshold(100, 10**6) + 0.5


@pytest.mark.parametrize("second_shift", [0, -30])
def test_a_leak_that_the_second_set_lacks_or_has_the_other_way_is_none(second_shift):
    layout = TraceFormat([1], samples=1, batch=1000, doubt=None, notes=[])
    tester = verdicts.Tester(None, SimpleNamespace(layout=layout), TvlaSettings(2000, order=1), print, 0)

    async def run(trace_set, count, save=None):
        rng = np.random.default_rng(len(trace_set))
        is_random = rng.random(count) < 0.5
        shift = 30 if trace_set == "first" else second_shift
        return fitted(is_random, rng.normal(shift * is_random, 50)[:, None], count)

    tester._run = run
    (verdict,) = asyncio.run(tester.verdicts(None, None))
    assert verdict.max_t > 10 and not verdict.leaks and "does not confirm" in verdict.note
