"""The simulation with delays, on netlists and delays made here: against Icarus, and against counts by hand."""

import random
import subprocess
from dataclasses import dataclass, field

import numpy as np
import pytest

from dse.benchmarks import icarus_oracle
from dse.liberty.cells import Cell, CellPin, FlipFlop
from dse.liberty.functions import X
from dse.power import glitches
from dse.power.glitches import GlitchSimulator
from dse.power.instances import group_by_cell
from dse.power.overclocked import Overclocked
from dse.power.replay import output_left_unknown, replay
from dse.power.sta_files import Arc, Delays, PathDelay
from dse.power.timed_netlist import timed_netlist
from dse.sim.simulator import CannotSimulate, Simulator
from dse.sim.trace import Trace
from dse.sources.yosys_json import Instance, Module, Port

PS = 1e-12


def cell(inputs, ff=None, **outputs):
    pins = {name: CellPin("input") for name in inputs}
    return Cell(pins | {name: CellPin("output", function) for name, function in outputs.items()}, ff)


GATES = {
    "BUF": cell("A", Y="A"),
    "INV": cell("A", Y="!A"),
    "AND": cell("AB", Y="A B"),
    "NOR": cell("AB", Y="!(A+B)"),
    "XOR": cell("AB", Y="A^B"),
    "AOI": cell("ABC", Y="!((A B)+C)"),
    "HALF": cell("AB", Y="A^B", Z="A B"),
}
CELLS = GATES | {
    "ONE": cell("", Y="1"),
    "DFF": cell("CD", FlipFlop(["IQ", "IQN"], "C", "D"), Y="IQ"),
    "DFFR": cell("CDR", FlipFlop(["IQ", "IQN"], "C", "D", clear="!R"), Y="IQ", Z="IQN"),
}
CLOCK = 2


@dataclass
class Netlist:
    """Net 2 is the clock, and the inputs come next."""

    width: int
    instances: dict = field(default_factory=dict)
    delays: Delays = field(default_factory=lambda: Delays({}, {}, {}))

    def __post_init__(self):
        self.inputs = list(range(3, 3 + self.width))
        self.last_net = self.inputs[-1]

    def add(self, kind, *inputs, ps=100):
        """Returns the net of the first output. `ps` is a number, or a function of the pins that gives two."""
        name, about = f"u{len(self.instances)}", CELLS[kind]
        nets = dict(zip(about.pins_named("input"), inputs, strict=True))
        paths = []
        for output in about.pins_named("output"):
            self.last_net += 1
            nets[output] = self.last_net
            causes = [pin for pin in about.pins_named("input") if not (about.ff and pin == "D")]
            self.delays.arcs[kind, output] = [Arc(pin, "non_unate", "") for pin in causes]
            for pin in causes:
                rise, fall = ps(pin, output) if callable(ps) else (ps, ps)
                paths.append(PathDelay(pin, output, rise * PS, fall * PS))
        self.instances[name] = Instance(kind, {pin: [net] for pin, net in nets.items()})
        self.delays.paths[name] = paths
        return nets["Y"]

    def module(self):
        ports = {
            "clk": Port([CLOCK], direction="input"),
            "a": Port(self.inputs, direction="input"),
            "y": Port([self.last_net], direction="output"),
        }
        return Module(ports, self.instances)

    def simulate(self, inputs, left_out=None):
        self.simulator = Simulator(self.module(), CELLS, "clk")
        index = self.simulator.index
        groups = group_by_cell(self.module(), CELLS, self.simulator)
        sources = np.array([*(index[net] for net in self.inputs), *(net for group in groups for net in group.stored)])
        self.trace = Trace(np.array(inputs, np.uint8), np.full((len(inputs), 1), X, np.uint8), 1, 1, left_out)
        self.replay = replay(self.simulator, self.trace, sources, np.random.default_rng(0))
        return GlitchSimulator([timed_netlist(self.simulator, groups, self.delays, sources)], self.replay)

    def glitches(self, net, inputs, **options):
        """The toggles of that net which only delays cause."""
        found = self.simulate(inputs, **options).in_all_cycles()
        return round(found.toggles[self.simulator.index[net]] * self.replay.counted_cycles)


def random_netlist(seed, by_path):
    rng = random.Random(seed)
    netlist = Netlist(8)

    def delays():
        shared = rng.randint(100, 480), rng.randint(100, 480)
        return lambda *_: (rng.randint(100, 480), rng.randint(100, 480)) if by_path else shared

    nets = netlist.inputs + [netlist.add("DFF", CLOCK, "0", ps=delays()) for _ in range(8)]
    for _ in range(150):
        kind = rng.choice([*GATES, "XOR", "XOR"])
        first = netlist.add(kind, *rng.sample(nets[-60:], len(CELLS[kind].pins_named("input"))), ps=delays())
        nets += range(first, netlist.last_net + 1)
    for register in range(8):
        netlist.instances[f"u{register}"].connections["D"] = [rng.choice(nets)]
    return netlist


@pytest.mark.needs("iverilog")
@pytest.mark.parametrize(("by_path", "tolerance"), [(False, 0.005), (True, 0.05)], ids=["by-gate", "by-path"])
@pytest.mark.parametrize("seed", range(8))
def test_random_netlists_toggle_as_in_icarus(seed, by_path, tolerance, tmp_path):
    netlist = random_netlist(seed, by_path)
    timed = netlist.simulate(np.random.default_rng(seed).integers(0, 2, (100, 8)))
    index, zero_delay = netlist.simulator.index, netlist.replay.activity.toggles
    rates = zero_delay + timed.in_all_cycles().toggles

    first_state = icarus_oracle.first_state(netlist.module(), CELLS, netlist.simulator, netlist.replay)
    stimulus = icarus_oracle.Stimulus("clk", netlist.trace.inputs, timed.netlists[0].input_delay_s, first_state)
    for name, text in icarus_oracle.bench_files(netlist.module(), CELLS, netlist.delays, stimulus, by_path).items():
        (tmp_path / name).write_text(text)
    for command in (icarus_oracle.BUILD, icarus_oracle.RUN):
        subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    counts = icarus_oracle.count_toggles(
        (tmp_path / icarus_oracle.DUMP).read_text().splitlines(), netlist.trace.counted
    )

    nets = range(3, netlist.last_net + 1)
    ours, theirs = np.array([(99 * rates[index[net]], counts[net]) for net in nets]).T
    assert theirs.sum() > 1.2 * 99 * zero_delay[[index[net] for net in nets]].sum()
    assert np.abs(ours - theirs).sum() <= tolerance * theirs.sum()


def pulse(width_ps, gate_ps):
    """An XOR of an input and its delayed copy, which sees a pulse of that width whenever the input changes."""
    netlist = Netlist(1)
    late = netlist.add("BUF", 3, ps=width_ps)
    return netlist, netlist.add("XOR", 3, late, ps=gate_ps)


@pytest.mark.parametrize("scale", [0.01, 1, 1000])
@pytest.mark.parametrize(("width_ps", "toggles"), [(95, 0), (105, 4)])
def test_a_gate_passes_only_a_pulse_longer_than_its_delay(width_ps, toggles, scale):
    netlist, output = pulse(width_ps * scale, 100 * scale)
    assert netlist.glitches(output, [[0], [1], [1], [0]]) == toggles


def test_only_the_cycles_that_count_are_counted():
    netlist, output = pulse(200, 100)
    assert netlist.glitches(output, [[0], [1], [0], [1]], left_out=np.array([False, False, True, False])) == 4


@pytest.mark.parametrize(
    "arcs",
    [
        [Arc("A", "positive_unate", ""), Arc("A", "negative_unate", "")],
        [Arc("A", "non_unate", "!B"), Arc("A", "non_unate", "B")],
        [Arc("A", "non_unate", ""), Arc("A", "non_unate", "B")],
    ],
    ids=["sense", "condition", "default"],
)
def test_of_several_arcs_the_one_that_fits_is_taken(arcs):
    netlist, output = pulse(100, 100)
    netlist.delays.arcs["XOR", "Y"] = [*arcs, Arc("B", "non_unate", "")]
    netlist.delays.paths["u1"][:1] = [PathDelay("A", "Y", 50 * PS, np.nan), PathDelay("A", "Y", 150 * PS, 150 * PS)]
    assert netlist.glitches(output, [[0], [1]]) == 2
    assert netlist.glitches(output, [[1], [0]]) == 0


def test_a_wire_delays_one_reader_of_a_net():
    netlist = Netlist(1)
    output = netlist.add("XOR", 3, 3)
    assert netlist.glitches(output, [[0], [1]]) == 0
    netlist.delays.wires["u0/B"] = 150 * PS, 50 * PS
    assert netlist.glitches(output, [[0], [1], [0]]) == 2


@pytest.mark.parametrize(("skew_ps", "toggles"), [(20, 0), (300, 8)])
def test_skew_in_a_clock_tree_makes_glitches_and_no_race(skew_ps, toggles):
    netlist = Netlist(1)
    late_clock = netlist.add("AND", CLOCK, netlist.add("ONE"), ps=skew_ps)
    output = netlist.add("XOR", netlist.add("DFF", CLOCK, 3), netlist.add("DFF", late_clock, 3))
    inputs = [[0], [0], [1], [0], [1], [0], [0]]
    assert netlist.glitches(output, inputs, left_out=np.arange(7) < 2) == toggles


def test_inputs_change_when_the_flip_flops_do():
    netlist = Netlist(2)
    output = netlist.add("XOR", netlist.add("DFF", netlist.add("BUF", CLOCK, ps=400), 3, ps=300), 4)
    assert netlist.glitches(output, [[0, 0], [1, 0], [0, 1], [0, 0]], left_out=np.arange(4) < 2) == 0


def test_a_late_asynchronous_reset_shows_late_on_both_outputs():
    netlist = Netlist(1)
    stored = netlist.add("DFFR", CLOCK, "1", netlist.add("BUF", 3, ps=500))
    both = netlist.add("XOR", stored, stored + 1)
    output = netlist.add("XOR", stored, 3)
    inputs, left_out = [[1], [1], [0]], np.arange(3) < 2
    assert netlist.glitches(both, inputs, left_out=left_out) == 0
    assert netlist.glitches(output, inputs, left_out=left_out) == 2


def test_an_unknown_input_makes_no_toggle():
    netlist, output = pulse(200, 100)
    assert netlist.glitches(output, [[0], [X], [1], [0]]) == 2


def test_an_instance_without_delays_is_refused():
    netlist, _ = pulse(200, 100)
    del netlist.delays.paths["u1"]
    with pytest.raises(CannotSimulate, match=r"no delays for u1 \(XOR\)"):
        netlist.simulate([[0], [1]])


def test_a_reset_that_gates_hide_from_unknowns_is_found():
    netlist = Netlist(1)
    stored = netlist.add("DFF", CLOCK, "0")
    netlist.instances["u0"].connections["D"] = [netlist.add("XOR", stored, netlist.add("AND", stored, 3))]
    netlist.add("BUF", stored)
    inputs, after_reset = np.ones((4, 1), np.uint8), np.arange(4)[:, None] > 1
    assert output_left_unknown(Simulator(netlist.module(), CELLS, "clk"), inputs, after_reset) == "y"
    netlist.instances["u0"].connections["D"] = [3]
    assert output_left_unknown(Simulator(netlist.module(), CELLS, "clk"), inputs, after_reset) is None


@pytest.fixture(scope="module")
def bursts():
    """A long stimulus that mostly ticks over, with a few busy cycles. Then its exact toggles in the mean cycle."""
    netlist = random_netlist(1, by_path=True)
    for register in range(8):
        netlist.instances[f"u{register}"].connections["D"] = ["0"]
    netlist.inputs.append(netlist.last_net + 1)
    netlist.last_net += 1
    netlist.add("BUF", netlist.inputs[-1])
    inputs = np.repeat(np.random.default_rng(0).integers(0, 2, (40, 9)), 50, axis=0)
    inputs[:, -1] = np.arange(len(inputs)) % 2
    timed = netlist.simulate(inputs)
    return netlist, timed.netlists[0], timed.in_all_cycles().toggles.sum()


def test_a_sample_finds_the_mean_of_rare_busy_cycles(bursts, monkeypatch):
    monkeypatch.setattr(glitches, "SHORT_CHANGES", 0)
    netlist, timed, exact = bursts
    prices = np.ones(len(netlist.simulator.values))
    found, again = (GlitchSimulator([timed], netlist.replay).estimate(prices) for _ in range(2))
    total = exact + netlist.replay.activity.toggles.sum()
    assert 0 < found.uncertainty <= glitches.AIM
    assert exact > 0.05 * total
    assert found.toggles.sum() == pytest.approx(exact, abs=0.03 * total)
    assert list(found.toggles) == list(again.toggles)


def test_the_cap_ends_a_sample_and_says_how_far_it_got(bursts, monkeypatch):
    netlist, timed, _ = bursts
    monkeypatch.setattr(glitches, "SHORT_CHANGES", 0)
    monkeypatch.setattr(glitches, "MAX_EVENTS", 2000)
    simulator = GlitchSimulator([timed], netlist.replay)
    assert simulator.estimate(np.ones(len(netlist.simulator.values))).uncertainty > glitches.AIM
    assert simulator.events < 4000


@pytest.mark.parametrize(("period_ps", "cycles_late"), [(2000, 0), (1150, 0), (1149, 1), (575, 1), (574, 2), (300, 3)])
def test_an_overclocked_path_delivers_its_values_whole_cycles_late(period_ps, cycles_late):
    """The path takes 100 ps from the clock, 1,000 through its buffers and 50 for set-up."""
    netlist = Netlist(1)
    net = netlist.add("DFF", CLOCK, netlist.inputs[0])
    for _ in range(10):
        net = netlist.add("BUF", net)
    netlist.add("DFF", CLOCK, net)
    core = Overclocked(netlist.module(), CELLS, "clk", netlist.delays, {("u11", "D"): (50 * PS, 50 * PS)})
    core.power_up(1e6 / period_ps, np.random.default_rng(0))
    sent = np.random.default_rng(1).integers(0, 2, 40).astype(np.uint8)
    received = []
    for bit in sent:
        received.append(core.settle(np.array([bit]))[0])
        core.tick()
    latency = 2 + cycles_late
    assert received[latency:] == sent[:-latency].tolist()
    if not cycles_late:
        assert core.settled_mhz == pytest.approx(1e6 / 1150)
