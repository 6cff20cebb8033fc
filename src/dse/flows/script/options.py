"""The keys of a target of the flow `script`, and of its strategies."""

from pathlib import Path
from typing import Self

from pydantic import ConfigDict, Field, model_validator

from dse.errors import suggestion
from dse.flows.external.figures import TIMING
from dse.flows.external.options import ExternalOptions
from dse.liberty.public_libraries import catalogue
from dse.model.design import Value
from dse.model.target import Settings

Setting = Value | list[Value]


class Options(ExternalOptions):
    command: list[str] = Field(
        min_length=1, description="The program and its arguments, as words and never a shell line. Each is a template"
    )
    settings: dict[str, Setting] = Field(
        default={}, description="Values for the templates. A strategy's own keys take their place"
    )
    liberty: list[Path] = Field(default=[], description="Liberty files, with which the netlist is verified and timed")
    library: str | None = Field(default=None, description="The name of a public library, in place of `liberty`")
    netlist: str | None = Field(
        default=None, description="The Verilog netlist that the run writes. With a library it is netlist.v by default"
    )

    @model_validator(mode="after")
    def _can_run(self) -> Self:
        program = self.command[0]
        if any("\n" in word for word in self.command):
            raise ValueError("a word of `command` holds a line break. Put the lines into one of the `files`")
        if not program.strip() or (len(self.command) == 1 and " " in program and not Path(program).is_file()):
            raise ValueError("`command` is a list of words, such as [dc_shell, -f, synth.tcl]")
        if "/" in program and not program.startswith("/") and program.removeprefix("./") not in self.given_names:
            raise ValueError(f"`command` runs in a fresh folder: list {program} in `files`, and start it as ./NAME")
        if not self.figures.keys() & set(TIMING):
            raise ValueError(f"`figures` needs one of {', '.join(TIMING)}")
        if self.library is not None and self.library not in catalogue():
            raise ValueError(f"no library is named '{self.library}'. {suggestion(self.library, catalogue())}")
        if self.netlist in self.given_names:
            raise ValueError(f"the netlist {self.netlist} is among the `files`, and so may be another design's")
        return self

    def liberty_paths(self) -> list[Path]:
        return self.liberty or (catalogue()[self.library].paths() if self.library else [])


class StrategySettings(Settings):
    """A strategy takes any keys, which the templates get as `settings`."""

    model_config = ConfigDict(extra="allow", defer_build=True)
    __pydantic_extra__: dict[str, Setting] = Field(init=False)
