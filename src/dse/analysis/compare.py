"""What changed between two tables, judged against tolerances and the noise of the flows that measured them."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Literal

from dse.analysis import noise
from dse.analysis.load.table import Table
from dse.analysis.load.table_row import TableRow, figure
from dse.analysis.metrics import (
    ALL_COLUMNS,
    METRICS,
    OF_AREA,
    OF_POWER,
    bearing_on,
    find_metric,
    noun,
    rests_on,
    unit,
)
from dse.analysis.power_kinds import power_kind
from dse.errors import InputError
from dse.model.qualifiers import Qualifier, meanings, qualifiers, texts
from dse.model.status import Status

TOLERANCES = {
    "fmax_mhz": 2.0,
    "cycles": 0.0,
    "latency_ns": 2.0,
    "throughput_gbps": 2.0,
    "area": 2.0,
    "ffs": 2.0,
    "dsps": 0.0,
    "brams": 0.0,
    "power_mw": 5.0,
    "energy_pj_per_bit": 5.0,
}
"""The metrics that are judged, and the change in percent that each may show even where there is no noise."""
ALARM_DEVIATIONS = 2.5
"""A change of more standard deviations counts. Three figures of a row are judged, so it is more than for a tie."""

_JUDGED_AS_FMAX = ("fmax_mhz", "latency_ns", "throughput_gbps")
_JUDGED_AS_POWER = ("power_mw", "energy_pj_per_bit")
_OF_THE_CIRCUIT = ("fmax_mhz", "area", "ffs", "dsps", "brams")
"""The metrics that do not depend on the workload."""
_VERIFICATION_LEVELS = {"no": 0, "rtl": 1, "netlist": 2}

Judgement = Literal["regression", "improvement", "within noise", "note"]
AllowedBy = Literal["tolerance", "seeds", "noise"]


@dataclass(frozen=True)
class Change:
    """How one metric of one row differs between the two tables."""

    design: str
    target: str
    constraint: str
    metric: str
    unit: str
    old: float
    new: float
    """The two figures. That of a row with several seeds is their median."""
    change_pct: float | None
    """The change in percent, or None where the old value is 0."""
    allowed_pct: float
    allowed_by: AllowedBy
    verdict: Judgement
    workload: str | None
    old_qualifiers: list[str]
    new_qualifiers: list[str]
    """What bears on each of the two figures, such as `24 block RAMs`."""
    old_seeds: int
    new_seeds: int


@dataclass(frozen=True)
class Event:
    """Something that happened to a row as a whole, such as failing."""

    design: str
    target: str
    constraint: str
    what: str
    verdict: Judgement
    workload: str | None


@dataclass(frozen=True)
class Comparison:
    old: str
    new: str
    rows_compared: int
    tolerances: dict[str, float]
    events: list[Event]
    changes: list[Change]
    """The figures that differ. Those that are the same on both sides are not listed."""
    notes: list[str]

    def count(self, verdict: Judgement) -> int:
        return [*(event.verdict for event in self.events), *(change.verdict for change in self.changes)].count(verdict)

    def to_json(self) -> dict[str, object]:
        return {"regressions": self.count("regression"), "improvements": self.count("improvement"), **asdict(self)}


def parse_tolerances(texts: Sequence[str], own: Sequence[str] = ()) -> dict[str, float]:
    """The tolerances that texts such as `area=0.5` state. Latency and throughput follow fmax, and energy power."""
    stated = {}
    for text in texts:
        name, _, amount = text.partition("=")
        amount = amount.strip().removesuffix("%")
        if not (amount.replace(".", "", 1).isdecimal() and float(amount) < 100):
            raise InputError(f"Cannot read the tolerance '{text}'. Write a metric and a percentage under 100: area=0.5")
        stated[find_metric(name, list(TOLERANCES), own)] = float(amount)
    implied = {
        metric: stated[family[0]]
        for family in (_JUDGED_AS_FMAX, _JUDGED_AS_POWER)
        if family[0] in stated
        for metric in family
    }
    return implied | stated


def compare(old: Table, new: Table, stated: Mapping[str, float] | None = None) -> Comparison:
    """Judge each row of `new` against `old`. A stated tolerance replaces the default one, and the flow's noise."""
    stated = stated or {}
    events: list[Event] = []
    changes: list[Change] = []
    tools: set[str] = set()
    explained: list[Qualifier] = []
    compared = 0
    for row, was, now in matched(old.rows, new.rows):
        happened = list(_fate(was, now))
        if was and now:
            tools.update(_changed_tools(was, now))
            if _has_figures(was) and _has_figures(now):
                compared += 1
                happened += [*_lost(was, now), *_requalified(was, now)]
                explained += [*qualifiers(was), *qualifiers(now)] if was != now else []
                changes += [
                    change
                    for metric in _comparable(was, now)
                    if (change := _change(was, now, metric, stated.get(metric)))
                ]
        events += [
            Event(row.design, row.target, row.constraint, what, verdict, row.workload) for what, verdict in happened
        ]

    # The rows that a partial table lacks may hide a regression, on either side.
    events += [Event("all", "", "", table.partial, "regression", None) for table in (old, new) if table.partial]
    notes = sorted(tools)
    if old.version and new.version and old.version != new.version:
        notes.append(f"dse changed from {old.version} to {new.version}.")
    shown = {text for change in changes for text in (*change.old_qualifiers, *change.new_qualifiers)}
    notes += meanings(each for each in explained if each.text in shown)
    notes += dict.fromkeys(old.notes + new.notes)
    noisy = {change.target for change in changes if change.allowed_by == "noise"}
    notes += noise.sources(row for row in new.rows if row.target in noisy)
    return Comparison(str(old.path), str(new.path), compared, TOLERANCES | dict(stated), events, changes, notes)


def matched(
    old: Sequence[TableRow], new: Sequence[TableRow]
) -> Iterator[tuple[TableRow, TableRow | None, TableRow | None]]:
    """Yield each row of either table with its old and its new version. One that gained workloads matches each."""
    by_goal: dict[tuple[str, str, str], list[TableRow]] = defaultdict(list)
    for row in new:
        by_goal[row.design, row.target, row.constraint].append(row)
    taken = set()
    for was in old:
        alike = by_goal[was.design, was.target, was.constraint]
        successors = [now for now in alike if now.workload == was.workload]
        if not successors and not was.workload:
            successors = alike
        if not successors:
            yield was, was, None
        for now in successors:
            taken.add(now.key)
            yield now, was, now
    yield from ((now, None, now) for now in new if now.key not in taken)


def _has_figures(row: TableRow) -> bool:
    return row.is_measured or row.status == Status.UNTIMED


def _has(row: TableRow, metric: str) -> bool:
    return row.number(metric) is not None


def _fate(was: TableRow | None, now: TableRow | None) -> Iterator[tuple[str, Judgement]]:
    if now is None:
        yield "The row has vanished.", "regression"
        return
    status, old_status = now.status, was.status if was else None
    cause = f": {now.note.splitlines()[0]}" if now.note else "."
    if not _has_figures(now):
        # A failure that the baseline records, such as a design that never fitted, has been accepted.
        yield (f"Still {status}{cause}", "note") if status == old_status else (f"Now {status}{cause}", "regression")
    elif was is None:
        yield "A new row.", "note"
    elif not _has_figures(was):
        yield f"Measured now; it was {old_status}.", "improvement"
    elif (old_status, status) == (Status.MET, Status.MISSED):
        yield "It met its requested clock, and now misses it.", "regression"
    elif (old_status, status) == (Status.MISSED, Status.MET):
        yield "It missed its requested clock, and now meets it.", "improvement"


def _lost(was: TableRow, now: TableRow) -> Iterator[tuple[str, Judgement]]:
    """Figures and guarantees that the old row had, and the new one has not."""
    if gone := [noun(metric) for metric in _judged(was, now) if _has(was, metric) and not _has(now, metric)]:
        yield f"Figures have vanished: {', '.join(gone)}.", "regression"
    if _VERIFICATION_LEVELS.get(now.verified or "", 2) < _VERIFICATION_LEVELS.get(was.verified or "", 0):
        yield f"Verification fell from '{was.verified}' to '{now.verified}'.", "regression"
    if was.cross_checked and not now.cross_checked:
        yield f"The cross-check is lost: it was by {was.cross_checked}, and no simulator agrees now.", "regression"
    if was.area is not None and now.area is not None and was.area_unit != now.area_unit:
        units = " to ".join(row.area_unit or "no unit" for row in (was, now))
        yield f"Area cannot be compared: its unit changed from {units}.", "regression"
    if was.workload != now.workload:
        yield "Cycles, throughput and power cannot be compared: the old row had no workloads.", "note"
    if was.power_mw and now.power_mw and was.activity != now.activity:
        kinds = " to ".join(row.activity or "unstated" for row in (was, now))
        verdict: Judgement = "note" if now.activity == "simulated" else "regression"
        yield f"Power cannot be compared: its activity changed from {kinds}.", verdict
    elif was.power_mw and now.power_mw and was.power_method != now.power_method:
        methods = " to ".join(row.power_method or "unstated" for row in (was, now))
        yield f"Power cannot be compared: its method changed from {methods}.", "note"


def _requalified(was: TableRow, now: TableRow) -> Iterator[tuple[str, Judgement]]:
    """Changes in what qualifies the row's figures. Those in the kind of power are told with what was lost."""
    before, after = was.undriven_nets or 0, now.undriven_nets or 0
    if before != after:
        verdict: Judgement = "regression" if after > before else "improvement"
        yield f"Undriven nets went from {before:,} to {after:,}, so the figures cannot be compared.", verdict
        return
    old, new = ([each for each in qualifiers(row) if each.quantities != ("power",)] for row in (was, now))
    if old != new:
        yield f"What qualifies its figures changed from {texts(old) or 'nothing'} to {texts(new) or 'nothing'}.", "note"


def _judged(was: TableRow, now: TableRow) -> Iterable[str]:
    """The metrics to judge. An own metric counts where both rows define it alike."""
    if was.workload != now.workload:
        return _OF_THE_CIRCUIT
    defined = {replace(metric.definition, label="") for metric in was.own_metrics}
    return [*TOLERANCES, *(metric for metric in now.own_metrics if replace(metric.definition, label="") in defined)]


def _tolerance(metric: str) -> float:
    """The default tolerance. An own metric has that of the figures in its formula, and none if it only counts."""
    if metric in TOLERANCES:
        return TOLERANCES[metric]
    if rests_on(metric, OF_POWER):
        return TOLERANCES["power_mw"]
    return TOLERANCES["area"] if rests_on(metric, METRICS) else 0


def _comparable(was: TableRow, now: TableRow) -> list[str]:
    if (was.undriven_nets or 0) != (now.undriven_nets or 0):
        return []
    unlike = [] if was.area_unit == now.area_unit else list(OF_AREA)
    if power_kind(was) != power_kind(now):
        unlike += OF_POWER
    return [
        metric
        for metric in _judged(was, now)
        if _has(was, metric) and _has(now, metric) and not rests_on(metric, unlike)
    ]


def _change(was: TableRow, now: TableRow, metric: str, stated: float | None) -> Change | None:
    old, new = (figure(row, metric) * noise.to_median(row, _at_one_clock(metric)) for row in (was, now))
    symbol = unit(metric, now.area_unit)
    old_clock, new_clock = was.power_clock_mhz, now.power_clock_mhz
    if metric == "power_mw" and old_clock and new_clock and old_clock != new_clock:
        # A design that got faster draws more at its own fmax, and is no worse for it.
        old, new, symbol = old / old_clock, new / new_clock, "mW/MHz"
    if old == new:
        return None

    allowed, allowed_by = _allowed(was, now, metric, stated, has_risen=new > old)
    change = 100 * (new - old) / abs(old) if old else None
    verdict: Judgement = "within noise"
    if change is None or abs(change) > allowed + 1e-9:
        verdict = "improvement" if (new > old) == (ALL_COLUMNS[metric].better == "higher") else "regression"
    if metric == "area" and verdict == "improvement" and _has_more_blocks(was, now):
        verdict = "note"  # the logic may only have moved into blocks, which area does not count
    return Change(
        now.design,
        now.target,
        now.constraint,
        metric,
        symbol,
        old,
        new,
        change,
        allowed,
        allowed_by,
        verdict,
        now.workload,
        [each.text for each in bearing_on(qualifiers(was), [metric])],
        [each.text for each in bearing_on(qualifiers(now), [metric])],
        *(noise.seeds_behind(row, _at_one_clock(metric)) for row in (was, now)),
    )


def _at_one_clock(metric: str) -> str:
    """The metric whose noise applies. Power is compared at one clock, so it moves as energy does."""
    return "energy_pj_per_bit" if metric == "power_mw" else metric


def _allowed(
    was: TableRow, now: TableRow, metric: str, stated: float | None, has_risen: bool, seeds: int = 1
) -> tuple[float, AllowedBy]:
    """The change in percent that is allowed in this direction, and what sets it."""

    def as_pct(deviation: float) -> float:
        return 100 * abs(math.expm1(ALARM_DEVIATIONS * deviation * (1 if has_risen else -1)))

    def on_metric(pct: float) -> float:
        if metric == "latency_ns" and pct < 100:
            return 100 * pct / (100 - pct if has_risen else 100 + pct)  # the same band, on 1 / fmax
        return pct

    of_seeds = noise.of_medians(was, now, _at_one_clock(metric), seeds)
    bands: dict[AllowedBy, float] = {"tolerance": on_metric(_tolerance(metric) if stated is None else stated)}
    if stated is None and (noise.flow_noise(was) or noise.flow_noise(now)):
        # No seed shows what another wording would do, so that part of the flow's noise always stays.
        reworded = (noise.deviation(row, _at_one_clock(metric), lambda each: each.of_rewording) for row in (was, now))
        bands["noise"] = as_pct(math.hypot(of_seeds, *reworded))
    elif metric in _JUDGED_AS_FMAX:
        bands["seeds"] = min(on_metric(max(row.seed_spread_pct or 0 for row in (was, now))), as_pct(of_seeds))
    widest = max(bands, key=lambda name: bands[name])
    return bands[widest], widest


def open_metrics(was: TableRow, now: TableRow, stated: Mapping[str, float], most_seeds: int) -> list[str]:
    """The metrics for which the verdict "regression" might come or go if both rows had `most_seeds` seeds."""
    found = []
    for metric in _comparable(was, now):
        change = _change(was, now, metric, stated.get(metric))
        if not (change and change.old > 0 and change.new > 0):
            continue
        worse = -1 if ALL_COLUMNS[metric].better == "higher" else 1
        allowed, _ = _allowed(was, now, metric, stated.get(metric), worse > 0, most_seeds)
        excess = worse * (math.log(change.new / change.old) - math.log1p(worse * allowed / 100))
        reach = noise.may_move(was, now, _at_one_clock(metric), most_seeds)
        if reach and (abs(excess) < reach or (excess > 0) != (change.verdict == "regression")):
            found.append(metric)
    return found


def _has_more_blocks(was: TableRow, now: TableRow) -> bool:
    return any((now.number(name) or 0) > (was.number(name) or 0) for name in ("dsps", "brams", "urams", "large_rams"))


def _changed_tools(was: TableRow, now: TableRow) -> Iterator[str]:
    before, after = was.tools, now.tools
    for tool in before.keys() & after.keys():
        if before[tool] != after[tool]:
            yield f"{tool} changed from {before[tool]} to {after[tool]}."
    if before and after and _has_figures(was) and _has_figures(now):
        yield from (f"{tool} {before[tool]} is not used now." for tool in before.keys() - after.keys())
        yield from (f"{tool} {after[tool]} is new." for tool in after.keys() - before.keys())
