"""How the CPU time and the memory of a round of timing repair grow with the netlist, on osu018."""

import random
from pathlib import Path

from dse.benchmarks.overhead import cpu_and_peak
from dse.engine.event_loop import run_to_end
from dse.engine.plan import Blob, Steps
from dse.engine.programs import PYTHON
from dse.errors import DseError
from dse.flows.yosys_sta.fanout import Load, add_buffers
from dse.flows.yosys_sta.repair.plans import delay_tables
from dse.liberty.cells import Cells
from dse.liberty.files import read_liberty_files
from dse.liberty.library import Library, read_library
from dse.liberty.public_libraries import catalogue
from dse.records import read_record, write_record
from dse.sources.yosys_json import TOP, Bit, Instance, Module, Netlist, Port
from dse.study.session import Resources, open_engine

DEPTH = 20
_OSU018 = catalogue()["osu018"].paths()[0]
_GATES = {"NAND2X1": "AB", "NOR2X1": "AB", "XOR2X1": "AB", "AOI21X1": "ABC", "OAI21X1": "ABC", "INVX1": "A"}
_REACH = 8
"""How far to the side a gate looks for its inputs in the layer before."""
_PERIOD_NS = "3"
_ONE_ROUND = (*PYTHON, "-m", "dse.flows.yosys_sta.repair.repair_timing", "1", _PERIOD_NS, "speed")


def datapath(gates: int, library: Cells) -> Module:
    """Layers of random gates. Every other one selects by one input, whose tree of buffers grows with the design."""
    rng = random.Random(1)
    width = gates // DEPTH
    select = 2
    layer: list[Bit] = list(range(3, 3 + width))
    module = Module({"select": Port([select], direction="input"), "x": Port(layer, direction="input")})
    selects = []
    for depth in range(DEPTH):
        outputs: list[Bit] = [3 + (depth + 1) * width + column for column in range(width)]
        for column, output in enumerate(outputs):
            kind = rng.choice(list(_GATES)) if depth % 2 else "MUX2X1"
            offsets = [0, *rng.sample(range(1, _REACH), 2)]
            inputs = [[layer[(column + offset) % width]] for offset in offsets]
            connections = dict(zip(_GATES.get(kind, "AB"), inputs, strict=False)) | {"Y": [output]}
            if kind == "MUX2X1":
                connections["S"] = [select]
                selects.append(Load(connections["S"], 0))
            module.cells[f"$gate{output}"] = Instance(kind, connections)
        layer = outputs
    module.ports["y"] = Port(layer, direction="output")
    add_buffers(module, selects, library, "BUFX2")
    return module


def _library() -> Steps[tuple[Library, Blob]]:
    if not _OSU018.is_file():
        raise DseError(f"{_OSU018} is missing. Get it with `dse fetch osu018`.")
    library = yield from read_library(read_liberty_files([_OSU018]), [])
    return library, (yield from delay_tables(library))


def growth(gates: int, folder: Path) -> list[dict[str, object]]:
    """A row for that many gates and for a tenth as many, then their ratio."""
    with open_engine(600, Resources(1)) as engine:
        library, delays = run_to_end(engine.drive(_library()))
        (folder / "cells.json").write_bytes(engine.cache.read(library.cells))
        (folder / "delays.json").write_bytes(engine.cache.read(delays))
    write_record(folder / "library.json", library.summary)
    costs = []
    for size in (gates // 10, gates):
        write_record(folder / "before.json", Netlist({TOP: datapath(size, read_record(folder / "cells.json", Cells))}))
        costs.append(cpu_and_peak(_ONE_ROUND, folder, "timing repair"))
    (small_s, small_mb), (large_s, large_mb) = costs
    rows = [
        (gates // 10, small_s, small_mb),
        (gates, large_s, large_mb),
        ("ratio", large_s / small_s, large_mb / small_mb),
    ]
    return [{"gates": size, "cpu_s": round(seconds, 1), "peak_mb": round(mb, 1)} for size, seconds, mb in rows]
