"""Fronts, ranks, planes and labels against their definitions, on generated tables."""

import json
from itertools import combinations, pairwise
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dse.analysis.compare import compare
from dse.analysis.findings import analyze
from dse.analysis.load.derive import complete
from dse.analysis.load.table import Table
from dse.analysis.load.table_row import TableRow
from dse.analysis.question import Question
from dse.analysis.ranking import pareto_front, rank
from dse.analysis.tradeoffs import planes
from dse.report.charts.chart import axis
from dse.report.charts.labels import LINE_PX, place, text_width
from dse.report.conclusion import conclude
from dse.report.names import short_names
from dse.report.outline import sections
from dse.report.page.fronts import front_names
from dse.report.page.results_grid import results_grid
from dse.report.style import Style
from dse.report.tables.latex import latex

seeded = settings(derandomize=True, deadline=None, max_examples=80)
METRICS = ("area", "power_mw", "throughput_gbps")
tables = st.lists(st.fixed_dictionaries(dict.fromkeys(METRICS, st.integers(1, 6))), min_size=1, max_size=14).map(
    lambda rows: {f"d{index}": TableRow(**row) for index, row in enumerate(rows)}
)


@seeded
@given(tables, st.permutations(METRICS), st.sampled_from([2, 3]))
def test_the_front_is_exactly_the_rows_that_nothing_dominates(rows, order, count):
    def gains(a, b):
        return [
            a.number(name) - b.number(name) if name == "throughput_gbps" else b.number(name) - a.number(name)
            for name in order[:count]
        ]

    def dominated(row):
        return any(min(gains(other, row)) >= 0 < max(gains(other, row)) for other in rows.values())

    assert set(pareto_front(rows, order[:count]).designs) == {name for name in rows if not dominated(rows[name])}


@seeded
@given(tables)
def test_a_rank_counts_the_better_rows_whatever_the_order(rows):
    ranking = rank(rows, "throughput_gbps", {})
    assert ranking == rank(dict(reversed(rows.items())), "throughput_gbps", {})
    for entry in ranking:
        assert entry.rank == 1 + sum(row.throughput_gbps > entry.value for row in rows.values())


@seeded
@given(tables, st.integers(1, 5), st.sampled_from([1, 20]))
def test_planes_part_the_rows_without_overlap(rows, count, copies):
    rows = {f"{name}.{copy}": row for name, row in rows.items() for copy in range(copies)}
    found = planes(rows, count)
    assert 1 <= len(found) <= count
    assert sorted(name for plane in found for name in plane.designs) == sorted(rows)
    assert all(low.high_gbps < high.low_gbps for low, high in pairwise(found))
    assert all(rows[plane.smallest].area == min(rows[name].area for name in plane.designs) for plane in found)


@settings(seeded, max_examples=30)
@given(
    st.lists(st.tuples(st.text("aWi-", min_size=1, max_size=20), st.tuples(*[st.integers(0, 300)] * 2)), max_size=12)
)
def test_labels_stay_inside_and_apart(labels):
    boxes = []
    for (text, (x, y)), spot in zip(labels, place(labels, [point for _, point in labels], (300, 300)), strict=True):
        if spot:
            width = text_width(text) - 4
            left = x + spot.anchor[0] - width * {"left": 0, "center": 0.5, "right": 1}[spot.align]
            boxes.append((left, y + spot.anchor[1] - LINE_PX / 2, left + width, y + spot.anchor[1] + LINE_PX / 2))
    assert boxes or not labels
    assert all(-0.01 <= edge <= 300.01 for box in boxes for edge in box)
    for a, b in combinations(boxes, 2):
        assert min(a[2], b[2]) - max(a[0], b[0]) < 0.01 or min(a[3], b[3]) - max(a[1], b[1]) < 0.01


@seeded
@given(st.lists(st.one_of(st.just(0.0), st.floats(1e-9, 1e12)), min_size=1, max_size=8))
def test_an_axis_holds_its_values_and_its_ticks_differ(values):
    scale = axis("x", values)
    assert all(0 < scale.share(value) < 1 for value in values)
    assert len({text for _, text in scale.ticks}) == len(scale.ticks) >= 1


@pytest.mark.parametrize(
    ("pattern", "short"),
    [
        ("cpu(BARREL_SHIFTER=0, FAST_MUL={}, COMPRESSED_ISA=1)", "cpu(FAST_MUL={}, …)"),
        (
            "cpu(BARREL_SHIFTER={0}, FAST_MUL={0}, COMPRESSED_ISA={0}) @ MinArea",
            "cpu(BS={0}, FM={0}, CI={0}) @ MinArea",
        ),
        (
            "a_very_long_family_of_masked_cores_with_{}_shares_and_a_registered_output_stage",
            "a_very_long_…_cores_with_{}_shares_and_…",
        ),
    ],
)
def test_a_long_name_keeps_what_tells_it_from_the_others(pattern, short):
    assert list(short_names(map(pattern.format, "23")).values()) == list(map(short.format, "23"))


@seeded
@given(st.lists(st.lists(st.sampled_from(["pipelined", "x2", "x4", "masked"]), min_size=12, max_size=12), max_size=6))
def test_short_names_differ(words):
    names = {"-".join(each) for each in words}
    assert len(set(short_names(names).values())) == len(names)


amounts = st.sampled_from([0.004, 1.0, 2.0, 2.5, 900.0])
ragged_rows = (
    st.fixed_dictionaries(
        {"design": st.sampled_from(["f-x1", "f-x2", "f-ppl2", "g"]), "target": st.sampled_from("st")},
        optional={
            **dict.fromkeys(("period_ns", "cycles", "bits", "throughput_gbps", "power_mw", "power_clock_mhz"), amounts),
            **dict.fromkeys(("requested_mhz", "dynamic_mw", "clock_mw"), amounts),
            **dict.fromkeys(("area", "ffs", "seed_spread_pct"), st.just(0.0) | amounts),
            "constraint": st.sampled_from("cd"),
            "area_unit": st.sampled_from(["GE", "LUT"]),
            "status": st.sampled_from(["met", "missed", "error", "untimed"]),
            "power_method": st.sampled_from(["timed", "zero-delay", "tool"]),
            "workload": st.sampled_from(["short", "long"]),
            "param_N": st.sampled_from([1, 2, "x"]),
            "explored": st.integers(1, 4),
            "activity": st.sampled_from(["simulated", "estimated"]),
        },
    )
    .map(TableRow.from_json)
    .map(complete)
)
questions = st.builds(
    Question,
    limits=st.lists(st.sampled_from(["power<2", "throughput>=1", "ffs<=0"]), max_size=2),
    at_requested_clock=st.booleans(),
    best=st.sampled_from([None, "area", "energy"]),
    pareto=st.sampled_from([(), ["fmax,ffs"], ["energy,area,throughput"]]),
)


@settings(seeded, max_examples=150)
@given(st.lists(ragged_rows, min_size=1, max_size=8, unique_by=lambda row: row.key), questions)
def test_any_ragged_table_is_answered_in_full(rows, question):
    table = Table("t", Path("t"), rows, reference="g")
    analysis = analyze(table, question)
    assert json.loads(json.dumps(analysis.to_json(), allow_nan=False))["name"] == "t"
    assert len(results_grid(analysis, {}, front_names(analysis.targets), Style()).columns[0].values) == len(rows)
    assert compare(table, table).count("regression") == 0
    for found in analysis.targets:
        assert conclude(found).reasons
        assert all(latex(table) for section in sections(found, {}, Style()) for table in section.listings)
        assert bool(sections(found, {}, Style())) >= bool(found.rankings)
        measured = found.group.rows.values()
        assert len({row.area_unit for row in measured if row.area is not None}) <= 1
        assert len({(row.activity, row.power_method) for row in measured if row.power_mw}) <= 1
        assert len({row.workload for row in measured} - {None}) <= 1
        if pick := found.group.rows.get(found.recommendation.design):
            assert found.group.stated[found.recommendation.design].area != 0
            assert all(limit.allows(pick.number(limit.metric)) for limit in found.recommendation.limits)
