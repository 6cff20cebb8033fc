"""Energy per clock cycle and leakage, from the library's tables, simulated activity, and OpenSTA's slews and loads.

OpenSTA's own `report_power` is not used: version 2.0.17 charges a rise and a fall for every toggle. The model
here is that of current OpenSTA, so every version gives the same figures.
"""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from dse.netlist.cells import Cell, CellPin, Cells, InternalPower
from dse.netlist.logic import Function, parse
from dse.netlist.tables import Floats, lookup
from dse.power.records import Activity, Energy
from dse.records import read_record, write_record

SlewsAndLoads = dict[str, list[float]]
"""By `instance/pin`: the rising and the falling slew in seconds, and the load in farads."""


@dataclass(frozen=True)
class Pin:
    """One pin of a cell type, over all instances of that type."""

    toggles: Floats
    duty: Floats
    rise_slew: Floats
    fall_slew: Floats
    load: Floats


def _probability(function: Function, pins: dict[str, Pin], count: int) -> Floats:
    """How often the function is true in each instance."""
    duties = [pins[name].duty if name in pins else np.full(count, 0.5) for name in function.inputs]
    return function.probability(duties) + np.zeros(count)


def _joules_per_toggle(arc: InternalPower, cause: Pin, inverts: bool, load: Floats) -> Floats:
    """The mean of a rising and a falling edge."""
    slews = {"rise": cause.rise_slew, "fall": cause.fall_slew}
    if inverts:
        slews = {"rise": cause.fall_slew, "fall": cause.rise_slew}
    joules = np.zeros(len(load))
    for edge, table in arc.tables.items():
        joules += lookup(table, slews[edge], load)
    return joules / 2


def _input_joules(pin: Pin, about: CellPin, pins: dict[str, Pin]) -> float:
    count = len(pin.toggles)
    joules = []
    for arc in about.energy:
        per_toggle = _joules_per_toggle(arc, pin, inverts=False, load=np.zeros(count))
        applies = _probability(parse(arc.when or "1"), pins, count)
        joules.append(float(np.sum(per_toggle * applies * pin.toggles)))
    return sum(joules)


def _output_joules(pin: Pin, about: CellPin, pins: dict[str, Pin]) -> float:
    """An output's toggles are shared among its arcs by how often each input switches while it decides the output."""
    count = len(pin.toggles)
    function = parse(about.function or "0")
    weights: dict[str | None, list[Floats]] = defaultdict(list)
    energies: dict[str | None, list[Floats]] = defaultdict(list)
    for arc in about.energy:
        cause = pins.get(arc.related, pin)
        if arc.related in function.inputs:
            decides = _probability(function.difference(arc.related), pins, count)
        elif arc.when:
            decides = _probability(parse(arc.when), pins, count)
        else:
            decides = np.full(count, 0.5)
        weights[arc.rail].append(cause.toggles * decides + 1e-12)
        energies[arc.rail].append(_joules_per_toggle(arc, cause, arc.related in about.inverts, pin.load))
    return sum(float(np.average(energies[rail], axis=0, weights=weights[rail]) @ pin.toggles) for rail in weights)


def _leakage_watts(cell: Cell, pins: dict[str, Pin], count: int) -> float | None:
    conditional = [(parse(state.when), state.watts) for state in cell.leakage_states if state.when]
    if not conditional:
        always = [state.watts for state in cell.leakage_states]
        watts = sum(always) if always else cell.leakage_watts
        return None if watts is None else float(watts * count)
    shares = [float(np.sum(_probability(when, pins, count))) for when, _ in conditional]
    in_stated_states = sum(share * watts for share, (_, watts) in zip(shares, conditional, strict=True))
    in_other_states = max(0.0, count - sum(shares)) * (cell.leakage_watts or 0)
    return float(in_stated_states + in_other_states)


def _gather(pin: str, instances: list[str], activity: Activity, electrical: SlewsAndLoads) -> Pin:
    rows = []
    for name in instances:
        if seen := activity[name].pins.get(pin):
            rows.append([seen.toggles, seen.duty, *electrical[f"{name}/{pin}"]])
        else:
            rows.append([0, 0.5, 0, 0, 0])
    return Pin(*np.array(rows, float).T)


def measure(cells: Cells, activity: Activity, electrical: SlewsAndLoads) -> Energy:
    instances_of: dict[str, list[str]] = defaultdict(list)
    for name, instance in activity.items():
        instances_of[instance.cell].append(name)
    internal = switching = 0.0
    leakages = []
    has_tables = False
    for kind, instances in instances_of.items():
        cell = cells[kind]
        pins = {name: _gather(name, instances, activity, electrical) for name in cell.pins}
        for name, about in cell.pins.items():
            pin = pins[name]
            has_tables = has_tables or bool(about.energy)
            if about.direction == "output":
                internal += _output_joules(pin, about, pins)
                switching += (about.volts or np.nan) ** 2 / 2 * float(pin.load @ pin.toggles)
            else:
                internal += _input_joules(pin, about, pins)
        if (watts := _leakage_watts(cell, pins, len(instances))) is not None:
            leakages.append(watts)
    return Energy(
        internal_joules=internal if has_tables else None,
        switching_joules=None if np.isnan(switching) else switching,
        leakage_watts=sum(leakages) if leakages else None,
    )


def _read_pins(path: str) -> SlewsAndLoads:
    electrical = {}
    for line in Path(path).read_text().splitlines():
        name, *numbers = line.split()
        electrical[name.replace("\\", "")] = [max(0.0, float(number)) for number in numbers]
    return electrical


def main() -> None:
    cells = read_record("cells.json", Cells)
    activity = read_record("activity.json", Activity)
    write_record("power.json", measure(cells, activity, _read_pins("pins.txt")))


if __name__ == "__main__":
    main()
