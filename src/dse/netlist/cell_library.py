"""The plan that reads a target's Liberty files, and the library that results."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from dse.engine.plan import Blob, Files, Plan, Steps
from dse.model.row import Row
from dse.netlist.summary import Summary


@dataclass(frozen=True)
class Library:
    files: dict[str, Blob]
    """The Liberty files as plain text, by the name that plans give them."""
    cells: Blob
    summary: Summary

    def area(self, area_um2: float) -> Row:
        """The columns that state an area."""
        nand2_um2 = self.summary.areas[self.summary.nand2]
        assert nand2_um2
        return Row(area=area_um2 / nand2_um2, area_unit="GE", area_um2=area_um2)


def read_library(liberty: Mapping[Path, bytes | Blob], dont_use: Sequence[str]) -> Steps[Library]:
    staged = {f"given{n}{'.gz' * (path.suffix.lower() == '.gz')}": path for n, path in enumerate(liberty)}
    job = {"files": [(name, path.name) for name, path in staged.items()], "dont_use": list(dont_use)}
    plain = [f"cells{n}.lib" for n in range(len(staged))]
    files: Files = {name: liberty[path] for name, path in staged.items()}
    files["job.json"] = json.dumps(job)
    outcome = yield Plan("Liberty", files, (("dse.netlist.library",),), (*plain, "cells.json", "library.json"))
    summary = outcome.record("library.json", Summary)
    return Library({name: outcome.files[name] for name in plain}, outcome.files["cells.json"], summary)
