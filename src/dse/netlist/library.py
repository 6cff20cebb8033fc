"""Read Liberty files once for every run on a target.

Writes `cells.json` (functions and power tables, in SI units), `library.json` (what the back end needs to know) and
each file as plain text, `cells<N>.lib`.
"""

import gzip
import json
import re
import sys
import zlib
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from dse.netlist.liberty_syntax import Group, split_arguments
from dse.netlist.liberty_syntax import parse as parse_liberty
from dse.netlist.logic import parse as parse_function

Cell = dict[str, Any]

# OpenSTA 2.0 applies a library's default wire-load model and OpenSTA 3 does not. Without one, they agree.
_WIRE_LOAD = re.compile(r'\bdefault_wire_load(_selection)?\s*:\s*("[^"]*"|\w+)\s*;?')
_PREFIXES = {"": 1.0, "m": 1e-3, "u": 1e-6, "n": 1e-9, "p": 1e-12, "f": 1e-15}


def unit(library: Group, name: str, default: str) -> float:
    text = library.attributes.get(name, default)
    if not (match := re.fullmatch(r'[\s"]*([\d.]+)[\s",]*([munpf]?)[sfvw][\s"]*', text.lower())):
        raise ValueError(f"cannot read {name} '{text}'")
    return float(match[1]) * _PREFIXES[match[2]]


def axes(table: Group, templates: dict[str, Group], seconds: float, farads: float) -> list[tuple[str, list[float]]]:
    """Each variable of a table with its points, in SI units. The table's own points go before its template's."""
    template = templates.get(table.arguments[0], Group("scalar", []))
    found = []
    for n in (1, 2, 3):
        if variable := template.attributes.get(f"variable_{n}"):
            points = table.numbers(f"index_{n}") or template.numbers(f"index_{n}")
            scale = seconds if "transition" in variable else farads
            found.append((variable, [point * scale for point in points]))
    return found


class _Reader:
    def __init__(self, library: Group) -> None:
        self.library = library
        self.seconds = unit(library, "time_unit", "1ns")
        self.farads = unit(library, "capacitive_load_unit", "1pf")
        self.volts = unit(library, "voltage_unit", "1V")
        self.watts = unit(library, "leakage_power_unit", "1nW")
        self.templates = {group.arguments[0]: group for group in library.all("power_lut_template")}
        rails = [split_arguments(text) for name, text in library.repeated if name == "voltage_map"]
        self.rails = {name: float(volts) for name, volts in rails}
        conditions = [
            group
            for group in library.all("operating_conditions")
            if group.arguments[0] == library.attributes.get("default_operating_conditions")
        ]
        stated = [volts for group in conditions for volts in group.numbers("voltage")] + library.numbers("nom_voltage")
        self.supply = stated[0] if stated else None

    def table(self, group: Group) -> dict[str, Any]:
        listed = axes(group, self.templates, self.seconds, self.farads)
        return {
            "axes": [["slew" if "transition" in variable else "load", points] for variable, points in listed],
            "values": [value * self.farads * self.volts**2 for value in group.numbers("values")],
        }

    def pin(self, cell: Group, pin: Group) -> dict[str, Any]:
        rails = {group.arguments[0]: group.attributes.get("voltage_name", "") for group in cell.all("pg_pin")}
        supply = self.rails.get(rails.get(pin.attributes.get("related_power_pin", ""), ""), self.supply)
        return {
            "direction": pin.attributes.get("direction"),
            "function": pin.attributes.get("function"),
            "three_state": "three_state" in pin.attributes,
            "farads": next(iter(pin.numbers("capacitance")), 0) * self.farads,
            "volts": supply and supply * self.volts,
            "inverts": sorted(
                {
                    related
                    for timing in pin.all("timing")
                    if timing.attributes.get("timing_sense") == "negative_unate"
                    for related in timing.attributes.get("related_pin", "").split()
                }
            ),
            "energy": [
                {
                    "related": related,
                    "rail": power.attributes.get("related_pg_pin"),
                    "when": power.attributes.get("when"),
                    "tables": {
                        edge: self.table(table)
                        for edge in ("rise", "fall")
                        for table in power.all("power") + power.all(f"{edge}_power")
                    },
                }
                for power in pin.all("internal_power")
                for related in power.attributes.get("related_pin", "").split() or [""]
            ],
        }

    def cell(self, cell: Group) -> Cell:
        grounds = [g.arguments[0] for g in cell.all("pg_pin") if g.attributes.get("pg_type") != "primary_power"]
        leakage = cell.numbers("cell_leakage_power")
        flip_flop = next(iter(cell.all("ff")), None)
        return {
            "area": next(iter(cell.numbers("area")), None),
            "dont_use": cell.attributes.get("dont_use") == "true",
            "pins": {name: self.pin(cell, pin) for pin in cell.all("pin") for name in pin.arguments},
            "ff": flip_flop and {"state": flip_flop.arguments, **flip_flop.attributes},
            "leakage_watts": leakage[0] * self.watts if leakage else None,
            "leakage_states": [
                {"when": state.attributes.get("when"), "watts": state.numbers("value")[0] * self.watts}
                for state in cell.all("leakage_power")
                if state.attributes.get("related_pg_pin") not in grounds
            ],
        }


def _pins(cell: Cell, direction: str) -> list[str]:
    return [name for name, pin in cell["pins"].items() if pin["direction"] == direction]


def _computes(cell: Cell, table: list[Any]) -> bool:
    outputs = [cell["pins"][name] for name in _pins(cell, "output")]
    if cell["ff"] or len(outputs) != 1 or not outputs[0]["function"] or outputs[0]["three_state"]:
        return False
    function = parse_function(outputs[0]["function"])
    return set(function.inputs) == set(_pins(cell, "input")) and bool(function.table.tolist() == table)


def _register(name: str, cell: Cell) -> dict[str, Any] | None:
    """The cell as a plain rising-edge register, with any set or reset pin tied off."""
    if not (ff := cell["ff"]):
        return None
    controls = [parse_function(ff[kind]) for kind in ("clear", "preset") if kind in ff]
    clock, data = parse_function(ff["clocked_on"]), parse_function(ff["next_state"])
    outputs = [
        pin for pin in _pins(cell, "output") if (cell["pins"][pin]["function"] or "").strip("() ") in ff["state"]
    ]
    if not outputs or any(f.table.ndim != 1 for f in (clock, data, *controls)) or not clock.table[1]:
        return None
    tied = {control.inputs[0]: int(control.table[0]) for control in controls}
    return {"cell": name, "clock": clock.inputs[0], "d": data.inputs[0], "q": outputs[0], "tied": tied}


def summarise(cells: dict[str, Cell], dont_use: list[str]) -> dict[str, Any]:
    by_area = sorted((name for name in cells if cells[name]["area"]), key=lambda name: (cells[name]["area"], name))
    banned = [n for n in cells if cells[n]["dont_use"] or any(fnmatchcase(n, pattern) for pattern in dont_use)]
    usable = [name for name in by_area if name not in banned]
    nand2 = [name for name in by_area if _computes(cells[name], [[True, True], [True, False]])]
    buffers = [name for name in usable if _computes(cells[name], [False, True])]
    registers = [register for name in usable if (register := _register(name, cells[name]))]
    for kind, found in (("two-input NAND", nand2), ("buffer", buffers), ("rising-edge flip-flop", registers)):
        if not found:
            raise ValueError(f"the library has no usable {kind} with an area")
    register = min(registers, key=lambda register: len(register["tied"]))
    return {
        "nand2": nand2[0],
        "buffer": buffers[0],
        "register": register,
        "register_load_ff": cells[register["cell"]]["pins"][register["d"]]["farads"] * 1e15,
        "dont_use": banned,
        "areas": {name: cell["area"] for name, cell in cells.items()},
        "flip_flops": [name for name, cell in cells.items() if cell["ff"]],
        "with_controls": [name for name, cell in cells.items() if cell["ff"] and len(_pins(cell, "input")) > 2],
    }


def main() -> None:
    job = json.loads(Path("job.json").read_bytes())
    cells: dict[str, Cell] = {}
    time_units = []
    for index, (staged, shown) in enumerate(job["files"]):
        try:
            with (gzip.open if staged.endswith(".gz") else open)(
                staged, "rt", encoding="utf-8-sig", errors="replace"
            ) as f:
                text = f.read()
            reader = _Reader(parse_liberty(text))
            cells = {cell.arguments[0]: reader.cell(cell) for cell in reader.library.all("cell")} | cells
        except (ValueError, EOFError, gzip.BadGzipFile, zlib.error) as error:
            sys.exit(f"ERROR: {shown}: {error}")
        time_units.append(reader.seconds)
        Path(f"cells{index}.lib").write_text(_WIRE_LOAD.sub("", text), "utf-8")
    try:
        summary = summarise(cells, job["dont_use"])
    except ValueError as error:
        sys.exit(f"ERROR: {', '.join(shown for _, shown in job['files'])}: {error}")
    # OpenSTA takes its units from the first library that it reads.
    Path("library.json").write_text(json.dumps(summary | {"time_unit_ns": time_units[0] * 1e9}))
    Path("cells.json").write_text(json.dumps(cells))


if __name__ == "__main__":
    main()
