"""The Pareto fronts as the page shows them: each has a letter, and a table lists every row that is on one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, count
from string import ascii_uppercase

from dse.analysis.findings import Findings
from dse.analysis.metrics import aligned, listed, noun
from dse.analysis.ranking import Front
from dse.report.tables.tabular import Field, Listing, legend, listing, notes_field, words


@dataclass(frozen=True)
class FrontName:
    letter: str
    metrics: str
    """The front's metrics in words."""


FrontNames = dict[frozenset[str], FrontName]
"""Names by the front's metrics. The fronts of all targets on the same metrics share a name."""


def front_names(targets: Sequence[Findings]) -> FrontNames:
    fronts = {frozenset(front.metrics): front for found in targets for front in _fronts(found)}
    letters = chain(ascii_uppercase, map(str, count(len(ascii_uppercase) + 1)))
    return {key: FrontName(next(letters), listed(list(map(noun, front.metrics)))) for key, front in fronts.items()}


def _fronts(found: Findings) -> list[Front]:
    return found.fronts if len(found.group.rows) > 1 else []


def letters_by_label(found: Findings, names: FrontNames) -> dict[str, set[str]]:
    """The letters of the fronts that each row is on. The rows of the first front come first, in their order on it."""
    letters: dict[str, set[str]] = {}
    for front in _fronts(found):
        for label in front.designs:
            letters.setdefault(label, set()).add(names[frozenset(front.metrics)].letter)
    return letters


def front_listing(found: Findings, names: FrontNames, summary: Listing) -> Iterator[Listing]:
    """A table to stand in place of the `summary`, which only names the first designs of each front."""
    letters = letters_by_label(found, names)
    metrics = list(dict.fromkeys(metric for front in found.fronts for metric in front.metrics))
    rows = [found.group.rows[label] for label in letters]
    qualified = [found.qualified.of(label, metrics) for label in letters]
    fields = [
        words("Design", list(letters)),
        *(Field(found.group.heading(metric), aligned([row.number(metric) for row in rows])) for metric in metrics),
    ]
    for name in dict.fromkeys(names[frozenset(front.metrics)] for front in found.fronts):
        marks = [name.letter if name.letter in own else "" for own in letters.values()]
        fields.append(Field(f"Front {name.letter} ({name.metrics})", marks))
    fields.append(notes_field(qualified))
    for table in listing(summary.name, summary.title, fields, summary.caption, legend(qualified)):
        yield replace(table, setting=summary.setting)
