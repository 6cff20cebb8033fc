"""Analyses a table as the user's question asks, and gives findings for each target."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from itertools import combinations, product
from pathlib import Path

from dse.analysis.groups import ComparableRows, split
from dse.analysis.limits import Limit, TypedLimit, parse_limit
from dse.analysis.load.table import Table, TargetPlatform, load_table
from dse.analysis.load.table_row import Rows, TableRow, having
from dse.analysis.metrics import USUAL, RowQualifiers, find_metric, front_metrics, listed, noun
from dse.analysis.parameters import Effect, effects, families
from dse.analysis.question import Question, grouping_column, named, narrowed
from dse.analysis.ranking import Front, Growth, Ranked, best_first, growth, pareto_front, rank
from dse.analysis.recommend import Recommendation, balance_metric, recommend, within
from dse.analysis.shifts import FEWEST_DESIGNS, Shift, power_is_alike, shifts
from dse.analysis.tradeoffs import ExchangeRate, Plane, Scaling, exchange, planes, scaling
from dse.errors import InputError
from dse.model.qualifiers import EVERY_QUANTITY, Qualifier, qualifiers
from dse.model.row import PARAMETER_PREFIX

MAX_TARGETS = 50
_ALL_PAIRS_UP_TO = 6
_SPEEDS = ("throughput_gbps", "latency_ns", "fmax_mhz")
_BREAKS_LIMIT = Qualifier(
    "breaks-limit", "breaks a limit", "A row that breaks a limit is in no pick, front or plane.", EVERY_QUANTITY
)


@dataclass(frozen=True)
class Findings:
    """The rankings, fronts and recommendation for one group of comparable rows."""

    group: ComparableRows
    platform: TargetPlatform | None
    candidates: Rows
    """The measured rows, less the reference and any with an area of 0 or with undriven nets."""
    fitting: Rows
    """The candidates that keep the limits. Only these are in a pick, a front or a plane."""
    qualified: RowQualifiers
    references: list[str]
    balanced: Recommendation
    recommendation: Recommendation
    """The balanced choice, unless the user set limits or a goal."""
    rankings: dict[str, list[Ranked]]
    fronts: list[Front]
    planes: list[Plane]
    exchanges: list[ExchangeRate]
    scaling: list[Scaling]
    cores: dict[str, list[TableRow]]
    """The ranked rows that have parameters, by their core."""
    effects: list[Effect]
    growth: Growth | None
    notes: list[str]
    asked: Sequence[str] = ()
    """The metrics that the user named with `--metric`."""

    def to_json(self) -> dict[str, object]:
        return {
            "target": self.group.target,
            "workload": self.group.workload,
            "group": {name.removeprefix(PARAMETER_PREFIX): value for name, value in self.group.shared.items()},
            "area_unit": self.group.area_unit,
            "activity": self.group.power.activity,
            "power_method": self.group.power.method,
            "reference": self.references,
            "balanced": self.balanced.design,
            "balanced_on": self.balanced.metric,
            "recommendation": asdict(self.recommendation),
            "rankings": {
                metric: [
                    vars(entry) | {"qualifiers": [each.text for each in self.qualified.of(entry.design, [metric])]}
                    for entry in ranking
                ]
                for metric, ranking in self.rankings.items()
            },
            "qualifiers": {label: list(map(asdict, found)) for label, found in self.qualified.by_label.items()},
            "fronts": list(map(asdict, self.fronts)),
            "planes": list(map(asdict, self.planes)),
            "exchanges": list(map(asdict, self.exchanges)),
            "scaling": list(map(asdict, self.scaling)),
            "effects": list(map(asdict, self.effects)),
            "growth": asdict(self.growth) if self.growth else None,
            "quoted": {label: row.to_json() for label, row in self.group.quoted_as_stated.items()},
            "not_measured": {label: row.status for label, row in self.group.failed.items()},
            "notes": self.notes,
        }


@dataclass(frozen=True)
class Analysis:
    table: Table
    """The table, narrowed to the rows that were asked about."""
    targets: list[Findings]
    shifts: list[Shift]
    notes: list[str]

    def to_json(self) -> dict[str, object]:
        targets = [found.to_json() for found in self.targets]
        shifted = list(map(asdict, self.shifts))
        partial = {"partial": self.table.partial} if self.table.partial else {}
        return {"name": self.table.name, **partial, "targets": targets, "shifts": shifted, "notes": self.notes}


def analyze(table: Table, question: Question) -> Analysis:
    if question.planes < 1:
        raise InputError(f"There must be at least one plane, not {question.planes}.")
    table = narrowed(table, question)
    own = table.metrics
    groups = _groups(table, [grouping_column(word, table) for word in question.group_by])
    _check_units([parse_limit(text, own) for text in question.limits], groups)
    notes = list(table.notes)
    if table.exploration:
        inherited = _not_replaced(table.exploration.limits, question.limits, own)
        if inherited:
            notes.append(f"The exploration's limits apply: {listed(inherited)}.")
        pareto = question.pareto or [",".join(table.exploration.objectives)]
        question = replace(question, pareto=pareto, limits=[*inherited, *question.limits])

    labels = {name for group in groups for label, row in group.rows.items() for name in (label, row.design)}
    new_name = dict(question.rename)
    pairs = [
        (named(new_name.get(start, start), labels, table), named(new_name.get(end, end), labels, table))
        for start, end in question.exchange
    ]
    question = replace(question, reference=table.reference, exchange=pairs)
    limits = [parse_limit(text, own) for text in question.limits]
    targets = [_findings(group, table, question, limits, own) for group in groups]
    shifted, shift_notes = _shifts(groups, question, own)
    return Analysis(table, targets, shifted, notes + shift_notes)


def _not_replaced(explored: Sequence[str], asked: Sequence[str], own: Sequence[str]) -> list[str]:
    """An exploration's limits, less those for which the user gives another bound on the same side of the metric."""

    def bound(text: str) -> tuple[str, str]:
        limit = parse_limit(text, own)
        return limit.metric, limit.relation[0]

    replaced = set(map(bound, asked))
    return [text for text in explored if bound(text) not in replaced]


def _shifts(groups: Sequence[ComparableRows], question: Question, own: Sequence[str]) -> tuple[list[Shift], list[str]]:
    """How the rankings move between targets, or to another table, within each workload. Also notes on that."""
    notes = []
    if question.against:
        other = load_table(Path(question.against))
        theirs = [replace(group, target=f"{other.name}: {group.target}") for group in _groups(other)]
        compared = list(product(groups, theirs))
        notes += [f"{other.name}: {note}" for note in other.notes]
    else:
        compared = [(first, second) for first, second in combinations(groups, 2) if first.target != second.target]
        if len({group.target for group in groups}) > _ALL_PAIRS_UP_TO:
            compared = [(first, second) for first, second in compared if first.target == groups[0].target]

    metrics = [find_metric(word, own=own) for word in question.metrics] or [*USUAL, *own]
    shifted = []
    for first, second in compared:
        if first.shared and second.shared and first.shared != second.shared:
            continue
        if first.workload and second.workload and first.workload != second.workload:
            continue
        found = shifts(first, second, metrics)
        shifted += found
        if found and first.has("power_mw") and second.has("power_mw") and not power_is_alike(first, second):
            notes.append(
                f"No rank correlation on power: it is {first.power} on {first.name}, "
                f"but {second.power} on {second.name}."
            )
    if question.against and not shifted:
        notes.append(f"No rank correlation: {question.against} shares no metric on {FEWEST_DESIGNS} or more designs.")
    return shifted, notes


def _groups(table: Table, by: Sequence[str] = ()) -> list[ComparableRows]:
    groups = split(table.rows, table.name, by, table.reference)
    if (values := len({group.shared_values for group in groups})) > MAX_TARGETS:
        raise InputError(f"--group-by gives {values} groups; at most {MAX_TARGETS} can be analysed at once.")
    count = len({group.target for group in groups})
    if count > MAX_TARGETS:
        raise InputError(f"{table.path} has {count} targets; at most {MAX_TARGETS} can be analysed at once.")
    return groups


def _check_units(limits: Sequence[TypedLimit], groups: Sequence[ComparableRows]) -> None:
    units = list(dict.fromkeys(group.area_unit for group in groups if group.has("area")))
    names = listed([unit or "no unit" for unit in units])
    for limit in limits:
        if not (limit.depends_on_area_unit and units):
            continue
        if limit.unit.lower() in ("", "k") and len(units) > 1:
            raise InputError(f"The limit '{limit.text}' needs a unit or one target: areas here are in {names}.")
        if not any(limit.on(unit) for unit in units):
            raise InputError(f"The limit '{limit.text}' is in '{limit.unit}', but areas here are in {names}.")


def _findings(
    group: ComparableRows, table: Table, question: Question, limits: Sequence[TypedLimit], own: Sequence[str]
) -> Findings:
    notes = group.notes()
    references = {label: row for label, row in group.rows.items() if row.design == question.reference}
    lost_logic = {*group.without_area, *group.undriven}
    eligible = {label: row for label, row in group.rows.items() if label not in lost_logic}
    candidates = {label: row for label, row in eligible.items() if label not in references}
    if question.reference_competes or not candidates:
        candidates = eligible
    elif references:
        notes.append(f"{question.reference} is the reference: it is ranked, but is in no pick, front or plane.")
    if question.reference and group.rows and not references:
        notes.append(f"The reference {question.reference} has no figures here, so nothing is normalised.")

    goal = find_metric(question.best, own=own) if question.best else None
    wished = [front_metrics(text, own) for text in question.pareto]
    objectives = wished[0] if wished else []
    recommendation = recommend(group, candidates, limits, goal, objectives)
    balanced = recommend(group, candidates, limits if table.exploration else [], None, objectives)
    fitting = within(candidates, recommendation.limits)

    asked = [find_metric(word, own=own) for word in question.metrics]
    if absent := [noun(name) for name in dict.fromkeys(sum(wished, asked)) if group.rows and not group.has(name)]:
        notes.append(f"Asked for, but not known here: {listed(absent)}.")
    metrics = asked or [
        *USUAL,
        *own,
        *filter(None, [balance_metric(candidates, group.power.activity), recommendation.metric]),
    ]
    rankings = {metric: rank(group.rows, metric, references) for metric in metrics if group.has(metric)}
    drawn = candidates if group.rows else group.quoted
    fronts = [pareto_front(fitting, axes) for axes in wished or _usual_fronts(group) if having(drawn, *axes)]

    bands = planes(fitting, question.planes, by_power=group.power_clock != "own clock")
    exchanges = []
    for start, end in question.exchange:
        if start in group.rows and end in group.rows and (rate := exchange(group.rows, start, end)):
            exchanges.append(rate)
        else:
            notes.append(_no_exchange(group, start, end))
    origin = balanced.design if balanced.design in fitting else recommendation.design
    if not question.exchange and origin:
        exchanges = _steps_up(fitting, origin, bands)
    cores = families(row for row in group.rows.values() if any(row.number(name) is not None for name in rankings))
    parameter_effects, effect_notes = effects(cores, list(rankings))
    return Findings(
        group,
        next((table.platforms.get(row.target) for row in group.rows.values()), None),
        candidates,
        fitting,
        _qualified(group, recommendation.limits),
        list(references),
        balanced,
        recommendation,
        rankings,
        fronts,
        bands,
        exchanges,
        scaling(group.rows),
        cores,
        parameter_effects,
        _growth(group, fitting, fronts),
        notes + effect_notes,
        asked,
    )


def _qualified(group: ComparableRows, limits: Sequence[Limit]) -> RowQualifiers:
    """Each row's own qualifiers, and one more for a row that breaks a limit."""
    breaking = having(group.rows, *(limit.metric for limit in limits)).keys() - within(group.rows, limits).keys()
    shown = group.stated | group.quoted_as_stated
    found = {label: qualifiers(row) + [_BREAKS_LIMIT] * (label in breaking) for label, row in shown.items()}
    return RowQualifiers({label: each for label, each in found.items() if each})


def _growth(group: ComparableRows, rows: Rows, fronts: Sequence[Front]) -> Growth | None:
    spent = max((row.explored or 0 for row in [*group.rows.values(), *group.failed.values()]), default=0)
    return growth(rows, fronts[0].metrics, spent) if spent and fronts else None


def _usual_fronts(group: ComparableRows) -> list[list[str]]:
    speed = group.first_of(*_SPEEDS)
    if not group.rows:
        return [["area", metric] for metric in _SPEEDS if having(group.quoted, "area", metric)][:1]
    # Power at a different clock in each row would favour the slowest clock. Energy per bit does not.
    power = "energy_pj_per_bit" if group.power_clock == "own clock" else "power_mw"
    axes = [metric for metric in ("area", power, speed) if metric and group.has(metric)]
    pairs = sorted(combinations(axes, 2), key=lambda pair: speed not in pair)
    return [list(chosen) for chosen in (*pairs, *combinations(axes, 3))]


def _steps_up(rows: Rows, start: str, bands: Sequence[Plane]) -> list[ExchangeRate]:
    """The exchange rates from the balanced choice to the smallest design of each faster plane, and to the fastest."""
    ends = [plane.smallest for plane in bands if plane.smallest] + best_first(rows, "throughput_gbps")[:1]
    rates = (exchange(rows, start, end) for end in dict.fromkeys(ends))
    return [rate for rate in rates if rate and rate.extra_gbps > 0]


def _no_exchange(group: ComparableRows, start: str, end: str) -> str:
    for name in (start, end):
        if name not in group.rows and (labels := [k for k, row in group.rows.items() if row.design == name]):
            return f"No exchange rate from {start} to {end}: name one row, such as '{labels[0]}'."
    return f"No exchange rate from {start} to {end}: it takes two known and different throughputs."
