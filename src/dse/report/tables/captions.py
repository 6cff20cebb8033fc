"""What a table's figures were measured on, in words for a paper's caption."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from dse.analysis.findings import Findings
from dse.analysis.load.table_row import having
from dse.analysis.metrics import OF_POWER, listed
from dse.analysis.power_kinds import power_kind
from dse.report.names import short_names

_MOST_NAMED = 5
_STAGES = {"synthesis": "after synthesis without wires", "routed": "after place and route"}
_TOOLS = {"yosys": "Yosys", "sta": "OpenSTA", "orfs": "OpenROAD", "vivado": "Vivado", "bambu": "Bambu", "ghdl": "GHDL"}
_ONLY_CHECK = ("iverilog", "vvp", "verilator", "cc", "c++", "cocotb")
"""The tools that check a design and make none of its figures."""
_VERSION = re.compile(r"\d+\.\d+(?:\.\d+)?")
_CLOCKS = {"own fmax": "each design's own fmax", "own clock": "each row's own power clock"}


def conditions(found: Findings) -> str:
    """A sentence that names the library or device, the stage, and the tools that made the figures."""
    group, platform = found.group, found.platform
    parts = [platform.device.removeprefix(f"family {group.target}, ")] if platform and platform.device else []
    if stages := sorted({row.stage for row in group.rows.values() if row.stage}):
        parts.append(" or ".join(_STAGES.get(stage, stage) for stage in stages))
    versions: dict[str, set[str]] = defaultdict(set)
    for tool, version in dict.fromkeys(item for row in group.rows.values() for item in row.tools.items()):
        if tool not in _ONLY_CHECK:
            name = "nextpnr" if tool.startswith("nextpnr") else tool.partition(":")[0]
            versions[_TOOLS.get(name, name)].update(_VERSION.findall(version)[:1])
    if versions:
        parts.append(
            "with " + listed([f"{tool} {' or '.join(sorted(each))}".strip() for tool, each in versions.items()])
        )
    elif platform:
        parts.append(f"flow {platform.flow}")
    sentence = ", ".join(parts)
    return sentence and f"{sentence[0].upper()}{sentence[1:]}."


def footnote(found: Findings, labels: Iterable[str], metrics: Sequence[str]) -> str:
    """What qualifies these rows' figures on these metrics, and which of the rows it bears on."""
    labels = sorted(set(labels))
    by_meaning: dict[str, dict[str, str]] = defaultdict(dict)
    for label in labels:
        for each in found.qualified.of(label, metrics):
            by_meaning[each.meaning][label] = each.text
    return " ".join(f"{meaning.removesuffix('.')} ({_whose(rows, labels)})." for meaning, rows in by_meaning.items())


def _whose(text_by_label: Mapping[str, str], labels: Sequence[str]) -> str:
    """The rows that have one kind of qualifier, with its text where that holds a count."""

    def counted(name: str, text: str) -> str:
        return f"{name}: {text}" if text[0].isdigit() else name

    distinct = set(text_by_label.values())
    if len(text_by_label) == len(labels) > len(distinct) == 1:
        return counted("every row", distinct.pop())
    names = short_names([*list(text_by_label)[:_MOST_NAMED], *labels[:_MOST_NAMED]])
    return listed([counted(names.get(label, label), text) for label, text in text_by_label.items()], _MOST_NAMED)


def power_method(found: Findings) -> str:
    """A sentence with the method and the clock of the ranked power figures, if there are any."""
    group = found.group
    if not group.first_of(*OF_POWER):
        return ""
    clock = _CLOCKS.get(group.power_clock or "", group.power_clock) or "no stated clock"
    glitches = ", so without glitches" if group.power.lacks_glitches else ""
    return f"Power is {group.power}{glitches}, at {clock}."


def power_cautions(found: Findings) -> Iterator[str]:
    group = found.group
    if factors := [row.power_error_factor for row in group.rows.values() if row.power_error_factor]:
        yield f"The power model is good for ranking within a family, and was tested to {max(factors):g}x on boards."
    if any(power_kind(row) != group.power for row in having(group.stated, "power_mw").values() if not row.is_quoted):
        yield "Power that was found in another way is left out."


def power_setting(found: Findings) -> str:
    return " ".join([power_method(found), *power_cautions(found)]).strip()
