"""Typed records as JSON files: how a plan tells a program its job, and how the program answers."""

from pathlib import Path
from typing import TypeVar

import msgspec

T = TypeVar("T")

JOB = "job.json"


def encode(record: object) -> bytes:
    return msgspec.json.encode(record)


def read_record(path: str | Path, kind: type[T]) -> T:
    return msgspec.json.decode(Path(path).read_bytes(), type=kind)


def write_record(path: str | Path, record: object) -> None:
    Path(path).write_bytes(encode(record))
