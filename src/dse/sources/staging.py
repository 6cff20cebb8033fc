"""Gathering a design's files under plain relative names, so that no user's path reaches a tool or a cache key."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from dse.model.design import Sources, Value
from dse.sources.file_set import FileSet, is_vhdl
from dse.sources.literals import unquoted
from dse.sources.ordering import compile_order
from dse.sources.scanning import SourceText
from dse.sources.source_text import String
from dse.sources.templating import Templates
from dse.sources.user_files import UserFiles

_PLAIN_PATH = re.compile(r"(?:\./)?(?:\w[\w.-]*/)*\w[\w.-]*\.\w+", re.ASCII)
# A memory file under one of these names would collide with a file of dse's own.
_RESERVED = re.compile(
    r"(?:\./)?(?:(?:tmp|hdl|include|obj_dir)/.*|(?:ports|output|check)\.txt|.*\.(?:il|ys|json|log|f))"
)


@dataclass(frozen=True)
class Staged:
    sources: Sources
    parameters: dict[str, Value]
    """With any file that they name renamed to match the sources."""
    origins: dict[str, Path]
    """Where each unit and each included file came from."""
    texts: list[SourceText]
    """Of those files, before any name in them was changed."""


class Stager:
    """Stages the designs of one architecture. It keeps the files that it has read, but nothing that it rendered."""

    def __init__(self, files: FileSet, folder: Path, prefix: str = "", compiled: Collection[Path] = ()) -> None:
        """`compiled` are sources that the tool has read before these, and must not read again through an include."""
        self.files = files
        self.folder = folder
        self.prefix = prefix
        self.compiled = compiled
        self.templates = Templates(folder)
        self.disk = UserFiles(files.include_dirs, folder)

    def stage(self, variables: Mapping[str, object], parameters: Mapping[str, Value]) -> Staged:
        return _Staging(self, variables).run(parameters)


class _Staging:
    """The files of one design, as they are gathered."""

    def __init__(self, stager: Stager, variables: Mapping[str, object]) -> None:
        self.stager = stager
        self.disk = stager.disk
        self.variables = variables
        self.files: dict[str, bytes] = {}
        self.names: dict[tuple[Path, str], str] = {}
        self.texts: dict[Path, SourceText] = {}
        self.last_numbers: dict[str, int] = {}

    def run(self, parameters: Mapping[str, Value]) -> Staged:
        paths = self._units()
        texts = [self._text(path) for path in paths]
        units = tuple(self._add(paths[index], "hdl") for index in compile_order(texts))
        if any(text.includes_by_macro for text in texts):
            for header in self.disk.headers():
                self._add(header, "include")
        self._add_listed_data()
        folders = list(dict.fromkeys([self.stager.folder, *(path.parent for path in paths)]))
        renamed = {name: self._parameter(value, folders) for name, value in parameters.items()}
        origins = {name: path for (path, _), name in self.names.items()}
        return Staged(Sources(units, self.files), renamed, origins, list(self.texts.values()))

    def _text(self, path: Path) -> SourceText:
        if path not in self.texts:
            template = self.disk.template_for(path)
            if template:
                rendered = self.stager.templates.render(template, self.variables)
                self.texts[path] = SourceText(rendered.encode(), is_vhdl(path))
            else:
                self.texts[path] = self.disk.text(path)
        return self.texts[path]

    def _units(self) -> list[Path]:
        """The files to compile.

        A glob also catches files that others include. A listed header that none includes holds global macros.
        """
        files = self.stager.files
        included = set()
        for path in (*files.headers, *files.sources):
            for string in self._text(path).strings:
                if string.use == "include":
                    included.add(self.disk.locate(_file_name(string), path.parent))
        headers = [path for path in files.headers if path not in included and self._text(path).scan.only_macros]
        sources = [path for path in files.sources if path not in included or self._text(path).compiles_twice]
        return [path for path in dict.fromkeys([*headers, *sources]) if self._text(path).content.strip()]

    def _free_name(self, folder: str, path: Path) -> str:
        """A plain name like that of `path`, with a number where it is taken."""
        plain = Path(re.sub(r"[^\w.]", "_", path.name.removesuffix(".j2"), flags=re.ASCII))
        stem = f"{folder}/{self.stager.prefix}{plain.stem}"
        suffix = plain.suffix.lower()
        number = self.last_numbers.get(stem + suffix, 0)
        while (name := f"{stem}{number or ''}{suffix}") in self.files:
            number += 1
        self.last_numbers[stem + suffix] = number
        return name

    def _add(self, path: Path, folder: str) -> str:
        """Take HDL along, with every file that it names. Returns its staged name."""
        if (path, folder) in self.names:
            return self.names[path, folder]
        name = self._free_name(folder, path)
        self.names[path, folder] = name
        self.files[name] = b""  # holds the name while the files that it includes are added
        text = self._text(path)
        if path not in self.stager.compiled or text.compiles_twice:
            self.files[name] = self._with_staged_names(text, path.parent)
        return name

    def _with_staged_names(self, text: SourceText, folder: Path) -> bytes:
        pieces = []
        end = len(text.content)
        for string in reversed(text.strings):
            staged = self._staged_name(string, folder)
            if staged != _file_name(string):
                pieces += [text.content[string.end : end], staged.encode()]
                end = string.start
        if not pieces:
            return text.content
        return text.content[:end] + b"".join(reversed(pieces))

    def _staged_name(self, string: String, folder: Path) -> str:
        """What the string must become for the tools to find the file that it names, if it names one."""
        name = _file_name(string)
        if string.use == "include" and (header := self.disk.locate(name, folder)):
            return self._add(header, "include").removeprefix("include/")
        if string.use == "file" or "." in name:
            return self._add_data(name, [folder])
        return name

    def _add_data(self, name: str, folders: Sequence[Path]) -> str:
        """If the string names a file, take that file along. Returns the name under which the tools find it."""
        path = next(filter(None, (self.disk.locate(name, folder) for folder in folders)), None)
        if path is None or not path.is_file() or path.suffix == ".vcd":
            return name
        content = self.disk.data(path)
        is_taken = self.files.get(name, content) != content
        if is_taken or not _PLAIN_PATH.fullmatch(name) or _RESERVED.fullmatch(name):
            name = self._free_name("hdl", path)
        self.files[name] = content
        return name

    def _add_listed_data(self) -> None:
        """The files under `data` are found both by their bare names and by their paths from the config."""
        for path in self.stager.files.data:
            self.files[path.name] = self.disk.read(path)
            if path.is_relative_to(self.stager.folder):
                self.files[path.relative_to(self.stager.folder).as_posix()] = self.disk.read(path)

    def _parameter(self, value: Value, folders: Sequence[Path]) -> Value:
        if not isinstance(value, str) or "." not in value:
            return value
        staged = self._add_data(unquoted(value), folders)
        return value if staged == unquoted(value) else staged


def _file_name(string: String) -> str:
    return string.text.encode("latin-1").decode(errors="replace")
