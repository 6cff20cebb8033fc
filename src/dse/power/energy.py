"""Energy per clock cycle and leakage, from the library's tables, simulated activity, and OpenSTA's slews and loads.

OpenSTA's own `report_power` is not used: version 2.0.17 charges a rise and a fall for every toggle. The model
here is that of current OpenSTA, so every version gives the same figures.
"""

import json
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from dse.netlist.logic import Function, parse
from dse.netlist.tables import Floats, lookup


@dataclass(frozen=True)
class Pin:
    """One pin of a cell type, over all instances of that type."""

    toggles: Floats
    duty: Floats
    rise: Floats
    fall: Floats
    load: Floats


def _probability(function: Function, pins: dict[str, Pin], count: int) -> Floats:
    duties = [pins[name].duty if name in pins else np.full(count, 0.5) for name in function.inputs]
    return function.probability(duties) + np.zeros(count)


def _per_toggle(arc: dict[str, Any], cause: Pin, inverts: bool, load: Floats) -> Floats:
    """The mean of a rising and a falling edge."""
    slews = {"rise": cause.fall, "fall": cause.rise} if inverts else {"rise": cause.rise, "fall": cause.fall}
    return sum((lookup(table, slews[edge], load) for edge, table in arc["tables"].items()), np.zeros(len(load))) / 2


def _internal(name: str, about: dict[str, Any], pins: dict[str, Pin]) -> float:
    pin = pins[name]
    count = len(pin.toggles)
    if about["direction"] != "output":
        return sum(
            float(
                np.sum(
                    _per_toggle(arc, pin, False, np.zeros(count))
                    * _probability(parse(arc["when"] or "1"), pins, count)
                    * pin.toggles
                )
            )
            for arc in about["energy"]
        )
    # An output's toggles are shared among its arcs by how often each input switches while it decides the output.
    function = parse(about["function"] or "0")
    by_rail: dict[str | None, list[tuple[Floats, Floats]]] = defaultdict(list)
    for arc in about["energy"]:
        cause = pins.get(arc["related"], pin)
        if arc["related"] in function.inputs:
            decides = _probability(function.difference(arc["related"]), pins, count)
        else:
            decides = _probability(parse(arc["when"]), pins, count) if arc["when"] else np.full(count, 0.5)
        energy = _per_toggle(arc, cause, arc["related"] in about["inverts"], pin.load)
        by_rail[arc["rail"]].append((cause.toggles * decides + 1e-12, energy))
    return sum(
        float(np.average([e for _, e in arcs], axis=0, weights=[w for w, _ in arcs]) @ pin.toggles)
        for arcs in by_rail.values()
    )


def _leakage(cell: dict[str, Any], pins: dict[str, Pin], count: int) -> float | None:
    states = [state for state in cell["leakage_states"] if state["when"]]
    always = [state["watts"] for state in cell["leakage_states"] if not state["when"]]
    if not states:
        watts = sum(always) if always else cell["leakage_watts"]
        return None if watts is None else float(watts * count)
    shares = [float(np.sum(_probability(parse(state["when"]), pins, count))) for state in states]
    rest = max(0.0, count - sum(shares)) * (cell["leakage_watts"] or 0)
    return float(sum(share * state["watts"] for share, state in zip(shares, states, strict=True)) + rest)


def measure(cells: dict[str, Any], activity: dict[str, Any], electrical: dict[str, list[float]]) -> dict[str, Any]:
    """A figure is None where the library gives no basis for it."""
    instances: dict[str, list[str]] = defaultdict(list)
    for name, (kind, _) in activity.items():
        instances[kind].append(name)
    internal = switching = 0.0
    leakages = []
    for kind, names in instances.items():
        pins = {}
        for pin in cells[kind]["pins"]:
            rows = [
                activity[name][1][pin] + electrical[f"{name}/{pin}"] if pin in activity[name][1] else [0, 0.5, 0, 0, 0]
                for name in names
            ]
            pins[pin] = Pin(*np.array(rows, float).T)
        for pin, about in cells[kind]["pins"].items():
            internal += _internal(pin, about, pins)
            if about["direction"] == "output":
                switching += (about["volts"] or np.nan) ** 2 / 2 * float(pins[pin].load @ pins[pin].toggles)
        leakages.append(_leakage(cells[kind], pins, len(names)))
    has_tables = any(pin["energy"] for kind in instances for pin in cells[kind]["pins"].values())
    stated = [watts for watts in leakages if watts is not None]
    return {
        "internal_joules": internal if has_tables else None,
        "switching_joules": None if np.isnan(switching) else switching,
        "leakage_watts": sum(stated) if stated else None,
    }


def main() -> None:
    electrical = {}
    for line in Path("pins.txt").read_text().splitlines():
        name, *numbers = line.split()
        electrical[name.replace("\\", "")] = [max(0.0, float(number)) for number in numbers]
    cells, activity = (json.loads(Path(name).read_bytes()) for name in ("cells.json", "activity.json"))
    Path("power.json").write_text(json.dumps(measure(cells, activity, electrical)))


if __name__ == "__main__":
    main()
