"""When nextpnr's router is given up on. A large design that is congested has slow steps, so it is judged early."""

from dataclasses import replace

from dse.engine.stalling import Pace, Stall
from dse.model.status import Status

_CRAWL = Pace(window=40_000, least_gain=0.1, least_share=0.5)
"""Deep logic that does route can clear as few as 0.11 connections a step for 10,000 steps, and 0.125 for 40,000."""

_TIMING_DRIVEN_START = Pace(window=10_000, least_gain=0.07, until_share_left=0.8, until_left=40_000)

_FALLBACK_START = replace(_TIMING_DRIVEN_START, window=5_000, least_gain=0.5)
"""Without timing, the router rips a connection up only for lack of wires. Four library designs that route fall
to this pace with at most 74% of their connections left, and two that do not with 86% or more."""

TIMING_DRIVEN_STALL = Stall(
    progress=r"^Info: +(\d+) \|[ \d]+\|[ \d]+\| +(\d+)\|",
    paces=(_CRAWL, _TIMING_DRIVEN_START),
    status=Status.UNROUTABLE,
    message="routing stopped converging, with {left} connections left",
)
FALLBACK_STALL = replace(TIMING_DRIVEN_STALL, paces=(_CRAWL, _FALLBACK_START))
