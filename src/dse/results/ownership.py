"""Which config each row of a results folder came from, so that one study never drops the rows of another."""

import copy
import os
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path

import msgspec

from dse.digests import digest
from dse.model.row import Row
from dse.model.study import Study
from dse.output import Output
from dse.results.record import ResultsRecord

_NOTE = "studies"


def config_paths(config: Path | None, folder: Path) -> tuple[str, str]:
    """Digests of the config's path from the folder, and of its absolute path.

    The first holds when the whole project moves, and the second when only the folder does.
    """
    if config is None:
        return ("none", "none")
    return (digest(os.path.relpath(config.resolve(), folder.resolve()))[:6], digest(str(config.resolve()))[:6])


def is_same_config(first: Iterable[str], second: Iterable[str]) -> bool:
    """Whether two results of `config_paths` name the same file."""
    return not set(first).isdisjoint(second)


@dataclass(frozen=True)
class _Claim:
    config: tuple[str, str]
    by_sweep: bool
    """Whether a sweep asked for the rows. The config's constraints do not ask for those of `fmax` or `explore`."""
    rows: str
    """The digests of the rows' keys, with spaces between."""


class Ownership:
    """Tells which rows of a folder belong to one study's config, and keeps that in the folder's manifest."""

    def __init__(self, output: Output, study: Study, stored: ResultsRecord) -> None:
        self._output = output
        self.config = config_paths(study.config, output.folder)
        try:
            claims = msgspec.convert(output.note(_NOTE) or [], list[_Claim])
        except msgspec.ValidationError:
            claims = []
        self._owners = {
            key: (self.config if is_same_config(claim.config, self.config) else claim.config, claim.by_sweep)
            for claim in claims
            for key in claim.rows.split()
        }
        # A folder without a manifest states only its study's name, which two configs may share.
        unclaimed = [row for row in stored.rows if _key(row) not in self._owners]
        architectures = {variant.architecture for variant in (*study.declared_variants, *study.variants)}
        if stored.name == study.name and any(row.architecture in architectures for row in unclaimed):
            self.claim(unclaimed, by_sweep=not stored.exploration)

    def copy(self) -> "Ownership":
        """A copy whose claims leave this one as it is."""
        copied = copy.copy(self)
        copied._owners = dict(self._owners)
        return copied

    def is_own(self, row: Row) -> bool:
        return _key(row) in self._owners and self._owners[_key(row)][0] == self.config

    def is_swept(self, row: Row) -> bool:
        """Whether an earlier sweep of this very config asked for the row."""
        return self._owners.get(_key(row)) == (self.config, True)

    def claim(self, rows: Iterable[Row], by_sweep: bool) -> None:
        self._owners |= dict.fromkeys(map(_key, rows), (self.config, by_sweep))

    def rename(self, row: Row, renamed: Row) -> None:
        """Give a row that has been set aside under another key the config of its original."""
        if _key(row) in self._owners:
            self._owners[_key(renamed)] = (self._owners[_key(row)][0], False)

    def save(self, rows: Collection[Row]) -> None:
        keys: dict[tuple[tuple[str, str], bool], list[str]] = {}
        for key in map(_key, rows):
            if key in self._owners:
                keys.setdefault(self._owners[key], []).append(key)
        claims = [_Claim(config, by_sweep, " ".join(each)) for (config, by_sweep), each in keys.items()]
        self._output.set_note(_NOTE, msgspec.to_builtins(claims))


def _key(row: Row) -> str:
    return digest(row.key)[:10]
