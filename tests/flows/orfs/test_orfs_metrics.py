"""ORFS's metrics: genuine files against the values in their SOURCES.md, and made-up ones for the faults."""

import json

import pytest

from dse.engine.plan import Failure
from dse.flows.orfs.metrics import judge, parse_metrics
from dse.model.status import Status

NS, PS = 1, 0.001
GENUINE = {
    # file or folder: time unit, then setup slack, its total and hold slack in that unit, area, cells, watts, DRC errors
    "nangate45_gcd_metadata-base-ok.json": (NS, -0.0718369, -1.717, None, 927.542, 667, 0.00353084, 0),
    "sky130hd_gcd_metadata-base-ok.json": (NS, -1.62909, -68.9083, None, 4503.07, 521, 0.00746328, 0),
    "asap7_gcd_metadata-base-ok.json": (PS, -68.0967, -1273.02, None, 71.442, 719, 0.00120392, 0),
    "nangate45_gcd_6_report.json": (NS, -0.0551163, -0.943851, 0.0529986, 850.136, 657, 0.003232, None),
    "asap7_ibex_6_report.json": (PS, -62.6548, -2740.9, 37.2723, 2688.38, 21377, 0.0472183, None),
    "sky130hd_agrisense_6_report.json": (NS, -1.9796, -40.0718, 0.077407, 143947, 20685, 0.0351783, None),
    "nangate45_gcd_5_2_route.json": (NS, None, None, None, None, None, None, 0),
    "nangate45_gcd_2_1_floorplan.json": (NS, None, None, None, None, None, None, None),  # no final figure
}
WHOLE_RUNS = {
    # period, setup slack, area, watts
    "ref_met": (1.5, 0.343068, 4436.88, 0.0155221),
    "ref_missed": (0.6, -0.319069, 5622.18, 0.0547979),
    "ref_unconstrained": (1.5, None, 4348.57, 0.0012536),
    "reg": (1.5, 0.212453, 11205, 0.11528),
    "one_stage_no_path": (1.5, None, 581.21, 0.000498004),
}


def test_every_genuine_file_is_listed(reference):
    assert {path.name for path in reference("reports/orfs").iterdir()} == {*GENUINE, *WHOLE_RUNS}


@pytest.mark.parametrize("name", GENUINE)
def test_genuine_files(reference, name):
    unit, *times, area, cells, watts, drc_errors = GENUINE[name]
    metrics = parse_metrics(reference(f"reports/orfs/{name}").read_text(), time_unit_ns=unit)
    assert [metrics.setup_slack_ns, metrics.total_negative_slack_ns, metrics.hold_slack_ns] == [
        time and pytest.approx(time * unit) for time in times
    ]
    assert (metrics.area_um2, metrics.cells, metrics.vectorless_watts) == (area, cells, watts)
    assert metrics.drc_errors == drc_errors


@pytest.mark.parametrize("name", WHOLE_RUNS)
def test_genuine_runs(reference, name):
    period, slack, area, watts = WHOLE_RUNS[name]
    metrics = parse_metrics(*(path.read_text() for path in reference(f"reports/orfs/{name}").iterdir()), time_unit_ns=1)
    assert (metrics.setup_slack_ns, metrics.area_um2, metrics.vectorless_watts) == (slack, area, watts)
    assert (metrics.drc_errors, metrics.antenna_nets) == (0, 0)
    if slack:
        assert judge(metrics, period).period_ns == pytest.approx(period - slack)
    else:
        with pytest.raises(Failure, match="no path is timed"):
            judge(metrics, period)


def made_up(unit=NS, drc_errors=0, **timing):
    timing = {"setup__ws": 0.25, "setup__tns": 0, "hold__ws": 0.05, "drv__hold_violation_count": 0} | timing
    final = {f"finish__timing__{key}": value for key, value in timing.items()}
    final |= {"finish__design__instance__area": 900, "finish__design__instance__area__stdcell": 500}
    route = {"detailedroute__route__drc_errors__iter:1": 70, "detailedroute__route__drc_errors": drc_errors}
    return parse_metrics(json.dumps(route), json.dumps(final), time_unit_ns=unit)


def test_picoseconds_become_nanoseconds_and_filler_is_no_area():
    metrics = made_up(PS, setup__ws=-40, hold__ws=12)
    assert judge(metrics, 0.3).cells() == pytest.approx({"period_ns": 0.34, "hold_slack_ns": 0.012})
    assert metrics.area_um2 == 500


@pytest.mark.parametrize(
    ("fault", "status", "words"),
    [
        ({"drc_errors": 3}, Status.UNROUTABLE, "3 DRC errors"),
        ({"hold__ws": -0.002}, Status.UNROUTABLE, "violates hold time"),
        ({"drv__hold_violation_count": 1}, Status.UNROUTABLE, "violates hold time"),
        ({"setup__ws": 1e39}, Status.UNTIMED, "no path"),
        ({"setup__ws": 1.0}, Status.UNTIMED, "no path"),
    ],
)
def test_a_layout_that_does_not_work_has_no_figures(fault, status, words):
    with pytest.raises(Failure, match=words) as raised:
        judge(made_up(**fault), 1.0)
    assert raised.value.status == status


@pytest.mark.parametrize("absent", ["drc_errors", "drv__hold_violation_count", "setup__tns"])
def test_a_check_that_was_not_made_is_no_pass(absent):
    with pytest.raises(ValueError, match="lack"):
        judge(made_up(**{absent: None}), 1.0)
