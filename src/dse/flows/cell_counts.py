"""Reading what Yosys's `stat -json` writes."""

from dataclasses import dataclass, field

from dse.engine.plan import Failure, Outcome
from dse.model.status import Status


@dataclass(frozen=True)
class _Totals:
    num_cells_by_type: dict[str, int] = field(default_factory=dict)


@dataclass(frozen=True)
class _Statistics:
    design: _Totals


def cell_counts(outcome: Outcome, name: str) -> dict[str, int]:
    """How many cells of each type a netlist has. Raises Failure where it has none."""
    return at_least_one_cell(outcome.record(name, _Statistics).design.num_cells_by_type)


def at_least_one_cell(counts: dict[str, int]) -> dict[str, int]:
    if not counts:
        raise Failure(Status.UNTIMED, "the logic is optimised to nothing: synthesis left only wires")
    return counts
