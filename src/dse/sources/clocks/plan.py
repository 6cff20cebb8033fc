"""The plan that finds a circuit's clocks."""

from dse.engine.plan import Blob, Failure, Files, Plan, Steps
from dse.model.status import Status
from dse.records import JOB, encode
from dse.sources.clocks.tree import ClockJob, ClockTree
from dse.sources.templating import script

REFUSED = {Status.ERROR: r"^REFUSED: "}
"""How a program says that a circuit's clocks cannot be timed."""


def without_verdict(failure: Failure) -> Failure:
    """A refusal in the program's own words. Any other failure stays as it is."""
    if "REFUSED: " not in failure.message:
        return failure
    return Failure(failure.status, failure.message.partition("REFUSED: ")[2].partition(" (log: ")[0])


def find_clocks(rtlil: Blob, job: ClockJob) -> Steps[ClockTree]:
    """Raises Failure for clocks that cannot be timed."""
    files: Files = {"design.il": rtlil, "clocks.ys": script("sources/scripts/clocks.ys"), JOB: encode(job)}
    commands = (("yosys", "-s", "clocks.ys"), ("dse.sources.clocks.analyse",))
    try:
        outcome = yield Plan("clocks", files, commands, ("clocks.json",), REFUSED)
    except Failure as failure:
        raise without_verdict(failure) from failure
    return outcome.record("clocks.json", ClockTree)
