"""Finds tools and their versions. `DSE_<NAME>` in the environment names the user's own build of any of them.

A name may carry a detail after a colon, such as a platform or a part. The tool is then found only if it has that
platform or part, and its version covers the files that describe it.
"""

import importlib.metadata
import os
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from dse.engine.probing import Tool, ToolMissing, build_version, locate, stamp, stated_version, variable
from dse.engine.programs import PYTHON, find_program, is_program
from dse.files import locked


@dataclass(frozen=True)
class ToolSpec:
    """How to find a tool. A subject or a flow declares one for each tool that its plans name."""

    name: str
    purpose: str
    remedy: str = ""
    version_option: str = "--version"
    package: str | None = None
    """The PyPI package that supplies it. PATH is then not searched: distributions ship old releases."""
    python_arguments: tuple[str, ...] = ()

    def find(self, detail: str) -> Tool:
        """The tool on this machine. Raises ToolMissing. Only subclasses make use of the detail."""
        is_own_build = bool(os.environ.get(variable(self.name)))
        advice = f"Get it with {self.remedy}, or set {variable(self.name)} to your own build."
        if self.package and not is_own_build:
            return self._from_package(self.package, advice)
        path = locate(self.name, advice)
        if is_own_build:
            return Tool((str(path),), build_version(path, self.version_option))
        return Tool((str(path),), stated_version((str(path), self.version_option), stamp(path)))

    def _from_package(self, package: str, advice: str) -> Tool:
        try:
            release = importlib.metadata.version(package)
        except importlib.metadata.PackageNotFoundError:
            raise ToolMissing(f"{self.name} is not installed. {advice}") from None
        argv = (*PYTHON, *self.python_arguments)
        if not is_program(argv[-1]):
            # A WebAssembly tool compiles itself on its first start. Two at once overwrite the code that the other runs.
            with locked(Path(sys.prefix)):
                stated_version((*argv, self.version_option), release)
        return Tool(argv, f"{package} {release}")


class Toolbox:
    """The tools of this machine by name. Each is looked for once, when it is first asked for."""

    def __init__(self, specs: Iterable[ToolSpec]) -> None:
        self.specs = {spec.name: spec for spec in specs}
        self._found: dict[str, Tool] = {}

    def __getitem__(self, name: str) -> Tool:
        if name not in self._found:
            self._found[name] = self._find(name)
        return self._found[name]

    def specs_of(self, names: Iterable[str]) -> list[ToolSpec]:
        """The specifications that another machine needs in order to look for these tools."""
        return [self.specs[name.partition(":")[0]] for name in names if not is_program(name)]

    def _find(self, full_name: str) -> Tool:
        if is_program(full_name):
            return find_program(full_name)
        name, _, detail = full_name.partition(":")
        return self.specs[name].find(detail)
