"""Prints rows as plain text or as JSON."""

import itertools
import json
import shutil
import sys
import textwrap
from collections.abc import Mapping, Sequence

import click

from dse.model.qualifiers import meanings, qualifiers, texts
from dse.model.row import CLOCK_PREFIX, Cell, Row

WIDTH = 100
MAX_ROWS = 200

_NOTES = "notes"
_NARROWEST_NOTES = 16
"""The notes wrap down to this width before a name does."""
_NARROWEST_NAMES = 32
"""A table is split in two before its names wrap to less than this."""
_NARROWEST_TERMINAL = 72
_NAMES = ("design", "constraint", "workload")
_MAIN = (*_NAMES, "status", "verified", "fmax_mhz", "area", "power_mw", "throughput_gbps")
"""The columns that stay in the first table where there are two."""
_COUNTS = {"ffs": "FFs", "dsps": "DSPs", "brams": "BRAMs", "urams": "URAMs", "large_rams": "large RAMs"}


def _room() -> int:
    """The columns of the terminal, or WIDTH in a pipe."""
    return max(_NARROWEST_TERMINAL, shutil.get_terminal_size((WIDTH, 0)).columns) if sys.stdout.isatty() else WIDTH


def number(value: object) -> str:
    if not isinstance(value, int | float):
        return "-" if value is None else str(value)
    return f"{value:.0f}" if isinstance(value, int) or abs(value) >= 1000 else f"{value:#.4g}".rstrip(".")


def brief(row: Row) -> str:
    """One line for a finished row."""
    parts = [str(row.status)]
    for value, unit in ((row.fmax_mhz, "MHz"), (row.area, row.area_unit), (row.power_mw, "mW")):
        if value is not None:
            parts.append(f"{number(value)} {unit}")
    if qualified := texts(qualifiers(row)):
        parts[-1] += f" ({qualified})"
    asked = f"{row.constraint}, {row.workload}" if row.workload else row.constraint
    return f"{row.design} on {row.target}, {asked}: {', '.join(parts)}"


def print_grid(header: Sequence[str], lines: Sequence[Sequence[object]]) -> None:
    """Print a table with its numbers aligned right. Text that would make it too wide is wrapped."""
    numeric = [any(isinstance(line[n], int | float) for line in lines) for n in range(len(header))]
    cells = [list(header), *([number(value) for value in line] for line in lines)]
    widths = [max(1, *(len(line[n]) for line in cells)) for n in range(len(header))]
    room = _room()
    while sum(widths) + 2 * len(widths) - 2 > room:
        notes_give_way = header[-1] == _NOTES and widths[-1] > _NARROWEST_NOTES
        widths[-1 if notes_give_way else widths.index(max(widths))] -= 1
    for line in cells:
        parts = [textwrap.wrap(cell, width) for cell, width in zip(line, widths, strict=True)]
        for pieces in itertools.zip_longest(*parts, fillvalue=""):
            laid = (p.rjust(w) if right else p.ljust(w) for p, w, right in zip(pieces, widths, numeric, strict=True))
            click.echo("  ".join(laid).rstrip())


def print_results(rows: Sequence[Row], already_said: Sequence[str] = ()) -> None:
    """Print a table for each target, then each distinct note that no notice has given."""
    for target in dict.fromkeys(row.target for row in rows):
        _print_target(target, [row for row in rows if row.target == target])
    print_notes([row for row in rows if not any(row.note and row.note in notice for notice in already_said)])


def _print_target(target: str, rows: Sequence[Row]) -> None:
    """Print one target's rows.

    Where they are too wide, what they all share moves into the title, and then the details into a second table.
    """
    headings = _headings(rows)
    shown = rows[:MAX_ROWS]
    title = [target]
    if not _fits(shown, headings):
        for column in ("constraint", "workload", "verified"):
            if column in headings and len({row.cell(column) for row in rows}) == 1:
                title.append(f"{headings.pop(column)}: {number(rows[0].cell(column))}")
    details: dict[str, str] = {}
    if not _fits(shown, headings):
        details = {column: headings.pop(column) for column in list(headings) if column not in _MAIN}
    is_estimated = any(row.activity == "estimated" for row in rows)
    legend = " (power marked ~ is estimated, without stimulus)" if is_estimated else ""
    click.echo("\n" + textwrap.fill(", ".join(title) + legend, _room()))
    print_rows(rows, headings)
    if details:
        details = {column: column for column in _NAMES if column in headings} | details
        click.echo()
        print_grid(list(details.values()), [[_cell(row, column) for column in details] for row in shown])


def _headings(rows: Sequence[Row]) -> dict[str, str]:
    """The heading of each column that says something of these rows. A search has no slack, as it is judged at fmax."""
    clocks = dict.fromkeys(port for row in rows for port in row.clock_fmax_mhz)
    headings = {
        **{column: column for column in (*_NAMES, "status", "verified")},
        "fmax_mhz": "MHz",
        **{CLOCK_PREFIX + port: f"{port} MHz" for port in clocks},
        "slack_ns": "slack ns",
        "area": next((row.area_unit for row in rows if row.area_unit), "area"),
        **_COUNTS,
        "power_mw": "mW",
        "throughput_gbps": "Gbps",
        **{name: name for row in rows for name in row.own_values},
        "run_id": "run ID",
    }
    shown = {column for column in headings if any(row.cell(column) for row in rows)} - {"slack_ns"}
    if any(row.slack_ns is not None and (row.constraint.endswith("MHz") or round(row.slack_ns, 3)) for row in rows):
        shown.add("slack_ns")
    shown |= {"design", "constraint", "status", "verified", *(name for row in rows for name in row.own_values)}
    return {column: heading for column, heading in headings.items() if column in shown}


def _fits(rows: Sequence[Row], headings: Mapping[str, str]) -> bool:
    widths = [
        min(_NARROWEST_NAMES, max(len(heading), *(len(number(_cell(row, column))) for row in rows)))
        for column, heading in headings.items()
    ]
    if notes := max(len(texts(qualifiers(row))) for row in rows):
        widths.append(min(_NARROWEST_NOTES, max(notes, len(_NOTES))))
    return sum(widths) + 2 * len(widths) - 2 <= _room()


def print_rows(rows: Sequence[Row], headings: Mapping[str, str]) -> None:
    """Print these columns of the rows under their headings, with what qualifies the figures and what that means."""
    shown = rows[:MAX_ROWS]
    header = list(headings.values())
    lines = [[_cell(row, column) for column in headings] for row in shown]
    qualified = list(map(qualifiers, shown))
    if any(qualified):
        header.append(_NOTES)
        lines = [[*line, texts(found)] for line, found in zip(lines, qualified, strict=True)]
    print_grid(header, lines)
    if len(rows) > MAX_ROWS:
        click.echo(f"and {len(rows) - MAX_ROWS:,} more rows")
    for sentence in meanings(each for found in qualified for each in found):
        click.echo(textwrap.fill(sentence, min(WIDTH, _room()), initial_indent="  ", subsequent_indent="  "))


def _cell(row: Row, column: str) -> Cell:
    if column == "power_mw" and row.power_mw and row.activity == "estimated":
        return f"~{number(row.power_mw)}"
    return row.cell(column)


def print_notes(rows: Sequence[Row]) -> None:
    """Print each distinct note once, those of failed rows first."""
    designs: dict[str, dict[str, None]] = {}
    for row in sorted(rows, key=lambda row: row.status is None or row.is_measured):
        if row.note:
            designs.setdefault(row.note, {})[row.design] = None
    if designs:
        click.echo()
    for note, names in list(designs.items())[:20]:
        first, *others = names
        click.echo(f"{first}{f' and {len(others)} more' if others else ''}: {note}")
    if len(designs) > 20:
        click.echo(f"{len(designs) - 20:,} more notes are in the table's `note` column.")


def print_json(value: object) -> None:
    click.echo(json.dumps(value, indent=1))


def print_tables(tables: Mapping[str, Sequence[Mapping[str, object]]], as_json: bool) -> None:
    if as_json:
        print_json(tables)
        return
    for rows in tables.values():
        click.echo()
        print_grid(list(rows[0]), [list(row.values()) for row in rows])
