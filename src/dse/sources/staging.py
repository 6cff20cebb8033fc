"""Gathering a design's files under plain relative names, so that no user's path reaches a tool or a cache key."""

import codecs
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from dse.model.design import Sources, Value
from dse.sources.file_lists import HEADERS, FileSet
from dse.sources.literals import unquoted
from dse.sources.scanning import only_macros, packages_first, without_comments
from dse.sources.templating import Templates

_LITERAL = re.compile(r'(?:(`include)\s*|(\$readmem[hb])\s*\(\s*)?"([^"\\\n]+)"')
_PLAIN_PATH = re.compile(r"(?:\./)?(?:\w[\w.-]*/)*\w[\w.-]*\.\w+", re.ASCII)
# A memory file under one of these names would collide with a file of dse's own.
_RESERVED = re.compile(
    r"(?:\./)?(?:(?:tmp|hdl|include|obj_dir)/.*|(?:ports|output|check)\.txt|.*\.(?:il|ys|json|log|f))"
)


@lru_cache(maxsize=1024)
def _literals(text: str) -> list[re.Match[str]]:
    return list(_LITERAL.finditer(without_comments(text))) if '"' in text else []


@lru_cache(maxsize=1024)
def _compiles_twice(text: str) -> bool:
    return only_macros(text) or bool(re.match(r"\s*`ifndef\s+(\w+)\s+`define\s+\1\b", without_comments(text)))


class Stager:
    """For one architecture. Each file is read once, however many designs use it."""

    def __init__(self, files: FileSet, folder: Path, prefix: str = "", compiled: Collection[Path] = ()) -> None:
        """`compiled` are sources that the tool has read before these, and must not read again through an include."""
        self.files, self.folder, self.prefix, self.compiled = files, folder, prefix, compiled
        self.templates = Templates(folder)
        self.read: Callable[[Path], bytes] = cache(Path.read_bytes)
        # Latin-1 maps bytes to characters one to one, so HDL in any encoding passes through unchanged.
        self.text: Callable[[Path], str] = cache(
            lambda path: self.read(path).removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n").decode("latin-1")
        )
        self.encode: Callable[[str], bytes] = cache(lambda text: text.encode("latin-1"))
        self.locate: Callable[[str, Path], Path | None] = cache(self._locate)
        self.order: Callable[[tuple[str, ...]], list[int]] = cache(packages_first)
        self.headers = [
            p for d in dict.fromkeys(files.include_dirs) for p in sorted(d.glob("*")) if p.suffix in HEADERS
        ]

    def _locate(self, name: str, beside: Path) -> Path | None:
        try:
            candidates = [folder / name for folder in (beside, *self.files.include_dirs, self.folder)]
            return next((path.resolve() for path in candidates if path.is_file() or _template(path).is_file()), None)
        except OSError:  # a long message is no file name
            return None

    def stage(self, variables: Mapping[str, Any], parameters: Mapping[str, Value]) -> tuple[Sources, dict[str, Value]]:
        """The sources, and the parameters with any file that they name renamed to match."""
        staging = _Staging(self, variables)
        texts = self._units(staging)
        paths = list(texts)
        units = tuple(staging.add(paths[index], "hdl") for index in self.order(tuple(texts.values())))
        if any(re.search(r"`include\s*`", text) for text in texts.values()):  # the name is in a macro
            for header in self.headers:
                staging.add(header, "include")
        for path in self.files.data:
            beside = [path.relative_to(self.folder).as_posix()] if path.is_relative_to(self.folder) else []
            staging.files |= dict.fromkeys([path.name, *beside], self.read(path))
        folders = [self.folder, *(path.parent for path in paths)]
        bound = {
            name: staged
            for name, value in parameters.items()
            if isinstance(value, str) and "." in value
            if (staged := staging.data(unquoted(value), folders)) != unquoted(value)
        }
        return Sources(units, staging.files), {**parameters, **bound}

    def _units(self, staging: "_Staging") -> dict[Path, str]:
        """A glob also catches files that others include. A listed header that none includes holds global macros."""
        texts = {path: staging.text(path) for path in (*self.files.headers, *self.files.sources)}
        included = {
            self.locate(match[3], path.parent) for path, text in texts.items() for match in _literals(text) if match[1]
        }

        def is_unit(path: Path, text: str) -> bool:
            if path in self.files.headers:
                return path not in included and only_macros(text)
            return path not in included or _compiles_twice(text)

        return {path: text for path, text in texts.items() if text.strip() and is_unit(path, text)}


class _Staging:
    def __init__(self, stager: Stager, variables: Mapping[str, Any]) -> None:
        self.stager, self.variables = stager, variables
        self.files: dict[str, bytes] = {}
        self.names: dict[tuple[Path, str], str] = {}
        self.text: Callable[[Path], str] = cache(self._text)

    def _text(self, path: Path) -> str:
        if path.suffix != ".j2" and path.is_file():
            return self.stager.text(path)
        rendered = self.stager.templates.render(path if path.suffix == ".j2" else _template(path), self.variables)
        return rendered.encode().decode("latin-1")

    def _free_name(self, folder: str, path: Path) -> str:
        plain = Path(re.sub(r"[^\w.]", "_", path.name.removesuffix(".j2"), flags=re.ASCII))
        names = (
            f"{folder}/{self.stager.prefix}{plain.stem}{n or ''}{plain.suffix.lower()}"
            for n in range(len(self.files) + 1)
        )
        return next(name for name in names if name not in self.files)

    def add(self, path: Path, folder: str) -> str:
        if (path, folder) not in self.names:
            name = self.names[path, folder] = self._free_name(folder, path)
            self.files[name] = b""
            text = self.text(path)
            if path in self.stager.compiled and not _compiles_twice(text):
                text = ""
            for match in reversed(_literals(text)):
                literal = match[3].encode("latin-1").decode(errors="replace")
                if match[1] and (header := self.stager.locate(literal, path.parent)):
                    staged = self.add(header, "include").removeprefix("include/")
                else:
                    staged = self.data(literal, [path.parent]) if match[2] or "." in literal else literal
                if staged != literal:
                    text = text[: match.start(3)] + staged + text[match.end(3) :]
            self.files[name] = self.stager.encode(text)
        return self.names[path, folder]

    def data(self, name: str, folders: Sequence[Path]) -> str:
        """If the string names a file, take that file along. Returns the name under which the tools find it."""
        path = next(filter(None, (self.stager.locate(name, folder) for folder in folders)), None)
        if path is None or not path.is_file() or path.suffix == ".vcd":
            return name
        content = self.stager.read(path).removeprefix(codecs.BOM_UTF8)
        if not _PLAIN_PATH.fullmatch(name) or _RESERVED.fullmatch(name) or self.files.get(name, content) != content:
            name = self._free_name("hdl", path)
        self.files[name] = content
        return name


def _template(path: Path) -> Path:
    return path.with_name(f"{path.name}.j2")
