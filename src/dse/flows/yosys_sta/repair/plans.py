"""The plans of timing repair."""

from dse.engine.plan import Blob, Files, Outcome, Plan, Steps
from dse.flows.yosys_sta.repair.spare_time import SdcJob
from dse.liberty.library import Library
from dse.netlist import saving
from dse.records import JOB, encode

GENLIB = "cells.genlib"


def delay_tables(library: Library) -> Steps[Blob]:
    files: Files = {**library.files, "cells.json": library.cells}
    delays = yield Plan(
        "delay tables", files, (("dse.flows.yosys_sta.repair.delays", *library.files),), ("delays.json",)
    )
    return delays.files["delays.json"]


def mapper_delays(library: Library) -> Steps[Blob]:
    """The library as ABC's mapper reads it, with a fixed delay for each pin."""
    files: Files = {
        "cells.json": library.cells,
        "library.json": encode(library.summary),
        "delays.json": (yield from delay_tables(library)),
    }
    written = yield Plan("mapper's delays", files, (("dse.flows.yosys_sta.genlib", GENLIB),), (GENLIB,))
    return written.files[GENLIB]


def repair_timing(
    library: Library, gates: Blob, round_number: int, period_ns: float, goal: str, sdc: SdcJob | None = None
) -> Steps[Outcome]:
    """One round, on the gates that mapping or the round before has saved."""
    files: Files = {
        "before.json": gates,
        "library.json": encode(library.summary),
        "delays.json": (yield from delay_tables(library)),
    }
    if sdc:
        files[JOB] = encode(sdc)
    command = ("dse.flows.yosys_sta.repair.repair_timing", str(round_number), f"{period_ns:.3g}", goal)
    return (yield Plan("timing repair", files, (command,), saving.OUTPUTS))
