"""A report's figures and tables as files for a paper."""

from collections.abc import Collection, Iterator, Sequence
from itertools import count
from pathlib import Path

from dse.analysis.findings import Analysis
from dse.analysis.metrics import ALL_COLUMNS
from dse.analysis.table_row import HistoryRow
from dse.files import write_atomically
from dse.model.row import PARAMETER_PREFIX
from dse.report.charts import Chart
from dse.report.figure_tables import all_figures
from dse.report.listings import shift_listings
from dse.report.markup import latex, markdown
from dse.report.outline import file_stem, sections
from dse.report.progress_charts import by_search, trend_charts
from dse.report.style import Style
from dse.report.tabular import Listing
from dse.results.csv_text import to_csv

FIGURE_FORMATS = ("svg", "png", "pdf")
FORMATS = (*FIGURE_FORMATS, "md", "tex", "csv")


def export(analysis: Analysis, folder: Path, formats: Collection[str], style: Style) -> list[Path]:
    """Write figures/ and tables/ under `folder`."""
    searches = by_search(analysis.table.trials)
    items: list[tuple[str, Chart | Listing]] = []
    for found in analysis.targets:
        for section in sections(found, searches, style):
            items += [(file_stem(found.group.name, chart.name), chart) for chart in section.charts]
            items += [(file_stem(found.group.name, listing.name), listing) for listing in section.listings]
    overall = [*all_figures(analysis.targets, style.columns), *shift_listings(analysis.shifts)]
    items += [(file_stem(listing.name), listing) for listing in overall]

    written: list[Path] = []
    taken: set[str] = set()
    for wanted, item in items:
        stem = next(name for n in count(1) if (name := wanted if n == 1 else f"{wanted}-{n}") not in taken)
        taken.add(stem)
        if isinstance(item, Chart):
            written += _figure(item, folder / "figures" / stem, [name for name in FIGURE_FORMATS if name in formats])
            continue
        if "md" in formats:
            written.append(_write(folder / "tables" / f"{stem}.md", markdown(item)))
        if "tex" in formats:
            written.append(_write(folder / "tables" / f"{stem}.tex", latex(item, stem if style.floats else None)))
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
