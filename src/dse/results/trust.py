"""Which stored targets may run again. One that names its own commands must have been measured by this user."""

import os
from contextlib import suppress
from pathlib import Path

import platformdirs

from dse.digests import digest
from dse.errors import InputError
from dse.files import write_atomically
from dse.flows.registry import flow_named
from dse.model.target import Target

VARIABLE = "DSE_TRUST_SCRIPTS"


def _mark(target: Target) -> Path:
    """The file that says so. It is not in the cache, which may be shared with others, or be emptied."""
    return platformdirs.user_state_path("dse") / "trusted" / digest(target.flow, target.options, target.strategies)


def remember_as_own(target: Target) -> None:
    """Note that the target comes from a config which this user has run."""
    if flow_named(target.flow).runs_users_commands and not _mark(target).exists():
        with suppress(OSError):  # without a home folder, VARIABLE still serves
            write_atomically(_mark(target), "")


def check_trusted(folder: Path, target: Target) -> None:
    """Raise InputError for a stored target that would run someone else's commands."""
    if flow_named(target.flow).runs_users_commands and not _mark(target).exists() and os.environ.get(VARIABLE) != "1":
        raise InputError(
            f"{folder}: the target {target.name} runs commands that are stored in this folder, and that you have not "
            f"run from a config of your own. They are in replay/. If you trust them, set {VARIABLE}=1."
        )
