"""The searches on simulated flows: non-monotonic, noisy and crashing."""

import random
from dataclasses import dataclass, replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dse.model.status import Status
from dse.model.target import Search, Strategy, Trial
from dse.search import clock
from dse.search.clock import design_points
from dse.search.clock.base import Observation, TrialSpace, best, reported, within_budget


def space(count=4, **keys):
    names = ["default", *(f"s{n}" for n in range(2, count + 1))]
    return TrialSpace(tuple(Strategy(name, {}) for name in names), **keys)


def observe(trial, fmax, area=100):
    return Observation(trial, Status.MET if fmax >= trial.mhz else Status.MISSED, fmax, area)


def run(batches, flow):
    """Every batch, as what came of it."""
    rounds = []
    try:
        batch = next(batches)
        while True:
            rounds.append([flow(trial) for trial in batch])
            assert len(rounds) < 5000, "the search does not end"
            batch = batches.send(rounds[-1])
    except StopIteration:
        return rounds


def history(algorithm, where, flow, **settings):
    return [seen for batch in run(clock.start(algorithm, where, Search(**settings)), flow) for seen in batch]


@dataclass(frozen=True)
class Flow:
    seed: int
    fmax: float
    noise: float
    crashes: float

    def __call__(self, trial):
        chance = random.Random(f"{self.seed} {trial}")
        if chance.random() < self.crashes:
            return Observation(trial, chance.choice([Status.ERROR, Status.TIMEOUT]))
        talent = random.Random(f"{self.seed} {trial.strategy}").uniform(0.85, 1.1)
        return observe(trial, self.fmax * talent * (1 + chance.uniform(-1, 1) * self.noise), chance.uniform(90, 110))


flows = st.builds(Flow, st.integers(0, 999), st.floats(0.3, 1500), st.floats(0, 0.2), st.sampled_from([0, 0.1, 0.6, 1]))
spaces = st.builds(space, st.integers(1, 7), seeded=st.booleans(), timing_driven=st.booleans(), repairs=st.booleans())
algorithms = st.sampled_from(["adaptive", "minerva", "binary"])
objectives = st.sampled_from(["throughput", "throughput-per-area"])


@given(algorithms, spaces, flows, st.none() | st.integers(1, 60), objectives, st.none() | st.floats(85, 115))
def test_ends_within_budget_and_reports_a_trial_that_ran(algorithm, where, flow, budget, objective, max_area):
    settings = {"budget": budget, "objective": objective, "max_area": max_area}
    seen = history(algorithm, where, flow, **settings)
    assert 1 <= len(seen) <= (budget or 10**5)
    assert len({one.trial for one in seen}) == len(seen)
    assert all(one.trial.mhz > 0 for one in seen)
    eligible = [one for one in seen if one.fmax_mhz and one.area <= (max_area or 1e9)]
    winner = best(seen, Search(**settings))
    assert (winner is None) == (not eligible)
    if winner:
        per = (lambda one: one.fmax_mhz / one.area) if "area" in objective else (lambda one: one.fmax_mhz)
        assert winner == flow(winner.trial)
        assert per(winner) == max(map(per, eligible))


@given(spaces, flows, st.integers(1, 30), st.integers(1, 30))
def test_a_larger_budget_repeats_a_smaller_one(where, flow, budget, more):
    short = history("adaptive", where, flow, budget=budget)
    assert history("adaptive", where, flow, budget=budget + more)[: len(short)] == short


def test_a_larger_budget_keeps_improving():
    found = [
        max(s.fmax_mhz for s in history("adaptive", space(), Flow(1, 200, 0.05, 0), budget=n)) for n in (1, 8, 200)
    ]
    assert found[0] < found[1] < found[2]


def test_adaptive_stops_when_gains_stop():
    assert len(history("adaptive", space(2), lambda trial: observe(trial, 100), tool_seconds=1e9)) == 4 + 8


def test_slow_strategies_run_after_seeds_have_had_their_turns():
    strategies = (Strategy("default", {}), Strategy("slow", {}, slow=True), Strategy("quick", {}))
    seen = history("adaptive", TrialSpace(strategies), lambda trial: observe(trial, 100), budget=5)
    assert [(one.trial.strategy, one.trial.seed) for one in seen] == [
        ("default", 1),
        ("quick", 1),
        ("default", 2),
        ("quick", 2),
        ("slow", 1),
    ]


def test_adaptive_drops_the_refinements_of_a_loser():
    strategies = [Strategy("default", {}), Strategy("poor", {}), Strategy("good", {})]
    strategies += [Strategy(f"{parent}+", {}, after=parent) for parent in ("poor", "good")]
    speeds = {"default": 100, "poor": 80, "good": 110, "poor+": 85, "good+": 112}
    seen = history(
        "adaptive", TrialSpace(tuple(strategies)), lambda trial: observe(trial, speeds[trial.strategy]), budget=12
    )
    assert {one.trial.strategy for one in seen} == {"default", "poor", "good", "good+"}


@given(algorithms, spaces, flows, objectives)
def test_a_repair_continues_a_trial_that_gave_figures(algorithm, where, flow, objective):
    measured = set()
    for batch in run(clock.start(algorithm, where, Search(objective, budget=40)), flow):
        for trial in (one.trial for one in batch if one.trial.repairs):
            assert (algorithm, where.repairs) == ("adaptive", True)
            assert replace(trial, repairs=trial.repairs - 1) in measured
        measured |= {one.trial for one in batch if one.fmax_mhz}


def test_adaptive_repairs_the_default_then_the_leader_until_a_round_gains_nothing_and_then_the_next_best():
    def flow(trial):
        mapped = {"default": 100, "s2": 103}[trial.strategy] - trial.seed
        return observe(trial, mapped * (1, 1.08, 1.1, 1.12)[min(trial.repairs, 3)])

    seen = history("adaptive", space(2, repairs=True), flow, budget=10)
    repaired = [(one.trial.strategy, one.trial.seed, one.trial.repairs) for one in seen if one.trial.repairs]
    assert repaired == [("default", 1, 1), *(("s2", 1, rounds) for rounds in range(1, 5))]
    # A repaired netlist does not put the other strategy out of the race.
    longer = history("adaptive", space(2, repairs=True), flow, budget=20)
    assert Trial(100, "default", 2) in [one.trial for one in longer]


def test_without_a_budget_the_search_ends_after_one_round_of_repair():
    def flow(trial):
        return observe(trial, (100, 108, 111, 112, 112.5, 112.6, 112.6)[min(trial.repairs, 6)])

    short = history("adaptive", space(repairs=True), flow)
    assert [one.trial for one in short] == [Trial(100, repairs=rounds) for rounds in range(2)]
    longer = history("adaptive", space(repairs=True), flow, budget=9)
    assert longer[:2] == short
    assert Trial(100, repairs=4) in [one.trial for one in longer]


@given(spaces, flows, st.integers(1, 30))
def test_the_smallest_trial_within_two_percent_of_the_fastest_is_reported(where, flow, budget):
    seen = history("adaptive", where, flow, budget=budget)
    fastest = max((one.fmax_mhz or 0 for one in seen), default=0)
    near = [one for one in seen if one.fmax_mhz and one.fmax_mhz >= 0.98 * fastest]
    assert reported(seen, Search()) == min(near, key=lambda one: one.area, default=None)


def test_a_search_per_area_repairs_the_two_best_of_its_first_mappings():
    def flow(trial):
        mapped, repaired = {"s2": (105, 110), "s3": (104, 120), "s6": (200, 200)}.get(trial.strategy, (100, 100))
        return observe(trial, repaired if trial.repairs else mapped)

    seen = history("adaptive", space(6, repairs=True), flow, objective="throughput-per-area")
    assert [(one.trial.strategy, one.trial.repairs) for one in seen[4:]] == [("s5", 0), ("s2", 1), ("s3", 1), ("s3", 2)]


@pytest.mark.parametrize(
    ("names", "used"), [("default fastest", "fastest"), ("plain fastest", "plain"), ("default", "default")]
)
def test_binary_takes_the_fastest_strategy_unless_the_user_put_another_first(names, used):
    where = TrialSpace(tuple(Strategy(name, {}) for name in names.split()))
    assert {one.trial.strategy for one in history("binary", where, lambda trial: observe(trial, 200))} == {used}


def test_without_a_budget_a_default_that_crashes_is_not_the_end():
    def flow(trial):
        return Observation(trial, Status.ERROR) if trial.strategy == "default" else observe(trial, 100)

    assert best(history("adaptive", space(repairs=True), flow), Search()).fmax_mhz == 100


def test_a_repair_that_passes_the_area_limit_is_the_last():
    def flow(trial):
        return observe(trial, 100 + 10 * trial.repairs, area=100 + 10 * trial.repairs)

    seen = history("adaptive", space(1, seeded=False, repairs=True), flow, budget=20, max_area=125)
    assert [one.trial.repairs for one in seen] == [0, 1, 2, 3]
    assert best(seen, Search(max_area=125)).fmax_mhz == 120


def test_adaptive_asks_a_timing_driven_flow_for_a_little_more_than_it_gave():
    seen = history("adaptive", space(timing_driven=True), lambda trial: observe(trial, 700), budget=4)
    assert [one.trial.mhz for one in seen] == [100, 735, 735, 735]


def test_a_timing_driven_opening_compares_the_mappings_at_one_clock_and_pushes_the_better():
    def flow(trial):
        reach = {"default": 1000, "mapping": 1100, "layout": 1010}[trial.strategy]
        return observe(trial, min(reach, max(800, trial.mhz + 0.1 * reach)))

    strategies = (Strategy("default", {}), Strategy("layout", {}, after="default"), Strategy("mapping", {}))
    where = TrialSpace(strategies, timing_driven=True)
    opening = history("adaptive", where, flow)
    assert [(one.trial.strategy, one.trial.mhz) for one in opening] == [
        ("default", 100),
        ("default", 840),
        ("mapping", 840),
        ("mapping", 997.5),
        ("mapping", 1064),
        ("mapping", 969),
    ]
    assert history("adaptive", where, flow, budget=12)[:6] == opening


def test_a_probe_that_crashes_does_not_end_a_timing_driven_search():
    def flow(trial):
        return Observation(trial, Status.ERROR) if trial.strategy == "default" else observe(trial, 700)

    assert best(history("adaptive", space(timing_driven=True), flow), Search()).fmax_mhz == 700


@pytest.mark.parametrize("algorithm", ["adaptive", "minerva", "binary"])
def test_an_untimed_design_ends_the_search(algorithm):
    rounds = run(clock.start(algorithm, space(), Search()), lambda trial: Observation(trial, Status.UNTIMED))
    assert len(rounds) == 1


@pytest.mark.parametrize("fmax", [0.5, 7.5, 99.5, 333.3, 1234.5])
def test_binary_finds_the_last_passing_megahertz_inside_or_outside_its_range(fmax):
    seen = history("binary", space(), lambda trial: observe(trial, fmax))
    assert max((one.trial.mhz for one in seen if one.met), default=0) == int(fmax)
    assert {one.trial.strategy for one in seen} == {"default"}


@pytest.mark.parametrize("algorithm", ["binary", "minerva"])
def test_a_crash_is_not_missed_timing(algorithm):
    def flow(trial):
        crashes = trial.mhz == 300 or (algorithm == "minerva" and 394 < trial.mhz < 407)
        return Observation(trial, Status.TIMEOUT) if crashes else observe(trial, 410)

    assert max(one.trial.mhz for one in history(algorithm, space(), flow) if one.met) == 410


@pytest.mark.parametrize("algorithm", ["adaptive", "minerva"])
def test_looks_past_a_failure(algorithm):
    """The flow passes up to 100 MHz, fails at 101 to 103, and passes again at 104 and a little above."""

    def flow(trial):
        return observe(trial, 105 if 104 <= trial.mhz <= 105 else 100)

    seen = history(algorithm, space(1, timing_driven=True), flow)
    assert best(seen, Search()).fmax_mhz == 105


def test_minerva_follows_the_worked_example():
    """Farahmand 2016, section 3.3: f0 = 50, fn = 200, n = r = p = 8."""
    passing = {(258.2, "s3"), (259, "s2"), (263, "s7"), (269, "s4")}

    def flow(trial):
        mhz = 258.2 if trial.mhz == 257.6 else trial.mhz
        met = (trial.strategy == "default" and mhz <= 243.9) or (mhz, trial.strategy) in passing
        return observe(trial, trial.mhz if met else trial.mhz - 1)

    settings = Search(range_mhz=(50, 200), parallel_runs=8, precision_range=8)
    rounds = run(clock.start("minerva", space(8), settings), flow)
    asked = [[(one.trial.mhz, one.trial.strategy) for one in batch] for batch in rounds]
    assert all(len(batch) <= 8 for batch in asked)

    # (a) Eight even points with both ends, all passing. (b) One step forward, to 201 to 300 MHz.
    assert asked[0] == [(mhz, "default") for mhz in (50, 71.4, 92.9, 114.3, 135.7, 157.1, 178.6, 200)]
    assert asked[1] == [(mhz, "default") for mhz in (201, 215.1, 229.3, 243.4, 257.6, 271.7, 285.9, 300)]
    # The text has 243.9 and 258.2 MHz here, which are these points spaced by 100 / 7 in place of 99 / 7.
    assert [one.met for one in rounds[1]] == [True] * 4 + [False] * 4

    # The other strategies on the four higher points; strategy 3 passes at the first of them.
    later = [trial for batch in asked[2:] for trial in batch]
    assert later[:28] == [(mhz, f"s{n}") for mhz in (257.6, 271.7, 285.9, 300) for n in range(2, 9)]
    # (c) to (e) Steps of 1 MHz from there, until eight in a row fail with all eight strategies.
    assert [mhz for mhz, _ in later[28:]] == [mhz for mhz in range(258, 278) for _ in range(8)]
    winner = max((one for batch in rounds for one in batch if one.met), key=lambda one: one.trial.mhz)
    assert winner.trial == Trial(269, "s4")


def test_minerva_steps_back_and_never_below_one_megahertz():
    rounds = run(clock.start("minerva", space(), Search(range_mhz=(150, 300))), lambda trial: observe(trial, 20))
    assert [(batch[0].trial.mhz, batch[-1].trial.mhz) for batch in rounds[:3]] == [(150, 300), (50, 149), (1, 49)]
    assert max(one.trial.mhz for batch in rounds for one in batch if one.met) == 20


def test_design_points_lie_two_thirds_and_five_sixths_of_the_way():
    def flow(trial):
        fmax = 100 if trial.strategy == "small" else min(400, max(200, trial.mhz))
        return observe(trial, fmax, area=fmax * 10)

    strategies = (Strategy("default", {}), Strategy("small", {}, goal="area"))
    where = TrialSpace(strategies, seeded=False, probe_mhz=20_000, relaxing=frozenset({"default"}))
    points = ("MinArea", "MaxSpeed", "TradeOff0", "TradeOff1")
    seen = [
        one
        for batch in run(within_budget(design_points.design_points(where, Search(), points), None), flow)
        for one in batch
    ]
    assert [design_points.pick(point, seen).fmax_mhz for point in points] == pytest.approx(
        [100, 400, 300, 350], abs=0.01
    )


def test_a_trade_off_between_the_lean_and_the_fast_mapping_comes_from_repairing_the_lean_one():
    def flow(trial):
        if trial.strategy == "small":
            return observe(trial, 100, area=1000)
        fmax, area = (280, 1500) if trial.mhz <= 280 else (400, 3000)
        return observe(trial, fmax + 40 * trial.repairs, area + 100 * trial.repairs)

    strategies = (Strategy("default", {}), Strategy("small", {}, goal="area"))
    where = TrialSpace(strategies, seeded=False, probe_mhz=20_000, relaxing=frozenset({"default"}), repairs=True)
    points = ("MinArea", "TradeOff0", "TradeOff1", "MaxSpeed")
    batches = within_budget(design_points.design_points(where, Search(budget=1), points), None)
    seen = [one for batch in run(batches, flow) for one in batch]
    assert [design_points.pick(point, seen).area for point in points] == [1000, 1600, 1700, 3000]
