import moocore
import numpy as np
import pytest

from dse.search.space.gain import expected_gain, heavy_tail, normal_tail
from dse.search.space.process import Forecast


def added(point, front, reference):
    before = moocore.hypervolume(front, ref=reference) if len(front) else 0
    return moocore.hypervolume(np.vstack([front, point]), ref=reference) - before


@pytest.mark.parametrize("objectives", [2, 3])
@pytest.mark.parametrize("members", [0, 1, 12])
@pytest.mark.parametrize("tail", [normal_tail, heavy_tail])
def test_a_certain_point_gains_its_hypervolume(objectives, members, tail):
    rng = np.random.default_rng(members)
    front = rng.integers(1, 9, (members, objectives)).astype(float)  # with ties, and some beyond the reference
    reference = np.full(objectives, 7.5)
    points = rng.uniform(0, 8, (40, objectives))
    forecasts = [Forecast(column, np.full(40, 1e-7)) for column in points.T]
    expected = [added(point, front, reference) for point in points]
    assert expected_gain(forecasts, front, reference, tail) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("objectives", [2, 3])
def test_an_uncertain_point_gains_the_mean_over_its_outcomes(objectives):
    rng = np.random.default_rng(1)
    front, reference = rng.uniform(0, 1, (6, objectives)), np.full(objectives, 1.2)
    draws = rng.normal(0.3, 0.25, (3000, objectives))
    forecasts = [Forecast(np.array([0.3]), np.array([0.25]))] * objectives
    mean = np.mean([added(draw, front, reference) for draw in draws])
    assert expected_gain(forecasts, front, reference, normal_tail)[0] == pytest.approx(mean, rel=0.08)
