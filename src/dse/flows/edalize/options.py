"""The keys of a target of the flow `edalize`, and of its strategies."""

import re
from typing import Annotated, Self

from pydantic import Field, StringConstraints, model_validator

from dse.errors import suggestion
from dse.flows.edalize.backends import backend_of, options_of
from dse.flows.external.figures import TIMING
from dse.flows.external.options import ExternalOptions
from dse.model.target import Settings

_TEXT = re.compile(r"[\w+.,:=/@ -]*")
"""edalize writes an option into Tcl and Makefiles as it is, so it can hold nothing that they would run."""
ToolOptions = dict[str, bool | int | str | list[str]]


def checked_options(tool: str, given: ToolOptions) -> ToolOptions:
    """Return the options with a list wherever edalize wants one. Raises ValueError for one that it would ignore."""
    takes_list = options_of(tool, dict(given))
    checked: ToolOptions = {}
    for name, value in given.items():
        if name not in takes_list:
            raise ValueError(f"edalize's {tool} has no option '{name}'. {suggestion(name, takes_list)}")
        if not all(_TEXT.fullmatch(str(each)) for each in (value if isinstance(value, list) else [value])):
            raise ValueError(f"the option {name} holds characters that are not allowed: {value!r}")
        if takes_list[name]:
            value = " ".join(value if isinstance(value, list) else [str(value)]).split()
        checked[name] = value if isinstance(value, bool | list) else str(value)
    return checked


class Options(ExternalOptions):
    tool: Annotated[str, StringConstraints(pattern=r"^[a-z]\w*$")] = Field(
        description="A flow or a tool of edalize, such as trellis, icestorm, quartus, ise or vivado"
    )
    tool_options: ToolOptions = Field(default={}, description="Its options, as edalize names them")

    @model_validator(mode="after")
    def _can_run(self) -> Self:
        checked_options(self.tool, self.tool_options)
        backend = backend_of(self.tool)
        if lacking := [name for name in backend.required if name not in self.tool_options]:
            raise ValueError(f"`tool_options` of {self.tool} needs {', '.join(lacking)}")
        if not backend.gives_figures and not self.figures.keys() & set(TIMING):
            raise ValueError(f"edalize reads no report of {self.tool}, so `figures` needs one of {', '.join(TIMING)}")
        if not backend.programs and not self.tools:
            raise ValueError(f"list under `tools` the programs that {self.tool} starts, as in {{yosys: -V}}")
        return self


class StrategySettings(Settings):
    tool_options: ToolOptions = Field(default={}, description="Options that take the place of the target's")
