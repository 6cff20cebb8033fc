"""A table as LaTeX that fits a paper's column and page. It needs the booktabs package and no other."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from string import ascii_lowercase

from dse.report.tables.fitting import (
    LNCS_WIDTH_PT,
    FittedColumn,
    Layout,
    fit,
    heading_parts,
    text_width,
    unbroken_parts,
)
from dse.report.tables.tabular import NUMBER, Field, Listing, printable

_SYMBOLS = {"·": "cdot", "\u00d7": "times", "≈": "approx", "≤": "le", "≥": "ge", "†": "dagger", "‡": "ddagger"}
_SYMBOLS |= {"\u2217": "ast", "µ": "mu", "\u03bc": "mu", "\u03b1": "alpha", "β": "beta", "χ": "chi", "θ": "theta"}
_ESCAPES = str.maketrans(
    {
        **{special: f"\\{special}" for special in "&%$#_{}"},
        # At the start of a row, [ and * would be read as part of the line break before them.
        **{special: f"{{{special}}}" for special in "[]*"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        '"': r"\texttt{\char34}",
        "\u2013": "--",
        "²": r"$^2$",
        **{sign: f"$\\{name}$" for sign, name in _SYMBOLS.items()},
        **{sign: f"$^{letter}$" for sign, letter in zip("ᵃᵇᶜᵈᵉᶠ", "abcdef", strict=True)},
    }
)
_SPANNED = "\0"
"""Stands for a cell that the one to its left covers."""
_PAGE_LINES = 48
"""The lines of small type on a page of 193 mm, less the rules and the space around a caption."""
_NARROWEST_NOTES_PT = 200
_LETTERS_PER_PT = 0.23
_FLOATS_AT_ONCE = 12
"""LaTeX holds back only so many floats."""


def latex_text(text: str) -> str:
    return printable(text).replace("--", "-\0-").replace("--", "-\0-").translate(_ESCAPES).replace("\0", "{}")


def latex(listing: Listing, label: str | None = None, width_pt: float = LNCS_WIDTH_PT) -> str:
    """The table as a float with this label, or with no label as a bare tabular under its caption as a comment.

    A table that is too wide or too long for one tabular becomes several.
    """
    listing = listing.for_paper or listing
    caption = latex_text(" ".join(filter(None, (f"{listing.title}.", listing.caption, listing.setting))))
    fields, notes = _with_marks(listing)
    tabulars = []
    for layout in fit(fields, width_pt):
        pages = list(_pages(layout, listing, notes, 1.25 * len(caption) / (_LETTERS_PER_PT * width_pt)))
        body = _body(layout, {rows.start for rows in pages})
        tabulars += [_tabular(layout, body, rows, listing, notes, width_pt) for rows in pages]
    if label is None:
        return f"% \\caption{{{caption}}}\n" + "\\par\\medskip\n".join(f"\\noindent{each}" for each in tabulars)
    floats = []
    for index, tabular in enumerate(tabulars):
        head = f"\\caption{{{caption}}}\n\\label{{tab:{label}}}"
        if index:
            head = f"\\addtocounter{{table}}{{-1}}\n\\caption{{{latex_text(listing.title)}, continued.}}"
        new_page = "\\clearpage\n" if index and index % _FLOATS_AT_ONCE == 0 else ""
        floats.append(
            f"{new_page}\\begin{{table}}\n\\centering\\setlength{{\\abovetopsep}}{{4pt}}\n{head}\n{tabular}\\end{{table}}\n"
        )
    return "".join(floats)


def _with_marks(listing: Listing) -> tuple[list[Field], str]:
    """The fields with a raised letter after a row's name in place of a column of notes, and the text below them."""
    fields = [field for field in listing.fields if not field.remarks]
    remarks = next((field.remarks for field in listing.fields if field.remarks), ())
    of_all = [text for text in remarks[0] if all(text in each for each in remarks)] if len(remarks) > 1 else []
    texts = dict.fromkeys(text for each in remarks for text in each if text not in of_all)
    letters = {text: ascii_lowercase[n] if n < len(ascii_lowercase) else str(n + 1) for n, text in enumerate(texts)}
    if letters:
        marks = [",".join(sorted(letters[text] for text in each if text in letters)) for each in remarks]
        # A mark follows the row's last word, as the name before it may be left blank.
        names = [index for index, field in enumerate(fields) if not index or (field.is_key and not field.numeric)]
        after = [max(index for index in names if not index or fields[index].cells[row]) for row in range(len(marks))]
        for index in set(after):
            fields[index] = replace(
                fields[index], marks=[m * (at == index) for m, at in zip(marks, after, strict=True)]
            )
    notes = [f"\\textsuperscript{{{letter}}}\\,{_sentence(text)}" for text, letter in letters.items()]
    notes += [_sentence(f"All rows: {', '.join(of_all)}")] if of_all else []
    return fields, " ".join([*notes, latex_text(listing.legend)]).strip()


def _sentence(text: str) -> str:
    return latex_text(f"{text[0].upper()}{text[1:].removesuffix('.')}.")


def _pages(layout: Layout, listing: Listing, notes: str, caption_lines: float) -> Iterator[range]:
    """The rows of each tabular."""
    heading = max(len(column.heading) for column in layout.columns) + 2
    below = len(notes) / (_LETTERS_PER_PT * max(layout.width_pt, _NARROWEST_NOTES_PT))
    room = max(_PAGE_LINES / 2, _PAGE_LINES - caption_lines - heading - 0.85 * below)
    first, used, count = 0, 0.0, len(listing.fields[0].cells)
    for row in range(count):
        lines = layout.lines_of(row) + (0 if row not in listing.blocks else 1.5 if listing.blocks[row] else 0.3)
        if used + lines > room and row > first:
            yield range(first, row)
            first, used = row, 0
        used += lines
    yield range(first, count)


def _tabular(layout: Layout, body: Sequence[str], rows: range, listing: Listing, notes: str, width_pt: float) -> str:
    columns, size = layout.columns, layout.size
    across = f"\\multicolumn{{{len(columns)}}}"
    lines = [
        f"{{{size.command}\\setlength{{\\tabcolsep}}{{{size.padding_pt:g}pt}}%",
        f"\\begin{{tabular}}{{@{{}}{''.join('r' if column.field.numeric else 'l' for column in columns)}@{{}}}}",
        "\\toprule",
        *_head(layout),
        "\\midrule",
    ]
    title = next((title for row, title in reversed(list(listing.blocks.items())) if title and row <= rows.start), "")
    for row in rows:
        if row != rows.start and row in listing.blocks:
            title = listing.blocks[row]
            lines.append("\\midrule" if title else "\\addlinespace[3pt]")
        if title:
            kind = "l" if text_width(title, size) < 0.9 * width_pt else f"p{{{0.9 * width_pt:.0f}pt}}"
            lines.append(f"{across}{{@{{}}{kind}@{{}}}}{{\\emph{{{latex_text(title)}}}}} \\\\")
        title = ""
        lines.append(body[row])
    lines.append("\\bottomrule")
    if notes:
        width = min(max(0.98 * layout.width_pt, _NARROWEST_NOTES_PT), 0.97 * width_pt)
        text = f"\\parbox[t]{{{width:.0f}pt}}{{\\footnotesize\\raggedright {notes}}}"
        lines += ["\\addlinespace[3pt]", f"{across}{{@{{}}l@{{}}}}{{{text}}} \\\\"]
    return "\n".join([*lines, "\\end{tabular}}\n"])


def _line(cells: Sequence[str]) -> str:
    return " & ".join(cells).replace(f" & {_SPANNED}", "") + " \\\\"


def _head(layout: Layout) -> list[str]:
    """The lines of the headings. Units stand in the last, unless a heading spans several workloads."""
    columns = layout.columns
    if not any(column.field.over for column in columns):
        depth = max(len(column.heading) for column in columns)
        stacks = [[""] * (depth - len(column.heading)) + column.heading for column in columns]
        rows = [*zip(*stacks, strict=True), [column.unit for column in columns]]
        return [_line(list(map(latex_text, row))) for row in rows if any(row)]

    above: list[list[str]] = []
    below: list[str] = []
    rules = []
    for over, members in groupby(columns, lambda column: column.field.over):
        group = list(members)
        if not over:
            stacks = [[latex_text(line) for line in (*each.heading, each.unit) if line] for each in group]
            above += [stack[:-1] for stack in stacks]
            below += [stack[-1] for stack in stacks]
            continue
        end = len(below) + len(group)
        edge = "@{}" if end == len(columns) else ""
        parts = [latex_text(part) for part in heading_parts(over, layout.size) if part]
        above.append([f"\\multicolumn{{{len(group)}}}{{c{edge}}}{{{part}}}" for part in parts])
        above += [[_SPANNED] * len(parts)] * (len(group) - 1)
        rules.append(f"\\cmidrule(l{'' if edge else 'r'}){{{len(below) + 1}-{end}}}")
        below += [_stacked([*each.heading, each.unit]) for each in group]
    depth = max(map(len, above))
    stacks = [[""] * (depth - len(stack)) + stack for stack in above]
    upper = [_line(row) for row in zip(*stacks, strict=True)]
    return [*upper, "".join(rules), _line(below)]


def _stacked(lines: Sequence[str]) -> str:
    texts = [latex_text(line) for line in lines if line]
    return texts[0] if len(texts) == 1 else "\\shortstack[r]{" + "\\\\".join(texts) + "}"


def _body(layout: Layout, first_rows: Collection[int]) -> list[str]:
    """The line of each row. The first row of a tabular has its name even if the row above had the same."""
    texts: list[list[str]] = []
    for over, members in groupby(layout.columns, lambda column: column.field.over):
        group = list(members)
        cells = [_cells(column, first_rows) for column in group]
        for row in group[0].field.spanning if over else ():
            cells[0][row] = f"\\multicolumn{{{len(group)}}}{{c}}{{{cells[0][row]}}}"
            for covered in cells[1:]:
                covered[row] = _SPANNED
        texts += cells
    return [_line(row) for row in zip(*texts, strict=True)]


def _cells(column: FittedColumn, first_rows: Collection[int]) -> list[str]:
    field = column.field
    if field.numeric:
        cells = _numbers(field)
    elif column.wraps:
        parts = (unbroken_parts(printable(cell), column.width_pt) for cell in field.cells)
        cells = ["\\allowbreak{}".join(map(latex_text, each)) for each in parts]
    else:
        cells = list(map(latex_text, field.cells))
    for row in field.repeats:
        if row not in first_rows and not (field.marks and field.marks[row]):
            cells[row] = ""
    for command, arguments in (("~\\cite", field.citations), ("\\textsuperscript", field.marks)):
        for row, argument in enumerate(arguments):
            cells[row] += f"{command}{{{argument}}}" * bool(argument)
    if column.wraps:
        return [f"\\parbox[t]{{{column.width_pt:.0f}pt}}{{\\raggedright\\strut {cell}\\strut}}" for cell in cells]
    return cells


def _numbers(field: Field) -> list[str]:
    """The cells, with space in place of the decimals that a number lacks, so that all points are aligned."""
    decimals = {cell: len(cell.partition(".")[2]) for cell in set(field.cells) if NUMBER.fullmatch(cell)}
    most = max((decimals.get(cell, 0) for row, cell in enumerate(field.cells) if row not in field.spanning), default=0)
    most_spanning = max((decimals.get(field.cells[row], 0) for row in field.spanning), default=0)
    cells = [cell.replace("-", "$-$") if cell in decimals else latex_text(cell) for cell in field.cells]
    for row in field.bold:
        cells[row] = f"{{\\fontseries{{b}}\\selectfont {cells[row]}}}"  # these digits are as wide as the plain ones
    for row, cell in enumerate(field.cells):
        wanted = most_spanning if row in field.spanning else most
        if (own := decimals.get(cell, wanted)) < wanted:
            cells[row] += f"\\phantom{{{'.' * (not own)}{'0' * (wanted - own)}}}"
    return cells
