"""Declared masking is kept by every mapping, and a netlist that breaks it has no figures."""

import itertools
import json
import random
from collections import Counter

import pytest

from dse.engine.plan import Failure
from dse.liberty.cells import Cell, CellPin, FlipFlop
from dse.liberty.functions import parse
from dse.model.masking import MaskedPorts, PortBit
from dse.model.target import Trial
from dse.netlist.masking.hold import hold_shares
from dse.netlist.masking.kept import net_of_barrier
from dse.netlist.masking.library_netlist import check_library_netlist
from dse.sources.yosys_json import BARRIER, Instance, Module, NetName, Port

ASIC = pytest.mark.needs("sta", "osu018")
KEYS = "clock: clk, masking: {secrets: {alpha: [a0, a1], beta: [b0, b1]}, random: [r, s]}"
ISW = """
module top (input clk, a0, a1, b0, b1, r, s, output reg c0, c1);
  always @(posedge clk) begin
    c0 <= (a0 & b0) ^ ((a0 & b1) ^ r);
    c1 <= (a1 & b1) ^ ((a1 & b0) ^ r);
  end
endmodule
"""
TWO_LAYERS = """
module top (input clk, a0, a1, b0, b1, r, s, output reg c0, c1);
  reg p0, p1, q0, q1;
  always @(posedge clk) begin
    {p0, p1, q0, q1} <= {a0, a1, b0 ^ s, b1 ^ s};
    c0 <= (p0 & q0) ^ ((p0 & q1) ^ r);
    c1 <= (p1 & q1) ^ ((p1 & q0) ^ r);
  end
endmodule
"""
DOM = """
module top (input clk, a0, a1, b0, b1, r, s, output c0, c1);
  reg inner0, inner1, across0, across1, s0, s1;
  always @(posedge clk) begin
    {inner0, across0, s0} <= {a0 & b0, a0 & b1 ^ r, s};
    {inner1, across1, s1} <= {a1 & b1, a1 & b0 ^ r, s};
  end
  assign c0 = inner0 ^ across0 ^ s0;
  assign c1 = inner1 ^ across1 ^ s1;
endmodule
"""


def leaking_nets(bench, implementation):
    """The nets whose mean depends on the secrets, once the registers are full."""
    library = json.loads(bench.outcomes["Liberty"].text("cells.json"))
    gates = bench.gates(implementation).values()
    drivers = {net: (cell, pin, pins) for cell, pins in gates for pin, net in pins.items() if pin[0] in "YQ"}

    def value(net, inputs):
        if net not in inputs:
            cell, output, pins = drivers[net]
            function = parse("D" if output == "Q" else library[cell]["pins"][output]["function"])
            inputs[net] = int(function.table[tuple(value(pins[pin], inputs) for pin in function.inputs)])
        return inputs[net]

    ones = Counter()
    for a, b, a0, b0, r, s in itertools.product((0, 1), repeat=6):
        inputs = {"a0": a0, "a1": a ^ a0, "b0": b0, "b1": b ^ b0, "r": r, "s": s}
        assert value("c0", inputs) ^ value("c1", inputs) == a & b
        ones.update({(net, a, b): value(net, inputs) for net in drivers})
    return [net for net in drivers if len({ones[net, a, b] for a in (0, 1) for b in (0, 1)}) > 1]


@ASIC
@pytest.mark.parametrize(("hdl", "strategy", "repairs"), [(ISW, "area", 0), (TWO_LAYERS, "default", 2)])
def test_no_net_depends_on_a_secret(bench, hdl, strategy, repairs):
    assert not leaking_nets(bench.load(hdl, KEYS), bench.implement(strategy, repairs))
    assert "masking check" in bench.plans


@ASIC
def test_nor_does_one_at_a_slow_clock(bench):
    bench.load(TWO_LAYERS, KEYS)
    assert not leaking_nets(bench, bench.run(bench.flow.implement(bench.circuit, Trial(100, "default"))))


@ASIC
def test_without_the_key_one_does(bench):
    assert leaking_nets(bench.load(ISW, "clock: clk"), bench.implement("area"))


@ASIC
def test_registers_are_neither_moved_nor_merged(bench):
    retimed = bench.load(DOM, KEYS).implement("retime")
    registers = {name for name, (cell, _) in bench.gates(retimed).items() if cell.startswith("DFF")}
    assert registers == {f"{name}_reg" for name in ("inner0", "inner1", "across0", "across1", "s0", "s1")}
    assert not leaking_nets(bench, retimed)


@pytest.mark.parametrize(("hdl", "target", "luts"), [(ISW, "gowin", 6), (DOM, "ice40", 6)])
def test_no_lut_takes_both_shares_and_a_domain_is_mapped_freely(bench, hdl, target, luts):
    bench.load(hdl, KEYS, target)
    assert bench.run(bench.flow.quick_mapping(bench.circuit, Trial(100, "default"))).luts == luts
    module = json.loads(bench.outcomes["synthesis"].text("with_barriers.json"))["modules"]["dse_dut"]
    shares = [{*module["ports"][f"{name}0"]["bits"], *module["ports"][f"{name}1"]["bits"]} for name in "ab"]
    for cell in module["cells"].values():
        nets = {net for bits in cell["connections"].values() for net in bits}
        assert not any(pair <= nets for pair in shares)


def test_a_strategy_that_defeats_the_barriers_gets_no_figures(bench):
    bench.load(ISW, KEYS, "ice40")
    script = bench.flow.script
    undo = "read_rtlil design.il\nchtype -map dse_keep $_BUF_\nsetattr -unset keep\nopt_clean"
    bench.flow.script = lambda name, **values: script(name, **values).replace("read_rtlil design.il", undo)
    with pytest.raises(Failure, match=r"the SB_LUT4 from .*b[01].* towards c[01] joins shares of beta"):
        bench.implement()


@pytest.mark.parametrize("target", ["vivado-xc7s50", "orfs-nangate45"])
def test_a_flow_that_cannot_check_it_refuses(bench, target):
    bench.load(ISW, KEYS, target)
    with pytest.raises(Failure, match="cannot check that the shares of alpha, beta stay apart"):
        bench.flow.check_sdc(bench.circuit)


# The check by itself, on netlists that are written here as lines of `output type inputs`.
FUNCTIONS = {"AND": "A B", "OR": "A+B", "XOR": "A^B", "NOT": "!A", "MUX": "(A !S)+(B S)"}
LIBRARY = {
    f"$_{name}_": Cell({pin: CellPin("input") for pin in parse(text).inputs} | {"Y": CellPin("output", text)})
    for name, text in FUNCTIONS.items()
}
LIBRARY["$dff"] = Cell(
    {"CLK": CellPin("input"), "D": CellPin("input"), "Q": CellPin("output", "IQ")}, FlipFlop(["IQ"], "CLK", "D")
)
INPUTS = ("clk", "a0", "a1", "b0", "b1", "r", "pick")
SHARES = {name: ((PortBit(f"{name}0", 0),), (PortBit(f"{name}1", 0),)) for name in "ab"}


def netlist(text):
    lines = [line.split() for line in text.split(";")]
    nets = {name: number for number, name in enumerate([*INPUTS, *(line[0] for line in lines)], 2)}
    module = Module({name: Port([nets[name]], direction="input") for name in INPUTS})
    module.ports["out"] = Port([nets[lines[-1][0]]], direction="output")
    module.netnames = {name: NetName([net]) for name, net in nets.items()}
    for output, kind, *inputs in lines:
        cell, pins = ("$dff", ("D", "CLK")) if kind == "REG" else (f"$_{kind}_", "ABS"[: len(inputs)])
        wires = {pin: [nets[name]] for pin, name in zip(pins, [*inputs, "clk"], strict=False)}
        directions = dict.fromkeys(wires, "input") | {"Q" if kind == "REG" else "Y": "output"}
        module.cells[output] = Instance(cell, wires | {"Q" if kind == "REG" else "Y": [nets[output]]}, directions)
    return module


def held(rtl):
    module = netlist(rtl)
    kept = hold_shares(module, MaskedPorts(SHARES, (PortBit("r", 0),)))
    for cell in module.cells.values():
        cell.port_directions = {pin: "output" if pin in ("Y", "Q") else "input" for pin in cell.connections}
    return module, kept


CHAIN = "p AND a0 b0; q AND a0 b1; m XOR q r; c XOR p m"


@pytest.mark.parametrize(
    ("rtl", "final", "fault"),
    [
        (CHAIN, "p AND a0 b0; q AND a0 b1; m XOR q r; e OR p m; f AND p m; g NOT f; c AND e g", None),
        (CHAIN, "x XOR b0 b1; y AND a0 x; c XOR y r", r"XOR_ from b0, b1 towards x joins shares of b that"),
        (CHAIN, "p AND a0 b0; q AND a0 b1; m XOR p q; c XOR m r", "from p, q towards m joins shares of b"),
        (CHAIN, "x AND b0 b0; o OR b0 b1; e AND x o; p AND a0 e; q AND a0 b1; m XOR q r; c XOR p m", "towards o"),
        ("c MUX a0 a1 pick", "n NOT pick; x AND a0 n; y AND a1 pick; c OR x y", None),
        ("c MUX a0 a1 pick", "x XOR a0 a1; y AND x pick; c XOR a0 y", "towards x joins shares of a"),
        ("p REG a0; q REG b0; c AND p q", "x AND a0 b0; c REG x", "towards c holds shares or masks of a, b, and is no"),
    ],
)
def test_the_check_names_the_gate_and_the_secret(rtl, final, fault):
    mapped, kept = held(rtl)
    if not fault:
        check_library_netlist(netlist(final), mapped, LIBRARY, kept)
        return
    with pytest.raises(SystemExit, match=fault):
        check_library_netlist(netlist(final), mapped, LIBRARY, kept)


@pytest.mark.parametrize(
    ("rtl", "barriers"),
    [
        ("p AND a0 b1; m XOR p r; x REG m; i AND a0 b0; y REG i; c XOR x y", 0),
        ("m XOR a0 r; n XOR a1 r; x REG m; y REG n; c AND x y", 2),
        ("m XOR a0 r; x REG m; y REG r; c XOR x y", 2),
        ("z REG r; m XOR a0 z; x REG m; c AND x a1", 0),
        ("m XOR a0 r; x REG m; z REG r; n XOR x z; y REG n; c AND y a1", 4),
        ("m AND a0 r; x REG m; c AND x a1", 2),
    ],
)
def test_only_a_fresh_mask_frees_the_logic_behind_a_register(rtl, barriers):
    module, _ = held(rtl)
    assert sum(bool(net_of_barrier(name)) for name in module.cells) == barriers


def test_logic_that_is_left_free_never_sees_a_secret():
    """In random pipelines, the registers before each gate without barriers are jointly independent of the secrets."""
    rng = random.Random(1)
    operators = {"AND": int.__and__, "OR": int.__or__, "XOR": int.__xor__}
    for _ in range(300):
        first = [(f"g{n}", rng.choice([*operators, "XOR"])) for n in range(5)]
        names, lines = ["a0", "a1", "b0", "b1", "r"], []
        for name, kind in first:
            lines.append((name, kind, *rng.sample(names, 2)))
            names.append(name)
        stored = rng.sample(names, 2)
        text = "; ".join(map(" ".join, lines)) + f"; x REG {stored[0]}; y REG {stored[1]}; c AND x y"
        module, _ = held(text)
        behind = {cell.connections["Y"][0] for cell in module.cells.values() if cell.type == BARRIER}
        if module.cells["c"].connections["A"][0] in behind:
            continue
        seen = {}
        for a, b, a0, b0, r in itertools.product((0, 1), repeat=5):
            values = {"a0": a0, "a1": a ^ a0, "b0": b0, "b1": b ^ b0, "r": r}
            for name, kind, left, right in lines:
                values[name] = operators[kind](values[left], values[right])
            seen.setdefault((a, b), Counter())[values[stored[0]], values[stored[1]]] += 1
        assert all(counts == seen[0, 0] for counts in seen.values()), text
