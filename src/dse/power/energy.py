"""Each instance's energy per cycle and leakage, from the library's tables, activity, and OpenSTA's slews and loads.

OpenSTA's own `report_power` is not used: version 2.0.17 charges a rise and a fall for every toggle. The model
here is that of current OpenSTA, so every version gives the same figures.
"""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from dse.netlist.cells import CellPin, InternalPower
from dse.netlist.logic import Function, parse
from dse.netlist.tables import Floats, lookup
from dse.power.instances import UNCONNECTED, CellGroup
from dse.power.sta_files import PinLoads


@dataclass(frozen=True)
class Activity:
    """Of each net."""

    toggles: Floats
    """In the mean cycle."""
    duty: Floats
    """The share of the cycles at whose end the net is high."""


@dataclass(frozen=True)
class _Pin:
    """One pin of a cell, in each instance."""

    rise_slew: Floats
    fall_slew: Floats
    farads: Floats


class GroupEnergy:
    """The energy model of all instances of one cell. Every result has a value for each instance."""

    def __init__(self, group: CellGroup, loads: PinLoads, unloaded: NDArray[np.bool_] | None) -> None:
        self.group = group
        self._count = len(group.instances)
        self._pins = {}
        for pin, nets in group.nets.items():
            connected = np.flatnonzero(nets != UNCONNECTED).tolist()
            table = np.zeros((self._count, 3))
            table[connected] = loads.table[[loads.rows[f"{group.instances[place]}/{pin}"] for place in connected]]
            if unloaded is not None:
                table[unloaded[nets]] = 0
            self._pins[pin] = _Pin(*table.T)

    def joules_per_toggle(self, pin: str, activity: Activity) -> Floats:
        """Internal energy, and for an output switching energy too. NaN where the library states no voltage."""
        about = self.group.cell.pins[pin]
        if about.direction != "output":
            return self._input_joules(pin, about, activity)
        switching = (about.volts or np.nan) ** 2 / 2 * self._pins[pin].farads
        return self._output_joules(pin, about, activity) + switching

    def joules(self, activity: Activity) -> Floats:
        """In the mean cycle."""
        joules = np.zeros(self._count)
        for pin in self._pins:
            joules += self.joules_per_toggle(pin, activity) * self._toggles(pin, activity)
        return joules

    def leakage_watts(self, activity: Activity) -> Floats | None:
        cell = self.group.cell
        conditional = [(parse(state.when), state.watts) for state in cell.leakage_states if state.when]
        if not conditional:
            always = [state.watts for state in cell.leakage_states]
            stated = sum(always) if always else cell.leakage_watts
            return None if stated is None else np.full(self._count, stated)
        watts = np.zeros(self._count)
        in_no_state = np.ones(self._count)
        for when, state_watts in conditional:
            share = self._probability(when, activity)
            watts += share * state_watts
            in_no_state -= share
        # Where a library's states overlap, the shares add up to more than 1.
        return watts + max(0.0, float(in_no_state.mean())) * (cell.leakage_watts or 0)

    def _toggles(self, pin: str, activity: Activity) -> Floats:
        nets = self.group.nets[pin]
        return np.where(nets == UNCONNECTED, 0, activity.toggles[nets])

    def _probability(self, function: Function, activity: Activity) -> Floats:
        """How often the function is true."""
        duties = []
        for name in function.inputs:
            nets = self.group.nets.get(name, np.full(self._count, UNCONNECTED))
            duties.append(np.where(nets == UNCONNECTED, 0.5, activity.duty[nets]))
        return function.probability(duties) + np.zeros(self._count)

    def _input_joules(self, pin: str, about: CellPin, activity: Activity) -> Floats:
        joules = np.zeros(self._count)
        for arc in about.energy:
            applies = self._probability(parse(arc.when or "1"), activity)
            joules += applies * _mean_of_edges(arc, self._pins[pin], inverts=False, farads=np.zeros(self._count))
        return joules

    def _output_joules(self, pin: str, about: CellPin, activity: Activity) -> Floats:
        """The toggles are shared among the arcs by how often each input switches while it decides the output."""
        function = parse(about.function or "0")
        weights: dict[str | None, list[Floats]] = defaultdict(list)
        energies: dict[str | None, list[Floats]] = defaultdict(list)
        for arc in about.energy:
            cause = arc.related if arc.related in self._pins else pin
            if arc.related in function.inputs:
                decides = self._probability(function.difference(arc.related), activity)
            elif arc.when:
                decides = self._probability(parse(arc.when), activity)
            else:
                decides = np.full(self._count, 0.5)
            weights[arc.rail].append(self._toggles(cause, activity) * decides + 1e-12)
            inverts = arc.related in about.inverts
            energies[arc.rail].append(_mean_of_edges(arc, self._pins[cause], inverts, self._pins[pin].farads))
        joules = np.zeros(self._count)
        for rail in weights:
            joules += np.average(energies[rail], axis=0, weights=weights[rail])
        return joules


def _mean_of_edges(arc: InternalPower, cause: _Pin, inverts: bool, farads: Floats) -> Floats:
    slews = {"rise": cause.rise_slew, "fall": cause.fall_slew}
    if inverts:
        slews = {"rise": cause.fall_slew, "fall": cause.rise_slew}
    joules = np.zeros(len(farads))
    for edge, table in arc.tables.items():
        joules += lookup(table, slews[edge], farads)
    return joules / 2


class EnergyModel:
    """That of a whole netlist."""

    def __init__(self, groups: list[CellGroup], loads: PinLoads, unloaded: NDArray[np.bool_] | None = None) -> None:
        """`unloaded` is true for the nets that are to have no slew and no load, as an ideal clock has none."""
        self.groups = [GroupEnergy(group, loads, unloaded) for group in groups]
        self.has_tables = any(pin.energy for group in groups for pin in group.cell.pins.values())

    def joules_per_toggle(self, activity: Activity) -> Floats:
        """What a toggle of each net costs, in its driver and in every pin that reads it."""
        joules = np.zeros(len(activity.toggles))
        for model in self.groups:
            for pin, nets in model.group.nets.items():
                connected = nets != UNCONNECTED
                np.add.at(joules, nets[connected], model.joules_per_toggle(pin, activity)[connected])
        return joules

    def joules(self, activity: Activity) -> float:
        return sum(float(model.joules(activity).sum()) for model in self.groups)

    def leakage_watts(self, activity: Activity) -> float | None:
        by_group = [model.leakage_watts(activity) for model in self.groups]
        stated = [float(watts.sum()) for watts in by_group if watts is not None]
        return sum(stated) if stated else None
