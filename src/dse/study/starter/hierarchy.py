"""Which modules of a repository can be the top, and which files each needs."""

import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from dse.errors import InputError, suggestion
from dse.sources.file_set import is_vhdl
from dse.sources.hierarchy import Module
from dse.study.starter.catalogue import Catalogue, HdlFile, nearness

_BENCH_NAME = re.compile(r"(^|_)tb(_|$)|testbench|^test_|_test$", re.IGNORECASE)
_BENCH_FOLDER = re.compile(r"(src_|\w+_)?tb|tests?|sim|(test)?bench(es)?|dv|verif|formal", re.IGNORECASE)


@dataclass(frozen=True)
class Found:
    module: Module
    file: HdlFile


@dataclass(frozen=True)
class Needed:
    files: list[HdlFile]
    rivals: list[tuple[str, Path, Path]]
    """Each name that several files declare, with the file that was taken and one that was not."""


class Hierarchy:
    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        files = catalogue.files.values()
        self.modules = [
            Found(each, file) for file in files for each in file.modules if each.name not in file.interfaces
        ]
        self._homes: dict[str, list[HdlFile]] = defaultdict(list)
        self._bodies: dict[str, list[HdlFile]] = defaultdict(list)
        for file in files:
            for name in file.declares:
                self._homes[name].append(file)
            for name in file.completes - file.declares:
                self._bodies[name].append(file)

    def tops(self, named: str | None) -> list[Found]:
        """The modules with ports that no part of a design instantiates, those that need the most files first."""
        if named:
            return self._named(named)
        with_ports = [found for found in self.modules if found.module.ports]
        designs = [found for found in with_ports if not self._is_bench_like(found)] or with_ports
        instantiated = set()
        for found in designs:
            name = found.module.name.lower()
            instantiated |= {instance.module.lower() for instance in found.module.instances} - {name}
            instantiated |= {child for body in self._bodies[name] for child in body.instantiates} - {name}
        roots = [found for found in designs if found.module.name.lower() not in instantiated]
        if not roots:
            raise InputError("the sources hold no top module with ports. Name it with --top.")
        return sorted(roots, key=lambda found: (-self._size(found), len(found.module.ports)))

    def _named(self, name: str) -> list[Found]:
        exact = [found for found in self.modules if found.module.name == name]
        entities = [found for found in self.modules if is_vhdl(found.file.path)]
        matches = exact or [found for found in entities if found.module.name.lower() == name.lower()]
        if not matches:
            known = [found.module.name for found in self.modules]
            raise InputError(f"the sources have no module '{name}'. {suggestion(name, known)}")
        return sorted(matches, key=self._is_bench_like)

    def _size(self, top: Found) -> int:
        """How many modules lie below it."""
        children: dict[str, set[str]] = defaultdict(set)
        for file in self.needed_by(top.file).files:
            for each in (file, *filter(None, map(self._catalogue.files.get, file.included))):
                for module in each.modules:
                    children[module.name.lower()] |= {instance.module.lower() for instance in module.instances}
            for name in file.completes - file.declares:
                children[name] |= file.instantiates
        seen = set()
        waiting = [top.module.name.lower()]
        while waiting:
            name = waiting.pop()
            if name in children and name not in seen:
                seen.add(name)
                waiting += children[name]
        return len(seen)

    def _is_bench_like(self, found: Found) -> bool:
        return bool(_BENCH_NAME.search(found.module.name)) or _in_bench_folder(found.file.path)

    def needed_by(self, start: HdlFile, given: Collection[HdlFile] = (), preferred: Path | None = None) -> Needed:
        """The file and those that it needs, in the repository's order, without those that are `given` or included.

        `preferred` wins over any other file that declares the same.
        """
        listed = [file for path, file in self._catalogue.files.items() if path in self._catalogue.listed.sources]
        taken = {file.path: file for file in (*listed, *given, start)}
        if preferred:
            taken[preferred] = self._catalogue.files[preferred]
        reached = {start.path}
        waiting = [start]
        rivals = []
        while waiting:
            user = waiting.pop()
            choices = [(name, self._homes.get(name, [])) for name in sorted(user.uses - user.declares)]
            choices += [(name, self._bodies.get(name, [])) for name in sorted(user.declares - user.completes)]
            for name, homes in choices:
                if not homes:
                    continue
                home = max(homes, key=lambda home: _preference(home, user, taken))
                if home.path not in reached:
                    reached.add(home.path)
                    taken[home.path] = home
                    waiting.append(home)
                    rivals += [(name, home.path, other.path) for other in homes if other is not home]
        left_out = {file.path for file in given}
        left_out |= {path for each in reached for path in taken[each].included} - {start.path}
        files = [file for path, file in self._catalogue.files.items() if path in reached and path not in left_out]
        return Needed(files, rivals)


def _in_bench_folder(path: Path) -> bool:
    """Only the folders below the working one count: the whole repository may lie in one named `test`."""
    folders = path.parent.parts[nearness(path, Path.cwd().resolve()) :]
    return any(map(_BENCH_FOLDER.fullmatch, folders))


def _preference(home: HdlFile, user: HdlFile, taken: Collection[Path]) -> tuple[bool, bool, bool, int]:
    """Of several files that declare one name, the highest is taken."""
    has_same_language = is_vhdl(home.path) == is_vhdl(user.path)
    is_design = not _in_bench_folder(home.path) and "template" not in home.path.name.lower()
    return home.path in taken, has_same_language, is_design, nearness(home.path, user.path)
