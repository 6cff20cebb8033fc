"""How long a batch job may run, in each batch system's notation."""

import math
import re

from dse.engine.cluster.settings import BatchSystem
from dse.errors import InputError

_MINUTE_S = 60
_HOUR_S = 3600
_DAY_S = 86_400

_FIELDS: dict[BatchSystem, dict[int, tuple[int, ...]]] = {
    "slurm": {1: (_MINUTE_S,), 2: (_MINUTE_S, 1), 3: (_HOUR_S, _MINUTE_S, 1)},
    "lsf": {1: (_MINUTE_S,), 2: (_HOUR_S, _MINUTE_S)},
    "sge": {1: (1,), 3: (_HOUR_S, _MINUTE_S, 1)},
}
"""The seconds that each field stands for, by the number of fields."""


def parse_walltime(kind: BatchSystem, text: str) -> float:
    """The time in seconds, which is infinite where the text sets no limit."""
    if text.lower() in ("infinite", "infinity", "unlimited"):
        return math.inf
    match = re.fullmatch(r"(?:(\d+)-)?([\d:]+)", text)
    fields = match[2].split(":") if match else []
    units = _FIELDS[kind].get(len(fields))
    if match and match[1] and units:  # after Slurm's days, the first field is hours
        units = (_HOUR_S, _MINUTE_S, 1)[: len(fields)] if kind == "slurm" else None
    if not match or not units:
        raise InputError(
            f"cluster: {kind} takes no walltime like '{text}'. Write it like {format_walltime(kind, 7200)}"
        )
    seconds = _DAY_S * int(match[1] or 0)
    seconds += sum(unit * int(field or 0) for unit, field in zip(units, fields, strict=True))
    return seconds or math.inf


def format_walltime(kind: BatchSystem, seconds: float) -> str:
    hours, minutes = divmod(math.ceil(seconds / _MINUTE_S), 60)
    return f"{hours:02}:{minutes:02}" if kind == "lsf" else f"{hours:02}:{minutes:02}:00"
