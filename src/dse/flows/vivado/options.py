"""The keys of a Vivado target and of its strategies."""

from typing import Annotated

from pydantic import Field, StringConstraints

from dse.flows.external.licensing import LicenceOptions
from dse.flows.structure import SynthesisSettings

Name = Annotated[str, StringConstraints(pattern=r"^[A-Za-z][A-Za-z0-9_-]*$")]


class Options(LicenceOptions):
    part: Name = Field(description="Vivado's name of the part, such as xc7a200tsbg484-1")
    hard_blocks: bool = Field(default=False, description="Let synthesis use DSP blocks, block RAM and UltraRAM")
    threads: int = Field(default=1, ge=1, le=8, description="The threads of each run, which count against --jobs")
    clock_buffer: Name | None = Field(
        default=None,
        description="The site of the clock buffer, such as BUFGCTRL_X0Y0, from which Vivado finds the clock skew",
    )


class Directives(SynthesisSettings):
    synth: Name = Field(default="Default", description="The directive of `synth_design`")
    opt: Name = Field(default="Default", description="The directive of `opt_design`")
    place: Name = Field(default="Default", description="The directive of `place_design`")
    phys_opt: Name | None = Field(
        default="Default", description="The directive of `phys_opt_design`, or null to skip it"
    )
    route: Name = Field(default="Default", description="The directive of `route_design`")
    post_route: Name | None = Field(
        default=None, description="The directive of a second `phys_opt_design`, after routing"
    )
