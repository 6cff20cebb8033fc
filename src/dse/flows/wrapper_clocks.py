"""The clock inputs of a measuring wrapper, and the SDC that declares a circuit's clocks to OpenSTA."""

from collections.abc import Sequence
from dataclasses import dataclass

from dse.flows.clock_periods import fixed_periods_ns, tree_of
from dse.netlist.clock_logic.jobs import divided_clock
from dse.netlist.summary import Summary
from dse.sources.clocks.tree import ClockTree, Edge
from dse.sources.elaboration import Circuit
from dse.sources.templating import script

_RESOLUTION_NS = 2e-5
_RESOLUTION = 1e-6
_RESOLUTION_WITH_LATCHES = 1e-3
"""The nearer a period is to that of a loop of latches, the more turns OpenSTA takes around the loop."""


def clock_input(place: int) -> str:
    """The wrapper's name for the clock port at that place."""
    return f"clk{place}" if place else "clk"


@dataclass(frozen=True)
class WrapperClocks:
    """Its flip-flops all take a rising edge. So it has an input for each other edge that a data port belongs to."""

    tree: ClockTree

    @property
    def of_edge(self) -> dict[Edge, str]:
        return {edge: f"edge{number}" for number, edge in enumerate(self.tree.other_port_edges)}

    @property
    def ports(self) -> list[str]:
        return [clock_input(place) for place in range(len(self.tree.ports))]

    @property
    def inputs(self) -> list[str]:
        return [*self.ports, *self.of_edge.values()]

    @property
    def of_port(self) -> dict[str, str]:
        of_edge = self.of_edge
        return {port: of_edge.get(edge) or clock_input(edge.clock) for port, edge in self.tree.port_edges.items()}


def periods_ns(circuit: Circuit, period_ns: float) -> list[float]:
    """That of each clock port, while the first has this one."""
    fixed = fixed_periods_ns(circuit)
    return [fixed.get(place, period_ns) for place in range(len(tree_of(circuit).ports))]


def declare_clocks(
    circuit: Circuit,
    library: Summary,
    period_ns: float,
    clock_ports: Sequence[str],
    port_clocks: dict[Edge, tuple[str, str | None]],
    prefix: str = "",
) -> str:
    """`port_clocks` has further clocks for the data ports: a name for each, and its input unless it is virtual."""
    tree = tree_of(circuit)
    output = library.gates["buffer"].output
    return script(
        "flows/scripts/clocks.tcl",
        tree=tree,
        clock_ports=clock_ports,
        buffers={place: f"{prefix}{divided_clock(place)}/{output}" for place in tree.divided},
        port_clocks=port_clocks,
        periods=_in_library_units(periods_ns(circuit, period_ns), library),
    )


def find_periods(circuit: Circuit, library: Summary, start_ns: float, propagated: bool = False) -> str:
    """The Tcl that follows `declare_clocks`, and writes `clock_periods.PERIODS`."""
    return script(
        "flows/scripts/periods.tcl",
        periods=_in_library_units([start_ns] * len(tree_of(circuit).ports), library),
        resolution=f"{_RESOLUTION_NS / library.time_unit_ns:.3g}",
        share=_RESOLUTION_WITH_LATCHES if tree_of(circuit).latches else _RESOLUTION,
        propagated=propagated,
    )


def _in_library_units(times_ns: Sequence[float], library: Summary) -> list[str]:
    return [f"{time_ns / library.time_unit_ns:.9g}" for time_ns in times_ns]
