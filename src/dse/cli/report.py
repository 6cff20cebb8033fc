"""`dse report`: the analysis as an HTML page, with figures and tables for a paper."""

from collections import Counter
from pathlib import Path
from typing import Any

import click

from dse.analysis.findings import analyze
from dse.analysis.load.joining import load_joined
from dse.analysis.question import Question
from dse.cli.question import question_options
from dse.cli.rows import print_json
from dse.errors import InputError
from dse.model.explanation import Explanation
from dse.report.export import FORMATS, figures_and_tables, write_report_files
from dse.report.outline import file_stem
from dse.report.page.html import write_page
from dse.report.style import Style, find_columns
from dse.report.tables.explanation import title, warnings
from dse.results.recognising import PAGE, results_output
from dse.results.record import RECORD

_POINTS_PER_MM = 72.27 / 25.4


@click.command("report")
@click.argument("table", type=Path, nargs=-1, required=True)
@question_options
@click.option(
    "--format",
    "formats",
    type=click.Choice(["html", *FORMATS], case_sensitive=False),
    multiple=True,
    help="Write the page and only these formats. Repeatable.  [default: all]",
)
@click.option("--column", "columns", multiple=True, metavar="NAME[,NAME]", help="The columns of the table of figures.")
@click.option(
    "--explain",
    "explained",
    multiple=True,
    metavar="RUN_ID|DESIGN",
    help="Show what lies inside these rows, as `dse explain` does. Repeatable, globs.",
)
@click.option("--no-star", is_flag=True, help="Do not mark the pick in figures and tables.")
@click.option("--float", "floats", is_flag=True, help="Write each LaTeX table as a float, with caption and label.")
@click.option(
    "--table-width",
    type=click.FloatRange(60, 300),
    default=122,
    show_default=True,
    metavar="MM",
    help="The width of the paper's column, which LaTeX tables are made to fit.",
)
@click.option(
    "--out", type=Path, metavar="DIR", help="The output folder.  [default: the results folder, or else results/<name>]"
)
@click.option("--force", is_flag=True, help="Replace files that dse did not write, or that were changed since.")
@click.option("--json", "as_json", is_flag=True, help="Print the paths written as JSON.")
def command(
    table: tuple[Path, ...],
    formats: tuple[str, ...],
    columns: tuple[str, ...],
    explained: tuple[str, ...],
    no_star: bool,
    floats: bool,
    table_width: float,
    out: Path | None,
    force: bool,
    as_json: bool,
    **options: Any,
) -> None:
    """Write report.html, figures/ and tables/ for TABLE, a results folder or a CSV. Several tables are joined."""
    joined = load_joined(table, trials=True)
    if joined.partial:
        click.echo(joined.partial, err=True)
    analysis = analyze(joined, Question(**options))
    style = Style(find_columns(columns, analysis.table.rows), star=not no_star, floats=floats)
    if out is None and len(table) == 1 and table[0].is_dir():
        out = table[0]
    elif out is None:
        out = Path("results") / file_stem(joined.name if len(table) == 1 else f"joined {joined.name}")
    is_of_the_folder = any(out.resolve() in (path.resolve(), path.resolve().parent) for path in table)
    if (out / RECORD).exists() and not is_of_the_folder and not force:
        raise InputError(f"{out} holds another study, whose report would be lost. Give another --out, or --force.")
    output = results_output(out, force)
    output.check([PAGE])
    contents = figures_and_tables(analysis, formats or FORMATS, style, table_width * _POINTS_PER_MM)
    output.check(contents)
    page = write_page(analysis, out, style, _explain(table, explained) if explained else (), force)
    if not as_json:
        click.echo(f"Wrote {page}")
    files = write_report_files(contents, joined.rows, output)
    if as_json:
        print_json({"report": str(page), "files": list(map(str, files))})
        return
    for folder, count in Counter(file.parent for file in files).items():
        click.echo(f"Wrote {count} file{'s' * (count > 1)} in {folder}")


def _explain(tables: tuple[Path, ...], names: tuple[str, ...]) -> list[Explanation]:
    # The flows are slow to load, and no other report needs them.
    from dse.cli.progress import TerminalProgress
    from dse.study.explain.explaining import explain
    from dse.study.explain.rebuilding import rebuild, rows_named
    from dse.study.session import Resources

    explanations = []
    for folder, stored in rows_named(tables, names):
        with TerminalProgress() as progress, rebuild(folder, stored, Resources(), progress, True) as rebuilt:
            explanations.append(explain(rebuilt))
        for warning in warnings(explanations[-1]):
            click.echo(f"{title(explanations[-1])}: {warning}", err=True)
    return explanations
