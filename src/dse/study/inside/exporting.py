"""`dse export`: a row's netlist, constraints and reports, with a Makefile that repeats its run."""

import json
import shutil
from contextlib import suppress
from pathlib import Path

from dse.engine.programs import is_program
from dse.errors import InputError
from dse.files import write_atomically
from dse.flows.inside import RunFile
from dse.sources.templating import script
from dse.study.inside.makefile import Makefile
from dse.study.inside.programs import bundled, requirements
from dse.study.inside.rebuilding import Rebuilt

_ROW = "row.json"
_FOLDERS = ("steps", "programs", "reports", "work", "rerun")


def check_folder(out: Path, run_id: str | None) -> None:
    """Refuse, before any tool runs, a folder that holds anything but an export of this run."""
    if not out.exists() or (out.is_dir() and not any(out.iterdir())):
        return
    with suppress(OSError, ValueError, LookupError, TypeError):
        if json.loads((out / _ROW).read_bytes())["exported_run"] == run_id:
            return
    raise InputError(f"{out} is neither an empty folder nor an export of {run_id}. Give another --out.")


def export(rebuilt: Rebuilt, out: Path) -> list[str]:
    """Write the export in place of any earlier one, and return the names of its files."""
    files = _files(rebuilt)
    for folder in _FOLDERS:
        shutil.rmtree(out / folder, ignore_errors=True)
    for name, content in files.items():
        write_atomically(out / name, content)
    return list(files)


def _files(rebuilt: Rebuilt) -> dict[str, str | bytes]:
    row, toolbox = rebuilt.row, rebuilt.engine.toolbox
    delivered = rebuilt.run(rebuilt.flow.deliverables(rebuilt.finished, rebuilt.implementation))
    results = {name: file for name, file in delivered.items() if isinstance(file, RunFile) and file.is_output}
    makefile = Makefile(rebuilt.finished.recording, results, toolbox)

    programs = bundled(word for tool in makefile.tools for word in toolbox[tool].argv if is_program(word))
    packages = [spec.package for spec in toolbox.specs_of(makefile.tools) if spec.package]
    about = {"exported_run": row.run_id, "differences": rebuilt.differences, **row.to_json()}
    title = " ".join(f"{row.design} on {row.target}, {row.constraint}".split())
    readme = script(
        "study/inside/scripts/README.md",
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
        **makefile.given_files(),
        **{f"programs/{name}": source for name, source in programs.items()},
    }
