"""A first config for the user's HDL."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import yaml

from dse.engine.engine import Engine
from dse.engine.event_loop import run_to_end
from dse.engine.plan import Failure
from dse.errors import InputError, suggestion
from dse.model.design import Design
from dse.sources import structure
from dse.sources.elaboration import survey_design
from dse.sources.file_lists import add_source, find
from dse.sources.file_set import HEADERS, LANGUAGES, FileSet, is_vhdl
from dse.sources.hierarchy import Module
from dse.sources.resets import find_reset
from dse.sources.staging import Stager

MAX_PARAMETERS_SHOWN = 12
_BENCH_NAME = re.compile(r"^tb(_|$)|_tb$|testbench|^test_|_test$", re.IGNORECASE)
_LAST_LINES = (
    "targets:",
    "  - {name: osu018, optional: true}  # ASIC; skipped where its tools are missing",
    "  - ecp5  # FPGA",
    "# constraints: {frequency: [50 MHz, 100 MHz]}  # without this, a short search for the highest frequency",
)


@dataclass(frozen=True)
class _Clocking:
    """What the elaborated circuit shows."""

    clocks: list[str]
    clock: str | None
    """The first of them that is an input."""
    reset: str | None
    reset_active: str


def starter_config(
    patterns: Sequence[str], top: str | None, include_dirs: Sequence[Path], folder: Path, engine: Engine
) -> tuple[str, list[str]]:
    """The text of a config to be saved in `folder`, and things to tell the user."""
    given, include_dirs = _gather(patterns, include_dirs)
    files = FileSet(include_dirs=list(include_dirs))
    for path in given:
        add_source(files, path)
    staged = Stager(files, folder).stage({}, {}, files.defines)
    modules = structure.modules(staged.sources, defines=staged.defines)
    if not modules:
        raise InputError(f"found no module or entity in {', '.join(patterns)}")
    top, other_tops = _choose_top(modules, top or files.top)
    benches = _benches(modules, top, staged.origins, given)
    for path in benches:
        files.sources.pop(path, None)
    clocking = _clocking(files, folder, top, engine)

    lines = ["architectures:", f"  - name: {_yaml(top)}"]
    lines.append(f"    sources: {_yaml_paths([path for path in given if path not in benches], folder)}")
    if include_dirs:
        lines.append(f"    include_dirs: {_yaml_paths(include_dirs, folder)}")
    lines.append(f"    top: {_yaml(top)}")
    lines += _clocking_lines(clocking)
    lines += _parameter_lines(modules[top])
    lines += ["    # bits: 32    # per operation, for throughput", "    # cycles: 1"]
    lines += [_bench_line(benches, folder), *_LAST_LINES]

    notes = []
    if other_tops:
        notes.append(f"Chose the top {top}. For another ({', '.join(other_tops[:8])}), give --top.")
    if len(clocking.clocks) > 1:
        notes.append(f"{top} has several clocks ({', '.join(clocking.clocks[:6])}), which `dse sweep` will refuse.")
    return "\n".join(lines) + "\n", notes


def _gather(patterns: Sequence[str], include_dirs: Sequence[Path]) -> tuple[list[Path], list[Path]]:
    """The sources and the include folders. A folder stands for the HDL in and below it."""
    sources = []
    folders = [folder.resolve() for folder in include_dirs]
    for pattern in patterns:
        for path in find(pattern, Path.cwd()):
            if path.is_dir():
                below = sorted(path.glob("**/[!.]*"))
                sources += [file for file in below if file.suffix.lower() in LANGUAGES]
                folders += [file.parent for file in below if file.suffix.lower() in HEADERS]
            else:
                sources.append(path)
    return sources, folders


def _choose_top(modules: dict[str, Module], named: str | None) -> tuple[str, list[str]]:
    """The top module, and the others that could be. It is the one with ports that holds the most of the rest."""
    if named:
        if named not in modules:
            raise InputError(f"the sources have no module '{named}'. {suggestion(named, modules)}")
        return named, []
    with_ports = {name: module for name, module in modules.items() if module.ports}
    designs = {name: module for name, module in with_ports.items() if not _BENCH_NAME.search(name)} or with_ports
    children = {name: {instance.module for instance in module.instances} - {name} for name, module in designs.items()}
    instantiated = set().union(*children.values())
    roots = [name for name in designs if name not in instantiated]
    if not roots:
        raise InputError("the sources hold no top module with ports. Name it with --top.")
    roots.sort(key=lambda name: -_count_below(name, children))
    return roots[0], roots[1:]


def _count_below(top: str, children: dict[str, set[str]]) -> int:
    seen = set()
    waiting = [top]
    while waiting:
        for child in children[waiting.pop()]:
            if child in children and child not in seen:
                seen.add(child)
                waiting.append(child)
    return len(seen)


def _benches(modules: dict[str, Module], top: str, origins: dict[str, Path], given: list[Path]) -> dict[Path, str]:
    """By their files, the modules without ports that instantiate the top."""
    benches: dict[Path, str] = {}
    for module in modules.values():
        if not module.ports and module.instances_of(top):
            path = origins[module.file]
            if path in given and path != origins[modules[top].file]:
                benches.setdefault(path, module.name)
    return benches


def _clocking(files: FileSet, folder: Path, top: str, engine: Engine) -> _Clocking:
    staged = Stager(files, folder).stage({}, files.parameters, files.defines)
    design = Design(top, top, staged.sources, top, parameters=staged.parameters, defines=staged.defines)
    try:
        about = run_to_end(engine.drive(survey_design(design)))
    except Failure as failure:
        raise InputError(f"{top} cannot be elaborated: {failure}") from failure
    inputs = about.port_names("input")
    clocks = [*about.rising_clocks, *about.falling_clocks]
    clock = next((name for name in clocks if name in inputs), None)
    reset, active = find_reset(about)
    return _Clocking(sorted(set(clocks)), clock, reset, active)


def _clocking_lines(clocking: _Clocking) -> list[str]:
    if not clocking.clock:
        return ["    # No clock: the logic is combinational."]
    lines = [f"    clock: {_yaml(clocking.clock)}"]
    if clocking.reset:
        lines += [f"    reset: {_yaml(clocking.reset)}", f"    reset_active: {clocking.reset_active}"]
    return lines


def _parameter_lines(top: Module) -> list[str]:
    if not top.parameters:
        return []
    lines = ["    parameters:  # remove a # to set one; a list such as [8, 16] is swept"]
    for name, parameter in list(top.parameters.items())[:MAX_PARAMETERS_SHOWN]:
        lines.append(f"      # {name}: {parameter.default}")
    if len(top.parameters) > MAX_PARAMETERS_SHOWN:
        lines.append(f"      # and {len(top.parameters) - MAX_PARAMETERS_SHOWN} more")
    return lines


def _bench_line(benches: dict[Path, str], folder: Path) -> str:
    for path, name in benches.items():
        if not is_vhdl(path):
            return f"    testbench: {{sources: {_yaml_paths([path], folder)}, top: {_yaml(name)}}}"
    return "    # testbench: {sources: [tb.v], top: tb}  # verifies each design, and gives simulated power"


def _yaml(text: str) -> str:
    """Text on one line, quoted wherever YAML might take it for anything else."""
    if re.fullmatch(r"[A-Za-z_.][\w./-]*", text) and isinstance(yaml.safe_load(text), str):
        return text
    return yaml.safe_dump(text, default_style='"', width=10**6, allow_unicode=True).strip()


def _yaml_paths(paths: Sequence[Path], folder: Path) -> str:
    names = [_yaml(os.path.relpath(path, folder)) for path in dict.fromkeys(paths)]
    return f"[{', '.join(names)}]"
