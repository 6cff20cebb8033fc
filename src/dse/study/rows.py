"""Turns what the tools reported into rows."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import median

from dse.engine.engine import Account
from dse.engine.plan import Failure
from dse.flows.base import Implementation
from dse.model.columns import COLUMNS
from dse.model.design import Value, value_text
from dse.model.row import Cell, Row, derived
from dse.model.status import Status
from dse.model.target import Target, Trial
from dse.power.sign_off import SignOff
from dse.search.clock.base import Observation
from dse.sources.elaboration import Circuit
from dse.study.design_store import StoredDesign
from dse.verify.plans import RtlVerification

_PERIOD_RESOLUTION_NS = 1e-4
_GIVEN = ("requested_mhz", "tool_mhz", "power_clock_mhz")
"""The clocks that were given to the tools. They are never rounded, as a replay starts from them."""
_ROUNDED = [name for name, column in COLUMNS.items() if column.kind is not str and name not in _GIVEN]


@dataclass(frozen=True)
class VerifiedDesign:
    """A design that has been elaborated and has passed its simulations, and so may be measured."""

    design: StoredDesign
    circuit: Circuit
    verifications: dict[str | None, RtlVerification]
    """The result of each workload. A design without workloads has one, under None."""
    account: Account

    @property
    def verification(self) -> RtlVerification:
        """The result of the first workload, whose figures the trials show."""
        return next(iter(self.verifications.values()))

    def under(self, workload: str | None) -> "VerifiedDesign":
        return replace(self, verifications={workload: self.verifications[workload]})


@dataclass(frozen=True)
class Attempt:
    """One trial and what came of it."""

    trial: Trial
    run_id: str
    result: Implementation | Failure
    account: Account

    @property
    def observation(self) -> Observation:
        return observe(self.trial, self.result)

    @property
    def fmax_mhz(self) -> float:
        """The highest clock, rounded down so that the implementation meets it."""
        return math.floor(1e4 * (self.observation.fmax_mhz or 0)) / 1e4


def observe(trial: Trial, result: Implementation | Failure) -> Observation:
    """What a search is told of a trial."""
    if isinstance(result, Failure):
        return Observation(trial, result.status)
    status = _status(result, trial.mhz)
    return Observation(trial, status, 1000 / result.period_ns, result.figures.area)


def _status(result: Implementation, mhz: float) -> Status:
    return Status.MET if result.meets(mhz) else Status.MISSED


def finished(row: Row) -> Row:
    """The row with its derived figures, and everything rounded to six significant digits or more."""
    row |= derived(row)
    rounded: dict[str, Cell] = {}
    for column in _ROUNDED:
        value = row.cell(column)
        if isinstance(value, float):
            rounded[column] = _rounded(value)
    clock_fmax_mhz = {port: _rounded(mhz) for port, mhz in row.clock_fmax_mhz.items()}
    return replace(row.with_cells(rounded), clock_fmax_mhz=clock_fmax_mhz)


def _rounded(value: float) -> float:
    if value.is_integer():
        return round(value)
    decimals = 5 - math.floor(math.log10(abs(value)))
    return round(value, max(4, decimals))


def heading(design: str, architecture: str, swept: Mapping[str, Value], target: str, constraint: str) -> Row:
    """The columns that say what a row is about."""
    parameters = {name: value_text(value) if isinstance(value, bool) else value for name, value in swept.items()}
    return Row(design=design, target=target, constraint=constraint, architecture=architecture, parameters=parameters)


def failed(failure: Failure) -> Row:
    return Row(status=failure.status, verified="no", note=failure.message)


def what_ran(attempt: Attempt) -> Row:
    trial = attempt.trial
    return Row(
        strategy=trial.strategy,
        seed=trial.seed,
        run_id=attempt.run_id,
        tool_mhz=trial.mhz,
        repairs=trial.repairs or None,
    )


def trial_behind(row: Row) -> Trial | None:
    """The trial that `what_ran` wrote into a row, or None for a row that failed before any trial."""
    if row.tool_mhz is None or row.strategy is None or row.seed is None:
        return None
    return Trial(row.tool_mhz, row.strategy, row.seed, row.repairs or 0)


def measured(target: Target, prepared: VerifiedDesign, attempt: Attempt, mhz: float | None = None) -> Row:
    """The attempt's figures, with its timing judged at `mhz`, which is by default the clock that it was given."""
    mhz = mhz or attempt.trial.mhz
    row = what_ran(attempt) | Row(requested_mhz=mhz, verified="rtl" if prepared.verification.checked else "no")
    result = attempt.result
    if isinstance(result, Failure):
        return row | Row(status=result.status, note=result.message)

    declared = Row(bits=prepared.design.bits, cycles=prepared.design.cycles)
    period_ns = result.period_ns
    slack_ns = 1000 / mhz - period_ns
    if mhz == attempt.fmax_mhz or 0 < slack_ns < _PERIOD_RESOLUTION_NS / 2:  # what is left is only rounding
        slack_ns = 0
    timing = Row(status=_status(result, mhz), period_ns=period_ns, slack_ns=slack_ns)
    row = declared | prepared.verification.figures | result.figures | row | timing

    if target.strategy(attempt.trial.strategy).changes_architecture:
        row = replace(row, restructured_by=attempt.trial.strategy)
        row = row.with_notes(f"the strategy {attempt.trial.strategy} changes the architecture")
    row = row.with_notes(*result.notes, *prepared.circuit.notes, *prepared.verification.notes)
    has_one_count = len(prepared.design.workloads) == 1
    if has_one_count and declared.cycles and row.cycles and not math.isclose(row.cycles, declared.cycles):
        row = row.with_notes(f"simulation counts {row.cycles:g} cycles, not the {declared.cycles:g} in the config")
    return row


def signed_off(row: Row, sign_off: SignOff, power_clock_mhz: float) -> Row:
    """The row with the netlist's verification, and with its power at that clock if it can run that fast."""
    row = sign_off.with_power(row.with_notes(*sign_off.notes), power_clock_mhz)
    if sign_off.netlist_verified and row.verified == "rtl":
        return replace(row, verified="netlist")
    return row


def search_spread(winner: Attempt, attempts: Sequence[Attempt], default_strategy: str) -> Row:
    """The figures to compare a search's winner with: the default strategy's fmax, and the spread over seeds.

    All are taken before timing repair, which only the leaders get.
    """
    of_default = []
    by_seed: list[Row] = []
    for attempt in attempts:
        trial = attempt.trial
        fmax_mhz = attempt.observation.fmax_mhz
        if not fmax_mhz or trial.repairs:
            continue
        if trial.strategy == default_strategy and trial.seed == 1:
            of_default.append(fmax_mhz)
        if trial.strategy == winner.trial.strategy and trial.mhz == winner.trial.mhz:
            by_seed.append(Row(fmax_mhz=fmax_mhz, area=attempt.observation.area))
    return with_seeds(Row(trials=len(attempts), default_fmax_mhz=max(of_default, default=None)), by_seed)


def with_seeds(row: Row, by_seed: Sequence[Row]) -> Row:
    """The row with the median and the spread of the fmax, area and power that its seeds gave."""
    clock = row.power_clock_mhz
    powers = [
        seed.power_mw * clock / seed.power_clock_mhz if seed.power_mw and seed.power_clock_mhz and clock else None
        for seed in by_seed
    ]
    cells: dict[str, Cell] = {"seeds": len(by_seed)}
    for middle, spread, values in (
        ("seed_median_mhz", "seed_spread_pct", [seed.fmax_mhz for seed in by_seed]),
        ("seed_median_area", "seed_area_spread_pct", [seed.area for seed in by_seed]),
        ("seed_median_mw", "seed_power_spread_pct", powers),
    ):
        cells[middle] = cells[spread] = None
        if len(known := [value for value in values if value]) == len(values) > 1:
            cells[middle] = _rounded(float(median(known)))
            cells[spread] = _rounded(100 * (max(known) - min(known)) / median(known))
    return row.with_cells(cells)


def without_winner(target: Target, prepared: VerifiedDesign, attempts: Sequence[Attempt]) -> Row:
    """The row of a goal that no trial has answered."""
    first = measured(target, prepared, attempts[0])
    history = [attempt.observation for attempt in attempts]
    if not any(seen.fmax_mhz for seen in history):
        return first
    areas = [seen.area for seen in history if seen.area]
    if not areas:
        return Row(status=Status.ERROR, verified=first.verified, note="no trial has an area to judge it by")
    note = f"no trial is within the area limit: the smallest is {min(areas):.6g}"
    return Row(status=Status.DOES_NOT_FIT, verified=first.verified, note=note)
