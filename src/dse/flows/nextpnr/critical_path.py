"""The critical path in the JSON that nextpnr's `--report` writes."""

import msgspec

from dse.engine.plan import decode_report

_ENDS = {"start": "from", "end": "to"}


class Pin(msgspec.Struct):
    cell: str


class Segment(msgspec.Struct, rename=_ENDS):
    type: str
    delay: float
    start: Pin
    end: Pin
    net: str = ""


class _Path(msgspec.Struct, rename=_ENDS):
    start: str
    end: str
    """Each is an edge and a clock."""
    path: list[Segment]


class _Report(msgspec.Struct):
    critical_paths: list[_Path] = msgspec.field(default_factory=list)


def critical_segments(text: str) -> list[Segment]:
    """Of the path that sets the period."""
    paths = decode_report(text, _Report).critical_paths
    clocked = [path.path for path in paths if "<async>" not in (path.start, path.end)]
    return max(clocked, key=lambda segments: sum(segment.delay for segment in segments), default=[])
