"""What the C templates take from the models of the round-2 cores."""

import json
import runpy
import sys
from functools import cache
from pathlib import Path
from typing import Any

_DESIGNS = Path(__file__).parents[1]
_FOLDERS = [_DESIGNS / name for name in ("round2", "hashes", "aes128")]


@cache
def model(name: str) -> dict[str, Any]:
    """The names that a model's file defines. What it imports is forgotten again."""
    file = next(folder / f"{name}.py" for folder in _FOLDERS if (folder / f"{name}.py").is_file())
    path, modules = list(sys.path), set(sys.modules)
    sys.path[:0] = map(str, _FOLDERS)
    try:
        return runpy.run_path(str(file))
    finally:
        sys.path[:] = path
        for imported in (sys.modules.keys() - modules) & {"aes_round", "gf256"}:
            del sys.modules[imported]


def known_answers(algorithm: str) -> list[tuple[int, bytes, str]]:
    """Each message's length, the padded message, and its digest in hexadecimal."""
    answers = []
    for vector in json.loads((_DESIGNS / "round2" / "round2_digests.json").read_bytes())[algorithm]["vectors"]:
        message = bytes.fromhex(vector["message"])
        answers.append((len(message), model(algorithm)["pad"](message), vector["digest"].lower()))
    return answers


def sum_of_products(table: list[int], bit: int, name: str) -> str:
    """One bit of a table of 16 values, as C over the bit planes <name>0 to <name>3: its algebraic normal form."""
    terms = []
    for inputs in range(16):
        if sum(table[x] >> bit & 1 for x in range(16) if x & inputs == x) % 2:
            factors = [f"{name}{place}" for place in range(4) if inputs >> place & 1]
            terms.append(f"({' & '.join(factors)})" if factors else "-1")
    return " ^ ".join(terms)
