"""Judges how a run ended, from its exit status and its log."""

import re
import signal
from dataclasses import dataclass

from dse.engine.plan import Cause, Failure, Plan
from dse.model.status import Status

_ERROR_LINE = (
    r"(?i:\b(error|fatal)( \(.*\))?:|^%?error\b(?! *\d))|^\w+Error:|syntax error"
    r"|^\S+\.vhdl?:\d+:\d+:(?!warning|note|\((?:assertion|report) (?:note|warning))"
)
_KILLED_BELOW_MAKE = re.compile(r"^make(\[\d+\])?: \*\*\* \[.*\] (Killed|Error (137|247))$", re.MULTILINE)
"""The line of make for a killed command."""
_KILL_PASSED_ON = 247
"""The exit status of a Python script that passes on its child's -9."""
_ALLOCATION_FAILED = re.compile(
    r"^(  .*\n[\w.]*MemoryError\b.*|  what\(\):  std::bad_alloc|cc1plus: out of memory.*)\n"
    r"((make|%Error: |Aborted).*\n?)*\Z",
    re.MULTILINE,
)
"""What Python, the C++ library and GCC print as they die. Only the log's end counts, as a bench may print anything."""
_OUR_PREFIXES = re.compile("^(MISMATCH|REFUSED): ")
"""The prefixes with which dse's own programs mark the line that holds their verdict."""
_CRASHES = (signal.SIGSEGV, signal.SIGABRT)
_SHELL_SIGNAL_BASE = 128
_MAX_LINE = 500
_LAST_WORDS = 4000


@dataclass(frozen=True)
class ProcessResult:
    exit_status: int | None
    """The exit status of the run, or None after a timeout."""
    log: str
    timeout_s: float


@dataclass(frozen=True)
class Verdict:
    """A failure that is an answer about the design, and so can be cached."""

    status: Status
    message: str
    finding: str | None = None


def timeout_message(plan: Plan, limit_s: float) -> str:
    return f"{plan.name} ran for more than {limit_s:g} s"


def judge(plan: Plan, result: ProcessResult) -> Verdict | None:
    """The run's verdict, or None for a success. Raises Failure for a fault."""
    log = result.log
    if plan.stall and (message := plan.stall.found_in(log)):
        return Verdict(plan.stall.status, message)
    if result.exit_status is None:
        message = timeout_message(plan, result.timeout_s)
        if plan.remember_timeout and result.timeout_s == plan.timeout_s:
            return Verdict(Status.TIMEOUT, message)
        raise Failure(Status.TIMEOUT, message, Cause.TIME_LIMIT)
    if result.exit_status:
        _check_for_signal(plan, result.exit_status, log)
        for status, pattern in plan.verdicts.items():
            if match := re.search(pattern, log, re.MULTILINE):
                return Verdict(status, _OUR_PREFIXES.sub("", _line_of(match)), match.lastgroup)
        if not _first_line(plan.tolerated, log):
            line = _first_line(_ERROR_LINE, log)
            cause = Cause.SILENT_EXIT if not line and result.exit_status == 1 else Cause.TOOL_ERROR
            raise Failure(Status.ERROR, f"{plan.name}: {line or _last_words(log, result.exit_status)}", cause)
    if line := _first_line(plan.errors, log):
        raise Failure(Status.ERROR, f"{plan.name}: {line}", Cause.TOOL_ERROR)
    return None


def _check_for_signal(plan: Plan, exit_status: int, log: str) -> None:
    """Raise Failure for a tool that was killed or crashed. Whatever it printed before that is no answer."""
    ended_by = _fatal_signal(exit_status)
    if ended_by == signal.SIGKILL or _KILLED_BELOW_MAKE.search(log) or _ALLOCATION_FAILED.search(log[-_LAST_WORDS:]):
        message = f"{plan.name} was killed, most likely for lack of memory: try fewer --jobs"
        raise Failure(Status.ERROR, message, Cause.STOPPED)
    if ended_by is None:
        return
    if ended_by == signal.SIGABRT and any(_first_line(pattern, log) for pattern in plan.verdicts.values()):
        return  # some tools abort once they have given their verdict
    message = f"{plan.name} ended by the signal {ended_by.name}"
    if line := _first_line(_ERROR_LINE, log):
        message += f", after: {line}"
    raise Failure(Status.ERROR, message, Cause.CRASH if ended_by in _CRASHES else Cause.STOPPED)


def _fatal_signal(exit_status: int) -> signal.Signals | None:
    """The signal that ended the failed command, as Python or a shell reports it."""
    if exit_status < 0:
        return signal.Signals(-exit_status)
    if exit_status == _KILL_PASSED_ON:
        return signal.SIGKILL
    return next((each for each in signal.Signals if each == exit_status - _SHELL_SIGNAL_BASE), None)


def _first_line(pattern: str, log: str) -> str | None:
    """The whole of the first line in which the pattern is found."""
    match = re.search(pattern, log, re.MULTILINE) if pattern else None
    return _line_of(match) if match else None


def _line_of(match: re.Match[str]) -> str:
    start = match.string.rfind("\n", 0, match.start()) + 1
    return match.string[start:].split("\n", 1)[0].strip()[:_MAX_LINE]


def _last_words(log: str, exit_status: int) -> str:
    line = log.strip().rpartition("\n")[2][:_MAX_LINE] or "it failed without a message"
    return f"{line} (exit status {exit_status})"
