"""The keys that the flows `script` and `edalize` share."""

import re
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator
from pydantic.json_schema import SkipJsonSchema

from dse.engine.plan import LOG
from dse.errors import InputError
from dse.flows.external.figures import Figure, area_unit_of, check_figures
from dse.flows.external.licensing import LicenceOptions, Pattern
from dse.templating.user_scripts import UserScripts

TEMPLATE = ".j2"
SCRIPT_SUFFIXES = (TEMPLATE, ".tcl", ".sh", ".py", ".mk", ".ys", ".do", ".sdc", ".xdc", ".ucf", ".lpf", ".pcf", ".cst")
_PLAIN_NAME = re.compile(r"(?:[\w.][\w.+-]*/)*[\w.][\w.+-]*", re.ASCII)
_FIXED_CLOCK = re.compile(r"^\s*create_clock\b.*-period\s+[\d.]", re.MULTILINE)
_LICENCE_SERVER = re.compile(r"([A-Z_]*(?:LICEN[SC]E|_LIC)[A-Z_]*)\W{1,6}\d+@\w")
_TAKEN = ("Makefile", LOG, "tmp", "hdl")


def check_name(name: str) -> str:
    """Raise ValueError unless it names a file inside the run's folder, in a way that needs no quoting."""
    if not _PLAIN_NAME.fullmatch(name) or ".." in name.split("/"):
        raise ValueError(f"'{name}' must be a file in the run's folder, named with letters, digits and . _ + -")
    return name.removeprefix("./")


class ExternalOptions(LicenceOptions):
    files: list[Path] = Field(
        default=[], description="Files for the run's folder. One that ends in .j2 is rendered, and loses that ending"
    )
    scripts: SkipJsonSchema[dict[str, str]] = Field(default={})
    """The text of those `files` that are scripts, by name. It is stored with the results, so a replay has it."""
    figures: dict[str, Figure] = Field(
        default={}, description="For each column, the `file` and the pattern to `match`, with any `unit` and `take`"
    )
    area_unit: Annotated[str, Field(pattern=r"^[\w^]+$"), AfterValidator(area_unit_of)] | None = Field(
        default=None, description="The unit of the figure `area`, such as um2, GE or LUT"
    )
    time_unit: Literal["ns", "ps"] | None = Field(
        default=None, description="The tool's unit of time, for its constraints and for figures without a `unit`"
    )
    stage: Literal["synthesis", "routed"] | None = Field(default=None, description="How far the tools take the design")
    tools: dict[str, str] = Field(
        default={}, description="Further programs that a run starts, each with the option that prints its version"
    )
    errors: Pattern | None = Field(
        default=None, description="A pattern that fails the run if its log or a report holds it, in place of the usual"
    )
    threads: int = Field(default=1, ge=1, description="The cores that each run takes of --jobs")

    @property
    def given_names(self) -> list[str]:
        """The names that `files` have in the run's folder."""
        return [name.removesuffix(TEMPLATE) for name in (*self.scripts, *(path.name for path in self.files))]

    @model_validator(mode="after")
    def _check_files_and_figures(self) -> Self:
        check_figures(self.figures, self.area_unit)
        names = self.given_names
        for name in names:
            if check_name(name) in _TAKEN or names.count(name) > 1:
                raise ValueError(f"`files`: the run's folder has another {name}. Rename the file")
        for column, figure in self.figures.items():
            if "{" not in figure.file and check_name(figure.file) in names:
                raise ValueError(f"the figure {column} would be read from {figure.file}, which is among the `files`")
        if server := _LICENCE_SERVER.search(self.model_dump_json()):
            raise ValueError(f"a target is stored with its results, so set {server[1]} in your environment, not in it")
        text = "\n".join(self.scripts.values())
        if "slack_ns" in self.figures and _FIXED_CLOCK.search(text) and not re.search(r"\{.*\bperiod_[np]s", text):
            raise ValueError("a script gives `create_clock` a fixed period. Write {{ period_ns }}, in a .j2 file")
        scripts = UserScripts(self.scripts)
        for name in self.scripts:
            try:
                if name.endswith(TEMPLATE):
                    scripts.check(name)
            except InputError as error:
                raise ValueError(str(error)) from None
        return self


def with_scripts_read(keys: dict[str, object], folder: Path) -> dict[str, object]:
    """Move the scripts among a target's `files` to `scripts`. Those of a built-in target lie in `folder`."""
    listed = keys.get("files")
    scripts: dict[str, str] = {}
    others = []
    for path in dict.fromkeys(folder / each for each in listed) if isinstance(listed, list) else ():
        if path.suffix in SCRIPT_SUFFIXES and path.is_file() and path.name not in scripts:
            scripts[path.name] = path.read_text("utf-8-sig", errors="replace")
        else:
            others.append(path)
    return keys | {"files": others, "scripts": scripts}
