"""A report's figures and tables as files for a paper."""

from collections.abc import Collection, Iterator, Sequence
from itertools import count
from pathlib import Path

from dse.analysis.findings import Analysis
from dse.analysis.metrics import ALL_COLUMNS
from dse.analysis.table_row import HistoryRow
from dse.files import write_atomically
from dse.model.row import PARAMETER_PREFIX, Row
from dse.report.charts import Chart
from dse.report.listings import Listing, shift_listings
from dse.report.markup import latex, markdown
from dse.report.outline import file_stem, sections
from dse.report.progress_charts import by_row, trend_charts
from dse.results.csv_text import to_csv

FIGURE_FORMATS = ("svg", "png", "pdf")
FORMATS = (*FIGURE_FORMATS, "md", "tex", "csv")


def export(analysis: Analysis, trials: list[Row], folder: Path, formats: Collection[str]) -> list[Path]:
    """Write figures/ and tables/ under `folder`."""
    searches = by_row(trials)
    items: list[tuple[str, Chart | Listing]] = []
    for found in analysis.targets:
        for section in sections(found, searches):
            items += [(file_stem(found.group.name, chart.name), chart) for chart in section.charts]
            items += [(file_stem(found.group.name, listing.name), listing) for listing in section.listings]
    items += [(file_stem(listing.name), listing) for listing in shift_listings(analysis.shifts)]

    written: list[Path] = []
    taken: set[str] = set()
    for wanted, item in items:
        stem = next(name for n in count(1) if (name := wanted if n == 1 else f"{wanted}-{n}") not in taken)
        taken.add(stem)
        if isinstance(item, Chart):
            written += _figure(item, folder / "figures" / stem, [name for name in FIGURE_FORMATS if name in formats])
            continue
        for suffix, render in (("md", markdown), ("tex", latex)):
            if suffix in formats:
                written.append(_write(folder / "tables" / f"{stem}.{suffix}", render(item)))
    if "csv" in formats:
        rows = [row.cells() for row in analysis.table.rows]
        present = dict.fromkeys(name for row in rows for name in row)
        columns = [name for name in ALL_COLUMNS if name in present]
        columns += [name for name in present if name.startswith(PARAMETER_PREFIX)]
        written.append(_write(folder / "tables" / "rows.csv", to_csv(rows, columns)))
    return written


def export_trend(history: Sequence[HistoryRow], folder: Path) -> list[Path]:
    return [path for chart in trend_charts(history) for path in _figure(chart, folder / file_stem(chart.name), ["svg"])]


def _figure(chart: Chart, stem: Path, formats: Sequence[str]) -> Iterator[Path]:
    if formats:
        from dse.report.figures import draw  # matplotlib is slow to load

        for suffix, content in draw(chart, formats).items():
            yield _write(stem.with_suffix(f".{suffix}"), content)


def _write(path: Path, content: str | bytes) -> Path:
    write_atomically(path, content)
    return path
