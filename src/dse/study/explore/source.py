"""Where an exploration gets its figures: from the tools, or from a table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from dse.model.row import Row
from dse.search.space.base import Costs, Point, Space

Candidate = tuple[Point, ...]
"""A design, as the points of its rows."""


@dataclass(frozen=True)
class Measured:
    """One design's results."""

    rows: list[Row]
    judged: Mapping[Point, Row]
    """Those of the rows that belong to the workload which the front is for."""
    cut_short: Mapping[Point, Costs] = field(default_factory=dict)
    """Of each clock search that was cut short, the costs that its end would probably have had."""


class Source(Protocol):
    space: Space
    size: int
    """In designs."""
    jobs: int
    screenings: int
    """How many batches may be screened and passed over for each that is measured, however good they look."""
    reference: Candidate | None
    """The study's yardstick, which is measured first and does not compete."""

    @property
    def tool_seconds(self) -> float: ...

    def candidate(self, point: Point) -> Candidate: ...

    async def screen(self, designs: Sequence[Candidate]) -> list[Costs | None]:
        """Rough costs, or None for a design that is already seen to fail."""

    async def measure(self, designs: Sequence[Candidate], front: Sequence[Costs]) -> list[Measured]: ...

    def store(self, rows: list[Row]) -> None:
        """Keep the rows so far, if they cost tool time."""
