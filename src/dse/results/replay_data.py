"""The inputs of stored rows: `replay/<digest>.json.gz` for each design and target, enough to run any row again."""

import gzip
import json
import zlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Protocol, TypeVar

from pydantic import ConfigDict, TypeAdapter

from dse.digests import digest
from dse.errors import InputError
from dse.flows.registry import flow_named
from dse.model.design import Design
from dse.model.row import Row
from dse.model.target import Constraints, Target
from dse.output import remove_by_digest, write_by_digest
from dse.results.migrations import with_named_library
from dse.results.record import ResultsRecord
from dse.results.trust import remember_as_own

T = TypeVar("T")

# An adapter takes a config only for a container, hence the lists of one.
_CONFIG = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")
_DESIGN = TypeAdapter(list[Design], config=_CONFIG)
_TARGET = TypeAdapter(list[Target], config=_CONFIG)


class Storable(Protocol):
    """A design whose files are fetched only while they are written."""

    @property
    def digest(self) -> str: ...

    def load(self) -> Design: ...


def _bare(target: Target) -> Target:
    """The target without what is asked of it, which a row states itself."""
    return replace(target, constraints=Constraints(), optional=False)


def target_digest(target: Target) -> str:
    return digest(_bare(target))


def _path(folder: Path, content_digest: str) -> Path:
    return folder / "replay" / f"{content_digest[:24]}.json.gz"


def save(folder: Path, designs: Iterable[Storable], targets: Iterable[Target], rows: Iterable[Row]) -> None:
    """Write each file that these rows need, and that is missing or damaged."""
    used = _used(rows)
    for design in designs:
        if design.digest in used:
            _write(_path(folder, design.digest), _DESIGN.dump_json([design.load()]))
    for target in targets:
        if target_digest(target) in used:
            _write(_path(folder, target_digest(target)), _TARGET.dump_json([_bare(target)]))
            remember_as_own(target)


def _used(rows: Iterable[Row]) -> set[str]:
    return {row.inputs[kind] for row in rows for kind in ("design", "target") if kind in row.inputs}


def _write(path: Path, content: bytes) -> None:
    with suppress(OSError, EOFError, zlib.error):
        if gzip.decompress(path.read_bytes()) == content:
            return
    write_by_digest(path, gzip.compress(content, compresslevel=6, mtime=0))


def drop_unused(folder: Path, before: ResultsRecord, after: ResultsRecord) -> None:
    """Delete the files that only the earlier record needed."""
    for unused in _used([*before.rows, *before.superseded]) - _used([*after.rows, *after.superseded]):
        if unused.isalnum():
            remove_by_digest(_path(folder, unused))


def load_design(folder: Path, stored_digest: str) -> Design:
    return _read(_path(folder, stored_digest), _parse_design)


def load_target(folder: Path, stored_digest: str) -> Target:
    return _read(_path(folder, stored_digest), _parse_target)


def _read(path: Path, parse: Callable[[bytes], T]) -> T:
    try:
        return parse(gzip.decompress(path.read_bytes()))
    except (OSError, EOFError, ValueError, LookupError, TypeError, zlib.error) as error:
        raise InputError(f"{path}: cannot read this row's inputs ({error}). A sweep writes them again.") from error


def _parse_design(content: bytes) -> Design:
    return _DESIGN.validate_json(content)[0]


def _parse_target(content: bytes) -> Target:
    """The stored target, with its options and its strategies' settings as its flow declares them."""
    (stored,) = json.loads(content)
    flow = flow_named(stored["flow"])
    stored["options"] = flow.options_type.model_validate(with_named_library(stored["options"]))
    for strategy in stored["strategies"]:
        strategy["settings"] = flow.settings_type.model_validate(strategy["settings"])
    return _TARGET.validate_python([stored])[0]
