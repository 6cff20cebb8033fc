"""A first config for the user's HDL."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

import yaml

from dse.engine.engine import Engine
from dse.engine.event_loop import run_to_end
from dse.engine.plan import Failure
from dse.errors import InputError, suggestion
from dse.model.design import Design
from dse.sources.elaboration import find_reset, survey
from dse.sources.file_lists import HEADERS, LANGUAGES, FileSet, find
from dse.sources.reading import VHDL_SUFFIXES
from dse.sources.scanning import Module, modules
from dse.sources.staging import Stager

MAX_PARAMETERS_SHOWN = 12
_BENCH_NAME = re.compile(r"^tb(_|$)|_tb$|testbench|^test_|_test$", re.IGNORECASE)


def _top(found: dict[str, Module], named: str | None) -> tuple[str, list[str]]:
    """The top module, and the others that could be. It is the one with ports that holds the most of the rest."""
    if named:
        if named not in found:
            raise InputError(f"the sources have no module '{named}'. {suggestion(named, found)}")
        return named, []
    designs = {name: module for name, module in found.items() if module.has_ports and not _BENCH_NAME.search(name)}
    designs = designs or {name: module for name, module in found.items() if module.has_ports}

    def below(name: str, seen: set[str]) -> set[str]:
        for child in designs[name].mentions & designs.keys() - seen:
            seen.add(child)
            below(child, seen)
        return seen

    roots = [name for name in designs if not any(name in module.mentions for module in designs.values())]
    if not roots:
        raise InputError("the sources hold no top module with ports. Name it with --top.")
    roots.sort(key=lambda name: -len(below(name, set())))
    return roots[0], roots[1:]


def _flow(value: object) -> str:
    """YAML on one line. Text is quoted wherever it might be taken for anything else."""
    if isinstance(value, list):
        return f"[{', '.join(map(_flow, value))}]"
    plain = re.fullmatch(r"[A-Za-z_.][\w./-]*", str(value)) and isinstance(yaml.safe_load(str(value)), str)
    return (
        str(value) if plain else yaml.safe_dump(str(value), default_style='"', width=10**6, allow_unicode=True).strip()
    )


def _gather(patterns: Sequence[str], include_dirs: Sequence[Path]) -> tuple[list[Path], list[Path]]:
    """The sources and the include folders. A folder stands for the HDL in and below it."""
    sources, folders = [], [folder.resolve() for folder in include_dirs]
    for path in (path for pattern in patterns for path in find(pattern, Path.cwd())):
        below = sorted(path.glob("**/[!.]*"))
        sources += [file for file in below if file.suffix.lower() in LANGUAGES] if path.is_dir() else [path]
        folders += [file.parent for file in below if file.suffix.lower() in HEADERS]
    return sources, folders


def starter_config(
    patterns: Sequence[str], top: str | None, include_dirs: Sequence[Path], folder: Path, engine: Engine
) -> tuple[str, list[str]]:
    """The text of a config to be saved in `folder`, and things to tell the user."""
    given, include_dirs = _gather(patterns, include_dirs)
    files = FileSet(include_dirs=list(include_dirs))
    for path in given:
        files.add(path)
    stager = Stager(files, folder)
    found = {
        module.name: (module, path) for path in files.sources for module in modules(stager.text(path), path.suffix)
    }
    if not found:
        raise InputError(f"found no module or entity in {', '.join(patterns)}")
    by_name = {name: module for name, (module, _) in found.items()}
    top, others = _top(by_name, top or files.top)
    notes = [f"Chose the top {top}. For another ({', '.join(others[:8])}), give --top."] if others else []

    benches = {name: path for name, (module, path) in found.items() if not module.has_ports and top in module.mentions}
    bench_files = [path for path in benches.values() if path != found[top][1] and path in given]
    files.sources = [path for path in files.sources if path not in bench_files]
    sources, parameters = stager.stage({}, files.parameters)
    try:
        about = run_to_end(
            engine.drive(survey(Design(top, top, sources, top, parameters=parameters, defines=files.defines)))
        )
    except Failure as failure:
        raise InputError(f"{top} cannot be elaborated: {failure}") from failure
    inputs = [port["name"] for port in about["ports"] if port["direction"] == "input"]
    clocks = [*about["rising_clocks"], *about["falling_clocks"]]
    if len(set(clocks)) > 1:
        notes.append(f"{top} has several clocks ({', '.join(sorted(set(clocks))[:6])}), which `dse sweep` will refuse.")
    clock = next((name for name in clocks if name in inputs), None)
    reset, active = find_reset(about)

    def relative(paths: Sequence[Path]) -> str:
        return _flow([os.path.relpath(path, folder) for path in dict.fromkeys(paths)])

    lines = [
        "architectures:",
        f"  - name: {_flow(top)}",
        f"    sources: {relative([p for p in given if p not in bench_files])}",
    ]
    lines += [f"    include_dirs: {relative(include_dirs)}"] * bool(include_dirs)
    lines += [
        f"    top: {_flow(top)}",
        f"    clock: {_flow(clock)}" if clock else "    # No clock: the logic is combinational.",
    ]
    if clock and reset:
        lines += [f"    reset: {_flow(reset)}", f"    reset_active: {active}"]
    if defaults := list(by_name[top].parameters.items()):
        lines += ["    parameters:  # remove a # to set one; a list such as [8, 16] is swept"]
        lines += [f"      # {name}: {value}" for name, value in defaults[:MAX_PARAMETERS_SHOWN]]
        lines += [f"      # and {len(defaults) - MAX_PARAMETERS_SHOWN} more"] * (len(defaults) > MAX_PARAMETERS_SHOWN)
    lines += ["    # bits: 32    # per operation, for throughput", "    # cycles: 1"]
    if bench_files and not bench_files[0].name.lower().endswith(VHDL_SUFFIXES):
        bench = next(name for name, path in benches.items() if path == bench_files[0])
        lines += [f"    testbench: {{sources: {relative(bench_files[:1])}, top: {_flow(bench)}}}"]
    else:
        lines += ["    # testbench: {sources: [tb.v], top: tb}  # verifies each design, and gives simulated power"]
    lines += [
        "targets:",
        "  - {name: osu018, optional: true}  # ASIC; skipped where its tools are missing",
        "  - ecp5  # FPGA",
    ]
    lines += ["# constraints: {frequency: [50 MHz, 100 MHz]}  # without this, a short search for the highest frequency"]
    return "\n".join(lines) + "\n", notes
