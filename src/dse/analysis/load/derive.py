"""Computes the figures that a table leaves out but implies. A measurement that it states is never replaced."""

from dataclasses import replace

from dse.analysis.load.table_row import TableRow
from dse.model.row import Row, derived

_ROUNDING = 0.02
"""Figures within this share of each other agree, as published tables are rounded to about three digits."""


def complete(stated: Row) -> TableRow:
    """The row with every figure that follows from those it states."""
    row = _with_clocks(stated if isinstance(stated, TableRow) else TableRow() | stated)
    implied = derived(row)
    latency_ns = row.latency_ns or implied.latency_ns or _product(row.latency_cycles, row.period_ns)
    throughput_gbps = row.throughput_gbps or implied.throughput_gbps
    if not throughput_gbps and row.bits and latency_ns and row.latency_cycles is None:
        throughput_gbps = row.bits / latency_ns

    throughput_per_area = row.throughput_per_area
    if not throughput_per_area and throughput_gbps and row.area:
        throughput_per_area = 1000 * throughput_gbps / row.area

    energy_pj_per_bit = row.energy_pj_per_bit
    if not energy_pj_per_bit and not _differ(row.throughput_gbps, implied.throughput_gbps):
        energy_pj_per_bit = implied.energy_pj_per_bit
    if not energy_pj_per_bit and throughput_gbps and not lacks_power_clock(row):
        energy_pj_per_bit = _energy_from_throughput(row, throughput_gbps)

    return replace(
        row,
        latency_ns=latency_ns,
        throughput_gbps=throughput_gbps,
        throughput_per_area=throughput_per_area,
        energy_pj_per_bit=energy_pj_per_bit,
        # Volume is area x power / throughput with both at one clock, and mW/Gbps is pJ/bit.
        volume=_product(row.area, energy_pj_per_bit) or row.volume,
        area_latency=_product(row.area, latency_ns) or row.area_latency,
        area_period=_product(row.area, row.period_ns) or row.area_period,
        useful_mw=_useful_power(row),
    ).with_formulas()


def lacks_power_clock(row: TableRow) -> bool:
    """Whether the row is cited work that gives no clock for its power. Papers often give power far below fmax."""
    return bool(row.citation or row.technology) and not row.power_clock_mhz


def _with_clocks(row: TableRow) -> TableRow:
    """The row with its period, its fmax and the clock of its power, where they follow from each other."""
    period_ns, fmax_mhz, power_clock_mhz = row.period_ns, row.fmax_mhz, row.power_clock_mhz
    cycles = row.latency_cycles or row.cycles
    if not period_ns and fmax_mhz:
        period_ns = 1000 / fmax_mhz
    if not period_ns and row.latency_ns and cycles:
        period_ns = row.latency_ns / cycles
    if not fmax_mhz and period_ns:
        fmax_mhz = 1000 / period_ns
    if not power_clock_mhz and row.power_mw and fmax_mhz and not lacks_power_clock(row):
        power_clock_mhz = min(fmax_mhz, row.requested_mhz or fmax_mhz)
    if (period_ns, fmax_mhz, power_clock_mhz) == (row.period_ns, row.fmax_mhz, row.power_clock_mhz):
        return row
    return replace(row, period_ns=period_ns, fmax_mhz=fmax_mhz, power_clock_mhz=power_clock_mhz)


def _energy_from_throughput(row: Row, throughput_gbps: float) -> float | None:
    """Power over the throughput at the power's own clock."""
    if not row.power_mw:
        return None
    if not row.power_clock_mhz:
        return row.power_mw / throughput_gbps
    if not row.fmax_mhz:
        return None
    return row.power_mw / (throughput_gbps * (row.power_clock_mhz / row.fmax_mhz))


def _useful_power(row: TableRow) -> float | None:
    if row.dynamic_mw is None or row.clock_mw is None:
        return row.useful_mw
    return max(0.0, row.dynamic_mw - row.clock_mw - (row.glitch_mw or 0))


def _product(first: float | None, second: float | None) -> float | None:
    return first * second if first and second else None


def throughput_disagrees(row: Row) -> bool:
    """Whether the stated throughput is not bits / (cycles x period), as when a pipeline holds several streams."""
    if not (row.bits and row.cycles and row.period_ns):
        return False
    return _differ(row.throughput_gbps, row.bits / (row.cycles * row.period_ns))


def clock_disagrees(row: Row) -> bool:
    return row.period_ns is not None and _differ(row.fmax_mhz, 1000 / row.period_ns)


def power_is_at_fmax(row: Row) -> bool:
    """Whether the row's power and its throughput hold at the same time."""
    if not row.power_clock_mhz:
        return True
    return row.fmax_mhz is not None and abs(row.power_clock_mhz / row.fmax_mhz - 1) <= 0.005


def _differ(stated: float | None, implied: float | None) -> bool:
    return bool(stated and implied and abs(stated / implied - 1) > _ROUNDING)
