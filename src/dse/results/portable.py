"""Keeping this machine's paths out of results, which get shared and published."""

import re
from dataclasses import replace
from pathlib import Path

from dse.model.row import Row

CACHE = "<cache>"

_FOLDERS = re.compile(r"(?:(?<=[\s'\"(=])|^)/(?:[\w.+@~-]+/)+")


def without_local_paths(row: Row, cache_root: Path) -> Row:
    """The row with its note's paths cut: a log's to its place in the cache, and any other to the file's name."""
    if not row.note or "/" not in row.note:
        return row
    note = row.note
    for root in dict.fromkeys([cache_root, cache_root.resolve()]):
        note = note.replace(f"{root}/", f"{CACHE}/")
    for folder in (Path.cwd(), Path.home()):  # these may hold spaces, where the pattern would stop
        if folder != folder.parent:
            note = note.replace(f"{folder}/", "/here/")
    return replace(row, note=_FOLDERS.sub(".../", note))
