"""Reading the JSON that nextpnr's `--report` writes."""

import msgspec

from dse.engine.plan import Failure, decode_report
from dse.model.row import Row
from dse.model.status import Status

_DATA_PATH = ("clk-to-q", "logic", "routing", "setup")
_UNTIMED_MHZ = 1e6


class _Clock(msgspec.Struct):
    achieved: float


class _Segment(msgspec.Struct):
    type: str
    delay: float


class _Path(msgspec.Struct, rename={"start": "from", "end": "to", "segments": "path"}):
    start: str
    end: str
    segments: list[_Segment]


class _Report(msgspec.Struct):
    fmax: dict[str, _Clock]
    critical_paths: list[_Path] = msgspec.field(default_factory=list)


def parse_report(text: str) -> Row:
    """The period, and the logic levels and routing share of the critical path."""
    report = decode_report(text, _Report)
    fmax_mhz = min((clock.achieved for clock in report.fmax.values()), default=0)
    if not 0 < fmax_mhz < _UNTIMED_MHZ:
        raise Failure(Status.UNTIMED, "no path is timed")
    figures = Row(period_ns=1000 / fmax_mhz)

    clocked = [path.segments for path in report.critical_paths if "<async>" not in (path.start, path.end)]
    longest = max(clocked, key=_delay, default=[])
    data_path = [segment for segment in longest if segment.type in _DATA_PATH]
    if not _delay(data_path):
        return figures
    logic = [segment for segment in data_path if segment.type == "logic"]
    routing = [segment for segment in data_path if segment.type == "routing"]
    return figures | Row(logic_levels=len(logic), route_pct=100 * _delay(routing) / _delay(data_path))


def _delay(segments: list[_Segment]) -> float:
    return sum(segment.delay for segment in segments)
