"""Vivado's reports: genuine files against the values in their SOURCES.md. Edited ones are synthetic."""

from dataclasses import astuple, replace

import pytest

from dse.engine.plan import Failure
from dse.flows.vivado.reports import (
    CriticalPath,
    Timing,
    Utilization,
    judge,
    parse_power,
    parse_route_status,
    parse_timing,
    parse_utilization,
)
from dse.model.status import Status

TIMING = {
    # period, WNS, TNS, failing and all endpoints, WHS, WPWS, met, the worst path's delay, routing share and levels
    "2019.2_artix7_timing_failed": (5, -3.463, -4.140, 10, 2371, 0.097, 1.370, False, (4.024, 31.347, 1)),
    "2019.2_kintexusp_timing_met": (5, 0.184, 0, 0, 2374, 0.033, 1.968, True, (2.889, 17.236, 1)),
    "2025.2_artix7_timing_met": (10, 0.248, 0, 0, 15413, 0.061, 3.750, True, (9.705, 76.682, 9)),
    "2024.1_spartan7_timing_unconstrained": (None, None, 0, 0, 17, None, None, None, (6.113, 46.307, 3)),
}
_NO_BLOCKS = {"brams": 0, "dsps": 0}
UTILIZATION = {
    "2019.2_artix7_utilization": (1009, 954, 55, 920, {"slices": 352, **_NO_BLOCKS}),
    "2019.2_kintexusp_utilization": (999, 944, 55, 920, {"clbs": 204, "urams": 0, **_NO_BLOCKS}),
    "2020.2_artix7_utilization_synth": (807, 807, 0, 165, _NO_BLOCKS),
    "2025.2_artix7_utilization": (21570, 21546, 24, 8375, {"slices": 6333, "brams": 32, "dsps": 0}),
}
POWER = {
    "2020.2_artix7_power": (0.080, 0.018, 0.062, None, "Low", None),
    "2024.2_artix7_power_saif": (0.084, 0.016, 0.068, None, "Medium", 516 / 3438),
    "2025.2_artix7_power": (0.549, 0.448, 0.100, None, "Low", None),
}
ROUTING = "2020.2_artix7_route_status"


@pytest.fixture(params=["\n", "\r\n"], ids=["LF", "CRLF"])
def report(request, reference):
    return lambda name: reference(f"reports/vivado/{name}.rpt").read_text().replace("\n", request.param)


def test_every_genuine_file_is_listed(reference):
    assert {path.stem for path in reference("reports/vivado").iterdir()} == {*TIMING, *UTILIZATION, *POWER, ROUTING}


@pytest.mark.parametrize("name", TIMING)
def test_genuine_timing(report, name):
    assert astuple(parse_timing(report(name)))[:-1] == TIMING[name]


@pytest.mark.parametrize("name", UTILIZATION)
def test_genuine_utilization(report, name):
    *counts, others = UTILIZATION[name]
    expected = dict(zip(("luts", "logic_luts", "memory_luts", "ffs"), counts, strict=True)) | others
    assert parse_utilization(report(name)) == Utilization(**expected)


@pytest.mark.parametrize("name", POWER)
def test_genuine_power(report, name):
    assert astuple(parse_power(report(name))) == POWER[name]


def test_genuine_route_status(report):
    assert astuple(parse_route_status(report(ROUTING))) == (1958, 1018, 1018, 0)


def test_genuine_verdicts(report):
    assert judge(parse_timing(report("2019.2_artix7_timing_failed"))).period_ns == pytest.approx(8.463)
    assert parse_timing(report("2025.2_artix7_timing_met")).shortest_pulse_period_ns == 2.944
    with pytest.raises(Failure, match="no path is timed"):
        judge(parse_timing(report("2024.1_spartan7_timing_unconstrained")))


def test_half_a_block_ram():
    assert parse_utilization("| Block RAM Tile |  1.5 |  0 | 75 | 2.00 |\n") == Utilization(brams=1.5)


def test_power_in_its_own_unit_and_below_the_resolution():
    power = parse_power("| Total On-Chip Power (mW) | 70.5 |\n| Dynamic (mW) | <0.001 |\n")
    assert (power.total_watts, power.dynamic_watts) == (pytest.approx(0.0705), None)


@pytest.mark.parametrize("parse", [parse_timing, parse_route_status, parse_power])
def test_an_empty_report_is_unreadable(parse):
    with pytest.raises(ValueError, match="the report has no"):
        parse("")


MET = Timing(4.0, 0.5, 0.0, 0, 100, 0.05, 1.5, True, CriticalPath(3.4, 60.0, 5), 1.0)


@pytest.mark.parametrize(
    ("changes", "period_ns"),
    [
        ({}, 3.5),
        ({"setup_slack_ns": -0.25, "failing_endpoints": 3, "met": False}, 4.25),
        ({"setup_slack_ns": -0.0, "failing_endpoints": 1, "met": False}, 4.001),
        ({"pulse_width_slack_ns": -0.2, "shortest_pulse_period_ns": 4.4, "met": False}, 4.4),
    ],
)
def test_the_shortest_period(changes, period_ns):
    assert judge(replace(MET, **changes)).period_ns == pytest.approx(period_ns)


@pytest.mark.parametrize(
    ("changes", "status"),
    [
        ({"hold_slack_ns": -0.01, "met": False}, Status.UNROUTABLE),
        ({"met": False}, Status.UNROUTABLE),
        ({"setup_slack_ns": None}, Status.UNTIMED),
    ],
)
def test_timing_that_no_clock_meets(changes, status):
    with pytest.raises(Failure) as raised:
        judge(replace(MET, **changes))
    assert raised.value.status == status
