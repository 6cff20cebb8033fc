"""The units in which papers give their figures, and how each becomes a column of ours. No unit is ever guessed."""

import re
import unicodedata
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cache

from dse.analysis.metrics import READABLE_COLUMNS


@dataclass(frozen=True)
class Conversion:
    """The column that a figure belongs in, and the factor that brings it to that column's unit."""

    column: str
    factor: Decimal = Decimal(1)
    area_unit: str | None = None
    power_clock_mhz: float | None = None
    remark: str = ""
    """What the user is told of this reading."""

    def of(self, value: float) -> float:
        return value if self.factor == 1 else float(Decimal(repr(value)) * self.factor)


def _scaled(column: str, **powers: int) -> dict[str, Conversion]:
    return {unit: Conversion(column, Decimal(10) ** power) for unit, power in powers.items()}


_AREAS = {
    prefix + spelling.lower() + plural: Conversion("area", Decimal(factor), name)
    for name, spellings in {"GE": ("GE", "gate"), **{name: (name,) for name in ("LUT", "CLB", "ALM", "slice")}}.items()
    for spelling in spellings
    for prefix, factor in (("", 1), ("k", 1000))
    for plural in ("", "s")
}
_CLOCKS = _scaled("fmax_mhz", hz=-6, khz=-3, mhz=0, ghz=3)
_TIMES = {"ps": -3, "ns": 0, "us": 3, "ms": 6, "s": 9}
_WATTS = {"nw": -6, "uw": -3, "mw": 0, "w": 3}
_JOULES = {"fj": -3, "pj": 0, "nj": 3, "uj": 6}
_PER_MHZ = "Power per MHz is read as power at 1 MHz."

_UNITS = {
    "area": _AREAS | _scaled("area_um2", um2=0, mm2=6),
    "fmax_mhz": _CLOCKS,
    "period_ns": _scaled("period_ns", **_TIMES),
    "latency_ns": _scaled("latency_ns", **_TIMES) | _scaled("latency_cycles", cycles=0, clockcycles=0, cc=0, ccs=0),
    "power_mw": _scaled("power_mw", **_WATTS)
    | {
        f"{unit}/mhz": replace(conversion, power_clock_mhz=1, remark=_PER_MHZ)
        for unit, conversion in _scaled("power_mw", **_WATTS).items()
    },
    "dynamic_mw": _scaled("dynamic_mw", **_WATTS),
    "leakage_mw": _scaled("leakage_mw", **_WATTS),
    "power_clock_mhz": {unit: replace(each, column="power_clock_mhz") for unit, each in _CLOCKS.items()},
    "energy_pj_per_bit": {
        f"{unit}/{per}": Conversion("energy_pj_per_bit", Decimal(10) ** power / bits)
        for unit, power in _JOULES.items()
        for per, bits in (("bit", 1), ("byte", 8))
    },
    "bits": {"bit": Conversion("bits"), "bits": Conversion("bits"), "bytes": Conversion("bits", Decimal(8))},
}
_EXAMPLES = {
    "area": "GE, kGE, LUT, slices, um2 or mm2",
    "throughput_gbps": "kbps, Mbps, Gbps or MB/s",
    "throughput_per_area": "Mbps/GE, kbps/GE or Mbps/LUT",
    "power_mw": "nW, uW, mW, W or uW/MHz",
    "latency_ns": "ns, us, ms or cycles",
    "energy_pj_per_bit": "fJ/bit, pJ/bit, nJ/bit or nJ/byte",
}
_RATE = re.compile(r"([kmg]?)(b|bits?|bytes?)(ps|/s|/sec)", re.IGNORECASE)
_GBPS = {"": -9, "k": -6, "m": -3, "g": 0}


class AmbiguousUnit(ValueError):
    """A unit that people use with two meanings."""


def plain_unit(unit: str) -> str:
    """The unit without spaces, and with `u` for micro and `2` for a square."""
    plain = unicodedata.normalize("NFKC", unit).replace("\u03bc", "u").replace("\\mu", "u")
    return re.sub(r"[\s$^{}]", "", plain)


def example_units(column: str) -> str:
    return _EXAMPLES.get(column) or READABLE_COLUMNS[column].unit or "no unit"


@cache
def conversion(column: str, unit: str) -> Conversion:
    """How a figure that is typed in this unit becomes one of ours. Raises ValueError, with a message for the user."""
    typed = plain_unit(unit)
    if column == "throughput_gbps":
        found = _rate(typed)
    elif column == "throughput_per_area":
        found = _rate_per_area(typed)
    else:
        found = _UNITS.get(column, {}).get(typed.lower())
    if found is None and typed.lower() in ("", plain_unit(READABLE_COLUMNS[column].unit).lower()):
        found = Conversion(column)
    if found is None:
        raise ValueError(f"the unit '{unit}' is unknown. This column takes {example_units(column)}.")
    return found


def _rate(unit: str) -> Conversion | None:
    if not (match := _RATE.fullmatch(unit)):
        return None
    prefix, amount, per = match.groups()
    factor = Decimal(10) ** _GBPS[prefix.lower()]
    if amount == "b" or amount.lower().startswith("bit"):
        return Conversion("throughput_gbps", factor)
    if amount == "B" and per not in ("/s", "/sec"):
        raise AmbiguousUnit(f"'{unit}' may mean bits or bytes. Write {prefix}bit/s or {prefix}byte/s.")
    if prefix == "K":
        raise AmbiguousUnit(f"'{unit}' may count 1000 bytes or 1024. Write kB/s for 1000, or convert to Mbps.")
    remark = f"{unit} is read as bytes: 1 {unit} is {float(8000 * factor):g} Mbps."
    return Conversion("throughput_gbps", 8 * factor, remark=remark)


def _rate_per_area(unit: str) -> Conversion | None:
    above, _, below = unit.rpartition("/")
    rate, area = _rate(above.strip("()")), _AREAS.get(below.lower())
    if not (rate and area):
        return None
    return Conversion("throughput_per_area", 1000 * rate.factor / area.factor, area.area_unit, remark=rate.remark)
