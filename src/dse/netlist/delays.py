"""The delay tables of a library, for timing repair. Reads what `dse.netlist.library` wrote, and writes `delays.json`.

Each table becomes a grid of bilinear patches over slew and load, in seconds and farads. A lookup is one formula.
"""

import json
import sys
from pathlib import Path
from typing import Any

import numpy as np

from dse.netlist.liberty_syntax import Group
from dse.netlist.liberty_syntax import parse as parse_liberty
from dse.netlist.library import axes, unit
from dse.netlist.logic import parse as parse_function
from dse.netlist.tables import lookup

EDGES = ("rise", "fall")
_CAUSES = {"positive_unate": ((0,), (1,)), "negative_unate": ((1,), (0,))}
"""The input edges that lead to a rising and to a falling output. Otherwise, both do."""
_SLEWS = ("input_net_transition", "constrained_pin_transition")


class _Reader:
    def __init__(self, library: Group) -> None:
        self.seconds, self.farads = unit(library, "time_unit", "1ns"), unit(library, "capacitive_load_unit", "1pf")
        self.templates = {group.arguments[0]: group for group in library.all("lu_table_template")}

    def table(self, group: Group) -> dict[str, Any]:
        """In the form of a power table. The clock is ideal, so a setup time is read at a clock slew and load of 0."""
        listed = axes(group, self.templates, self.seconds, self.farads)
        return {
            "axes": [["slew" if variable in _SLEWS else "load", points] for variable, points in listed],
            "values": [value * self.seconds for value in group.numbers("values")],
        }

    def patches(self, groups: list[Group]) -> list[Any]:
        """The inner slews and loads of the grid, and in each patch a + b slew + c load + d slew load for each table."""
        tables = [self.table(group) for group in groups]
        slews, loads = (
            np.array(sorted({p for table in tables for of, points in table["axes"] if of == kind for p in points}))
            for kind in ("slew", "load")
        )
        slews, loads = (points if len(points) > 1 else np.array([0.0, 1.0]) for points in (slews, loads))
        x, y = np.meshgrid(slews, loads, indexing="ij")
        terms = []
        for table in tables:
            z = lookup(table, x.ravel(), y.ravel()).reshape(x.shape)
            by_slew, x0, y0 = np.diff(z, axis=0) / np.diff(x, axis=0), x[:-1, :-1], y[:-1, :-1]
            d = np.diff(by_slew, axis=1) / np.diff(y, axis=1)[:-1]
            b, c = by_slew[:, :-1] - d * y0, (np.diff(z, axis=1) / np.diff(y, axis=1))[:-1] - d * x0
            terms += [z[:-1, :-1] - b * x0 - c * y0 - d * x0 * y0, b, c, d]
        return [slews[1:-1].tolist(), loads[1:-1].tolist(), np.stack(terms, axis=-1).tolist()]

    def pin(self, pin: Group) -> dict[str, Any]:
        arcs, setups = [], []
        for timing in pin.all("timing"):
            kind = timing.attributes.get("timing_type", "combinational")
            for edge, name in enumerate(EDGES):
                tables = timing.all(f"cell_{name}") + timing.all(f"{name}_transition")
                if len(tables) == 2 and kind.startswith(("combinational", "rising_edge")):
                    causes = _CAUSES.get(timing.attributes.get("timing_sense", ""), ((0, 1), (0, 1)))[edge]
                    patches = self.patches(tables)
                    related = timing.attributes.get("related_pin", "").split()
                    arcs += [[source, cause, edge, *patches] for source in related for cause in causes]
                if kind in ("setup_rising", "recovery_rising"):
                    setups += [[edge, *self.patches([table])] for table in timing.all(f"{name}_constraint")]
        return {"arcs": arcs, "setups": setups}


def describe(cell: dict[str, Any], timed: dict[str, dict[str, Any]]) -> dict[str, Any]:
    """Bit i of a gate's `truth` is its output where input k has the value of bit k of i."""
    pins = {name: timed[name] | {"farads": pin["farads"]} for name, pin in cell["pins"].items()}
    inputs = sorted(name for name, pin in cell["pins"].items() if pin["direction"] == "input")
    outputs = [name for name, pin in cell["pins"].items() if pin["direction"] == "output"]
    about = {"area": cell["area"], "pins": pins, "inputs": inputs, "outputs": outputs, "truth": None}
    if not cell["ff"] and len(outputs) == 1 and pins[outputs[0]]["arcs"]:
        output = cell["pins"][outputs[0]]
        function = parse_function(output["function"] or "0")
        if not output["three_state"] and list(function.inputs) == inputs:
            about["truth"] = sum(int(bit) << row for row, bit in enumerate(function.table.ravel("F")))
    return about


def main() -> None:
    cells = json.loads(Path("cells.json").read_bytes())
    described: dict[str, Any] = {}
    for path in sys.argv[1:]:
        library = parse_liberty(Path(path).read_text("utf-8"))
        reader = _Reader(library)
        for cell in library.all("cell"):
            if (name := cell.arguments[0]) not in described:
                timed = {label: reader.pin(pin) for pin in cell.all("pin") for label in pin.arguments}
                described[name] = describe(cells[name], timed)
    Path("delays.json").write_text(json.dumps(described))


if __name__ == "__main__":
    main()
