"""A comparison of two tables in words and listings, for the terminal and for a CI summary."""

from collections.abc import Iterator, Sequence

from dse.analysis.compare import Change, Comparison, Event
from dse.analysis.metrics import ALL_COLUMNS, noun, number
from dse.report.tables.tabular import Field, Listing, listing, markdown, markdown_text, words

_MOST_IN_SUMMARY = 300
"""The most rows of a table in the summary, as GitHub drops a job summary of more than 1 MiB."""


def verdict(comparison: Comparison) -> str:
    def counted(count: int, thing: str) -> str:
        return f"{count:,} {thing}{'s' * (count != 1)}" if count else f"no {thing}"

    regressions = counted(comparison.count("regression"), "regression").capitalize()
    improvements = counted(comparison.count("improvement"), "improvement")
    return f"{regressions}, {improvements}; {counted(comparison.rows_compared, 'row')} compared"


def change_listings(comparison: Comparison) -> list[Listing]:
    events = sorted(comparison.events, key=lambda event: event.verdict != "regression")
    fields = [
        *_rows(events),
        words("Verdict", [event.verdict for event in events]),
        words("What happened", [event.what for event in events]),
    ]
    found = list(listing("rows", "Changed rows", fields))
    for kind, title in (
        ("regression", "Regressions"),
        ("improvement", "Improvements"),
        ("within noise", "Within noise"),
        ("note", "Not judged"),
    ):
        found += _changes(title, [change for change in comparison.changes if change.verdict == kind])
    return found


def footnotes(comparison: Comparison) -> list[str]:
    tolerances = ", ".join(f"{noun(metric)} {allowed:g}%" for metric, allowed in comparison.tolerances.items())
    return [
        *comparison.notes,
        f"Tolerances: {tolerances}. Noise counts where it is larger, unless the tolerance was given.",
    ]


def summary(comparison: Comparison) -> str:
    return "\n".join(
        [
            f"## {verdict(comparison)}\n",
            f"From {markdown_text(comparison.old)} to {markdown_text(comparison.new)}.\n",
            *(markdown(item.head(_MOST_IN_SUMMARY)) for item in change_listings(comparison)),
            "".join(f"- {markdown_text(note)}\n" for note in footnotes(comparison)),
        ]
    )


def _rows(items: Sequence[Change | Event]) -> list[Field]:
    return [
        words("Design", [item.design for item in items]),
        words("Target", [", ".join(filter(None, (item.target, item.constraint, item.workload))) for item in items]),
    ]


def _changes(title: str, changes: Sequence[Change]) -> Iterator[Listing]:
    fields = [
        *_rows(changes),
        words("Metric", [ALL_COLUMNS[c.metric].label + (f" ({c.unit})" if c.unit else "") for c in changes]),
        Field("Old", [number(c.old) for c in changes]),
        Field("New", [number(c.new) for c in changes]),
        Field("Change", ["from 0" if c.change_pct is None else f"{c.change_pct:+,.1f}%" for c in changes]),
        Field("Allowed", list(map(_allowed, changes))),
        words("Notes", list(map(_qualifiers, changes))),
    ]
    return listing(title.lower(), title, fields)


def _allowed(change: Change) -> str:
    return f"{change.allowed_pct:.1f}%" + ("" if change.allowed_by == "tolerance" else f" ({change.allowed_by})")


def _qualifiers(change: Change) -> str:
    old, new = (
        ", ".join([*qualified, *[f"median of {seeds}"] * (seeds > 1)])
        for qualified, seeds in ((change.old_qualifiers, change.old_seeds), (change.new_qualifiers, change.new_seeds))
    )
    return new if old == new else "; ".join(f"{side}: {text}" for side, text in (("old", old), ("new", new)) if text)
