"""Drives the multiplier of pick.v with random operands."""

from random import Random
from typing import Any


def drive(bench: Any, rng: Random, **parameters: int) -> dict[str, int]:
    steps = 24 // parameters["DIGIT"]
    product = None
    for _ in range(40):
        a, b = rng.getrandbits(24), rng.getrandbits(24)
        outputs = bench.step(start=1, a=a, b=b)
        if product is not None:
            bench.expect(outputs["product"], product, "the product")
        for _ in range(steps):
            bench.step(start=0, a=a, b=b)
        product = a * b
    return {"cycles": steps + 1}
