"""Turning what the tools reported into rows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

from dse.backends.base import Implementation, SignOff
from dse.columns import COLUMNS, PARAMETER_PREFIX, Row, Status, derived
from dse.execute.engine import Account
from dse.model import Design, Target, Trial
from dse.plan import Failure
from dse.search.base import Observation
from dse.verify.elaboration import Circuit
from dse.verify.simulation import Proof

_GIVEN = ("requested_mhz", "tool_mhz", "power_clock_mhz")
"""Never rounded: a replay starts from them."""


@dataclass(frozen=True)
class Prepared:
    """A design that may be measured."""

    circuit: Circuit
    proof: Proof
    account: Account


@dataclass(frozen=True)
class Attempt:
    """One trial and what came of it."""

    trial: Trial
    run_id: str
    result: Implementation | Failure
    account: Account

    @property
    def observation(self) -> Observation:
        if isinstance(self.result, Failure):
            return Observation(self.trial, self.result.status)
        period = _period(self.result)
        return Observation(self.trial, _status(period, self.trial.mhz), 1000 / period, self.result.figures.get("area"))


def _period(implementation: Implementation) -> float:
    """To a tenth of a picosecond, so that every figure follows from the period in the table."""
    return round(float(implementation.figures["period_ns"]), 4)


def _status(period_ns: float, mhz: float) -> Status:
    return Status.MET if period_ns <= 1000 / mhz else Status.MISSED


def finished(row: Row) -> Row:
    """With the derived figures, rounded to six significant digits or more, and nothing that is not a column."""
    row = row | derived(row)
    return {
        name: _rounded(value) if isinstance(value, float) and name in COLUMNS and name not in _GIVEN else value
        for name, value in row.items()
        if value is not None and (name in COLUMNS or name.startswith(PARAMETER_PREFIX))
    }


def _rounded(value: float) -> float:
    return round(value) if value.is_integer() else round(value, max(4, 5 - math.floor(math.log10(abs(value)))))


def heading(design: Design, target: Target, constraint: str) -> Row:
    swept = {PARAMETER_PREFIX + name: str(v).lower() if isinstance(v, bool) else v for name, v in design.swept.items()}
    return {
        "design": design.name,
        "target": target.name,
        "constraint": constraint,
        "architecture": design.architecture,
    } | swept


def failed(failure: Failure) -> Row:
    return {"status": failure.status, "verified": "no", "note": failure.message}


def what_ran(attempt: Attempt) -> Row:
    trial = attempt.trial
    row = {"strategy": trial.strategy, "seed": trial.seed, "run_id": attempt.run_id, "tool_mhz": trial.mhz}
    return row | ({"repairs": trial.repairs} if trial.repairs else {})


def measured(design: Design, target: Target, prepared: Prepared, attempt: Attempt, mhz: float | None = None) -> Row:
    """The attempt's figures, with its timing judged at `mhz`, which is by default the clock that it was given."""
    mhz = mhz or attempt.trial.mhz
    row = what_ran(attempt) | {"requested_mhz": mhz, "verified": "rtl" if prepared.proof.trace else "no"}
    if isinstance(attempt.result, Failure):
        return row | {"status": attempt.result.status, "note": attempt.result.message}
    notes = [*attempt.result.notes, *prepared.circuit.notes, *prepared.proof.notes]
    if target.strategy(attempt.trial.strategy).changes_architecture:
        notes.insert(0, f"the strategy {attempt.trial.strategy} changes the architecture")
    counted = prepared.proof.figures
    if design.cycles and not math.isclose(counted.get("cycles", design.cycles), design.cycles):
        notes.append(f"simulation counts {counted['cycles']:g} cycles, not the {design.cycles:g} in the config")
    period = _period(attempt.result)
    timing = {"status": _status(period, mhz), "period_ns": period, "slack_ns": 1000 / mhz - period}
    declared = {"bits": design.bits, "cycles": design.cycles}
    return declared | counted | attempt.result.figures | row | timing | {"note": "; ".join(notes) or None}


def signed_off(row: Row, sign_off: SignOff, power_clock_mhz: float) -> Row:
    row = row | {"note": "; ".join(filter(None, [row.get("note"), *sign_off.notes])) or None}
    if sign_off.netlist_verified:
        row["verified"] = "netlist"
    if sign_off.leakage_watts is not None:
        row["leakage_mw"] = 1e3 * sign_off.leakage_watts
    if sign_off.joules_per_cycle is not None:
        row["dynamic_mw"] = 1e9 * sign_off.joules_per_cycle * power_clock_mhz
        row["power_mw"] = row["dynamic_mw"] + row["leakage_mw"] if "leakage_mw" in row else None
        row["power_clock_mhz"] = power_clock_mhz
        row |= {"activity": sign_off.activity, "activity_coverage": sign_off.activity_coverage}
    return row


def fmax_of(attempt: Attempt) -> float:
    """Rounded down, so that the implementation meets it."""
    return math.floor(1e4 * (attempt.observation.fmax_mhz or 0)) / 1e4


def luck(winner: Attempt, attempts: Sequence[Attempt], default: str) -> Row:
    """What the winner is to be held against: the default strategy at the first seed, and its own other seeds.

    All are taken before timing repair, which only the leaders get.
    """
    seen = [(each.trial, fmax) for each in attempts if (fmax := each.observation.fmax_mhz) and not each.trial.repairs]
    by_seed = [fmax for trial, fmax in seen if (trial.strategy, trial.mhz) == (winner.trial.strategy, winner.trial.mhz)]
    row: Row = {
        "trials": len(attempts),
        "seeds": len(by_seed),
        "default_fmax_mhz": max((f for trial, f in seen if (trial.strategy, trial.seed) == (default, 1)), default=None),
    }
    if len(by_seed) > 1:
        row["seed_median_mhz"] = median(by_seed)
        row["seed_spread_pct"] = 100 * (max(by_seed) - min(by_seed)) / median(by_seed)
    return row
