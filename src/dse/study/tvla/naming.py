"""Gives the nets behind a leak, and their instances, the names that the designer wrote."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from dse.engine.plan import Steps
from dse.flows.base import AnyFlow, Implementation
from dse.flows.netlist_analysis import CompletedTrial
from dse.hdl.declarations import Declarations
from dse.leakage.jobs import NetShare
from dse.model.leakage import LeakingPart
from dse.netlist.origins.mapped import MappedNetlist
from dse.netlist.origins.matching import Matches, match_nets
from dse.netlist.origins.owners import find_owners
from dse.netlist.origins.written import read_written
from dse.sources.yosys_json import Bit
from dse.study.design_store import StoredDesign
from dse.study.explain.naming import SourceLines

MOST_PARTS = 5
_LEAST_SHARE = 0.01


@dataclass(frozen=True)
class Netlist:
    """A row's netlist, with what it was made from."""

    design: StoredDesign
    flow: AnyFlow
    implementation: Implementation
    completed: CompletedTrial

    def name(self, shares: list[NetShare]) -> Steps[tuple[list[LeakingPart], list[LeakingPart]]]:
        """The nets with the largest shares, and the instances."""
        design, circuit = self.design.load(), self.completed.circuit
        netlist = (yield from self.flow.look_inside(self.completed, self.implementation)).netlist
        assert netlist
        matches = match_nets(netlist, (yield from read_written(circuit, netlist.maps_memories)))
        owners = find_owners(netlist, matches)
        modules = {instance.path: instance.module for instance in circuit.synthesis_attributes.instances}
        lines = SourceLines(Declarations(design), modules)
        names = _Names(netlist, matches, lines)
        instance_of = {net: owners[name].instance for name, cell in netlist.cells.items() for net in cell.outputs}
        nets = _largest((*names.of(each.net), each.share) for each in shares)
        return nets, _largest((instance_of.get(each.net) or design.top, None, each.share) for each in shares)


class _Names:
    def __init__(self, netlist: MappedNetlist, matches: Matches, lines: SourceLines) -> None:
        self._matches = matches
        self._lines = lines
        self._onward: dict[Bit, list[Bit]] = defaultdict(list)
        for cell in netlist.cells.values():
            for net in cell.inputs:
                self._onward[net] += cell.outputs

    def of(self, net: Bit) -> tuple[str, str | None]:
        """The signal that a net carries and where that is declared. Other nets go by the next that they feed."""
        onward, seen = [net], {net}
        for each in onward:
            names = [name for match in self._matches.get(each, []) for name in match.names]
            if declared := [name for name in names if self._lines.of(name)]:
                return declared[0] if each == net else f"logic before {declared[0]}", self._lines.of(declared[0])
            onward += [later for later in self._onward[each] if later not in seen]
            seen.update(self._onward[each])
        return "unnamed logic", None


def _largest(parts: Iterable[tuple[str, str | None, float]]) -> list[LeakingPart]:
    """Parts of one name are added up. One whose difference goes against the sum's counts by its size too."""
    sums: dict[tuple[str, str | None], float] = defaultdict(float)
    for name, source, share in parts:
        sums[name, source] += share
    ranked = sorted(sums.items(), key=lambda part: -abs(part[1]))[:MOST_PARTS]
    least = _LEAST_SHARE * abs(ranked[0][1]) if ranked else 0
    return [LeakingPart(name, round(100 * share, 1), source) for (name, source), share in ranked if abs(share) >= least]
