"""Running a stored row again."""

from dataclasses import replace
from pathlib import Path

from dse.errors import InputError
from dse.model.row import Row
from dse.model.target import Constraints, Trial
from dse.results import replay_data
from dse.study.goals import fixed
from dse.study.observer import Observer
from dse.study.scheduler import Task
from dse.study.session import Resources, open_session


def replay(folder: Path, stored: Row, resources: Resources, observer: Observer | None = None) -> Row:
    """Run a stored row or trial from the inputs kept in its folder, and judge it at the same clocks."""
    if stored.tool_mhz is None or stored.strategy is None or stored.seed is None:
        raise InputError(f"{folder}: the row of {stored.design} on {stored.target} names no trial to run again")
    trial = Trial(stored.tool_mhz, stored.strategy, stored.seed, stored.repairs or 0)
    goal = fixed(stored.constraint, [trial], stored.requested_mhz)

    study = replay_data.load(folder, stored)
    zero_delay = stored.power_method in ("zero-delay", "tool")
    constraints = Constraints(power_clock_mhz=stored.power_clock_mhz, zero_delay_power=zero_delay)
    target = replace(study.targets[0], constraints=constraints)
    with open_session(replace(study, targets=(target,)), resources, observer) as session:
        (design,) = session.designs
        task = Task(design, session.look_for_tools()[0], goal, only_workload=stored.workload or design.workloads[0])
        return session.measure([task]).rows[0]
