"""Simulate the elaborated design against its Python model. Writes the port trace and the counted cycles."""

import importlib.util
import inspect
import itertools
import json
import random
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from statistics import fmean
from typing import Any

from dse.sim.bench import Bench, Mismatch
from dse.sim.protocols import Words, fixed_latency, handshake
from dse.sim.simulator import YOSYS_GATES, CannotSimulate, Simulator, read_module

SEED = 2017
MIXED_CORNERS = 24


def _bound(function: Callable[..., Any], parameters: dict[str, Any]) -> Callable[..., Any]:
    """The function, given those of the design's parameters that it takes as keyword-only arguments."""
    taken = inspect.signature(function).parameters.values()
    if not any(p.kind is p.VAR_KEYWORD for p in taken):
        parameters = {p.name: parameters[p.name] for p in taken if p.kind is p.KEYWORD_ONLY and p.name in parameters}
    return lambda *arguments: function(*arguments, **parameters)


def _corners(width: int) -> list[int]:
    ones = (1 << width) - 1
    low_half = (1 << width // 2) - 1
    return [0, ones, 1, 1 << width - 1, ones >> 1, ones // 3, ones ^ ones // 3, low_half, ones ^ low_half]


def _words(value: int | str | Iterable[int | str]) -> Words:
    items = [value] if isinstance(value, int | str) else value
    return [int(item, 16) if isinstance(item, str) else int(item) for item in items]


def _known_answers(name: str, model: Callable[..., Any]) -> list[Words]:
    try:
        vectors = json.loads(Path("model", name).read_bytes())["vectors"]
        pairs = [(_words(vector["input"]), _words(vector["output"])) for vector in vectors]
    except (ValueError, KeyError, TypeError) as error:
        sys.exit(f'ERROR: {name}: expected {{"vectors": [{{"input": [hex], "output": [hex]}}]}}: {error!r}')
    for number, (operands, results) in enumerate(pairs, 1):
        if _words(model(*operands)) != results:
            raise Mismatch(f"the model itself disagrees with vector {number} of {name}")
    return [operands for operands, _ in pairs]


def _run_protocol(bench: Bench, settings: dict[str, Any], model: Callable[..., Any]) -> dict[str, float]:
    rng = random.Random(SEED)
    widths = [bench.width(port) for port in settings["inputs"]] * settings["words"]
    operations = _known_answers(settings["vectors"], model) if settings["vectors"] else []
    operations += [list(corner) for corner in zip(*map(_corners, widths), strict=True)]
    operations += [[rng.choice(_corners(width)) for width in widths] for _ in range(MIXED_CORNERS)]
    warm_up = 8  # random operations that fill a pipeline before the measured ones
    operations += [[rng.getrandbits(width) for width in widths] for _ in range(warm_up + settings["operations"])]
    measured = len(operations) - settings["operations"]

    def check(number: int, results: Words) -> None:
        operands = ", ".join(f"{word:x}"[:32] for word in operations[number][:4])
        bench.expect(results, _words(model(*operations[number])), f"operation {number + 1} ({operands})")

    timing = (handshake if settings["start"] else fixed_latency)(bench, settings, operations, measured, check)
    if not settings["start"]:
        return {"cycles": 1, "latency_cycles": max(1, settings["latency"])}
    latency = fmean(
        end - start + 1 for start, end in zip(timing.starts[measured:], timing.ends[measured:], strict=False)
    )
    return {"cycles": _interval(timing.ends[measured - 1 :]), "latency_cycles": latency}


def _interval(ends: list[int]) -> float:
    """Cycles from one result to the next. Where results come in a repeating pattern, over whole repeats only."""
    gaps = [later - earlier for earlier, later in itertools.pairwise(ends)]
    repeat = next((n for n in range(1, len(gaps) // 2 + 1) if gaps[n:] == gaps[:-n]), len(gaps))
    return fmean(gaps[:repeat])


def main() -> None:
    job = json.loads(Path("job.json").read_bytes())
    settings = job["model"]
    sys.path.insert(0, "model")
    spec = importlib.util.spec_from_file_location("dse_model", Path("model", settings["file"]))
    assert spec and spec.loader
    module = sys.modules["dse_model"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    name = settings["driver"] or settings["function"]
    if not hasattr(module, name):
        sys.exit(f"ERROR: {settings['file']} has no function '{name}'")
    function = _bound(getattr(module, name), settings["parameters"])
    try:
        simulator = Simulator(read_module("gates.json"), YOSYS_GATES, job["clock"])
        bench = Bench(simulator, job["reset"], job["reset_level"])
        if settings["driver"]:
            figures = function(bench, random.Random(SEED)) or {}
        else:
            figures = _run_protocol(bench, settings, function)
    except (Mismatch, AssertionError) as mismatch:
        sys.exit(f"MISMATCH: {mismatch or 'an assertion of the driver failed'}")
    except CannotSimulate as error:
        sys.exit(f"ERROR: {error}")
    bench.trace().save()
    Path("figures.json").write_text(json.dumps(figures))


if __name__ == "__main__":
    main()
