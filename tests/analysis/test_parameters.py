"""What each parameter does, and how an exploration's front grew."""

import pytest


@pytest.fixture
def point(row):
    """Area is 100 x WIDTH, and three times that when FAST. Only FAST changes the period."""

    def make(width, fast, **others):
        area, period = 100 * width * (3 if fast else 1), 5 if fast else 10
        return row(f"c(WIDTH={width}, FAST={fast})", area, period, param_WIDTH=width, param_FAST=fast, **others)

    return make


def steps(target, parameter, metric):
    [effect] = [effect for effect in target["effects"] if effect["parameter"] == parameter]
    return [(step["end"], step["pairs"], round(step["factors"][metric]["mean"], 6)) for step in effect["steps"]]


def test_the_other_parameters_are_held_fixed_in_a_ragged_grid(ask, folder, point):
    """The wide designs are mostly the fast ones, which a plain mean would put down to their width."""
    [target] = ask(folder([point(16, 1), point(2, 0), point(4, 0), point(4, 1)]))["targets"]
    assert steps(target, "WIDTH", "area") == [(4, 1, 2), (16, 1, 4)]
    assert steps(target, "WIDTH", "fmax_mhz") == [(4, 1, 1), (16, 1, 1)]
    assert steps(target, "FAST", "area") == [(1, 1, 3)]


def test_with_no_pairs_it_says_that_they_are_not(ask, run, folder, point):
    path = folder([point(2, 0), point(4, 1)])
    assert steps(ask(path)["targets"][0], "WIDTH", "area") == [(4, 0, 6)]
    assert "other parameters show too" in " ".join(run("analyze", path).stdout.split())


def test_values_from_a_csv_go_by_size(ask, csv_file):
    [target] = ask(csv_file("param_N,area\n16,40\n2,10\n4,20\n"))["targets"]
    assert steps(target, "N", "area") == [("4", 1, 2), ("16", 1, 2)]


def test_an_exploration_is_judged_on_its_own_objectives_and_limits(ask, folder, row):
    figures = [(1000, 10), (100, 10), (1000, 20), (5000, 1), (1000, 1)]
    rows = [row(f"d{n}", area, period, explored=n) for n, (area, period) in enumerate(figures, 1)]
    rows.append({"design": "d6", "target": "asic", "status": "error", "explored": 6})
    asked = {"objectives": ["area", "period_ns"], "limits": ["area < 2 kGE", "period < 15"], "seed": 1, "space": 99}
    [target] = ask(folder(rows, exploration=asked))["targets"]
    assert [front["metrics"] for front in target["fronts"]] == [["area", "period_ns"]]
    assert target["growth"]["spent"] == 6
    gains = {gain["design"]: gain["hypervolume_pct"] for gain in target["growth"]["gains"]}
    # Scaled, the three are at (1, 1), (0, 1) and (1, 0), and the reference point at (1.1, 1.1).
    assert gains == pytest.approx({"d1": 100 * 0.01 / 0.21, "d2": 100 * 0.11 / 0.21, "d5": 100})
