"""What a report holds for each target, in order. The page and the exported files both follow it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from dse.analysis.findings import Findings
from dse.model.row import Row, RowKey
from dse.report.charts import Chart
from dse.report.listings import Listing, target_listings
from dse.report.progress_charts import search_charts, seed_charts
from dse.report.target_charts import ranking_charts, scaling_charts, space_charts, tradeoff_charts


@dataclass(frozen=True)
class Section:
    title: str
    charts: list[Chart]
    listings: list[Listing]


def sections(found: Findings, trials: Mapping[RowKey, list[Row]]) -> list[Section]:
    listings = {listing.name: listing for listing in target_listings(found)}
    several = len(found.group.rows) > 1
    plan: list[tuple[str, list[Chart], tuple[str, ...]]] = [
        ("Rankings", [*ranking_charts(found)] if several else [], ("figures", "ranks", "normalised")),
        ("Trade-offs", [*tradeoff_charts(found)] if several else [], ("fronts",)),
        ("Three dimensions", [*space_charts(found)], ("planes", "exchange-rates")),
        ("Unrolling and pipelining", [*scaling_charts(found)], ("scaling",)),
        ("Search and seeds", [*search_charts(found, trials), *seed_charts(found)], ()),
    ]
    planned = (Section(title, charts, [listings[n] for n in names if n in listings]) for title, charts, names in plan)
    return [section for section in planned if section.charts or section.listings]


def file_stem(*parts: str) -> str:
    """A name that is safe in any folder, and in \\includegraphics."""
    return "-".join(re.sub(r"[\W_]+", "-", part).strip("-")[:60] for part in parts).lower().strip("-") or "unnamed"
