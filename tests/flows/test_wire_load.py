"""`wire_ff`, the quick ASIC flow's estimate of wires."""

import pytest

pytestmark = [pytest.mark.needs("osu018", "sta"), pytest.mark.in_process]


def targets(*loads_ff):
    return ", ".join(f"{{name: wire{load}, base: osu018, wire_ff: {load}}}" for load in loads_ff)


def test_wires_cost_time_and_power_and_no_area(measure, accumulator):
    bare, short, long = measure(accumulator(targets(0, 5, 10), "{frequency: 1 MHz}"))
    assert bare["area"] == short["area"] == long["area"]
    for column in ("period_ns", "dynamic_mw"):
        first, second, third = (float(row[column]) for row in (bare, short, long))
        assert second > first * 1.05, column
        assert third - second == pytest.approx(second - first, rel=0.2), column


def test_a_negative_load_is_refused(project, accumulator):
    project.write("dse.yaml", accumulator("{name: osu018, wire_ff: -1}"))
    assert "wire_ff" in project.dse("sweep", status=2).stderr
