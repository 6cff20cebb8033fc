"""Finds and reads the files that an architecture's keys name."""

import os
import runpy
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from dse.config import schema
from dse.config.bench_files import BenchFiles, read_bench
from dse.config.declared import ChosenVariant, Declared
from dse.config.listed_files import ListedFiles, files_below
from dse.config.sdc_files import read_sdc_files
from dse.hdl.file_set import LANGUAGES, FileOptions, FileSet, is_vhdl
from dse.model.design import Sources
from dse.sources.files.staging import Stager
from dse.sources.generate.c_files import CFiles
from dse.templating.rendering import Templates

_ANSWERS_FOLDER = "known-answers"
"""Where a ready driver finds its known answers if there is a reference model beside them."""


@dataclass(frozen=True)
class ModelFiles:
    contents: dict[str, bytes]
    """The model's files, by their names in the run's folder."""
    file: str
    vectors: str | None


@dataclass(frozen=True)
class ArchitectureFiles:
    """What the designs of an architecture share, if they are of the same variants."""

    top: str
    design: Stager
    bench: BenchFiles | None
    helpers: dict[str, object]
    model: ModelFiles | None
    macros: dict[str, bytes]
    c: CFiles | None
    sdc: Sources | None


def read_files(declared: Declared, variants: list[ChosenVariant], generated: Sequence[Path] = ()) -> ArchitectureFiles:
    keys = declared.keys
    if keys.model and keys.testbench:
        raise declared.error(("testbench",), "give either `model` or `testbench`")
    if keys.clock and keys.clocks and keys.clock != keys.clocks[0].port:
        raise declared.error(("clocks",), f"`clock` is {keys.clock}: list that port first here, or leave `clock` out")
    listed = ListedFiles.of_design(declared, variants)
    files = listed.with_generated(generated).file_set()
    _add_libraries(declared, files)
    if not files.sources and keys.generate:
        raise declared.error(("generate", "outputs"), f"none of them is HDL: expected {', '.join(LANGUAGES)}")
    if not files.sources and not keys.hls:
        raise declared.error(("sources",), "no HDL is listed under `sources`")
    if keys.hls and files.sources and not keys.hls.function:
        raise declared.error(("hls",), "the key 'function' is required where `sources` wrap the C")
    top = listed.top or files.top
    if keys.hls and not files.sources:
        top = top or keys.hls.function
    if not top:
        raise declared.error((), "the key 'top' is required")
    listed.leave_out_unused(files, top)
    if not files.sources and not keys.hls:
        raise declared.error(
            ("top",), f"no file of the Bender package declares '{top}'. Does it need `bender_targets`?"
        )
    return ArchitectureFiles(
        top=top,
        design=Stager(files, declared.where("sources" if keys.sources or not variants else "variants").folder),
        bench=read_bench(keys.testbench, listed, files, top) if keys.testbench else None,
        helpers=read_helpers(declared),
        model=_model_files(declared, keys.model) if keys.model else None,
        macros={name: declared.find(("macros", name), path)[0].read_bytes() for name, path in keys.macros.items()},
        c=_c_files(declared, keys.hls) if keys.hls else None,
        sdc=read_sdc_files(declared),
    )


def _add_libraries(declared: Declared, files: FileSet) -> None:
    for library, patterns in declared.keys.libraries.items():
        for path in declared.find(("libraries", library), *patterns):
            if not is_vhdl(path):
                raise declared.error(("libraries", library), f"{path} is not VHDL")
            files.sources[path] = FileOptions(library.lower())


def read_helpers(declared: Declared) -> dict[str, object]:
    """The public names of the user's Python file, if there is one."""
    if not declared.keys.helpers:
        return {}
    path = declared.find(("helpers",), declared.keys.helpers)[0]
    try:
        names = runpy.run_path(str(path))
    except Exception as error:  # the user's code can raise anything
        raise declared.error(("helpers",), f"{path}: {type(error).__name__}: {error}") from error
    return {name: value for name, value in names.items() if not name.startswith("_")}


def _model_files(declared: Declared, model: schema.Model) -> ModelFiles:
    """Read a model's files. They keep their folders, and a unique one is also found by its name beside the model."""
    if model.protocol and model.vectors:
        answers = _known_answer_files(declared, model.vectors)
        if not model.file:
            return answers
        python = _model_files(declared, model.model_copy(update={"vectors": None}))
        below = {f"{_ANSWERS_FOLDER}/{name}": content for name, content in answers.contents.items()}
        return ModelFiles(python.contents | below, python.file, _ANSWERS_FOLDER)
    file = declared.find(("model", "file"), model.file)[0]
    vectors = declared.find(("model", "vectors"), model.vectors)[:1] if model.vectors else []
    paths = [file, *vectors]
    for path in declared.find(("model", "files"), *model.files):
        paths += files_below(path) if path.is_dir() else [path]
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
        paths += files_below(path) if path.is_dir() else [path]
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


def _c_files(declared: Declared, hls: schema.Hls) -> CFiles:
    return CFiles(
        sources=declared.find(("hls", "sources"), *hls.sources),
        testbench=declared.find(("hls", "testbench"), *hls.testbench),
        include_dirs=declared.find(("hls", "include_dirs"), *hls.include_dirs),
        templates=Templates(declared.where("hls").folder),
    )
