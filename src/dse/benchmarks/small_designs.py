"""How much longer `dse` takes for small designs than a bare script of Yosys and OpenSTA, which checks nothing."""

import json
import shutil
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import median

from dse.benchmarks.overhead import SWEEP, cpu_and_peak
from dse.engine.programs import PYTHON
from dse.errors import DseError
from dse.liberty.public_libraries import catalogue
from dse.templating.rendering import script

WIDTHS = range(2, 10)
_DESIGN = {"name": "mac", "sources": "mac.v", "top": "mac", "clock": "clk", "parameters": {"W": [*WIDTHS]}}
_CONFIG = {"architectures": [_DESIGN], "targets": ["osu018"], "constraints": {"frequency": "100 MHz"}}


def _wall_and_cpu(argv: Sequence[str], folder: Path, what: str, env: Mapping[str, str]) -> tuple[float, float]:
    started = time.monotonic()
    cpu_s, _ = cpu_and_peak(argv, folder, what, env)
    return time.monotonic() - started, cpu_s


def against_bare_script(folder: Path, repeats: int) -> list[dict[str, object]]:
    """Time eight multiply-accumulators on osu018 both ways in turn, and give the medians and their ratio."""
    liberty = catalogue()["osu018"].paths()[0]
    if not liberty.is_file():
        raise DseError(f"{liberty} is missing. Get it with `dse fetch osu018`.")
    shutil.copy(liberty, folder / "cells.lib")
    for name in ("mac.v", "bare_script.py"):
        (folder / name).write_text(script(f"benchmarks/scripts/{name}"))
    (folder / "dse.yaml").write_text(json.dumps(_CONFIG))
    sweeps, scripts = [], []
    for repeat in range(repeats):
        empty_cache = {"DSE_CACHE_DIR": str(folder / f"cache{repeat}")}
        sweeps.append(_wall_and_cpu([*SWEEP, "--jobs", "1", "--out", f"out{repeat}"], folder, "the sweep", empty_cache))
        scripts.append(_wall_and_cpu([*PYTHON, "bare_script.py", *map(str, WIDTHS)], folder, "the bare script", {}))
    ours, bare = ([median(column) for column in zip(*times, strict=True)] for times in (sweeps, scripts))
    rows = {"dse sweep": ours, "bare script": bare, "ratio": [a / b for a, b in zip(ours, bare, strict=True)]}
    return [{"run": name, "wall_s": round(wall, 2), "cpu_s": round(cpu, 2)} for name, (wall, cpu) in rows.items()]
