"""Reading what a test bench printed: whether it failed, and the cycles and bits that it reports."""

import re
import sys
from collections.abc import Sequence
from statistics import fmean

from dse.verify.jobs import BenchJob, Figures
from dse.verify.testbench.cocotb.job import TESTS_FOLDER
from dse.verify.testbench.failure_words import is_verdict_of_a_pass, reports_failure

_SYSTEM_ERROR = re.compile(r"(?:^ERROR|FATAL): \S+:\d+:")
_WITHOUT_MESSAGE = re.compile(r"^(?:ERROR|FATAL): \S+:\d+: *(?:exit status -?\d+)?$")
_ENDING = re.compile(r"\S+:\d+: (?:Verilog \$finish|\$(?:finish|stop) called)")

COCOTB_FAILURE = "dse: the cocotb test "
"""Begins the line in which the launcher of cocotb says why a test failed."""
_COCOTB_LOG_PREFIX = re.compile(r"^ *[\d.]+[munpf]?s INFO +\S+ +(?=dse: )", re.MULTILINE)
_COCOTB_CHECK = re.compile(
    r"^ *(?:[\w.]+\.)?(?:AssertionError|TestFailure|Failed)\b|^dse: .* failed: (?:AssertionError|TestFailure|Failed)\b"
    rf'|File "[^"]*\b{TESTS_FOLDER}/[^"]*", line .*\n *raise\b',
    re.MULTILINE,
)
"""A failed assertion, or a traceback through a `raise` in the user's own files."""
_VERILATOR_ERROR = re.compile(r"%(?:Error|Fatal)")

_GHDL_REPORT = re.compile(
    r"^\S+:@\w+:\((?:report|assertion|psl \w+) (?P<severity>\w+)\): ?(?P<message>.*)", re.MULTILINE
)
_GHDL_ERROR = re.compile(r"\S*:error: ?(?P<message>.*)")
_GHDL_BAD_ENDING = re.compile(r"simulation (?:stopped|finished) @\w+ (?:with status -?[1-9]|by --stop-delta)")
_GHDL_GOOD_ENDING = re.compile(r"^simulation (?:stopped|finished) @.*", re.MULTILINE)
_END_BY_ASSERTION = re.compile(
    r"\W*(?:none\W+)?(?:end of (?:simulation|test ?(?:bench)?)|(?:simulation|test ?(?:bench)?|all tests) "
    r"(?:successfully )?(?:finished|ended|completed?|done|passed)(?: successfully)?)\W*",
    re.IGNORECASE,
)
"""Before VHDL-2008, a failed assertion was the only way to end a simulation."""


def why_failed(output: str, job: BenchJob) -> str | None:
    """Why the output of any kind of bench is not that of a pass."""
    if job.simulator == "ghdl" and (reason := _ghdl_failure(output, job.passed)):
        return reason
    if not job.is_cocotb:
        return failure(messages(output, job), job.passed, job.failed)
    for line in output.splitlines():
        if _SYSTEM_ERROR.search(line) or _VERILATOR_ERROR.search(line):
            return f"the simulator printed: {line.strip()}"
        if line.startswith(COCOTB_FAILURE):
            return line.removeprefix("dse: ")
    return failure(output, job.passed, job.failed or "(?!)")  # cocotb has its verdicts, so no word means anything


def has_crashed(output: str, job: BenchJob) -> bool:
    """Whether a run that failed did so by an accident, and by no check of the bench's."""
    if job.simulator == "ghdl" and ghdl_crash(output):
        return True
    if job.is_cocotb and COCOTB_FAILURE in output:
        return not any(sign.search(output) for sign in (_COCOTB_CHECK, _SYSTEM_ERROR, _VERILATOR_ERROR))
    return False


def ghdl_crash(output: str) -> str | None:
    """What ended a VHDL simulation, where that was no check of the bench's: an index out of range, say."""
    for line in output.splitlines():
        if (report := _GHDL_REPORT.match(line)) and report["severity"] in ("error", "failure"):
            return None
        if error := _GHDL_ERROR.match(line):
            return error["message"]
        if "by --stop-delta" in line:
            return "signals change for ever, and no time passes"
    return None


def messages(output: str, job: BenchJob) -> str:
    """What the bench itself said, without what GHDL and cocotb put around it."""
    if job.is_cocotb:
        return _COCOTB_LOG_PREFIX.sub("", output)
    if job.simulator != "ghdl":
        return output
    output = re.split(rf"^{_GHDL_ERROR.pattern}", output, maxsplit=1, flags=re.MULTILINE)[0]
    output = re.sub(r"^\S+\.vhdl?:\d+:\d+:warning:.*", "", output, flags=re.MULTILINE)
    return _GHDL_GOOD_ENDING.sub("", _GHDL_REPORT.sub(r"\g<message>", output))


def _ghdl_failure(output: str, passed: str | None) -> str | None:
    if crash := ghdl_crash(output):
        return f"the simulation stopped: {crash}"
    for line in output.splitlines():
        report = _GHDL_REPORT.match(line)
        if report and report["severity"] in ("error", "failure"):
            return _failed_assertion(line, report["message"], passed)
        if _GHDL_BAD_ENDING.search(line):
            return f"the test bench ended: {line.strip()}"
    return None


def _failed_assertion(line: str, message: str, passed: str | None) -> str | None:
    """The message of a failed assertion. None for one that only ends the simulation."""
    if _END_BY_ASSERTION.fullmatch(message) or (passed and re.fullmatch(passed, message.strip())):
        return None
    if line.startswith("dse_monitor.vhd"):
        return message
    reason = f"the test bench printed: {line.strip()[:300]}"
    if re.search(r"\b(?:end|finish|done|complete|pass|success|ok)", message, re.IGNORECASE) and not reports_failure(
        message
    ):
        reason += " (if that is how it ends, set `testbench.pass` to the whole message)"
    return reason


def failure(output: str, passed: str | None, failed: str | None) -> str | None:
    """Why the output is not that of a pass."""
    lines = [line for line in output.splitlines() if line.strip()]
    verdict = max((number for number, line in enumerate(lines) if is_verdict_of_a_pass(line)), default=-1)
    for number, line in enumerate(lines):
        if number and _WITHOUT_MESSAGE.search(line):
            return f"the test bench printed: {lines[number - 1].strip()[:300]} / {line.strip()}"
        if _SYSTEM_ERROR.search(line) or (failed and re.search(failed, line)):
            return f"the test bench printed: {line.strip()}"
        if not failed and reports_failure(line, number < verdict) and not _ENDING.search(line):
            return f"the test bench printed: {line.strip()[:300]} (if that is no failure, set `testbench.fail`)"
    if passed and not re.search(passed, output, re.MULTILINE):
        return f"the test bench never printed '{passed}'"
    return None


def reported_figures(output: str, marked_cycles: int | None, is_cut_short: bool) -> tuple[Figures, list[str]]:
    """An operation's figures, and any notes. `marked_cycles` is None for a bench that marks none.

    A bench prints its bits once for each operation. Unless it prints cycles too, they share out the marked ones.
    """
    cycles = _printed(output, "cycles")
    bits = _printed(output, "bits")
    mean_bits = fmean(bits) if bits else None
    if cycles:
        notes = []
        if (
            bits
            and marked_cycles
            and not is_cut_short
            and marked_cycles % fmean(cycles)
            and marked_cycles != sum(cycles)
        ):
            notes.append(
                f"the test bench marks {marked_cycles:,} cycles but prints {sum(cycles):g}: energy per bit takes the "
                "mean energy of the marked cycles, and the printed count"
            )
        return Figures(cycles=fmean(cycles), bits=mean_bits), notes
    if not bits or marked_cycles is None or is_cut_short:
        return Figures(bits=mean_bits), []
    return Figures(cycles=marked_cycles / len(bits), bits=mean_bits), []


def own_values(output: str, names: Sequence[str]) -> dict[str, float]:
    """The mean of what the bench printed for each of the user's own metrics."""
    return {name: fmean(numbers) for name in names if (numbers := _printed(output, name, any_sign=True))}


def _printed(output: str, figure: str, any_sign: bool = False) -> list[float]:
    form, kind = (r"[-+]?\d+\.?\d*([eE][-+]?\d\d?)?", "number") if any_sign else (r"\d+\.?\d*", "number above 0")
    numbers = []
    for printed in re.findall(rf"^dse: {re.escape(figure)}\s*=[ \t]*(.*)", output, re.MULTILINE):
        text = printed.strip()
        if not re.fullmatch(form, text) or not (any_sign or float(text)):
            sys.exit(f"ERROR: the test bench printed 'dse: {figure} = {text}', which is no {kind}")
        numbers.append(float(text))
    return numbers
