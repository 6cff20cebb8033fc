"""A report's figures and tables as files for a paper."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path

from dse.analysis.findings import Analysis
from dse.analysis.load.table_row import HistoryRow
from dse.analysis.metrics import ALL_COLUMNS
from dse.digests import digest
from dse.model.row import PARAMETER_PREFIX, Row
from dse.output import Files, Output, sealed
from dse.report.charts.chart import Chart
from dse.report.charts.progress import by_search, trend_charts
from dse.report.outline import file_stem, sections
from dse.report.style import Style
from dse.report.tables.fitting import LNCS_WIDTH_PT
from dse.report.tables.latex import latex
from dse.report.tables.listings import joint_figures, shift_listings
from dse.report.tables.tabular import Listing, markdown
from dse.results.csv_text import to_csv
from dse.results.leakage import read_tests
from dse.results.recognising import REPORT_GROUP

FIGURE_FORMATS = ("svg", "png", "pdf")
FORMATS = (*FIGURE_FORMATS, "md", "tex", "csv")
_PARTIAL = "The sweep is unfinished."


def write_report_files(files: Files, analysis_of: Sequence[Row], output: Output) -> list[Path]:
    """Write figures and tables, and remove those that an earlier report made from other rows."""
    group = REPORT_GROUP + digest([row.cells() for row in analysis_of])[:12]
    with output.locked():
        written = output.write(files, group)
        listed = output.listed()
        output.remove(name for name in listed if listed[name].startswith(REPORT_GROUP) and listed[name] != group)
    return written


def figures_and_tables(
    analysis: Analysis, formats: Collection[str], style: Style, width_pt: float = LNCS_WIDTH_PT
) -> Files:
    """The contents of the files in figures/ and tables/, by their names. LaTeX tables fit in `width_pt`."""
    searches = by_search(analysis.table.trials)
    tests = read_tests(analysis.table.path)
    items: list[tuple[str, Chart | Listing]] = []
    for found in analysis.targets:
        for section in sections(found, searches, style, tests):
            items += [(file_stem(found.group.name, chart.name), chart) for chart in section.charts]
            items += [(file_stem(found.group.name, listing.name), listing) for listing in section.listings]
    overall = [*joint_figures(analysis.targets, style), *shift_listings(analysis.shifts)]
    items += [(file_stem(listing.name), listing) for listing in overall]

    files: dict[str, str | bytes] = {}
    charts: dict[str, Chart] = {}
    taken: set[str] = set()
    for wanted, item in items:
        stem = next(name for n in count(1) if (name := wanted if n == 1 else f"{wanted}-{n}") not in taken)
        taken.add(stem)
        if analysis.table.partial:
            item = _marked_partial(item)
        if isinstance(item, Chart):
            charts[f"figures/{stem}"] = item
            continue
        if "md" in formats:
            files[f"tables/{stem}.md"] = markdown(item)
        if "tex" in formats:
            files[f"tables/{stem}.tex"] = latex(item, stem if style.floats else None, width_pt)
    if "csv" in formats:
        rows = [{**row.texts, **row.cells()} for row in analysis.table.rows]
        present = dict.fromkeys(name for row in rows for name in row)
        columns = [name for name in ALL_COLUMNS if name in present]
        columns += [*analysis.table.metrics, *dict.fromkeys(name for row in analysis.table.rows for name in row.texts)]
        columns += [name for name in present if name.startswith(PARAMETER_PREFIX)]
        files["tables/rows.csv"] = to_csv(rows, columns)
    return _figures(charts, [name for name in FIGURE_FORMATS if name in formats]) | files


def _marked_partial(item: Chart | Listing) -> Chart | Listing:
    def captioned(table: Listing) -> Listing:
        paper = table.for_paper and captioned(table.for_paper)
        return replace(table, caption=f"{_PARTIAL} {table.caption}".strip(), for_paper=paper)

    return (
        captioned(item) if isinstance(item, Listing) else replace(item, footnote=f"{_PARTIAL} {item.footnote}".strip())
    )


def trend_figures(history: Sequence[HistoryRow]) -> Files:
    """The trend-*.svg files. Each holds its own checksum, as they stand among the user's files."""
    drawn = _figures({file_stem(chart.name): chart for chart in trend_charts(history)}, ["svg"])
    return {name: sealed(content) for name, content in drawn.items()}


def _figures(charts: dict[str, Chart], formats: Sequence[str]) -> dict[str, bytes]:
    if not (charts and formats):
        return {}
    from dse.report.charts.figures import draw_all  # matplotlib is slow to load

    drawn = zip(charts, draw_all(list(charts.values()), formats), strict=True)
    return {f"{stem}.{suffix}": content for stem, files in drawn for suffix, content in files.items()}
