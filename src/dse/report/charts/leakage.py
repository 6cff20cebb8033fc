"""The report's section on leakage: the verdicts, t over time, and its maximum against the count of traces."""

import math
from collections.abc import Iterator, Mapping, Sequence

from dse.analysis.findings import Findings
from dse.model.leakage import LeakageTest, Verdict
from dse.report.charts import chart
from dse.report.charts.chart import Plot, Series, axis
from dse.report.names import short_names
from dse.report.tables.tabular import Field, Listing

MOST_DESIGNS = 16
_MOST_POINTS = 1000
_MARKERS = ("circle", "square", "diamond")
_NO_PROOF = "The traces have no noise and no coupling: a leak is a finding, and its absence is no proof."

Tests = Mapping[str, LeakageTest]
"""Tests that have verdicts, by the labels of their rows."""


def tests_of(found: Findings, stored: Sequence[LeakageTest]) -> Tests:
    """The tests that the `max_t` of a target's rows came from."""
    by_key = {test.key: test for test in stored if test.verdicts}
    rows = [(label, row, by_key.get(row.key)) for label, row in found.group.rows.items()]
    return {label: test for label, row, test in rows if test and test.verdicts[0].max_t == row.max_t}


def leakage_listings(tests: Tests) -> Iterator[Listing]:
    lines = [(label, test, verdict) for label, test in tests.items() for verdict in test.verdicts]
    if not lines:
        return
    labels, of_lines, verdicts = zip(*lines, strict=True)
    fields = [
        Field("Design", labels, numeric=False),
        Field("Order", [str(each.order) for each in verdicts]),
        Field("Traces", [f"{test.settings.traces:,}" for test in of_lines]),
        Field("Highest |t|", [f"{each.max_t:,.1f}" for each in verdicts]),
        Field("Threshold", [f"{test.threshold:.1f}" for test in of_lines]),
        Field("Leaks", ["yes" if each.leaks else "no" for each in verdicts], numeric=False),
        Field("Traces to leak", [f"{each.traces_to_leak:,}" if each.traces_to_leak else "" for each in verdicts]),
        Field("Leaks most", [each.nets[0].name if each.nets else each.note or "" for each in verdicts], numeric=False),
    ]
    notes = [f"{label}: {note}." for label, test in tests.items() for note in test.notes]
    yield Listing("leakage", "Fixed-against-random t-test", fields, _NO_PROOF, legend=" ".join(notes))


def leakage_charts(tests: Tests) -> Iterator[Plot]:
    shown = dict(list(tests.items())[:MOST_DESIGNS])
    for order in range(1, 1 + max((len(test.verdicts) for test in shown.values()), default=0)):
        yield _progress(shown, order, f" The first {len(shown)} of {len(tests):,} rows." * (len(shown) < len(tests)))
    for index, (label, test) in enumerate(shown.items(), 1):
        for verdict in test.verdicts:
            yield _over_time(f"t-{index}-order-{verdict.order}", label, test, verdict)


def _progress(tests: Tests, order: int, selection: str) -> Plot:
    names, series = short_names(tests), []
    for index, (label, test) in enumerate(tests.items()):
        if order <= len(test.verdicts):
            points = [(count, max(highest, 0.1)) for count, highest in test.verdicts[order - 1].progress]
            colour, marker = chart.PALETTE[index % len(chart.PALETTE)], _MARKERS[index // len(chart.PALETTE)]
            series.append(Series(names[label], colour, points, marker, 5, "straight"))
    counts = [count for line in series for count, _ in line.points]
    limit = max(test.threshold or 0 for test in tests.values())
    series.append(_level("Threshold", limit, min(counts), max(counts)))
    y = axis(f"Highest |t| at order {order}", [highest for line in series for _, highest in line.points], 0.06)
    caption = (
        f"A leak grows with the square root of the traces. The threshold is the highest of these tests.{selection}"
    )
    title = f"Highest |t| at order {order}"
    return Plot(f"max-t-order-{order}", title, caption, axis("Traces", counts, 0.04), y, series, footnote=_NO_PROOF)


def _over_time(name: str, label: str, test: LeakageTest, verdict: Verdict) -> Plot:
    cycles, limit = test.cycles or 1, test.threshold or 0
    series = [Series("Sample", chart.BLUE, _extremes(verdict.t, cycles), None, line="straight")]
    if verdict.t_of_cycles:
        series.append(Series("Whole cycle", chart.ORANGE, _extremes(verdict.t_of_cycles, cycles), "diamond", 5))
    series += [_level("Threshold", limit, 0, cycles), _level("", -limit, 0, cycles)]
    highest = max(verdict.max_t, limit)
    x = axis(f"Cycles of {label}", [0, cycles], 0.02, whole=True)
    y = axis(f"t at order {verdict.order}", [-highest, highest], 0.04)
    caption = f"{test.settings.traces:,} traces. Each cycle is drawn as long as the netlist's shortest period."
    return Plot(name, f"t of {label} at order {verdict.order}", caption, x, y, series, footnote=_NO_PROOF)


def _extremes(values: Sequence[float], cycles: int) -> list[tuple[float, float]]:
    """The values at their times. Of a long trace, only the least and the greatest of each stretch."""
    stretch = math.ceil(len(values) / _MOST_POINTS)
    stretches = (range(start, min(start + stretch, len(values))) for start in range(0, len(values), stretch))
    kept = sorted({pick(each, key=values.__getitem__) for each in stretches for pick in (min, max)})
    return [(round((index + 0.5) * cycles / len(values), 4), values[index]) for index in kept]


def _level(name: str, height: float, start: float, end: float) -> Series:
    return Series(name, chart.GREY, [(start, height), (end, height)], None, line="dotted")
