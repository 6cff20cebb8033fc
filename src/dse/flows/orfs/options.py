"""The keys of an ORFS target and of its strategies, and the platforms that they can name."""

import re
from dataclasses import dataclass
from functools import cache
from typing import Annotated

import msgspec
import yaml
from pydantic import AfterValidator, Field, StringConstraints, model_validator

from dse.errors import suggestion
from dse.files import data_dir
from dse.flows.structure import SynthesisSettings
from dse.model.target import Settings

FOLDER = data_dir("flows") / "orfs"

_RESERVED = re.compile(
    r"PLATFORM|DESIGN_\w+|FLOW_VARIANT|VERILOG_\w+|SDC_\w+|NUM_CORES|CORNERS?|\w+_(TCL|EXE|CMD|DIR|HOME)|(DIE|CORE)_AREA"
    r"|SKIP_(DETAILED_ROUTE|REPORT_METRICS)|SYNTH_(GUT|BLACKBOXES|MOCK_LARGE_MEMORIES)|RCX_RULES|OPENROAD_HIERARCHICAL"
)


def _not_reserved(name: str) -> str:
    if _RESERVED.fullmatch(name):
        raise ValueError(f"{name} cannot be set: the measurement depends on it")
    return name


Variables = dict[
    Annotated[str, StringConstraints(pattern=r"^[A-Z][A-Z0-9_]*$"), AfterValidator(_not_reserved)],
    Annotated[str, StringConstraints(pattern=r"^[\w.,*+ -]*$")],
]
"""ORFS hands values on to make, a shell and Tcl without quoting them, so they can hold nothing that those act on."""


@dataclass(frozen=True)
class Platform:
    """The keys are explained in `platforms.yaml`."""

    min_core_um: int
    corners: dict[str, dict[str, str]]


@cache
def platforms() -> dict[str, Platform]:
    listed = yaml.load((FOLDER / "platforms.yaml").read_bytes(), yaml.CSafeLoader)
    return msgspec.convert(listed, dict[str, Platform])


class Options(Settings):
    platform: str
    corner: str = "typical"
    threads: int = Field(default=1, ge=1, description="For each run; they count against --jobs")
    variables: Variables = Field(default={}, description="ORFS variables for every strategy")

    @model_validator(mode="after")
    def _known(self) -> "Options":
        if self.platform not in platforms():
            raise ValueError(f"no platform is named '{self.platform}'. {suggestion(self.platform, platforms())}")
        corners = platforms()[self.platform].corners
        if self.corner not in corners:
            raise ValueError(f"{self.platform} has no corner '{self.corner}'. {suggestion(self.corner, corners)}")
        return self


class StrategySettings(SynthesisSettings):
    variables: Variables = Field(default={}, description="ORFS variables, which win over the target's")
