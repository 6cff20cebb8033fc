"""The keys of a target of the quick ASIC flow, and of its strategies."""

from pathlib import Path
from typing import Literal

from pydantic import Field, model_validator

from dse.errors import suggestion
from dse.flows.base import Word
from dse.flows.safe_commands import AbcCommand, SynthOptions
from dse.flows.structure import SynthesisSettings
from dse.liberty.public_libraries import catalogue
from dse.model.target import Settings


class Options(Settings):
    liberty: list[Path] = Field(default=[], description="Liberty files, in place of the named library's")
    power_liberty: list[Path] = Field(
        default=[], description="Liberty files of the same cells at the corner for power, if that is another"
    )
    dont_use: list[Word] = Field(default=[], description="Cells to avoid, by name or glob")
    remedy: str = Field(default="", description="How to get the library where it is missing")
    repair: bool = Field(default=True, description="Whether a search may repair timing after ABC")
    library: str | None = Field(default=None, description="The name of a public library, such as sky130hd")
    wire_ff: float = Field(
        default=0,
        ge=0,
        le=1000,
        description="Femtofarads of wire that a net has for each pin that it drives",
    )

    @model_validator(mode="after")
    def _one_library(self) -> "Options":
        if self.library is None and not self.liberty:
            raise ValueError("give `liberty` files, or the name of a `library`")
        if self.library is not None and self.library not in catalogue():
            raise ValueError(f"no library is named '{self.library}'. {suggestion(self.library, catalogue())}")
        return self

    def on_this_machine(self) -> "Options":
        """The options with a named library's files and banned cells filled in.

        A target keeps only the name, so that stored targets and run IDs hold no path.
        """
        if self.library is None:
            return self
        library = catalogue()[self.library]
        options = self.model_copy(update={"dont_use": [*library.dont_use, *self.dont_use]})
        if self.liberty:
            return options
        otherwise = "" if library.package else ", or set DSE_ORFS to a checkout of ORFS"
        remedy = f"Get it with `dse fetch {self.library}`{otherwise}."
        return options.model_copy(update={"liberty": library.paths(), "remedy": remedy})


class Recipe(SynthesisSettings):
    synth: SynthOptions = Field(default="", description="Options for Yosys's `synth`")
    adder: Literal["brent-kung", "kogge-stone", "han-carlson", "sklansky", "ripple"] = Field(
        default="brent-kung", description="The structure that additions are built with"
    )
    adder_cells: Literal["never", "relaxed", "always"] = Field(
        default="never",
        description="When the library's full and half adders are used. `relaxed` is for a clock with time to spare",
    )
    retime: bool = Field(default=False, description="Let ABC move flip-flops through logic")
    clock_gates: int = Field(default=0, ge=0, description="Gate each enable of at least this many bits")
    abc: list[AbcCommand] = Field(description="ABC commands that map for speed")
    cell_delays: bool = Field(
        default=False, description="Whether `&nf` in `abc` goes by the cells' delays, and not by the levels of logic"
    )
    sizing: list[AbcCommand] = Field(description="ABC commands that buffer and size that mapping")
    lean: list[AbcCommand] = Field(description="ABC commands for a clock with time to spare, which is {relax} percent")
