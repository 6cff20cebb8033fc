"""Rows as the analysis reads them: by column name."""

from typing import Any

Row = dict[str, Any]


def derived(row: Row) -> Row:
    """The figures that follow from a row's period, cycles, bits, area and power, where those are known."""
    period, cycles, bits = row.get("period_ns"), row.get("cycles"), row.get("bits")
    figures: Row = {}
    if period:
        figures["fmax_mhz"] = 1000 / period
    if period and cycles:
        figures["latency_ns"] = (row.get("latency_cycles") or cycles) * period
    if period and cycles and bits:
        figures["throughput_gbps"] = bits / (cycles * period)
        if row.get("area"):
            figures["throughput_per_area"] = 1000 * figures["throughput_gbps"] / row["area"]
    if cycles and bits and row.get("power_mw") and row.get("power_clock_mhz"):
        figures["energy_pj_per_bit"] = 1000 * row["power_mw"] * cycles / (bits * row["power_clock_mhz"])
    return figures
