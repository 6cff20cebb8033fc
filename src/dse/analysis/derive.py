"""The figures that a table leaves out but implies. A measurement that it states is never replaced."""

from dse.analysis.dict_rows import Row, derived

_ROUNDING = 0.02
"""Published tables are rounded to about three digits, so figures this close agree."""


def complete(row: Row) -> Row:
    row = {name: value for name, value in row.items() if value is not None}
    if row.get("fmax_mhz"):
        row.setdefault("period_ns", 1000 / row["fmax_mhz"])
    elif row.get("latency_ns") and (cycles := row.get("latency_cycles") or row.get("cycles")):
        row.setdefault("period_ns", row["latency_ns"] / cycles)
    if row.get("period_ns"):
        row.setdefault("fmax_mhz", 1000 / row["period_ns"])
    if row.get("power_mw") and row.get("fmax_mhz"):
        row.setdefault("power_clock_mhz", min(row["fmax_mhz"], row.get("requested_mhz") or row["fmax_mhz"]))

    implied = derived(row)
    if throughput_disagrees(row):
        implied.pop("energy_pj_per_bit", None)
    implied.pop("throughput_per_area", None)
    row = implied | row
    if row.get("bits") and row.get("latency_ns") and "latency_cycles" not in row:
        row.setdefault("throughput_gbps", row["bits"] / row["latency_ns"])

    throughput, area = row.get("throughput_gbps"), row.get("area")
    if throughput and area:
        row.setdefault("throughput_per_area", 1000 * throughput / area)
    if throughput and row.get("power_mw") and (row.get("fmax_mhz") or not row.get("power_clock_mhz")):
        share = row["power_clock_mhz"] / row["fmax_mhz"] if row.get("fmax_mhz") else 1
        row.setdefault("energy_pj_per_bit", row["power_mw"] / (throughput * share))
    # Volume is area x power / throughput with both at one clock, and mW/Gbps is pJ/bit.
    for product, factor in (
        ("volume", "energy_pj_per_bit"),
        ("area_latency", "latency_ns"),
        ("area_period", "period_ns"),
    ):
        if area and row.get(factor):
            row[product] = area * row[factor]
    return row


def throughput_disagrees(row: Row) -> bool:
    """Whether the stated throughput is not bits / (cycles x period), as when a pipeline holds several streams."""
    return _differ(row.get("throughput_gbps"), derived(row).get("throughput_gbps"))


def clock_disagrees(row: Row) -> bool:
    return _differ(row.get("fmax_mhz"), derived(row).get("fmax_mhz"))


def power_is_at_fmax(row: Row) -> bool:
    """Whether the row's power and its throughput hold at the same time."""
    clock, fmax = row.get("power_clock_mhz"), row.get("fmax_mhz")
    return not clock or bool(fmax and abs(clock / fmax - 1) <= 0.005)


def _differ(stated: float | None, implied: float | None) -> bool:
    return bool(stated and implied and abs(stated / implied - 1) > _ROUNDING)
