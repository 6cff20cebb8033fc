"""Shell completion of commands, designs, targets and run IDs.

Importing a command takes half a second, which is too long to wait after a key. So these words are completed from the
files themselves, and only options and paths are left to click.
"""

import csv
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from itertools import pairwise
from pathlib import Path
from typing import Any

import yaml
from click import shell_completion
from click.shell_completion import CompletionItem

from dse.files import data_dir

_OF_A_RUN = ("replay", "explain", "export")
_OF_A_TABLE = ("analyze", "report")
_OF_ANY_BUILT_IN = ("fmax", "scan", "render", "testbed", "verify", "fit")
"""The commands that take any built-in design or target, besides those of a config."""
_TAKE_A_VALUE = ("--from", "--out", "--jobs", "-j", "--config")

Words = dict[str, str]
"""Each word that may be offered, with the help that zsh and fish show beside it."""


def install(commands: Mapping[str, str]) -> None:
    """Put this module's completion in front of click's own, for each shell."""
    for name in ("bash", "zsh", "fish"):
        shell: Any = shell_completion.get_completion_class(name)

        class Quick(shell):  # type: ignore[misc]
            def get_completions(self, args: list[str], incomplete: str) -> list[CompletionItem]:
                words = None if incomplete.startswith("-") else _words(args) if args else dict(commands)
                if words is None:
                    by_click: list[CompletionItem] = super().get_completions(args, incomplete)
                    return by_click
                return [
                    CompletionItem(_for_bash(word) if self.name == "bash" else word, help=words[word])
                    for word in words
                    if word.startswith(incomplete) and word.isprintable()
                ]

        shell_completion.add_completion_class(Quick, name)


def _for_bash(word: str) -> str:
    """The word with its special characters escaped. Bash puts it on the command line as it is."""
    return re.sub(r"([^\w.,=+/@%-])", r"\\\1", word)


def _words(args: Sequence[str]) -> Words | None:
    """What may follow these arguments, or None where that is not known here."""
    command, last = args[0], args[-1]
    if last in ("--design", "--target"):
        return _names(args, last.removeprefix("--"))
    if command in _OF_A_TABLE and last in ("--exclude", "--reference"):
        return _names(args, "design")
    if command == "report" and last == "--explain":
        return _run_ids(_tables(args)) | _names(args, "design")
    if command in _OF_A_RUN and last not in _TAKE_A_VALUE:
        option = "--out" if command == "replay" and "--out" in args else "--from"
        folder = Path(args[args.index(option) + 1] if option in args else "results").expanduser()
        return _run_ids(sorted((folder.parent if folder.is_file() else folder).rglob("results.csv")))
    return None


def _run_ids(tables: Sequence[Path]) -> Words:
    rows = [row for row in _rows(tables) if row.get("run_id")]
    return {row["run_id"]: f"{row.get('design')} on {row.get('target')}, {row.get('constraint')}" for row in rows}


def _names(args: Sequence[str], kind: str) -> Words:
    """The designs or targets of the command's tables or config, and any built-in ones that it takes."""
    command = args[0]
    if command in (*_OF_A_TABLE, "explore") and (tables := _tables(args)):
        return {row[kind]: "" for row in _rows(tables) if row.get(kind)}
    named = [Path(word).expanduser() for word in args[1:] if word.endswith((".yaml", ".yml"))]
    path = named[0] if named else Path("dse.yaml")
    if not path.exists() and path.parent == Path("configs"):
        path = data_dir("configs") / path.name
    config = _read(path)
    if kind == "target":
        own = _entries(config, "targets")
        return own | _built_in_targets() if command in _OF_ANY_BUILT_IN else own
    built_in: Words = {}
    for manifest in sorted(data_dir("designs").glob("*/design.yaml")):
        built_in |= _entries(_read(manifest), "architectures")
    known = built_in | _included(config, path.parent)
    designs: Words = {}
    for pattern, description in _entries(config, "architectures").items():
        matching = {name: known[name] for name in known if fnmatchcase(name, pattern)}
        designs |= matching or {pattern: description}
    return designs | built_in if command in _OF_ANY_BUILT_IN and not named else designs


def _built_in_targets() -> Words:
    files = sorted(data_dir("flows").glob("*/targets.yaml"))
    return {name: keys.get("description", "") for file in files for name, keys in _read(file).items()}


def _included(config: Mapping[str, Any], folder: Path) -> Words:
    included: Words = {}
    for pattern in _listed(config.get("include")):
        with suppress(ValueError, NotImplementedError):  # an empty or an absolute pattern
            for path in folder.glob(str(pattern)):
                included |= _entries(_read(path / "design.yaml" if path.is_dir() else path), "architectures")
    return included


def _entries(config: Mapping[str, Any], key: str) -> Words:
    """The names in a list of architectures or targets, whose entries are names or mappings."""
    entries = [entry if isinstance(entry, dict) else {"name": entry} for entry in _listed(config.get(key))]
    named = [entry for entry in entries if isinstance(entry.get("name"), str)]
    return {entry["name"]: " ".join(str(entry.get("description", ""))[:200].split()) for entry in named}


def _listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []


def _read(path: Path) -> dict[str, Any]:
    """A YAML file with every value as text. One that cannot be read offers nothing: the command will say why."""
    with suppress(OSError, yaml.YAMLError):
        if isinstance(data := yaml.load(path.read_bytes(), getattr(yaml, "CBaseLoader", yaml.BaseLoader)), dict):
            return data
    return {}


def _tables(args: Sequence[str]) -> list[Path]:
    paths = [Path(word).expanduser() for before, word in pairwise(args) if before != "--out"]
    files = [path / "results.csv" if path.is_dir() else path for path in paths]
    return [file for file in files if file.suffix.lower() == ".csv"]


def _rows(tables: Sequence[Path]) -> Iterator[dict[str, str]]:
    for table in tables:
        with suppress(OSError, UnicodeError, csv.Error), table.open(newline="", encoding="utf-8-sig") as file:
            yield from csv.DictReader(file)
