"""The mark on a table whose sweep is still running, or was stopped."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace

from dse.model.row import RowKey

PARTIAL = "partial_sweep"
"""The key in results.json and the column in results.csv. Only a partial table has them."""


@dataclass(frozen=True)
class UnfinishedSweep:
    """A sweep that has not given all its rows."""

    config: tuple[str, str]
    """The digests by which its config is known."""
    rows: int
    """The number of rows that it was asked for."""
    awaited: tuple[RowKey, ...]


def still_unfinished(sweeps: Iterable[UnfinishedSweep], taken_over: Collection[RowKey]) -> list[UnfinishedSweep]:
    """The sweeps without the rows that a later one has taken over. A sweep that awaits no other row is left out."""
    left = (replace(each, awaited=tuple(key for key in each.awaited if key not in taken_over)) for each in sweeps)
    return [each for each in left if each.awaited]


def rows_given(sweeps: Sequence[UnfinishedSweep]) -> str:
    """How far these sweeps have come, such as `16 of 20 rows`."""
    asked = sum(each.rows for each in sweeps)
    return f"{asked - sum(len(each.awaited) for each in sweeps):,} of {asked:,} rows"


def partial_warning(name: str, given: str) -> str:
    """What a reader of a partial table is told. `given` is the text of `rows_given`."""
    return (
        f"{name} is partial: its sweep has given {given}, and is still running or was stopped. "
        "Ranks and picks may change. If it was stopped, run the same command again."
    )
