"""The Makefile that repeats some recorded runs, with the files and the Python programs that it needs."""

import ast
import importlib.metadata
import re
import shlex
import shutil
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from dse.engine.plan import Blob, Command
from dse.engine.processes import shell_line
from dse.engine.programs import PYTHON, is_program, program_sources
from dse.engine.recording import Recording, Run
from dse.engine.tools import Toolbox
from dse.flows.netlist_analysis import RunFile
from dse.templating.rendering import script


@dataclass(frozen=True)
class _Copy:
    step: str
    source: str
    """The file's name in that step's folder."""
    name: str


@dataclass(frozen=True)
class _Step:
    name: str
    copies: list[_Copy]
    """The files that this step takes from earlier steps."""
    commands: list[str]


class Makefile:
    def __init__(self, recording: Recording, results: dict[str, RunFile], toolbox: Toolbox) -> None:
        """`results` are the outputs to make again, by their names in the export."""
        self._recording = recording
        self._results = results
        self._toolbox = toolbox
        runs = recording.needed_for([result.run for result in results.values()])
        self._names = {run: f"{number:02}-{_plain(run.plan.name)}" for number, run in enumerate(runs, 1)}
        started = {command[0] for run in runs for command in run.plan.commands}
        self.tools = sorted(tool for tool in started if not tool.startswith("./"))

    def given_files(self) -> dict[str, bytes]:
        """The files of each step that no earlier step makes."""
        files: dict[str, bytes] = {}
        for run, step in self._names.items():
            copied = {copy.name for copy in self._copies(run)}
            files |= {f"steps/{step}/{name}": run.content(name) for name in run.plan.files if name not in copied}
        return files

    def text(self, run_id: str) -> str:
        steps = []
        for run, name in self._names.items():
            steps.append(_Step(name, self._copies(run), list(map(_recipe, run.plan.limited_to(1).commands))))
        return script(
            "study/explain/scripts/Makefile",
            run_id=run_id,
            python=_in_variable(shlex.quote(sys.executable)),
            tools={_variable(tool): self._start_of(tool) for tool in self.tools if not is_program(tool)},
            steps=steps,
            results=[_Copy(self._names[result.run], result.name, name) for name, result in self._results.items()],
        )

    def _copies(self, run: Run) -> list[_Copy]:
        order = self._recording.runs
        copies = []
        for name, given in run.plan.files.items():
            maker = self._recording.maker(given) if isinstance(given, Blob) else None
            if maker and order.index(maker[0]) < order.index(run):
                copies.append(_Copy(self._names[maker[0]], maker[1], name))
        return copies

    def _start_of(self, tool: str) -> str:
        """The words that start a tool, with a plain name for one that is on PATH."""
        program, *arguments = self._toolbox[tool].argv
        if program == PYTHON[0]:
            return f"$(PYTHON) {_in_variable(shlex.join(arguments))}"
        if shutil.which(Path(program).name) == program:
            program = Path(program).name
        return _in_variable(shlex.join([program, *arguments]))


def _recipe(command: Command) -> str:
    tool, *arguments = command
    if is_program(tool):
        return f"$(PYTHON) -P -m {shell_line(command).replace('$', '$$')}"
    start = f"chmod +x {tool} && {tool}" if tool.startswith("./") else f"$({_variable(tool)})"
    return start + shell_line(["_", *arguments]).removeprefix("_").replace("$", "$$")


def _in_variable(text: str) -> str:
    return text.replace("$", "$$").replace("#", r"\#")


def _plain(name: str) -> str:
    return re.sub(r"\W+", "-", name.lower())


def _variable(tool: str) -> str:
    return re.sub(r"\W", "_", tool.partition(":")[0]).upper()


def bundled(modules: Iterable[str]) -> dict[str, str]:
    """The sources of these programs and of all dse modules that they import, by their paths in a package."""
    files = {}
    for module in modules:
        for name, source in program_sources(module).items():
            path = PurePosixPath(*name.split("."))
            files[f"{path}.py"] = source
            files |= {f"{folder}/__init__.py": "" for folder in path.parents[:-1]}
    return files


def requirements(sources: Iterable[str], packages: Iterable[str]) -> str:
    """A requirements.txt with these packages and those that the sources import, at the installed versions."""
    providers = importlib.metadata.packages_distributions()
    imported = {name for source in sources for name in _imported(source)} - {"dse"}
    needed = {*packages, *(package for name in imported for package in providers.get(name, []))}
    return "".join(f"{package}=={importlib.metadata.version(package)}\n" for package in sorted(needed))


def _imported(source: str) -> Iterator[str]:
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module:
            yield node.module.partition(".")[0]
