"""Users' Python drivers."""

import numpy as np
import pytest

from dse.sim.driver_figures import BadFigures, figures_of
from dse.sim.jobs import Figures

pytestmark = pytest.mark.in_process


def test_figures_are_numbers_of_any_kind():
    assert figures_of(None) == figures_of({}) == Figures()
    returned = {"cycles": np.int64(4), "bits": 12.5, "interface_cycles": 0, "latency_cycles": None}
    assert figures_of(returned) == Figures(cycles=4, bits=12.5, interface_cycles=0)


@pytest.mark.parametrize(
    ("returned", "message"),
    [
        (4, "it must return nothing, or figures"),
        (False, "it must return nothing, or figures"),
        ({"cycels": 4}, "Did you mean 'cycles'"),
        ({"area": 1}, "no figure that simulation gives"),
        ({"cycles": "4"}, "which is no number"),
        ({"cycles": True}, "which is no number"),
        ({"cycles": float("nan")}, "which is no number"),
        ({"cycles": 0}, "no number above 0"),
        ({"core_cycles": -1}, "no number above 0"),
    ],
)
def test_what_cannot_stand_in_a_row_is_refused(returned, message):
    with pytest.raises(BadFigures, match=message):
        figures_of(returned)
