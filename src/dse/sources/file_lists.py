"""Expanding `sources`: globs, file lists (.f) and FuseSoC cores (.core)."""

import glob
import os
import re
import shlex
from collections import deque
from pathlib import Path

from dse.errors import InputError, suggestion
from dse.files import data_dir
from dse.sources.file_set import FileSet, suffix_of
from dse.sources.literals import IDENTIFIER

BUILT_IN = "dse:"

_BLOCK_COMMENT = re.compile(r"(?<!\S)/\*.*?\*/", re.DOTALL)
_IGNORED_OPTIONS = ("-sv", "-sverilog")
_FILE_OPTIONS = ("-f", "-F", "-v")


def find(pattern: str, folder: Path) -> list[Path]:
    """The files or folders of that name or glob, in order of name. `dse:` names the built-in templates."""
    if pattern.startswith(BUILT_IN):
        pattern = pattern.removeprefix(BUILT_IN)
        folder = data_dir("templates")
    pattern = os.path.expandvars(os.path.expanduser(pattern))  # noqa: PTH111 - Path raises for an unknown user
    path = folder / pattern
    if path.exists():
        return [path.resolve()]
    names = glob.glob(pattern, root_dir=folder, recursive=True)  # noqa: PTH207 - Path.glob takes no absolute path
    if names:
        return sorted((folder / name).resolve() for name in names)
    if unset := re.search(r"\$\{?(\w+)", pattern):
        raise InputError(f"nothing matches '{pattern}': the environment variable {unset[1]} is not set")
    siblings = [sibling.name for sibling in path.parent.glob("*")]
    advice = suggestion(path.name, siblings) if siblings else ""
    raise InputError(f"nothing matches '{pattern}' in {folder.absolute()}. {advice}")


def add_source(files: FileSet, path: Path, core_target: str = "default", within: tuple[Path, ...] = ()) -> None:
    """Add HDL, or all that a file list or a core names. `within` are the lists that led to this file."""
    if suffix_of(path) == ".f":
        if path in within:
            raise InputError(f"{path} includes itself")
        _FileList(files, path, core_target, within).read()
    elif suffix_of(path) == ".core":
        from dse.sources.fusesoc_core import read_core  # FuseSoC takes a third of a second to import

        read_core(files, path, core_target)
    else:
        files.add_hdl(path)


class _FileList:
    """Reads one .f file into a FileSet. Its paths are relative to the list."""

    def __init__(self, files: FileSet, path: Path, core_target: str, within: tuple[Path, ...]) -> None:
        self.files = files
        self.path = path
        self.core_target = core_target
        self.within = within

    def read(self) -> None:
        text = self.path.read_text("utf-8-sig", "replace")
        text = _BLOCK_COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), text)
        for number, line in enumerate(text.splitlines(), 1):
            try:
                words = deque(_words(line))
                while words:
                    self._read_entry(words)
            except (InputError, ValueError) as error:
                raise InputError(f"{self.path}:{number}: {error}") from None

    def _read_entry(self, words: deque[str]) -> None:
        """Take a file, or an option with its argument, from the front of `words`."""
        word = words.popleft()
        if word.startswith("+incdir+"):
            for name in _plus_arguments(word):
                self.files.include_dirs += self._find(name)
        elif word.startswith("-I"):
            self.files.include_dirs += self._find(word[2:] or _argument(words))
        elif word.startswith("+define+"):
            for definition in _plus_arguments(word):
                self._define(definition)
        elif word.startswith("-D"):
            self._define(word[2:] or _argument(words))
        elif word in _FILE_OPTIONS:
            self._add(_argument(words))
        elif not word.startswith(("+", "-")):
            self._add(word)
        elif word not in _IGNORED_OPTIONS and not word.startswith("+libext+"):
            raise InputError(f"the option {word} is not supported: list the files themselves")

    def _find(self, pattern: str) -> list[Path]:
        return find(pattern, self.path.parent)

    def _add(self, pattern: str) -> None:
        for path in self._find(pattern):
            add_source(self.files, path, self.core_target, (*self.within, self.path))

    def _define(self, definition: str) -> None:
        name, _, value = definition.partition("=")
        if not IDENTIFIER.fullmatch(name):
            raise InputError(f"'{name}' is not an HDL name")
        self.files.defines[name] = value or True


def _words(line: str) -> list[str]:
    line = re.sub(r"\$\((\w+)\)", r"${\1}", line)
    line = re.sub(r"(^|\s)(//|#).*", "", line)
    return shlex.split(line.replace("\\", "/"))


def _plus_arguments(word: str) -> list[str]:
    """The arguments of an option such as `+incdir+a+b`."""
    return [argument for argument in word.split("+")[2:] if argument]


def _argument(words: deque[str]) -> str:
    if not words:
        raise InputError("an option lacks its argument")
    return words.popleft()
