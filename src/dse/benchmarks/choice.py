"""The time and memory that it takes to choose a design from a million, with made-up figures and no tool."""

import json
import math
import random
import resource
import time
from pathlib import Path

from dse.config.space import load_space
from dse.search.space.base import Aim, Finding, Point
from dse.search.space.explorer import Explorer
from dse.study.explore.grid import Grid

_CHOICES = 6


def time_choices(folder: Path, measured: int) -> dict[str, object]:
    """Times are CPU time. The first choice tunes the models from nothing, and so is the slowest that can occur."""
    parameters = {name: list(range(1, 11)) for name in "ABCDEF"}
    design = {
        "name": "large",
        "sources": "large.v",
        "top": "large",
        "parameters": parameters,
        "exclude": ["A * B > 90"],
    }
    (folder / "dse.yaml").write_text(json.dumps({"architectures": [design], "targets": ["ecp5"]}))
    started = time.process_time()
    grid = Grid(load_space(folder / "dse.yaml")[1], ["adaptive"])
    figures: dict[str, object] = {"designs": grid.size, "measured": measured}
    figures["setting up, s"] = time.process_time() - started

    for objectives in (2, 3):
        aim = Aim(objectives, (math.inf,) * objectives, (-math.inf,) * objectives)
        findings = [_made_up(point, objectives) for point in random.Random(1).sample(grid.space.sample, measured)]
        explorer = Explorer(grid.space, seed=1)
        seconds = []
        for _ in range(_CHOICES):
            started = time.process_time()
            point = explorer.choose(aim, findings)
            seconds.append(time.process_time() - started)
            assert point is not None
            findings.append(_made_up(point, objectives))
        figures[f"{objectives} objectives: first choice, s"] = seconds[0]
        figures[f"{objectives} objectives: slowest later choice, s"] = max(seconds[1:])
    figures["peak memory, MB"] = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1000
    return figures


def _made_up(point: Point, objectives: int) -> Finding:
    """Costs that pull against each other, with some luck."""
    a, b, c, d, e, f = (index + 1 for index in point)
    area = 20 + a * b + 3 * c + d * e / 4
    latency = 100 / (a * b) + 8 / c + abs(f - 6) / 5 + 1
    power = area * (1 + 4 / d) / latency + e
    luck = random.Random(str(point))
    costs = tuple(math.log(value) + luck.gauss(0, 0.02) for value in (area, latency, power))
    return Finding(point, costs[:objectives], competes=True)
