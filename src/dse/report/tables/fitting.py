"""Fits a table to the width of a paper's column, before LaTeX has seen it.

Widths are estimated for Computer Modern in a 10 pt document. Times and most other fonts of papers are narrower.
"""

import heapq
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby, product

from dse.report.tables.tabular import Field

LNCS_WIDTH_PT = 347.0
"""The 122 mm of Springer's proceedings."""

_SPARE = 0.975
_NARROWEST_PARAGRAPH_PT = 62
_MOST_KEYS_SHARE = 0.6
_WIDEST_EM = 1.03
_EMS = {
    letter: em
    for em, letters in (
        (0.28, "il.,:;!|'[]·"),
        (0.34, " fj-"),
        (0.40, "rst()I_"),
        (0.45, "cez"),
        (0.50, "ago0123456789/*$?{}\\~^`\u2013"),
        (0.56, 'bdhknpquvxyJS"²'),
        (0.69, "EFLPZµ"),
        (0.79, "wABCDGHKNOQRTUVXY=+<>@&"),
        (0.84, "m%#"),
    )
    for letter in letters
}


@dataclass(frozen=True)
class Size:
    command: str
    em_pt: float
    padding_pt: float
    """The space on each side of a column."""
    abbreviates: bool


_ROOMY = Size(r"\small", 9.25, 5, False)
_CLOSE = Size(r"\small", 9.25, 4, True)
_TIGHT = Size(r"\footnotesize", 8.5, 3, True)


@dataclass(frozen=True)
class FittedColumn:
    field: Field
    heading: list[str]
    """The lines of the heading, without its unit."""
    unit: str
    width_pt: float
    wraps: bool = False
    """Whether its cells are paragraphs of that width."""


@dataclass(frozen=True)
class Layout:
    """The columns of one tabular."""

    size: Size
    columns: list[FittedColumn]

    @property
    def width_pt(self) -> float:
        return sum(column.width_pt for column in self.columns) + 2 * self.size.padding_pt * (len(self.columns) - 1)

    @cached_property
    def wraps(self) -> bool:
        return any(column.wraps for column in self.columns)

    def lines_of(self, row: int) -> int:
        """The height of a row, in lines of text."""
        if not self.wraps:
            return 1
        shares = (text_width(each.field.cells[row], self.size) / each.width_pt for each in self.columns if each.wraps)
        return max((math.ceil(1.2 * share) if share > 1 else 1 for share in shares), default=1)


def text_width(text: str, size: Size) -> float:
    return size.em_pt * sum(_EMS.get(letter, _WIDEST_EM) for letter in text)


def fit(fields: Sequence[Field], width_pt: float) -> list[Layout]:
    """One tabular, or several that each repeat the names.

    A table that is too wide is set closer, loses its optional columns, gets smaller type, and wraps its text, in that
    order. Only then is it split.
    """
    room = _SPARE * width_pt
    ranks = sorted({field.optional for field in fields}, reverse=True)
    for size, most in [(_ROOMY, ranks[0]), *product((_CLOSE, _TIGHT), ranks)]:
        if (layout := _laid_out([field for field in fields if field.optional <= most], size)).width_pt <= room:
            return [layout]
    return list(_split([field for field in fields if not field.optional], width_pt))


def _split(fields: Sequence[Field], width_pt: float) -> Iterator[Layout]:
    room = _SPARE * width_pt
    layout = _wrapped(_laid_out(fields, _TIGHT), room)
    keys = [field for index, field in enumerate(fields) if field.is_key or not index]
    if _wrapped(_laid_out(keys, _TIGHT), 0).width_pt > _MOST_KEYS_SHARE * room:
        keys = keys[:1]
    rest = [field for field in fields if not any(field is key for key in keys)]
    if layout.width_pt <= room or len(rest) < 2:
        yield layout
        return
    between_groups = [
        index for index in range(1, len(rest)) if not rest[index].over or rest[index].over != rest[index - 1].over
    ]
    half = min(between_groups or range(1, len(rest)), key=lambda index: abs(2 * index - len(rest) - 0.5))
    yield from fit([*keys, *rest[:half]], width_pt)
    yield from fit([*keys, *rest[half:]], width_pt)


def unbroken_parts(text: str, width_pt: float) -> Iterator[str]:
    """The text in parts between which a line may end. Only a word that is wider than its paragraph is cut."""
    for part in re.split(r"(?<=[_,(/=])(?=\S)", text):
        is_too_wide = any(text_width(word, _TIGHT) > 0.9 * width_pt for word in re.split(r"[ -]", part))
        yield from part if is_too_wide else [part]


def heading_parts(heading: str, size: Size) -> tuple[str, str]:
    """The name and the bracketed unit of a heading."""
    name, bracket, unit = heading.partition(" (")
    return name.replace("Throughput", "Thr.") if size.abbreviates else name, bracket.strip() + unit


def _laid_out(fields: Sequence[Field], size: Size) -> Layout:
    columns: list[FittedColumn] = []
    for over, members in groupby(fields, lambda field: field.over):
        group = [_column(field, size) for field in members]
        above = max(text_width(part, size) for part in heading_parts(over, size))
        # LaTeX gives the last column whatever the heading above them all needs.
        lacking = max(0, above - Layout(size, group).width_pt)
        columns += [*group[:-1], replace(group[-1], width_pt=group[-1].width_pt + lacking)]
    return Layout(size, columns)


def _column(field: Field, size: Size) -> FittedColumn:
    name, unit = heading_parts(field.heading, size)
    if field.numeric:  # each cell is padded to the most decimals, and a minus is as wide as a plus
        cells = [cell for row, cell in enumerate(field.cells) if row not in field.spanning] or field.cells
        whole, decimals = zip(
            *((a, b + c) for a, b, c in (cell.replace("-", "+").partition(".") for cell in dict.fromkeys(cells))),
            strict=True,
        )
        widest = sum(_widest(parts, size) for parts in (whole, decimals))
    else:
        widest = _widest(field.shown_cells(), size)
    words = name.replace("_", "_\0").replace(" ", " \0").split("\0")
    width = max(widest, *(text_width(word.strip(), size) for word in (*words, unit)))
    lines = [""]
    for word in words:
        if text_width((lines[-1] + word).strip(), size) > width:
            lines.append("")
        lines[-1] += word
    return FittedColumn(field, [line.strip() for line in lines], unit, width)


def _widest(cells: Sequence[str], size: Size) -> float:
    return max(text_width(cell, size) for cell in heapq.nlargest(50, dict.fromkeys(cells), key=len))


def _wrapped(layout: Layout, room: float) -> Layout:
    """The layout with its widest columns of text narrowed, as far as they must and can be."""

    def narrowed(column: FittedColumn, most: float) -> FittedColumn:
        most = max(most, *(text_width(line, layout.size) for line in (*column.heading, column.unit)))
        return column if column.field.numeric or column.width_pt <= most else replace(column, width_pt=most, wraps=True)

    found = layout
    for most in range(int(max(room, _NARROWEST_PARAGRAPH_PT)), _NARROWEST_PARAGRAPH_PT - 1, -2):
        if found.width_pt > room:
            found = replace(layout, columns=[narrowed(column, most) for column in layout.columns])
    return found
