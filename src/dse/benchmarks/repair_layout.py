"""Whether the gain of timing repair survives layout: ORFS places and routes the quick flow's own netlists."""

from dataclasses import dataclass, replace

from dse.benchmarks.layout import Figures, both_flows, figures_of, fmax_mhz, one_trial
from dse.flows.registry import flow_for
from dse.model.study import Study
from dse.model.target import Constraints, Trial
from dse.study.goals import goals_of
from dse.study.observer import Observer
from dse.study.scheduler import Task
from dse.study.session import Resources, open_session
from dse.study.targets import LocalTarget

_EASY_CLOCK = 0.25
"""A share of the quick fmax that any layout meets, so that ORFS repairs nothing itself."""
_KEEP_BUFFERS = {"GPL_TIMING_DRIVEN": "0"}
"""Timing-driven placement starts by removing every buffer."""


@dataclass(frozen=True)
class Outcome:
    repairs: int
    """Rounds of dse's timing repair that the netlist has had."""
    layout: str
    """`none`, `as mapped`, or `optimised` by ORFS for the repaired netlist's quick fmax."""
    figures: Figures


def _laying_out(mapping: Task, orfs: LocalTarget, variables: dict[str, str], mhz: float) -> Task:
    row = mapping.rows[0]
    assert row.tool_mhz and row.strategy
    trial = Trial(row.tool_mhz, row.strategy, row.seed or 1, row.repairs or 0)
    options = orfs.flow.options.model_copy(update={"variables": orfs.flow.options.variables | variables})
    flow = flow_for(replace(orfs.target, options=options)).on_netlist_of(mapping.on.flow, trial)
    return one_trial(mapping.design, replace(orfs, flow=flow), mhz)


def lay_out_repairs(study: Study, jobs: int | None, observer: Observer) -> list[Outcome]:
    """For each design, the default mapping and the default search's netlist, each laid out in two ways."""
    searching = tuple(replace(target, constraints=Constraints(algorithms=("adaptive",))) for target in study.targets)
    outcomes = []
    with open_session(replace(study, targets=searching), Resources(jobs), observer) as session:
        quick_targets, orfs = both_flows(session)
        quick = quick_targets[0]
        for design in session.designs:
            unrepaired = one_trial(design, quick, quick.flow.probe_mhz)
            repaired = Task(design, quick, next(goals_of(quick.flow)))
            session.measure([unrepaired, repaired])
            promised_mhz = fmax_mhz(figures_of(repaired))
            for mapping in (unrepaired, repaired):
                as_mapped = _laying_out(mapping, orfs, _KEEP_BUFFERS, round(promised_mhz * _EASY_CLOCK))
                optimised = _laying_out(mapping, orfs, {}, promised_mhz)
                session.measure([as_mapped, optimised])
                repairs = mapping.rows[0].repairs or 0
                outcomes.append(Outcome(repairs, "none", figures_of(mapping)))
                outcomes.append(Outcome(repairs, "as mapped", figures_of(as_mapped)))
                outcomes.append(Outcome(repairs, "optimised", figures_of(optimised)))
    return outcomes
