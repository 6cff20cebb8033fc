"""What a CSV's headings mean: our own column names, and those of a table in a paper, such as `Area (kGE)`."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from dse.analysis.load.units import AmbiguousUnit, Conversion, conversion, example_units, plain_unit
from dse.analysis.metrics import READABLE_COLUMNS
from dse.errors import InputError
from dse.model.columns import SHORT_NAMES
from dse.model.own_metrics import OwnMetric
from dse.model.row import CLOCK_PREFIX, PARAMETER_PREFIX

FOOTNOTE_MARKS = "*†‡§¶\u2217ᵃᵇᶜᵈᵉᶠ"

_SYNONYMS = {
    "area": "gate_count",
    "fmax_mhz": "f_max freq frequency max_freq max_frequency maximum_frequency clock_frequency clock_freq",
    "period_ns": "clock_period critical_path",
    "throughput_gbps": "tp thr tput max_throughput",
    "throughput_per_area": "throughput_area tp_area tp_a tpa",
    "power_mw": "total_power",
    "dynamic_mw": "dynamic_power",
    "leakage_mw": "leakage_power static_power",
    "power_clock_mhz": "power_clock",
    "energy_pj_per_bit": "energy_bit energy_per_bit",
    "cycles": "clock_cycles cycles_block cycles_per_block",
    "bits": "block_size",
    "luts": "lut",
    "ffs": "ff flip_flops",
    "dsps": "dsp",
    "brams": "bram",
    "slices": "slice",
    "note": "notes remarks",
    "citation": "reference references ref cite cite_key citation_key bibtex bibtex_key",
    "technology": "tech process technology_node process_node library device platform fpga",
}
_ALIASES = SHORT_NAMES | {word: column for column, words in _SYNONYMS.items() for word in words.split()}
_ONLY_WITH_A_UNIT = {"efficiency": "throughput_per_area", "clock": "fmax_mhz", "size": "area"}
"""Words with other meanings too. They name a column only if their unit is one of that column's."""
_ONLY_BESIDE = (("source", "citation", "technology"), ("node", "technology", "citation"))
"""Words with other meanings too, the column that each names, and the column without which it does not."""
_BARE_UNITS = {"ge": "area", "kge": "area", "mhz": "fmax_mhz", "mbps": "throughput_gbps", "gbps": "throughput_gbps"}
_FOR_THE_DESIGN = ("work", "implementation")
_BRACKETS = re.compile(r"(.*?)\s*[(\[\uff08](.*)[)\]\uff09]")
_AT_CLOCK = re.compile(r"[\s,]*(?:@|\bat\b)\s*(\d+(?:\.\d+)?)\s*([kMG]?Hz)", re.IGNORECASE)


@dataclass(frozen=True)
class CsvColumn:
    """One column of a CSV."""

    heading: str
    name: str
    """The column of ours that it fills. For a column of free text, it is the heading."""
    kind: Literal["figure", "word", "free text"]
    unit: str = ""
    needs_unit: bool = False
    """Whether a number with no unit is refused, as under the heading `Throughput`."""
    power_clock_mhz: float | None = None
    is_synonym: bool = False

    def conversion(self, cell_unit: str) -> Conversion:
        """How a number in this column is read. A unit in the cell holds over the heading's. Raises ValueError."""
        unit = cell_unit or self.unit
        if isinstance(self.name, OwnMetric) or self.name.startswith(CLOCK_PREFIX):
            own = self.name.definition.unit if isinstance(self.name, OwnMetric) else "MHz"
            if plain_unit(unit) not in ("", plain_unit(own)):
                raise ValueError(f"the unit '{unit}' is not that of {self.name}, which is {own or 'none'}.")
            return Conversion(self.name)
        if self.needs_unit and not unit:
            raise ValueError(
                f"no unit is given. Write one of {example_units(self.name)} in brackets after the heading, "
                "or rename the column to keep it as text."
            )
        found = conversion(self.name, unit)
        return replace(found, power_clock_mhz=found.power_clock_mhz or self.power_clock_mhz)


def is_header(cells: list[str]) -> bool:
    names = map(_words, cells)
    return sum(map(bool, cells)) > 1 and any(
        name in ("design", "reference", *_FOR_THE_DESIGN) or name.startswith(PARAMETER_PREFIX) for name in names
    )


def read_header(cells: Sequence[str], place: str, wanted: Collection[str]) -> list[CsvColumn]:
    """What each heading means. `wanted` has the columns that may be read, with any own metrics."""
    names = [cell if cell.lower().startswith(PARAMETER_PREFIX) else _words(cell) for cell in cells]
    if twice := [name for name in names if name and names.count(name) > 1]:
        raise InputError(f"{place}: the column '{twice[0]}' appears twice.")
    own = {
        _words(word): metric
        for metric in wanted
        if isinstance(metric, OwnMetric)
        for word in (metric.definition.label or metric, metric)
    }
    columns = []
    for cell in cells:
        try:
            columns.append(_column(cell, wanted, own))
        except ValueError as fault:
            raise InputError(
                f"{place}, column {cell}: {fault} To keep the column as text, give it another name."
            ) from None
    plain = {column.name for column in columns if not column.is_synonym}
    if (
        "design" not in plain
        and (index := next((i for i, name in enumerate(names) if name in _FOR_THE_DESIGN), -1)) >= 0
    ):
        columns[index] = CsvColumn(cells[index], "design", "word")
    meant = {column.name for column in columns}
    for word, name, beside in _ONLY_BESIDE:
        if word in names and name not in meant and beside in meant:
            columns[names.index(word)] = CsvColumn(cells[names.index(word)], name, "word")
    # Beside `power_mw`, a column `power` is something else.
    return [
        _free_text(each.heading) if each.is_synonym and not each.unit and each.name in plain - {"technology"} else each
        for each in columns
    ]


def _words(text: str) -> str:
    return re.sub(r"[\s\-_()\[\]./#]+", "_", text.lower().strip(FOOTNOTE_MARKS)).strip("_")


def _free_text(heading: str) -> CsvColumn:
    return CsvColumn(heading, heading, "free text")


def _column(heading: str, wanted: Collection[str], own: dict[str, OwnMetric]) -> CsvColumn:
    if heading.lower().startswith(PARAMETER_PREFIX):
        return CsvColumn(heading, PARAMETER_PREFIX + heading[len(PARAMETER_PREFIX) :], "word")
    if heading.startswith(CLOCK_PREFIX):
        return CsvColumn(heading, heading, "figure") if "fmax_mhz" in wanted else _free_text(heading)
    text = heading.rstrip(f"{FOOTNOTE_MARKS} ")
    clock = _AT_CLOCK.search(text)
    text = _AT_CLOCK.sub("", text)
    word, unit = match.groups() if (match := _BRACKETS.fullmatch(text)) else (text, "")
    if metric := own.get(_words(text)):
        return CsvColumn(heading, metric, "figure")
    if _words(word) in own:
        column = CsvColumn(heading, own[_words(word)], "figure", unit)
    elif _words(text) in wanted and not ("B" in unit and not text.isupper()):
        column = _built_in(heading, _words(text), "")
    else:
        column = _by_synonym(heading, word, unit)
    if column.name not in wanted or column.kind == "free text":
        return _free_text(heading)
    if column.kind == "figure" and column.unit:
        column.conversion("")
    if not clock:
        return column
    if column.name not in ("power_mw", "dynamic_mw"):
        return _free_text(heading)  # a throughput at 100 kHz is not the throughput at fmax
    return replace(column, power_clock_mhz=conversion("fmax_mhz", clock[2]).of(float(clock[1])))


def _built_in(heading: str, name: str, unit: str, is_synonym: bool = False) -> CsvColumn:
    column = READABLE_COLUMNS.get(name)
    if column is None or column.kind is str:
        return CsvColumn(heading, name, "word", unit, is_synonym=is_synonym)
    needs_unit = is_synonym and bool(column.unit)
    return CsvColumn(heading, name, "figure", unit, needs_unit, is_synonym=is_synonym)


def _by_synonym(heading: str, word: str, unit: str) -> CsvColumn:
    name = _words(word)
    if name in READABLE_COLUMNS or name in _ALIASES:
        return _built_in(heading, _ALIASES.get(name, name), unit, is_synonym=name in _ALIASES)
    if name == "node" and unit:
        return _built_in(heading, "technology", unit, is_synonym=True)
    if name in _BARE_UNITS and not unit:
        return _built_in(heading, _BARE_UNITS[name], word, is_synonym=True)
    if not unit and (parts := re.fullmatch(r"(.+?)[\s_,]+(?:in )?([^\s_]+)", word)):
        name, unit = _words(parts[1]), parts[2]  # as in `power_uw`
    column = "area" if name == "area" else (_ALIASES | _ONLY_WITH_A_UNIT).get(name)
    if not (column and unit):
        return _free_text(heading)
    try:
        conversion(column, unit)
    except AmbiguousUnit:
        raise
    except ValueError:
        return _free_text(heading)
    return _built_in(heading, column, unit, is_synonym=True)
