"""Where built-in data and the cache live, and how files are replaced safely."""

import fcntl
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs


def data_dir(name: str) -> Path:
    """One of the built-in folders (configs, designs, flows, templates), in a wheel or in a checkout."""
    package = Path(__file__).resolve().parent
    packaged = package / "_data"
    return (packaged if packaged.is_dir() else package.parent.parent) / name


def cache_dir() -> Path:
    return Path(os.environ.get("DSE_CACHE_DIR") or platformdirs.user_cache_dir("dse")).absolute()


def write_atomically(path: Path, content: str | bytes) -> None:
    """Replace `path` in one step, so that a reader, a crash or a full disk never leaves half a file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        partial.write_bytes(content.encode() if isinstance(content, str) else content)
        partial.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def locked(folder: Path, mode: int = fcntl.LOCK_EX) -> Iterator[int]:
    """Hold an advisory lock on a folder, and give its descriptor. The system releases the lock if this process dies."""
    folder.mkdir(parents=True, exist_ok=True)
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, mode)
        yield descriptor
    finally:
        os.close(descriptor)
