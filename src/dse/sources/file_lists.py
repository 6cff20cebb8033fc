"""Expanding `sources`: globs, file lists (.f) and FuseSoC cores (.core)."""

import glob
import os
import re
import shlex
from dataclasses import dataclass, field
from pathlib import Path

from dse.errors import InputError, suggestion
from dse.files import data_dir
from dse.model.design import Value
from dse.sources.literals import IDENTIFIER

BUILT_IN = "dse:"
HEADERS = (".vh", ".svh", ".h", ".inc")
LANGUAGES = (".v", ".sv", ".vhd", ".vhdl")


@dataclass
class FileSet:
    sources: list[Path] = field(default_factory=list)
    include_dirs: list[Path] = field(default_factory=list)
    headers: list[Path] = field(default_factory=list)
    data: list[Path] = field(default_factory=list)
    defines: dict[str, Value] = field(default_factory=dict)
    parameters: dict[str, Value] = field(default_factory=dict)
    top: str | None = None

    def add(self, path: Path, core_target: str = "default", within: tuple[Path, ...] = ()) -> None:
        suffix = Path(path.name.removesuffix(".j2")).suffix.lower()
        if suffix == ".f":
            _read_list(self, path, within)
        elif suffix == ".core":
            from dse.sources.fusesoc_core import read_core  # FuseSoC takes a third of a second to import

            read_core(self, path, core_target)
        elif suffix in HEADERS:
            self.include_dirs.append(path.parent)
            self.headers.append(path)
        elif path.is_dir():
            raise InputError(f"{path} is a folder: name its files, with a glob such as {path.name}/*.v")
        elif suffix not in LANGUAGES:
            raise InputError(
                f"{path} is not a source: expected {', '.join(LANGUAGES)}, .j2 after one of them, .f or .core"
            )
        elif path not in self.sources:
            self.sources.append(path)


def find(pattern: str, folder: Path) -> list[Path]:
    """The files or folders of that name or glob, in order of name. `dse:` names the built-in templates."""
    if pattern.startswith(BUILT_IN):
        pattern, folder = pattern.removeprefix(BUILT_IN), data_dir("templates")
    pattern = os.path.expandvars(os.path.expanduser(pattern))  # noqa: PTH111 - Path raises for an unknown user
    path = folder / pattern
    globbed = glob.iglob(pattern, root_dir=folder, recursive=True)  # noqa: PTH207 - Path.glob takes no absolute path
    matches = [path] if path.exists() else [folder / name for name in globbed]
    if not matches and (unset := re.search(r"\$\{?(\w+)", pattern)):
        raise InputError(f"nothing matches '{pattern}': the environment variable {unset[1]} is not set")
    if not matches:
        siblings = [sibling.name for sibling in path.parent.glob("*")]
        raise InputError(
            f"nothing matches '{pattern}' in {folder.absolute()}. {suggestion(path.name, siblings) if siblings else ''}"
        )
    return sorted(match.resolve() for match in matches)


def _read_list(files: FileSet, path: Path, within: tuple[Path, ...]) -> None:
    """Paths in a list are relative to the list."""
    if path in within:
        raise InputError(f"{path} includes itself")
    text = re.sub(
        r"(?<!\S)/\*.*?\*/", lambda m: "\n" * m[0].count("\n"), path.read_text("utf-8-sig", "replace"), flags=re.DOTALL
    )
    for number, line in enumerate(text.splitlines(), 1):
        try:
            words = shlex.split(
                re.sub(r"(^|\s)(//|#).*", "", re.sub(r"\$\((\w+)\)", r"${\1}", line)).replace("\\", "/")
            )
            while words:
                word = words.pop(0)
                if word.startswith(("+incdir+", "-I")):
                    names = word.split("+")[2:] if word[0] == "+" else [word[2:] or words.pop(0)]
                    files.include_dirs += [found for name in names if name for found in find(name, path.parent)]
                elif word.startswith(("+define+", "-D")):
                    for define in filter(None, word.split("+")[2:] if word[0] == "+" else [word[2:] or words.pop(0)]):
                        name, _, value = define.partition("=")
                        if not IDENTIFIER.fullmatch(name):
                            raise InputError(f"'{name}' is not an HDL name")
                        files.defines[name] = value or True
                elif word[0] in "+-" and word not in ("-f", "-F", "-v"):
                    if word not in ("-sv", "-sverilog") and not word.startswith("+libext+"):
                        raise InputError(f"the option {word} is not supported: list the files themselves")
                else:
                    for found in find(words.pop(0) if word[0] == "-" else word, path.parent):
                        files.add(found, within=(*within, path))
        except (InputError, ValueError, IndexError) as error:
            cause = "an option lacks its argument" if isinstance(error, IndexError) else error
            raise InputError(f"{path}:{number}: {cause}") from None
