"""Content digests, from which cache keys and run IDs are made."""

import dataclasses
import hashlib
import json
from functools import lru_cache

_LARGE_FILE_BYTES = 4096

ONLY_IF_SET = {"digest": "only if set"}
"""Metadata for a dataclass field that enters no digest while it is empty, so that older run IDs still hold."""


@lru_cache(maxsize=256)
def _large_file_digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _plain(value: object) -> object:
    """What stands in JSON for bytes, a dataclass or a pydantic model."""
    if isinstance(value, bytes):
        if len(value) > _LARGE_FILE_BYTES:
            return _large_file_digest(value)
        return hashlib.sha256(value).hexdigest()
    if dataclasses.is_dataclass(value):
        return {
            field.name: getattr(value, field.name)
            for field in dataclasses.fields(value)
            if field.metadata != ONLY_IF_SET or getattr(value, field.name)
        }
    if hasattr(value, "model_dump"):  # pydantic is slow to import, and most programs do without it
        return value.model_dump(mode="json")
    raise TypeError(f"a {type(value).__name__} has no digest")


def digest(*values: object) -> str:
    """SHA-256 of JSON-like values, which may also hold bytes, dataclasses and pydantic models."""
    return hashlib.sha256(json.dumps(values, sort_keys=True, default=_plain).encode()).hexdigest()
