"""What the program that reads vendors' reports answers. It is apart from that program, which imports pandas."""

from dataclasses import dataclass

FIGURES = "figures.json"
WRAPPER = "dse_wrapper"


@dataclass(frozen=True)
class Reported:
    """The design's own figures, without the wrapper. It has no period where no path of the design is timed."""

    luts: int | None = None
    logic_elements: int | None = None
    ffs: int | None = None
    dsps: int | None = None
    brams: float | None = None
    period_ns: float | None = None
    hold_slack_ns: float | None = None
    violates_hold: bool = False
