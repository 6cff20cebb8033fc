"""One round of timing repair: `repair_timing ROUND PERIOD_NS GOAL`, from `before.json` to a saved netlist.

ABC maps without knowing loads, and buffers by fan-out without knowing which sinks are urgent. This resizes, clones,
rebuffers and swaps pins by the library's delay tables, and takes area back wherever there is slack. Its work grows with
the design, so that large and small ones are treated alike.
"""

import gc
import sys
from math import ceil, fsum
from pathlib import Path

from dse.flows.yosys_sta.finish import join_across
from dse.flows.yosys_sta.repair.cell_timing import Delays
from dse.flows.yosys_sta.repair.gate_netlist import BrokenNetlist, GateNetlist
from dse.flows.yosys_sta.repair.rewiring import Rewiring
from dse.flows.yosys_sta.repair.spare_time import SdcJob, SpareTime
from dse.flows.yosys_sta.repair.split_cells import SplitCells
from dse.flows.yosys_sta.repair.timing_graph import Net, Timer, in_order
from dse.liberty.summary import Summary
from dse.netlist.saving import save_netlist
from dse.records import JOB, read_record
from dse.sources.yosys_json import read_top

STAGES = 8
"""The most stages of a round. Each looks at fewer and longer paths than the one before."""
LATE_STAGE = 4
"""Where every round but the first begins."""
PASSES = 4
SHARE_PER_PASS = 0.1
"""The share of all nets that a pass tries to improve, the most critical first."""
PAYING_GAIN = 0.001
"""A round ends with a stage that takes less than this share off the period."""
AREA_PRICES = {"speed": 0.03, "area": 1.0}
"""By a strategy's goal: a move may add 1% to the gates' area if that takes this many percent off the period."""
PRICE_FALL = 3
"""Each round pays this many times more area for speed than the one before, down to the price for `speed`."""
RECOVERY_PRICE = 0.15
"""The least price at which area is taken back while later stages can still mend what that costs."""
_WIDEST_EXPONENT = 300
"""A path's weight must stay within the range of a float, however much time it has to spare."""


def softness(period: float, stage: int) -> float:
    """How far below the period a path still counts: early stages work on many paths, later ones on the longest."""
    return period / min(300, 40 + 30 * stage)


def repair(netlist: GateNetlist, round_number: int, period: float, spare: float = 0, goal: str = "speed") -> None:
    """`spare` is the most time that any timed path has beyond the period."""
    price = max(AREA_PRICES["speed"], AREA_PRICES[goal] / PRICE_FALL ** (round_number - 1))
    first = 1 if round_number == 1 else LATE_STAGE

    def timer_of(stage: int) -> Timer:
        return Timer(max(softness(period, stage), spare / _WIDEST_EXPONENT))

    for stage in range(first, first + STAGES):
        before, after = _speed_up(netlist, timer_of(stage), period, price)
        period = max(period - (before - after), period / 2)
        is_last = stage == first + STAGES - 1 or (stage > first and before - after < PAYING_GAIN * period)
        if is_last:
            _recover_area(netlist, timer_of(max(stage, LATE_STAGE)), period, price)
            break
        if stage in (1, LATE_STAGE):
            _recover_area(netlist, timer_of(LATE_STAGE), period, max(price, RECOVERY_PRICE))


def _timed(netlist: GateNetlist, timer: Timer, period: float, price: float) -> tuple[list[Net], Rewiring, float]:
    """Time the netlist. Returns its nets in order, the maker of moves at that price of area, and the smooth period."""
    nets = in_order(netlist.ends)
    smooth_period = timer.time(nets, netlist.ends)
    area = fsum(net.cell.area for net in nets) or 1
    return nets, Rewiring(netlist.signals, timer, price * period * timer.rate / area), smooth_period


def _speed_up(netlist: GateNetlist, timer: Timer, period: float, price: float) -> tuple[float, float]:
    """Improve the critical nets. Returns the smooth period before the first pass, and before the last."""
    settled: set[Net] = set()
    periods = []
    for _ in range(PASSES):
        nets, rewiring, smooth_period = _timed(netlist, timer, period, price)
        periods.append(smooth_period)
        unsettled = (net for net in nets if net not in settled and net.cell.name not in netlist.inner)
        critical = set(sorted(unsettled, key=lambda net: -net.cost())[: ceil(SHARE_PER_PASS * len(nets))])
        for net in nets:
            if net in critical and net.sinks and not rewiring.improve(net):
                settled.add(net)
    return periods[0], periods[-1]


def _recover_area(netlist: GateNetlist, timer: Timer, period: float, price: float) -> None:
    """Shrink each gate in turn from the inputs on, so that each sees the slack which those before it have left."""
    nets, rewiring, _ = _timed(netlist, timer, period, price)
    for net in nets:
        if net.sinks:
            timer.forward(net)
            if net.inputs and net.cell.name not in netlist.inner:
                rewiring.shrink(net)


def main() -> None:
    gc.set_threshold(100_000)  # nearly every object lives to the end, so a search for garbage finds little
    round_number, period_ns, goal = int(sys.argv[1]), float(sys.argv[2]), sys.argv[3]
    module = read_top("before.json")
    delays = read_record("delays.json", Delays)
    library = read_record("library.json", Summary)
    split = SplitCells(module, delays)
    spare = None
    if Path(JOB).is_file():
        spare = SpareTime(module, delays, read_record(JOB, SdcJob), period_ns, 1e-15 * library.register_load_ff)
    try:
        netlist = GateNetlist(module, delays, library, spare, split)
        repair(netlist, round_number, period_ns * 1e-9, spare.longest_s if spare else 0, goal)
        netlist.store()
    except BrokenNetlist as error:
        sys.exit(f"ERROR: {error}")
    if spare:
        join_across(module, spare.restore())
    split.restore()
    save_netlist(module)


if __name__ == "__main__":
    main()
