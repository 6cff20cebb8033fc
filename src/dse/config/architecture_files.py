"""Finding and reading the files that an architecture's keys name."""

import os
import runpy
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from dse.config import schema
from dse.config.declared import Declared
from dse.config.document import Place
from dse.errors import InputError
from dse.sources.file_lists import add_source
from dse.sources.file_set import FileOptions, FileSet, is_vhdl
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
    macros: dict[str, bytes]


def read_files(declared: Declared) -> ArchitectureFiles:
    keys = declared.keys
    if keys.model and keys.testbench:
        raise declared.error(("testbench",), "give either `model` or `testbench`")
    if keys.clock and keys.clocks and keys.clock != keys.clocks[0].port:
        raise declared.error(("clocks",), f"`clock` is {keys.clock}: list that port first here, or leave `clock` out")
    files = _file_set(declared, ("sources",), keys.sources)
    _add_libraries(declared, files)
    top = keys.top or files.top
    if not top:
        raise declared.error((), "the key 'top' is required")
    return ArchitectureFiles(
        top=top,
        design=Stager(files, declared.where("sources").folder),
        bench=_bench_stager(declared, keys.testbench, files) if keys.testbench else None,
        helpers=_helpers(declared, keys.helpers) if keys.helpers else {},
        model=_model_files(declared, keys.model) if keys.model else None,
        macros={name: declared.find(("macros", name), path)[0].read_bytes() for name, path in keys.macros.items()},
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


def _add_libraries(declared: Declared, files: FileSet) -> None:
    for library, patterns in declared.keys.libraries.items():
        for path in declared.find(("libraries", library), *patterns):
            if not is_vhdl(path):
                raise declared.error(("libraries", library), f"{path} is not VHDL")
            files.sources[path] = FileOptions(library.lower())


def _bench_stager(declared: Declared, bench: schema.Testbench, design: FileSet) -> Stager:
    place = ("testbench", "sources")
    files = _file_set(declared, place, bench.sources)
    files.sources = {path: options for path, options in files.sources.items() if path not in design.sources}
    if not files.sources:
        raise declared.error(place, "these files are also under `sources`: take them out there")
    if any(map(is_vhdl, files.sources)):
        raise declared.error(place, "a test bench must be Verilog, also for a VHDL design")
    files.copies = design.copies | files.copies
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
    """The files keep their folders. Each is also found by its bare name beside the model, unless that is taken."""
    if model.protocol:
        return _known_answer_files(declared, model.vectors or "")
    file = declared.find(("model", "file"), model.file)[0]
    vectors = declared.find(("model", "vectors"), model.vectors)[:1] if model.vectors else []
    paths = [file, *vectors]
    for path in declared.find(("model", "files"), *model.files):
        paths += _files_below(path) if path.is_dir() else [path]
    config_folder = declared.where("model").folder
    own = [path for path in paths if path.is_relative_to(config_folder) or path.is_relative_to(file.parent)]
    root = Path(os.path.commonpath([path.parent for path in own]))
    beside = file.parent.relative_to(root)

    counts = Counter(path.name for path in set(paths))

    def name_of(path: Path) -> str:
        if path in own:
            return path.relative_to(root).as_posix()
        return (beside / _from_elsewhere(path, is_unique=counts[path.name] == 1)).as_posix()

    contents = {name_of(path): path.read_bytes() for path in paths}
    for path in paths:
        if counts[path.name] == 1 and path.name != "__init__.py":
            contents.setdefault((beside / path.name).as_posix(), contents[name_of(path)])
    return ModelFiles(contents, name_of(file), name_of(vectors[0]) if vectors else None)


def _known_answer_files(declared: Declared, pattern: str) -> ModelFiles:
    """The files of a ready driver, by their paths below the folder that holds them all."""
    paths = []
    for path in declared.find(("model", "vectors"), pattern):
        paths += _files_below(path) if path.is_dir() else [path]
    if not paths:
        raise declared.error(("model", "vectors"), f"{pattern} holds no file")
    root = Path(os.path.commonpath([path.parent for path in paths]))
    return ModelFiles({path.relative_to(root).as_posix(): path.read_bytes() for path in paths}, "", None)


def _from_elsewhere(path: Path, is_unique: bool) -> Path:
    """The name of a file outside the project: with the packages that hold it, or with its folder if that is needed."""
    start = path.parent
    while (start / "__init__.py").is_file() and start != start.parent:
        start = start.parent
    if start == path.parent and not is_unique:
        start = start.parent
    return path.relative_to(start)


def _files_below(folder: Path) -> list[Path]:
    return [path for path in sorted(folder.rglob("[!.]*")) if path.is_file() and "__pycache__" not in path.parts]
