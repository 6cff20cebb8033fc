"""Finding a program that a user's script or edalize starts by its name."""

import os
import shutil
import sys
from pathlib import Path


def find_executable(name: str) -> Path | None:
    """Return the program on PATH, or else its WebAssembly build that pip has installed beside this Python."""
    found = shutil.which(name) or shutil.which(f"yowasp-{name}", path=os.fspath(Path(sys.executable).parent))
    return Path(found).absolute() if found else None
