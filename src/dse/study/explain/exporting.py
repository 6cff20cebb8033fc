"""`dse export`: a row's netlist, constraints and reports, with a Makefile that repeats its run."""

import json
import posixpath
from contextlib import suppress
from pathlib import Path

from dse.engine.programs import is_program
from dse.errors import InputError
from dse.flows.netlist_analysis import RunFile
from dse.model.design import Design
from dse.output import Origin, Output
from dse.study.explain.makefile import Makefile, bundled, requirements
from dse.study.explain.rebuilding import Rebuilt
from dse.templating.rendering import script

_ROW = "row.json"
_GROUP = "export"
_SOURCES = "sources"
_LONGEST_WRITING_S = 2


def export_output(out: Path, run_id: str | None, force: bool) -> Output:
    """Refuse, before any tool runs, a folder that holds anything but an unchanged export of this run."""

    def origin(path: Path, content: bytes) -> Origin:
        """An export without a manifest was written in one go, so a later file is an edit.

        The sources, constraints and netlist are the same in every export of a run, so any difference is one too.
        """
        is_fixed = path.parent == out and path.stem in ("constraints", "netlist", "wrapper")
        is_fixed = is_fixed or path.is_relative_to(out / _SOURCES)
        if is_fixed or path.relative_to(out).parts[2:3] == ("hdl",) or _exported_run(out) != run_id:
            return Origin.USERS
        is_later = path.stat().st_mtime > started + _LONGEST_WRITING_S
        return Origin.USERS if is_later else Origin.LOOKS_OURS

    output = Output(out, force, origin)
    started = min((path.stat().st_mtime for path in (out / _ROW, out / "Makefile") if path.is_file()), default=0)
    output.check([])
    is_cut_short = _GROUP in output.listed().values() and not (out / _ROW).exists()
    if out.exists() and any(out.iterdir()) and _exported_run(out) != run_id and not (force or is_cut_short):
        raise InputError(f"{out} is neither an empty folder nor an export of {run_id}. Give another --out, or --force.")
    output.check([name for name, group in output.listed().items() if group == _GROUP])
    return output


def _exported_run(out: Path) -> object:
    with suppress(OSError, ValueError, LookupError, TypeError):
        return json.loads((out / _ROW).read_bytes())["exported_run"]
    return None


def export(rebuilt: Rebuilt, output: Output) -> list[str]:
    """Write the export in place of any earlier one, and return the names of its files."""
    files = _files(rebuilt)
    output.replace_group(files, _GROUP)
    return list(files)


def _sources(design: Design) -> dict[str, str | bytes]:
    """The user's own files, with a list of all that is needed to compile them."""
    sources = design.sources
    about = {
        "top": design.top,
        "files": [{"name": unit, "library": sources.libraries.get(unit, "work")} for unit in sources.units],
        "include_dirs": ["include"] if any(name.startswith("include/") for name in sources.files) else [],
        "parameters": design.parameters,
        "defines": design.defines,
    }
    files = {**sources.files, **(design.hls.files if design.hls else {}), **(design.sdc.files if design.sdc else {})}
    named = {f"{_SOURCES}/{posixpath.normpath(name)}": content for name, content in files.items()}
    return {f"{_SOURCES}.json": json.dumps(about, indent=1) + "\n", **named}


def _files(rebuilt: Rebuilt) -> dict[str, str | bytes]:
    row, toolbox = rebuilt.row, rebuilt.engine.toolbox
    delivered = rebuilt.run(rebuilt.flow.deliverables(rebuilt.completed, rebuilt.implementation))
    results = {name: file for name, file in delivered.items() if isinstance(file, RunFile) and file.is_output}
    makefile = Makefile(rebuilt.completed.recording, results, toolbox)

    programs = bundled(word for tool in makefile.tools for word in toolbox[tool].argv if is_program(word))
    packages = [spec.package for spec in toolbox.specs_of(makefile.tools) if spec.package]
    about = {"exported_run": row.run_id, "differences": rebuilt.differences, **row.to_json()}
    title = " ".join(f"{row.design} on {row.target}, {row.constraint}".split())
    readme = script(
        "study/explain/scripts/README.md",
        run_id=row.run_id,
        title=title,
        differences=rebuilt.differences,
        tools=row.tools,
    )
    return {
        _ROW: json.dumps(about, indent=1) + "\n",
        **{name: file if isinstance(file, str) else file.content for name, file in delivered.items()},
        "README.md": readme,
        "Makefile": makefile.text(str(row.run_id)),
        "requirements.txt": requirements(programs.values(), packages),
        **_sources(rebuilt.design),
        **makefile.given_files(),
        **{f"programs/{name}": source for name, source in programs.items()},
    }
