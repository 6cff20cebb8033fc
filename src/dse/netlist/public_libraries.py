"""Public cell libraries: where their files are, and fetching them at a pinned commit."""

import hashlib
import http.client
import os
import urllib.request
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import yaml

from dse.errors import DseError
from dse.files import cache_dir, write_atomically

_TIMEOUT_S = 60


def local_checkout() -> Path | None:
    """The user's checkout of the repository that publishes the libraries, by DSE_ORFS or a sourced `env.sh`."""
    if root := os.environ.get("DSE_ORFS"):
        return Path(root).absolute()
    flow = os.environ.get("FLOW_HOME")
    return Path(flow).absolute().parent if flow else None


def git_object_id(content: bytes) -> str:
    return hashlib.sha1(b"blob %d\0%b" % (len(content), content)).hexdigest()


@dataclass(frozen=True)
class PublicLibrary:
    name: str
    repository: str
    """The address of the pinned commit's files."""
    files: dict[str, str]
    """Checksums by path in the repository."""
    dont_use: list[str]

    def fetched(self, file: str) -> Path:
        return cache_dir() / "libraries" / self.files[file][:16] / Path(file).name

    def paths(self) -> list[Path]:
        """Those of an ORFS installation that has them all, so that both flows use one library; else the fetched."""
        root = local_checkout()
        if root and all((root / file).is_file() for file in self.files):
            return [root / file for file in self.files]
        return list(map(self.fetched, self.files))

    def fetch(self, file: str) -> bool:
        """Whether it had to be downloaded."""
        path, pinned = self.fetched(file), self.files[file]
        if path.is_file() and git_object_id(path.read_bytes()) == pinned:
            return False
        url = f"{(os.environ.get('DSE_LIBRARY_MIRROR') or self.repository).rstrip('/')}/{file}"
        try:
            with urllib.request.urlopen(url, timeout=_TIMEOUT_S) as response:
                content = response.read()
        except (OSError, ValueError, http.client.HTTPException) as error:
            raise DseError(f"cannot fetch {url}: {error}") from error
        if (checksum := git_object_id(content)) != pinned:
            raise DseError(f"{url} has the checksum {checksum}, not the pinned {pinned}. It was not kept.")
        write_atomically(path, content)
        return True


@cache
def catalogue() -> dict[str, PublicLibrary]:
    listed = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_bytes())
    return {name: PublicLibrary(name, listed["repository"], **keys) for name, keys in listed["libraries"].items()}
