"""Reading what a test bench printed."""

import re

_WORDS = r"(?:err(?:ors?)?|fatals?|fail(?:s|ed|ures?|ing)?|mismatch(?:es|ed)?|timeouts?)(?:[_ ](?:count|cnt))?"
_FAILURE = re.compile(rf"(?<![a-z]){_WORDS}(?![a-z_])|\b(?:incorrect|wrong|timed out|not ok|not pass)", re.IGNORECASE)
# A zero is a count in "12 passed, 0 failed" and "errors: 0". It is not in "vector 0 failed" or "ERROR: 0".
_BEFORE_A_COUNT = r"(?:^|[,;:(|=*-]|[.!]\s|\b(?:with|and|found|had|has|pass|passed|ok|done|finished|completed?))"
_NO_FAILURES = re.compile(
    rf"(?:{_BEFORE_A_COUNT}\s*0+|\b(?:no|zero|without))\s+(?:(?:test|check|vector|case)s?\s+)?{_WORDS}\b(?!\s*[:=])"
    rf"|(?!^(?:err|error|fatal|fail|mismatch)\s*:){_WORDS}\s*[:=]\s*0+\s*(?:$|[,;)]|\.(?!\d)|\s\w+\s*[:=])",
    re.IGNORECASE,
)
_SYSTEM_ERROR = re.compile(r"(?:^ERROR|FATAL): \S+:\d+:")
_WITHOUT_MESSAGE = re.compile(r"^(?:ERROR|FATAL): \S+:\d+: *(?:exit status -?\d+)?$")
_ENDING = re.compile(r"\S+:\d+: (?:Verilog \$finish|\$(?:finish|stop) called)")


def failure(output: str, passed: str | None, failed: str | None) -> str | None:
    """Why the output is not that of a pass."""
    lines = [line for line in output.splitlines() if line.strip()]
    for number, line in enumerate(lines):
        if number and _WITHOUT_MESSAGE.search(line):
            return f"the test bench printed: {lines[number - 1].strip()[:300]} / {line.strip()}"
        if _SYSTEM_ERROR.search(line) or (failed and re.search(failed, line)):
            return f"the test bench printed: {line.strip()}"
        if failed or not _FAILURE.search(line) or _ENDING.search(line):
            continue
        if _FAILURE.search(_NO_FAILURES.sub(" ", line.strip())):
            return f"the test bench printed: {line.strip()[:300]} (if that is no failure, set `testbench.fail`)"
    if passed and not re.search(passed, output, re.MULTILINE):
        return f"the test bench never printed '{passed}'"
    return None
