"""Gives the rows of a typed table what a sweep would have given them: a target, and a name of their own."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable

from dse.analysis.load.csv_reader import Sheet
from dse.model.columns import ROW_KEY
from dse.model.row import PARAMETER_PREFIX

NO_TECHNOLOGY = "technology not stated"

_Cells = dict[str, object]


def name_rows(sheet: Sheet, table_name: str) -> None:
    """Fill in the design, the target and the origin of each row."""
    rows = list(sheet.rows.values())
    if any(cells.get("technology") or cells.get("citation") for cells in rows):
        _mark_as_quoted([cells for cells in rows if not cells.get("run_id")], table_name)
    if "design" not in sheet.columns and any(name.startswith(PARAMETER_PREFIX) for name in sheet.columns):
        _name_by_parameters(rows, table_name)
    elif "design" not in sheet.columns:
        for cells in rows:
            cells["design"] = cells.get("citation")
    _tell_apart(rows, _with_parameters)
    _tell_apart(rows, lambda cells: f"{cells['design']} [{cells['citation']}]" if cells.get("citation") else None)
    for heading in sheet.free_text:
        _tell_apart(rows, lambda cells, heading=heading: _with_text(cells, heading))  # type: ignore[misc]


def _mark_as_quoted(rows: list[_Cells], table_name: str) -> None:
    """Make each technology a target, so that no ranking mixes two."""
    technologies: dict[object, set[object]] = defaultdict(set)
    spellings: dict[str, str] = {}
    for cells in rows:
        if typed := re.sub(r"(?<=\d)\s*(?=[nuµμ]m\b)", " ", str(cells.get("technology") or "")):
            cells["technology"] = spellings.setdefault(typed.casefold(), typed)
        technologies[cells.get("target")].add(cells.get("technology"))
    for cells in rows:
        cells.setdefault("quoted_from", table_name)
        target, technology = cells.get("target"), cells.get("technology")
        if not target:
            cells["target"] = technology if str(technology).upper() not in ("NONE", "ASIC", "FPGA") else NO_TECHNOLOGY
        elif len(technologies[target]) > 1:
            cells["target"] = f"{target}, {technology}" if technology else NO_TECHNOLOGY


def _values(cells: _Cells) -> str:
    parameters = [name for name in cells if name.startswith(PARAMETER_PREFIX)]
    return ", ".join(f"{name.removeprefix(PARAMETER_PREFIX)}={cells[name]}" for name in parameters)


def _key(cells: _Cells) -> tuple[object, ...]:
    return tuple(map(cells.get, ROW_KEY))


def _name_by_parameters(rows: Iterable[_Cells], table_name: str) -> None:
    """Give each row the name that a sweep would: `fir(TAPS=5, WIDTH=8)`. A repeat is numbered."""
    uses: Counter[tuple[object, ...]] = Counter()
    for cells in rows:
        cells["design"] = design = f"{cells.get('architecture') or table_name}({_values(cells)})"
        uses[key := _key(cells)] += 1
        if uses[key] > 1:
            cells["design"] = f"{design} #{uses[key]}"


def _with_parameters(cells: _Cells) -> str | None:
    return f"{cells['design']}({_values(cells)})" if _values(cells) else None


def _with_text(cells: _Cells, heading: str) -> str | None:
    texts = cells.get("texts")
    text = texts.get(heading, "") if isinstance(texts, dict) else ""
    return f"{cells['design']} ({text})" if any(map(str.isalpha, text)) else None


def _tell_apart(rows: list[_Cells], longer_name: Callable[[_Cells], str | None]) -> None:
    """Where rows have one key and different longer names, give every row of that design its longer name."""
    by_key: dict[tuple[object, ...], list[_Cells]] = defaultdict(list)
    for cells in rows:
        if cells.get("design"):
            by_key[_key(cells)].append(cells)
    repeated = (alike for alike in by_key.values() if len(alike) > 1)
    designs = {alike[0]["design"] for alike in repeated if len(set(map(longer_name, alike))) > 1}
    for cells in rows:
        if cells.get("design") in designs:
            cells["design"] = longer_name(cells) or cells["design"]
