"""What a report holds for each target, in order. The page and the exported files both follow it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from dse.analysis.findings import Findings
from dse.model.leakage import LeakageTest
from dse.report.charts.bars import power_charts, ranking_charts, scaling_charts, seed_charts
from dse.report.charts.chart import Chart, Plot
from dse.report.charts.leakage import leakage_charts, leakage_listings, tests_of
from dse.report.charts.overlap import with_lines_apart
from dse.report.charts.parameters import effect_charts, growth_charts
from dse.report.charts.progress import Searches, area_delay_charts, search_charts
from dse.report.charts.tradeoffs import space_charts, tradeoff_charts
from dse.report.style import Style
from dse.report.tables.listings import target_listings
from dse.report.tables.tabular import Listing


@dataclass(frozen=True)
class ReportSection:
    title: str
    charts: list[Chart]
    listings: list[Listing]


def sections(
    found: Findings, searches: Searches, style: Style, tests: Sequence[LeakageTest] = ()
) -> list[ReportSection]:
    listings = {listing.name: listing for listing in target_listings(found, style=style)}
    tested = tests_of(found, tests) if tests else {}
    listings |= {listing.name: listing for listing in leakage_listings(tested)}
    several = len(found.group.rows) > 1
    several_drawn = len(found.group.rows) + len(found.group.quoted) > 1
    plan: list[tuple[str, list[Chart], tuple[str, ...]]] = [
        ("Exploration", [*growth_charts(found)], ()),
        ("Trade-offs", [*tradeoff_charts(found, style)] if several_drawn else [], ("fronts",)),
        ("What each parameter does", [*effect_charts(found)], ("effects",)),
        ("Rankings", [*ranking_charts(found, style)] if several else [], ("figures", "ranks", "normalised")),
        ("Power", [*power_charts(found)], ("power",)),
        ("Side-channel leakage", [*leakage_charts(tested)], ("leakage",)),
        ("Three dimensions", [*space_charts(found, style)], ("planes", "exchange-rates")),
        ("Unrolling and pipelining", [*scaling_charts(found)], ("scaling",)),
        ("Area-delay curves", [*area_delay_charts(found, searches)], ()),
        ("Search and seeds", [*search_charts(found, searches), *seed_charts(found)], ()),
    ]
    planned = (
        ReportSection(
            title,
            [with_lines_apart(chart) if isinstance(chart, Plot) else chart for chart in charts],
            [listings[name] for name in names if name in listings],
        )
        for title, charts, names in plan
    )
    return [section for section in planned if section.charts or section.listings]


def file_stem(*parts: str) -> str:
    """A name that is safe in any folder, and in \\includegraphics."""
    return "-".join(re.sub(r"[\W_]+", "-", part).strip("-")[:60] for part in parts).lower().strip("-") or "unnamed"
