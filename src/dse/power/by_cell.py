"""Each cell's part of a netlist's power, which `dse explain` adds up by instance."""

from dse.power.energy import Activity, EnergyModel
from dse.power.records import PowerByCell


def power_by_cell(model: EnergyModel, activity: Activity, has_dynamic: bool) -> PowerByCell:
    """A cell draws its internal energy, and that of switching the net which it drives."""
    joules: dict[str, float] = {}
    leakage_watts: dict[str, float] = {}
    for energy in model.groups:
        names = energy.group.instances
        if has_dynamic:
            joules.update(zip(names, energy.joules(activity).tolist(), strict=True))
        if (watts := energy.leakage_watts(activity)) is not None:
            leakage_watts.update(zip(names, watts.tolist(), strict=True))
    return PowerByCell(joules, leakage_watts)
