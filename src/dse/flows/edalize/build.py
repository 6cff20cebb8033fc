"""A program in which edalize configures and runs one project. Its flows keep their options from one to the next."""

import os
import shutil
import sys
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

from dse.flows.external.locating import find_executable
from dse.records import JOB, read_record


@dataclass(frozen=True)
class BuildJob:
    tool: str
    is_flow: bool
    edam: dict[str, Any]
    programs: list[str]
    goal: str | None
    edalize_version: str
    """It is here for the cache key."""


def _put_on_path(programs: list[str]) -> None:
    """Link each program that pip has installed under another name than the one that edalize starts."""
    links = Path("tmp", "bin").absolute()
    links.mkdir(parents=True, exist_ok=True)
    for name in programs:
        if not shutil.which(name) and (found := find_executable(name)):
            (links / name).symlink_to(found)
    os.environ["PATH"] += os.pathsep + str(links)


def build(job: BuildJob) -> None:
    _put_on_path(job.programs)
    if job.is_flow:
        flow = getattr(import_module(f"edalize.flows.{job.tool}"), job.tool.capitalize())(job.edam, str(Path.cwd()))
        flow.configure()
        if job.goal:
            os.execvp("make", ["make", job.goal])
        flow.build()
    else:
        from edalize.edatool import get_edatool

        tool = get_edatool(job.tool)(job.edam, str(Path.cwd()), verbose=True)
        tool.configure()
        tool.build()


if __name__ == "__main__":
    try:
        build(read_record(JOB, BuildJob))
    except (RuntimeError, FileNotFoundError) as error:
        sys.exit(f"edalize: {error}")
