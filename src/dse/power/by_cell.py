"""Each cell's part of a netlist's power, which `dse explain` adds up by instance."""

import numpy as np
from numpy.typing import NDArray

from dse.netlist.tables import Floats
from dse.power.energy import Activity, EnergyModel, GroupEnergy
from dse.power.instances import UNCONNECTED
from dse.power.records import PowerByCell


def power_by_cell(model: EnergyModel, activity: Activity, clocks: NDArray[np.intp], clock_count: int) -> PowerByCell:
    """A cell draws its internal energy, and that of switching the net which it drives.

    `clocks` has the place of each net's clock port. With a count of 0, there is only leakage.
    """
    joules: list[dict[str, float]] = [{} for _ in range(clock_count)]
    leakage_watts: dict[str, float] = {}
    for energy in model.groups:
        names = energy.group.instances
        for place, by_name in enumerate(joules):
            by_name.update(zip(names, _joules(energy, activity, clocks == place).tolist(), strict=True))
        if (watts := energy.leakage_watts(activity)) is not None:
            leakage_watts.update(zip(names, watts.tolist(), strict=True))
    return PowerByCell(joules, leakage_watts)


def _joules(energy: GroupEnergy, activity: Activity, counted: NDArray[np.bool_]) -> Floats:
    """Of the toggles of some nets."""
    joules = np.zeros(len(energy.group.instances))
    for pin, nets in energy.group.nets.items():
        toggles = np.where((nets != UNCONNECTED) & counted[nets], activity.toggles[nets], 0)
        joules += energy.joules_per_toggle(pin, activity) * toggles
    return joules
