"""Timing repair makes a netlist faster and leaves its function alone."""

import json
import random
import shutil
import subprocess
import sys
from contextlib import chdir
from pathlib import Path

import msgspec
import numpy as np
import pytest
from fixtures.libraries import OSU018

from dse.benchmarks import searches
from dse.benchmarks.repair import datapath
from dse.config.study import load_study
from dse.flows.yosys_sta.repair import repair_timing, rewiring
from dse.flows.yosys_sta.repair.cell_timing import Delays
from dse.flows.yosys_sta.repair.gate_netlist import GateNetlist
from dse.flows.yosys_sta.repair.repair_timing import repair
from dse.flows.yosys_sta.repair.split_cells import SplitCells
from dse.flows.yosys_sta.repair.timing_graph import Timer, in_order
from dse.liberty.cells import Cells
from dse.liberty.functions import parse
from dse.liberty.summary import Summary
from dse.records import encode, read_record
from dse.sources.yosys_json import Module
from dse.study.observer import Observer

pytestmark = [pytest.mark.needs("sta", "osu018"), pytest.mark.in_process]

INPUTS, STATE = range(3, 9), range(9, 12)


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    """What the library steps write for osu018: cells, delays and the summary."""
    with chdir(tmp_path_factory.mktemp("library")):
        shutil.copy(OSU018, "given0")
        Path("job.json").write_text(json.dumps({"files": [["given0", "osu018"]], "dont_use": ["BUFX4"]}))
        for step in (["dse.liberty.reader"], ["dse.flows.yosys_sta.repair.delays", "cells0.lib"]):
            subprocess.run([sys.executable, "-m", *step], check=True)
        return (
            read_record("cells.json", Cells),
            read_record("delays.json", Delays),
            read_record("library.json", Summary),
        )


def random_module(seed, delays, adders=()):
    """Gates of every kind, with constants, repeated inputs, crowded nets, flip-flops and ports that share a net."""
    rng = random.Random(seed)
    kinds = sorted(name for name, cell in delays.items() if cell.truth and name != "BUFX4") + list(adders)
    bits, cells = [*INPUTS, *STATE], {}
    for bit in range(12, 12 + rng.choice([3, 30, 120])):
        kind = rng.choice(kinds)
        pools = rng.choices([bits, bits[-8:], bits[-2:], bits[:3], ["0", "1"]], [8, 8, 2, 3, 0.5], k=4)
        wires = {pin: [rng.choice(pool)] for pin, pool in zip(delays[kind].inputs, pools, strict=False)}
        outputs = {pin: [bit + 1000 * n] for n, pin in enumerate(delays[kind].outputs)}
        cells[f"g{bit}"] = {"type": kind, "connections": wires | outputs}
        bits += [output for (output,) in outputs.values()]
    for bit in STATE:
        wires = {"CLK": [2], "D": [rng.choice(bits)], "R": [rng.choice(bits)], "S": ["1"], "Q": [bit]}
        cells[f"f{bit}"] = {"type": "DFFSR", "connections": wires}
    ports = {
        "clk": {"direction": "input", "bits": [2]},
        "x": {"direction": "input", "bits": list(INPUTS)},
        "y": {"direction": "output", "bits": [*rng.choices(bits[-20:], k=12), 3, "0"]},
    }
    netnames = {name: {"bits": [*port["bits"]]} for name, port in ports.items()}
    return msgspec.convert({"ports": ports, "cells": cells, "netnames": netnames}, Module)


def behaviour(module, cells):
    """What every output and flip-flop pin gets, for all inputs and states, by the Liberty functions."""
    rows = np.arange(1 << 10)
    values = {bit: rows >> bit - 2 & 1 for bit in range(2, 12)} | {"0": rows * 0, "1": rows * 0 + 1}
    gates = [cell for cell in module.cells.values() if cell.type != "DFFSR"]
    drivers = {cell.connections[pin][0]: (cell, pin) for cell in gates for pin in cells[cell.type].pins_named("output")}

    def value(bit):
        if bit not in values:
            cell, output = drivers[bit]
            function = parse(cells[cell.type].pins[output].function)
            operands = tuple(value(cell.connections[pin][0]) for pin in function.inputs)
            values[bit] = function.table[operands].astype(int)
        return values[bit]

    pins = [bits[0] for n in STATE for bits in module.cells[f"f{n}"].connections.values()]
    return [value(bit).tolist() for bit in [*module.ports["y"].bits, *pins]]


def smooth_period(netlist):
    return Timer(30e-12).time(in_order(netlist.ends), netlist.ends)


@pytest.mark.parametrize("seed", range(24))
def test_a_random_netlist_keeps_its_function_and_at_least_about_its_speed(library, seed):
    cells, delays, about = library
    module = random_module(seed, delays)
    expected, period = behaviour(module, cells), smooth_period(GateNetlist(module, delays, about))
    for round_number in (1, 2):
        netlist = GateNetlist(module, delays, about)
        repair(netlist, round_number, period)
        netlist.store()
        module = msgspec.json.decode(encode(module), type=Module)
        assert behaviour(module, cells) == expected
    assert smooth_period(GateNetlist(module, delays, about)) <= period * 1.005
    assert "BUFX4" not in {cell.type for cell in module.cells.values()}


@pytest.mark.parametrize("seed", range(12))
def test_a_random_netlist_with_adder_cells_keeps_its_function_and_its_adders(library, seed):
    cells, delays, about = library
    module = random_module(seed, delays, adders=["FAX1", "HAX1"] * 4)
    expected = behaviour(module, cells)
    adders = {name: cell.type for name, cell in module.cells.items() if delays[cell.type].truths}
    with_parts = dict(delays)
    split = SplitCells(module, with_parts)
    netlist = GateNetlist(module, with_parts, about, split=split)
    repair(netlist, 1, smooth_period(netlist), goal=("speed", "area")[seed % 2])
    netlist.store()
    split.restore()
    assert behaviour(module, cells) == expected
    assert {name: cell.type for name, cell in module.cells.items() if delays[cell.type].truths} == adders


def test_gates_with_slack_are_merged_into_one(library):
    _, delays, about = library

    def xor_of_nands(a, b, first):
        inputs = [(a, b), (a, first), (b, first), (first + 1, first + 2)]
        return {f"g{first + n}": gate("NAND2X1", first + n, *each) for n, each in enumerate(inputs)}

    def gate(kind, output, a, b):
        return {"type": kind, "connections": {"A": [a], "B": [b], "Y": [output]}}

    cells = xor_of_nands(3, 4, 20) | {f"g{n}": gate("NAND2X1", n, n - 1 if n > 30 else 5, 6) for n in range(30, 50)}
    ports = {"x": {"direction": "input", "bits": [3, 4, 5, 6]}, "y": {"direction": "output", "bits": [23, 49]}}
    module = msgspec.convert({"ports": ports, "cells": cells}, Module)
    netlist = GateNetlist(module, delays, about)
    before = smooth_period(netlist)
    repair(netlist, 1, before)
    netlist.store()
    (xor,) = (cell for cell in module.cells.values() if {3, 4} & {bits[0] for bits in cell.connections.values()})
    assert xor.type == "XOR2X1"
    assert smooth_period(GateNetlist(module, delays, about)) <= before


def test_a_large_tree_of_buffers_is_not_searched_for_every_gate(library, monkeypatch):
    cells, delays, about = library
    looked_at = []
    monkeypatch.setattr(rewiring, "SHORTLIST", 4)
    monkeypatch.setattr(repair_timing, "STAGES", 1)
    monkeypatch.setattr(rewiring, "_lateness", lambda net: looked_at.append(net) or sum(net.early))
    counts = []
    for gates in (600, 2400):
        netlist = GateNetlist(datapath(gates, cells), delays, about)
        repair(netlist, 1, 3e-9)
        netlist.store()
        counts.append(len(looked_at))
        looked_at.clear()
    assert counts[1] < 6 * counts[0]


def test_a_netlist_that_computes_something_else_is_not_stored(library):
    _, delays, about = library
    netlist = GateNetlist(random_module(5, delays), delays, about)
    gate = next(net for net in in_order(netlist.ends) if net.cell.name == "XOR2X1")
    gate.inputs[0].net = next(net for net in in_order(netlist.ends) if not net.inputs and net is not gate.inputs[0].net)
    with pytest.raises(ValueError, match="computes something else"):
        netlist.store()


def test_repaired_rounds_are_faster_verified_and_replayed(project, accumulator, measure):
    (row,) = measure(accumulator("{name: osu018, strategies: [plain]}", "{search: adaptive, budget: 3}"))
    trials = project.table("out/trials.csv")
    assert [(trial["seed"], trial["repairs"]) for trial in trials] == [("1", ""), ("1", "1"), ("1", "2")]
    assert len({trial["run_id"] for trial in trials}) == 3
    assert {trial["ffs"] for trial in trials} == {"8"}
    assert row["repairs"]
    assert row["verified"] == "netlist"
    assert row["default_fmax_mhz"] == trials[0]["fmax_mhz"]
    assert row["seeds"] == "1"
    assert float(row["fmax_mhz"]) > 1.03 * float(row["default_fmax_mhz"])
    assert "The figures are the same." in project.dse("replay", row["run_id"], "--from", "out").stdout


def test_repair_can_be_turned_off(project, accumulator, measure):
    measure(accumulator("{name: osu018, strategies: [plain], repair: false}", "{search: adaptive, budget: 2}"))
    assert [(trial["seed"], trial["repairs"]) for trial in project.table("out/trials.csv")] == [("1", ""), ("2", "")]


@pytest.mark.slow
def test_the_benchmark_also_sets_adaptive_against_one_round_of_repair(project, accumulator):
    config = accumulator("{name: osu018, strategies: [plain]}", "{minerva: {n: 2, r: 1}}", simulated=False)
    rows = searches.compare_searches(load_study(project.write("dse.yaml", config)), None, Observer())
    fmax = {row.algorithm: row.fmax_mhz for row in rows}
    assert fmax["minerva"] < fmax[searches.MINERVA_REPAIRED]
    assert fmax["binary"] < fmax[searches.REPAIRED] <= fmax[searches.MATCHED]
    assert {ratio["against"]: ratio["fmax"] for ratio in searches.ratios(rows)} == pytest.approx(
        {
            "minerva": fmax["adaptive"] / fmax["minerva"],
            searches.MINERVA_REPAIRED: fmax["adaptive"] / fmax[searches.MINERVA_REPAIRED],
            "binary": fmax[searches.MATCHED] / fmax["binary"],
            searches.REPAIRED: fmax[searches.MATCHED] / fmax[searches.REPAIRED],
        }
    )
