"""What a table's figures were measured on, in words for a paper's caption."""

from collections import defaultdict

from dse.analysis.findings import Findings
from dse.analysis.metrics import OF_POWER, listed
from dse.analysis.table_row import figures

_STAGES = {"synthesis": "after synthesis, without wires", "routed": "after place and route"}
_CLOCKS = {"own fmax": "each design's own fmax", "own clock": "each row's own power clock"}


def setting(found: Findings) -> str:
    """The library or device, the flow with its tools, and the workload."""
    group, platform = found.group, found.platform
    target = f"{group.target} ({platform.device})" if platform and platform.device else group.target
    parts = [f"Target {target}"]
    if platform:
        parts.append(f"flow {platform.flow}")
    if stages := sorted({row.stage for row in group.rows.values() if row.stage}):
        parts.append(" or ".join(_STAGES.get(stage, stage) for stage in stages))
    if group.workload:
        parts.append(f"workload {group.workload}")

    versions: dict[str, set[str]] = defaultdict(set)
    for row in group.rows.values():
        for tool, version in row.tools.items():
            versions[tool].add(version if tool in version else f"{tool} {version}")
    tools = [" or ".join(sorted(each)) for each in versions.values()]
    return f"{', '.join(parts)}." + (f" Tools: {listed(tools, most=20)}." if tools else "")


def power_setting(found: Findings) -> str:
    """The method and the clock of the ranked power figures, if there are any."""
    group = found.group
    if not group.first_of(*OF_POWER):
        return ""
    clock = _CLOCKS.get(group.power_clock or "", group.power_clock) or "no stated clock"
    glitches = ", so without glitches" if group.power.lacks_glitches else ""
    sentence = f"Power is {group.power}{glitches}, at {clock}."
    if len(figures(group.stated, "power_mw")) > len(figures(group.rows, "power_mw")):
        return f"{sentence} Power that was found in another way is left out."
    return sentence
