"""Recognises the files that dse wrote in a results folder by their content, where there is no manifest."""

import csv
import io
import json
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from dse.model.columns import TRIAL_COLUMNS
from dse.output import Origin, Output
from dse.results.csv_text import to_csv, unguard
from dse.results.partial import PARTIAL
from dse.results.record import RECORD

PAGE = "report.html"
TABLES = {"results.csv": "rows", "trials.csv": "trials"}
"""The section of the record that each CSV file is written from."""
REPORT_GROUP = "report of "
"""The manifest's group of a report's figures and tables begins so, and ends in a digest of their rows."""

_RECORD_KEYS = {
    "format",
    "name",
    "dse",
    "revision",
    "reference",
    "exploration",
    "from_table",
    "metrics",
    "labels",
    PARTIAL,
    "unfinished",
    "rows",
    "trials",
    "superseded",
}
_LONGEST_GAP_S = 20
_FORMS = {
    PAGE: rb"<!DOCTYPE html>\n.{,1000}: design-space report</title>.*</script>\s*</body>\s*</html>\s*",
    "tables/*.tex": rb"(% [^\n]*\n|\\begin\{table\}\n\\centering\n\\small\n([^\n]*\n){2})"
    rb"\\begin\{tabular\}[^\n]*\n\\toprule\n.*"
    rb"\\bottomrule\n\\end\{tabular\}\n(\\end\{table\}\n)?"
    rb"|(% \\caption[^\n]*\n\\noindent|\\begin\{table\}\n\\centering\\setlength([^\n]*\n){3})"
    rb"\{\\(small|footnotesize)\\setlength.*\\end\{tabular\}\}\n(\\end\{table\}\n)?",
    "tables/*.md": rb"### [^\n]*\n\n\|[^\n]*\n(\| (---:|:---) )+\|\n(\|[^\n]*\|\n)+(\n[^\n]+\n)?",
    "tables/rows.csv": rb"design,[\w,]*(param_[^\n]*)?\n.*",
    "figures/*.svg": rb"(?!.{,1000}<dc:date>)<\?xml .{,1000}<dc:title>Matplotlib v.*</svg>\n",
    "figures/*.png": rb"\x89PNG.{,100}Matplotlib version.*IEND.{4}",
    "figures/*.pdf": rb"(?!.*/CreationDate)%PDF.*/Creator \(Matplotlib v.*%%EOF\n",
}


def results_output(folder: Path, force: bool = False) -> Output:
    """The `Output` through which a results folder or a report is written."""
    return Output(folder, force, _origin)


def report_files(output: Output, targets: Iterable[str]) -> list[str]:
    """The figures and tables of `dse report` in the folder. Those that no manifest lists are told by their names."""
    listed = output.listed()
    starts = [re.sub(r"[\W_]+", "-", target).strip("-").lower()[:60] + "-" for target in targets]
    found = [name for name, group in listed.items() if group.startswith(REPORT_GROUP)]
    for path in sorted(path for pattern in _FORMS if "/" in pattern for path in output.folder.glob(pattern)):
        name = path.relative_to(output.folder).as_posix()
        if starts and name not in listed and path.name.startswith((*starts, "all-figures.", "ranks-", "rows.")):
            found.append(name)
    return found


def _origin(path: Path, content: bytes) -> Origin:
    if path.name in TABLES:
        return Origin.OURS if _is_written_from_record(path) else Origin.USERS
    if path.name == RECORD:
        with suppress(ValueError, AttributeError):
            if json.loads(content).keys() <= _RECORD_KEYS:
                return Origin.OURS if _is_written_from_record(path.with_name("results.csv")) else Origin.LOOKS_OURS
        return Origin.USERS
    has_form = any(path.match(pattern) and re.fullmatch(form, content, re.DOTALL) for pattern, form in _FORMS.items())
    return Origin.LOOKS_OURS if has_form and (path.name == PAGE or not _is_newer_than_its_kind(path)) else Origin.USERS


def _is_newer_than_its_kind(path: Path) -> bool:
    """Whether a file is much newer than all others of its format, and so was edited after the report."""
    others = [each.stat().st_mtime for each in path.parent.glob(f"*{path.suffix}") if each != path and each.is_file()]
    return bool(others) and path.stat().st_mtime > max(others) + _LONGEST_GAP_S


def _is_written_from_record(table: Path) -> bool:
    """Whether the CSV file says exactly what the results.json beside it says, in the columns of any version."""
    try:
        text = table.read_text("utf-8")
        record = json.loads(table.with_name(RECORD).read_bytes())
        rows = [row | {PARTIAL: record.get(PARTIAL)} for row in record[TABLES[table.name]]]
        columns = list(map(unguard, next(csv.reader(io.StringIO(text)))))
        stated = {name for row in record["rows"][:1] for name in row} - {"tools", "inputs", "constants"}
        known = {name for row in [*record["rows"], *rows] for name in row} | set(TRIAL_COLUMNS)
        has_our_columns = stated <= set(columns) <= known if record["rows"] else columns[:2] == ["design", "target"]
        return has_our_columns and to_csv(rows, columns) == text
    except (OSError, ValueError, LookupError, TypeError, AttributeError, StopIteration, csv.Error):
        return False
