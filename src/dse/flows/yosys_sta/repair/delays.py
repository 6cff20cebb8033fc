"""A library's delay tables, for timing repair. Reads what `dse.liberty.reader` wrote, and writes `delays.json`."""

import sys
from pathlib import Path

import numpy as np

from dse.flows.yosys_sta.repair.cell_timing import FALL, RISE, Arc, CellTiming, Delays, Grid, PinTiming, Setup
from dse.liberty.buses import pin_groups
from dse.liberty.cells import Cell, Cells, Table
from dse.liberty.functions import parse as parse_function
from dse.liberty.reader import axes, unit
from dse.liberty.syntax import Group
from dse.liberty.syntax import parse as parse_liberty
from dse.liberty.tables import Floats, lookup
from dse.records import read_record, write_record

_EDGE_NAMES = {RISE: "rise", FALL: "fall"}
_LAUNCHING = ("combinational", "rising_edge", "falling_edge")
_CAPTURING = ("setup_rising", "recovery_rising", "setup_falling", "recovery_falling")
_SLEWS = ("input_net_transition", "constrained_pin_transition")


class _Reader:
    def __init__(self, library: Group) -> None:
        self.library = library
        self.seconds = unit(library, "time_unit", "1ns")
        self.farads = unit(library, "capacitive_load_unit", "1pf")
        self.templates = {group.arguments[0]: group for group in library.all("lu_table_template")}

    def cell(self, group: Group, cell: Cell) -> CellTiming:
        pins = {}
        for name, pin in pin_groups(self.library, group)[0].items():
            timings = pin.all("timing")
            arcs = [arc for timing in timings for arc in self._arcs(timing)]
            setups = [setup for timing in timings for setup in self._setups(timing)]
            pins[name] = PinTiming(cell.pins[name].farads, arcs, setups)
        pins |= {bus: pins[members[0]] for bus, members in cell.buses.items()}
        inputs = sorted(cell.pins_named("input"))
        outputs = cell.pins_named("output")
        outputs += [bus for bus, members in cell.buses.items() if members[0] in outputs]
        truths = _truths(cell, pins)
        if len(truths) == 1:
            return CellTiming(cell.area, pins, inputs, outputs, truths[outputs[0]])
        return CellTiming(cell.area, pins, inputs, outputs, None, truths)

    def _arcs(self, timing: Group) -> list[Arc]:
        if not timing.attributes.get("timing_type", "combinational").startswith(_LAUNCHING):
            return []
        arcs = []
        for edge, name in _EDGE_NAMES.items():
            tables = timing.all(f"cell_{name}") + timing.all(f"{name}_transition")
            if len(tables) != 2:
                continue
            grid = _grid([self._table(table) for table in tables])
            for source in timing.attributes.get("related_pin", "").split():
                for source_edge in _source_edges(timing, edge):
                    arcs.append(Arc(source, source_edge, edge, grid))
        return arcs

    def _setups(self, timing: Group) -> list[Setup]:
        if timing.attributes.get("timing_type") not in _CAPTURING:
            return []
        setups = []
        for edge, name in _EDGE_NAMES.items():
            for table in timing.all(f"{name}_constraint"):
                setups.append(Setup(edge, _grid([self._table(table)])))
        return setups

    def _table(self, group: Group) -> Table:
        """A table over slew and load. In a setup table the clock's slew stands as the load, and is read at 0."""
        listed = axes(group, self.templates, self.seconds, self.farads)
        return Table(
            axes=[("slew" if variable in _SLEWS else "load", points) for variable, points in listed],
            values=[value * self.seconds for value in group.numbers("values")],
        )


def _source_edges(timing: Group, edge: int) -> list[int]:
    """The edges at the input that lead to this edge at the output."""
    sense = timing.attributes.get("timing_sense")
    if sense == "positive_unate":
        return [edge]
    if sense == "negative_unate":
        return [FALL if edge == RISE else RISE]
    return [RISE, FALL]


def _points(tables: list[Table], kind: str) -> Floats:
    """Every point that any of the tables has on that axis, and at least two."""
    found = {point for table in tables for axis, points in table.axes if axis == kind for point in points}
    return np.array(sorted(found) if len(found) > 1 else [0.0, 1.0])


def _grid(tables: list[Table]) -> Grid:
    slews, loads = _points(tables, "slew"), _points(tables, "load")
    slew, load = np.meshgrid(slews, loads, indexing="ij")
    corner_slew, corner_load = slew[:-1, :-1], load[:-1, :-1]
    terms = []
    for table in tables:
        value = lookup(table, slew.ravel(), load.ravel()).reshape(slew.shape)
        by_slew = np.diff(value, axis=0) / np.diff(slew, axis=0)
        by_load = np.diff(value, axis=1) / np.diff(load, axis=1)
        d = np.diff(by_slew, axis=1) / np.diff(load, axis=1)[:-1]
        b = by_slew[:, :-1] - d * corner_load
        c = by_load[:-1] - d * corner_slew
        a = value[:-1, :-1] - b * corner_slew - c * corner_load - d * corner_slew * corner_load
        terms += [a, b, c, d]
    return Grid(slews[1:-1].tolist(), loads[1:-1].tolist(), np.stack(terms, axis=-1).tolist())


def _truths(cell: Cell, pins: dict[str, PinTiming]) -> dict[str, int]:
    """The truth table of each output of a timed gate, if all depend on all its inputs. Empty for any other cell."""
    inputs, truths = sorted(cell.pins_named("input")), {}
    for name in () if cell.ff else cell.pins_named("output"):
        function, sources = parse_function(cell.pins[name].function or "0"), {arc.source for arc in pins[name].arcs}
        if cell.pins[name].three_state or list(function.inputs) != inputs or not sources or sources - set(inputs):
            return {}
        truths[name] = function.truth
    return truths


def main() -> None:
    cells = read_record("cells.json", Cells)
    delays: Delays = {}
    for path in sys.argv[1:]:
        library = parse_liberty(Path(path).read_text("utf-8"))
        reader = _Reader(library)
        for group in library.all("cell"):
            name = group.arguments[0]
            if name not in delays:
                delays[name] = reader.cell(group, cells[name])
    write_record("delays.json", delays)


if __name__ == "__main__":
    main()
