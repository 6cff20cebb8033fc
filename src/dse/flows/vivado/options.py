"""The keys of a Vivado target and of its strategies."""

from typing import Annotated

from pydantic import Field, StringConstraints

from dse.flows.structure import SynthesisSettings
from dse.model.target import Settings

Name = Annotated[str, StringConstraints(pattern=r"^[A-Za-z][A-Za-z0-9_-]*$")]


class Options(Settings):
    part: Name
    hard_blocks: bool = Field(default=False, description="Let synthesis use DSP blocks, block RAM and UltraRAM")
    threads: int = Field(default=1, ge=1, le=8, description="For each run; they count against --jobs")
    clock_buffer: Name | None = Field(default=None, description="A site such as BUFGCTRL_X0Y0, for clock skew")


class Directives(SynthesisSettings):
    synth: Name = "Default"
    opt: Name = "Default"
    place: Name = "Default"
    phys_opt: Name | None = "Default"
    route: Name = "Default"
    post_route: Name | None = Field(default=None, description="For a second `phys_opt_design`, after routing")
