"""The report as one HTML file that needs no network."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from importlib.resources import files
from pathlib import Path

import jinja2

from dse.analysis.findings import Analysis, Findings
from dse.analysis.metrics import number
from dse.model.explanation import Explanation, InstanceFigures
from dse.model.row import Row
from dse.output import sealed
from dse.report.charts.chart import PALETTE, Chart
from dse.report.charts.progress import by_search
from dse.report.conclusion import Conclusion, conclude
from dse.report.outline import ReportSection, file_stem, sections
from dse.report.page.fronts import FrontNames, front_listing, front_names
from dse.report.page.results_grid import results_grid
from dse.report.style import Style
from dse.report.tables.explanation import listings, own_name, title, warnings
from dse.report.tables.latex import latex
from dse.report.tables.listings import shift_listings
from dse.report.tables.tabular import Listing, markdown
from dse.results.leakage import read_tests
from dse.results.recognising import PAGE, results_output


def write_page(
    analysis: Analysis, folder: Path, style: Style, explanations: Sequence[Explanation] = (), force: bool = False
) -> Path:
    assets = Path(__file__).with_name("assets")
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(assets),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"default": vars, "separators": (",", ":")}
    environment.filters |= {"markdown": markdown, "latex": latex, "cell_class": _cell_class}
    searches = by_search(analysis.table.trials)
    tests = read_tests(analysis.table.path)
    fronts = front_names(analysis.targets)
    page = environment.get_template("report.html.j2").render(
        table=analysis.table,
        measured=sum(row.is_measured and not row.is_quoted for row in analysis.table.rows),
        quoted=sum(row.is_quoted for row in analysis.table.rows),
        trial_count=len(analysis.table.trials),
        notes=[note for note in analysis.notes if note != analysis.table.partial],
        targets=[_target(found, sections(found, searches, style, tests), fronts) for found in analysis.targets],
        shifts=shift_listings(analysis.shifts),
        grid=results_grid(analysis, searches, fronts, style),
        panels=list(map(panel, explanations)),
        style=style,
        palette=PALETTE,
        file_stem=file_stem,
        asset=lambda name: (assets / name).read_text(encoding="utf-8"),
        plotly=(files("plotly") / "package_data" / "plotly.min.js").read_text(encoding="utf-8"),
    )
    (path,) = results_output(folder, force).write({PAGE: sealed(page)})
    return path


@dataclass(frozen=True)
class TargetPart:
    """What the page says of one group of comparable rows."""

    found: Findings
    conclusion: Conclusion
    sections: list[ReportSection]
    overview: Chart | None
    """The chart that stands beside the pick, on the first screen."""


def _target(found: Findings, outline: list[ReportSection], fronts: FrontNames) -> TargetPart:
    def in_full(table: Listing) -> Iterable[Listing]:
        return front_listing(found, fronts, table) if table.name == "fronts" else [table]

    parts = [
        replace(section, listings=[full for table in section.listings for full in in_full(table)])
        for section in outline
    ]
    charts = [chart for section in parts for chart in section.charts]
    wanted = ("front-", f"bars-{found.recommendation.metric}", "bars-", "area-delay", "power-split")
    overview = next((chart for start in wanted for chart in charts if chart.name.startswith(start)), None)
    return TargetPart(found, conclude(found), parts, overview)


def _cell_class(numeric: bool) -> str:
    return "number" if numeric else "words"


@dataclass(frozen=True)
class Tile:
    """An instance in the treemap."""

    parent: int | None
    """The index of the parent instance's tile."""
    name: str
    module: str
    own_area: float
    figures: str
    """The instance's figures as text, with those of its children."""


@dataclass(frozen=True)
class Panel:
    """The page's view of one explained row: a treemap of its area, and its tables."""

    run_id: str
    title: str
    figures: str
    area: float
    area_unit: str
    warnings: list[str]
    tiles: list[Tile]
    listings: list[Listing]
    notes: tuple[str, ...]


def panel(explanation: Explanation) -> Panel:
    row = explanation.row
    totals = explanation.with_children()
    indices = {path: index for index, path in enumerate(totals)}
    tiles = []
    for instance in explanation.instances if row.area else ():
        parent = None if instance.parent is None else indices[instance.parent]
        figures = _figures(totals[instance.path], row)
        tiles.append(Tile(parent, own_name(instance), instance.module, instance.area or 0, figures))
    whole = f"{number(row.fmax_mhz or 0)} MHz, {_figures(totals[''], row)}"
    return Panel(
        str(row.run_id),
        title(explanation),
        whole,
        row.area or 0,
        row.area_unit or "",
        warnings(explanation),
        tiles,
        listings(explanation),
        explanation.notes,
    )


def _figures(instance: InstanceFigures, row: Row) -> str:
    amounts = ((instance.area, row.area_unit), (instance.ffs, "flip-flops"), (instance.power_mw, "mW"))
    return ", ".join(f"{number(amount)} {unit}" for amount, unit in amounts if amount)
