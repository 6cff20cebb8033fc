"""Changes that the quick ASIC flow makes to ABC's netlist. Each ends with `netlist.v` and `counts.json`."""

from dse.engine.plan import Blob, Files, Outcome, Plan, Steps
from dse.netlist.cell_library import Library
from dse.records import encode
from dse.sources.templating import script

_READ, _WRITE = ("yosys", "-s", "read.ys"), ("yosys", "-s", "write.ys")


def _reading(library: Library, netlist: Blob) -> Files:
    read = script("netlist/scripts/netlist.ys", libraries=list(library.files), netlist="mapped.v")
    return {**library.files, "mapped.v": netlist, "read.ys": read}


def _writing(edited: str) -> Files:
    return {"write.ys": f"read_json {edited}\n" + script("netlist/scripts/write.ys")}


def buffer_controls(library: Library, netlist: Blob) -> Plan:
    files = _reading(library, netlist) | _writing("buffered.json") | {"cells.json": library.cells}
    buffering = ("dse.netlist.buffer_controls", library.summary.buffer)
    return Plan("buffering", files, (_READ, buffering, _WRITE), ("netlist.v", "counts.json"))


def repair_timing(library: Library, before: Blob | Outcome, round_number: int, period_ns: float) -> Steps[Outcome]:
    """One round, on a Verilog netlist or on the outcome of the round before."""
    tables: Files = {**library.files, "cells.json": library.cells}
    delays = yield Plan("delay tables", tables, (("dse.netlist.delays", *library.files),), ("delays.json",))
    files = _writing("repaired.json")
    files |= {"library.json": encode(library.summary), "delays.json": delays.files["delays.json"]}
    commands: list[tuple[str, ...]] = [
        ("dse.netlist.repair.repair_timing", str(round_number), f"{period_ns:.3g}"),
        _WRITE,
    ]
    if isinstance(before, Outcome):
        files["gates.json"] = before.files["repaired.json"]
    else:
        files |= _reading(library, before)
        commands.insert(0, _READ)
    return (yield Plan("timing repair", files, tuple(commands), ("netlist.v", "counts.json", "repaired.json")))
