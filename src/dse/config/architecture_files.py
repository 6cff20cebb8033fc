"""Finding and reading the files that an architecture's keys name."""

import runpy
from dataclasses import dataclass
from pathlib import Path

from dse.config import schema
from dse.config.declared import Declared
from dse.config.document import Place
from dse.errors import InputError
from dse.sources.file_lists import add_source
from dse.sources.file_set import FileSet, is_vhdl
from dse.sources.staging import Stager


@dataclass(frozen=True)
class ModelFiles:
    contents: dict[str, bytes]
    """By their names in the run's folder."""
    file: str
    vectors: str | None


@dataclass(frozen=True)
class ArchitectureFiles:
    """What all the designs of an architecture share."""

    top: str
    design: Stager
    bench: Stager | None
    helpers: dict[str, object]
    model: ModelFiles | None


def read_files(declared: Declared) -> ArchitectureFiles:
    keys = declared.keys
    if keys.model and keys.testbench:
        raise declared.error(("testbench",), "give either `model` or `testbench`")
    files = _file_set(declared, ("sources",), keys.sources)
    top = keys.top or files.top
    if not top:
        raise declared.error((), "the key 'top' is required")
    if len(set(map(is_vhdl, files.sources))) > 1:
        raise declared.error(("sources",), "VHDL and Verilog cannot be mixed in one design")
    return ArchitectureFiles(
        top=top,
        design=Stager(files, declared.where("sources").folder),
        bench=_bench_stager(declared, keys.testbench, files) if keys.testbench else None,
        helpers=_helpers(declared, keys.helpers) if keys.helpers else {},
        model=_model_files(declared, keys.model) if keys.model else None,
    )


def _file_set(declared: Declared, place: Place, patterns: list[str]) -> FileSet:
    keys = declared.keys
    files = FileSet(
        include_dirs=declared.find(("include_dirs",), *keys.include_dirs), data=declared.find(("data",), *keys.data)
    )
    for path in declared.find(place, *patterns):
        try:
            add_source(files, path, keys.core_target)
        except InputError as error:
            raise declared.error(place, error) from None
    if not files.sources:
        raise declared.error(place, "no HDL is listed under `sources`")
    return files


def _bench_stager(declared: Declared, bench: schema.Testbench, design: FileSet) -> Stager:
    place = ("testbench", "sources")
    files = _file_set(declared, place, bench.sources)
    files.sources = {path: options for path, options in files.sources.items() if path not in design.sources}
    if not files.sources:
        raise declared.error(place, "these files are also under `sources`: take them out there")
    if any(map(is_vhdl, files.sources)):
        raise declared.error(place, "a test bench must be Verilog, also for a VHDL design")
    files.include_dirs += design.include_dirs
    files.include_dirs += [path.parent for path in design.sources]
    return Stager(files, declared.where("testbench").folder, "tb_", design.sources)


def _helpers(declared: Declared, pattern: str) -> dict[str, object]:
    """The public names of the user's Python file."""
    path = declared.find(("helpers",), pattern)[0]
    try:
        names = runpy.run_path(str(path))
    except Exception as error:  # the user's code can raise anything
        raise declared.error(("helpers",), f"{path}: {type(error).__name__}: {error}") from error
    return {name: value for name, value in names.items() if not name.startswith("_")}


def _model_files(declared: Declared, model: schema.Model) -> ModelFiles:
    paths = declared.find(("model", "file"), model.file)
    if model.vectors:
        paths += declared.find(("model", "vectors"), model.vectors)
    paths += declared.find(("model", "files"), *model.files)
    contents = {path.name: path.read_bytes() for path in paths}
    return ModelFiles(contents, Path(model.file).name, model.vectors and Path(model.vectors).name)
