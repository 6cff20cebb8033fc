"""The whole analysis of a table: a user's question in, findings per target out."""

from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass, replace
from fnmatch import fnmatchcase
from itertools import combinations, product
from pathlib import Path

from dse.analysis.groups import Group, split
from dse.analysis.limits import TypedLimit, parse_limit
from dse.analysis.metrics import USUAL, find_metric, front_metrics, listed, noun
from dse.analysis.ranking import Front, Place, best_first, pareto_front, rank
from dse.analysis.recommend import Recommendation, balance_metric, recommend
from dse.analysis.scaling import Scaling, scaling
from dse.analysis.shifts import FEWEST_DESIGNS, Shift, shifts
from dse.analysis.table import Table, load_table
from dse.analysis.table_row import Rows, TableRow, having
from dse.analysis.tradeoffs import Exchange, Plane, exchange, planes
from dse.errors import InputError, suggestion

MAX_TARGETS = 50
_ALL_PAIRS_UP_TO = 6


@dataclass(frozen=True)
class Question:
    """What to ask of a table, in the user's words. docs/analysis.md describes each as an option."""

    designs: Sequence[str] = ()
    exclude: Sequence[str] = ()
    targets: Sequence[str] = ()
    reference: str | None = None
    reference_competes: bool = False
    metrics: Sequence[str] = ()
    pareto: Sequence[str] = ()
    limits: Sequence[str] = ()
    best: str | None = None
    exchange: Sequence[tuple[str, str]] = ()
    planes: int = 3
    against: str | Path | None = None


@dataclass(frozen=True)
class Findings:
    group: Group
    candidates: Rows
    """The measured rows, less the reference."""
    references: list[str]
    balanced: Recommendation
    recommendation: Recommendation
    """The balanced choice, unless the user set limits or a goal."""
    rankings: dict[str, list[Place]]
    fronts: list[Front]
    planes: list[Plane]
    exchanges: list[Exchange]
    scaling: list[Scaling]
    notes: list[str]


@dataclass(frozen=True)
class Analysis:
    table: Table
    """Narrowed to the rows asked about."""
    targets: list[Findings]
    shifts: list[Shift]
    notes: list[str]

    def to_json(self) -> dict[str, object]:
        targets = [
            {
                "target": found.group.name,
                "area_unit": found.group.area_unit,
                "activity": found.group.activity,
                "reference": found.references,
                "balanced": found.balanced.design,
                "balanced_on": found.balanced.metric,
                "recommendation": asdict(found.recommendation),
                "rankings": {metric: list(map(asdict, places)) for metric, places in found.rankings.items()},
                **{
                    part: list(map(asdict, getattr(found, part)))
                    for part in ("fronts", "planes", "exchanges", "scaling")
                },
                "not_measured": {label: row.status for label, row in found.group.failed.items()},
                "notes": found.notes,
            }
            for found in self.targets
        ]
        shifted = list(map(asdict, self.shifts))
        return {"name": self.table.name, "targets": targets, "shifts": shifted, "notes": self.notes}


def analyze(table: Table, question: Question) -> Analysis:
    if question.planes < 1:
        raise InputError(f"There must be at least one plane, not {question.planes}.")
    reference = _reference(table, question)
    table = replace(table, rows=_chosen(table, question, reference))
    groups = _groups(table)
    limits = [parse_limit(text) for text in question.limits]
    _check_units(limits, groups)
    labels = {name for group in groups for label, row in group.rows.items() for name in (label, row.design)}
    pairs = [(_named(start, labels, table), _named(end, labels, table)) for start, end in question.exchange]
    question = replace(question, reference=reference, exchange=pairs)

    targets = [_findings(group, question, limits) for group in groups]
    notes = list(table.notes)
    if question.against:
        other = load_table(Path(question.against))
        theirs = [replace(group, name=f"{other.name}: {group.name}") for group in _groups(other)]
        compared = list(product(groups, theirs))
        notes += [f"{other.name}: {note}" for note in other.notes]
    elif len(groups) <= _ALL_PAIRS_UP_TO:
        compared = list(combinations(groups, 2))
    else:
        compared = [(groups[0], group) for group in groups[1:]]
    metrics = [find_metric(word) for word in question.metrics] or USUAL
    shifted = [shift for first, second in compared for shift in shifts(first, second, metrics)]
    if question.against and not shifted:
        notes.append(f"No rank correlation: {question.against} shares no metric on {FEWEST_DESIGNS} or more designs.")
    return Analysis(table, targets, shifted, notes)


def _groups(table: Table) -> list[Group]:
    groups = split(table.rows, table.name)
    if len(groups) > MAX_TARGETS:
        raise InputError(f"{table.path} has {len(groups)} targets; at most {MAX_TARGETS} can be analysed at once.")
    return groups


def _reference(table: Table, question: Question) -> str | None:
    designs = {row.design for row in table.rows}
    if question.reference:
        return _named(question.reference, designs, table)
    return table.reference if table.reference in designs else None


def _named(word: str, names: Collection[str], table: Table) -> str:
    alike = [word] if word in names else [name for name in names if name.casefold() == word.casefold()]
    if len(alike) != 1:
        raise InputError(f"{table.path} has no figures for a design '{word}'. {suggestion(word, names)}")
    return alike[0]


def _chosen(table: Table, question: Question, reference: str | None) -> list[TableRow]:
    def matching(column: str, patterns: Sequence[str]) -> set[str]:
        names = {str(row.cell(column) or table.name) for row in table.rows}
        found: set[str] = set()
        for pattern in patterns:
            hits = {name for name in names if name == pattern or fnmatchcase(name.casefold(), pattern.casefold())}
            if not hits:
                raise InputError(f"No {column} in {table.path} matches '{pattern}'. {suggestion(pattern, names)}")
            found |= hits
        return found

    designs = matching("design", question.designs or ["*"]) | {reference}
    designs -= matching("design", question.exclude)
    targets = matching("target", question.targets or ["*"])
    rows = [row for row in table.rows if row.design in designs and (row.target or table.name) in targets]
    if not rows:
        raise InputError(f"No row of {table.path} is left by these choices of design and target.")
    return rows


def _check_units(limits: Sequence[TypedLimit], groups: Sequence[Group]) -> None:
    units = list(dict.fromkeys(group.area_unit for group in groups if group.has("area")))
    names = listed([unit or "no unit" for unit in units])
    for limit in limits:
        if not (limit.depends_on_area_unit and units):
            continue
        if limit.unit.lower() in ("", "k") and len(units) > 1:
            raise InputError(f"The limit '{limit.text}' needs a unit or one target: areas here are in {names}.")
        if not any(limit.on(unit) for unit in units):
            raise InputError(f"The limit '{limit.text}' is in '{limit.unit}', but areas here are in {names}.")


def _findings(group: Group, question: Question, limits: Sequence[TypedLimit]) -> Findings:
    notes = list(group.notes)
    references = {label: row for label, row in group.rows.items() if row.design == question.reference}
    candidates = {label: row for label, row in group.rows.items() if label not in references}
    if question.reference_competes or not candidates:
        candidates = group.rows
    elif references:
        notes.append(f"{question.reference} is the reference: it is ranked, but is in no pick, front or plane.")
    if question.reference and group.rows and not references:
        notes.append(f"The reference {question.reference} has no figures here, so nothing is normalised.")

    goal = find_metric(question.best) if question.best else None
    balanced = recommend(group, candidates, [], None)
    recommendation = recommend(group, candidates, limits, goal)

    asked = [find_metric(word) for word in question.metrics]
    wished = [front_metrics(text) for text in question.pareto]
    if absent := [noun(name) for name in dict.fromkeys(sum(wished, asked)) if group.rows and not group.has(name)]:
        notes.append(f"Asked for, but not known here: {listed(absent)}.")
    metrics = asked or [*USUAL, *filter(None, [balance_metric(candidates, group.activity), recommendation.metric])]
    rankings = {metric: rank(group.rows, metric, references) for metric in metrics if group.has(metric)}
    fronts = [pareto_front(candidates, axes) for axes in wished or _usual_fronts(group) if having(candidates, *axes)]

    bands = planes(candidates, question.planes)
    exchanges = []
    for start, end in question.exchange:
        if start in group.rows and end in group.rows and (rate := exchange(group.rows, start, end)):
            exchanges.append(rate)
        else:
            notes.append(_no_exchange(group, start, end))
    if not question.exchange and balanced.design:
        exchanges = _steps_up(candidates, balanced.design, bands)
    return Findings(
        group,
        candidates,
        list(references),
        balanced,
        recommendation,
        rankings,
        fronts,
        bands,
        exchanges,
        scaling(group.rows),
        notes,
    )


def _usual_fronts(group: Group) -> list[list[str]]:
    speed = group.first_of("throughput_gbps", "latency_ns", "fmax_mhz")
    axes = [metric for metric in ("area", "power_mw", speed) if metric and group.has(metric)]
    pairs = sorted(combinations(axes, 2), key=lambda pair: speed not in pair)
    return [list(chosen) for chosen in (*pairs, *combinations(axes, 3))]


def _steps_up(rows: Rows, start: str, bands: Sequence[Plane]) -> list[Exchange]:
    """From the balanced choice to the smallest design of each faster plane, and to the fastest of all."""
    ends = [plane.smallest for plane in bands if plane.smallest] + best_first(rows, "throughput_gbps")[:1]
    rates = (exchange(rows, start, end) for end in dict.fromkeys(ends))
    return [rate for rate in rates if rate and rate.extra_gbps > 0]


def _no_exchange(group: Group, start: str, end: str) -> str:
    for name in (start, end):
        if name not in group.rows and (labels := [k for k, row in group.rows.items() if row.design == name]):
            return f"No exchange rate from {start} to {end}: name one row, such as '{labels[0]}'."
    return f"No exchange rate from {start} to {end}: it takes two known and different throughputs."
