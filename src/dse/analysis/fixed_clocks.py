"""ASIC rows at a fixed clock, whose netlists are only as fast as that clock needed."""

from dataclasses import replace

from dse.analysis.derive import complete, throughput_disagrees
from dse.analysis.table_row import TableRow
from dse.model.row import Row, derived


def has_spare_speed(row: Row) -> bool:
    """Whether the row was asked for a fixed clock, and is faster than that."""
    is_fixed = not row.constraint or row.constraint.endswith("MHz")
    return bool(is_fixed and row.requested_mhz and row.fmax_mhz and row.fmax_mhz > row.requested_mhz)


def is_relaxed(row: Row) -> bool:
    """Whether the row's fmax is an accident: ASIC flows trade any speed beyond the clock for area."""
    is_asic = row.area_um2 is not None or row.area_unit in ("GE", "kGE")
    return is_asic and has_spare_speed(row)


def at_requested_clock(row: TableRow) -> TableRow:
    """The row with the speed that it has when it runs at the fixed clock that it met."""
    if not (has_spare_speed(row) and row.requested_mhz and row.fmax_mhz):
        return row
    period_ns = 1000 / row.requested_mhz
    share = row.requested_mhz / row.fmax_mhz
    # Figures are stored rounded. Those that follow from cycles are found again, so that equal rows stay equal.
    exact = derived(replace(row, period_ns=period_ns))
    latency_ns = exact.latency_ns or (row.latency_ns and row.latency_ns / share)
    throughput_gbps = exact.throughput_gbps
    if row.throughput_gbps and (not throughput_gbps or throughput_disagrees(row)):
        throughput_gbps = row.throughput_gbps * share
    slowed = replace(
        row,
        fmax_mhz=row.requested_mhz,
        period_ns=period_ns,
        latency_ns=latency_ns,
        throughput_gbps=throughput_gbps,
        throughput_per_area=None,
    )
    return complete(slowed)
