"""A table of finished text for the terminal and the page, and as Markdown, in which names stay text."""

import dataclasses
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from dse.model.qualifiers import Qualifier, meanings, texts

NOTES = "Notes"
NUMBER = re.compile(r"[+-]?[0-9][0-9,.]*")


@dataclass(frozen=True)
class Field:
    """One column of a listing. All after `numeric` is for LaTeX, and goes by the rows' indices."""

    heading: str
    cells: Sequence[str]
    numeric: bool = True
    over: str = ""
    """A heading that stands over this column and those next to it that have the same."""
    is_key: bool = False
    """Whether it says what a row is about, so that each part of a table that is split repeats it."""
    optional: int = 0
    """Above 0, the column may be left out for lack of room. The highest goes first."""
    bold: Collection[int] = ()
    repeats: Collection[int] = ()
    """The cells that are left blank, as they repeat the one above."""
    spanning: Collection[int] = ()
    """The cells that hold for all columns under `over`."""
    citations: Sequence[str] = ()
    """The citation keys that follow each cell."""
    remarks: Sequence[Sequence[str]] = ()
    """For a column of notes, each row's single notes. They become footnotes."""
    marks: Sequence[str] = ()
    """The letters of the footnotes that follow each cell."""

    def shown_cells(self) -> Sequence[str]:
        """The cells with text that is as wide as their citations and marks."""
        cells = self.cells
        if self.citations:
            cells = [
                cell + " [00]" * len(keys.split(",")) * bool(keys)
                for cell, keys in zip(cells, self.citations, strict=True)
            ]
        return [cell + marks for cell, marks in zip(cells, self.marks, strict=True)] if self.marks else cells


@dataclass(frozen=True)
class Listing:
    """A table whose cells are finished text, with its title and caption."""

    name: str
    """The name for the table's files and anchors."""
    title: str
    fields: list[Field]
    caption: str = ""
    setting: str = ""
    """What the figures were measured on, for a caption that must stand alone."""
    legend: str = ""
    """What qualifies the figures. It follows the caption."""
    blocks: Mapping[int, str] = dataclasses.field(default_factory=dict)
    """For LaTeX, the title above each row that starts a block. An empty title leaves a gap."""
    for_paper: "Listing | None" = None
    """The form in which LaTeX shows the table, if that is another."""

    @property
    def rows(self) -> list[tuple[str, ...]]:
        return list(zip(*(field.cells for field in self.fields), strict=True))

    def head(self, count: int) -> "Listing":
        total = len(self.fields[0].cells)
        if total <= count:
            return self
        fields = [replace(each, cells=each.cells[:count], remarks=each.remarks[:count]) for each in self.fields]
        return replace(self, fields=fields, caption=f"The first {count:,} of {total:,} rows. {self.caption}".rstrip())


def listing(name: str, title: str, fields: Sequence[Field], caption: str = "", legend: str = "") -> Iterator[Listing]:
    """The listing without its empty columns, or nothing if it has no rows."""
    if kept := [field for field in fields if any(field.cells)]:
        yield Listing(name, title, kept, caption, legend=legend)


def notes_field(found: Sequence[Sequence[Qualifier]]) -> Field:
    """The column that gives what qualifies each row's figures."""
    return Field(NOTES, list(map(texts, found)), numeric=False, remarks=[[each.text for each in row] for row in found])


def legend(found: Iterable[Iterable[Qualifier]]) -> str:
    """What each kind of qualifier among a table's rows means."""
    return " ".join(meanings(each for of_row in found for each in of_row))


def words(title: str, cells: Sequence[str | None]) -> Field:
    return Field(title, [cell or "" for cell in cells], numeric=False)


def printable(text: str) -> str:
    """The text on one line, with a space for each control character."""
    if text.isprintable():
        return text
    return "".join(character if character.isprintable() else " " for character in text)


def markdown_text(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~$#@]|:(?=[\w/])|(?<=www)\.", r"\\\g<0>", printable(text))


def markdown(listing: Listing) -> str:
    lines = [
        [markdown_text(field.heading) for field in listing.fields],
        ["---:" if field.numeric else ":---" for field in listing.fields],
        *([cell if NUMBER.fullmatch(cell) else markdown_text(cell) for cell in row] for row in listing.rows),
    ]
    table = "".join(f"| {' | '.join(line)} |\n" for line in lines)
    words = " ".join(filter(None, (listing.caption, listing.setting, listing.legend)))
    caption = f"\n{markdown_text(words)}\n" if words else ""
    return f"### {markdown_text(listing.title)}\n\n{table}{caption}"
